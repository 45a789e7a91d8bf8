"""GLSL has a function for only some bit casts, and SPIRV-Cross writes the bare operand for the others.
So the optimizer must not make one of those out of two that GLSL has, and splits those that it is given."""

import numpy as np
import pytest
from shaders import computed, module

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

    def result_of(shader):
        return run(shader, {0: np.full(6, 0xC1B2A394, np.uint32)})[0][5]

    shader = compile_glsl(source, "comp", ENV)
    output = legalize(shader, "-O", env=ENV)
    assert result_of(shader) == result_of(output) == result_of(translated(output, ENV))


@pytest.mark.parametrize(
    ("whole", "part", "parts", "expected"),
    [
        ("%uint", "%char", "%char4", 0xFFFFFF94),
        ("%int", "%uchar", "%uchar4", 0x94),
        ("%float", "%char", "%char4", 0xFFFFFF94),
        ("%uint", "%short", "%short2", 0xFFFFA394),
    ],
)
def test_a_cast_that_glsl_lacks_is_split(whole, part, parts, expected):
    """DXC writes the first of these for unpack_s8s32."""
    widen = "OpUConvert" if part == "%uchar" else "OpSConvert"
    shader = module(
        f"""%whole = OpBitcast {whole} %x
        %parts = OpBitcast {parts} %whole
        %first = OpCompositeExtract {part} %parts 0
        %wide = {widen} %uint %first
        OpStore %p1 %wide
        %doubled = OpIAdd {parts} %parts %parts
        %back = OpBitcast {whole} %doubled
        %word = OpBitcast %uint %back
        OpStore %p2 %word""",
        features="OpCapability Int8\nOpCapability Int16",
        globals="""%char = OpTypeInt 8 1
        %uchar = OpTypeInt 8 0
        %short = OpTypeInt 16 1
        %char4 = OpTypeVector %char 4
        %uchar4 = OpTypeVector %uchar 4
        %short2 = OpTypeVector %short 2""",
    )
    words = [0xC1B2A394, 0, 0, 0]
    results = computed(translated(legalize(shader, "-O"), ENV), words)
    assert results == computed(shader, words)
    assert results[1] == expected
