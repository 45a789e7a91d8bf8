"""Where things are. CMake records what it found; SPV_LEGALIZE_BUILD names the build folder."""

import json
import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPV_LEGALIZE_BUILD", ROOT / "build")).resolve()
SHARED = ROOT.parent / "shared"
"""Other people's test files, which stay out of the repository. Tests skip where it is missing."""

SETTINGS: dict[str, str] = json.loads((BUILD / "test" / "settings.json").read_text())
CROSS = os.environ.get("SPV_LEGALIZE_CROSS")
"""Under test/cross/run, the system whose build is tested. The two tools are then that build's."""
CROSS_BUILD = ROOT / f"build-{CROSS}"
_TOOLS = CROSS_BUILD / "launchers" if CROSS else BUILD
SPV_LEGALIZE = _TOOLS / "spv-legalize"
SPV_COOPVEC_MATRIX = _TOOLS / "spv-coopvec-matrix"


def program(name: str) -> str:
    """The path of spirv-as, spirv-dis, spirv-val, spirv-opt, glslang, FileCheck, cmake or cpack.

    For opencl-python, a Python with pyopencl and PoCL, it may be empty."""
    return SETTINGS[name]


def api_functions() -> set[str]:
    headers = "".join(path.read_text() for path in (ROOT / "include").glob("*.h"))
    return set(re.findall(r"\b(spvl_\w+)\(", re.sub(r"(?s)/\*.*?\*/", "", headers)))


def vulkan_environment() -> dict[str, str]:
    """For a process that opens a device: lavapipe, unless the caller's VK_DRIVER_FILES says otherwise."""
    defaults = {"VK_DRIVER_FILES": SETTINGS["lavapipe"], "LP_NUM_THREADS": "1"}
    defaults["VK_ADD_LAYER_PATH"] = os.path.dirname(SETTINGS["validation-layer"])
    defaults["XDG_RUNTIME_DIR"] = str(BUILD / "test")  # Two lavapipes would race to make one of their own.
    no_caches = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}
    return {**defaults, **os.environ, **no_caches}


def seeds(quick: int) -> range:
    """The first `quick` seeds, unless SPV_LEGALIZE_SEEDS=FIRST:END asks for others."""
    return range(*map(int, os.environ.get("SPV_LEGALIZE_SEEDS", f"0:{quick}").split(":")))
