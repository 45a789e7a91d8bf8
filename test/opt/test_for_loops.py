"""A counted loop with a break stays a `for`, the only loop that GLSL ES 1.00 has, and computes the same."""

import re

import numpy as np
import pytest

from harness import Image, compile_glsl, legalize, output_of, run
from harness.marks import needs_spirv_cross
from harness.translator import SPIRV_CROSS

ENV = "vulkan1.0"
BODIES = [
    "s += w[i]; if (s > x) break;",
    "if (s > x) break; s += w[i];",
    "s += w[i]; if (s > x) { t = float(i); break; } t += s;",
    "if (w[i] > x) break; if (w[i] < 2.0) continue; s += w[i]; t = s * t + 1.0;",
    "float old = s; s = t + w[i]; t = old; if (s > x) break;",
    "for (int j = 0; j < 3; j++) { s += w[j]; if (s > x) break; } t += s; if (t > 20.0) break;",
]


def shader(body):
    source = f"""#version 310 es
    precision highp float;
    layout(push_constant) uniform Push {{ float x; float w[6]; }};
    layout(location = 0) out vec4 color;
    void main() {{
        float s = 0.0, t = 1.0;
        for (int i = 0; i < 6; i++) {{ {body} }}
        color = vec4(s, t, 0.0, 0.0);
    }}"""
    return compile_glsl(source, "frag", ENV)


def drawn(module, x):
    target = Image(np.zeros((1, 1, 4)), "rgba32f")
    return run(module, {}, push=[np.array([x, 3, 1, 4, 1, 5, 9], np.float32)], target=target)[target].tolist()


@pytest.mark.parametrize("body", BODIES)
def test_values(body):
    module = shader(body)
    output = legalize(module, "-O", env=ENV)
    for x in (-1, 3.5, 8.5, 100):
        assert drawn(output, x) == drawn(module, x)


@needs_spirv_cross
@pytest.mark.parametrize("body", BODIES)
def test_the_head_has_only_the_counter(body):
    output = legalize(shader(body), "-O", env=ENV)
    source = output_of(SPIRV_CROSS, "--es", "--version", "100", "-", input=output).decode()
    heads = re.findall(r"(?:for|while) \(.*", source)
    assert len(heads) == 1 + body.count("for")
    for head in heads:
        assert re.fullmatch(r"for \(mediump int (\w+) = 0; \1 < \d; \1\+\+\)", head), source
