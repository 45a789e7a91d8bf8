"""Each buffer of an array keeps its own counter, whatever DXC makes of the copies."""

import numpy as np
import pytest
from counter_programs import COUNT, counter_program

from harness import Buffer, legalize, run, seeds


@pytest.mark.parametrize("seed", seeds(12))
def test_each_append_goes_to_its_buffer(seed):
    knob = seed % COUNT
    module, appended = counter_program(seed, knob)
    for flags in ([], ["-O"]):
        buffers = [Buffer(np.array([0] * 31 + [knob], np.uint32)) for _ in range(COUNT)]
        counters = [Buffer(np.zeros(1, np.uint32)) for _ in range(COUNT)]
        out = run(legalize(module, *flags, env="vulkan1.1"), {0: buffers, 1: counters})
        assert [
            out[buffer][: out[counter][0]].tolist() for buffer, counter in zip(buffers, counters)
        ] == appended
