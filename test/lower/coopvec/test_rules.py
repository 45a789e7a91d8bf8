"""What is refused, and what lowered code may ask of a device."""

import re

import pytest
from shaders import HEADER, lower

from harness import assemble, compile_glsl, disassemble, refusal, spv_legalize

MODULE = """
OpCapability Shader
OpCapability Float16
OpCapability VulkanMemoryModel
OpCapability CooperativeVectorNV
OpCapability CooperativeVectorTrainingNV
OpExtension "SPV_NV_cooperative_vector"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical Vulkan
OpEntryPoint GLCompute %main "main" %buffer %shared
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %words ArrayStride 4
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%true = OpConstantTrue %bool
%false = OpConstantFalse %bool
%packed = OpConstant %uint 1000491000
%e4m3 = OpConstant %uint 1000491002
%huge = OpConstant %uint 0x80000000
{constants}
%H = OpTypeCooperativeVectorNV %half %u4
%U = OpTypeCooperativeVectorNV %uint %u4
%h = OpUndef %H
%u = OpUndef %U
%words = OpTypeRuntimeArray %uint
%floats = OpTypeArray %float %u16
%Block = OpTypeStruct %words
%p_Block = OpTypePointer StorageBuffer %Block
%p_words = OpTypePointer StorageBuffer %words
%p_floats = OpTypePointer Workgroup %floats
%p_float = OpTypePointer Workgroup %float
%buffer = OpVariable %p_Block StorageBuffer
%shared = OpVariable %p_floats Workgroup
{globals}
%main = OpFunction %void None %fn
%entry = OpLabel
%w = OpAccessChain %p_words %buffer %u0
{body}
OpReturn
OpFunctionEnd
"""


def module(body="", declarations=""):
    constants = "\n".join(f"%u{value} = OpConstant %uint {value}" for value in range(18))
    return MODULE.format(constants=constants, globals=declarations, body=body)


def multiply(result="%H", x="%h %u0", matrix="%w %u0 %u0", sizes="%u4 %u4", layout="%u0 %false %u16"):
    return module(f"%y = OpCooperativeVectorMatrixMulNV {result} {x} {matrix} {sizes} {layout}")


def outer_product(vectors="%h %h", layout="%u3", sums="%u0", pointer="%w %u0"):
    return module(f"OpCooperativeVectorOuterProductAccumulateNV {pointer} {vectors} {layout} {sums}")


def test_the_modules_below_are_sound_but_for_their_fault():
    lower(assemble(multiply()))
    lower(assemble(outer_product()))


REFUSED = {
    "Transpose is not allowed with the row-major": multiply(layout="%u0 %true %u16"),
    "needs a MatrixStride": multiply(layout="%u1 %false"),
    "MemoryLayout is 4": multiply(layout="%u4 %false %u16"),
    "FP8 matrix only in an optimal layout": multiply(x="%h %e4m3", matrix="%w %u0 %e4m3"),
    "MatrixInterpretation is packed s8": multiply("%U", "%u %packed", "%w %u0 %packed"),
    "InputInterpretation is packed s8": multiply("%U", "%h %packed", "%w %u0 %u3"),
    "InputInterpretation is 17, which is no component type": multiply(x="%h %u17"),
    "MatrixInterpretation is f64": multiply(matrix="%w %u0 %u2"),
    "MatrixInterpretation is f16, but must be an integer": multiply("%U", "%u %u3"),
    "M is 5, but the result has 4": multiply(sizes="%u5 %u4"),
    "K is 3, but the input holds 4": multiply(sizes="%u4 %u3"),
    "K is 17, but the input holds 16": multiply("%U", "%u %packed", "%w %u0 %u3", "%u4 %u17"),
    "matrix in a storage buffer": multiply(matrix="%shared %u0 %u0"),
    "only in the training-optimal layout": outer_product(layout="%u0"),
    "is s8, but must be f16 or f32": outer_product(sums="%u3"),
    "must be a cooperative vector of f16 or f32": outer_product("%u %u"),
    "must start at a multiple of 4": outer_product(sums="%u1", pointer="%w %u2"),
    "accumulates only in a storage buffer": module("OpCooperativeVectorReduceSumAccumulateNV %shared %u0 %h"),
    "must point to an array": module("%v = OpCooperativeVectorLoadNV %H %buffer %u0"),
    "does not allow this OpExtInst": module("%v = OpExtInst %H %glsl Normalize %h"),
    "the length is 0": module(declarations="%V = OpTypeCooperativeVectorNV %half %u0"),
    "only in Function or Private": module(
        declarations="%p = OpTypePointer Workgroup %H %v = OpVariable %p Workgroup"
    ),
    "cannot be given a narrower type": module(
        "OpCooperativeVectorStoreNV %shared %u2 %h %p = OpAccessChain %p_float %shared %u0\n"
        "%old = OpAtomicLoad %float %p %u2 %u0"
    ),
    "2147483648 components is past the limit of 16384": module(
        declarations="%V = OpTypeCooperativeVectorNV %half %huge"
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusal(message):
    assert message in refusal(REFUSED[message])


EVERYTHING = f"""{HEADER}
layout(binding = 0) restrict buffer Data {{ uint data[]; }};
layout(binding = 1) restrict readonly buffer Weights {{ uint weights[]; }};
void main() {{
    coopvecNV<int8_t, 7> bytes;
    coopVecLoadNV(bytes, data, 0);
    coopvecNV<int, 7> sums;
    coopVecMatMulNV(sums, bytes, 3, weights, 0, 3, 7, 7, 0, false, 16);
    coopVecStoreNV(coopvecNV<int8_t, 7>(sums), data, 16);
    coopVecReduceSumAccumulateNV(coopvecNV<float, 7>(sums), data, 32);
}}"""


def capabilities(binary):
    return set(re.findall(r"OpCapability (\w+)", disassemble(binary)))


@pytest.mark.parametrize(
    ("env", "guaranteed"),
    [
        ("vulkan1.1", set()),
        ("vulkan1.3", {"VulkanMemoryModelDeviceScope"}),
        (
            "vulkan1.4",
            {"VulkanMemoryModelDeviceScope", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess"},
        ),
    ],
)
def test_nothing_is_asked_that_the_target_does_not_guarantee(env, guaranteed):
    original = compile_glsl(EVERYTHING, "comp", env)
    assert capabilities(lower(original, env=env)) - capabilities(original) <= guaranteed


def test_allow_turns_features_on_and_the_report_lists_them():
    allowed = ["DotProduct", "StorageBuffer8BitAccess", "AtomicFloat32AddEXT"]
    flags = ["--target-env=vulkan1.3", "--report", f"--allow={','.join(allowed)}"]
    done = spv_legalize(*flags, "-", "-o", "-", input=compile_glsl(EVERYTHING))
    assert set(allowed) <= capabilities(done.stdout)
    assert all(name in done.stderr for name in allowed)


def test_views_alias_only_a_buffer_that_is_written():
    text = disassemble(lower(compile_glsl(EVERYTHING)))

    def decorated(decoration):
        return set(re.findall(rf"OpDecorate (%\w+) {decoration}\n", text))

    assert len(decorated("Binding 0")) > 1
    assert decorated("Aliased") == decorated("Binding 0")
    assert decorated("NonWritable") == decorated("Restrict") == decorated("Binding 1")
