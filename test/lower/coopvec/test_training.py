"""Accumulation from many invocations. Terms are small integers, so every order gives the same sum."""

import numpy as np
import pytest
from matrices import CODES, COLUMN, DTYPES, ROW, TRAINING, as_bytes, lay_out, round_up
from shaders import GLSL, HEADER, SEEDS, Shader, lower, pick, random_memory

from harness import Image, compile_glsl, disassemble, run

INVOCATIONS, GROUPS = 16, 4
GUARD = 0x7E  # Repeated, an f16 NaN, whose bits would not survive an addition.


def check_sums(
    vector_type, sum_type, rows, columns, *flags, layout=TRAINING, specialized=False, seed=None, **options
):
    rng = np.random.default_rng(seed or 0)
    shader = Shader(INVOCATIONS, GROUPS)
    shader.through_layer &= layout == TRAINING  # Vulkan allows no other, and the layer sees the value.

    elements = ["float16_t", "float"] if vector_type == "f16" else ["float"]

    def memory(data):
        return shader.memory(data) if seed is None else random_memory(rng, shader, data, "", elements)

    def vectors(name, length):
        values = rng.integers(-3, 4, (INVOCATIONS * GROUPS, length)).astype(DTYPES[vector_type])
        stride = round_up(values[0].nbytes, 16)
        source, _ = shader.memory(lay_out(values, ROW, stride))
        shader.statements.append(
            f"coopvecNV<{GLSL[vector_type]}, {shader.constant(length, specialized)}> {name};"
        )
        shader.statements.append(f"coopVecLoadNV({name}, {source}, id * {stride});")
        return values.astype(np.float64)

    def padded(array):
        return np.r_[np.full(64, GUARD, np.uint8), as_bytes(array), np.full(7, GUARD, np.uint8)]

    a, b = vectors("a", rows), vectors("b", columns)
    stride = round_up(4 * max(rows, columns), 16)
    matrix = rng.integers(-9, 9, (rows, columns)).astype(DTYPES[sum_type])
    vector = rng.integers(-9, 9, rows).astype(DTYPES[vector_type])
    matrix_name, read_matrix = shader.memory(padded(lay_out(matrix, layout, stride, GUARD)))
    vector_name, read_vector = memory(padded(vector))
    operands = f"{shader.constant(layout, specialized, 0)}, {shader.constant(CODES[sum_type], specialized)}"
    shader.statements += [
        f"coopVecOuterProductAccumulateNV(a, b, {matrix_name}, {shader.at_run_time(64)}, {stride}, {operands});",
        f"coopVecReduceSumAccumulateNV(a, {vector_name}, 64);",
    ]
    results = shader.run(*flags, **options)
    expected = lay_out((matrix + a.T @ b).astype(matrix.dtype), layout, stride, GUARD)
    np.testing.assert_array_equal(read_matrix(results), padded(expected))
    np.testing.assert_array_equal(read_vector(results), padded((vector + a.sum(0)).astype(vector.dtype)))
    return disassemble(shader.lowered)


@pytest.mark.parametrize("types", [("f16", "f16"), ("f16", "f32"), ("f32", "f32")])
def test_compare_exchange(types):
    text = check_sums(*types, 7, 13)
    assert "OpAtomicCompareExchange" in text
    assert "AtomicFloat" not in text


def test_float_atomics():
    assert "OpAtomicCompareExchange" not in check_sums("f32", "f32", 5, 1, "--allow=AtomicFloat32AddEXT")


@pytest.mark.parametrize(("layout", "sum_type"), [(TRAINING, "f16"), (COLUMN, "f32")])
def test_specialized(layout, sum_type):
    check_sums("f16", sum_type, 5, 11, layout=layout, specialized=True)


def test_device_scope_is_not_demanded_before_vulkan_1_3():
    assert "DeviceScope" not in check_sums("f16", "f16", 1, 2, env="vulkan1.2")


@pytest.mark.parametrize("seed", range(1, SEEDS + 2))
def test_random_shapes(seed):
    rng = np.random.default_rng(seed)
    rows, columns = (int(rng.integers(1, pick(rng, 5, 12, 140 if SEEDS else 3))) for _ in range(2))
    check_sums(
        pick(rng, "f16", "f32"), pick(rng, "f16", "f32"), rows, columns, specialized=seed % 3 == 0, seed=seed
    )


def test_f16_sums_round_to_nearest_even():
    shader = Shader(1)
    sums, read = shader.memory(np.float16([2048, 2050, 2048, 65504]))
    shader.statements.append(
        f"coopVecReduceSumAccumulateNV(coopvecNV<float16_t, 4>(1, 1, 1.5, 16), {sums}, 0);"
    )
    assert read(shader.run()).view(np.float16).tolist() == [2048, 2052, 2050, np.inf]


def test_f16_atomics_validate():
    """lavapipe cannot run them."""
    source = HEADER + "layout(binding = 0) buffer B { float16_t sums[]; };"
    source += "void main() { coopVecReduceSumAccumulateNV(coopvecNV<float16_t, 5>(1), sums, 0); }"
    assert "OpAtomicFAddEXT %half" in disassemble(lower(compile_glsl(source), "--allow=AtomicFloat16AddEXT"))


@pytest.mark.parametrize(("statement", "counted"), [("", 15), ("if (gl_FragCoord.x < 1) demote;", 12)])
def test_helper_invocations_add_nothing_and_do_not_spin(statement, counted):
    source = f"""{HEADER}
    layout(binding = 0) buffer B {{ float sums[]; }};
    layout(location = 0) out vec4 colour;
    void main() {{
        {statement}
        coopVecReduceSumAccumulateNV(coopvecNV<float, 3>(1, 2, dFdx(gl_FragCoord.x)), sums, 0);
        colour = vec4({"gl_HelperInvocation" if not statement else 0});
    }}"""
    lowered = lower(compile_glsl(source, "frag"))
    assert disassemble(lowered).count("BuiltIn HelperInvocation") == 1
    results = run(lowered, {0: np.zeros(3, np.float32)}, target=Image(np.zeros((3, 5, 4)), "rgba32f"))
    assert results[0].tolist() == [counted, 2 * counted, counted]
