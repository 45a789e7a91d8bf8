"""Runs the test device under our Vulkan layer, and calls the converter commands of VK_NV_cooperative_vector."""

import contextlib
import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .config import BUILD, SETTINGS, vulkan_environment
from .connection import Command, Connection, use_device
from .tools import output_of

NAME = "VK_LAYER_SPVL_cooperative_vector"
VALIDATION = "VK_LAYER_KHRONOS_validation"


@functools.cache
def _driver_has_extension() -> bool:
    with contextlib.closing(Connection()) as connection:
        return "VK_NV_cooperative_vector" in connection.extensions


def layer_environment(*below: str, **settings: object) -> dict[str, str]:
    """The loader orders the layers of VK_INSTANCE_LAYERS as it finds them, so ours is first on the path too."""
    if _driver_has_extension():
        settings = {"force": 1, **settings}
    folders = [str(BUILD / "layer"), vulkan_environment()["VK_ADD_LAYER_PATH"]]
    environment = {
        "VK_ADD_LAYER_PATH": os.pathsep.join(folders),
        "VK_INSTANCE_LAYERS": os.pathsep.join([NAME, *below]),
    }
    if (
        "address" in SETTINGS["sanitize"]
    ):  # The layer is built with it, and the programs that load it are not.
        environment["LD_PRELOAD"] = (
            output_of(SETTINGS["compiler"], "-print-file-name=libasan.so").decode().strip()
        )
        environment["ASAN_OPTIONS"] = "detect_leaks=0"
    return environment | {
        f"VK_SPVL_COOPERATIVE_VECTOR_{name.upper()}": str(value) for name, value in settings.items()
    }


@contextlib.contextmanager
def under_layer(*below: str, **settings: object) -> Iterator[Connection]:
    with (
        contextlib.closing(Connection(layer_environment(*below, **settings))) as connection,
        use_device(connection),
    ):
        yield connection


@dataclass
class Matrix:
    buffer: Any
    """A resource of the session, or None."""
    type: int
    layout: int
    stride: int = 0
    size: int | None = None
    """By default the buffer's."""


def conversion(session: Any, shape: tuple[int, int], source: Matrix, target: Matrix) -> list[int]:
    fields = [*shape]
    for each in (source, target):
        handle, size = (0, 0) if each.buffer is None else (session.handle(each.buffer), each.buffer.nbytes)
        fields += [handle, size if each.size is None else each.size, each.type, each.layout, each.stride]
    return fields


def convert_on_host(session: Any, shape: tuple[int, int], source: Matrix, target: Matrix) -> tuple[int, int]:
    """The VkResult, and the size."""
    result, size = session.call(
        Command.CONVERT_ON_HOST, *conversion(session, shape, source, target), reply="nn"
    )
    return result, size


def convert_on_device(session: Any, shape: tuple[int, int], source: Matrix, target: Matrix) -> None:
    session.call(Command.CONVERT_ON_DEVICE, 1, *conversion(session, shape, source, target), reply="n")
