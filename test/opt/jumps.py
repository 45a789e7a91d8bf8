"""Seeded GLSL whose plain loops are full of jumps: continue, break and return in either arm of a selection or in a case.
A translator writes such loops as `for`, and must then work out which jumps it can leave unsaid."""

import loops


class Generator(loops.Generator):
    def __init__(self, seed):
        super().__init__(seed)
        self.depth = 0

    def block(self, counters):
        self.depth += 1
        statements = [self.statement(counters) for _ in range(self.pick(0, 0, 0, 1, 1, 2))]
        self.depth -= 1
        jump = self.pick(*[""] * 6, *["continue;"] * 4, "break;", "break;", "return;")
        return f"{{ {' '.join(statements)} {jump} }}"

    def selector(self, counters):
        """`mode` becomes a constant when the function is inlined."""
        return self.pick("mode", self.pick(*counters), *(self.value(counters) for _ in range(3)))

    def selection(self, counters):
        hint = self.pick("", "", "", "[[flatten]]", "[[dont_flatten]]")
        test = f"{self.selector(counters)} % 2u == 0u"
        test += self.pick("", "", "", f" {self.pick('&&', '||')} {self.read(counters)} % 2u == 0u")
        otherwise = f"else {self.block(counters)}" if self.pick(True, False) else ""
        return f"{hint} if ({test}) {self.block(counters)} {otherwise}"

    def switch(self, counters):
        labels = self.random.sample(["case 0u", "case 1u", "case 2u", "default"], self.pick(1, 2, 3))
        cases = " ".join(f"{label}: {self.block(counters)} {self.pick('break;', ';')}" for label in labels)
        return f"switch ({self.selector(counters)} % 4u) {{ {cases} }}"

    def statement(self, counters):
        """`trace` records the path that was taken."""
        step = f"trace = trace * 3u + {self.pick(*counters, *loops.VALUES, '1u')};"
        if self.random.random() < 0.7 - 0.3 * self.depth:
            construct = self.pick(self.selection, self.selection, self.selection, self.switch)(counters)
            return f"{construct} {self.pick(step, step, step, '')}"
        if not self.depth and len(counters) < 2 and self.pick(True, False, False, False):
            return self.loop(counters)
        return self.pick(step, f"{self.assignment(counters)};")

    def program(self):
        body = " ".join(self.loop([]) for _ in range(self.pick(1, 2)))
        calls = [f"work(a, b, c, trace, {self.random.randrange(4)}u);" for _ in range(self.pick(1, 1, 2))]
        return f"""#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data {{ uint data[8]; uvec2 pairs[8]; }};
void work(inout uint a, inout uint b, inout uint c, inout uint trace, uint mode) {{
    uint n = data[0] % 4u + 3u, table[8] = data, p = 1u, q = 2u, t;
    {body}
    c += 8u * p + q;
}}
void main() {{
    uint a = 1u, b = 2u, c = 3u, trace = 1u;
    {" ".join(calls)}
    pairs[0] = uvec2(a, b); pairs[1] = uvec2(c, trace);
}}
"""


def random_jumps(seed):
    return Generator(seed).program()
