"""naga's reader and validator, reached through wgpu in a child process, since it panics on some modules."""

import functools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from harness.config import vulkan_environment


@functools.cache
def _device():
    import wgpu
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    os.environ.update(vulkan_environment(), RUST_BACKTRACE="0")
    set_instance_extras(backends=["Vulkan"])
    adapter = wgpu.gpu.request_adapter_sync()
    wanted = {"shader-f16", "shader-int64", "texture-binding-array", "storage-resource-binding-array"}
    return adapter.request_device_sync(required_features=sorted(wanted & adapter.features))


def _try_module(module):
    import wgpu

    try:
        _device().create_shader_module(code=module)
    except wgpu.GPUError as error:
        return " ".join(str(error).split())
    return None


@functools.cache
def _child():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def complaint(module):
    """What naga has against the module, or None."""
    try:
        return _child().submit(_try_module, module).result()
    except BrokenProcessPool:
        _child.cache_clear()
        return "it panicked"
