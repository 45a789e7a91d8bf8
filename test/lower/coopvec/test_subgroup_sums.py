"""Accumulation that is summed across the subgroup first. Terms are small integers, so any order is exact."""

import numpy as np
import pytest
from matrices import COLUMN, DTYPES
from shaders import GLSL, HEADER, SEEDS, lower, pick
from test_training import check_sums

from harness import Address, Buffer, Image, compile_glsl, disassemble, run

SUBGROUPS = "--allow=GroupNonUniformArithmetic"
LENGTH, SLOT = 19, 32


@pytest.mark.parametrize("types", [("f16", "f16"), ("f16", "f32"), ("f32", "f32")])
def test_whole_batches_and_what_they_leave(types):
    assert "OpGroupNonUniformFAdd" in check_sums(*types, 7, 37, SUBGROUPS)


def test_float_atomics_and_specialized_shapes():
    check_sums("f16", "f32", 5, 11, SUBGROUPS, "--allow=AtomicFloat32AddEXT", layout=COLUMN, specialized=True)


@pytest.mark.parametrize("seed", range(1, SEEDS + 2))
def test_random_shapes(seed):
    rng = np.random.default_rng(seed)
    rows, columns = (int(rng.integers(1, pick(rng, 5, 20, 70 if SEEDS else 3))) for _ in range(2))
    types = pick(rng, "f16", "f32"), pick(rng, "f16", "f32")
    check_sums(*types, rows, columns, SUBGROUPS, specialized=seed % 3 == 0, seed=seed)


PLACES = {
    "offset": f"sums[0].data, slot * {SLOT} * SIZE",
    "descriptor": "sums[nonuniformEXT(slot)].data, 0",
    "pointer": "pointers[slot].data, 0",
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("number", ["f16", "f32"])
def test_lanes_that_diverge_and_add_to_different_places(place, number):
    """The first 32 lanes agree on the place, few of the next 32 are active, and the rest are random."""
    rng = np.random.default_rng(0)
    slots, turns = rng.integers(0, 3, 128), rng.integers(0, 3, 128)
    slots[:32], turns[32:64] = 1, np.arange(32) % 8 == 5
    source = f"""{HEADER}
    #define T {GLSL[number]}
    #define SIZE {DTYPES[number].itemsize}
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Sums {{ T data[]; }} sums[3];
    layout(binding = 1) readonly buffer Work {{ uvec2 work[]; }};
    layout(buffer_reference) buffer Far {{ T data[]; }};
    layout(push_constant) uniform Push {{ Far pointers[3]; }};
    void main() {{
        uint id = gl_GlobalInvocationID.x, slot = work[id].x;
        coopvecNV<T, {LENGTH}> v;
        for (int i = 0; i < {LENGTH}; i++)
            v[i] = T((id + i) % 5);
        for (uint turn = 0; turn < work[id].y; turn++)
            coopVecReduceSumAccumulateNV(v, {PLACES[place]});
    }}"""
    buffers = [Buffer(np.zeros(3 * SLOT, DTYPES[number])) for _ in range(3)]
    bindings = {0: buffers, 1: np.uint32([slots, turns]).T.copy()}
    results = run(lower(compile_glsl(source), SUBGROUPS), bindings, 2, [Address(each, 0) for each in buffers])

    terms = (np.arange(128)[:, None] + np.arange(LENGTH)) % 5 * turns[:, None]
    expected = np.zeros((3, 3, SLOT))
    for slot in range(3):
        expected[(0, slot) if place == "offset" else (slot, 0)][:LENGTH] = terms[slots == slot].sum(0)
    np.testing.assert_array_equal([results[each] for each in buffers], expected.reshape(3, -1))


@pytest.mark.parametrize(("statement", "counted"), [("", 15), ("if (gl_FragCoord.x < 1) demote;", 12)])
def test_helper_invocations_add_nothing_and_are_given_nothing_to_add(statement, counted):
    source = f"""{HEADER}
    layout(binding = 0) buffer B {{ float sums[]; }};
    layout(location = 0) out vec4 colour;
    void main() {{
        {statement}
        coopVecReduceSumAccumulateNV(coopvecNV<float, 8>(dFdx(gl_FragCoord.x)), sums, 0);
        colour = vec4(0);
    }}"""
    lowered = lower(compile_glsl(source, "frag"), SUBGROUPS)
    results = run(lowered, {0: np.zeros(8, np.float32)}, target=Image(np.zeros((3, 5, 4)), "rgba32f"))
    assert results[0].tolist() == [counted] * 8


def test_a_module_older_than_subgroups_adds_lane_by_lane():
    source = HEADER + "layout(binding = 0) buffer B { float sums[]; };"
    source += "void main() { coopVecReduceSumAccumulateNV(coopvecNV<float, 5>(1), sums, 0); }"
    lowered = lower(compile_glsl(source, "comp", "vulkan1.0"), SUBGROUPS, env="vulkan1.1")
    assert "GroupNonUniform" not in disassemble(lowered)
