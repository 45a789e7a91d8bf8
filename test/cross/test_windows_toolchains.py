"""Other ways to build on Windows, as far as Linux can stand in for them: MSVC, the Vulkan SDK, and a DLL of
SPIRV-Tools."""

import os
import re
import shutil

import pytest
from modules import LEGAL, SPARE_CAPABILITY
from windows import headers_of

from harness import ROOT, output_of, program
from harness.config import CROSS_BUILD

SPIRV_TOOLS = CROSS_BUILD / "spirv-tools"
HEADERS = ROOT / ".deps" / "cross"
PACKAGES = f"-DCMAKE_PREFIX_PATH={SPIRV_TOOLS};{HEADERS}"


def configure(folder, toolchain, *flags, **variables):
    command = [program("cmake"), "-G", "Ninja", "-S", ROOT, "-B", folder, *flags]
    toolchain_file = ROOT / "cmake" / "cross" / f"{toolchain}.cmake"
    output_of(*command, "--toolchain", toolchain_file, env={**os.environ, **variables})


def test_clang_cl_compiles_every_file(tmp_path):
    configure(tmp_path, "clang-cl", PACKAGES, "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=")
    objects = re.findall(
        r"(?m)^(.*\.obj): ", output_of("ninja", "-C", tmp_path, "-t", "targets", "all").decode()
    )
    assert all(any(f"/{folder}/" in name for name in objects) for folder in ("lower", "windows", "tools"))
    assert any(name.startswith("layer/") for name in objects)
    output_of(program("cmake"), "--build", tmp_path, "--target", *objects, "--", "-k0")


@pytest.fixture
def sdk(tmp_path):
    """Laid out as the Vulkan SDK for Windows is, with package files that cannot be used."""
    root = tmp_path / "VulkanSDK"
    for headers in HEADERS, SPIRV_TOOLS:
        shutil.copytree(headers / "include", root / "Include", dirs_exist_ok=True)
    for package in "SPIRV-Headers", "SPIRV-Tools":
        (root / package).mkdir()
        (root / package / f"{package}Config.cmake").write_text("message(FATAL_ERROR broken)")
    (root / "Lib").mkdir()
    (root / "Lib" / "vulkan-1.lib").touch()
    (root / "Lib" / "SPIRV-Tools.lib").touch()
    return root


def linked_with(sdk, *flags):
    folder = sdk.parent / "build"
    flags += ("-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",)
    configure(folder, "clang-cl", *flags, VULKAN_SDK=str(sdk), PATH=f"{sdk}/bin:{os.environ['PATH']}")
    assert (folder / "layer" / "VkLayer_SPVL_cooperative_vector.json").exists()
    return output_of("ninja", "-C", folder, "-t", "commands", "-s", "spv-legalize.exe").decode()


def test_the_vulkan_sdk_is_enough(sdk):
    assert str(sdk / "Lib" / "SPIRV-Tools.lib") in linked_with(sdk)


def test_packages_come_before_the_vulkan_sdk(sdk):
    assert str(SPIRV_TOOLS / "lib" / "libSPIRV-Tools.a") in linked_with(sdk, PACKAGES)


def make_shared_spirv_tools(prefix):
    """A package with the code of the static library in a DLL."""
    prefix.mkdir()
    whole = ["-Wl,--whole-archive", SPIRV_TOOLS / "lib" / "libSPIRV-Tools.a", "-Wl,--no-whole-archive"]
    outputs = ["-o", "SPIRV-Tools.dll", "-Wl,--out-implib,libSPIRV-Tools.dll.a"]
    output_of("x86_64-w64-mingw32-g++-win32", "-shared", "-static", *whole, *outputs, cwd=prefix)
    (prefix / "SPIRV-ToolsConfig.cmake").write_text(f"""
        add_library(SPIRV-Tools SHARED IMPORTED)
        set_target_properties(SPIRV-Tools PROPERTIES
            IMPORTED_LOCATION "{prefix}/SPIRV-Tools.dll" IMPORTED_IMPLIB "{prefix}/libSPIRV-Tools.dll.a"
            INTERFACE_INCLUDE_DIRECTORIES "{SPIRV_TOOLS}/include")""")


def test_a_shared_spirv_tools_is_put_beside_the_tools(tmp_path):
    make_shared_spirv_tools(tmp_path / "package")
    flags = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=", "-DSPV_LEGALIZE_LAYER=OFF"]
    configure(tmp_path / "build", "windows", f"-DCMAKE_PREFIX_PATH={tmp_path}/package;{HEADERS}", *flags)
    output_of(program("cmake"), "--build", tmp_path / "build")
    output_of(program("cmake"), "--install", tmp_path / "build", "--prefix", tmp_path / "installed")
    for folder in tmp_path / "build", tmp_path / "installed" / "bin":
        assert "SPIRV-Tools.dll" in headers_of(folder / "spv-legalize.exe")
        assert output_of("wine", folder / "spv-legalize.exe", "-", "-o", "-", input=SPARE_CAPABILITY) == LEGAL
