"""Each pass of the profile can run alone, and those that move no binding leave a Vulkan shader's results."""

import numpy as np
import pytest
from both_ways import floats, glsl

from harness import SPV_LEGALIZE, legalize, output_of, run, validate

LISTED = [line.split() for line in output_of(SPV_LEGALIZE, "--list-passes").decode().splitlines()]
PASSES = [words[0] for words in LISTED if words[1] == "webgpu"]

SOURCE = """
    layout(local_size_x = 4) in;
    layout(constant_id = 0) const int count = 2;
    layout(binding = 0, row_major) buffer B { mat2x3 m; vec4 results[]; };
    shared uint total;
    float doubled(inout float x) { return x *= 2; }
    void main() {
        uint i = gl_LocalInvocationIndex;
        total = 0;
        memoryBarrierShared();
        barrier();
        float parts[count], whole, sum = modf(m[i & 1].y / 4, whole);
        for (int k = 0; k < count; k++)
            switch (i + k) { case 1: sum += 3; case 2: parts[k] = doubled(sum); break; default: parts[k] = k; }
        atomicAdd(total, atomicCompSwap(total, 100, 1) * 0 + i);
        barrier();
        results[i] = vec4(parts[0] + parts[1], min(whole, 1.0 / 0.0), isnan(sum), total);
    }"""


@pytest.fixture(scope="module")
def shader():
    module, bindings = glsl(SOURCE, "comp", "-gV"), {0: floats(24)}
    return module, bindings, run(module, bindings)[0]


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_alone(name, shader):
    module, bindings, expected = shader
    output = legalize(module, f"--passes={name}")
    validate(output)
    assert np.array_equal(run(output, bindings)[0], expected)
