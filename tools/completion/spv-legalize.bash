# shellcheck shell=bash
# Completion for spv-legalize. Flags and passes are asked of the program, so they are always its own.

_spv_legalize() {
    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} choices
    # Bash splits --flag=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $flag == --report ]]; then
        flag=
    fi
    case $flag in
    --target-env)
        choices=$(echo webgpu vulkan1.{0..4} vulkan1.1spv1.4 spv1.{0..6} opencl{1.2,2.0,2.1,2.2}{,embedded} opengl4.{0,1,2,3,5})
        ;;
    --passes) choices="none $("$1" --list-passes | cut -d' ' -f1)" ;;
    --skip | --enable) choices=$("$1" --list-passes | cut -d' ' -f1) ;;
    --print-after) choices="all $("$1" --list-passes | cut -d' ' -f1)" ;;
    --lifetime) choices="auto keep strip undef insert" ;;
    --vector-element) choices="safe all" ;;
    --report) choices="text json" ;;
    --allow) choices="DotProduct AtomicFloat32AddEXT AtomicFloat16AddEXT StorageImageReadWithoutFormat" ;;
    --avoid) choices="VariablePointers VariablePointersStorageBuffer GenericPointer StorageImageMultisample" ;;
    *)
        [[ $word == -* ]] || return 0 # Files, by the default completion.
        choices="-O -Os -S $("$1" --help | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u)"
        ;;
    esac
    local last=${word##*,}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$choices" -- "$last")
}

complete -o default -F _spv_legalize spv-legalize
