"""GLSL has a function for only some bit casts, and SPIRV-Cross writes the bare operand for the others.
So the optimizer must not make one of those out of two that GLSL has, and splits those that it is given.
For Metal, SPIRV-Cross misreads a cast of an access chain."""

import re

import numpy as np
import pytest
from shaders import computed, module

from harness import Address, Buffer, compile_glsl, legalize, output_of, run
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


@pytest.mark.parametrize("chain", ["OpAccessChain %to_far %pair %u1", "OpPtrAccessChain %to_far %first %u1"])
@pytest.mark.parametrize(
    "cast",
    [
        "%cast = OpBitcast %to_far_float %loaded",
        "%address = OpConvertPtrToU %ulong %loaded\n%cast = OpConvertUToPtr %to_far_float %address",
    ],
)
def test_metal_casts_an_address_and_not_the_value_there(chain, cast):
    """SPIRV-Cross is right while the pointer is kept in a local, which the optimizer removes."""
    shader = module(
        f"""%kept = OpVariable %to_kept Function
        %halves = OpCompositeConstruct %uvec2 %x %y
        %pair = OpBitcast %to_Pair %halves
        %first = OpBitcast %to_far %halves
        %second = {chain}
        OpStore %kept %second
        %loaded = OpLoad %to_far %kept
        {cast}
        OpStore %cast %one Aligned 4""",
        features="OpCapability Int64\nOpCapability PhysicalStorageBufferAddresses",
        addressing="PhysicalStorageBuffer64",
        notes="""OpDecorate %to_far ArrayStride 4
        OpDecorate %kept AliasedPointer
        OpMemberDecorate %Pair 0 Offset 0
        OpMemberDecorate %Pair 1 Offset 4""",
        globals="""%ulong = OpTypeInt 64 0
        %uvec2 = OpTypeVector %uint 2
        %one = OpConstant %float 1
        %Pair = OpTypeStruct %uint %uint
        %to_Pair = OpTypePointer PhysicalStorageBuffer %Pair
        %to_far = OpTypePointer PhysicalStorageBuffer %uint
        %to_far_float = OpTypePointer PhysicalStorageBuffer %float
        %to_kept = OpTypePointer Function %to_far""",
    )
    output = legalize(shader, "-O")
    pair = Buffer(np.zeros(2, np.float32))
    assert run(output, {0: Buffer([Address(pair)])})[pair].tolist() == [0, 1]
    source = output_of(SPIRV_CROSS, "--msl", "--msl-version", "30000", "-", input=output).decode()
    assert re.search(r"reinterpret_cast<device float\*>[^;]*&", source), source
