"""Lowered shaders go through SPIRV-Cross, which is how they reach Metal and OpenGL."""

import re

import numpy as np
import pytest
from matrices import DTYPES
from shaders import GLSL, Shader

from harness import compile_glsl, legalize, output_of, run
from harness.marks import needs_spirv_cross
from harness.translator import SPIRV_CROSS, translated

pytestmark = needs_spirv_cross


def doubling(name, kind):
    """Returns the shader, and a function from its results to the vector that it stores."""
    shader = Shader(1)
    numbers = np.arange(-5, 11).astype(DTYPES[name])
    array, read = shader.memory(numbers, kind)
    shader.statements += [
        f"coopvecNV<{GLSL[name]}, 16> v;",
        f"coopVecLoadNV(v, {array}, id * 64);",
        f"coopVecStoreNV(v + v, {array}, id * 64);",
    ]
    return shader, lambda results: read(results).view(DTYPES[name]).tolist()


@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize("name", ["s8", "s16", "s32", "f16", "f32"])
def test_glsl_computes_the_same(name, flags):
    shader, stored = doubling(name, "buffer")
    output = translated(legalize(compile_glsl(shader.source()), *flags), "vulkan1.3")
    assert stored(run(output, shader.bindings)) == list(range(-10, 22, 2))


@pytest.mark.parametrize("element", ["int64_t", "uint64_t", "double"])
def test_glsl_splits_a_wide_element_into_words(element):
    shader = Shader(1)
    target, read = shader.memory(np.zeros(4, np.uint32))
    shader.declarations.append(f"shared {element} s[2];")
    shader.statements += [
        f"for (int i = 0; i < 2; i++) s[i] = {element}(int64_t({shader.at_run_time(3)}) * (i - 5));",
        f"coopvecNV<uint, 4> v; coopVecLoadNV(v, s, 0); coopVecStoreNV(v, {target}, 0);",
    ]
    output = translated(legalize(compile_glsl(shader.source())), "vulkan1.3")
    stored = read(run(output, shader.bindings)).view(np.float64 if element == "double" else np.int64)
    assert stored.tolist() == [-15, -12]


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_metal_casts_the_address_of_an_element_and_not_its_value(flags):
    shader, _ = doubling("f32", "physical")
    output = legalize(compile_glsl(shader.source()), *flags)
    source = output_of(SPIRV_CROSS, "--msl", "--msl-version", "30000", "-", input=output).decode()
    assert "reinterpret_cast" in source
    assert not re.search(r"reinterpret_cast<[^>]*>\([^&;]*?->_m0\[[^;]*?\]\)", source), source
