"""Element-wise operations, conversions, and vectors as values, at short, long and specialized lengths."""

import re

import numpy as np
import pytest
from matrices import DTYPES, ROW, lay_out, round_up
from shaders import GLSL, HEADER, Shader, lower

from harness import compile_glsl, disassemble, run

# GLSL on the vectors a, b and c of type V, and the same in numpy.
ANY = {
    "a + b": lambda a, b, c: a + b,
    "a - b * c": lambda a, b, c: a - b * c,
    "-a": lambda a, b, c: -a,
    "min(a, b)": lambda a, b, c: np.minimum(a, b),
    "max(a, V(3))": lambda a, b, c: np.maximum(a, 3),
    "clamp(a, V(2), V(9))": lambda a, b, c: np.clip(a, 2, 9),
    "a * T(3)": lambda a, b, c: a * 3,
}
FLOAT = {
    "a / c": lambda a, b, c: a / c,
    "fma(a, b, c)": lambda a, b, c: a * b + c,
    "step(a, b)": lambda a, b, c: b >= a,
    "exp(a * T(0.25))": lambda a, b, c: np.exp(a * 0.25),
    "log(c)": lambda a, b, c: np.log(c),
    "tanh(a * T(0.25))": lambda a, b, c: np.tanh(a * 0.25),
    "atan(a)": lambda a, b, c: np.arctan(a),
}
INTEGER = {
    "a / c": lambda a, b, c: np.trunc(a / c),
    "(a & b) | (~a ^ c)": lambda a, b, c: (a & b) | (~a ^ c),
    "a << c": lambda a, b, c: a << c,
    "a >> c": lambda a, b, c: a >> c,
}


class Vectors:
    """A shader with three input vectors, to which expressions are added with what they must give."""

    def __init__(self, name, length, specialized):
        rng = np.random.default_rng(length)
        self.name, self.length = name, length
        self.shader = Shader(1)
        self.stride = round_up(8 * length, 16)
        values = np.r_[
            rng.integers(0 if name[0] == "u" else -12, 13, (2, length)), rng.integers(1, 5, (1, length))
        ]
        self.inputs = values.astype(DTYPES[name])
        self.expected = []
        source, _ = self.shader.memory(lay_out(self.inputs, ROW, self.stride))
        self.target, self.read = self.shader.memory(np.zeros(16 * self.stride, np.uint8))
        self.shader.declarations += [
            f"#define N {self.shader.constant(length, specialized, 5)}",
            f"#define T {GLSL[name]}",
            "#define V coopvecNV<T, N>",
        ]
        self.shader.statements += [
            f"V {vector}; coopVecLoadNV({vector}, {source}, {i * self.stride});"
            for i, vector in enumerate("abc")
        ]

    def expect(self, expression, values, name=None):
        self.shader.statements.append(
            f"coopVecStoreNV({expression}, {self.target}, {len(self.expected) * self.stride});"
        )
        self.expected.append((expression, np.asarray(values).astype(DTYPES[name or self.name])))

    def check(self, *flags, **options):
        rows = self.read(self.shader.run(*flags, **options)).reshape(-1, self.stride)
        for row, (expression, values) in zip(rows, self.expected, strict=False):
            got = row.view(values.dtype)[: self.length]
            tolerance = {"float16": 1e-3, "float32": 2e-5}.get(values.dtype.name, 0)
            np.testing.assert_allclose(got, values, tolerance, err_msg=expression)


@pytest.mark.parametrize(
    ("name", "length", "specialized"),
    [
        ("f16", 3, False),
        ("f32", 3, True),
        ("f32", 259, False),
        ("s8", 6, False),
        ("s32", 9, True),
        ("u16", 258, False),
    ],
)
def test_element_wise(name, length, specialized):
    vectors = Vectors(name, length, specialized)
    is_float = name[0] == "f"
    inputs = vectors.inputs.astype(np.float64) if is_float else vectors.inputs
    for expression, function in (ANY | (FLOAT if is_float else INTEGER)).items():
        vectors.expect(expression, function(*inputs))
    vectors.check()


@pytest.mark.parametrize(("name", "specialized"), [("f16", False), ("s8", True), ("u32", False)])
def test_conversions(name, specialized):
    vectors = Vectors(name, 5, specialized)
    for other in GLSL:
        operand = 2 if other[0] == "u" and name[0] == "f" else 0
        vectors.expect(f"coopvecNV<{GLSL[other]}, N>({'abc'[operand]})", vectors.inputs[operand], other)
    vectors.check()


