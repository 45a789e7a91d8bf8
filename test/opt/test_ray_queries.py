"""SPIRV-Cross declares a local ray query at its first use, even where a later one cannot see that."""

import numpy as np
import pytest
from shaders import module

from harness import disassemble, legalize, run
from harness.marks import needs_spirv_cross
from harness.translator import translated

pytestmark = needs_spirv_cross

DIRECTLY = "%scene{0} = OpConvertUToAccelerationStructureKHR %Scene %null\n" + (
    "OpRayQueryInitializeKHR %query %scene{0} %u0 %u0 %ray %f{0} %ray %f9"
)
IN_A_CALLEE = "%called{0} = OpFunctionCall %void %start %query %f{0}"
READ = "%least = OpRayQueryGetRayTMinKHR %float %query\n%word = OpConvertFToU %uint %least\nOpStore %p2 %word"
IN_BOTH_ARMS = """
    OpSelectionMerge %merge None
    OpBranchConditional %is %then %else
    %then = OpLabel
    {first}
    OpBranch %merge
    %else = OpLabel
    {second}
    OpBranch %merge
    %merge = OpLabel"""
IN_A_LOOP = """
    OpBranch %loop
    %loop = OpLabel
    %left = OpAtomicIDecrement %uint %p0 %u1 %u0
    {second}
    %again = OpUGreaterThan %bool %left %u0
    OpLoopMerge %merge %loop None
    OpBranchConditional %again %loop %merge
    %merge = OpLabel"""
AHEAD_OF_AN_ARM = """
    {first}
    OpSelectionMerge %merge None
    OpBranchConditional %is %merge %else
    %else = OpLabel
    {second}
    OpBranch %merge
    %merge = OpLabel"""


def optimized(shape, start):
    """Stores the TMin with which the query was last started, which is 1 or 2."""
    shader = module(
        f"""%query = OpVariable %to_query Function
        %is = OpIEqual %bool %x %u1
        {shape.format(first=start.format(1), second=start.format(2))}
        {READ}""",
        features='OpCapability RayQueryKHR\nOpExtension "SPV_KHR_ray_query"',
        globals="""%uvec2 = OpTypeVector %uint 2
        %vec3 = OpTypeVector %float 3
        %f1 = OpConstant %float 1
        %f2 = OpConstant %float 2
        %f9 = OpConstant %float 9
        %null = OpConstantNull %uvec2
        %ray = OpConstantComposite %vec3 %f1 %f1 %f1
        %Scene = OpTypeAccelerationStructureKHR
        %Query = OpTypeRayQueryKHR
        %to_query = OpTypePointer Function %Query
        %starter = OpTypeFunction %void %to_query %float""",
        functions="""%start = OpFunction %void Inline %starter
        %given = OpFunctionParameter %to_query
        %from = OpFunctionParameter %float
        %start_entry = OpLabel
        %empty = OpConvertUToAccelerationStructureKHR %Scene %null
        OpRayQueryInitializeKHR %given %empty %u0 %u0 %ray %from %ray %f9
        OpReturn
        OpFunctionEnd""",
    )
    return legalize(shader, "-O")


def least_of(shader, x):
    return run(shader, {0: np.array([x, 0, 0, 0], np.uint32)})[0][2]


@pytest.mark.parametrize("start", [DIRECTLY, IN_A_CALLEE], ids=["directly", "in a callee"])
@pytest.mark.parametrize(
    "shape, expected",
    [(IN_BOTH_ARMS, [2, 1]), (IN_A_LOOP, [2, 2]), (AHEAD_OF_AN_ARM, [2, 1])],
    ids=["in both arms", "in a loop", "ahead of an arm"],
)
def test_every_use_sees_the_declaration(shape, expected, start):
    output = optimized(shape, start)
    for shader in output, translated(output, "vulkan1.3"):
        assert [least_of(shader, x) for x in (0, 1)] == expected


def test_a_query_that_is_in_scope_stays_local():
    assert "Private" not in disassemble(optimized(AHEAD_OF_AN_ARM, DIRECTLY))
