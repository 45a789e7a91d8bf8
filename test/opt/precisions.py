"""Seeded GLSL in which mediump and highp floats pass through functions, structs, arrays and branches.

Every value is an integer below 2,048, so a device that computes in 16 bits must give the same results."""

import random

TYPES = ["float", "float", "vec2", "vec4", "mat2", "Pair", "float[2]"]
WORDS = 16
HEADER = f"""#version 450
layout(binding = 0) buffer Data {{ float data[{WORDS}]; float results[]; }};
#define WRAP(x) ((x) - 8.0 * floor((x) * 0.125))
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.names = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def qualified(self, kind):
        return kind if kind == "Pair" else f"{self.pick('mediump', 'mediump', 'highp')} {kind}"

    def new_name(self):
        self.names += 1
        return f"n{self.names}"

    def small(self, kind, scope):
        """Without arithmetic, so each number is below 8."""
        parts = {"vec2": ".y", "vec4": ".z", "mat2": "[1].x", "Pair": ".a", "float[2]": "[1]"}
        pairs = {"vec4": ".wx", "mat2": "[0]", "Pair": ".b"}
        steps = {kind: ""} | {"float": parts, "vec2": pairs}.get(kind, {})
        held = [name + steps[each] for name, each in scope if each in steps]
        if held and self.random.random() < 0.85:
            return self.pick(*held)
        if kind == "float":
            return f"data[{self.random.randrange(WORDS)}]"
        return self.constructed(kind, lambda each: self.small(each, scope))

    def constructed(self, kind, part):
        members = {"vec4": ["vec2"] * 2, "mat2": ["vec2"] * 2, "Pair": ["float", "vec2"]}
        return f"{kind}({', '.join(map(part, members.get(kind, ['float'] * 2)))})"

    def value(self, kind, scope):
        a, b, c = (self.small(kind, scope) for _ in range(3))
        test = f"{self.small('float', scope)} < {self.small('float', scope)}"
        if kind not in ("float", "vec2", "vec4"):
            return self.pick(
                a, f"({test} ? {a} : {b})", self.constructed(kind, lambda t: self.value(t, scope))
            )
        sums = f"{a} * {b} + {c}", f"{a} + {b}", f"{a} * {self.small('float', scope)}"
        others = f"max({a}, {b})", f"abs({a} - {b})", f"({test} ? {a} : 7.0 - {b})", f"7.0 - {a}"
        return self.pick(a, f"WRAP({self.pick(*sums)})", f"WRAP({self.pick(*sums)})", *others)

    def declaration(self, kind, value, scope):
        scope.append((self.new_name(), kind))
        return f"{self.qualified(kind)} {scope[-1][0]} = {value};"

    def call(self, scope):
        name, result, parameters = self.pick(*self.functions)
        lines, arguments = [], []
        for way, kind in parameters:
            arguments.append(self.value(kind, scope))
            if way == "inout":
                lines.append(self.declaration(kind, arguments[-1], scope))
                arguments[-1] = scope[-1][0]
        return " ".join([*lines, self.declaration(result, f"{name}({', '.join(arguments)})", scope)])

    def statement(self, scope):
        name, kind = self.pick(*scope)
        assignment = f"{name} = {self.value(kind, scope)};"
        choice = self.random.randrange(6)
        if choice == 0:
            return f"if ({self.small('float', scope)} < 4.0) {assignment}"
        if choice == 1:
            return f"for (int i = 0; i < int(data[0]); i++) {assignment}"
        if choice == 2 or not self.functions:
            kind = self.pick(*TYPES)
            return self.declaration(kind, self.value(kind, scope), scope)
        return self.call(scope)

    def function(self):
        """It mixes all that it has into `results`, which also keeps it too large to inline."""
        name, result = self.new_name(), self.pick(*TYPES)
        ways = ("in", "in", "in", "inout")
        parameters = [(self.pick(*ways), self.pick(*TYPES)) for _ in range(self.random.randint(1, 4))]
        scope = [(self.new_name(), kind) for _, kind in parameters]
        heads = [f"{way} {self.qualified(kind)} {each}" for (way, kind), (each, _) in zip(parameters, scope)]
        body = self.body(scope, 2)
        if self.pick(True, False):
            body += f"\n    if ({self.small('float', scope)} < 3.0) return {self.value(result, scope)};"
        body += f"\n    return {self.value(result, scope)};"
        self.functions.append((name, result, parameters))
        return f"{self.qualified(result)} {name}({', '.join(heads)}) {{\n    {body}\n}}"

    def body(self, scope, length):
        lines = [self.statement(scope) for _ in range(length)]
        for variable in scope:
            place = f"results[{self.random.randrange(WORDS)}]"
            lines.append(f"{place} = WRAP({place} * 3.0 + {self.small('float', [variable])});")
        return "\n    ".join(lines)

    def program(self):
        pair = f"struct Pair {{ {self.qualified('float')} a; {self.qualified('vec2')} b; }};"
        functions = [self.function() for _ in range(3)]
        scope = []
        first = " ".join(self.declaration(kind, self.value(kind, scope), scope) for kind in TYPES)
        main = f"void main() {{\n    {first}\n    {self.body(scope, 12)}\n}}"
        return "\n".join([HEADER + pair, *functions, main])


def random_precisions(seed):
    return Generator(seed).program()
