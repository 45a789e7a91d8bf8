"""What is refused, what only looks as if it should be, and what is left alone."""

import numpy as np
import pytest
from shader_text import bind, main, module

from harness import assemble, disassemble, legalize, refusal, run

ENV = "vulkan1.1"
HOLDER = "%holder = OpTypePointer Function %buffer_ptr\n"
NAMES = '%file = OpString "shader.hlsl"\nOpName %main "main"\nOpName %held "held"\n'
READ_HELD = """
%buffer = OpLoad %buffer_ptr %held
%word = OpAccessChain %word_ptr %buffer %u0 %u0
%x = OpLoad %uint %word
"""
WRITE_X = "%out = OpAccessChain %word_ptr %a %u0 %u0\nOpStore %out %x"


def test_an_access_through_a_pointer_that_is_never_set():
    body = "%held = OpVariable %holder Function\nOpLine %file 7 1" + READ_HELD + WRITE_X
    message = refusal(module(main(body), HOLDER, NAMES), env=ENV)
    for part in (
        "can never have been set",
        "OpLoad",
        "%main",
        "shader.hlsl:7",
        "%held = OpVariable",
        "assign a",
    ):
        assert part in message


def test_a_pointer_that_is_set_only_afterwards():
    body = "%held = OpVariable %holder Function" + READ_HELD + WRITE_X + "\nOpStore %held %b"
    assert "can never have been set" in refusal(module(main(body), HOLDER), env=ENV)


def test_a_read_that_nothing_depends_on_is_dropped():
    body = (
        "%held = OpVariable %holder Function\n%spare = OpVariable %local_ptr Function"
        + READ_HELD
        + "OpStore %spare %x"
    )
    assert "OpLoad" not in disassemble(legalize(module(main(body), HOLDER), env=ENV))


def test_a_callee_may_be_handed_an_unset_pointer_that_it_does_not_use():
    callee = f"""
    %read = OpFunction %void None %fn_read
    %held = OpFunctionParameter %holder
    %is_set = OpFunctionParameter %bool
    %start = OpLabel
    OpSelectionMerge %end None
    OpBranchConditional %is_set %then %end
    %then = OpLabel {READ_HELD} {WRITE_X}
    OpBranch %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd"""
    body = """
    %set = OpVariable %holder Function %b
    %unset = OpVariable %holder Function
    %c0 = OpFunctionCall %void %read %set %true
    %c1 = OpFunctionCall %void %read %unset %false"""
    declarations = "%fn_read = OpTypeFunction %void %holder %bool\n%true = OpConstantTrue %bool\n%false = OpConstantFalse %bool"
    out = legalize(module(main(body) + callee, HOLDER + declarations), env=ENV)
    assert run(out, {0: np.zeros(1, np.uint32), 1: np.full(1, 5, np.uint32)})[0].item() == 5


BOX = """
%Box = OpTypeStruct %word_ptr
%box_ptr = OpTypePointer StorageBuffer %Box
%slot_ptr = OpTypePointer StorageBuffer %word_ptr
%box = OpVariable %box_ptr StorageBuffer"""
STORE_IN_BOX = "%word = OpAccessChain %word_ptr %a %u0 %u0\n%slot = OpAccessChain %slot_ptr %box %u0\nOpStore %slot %word"


def test_a_pointer_stored_in_a_buffer():
    message = refusal(module(main(STORE_IN_BOX), BOX, 'OpName %a "a"\n' + bind(box=2)), env=ENV)
    for part in ("kept in StorageBuffer memory", "OpStore", "%a = OpVariable", "keep an index"):
        assert part in message


def test_a_function_that_nothing_calls_goes_if_it_has_no_legal_form():
    unused = """
    %unused = OpFunction %void None %fn_unused
    %p = OpFunctionParameter %buffer_ptr
    %start = OpLabel
    OpReturn
    OpFunctionEnd
    """
    functions = main("") + unused + main("", "harmless")
    text = module(functions, "%fn_unused = OpTypeFunction %void %buffer_ptr", 'OpName %harmless "harmless"')
    out = disassemble(legalize(text, env=ENV))
    assert out.count("OpFunctionEnd") == 2
    assert "harmless" in out


def callee_of(parameter_type, body=""):
    functions = f"""
    %callee = OpFunction %void None %fn_callee
    %p = OpFunctionParameter {parameter_type}
    %start = OpLabel
    {body}
    OpReturn
    OpFunctionEnd"""
    return functions, f"%fn_callee = OpTypeFunction %void {parameter_type}\n"


