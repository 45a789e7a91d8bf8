"""Modules of any size, as front ends write them: values pass through locals. Each computes on data[0]."""

HEADER = """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %three = OpConstant %uint 3
    %half = OpConstant %uint 0x80000000
    %block = OpTypeStruct %uint
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %to_local = OpTypePointer Function %uint
    %data = OpVariable %to_block StorageBuffer
    %main_type = OpTypeFunction %void
    %step_type = OpTypeFunction %void %to_local
"""


def main(body: str, variables: str = "") -> str:
    return f"""
    %main = OpFunction %void None %main_type
    %entry = OpLabel
    %x = OpVariable %to_local Function
    {variables}
    %word = OpAccessChain %to_word %data %zero
    %first = OpLoad %uint %word
    OpStore %x %first
    {body}
    %last = OpLoad %uint %x
    OpStore %word %last
    OpReturn
    OpFunctionEnd"""


def step(i: int, source: str, target: str) -> str:
    return f"""
    %a{i} = OpLoad %uint {source}
    %b{i} = OpIMul %uint %a{i} %three
    %c{i} = OpBitwiseXor %uint %b{i} %three
    OpStore {target} %c{i}"""


def function(i: int, body: str) -> str:
    return f"""
    %f{i} = OpFunction %void None %step_type
    %p{i} = OpFunctionParameter %to_local
    %entry{i} = OpLabel
    {body}
    OpReturn
    OpFunctionEnd"""


def many_functions(count: int) -> str:
    calls = "\n".join(f"%call{i} = OpFunctionCall %void %f{i} %x" for i in range(count))
    return HEADER + main(calls) + "".join(function(i, step(i, f"%p{i}", f"%p{i}")) for i in range(count))


def deep_calls(depth: int) -> str:
    def body(i: int) -> str:
        call = f"%call{i} = OpFunctionCall %void %f{i + 1} %t{i}" if i + 1 < depth else ""
        return f"""
        %t{i} = OpVariable %to_local Function
        {step(i, f"%p{i}", f"%t{i}")}
        {call}
        %r{i} = OpLoad %uint %t{i}
        OpStore %p{i} %r{i}"""

    return (
        HEADER
        + main("%call = OpFunctionCall %void %f0 %x")
        + "".join(function(i, body(i)) for i in range(depth))
    )


def many_blocks(count: int) -> str:
    """A row of if-else statements, three blocks and one more local each."""

    def statement(i: int) -> str:
        return f"""
        %v{i} = OpLoad %uint %x
        %low{i} = OpULessThan %bool %v{i} %half
        OpSelectionMerge %merge{i} None
        OpBranchConditional %low{i} %then{i} %else{i}
        %then{i} = OpLabel
        {step(i, "%x", f"%t{i}")}
        OpBranch %merge{i}
        %else{i} = OpLabel
        %d{i} = OpUDiv %uint %v{i} %three
        OpStore %t{i} %d{i}
        OpBranch %merge{i}
        %merge{i} = OpLabel
        %r{i} = OpLoad %uint %t{i}
        OpStore %x %r{i}"""

    variables = "\n".join(f"%t{i} = OpVariable %to_local Function" for i in range(count // 3))
    return HEADER + main("".join(map(statement, range(count // 3))), variables)


SHAPES = {
    "functions": (many_functions, 20_000),
    "blocks": (many_blocks, 60_000),
    "call depth": (deep_calls, 10_000),
}
