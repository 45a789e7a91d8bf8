"""The child process of webgpu.py: one dispatch or draw through wgpu."""

import contextlib
import functools
import os
import re
import runpy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .config import ROOT, vulkan_environment
from .connection import DeviceError
from .resources import Buffer, Image, Sampler
from .vulkan import packed

LAYOUT = runpy.run_path(str(ROOT / "examples" / "webgpu" / "layout.py"))
SUFFIXES = {"": "unorm", "_snorm": "snorm", "ui": "uint", "i": "sint", "f": "float"}


class Stage(NamedTuple):
    module: bytes
    report: dict
    entry: str


@dataclass
class Job:
    stages: list[Stage]  # A compute shader, or a fragment and a vertex shader.
    bindings: dict  # By their place in the input.
    resources: list  # Whose contents come back, in this order.
    target: Image | None
    groups: tuple
    push: bytes
    spec: dict
    host_values: dict[str, int]


@functools.cache
def _device(more_features: tuple[str, ...] = ()) -> Any:
    """With the features that WebGPU standardizes."""
    os.environ.update(vulkan_environment(), RUST_BACKTRACE="0")
    os.environ.pop("VK_INSTANCE_LAYERS", None)  # They would judge wgpu, slowly.
    import wgpu
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    with contextlib.suppress(RuntimeError):  # It is set if there is another device.
        set_instance_extras(backends=["Vulkan"])
    adapter = wgpu.gpu.request_adapter_sync()
    return adapter.request_device_sync(
        required_features=sorted(adapter.features & {*wgpu.FeatureName, *more_features})
    )


@contextlib.contextmanager
def _reporting_errors() -> Iterator[None]:
    import wgpu

    try:
        yield
    except wgpu.GPUError as error:
        if "is lost" in str(error):
            _device.cache_clear()
        raise DeviceError(" ".join(str(error).split())) from None


def create_module(module: bytes, features: tuple[str, ...]) -> None:
    with _reporting_errors():
        _device(features).create_shader_module(code=module)


def _format_name(image: Image) -> str:
    channels, suffix = re.findall(r"([a-z]+\d+)(.*)", image.format)[0]
    return channels + SUFFIXES[suffix]


def _contents(resource: Any) -> np.ndarray:
    data = resource.data if isinstance(resource, Buffer | Image) else resource
    return data if isinstance(data, np.ndarray) else np.frombuffer(packed(data), np.uint8)


class Resources:
    """Makes each of a job's resources when a binding first asks for it."""

    def __init__(self, device: Any, job: Job) -> None:
        self.device, self.job = device, job
        self.made: dict[int, Any] = {}

    def buffer(self, data: bytes, least_size: int = 0) -> Any:
        size = max(least_size, len(data) + -len(data) % 4)
        return self.device.create_buffer_with_data(
            data=data.ljust(size, b"\0"), usage="STORAGE|UNIFORM|COPY_SRC"
        )

    def texture(self, image: Image, usage: str) -> Any:
        if id(image) in self.made:
            return self.made[id(image)]
        width, height, depth, layers = image.extent()
        self.made[id(image)] = texture = self.device.create_texture(
            size=(width, height, depth * layers),
            dimension=image.kind if image.kind in ("1d", "3d") else "2d",
            format=_format_name(image),
            mip_level_count=1 + len(image.mips),
            usage=f"{usage}|COPY_SRC|COPY_DST",
        )
        for level, data in enumerate([image.data, *image.mips]):
            part = Image(data, image.format, image.kind)
            self.device.queue.write_texture(
                {"texture": texture, "mip_level": level}, part.data, *self._region(part)
            )
        return texture

    @staticmethod
    def _region(image: Image) -> tuple[dict, tuple]:
        width, height, depth, layers = image.extent()
        layout = {
            "bytes_per_row": width * image.data.shape[-1] * image.data.itemsize,
            "rows_per_image": height,
        }
        return layout, (width, height, depth * layers)

    def sampler(self, sampler: Sampler, compares: bool) -> Any:
        address, texels = (
            "repeat" if sampler.repeat else "clamp-to-edge",
            "linear" if sampler.linear else "nearest",
        )
        modes = {f"address_mode_{axis}": address for axis in "uvw"}
        return self.device.create_sampler(
            mag_filter=texels, min_filter=texels, compare="less" if compares else None, **modes
        )

    def for_binding(self, binding: dict) -> Any:
        job, origin, kind = self.job, binding["input"], binding["kind"]
        if not origin:
            reports = [stage.report for stage in job.stages]
            return {"buffer": self.buffer(LAYOUT["host_buffer"](reports, job.push, job.host_values))}
        resource = job.bindings[origin["set"], origin["binding"]]
        resource = resource[origin["element"]] if isinstance(resource, list) else resource
        if kind == "sampler":
            return self.sampler(getattr(resource, "sampler", resource), binding["compares"])
        if kind.endswith("image"):
            texture = self.texture(
                resource, "STORAGE_BINDING" if kind == "storage-image" else "TEXTURE_BINDING"
            )
            return texture.create_view(dimension=binding["dimension"])
        if id(resource) not in self.made:
            self.made[id(resource)] = self.buffer(_contents(resource).tobytes(), binding["min_size"])
        return {"buffer": self.made[id(resource)]}

    def read(self, resource: Any) -> np.ndarray | None:
        if isinstance(resource, Sampler):
            return None
        like, made = _contents(resource), self.made.get(id(resource))
        if not made:
            return like
        if isinstance(resource, Image):
            data = self.device.queue.read_texture({"texture": made}, *self._region(resource))
        else:
            data = self.device.queue.read_buffer(made)
        return np.frombuffer(bytes(data)[: like.nbytes], like.dtype).reshape(like.shape).copy()


def _record(device: Any, job: Job, resources: Resources) -> Any:
    layout, groups = LAYOUT["create_groups"](
        device, [stage.report for stage in job.stages], resources.for_binding
    )
    first, *vertex = (
        {"module": device.create_shader_module(code=stage.module), "entry_point": stage.entry}
        for stage in job.stages
    )
    first["constants"] = {str(number): float(value) for number, value in job.spec.items()}
    encoder = device.create_command_encoder()
    if job.target:
        target = resources.texture(job.target, "RENDER_ATTACHMENT")
        fragment = first | {"targets": [{"format": target.format}]}
        pipeline = device.create_render_pipeline(layout=layout, vertex=vertex[0], fragment=fragment)
        color = {"view": target.create_view(), "load_op": "load", "store_op": "store"}
        commands = encoder.begin_render_pass(color_attachments=[color])
    else:
        pipeline = device.create_compute_pipeline(layout=layout, compute=first)
        commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    for number, group in enumerate(groups):
        commands.set_bind_group(number, group)
    if job.target:
        commands.draw(3 * job.groups[0])
    else:
        commands.dispatch_workgroups(*job.groups)
    commands.end()
    return encoder.finish()


def execute(job: Job) -> list[np.ndarray | None]:
    with _reporting_errors():
        device = _device()
        resources = Resources(device, job)
        device.queue.submit([_record(device, job, resources)])
        return [resources.read(each) for each in job.resources]
