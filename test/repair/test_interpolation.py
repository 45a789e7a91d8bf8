"""Interpolating a copy of an input gives what copying the interpolated input gives.

GLSL cannot interpolate a copy, so a shader says `pow`, and the assembly is then changed."""

import functools
import re

import numpy as np
import pytest
from copy_programs import body, compiled, copy_program, in_ssa_form

from harness import Image, assemble, disassemble, legalize, refusal, run, spv_legalize

VERTEX = """#version 450
layout(location = 0) out vec2 one;
layout(location = 1) out vec4 two;
layout(location = 2) out vec2 list[3];
void main() {
    vec2 p = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(p * 2.0 - 1.0, 0.0, 1.0);
    one = p; two = vec4(p.y * 3, p.x * -5, p.x + p.y, 7 * p.x - p.y);
    list = vec2[3](p * 11, p.yx * 13, p * -17);
}"""
SHADER = """#version 450
layout(location = 0) in vec2 one;
layout(location = 1) in vec4 two;
layout(location = 2) in vec2 list[3];
layout(location = 0) out vec4 color;
int choice;
#define T vec2
#define WHERE vec2(0.25, -0.375)
{macros}
{code}
void main() {{ choice = int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y); run(); color = sum; }}
"""
LATE = "#define IN(x) x\n#define USE(x) pow(x, WHERE).xyxy"
EARLY = "#define IN(x) interpolateAtOffset(x, WHERE)\n#define USE(x) (x).xyxy"


def illegal(code, by_pointer=False):
    """The operand is a value, or as DXC has it a pointer to a local copy."""
    text = disassemble(compiled(SHADER.format(macros=LATE, code=code), "frag"))
    if by_pointer:
        text = re.sub(r"(%\w+) = OpLoad %v2float (%\w+)\n(.* Pow) \1 ", r"\3 \2 ", text)
    return assemble("OpCapability InterpolationFunction\n" + text.replace(" Pow ", " InterpolateAtOffset "))


@functools.cache
def draw(module):
    target = Image(np.zeros((4, 4, 4)), "rgba32f")
    return run(module, target=target, vertex=compiled(VERTEX, "vert"))[target]


@functools.cache
def expected(code):
    return draw(compiled(SHADER.format(macros=EARLY, code=code), "frag"))


def check(code, module):
    output = legalize(module)
    assert legalize(output) == output
    np.testing.assert_allclose(draw(output), expected(code), rtol=1e-4, atol=1e-4)
    return disassemble(output)


AT = "vec4 at(T x) { return USE(x); }"
COPIED = "T copy[3] = T[](IN(list[0]), IN(list[1]), IN(list[2]));"


@pytest.mark.parametrize(
    ("code", "count"),
    [
        pytest.param(body("T copy = IN(one); sum = USE(copy);"), 1, id="local"),
        pytest.param(body("T copy = IN(two).wx; sum = USE(copy);"), 1, id="swizzle"),
        pytest.param(body("T copy = IN(one); copy.x = IN(two).z; sum = USE(copy);"), 2, id="two inputs"),
        pytest.param(
            body(
                "S s = S(1, IN(one)); sum = USE(get(s));",
                "struct S { int n; T x; }; T get(S s) { return s.x; }",
            ),
            1,
            id="struct and result",
        ),
        pytest.param(
            body("set(); sum = USE(kept);", "T kept; void set() { kept = IN(list[1]); }"), 1, id="private"
        ),
        pytest.param(
            body("sum = at(IN(one)) - 2 * at(IN(list[2])) + 4 * at(IN(one));", AT),
            2,
            id="a clone for each input",
        ),
        pytest.param(body(f"{COPIED} sum = USE(copy[choice % 3]);"), 3, id="run-time index"),
        pytest.param(
            body(f"{COPIED} sum = at(copy[choice % 3]) - at(IN(one));", AT), 4, id="index in a caller"
        ),
    ],
)
@pytest.mark.parametrize("by_pointer", [False, True], ids=["value", "pointer"])
def test_the_input_is_interpolated(code, count, by_pointer):
    assert check(code, illegal(code, by_pointer)).count("InterpolateAtOffset") == count


def test_clones_follow_the_inputs_and_not_the_call_tree():
    functions = "vec4 f0(T a, T b) { return USE(a); }"
    functions += "".join(f"vec4 f{i + 1}(T a, T b) {{ return f{i}(a, b) - f{i}(b, a); }}" for i in range(24))
    module = illegal(body("sum = f24(one, list[0]);", functions))
    assert disassemble(legalize(module)).count("OpFunctionEnd") <= 2 * 25 + 2
    assert "--max-clones" in refusal(module, "--max-clones=4")


@pytest.mark.parametrize(
    ("statements", "why"),
    [
        ("T copy = one * 2; sum = USE(copy);", "is computed"),
        ("T copy = one; copy.y += 1; sum = USE(copy);", "is computed"),
        ("T copy = one; modf(list[0], copy); sum = USE(copy);", "is computed"),
        ("T copy = one; copy.y = 1; sum = USE(copy);", "is a constant"),
        ("T copy = one; if (choice > 3) copy = list[0]; sum = USE(copy);", "depends on the path"),
        (
            "T copy = one; for (int i = 0; i < 2; i++) { sum += USE(copy); copy = two.xy; }",
            "depends on the path",
        ),
        ("T copy[2] = T[](one, one); copy[choice & 1] = list[0]; sum = USE(copy[0]);", "depends on the path"),
    ],
)
def test_what_is_not_plainly_an_input_is_refused(statements, why):
    assert why in refusal(illegal(body(statements), by_pointer=True))


def check_random_copies(seed):
    """Says whether the program was accepted. Some store at run-time indices, and must be refused."""
    code = copy_program(seed, ["IN(one)", "IN(two).zx", "IN(list[1])"], branches=False)
    module = illegal(code, by_pointer=seed % 3 == 0)
    module = in_ssa_form(module) if seed % 3 == 1 else module
    done = spv_legalize("-", "-o", "-", input=module)
    if done.returncode:
        assert "depends on the path" in done.stderr
    else:
        check(code, module)
    return not done.returncode


def test_random_copies():
    assert sum(map(check_random_copies, range(6))) >= 2
