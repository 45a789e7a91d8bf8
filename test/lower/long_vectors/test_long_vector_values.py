"""GLSL with long vectors, lowered and run, against numpy."""

import re

import numpy as np
import pytest

from harness import Address, Buffer, assemble, compile_glsl, disassemble, legalize, refusal, run, validate

AVOID = "--avoid=LongVectorEXT"
HEADER = """#version 460
#extension GL_EXT_long_vector : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
"""
ARITHMETIC = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"


def lower(source, *flags, env="vulkan1.3", without=None):
    module = compile_glsl(HEADER + source, "comp", env)
    if without:
        module = assemble(disassemble(module).replace(f"OpCapability {without}\n", ""))
    assert "LongVectorEXT" in disassemble(module)
    lowered = legalize(module, AVOID, *flags, env=env)
    validate(lowered, env)
    assert not re.search(r"LongVectorEXT|_long_vector|OpTypeVectorId|Replicate", disassemble(lowered))
    return lowered


def evaluate(table, scalar, inputs, length, specialized, *flags):
    """Each GLSL expression of the vectors a, b and c, as a row of `length` results."""
    size = "layout(constant_id = 0) const int N = 9;" if specialized else f"const int N = {length};"
    source = f"""{ARITHMETIC} {size}
    #define V vector<{scalar}, N>
    #define I vector<int, N>
    layout(binding = 0) buffer Data {{ {scalar} data[]; }};
    V get(int row) {{ V v; for (int i = 0; i < N; i++) v[i] = data[row * N + i]; return v; }}
    void put(int row, V v) {{ for (int i = 0; i < N; i++) data[row * N + i] = v[i]; }}
    void fill(int row, out V v) {{ for (int i = 0; i < N; i++) v[i] = data[row * N + i]; }}
    void main() {{
        V a = get(0), b = get(1), c, other; I exponents;
        fill(2, c); // NVIDIA's driver takes b[i] * c[i] for a square if one function returned both.
        {"".join(f"put({row}, V({expression}));" for row, expression in enumerate(table))}
    }}"""
    data = np.resize(inputs, (len(table), length))
    return run(lower(source, *flags), {0: data}, spec={0: length} if specialized else {})[0]


def refracted(incident, normal, ratio):
    k = 1 - ratio**2 * (1 - (normal @ incident) ** 2)
    return 0 if k < 0 else ratio * incident - (ratio * (normal @ incident) + np.sqrt(k)) * normal


SHAPES = [(1, False), (5, False), (16, False), (300, False), (1, True), (7, True)]
FLOATS = {
    "a * b - c / 2.0": lambda a, b, c: a * b - c / 2,
    "mod(a, 0.25) + floor(b) + abs(c)": lambda a, b, c: a % 0.25 + np.floor(b) + abs(c),
    "clamp(sin(a), min(b, c), max(b, c))": lambda a, b, c: np.clip(
        np.sin(a), np.minimum(b, c), np.maximum(b, c)
    ),
    "mix(a, b, lessThan(a, c))": lambda a, b, c: np.where(a < c, b, a),
    "mix(a, c, not(greaterThanEqual(a, b)))": lambda a, b, c: np.where(a < b, c, a),
    "any(equal(a, b))": lambda a, b, c: (a == b).any(),
    "all(lessThan(a, a + 1.0))": lambda a, b, c: 1,
    "any(notEqual(a, b))": lambda a, b, c: (a != b).any(),
    "dot(a, b)": lambda a, b, c: a @ b,
    "length(a) + distance(b, c)": lambda a, b, c: np.linalg.norm(a) + np.linalg.norm(b - c),
    "normalize(a)": lambda a, b, c: a / np.linalg.norm(a),
    "faceforward(a, b, c) + faceforward(a, b, -c) * 3.0": lambda a, b, c: 2 * a * np.sign(b @ c),
    "reflect(a, b)": lambda a, b, c: a - 2 * (a @ b) * b,
    "refract(a, b, 0.5)": lambda a, b, c: refracted(a, b, 0.5),
    "refract(a, b / 64.0, 4.0)": lambda a, b, c: refracted(a, b / 64, 4),
    "modf(a, other) - other * 2.0": lambda a, b, c: np.modf(a)[0] - 2 * np.modf(a)[1],
    "frexp(a, exponents) + V(exponents)": lambda a, b, c: sum(np.frexp(a)),
    "ldexp(a, I(b))": lambda a, b, c: np.ldexp(a, b.astype(int)),
    "a[N - 1] > 0.0 ? b : c": lambda a, b, c: b if a[-1] > 0 else c,
}
INTEGERS = {
    "(a + b) * c >> 3u ^ ~a": lambda a, b, c: (a + b) * c >> 3 ^ ~a,
    "a / (b | 1u) + a % (c | 1u)": lambda a, b, c: a // (b | 1) + a % (c | 1),
    "bitfieldExtract(a, 4, 9)": lambda a, b, c: a >> 4 & 511,
    "uaddCarry(a, b, other) + other * 5u": lambda a, b, c: a + b + np.uint32(5) * (a + b < a),
    "(umulExtended(a, b, other, c), other)": lambda a, b, c: a.astype(np.uint64) * b >> 32,
    "floatBitsToUint(uintBitsToFloat(a >> 2u | 0x800000u))": lambda a, b, c: a >> 2 | 0x800000,
}


