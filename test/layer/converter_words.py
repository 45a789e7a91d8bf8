"""Prints layer/convert.inc, so that building the layer needs no shader compiler."""

import numpy as np

from harness import ROOT, compile_glsl


def converter_words():
    compiled = compile_glsl((ROOT / "layer" / "convert.comp").read_text(), "comp", "vulkan1.1", "-g0")
    words = np.frombuffer(compiled, np.uint32)
    lines = (" ".join(f"{word:#x}," for word in words[at : at + 16]) for at in range(0, len(words), 16))
    return "/* Compiled from convert.comp, which says how. */\n" + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(converter_words(), end="")
