"""--coopvec-matrix-format=2: multiplies by FP8 weights that are stored as f16."""

import numpy as np
import pytest
from matrices import DTYPES, INFERENCING, TRAINING
from shaders import SEEDS, pick
from test_half_sums import CONTROLS, HALVES, exact_layer, random_exact_layer
from test_multiply import COMBINATIONS, Layer, check_layers

from harness import disassemble

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TYPES = [
    ("f16", "e4m3", "e4m3", "f16", "f16"),
    ("f16", "e5m2", "e5m2", "f16", "f16"),
    ("f16", "f16", "e4m3", "e4m3", "f16"),
    ("s16", "f16", "e5m2", "e5m2", "f32"),
]


@pytest.mark.parametrize("flags", [[], [CONTROLS], [HALVES]], ids=" ".join)
@pytest.mark.parametrize("types", TYPES, ids="-".join)
def test_weights_are_wide_and_a_bias_is_not(types, flags):
    rng = np.random.default_rng(0)
    layers = [
        exact_layer(rng, types, 11, 37, INFERENCING),
        exact_layer(rng, types, 35, 18, TRAINING, True),
    ]
    text = disassemble(check_layers(layers, *flags, matrix_format=2))
    assert ("OpDot" not in text) == (flags == [HALVES] and types[4] == "f16")


@pytest.mark.parametrize("flag", [CONTROLS, HALVES])
def test_inputs_are_still_rounded_to_fp8(flag):
    inputs = np.float16([[1.06, 500], [-0.003, 17], [np.nan, 1]])
    layers = [
        Layer(
            types, 2, 2, INFERENCING, has_bias=False, inputs=inputs, weights=np.eye(2, dtype=DTYPES[types[2]])
        )
        for types in TYPES[:2]
    ]
    check_layers(layers, flag, matrix_format=2)


@pytest.mark.parametrize("number", [0, 1, 2, 12])
def test_a_specialized_interpretation_chooses_the_width(number):
    check_layers([Layer(COMBINATIONS[number], 9, 21, INFERENCING, specialized="W")], matrix_format=2)


def test_other_types_are_read_as_in_version_1():
    layers = [Layer(COMBINATIONS[number], 5, 9, TRAINING) for number in (0, 3, 4)]
    assert check_layers(layers, matrix_format=2) == check_layers(layers)


@pytest.mark.parametrize("seed", range(SEEDS or 4))
def test_random_wide_weights(seed):
    rng = np.random.default_rng(seed)
    layer = random_exact_layer(rng, seed, pick(rng, *TYPES), "MKLTIWBO")
    flags = pick(rng, [], [HALVES]) + pick(rng, [], ["-O"], [CONTROLS], ["--coopvec-align=4"])
    check_layers([layer], *flags, seed=seed, any_memory=True, matrix_format=2)
