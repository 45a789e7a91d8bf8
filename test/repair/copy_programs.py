"""Random GLSL that moves two-component vectors about, of a type T, and adds USE(some of them) to `sum`."""

import functools
import random

from harness import compile_glsl, output_of, program

HEAD = """
struct Pair { T first; T list[2]; };
T kept; Pair kept_pair; vec4 sum;
void add(vec4 x) { sum = sum * 0.75 + x; }
"""


class Writer:
    def __init__(self, seed, sources, branches):
        self.rng, self.sources, self.branches = random.Random(seed), sources, branches
        self.functions = 0

    def index(self):
        return self.rng.choice(["0", "1", "0", "1", "(choice & 1)"])

    def variable(self):
        pair = self.rng.choice(["pair", "kept_pair"])
        return self.rng.choice(["a", "b", "local", "kept", f"{pair}.first", f"{pair}.list[{self.index()}]"])

    def value(self):
        rng, x, y = self.rng, self.variable(), self.variable()
        options = [x, x, f"{x}.yx", f"T({x}.y, {y}.x)", rng.choice(self.sources)]
        return rng.choice(options + [f"({self.condition()} ? {x} : {y})"] * self.branches)

    def condition(self):
        return f"(choice & {1 << self.rng.randrange(4)}) != 0"

    def statement(self, depth):
        rng, x, value = self.rng, self.variable(), self.value()
        options = [
            f"{x} = {value};",
            f"{x} = {value};",
            f"{x}.{rng.choice('xy')} = {value}.y;",
            f"add(USE({value}));",
        ]
        options.append(rng.choice(["pair = kept_pair;", "kept_pair = pair;"]))
        if self.functions:
            options += [f"local = f{rng.randrange(self.functions)}({value}, {x});"] * 2
        if depth and self.branches:
            body = self.statements(2, depth - 1)
            options.append(f"if ({self.condition()}) {{ {body} }} else {{ {self.statement(0)} }}")
            options.append(f"for (int i = 0; i < (choice & 3); i++) {{ {body} }}")
            options.append(f"if ({self.condition()}) return {value};")
        return rng.choice(options)

    def statements(self, count, depth):
        return "\n".join(self.statement(depth) for _ in range(count))

    def pair(self):
        return "Pair({}, T[2]({}, {}))".format(*self.rng.choices(self.sources, k=3))

    def program(self):
        """Defines `void run()`."""
        text = HEAD
        for i in range(3):
            text += f"""T f{i}(T a, inout T b) {{
                T local = a; Pair pair = {self.pair()};
                {self.statements(4, 1)}
                add(USE({self.value()}));
                return {self.value()};
            }}\n"""
            self.functions += 1
        first, second, third = self.rng.choices(self.sources, k=3)
        return f"""{text} void run() {{
            sum = vec4(0); kept = {first}; kept_pair = {self.pair()};
            T b = {second}; add(USE(f2({third}, b))); add(USE(b));
        }}"""


def copy_program(seed, sources, branches=True):
    return Writer(seed, sources, branches).program()


def in_ssa_form(module):
    """With locals turned into phis and composite instructions, as other front ends have them."""
    passes = ["--scalar-replacement=0", "--convert-local-access-chains", "--ssa-rewrite"]
    return output_of(program("spirv-opt"), "--skip-validation", *passes, "-", "-o", "-", input=module)


def body(statements, functions=""):
    """A program written by hand, with the same `sum` and `run`."""
    return f"vec4 sum = vec4(0); {functions} void run() {{ {statements} }}"


compiled = functools.cache(compile_glsl)
