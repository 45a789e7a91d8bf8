"""Casts of logical pointers keep the bytes that they mean, or get a diagnostic."""

import numpy as np
import pytest

from harness import legalize, refusal, run

TYPES = {
    "uint": "OpTypeInt 32 0",
    "int": "OpTypeInt 32 1",
    "float": "OpTypeFloat 32",
    "c0": "OpConstant %uint 0",
    "c1": "OpConstant %uint 1",
    "c2": "OpConstant %uint 2",
    "c4": "OpConstant %uint 4",
    "minus": "OpConstant %int -1",
    "one": "OpConstant %float 1",
    "vec4": "OpTypeVector %float 4",
    "uvec2": "OpTypeVector %uint 2",
    "words": "OpTypeArray %uint %c4",
    "sparse": "OpTypeArray %uint %c2",
    "floats": "OpTypeRuntimeArray %float",
    "quad": "OpTypeStruct %float %int %uint %uint",
    "block": "OpTypeStruct %words %uint",
}
POINTEES = [name for name, definition in TYPES.items() if definition.startswith("OpType")]
ONE = 0x3F800000


def module(body, functions=""):
    declarations = [f"%{name} = {definition}" for name, definition in TYPES.items()]
    declarations += [f"%to_{name} = OpTypePointer StorageBuffer %{name}" for name in POINTEES]
    return f"""
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %data
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %words ArrayStride 4
    OpDecorate %sparse ArrayStride 8
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 16
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    {chr(10).join(declarations)}
    %fn = OpTypeFunction %void
    %takes_slice = OpTypeFunction %void %to_floats
    %data = OpVariable %to_block StorageBuffer
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %array = OpAccessChain %to_words %data %c0
    %first = OpAccessChain %to_uint %array %c0
    %last = OpAccessChain %to_uint %data %c1
    %i = OpLoad %uint %last
    {body.replace(";", chr(10))}
    OpReturn
    OpFunctionEnd
    {functions.replace(";", chr(10))}"""


SET_ELEMENT = """%set = OpFunction %void None %takes_slice; %slice = OpFunctionParameter %to_floats; %start = OpLabel
    %element = OpAccessChain %to_float %slice %c1; OpStore %element %one; OpReturn; OpFunctionEnd"""
CASES = {
    "first member, twice over, as a float": (
        "%p = OpBitcast %to_float %data; OpStore %p %one",
        [ONE, 6, 7, 8],
    ),
    "a first element as a slice": (
        "%s = OpBitcast %to_floats %first; %p = OpAccessChain %to_float %s %i; OpStore %p %one",
        [5, 6, ONE, 8],
    ),
    "an array as a struct": (
        "%s = OpBitcast %to_quad %array; %v = OpCompositeConstruct %quad %one %minus %c1 %i; OpStore %s %v",
        [ONE, 0xFFFFFFFF, 1, 2],
    ),
    "an array as a vector": (
        """%s = OpBitcast %to_vec4 %array; %v = OpLoad %vec4 %s
        %w = OpVectorShuffle %vec4 %v %v 3 2 1 0; OpStore %s %w""",
        [8, 7, 6, 5],
    ),
    "there and back": (
        "%p = OpBitcast %to_uint %data; %b = OpBitcast %to_block %p; %q = OpAccessChain %to_uint %b %c0 %i; OpStore %q %c0",
        [5, 6, 0, 8],
    ),
    "a signed atomic": (
        "%p = OpBitcast %to_int %first; %old = OpAtomicSMin %int %p %c1 %c0 %minus",
        [0xFFFFFFFF, 6, 7, 8],
    ),
    "a choice of casts": (
        """%second = OpAccessChain %to_uint %array %c1; %a = OpBitcast %to_float %first; %b = OpBitcast %to_float %second
        %is = OpIEqual %bool %i %c0; %p = OpSelect %to_float %is %a %b; OpStore %p %one""",
        [5, ONE, 7, 8],
    ),
    "an argument": ("%s = OpBitcast %to_floats %array; %call = OpFunctionCall %void %set %s", [5, ONE, 7, 8]),
}


@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize("name", CASES)
def test_values(name, flags):
    body, expected = CASES[name]
    output = legalize(module(body, SET_ELEMENT if "%set" in body else ""), *flags)
    assert run(output, {0: np.array([5, 6, 7, 8, 2], np.uint32)})[0].tolist() == [*expected, 2]


@pytest.mark.parametrize(
    "body",
    [
        "%p = OpBitcast %to_uvec2 %last; %x = OpLoad %uvec2 %p",
        "%p = OpBitcast %to_sparse %array; %x = OpLoad %sparse %p",
        "%p = OpBitcast %to_floats %array; %q = OpBitcast %to_block %last; %x = OpLoad %block %q",
    ],
)
def test_a_cast_with_no_such_meaning(body):
    assert "does not lie in memory as its own does" in refusal(module(body))
