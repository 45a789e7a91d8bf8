"""Translators must take what the image and vector-element passes write. docs/consumers.md has their limits."""

import os
import re
import shutil

import pytest

from harness import ROOT, execute, legalize
from harness.case import Case
from harness.config import vulkan_environment

CASES = [
    case
    for name in ("image", "vector-element")
    for case in map(Case, sorted((ROOT / "test" / "spv" / name).glob("*.spvasm")))
    if case.outputs
]

# What a translator lacks: a pattern in the module's source, and the complaint that it then makes.
NAGA_LACKS = [
    (r"OpAtomic", r"unsupported storage class %11"),
]
SPIRV_CROSS_LACKS = []


def lowered(case, *flags):
    return legalize(case.module(), *case.variants[0].flags, *flags, env=case.env)


def check(case, complaint, lacks):
    if complaint and any(re.search(cause, case.text) and re.search(said, complaint) for cause, said in lacks):
        pytest.skip(f"the translator's own limit: {complaint}")
    assert not complaint


@pytest.fixture(scope="module")
def naga():
    """Returns naga's complaint about a module, if it has one."""
    wgpu = pytest.importorskip("wgpu")
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    os.environ.update(vulkan_environment())
    set_instance_extras(backends=["Vulkan"])
    adapter = wgpu.gpu.request_adapter_sync()
    wanted = {"shader-f16", "shader-f64", "shader-int64", "push-constants", "texture-binding-array"}
    device = adapter.request_device_sync(required_features=sorted(wanted & adapter.features))

    def complaint(module):
        try:
            device.create_shader_module(code=module)
        except wgpu.GPUError as error:
            return " ".join(str(error).split())
        return None

    return complaint


@pytest.mark.parametrize("flags", [[], ["-O"]], ids=["plain", "optimized"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.path.stem)
class TestOutputs:
    def test_spirv_cross_makes_msl(self, case, flags):
        if not shutil.which("spirv-cross"):
            pytest.skip("spirv-cross is not installed")
        done = execute("spirv-cross", "--msl", "--msl-version", "20300", "-", input=lowered(case, *flags))
        check(case, done.returncode and (done.stderr or "it crashed"), SPIRV_CROSS_LACKS)
        assert b"kernel void" in done.stdout

    def test_naga(self, naga, case, flags):
        check(case, naga(lowered(case, *flags)), NAGA_LACKS)


@pytest.mark.parametrize("name", ["component-store-through-texel-pointer", "scalar-read"])
def test_naga_needed_the_lowering(naga, name):
    (case,) = (case for case in CASES if case.path.stem == name)
    assert naga(case.module())
    assert not naga(lowered(case))
