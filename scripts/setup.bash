# shellcheck shell=bash
# What the scripts share: finding or installing dependencies, and building. Nothing here reads
# standard input or writes standard output, which belong to the program that is run afterwards.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
deps=$root/.deps
build=$root/build
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

die() {
    printf 'spv-legalize: %s\n' "$@" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

# Shows a command's output only if it fails.
quietly() {
    local said
    said=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$said" >&2
        die "this failed: $*"
    }
}

# Runs a function while no other script of this checkout sets up, as under make -j.
exclusively() {
    exec 9<"$root/scripts"
    flock 9
    "$@"
    exec 9<&-
}

# An environment is current if it was made here, from the files as they are now.
recipe() {
    echo "$deps"
    cat "$root/environments/$1".*
}

is_installed() {
    [[ -f $deps/$1/recipe && $(recipe "$1") == "$(<"$deps/$1/recipe")" ]]
}

# Makes .deps/NAME from environments/NAME.yml, and NAME.txt if there is one.
# The second argument says what the user could install instead.
install_environment() {
    local name=$1 instead=$2 file=$root/environments/$1 create
    is_installed "$name" && return
    if have micromamba; then
        create=(micromamba create --yes)
    elif have mamba; then
        create=(mamba env create)
    elif have conda; then
        create=(conda env create)
    else
        die "a dependency is missing or too old. Install $instead," \
            "or put micromamba, mamba or conda on PATH, and this script will install them in .deps/."
    fi
    echo "spv-legalize: installing environments/$name.yml in .deps/$name" >&2
    rm -rf "${deps:?}/$name"
    quietly env CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "${create[@]}" --prefix "$deps/$name" --file "$file.yml"
    if [[ -f $file.txt ]]; then
        quietly "$deps/$name/bin/python" -m pip install --no-deps --requirement "$file.txt"
    fi
    recipe "$name" >"$deps/$name/recipe"
}

install_debian_packages() {
    local states
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 | sort -u) || true
    [[ $states == installed ]] && return
    [[ $EUID == 0 ]] || die "some packages are missing. Install them with: sudo apt-get install $*"
    echo "spv-legalize: installing Debian's $*" >&2
    quietly apt-get update
    quietly env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

find_toolchain() {
    have "${CC:-cc}" && have python3 && { have ninja || have make; } && have cmake &&
        printf '3.22\n%s\n' "$(cmake --version | sed -n 's/^cmake version //p')" | sort -CV && return
    install_environment toolchain "a C11 compiler, CMake 3.22, Python 3.9 and Ninja or Make"
    export PATH=$deps/toolchain/bin:$PATH
}

# CMake cannot reuse what it cached in the folder $1 if the source, now at $2, has moved.
forget_if_moved() {
    if [[ -f $1/CMakeCache.txt ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$2" "$1/CMakeCache.txt"; then
        rm -rf "$1/CMakeCache.txt" "$1/CMakeFiles"
    fi
}

# Configures the folder $1 with the other arguments, and with each environment that has been installed.
configure() {
    local folder=$1 name prefixes=
    shift
    for name in build test; do
        is_installed $name && prefixes+=$deps/$name:
    done
    is_installed filecheck && prefixes+=$deps/filecheck/libexec/llvm:
    is_installed opencl && set -- -DTEST_OPENCL_PYTHON="$deps/opencl/bin/python" "$@"
    forget_if_moved "$folder" "$root"
    have ninja && [[ ! -f $folder/CMakeCache.txt ]] && set -- -G Ninja "$@"
    CMAKE_PREFIX_PATH=$prefixes${CMAKE_PREFIX_PATH:-} cmake -S "$root" -B "$folder" \
        -U 'SPIRV-*_DIR' -U 'TEST_*' -U 'Vulkan_*' "$@"
}

# Like configure, but installs what building needs if that fails.
configure_for_tools() {
    find_toolchain
    [[ -d $deps/build ]] || ! configure "$@" >/dev/null 2>&1 </dev/null || return 0
    install_environment build "SPIRV-Headers 1.4.309 and SPIRV-Tools 2025.1, or later ones"
    quietly configure "$@"
}

# The same, for the tests and benchmarks too.
configure_for_tests() {
    local settings=$1/test/settings.json
    configure_for_tools "$@"
    if [[ ! -f $settings ]]; then
        install_environment test "the packages of environments/test.yml"
        grep -q '^TEST_FILECHECK.*NOTFOUND' "$1/CMakeCache.txt" && install_environment filecheck "LLVM's FileCheck"
        quietly configure "$@"
    fi
    [[ -f $settings ]] || die "the test tools are not usable: run 'cmake $1' to see which."
    if grep -q '"opencl-python": ""' "$settings"; then
        install_environment opencl "pyopencl and a PoCL that takes SPIR-V"
        quietly configure "$@"
    fi
}

# Builds the tools, and leaves a stamp that scripts/run checks: where the checkout and SPIRV-Tools are.
build_tools() {
    configure_for_tools "$build" -DCMAKE_BUILD_TYPE=Release
    printf '%s\n' "$root" "$(sed -n 's/^SPIRV-Tools_DIR:PATH=//p' "$build/CMakeCache.txt")" >"$build/stamp.new"
    local targets=(spv-legalize spv-coopvec-matrix spv-legalize-shared)
    [[ -f $build/layer/VkLayer_SPVL_cooperative_vector.json ]] && targets+=(spv-legalize-layer)
    quietly cmake --build "$build" --parallel "$jobs" --target "${targets[@]}"
    mv "$build/stamp.new" "$build/stamp"
}

build_everything() {
    configure_for_tests "$build" -DCMAKE_BUILD_TYPE=Release
    quietly cmake --build "$build" --parallel "$jobs"
}

# Runs the tests' Python, with the harness on its path.
test_python() {
    PYTHONPATH=$root/test${PYTHONPATH:+:$PYTHONPATH} SPV_LEGALIZE_BUILD=$build \
        "$(sed -n 's/^TEST_PYTHON:FILEPATH=//p' "$build/CMakeCache.txt")" "$@"
}
