"""Branches, inlining and the place of what depends on control flow."""

import re

import numpy as np
import pytest
from shaders import check, computed, count, glsl, module, optimized

from harness import assemble, check_translation, disassemble, legalize
from harness.large_modules import SHAPES
from harness.marks import needs_spirv_cross
from harness.specializer import specialize
from harness.translator import translated

INLINE = "--inline-entry-points-exhaustive"


def test_constant_branches_and_idle_loops_go():
    binary = glsl("""
        void main() {
            uint mode = 2, idle = 0;
            for (uint i = 0; i < data[0]; i++) idle += i;
            if (mode > 5) mode = data[1];
            do { switch (mode) { case 1: data[0] = 1; break; case 2: mode++; default: data[0] = mode; } } while (false);
        }""")
    assert count(check(binary, [9, 9], [3, 9]), "OpLabel") == 1


@pytest.mark.parametrize("options", [["optimize"], [], ["skip=simplify,dce,merge-blocks"]])
def test_a_continue_in_a_decided_switch_survives_translation(options):
    binary = glsl("""
        layout(constant_id = 0) const uint mode = 2;
        void main() {
            for (uint i = 0; i < 4; i++) {
                switch (mode) {
                case 1: data[0] = 9; break;
                default:
                    if (i < 2) { if (i == data[1]) break; data[1]++; }
                    if (i == 2) continue;
                    data[1] += 10;
                }
                data[0]++;
            }
        }""")

    def check_values(output):
        assert computed(output, [0, 0]) == [3, 21]

    (variant,) = specialize(binary, [{0: np.uint32(2)}], *options).variants
    check_values(variant)
    check_translation(binary, variant, "vulkan1.3", check_values)


@needs_spirv_cross
def test_a_continue_under_a_branch_with_equal_targets_survives_translation():
    """SPIR-V 1.6 forbids such a branch, so it becomes a switch."""
    binary = module("""
                OpBranch %loop
        %loop = OpLabel
           %i = OpPhi %uint %u0 %entry %next %step
        %more = OpULessThan %bool %i %u4
                OpLoopMerge %done %step None
                OpBranchConditional %more %body %done
        %body = OpLabel
                OpSelectionMerge %rest None
                OpBranchConditional %more %both %both
        %both = OpLabel
       %skips = OpIEqual %bool %i %y
                OpSelectionMerge %stay None
                OpBranchConditional %skips %skip %stay
        %skip = OpLabel
                OpBranch %step
        %stay = OpLabel
                OpBranch %rest
        %rest = OpLabel
       %count = OpLoad %uint %p0
     %counted = OpIAdd %uint %count %u1
                OpStore %p0 %counted
                OpBranch %step
        %step = OpLabel
        %next = OpIAdd %uint %i %u1
                OpBranch %loop
        %done = OpLabel""")
    version_1_5 = assemble(disassemble(binary), "spv1.5")
    output = legalize(version_1_5, "--spirv-version=1.6")
    assert computed(output, [0, 2]) == computed(translated(output, "vulkan1.3"), [0, 2]) == [3, 2]


def test_derivatives_and_subgroup_operations_stay_where_they_are():
    text = optimized(
        glsl(
            """
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(location = 0) in float v;
        layout(location = 0) out float colour;
        void main() {
            float sum = subgroupAdd(v) + dFdx(v);
            if (v > 0) sum += subgroupAdd(v);
            if (v > 1) sum += dFdx(v);
            colour = sum;
        }""",
            "frag",
        )
    )
    found = [sorted(re.findall("OpDPdx|OpGroupNonUniformFAdd", block)) for block in text.split("OpLabel")]
    assert [each for each in found if each] == [
        ["OpDPdx", "OpGroupNonUniformFAdd"],
        ["OpGroupNonUniformFAdd"],
        ["OpDPdx"],
    ]


