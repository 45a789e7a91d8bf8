"""A built-in that changes while an invocation runs is read as Volatile, which DXC leaves to legalization."""

import re

import numpy as np
import pytest

from harness import Image, assemble, compile_glsl, disassemble, legalize, run

HELPERS = """
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out vec4 color;
void main() {
    if ((int(gl_FragCoord.x) & 1) == 1) demote;
    color = vec4(dFdxFine(gl_HelperInvocation ? 1.0 : 0.0));
}"""
RAYS = """
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) buffer Data { float data[]; };
void main() { data[0] = float(READ); }"""
MODELS = {"GLSL450": "", "Vulkan": "#pragma use_vulkan_memory_model\n"}


def as_dxc_has_it(source, stage, model, env="vulkan1.3", language="HLSL"):
    text = disassemble(compile_glsl(f"#version 460\n{MODELS[model]}{source}", stage, env))
    text = re.sub(r".*OpDecorate %\w+ (Volatile|Coherent)\n| Volatile(?=\n)", "", text)
    assert "Volatile" not in text
    return assemble(text.replace("OpSource GLSL", f"OpSource {language}"), env)


def volatile_uses(module):
    return re.findall(r"(Op\w+) .*Volatile", disassemble(module))


@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize("model", MODELS)
def test_a_demoted_neighbour_is_seen_as_a_helper(model, flags):
    target = Image(np.zeros((2, 2, 4)), "rgba32f")
    module = legalize(as_dxc_has_it(HELPERS, "frag", model), *flags)
    assert run(module, target=target)[target][:, :, 0].tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize(("model", "marked"), [("GLSL450", "OpDecorate"), ("Vulkan", "OpLoad")])
@pytest.mark.parametrize(
    ("stage", "read", "changes"),
    [
        ("rint", "gl_RayTmaxEXT", True),
        ("rint", "gl_RayTminEXT", False),
        ("rchit", "gl_RayTmaxEXT", False),
        ("rgen", "gl_SubgroupInvocationID", True),
        ("rmiss", "gl_SubgroupLtMask.x", True),
        ("rcall", "gl_SubgroupSize", True),
        ("rahit", "gl_SubgroupSize", False),
        ("comp", "gl_SubgroupSize", False),
    ],
)
def test_only_what_vulkan_lists_for_the_stage_is_marked(stage, read, changes, model, marked):
    output = legalize(as_dxc_has_it(RAYS.replace("READ", read), stage, model))
    assert volatile_uses(output) == [marked] * changes
    assert legalize(output) == output


@pytest.mark.parametrize(("env", "language"), [("vulkan1.2", "HLSL"), ("vulkan1.3", "GLSL")])
def test_the_helper_built_in_stays_before_1_6_and_outside_hlsl(env, language):
    assert volatile_uses(legalize(as_dxc_has_it(HELPERS, "frag", "GLSL450", env, language), env=env)) == []
