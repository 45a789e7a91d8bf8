# shellcheck shell=bash
# Completion for spv-coopvec-matrix.

_spv_coopvec_matrix() {
    local typed=${COMP_LINE:0:COMP_POINT} word=${COMP_WORDS[COMP_CWORD]} choices
    if [[ $typed =~ --(from|to)[=\ ]+([a-z0-9-]*)$ ]]; then
        word=${BASH_REMATCH[2]}
        choices="row-major: column-major: inferencing-optimal: training-optimal:"
        choices+=" inferencing-optimal-v2: training-optimal-v2:"
        compopt -o nospace 2>/dev/null
    elif [[ $typed =~ --(from|to)[=\ ]+[a-z0-9-]+:([a-z0-9]*)$ ]]; then
        word=${BASH_REMATCH[2]} # Bash starts a new word after a colon.
        choices="f16 f32 f64 e4m3 e5m2 s8 s16 s32 s64 u8 u16 u32 u64"
    elif [[ $word == -* ]]; then
        choices=$("$1" --help | grep -oE -- '--[a-z]+' | sort -u)
    else
        return 0 # Files, by the default completion.
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _spv_coopvec_matrix spv-coopvec-matrix
