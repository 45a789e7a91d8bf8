"""Runs a compiled blend.hlsl on a Vulkan device, and prints its output buffer. See docs/tutorial.md."""

import sys
from pathlib import Path

import numpy as np

from harness import Image, run


def texture(*texels: float) -> Image:
    """One row of texels, with one channel."""
    return Image(np.array(texels, np.float32).reshape(1, -1, 1), "r32f", sampled=True)


bindings = {0: texture(1, 2, 3, 4), 1: texture(10, 20, 30, 40), 2: np.zeros(4, np.float32)}
print(run(Path(sys.argv[1]).read_bytes(), bindings)[2].tolist())
