"""Compiles OpenCL C as users do, and runs modules on PoCL."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import output_of, program
from harness.llvm_host import HAS_LLVM

HERE = Path(__file__).parent
needs_compiler = pytest.mark.skipif(not HAS_LLVM, reason="needs clang-15 and llvm-spirv-15")


def compile_kernel(source, *flags, target="spir64", version="1.2"):
    command = ["clang-15", "-cl-std=CL2.0", "-target", target, *flags, "-emit-llvm", "-c", "-x", "cl"]
    bitcode = output_of(*command, "-", "-o", "-", input=source)
    return output_of("llvm-spirv-15", f"--spirv-max-version={version}", "-", "-o", "-", input=bitcode)


class Device:
    """A process that runs opencl_runner.py. A module is run once, however often it is asked for."""

    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.results = {}
        self.process = subprocess.Popen(
            [program("opencl-python"), HERE / "opencl_runner.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "POCL_CACHE_DIR": self.folder.name, "PYOPENCL_NO_CACHE": "1"},
        )
        return self

    def __exit__(self, *_):
        self.process.communicate()
        self.folder.cleanup()

    def run(self, module):
        if module not in self.results:
            path = Path(self.folder.name, "module.spv")
            path.write_bytes(module)
            print(path, file=self.process.stdin, flush=True)
            self.results[module] = json.loads(self.process.stdout.readline())
        assert isinstance(self.results[module], list), self.results[module]
        return self.results[module]
