"""GLSL has a function for only some bit casts, and SPIRV-Cross writes the bare operand for the others.
So the optimizer must not make one of those out of two that GLSL has, and splits those that it is given."""

import numpy as np
import pytest
from shaders import computed, module

from harness import compile_glsl, legalize, run
from harness.marks import needs_spirv_cross
from harness.translator import translated

pytestmark = needs_spirv_cross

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


NUMBERS = {
    f"{kind}{width}": f"OpTypeFloat {width}" if kind == "f" else f"OpTypeInt {width} {int(kind == 's')}"
    for kind in "usf"
    for width in (8, 16, 32, 64)
    if (kind, width) != ("f", 8)
}
# Each is a name, and a size in bytes.
SHAPES = {f"{name}x{count}": int(name[1:]) // 8 * count for name in NUMBERS for count in (1, 2, 4)}
SLOT = 16


def slots_of(shapes, features):
    """The start of a shader whose buffer has a slot for each shape, with the pointers %p0, %p1 and so on."""
    numbers = {"u32", *(shape.split("x")[0] for shape in shapes)}
    lines = [f"OpCapability {name}" for name in ("Shader", *features)]
    lines += [f"OpCapability StorageBuffer{width}BitAccess" for width in (8, 16)]
    lines += [
        "OpMemoryModel Logical GLSL450",
        'OpEntryPoint GLCompute %main "main" %data',
        "OpExecutionMode %main LocalSize 1 1 1",
        "OpDecorate %Data Block",
        "OpDecorate %data DescriptorSet 0",
        "OpDecorate %data Binding 0",
        *(f"OpMemberDecorate %Data {i} Offset {SLOT * i}" for i in range(len(shapes))),
        "%void = OpTypeVoid",
        "%fn = OpTypeFunction %void",
        *(f"%{name}x1 = {definition}" for name, definition in NUMBERS.items() if name in numbers),
        *(
            f"%{name}x{count} = OpTypeVector %{name}x1 {count}"
            for name in sorted(numbers)
            for count in (2, 4)
        ),
        *(f"%to_{shape} = OpTypePointer StorageBuffer %{shape}" for shape in shapes),
        *(f"%c{i} = OpConstant %u32x1 {i}" for i in range(len(shapes))),
        "%Data = OpTypeStruct " + " ".join(f"%{shape}" for shape in shapes),
        "%to_Data = OpTypePointer StorageBuffer %Data",
        "%data = OpVariable %to_Data StorageBuffer",
        "%main = OpFunction %void None %fn",
        "%entry = OpLabel",
        *(f"%p{i} = OpAccessChain %to_{shape} %data %c{i}" for i, shape in enumerate(shapes)),
    ]
    return lines


def cast_values(shapes):
    yield f"%value = OpLoad %{shapes[0]} %p0"
    for i, shape in enumerate(shapes[1:], 1):
        yield from (f"%cast{i} = OpBitcast %{shape} %value", f"OpStore %p{i} %cast{i}")


def cast_pointers(shapes):
    for i, shape in enumerate(shapes[1:], 1):
        yield f"%view{i} = OpBitcast %to_{shape} %p0"
        yield from (f"%cast{i} = OpLoad %{shape} %view{i}", f"OpStore %p{i} %cast{i}")


def check_casts(shapes, features):
    """Casts the first slot to each of the other shapes: its value with -O, and its pointer without."""
    data = np.zeros((len(shapes), SLOT), np.uint8)
    data[0] = 0x91 + np.arange(SLOT)
    for casts, flags in ((cast_values, ["-O"]), (cast_pointers, [])):
        lines = [*slots_of(shapes, features), *casts(shapes), "OpReturn", "OpFunctionEnd"]
        output = legalize("\n".join(lines), *flags)
        for shader in (output, translated(output, "vulkan1.3")):
            slots = run(shader, {0: data})[0][:, : SHAPES[shapes[0]]]
            assert [shape for shape, slot in zip(shapes, slots, strict=True) if any(slot != slots[0])] == []


@pytest.mark.parametrize("source", [name for name, size in SHAPES.items() if size <= SLOT])
def test_every_cast_keeps_its_bits(source):
    others = [name for name, size in SHAPES.items() if size == SHAPES[source] and name != source]
    check_casts([source, *others], ["Int8", "Int16", "Int64", "Float16", "Float64"])


@pytest.mark.parametrize("shapes", [["f16x1", "u8x2", "s8x2"], ["u8x2", "f16x1"], ["s8x2", "f16x1"]])
def test_a_half_and_its_bytes_without_int16(shapes):
    check_casts(shapes, ["Int8", "Float16"])