def test_a_pointer_that_goes_round_a_recursion():
    callee, signature = callee_of("%word_ptr", "OpStore %p %u1\n%again = OpFunctionCall %void %callee %p")
    body = "%word = OpAccessChain %word_ptr %a %u0 %u0\n%call = OpFunctionCall %void %callee %word"
    message = refusal(module(main(body) + callee, signature), env="spv1.3")
    assert "goes round a recursion" in message
    assert "as a loop" in message


def test_a_write_through_a_pointer_to_an_input():
    callee, signature = callee_of("%local_ptr", "OpStore %p %u1")
    declarations = "%input_ptr = OpTypePointer Input %uint\n%index = OpVariable %input_ptr Input"
    functions = main("%call = OpFunctionCall %void %callee %index") + callee
    text = module(
        functions,
        signature + declarations,
        "OpDecorate %index BuiltIn LocalInvocationIndex",
        interface="%index",
    )
    assert "read-only" in refusal(text, env=ENV)


def test_an_element_passed_to_an_imported_function():
    imported = (
        "%callee = OpFunction %void None %fn_callee\n%p = OpFunctionParameter %local_ptr\nOpFunctionEnd\n"
    )
    body = "%word = OpAccessChain %word_ptr %a %u0 %u0\n%call = OpFunctionCall %void %callee %word"
    notes = 'OpDecorate %callee LinkageAttributes "callee" Import'
    text = module(
        imported + main(body), "%fn_callee = OpTypeFunction %void %local_ptr", notes, "OpCapability Linkage"
    )
    assert "link the module first" in refusal(text, env="spv1.3")


LEGAL = {
    "a local": ("%local_ptr", "%x = OpVariable %local_ptr Function", ""),
    "an image": ("%image", "%x = OpLoad %image %texture", ""),
    "a pointer to an image": ("%image_ptr", "%x = OpCopyObject %image_ptr %texture", ""),
    "a variable pointer": (
        "%word_ptr",
        "%x = OpAccessChain %word_ptr %a %u0 %u0",
        "OpCapability VariablePointers",
    ),
}


@pytest.mark.parametrize("argument", LEGAL)
def test_a_legal_argument_is_left_alone(argument):
    parameter_type, body, preamble = LEGAL[argument]
    callee, signature = callee_of(parameter_type)
    functions = main(body + "\n%call = OpFunctionCall %void %callee %x") + callee
    declarations = signature + "%texture = OpVariable %image_ptr UniformConstant"
    before = assemble(module(functions, declarations, bind(texture=2), preamble), ENV)
    assert legalize(before, "--passes=address-space", env=ENV) == before


def test_legal_code_keeps_its_ids_beside_illegal_code():
    callee, signature = callee_of("%private_ptr", "OpStore %p %u1")
    declarations = "%private_ptr = OpTypePointer Private %uint\n%own = OpVariable %private_ptr Private\n"
    body = (
        "%held = OpVariable %holder Function %b"
        + READ_HELD
        + WRITE_X
        + "\n%call = OpFunctionCall %void %callee %own"
    )
    before = assemble(module(main(body) + callee, HOLDER + declarations + signature), ENV)
    old, new = (
        disassemble(m, "--raw-id").split("OpFunctionCall")[1] for m in (before, legalize(before, env=ENV))
    )
    assert new == old


def test_an_exported_function_keeps_a_parameter_that_no_shader_could_pass():
    callee, signature = callee_of("%word_ptr", "OpStore %p %u1")
    notes = 'OpDecorate %callee LinkageAttributes "callee" Export'
    before = assemble(module(main("") + callee, signature, notes, "OpCapability Linkage"), "spv1.3")
    assert legalize(before, "--passes=address-space", env="spv1.3") == before


def test_a_step_from_what_is_no_element():
    declarations = "%shared_ptr = OpTypePointer Workgroup %uint\n%alone = OpVariable %shared_ptr Workgroup"
    body = "%next = OpPtrAccessChain %shared_ptr %alone %u1\nOpStore %next %u1"
    text = module(main(body), declarations, preamble="OpCapability VariablePointers")
    assert "not an element of an array" in refusal(text, "--avoid=VariablePointers", env=ENV)


def test_an_unused_struct_of_handles_goes():
    declarations = "%Material = OpTypeStruct %image %float\n%material_ptr = OpTypePointer Function %Material"
    assert disassemble(legalize(module(main(""), declarations), env=ENV)).count("OpTypeStruct") == 1


def test_a_pointer_stays_set_across_a_call_that_never_returns():
    callee, signature = callee_of("%holder", "OpUnreachable\n%after = OpLabel")
    body = (
        "%held = OpVariable %holder Function %b\n%call = OpFunctionCall %void %callee %held"
        + READ_HELD
        + WRITE_X
    )
    assert "OpLoad" in disassemble(legalize(module(main(body) + callee, HOLDER + signature), env=ENV))
