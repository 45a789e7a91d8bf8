"""Counts what one wave executes, by following the scalar control flow of RADV's listing.

That is exact where loops have scalar counters and constant bounds, as those of a lowered network do."""

import operator
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

MOST_STEPS = 10_000_000

ARITHMETIC: dict[str, Callable[..., int]] = {
    "mov": lambda value: value,
    "movk": lambda value: value - (value & 0x8000) * 2,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "lshl": lambda value, bits: value << bits % 64,
    "lshr": lambda value, bits: value >> bits % 64,
    "pack_ll": lambda low, high: low & 0xFFFF | high << 16,
}
COMPARISONS = {
    "eq": operator.eq,
    "lg": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


@dataclass(frozen=True)
class Instruction:
    name: str
    operands: list[str]

    @property
    def kind(self) -> str:
        if re.match(r"s_(buffer_)?load", self.name):
            return "scalar load"
        if re.match(r"s_(waitcnt|clause|nop|delay|inst_prefetch|set_inst|endpgm|sendmsg)", self.name):
            return "hint"
        return {"v_": "vector", "s_": "scalar"}.get(self.name[:2], "memory")


def parse(listing: str) -> tuple[list[Instruction], dict[str, int]]:
    """The instructions, and where each label is among them."""
    code: list[Instruction] = []
    labels = {}
    lines = iter(listing.splitlines())
    for line in lines:
        text = line.split(";")[0].strip()
        if text.endswith(":"):
            labels[text[:-1]] = len(code)
        elif repeated := re.match(r"\(then repeated (\d+)", text):
            code += [code[-1]] * int(repeated[1])
        elif text == "(invalid instruction)":  # LLVM cannot name a scalar load that reaches into vcc.
            if line.split("; ")[1].startswith("f4"):
                code.append(Instruction("s_load", []))
                next(lines)  # The load's second word, which LLVM takes for an instruction.
        elif text:
            name, _, operands = text.partition(" ")
            code.append(Instruction(name, operands.split(", ")))
    return code, labels


def parts_of(operand: str) -> list[str]:
    """s[4:5] is s4 and s5."""
    if operand == "vcc":
        return ["vcc_lo", "vcc_hi"]
    several = re.fullmatch(r"s\[(\d+):(\d+)\]", operand)
    return [f"s{number}" for number in range(int(several[1]), int(several[2]) + 1)] if several else [operand]


class ScalarUnit:
    """Computes what counters need. No branch depends on a load, and any other scalar instruction gives 0."""

    def __init__(self) -> None:
        self.registers: dict[str, int] = {}
        self.condition = False

    def read(self, operand: str) -> int:
        if re.fullmatch(r"-?\d+|0x\w+", operand):
            return int(operand, 0) & 0xFFFFFFFF
        return sum(self.registers.get(part, 0) << 32 * i for i, part in enumerate(parts_of(operand)))

    def execute(self, instruction: Instruction) -> None:
        job = re.sub(r"^s_|(_[biu]\d+)+$", "", instruction.name)
        values = [self.read(each) for each in instruction.operands]
        if job.startswith("cmp"):
            self.condition = COMPARISONS[job[-2:]](*values)
            return
        if job == "cselect":
            result = values[1 if self.condition else 2]
        elif job in ("addk", "mulk"):
            result = ARITHMETIC[job[:-1]](*values)
        else:
            result = ARITHMETIC[job](*values[1:]) if job in ARITHMETIC else 0
        for i, part in enumerate(parts_of(instruction.operands[0])):
            self.registers[part] = result >> 32 * i & 0xFFFFFFFF


def executed(listing: str) -> Counter[str]:
    """How many instructions of each kind. Every lane is taken to be active."""
    code, labels = parse(listing)
    unit = ScalarUnit()
    counts: Counter[str] = Counter()
    at = 0
    while (instruction := code[at]).name != "s_endpgm":
        at += 1
        counts[instruction.kind] += 1
        if counts.total() > MOST_STEPS:
            raise ValueError("a loop does not end")
        if instruction.name.startswith("s_cbranch_scc"):
            if unit.condition == instruction.name.endswith("1"):
                at = labels[instruction.operands[0]]
        elif instruction.name == "s_branch":
            at = labels[instruction.operands[0]]
        elif instruction.kind == "scalar" and not instruction.name.startswith("s_cbranch"):
            unit.execute(instruction)
    return counts
