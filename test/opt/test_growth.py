"""No shape of input makes the output grow faster than it does."""

import pytest
from shaders import computed

from harness import assemble, legalize
from harness.large_modules import SHAPES, many_entry_points


@pytest.mark.parametrize("make", [make for make, _ in SHAPES.values()], ids=SHAPES)
def test_the_output_is_at_most_four_times_the_input(make):
    module = assemble(make(150), "vulkan1.1")
    lowered, optimized = (legalize(module, *flags, env="vulkan1.1") for flags in ([], ["-O"]))
    assert max(len(lowered), len(optimized)) <= 4 * len(module)
    reference = lowered if make is many_entry_points else module
    assert computed(optimized, [5]) == computed(reference, [5])
