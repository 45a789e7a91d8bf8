"""Seeded random compute shaders that copy read-only memory, and pass the copies around.

Binding 2 is read-only, but the test may bind the buffer of binding 3 there, which the shader writes."""

import random

HEADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
struct Light { uint a; bool on; uint w[3]; uvec2 v; };
struct Scene { Light lights[2]; uint w[3]; };
layout(binding = 0) buffer Results { uint sum; uint knob; };
layout(binding = 1) uniform Block { Scene fixed_scene; };
layout(binding = 2) readonly buffer Read { Scene read_scene; };
layout(binding = 3) buffer Written { Scene written_scene; };
layout(binding = 4) readonly buffer Many { uint w[3]; } many[3];
const uint table[3] = uint[](5u, 7u, 11u);
Light kept;
uint kept_words[3];
void see(uint x) { sum = sum * 31u + x; }
"""
PARTS = {"Scene": [("lights[{2}]", "Light"), ("w", "uint[3]")], "Light": [("w", "uint[3]")], "uint[3]": []}
SOURCES = [("fixed_scene", "Scene"), ("read_scene", "Scene"), ("table", "uint[3]"), ("many[1].w", "uint[3]")]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.functions = []

    def name(self):
        self.names += 1
        return f"n{self.names}"

    def index(self, scope, count):
        numbers = [name for name, kind in scope if kind == "uint"]
        return f"({self.random.choice(['0u', '1u', 'knob', 'sum', *numbers, *numbers])} % {count}u)"

    def places(self, scope, variables, kind):
        found = [name for name, own in variables if own == kind]
        for name, own in variables:
            parts = [
                (f"{name}.{part.replace('{2}', self.index(scope, 2))}", of) for part, of in PARTS.get(own, [])
            ]
            found += self.places(scope, parts, kind) if parts else []
        return found

    def value(self, scope, kind):
        getters = [function for function in self.functions if function[1] == kind]
        if getters and self.random.random() < 0.3:
            return self.call(scope, self.random.choice(getters))
        if kind == "uint":
            return self.random.choice(["0u", "1u", "2u", self.index(scope, 3)])
        return self.random.choice(self.places(scope, self.random.choice([SOURCES, SOURCES + scope]), kind))

    def call(self, scope, function):
        name, _, parameter = function
        choices = self.places(scope, SOURCES + scope, parameter)
        return f"{name}({self.random.choice(choices)}, {self.index(scope, 3) if self.random.random() < 0.4 else '1u'})"

    def read(self, scope):
        word = f"{self.random.choice(self.places(scope, scope[-3:] + SOURCES[:1], 'uint[3]'))}[{self.index(scope, 3)}]"
        light = self.random.choice(self.places(scope, scope[-3:] + SOURCES[:1], "Light"))
        return self.random.choice([word, word, f"{light}.a", f"uint({light}.on)", f"{light}.v.y"])

    def declare(self, scope):
        name, kind = self.name(), self.random.choice(list(PARTS))
        value = self.value(scope, kind)
        pieces = self.random.choice(self.places(scope, SOURCES, "uint[3]"))
        scope.append((name, kind))
        if kind != "uint[3]" or self.random.random() < 0.5:
            return f"{kind} {name} = {value};"
        return f"uint {name}[3]; " + self.random.choice(
            [
                f"for (uint k = 0u; k < 3u; k++) {name}[k] = {pieces}[k];",
                " ".join(f"{name}[{k}] = {pieces}[{self.random.choice([k, k, k, 0])}];" for k in range(3)),
            ]
        )

    def unrolled(self, scope, depth):
        i = self.name()
        leave = self.random.choice(["", "break;", "continue;"])
        test = f"if ({self.read(scope)} % 3u == {i}) {{ see(9u); {leave} }}"
        body = f"total += many[{i}].w[1]; {test} {self.block([*scope, (i, 'uint')], depth + 1)} total *= 3u;"
        return (
            f"{{ uint total = 1u; [[unroll]] for (uint {i} = 0u; {i} < 3u; {i}++) {{ {body} }} see(total); }}"
        )

    def statement(self, scope, depth):
        kind, roll, i = self.random.choice(list(PARTS)), self.random.random() + 0.08 * depth, self.name()
        targets = self.places(scope, scope, kind)
        if roll < 0.08:
            return f"if ({self.index(scope, 2)} == 0u) {self.block(scope, depth + 1)}"
        if roll < 0.16:
            return f"for (uint {i} = 0u; {i} < 2u; {i}++) {self.block([*scope, (i, 'uint')], depth + 1)}"
        if roll < 0.2:
            return self.unrolled(scope, depth)
        if roll < 0.45:
            return self.declare(scope)
        if roll < 0.55 and targets:
            return f"{self.random.choice(targets)} = {self.value(scope, kind)};"
        if roll < 0.65:
            target = self.random.choice(
                self.places(scope, [*scope, *[("written_scene", "Scene")] * 2], "uint[3]")
            )
            return f"{target}[{self.index(scope, 3)}] = sum;"
        return f"see({self.read(scope)});"

    def statements(self, scope, depth):
        return "\n".join(self.statement(scope, depth) for _ in range(self.random.randint(2, 7 - depth)))

    def block(self, scope, depth):
        return f"{{\n{self.statements(list(scope), depth)}\n}}"

    def function(self, outer):
        name, result, parameter = self.name(), *self.random.choices(list(PARTS), k=2)
        scope = [*outer, ("p", parameter), ("mode", "uint")]
        body = f"if (mode == 1u) see({self.read(scope)});\n{self.statements(scope, 2)}"
        text = (
            f"{result} {name}({parameter} p, uint mode) {{\n{body}\nreturn {self.value(scope, result)};\n}}"
        )
        self.functions.append((name, result, parameter))
        return text


def random_copies(seed):
    generator = Generator(seed)
    start = f"kept = {generator.value([], 'Light')}; kept_words = {generator.value([], 'uint[3]')};"
    outer = [("kept", "Light"), ("kept_words", "uint[3]")]
    functions = [generator.function(outer) for _ in range(seed % 4)]
    body = generator.block(outer, 0) + generator.block(outer, 0)
    return "\n".join([HEADER, *functions, f"void main() {{ {start} {body} }}"])
