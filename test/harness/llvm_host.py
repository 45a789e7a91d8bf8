"""LLVM as a judge: a kernel goes through `llvm-spirv -r` and LLVM's optimizer, and runs on the host.

One work-item runs `run(global int *, local int *)`, with the same input as on PoCL."""

import re
import shutil
import tempfile
from pathlib import Path

from .tools import assemble, disassemble, output_of

HAS_LLVM = bool(shutil.which("clang-15") and shutil.which("llvm-spirv-15"))
HOST = Path(__file__).with_name("llvm_host.c")


def to_llvm(module: bytes) -> bytes:
    """Bitcode. llvm-spirv runs LLVM's verifier on it."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(module)
        return output_of("llvm-spirv-15", "-r", file.name, "-o", "-")


def with_own_nulls(module: bytes) -> bytes:
    """Gives local and private memory a null that is not address 0, as a GPU may. For a module without Generic."""
    text = disassemble(module, "--raw-id")
    types = re.findall(r"(%\d+) = OpTypePointer (?:Workgroup|Function)", text)
    wide = re.search(r"(%\d+) = OpTypeInt 64 0\n", text)
    first = re.search(r" *%\d+ = OpType", text)
    assert wide and first
    ones = f"{wide[0]}%ones = OpConstant {wide[1]} 0xffffffffffffffff\n"
    text = text[: first.start()] + ones + text[first.start() :].replace(wide[0], "")
    text = re.sub(
        rf"OpConstantNull ({'|'.join(types)})\n", r"OpSpecConstantOp \1 ConvertUToPtr %ones\n", text
    )
    return assemble(text, f"spv1.{module[5]}")


def run_on_host(module: bytes) -> list[int]:
    """What the global buffer holds afterwards."""
    optimize = ["clang-15", "-target", "spir64", "-O2", "-w", "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-"]
    code = output_of(*optimize, input=to_llvm(module)).decode()
    code = re.sub(r"(?m)^target .*|\bspir_(func|kernel) ", "", code)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "kernel")
        output_of("clang-15", "-w", HOST, "-x", "ir", "-", "-o", program, input=code)
        return [int(word) for word in output_of(program).split()]
