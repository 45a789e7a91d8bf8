"""A shader computes the same in every version of SPIR-V that it is moved to."""

import sys

import numpy as np
import pytest

from harness import (
    ROOT,
    Buffer,
    Image,
    compile_glsl,
    disassemble,
    is_valid,
    legalize,
    refusal,
    run,
    seeds,
    validate,
)

sys.path.append(str(ROOT / "test" / "opt"))
from programs import random_program  # noqa: E402
from test_random_programs import results, with_aliased_bindings  # noqa: E402

ENVS = ["vulkan1.0", "vulkan1.1", "vulkan1.1", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"]
"""The oldest that takes each minor version."""


def moved(module, minor, *flags):
    output = legalize(module, f"--spirv-version=1.{minor}", *flags, env=ENVS[minor])
    assert output[5] == minor
    validate(output, ENVS[minor])
    return output


@pytest.mark.parametrize("seed", seeds(8))
def test_random_programs(seed):
    env, minors = [("vulkan1.3", (0, 3)), ("vulkan1.0", (4, 6))][seed % 2]
    module = with_aliased_bindings(
        compile_glsl(random_program(seed), "comp", env, *[[], ["-g"], ["-gV"]][seed % 3])
    )
    if not is_valid(module, env):
        pytest.skip("glslang selects between structs before SPIR-V 1.4 allows it")
    expected = results(module, seed)
    assert results(moved(module, minors[0]), seed) == expected
    assert results(moved(module, minors[1], "-O"), seed) == expected


COMPOSITES = """#version 460
    layout(local_size_x_id = 0) in;
    struct S { uint a; uvec2 b[2]; };
    layout(binding = 0) uniform U { S first, second; };
    layout(binding = 1) buffer B { S picked[]; };
    void main() {
        S x = first, y = second;
        bool is_odd = (gl_LocalInvocationIndex & 1) != 0;
        picked[gl_LocalInvocationIndex] = is_odd ? x : y;
    }"""


@pytest.mark.parametrize("minor", range(7))
@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_copies_selects_buffer_blocks_and_workgroup_sizes(env, minor):
    module = compile_glsl(COMPOSITES, "comp", "vulkan1.3")
    assert all(form in disassemble(module) for form in ("OpCopyLogical", "OpSelect %S", "LocalSizeId"))
    bindings = {0: Buffer(np.arange(24, dtype=np.uint32), uniform=True), 1: np.zeros(12, np.uint32)}
    output = moved(compile_glsl(COMPOSITES, "comp", env), minor)
    assert run(output, bindings, spec={0: 2})[1].tolist() == [12, 0, 16, 17, 20, 21, 0, 0, 4, 5, 8, 9]


@pytest.mark.parametrize(
    "discard, extension", [("demote", "demote_to_helper"), ("terminateInvocation", "terminate")]
)
def test_discards_get_their_extension(discard, extension):
    source = f"""#version 460
        #extension GL_EXT_{extension}_invocation : require
        layout(location = 0) out vec4 color;
        void main() {{ if (gl_FragCoord.x < 1) {discard}; color = vec4(1); }}"""
    output, target = moved(compile_glsl(source, "frag"), 0), Image(np.zeros((1, 2, 4)), "rgba32f")
    assert f"_{extension}_invocation" in disassemble(output)
    assert run(output, target=target)[target][0, :, 0].tolist() == [0, 1]


def test_a_broadcast_from_a_computed_invocation():
    source = """#version 460
        #extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_quad : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer B { uint from, v[]; };
        void main() {
            uint x = gl_SubgroupInvocationID + 1;
            v[x - 1] = subgroupBroadcast(x, from) + 10 * subgroupQuadBroadcast(x, from + 1);
        }"""
    module = compile_glsl(source)
    assert run(moved(module, 3), {0: np.uint32([2, 0, 0, 0, 0])})[0].tolist() == [2, 43, 43, 43, 43]
    assert "needs SPIR-V 1.3, and has no exact form in 1.0" in refusal(module, "--spirv-version=1.0")
