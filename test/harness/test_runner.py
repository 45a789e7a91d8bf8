"""The runner must give shaders what it was told to, or every other result means nothing."""

import numpy as np
import pytest

from harness import Address, Buffer, DeviceError, Image, Sampler, Session, TexelBuffer, compile_glsl, run


def compute(declarations, body):
    return compile_glsl(f"#version 460\n{declarations}\nvoid main() {{ {body} }}")


def u32(*values):
    return np.array(values, np.uint32)


def test_buffers_arrays_and_constants():
    module = compute(
        """layout(binding = 0) buffer A { uint v[]; } a[2];
        layout(set = 2, binding = 5) uniform U { uint u; };
        layout(push_constant) uniform P { uint p; float f; };
        layout(constant_id = 7) const uint s = 0;""",
        "a[1].v[gl_WorkGroupID.y] = a[0].v[gl_WorkGroupID.y] + u + p + uint(f) + s;",
    )
    bindings = {0: [u32(1, 2), u32(0, 0)], (2, 5): Buffer(u32(10), uniform=True)}
    out = run(module, bindings, groups=(1, 2), push=[100, 1000.0], spec={7: 10000})
    assert out[0][1].tolist() == [11111, 11112]


def test_device_addresses():
    module = compute(
        """#extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer R { uint v; };
        layout(binding = 0) buffer B { R kept; };
        layout(push_constant) uniform P { R pushed; };""",
        "pushed.v = kept.v + 1;",
    )
    memory = Buffer(u32(5, 0))
    assert run(module, {0: Buffer([Address(memory)])}, push=Address(memory, 4))[memory].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("kind", "glsl", "shape", "at", "index"),
    [
        ("1d", "1D", (3,), "2", (2,)),
        ("1d-array", "1DArray", (2, 3), "ivec2(2, 1)", (1, 2)),
        ("2d", "2D", (2, 3), "ivec2(2, 1)", (1, 2)),
        ("2d-array", "2DArray", (4, 2, 3), "ivec3(2, 1, 3)", (3, 1, 2)),
        ("3d", "3D", (4, 2, 3), "ivec3(2, 1, 3)", (3, 1, 2)),
        ("cube", "Cube", (6, 2, 2), "ivec3(0, 1, 4)", (4, 1, 0)),
        ("cube-array", "CubeArray", (12, 2, 2), "ivec3(0, 1, 9)", (9, 1, 0)),
        ("2d", "2DMS", (2, 3, 4), "ivec2(2, 0), 3", (0, 2, 3)),
        ("2d-array", "2DMSArray", (2, 2, 3, 4), "ivec3(2, 0, 1), 3", (1, 0, 2, 3)),
        (None, "Buffer", (3,), "2", (2,)),
    ],
)
@pytest.mark.parametrize(("texel", "prefix"), [("rg32f", ""), ("rg32i", "i")])
def test_storage_images(kind, glsl, shape, at, index, texel, prefix):
    module = compute(
        f"layout(binding = 0, {texel}) uniform {prefix}image{glsl} image;",
        f"imageStore(image, {at}, imageLoad(image, {at}) * 3);",
    )
    data = np.arange(np.prod(shape) * 2).reshape(*shape, 2)
    image = Image(data, texel, kind, samples=4 if "MS" in glsl else 1) if kind else TexelBuffer(data, texel)
    expected = data.copy()
    expected[index] *= 3
    assert np.array_equal(run(module, {0: image})[0], expected)


def test_textures_and_samplers():
    module = compute(
        """layout(binding = 0) uniform texture2D t;
        layout(binding = 1) uniform sampler s;
        layout(binding = 2) uniform sampler2D both;
        layout(binding = 3) buffer B { float a, b; };""",
        "a = textureLod(sampler2D(t, s), vec2(0.5), 0).x; b = textureLod(both, vec2(0.5), 1).x;",
    )
    bindings = {
        0: Image([[[2], [4]]], "r32f", sampled=True),
        1: Sampler(linear=True),
        2: Image([[[2], [4]]], "r32f", sampler=Sampler(), mips=[[[[9]]]]),
        3: np.zeros(2, np.float32),
    }
    assert run(module, bindings)[3].tolist() == [3, 9]


def test_fragments_have_derivatives():
    source = """#version 460
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec2 color;
    void main() { color = vec2(uv.x, dFdy(uv.y)); }"""
    target = Image(np.zeros((1, 2, 2)), "rg32f")
    assert np.allclose(run(compile_glsl(source, "frag"), target=target)[target], [[[0.25, 1], [0.75, 1]]])


COUNT = "layout(binding = 0) buffer B { uint n; };", "n++;"


def test_pipelines_of_a_session_share_memory():
    module, counter = compute(*COUNT), u32(0)
    with Session() as session:
        first, second = session.pipeline(module, {0: counter}), session.pipeline(module, {0: counter})
        assert min(first.execute(), second.execute(), first.execute(), first.creation_seconds) > 0
        assert session.read(counter) == 3


def test_a_dead_runner_fails_one_run_only():
    module = compute(*COUNT)
    with pytest.raises(DeviceError, match="too many bytes"):
        run(module, {0: u32(0)}, push=bytes(256))
    assert run(module, {0: u32(4)})[0] == 5
