"""A GLSL ubershader: each of 16 specialization constants chooses one of the variants of a stage."""

import random

STAGES, STEPS = 16, 12
FORMS = [
    "fma({a}, {b}, vec4({c}))",
    "mix({a}, {b}.yzwx, {c})",
    "max({a} * {c}, {b}.wzyx)",
    "clamp({a} - {b} * {c}, -4.0, 4.0)",
    "{a} * dot({b}, vec4({c})) * 0.1",
    "fract({a} + table[{i}])",
    "({a}.x > {c} ? {b} : {a}.zwxy)",
]


def variant(rng: random.Random) -> str:
    def step() -> str:
        form = rng.choice(FORMS).format(
            a=rng.choice("uvw"), b=rng.choice("uvw"), c=f"{rng.uniform(0.1, 0.9):.2f}", i=rng.randrange(64)
        )
        return f"{rng.choice('uvw')} = {form};"

    return " ".join(step() for _ in range(STEPS))


def ubershader(variants: int = 24) -> str:
    rng = random.Random(1)
    lines = [
        "#version 450\nlayout(local_size_x = 64) in;",
        "layout(binding = 0) buffer Data { vec4 data[]; };",
        "layout(binding = 1) uniform Table { vec4 table[64]; };",
        *(f"layout(constant_id = {stage}) const uint MODE{stage} = 0u;" for stage in range(STAGES)),
        "void main() { vec4 u = data[gl_GlobalInvocationID.x], v = u.yzwx, w = u.wzyx;",
    ]
    for stage in range(STAGES):
        lines.append(f"uint mode{stage} = MODE{stage}; switch (mode{stage} & 31u) {{")
        lines += [
            f"case {case}u: {variant(rng)} if ((mode{stage} & 32u) != 0u) {{ {variant(rng)} }} break;"
            for case in range(variants)
        ]
        lines.append("}")
    return "\n".join([*lines, "data[gl_GlobalInvocationID.x] = u + v + w; }"])