@pytest.mark.parametrize(("length", "specialized"), SHAPES)
def test_float_operations(length, specialized):
    inputs = (np.random.default_rng(length).integers(-40, 40, (3, length)) / 16 + 1 / 32).astype(np.float32)
    # glslang's frexp of one component is invalid.
    table = {text: function for text, function in FLOATS.items() if length > 1 or "frexp" not in text}
    results = evaluate(table, "float", inputs, length, specialized, *["-O"] * (length == 5))
    for (expression, function), result in zip(table.items(), results):
        expected = np.broadcast_to(function(*inputs.astype(np.float64)), length)
        np.testing.assert_allclose(result, expected, 1e-4, 1e-4, err_msg=expression)


@pytest.mark.parametrize(("length", "specialized"), SHAPES)
def test_integer_operations(length, specialized):
    inputs = np.random.default_rng(length).integers(0, 2**32, (3, length), np.uint32)
    results = evaluate(INTEGERS, "uint", inputs, length, specialized)
    for (expression, function), result in zip(INTEGERS.items(), results):
        np.testing.assert_array_equal(result, function(*inputs), expression)


def test_vectors_in_memory_are_not_copied_whole_between_operations():
    """A driver expands each such copy into a load and a store for every component."""
    source = """#define V vector<float, 300>
    layout(binding = 0) buffer Data { float data[]; };
    void put(int row, V v) { for (int i = 0; i < 300; i++) data[row * 300 + i] = v[i]; }
    void main() {
        V a, b;
        for (int i = 0; i < 300; i++) a[i] = data[i], b[i] = data[300 + i];
        for (int row = 0; row < 2; row++) put(row, (a + b) * (a - V(row)) - b / 2.0);
    }"""
    lowered = lower(source)
    a, b = data = np.arange(600, dtype=np.float32).reshape(2, 300)
    np.testing.assert_array_equal(run(lowered, {0: data})[0], [(a + b) * (a - row) - b / 2 for row in (0, 1)])
    text = disassemble(lowered)
    whole = set(re.findall(r"(%\w+) = Op\w+ %LongVector", text))
    assert not whole & set(re.findall(r"OpStore \S+ (%\w+)", text))


def test_subgroup_operations():
    source = """layout(local_size_x = 4) in;
    layout(binding = 0) buffer Data { vector<uint, 8> data[]; };
    void main() {
        vector<uint, 8> v = data[gl_LocalInvocationIndex];
        uint same = uint(subgroupAllEqual(v)) + 2 * uint(subgroupAllEqual(v / 100u));
        data[gl_LocalInvocationIndex] = subgroupAdd(v) + subgroupShuffleXor(v, 1) + same;
    }"""
    data = np.arange(32, dtype=np.uint32).reshape(4, 8)
    np.testing.assert_array_equal(run(lower(source), {0: data})[0], data.sum(0) + data[[1, 0, 3, 2]] + 2)


