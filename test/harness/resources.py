"""What a shader can be given. Each of these only describes; vulkan.py makes it on the device."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Format(NamedTuple):
    number: int  # VkFormat
    dtype: type
    channels: int


def _family(suffix: str, dtype: type, bits: int, numbers: tuple[int, int, int]) -> dict[str, Format]:
    return {f"{c}{bits}{suffix}": Format(n, dtype, len(c)) for c, n in zip(("r", "rg", "rgba"), numbers)}


FORMATS = {
    **_family("", np.uint8, 8, (9, 16, 37)),
    **_family("_snorm", np.int8, 8, (10, 17, 38)),
    **_family("ui", np.uint8, 8, (13, 20, 41)),
    **_family("i", np.int8, 8, (14, 21, 42)),
    **_family("", np.uint16, 16, (70, 77, 91)),
    **_family("ui", np.uint16, 16, (74, 81, 95)),
    **_family("i", np.int16, 16, (75, 82, 96)),
    **_family("f", np.float16, 16, (76, 83, 97)),
    **_family("ui", np.uint32, 32, (98, 101, 107)),
    **_family("i", np.int32, 32, (99, 102, 108)),
    **_family("f", np.float32, 32, (100, 103, 109)),
    "r64ui": Format(110, np.uint64, 1),
    "r64i": Format(111, np.int64, 1),
    "depth16": Format(124, np.uint16, 1),
}
"""By their names in GLSL."""

VIEW_TYPES = ["1d", "2d", "3d", "cube", "1d-array", "2d-array", "cube-array"]
"""In the order of VkImageViewType."""


@dataclass(eq=False)
class Buffer:
    """A storage or uniform buffer. One object bound twice is one piece of memory.

    `data` is an array, bytes, or a list of arrays, numpy scalars and Addresses that are packed in turn."""

    data: Any
    uniform: bool = False


@dataclass(eq=False)
class Address:
    """Eight bytes that hold a buffer's device address, among push constants or a Buffer's data."""

    buffer: Buffer
    offset: int = 0


@dataclass(eq=False)
class TexelBuffer:
    data: Any
    format: str
    uniform: bool = False


@dataclass(eq=False)
class Sampler:
    linear: bool = False
    repeat: bool = False
    compares: bool = False  # Passes where the reference is less than the texel.


@dataclass(eq=False)
class Image:
    """A storage image, unless `sampled` (a texture) or it has a `sampler` (a combined image sampler).

    The axes of `data` are [layer or z], [y], x, [sample], channel, as far as `kind` has them.
    The channel axis is always there, and a cube's faces are layers. `mips` holds the levels after the first."""

    data: Any
    format: str
    kind: str = "2d"
    samples: int = 1
    sampled: bool = False
    sampler: Sampler | None = None
    mips: list = field(default_factory=list)

    def __post_init__(self) -> None:
        self.data = np.asarray(self.data, FORMATS[self.format].dtype)
        axes = {"1d": 2, "1d-array": 3, "2d": 3}.get(self.kind, 4) + (self.samples > 1)
        if self.data.ndim != axes or self.data.shape[-1] != FORMATS[self.format].channels:
            raise ValueError(f"a {self.kind} {self.format} image has {axes} axes, the last for its channels")

    def extent(self) -> tuple[int, int, int, int]:
        """Width, height, depth and layers."""
        width, *rest = reversed(self.data.shape[: -2 if self.samples > 1 else -1])
        height = 1 if self.kind.startswith("1d") else rest.pop(0)
        last = rest[0] if rest else 1
        return (width, height, last, 1) if self.kind == "3d" else (width, height, 1, last)


def descriptor_type(resource: object) -> int:
    """Its VkDescriptorType."""
    if isinstance(resource, Sampler):
        return 0
    if isinstance(resource, Image):
        return 1 if resource.sampler else 2 if resource.sampled else 3
    if isinstance(resource, TexelBuffer):
        return 4 if resource.uniform else 5
    return 6 if isinstance(resource, Buffer) and resource.uniform else 7