@pytest.mark.parametrize("control, selects", [("None", 1), ("DontFlatten", 0)])
def test_a_small_selection_becomes_a_select_unless_it_says_not_to(control, selects):
    binary = module(f"""
        %less = OpULessThan %bool %x %y
        OpSelectionMerge %merge {control}
        OpBranchConditional %less %then %merge
        %then = OpLabel
        %sum = OpIAdd %uint %x %y
        OpBranch %merge
        %merge = OpLabel
        %r = OpPhi %uint %sum %then %x %entry
        OpStore %p0 %r""")
    assert count(check(binary, [1, 2], [3, 2]), "OpSelect") == selects


@pytest.mark.parametrize("hint, loops", [("[[unroll]]", 0), ("", 2)])
def test_loops_that_ask_for_it_are_unrolled_to_free_a_local(hint, loops):
    binary = glsl(f"""
        #extension GL_EXT_control_flow_attributes : require
        void main() {{
            uint cells[2][3];
            {hint} for (int i = 0; i < 2; i++)
                {hint} for (int k = 2; k >= 0; k--) cells[i][k] = data[0]++;
            data[1] = 10 * cells[0][1] + cells[1][0];
        }}""")
    text = check(binary, [1, 0], [7, 26])
    assert count(text, "OpLoopMerge") == loops
    assert ("_ptr_Function" in text) == bool(loops)


SEARCH = """
    uint find(uint wanted) {
        for (uint i = 0; i < 2; i++)
            for (uint k = 0; k < 2; k++)
                switch (data[2 * i + k] - wanted) { case 0: return 2 * i + k; case 9: break; default: continue; }
        return 99;
    }"""


@pytest.mark.parametrize("flags", [[INLINE], [INLINE, "-O"]])
@pytest.mark.parametrize("debug", [[], ["-gVS"]])
def test_returns_from_nested_loops_are_inlined(flags, debug):
    binary = glsl(SEARCH + "void main() { data[4] = find(7) + 100 * find(1); }", "comp", *debug)
    text = check(binary, [5, 6, 7, 8, 0], [5, 6, 7, 8, 9902], *flags)
    assert count(text, "OpFunction") == 1
    assert ("DebugInlinedAt" in text) == bool(debug)


def test_a_large_function_with_two_callers_stays_and_takes_values():
    binary = glsl(SEARCH + "void main() { data[4] = find(data[2]) + 100 * find(data[1]); }")
    text = check(binary, [5, 6, 7, 8, 0], [5, 6, 7, 8, 102])
    assert count(text, "OpFunctionCall") == 2
    assert "_ptr_Function" not in text


def test_one_variable_passed_twice_stays_a_pointer():
    binary = module(
        """%v = OpVariable %to_local Function
        OpStore %v %x
        %r = OpFunctionCall %uint %f %v %v
        OpStore %p0 %r""",
        globals="%binary = OpTypeFunction %uint %to_local %to_local",
        functions="""%f = OpFunction %uint DontInline %binary
            %a = OpFunctionParameter %to_local
            %b = OpFunctionParameter %to_local
            %start = OpLabel
            OpStore %a %u7
            %seen = OpLoad %uint %b
            OpReturnValue %seen
            OpFunctionEnd""",
    )
    assert computed(legalize(binary, "-O", "--passes=none"), [1, 0]) == [7, 0]


def counting(control):
    """Calls, in a loop, a function whose local has an initializer."""
    return module(
        """OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %u0 %entry %next %loop
        %call = OpFunctionCall %void %f
        %next = OpIAdd %uint %i %u1
        %again = OpULessThan %bool %next %y
        OpLoopMerge %done %loop None
        OpBranchConditional %again %loop %done
        %done = OpLabel""",
        functions=f"""%f = OpFunction %void {control} %action
            %start = OpLabel
            %v = OpVariable %to_local Function %u1
            %word = OpAccessChain %to_word %data %u0 %u0
            %own = OpLoad %uint %v
            %total = OpAtomicIAdd %uint %word %u1 %u0 %own
            OpStore %v %u9
            OpReturn
            OpFunctionEnd""",
    )


