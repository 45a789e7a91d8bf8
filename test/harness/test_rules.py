"""Each rule catches its fault, which is put into a right output here."""

import re

import pytest

from harness import ROOT, disassemble, legalize
from harness.case import Case
from harness.rules import broken_rules

FAULTS = [
    ("non-uniform-parameter-inlined", r"OpDecorate %\d+ NonUniform", "", "is not NonUniform"),
    ("non-uniform-component-store", r"OpDecorate %\d+ NonUniform", "", "is not NonUniform"),
    (
        "non-uniform-component-of-a-local",
        r"(%\d+) = OpVariable %\d+ Function",
        r"OpDecorate \1 NonUniform\n\g<0>",
        "is a NonUniform variable",
    ),
    (
        "relaxed-texture-kept-in-a-local",
        r"(OpDecorate %\d+ Flat)([\s\S]*?(%\d+) = OpVariable %\d+ Function)",
        r"OpDecorate \3 RelaxedPrecision\n\1\2",
        "a descriptor index depends on the relaxed",
    ),
    (
        "store-to-component-of-relaxed-vector",
        r"OpDecorate (%\d+) RelaxedPrecision(?=[\s\S]*\1 = OpCompositeInsert)",
        "",
        "is not relaxed",
    ),
    (
        "store-to-component-of-relaxed-vector",
        r"OpDecorate (%\d+) RelaxedPrecision(?=[\s\S]*\1 = OpFMul)",
        "",
        "has another precision",
    ),
    (
        "relaxed-product-as-an-argument",
        r"(OpStore %\d+ (%\d+)\s+%\d+ =) OpLoad (%\d+) %\d+",
        r"\1 OpCopyObject \3 \2",
        "is passed by value",
    ),
    (
        "constant-table-in-an-inlined-helper",
        r"(%\d+) = OpVariable (%\d+) Private (%\d+)",
        r"OpDecorate \1 NonWritable\n\1 = OpVariable \2 Private\nOpStore \1 \3",
        "writes a NonWritable variable",
    ),
    (
        "invariant-position",
        r"OpDecorate %\d+ Invariant|OpMemberDecorate %\d+ \d Invariant",
        "",
        "no longer Invariant",
    ),
    ("volatile-fetches-around-a-barrier", r"%\d+ = OpImageFetch.*(?=[\s\S]*OpImageFetch)", "", "is gone"),
    ("volatile-fetches-around-a-barrier", r"\|?VolatileTexel", "", "is not volatile"),
    ("workgroup-pointer-under-the-memory-model", r"\S*NonPrivatePointer.*", "", "no barrier orders it"),
    ("packed-struct-is-split", r"Aligned 1", "", "lacks Aligned"),
    ("subgroup-barrier-keeps-its-capability", r"OpCapability GroupNonUniform", "", "lacks GroupNonUniform"),
]


@pytest.mark.parametrize(("name", "right", "wrong", "complaint"), FAULTS)
def test_a_fault_is_caught(name, right, wrong, complaint):
    case = Case(ROOT / "test" / "spv" / "meaning" / f"{name}.spvasm")
    before = disassemble(case.module(), "--raw-id")
    after = disassemble(legalize(case.module(), *case.variants[0].flags, env=case.env), "--raw-id")
    assert broken_rules(before, after) == []
    assert complaint in "\n".join(broken_rules(before, re.sub(right, wrong, after)))
