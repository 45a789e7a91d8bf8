"""The zip archive, unpacked somewhere else: its tools, its libraries and its layer."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from modules import LEGAL, SPARE_CAPABILITY, deepest_modules
from projects import build, configure, write_project
from windows import compile_program, drive_path, headers_of

from harness import BUILD, ROOT, assemble, execute, output_of, program
from harness.config import CROSS_BUILD, api_functions

LAYER = "VkLayer_SPVL_cooperative_vector"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip")
    output_of(program("cpack"), "-B", folder / "packed", cwd=CROSS_BUILD)
    (archive,) = (folder / "packed").glob("*.zip")
    zipfile.ZipFile(archive).extractall(folder / "my tools")
    (top,) = (folder / "my tools").iterdir()
    return top


def exports_of(path):
    return set(re.findall(r"(?m)^\s*\[ *\d+\] (\w+)$", headers_of(path)))


def test_it_runs_where_it_is_unpacked(unpacked):
    binaries = [*unpacked.glob("bin/*.exe"), *unpacked.glob("bin/*.dll")]
    assert {path.stem for path in binaries} == {
        "spv-legalize",
        "spv-coopvec-matrix",
        "libspv-legalize",
        LAYER,
    }
    for path in binaries:
        assert set(re.findall(r"DLL Name: (\S+)", headers_of(path))) == {"KERNEL32.dll", "msvcrt.dll"}
    assert (
        output_of("wine", unpacked / "bin/spv-legalize.exe", "-", "-o", "-", input=SPARE_CAPABILITY) == LEGAL
    )


def test_exports(unpacked):
    assert exports_of(unpacked / "bin/libspv-legalize.dll") == api_functions()
    assert exports_of(unpacked / f"bin/{LAYER}.dll") == {"vkNegotiateLoaderLayerInterfaceVersion"}


@pytest.fixture(scope="module")
def clients(unpacked, tmp_path_factory):
    """A folder with a program for each library, built by a user's project that finds the package."""
    folder = tmp_path_factory.mktemp("user")
    body = f"""
        find_package(spv-legalize 0.1 REQUIRED)
        add_link_options(-static)
        foreach(library library shared)
            add_executable(${{library}} "{Path(__file__).parent}/windows_client.c")
            target_link_libraries(${{library}} spv-legalize::${{library}})
        endforeach()"""
    write_project(folder, "C", body)
    toolchain = ROOT / "cmake/cross/windows.cmake"
    configure(folder, os.environ, "--toolchain", toolchain, f"-DCMAKE_PREFIX_PATH={unpacked}")
    build(folder, os.environ)
    return folder / "build"


def test_the_static_library_gives_a_program_no_exports(clients):
    assert exports_of(clients / "library.exe") == set()


@pytest.mark.parametrize("name", deepest_modules())
def test_both_libraries_work_on_a_stack_of_1_mb(unpacked, clients, name):
    module = assemble(deepest_modules()[name])
    expected = output_of(BUILD / "spv-legalize", "-O", "--skip-validation", "-", "-o", "-", input=module)
    environment = {**os.environ, "WINEPATH": drive_path(unpacked / "bin")}
    for client in "library.exe", "shared.exe":
        assert output_of("wine", clients / client, input=module, env=environment) == expected


def test_the_layer_loads_and_takes_its_settings(unpacked, tmp_path):
    manifest = json.loads((unpacked / f"bin/{LAYER}.json").read_text())
    assert manifest["layer"]["library_path"] == f".\\{LAYER}.dll"
    loader = compile_program("windows_loader.c", tmp_path, f"-I{ROOT}/.deps/cross/include")
    log = tmp_path / "\u7740\u8272.log"

    def load(**settings):
        # Wine passes on a variable of Vulkan's only if it has this prefix, which it removes.
        variables = {f"WINEVK_SPVL_COOPERATIVE_VECTOR_{name}": value for name, value in settings.items()}
        return execute(
            "wine", loader, drive_path(unpacked / f"bin/{LAYER}.dll"), env={**os.environ, **variables}
        )

    assert load(LOG=drive_path(log)).returncode == 0 and log.exists()
    refused = load(SUMS="f8")
    assert refused.returncode == 1 and "'sums' is 'f8'" in refused.stderr
