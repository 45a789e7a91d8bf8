"""Images and samplers that are kept in variables or chosen at run time."""

import numpy as np
import pytest
from shader_text import bind, main, module

from harness import Image, Sampler, disassemble, legalize, output_of, refusal, run
from harness.translator import SPIRV_CROSS

ENV = "vulkan1.1"
FRAGMENT = 'OpEntryPoint Fragment %main "main" %uv_in %color\nOpExecutionMode %main OriginUpperLeft'
NOTES = "OpDecorate %uv_in Location 0\nOpDecorate %color Location 0\n" + bind(images=2, nearest=3)
DECLARATIONS = """
%uv_ptr = OpTypePointer Input %v2float
%color_ptr = OpTypePointer Output %v4float
%uv_in = OpVariable %uv_ptr Input
%color = OpVariable %color_ptr Output
%pair = OpTypeArray %image %u2
%pair_ptr = OpTypePointer UniformConstant %pair
%images = OpVariable %pair_ptr UniformConstant
%nearest = OpVariable %sampler_ptr UniformConstant
%half = OpConstant %float 0.5
"""


def mipmapped(value):
    """Level n is filled with value + n."""
    levels = [np.full((8 >> n, 8 >> n, 4), value + n) for n in range(4)]
    return Image(levels[0], "rgba32f", sampled=True, mips=levels[1:])


def use_by_column(first, second, use, notes="", preamble=""):
    """The two columns of one quad choose different images, so a sample under a branch would have no derivatives."""
    body = f"""
    %p0 = OpAccessChain %word_ptr %a %u0 %u0
    %i = OpLoad %uint %p0
    %j = OpISub %uint %u1 %i
    %uv = OpLoad %v2float %uv_in
    %x = OpCompositeExtract %float %uv 0
    %is_left = OpFOrdLessThan %bool %x %half
    %left_ptr = OpAccessChain %image_ptr %images {first}
    %right_ptr = OpAccessChain %image_ptr %images {second}
    %left = OpLoad %image %left_ptr
    %right = OpLoad %image %right_ptr
    %chosen = OpSelect %image %is_left %left %right
    %s = OpLoad %sampler %nearest
    %both = OpSampledImage %sampled %chosen %s
    {use}
    OpStore %color %texel"""
    return module(main(body), DECLARATIONS, notes + NOTES, preamble, FRAGMENT)


def sample_by_column(first, second, operands="", **more):
    return use_by_column(
        first, second, f"%texel = OpImageSampleImplicitLod %v4float %both %uv {operands}", **more
    )


def draw(shader):
    target = Image(np.zeros((2, 2, 4)), "rgba32f")
    bindings = {0: np.zeros(1, np.uint32), 2: [mipmapped(10), mipmapped(20)], 3: Sampler()}
    return run(shader, bindings, target=target)[target][0, :, 0].tolist()


def test_only_the_chosen_image_is_sampled():
    """The other may be unbound. So each sample is under a branch, with gradients that are taken before it."""
    out = legalize(sample_by_column("%u0", "%u1"), env=ENV)
    before, _, after = disassemble(out).partition("OpSelectionMerge")
    assert "OpImageSample" not in before
    assert "OpDPdx" in before
    assert after.count("Grad") == 2
    assert "ImplicitLod" not in after
    assert draw(out) == [12, 22]


@pytest.mark.parametrize(("operands", "level"), [("", 2), ("Bias %f1", 3)])
def test_two_uniform_indices_stay_uniform(operands, level):
    out = legalize(sample_by_column("%i", "%j", operands), env=ENV)
    assert "NonUniform" not in disassemble(out)
    assert disassemble(out).count("Grad") == 2
    assert draw(out) == [10 + level, 20 + level]


def test_a_level_query_has_no_gradients_and_needs_non_uniform_indices():
    query = """%levels = OpImageQueryLod %v2float %both %uv
    %texel = OpVectorShuffle %v4float %levels %levels 1 1 1 1"""
    shader = use_by_column("%i", "%j", query, preamble="OpCapability ImageQuery")
    allowed = "--allow=SampledImageArrayNonUniformIndexing"
    assert allowed in refusal(shader, env=ENV)
    out = legalize(shader, allowed, env=ENV)
    assert "OpCapability SampledImageArrayNonUniformIndexing" in disassemble(out)
    assert draw(out) == pytest.approx([2, 2], abs=0.1)
    if SPIRV_CROSS:
        glsl = output_of(
            SPIRV_CROSS, "-V", "-", input=legalize(shader, allowed, "--spirv-version=1.4", env="vulkan1.2")
        ).decode()
        assert glsl.count("= textureQueryLod") == 2, "a query is inside ?:"


def test_non_uniform_indices_merge_into_one_and_stay_marked():
    notes = "OpDecorate %left_ptr NonUniform\nOpDecorate %right NonUniform\n"
    preamble = """OpCapability ShaderNonUniform
    OpCapability SampledImageArrayNonUniformIndexing
    OpExtension "SPV_EXT_descriptor_indexing"
    """
    out = legalize(sample_by_column("%i", "%j", notes=notes, preamble=preamble), env=ENV)
    text = disassemble(out)
    (sample,) = [line.split() for line in text.splitlines() if "OpImageSample" in line]
    assert f"OpDecorate {sample[4]} NonUniform" in text
    assert draw(out) == [12, 22]


