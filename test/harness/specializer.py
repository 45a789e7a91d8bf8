"""spvl_module_create and spvl_specialize, through specializer.c."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .config import BUILD
from .tools import output_of


@dataclass(frozen=True)
class Specialized:
    reading_seconds: float
    seconds: list[float]
    variants: list[bytes]


def specialize(module: bytes, variants: Sequence[dict[int, np.generic]], *options: str) -> Specialized:
    """Each variant maps a SpecId to its value. An option is a name, or NAME=VALUE."""
    blobs = [module]
    for values in variants:
        entries, data = b"", b""
        for constant, value in values.items():
            entries += struct.pack("IIN", constant, len(data), value.nbytes)
            data += value.tobytes()
        blobs += [entries, data]
    request = b"".join(struct.pack("N", len(blob)) + blob for blob in blobs)
    reply = memoryview(output_of(BUILD / "test" / "specializer", *options, input=request))
    seconds, modules = [], []
    while reply:
        nanoseconds, size = struct.unpack_from("QQ", reply)
        seconds.append(nanoseconds / 1e9)
        modules.append(bytes(reply[16 : 16 + size]))
        reply = reply[16 + size :]
    return Specialized(seconds[0], seconds[1:], modules[1:])
