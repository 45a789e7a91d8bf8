"""Runs shaders on a Vulkan device.

    out = run(module, {0: inputs, 1: np.zeros(64, np.uint32)}, groups=2)
    assert (out[1] == expected).all()

A key is a binding of set 0, or (set, binding). A value is an array (a storage buffer), one of
resources.py, or a list of them for a descriptor array. The arrays passed in are never changed."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .connection import Command, device
from .resources import FORMATS, VIEW_TYPES, Address, Buffer, Image, Sampler, TexelBuffer, descriptor_type
from .tools import compile_glsl

SAMPLED, STORAGE, ATTACHMENT = 4, 8, 16  # VkImageUsageFlagBits

FULL_SCREEN = """#version 450
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}"""

COPY_SAMPLES = """#version 450
layout(binding = 0, {format}) uniform {prefix}image2DMS{array} image;
layout(binding = 1) buffer Texels {{ {prefix}vec4 texels[]; }};
layout(push_constant) uniform Push {{ int samples; bool to_image; }};
void main() {{
    ivec3 p = ivec3(gl_WorkGroupID), size = ivec3(gl_NumWorkGroups);
    for (int s = 0; s < samples; s++) {{
        int i = ((p.z * size.y + p.y) * size.x + p.x) * samples + s;
        if (to_image) imageStore(image, p.{axes}, s, texels[i]);
        else texels[i] = imageLoad(image, p.{axes}, s);
    }}
}}"""

_helper_shader = functools.cache(compile_glsl)


def _constant_bytes(value: Any) -> bytes:
    """A Python bool, int or float takes four bytes; a numpy scalar has its own size."""
    if isinstance(value, np.generic):
        return value.tobytes()
    return (np.float32(value) if isinstance(value, float) else np.uint32(value & 0xFFFFFFFF)).tobytes()


def packed(data: Any, address_of: Callable[[Address], int] | None = None) -> bytes:
    """The bytes of a Buffer's data."""
    if isinstance(data, list):
        return b"".join(packed(part, address_of) for part in data)
    if isinstance(data, Address):
        assert address_of, "only a Vulkan device has addresses"
        return np.uint64(address_of(data)).tobytes()
    if isinstance(data, (bytes, bytearray)):
        return bytes(data)
    return data.tobytes() if isinstance(data, np.ndarray) else _constant_bytes(data)


class Results:
    """Contents after a run, by binding or by the resource itself, shaped and typed as they went in."""

    def __init__(self, bindings: dict, contents: dict[int, np.ndarray]) -> None:
        self._bindings, self._contents = bindings, contents

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, (int, tuple)):
            key = self._bindings[key if isinstance(key, tuple) else (0, key)]
        return [self[each] for each in key] if isinstance(key, list) else self._contents[id(key)]


class Session:
    """Resources that live on the device until the `with` ends, and are shared by its pipelines."""

    def __init__(self) -> None:
        self._device = device()
        self.call = self._device.call
        self._objects: list[int] = []
        self._handles: dict[int, int] = {}
        self._addresses: dict[int, int] = {}
        self._resources: dict[int, Any] = {}
        self._templates: dict[int, np.ndarray] = {}

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        while self._objects and self._device.alive:
            self.call(Command.DESTROY, self._objects.pop())

    def pipeline(self, module: bytes, bindings: dict | None = None, **options: Any) -> "Pipeline":
        return Pipeline(self, module, bindings or {}, **options)

    def create(self, command: int, *fields: int | bytes, reply: str = "n") -> list:
        values = self.call(command, *fields, reply=reply)
        self._objects.append(values[0])
        return values

    def pack(self, data: Any) -> bytes:
        return packed(data, self._address_of)

    def _address_of(self, address: Address) -> int:
        self.handle(address.buffer)
        return self._addresses[id(address.buffer)] + address.offset

    def handle(self, resource: Any, usage: int = 0) -> int:
        """Makes and fills the resource when it is first seen."""
        key = id(resource)
        if key not in self._handles:
            self._resources[key] = resource
            if isinstance(resource, Sampler):
                mode = 0 if resource.repeat else 2  # VkSamplerAddressMode: repeat, or clamp to the edge
                (self._handles[key],) = self.create(Command.SAMPLER, resource.linear, mode, resource.compares)
            elif isinstance(resource, Image):
                self._create_image(resource, usage)
            else:
                self._create_buffer(resource)
        return self._handles[key]

    def write(self, resource: Any, data: Any) -> None:
        """Replaces the contents of a buffer or of a single-sampled image."""
        self.call(Command.WRITE, self.handle(resource), 0, self.pack(data))

    def read(self, resource: Any) -> np.ndarray:
        handle = self.handle(resource)
        like = self._templates[id(resource)]
        if isinstance(resource, Image) and resource.samples > 1:
            return self._copy_samples(resource, to_image=False)
        (data,) = self.call(Command.READ, handle, like.nbytes, reply="b")
        return np.frombuffer(data, like.dtype).reshape(like.shape).copy()

    def read_all(self) -> dict[int, np.ndarray]:
        return {key: self.read(self._resources[key]) for key in list(self._templates)}

    def _create_buffer(self, resource: Any) -> None:
        key, data, texel_format = id(resource), resource, 0
        if isinstance(resource, TexelBuffer):
            texel_format, dtype, _ = FORMATS[resource.format]
            data = np.asarray(resource.data, dtype)
        elif isinstance(resource, Buffer):
            data = resource.data
        if not isinstance(data, np.ndarray):
            data = np.frombuffer(self.pack(data), np.uint8)
        size = max(4, data.nbytes + -data.nbytes % 4)
        self._handles[key], self._addresses[key] = self.create(Command.BUFFER, size, texel_format, reply="nn")
        self._templates[key] = data
        self.write(resource, data.tobytes().ljust(size, b"\0"))

    def _create_image(self, image: Image, usage: int) -> None:
        number, dtype, _ = FORMATS[image.format]
        usage = usage or (SAMPLED if image.sampled or image.sampler else STORAGE)
        usage |= STORAGE if image.samples > 1 else 0
        shape = (*image.extent(), 1 + len(image.mips), image.samples)
        (handle,) = self.create(Command.IMAGE, VIEW_TYPES.index(image.kind), number, usage, *shape)
        self._handles[id(image)], self._templates[id(image)] = handle, image.data
        if image.samples > 1:
            self._copy_samples(image, to_image=True)
            return
        for level, data in enumerate([image.data, *image.mips]):
            self.call(Command.WRITE, handle, level, np.asarray(data, dtype).tobytes())

    def _copy_samples(self, image: Image, to_image: bool) -> np.ndarray:
        """Vulkan cannot copy between a buffer and a multisampled image, so a shader does."""
        prefix = "u" if image.format.endswith("ui") else "i" if image.format.endswith("i") else ""
        array, axes = ("Array", "xyz") if image.kind == "2d-array" else ("", "xy")
        shader = _helper_shader(
            COPY_SAMPLES.format(format=image.format, prefix=prefix, array=array, axes=axes)
        )
        channels = image.data.shape[-1]
        texels = np.zeros((*image.data.shape[:-1], 4), f"{prefix or 'f'}4")
        texels[..., :channels] = image.data
        as_storage = Image(image.data, image.format, image.kind, image.samples)
        self._handles[id(as_storage)] = self.handle(image)
        self._resources[id(as_storage)] = as_storage
        width, height, _, layers = image.extent()
        copy = self.pipeline(shader, {0: as_storage, 1: texels})
        copy.execute((width, height, layers), push=[image.samples, to_image])
        return self.read(texels)[..., :channels].astype(image.data.dtype)