@pytest.mark.parametrize("env", ["vulkan1.1", "vulkan1.3"])
@pytest.mark.parametrize("flags", [[], ["-O"]], ids=["default", "optimized"])
def test_every_storage_class_keeps_its_bytes(env, flags):
    source = """#define V vector<float, 5>
    struct Pair { V v; float after; };
    layout(binding = 0) buffer Out { Pair pairs[]; };
    layout(binding = 1) uniform In { float before; V v; uint index; V list[2]; Pair pair; } u;
    layout(buffer_reference) buffer Far { V v; };
    layout(push_constant) uniform Push { Far far; V v; } push;
    shared V workgroup[2];
    V own;
    void twice(inout V v) { v *= 2.0; }
    void main() {
        pairs[0] = u.pair;
        workgroup[u.index] = u.v;
        own = u.list[u.index];
        twice(own);
        pairs[1].v = own + workgroup[1];
        pairs[1].after = u.v[u.index] + u.list[0][4] + push.v[u.index + 1];
        Pair local = pairs[2];
        local.v[u.index] = u.before;
        pairs[2] = local;
        push.far.v += push.v;
    }"""
    uniform = np.arange(100, 136, dtype=np.float32)
    uniform.view(np.uint32)[9] = 1
    pairs, far = Buffer(np.arange(24, dtype=np.float32)), Buffer(np.arange(8, dtype=np.float32))
    push = [Address(far, 0), 0, 0, 10.0, 20.0, 30.0, 40.0, 50.0]
    results = run(lower(source, *flags, env=env), {0: pairs, 1: Buffer(uniform, uniform=True)}, 1, push)
    expected = np.arange(24, dtype=np.float32)
    expected[:6] = uniform[28:34]
    expected[8:14] = *(2 * uniform[20:25] + uniform[4:9]), uniform[5] + uniform[16] + 30
    expected[17] = 100
    np.testing.assert_array_equal(results[pairs], expected)
    assert results[far].tolist() == [10, 21, 32, 43, 54, 5, 6, 7]


def test_halves_that_are_only_stored_need_no_arithmetic():
    source = """layout(binding = 0) buffer Data { vector<float16_t, 8> a, b, c; };
    void main() { c = a; b = vector<float16_t, 8>(vector<float, 8>(a) * 2.0); }"""
    lowered = lower(source, without="Float16")
    assert "OpCapability Float16" not in disassemble(lowered)
    halves = np.arange(8, dtype=np.float16)
    assert run(lowered, {0: np.resize(halves, 24)})[0].tolist() == [*halves, *2 * halves, *halves]


def test_cooperative_vectors_beside_long_ones():
    source = f"""{ARITHMETIC}
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_NV_cooperative_vector : require
    layout(binding = 0) buffer Data {{ float data[]; }};
    layout(binding = 1) buffer Out {{ vector<float, 6> result; }};
    void main() {{
        coopvecNV<float, 6> x;
        coopVecLoadNV(x, data, 0);
        x += x;
        result = sqrt(vector<float, 6>(x[0], x[1], x[2], x[3], x[4], x[5]));
    }}"""
    results = run(lower(source), {0: np.arange(6, dtype=np.float32) ** 2 / 2, 1: np.zeros(6, np.float32)})
    np.testing.assert_allclose(results[1], np.arange(6), 1e-6)


def test_a_specialized_length_in_a_uniform_block_is_refused():
    source = """layout(constant_id = 0) const int N = 5;
    layout(binding = 0) uniform In { vector<float, N> v; };
    layout(binding = 1) buffer Out { float result; };
    void main() { result = v[0]; }"""
    assert "freeze the length" in refusal(compile_glsl(HEADER + source), AVOID)
