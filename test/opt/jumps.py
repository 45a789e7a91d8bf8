"""Seeded GLSL that is full of jumps: continue, break and return, in either arm of a selection or in a case. Its loops
are plain enough for a translator to write them as `for`, and it must then work out which jumps can be left unsaid.

`trace` records the path that is taken. `mode` becomes a constant when its function is inlined, and `knob` when the
module is specialized."""

import random

VALUES = ["a", "b", "trace"]
KNOB = 0


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constancy = self.pick(0, 0.15, 0.4)
        self.counters, self.callees = [], []
        self.depth = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        if self.random.random() < self.constancy:
            return self.pick("mode", "knob")
        counter = self.pick(*self.counters, "1u")
        return self.pick(counter, f"data[{counter}]", f"({self.pick(*VALUES)} >> 1)", self.pick(*VALUES))

    def test(self):
        first, second = (f"{self.number()} % {self.pick(2, 2, 3)}u == 0u" for _ in range(2))
        return self.pick(first, first, first, f"{first} && {second}", f"{first} || {second}")

    def step(self):
        return f"trace = trace * 3u + {self.number()};"

    def assignment(self):
        target, other = self.random.sample(VALUES[:2], 2)
        calls = [
            f"{target} += {name}(trace, {self.pick('mode', '1u', '2u', other)});" for name in self.callees
        ]
        return self.pick(
            *[self.step()] * 3,
            f"{target} += {self.number()};",
            f"{target} = {self.number()};",
            f"{{ uint t = {target}; {target} = {other}; {other} = t; }}",
            f"data[{self.pick(*self.counters, '0u')}] += {target};",
            *calls,
        )

    def block(self):
        self.depth += 1
        statements = [self.statement() for _ in range(self.pick(0, 0, 1, 1, 2))]
        self.depth -= 1
        jumps = ["continue;"] * 3 + ["break;"] * 2 if self.counters else []
        return f"{{ {' '.join(statements)} {self.pick(*[''] * 6, *jumps, f'return {self.number()};')} }}"

    def selection(self):
        hint = self.pick("", "", "", "[[flatten]]", "[[dont_flatten]]")
        return f"{hint} if ({self.test()}) {self.block()} {self.pick('', f'else {self.block()}')}"

    def switch(self):
        labels = self.random.sample(["case 0u", "case 1u", "case 2u", "default"], self.pick(1, 2, 3))
        cases = " ".join(f"{label}: {self.block()} {self.pick('break;', ';')}" for label in labels)
        return f"switch ({self.number()} % 4u) {{ {cases} }}"

    def loop(self):
        i, end = f"i{len(self.counters)}", self.pick("n", "n", "3u", "1u")
        self.counters.append(i)
        body = " ".join(self.statement() for _ in range(self.pick(1, 2, 2, 3)))
        self.counters.pop()
        return self.pick(
            *[f"for (uint {i} = 0u; {i} < {end}; {i}++) {{ {body} }}"] * 4,
            f"[[unroll]] for (uint {i} = 0u; {i} < 3u; {i}++) {{ {body} }}",
            f"for (uint {i} = 0u; ; {i}++) {{ if ({i} == {end}) break; {body} }}",
            f"{{ uint {i} = 0u; while ({i} < {end}) {{ {i}++; {body} }} }}",
            f"{{ uint {i} = 0u; do {{ {body} }} while ({self.pick(f'++{i} < {end}', 'false')}); }}",
        )

    def statement(self):
        if self.random.random() > 0.75 - 0.22 * self.depth:
            return self.assignment()
        loops = [self.loop] * (len(self.counters) < 2)
        construct = self.pick(*[self.selection] * 3, self.switch, *loops)()
        return f"{construct} {self.pick(self.step(), self.step(), '')}"

    def function(self, name, body):
        self.callees.append(name)
        return f"""uint {name}(inout uint trace, uint mode) {{
    uint n = data[7] % 3u + 3u, a = 1u, b = 2u;
    {body}
    return a * 5u + b;
}}"""

    def program(self):
        helper = self.function("helper", self.statement())
        work = self.function("work", " ".join(self.loop() for _ in range(self.pick(1, 1, 2))))
        calls = [f"data[8] += work(trace, {self.random.randrange(4)}u);" for _ in range(self.pick(1, 1, 2))]
        return f"""#version 450
#extension GL_EXT_control_flow_attributes : require
layout(constant_id = {KNOB}) const uint knob = 2u;
layout(binding = 0) buffer Data {{ uint data[10]; }};
{helper}
{work}
void main() {{
    uint trace = 1u;
    {" ".join(calls)}
    data[9] = trace;
}}
"""


def random_jumps(seed):
    return Generator(seed).program()
