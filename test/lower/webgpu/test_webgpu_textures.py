"""Samplers, arrays of descriptors, and the image instructions that are rewritten."""

import re

import numpy as np
import pytest
from both_ways import check_same, diagnostic, floats, glsl, picture, words

from harness import Buffer, Image, Sampler, assemble, disassemble
from harness.webgpu import run_on_webgpu

CONVENTIONS = [
    [],
    ["--sampler-bindings=interleave"],
    ["--sampler-bindings=offset:7", "--array-binding-stride=20"],
]


def texels(seed, *shape):
    return floats(np.prod(shape) * 4, seed).reshape(*shape, 4)


def texture(seed, **options):
    return Image(texels(seed, 8, 8), "rgba32f", mips=[texels(seed + 1, 4, 4)], **options)


def fragment(declarations, color):
    return glsl(
        f"""{declarations}
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        void main() {{ ivec2 p = ivec2(gl_FragCoord.xy); color = {color}; }}""",
        "frag",
    )


@pytest.mark.parametrize("flags", CONVENTIONS)
def test_combined_samplers_in_arrays_and_through_calls(flags):
    module = fragment(
        """layout(binding = 0) uniform sampler2D one;
        layout(binding = 1) uniform sampler2D many[3];
        layout(binding = 2) uniform Pick { int pick; };
        layout(set = 1, binding = 0) uniform texture2D plain;
        layout(set = 1, binding = 1) uniform sampler apart;
        vec4 look(sampler2D s, vec2 at) { return textureLod(s, at * 1.7, 0) + texelFetch(s, ivec2(1), 1); }""",
        "look(one, uv) + 2 * look(many[pick], uv) + 3 * look(many[0], uv) + texture(sampler2D(plain, apart), uv / 3)",
    )
    bindings = {
        0: texture(0, sampler=Sampler(repeat=True)),
        1: [texture(2 * i + 2, sampler=Sampler(repeat=i == 2)) for i in range(3)],
        2: Buffer(np.int32([2]), uniform=True),
        (1, 0): texture(9, sampled=True),
        (1, 1): Sampler(),
    }
    check_same(module, bindings, target=picture(), flags=flags)


def test_an_image_and_a_sampler_that_share_a_binding():
    module = fragment(
        "layout(binding = 3) uniform texture2D t; layout(binding = 3) uniform sampler s;",
        "textureLod(sampler2D(t, s), uv * 1.7, 0)",
    )
    check_same(module, {3: texture(0, sampler=Sampler(repeat=True))}, target=picture())


def test_arrays_of_buffers_and_storage_images():
    module = glsl("""
        layout(binding = 0) buffer B { uint v[2]; } b[3];
        layout(binding = 1, r32ui) uniform uimage2D images[2];
        void main() {
            uint i = gl_WorkGroupID.x;
            b[i].v[0] += imageLoad(images[i % 2], ivec2(0)).x;
            imageStore(images[1 - i % 2], ivec2(1 + i, 0), uvec4(b[2 - i].v[1]));
        }""")
    images = [Image(words(4, seed).reshape(1, 4, 1), "r32ui") for seed in (5, 6)]
    check_same(module, {0: [words(2, seed) for seed in range(3)], 1: images}, groups=3)


def test_a_texture_that_is_compared_and_fetched():
    module = fragment(
        "layout(binding = 0) uniform texture2D depths; layout(binding = 1) uniform samplerShadow compare;"
        "layout(binding = 2) uniform sampler plain;",
        """vec4(texture(sampler2DShadow(depths, compare), vec3(uv, 0.5)),
             textureGrad(sampler2DShadow(depths, compare), vec3(uv, 0.3), vec2(0), vec2(0)),
             texture(sampler2D(depths, plain), uv).x, texelFetch(sampler2D(depths, plain), p.yx, 0).x)""",
    )
    depths = Image(words(16, end=1 << 16).reshape(4, 4, 1), "depth16", sampled=True)
    check_same(module, {0: depths, 1: Sampler(compares=True), 2: Sampler()}, target=picture())