class Pipeline:
    """A compute shader, or with a `target` a fragment shader, with its bindings.

    `spec` maps specialization ids to values. `creation_seconds` is the driver's time in making it;
    lavapipe leaves most of its compiling to the first `execute`."""

    def __init__(
        self,
        session: Session,
        module: bytes,
        bindings: dict,
        *,
        spec: dict | None = None,
        entry: str = "main",
        target: Image | None = None,
        vertex: bytes | None = None,
    ) -> None:
        self._session = session
        self.bindings = {
            key if isinstance(key, tuple) else (0, key): value for key, value in bindings.items()
        }
        layout: list[int] = [len(self.bindings)]
        descriptors: list[int] = []
        for key, value in self.bindings.items():
            resources = value if isinstance(value, list) else [value]
            layout += [*key, descriptor_type(resources[0]), len(resources)]
            for each in resources:
                sampler = each.sampler if isinstance(each, Image) else None
                descriptors += [session.handle(each), session.handle(sampler) if sampler else 0]

        constants = {number: _constant_bytes(value) for number, value in (spec or {}).items()}
        sizes = [field for number, value in constants.items() for field in (number, len(value))]
        self._target = session.handle(target, ATTACHMENT) if target else 0
        stages = [module, entry.encode()]
        if target:
            stages += [vertex or _helper_shader(FULL_SCREEN, "vert"), b"main"]
        specialization: list[int | bytes] = [len(constants), *sizes, b"".join(constants.values())]
        self._handle, taken = session.create(
            Command.PIPELINE, *layout, *descriptors, *specialization, self._target, *stages, reply="nn"
        )
        self.creation_seconds: float = taken / 1e9

    def execute(
        self, groups: int | tuple = 1, push: Any = b"", conversions: Sequence[list[int]] = ()
    ) -> float:
        """Dispatches or draws once, and returns the seconds from submission to the end.

        `conversions` are from layer.py, and come between binding and the dispatch."""
        counts = (*(groups if isinstance(groups, tuple) else (groups,)), 1, 1)[:3]
        data = self._session.pack(push)
        data += bytes(-len(data) % 4)
        converting = [len(conversions), *(field for each in conversions for field in each)]
        (taken,) = self._session.call(
            Command.EXECUTE, self._handle, self._target, data, *counts, *converting, reply="n"
        )
        return taken / 1e9


def run(
    module: bytes, bindings: dict | None = None, groups: int | tuple = 1, push: Any = b"", **options: Any
) -> Results:
    """Runs a shader once. `push` is packed like a Buffer's data; `options` are Pipeline's.

    With `target=Image(...)` it is a fragment shader, drawn over one triangle that fills the target and
    has `vec2 uv` at location 0; `vertex=` gives another vertex shader, and `groups` its number of triangles."""
    with Session() as session:
        pipeline = session.pipeline(module, bindings, **options)
        pipeline.execute(groups, push)
        return Results(pipeline.bindings, session.read_all())
