"""Seeded random control flow in assembly, with the shapes that SPIR-V allows and GLSL never makes: exits with no
selection around them, branches in loop headers, loops of one block, and constructs in continue constructs."""

import random
from dataclasses import dataclass, replace

from shaders import module

LOCALS = ["%a", "%b", "%c"]


@dataclass(frozen=True)
class Place:
    depth: int = 0
    loop_exits: tuple[str, ...] = ()
    switch_exit: tuple[str, ...] = ()
    if_exit: tuple[str, ...] = ()
    may_return: bool = True

    def exits(self):
        return [*self.loop_exits, *self.switch_exit, *self.if_exit]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constancy = self.random.choice([0, 0.2, 0.5])
        self.lines, self.callees, self.counters = [], [], []
        self.prefix, self.names = "", 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.names += 1
        return f"%n{self.names}"

    def emit(self, *lines):
        self.lines += lines

    def value(self, instruction):
        name = self.name()
        self.emit(f"{name} = {instruction}")
        return name

    def start(self, label):
        self.emit(f"{label} = OpLabel")

    def variable(self):
        return self.random.choice(
            [*(local + self.prefix for local in LOCALS), "%kept", f"%trace{self.prefix}"]
        )

    def number(self):
        if self.chance(self.constancy):
            return f"%u{self.random.randrange(4)}"
        if self.counters and self.chance(0.3):
            return self.value(f"OpLoad %uint {self.counters[-1]}")
        word = self.value(f"OpLoad %uint {self.variable()}")
        return self.value(f"OpBitFieldUExtract %uint {word} %u{self.random.randrange(9)} %u2")

    def condition(self):
        return self.value(f"OpULessThan %bool {self.number()} %u2")

    def mix(self, _=None):
        old = self.value(f"OpLoad %uint {(target := self.variable())}")
        scaled = self.value(f"OpIMul %uint {old} %u{self.random.choice([5, 7, 9])}")
        mixed = self.value(f"OpIAdd %uint {scaled} {self.number()}")
        self.emit(f"OpStore {target} {self.random.choice([mixed] * 5 + ['%u1'])}")

    def call(self, _):
        if self.callees and len(self.lines) < 300:
            result = self.value(f"OpFunctionCall %uint {self.random.choice(self.callees)} {self.number()}")
            self.emit(f"OpStore {self.variable()} {result}")

    def fork(self, condition, *targets, merge=None):
        self.emit(*([merge] if merge else []), f"OpBranchConditional {condition} {' '.join(targets)}")

    def shuffled(self, *items):
        return self.random.sample(items, len(items))

    def early_exit(self, place):
        if place.exits():
            self.fork(
                self.condition(), *self.shuffled(self.random.choice(place.exits()), rest := self.name())
            )
            self.start(rest)

    def selection(self, place):
        merge, first = self.name(), self.name()
        second = self.random.choice([self.name(), merge, merge, *place.loop_exits, *place.switch_exit])
        self.fork(self.condition(), *self.shuffled(first, second), merge=f"OpSelectionMerge {merge} None")
        for arm in [first] + [second] * (second not in [merge, *place.exits()]):
            self.start(arm)
            self.sequence(replace(place, depth=place.depth + 1, if_exit=(merge,) * self.chance(0.3)), merge)
        self.start(merge)

    def switch(self, place):
        merge, cases = self.name(), [self.name() for _ in range(self.random.randint(1, 3))]
        default, *listed = cases if self.chance(0.6) else [merge, *cases]
        targets = " ".join(f"{n} {label}" for n, label in zip(self.random.sample(range(4), 3), listed))
        selector = self.number()
        self.emit(f"OpSelectionMerge {merge} None", f"OpSwitch {selector} {default} {targets}")
        for case, following in zip(cases, [*cases[1:], merge]):
            self.start(case)
            inside = replace(place, depth=place.depth + 1, switch_exit=(merge,), if_exit=())
            self.sequence(inside, following if self.chance(0.3) else merge)
        self.start(merge)

    def loop(self, place):
        counter, header, body, latch, merge = (self.name() for _ in range(5))
        self.emit(
            f"{counter} = OpVariable %to_local Function", f"OpStore {counter} %u0", f"OpBranch {header}"
        )
        self.start(header)
        self.counters.append(counter)
        before = self.value(f"OpLoad %uint {counter}")
        trips = self.value(f"OpIAdd %uint {before} %u1")
        self.emit(f"OpStore {counter} {trips}")
        again = self.value(f"OpULessThan %bool {before} %u{self.random.choice([0, 2, 2, 3])}")
        self.random.choice([self.mix, self.call])(place)
        shape = self.random.choice(
            ["one block", *["tests first"] * 3, "tests in its body", "tests last", "runs once"]
        )
        declaration = f"OpLoopMerge {merge} {header if shape == 'one block' else latch} {self.random.choice(['None', 'Unroll'])}"
        if shape in ("one block", "tests first"):
            self.fork(again, header if shape == "one block" else body, merge, merge=declaration)
        elif shape != "tests in its body" and self.chance(0.3):
            self.fork(self.condition(), *self.shuffled(body, latch), merge=declaration)
        else:
            self.emit(declaration, f"OpBranch {body}")
        if shape != "one block":
            self.start(body)
            if shape == "tests in its body":
                self.fork(again, rest := self.name(), merge)
                self.start(rest)
            self.sequence(
                Place(place.depth + 1, (merge, latch) * self.chance(0.6), may_return=place.may_return), latch
            )
            self.start(latch)
            self.statements(Place(place.depth + 2, may_return=False), 0, 2)
            if shape in ("tests last", "runs once"):
                self.fork(again if shape == "tests last" else "%false", header, merge)
            else:
                self.emit(f"OpBranch {header}")
        self.counters.pop()
        self.start(merge)

    def statements(self, place, least, most):
        simple = [self.mix, self.mix, self.call, self.early_exit]
        constructs = [self.selection, self.selection, self.switch, self.loop]
        for _ in range(self.random.randint(least, most)):
            self.random.choice(constructs if self.chance(0.6 - 0.15 * place.depth) else simple)(place)

    def sequence(self, place, following):
        self.statements(place, 0, 3)
        if place.may_return and self.chance(0.1):
            self.emit(f"OpReturnValue {self.number()}")
        else:
            self.emit(f"OpBranch {self.random.choice([following] * 8 + place.exits())}")

    def function(self, name):
        self.prefix, self.lines = name[1:], []
        self.emit(f"%trace{self.prefix} = OpAccessChain %to_word %data %u0 %u2")
        for local in LOCALS:
            first = self.random.choice([f"%given{self.prefix}", "%u1", self.value("OpLoad %uint %kept")])
            self.emit(
                f"{local}{self.prefix} = OpVariable %to_local Function",
                f"OpStore {local}{self.prefix} {first}",
            )
        self.statements(Place(depth=self.random.randrange(2)), 1, 3)
        a, b = (self.value(f"OpLoad %uint {local}{self.prefix}") for local in LOCALS[:2])
        self.emit(f"OpReturnValue {self.value(f'OpIAdd %uint {a} {b}')}", "OpFunctionEnd")
        self.callees.append(name)
        head = [f"{name} = OpFunction %uint None %unary", f"%given{self.prefix} = OpFunctionParameter %uint"]
        body = sorted(self.lines, key=lambda line: "OpVariable" not in line)
        return "\n".join([*head, f"{self.name()} = OpLabel", *body])


def random_flow(seed):
    generator = Generator(seed)
    functions = "\n".join(generator.function(f"%f{i}") for i in range(3))
    return module(
        """OpStore %kept %y
        %first = OpFunctionCall %uint %f2 %x
        %second = OpFunctionCall %uint %f1 %first
        %last = OpLoad %uint %kept
        OpStore %p0 %second
        OpStore %p1 %last""",
        functions=functions,
        interface="%kept",
        globals="""%unary = OpTypeFunction %uint %uint
            %to_private = OpTypePointer Private %uint
            %kept = OpVariable %to_private Private""",
    )
