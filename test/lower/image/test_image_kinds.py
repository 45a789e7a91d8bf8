"""A load and a one-channel store through texel pointers, in every kind of image."""

import numpy as np
import pytest

from harness import Image, TexelBuffer, assemble, disassemble, legalize, run, validate

# The type's operands, its capabilities, the shape of the data before the channels, and one texel's index in it.
KINDS = {
    "1d": ("1D 0 0 0", "Sampled1D", (3,), (2,)),
    "1d-array": ("1D 0 1 0", "Sampled1D", (2, 3), (1, 2)),
    "2d": ("2D 0 0 0", "", (2, 3), (1, 2)),
    "2d-array": ("2D 0 1 0", "", (4, 2, 3), (3, 1, 2)),
    "3d": ("3D 0 0 0", "", (4, 2, 3), (3, 1, 2)),
    "cube": ("Cube 0 0 0", "", (6, 3, 3), (4, 1, 2)),
    "cube-array": ("Cube 0 1 0", "SampledCubeArray", (12, 3, 3), (10, 1, 2)),
    "buffer": ("Buffer 0 0 0", "SampledBuffer", (3,), (2,)),
    "2d/ms": ("2D 0 0 1", "StorageImageMultisample", (2, 3, 4), (1, 2, 3)),
    "2d-array/ms": ("2D 0 1 1", "StorageImageMultisample", (2, 2, 3, 4), (1, 0, 2, 3)),
}
TEXELS = {
    "rgba32f": ("OpTypeFloat 32", np.float32),
    "rgba32i": ("OpTypeInt 32 1", np.int32),
}

SHADER = """
OpCapability Shader
{capability}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %images
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %images DescriptorSet 0
OpDecorate %images Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
{constants}
{coordinate}
%scalar = {scalar}
%vector = OpTypeVector %scalar 4
%Image = OpTypeImage %scalar {shape} 2 {format}
%Images = OpTypeArray %Image %uint_2
%ptr_Images = OpTypePointer UniformConstant %Images
%ptr_Image = OpTypePointer UniformConstant %Image
%ptr_vector = OpTypePointer Image %vector
%ptr_scalar = OpTypePointer Image %scalar
%images = OpVariable %ptr_Images UniformConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%source = OpAccessChain %ptr_Image %images %uint_0
%target = OpAccessChain %ptr_Image %images %uint_1
%from = OpImageTexelPointer %ptr_vector %source %at %uint_{sample}
%to = OpImageTexelPointer %ptr_vector %target %at %uint_{sample}
%texel = OpLoad %vector %from
%alpha = OpCompositeExtract %scalar %texel 3
%green = OpAccessChain %ptr_scalar %to %uint_1
OpStore %green %alpha
OpReturn
OpFunctionEnd
"""


def shader(kind, format_name):
    shape, capability, _, index = KINDS[kind]
    sample = index[-1] if "/ms" in kind else 0
    at = index[-2::-1] if "/ms" in kind else index[::-1]
    coordinate = f"%at = OpConstant %uint {at[0]}"
    if len(at) > 1:
        parts = " ".join(f"%uint_{part}" for part in at)
        coordinate = f"%At = OpTypeVector %uint {len(at)}\n%at = OpConstantComposite %At {parts}"
    return SHADER.format(
        capability=capability and f"OpCapability {capability}",
        constants="\n".join(f"%uint_{value} = OpConstant %uint {value}" for value in range(11)),
        coordinate=coordinate,
        scalar=TEXELS[format_name][0],
        shape=shape,
        format=format_name.capitalize(),
        sample=sample,
    )


def resource(kind, data, format_name):
    if kind == "buffer":
        return TexelBuffer(data, format_name)
    return Image(data, format_name, kind=kind.removesuffix("/ms"), samples=4 if "/ms" in kind else 1)


@pytest.mark.parametrize("format_name", TEXELS)
@pytest.mark.parametrize("kind", KINDS)
def test_one_channel_is_copied(kind, format_name):
    *_, shape, index = KINDS[kind]
    source = np.arange(4 * np.prod(shape), dtype=TEXELS[format_name][1]).reshape(*shape, 4)
    target = -source - 1
    module = legalize(assemble(shader(kind, format_name)))
    validate(module)
    assert "OpImageTexelPointer" not in disassemble(module)

    results = run(module, {0: [resource(kind, data, format_name) for data in (source, target)]})[0]
    target[index][1] = source[index][3]
    np.testing.assert_array_equal(results[0], source)
    np.testing.assert_array_equal(results[1], target)
