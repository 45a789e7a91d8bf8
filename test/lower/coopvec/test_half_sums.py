"""--coopvec-sums=f16, and rounding by the device's own conversion."""

import numpy as np
import pytest
from matrices import DTYPES, ROW
from shaders import HEADER, SEEDS, lower, pick, without_denorm_preserve
from test_multiply import COMBINATIONS, Layer, check_layers, conversion_inputs, orientations_for

from harness import assemble, compile_glsl, disassemble, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

HALVES = "--coopvec-sums=f16"
CONTROLS = "--allow=RoundingModeRTE,DenormPreserve"
TYPES = [
    *COMBINATIONS[:3],
    ("f32", "f16", "f16", "f32", "f16"),
    ("s8", "e4m3", "e5m2", "e4m3", "f16"),
    ("f16", "f16", "e4m3", "f16", "f16"),
]


def exact_layer(rng, types, rows, columns, *options):
    """Every partial sum is a small multiple of 1/8, and so an f16: a term that is lost or misplaced shows."""
    inputs = rng.integers(-2, 3, (3, columns)).astype(DTYPES[types[0]])
    weights = (rng.integers(-4, 5, (rows, columns)) / 4).astype(DTYPES[types[2]])
    return Layer(types, rows, columns, *options, inputs=inputs, weights=weights)


def random_exact_layer(rng, seed, types, letters):
    """With an odd seed, some of the operands that `letters` names are specialized."""
    rows, columns = (int(rng.integers(1, pick(rng, 6, 40, 130, 500 if SEEDS else 3))) for _ in range(2))
    specialized = "".join(letter for letter in letters if rng.random() < 0.3 * (seed % 2))
    orientation = pick(rng, *orientations_for(types))
    return exact_layer(rng, types, rows, columns, *orientation, bool(rng.integers(2)), specialized)


@pytest.mark.parametrize("types", TYPES[:5], ids="-".join)
def test_exact_sums_in_each_orientation(types):
    rng = np.random.default_rng(0)
    by_rows, by_columns = orientations_for(types)[:2]
    layers = [
        exact_layer(rng, types, 11, 37, *by_rows),
        exact_layer(rng, types, 19, 7, *by_columns),
        exact_layer(rng, types, 32, 6, *by_columns, False),
        exact_layer(rng, types, 69, 27, *by_columns),
    ]
    text = disassemble(check_layers(layers, HALVES))
    assert "OpFMul %v2half" in text
    assert "OpDot" not in text


@pytest.mark.parametrize("flags", [[], ["--allow=Int64"]])
@pytest.mark.parametrize("types", TYPES[1:3], ids="-".join)
def test_fp8_rows_and_columns_that_end_with_two_in_a_word(types, flags):
    """With Int64 that word is widened alone in a length of 10, and with the word before it in 14."""
    rng = np.random.default_rng(0)
    layers = [
        exact_layer(rng, types, rows, columns, *orientation)
        for rows, columns in ((10, 14), (14, 18), (18, 10))
        for orientation in orientations_for(types)[:2]
    ]
    check_layers(layers, HALVES, *flags)


@pytest.mark.parametrize("seed", range(SEEDS or 4))
def test_random_exact_sums(seed):
    rng = np.random.default_rng(seed)
    layer = random_exact_layer(rng, seed, pick(rng, *TYPES), "MKLTBO")
    check_layers(
        [layer],
        HALVES,
        *pick(rng, [], ["-O"], ["--allow=Int64"], ["--coopvec-align=4"]),
        seed=seed,
        any_memory=True,
    )


@pytest.mark.parametrize("orientation", [0, 1])
def test_inexact_sums_keep_the_stated_bound(orientation):
    """All terms are positive and alike, so the bound is under a third of any one of them."""
    rng = np.random.default_rng(0)
    inputs, weights = (rng.uniform(0.9, 1.1, shape).astype(np.float16) for shape in ((3, 20), (40, 20)))
    where = orientations_for(TYPES[0])[orientation]
    check_layers([Layer(TYPES[0], 40, 20, *where, inputs=inputs, weights=weights, sums_in_f16=True)], HALVES)


def test_the_largest_e4m3_input_does_not_overflow():
    inputs, weights = np.float16([[448, -448]] * 3), np.float16([[64, 32]]).astype(DTYPES["e4m3"])
    check_layers([Layer(TYPES[1], 1, 2, 2, has_bias=False, inputs=inputs, weights=weights)], HALVES)


def test_other_results_keep_their_sums():
    layers = [Layer(COMBINATIONS[number], 5, 9, ROW) for number in (3, 4, 10)]
    assert check_layers(layers, HALVES) == check_layers(layers)


ROUNDING = f"""{HEADER}
layout(local_size_x = 64) in;
layout(binding = 0) buffer A {{ float from[]; }};
layout(binding = 1) buffer B {{ vec2 to[]; }};
layout(binding = 2) buffer C {{ float one[]; }};
void main() {{
    coopvecNV<float, 1> x = coopvecNV<float, 1>(from[gl_GlobalInvocationID.x]), z;
    coopvecNV<float16_t, 1> y;
    coopVecMatMulNV(y, x, gl_ComponentTypeFloat32NV, one, 0, gl_ComponentTypeFloat32NV, 1, 1, 0, false, 16);
    coopVecMatMulNV(z, x, gl_ComponentTypeFloat16NV, one, 0, gl_ComponentTypeFloat32NV, 1, 1, 0, false, 16);
    to[gl_GlobalInvocationID.x] = vec2(y[0], z[0]);
}}"""


def with_modes(*modes):
    text = disassemble(compile_glsl(ROUNDING))
    capabilities = "".join(f"OpCapability {mode.split()[0]}\n" for mode in modes)
    lines = "".join(f"OpExecutionMode %main {mode}\n" for mode in modes)
    return assemble(capabilities + text.replace("OpExecutionMode", lines + "OpExecutionMode", 1))


@pytest.mark.parametrize(
    ("modes", "flags", "by_device"),
    [
        ([], [CONTROLS], True),
        (["RoundingModeRTE 16", "DenormPreserve 16"], [], True),
        (["RoundingModeRTE 32", "DenormPreserve 32"], [], False),
        ([], ["--allow=RoundingModeRTE"], False),
        (["RoundingModeRTZ 32"], [CONTROLS], False),
        (["DenormFlushToZero 32"], [CONTROLS], False),
    ],
)
def test_the_device_rounds_only_where_float_controls_make_it_right(modes, flags, by_device):
    text = disassemble(lower(with_modes(*modes), *flags))
    assert ("OpFConvert %half" in text) == by_device
    assert text.count("RoundingModeRTE 16") == text.count("DenormPreserve 16") == by_device


def test_rounding_by_the_device_is_not_cancelled_by_a_conversion_back():
    lowered = without_denorm_preserve(lower(compile_glsl(ROUNDING), CONTROLS))
    inputs = np.resize(conversion_inputs("f32"), 2**16)
    bindings = {0: inputs, 1: np.zeros((2**16, 2), np.float32), 2: np.ones(4, np.float32)}
    expected = inputs.astype(np.float16).astype(np.float32)
    np.testing.assert_array_equal(run(lowered, bindings, 1024)[1].T, [expected, expected])
