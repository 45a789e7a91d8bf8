"""Kernels give the same results on PoCL after -O and after inlining."""

import pytest
from kernel_tools import HERE, compile_kernel, needs_compiler

from harness import disassemble, legalize

pytestmark = needs_compiler
UNOPTIMIZED = ("-O1", "-Xclang", "-disable-llvm-passes")  # -O0 would mark every function DontInline.


@pytest.mark.parametrize(
    ("name", "flags"),
    [("aggregates", []), ("calls", []), ("locals", []), ("jumps", ["--inline-entry-points-exhaustive"])],
)
def test_optimizing_keeps_results(device, name, flags):
    module = compile_kernel((HERE / "sources" / f"{name}.cl").read_text(), *UNOPTIMIZED)
    output = legalize(module, "-O", *flags, env="opencl2.2")
    assert disassemble(output).count("OpLoad") < disassemble(module).count("OpLoad")
    assert device.run(output) == device.run(module)
