"""How many functions calls become, and what the clones keep."""

import re

import numpy as np
from shader_text import main, module

from harness import assemble, disassemble, legalize, refusal, run

ENV = "vulkan1.1"


def count_functions(binary):
    return disassemble(binary).count("OpFunctionEnd")


def call_tree(depth, calls):
    """Functions of `depth` buffers, each of which calls the next once for each order that `calls` gives."""
    functions = ""
    for level in range(depth):
        params = [f"%p{level}_{i}" for i in range(depth)]
        functions += f"%f_{level} = OpFunction %void None %fn_tree\n"
        functions += "".join(f"{param} = OpFunctionParameter %buffer_ptr\n" for param in params)
        functions += f"%start{level} = OpLabel\n%w{level} = OpAccessChain %word_ptr {params[0]} %u0 %u0\n"
        functions += f"%x{level} = OpAtomicIIncrement %uint %w{level} %u1 %u0\n"
        for n, arguments in enumerate(calls(level, params) if level + 1 < depth else []):
            functions += f"%c{level}_{n} = OpFunctionCall %void %f_{level + 1} {' '.join(arguments)}\n"
        functions += "OpReturn\nOpFunctionEnd\n"
    start = main("%call = OpFunctionCall %void %f_0 %a" + " %b" * (depth - 1))
    return module(start + functions, "%fn_tree = OpTypeFunction %void" + " %buffer_ptr" * depth)


def as_is_and_swapped(_, params):
    return [params, [params[1], params[0], *params[2:]]]


def test_size_follows_the_functions_and_not_the_paths():
    before = assemble(call_tree(24, as_is_and_swapped), ENV)
    assert len(legalize(before, env=ENV)) < 3 * len(before)


def test_every_path_of_a_call_tree_runs():
    after = run(
        legalize(call_tree(5, as_is_and_swapped), env=ENV),
        {0: np.zeros(1, np.uint32), 1: np.zeros(1, np.uint32)},
    )
    assert [after[0].item(), after[1].item()] == [16, 15]


def test_too_many_distinct_calls_are_refused():
    def either_buffer(level, params):
        return [[*params[: level + 1], buffer, *params[level + 2 :]] for buffer in ("%a", "%b")]

    assert "--max-clones" in refusal(call_tree(25, either_buffer), "--max-clones=1000", env=ENV)


BUMP = """
%bump = OpFunction %void DontInline %fn_bump
%target = OpFunctionParameter %local_ptr
%start = OpLabel
{}
%old = OpLoad %uint %target
%new = OpIAdd %uint %old %u1
OpStore %target %new
OpReturn
OpFunctionEnd
"""
FN_BUMP = "%fn_bump = OpTypeFunction %void %local_ptr\n"


def bump_each(*words):
    return main(
        "".join(
            f"%w{n} = OpAccessChain %word_ptr {buffer} %u0 %u{index}\n%c{n} = OpFunctionCall %void %bump %w{n}\n"
            for n, (buffer, index) in enumerate(words)
        )
    )


def test_elements_of_one_array_share_a_clone():
    out = legalize(module(bump_each(*[("%a", i) for i in range(8)]) + BUMP.format(""), FN_BUMP), env=ENV)
    assert count_functions(out) == 2
    assert run(out, {0: np.arange(8, dtype=np.uint32)})[0].tolist() == list(range(1, 9))


def test_clones_keep_names_decorations_control_and_lines():
    notes = '%file = OpString "bump.hlsl"\nOpName %bump "bump"\nOpDecorate %new RelaxedPrecision'
    functions = bump_each(("%a", 0), ("%b", 0)) + BUMP.format("OpLine %file 12 1")
    text = disassemble(legalize(module(functions, FN_BUMP, notes), env=ENV))
    for kept in ('"bump"', "RelaxedPrecision", "DontInline", " 12 1"):
        assert text.count(kept) == 2


