"""A module as a list of instructions, read from spirv-dis's text, and where its values come from."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

UNTYPED = ("OpType", "OpLabel", "OpString", "OpExtInstImport", "OpDecorationGroup")
CHAINS = ("OpAccessChain", "OpInBoundsAccessChain", "OpPtrAccessChain", "OpInBoundsPtrAccessChain")
HANDLES = ("OpTypeImage", "OpTypeSampler", "OpTypeSampledImage", "OpTypeAccelerationStructureKHR")
DERIVATIONS = (*CHAINS, "OpCopyObject", "OpImageTexelPointer", "OpImage", "OpBitcast", "OpCompositeExtract")
MERGES = ("OpSampledImage", "OpPhi", "OpSelect", "OpCompositeConstruct", "OpCompositeInsert")


@dataclass(frozen=True)
class Instruction:
    op: str = ""
    id: str = ""
    type: str = ""
    words: tuple[str, ...] = ()
    function: str = ""
    block: str = ""

    @property
    def ids(self) -> list[str]:
        return [word for word in self.words if word.startswith("%")]

    def has(self, *enumerants: str) -> bool:
        return any(name in word.split("|") for word in self.words for name in enumerants)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.id and f"{self.id} =", self.op, self.type, *self.words]))


def closure(start: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    work = list(found)
    while work:
        new = set(step(work.pop())) - found
        found |= new
        work += new
    return found


class Listing:
    def __init__(self, text: str) -> None:
        self.instructions: list[Instruction] = []
        function = block = ""
        for line in re.sub(r'"(?:[^"\\]|\\.)*"|;.*', "", text).splitlines():
            if not (words := line.split()):
                continue
            result, (op, *rest) = (words[0], words[2:]) if words[1:2] == ["="] else ("", words)
            function = result if op == "OpFunction" else function
            block = result if op == "OpLabel" else "" if op == "OpFunction" else block
            kind = rest.pop(0) if result and not op.startswith(UNTYPED) else ""
            self.instructions.append(Instruction(op, result, kind, tuple(rest), function, block))
        self._definitions = {each.id: each for each in self.instructions if each.id}
        self.decorations: dict[str | tuple[str, int], dict] = defaultdict(dict)
        """From an id, or a struct and a member, to each decoration's parameters."""
        for each in self.all("OpDecorate"):
            self.decorations[each.words[0]][each.words[1]] = each.words[2:]
        for each in self.all("OpMemberDecorate"):
            self.decorations[each.words[0], int(each.words[1])][each.words[2]] = each.words[3:]
        for each in self.all("OpGroupDecorate"):
            for target in each.words[1:]:
                self.decorations[target] |= self.decorations[each.words[0]]
        self.roots = functools.cache(self._roots)

    def __getitem__(self, name: str) -> Instruction:
        return self._definitions.get(name, Instruction())

    def all(self, *ops: str) -> list[Instruction]:
        return [each for each in self.instructions if each.op in ops]

    def is_decorated(self, name: str | tuple[str, int], decoration: str) -> bool:
        return decoration in self.decorations[name]

    def storage(self, pointer: str) -> str:
        kind = self[self[pointer].type]
        return kind.words[0] if kind.op == "OpTypePointer" else ""

    def pointee(self, pointer: str) -> Instruction:
        return self[self[self[pointer].type].words[1]] if self.storage(pointer) else Instruction()

    def is_reference(self, value: str) -> bool:
        return self[self[value].type].op in (*HANDLES, "OpTypePointer")

    def is_constant(self, value: str) -> bool:
        return "Constant" in self[value].op

    @functools.cached_property
    def _passed(self) -> dict[str, list[str]]:
        """From a parameter to its arguments, and from a function to the values that it returns."""
        parameters, passed = defaultdict(list), defaultdict(list)
        for each in self.all("OpFunctionParameter"):
            parameters[each.function].append(each.id)
        for call in self.all("OpFunctionCall"):
            for parameter, argument in zip(parameters[call.words[0]], call.words[1:]):
                passed[parameter].append(argument)
        for each in self.all("OpReturnValue"):
            passed[each.function].append(each.words[0])
        return passed

    @functools.cached_property
    def _stored(self) -> dict[str, list[str]]:
        """From a variable to the values that are stored anywhere in it."""
        stored = defaultdict(list)
        for store in self.all("OpStore"):
            for pointer in closure(store.words[:1], self._bases):
                stored[pointer].append(store.words[1])
        return stored

    def _bases(self, value: str) -> list[str]:
        return self[value].ids[:1] if self[value].op in DERIVATIONS else self._passed.get(value, [])

    def _held(self, load: Instruction) -> list[str]:
        variables = [each for each in closure(load.words[:1], self._bases) if self[each].op == "OpVariable"]
        return [value for variable in variables for value in self._stored.get(variable, [])]

    def _sources(self, value: str) -> list[str]:
        each = self[value]
        if each.op == "OpLoad":
            is_local = self.storage(each.words[0]) in ("Function", "Private")
            return self._held(each) if is_local else each.ids[:1] * (self[each.type].op in HANDLES)
        if each.op == "OpFunctionCall":
            return self._passed.get(each.words[0], [])
        return each.ids[each.op == "OpSelect" :] if each.op in MERGES else self._bases(value)

    def derivation(self, value: str) -> set[str]:
        """The values that a pointer or handle may be a copy or a part of, itself included."""
        return closure([value], self._sources)

    def _roots(self, value: str) -> set[str]:
        return {each for each in self.derivation(value) if self[each].op == "OpVariable"}

    def operands_behind(self, values: Iterable[str]) -> set[str]:
        """All that the values are computed from, themselves included, through locals and calls."""
        return closure(
            values, lambda value: [*self._sources(value), *self[value].ids * bool(self[value].block)]
        )
