"""Nothing here runs a program for macOS, so these look at what was linked and installed."""

import json
import re

import pytest

from harness import output_of, program
from harness.config import CROSS_BUILD, api_functions

LAYER = "VkLayer_SPVL_cooperative_vector"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("install")
    output_of(program("cmake"), "--install", CROSS_BUILD, "--prefix", prefix)
    return prefix


@pytest.mark.parametrize(
    "name",
    ["bin/spv-legalize", "bin/spv-coopvec-matrix", "lib/libspv-legalize.0.dylib", f"lib/lib{LAYER}.dylib"],
)
def test_it_is_for_apple_silicon_and_needs_only_the_system(installed, name):
    said = output_of(
        "llvm-objdump-14", "--macho", "--private-header", "--dylibs-used", installed / name
    ).decode()
    assert "ARM64" in said
    needed = {path for path in re.findall(r"(?m)^\t(\S+) \(compat", said) if name.split("/")[1] not in path}
    assert needed == {"/usr/lib/libSystem.B.dylib"}


def exports_of(path):
    """Less the linker's own, and C++'s: a library's names cannot clash with another's on macOS."""
    names = (
        output_of("llvm-nm-14", "--extern-only", "--defined-only", "--just-symbol-name", path)
        .decode()
        .split()
    )
    return {name[1:] for name in names if not name.startswith("__")}


def test_exports(installed):
    assert exports_of(installed / "lib/libspv-legalize.dylib") == api_functions()
    assert exports_of(installed / f"lib/lib{LAYER}.dylib") - api_functions() == {
        "vkNegotiateLoaderLayerInterfaceVersion"
    }


def test_the_manifest_leads_to_the_layer(installed):
    manifest = installed / f"share/vulkan/explicit_layer.d/{LAYER}.json"
    assert (manifest.parent / json.loads(manifest.read_text())["layer"]["library_path"]).is_file()
