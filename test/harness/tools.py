"""Our tools and Khronos's, as functions. A module is `bytes`; a failure is an AssertionError."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .config import SPV_COOPVEC_MATRIX, SPV_LEGALIZE, program
from .rules import broken_rules, has_subject

DEFAULT_ENV = "vulkan1.3"
MAGIC = b"\x03\x02\x23\x07"
KEPT_INPUTS = os.environ.get("SPV_LEGALIZE_KEEP_INPUTS")
"""A folder for each binary module that a test pipes to the tool, to seed the fuzzers."""


class ToolError(AssertionError):
    pass


def execute(*command: object, input: bytes | str = b"", **options: Any) -> subprocess.CompletedProcess:
    """Runs a command, whatever its exit status. Its stdout is bytes and its stderr is text."""
    data = input.encode() if isinstance(input, str) else input
    if KEPT_INPUTS and command[0] == SPV_LEGALIZE and data.startswith(MAGIC):
        (Path(KEPT_INPUTS) / f"{hashlib.sha1(data).hexdigest()}.spv").write_bytes(data)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
    done = subprocess.run([str(word) for word in command], input=data, check=False, **options)
    done.stderr = (done.stderr or b"").decode(errors="replace")
    return done


def output_of(*command: object, input: bytes | str = b"", **options: Any) -> bytes:
    """Runs a command that must succeed, and returns its stdout."""
    done = execute(*command, input=input, **options)
    if done.returncode != 0:
        said = done.stderr + (done.stdout or b"").decode(errors="replace")
        raise ToolError(f"{' '.join(done.args)} exited with {done.returncode}:\n{said}")
    return done.stdout


def spv_legalize(*args: object, **options: Any) -> subprocess.CompletedProcess:
    return execute(SPV_LEGALIZE, *args, **options)


def spv_coopvec_matrix(*args: object, **options: Any) -> subprocess.CompletedProcess:
    return execute(SPV_COOPVEC_MATRIX, *args, **options)


def _target(env: str | None) -> list[str]:
    return [f"--target-env={env}"] if env else []


def legalize(module: bytes | str, *flags: str, env: str | None = DEFAULT_ENV) -> bytes:
    """Legalizes a binary or assembly text, and holds the output to rules.py. `env=None` passes no --target-env."""
    output = output_of(SPV_LEGALIZE, *_target(env), *flags, "-", "-o", "-", input=module)
    if not {"--compact-ids", "--canonicalize-ids", "--upgrade-memory-model", "--relax-float-ops"} & set(
        flags
    ):
        check_rules(module, output)
    return output


def _listing(module: bytes | str) -> str | None:
    """None for what spirv-dis cannot read."""
    is_binary = isinstance(module, bytes) and module[:4] in (MAGIC, MAGIC[::-1])
    if not is_binary:
        module = execute(program("spirv-as"), "-", "-o", "-", input=module).stdout
    done = execute(program("spirv-dis"), "--raw-id", "-", input=module)
    return None if done.returncode else done.stdout.decode(errors="replace")


def check_rules(module: bytes | str, output: bytes) -> None:
    if (
        module != output
        and (before := _listing(module))
        and has_subject(before)
        and (after := _listing(output))
    ):
        faults = broken_rules(before, after)
        assert not faults, "\n".join([*faults, after])


def refusal(module: bytes | str, *flags: str, env: str | None = DEFAULT_ENV) -> str:
    """The diagnostic for a module that must be refused."""
    done = spv_legalize(*_target(env), *flags, "-", "-o", "-", input=module)
    if done.returncode != 1 or done.stdout or "error: " not in done.stderr:
        raise ToolError(f"expected a diagnostic and exit 1, but got exit {done.returncode}:\n{done.stderr}")
    return done.stderr


def assemble(text: str | bytes, env: str = DEFAULT_ENV, *flags: str) -> bytes:
    return output_of(program("spirv-as"), "--target-env", env, *flags, "-", "-o", "-", input=text)


def disassemble(module: bytes, *flags: str) -> str:
    return output_of(program("spirv-dis"), *flags, "-", input=module).decode(errors="replace")


def validate(module: bytes, env: str = DEFAULT_ENV, *flags: str) -> None:
    output_of(program("spirv-val"), "--target-env", env, *flags, "-", input=module)


def is_valid(module: bytes, env: str = DEFAULT_ENV, *flags: str) -> bool:
    return execute(program("spirv-val"), "--target-env", env, *flags, "-", input=module).returncode == 0


def compile_glsl(source: str, stage: str = "comp", env: str = DEFAULT_ENV, *flags: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"shader.{stage}").write_text(source)
        command = [program("glslang"), "--quiet", "--target-env", env, *flags, f"shader.{stage}"]
        output_of(*command, "-o", "shader.spv", cwd=folder)
        return Path(folder, "shader.spv").read_bytes()
