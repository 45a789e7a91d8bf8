"""What `cmake --install` gives, used from outside the checkout."""

import os
import re
import shlex

import pytest
from projects import APP, SAMPLE, build, configure, legalized_by, write_project

from harness import device, legalize, output_of
from harness.config import api_functions, vulkan_environment


@pytest.fixture(scope="module")
def expected():
    return legalize(SAMPLE.read_bytes(), env=None)


def one(prefix, pattern):
    (path,) = prefix.glob(pattern)
    return path


@pytest.mark.parametrize(
    "pattern",
    [
        "bin/spv-coopvec-matrix",
        "share/man/man1/spv-legalize.1",
        "share/man/man1/spv-coopvec-matrix.1",
        "share/bash-completion/completions/spv-legalize",
        "share/doc/spv-legalize/LICENSE",
        "share/doc/spv-legalize/licenses/SPIRV-Tools.txt",
    ],
)
def test_is_installed(installed, pattern):
    assert one(installed, pattern).stat().st_size > 0


def exports(installed, table, library):
    symbols = output_of("nm", "--defined-only", table, one(installed, f"**/{library}"))
    return set(re.findall(r"(?m)^\w+ \w (\S+)$", symbols.decode()))


def test_the_shared_library_exports_exactly_the_api_under_its_released_name(installed):
    assert exports(installed, "--dynamic", "libspv-legalize.so.0") == api_functions()


def test_the_static_librarys_other_names_have_a_prefix(installed):
    names = exports(installed, "--extern-only", "libspv-legalize.a")
    assert {name for name in names if not name.startswith("spvl_internal_")} == api_functions()


def test_the_library_has_no_writable_globals_and_never_prints_or_exits(installed):
    archive = one(installed, "**/libspv-legalize.a")
    assert (
        re.findall(r" O \.t?(?:bss|data)(?!\.rel\.ro).*", output_of("objdump", "-t", archive).decode()) == []
    )
    called = set(output_of("nm", "--undefined-only", archive).decode().split())
    assert called & {"stdout", "stderr", "printf", "puts", "exit", "_exit", "getenv"} == set()


def test_cmake_package_from_c_and_cpp(tmp_path, user, expected):
    body = """
        find_package(spv-legalize 0.1 REQUIRED)
        add_compile_options(-Wall -Wextra -Wpedantic -Werror)
        set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
        foreach(language c cpp)
            foreach(library library shared)
                add_executable(${language}-${library} app.${language})
                target_link_libraries(${language}-${library} spv-legalize::${library})
            endforeach()
        endforeach()"""
    write_project(tmp_path, "C CXX", body)
    configure(tmp_path, user, "-DCMAKE_C_STANDARD=99", "-DCMAKE_CXX_STANDARD=11")
    build(tmp_path, user)
    for app in ("c-library", "c-shared", "cpp-library", "cpp-shared"):
        assert legalized_by(tmp_path / "build" / app) == expected


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(tmp_path, installed, expected, static):
    package = one(installed, "**/spv-legalize.pc")
    environment = {"PKG_CONFIG_PATH": str(package.parent), "PATH": os.environ["PATH"]}
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "spv-legalize"]
    flags = shlex.split(output_of(*query, env=environment).decode())
    if static:
        flags[flags.index("-lspv-legalize")] = "-l:libspv-legalize.a"
    paths = [f"-Wl,-rpath,{flag[2:]}" for flag in flags if flag.startswith("-L")]
    output_of("cc", "-x", "c", "-", "-o", tmp_path / "app", *flags, *paths, input=APP)
    assert legalized_by(tmp_path / "app") == expected


def test_load_time_example(example, user):
    folder = example("load-time")
    configure(folder, user)
    build(folder, user)
    said = output_of("./load-time", "square.spv", cwd=folder / "build", env=vulkan_environment()).decode()
    how = "native" if "VK_NV_cooperative_vector" in device().extensions else "lowered"
    assert said == f"{how}: 0 1 4 9 16 25 36 49\n"