@pytest.mark.parametrize(("length", "fetches"), [(3, 3), (20, 1)])
def test_a_local_copy_of_a_descriptor_array(length, fetches):
    declarations = f"""
    %length = OpConstant %uint {length}
    %array = OpTypeArray %image %length
    %array_ptr = OpTypePointer UniformConstant %array
    %array_holder = OpTypePointer Function %array
    %images = OpVariable %array_ptr UniformConstant
    %origin = OpConstantNull %v2uint"""
    body = """
    %copy = OpVariable %array_holder Function
    %all = OpLoad %array %images
    OpStore %copy %all
    %p = OpAccessChain %word_ptr %a %u0 %u0
    %i = OpLoad %uint %p
    %element = OpAccessChain %image_holder %copy %i
    %one = OpLoad %image %element
    %texel = OpImageFetch %v4float %one %origin Lod %u0
    %red = OpCompositeExtract %float %texel 0
    %n = OpConvertFToU %uint %red
    OpStore %p %n"""
    out = legalize(module(main(body), declarations, bind(images=2)), env=ENV)
    assert disassemble(out).count("OpImageFetch") == fetches
    images = [Image(np.full((1, 1, 4), 100 + n), "rgba32f", sampled=True) for n in range(length)]
    assert run(out, {0: np.array([2], np.uint32), 2: images})[0].tolist() == [102]


def test_an_atomic_on_an_image_in_a_local():
    declarations = """
    %counts = OpTypeImage %uint 2D 0 0 0 2 R32ui
    %counts_ptr = OpTypePointer UniformConstant %counts
    %counts_holder = OpTypePointer Function %counts
    %texel_ptr = OpTypePointer Image %uint
    %first = OpVariable %counts_ptr UniformConstant
    %second = OpVariable %counts_ptr UniformConstant
    %origin = OpConstantNull %v2uint"""
    body = """
    %held = OpVariable %counts_holder Function
    %p = OpAccessChain %word_ptr %a %u0 %u0
    %i = OpLoad %uint %p
    %is_first = OpIEqual %bool %i %u0
    %x = OpLoad %counts %first
    %y = OpLoad %counts %second
    %chosen = OpSelect %counts %is_first %x %y
    OpStore %held %chosen
    %texel = OpImageTexelPointer %texel_ptr %held %origin %u0
    %old = OpAtomicIAdd %uint %texel %u1 %u0 %u5
    OpStore %p %old"""
    out = legalize(module(main(body), declarations, bind(first=2, second=3)), env=ENV)
    images = {2: Image(np.full((1, 1, 1), 30), "r32ui"), 3: Image(np.full((1, 1, 1), 40), "r32ui")}
    after = run(out, {0: np.ones(1, np.uint32), **images})
    assert [after[binding].item() for binding in (0, 2, 3)] == [40, 30, 45]


def test_a_sampled_image_is_made_again_in_the_block_that_uses_it():
    body = """
    %first = OpAccessChain %image_ptr %images %u0
    %loaded = OpLoad %image %first
    %s = OpLoad %sampler %nearest
    %both = OpSampledImage %sampled %loaded %s
    OpBranch %later
    %later = OpLabel
    %uv = OpLoad %v2float %uv_in
    %sampled_texel = OpImageSampleImplicitLod %v4float %both %uv
    %alone = OpImage %image %both
    %fetched = OpImageFetch %v4float %alone %origin Lod %u1
    %sum = OpFAdd %v4float %sampled_texel %fetched
    OpStore %color %sum"""
    text = module(main(body), DECLARATIONS + "%origin = OpConstantNull %v2uint", NOTES, entry=FRAGMENT)
    assert draw(legalize(text, env=ENV)) == [23, 23]


def test_a_sampled_image_may_still_say_depth_where_its_image_does_not():
    declarations = """
    %depth = OpTypeImage %float 2D 1 0 0 1 Unknown
    %shadow = OpTypeSampledImage %depth
    %origin = OpConstantNull %v2uint"""
    body = """
    %held = OpVariable %image_holder Function
    %first = OpAccessChain %image_ptr %images %u0
    %loaded = OpLoad %image %first
    OpStore %held %loaded
    %again = OpLoad %image %held
    %s = OpLoad %sampler %nearest
    %both = OpSampledImage %shadow %again %s
    %uv = OpLoad %v2float %uv_in
    %lit = OpImageSampleDrefImplicitLod %float %both %uv %half
    %direct = OpSampledImage %shadow %loaded %s
    %alone = OpImage %depth %direct
    %fetched = OpImageFetch %v4float %alone %origin Lod %u0
    %shaded = OpVectorTimesScalar %v4float %fetched %lit
    OpStore %color %shaded"""
    text = disassemble(
        legalize(module(main(body), DECLARATIONS + declarations, NOTES, entry=FRAGMENT), env=ENV)
    )
    assert "OpTypeImage %float 2D 1" in text
    assert text.count("OpTypeSampledImage") == 2
