"""The random programs of other tests, and every case that states values, compute the same on WebGPU.

SPV_LEGALIZE_SEEDS=FIRST:END runs other seeds than the quick set."""

import re
import sys

import numpy as np
import pytest
from both_ways import check_same, words

from harness import ROOT, Buffer, ToolError, assemble, compile_glsl, is_valid, legalize, seeds
from harness.case import Case
from harness.webgpu import run_on_webgpu, to_webgpu

sys.path += [str(ROOT / "test" / "opt"), str(ROOT / "test" / "pointer")]
from copies import random_copies  # noqa: E402
from flows import random_flow  # noqa: E402
from loops import random_loops  # noqa: E402
from pointer_check import descriptors, resource  # noqa: E402
from pointer_generator import generate  # noqa: E402
from programs import INVOCATIONS, SLICE, random_program  # noqa: E402

NO_FORM = "error: (WebGPU has no|naga 29 cannot)"


@pytest.mark.parametrize("seed", seeds(12))
def test_glsl(seed):
    env = ["vulkan1.1", "vulkan1.3"][seed % 2]
    module = compile_glsl(random_program(seed), "comp", env, *[[], ["-g"], ["-gV"]][seed % 3])
    if not is_valid(module, env):
        pytest.skip("glslang selects between structs before SPIR-V 1.4 allows it")
    first, second = words((2, INVOCATIONS * SLICE), seed, 9)
    bindings = {0: first, 1: second, 2: np.full(1 + INVOCATIONS, 77, np.uint32)}
    check_same(module, bindings, spec={0: seed % 5, 1: seed % 3 == 0})


@pytest.mark.parametrize("seed", seeds(12))
def test_loops(seed):
    check_same(compile_glsl(random_loops(seed)), {0: words(24, seed, 99)})


@pytest.mark.parametrize("seed", seeds(24))
def test_control_flow(seed):
    check_same(random_flow(seed), {0: words(4, seed)})


@pytest.mark.parametrize("seed", seeds(8))
def test_copies(seed):
    data = list(words((7, 128), seed, 4))
    module = compile_glsl(random_copies(seed), "comp", ["vulkan1.0", "vulkan1.3"][seed % 2])
    check_same(module, {0: data[0], 1: Buffer(data[1], uniform=True), 2: data[2], 3: data[3], 4: data[4:]})


@pytest.mark.parametrize("seed", seeds(12))
def test_pointers(seed):
    program = generate(seed)
    module, flags = assemble(program.text(), program.env), ["--array-binding-stride=64"]
    try:
        to_webgpu(module, *flags)
    except ToolError as error:
        assert re.search(NO_FORM, str(error))
        return
    bound = [each for each in program.globals if each.binding is not None]
    bindings = {v.binding: [resource(v, *each) for each in descriptors(v, v.contents)] for v in bound}
    lowered = legalize(module, "--avoid=VariablePointers", env=program.env)
    for (push,) in program.pushes:
        check_same(module, bindings, push=list(push), flags=flags, on_vulkan=lowered)


def cases():
    for path in sorted((ROOT / "test" / "spv").glob("**/*.spvasm")):
        case = Case(path)
        if case.outputs:
            yield pytest.param(case, id=f"{path.parent.name}/{path.stem}")


@pytest.mark.parametrize("case", list(cases()))
def test_a_case_is_refused_by_name_or_gives_its_values(case):
    module = legalize(case.module(), *case.variants[0].flags, env=case.env)
    try:
        frozen = to_webgpu(module).report["frozen_constants"]
    except ToolError as error:
        assert re.search(NO_FORM, str(error))
        return
    flags = [
        f"--spec-const={each['id']}={case.spec[each['id']]}" for each in frozen if each["id"] in case.spec
    ]
    spec = {
        number: value for number, value in case.spec.items() if all(number != each["id"] for each in frozen)
    }
    results = run_on_webgpu(
        module, case.inputs, case.groups, case.push, flags=flags, spec=spec, entry=case.entry
    )
    case.compare(results, "WebGPU")
