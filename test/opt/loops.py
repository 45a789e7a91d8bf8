"""Seeded GLSL with the loops that people write: counters, running values and indices that feed each other through
memory. These become phis, which a translator must turn back into assignments in a safe order."""

import random

VALUES = ["a", "b", "c"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def read(self, counters):
        """p and q stay below 8, and so are indices as they are."""
        index = self.pick(*counters, *counters, "p", "q", f"{self.pick(*VALUES)} & 7u")
        return self.pick(f"data[{index}]", f"data[{index}]", f"table[{index}]", f"pairs[{index}].y")

    def value(self, counters):
        return self.pick(self.read(counters), self.read(counters), self.pick(*VALUES, "p", "q", *counters))

    def assignment(self, counters):
        target, other = self.random.sample(VALUES, 2)
        return self.pick(
            f"{target} += {self.value(counters)}",
            f"{target} = {target} * 3u + {self.value(counters)}",
            f"{target} = max({other}, {self.value(counters)})",
            f"{target} = {self.value(counters)}",
            f"{self.pick('p', 'q')} = {self.read(counters)} & 7u",
            f"t = data[p] & 7u, p = {self.pick('q', 'data[q] & 7u')}, q = t",
            f"t = {target}, {target} = {other}, {other} = t",
        )

    def statement(self, counters):
        test = f"if ({self.value(counters)} % 4u == 0u)"
        plain = [f"{self.assignment(counters)};" for _ in range(8)]
        return self.pick(
            *plain,
            f"{self.read(counters)} += {self.value(counters)};",
            f"{test} {plain[0]}",
            f"{test} {self.pick('break;', 'continue;', f'{{ {plain[1]} break; }}')}",
            self.loop(counters) if len(counters) < 2 else plain[2],
        )

    def loop(self, outer):
        i = f"i{len(outer)}"
        counters, end = [*outer, i], self.pick("n", "n", "5u")
        body = " ".join(self.statement(counters) for _ in range(self.pick(1, 1, 2, 3)))
        return self.pick(
            f"for (uint {i} = 0u; {i} < {end}; {i}++) {{ {body} }}",
            f"for (uint {i} = 0u; {i} < {end}; {i}++) {{ {body} }}",
            f"for (uint {i} = 0u; {i} < {end}; {self.assignment(counters)}, {i}++) {{ {body} }}",
            f"for (uint {i} = {end}; {i} > 0u; {i}--) {{ {body} }}",
            f"{{ uint {i} = 0u; while ({i} < {end}) {{ {i}++; {body} }} }}",
            f"{{ uint {i} = 0u; do {{ {body} }} while (++{i} < {end}); }}",
        )

    def program(self):
        declarations = [f"uint {name} = {self.random.randrange(4)}u;" for name in [*VALUES, "p", "q", "t"]]
        self.random.shuffle(declarations)
        loops = "\n    ".join(self.loop([]) for _ in range(self.random.randint(1, 3)))
        return f"""#version 450
layout(binding = 0) buffer Data {{ uint data[8]; uvec2 pairs[8]; }};
void main() {{
    uint n = data[0] % 4u + 3u, table[8] = data;
    {" ".join(declarations)}
    {loops}
    pairs[0] = uvec2(a, b); pairs[1].x = c; pairs[2].x = p; pairs[3].x = q;
}}
"""


def random_loops(seed):
    return Generator(seed).program()