@pytest.mark.parametrize("flag", ["-O", INLINE])
@pytest.mark.parametrize("control, calls", [("None", 0), ("DontInline", 1)])
def test_an_inlined_local_starts_afresh_and_dont_inline_holds(flag, control, calls):
    assert count(check(counting(control), [0, 3], [3, 3], flag), "OpFunctionCall") == calls


@pytest.mark.parametrize("flag", ["-O", INLINE])
def test_a_discard_is_not_inlined_into_a_continue_construct(flag):
    source = """
        layout(location = 0) in float v;
        void step(inout int i) { if (v > i) discard; i++; }
        void main() { for (int i = 0; i < data[0]; step(i)) data[1] += 1; }"""
    binary = glsl(source, "frag", env="vulkan1.1")
    assert count(disassemble(legalize(binary, flag)), "OpFunctionCall") == 1


@pytest.mark.parametrize("flag", ["-O", INLINE])
def test_recursion_is_left(flag):
    binary = module(
        "%call = OpFunctionCall %void %f",
        functions="""%f = OpFunction %void None %action
            %start = OpLabel
            %again = OpFunctionCall %void %f
            OpReturn
            OpFunctionEnd""",
    )
    assert count(disassemble(legalize(binary, flag, env="spv1.6")), "OpFunctionCall") == 2


def test_unreachable_blocks_go_or_become_stubs():
    binary = module("""
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %x %entry %next %continue
        %less = OpULessThan %bool %i %y
        OpLoopMerge %done %continue None
        OpBranchConditional %less %body %done
        %body = OpLabel
        OpStore %p0 %y
        OpBranch %done
        %stray = OpLabel
        OpStore %p1 %u9
        OpBranch %stray_too
        %stray_too = OpLabel
        OpReturn
        %continue = OpLabel
        %next = OpIAdd %uint %i %u1
        OpBranch %loop
        %done = OpLabel""")
    text = check(binary, [1, 2], [2, 2])
    assert (count(text, "OpStore"), count(text, "OpIAdd")) == (1, 0)


@pytest.mark.parametrize("shape", ["functions", "blocks", "call depth"])
def test_long_and_deep_modules_end_as_one_function_without_locals(shape):
    make, _ = SHAPES[shape]
    binary = assemble(make(60), "vulkan1.1")
    text = check(binary, [5], computed(binary, [5]))
    assert count(text, "OpFunction") == 1
    assert "_ptr_Function" not in text


@pytest.mark.parametrize("flags", [[INLINE], [INLINE, "-O"]])
@pytest.mark.parametrize(("words", "expected"), [([0, 5, 0, 0], [0, 5, 5, 7]), ([3, 5, 0, 0], [3, 5, 3, 5])])
def test_a_result_with_a_layout_is_inlined_without_a_local(flags, words, expected):
    binary = module(
        """%both = OpFunctionCall %Pair %pick %x %y
        %first = OpCompositeExtract %uint %both 0
        %second = OpCompositeExtract %uint %both 1
        OpStore %p2 %first
        OpStore %p3 %second""",
        notes="OpMemberDecorate %Pair 0 Offset 0\nOpMemberDecorate %Pair 1 Offset 4",
        globals="%Pair = OpTypeStruct %uint %uint\n%picker = OpTypeFunction %Pair %uint %uint",
        functions="""%pick = OpFunction %Pair None %picker
        %a = OpFunctionParameter %uint
        %b = OpFunctionParameter %uint
        %start = OpLabel
        %is_zero = OpIEqual %bool %a %u0
        OpSelectionMerge %late None
        OpBranchConditional %is_zero %early %late
        %early = OpLabel
        %one = OpCompositeConstruct %Pair %b %u7
        OpReturnValue %one
        %late = OpLabel
        %other = OpCompositeConstruct %Pair %a %b
        OpReturnValue %other
        OpFunctionEnd""",
    )
    assert count(check(binary, words, expected, *flags), "OpFunctionCall") == 0
