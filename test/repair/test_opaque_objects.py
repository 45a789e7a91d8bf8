"""A ray query that is copied is still the same query, and two calls make two. Each is told by its TMin."""

import re

import numpy as np
import pytest

from harness import disassemble, legalize, refusal, run

MODULE = """
    OpCapability Shader
    OpCapability RayQueryKHR
    OpExtension "SPV_KHR_ray_query"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %data
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %uvec2 = OpTypeVector %uint 2
    %vec2 = OpTypeVector %float 2
    %vec3 = OpTypeVector %float 3
    %c0 = OpConstant %uint 0
    %c1 = OpConstant %uint 1
    %f1 = OpConstant %float 1
    %f2 = OpConstant %float 2
    %f9 = OpConstant %float 9
    %null = OpConstantNull %uvec2
    %ray = OpConstantComposite %vec3 %f1 %f1 %f1
    %scene = OpTypeAccelerationStructureKHR
    %query = OpTypeRayQueryKHR
    %tracer = OpTypeStruct %float %query
    %block = OpTypeStruct %vec2
    %to_block = OpTypePointer StorageBuffer %block
    %to_pair = OpTypePointer StorageBuffer %vec2
    %to_query = OpTypePointer Function %query
    %to_tracer = OpTypePointer Function %tracer
    %fn = OpTypeFunction %void
    %makes = OpTypeFunction %query %float
    %reads = OpTypeFunction %float %query
    %data = OpVariable %to_block StorageBuffer

    %start = OpFunction %query None %makes
    %least = OpFunctionParameter %float
    %start_entry = OpLabel
    %own = OpVariable %to_query Function
    %empty = OpConvertUToAccelerationStructureKHR %scene %null
    OpRayQueryInitializeKHR %own %empty %c0 %c0 %ray %least %ray %f9
    %started = OpLoad %query %own
    OpReturnValue %started
    OpFunctionEnd

    %read = OpFunction %float None %reads
    %given = OpFunctionParameter %query
    %read_entry = OpLabel
    %copy = OpVariable %to_query Function
    OpStore %copy %given
    %found = OpRayQueryGetRayTMinKHR %float %copy
    OpReturnValue %found
    OpFunctionEnd

    %main = OpFunction %void None %fn
    %entry = OpLabel
    %a = OpVariable %to_query Function
    %t = OpVariable %to_tracer Function
    %b = OpAccessChain %to_query %t %c1
    %out = OpAccessChain %to_pair %data %c0
    %in = OpLoad %vec2 %out
    %x = OpCompositeExtract %float %in 0
    %is = OpFOrdGreaterThan %bool %x %f1
    {body}
    %from_a = OpLoad %query %a
    %min_a = OpFunctionCall %float %read %from_a
    %min_b = OpRayQueryGetRayTMinKHR %float %b
    %both = OpCompositeConstruct %vec2 %min_a %min_b
    OpStore %out %both
    OpReturn
    OpFunctionEnd"""
TWO = """
    %q1 = OpFunctionCall %query %start %f1
    OpStore %a %q1
    %q2 = OpFunctionCall %query %start %f2
    OpStore %b %q2"""
SWAP = """
    OpSelectionMerge %merge None
    OpBranchConditional %is %swap %merge
    %swap = OpLabel
    %old = OpLoad %query %a
    OpCopyMemory %a %b
    OpStore %b %old
    OpBranch %merge
    %merge = OpLabel"""
KEEP_THE_LAST_TRIPS = """
    OpBranch %loop
    %loop = OpLabel
    OpCopyMemory %b %a
    %q = OpFunctionCall %query %start %x
    OpStore %a %q
    OpLoopMerge %merge %loop None
    OpBranchConditional %is %loop %merge
    %merge = OpLabel"""


@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize(
    "body, x, expected", [(TWO, 0, [1, 2]), (TWO + SWAP, 0, [1, 2]), (TWO + SWAP, 2, [2, 1])]
)
def test_values(body, x, expected, flags):
    output = legalize(MODULE.format(body=body), *flags)
    text = disassemble(output, "--raw-id")
    query = re.search(r"(%\d+) = OpTypeRayQueryKHR", text)[1]
    assert re.findall(rf"= (\w+).* {query}\b", text) == ["OpTypePointer"] * text.count(f" {query}\n")
    assert run(output, {0: np.array([x, 0], np.float32)})[0].tolist() == expected


def test_an_earlier_trips_query_cannot_be_kept():
    assert "kept past that trip" in refusal(MODULE.format(body=KEEP_THE_LAST_TRIPS))
