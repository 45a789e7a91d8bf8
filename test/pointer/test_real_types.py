"""Pointers whose types name the wrong layout or storage class."""

import numpy as np
import pytest
from shader_text import bind, main, module

from harness import Address, Buffer, disassemble, legalize, run


@pytest.mark.parametrize("env", ["vulkan1.1", "vulkan1.2"])
@pytest.mark.parametrize("length", [2, 40])
def test_whole_values_convert_between_layouts(env, length):
    """A callee written for a local struct negates its flag and doubles its last word, in a padded buffer."""
    notes = """OpDecorate %Laid Block
    OpMemberDecorate %Laid 0 Offset 0
    OpMemberDecorate %Laid 1 Offset 8
    OpDecorate %padded ArrayStride 8
    """
    declarations = f"""
    %length = OpConstant %uint {length}
    %padded = OpTypeArray %uint %length
    %tight = OpTypeArray %uint %length
    %Laid = OpTypeStruct %uint %padded
    %Plain = OpTypeStruct %bool %tight
    %laid_ptr = OpTypePointer StorageBuffer %Laid
    %plain_ptr = OpTypePointer Function %Plain
    %fn_update = OpTypeFunction %void %plain_ptr
    %laid = OpVariable %laid_ptr StorageBuffer"""
    update = f"""
    %update = OpFunction %void DontInline %fn_update
    %this = OpFunctionParameter %plain_ptr
    %start = OpLabel
    %old = OpLoad %Plain %this
    %flag = OpCompositeExtract %bool %old 0
    %last = OpCompositeExtract %uint %old 1 {length - 1}
    %negated = OpLogicalNot %bool %flag
    %doubled = OpIAdd %uint %last %last
    %half_done = OpCompositeInsert %Plain %negated %old 0
    %new = OpCompositeInsert %Plain %doubled %half_done 1 {length - 1}
    OpStore %this %new
    OpReturn
    OpFunctionEnd"""
    functions = main("%call = OpFunctionCall %void %update %laid") + update
    interface = "%laid" if env == "vulkan1.2" else ""
    out = legalize(module(functions, declarations, notes + bind(laid=2), interface=interface), env=env)
    before = np.arange(2 + 2 * length, dtype=np.uint32)
    expected = before.copy()
    expected[0], expected[-2] = 1, 2 * before[-2]
    assert run(out, {2: before})[2].tolist() == expected.tolist()


INCREMENT = """
%increment = OpFunction %void DontInline %fn_increment
%p = OpFunctionParameter %local_ptr
%start = OpLabel
{}
OpReturn
OpFunctionEnd
"""


def test_a_physical_pointer_passed_as_a_local_one():
    notes = "OpDecorate %Push Block\nOpMemberDecorate %Push 0 Offset 0"
    declarations = """
    %address = OpTypePointer PhysicalStorageBuffer %uint
    %Push = OpTypeStruct %address
    %push_ptr = OpTypePointer PushConstant %Push
    %address_ptr = OpTypePointer PushConstant %address
    %push = OpVariable %push_ptr PushConstant
    %fn_increment = OpTypeFunction %void %local_ptr"""
    body = """
    %field = OpAccessChain %address_ptr %push %u0
    %target = OpLoad %address %field
    %call = OpFunctionCall %void %increment %target"""
    functions = main(body) + INCREMENT.format("%x = OpLoad %uint %p\n%y = OpIAdd %uint %x %u1\nOpStore %p %y")
    preamble = "OpCapability PhysicalStorageBufferAddresses"
    text = module(
        functions, declarations, notes, preamble, interface="%push", model="PhysicalStorageBuffer64 GLSL450"
    )
    data = Buffer(np.array([1, 7], np.uint32))
    assert run(legalize(text), push=[Address(data, 4)])[data].tolist() == [1, 8]


def test_an_atomic_becomes_plain_only_for_a_local():
    body = """
    %local = OpVariable %local_ptr Function %u6
    %word = OpAccessChain %word_ptr %a %u0 %u0
    %first = OpFunctionCall %void %increment %word
    %second = OpFunctionCall %void %increment %local
    %n = OpLoad %uint %local
    %out = OpAccessChain %word_ptr %a %u0 %u1
    OpStore %out %n"""
    functions = main(body) + INCREMENT.format("%x = OpAtomicIIncrement %uint %p %u1 %u0")
    out = legalize(module(functions, "%fn_increment = OpTypeFunction %void %local_ptr"), env="vulkan1.1")
    assert disassemble(out).count("OpAtomicIIncrement") == 1
    assert run(out, {0: np.array([3, 0], np.uint32)})[0].tolist() == [4, 7]


def test_a_pointer_may_step_over_several_elements():
    declarations = "%pair_ptr = OpTypePointer StorageBuffer %uint"
    body = "%first = OpAccessChain %pair_ptr %a %u0 %u1\n%later = OpPtrAccessChain %pair_ptr %first %u2\nOpStore %later %u7"
    text = module(
        main(body), declarations, "OpDecorate %pair_ptr ArrayStride 8", "OpCapability VariablePointers"
    )
    out = legalize(text, "--avoid=VariablePointers", env="vulkan1.1")
    assert run(out, {0: np.zeros(6, np.uint32)})[0].tolist() == [0, 0, 0, 0, 0, 7]


def test_indices_into_push_constants_stay_uniform():
    notes = "OpDecorate %Push Block\nOpMemberDecorate %Push 0 Offset 0\nOpDecorate %pair ArrayStride 4"
    declarations = """
    %pair = OpTypeArray %uint %u2
    %Push = OpTypeStruct %pair
    %push_ptr = OpTypePointer PushConstant %Push
    %pushed_ptr = OpTypePointer PushConstant %uint
    %push = OpVariable %push_ptr PushConstant"""
    body = """
    %word = OpAccessChain %word_ptr %a %u0 %u0
    %n = OpLoad %uint %word
    %is_zero = OpIEqual %bool %n %u0
    %first = OpAccessChain %pushed_ptr %push %u0 %u0
    %second = OpAccessChain %pushed_ptr %push %u0 %u1
    %chosen = OpSelect %pushed_ptr %is_zero %first %second
    %x = OpLoad %uint %chosen
    OpStore %word %x"""
    out = legalize(module(main(body), declarations, notes), env="vulkan1.1")
    assert disassemble(out).count("OpAccessChain %_ptr_PushConstant") == 2
    assert run(out, {0: np.ones(1, np.uint32)}, push=[30, 40])[0].item() == 40