@pytest.mark.parametrize(
    ("length", "specialized", "env"),
    [(5, False, "vulkan1.1"), (259, False, "vulkan1.3"), (7, True, "vulkan1.1")],
)
def test_vectors_as_values(length, specialized, env):
    vectors = Vectors("f32", length, specialized)
    a, b, c = vectors.inputs
    vectors.shader.declarations += [
        "layout(constant_id = 9) const float FILL = 6.0;",
        "const V ones = V(1.0);",
        "V kept = V(2.0);",
        "struct Pair { V first; V rest[2]; };",
        "V twice(V x) { return x + x; }",
        "void swap(inout V x, inout V y) { V old = x; x = y; y = old; }",
        "Pair make(V x, V y) { Pair p; p.first = x; p.rest[0] = V(0.0); p.rest[1] = y; return p; }",
    ]
    one = vectors.shader.at_run_time(1)
    vectors.expect("kept + ones + V(FILL)", np.full(length, 9))
    vectors.expect("twice(a)", 2 * a)
    vectors.expect(f"({one} == 1 ? a : b)", a)
    vectors.expect(f"make(a, b).rest[{one}]", b)
    vectors.expect(f"V((a + b)[{one}] + c[3] + a.length())", np.full(length, (a + b)[1] + c[3] + length))
    vectors.shader.statements.append(
        f"swap(a, b); c[{one}] = 50; for (int i = 0; i <= {one}; i++) kept = kept * c;"
    )
    vectors.expect("a - b", b - a)
    vectors.expect("kept", 2 * np.where(np.arange(length) == 1, 50, c) ** 2)
    vectors.shader.statements.append("V old = a; a = V(4.0); b = old + a;")
    vectors.expect("b", b + 4)
    vectors.check(env=env)


@pytest.mark.parametrize(("length", "specialized"), [(5, False), (7, True)])
def test_debug_information(length, specialized):
    vectors = Vectors("f16", length, specialized)
    vectors.shader.declarations.append("V twice(V x) { return x + x; }")
    vectors.expect(f"twice({vectors.shader.at_run_time(1)} == 1 ? V(1) : V(2)) + a", vectors.inputs[0] + 2)
    vectors.check(debug=True)
    text = disassemble(vectors.shader.lowered)
    assert "DebugTypeArray" in text
    assert "DebugTypeVectorId" not in text


def test_an_indexed_array_of_f16_vectors_is_kept_as_words():
    source = f"""{HEADER}
    layout(binding = 0) buffer Data {{ float16_t data[]; }};
    void main() {{
        coopvecNV<float16_t, 8> layers[3];
        for (uint i = 0; i < 2 + gl_NumWorkGroups.x; i++) {{
            coopvecNV<float16_t, 8> v;
            coopVecLoadNV(v, data, 16 * i);
            layers[i] = v;
        }}
        coopVecStoreNV(layers[gl_NumWorkGroups.x] - layers[0] * layers[2], data, 0);
    }}"""
    lowered = lower(compile_glsl(source))
    text = disassemble(lowered)
    words = re.search(r"%(\w+) = OpTypeArray %uint %uint_4", text)[1]
    assert f"%layers = OpVariable %_ptr_Function__arr_{words}_" in text
    data = np.arange(24, dtype=np.float16).reshape(3, 8)
    np.testing.assert_array_equal(run(lowered, {0: data})[0][0], data[1] - data[0] * data[2])


def test_arrays_of_f16_vectors_that_outgrow_the_registers_are_flat():
    source = f"""{HEADER}
    layout(binding = 0) buffer Data {{ float16_t data[]; }};
    coopvecNV<float16_t, 30> squares[5];
    void main() {{
        coopvecNV<float16_t, 30> layers[5];
        for (int i = 0; i < 4 + gl_NumWorkGroups.x; i++) {{
            coopvecNV<float16_t, 30> v;
            coopVecLoadNV(v, data, 64 * i);
            layers[i] = v;
            squares[4 - i] = v * v;
        }}
        coopVecStoreNV(layers[gl_NumWorkGroups.x] - layers[4] + squares[gl_NumWorkGroups.x], data, 0);
    }}"""
    lowered = lower(compile_glsl(source))
    for storage in ("Function", "Private"):
        assert f"OpVariable %_ptr_{storage}__arr_uint_uint_75" in disassemble(lowered)
    data = (np.arange(160) % 37).astype(np.float16).reshape(5, 32)
    np.testing.assert_array_equal(run(lowered, {0: data})[0][0, :30], (data[1] - data[4] + data[3] ** 2)[:30])


def test_a_local_within_one_block_goes_unless_a_loop_carries_it():
    source = f"""{HEADER}
    layout(binding = 0) buffer Data {{ float data[]; }};
    void main() {{
        coopvecNV<float, 4> passing, carried;
        for (uint i = 0; i < 2 + gl_NumWorkGroups.x; i++) {{
            coopVecLoadNV(passing, data, 16 * i);
            coopVecStoreNV(carried, data, 16 * i);
            passing = passing * passing;
            carried = passing + passing;
        }}
    }}"""
    lowered = lower(compile_glsl(source))
    assert "%passing = OpVariable" not in disassemble(lowered)
    data = np.arange(12, dtype=np.float32).reshape(3, 4)
    np.testing.assert_array_equal(run(lowered, {0: data})[0][1:], 2 * data[:2] ** 2)
