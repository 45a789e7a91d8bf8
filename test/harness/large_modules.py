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


def locals_and_their_sum(count: int) -> tuple[str, str, str]:
    """The variables %t0..., the stores that start them, and the code that adds them to %x."""
    variables = "\n".join(f"%t{i} = OpVariable %to_local Function" for i in range(count))
    starts = "\n".join(f"OpStore %t{i} %first" for i in range(count))
    sums = "".join(
        f"""
        %r{i} = OpLoad %uint %t{i}
        %s{i} = OpIAdd %uint %r{i} {f"%s{i - 1}" if i else "%zero"}"""
        for i in range(count)
    )
    return variables, starts, f"{sums}\nOpStore %x %s{count - 1}"


def many_cases(count: int) -> str:
    """Each case of a switch changes a variable of its own."""
    variables, starts, sums = locals_and_their_sum(count)
    cases = "".join(
        f"\n%case{i} = OpLabel {step(i, f'%t{i}', f'%t{i}')}\nOpBranch %merge" for i in range(count)
    )
    targets = " ".join(f"{i} %case{i}" for i in range(count))
    switch = f"OpSelectionMerge %merge None\nOpSwitch %first %merge {targets} {cases}\n%merge = OpLabel"
    return HEADER + main(f"{starts}\n{switch}{sums}", variables)


def exits(count: int, pointer: str, leave: str) -> str:
    """Changes each variable in turn, and may leave after each."""
    return "".join(
        f"""
        {step(i, pointer.format(i), pointer.format(i))}
        %low{i} = OpULessThan %bool %c{i} %three
        OpSelectionMerge %stay{i} None
        OpBranchConditional %low{i} %leave{i} %stay{i}
        %leave{i} = OpLabel
        {leave}
        %stay{i} = OpLabel"""
        for i in range(count)
    )


def many_continues(count: int) -> str:
    variables, starts, sums = locals_and_their_sum(count)
    loop = f"""
        OpBranch %header
        %header = OpLabel
        OpLoopMerge %merge %next None
        OpBranch %body
        %body = OpLabel
        {exits(count, "%t{}", "OpBranch %next")}
        OpBranch %next
        %next = OpLabel
        %v = OpLoad %uint %t0
        %again = OpULessThan %bool %v %half
        OpBranchConditional %again %header %merge
        %merge = OpLabel"""
    return HEADER + main(starts + loop + sums, variables)


def many_returns(count: int) -> str:
    """The variables are Private, and become locals once the function with the returns is inlined."""
    variables, starts, sums = locals_and_their_sum(count)
    variables = "%to_private = OpTypePointer Private %uint\n" + variables.replace(
        "%to_local Function", "%to_private Private"
    )
    callee = function(count, exits(count, "%t{}", "OpReturn"))
    return HEADER + variables + main(f"{starts}\n%call = OpFunctionCall %void %f{count} %x{sums}") + callee


def many_members(count: int) -> str:
    """A local struct of relaxed vectors, with a store to one component of each."""
    decorations = "".join(f"OpMemberDecorate %struct {i} RelaxedPrecision\n" for i in range(count))
    types = f"%vector = OpTypeVector %uint 4\n%struct = OpTypeStruct {'%vector ' * count}\n"
    types += "%to_struct = OpTypePointer Function %struct\n"
    types += "".join(f"%i{i} = OpConstant %uint {i}\n" for i in range(count))
    body = "".join(
        f"\n%m{i} = OpAccessChain %to_local %s %i{i} %three {step(i, '%x', f'%m{i}')}" for i in range(count)
    )
    body += f"\n%r = OpLoad %uint %m{count - 1}\nOpStore %x %r"
    return (
        HEADER.replace("%void =", decorations + "%void =")
        + types
        + main(body, "%s = OpVariable %to_struct Function")
    )


def many_entry_points(count: int) -> str:
    """Each stores the same buffer in a static variable, which a chain of as many functions reads."""
    declared = "".join(f'OpEntryPoint GLCompute %e{i} "e{i}"\n' for i in range(count))
    modes = "".join(f"OpExecutionMode %e{i} LocalSize 1 1 1\n" for i in range(count))
    holder = "%to_holder = OpTypePointer Private %to_block\n%holder = OpVariable %to_holder Private"

    def caller(name: str, body: str, callee: int) -> str:
        call = f"%call_{name} = OpFunctionCall %void %f{callee}" if callee < count else ""
        return f"\n%{name} = OpFunction %void None %main_type\n%start_{name} = OpLabel\n{body}\n{call}\nOpReturn\nOpFunctionEnd"

    def read(i: int) -> str:
        return f"%h{i} = OpLoad %to_block %holder\n%w{i} = OpAccessChain %to_word %h{i} %zero {step(i, f'%w{i}', f'%w{i}')}"

    entry_points = [
        caller(name, "OpStore %holder %data", 0) for name in ("main", *(f"e{i}" for i in range(count)))
    ]
    readers = [caller(f"f{i}", read(i), i + 1) for i in range(count)]
    return (
        HEADER.replace("OpExecutionMode", declared + modes + "OpExecutionMode")
        + holder
        + "".join(entry_points + readers)
    )


SHAPES = {
    "functions": (many_functions, 20_000),
    "blocks": (many_blocks, 60_000),
    "call depth": (deep_calls, 10_000),
    "cases and variables": (many_cases, 10_000),
    "continues and variables": (many_continues, 10_000),
    "returns and variables": (many_returns, 10_000),
    "members": (many_members, 16_000),
    "entry points": (many_entry_points, 5_000),
}
