"""An atomic minimum or maximum through a pointer cast keeps its signedness, for a translator too."""

import re

import numpy as np
import pytest

from harness import Image, assemble, compile_glsl, disassemble, legalize, run
from harness.marks import needs_spirv_cross
from harness.translator import translated

LANES = 256
OTHER = {"int": "uint", "uint": "int"}
DTYPES = {"int": np.int32, "uint": np.uint32}
EXTREMES = {"Min": np.min, "Max": np.max}


def with_casts(source, stage="comp"):
    """Each minimum and maximum of the GLSL goes through a cast to the other signedness."""

    def through_cast(match):
        result, extreme, real, pointer, scope_and_semantics, value = match.groups()
        view = OTHER[real]
        return f"""{result}_pointer = OpBitcast %to_{view} {pointer}
        {result}_value = OpBitcast %{view} {value}
        {result}_old = OpAtomic{"S" if view == "int" else "U"}{extreme} %{view} {result}_pointer {scope_and_semantics} {result}_value
        {result} = OpBitcast %{real} {result}_old"""

    text = disassemble(compile_glsl(source, stage))
    text, count = re.subn(
        r"(%\w+) = OpAtomic[SU](Min|Max) %(\w+) (%\w+) (%\w+ %\w+) (%\w+)", through_cast, text
    )
    assert count
    pointers = "".join(f"%to_{name} = OpTypePointer StorageBuffer %{name}\n" for name in OTHER)
    return assemble(text.replace("%main = OpFunction", pointers + "%main = OpFunction"))


def contending(real, extreme):
    """All invocations offer their number to one word, and keep what they found there."""
    return f"""#version 460
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B {{ {real} word; {real} numbers[]; }};
    void main() {{
        uint i = gl_GlobalInvocationID.x;
        numbers[i] = atomic{extreme}(word, numbers[i]);
    }}"""


def check_contention(output, real, extreme):
    """One atomic after another: each finds the word's first value or a better offer, and the best stays."""
    offers = np.random.default_rng(1).integers(0, 1 << 32, LANES, np.uint32).view(DTYPES[OTHER[real]])
    first = np.sort(offers)[LANES // 2]
    word, *found = run(output, {0: np.array([first, *offers])}, LANES // 64)[0]
    best_of = EXTREMES[extreme]
    assert word == best_of(offers)
    assert first in found
    assert all(each in offers and best_of([each, first]) == each for each in found)
    assert {best_of(pair) for pair in zip(found, offers, strict=True)} | {first} == {*found, word}


@pytest.mark.parametrize("flags", [[], ["-O"], ["--target-env=webgpu"]])
@pytest.mark.parametrize("extreme", EXTREMES)
@pytest.mark.parametrize("real", OTHER)
def test_values(real, extreme, flags):
    check_contention(legalize(with_casts(contending(real, extreme)), *flags), real, extreme)


@needs_spirv_cross
@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize("extreme", EXTREMES)
@pytest.mark.parametrize("real", OTHER)
def test_values_through_spirv_cross(real, extreme, flags):
    output = legalize(with_casts(contending(real, extreme)), *flags)
    check_contention(translated(output, "vulkan1.3"), real, extreme)


@needs_spirv_cross
@pytest.mark.parametrize("flags", [[], ["-O"]])
@pytest.mark.parametrize(
    "statement",
    [
        "for (int i = 0; i < 3; i++) atomicMin(word, numbers[i]);",
        "for (int i = 0; i < 3; atomicMin(word, numbers[i++])) {}",
        "int i = 0; while (atomicMin(word, numbers[i]) != numbers[i] && i < 2) i++;",
        "int i = 0; do {} while (atomicMin(word, numbers[i++]) != 0 && i < 3);",
    ],
)
def test_in_each_part_of_a_loop(statement, flags):
    source = f"""#version 460
    layout(binding = 0) buffer B {{ uint word; uint numbers[]; }};
    void main() {{ {statement} }}"""
    output = translated(legalize(with_casts(source), *flags), "vulkan1.3")
    assert run(output, {0: np.array([9, 4, -7, 2], np.int32)})[0][0] == -7


def test_ordering_is_kept():
    source = """#version 460
    #pragma use_vulkan_memory_model
    #extension GL_KHR_memory_scope_semantics : require
    layout(binding = 0) buffer B { uint word, number; };
    void main() {
        atomicMax(word, number, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                  gl_SemanticsAcquireRelease | gl_SemanticsVolatile);
    }"""
    output = legalize(with_casts(source))
    assert re.search(
        r"OpAtomicCompareExchange %uint %\w+ %int_5 %uint_32840 %uint_32768", disassemble(output)
    )
    assert run(output, {0: np.array([-3, 2], np.int32)})[0][0] == 2


def test_a_fragment_shader_looks_out_for_helper_invocations():
    """Their atomics return anything, so they must not retry."""
    source = """#version 460
    layout(binding = 0) buffer B { uint word; };
    layout(location = 0) out vec4 colour;
    void main() { colour = vec4(atomicMin(word, uint(2 - int(gl_FragCoord.x)))); }"""
    output = legalize(with_casts(source, "frag"), "-O")
    assert "OpLoad %bool %gl_HelperInvocation" in disassemble(output)
    results = run(output, {0: np.array([9], np.int32)}, target=Image(np.zeros((3, 5, 4)), "rgba32f"))
    assert results[0][0] == -2
