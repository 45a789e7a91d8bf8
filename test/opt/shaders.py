"""Small modules for the optimizer's tests, and what to ask of its output."""

import re

import numpy as np

from harness import assemble, compile_glsl, disassemble, legalize, run

BUFFER = "layout(binding = 0) buffer Data { uint data[]; };"


def module(
    body, *, functions="", globals="", notes="", modes="", features="", interface="", addressing="Logical"
):
    """A compute shader whose `body` has %x and %y, the first two words of %data, and pointers %p0 to %p3 into it.

    Lines of the body that declare a local move to the top."""
    lines = body.splitlines()
    variables = "\n".join(line for line in lines if "OpVariable" in line)
    rest = "\n".join(line for line in lines if "OpVariable" not in line)
    numbers = "\n".join(f"%u{n} = OpConstant %uint {n}" for n in range(10))
    pointers = "\n".join(f"%p{n} = OpAccessChain %to_word %data %u0 %u{n}" for n in range(4))
    return assemble(f"""
        OpCapability Shader
        {features}
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel {addressing} GLSL450
        OpEntryPoint GLCompute %main "main" %data {interface}
        OpExecutionMode %main LocalSize 1 1 1
        {modes}
        {notes}
        OpDecorate %words ArrayStride 4
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %int = OpTypeInt 32 1
        %float = OpTypeFloat 32
        %true = OpConstantTrue %bool
        %false = OpConstantFalse %bool
        {numbers}
        %words = OpTypeRuntimeArray %uint
        %Data = OpTypeStruct %words
        %to_Data = OpTypePointer StorageBuffer %Data
        %to_word = OpTypePointer StorageBuffer %uint
        %to_local = OpTypePointer Function %uint
        %data = OpVariable %to_Data StorageBuffer
        %action = OpTypeFunction %void
        {globals}
        %main = OpFunction %void None %action
        %entry = OpLabel
        {variables}
        {pointers}
        %x = OpLoad %uint %p0
        %y = OpLoad %uint %p1
        {rest}
        OpReturn
        OpFunctionEnd
        {functions}""")


def glsl(source, stage="comp", *flags, env="vulkan1.3"):
    """`source` may open with #extension lines."""
    extensions = "".join(re.findall(r"#extension.*\n", source))
    rest = re.sub(r"#extension.*\n", "", source)
    return compile_glsl(f"#version 460\n{extensions}{BUFFER}\n{rest}", stage, env, *flags)


def optimized(binary, *flags):
    return disassemble(legalize(binary, "-O", *flags))


def count(text, opcode):
    return len(re.findall(rf"\b{opcode}\b", text))


def computed(binary, words, **options):
    return run(binary, {0: np.array(words, np.uint32)}, **options)[0].tolist()


def check(binary, words, expected, *flags, **options):
    """Runs the module before and after the flags, by default -O, and returns the output's assembly."""
    output = legalize(binary, *(flags or ["-O"]))
    assert computed(binary, words, **options) == expected
    assert computed(output, words, **options) == expected
    return disassemble(output)
