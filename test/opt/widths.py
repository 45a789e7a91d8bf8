"""Seeded GLSL that mixes integers and floats of every width: in arithmetic, conversions, bit casts and control flow.

Nothing is undefined. Shifts and indices are masked, divisors are positive, and floats are small whole numbers. Words
0 to 7 of the buffer are read, and 8 to 23 are written."""

import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    kind: str  # i, u or f.
    width: int
    count: int = 1

    def __str__(self):
        scalar = {"i": "int", "u": "uint", "f": "float"}[self.kind]
        return f"{scalar}{self.width}_t" if self.count == 1 else f"{self.kind}{self.width}vec{self.count}"


SCALARS = [Type(kind, width) for kind in "iuf" for width in (8, 16, 32, 64) if (kind, width) != ("f", 8)]
BITS_OF_FLOAT = {16: "float16BitsToUint16", 32: "floatBitsToUint", 64: "doubleBitsToUint64"}
FLOAT_OF_BITS = {16: "uint16BitsToFloat16", 32: "uintBitsToFloat", 64: "uint64BitsToDouble"}
# The function that makes the first type from the second.
REGROUPINGS = [
    *[("unpack8", Type(kind, 8, count), Type(kind, 8 * count)) for kind in "iu" for count in (2, 4)],
    *[(f"pack{8 * count}", Type(kind, 8 * count), Type(kind, 8, count)) for kind in "iu" for count in (2, 4)],
    *[
        each
        for kind, name, width, count in [
            ("i", "Int2x16", 16, 2),
            ("u", "Uint2x16", 16, 2),
            ("i", "Int4x16", 16, 4),
            ("u", "Uint4x16", 16, 4),
            ("u", "Uint2x32", 32, 2),
        ]
        for parts, whole in [(Type(kind, width, count), Type(kind, width * count))]
        for each in [(f"pack{name}", whole, parts), (f"unpack{name}", parts, whole)]
    ],
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables, self.functions = [], []

    def pick(self, *choices):
        return self.random.choice(choices)

    def one_of(self, *makers):
        return self.pick(*makers)()

    def any_type(self, kinds="iuf", count=None):
        scalar = self.pick(*[each for each in SCALARS if each.kind in kinds])
        return replace(scalar, count=count or self.pick(1, 1, 2, 3, 4))

    def constant(self, type):
        if type.kind == "f":
            return f"{type}({self.pick(0, 1, 2, 3, 7)})"
        top = 1 << type.width - 1
        parts = [self.pick(0, 1, 1, 2, 8, 100, top - 1, top, top + 5, 2 * top - 1) for _ in range(type.count)]
        return f"{type}({', '.join(f'{part}ul' for part in parts[: self.pick(1, type.count)])})"

    def leaf(self, type):
        names = [name for name, each in self.variables if each == type]
        if names and self.random.random() < 0.6:
            return self.pick(*names)
        if self.random.random() < 0.4:
            return self.constant(type)
        mask = " & 7u" if type.kind == "f" else ""
        return f"{type}({', '.join(f'data[{self.random.randrange(8)}]{mask}' for _ in range(type.count))})"

    def masked(self, type, mask, depth):
        return f"({self.value(type, depth)} & {type}({mask}))"

    def test(self, depth):
        type = self.any_type(count=1)
        return f"{self.value(type, depth)} {self.pick('<', '<=', '>', '==', '!=')} {self.value(type, depth)}"

    def converted(self, type, depth):
        if type.kind == "f":
            return f"{type}({self.masked(self.any_type('iu', type.count), 7, depth)})"
        return f"{type}({self.value(self.any_type(count=type.count), depth)})"

    def component(self, type, depth):
        whole = self.value(replace(type, count=4), depth)
        if type.count == 1 and self.pick(True, False):
            return f"{whole}[uint({self.masked(self.any_type('iu', 1), 3, depth)})]"
        return f"{whole}.{''.join(self.random.choices('xyzw', k=type.count))}"

    def bits(self, type, depth):
        """An unsigned integer that has been through a float."""
        if self.pick(True, False):
            return f"{BITS_OF_FLOAT[type.width]}({self.value(replace(type, kind='f'), depth)})"
        # An exponent of 10...0 is neither a NaN's nor a denormal's.
        normal = f"{self.masked(type, 255, depth)} | {type}({1 << type.width - 2}ul)"
        return f"{BITS_OF_FLOAT[type.width]}({FLOAT_OF_BITS[type.width]}({normal}))"

    def regrouped(self, type, depth):
        ways = [way for way in REGROUPINGS if (way[1].width, way[1].count) == (type.width, type.count)]
        if not ways:
            return self.converted(type, depth)
        function, _, source = self.pick(*ways)
        return f"{type}({function}({source}({self.value(replace(source, kind=self.pick('i', 'u')), depth)})))"

    def integer(self, type, depth):
        def operand():
            return self.value(type, depth)

        def divisor():
            return f"({self.masked(type, 15, depth)} + {type}(1))"

        def amount():
            return self.masked(self.any_type("iu", type.count), type.width - 1, depth)

        unsigned = replace(type, kind="u")
        return self.one_of(
            *[lambda: f"({operand()} {self.pick(*'+-*&|^')} {operand()})"] * 3,
            lambda: f"({self.pick('~', '-')}{operand()})",
            lambda: f"({operand()} {self.pick('<<', '>>')} {amount()})",
            lambda: f"({operand()} / {divisor()})",
            lambda: f"({self.masked(type, 127, depth)} % {divisor()})",
            *[lambda: self.regrouped(type, depth)] * 2,
            lambda: f"{type}({self.bits(unsigned, depth)})" if type.width > 8 else operand(),
        )

    def value(self, type, depth):
        if depth == 0:
            return self.leaf(type)
        depth -= self.pick(1, 1, depth)

        def operand():
            return self.value(type, depth)

        def parts():
            return ", ".join(self.value(replace(type, count=1), depth) for _ in range(type.count))

        def number():
            if type.kind == "f":
                return f"min({operand()} {self.pick('+', '*')} {operand()}, {type}(9))"
            return self.integer(type, depth)

        calls = [
            lambda name=name, taken=taken: f"{name}({self.value(taken, depth)})"
            for name, result, taken in self.functions
            if result == type
        ]
        return self.one_of(
            *[number] * 6,
            *[lambda: self.converted(type, depth)] * 3,
            lambda: self.component(type, depth),
            lambda: f"{type}({parts()})",
            lambda: f"{self.pick('min', 'max')}({operand()}, {operand()})",
            lambda: f"({self.test(depth)} ? {operand()} : {operand()})",
            *calls,
        )

    def record(self):
        name, type = self.pick(*self.variables)
        part = name if type.count == 1 else f"{name}[{self.random.randrange(type.count)}]"
        shift = f" >> {self.pick(0, 32)}" if type.width == 64 and type.kind != "f" else ""
        return f"data[{self.random.randrange(8, 24)}] += uint({part}{shift});"

    def assignment(self):
        name, type = self.pick(*self.variables)
        if type.count > 1 and self.pick(True, False):
            index = self.pick(str(type.count - 1), f"data[{self.random.randrange(8)}] % {type.count}u")
            return f"{name}[{index}] = {self.value(replace(type, count=1), 2)};"
        return f"{name} = {self.value(type, 3)};"

    def loop(self, depth):
        counter = self.any_type("iu", 1)
        name, start = f"i{depth}", self.pick(0, 125, 254)
        header = f"{counter} {name} = {counter}({start}); {name} != {counter}({start + 3}); {name}++"
        return f"for ({header}) {{ data[8] += uint({name}); {self.statements(depth)} }}"

    def statements(self, depth):
        nested = [
            lambda: f"if ({self.test(1)}) {{ {self.statements(depth - 1)} }} else {{ {self.assignment()} }}",
            lambda: self.loop(depth - 1),
        ]
        makers = [self.assignment] * 3 + [self.record] * 2 + (nested if depth else [])
        return "\n".join(self.one_of(*makers) for _ in range(self.pick(2, 3, 4)))

    def body(self):
        declarations = []
        for index in range(4):
            type = self.any_type()
            declarations.append(f"{type} v{index} = {self.value(type, 3)};")
            self.variables.append((f"v{index}", type))
        return "\n".join([*declarations, self.statements(2), *[self.record() for _ in range(6)]])

    def function(self, name):
        result, taken = self.any_type(), self.any_type()
        self.variables = [("given", taken)]
        source = f"{result} {name}({taken} given) {{ return {self.converted(result, 2)}; }}"
        self.functions.append((name, result, taken))
        self.variables = []
        return source


def random_widths(seed):
    generator = Generator(seed)
    functions = "\n".join(generator.function(f"f{index}") for index in range(6))
    return f"""#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data {{ uint data[]; }};
{functions}
void main() {{
{generator.body()}
}}"""
