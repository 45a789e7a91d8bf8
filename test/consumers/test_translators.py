"""Translators must take what the image and vector-element passes write. docs/consumers.md has their limits."""

import functools
import re

import pytest

from harness import ROOT, assemble, compile_glsl, disassemble, legalize, output_of, webgpu
from harness.case import Case
from harness.marks import needs_spirv_cross
from harness.translator import SPIRV_CROSS
from lower.image.test_image_kinds import KINDS, shader

naga_complaint = functools.partial(
    webgpu.naga_complaint,
    features=["shader-int64", "texture-binding-array", "storage-resource-binding-array"],
)

# What naga lacks: a pattern in our output, its complaint, and ordinary GLSL that draws the same complaint.
IMAGE = "layout(binding = 0, r32ui) uniform u"
NAGA_LACKS = {
    "image atomics": (
        r"OpImageTexelPointer",
        r"unsupported storage class %11",
        (f"{IMAGE}image2D i;", "imageAtomicAdd(i, ivec2(0), 1u);"),
    ),
    "modf and frexp": (
        r"(Modf|Frexp)Struct",
        r"Special type is not registered",
        ("layout(binding = 0) buffer B { float f; };", "float whole; f = modf(f, whole);"),
    ),
    "images without a format": (
        r"WithoutFormat",
        r"unsupported capability StorageImage\w+WithoutFormat",
        ("layout(binding = 0) writeonly uniform image2D i;", "imageStore(i, ivec2(0), vec4(0));"),
    ),
    "texel buffers": (
        r"OpTypeImage \S+ Buffer",
        r"unsupported capability \w+Buffer",
        (f"{IMAGE}imageBuffer i;", "imageStore(i, 0, uvec4(0));"),
    ),
    "cube storage images": (
        r"OpTypeImage \S+ Cube",
        r"Cube|Index 3 is out of bounds",
        (f"{IMAGE}imageCubeArray i;", "imageStore(i, ivec3(0), uvec4(0));"),
    ),
    "layers, in a module with no two-component vector": (
        r"(?s)\A(?!.*OpTypeVector %u?int 2).*OpTypeImage \S+ 2D 0 1",
        r"it panicked",
        (f"{IMAGE}image2DArray i;", "imageStore(i, ivec3(0), uvec4(0));"),
    ),
    "multisampled storage images": (
        r"OpTypeImage \S+ 2D 0 . 1 2",
        r"on a non-multisampled image|unsupported capability ImageMSArray",
        (f"{IMAGE}image2DMS i;", "imageStore(i, ivec2(0), 0, imageLoad(i, ivec2(0), 1));"),
    ),
    "arrays of storage images": (
        r"OpAccessChain %_ptr_UniformConstant",
        r"invalid image",
        (f"{IMAGE}image2D i[2];", "imageStore(i[1], ivec2(0), imageLoad(i[0], ivec2(0)));"),
    ),
}


def in_one_image(kind):
    """The shader of test/lower/image, with one image for its array of two."""
    text = re.sub(r"%(source|target) = .*\n", "", shader(kind, "rgba32f"))
    text = re.sub(r"%(source|target)\b", "%images", text)
    return text.replace("OpVariable %ptr_Images", "OpVariable %ptr_Image")


def inputs():
    for name in ("image", "vector-element"):
        for case in map(Case, sorted((ROOT / "test" / "spv" / "lower" / name).glob("*.spvasm"))):
            if case.outputs:
                yield pytest.param((case.text, case.env, case.variants[0].flags), id=case.path.stem)
    for kind in KINDS:
        yield pytest.param((in_one_image(kind), "vulkan1.3", []), id=kind)


@pytest.fixture(scope="module", params=list(inputs()))
def outputs(request):
    text, env, flags = request.param
    return [legalize(assemble(text, env), *flags, *more, env=env) for more in ([], ["-O"])]


@needs_spirv_cross
def test_spirv_cross_makes_msl(outputs):
    for module in outputs:
        assert b"kernel void" in output_of(SPIRV_CROSS, "--msl", "--msl-version", "20300", "-", input=module)


def test_naga_takes_all_but_what_it_lacks(outputs):
    for module in outputs:
        if complaint := naga_complaint(module):
            text = disassemble(module)
            lacks = (
                re.search(form, text) and re.search(said, complaint) for form, said, _ in NAGA_LACKS.values()
            )
            assert any(lacks), complaint


@pytest.mark.parametrize("feature", NAGA_LACKS)
def test_naga_lacks_it_in_any_module(feature):
    _, said, (declaration, statement) = NAGA_LACKS[feature]
    module = compile_glsl(f"#version 460\n{declaration}\nvoid main() {{ {statement} }}", env="vulkan1.1")
    assert re.search(said, naga_complaint(module) or "it was accepted")


@pytest.mark.parametrize("name", ["component-store-through-texel-pointer", "scalar-read"])
def test_naga_needed_the_lowering(name):
    case = Case(ROOT / "test" / "spv" / "lower" / "image" / f"{name}.spvasm")
    assert naga_complaint(case.module())
    assert not naga_complaint(legalize(case.module(), env=case.env))
