"""Generated pointer programs compute, once legalized, what the interpreter says that they do."""

import re

import pytest
from pointer_check import AVOID, check, check_results, fault, variants
from pointer_generator import generate
from pointer_interpreter import Interpreter
from pointer_shrink import shrink

from harness import assemble, device, validate

SEEDS = range(24)


def needs_variable_pointers_to_work():
    if "NVIDIA" in device().name:
        pytest.skip("this driver miscompiles pointers in variables: see docs/consumers.md")


@pytest.mark.parametrize("seed", SEEDS)
def test_legalized_program_gives_the_expected_results(seed):
    program = generate(seed)
    for flags in variants(program):
        if not program.is_valid or AVOID in flags:
            check(program, flags)


@pytest.mark.parametrize("seed", SEEDS[3::4])
def test_legal_variable_pointers_that_stay(seed):
    needs_variable_pointers_to_work()
    for flags in ([], ["-O"]):
        check(generate(seed), flags)


@pytest.mark.parametrize("seed", [3, 7, 11])
def test_interpreter_agrees_with_the_driver_on_a_program_that_is_valid_already(seed):
    needs_variable_pointers_to_work()
    program = generate(seed)
    module = assemble(program.text(), program.env)
    validate(module, program.env)
    check_results(program, module, Interpreter(program).run())


def test_a_wrong_result_is_noticed():
    program = generate(3)
    module = assemble(program.text().replace("OpConstant %uint 31", "OpConstant %uint 33"), program.env)
    with pytest.raises(AssertionError, match="wrong values"):
        check_results(program, module, Interpreter(program).run())


def test_the_fixed_seeds_hold_every_form():
    found = set(re.findall(r"\w+", "".join(generate(seed).text() for seed in SEEDS)))
    wanted = """OpSelect OpPhi OpSwitch OpLoopMerge OpReturnValue OpCompositeInsert OpAtomicIAdd OpArrayLength
        OpCopyMemory OpPtrEqual OpPtrAccessChain OpImageTexelPointer OpImageWrite OpUndef OpConstantNull
        OpSampledImage OpLine RowMajor BufferBlock VariablePointers"""
    assert set(wanted.split()) <= found


def test_shrinking_keeps_the_fault_and_a_sound_program():
    program = next(p for p in map(generate, SEEDS) if "OpArrayLength" in p.text())
    small = shrink(program, lambda p: "OpArrayLength" in p.text())
    assert "OpArrayLength" in small.text()
    assert len(small.text()) < len(program.text()) / 3
    assert fault(small, []) is None
