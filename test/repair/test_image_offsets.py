"""Image offsets that are constant only indirectly give the texels that moving the coordinate gives.

GLSL cannot say such an offset. So a shader stores it in `wanted` and uses a constant, and the assembly is
then changed to use what was stored."""

import re

import numpy as np
import pytest
from copy_programs import body, compiled, copy_program, in_ssa_form

from harness import Image, Sampler, assemble, disassemble, is_valid, legalize, refusal, run

ENV = "vulkan1.1"
SHADER = """#version 450
layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Push {{ int seed; }};
layout(constant_id = 0) const int special = 1;
layout(location = 0) out vec4 color;
ivec2 wanted, wanted_four[4];
int choice;
#define T ivec2
#define AT (ivec2(gl_FragCoord.xy) + 6)
#define UV(o) ((vec2(AT + (o)) + 0.625) / 16.0)
#define USE(o) (wanted = (o), {use})
{code}
void main() {{ choice = seed + int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y); run(); color = sum; }}
"""
LOOKUPS = {  # With a stand-in for the offset, and with the coordinate moved.
    "implicit": ("textureOffset(picture, UV(0), ivec2(7))", "textureLod(picture, UV(wanted), 0)"),
    "explicit": ("textureLodOffset(picture, UV(0), 0, ivec2(7))", "textureLod(picture, UV(wanted), 0)"),
    "gradient": (
        "textureGradOffset(picture, UV(0), vec2(0), vec2(0), ivec2(7))",
        "textureLod(picture, UV(wanted), 0)",
    ),
    "fetch": ("texelFetchOffset(picture, AT, 0, ivec2(7))", "texelFetch(picture, AT + wanted, 0)"),
    "gather": ("textureGatherOffset(picture, UV(0), ivec2(7))", "textureGather(picture, UV(wanted))"),
    "gather four": (
        "(wanted_four = T[4](wanted, T(1), wanted.yx, T(0)),"
        " textureGatherOffsets(picture, UV(0), T[4](T(7), T(7), T(7), T(7))))",
        "vec4(textureGather(picture, UV(wanted)).w, textureGather(picture, UV(1)).w,"
        " textureGather(picture, UV(wanted.yx)).w, textureGather(picture, UV(0)).w)",
    ),
}


def illegal(code, lookup, operand="ConstOffset"):
    lines, wanted = [], None
    for line in disassemble(compiled(SHADER.format(code=code, use=LOOKUPS[lookup][0]), "frag", ENV)).split(
        "\n"
    ):
        if found := re.search(r"OpStore %wanted\w* (%\w+)", line):
            wanted = found[1]
        if "ConstOffset" in line:
            line = f"{line.rsplit(maxsplit=1)[0].replace('ConstOffset', operand)} {wanted}"
        lines.append(line)
    capability = "OpCapability ImageGatherExtended\n" * (operand == "Offset")
    return assemble(capability + "\n".join(lines), ENV)


def draw(module, **options):
    texels = np.random.default_rng(1).random((16, 16, 4))
    target = Image(np.zeros((4, 4, 4)), "rgba32f")
    return run(module, {0: Image(texels, "rgba32f", sampler=Sampler())}, push=[0], target=target, **options)[
        target
    ]


def check(code, lookup, *flags, module=None, **options):
    """Returns the output's assembly."""
    output = legalize(module or illegal(code, lookup), *flags, env=ENV)
    assert legalize(output, *flags, env=ENV) == output
    expected = draw(compiled(SHADER.format(code=code, use=LOOKUPS[lookup][1]), "frag", ENV), **options)
    np.testing.assert_allclose(draw(output, **options), expected, rtol=1e-5)
    return disassemble(output)


