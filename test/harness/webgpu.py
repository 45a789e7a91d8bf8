"""Takes a Vulkan shader through the webgpu profile, and runs it through wgpu, whose translator is naga.

`run_on_webgpu` takes the arguments of `run`. It finds each resource's new place in the report alone, with the
example's layout.py. wgpu lives in a child process, since naga panics on some modules."""

import functools
import json
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from . import wgpu_device
from .connection import TIMEOUT_SECONDS, DeviceError
from .resources import Image
from .tools import ToolError, compile_glsl, spv_legalize
from .vulkan import FULL_SCREEN, Results, packed
from .wgpu_device import Job, Stage


def to_webgpu(module: bytes | str, *flags: str, entry: str = "main") -> Stage:
    done = spv_legalize("--target-env=webgpu", "--report=json", *flags, "-", "-o", "-", input=module)
    if done.returncode:
        raise ToolError(f"the webgpu profile exited with {done.returncode}:\n{done.stderr}")
    return Stage(done.stdout, json.loads(done.stderr.splitlines()[-1]), entry)


@functools.cache
def _child() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _in_child(function: Callable, *arguments: Any) -> Any:
    try:
        return _child().submit(function, *arguments).result(TIMEOUT_SECONDS)
    except BrokenProcessPool:
        _child.cache_clear()
        raise DeviceError("it panicked") from None


def naga_complaint(module: bytes, features: Sequence[str] = ()) -> str | None:
    """What naga has against the module, on a device that has those of wgpu's own features too."""
    try:
        _in_child(wgpu_device.create_module, module, tuple(features))
    except DeviceError as error:
        return str(error)
    return None


@functools.cache
def _full_screen() -> bytes:
    return compile_glsl(FULL_SCREEN, "vert")


def run_on_webgpu(
    module: bytes | str,
    bindings: dict | None = None,
    groups: int | tuple = 1,
    push: Any = b"",
    *,
    flags: Sequence[str] = (),
    spec: dict | None = None,
    entry: str = "main",
    target: Image | None = None,
    vertex: bytes | None = None,
    host_values: dict[str, int] | None = None,
) -> Results:
    keyed = {key if isinstance(key, tuple) else (0, key): value for key, value in (bindings or {}).items()}
    stages = [to_webgpu(module, *flags, entry=entry)]
    if target:
        stages.append(to_webgpu(vertex or _full_screen(), "--flip-vertex-y", *flags))
    listed = [each for value in keyed.values() for each in (value if isinstance(value, list) else [value])]
    resources = list({id(each): each for each in [*listed, target] if each is not None}.values())
    counts = (*(groups if isinstance(groups, tuple) else (groups,)), 1, 1)[:3]
    job = Job(stages, keyed, resources, target, counts, packed(push), spec or {}, host_values or {})
    contents = _in_child(wgpu_device.execute, job)
    return Results(keyed, {id(resource): data for resource, data in zip(resources, contents)})
