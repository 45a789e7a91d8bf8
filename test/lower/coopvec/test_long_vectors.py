"""Vectors that are too long for registers, and so are read and written where they lie."""

import numpy as np
import pytest
from shaders import HEADER

from harness import compile_glsl, disassemble, legalize, run


def rotation(length, rows, result):
    """Each output is the input before it, so a multiply that overwrote its own input would repeat one value."""
    return f"""{HEADER}
    layout(binding = 0) buffer Data {{ float16_t data[]; }};
    layout(binding = 1) readonly buffer Weights {{ float16_t weights[]; }};
    void main() {{
        coopvecNV<float16_t, {length}> v;
        coopvecNV<float16_t, {rows}> other;
        coopVecLoadNV(v, data, 0);
        coopVecMatMulNV({result}, v, 0, weights, 0, 0, {rows}, {length}, 0, false, {2 * length});
        coopVecStoreNV({result}, data, 0);
    }}"""


@pytest.mark.parametrize(("rows", "result"), [(424, "v"), (8, "other")])
def test_a_multiply_reads_all_of_its_input_before_it_writes(rows, result):
    data = np.arange(424, dtype=np.float16)
    weights = np.roll(np.eye(424, dtype=np.float16), -1, axis=1)[:rows]
    out = run(legalize(compile_glsl(rotation(424, rows, result))), {0: data, 1: weights})[0]
    assert out[:rows].tolist() == np.roll(data, 1)[:rows].tolist()


def test_a_long_input_is_not_copied():
    text = disassemble(legalize(compile_glsl(rotation(424, 8, "other"))))
    assert text.count("OpLoopMerge") == 2  # The load, and the walk over the inputs.
