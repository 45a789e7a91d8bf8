"""glslang makes an input or output without a Location of an HLSL struct that has no members."""

import numpy as np
import pytest

from harness import Image, compile_glsl, disassemble, legalize, run

HLSL = "-D", "-Od", "-e", "main"
TYPES = "struct Nothing {};"
ENVS = "vulkan1.0", "vulkan1.3"


@pytest.mark.parametrize("env", ENVS)
@pytest.mark.parametrize("flags", [(), ("-O",)])
def test_a_fragment_shader_with_empty_input_and_output_runs(env, flags):
    source = f"""{TYPES}
    [[vk::binding(0)]] RWStructuredBuffer<uint> data;
    Nothing main(Nothing unused) {{ data[1] = data[0] + 5; return unused; }}"""
    module = legalize(compile_glsl(source, "frag", env, *HLSL), *flags, env=env)
    results = run(module, {0: np.array([2, 0], np.uint32)}, target=Image(np.zeros((1, 1, 4)), "rgba32f"))
    assert list(results[0]) == [2, 7]


@pytest.mark.parametrize("env", ENVS)
def test_only_the_varyings_that_hold_something_remain(env):
    source = f"""{TYPES}
    [maxvertexcount(3)]
    void main(triangle Nothing input[3], triangle float4 color[3] : COLOR, inout TriangleStream<Nothing> stream) {{
        if (color[0].x > 0)
            stream.Append(input[1]);
    }}"""
    listing = disassemble(legalize(compile_glsl(source, "geom", env, *HLSL), env=env))
    varyings = [
        line.split() for line in listing.splitlines() if "OpVariable" in line and line.endswith("put")
    ]
    assert [words[0].split("_")[0] for words in varyings] == ["%color"]
