"""Numbers that a translator lacks, refuses or gets wrong."""

import itertools

import numpy as np
import pytest
from both_ways import HALVES, check_same, glsl

from harness import assemble, disassemble

FLOATS = np.array(
    [0, -0.0, 1, -1.5, 2.75, 1000.25, -3e10, 1e-20, 65504, 65520, 6e-5, 1.00048828125], np.float32
)
NOT_FINITE = np.array([np.inf, -np.inf, np.nan], np.float32)
INTEGERS = np.array(
    [1, 2, 7, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000001, 0xFFFFFFF9, 0xFFFFFFFF, 123456789], np.uint32
)


def on_pairs(body, values, edit=None):
    """The body has each pair of the values as x and y, and stores `r`. `edit` changes an opcode."""
    scalar = "float" if values.dtype.kind == "f" else "uint"
    module = glsl(f"""{HALVES}
        layout(binding = 0) buffer In {{ {scalar} pairs[][2]; }};
        layout(binding = 1) buffer Out {{ uvec4 results[]; }};
        #define bits floatBitsToUint
        void main() {{
            {scalar} x = pairs[gl_WorkGroupID.x][0], y = pairs[gl_WorkGroupID.x][1];
            uvec4 r = uvec4(0);
            {body}
            results[gl_WorkGroupID.x] = r;
        }}""")
    if edit:
        text = disassemble(module)
        assert edit[0] in text
        module = assemble(text.replace(*edit))
    pairs = np.array(list(itertools.product(values, values)))
    check_same(module, {0: pairs, 1: np.zeros((len(pairs), 4), np.uint32)}, groups=len(pairs))


@pytest.mark.parametrize(
    "body",
    [
        "float whole; r.x = bits(modf(x, whole) + 0.0 * y + 1); r.y = bits(whole);",
        "vec2 whole; r.xy = bits(modf(vec2(x, y), whole) + 1); r.zw = bits(whole);",
        "int e; r.x = bits(frexp(x, e)); r.y = e;",
        "ivec2 e; r.xy = bits(frexp(vec2(x, y), e)); r.zw = e;",
        "r.xy = bits(outerProduct(vec3(x, y, 1), vec2(2, y))[1].xz);",
        "r.x = bits(faceforward(x, y, 2.0)); r.y = bits(reflect(x, 1.0) + 1);",
        "r.xy = bits(vec2(x, y) * vec4(vec2(1, 2), 3, 4).yz);",
        "vec2 pair = vec2(x, y); r = bits(vec4(pair, pair));",
        "r.x = packFloat2x16(f16vec2(floor(clamp(vec2(x, y), -99, 99)))); r.y = int(unpackFloat2x16(r.x).y);",
    ],
)
def test_finite_floats(body):
    on_pairs(body, FLOATS)


@pytest.mark.parametrize(
    "body",
    [
        "r = uvec4(isnan(x), isinf(x), isnan(vec2(x, y)));",
        "r = uvec4(isnan(float16_t(x)), isinf(float16_t(min(abs(x), 9.0))), isinf(vec2(x, y)));",
        "const float far = 1.0 / 0.0; r = uvec4(x < far, x == -far, bits(vec2(far, -far)[int(y > 0)]), 1);",
    ],
)
def test_infinities_and_nans(body):
    on_pairs(body, np.concatenate([FLOATS[:5], NOT_FINITE]))


@pytest.mark.parametrize(
    "comparison",
    ["OrdNotEqual"] + [f"Unord{name}" for name in ("Equal", "NotEqual", "LessThan", "GreaterThanEqual")],
)
def test_comparisons_with_nan(comparison):
    body = "r.x = uint(x < y); r.yz = uvec2(lessThan(vec2(x, y), vec2(y, 1)));"
    on_pairs(body, np.concatenate([FLOATS[:4], NOT_FINITE]), ("OpFOrdLessThan", f"OpF{comparison}"))


def test_quantization():
    on_pairs("r.x = bits(-x); r.yz = bits(-vec2(x, y));", FLOATS[:9], ("OpFNegate", "OpQuantizeToF16"))


@pytest.mark.parametrize(
    "body",
    [
        "r.x = uaddCarry(x, y, r.y); r.z = usubBorrow(x, y, r.w);",
        "uvec2 high, low; umulExtended(uvec2(x, y), uvec2(y), high, low); r = uvec4(high, low);",
        "int high, low; imulExtended(int(x), int(y), high, low); r.xy = uvec2(high, low);",
        "r.x = int(x) >> (y & 31); r.y = findMSB(x); r.z = findMSB(int(x)); r.w = bitCount(x) + findLSB(y);",
        "r.x = int(x & 0xFFFFFF) % int(y & 0xFFF | 1); r.yz = ivec2(x, y) / ivec2(y, 3);",
        "r.x = bits(smoothstep(4.0, 0.0, float(x & 3))); if (x == 0) r.y = x / 0u + (y << 40);",
    ],
)
def test_integers(body):
    on_pairs(body, INTEGERS)


@pytest.mark.parametrize("opcode", ["OpSDiv", "OpShiftRightArithmetic"])
def test_the_opcode_gives_the_signedness(opcode):
    on_pairs("r.x = x ^ (y & 15 | 1);", INTEGERS, ("OpBitwiseXor", opcode))


@pytest.mark.parametrize("opcode", ["OpLogicalAnd", "OpLogicalOr"])
def test_logic_on_vectors(opcode):
    body = "r.xy = uvec2(equal(bvec2(x & 1, x & 2), bvec2(y & 1, y & 4)));"
    on_pairs(body, INTEGERS, ("OpLogicalEqual", opcode))


def test_dot_products():
    body = """
        #extension GL_EXT_integer_dot_product : require
        r = uvec4(dotPacked4x8EXT(x, y), dotPacked4x8EXT(int(x), int(y)), dotPacked4x8EXT(int(x), y),
                  dotEXT(uvec2(x, y), uvec2(y, 3)));"""
    on_pairs(body, INTEGERS)


def test_replicated_composites():
    body = """
        #pragma use_replicated_composites
        r = uvec4(x) + uvec4(3) * uvec4(y);"""
    on_pairs(body, INTEGERS[:3])
