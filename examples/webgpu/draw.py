"""Draws a textured, lit cube on WebGPU with shaders that were written for Vulkan.

It needs numpy and wgpu, and a folder with scene.vert.spv, scene.frag.spv and their reports, scene.vert.json
and scene.frag.json, as docs/webgpu.md makes them. It writes scene.ppm there."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import wgpu
from layout import Json, create_groups, host_buffer

SIDE, TRIANGLES = 128, 12

# What the Vulkan application has: the same bytes go to WebGPU. Each inner list is a matrix's column.
MODEL = [[0.8, 0.36, -0.48, 0], [0, 0.8, 0.6, 0], [0.6, -0.48, 0.64, 0], [0, 0, -5, 1]]
TO_LIGHT_AND_AMBIENT = [0, 0.6, 0.8, 0.15]
PUSH_CONSTANTS = np.array([*MODEL, TO_LIGHT_AND_AMBIENT], np.float32)
CAMERA = np.array([[2.4, 0, 0, 0], [0, -2.4, 0, 0], [0, 0, -1.1, -1], [0, 0, -1.1, 0]], np.float32)
ALBEDO = np.array(
    [[[250 if (x + y) % 2 else 60, 40 + 28 * x, 240 - 28 * y, 255] for x in range(8)] for y in range(8)],
    np.uint8,
)


def draw(device: Any, folder: Path) -> np.ndarray:
    names = ["scene.vert", "scene.frag"]
    vertex, fragment = (device.create_shader_module(code=(folder / f"{n}.spv").read_bytes()) for n in names)
    reports = [json.loads((folder / f"{name}.json").read_text()) for name in names]

    albedo = device.create_texture(size=(8, 8, 1), format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
    device.queue.write_texture({"texture": albedo}, ALBEDO, {"bytes_per_row": 8 * 4}, albedo.size)
    sampler = device.create_sampler(mag_filter="linear", min_filter="linear")

    def uniform(data: bytes) -> Json:
        return {"buffer": device.create_buffer_with_data(data=data, usage="UNIFORM")}

    # By their set and binding in Vulkan. The report says where each part has gone.
    descriptors = {
        (0, 0): {"uniform-buffer": uniform(CAMERA.tobytes())},
        (0, 1): {"sampled-image": albedo.create_view(), "sampler": sampler},
    }

    def resource_for(binding: Json) -> Any:
        if not binding["input"]:
            return uniform(host_buffer(reports, PUSH_CONSTANTS.tobytes(), {}))
        return descriptors[binding["input"]["set"], binding["input"]["binding"]][binding["kind"]]

    layout, groups = create_groups(device, reports, resource_for)
    target = device.create_texture(
        size=(SIDE, SIDE, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC"
    )
    pipeline = device.create_render_pipeline(
        layout=layout,
        vertex={"module": vertex},
        fragment={"module": fragment, "targets": [{"format": target.format}]},
    )

    encoder = device.create_command_encoder()
    color = {"view": target.create_view(), "load_op": "clear", "store_op": "store"}
    commands = encoder.begin_render_pass(color_attachments=[color])
    commands.set_pipeline(pipeline)
    for number, group in enumerate(groups):
        commands.set_bind_group(number, group)
    commands.draw(3 * TRIANGLES)
    commands.end()
    device.queue.submit([encoder.finish()])
    pixels = device.queue.read_texture({"texture": target}, {"bytes_per_row": SIDE * 4}, target.size)
    return np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    picture = draw(wgpu.gpu.request_adapter_sync().request_device_sync(), folder)
    (folder / "scene.ppm").write_bytes(f"P6 {SIDE} {SIDE} 255\n".encode() + picture[..., :3].tobytes())


if __name__ == "__main__":
    main()
