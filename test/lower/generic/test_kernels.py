"""Kernels from clang and llvm-spirv give the same results on PoCL before and after."""

import functools
import re

import pytest
from kernel_tools import HERE, compile_kernel, needs_compiler
from random_kernels import check_seed

from harness import disassemble, is_valid, legalize, validate

pytestmark = needs_compiler
LEVELS = ("-O0", "-O2")
AVOID = "--avoid=GenericPointer"


@functools.cache
def compiled(name, *flags, **options):
    return compile_kernel((HERE / "sources" / f"{name}.cl").read_text(), *flags, **options)


def legalized(module, *flags, env="opencl2.2"):
    output = legalize(module, *flags, env=env)
    validate(output, env)
    assert legalize(output, *flags, env=env) == output
    return output


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", ["calls", "aggregates", "chosen", "builtins"])
def test_generic_pointers_become_concrete(device, name, level):
    module = compiled(name, level)
    output = legalized(module, AVOID)
    assert "Generic" in disassemble(module)
    assert "Generic" not in disassemble(output)
    assert ("OpSwitch" in disassemble(output)) == (name == "chosen")
    assert device.run(output) == device.run(module)


def test_cpp_for_opencl(device):
    module = compiled("classes", "-cl-std=clc++", "-O1")
    output = legalized(module, AVOID)
    assert "Generic" not in disassemble(output)
    assert device.run(output) == device.run(module)


@pytest.mark.parametrize(("name", "level"), [("calls", "-O2"), ("chosen", "-O0")])
def test_exports_and_choices_stay_generic_where_the_target_has_it(device, name, level):
    module = compiled(name, level)
    output = legalized(module)
    assert "OpTypePointer Generic" in disassemble(output)
    assert device.run(output) == device.run(module)


@pytest.mark.parametrize("level", LEVELS)
def test_queries_follow_the_specification(device, level):
    # PoCL has one address space and answers yes to each of these, so the input is no reference.
    data = device.run(legalized(compiled("queries", level), AVOID))
    assert data[:12] == [10250] * 4 + [50, 200, 10000, 10000] + [211, 212] * 2


@pytest.mark.parametrize("target", ["spir", "spir64"])
@pytest.mark.parametrize("name", ["calls", "aggregates", "chosen", "queries"])
def test_a_2_0_kernel_is_valid_for_opencl_1_2(name, target):
    legalized(compiled(name, "-O0", target=target, version="1.0"), env="opencl1.2")


@pytest.mark.parametrize("flags", [(), (AVOID,)])
def test_clones_keep_debug_information(device, flags):
    # The validator refuses llvm-spirv's debug information as it is.
    module = compiled("calls", "-O0", "-g")
    output = legalize(module, "--skip-validation", *flags, env="opencl2.2")
    before, after = disassemble(module), disassemble(output)
    assert set(re.findall(r"OpLine \S+ (\d+)", after)) == set(re.findall(r"OpLine \S+ (\d+)", before))
    assert after.count(" DebugFunction ") > before.count(" DebugFunction ")
    assert after.count(" DebugDeclare ") > before.count(" DebugDeclare ")
    if flags:
        assert device.run(output) == device.run(compiled("calls", "-O0"))


@pytest.mark.parametrize("flags", [("-O2",), ("-O2", "-g")])
@pytest.mark.parametrize("name", ["aggregates", "chosen"])
def test_llvm_spirv_slips_are_mended(name, flags):
    module = compiled(name, *flags, version="1.4")
    assert not is_valid(module, "spv1.4")
    legalized(module, "--strip-debug", AVOID, env="spv1.4")


@pytest.mark.parametrize("mode", ["auto", "keep", "strip", "undef", "insert"])
def test_lifetime_modes(device, mode):
    module = compiled("locals", "-O2")
    assert re.search(r"OpLifetimeStart \S+ [1-9]", disassemble(module))
    output = legalized(module, f"--lifetime={mode}")
    sizes = set(re.findall(r"OpLifetime\w+ \S+ (\d+)", disassemble(output)))
    assert sizes == (set() if mode in ("strip", "undef") else {"0"})
    assert device.run(output) == device.run(module)


@pytest.mark.parametrize("name", ["locals", "chosen"])
def test_inserted_markers_keep_results(device, name):
    module = compiled(name, "-O0")
    output = legalized(module, "--lifetime=insert", AVOID)
    assert "OpLifetime" not in disassemble(module)
    assert "OpLifetimeStart" in disassemble(output)
    assert device.run(output) == device.run(module)


@pytest.mark.parametrize("seed", range(4))
def test_random_kernels(device, seed):
    check_seed(device, seed)
