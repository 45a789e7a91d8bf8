"""GLSL has a function for only some bit casts, and SPIRV-Cross writes the bare operand for the others.
So the optimizer must not make one of those out of two that GLSL has."""

import numpy as np
import pytest

from harness import compile_glsl, legalize, run
from harness.translator import SPIRV_CROSS, translated

pytestmark = pytest.mark.skipif(not SPIRV_CROSS, reason="spirv-cross is not installed")

ENV = "vulkan1.2"
# Each is of the variables `u`, `i`, `f` and `pair`, which have the sign bit set in every part.
CHAINS = [
    "unpack8(floatBitsToUint(f)).x",
    "unpack8(int(u)).x",
    "unpack8(uint(i)).x",
    "unpackInt2x16(int(u)).x",
    "unpackUint2x16(floatBitsToUint(f)).x",
    "unpackFloat2x16(uint(i)).x",
    "unpackFloat2x16(pack32(u8vec4(u, u >> 8, 1, 2))).x",
    "unpack8(packUint2x16(u16vec2(pair))).y",
    "uintBitsToFloat(pack32(u8vec4(u, 1, 2, u >> 24)))",
    "int(packFloat2x16(f16vec2(f, 1))) >> 8",
    "unpackUint2x32(doubleBitsToUint64(double(f))).y >> 8",
    "packUint2x32(uvec2(ivec2(pair) >> 1)) >> 40",
    "floatBitsToInt(uintBitsToFloat(u)) >> 8",
]


@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_of_bit_casts_survives_translation(chain):
    source = f"""#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Data {{ uvec2 pair; uint u; int i; float f, result; }};
    void main() {{ result = float({chain}); }}"""

    def result_of(module):
        return run(module, {0: np.full(6, 0xC1B2A394, np.uint32)})[0][5]

    module = compile_glsl(source, "comp", ENV)
    output = legalize(module, "-O", env=ENV)
    assert result_of(module) == result_of(output) == result_of(translated(output, ENV))
