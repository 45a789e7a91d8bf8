"""Folded constants are what the device computes, and what is undefined or up to the device is not folded."""

import itertools

import numpy as np
import pytest
from shaders import check, computed, count, module, optimized

from harness import disassemble, legalize

INTEGERS = [0, 1, 2, 7, 31, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF9, 0xFFFFFFFF]
FLOATS = np.array([0, -0.0, 1, -1.5, 0.1, 3, 16777216, -1e9], np.float32).view(np.uint32).tolist()
COMPARISONS = ["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"]


def as_float(bits):
    return float(np.uint32(bits).view(np.float32))


def divides(a, b):
    return b != 0 and (a, b) != (0x80000000, 0xFFFFFFFF)


def cases(operations, operand, result, values, arity=2, is_defined=lambda *_: True):
    return [
        (operation, operand, result, operands)
        for operation in operations
        for operands in itertools.product(values, repeat=arity)
        if is_defined(*operands)
    ]


FAMILIES = {
    "integers": [
        *cases(
            ["IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"], "int", "int", INTEGERS[::2]
        ),
        *cases(["SNegate", "Not", "BitCount", "SAbs", "SSign"], "int", "int", INTEGERS, 1),
        *cases(["UMin", "UMax", "SMin", "SMax"], "uint", "uint", INTEGERS[::2]),
    ],
    "divisions and shifts": [
        *cases(["UDiv", "UMod", "SDiv", "SRem", "SMod"], "uint", "uint", INTEGERS[3:], 2, divides),
        *cases(
            ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"],
            *("int", "int", INTEGERS, 2, lambda _, b: b in (0, 7, 31)),
        ),
    ],
    "comparisons": [
        *cases(
            ["IEqual", "INotEqual", *(s + c for s in "SU" for c in COMPARISONS)], "int", "bool", INTEGERS[::3]
        ),
        *cases(["FOrd" + c for c in ["Equal", "NotEqual", *COMPARISONS]], "float", "bool", FLOATS[:4]),
    ],
    "floats": [
        *cases(["FAdd", "FSub", "FMul", "FMin", "FMax", "Step"], "float", "float", FLOATS[2:7]),
        *cases(["FNegate", "FAbs", "Floor", "Ceil", "Trunc"], "float", "float", FLOATS, 1),
        *cases(["ConvertFToS"], "float", "int", FLOATS, 1),
        *cases(["ConvertFToU"], "float", "uint", FLOATS, 1, lambda a: as_float(a) >= 0),
        *cases(["ConvertSToF"], "int", "float", [0, 7, 0x80000000, 0xFFFFFFF9], 1),
    ],
}
EXTENDED = {
    "SAbs",
    "SSign",
    "UMin",
    "UMax",
    "SMin",
    "SMax",
    "FMin",
    "FMax",
    "Step",
    "FAbs",
    "Floor",
    "Ceil",
    "Trunc",
}
EXTENDED |= {"Sin", "Pow", "Log", "Sqrt"}


def table(family, is_constant):
    """Word 2i of the buffer gets case i's result. Its operands are constants, or words 2i and 2i + 1."""
    constants, body = [], []
    for i, (operation, operand, result, operands) in enumerate(family):
        for k, bits in enumerate(operands):
            constants += [
                f"%at{i}_{k} = OpConstant %uint {2 * i + k}",
                f"%bits{i}_{k} = OpConstant %uint {bits}",
            ]
            source = f"OpCopyObject %uint %bits{i}_{k}" if is_constant else f"OpLoad %uint %word{i}_{k}"
            body += [
                f"%word{i}_{k} = OpAccessChain %to_word %data %u0 %at{i}_{k}",
                f"%raw{i}_{k} = {source}",
                f"%in{i}_{k} = OpBitcast %{operand} %raw{i}_{k}",
            ]
        opcode = (
            f"OpExtInst %{result} %glsl {operation}" if operation in EXTENDED else f"Op{operation} %{result}"
        )
        as_word = f"OpSelect %uint %r{i} %u1 %u0" if result == "bool" else f"OpBitcast %uint %r{i}"
        names = " ".join(f"%in{i}_{k}" for k in range(len(operands)))
        body += [f"%r{i} = {opcode} {names}", f"%out{i} = {as_word}", f"OpStore %word{i}_0 %out{i}"]
    return module("\n".join(body), globals="\n".join(constants))


@pytest.mark.parametrize("name", FAMILIES)
def test_folding_agrees_with_the_device(name):
    family = FAMILIES[name]
    words = [bits for *_, operands in family for bits in (*operands, 0)[:2]]
    folded = legalize(table(family, True), "-O")
    assert count(disassemble(folded), "OpBitcast") == 0
    got, expected = computed(folded, words)[::2], computed(table(family, False), words)[::2]
    assert [(case, a, b) for case, a, b in zip(family, got, expected) if a != b] == []