def test_each_clone_has_its_own_debug_function():
    preamble = """OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    """
    declarations = """
    %source = OpExtInst %void %debug DebugSource %file
    %unit = OpExtInst %void %debug DebugCompilationUnit %u1 %u4 %source %u5
    %type = OpExtInst %void %debug DebugTypeFunction %u3 %void
    %described = OpExtInst %void %debug DebugFunction %name %type %source %u2 %u1 %unit %name %u3 %u2
    %block = OpExtInst %void %debug DebugLexicalBlock %source %u2 %u1 %described"""
    position = """
    %definition = OpExtInst %void %debug DebugFunctionDefinition %described %bump
    %scope = OpExtInst %void %debug DebugScope %block
    %line = OpExtInst %void %debug DebugLine %source %u7 %u7 %u1 %u1"""
    functions = bump_each(("%a", 0), ("%b", 0)) + BUMP.format(position)
    notes = '%file = OpString "bump.hlsl"\n%name = OpString "bump"'
    text = disassemble(legalize(module(functions, FN_BUMP + declarations, notes, preamble), env=ENV))
    assert len(set(re.findall(r"DebugFunctionDefinition (%\w+)", text))) == 2
    assert len(set(re.findall(r"DebugScope (%\w+)", text))) == 2
    assert text.count("DebugLine") == 2


def test_entry_points_see_only_their_own_private_pointers():
    entry = """OpEntryPoint GLCompute %main "main" %held %a
    OpEntryPoint GLCompute %other "other" %held %b
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %other LocalSize 1 1 1"""
    declarations = "%holder = OpTypePointer Private %buffer_ptr\n%held = OpVariable %holder Private"
    use = "%buffer = OpLoad %buffer_ptr %held\n%word = OpAccessChain %word_ptr %buffer %u0 %u0\nOpStore %word %u7"
    functions = (
        main("OpStore %held %a\n%c0 = OpFunctionCall %void %use")
        + main("OpStore %held %b\n%c1 = OpFunctionCall %void %use", "other")
        + main(use, "use")
    )
    out = legalize(module(functions, declarations, entry=entry))
    assert [len(line.split()) for line in disassemble(out).splitlines() if "OpEntryPoint" in line] == [5, 5]
    assert run(out, {1: np.zeros(1, np.uint32)}, entry="other")[1].item() == 7


def test_a_local_that_is_rebound_in_turn_needs_no_selector():
    body = "%held = OpVariable %holder Function\n" + "".join(
        f"""OpStore %held %{name}
        %loaded_{name} = OpLoad %buffer_ptr %held
        %word_{name} = OpAccessChain %word_ptr %loaded_{name} %u0 %u0
        OpStore %word_{name} %u{value}
        """
        for name, value in (("a", 3), ("b", 4))
    )
    out = legalize(module(main(body), "%holder = OpTypePointer Function %buffer_ptr"), env=ENV)
    assert not re.search("OpSelectionMerge|OpVariable .* Function", disassemble(out))
    after = run(out, {0: np.zeros(1, np.uint32), 1: np.zeros(1, np.uint32)})
    assert [after[0].item(), after[1].item()] == [3, 4]


def test_a_huge_array_of_pointers_is_not_spread():
    declarations = """
    %huge = OpConstant %uint 2147483647
    %many = OpTypeArray %buffer_ptr %huge
    %many_ptr = OpTypePointer Function %many
    %holder = OpTypePointer Function %buffer_ptr"""
    body = """
    %all = OpVariable %many_ptr Function
    %slot = OpAccessChain %holder %all %u5
    OpStore %slot %a
    %buffer = OpLoad %buffer_ptr %slot
    %word = OpAccessChain %word_ptr %buffer %u0 %u0
    OpStore %word %u7"""
    out = legalize(module(main(body), declarations), env=ENV)
    assert run(out, {0: np.zeros(1, np.uint32)})[0].item() == 7


def test_a_coherent_parameter_makes_its_buffer_coherent():
    notes = 'OpName %a "a"\nOpDecorate %target Coherent'
    out = legalize(module(bump_each(("%a", 0)) + BUMP.format(""), FN_BUMP, notes), env=ENV)
    assert "OpDecorate %a Coherent" in disassemble(out)


def test_a_function_too_large_to_follow_in_order():
    """With a thousand holders in a thousand blocks, each holder may have all that is ever stored in it."""
    body = "".join(f"%held{n} = OpVariable %holder Function %a\n" for n in range(1100))
    body += "".join(f"OpBranch %block{n}\n%block{n} = OpLabel\n" for n in range(1100))
    for n in range(2):
        body += f"""%buffer{n} = OpLoad %buffer_ptr %held0
        %word{n} = OpAccessChain %word_ptr %buffer{n} %u0 %u0
        OpStore %word{n} %u{n + 3}
        OpStore %held0 %b
        """
    out = legalize(module(main(body), "%holder = OpTypePointer Function %buffer_ptr"), env=ENV)
    after = run(out, {0: np.zeros(1, np.uint32), 1: np.zeros(1, np.uint32)})
    assert [after[0].item(), after[1].item()] == [3, 4]
