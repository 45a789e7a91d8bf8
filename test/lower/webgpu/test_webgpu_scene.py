"""The example of docs/webgpu.md, made by the commands printed there, draws what its shaders draw on Vulkan."""

import os
import re
import runpy
import shutil
import sys

import numpy as np

from harness import ROOT, SPV_LEGALIZE, Buffer, Image, Sampler, compile_glsl, output_of, program, run
from harness.config import vulkan_environment

EXAMPLE = ROOT / "examples" / "webgpu"


def on_vulkan(scene):
    vertex, fragment = (
        compile_glsl((EXAMPLE / f"scene.{stage}").read_text(), stage) for stage in ("vert", "frag")
    )
    bindings = {
        0: Buffer(scene["CAMERA"], uniform=True),
        1: Image(scene["ALBEDO"], "rgba8", sampler=Sampler(linear=True)),
    }
    target = Image(np.zeros((scene["SIDE"], scene["SIDE"], 4)), "rgba8")
    out = run(fragment, bindings, scene["TRIANGLES"], scene["PUSH_CONSTANTS"], target=target, vertex=vertex)
    return out[target][..., :3]


def test_the_pictures_agree(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (commands,) = re.findall(r"```sh\n([^`]*draw\.py[^`]*)```", (ROOT / "docs" / "webgpu.md").read_text())
    programs = [SPV_LEGALIZE, sys.executable, program("glslang")]
    path = os.pathsep.join([*map(os.path.dirname, programs), os.environ["PATH"]])
    output_of("bash", "-ec", commands, cwd=tmp_path, env=vulkan_environment() | {"PATH": path})

    monkeypatch.syspath_prepend(EXAMPLE)
    expected = on_vulkan(runpy.run_path(str(EXAMPLE / "draw.py"))).astype(int)
    pixels = (tmp_path / "scene.ppm").read_bytes().split(b"\n", 1)[1]
    got = np.frombuffer(pixels, np.uint8).reshape(expected.shape)
    assert 0.3 < expected.any(axis=-1).mean() < 0.8
    assert len(np.unique(expected.reshape(-1, 3), axis=0)) > 1000
    assert np.abs(got - expected).max() <= 1