@pytest.mark.parametrize(
    ("code", "count"),
    [
        pytest.param(body("T o = T(1, -2); sum = USE(o);"), 1, id="local"),
        pytest.param(body("T o = T(1); sum = USE(o); o.y = 3; sum += USE(o);"), 2, id="overwritten"),
        pytest.param(body("vec2 o = vec2(1, -2); sum = USE(-T(o) * 2 + 1);"), 1, id="arithmetic"),
        pytest.param(
            body("sum = USE(same(T(1))) + USE(same(T(2)));", "T same(T x) { return x; }"), 2, id="results"
        ),
        pytest.param(
            body("sum = tap(T(1, 0)) - tap(T(0, 2));", "vec4 tap(T o) { return USE(o); }"), 2, id="callers"
        ),
        pytest.param(
            body("for (int y = -1; y <= 1; y++) for (int x = 0; 2 > x; x++) sum = 2 * sum + USE(T(x, y));"),
            6,
            id="loops",
        ),
        pytest.param(body("int i = 3; do sum = 2 * sum + USE(T(i, 0)); while (--i > 0);"), 3, id="do-while"),
        pytest.param(body("T t[3] = T[](T(1, 0), T(2), T(0, -3)); sum = USE(t[choice % 3]);"), 3, id="table"),
    ],
)
@pytest.mark.parametrize("form", [lambda module: module, in_ssa_form], ids=["memory", "ssa"])
def test_there_is_one_sample_for_each_value(code, count, form):
    text = check(code, "implicit", module=form(illegal(code, "implicit", "Offset")))
    assert text.count("ConstOffset") == count
    assert "OpSwitch" not in text, "a sample with derivatives moved under a branch"
    assert "ImageGatherExtended" not in text


CHOSEN = body("sum = USE((choice & 1) != 0 ? T(1, 2) : T(-3, 0));")
UNKNOWN = body("sum = USE(T(choice % 5, -(choice % 3)));")


@pytest.mark.parametrize("lookup", ["explicit", "gradient", "gather"])
def test_without_derivatives_only_the_chosen_sample_is_taken(lookup):
    assert "OpSwitch" in check(CHOSEN, lookup)


def test_a_specialization_constant_stays_one():
    text = check(body("int x = special; sum = USE(T(x, 2));"), "explicit", spec={0: -3})
    assert "OpSpecConstantComposite" in text


def test_a_fetch_adds_any_offset_to_its_coordinate():
    assert "Offset %" not in check(UNKNOWN, "fetch")


def test_a_gather_takes_a_run_time_offset_only_with_leave():
    assert "--allow=ImageGatherExtended" in refusal(illegal(UNKNOWN, "gather"), env=ENV)
    assert re.search(r"OpImageGather .* Offset %", check(UNKNOWN, "gather", "--allow=ImageGatherExtended"))


@pytest.mark.parametrize(("code", "gathers"), [(body("T o = T(2, -1); sum = USE(o);"), 1), (UNKNOWN, 4)])
def test_four_offsets(code, gathers):
    assert check(code, "gather four").count("OpImageGather ") == gathers


@pytest.mark.parametrize("code", [UNKNOWN, body("for (int i = 0; i < seed; i++) sum += USE(T(i));")])
def test_an_offset_that_may_be_anything_is_refused(code):
    message = refusal(illegal(code, "explicit"), env=ENV)
    assert "the offset must be a constant" in message
    assert "OpImageSampleExplicitLod" in message


def test_a_run_time_offset_stays_where_the_target_has_them():
    module = illegal(UNKNOWN, "explicit", "Offset")
    assert is_valid(module, "spv1.3")
    assert legalize(module, "--passes=address-space", env=None) == module
    module = illegal(CHOSEN, "explicit", "Offset")
    assert legalize(module, "--allow-offset-texture-operand", "--passes=address-space", env=ENV) == module


@pytest.mark.parametrize("seed", range(4))
def test_random_copies(seed):
    code = copy_program(seed, ["T(1, -2)", "T(0, 3)", "T(-2, 0)"])
    module = illegal(code, "explicit")
    check(code, "explicit", module=in_ssa_form(module) if seed % 2 else module)
