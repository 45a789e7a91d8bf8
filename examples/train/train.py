"""Fits a small network to a picture and renders it, all by lowered cooperative-vector shaders.

Run it as: scripts/python examples/train/train.py
With --extension it lowers nothing, and needs a device with VK_NV_cooperative_vector, or our layer."""

import argparse
import itertools
import struct
import zlib
from pathlib import Path

import numpy as np

from harness import SPV_COOPVEC_MATRIX, Session, compile_glsl, device, legalize, output_of, run
from harness.layer import Matrix, convert_on_device, convert_on_host

SIDE = 128
SHAPES = [(32, 32), (32, 32), (3, 32)]
BATCH = 256
Format = tuple[str, str]
ROWS, TRAINING, INFERENCING = (
    ("row-major", "f32"),
    ("training-optimal", "f32"),
    ("inferencing-optimal", "f16"),
)


def compiled(name: str) -> bytes:
    here = Path(__file__).parent
    return compile_glsl((here / "network.glsl").read_text() + (here / name).read_text())


class Lowering:
    """What an application does that uses spv-legalize as a build step."""

    def __init__(self, allowed: str) -> None:
        self.allowed = allowed

    def shader(self, name: str) -> bytes:
        return legalize(compiled(name), f"--allow={self.allowed}")

    def convert(self, data: bytes, shape: tuple[int, int], source: Format, target: Format) -> bytes:
        description = (
            "--rows",
            shape[0],
            "--columns",
            shape[1],
            "--from",
            ":".join(source),
            "--to",
            ":".join(target),
        )
        return output_of(SPV_COOPVEC_MATRIX, *description, "-", "-o", "-", input=data)


class Extension:
    """What one does that uses the extension."""

    def shader(self, name: str) -> bytes:
        return compiled(name)

    def convert(self, data: bytes, shape: tuple[int, int], source: Format, target: Format) -> bytes:
        layouts = {"row-major": 0, "inferencing-optimal": 2, "training-optimal": 3}
        given, wanted = (
            Matrix(None, ["f16", "f32"].index(number), layouts[layout], 4 * shape[1])
            for layout, number in (source, target)
        )
        with Session() as session:
            _, size = convert_on_host(session, shape, given, wanted)
            given.buffer, wanted.buffer = np.frombuffer(data, np.uint8), np.zeros(size, np.uint8)
            convert_on_device(session, shape, given, wanted)
            return session.read(wanted.buffer).tobytes()


def join(parts: list[bytes]) -> tuple[np.ndarray, list[int]]:
    """Three matrices and three biases in one buffer, and where each starts. All sizes keep the next aligned."""
    return np.frombuffer(b"".join(parts), np.uint8), [0, *itertools.accumulate(map(len, parts[:-1]))]


def sunset() -> np.ndarray:
    """The picture to learn, as RGBA."""
    y, x = (np.mgrid[:SIDE, :SIDE][..., None] + 0.5) / SIDE
    picture = np.array([0.15, 0.2, 0.55]) + y * np.array([1.2, 0.55, -0.4])
    layers = [
        (0.14 - np.hypot(x - 0.62, y - 0.42), (1, 0.93, 0.6)),
        (y - 0.55 - 0.07 * np.sin(9 * x) - 0.025 * np.sin(23 * x), (0.42, 0.22, 0.42)),
        (y - 0.68 - 0.06 * np.sin(6 * x + 2), (0.2, 0.14, 0.32)),
        (
            y - 0.82,
            np.array([0.1, 0.3, 0.5]) + 0.4 * np.exp(-60 * (x - 0.62) ** 2) * (1 + np.sin(45 * y)) / 2,
        ),
    ]
    for distance, colour in layers:
        picture = picture + (colour - picture) * np.clip(distance * SIDE / 2 + 0.5, 0, 1)
    return np.dstack([np.clip(picture, 0, 1), np.ones((SIDE, SIDE))]).astype(np.float32)


def train(way: Lowering | Extension, picture: np.ndarray, steps: int) -> list[bytes]:
    """Returns the three matrices and the three biases."""
    rng = np.random.default_rng(0)
    initial = [(rng.standard_normal(shape) * shape[1] ** -0.5).astype(np.float32) for shape in SHAPES]
    matrices = [way.convert(each.tobytes(), shape, ROWS, TRAINING) for each, shape in zip(initial, SHAPES)]
    weights, offsets = join(matrices + [bytes(4 * 32)] * 3)
    gradients, moments = np.zeros_like(weights), np.zeros(2 * len(weights), np.uint8)
    with Session() as session:
        backward = session.pipeline(way.shader("gradients.comp"), {0: weights, 1: gradients, 2: picture})
        update = session.pipeline(way.shader("adam.comp"), {0: weights, 1: gradients, 2: moments})
        for step in range(steps):
            push = [*offsets, step, 0.012 * (1 - step / steps)]
            backward.execute(BATCH // 64, push)
            update.execute(len(weights) // (4 * 64) + 1, push)
        return [part.tobytes() for part in np.split(session.read(weights), offsets[1:])]


def render(way: Lowering | Extension, parts: list[bytes]) -> np.ndarray:
    matrices = [way.convert(each, shape, TRAINING, INFERENCING) for each, shape in zip(parts, SHAPES)]
    biases = [np.frombuffer(each, np.float32).astype(np.float16).tobytes() for each in parts[3:]]
    weights, offsets = join(matrices + biases)
    bindings = {0: weights, 1: np.zeros((SIDE, SIDE, 4), np.float32)}
    return np.clip(run(way.shader("render.comp"), bindings, SIDE * SIDE // 64, [*offsets, 0, 0.0])[1], 0, 1)


def png(picture: np.ndarray) -> bytes:
    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = b"".join(b"\0" + row.tobytes() for row in np.rint(picture[..., :3] * 255).astype(np.uint8))
    header = struct.pack(">IIBBBBB", picture.shape[1], picture.shape[0], 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=8000, help=f"batches of {BATCH} pixels")
    parser.add_argument(
        "--out-dir", type=Path, default=Path("build/train"), help="for trained.png and psnr.txt"
    )
    parser.add_argument(
        "--extension", action="store_true", help="use VK_NV_cooperative_vector, and lower nothing"
    )
    parser.add_argument("--allow", help="capabilities for lowered shaders, in place of what suits the device")
    arguments = parser.parse_args()
    arguments.out_dir.mkdir(parents=True, exist_ok=True)

    has_float_atomics = "VK_EXT_shader_atomic_float" in device().extensions
    allowed = arguments.allow or "GroupNonUniformArithmetic" + ",AtomicFloat32AddEXT" * has_float_atomics
    wanted = sunset()
    way = Extension() if arguments.extension else Lowering(allowed)
    learned = render(way, train(way, wanted, arguments.steps))
    psnr = -10 * np.log10(np.mean((learned - wanted)[..., :3] ** 2))
    (arguments.out_dir / "trained.png").write_bytes(
        png(np.hstack([wanted, learned]).repeat(2, 0).repeat(2, 1))
    )
    (arguments.out_dir / "psnr.txt").write_text(f"{psnr:.2f} dB\n")
    print(f"PSNR {psnr:.2f} dB on {device().name}. Original and result: {arguments.out_dir / 'trained.png'}")


if __name__ == "__main__":
    main()
