"""Random kernels give the same values through `llvm-spirv -r` and LLVM's optimizer, before and after.

SPV_LEGALIZE_SEEDS=FIRST:END runs other seeds than the quick set."""

import memory_kernels
import pytest
import random_kernels
from kernel_tools import compile_kernel, needs_compiler

from harness import legalize, seeds, spv_legalize
from harness.llvm_host import run_on_host, with_own_nulls

pytestmark = needs_compiler
LEVELS = [["-O1", "-Xclang", "-disable-llvm-passes"], ["-O2"], ["-O0"], ["-O1"]]


def check(source, seed):
    try:
        module = compile_kernel(source, *LEVELS[seed % 4], "-fno-strict-aliasing", "-w")
    except AssertionError as error:
        if "freeze" not in str(error).lower():
            raise
        module = compile_kernel(
            source, "-O0", "-w"
        )  # llvm-spirv 15 cannot translate what clang's optimizer made.
    expected = run_on_host(module)
    for flags in ([], ["-O"], ["--passes=lifetime"], ["--lifetime=insert", *["-O"] * (seed // 4 % 2)]):
        assert run_on_host(legalize(module, *flags, env="opencl2.2")) == expected, flags
    done = spv_legalize("--avoid=GenericPointer", *["-O"] * (seed // 8 % 2), "-", "-o", "-", input=module)
    if done.returncode == 0:
        assert run_on_host(with_own_nulls(done.stdout)) == expected
    else:
        assert "cannot be inferred" in done.stderr, done.stderr


@pytest.mark.parametrize("seed", seeds(12))
def test_memory(seed):
    check(memory_kernels.Generator(seed).kernel(), seed)


@pytest.mark.parametrize("seed", seeds(4))
def test_generic_pointers(seed):
    check(random_kernels.Generator(seed).kernel(), seed)