@pytest.mark.parametrize(
    "color",
    [
        "texelFetchOffset(t, p, 0, ivec2(3, 1))",
        "textureOffset(t, uv / 2, ivec2(-1, 2))",
        "textureGatherOffset(t, uv + 0.04, p.yx - 2, 1)",
        "textureGatherOffset(t, uv + 0.04, ivec2(-11, 9))",
        "textureGatherOffsets(t, uv + 0.04, ivec2[](ivec2(0, 1), ivec2(2, 0), ivec2(-3, 1), ivec2(9, 1)), 2)",
        "textureProj(t, vec3(uv, 3))",
        "texture(layers, vec3(uv, 0.3 + 0.45 * p.x))",
        "texelFetch(layers, ivec3(p, p.x % 3), 0) + vec4(textureSize(layers, 0).xy, textureSize(t, 1))",
    ],
)
def test_image_operations(color):
    module = fragment(
        "layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform sampler2DArray layers;", color
    )
    layers = Image(texels(3, 3, 4, 4), "rgba32f", "2d-array", sampler=Sampler())
    check_same(module, {0: texture(0, sampler=Sampler(repeat=True)), 1: layers}, target=picture())


def test_a_sparse_read_whose_status_is_unused():
    declarations = """#extension GL_ARB_sparse_texture2 : require
        layout(binding = 0) uniform sampler2D t; vec4 texel;"""
    module = fragment(declarations, "(sparseTextureARB(t, uv / 2, texel), texel)")
    plain = fragment(declarations, "texture(t, uv / 2)")
    check_same(module, {0: texture(0, sampler=Sampler())}, target=picture(), on_vulkan=plain)


def test_an_offset_of_floats_is_refused():
    text = disassemble(fragment("layout(binding = 0) uniform sampler2D t;", "textureOffset(t, uv, ivec2(1))"))
    tiny = "%tiny = OpConstant %float 0x1p-149\n%pair = OpConstantComposite %v2float %tiny %tiny\n"
    text = re.sub(r"ConstOffset %\d+", "ConstOffset %pair", text).replace("%main = OpF", tiny + "%main = OpF")
    assert "no sample offsets but constants" in diagnostic(assemble(text))


def test_a_fetch_without_a_level():
    text = disassemble(fragment("layout(binding = 0) uniform sampler2D t;", "texelFetch(t, p, 0)"))
    assert " Lod %int_0" in text
    check_same(
        assemble(text.replace(" Lod %int_0", "")), {0: texture(0, sampler=Sampler())}, target=picture()
    )


def test_an_input_attachment_is_fetched_at_the_fragment():
    """The Vulkan runner has no subpasses, so the specification gives the values."""
    module = fragment(
        "layout(input_attachment_index = 2, binding = 0) uniform subpassInput before;",
        "2 * subpassLoad(before)",
    )
    before, target = Image(texels(0, 4, 4), "rgba32f", sampled=True), picture()
    assert (run_on_webgpu(module, {0: before}, target=target)[target] == 2 * before.data).all()


def test_storage_images_get_their_access_and_format():
    module = glsl("""
        layout(binding = 0, rgba8) uniform image2D source;
        layout(binding = 1) writeonly uniform image2D copy;
        layout(binding = 2) writeonly uniform imageCube faces;
        void main() {
            ivec3 p = ivec3(gl_WorkGroupID);
            if (p.z == 0) imageStore(copy, p.xy, imageLoad(source, p.yx));
            imageStore(faces, p, vec4(p, imageSize(faces).x));
        }""")
    assert "--storage-image-format=0:1=FORMAT" in diagnostic(module)
    bindings = {
        0: Image(words(16, end=256).reshape(2, 2, 4), "rgba8"),
        1: Image(np.zeros((2, 2, 4)), "rgba8"),
        2: Image(np.zeros((6, 2, 2, 4)), "rgba16f", "cube"),
    }
    flags = ["--storage-image-format=rgba8", "--storage-image-format=0:2=rgba16f"]
    check_same(module, bindings, groups=(2, 2, 6), flags=flags)
