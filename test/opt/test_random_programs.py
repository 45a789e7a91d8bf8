"""Random programs compute the same before and after the optimizer, and through SPIRV-Cross too.

SPV_LEGALIZE_SEEDS=FIRST:END runs other seeds than the quick set."""

import random
import re

import numpy as np
import pytest
from copies import random_copies
from flows import random_flow
from jumps import random_jumps
from loops import random_loops
from precisions import WORDS, random_precisions
from programs import INVOCATIONS, SLICE, random_program
from shaders import computed
from widths import random_widths

from harness import (
    Buffer,
    check_translation,
    compile_glsl,
    disassemble,
    is_valid,
    legalize,
    run,
    seeds,
    validate,
)
from harness.listing import Listing
from harness.rules import unconverted_floats
from harness.specializer import specialize

SEEDS = seeds(16)
INLINE = "--inline-entry-points-exhaustive"
OP_DECORATE, BINDING, ALIASED = 4 << 16 | 71, 33, 20


def with_aliased_bindings(module):
    """GLSL lets any two buffers alias, but glslang does not say so."""
    words = np.frombuffer(module, np.uint32).tolist()
    marked, at = words[:5], 5
    while at < len(words):
        instruction = words[at : at + (words[at] >> 16)]
        if instruction[0] == OP_DECORATE and instruction[2] == BINDING:
            marked += [OP_DECORATE - (1 << 16), instruction[1], ALIASED]
        marked += instruction
        at += len(instruction)
    return np.array(marked, np.uint32).tobytes()


def results(module, seed, spec=None):
    values = np.random.default_rng(seed).integers(0, 9, (2, INVOCATIONS * SLICE), np.uint32)
    first = Buffer(values[0])
    second = first if seed % 2 else Buffer(values[1])
    bindings = {0: first, 1: second, 2: np.zeros(1 + INVOCATIONS, np.uint32)}
    out = run(module, bindings, spec={0: seed % 5, 1: seed % 3 == 0} if spec is None else spec)
    return [out[binding].tolist() for binding in bindings]


def outputs_of(module, seed, env):
    yield legalize(module, env=env)
    yield legalize(module, "-O", env=env)
    # The third of these leaves phis for inlining to repair.
    ways = [[[INLINE]], [["-O", INLINE]], [["-O"], [INLINE], ["-O"]], [["-O", "--passes=none"]]]
    for flags in random.Random(seed).choice(ways):
        module = legalize(module, *flags, env=env)
    yield module


def check(module, seed, env, values_of, known_fault=None):
    def check_values(output):
        assert values_of(output) == expected

    expected = values_of(module)
    for output in set(outputs_of(module, seed, env)) - {module}:
        check_values(output)
        try:
            check_translation(module, output, env, check_values)
        except AssertionError as error:
            if not (known_fault and re.search(known_fault, str(error))):
                raise


@pytest.mark.parametrize("seed", sorted({*SEEDS, 32, 1260}))
def test_glsl(seed):
    env = ["vulkan1.0", "vulkan1.1", "vulkan1.3"][seed % 3]
    debug = [[], ["-g"], [], ["-gV"], []][seed % 5]
    module = with_aliased_bindings(compile_glsl(random_program(seed), "comp", env, *debug))
    if not is_valid(module, env):
        pytest.skip("glslang selects between structs before SPIR-V 1.4 allows it")
    check(module, seed, env, lambda each: results(each, seed))


@pytest.mark.parametrize("seed", sorted({*seeds(32), 107, 111}))
def test_loops(seed):
    words = np.random.default_rng(seed).integers(0, 99, 24).tolist()
    check(
        compile_glsl(random_loops(seed), "comp", "vulkan1.1"),
        seed,
        "vulkan1.1",
        lambda each: computed(each, words),
    )


@pytest.mark.parametrize("seed", seeds(24))
def test_jumps(seed):
    words = np.random.default_rng(seed).integers(0, 99, 24).tolist()
    module = compile_glsl(random_jumps(seed), "comp", "vulkan1.1")
    check(module, seed, "vulkan1.1", lambda each: computed(each, words))


@pytest.mark.parametrize("seed", sorted({*seeds(8), 24}))
def test_widths(seed):
    words = np.random.default_rng(seed).integers(0, 1 << 32, 24).tolist()
    module = compile_glsl(random_widths(seed), "comp", "vulkan1.2")
    check(module, seed, "vulkan1.2", lambda each: computed(each, words))


@pytest.mark.parametrize("seed", sorted({*SEEDS, 20128}))
def test_control_flow(seed):
    module = random_flow(seed)
    validate(module)
    words = np.random.default_rng(seed).integers(0, 1 << 32, 4).tolist()
    check(module, seed, "vulkan1.3", lambda each: computed(each, words))


@pytest.mark.parametrize("seed", seeds(24))
def test_copies(seed):
    def values_of(module):
        words = np.random.default_rng(seed).integers(0, 4, (7, 128), np.uint32)
        written = Buffer(words[3])
        read = written if seed % 3 else Buffer(words[2])
        many = [Buffer(each) for each in words[4:]]
        out = run(module, {0: words[0], 1: Buffer(words[1], uniform=True), 2: read, 3: written, 4: many})
        return out[0].tolist(), out[3].tolist()

    env = ["vulkan1.0", "vulkan1.3"][seed // 4 % 2]
    check(with_aliased_bindings(compile_glsl(random_copies(seed), "comp", env)), seed, env, values_of)


@pytest.mark.parametrize("seed", sorted({*seeds(8), 17}))
def test_precisions(seed):
    words = np.random.default_rng(seed).integers(0, 8, 2 * WORDS).astype(np.float32)
    env = ["vulkan1.1", "vulkan1.3"][seed % 2]
    module = compile_glsl(random_precisions(seed), "comp", env)
    if not is_valid(module, env):
        pytest.skip("glslang selects between structs before SPIR-V 1.4 allows it")

    def values_of(each):
        return run(each, {0: words})[0].tolist()

    # An old SPIRV-Cross fails on a phi of mixed precision: see docs/consumers.md.
    check(module, seed, env, values_of, known_fault=r"'[mh]p_copy_\w+_1_1' : undeclared")
    relaxed = legalize(module, "-O", "--relax-float-ops", env=env)
    assert values_of(relaxed) == values_of(module)
    assert not list(unconverted_floats(Listing(disassemble(relaxed, "--raw-id"))))


@pytest.mark.parametrize("seed", SEEDS)
def test_variants(seed):
    env = ["vulkan1.1", "vulkan1.3"][seed % 2]
    source = random_program(seed, conditions=["lever", "knob == 1u", "(knob & 2u) != 0u && !lever"])
    module = with_aliased_bindings(compile_glsl(source, "comp", env, *[[], ["-g"], ["-gV"]][seed % 3]))
    if not is_valid(module, env):
        pytest.skip("glslang selects between structs before SPIR-V 1.4 allows it")
    values = {0: np.uint32(seed % 5), 1: np.uint32(seed % 3 == 0)}
    expected = results(module, seed)
    for source in (module, legalize(module, "-O", env=env)):
        for options in ([], ["optimize"]):
            (variant,) = specialize(source, [values], f"target-env={env}", *options).variants
            assert results(variant, seed, spec={}) == expected
