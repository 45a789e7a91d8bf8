"""Seeded random compute shaders in GLSL, with no undefined behaviour and no races.

Everything is initialized, indices and shifts are masked, loops count, and floats stay small whole numbers. An
invocation keeps to its own slice of the buffers and of shared memory, save for what is published between barriers."""

import random
from dataclasses import dataclass, field

INVOCATIONS = 4
SLICE = 8  # Words of a buffer for each invocation.


@dataclass(frozen=True)
class Type:
    name: str
    element: "Type | None" = None  # Of a vector or an array.
    count: int = 0
    members: tuple["Type", ...] = ()

    @property
    def is_vector(self):
        return self.name.startswith("uvec") and "[" not in self.name

    def parts(self):
        return self.members or (self.element,) * self.count


def array(element, count):
    base, bracket, rest = element.name.partition("[")
    return Type(f"{base}[{count}]{bracket}{rest}", element, count)


UINT, INT, BOOL, FLOAT = SCALARS = [Type(name) for name in ("uint", "int", "bool", "float")]
VECTORS = [Type(f"uvec{n}", UINT, n) for n in (2, 3, 4)]
NUMBERS = [0, 0, 1, 1, 2, 3, 4, 7, 31, 255, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]

HEADER = f"""#version 310 es
precision highp float;
layout(local_size_x = {INVOCATIONS}) in;
layout(binding = 0) buffer A {{ uint a[]; }};
layout(binding = 1) buffer B {{ uint b[]; }};
layout(binding = 2) buffer Results {{ uint total; uint results[]; }};
layout(constant_id = 0) const uint knob = 0u;
layout(constant_id = 1) const bool lever = false;
shared uint own[{INVOCATIONS}][4];
shared uint published[{INVOCATIONS}];
#define ME gl_LocalInvocationIndex
"""


@dataclass
class Scope:
    result: Type | None = None
    variables: list = field(default_factory=list)  # Of (name, type, is_writable).
    may_return: bool = True
    may_break: bool = False
    may_continue: bool = False
    depth: int = 0

    def inner(self, **changes):
        return Scope(**{**vars(self), "variables": list(self.variables), "depth": self.depth + 1, **changes})


