"""Runs a shader on Vulkan as it is, and on WebGPU after the profile, with and without -O."""

import re

import numpy as np
import pytest

from harness import Image, Sampler, compile_glsl, refusal, run
from harness.webgpu import run_on_webgpu

HALVES = """#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
"""


def glsl(source, stage="comp", *flags, env="vulkan1.3"):
    """`source` may have #extension lines anywhere."""
    extensions = "".join(re.findall(r"#extension.*\n", source))
    return compile_glsl(
        f"#version 460\n{extensions}{re.sub(r'#extension.*', '', source)}", stage, env, *flags
    )


def words(count, seed=0, end=1 << 32):
    return np.random.default_rng(seed).integers(0, end, count, np.uint32)


def floats(count, seed=0):
    """Small whole numbers, whose sums and products are exact."""
    return np.random.default_rng(seed).integers(-20, 20, count).astype(np.float32)


def picture(side=4):
    return Image(np.full((side, side, 4), -7), "rgba32f")


def assert_same(got, expected, tolerance, what):
    if tolerance:
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, err_msg=what)
    else:
        bits = f"u{expected.itemsize}"
        np.testing.assert_array_equal(got.view(bits), expected.view(bits), err_msg=what)


def check_same(module, bindings=None, *, flags=(), tolerance=0, on_vulkan=None, **options):
    """Every resource must end with the same bits. Returns Vulkan's results.

    `on_vulkan` stands in for a module that lavapipe cannot run."""
    listed = [
        each
        for value in (bindings or {}).values()
        for each in (value if isinstance(value, list) else [value])
    ]
    resources = [each for each in [*listed, options.get("target")] if not isinstance(each, Sampler | None)]
    expected = run(on_vulkan or module, bindings, **options)
    before = [each if isinstance(each, np.ndarray) else each.data for each in resources]
    if all(expected[each].tobytes() == old.tobytes() for each, old in zip(resources, before)):
        pytest.skip("the shader changes nothing")
    for more in ([], ["-O"]):
        got = run_on_webgpu(module, bindings, flags=[*flags, *more, "--validate-after-all"], **options)
        for number, resource in enumerate(resources):
            assert_same(got[resource], expected[resource], tolerance, f"resource {number} with {more}")
    return expected


def diagnostic(module, *flags):
    return refusal(module, *flags, env="webgpu")