def test_functions_are_folded_to_the_nearest_float():
    family = [
        (name, "float", "float", FLOATS[5:6] * n)
        for name, n in [("Sin", 1), ("Log", 1), ("Sqrt", 1), ("Pow", 2)]
    ]
    got = np.array(computed(legalize(table(family, True), "-O"), [0] * 8)[::2], np.uint32).view(np.float32)
    assert got.tolist() == np.array([np.sin(3), np.log(3), np.sqrt(3), 27], np.float32).tolist()


SUBNORMAL, INFINITY, LARGE = 1, 0x7F800000, 0x7F000000
NOT_FOLDED = [
    ("UDiv", "uint", "uint", (1, 0)),
    ("SDiv", "int", "int", (0x80000000, 0xFFFFFFFF)),
    ("ShiftLeftLogical", "int", "int", (1, 32)),
    ("FAdd", "float", "float", (SUBNORMAL, SUBNORMAL)),
    ("FMul", "float", "float", (LARGE, LARGE)),
    ("FSub", "float", "float", (INFINITY, INFINITY)),
    ("ConvertFToS", "float", "int", (LARGE,)),
    ("ConvertUToF", "uint", "float", (0x7FFFFFFF,)),
    ("Log", "float", "float", (0,)),
]


@pytest.mark.parametrize("case", NOT_FOLDED, ids=lambda case: case[0])
def test_what_devices_differ_on_is_left(case):
    assert count(optimized(table([case], True)), f"(Op)?{case[0]}") == 1


def float_module(expression, **parts):
    return module(
        f"%a = OpBitcast %float %x\n%r = {expression}\n%w = OpBitcast %uint %r\nOpStore %p0 %w",
        globals="%f0 = OpConstant %float 0\n%f1 = OpConstant %float 1\n%tenth = OpConstant %float 0.1",
        **parts,
    )


@pytest.mark.parametrize(
    "expression", ["OpFAdd %float %a %f0", "OpFMul %float %a %f0", "OpFSub %float %a %a"]
)
def test_identities_that_fail_for_some_floats_are_not_used(expression):
    assert count(optimized(float_module(expression)), expression.split()[0]) == 1


@pytest.mark.parametrize(
    "expression, parts",
    [
        ("OpFMul %float %a %f1", {"notes": "OpDecorate %r NoContraction"}),
        ("OpFMul %float %tenth %tenth", {"notes": "OpDecorate %r NoContraction"}),
        (
            "OpFMul %float %a %f1",
            {
                "features": "OpCapability DenormFlushToZero",
                "modes": "OpExecutionMode %main DenormFlushToZero 32",
            },
        ),
        (
            "OpFMul %float %tenth %tenth",
            {"features": "OpCapability RoundingModeRTZ", "modes": "OpExecutionMode %main RoundingModeRTZ 32"},
        ),
    ],
)
def test_float_controls_keep_what_would_go(expression, parts):
    assert count(optimized(float_module(expression)), "OpFMul") == 0
    assert count(optimized(float_module(expression, **parts)), "OpFMul") == 1


def test_a_specialization_constant_is_not_taken_at_its_default():
    binary = module(
        "%sum = OpIAdd %uint %x %knob\n%r = OpSelect %uint %lever %sum %y\nOpStore %p0 %r",
        notes="OpDecorate %knob SpecId 0\nOpDecorate %lever SpecId 1",
        globals="%knob = OpSpecConstant %uint 0\n%lever = OpSpecConstantFalse %bool",
    )
    check(binary, [5, 1], [8, 1], spec={0: 3, 1: True})


def test_regrouped_sums_lose_their_promise_not_to_wrap():
    binary = module(
        "%a = OpISub %uint %x %u9\n%b = OpIAdd %uint %a %u2\nOpStore %p0 %b",
        notes="OpDecorate %b NoUnsignedWrap",
    )
    assert "NoUnsignedWrap" not in check(binary, [20, 0], [13, 0])


def test_bitcasts_are_joined_but_not_through_a_pointer():
    def bitcasts(middle):
        body = f"%a = OpBitcast {middle} %x\n%b = OpBitcast %int %a\n%c = OpIMul %uint %b %b\nOpStore %p0 %c"
        binary = module(
            body,
            features="OpCapability PhysicalStorageBufferAddresses",
            globals="%address = OpTypePointer PhysicalStorageBuffer %uint",
            addressing="PhysicalStorageBuffer64",
        )
        return count(optimized(binary), "OpBitcast")

    assert (bitcasts("%float"), bitcasts("%address")) == (1, 2)