class Generator:
    def __init__(self, seed, conditions):
        self.conditions = conditions
        self.random = random.Random(seed)
        self.types = [UINT, UINT, *SCALARS, *VECTORS]
        self.functions = []  # Of (name, result, [(qualifier, type)]).
        self.names = 0
        self.calls_left = 0
        # Some programs are mostly constant, which folds branches; others hardly at all.
        self.constancy = self.random.choice([0.1, 0.3, 0.6])

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def constant(self, kind):
        if kind.parts():
            return f"{kind.name}({', '.join(self.constant(part) for part in kind.parts())})"
        number = self.pick(*NUMBERS)
        forms = {
            UINT: f"{number}u",
            INT: f"int({number}u)",
            BOOL: self.pick("true", "false"),
            FLOAT: f"{number % 5}.0",
        }
        return forms[kind]

    def index(self, scope, count, depth):
        if depth <= 0 or self.chance(0.75):
            return f"{self.random.randrange(count)}u"
        return f"{self.value(scope, UINT, depth - 1)} % {count}u"

    def step_into(self, scope, text, kind, wanted, depth):
        """Some part of `text` that has the wanted type, which it must contain."""
        while kind != wanted:
            if kind.members:
                i = self.pick(*(i for i, member in enumerate(kind.members) if contains(member, wanted)))
                text, kind = f"{text}.m{i}", kind.members[i]
            elif kind.is_vector and wanted.is_vector:
                return f"{text}.{''.join(self.random.sample('xyzw'[: kind.count], wanted.count))}"
            else:
                text, kind = f"{text}[{self.index(scope, kind.count, depth)}]", kind.element
        return text

    def memory(self, scope, depth):
        if self.chance(0.3):
            return f"own[ME][{self.index(scope, 4, depth)}]"
        return f"{self.pick('a', 'b')}[ME * {SLICE}u + {self.index(scope, self.pick(2, SLICE), depth)}]"

    def place(self, scope, kind, depth, writable):
        if kind == UINT and self.chance(0.25):
            return self.memory(scope, depth)
        found = [v for v in scope.variables if contains(v[1], kind) and (v[2] or not writable)]
        if not found:
            return None
        name, whole, _ = self.pick(*found, *found[-3:])
        return self.step_into(scope, name, whole, kind, depth)

    def call(self, scope, functions, depth):
        if not functions or self.calls_left <= 0:
            return None
        self.calls_left -= 1
        name, _, parameters = self.pick(*functions)
        arguments = [
            self.value(scope, kind, depth - 1)
            if qualifier in ("in", "const in")
            else self.place(scope, kind, 0, True)
            for qualifier, kind in parameters
        ]
        return f"{name}({', '.join(arguments)})" if all(arguments) else None

    def value(self, scope, kind, depth):
        if depth <= 0 or self.chance(0.2):
            return (
                not self.chance(self.constancy) and self.place(scope, kind, depth, False)
            ) or self.constant(kind)
        if self.chance(0.25) and (
            call := self.call(scope, [f for f in self.functions if f[1] == kind], depth)
        ):
            return call

        def of(other):
            return self.value(scope, other, depth - 1)

        if self.chance(0.1):
            return f"({of(BOOL)} ? {of(kind)} : {of(kind)})"
        if self.chance(0.1) and (wholes := [t for t in self.types if t != kind and contains(t, kind)]):
            whole = self.pick(*wholes)
            return self.step_into(scope, f"({of(whole)})", whole, kind, 0)
        if kind.parts() and not (kind.is_vector and self.chance(0.6)):
            return f"{kind.name}({', '.join(of(part) for part in kind.parts())})"
        forms = {BOOL: self.condition, FLOAT: self.small_float}.get(kind, self.integer)(kind)
        template, *operands = self.pick(*forms)
        return template.format(*map(of, operands))

    def integer(self, kind):
        unsigned = UINT if kind == INT else kind
        forms = [(f"({{}} {op} {{}})", kind, kind) for op in "++--*&|^"]
        forms += [
            (f"({{}} {self.pick('<<', '>>')} ({{}} & 31u))", kind, unsigned),
            (f"({self.pick('~', '-')}({{}}))", kind),
            (f"{self.pick('min', 'max')}({{}}, {{}})", kind, kind),
        ]
        if kind.is_vector:
            other = self.pick(*VECTORS)
            swizzle = "".join(self.random.choices("xyzw"[: other.count], k=kind.count))
            forms += [(f"({{}}).{swizzle}", other)] * 3 + [(f"{kind.name}({{}})", UINT)]
            if other.count < kind.count:
                forms += [(f"{kind.name}({{}}{', {}' * (kind.count - other.count)})", other, UINT, UINT)] * 3
            return forms + [("mix({}, {}, lessThan({}, {}))", kind, kind, kind, kind)]
        forms += [(f"{kind.name}({{}})", other) for other in SCALARS if other != kind]
        if kind == INT:
            return forms + [("({} / int(({} & 7u) + 1u))", INT, UINT), ("sign({})", INT)]
        return forms + [
            (f"({{}} {self.pick('/', '%')} ({{}} | 1u))", UINT, UINT),
            (f"published[{{}} % {INVOCATIONS}u]", UINT),
            (self.pick("ME", "knob"),),
        ]

    def condition(self, _):
        kind = self.pick(UINT, UINT, INT, FLOAT)
        return [
            *[(f"({{}} {self.pick('<', '<=', '>', '>=', '==', '!=')} {{}})", kind, kind)] * 3,
            *[("(({} & 1u) == 0u)", UINT)] * 2,
            (f"({{}} {self.pick('&&', '||', '^^', '==')} {{}})", BOOL, BOOL),
            (f"({{}} {self.pick('&&', '||')} {{}})", BOOL, BOOL),
            ("(!{})", BOOL),
            (f"({{}} {self.pick('==', '!=')} {{}})", *[self.pick(*VECTORS)] * 2),
            (self.pick("lever", f"(ME == {self.random.randrange(INVOCATIONS)}u)"),),
        ]

    def small_float(self, _):
        return [
            ("float({} & 15u)", UINT),
            (f"min({{}} {self.pick('+', '*')} {{}}, 100.0)", FLOAT, FLOAT),
            ("abs({} - {})", FLOAT, FLOAT),
            ("floor({} * 0.5)", FLOAT),
            ("clamp({}, 1.0, 9.0)", FLOAT),
        ]

    def declare(self, scope, kind):
        name = self.name("v")
        text = f"{kind.name} {name} = {self.value(scope, kind, 2)};"
        scope.variables.append((name, kind, True))
        return text

    def observe(self, value):
        return f"results[ME] = results[ME] * 31u + {value};"

    def leave(self, scope):
        ways = ["break;"] * scope.may_break + ["continue;"] * scope.may_continue
        if scope.may_return:
            ways.append(f"return {self.value(scope, scope.result, 2)};" if scope.result else "return;")
        return self.pick(*ways) if ways else ""

    def block(self, scope, may_leave=True):
        lines = [self.statement(scope) for _ in range(self.random.randint(0, 3))]
        return "{\n" + "\n".join(lines) + (self.leave(scope) if may_leave and self.chance(0.3) else "") + "}"

    def loop(self, scope):
        i, trips = self.name("i"), self.pick(0, 1, 2, 3, 3)
        scope = scope.inner()
        scope.variables.append((i, UINT, False))
        body = self.block(scope.inner(depth=scope.depth, may_break=True, may_continue=True), self.chance(0.3))
        extra = self.value(scope, BOOL, 2) if self.chance(0.3) else "true"
        step = (self.chance(0.4) and self.call(scope, self.functions, 1)) or "0"
        return self.pick(
            f"for (uint {i} = 0u; {i} < {trips}u; {step}, {i}++) {body}",
            f"for (uint {i} = 0u; {i} < {trips}u && {extra}; {i}++) {body}",
            f"{{ uint {i} = 0u; do {body} while ({extra} && ++{i} < {trips}u); }}",
            f"{{ uint {i} = 0u; do {body} while (false); }}",
            f"{{ uint {i} = 0u; while (true) {{ if ({i}++ >= {trips}u) {{ {self.loop_end(scope)} }} {body} }} }}",
        )

    def loop_end(self, scope):
        return self.leave(scope.inner(may_break=True, may_continue=False))

    def switch(self, scope):
        labels = [f"case {n}u" for n in self.random.sample(range(4), self.random.randint(0, 3))]
        if not labels or self.chance(0.7):
            labels.insert(self.random.randint(0, len(labels)), "default")
        cases = [
            f"{label}: {self.block(scope.inner(may_break=True))} {'break;' if self.chance(0.7) else ''}"
            for label in labels
        ]
        selector = "knob" if self.conditions and self.chance(0.5) else self.value(scope, UINT, 2)
        return f"switch ({selector} & 3u) {{\n" + "\n".join(cases) + " break; }"

    def branch(self, scope):
        is_given = self.conditions and self.chance(0.5)
        text = f"if ({self.pick(*self.conditions) if is_given else self.value(scope, BOOL, 2)}) {self.block(scope.inner())}"
        return text + (f" else {self.block(scope.inner())}" if self.chance(0.5) else "")

    def statement(self, scope):
        roll, kind = self.random.random(), self.pick(*self.types)
        if roll < 0.55 - 0.13 * scope.depth:
            return self.pick(self.branch, self.branch, self.branch, self.loop, self.loop, self.switch)(scope)
        roll = self.random.random()
        if roll < 0.2:
            return self.declare(scope, kind)
        if roll < 0.38 and (call := self.call(scope, self.functions, 2)):
            return f"{call};"
        if roll < 0.5:
            return self.observe(self.value(scope, UINT, 2))
        if roll < 0.55:
            atomic = f"atomicAdd({self.memory(scope, 0)}, {self.value(scope, UINT, 0)})"
            return self.pick(self.observe(atomic), f"atomicAdd(total, {self.value(scope, UINT, 1)});")
        if target := self.place(scope, kind, 1, True):
            return f"{target} = {self.value(scope, kind, 2)};"
        return f"{self.memory(scope, 1)} = {self.value(scope, UINT, 2)};"

    def function(self, outer):
        result = self.pick(None, UINT, UINT, BOOL, *self.types)
        qualifiers = ["in", "in", "const in", "inout", "inout", "out"]
        parameters = [
            (self.pick(*qualifiers), self.pick(*self.types)) for _ in range(self.random.randint(0, 3))
        ]
        scope = outer.inner(result=result, depth=self.pick(0, 0, 1, 4))
        declared, lines = [], []
        self.calls_left = 2
        for qualifier, kind in parameters:
            name = self.name("p")
            declared.append(f"{qualifier} {kind.name} {name}")
            scope.variables.append((name, kind, qualifier != "const in"))
            lines += [f"{name} = {self.constant(kind)};"] * (qualifier == "out")
        lines += [self.statement(scope) for _ in range(self.random.randint(0, 4))]
        lines += [f"return {self.value(scope, result, 2)};"] if result else []
        name = self.name("f")
        self.functions.append((name, result, parameters))
        return (
            f"{result.name if result else 'void'} {name}({', '.join(declared)}) {{\n"
            + "\n".join(lines)
            + "\n}"
        )

    def main(self, outer):
        scope = outer.inner(depth=0, may_return=False)
        self.calls_left = 0
        lines = ["own[ME] = uint[4](1u, 2u, 3u, ME); published[ME] = ME; barrier();"]
        lines += [self.declare(scope, self.pick(*self.types)) for _ in range(3)]
        for is_last in (False, True):
            self.calls_left, scope.may_return = 4, is_last
            lines += [self.statement(scope) for _ in range(self.random.randint(2, 4))]
            lines.append(f"{self.call(scope, self.functions[-2:], 2) or ''};")
            if not is_last:
                name = self.name("v")
                lines.append(f"uint {name} = {self.value(scope, UINT, 2)};")
                lines.append(f"barrier(); published[ME] = {name}; barrier();")
        words = [word for name, kind, _ in scope.variables if self.chance(0.7) for word in leaves(name, kind)]
        words = self.random.sample(words, min(len(words), 12)) + [f"own[ME][{self.index(scope, 4, 0)}]"]
        lines.append(self.observe(" + ".join(f"{2 * i + 1}u * uint({word})" for i, word in enumerate(words))))
        return "void main() {\n" + "\n".join(lines) + "\n}"

    def program(self):
        parts, scope = [HEADER], Scope()
        for _ in range(self.random.randint(1, 3)):
            small = [kind for kind in self.types if len(leaves("", kind)) <= 6]
            if self.chance(0.4):
                self.types.append(array(self.pick(*small), self.random.randint(1, 3)))
                continue
            kind = Type(
                self.name("S"), members=tuple(self.random.choices(small, k=self.random.randint(1, 3)))
            )
            parts.append(
                f"struct {kind.name} {{ {' '.join(f'{m.name} m{i};' for i, m in enumerate(kind.members))} }};"
            )
            self.types.append(kind)
        for _ in range(self.random.randint(0, 3)):
            name, kind, is_writable = self.name("g"), self.pick(*self.types), self.chance(0.8)
            parts.append(f"{'' if is_writable else 'const '}{kind.name} {name} = {self.constant(kind)};")
            scope.variables.append((name, kind, is_writable))
        parts += [self.function(scope) for _ in range(self.random.randint(1, 4))]
        return "\n".join([*parts, self.main(scope), ""])


def contains(whole, kind):
    if whole.is_vector and kind.is_vector:
        return kind.count <= whole.count
    return whole == kind or any(contains(part, kind) for part in whole.parts())


def leaves(text, kind):
    steps = [
        (f"{text}.m{i}" if kind.members else f"{text}[{i}]", part) for i, part in enumerate(kind.parts())
    ]
    return [leaf for step in steps for leaf in leaves(*step)] if steps else [text]


def random_program(seed, conditions=()):
    """Half of the `if`s take one of the conditions, and half of the switches then go by `knob`."""
    return Generator(seed, conditions).program()
