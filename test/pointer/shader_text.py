"""Wraps a few functions in SPIR-V assembly into a module, with the declarations that these tests share."""

TYPES = """
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%v2uint = OpTypeVector %uint 2
%v4uint = OpTypeVector %uint 4
%v2float = OpTypeVector %float 2
%v4float = OpTypeVector %float 4
%fn = OpTypeFunction %void
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%buffer_ptr = OpTypePointer StorageBuffer %Buffer
%word_ptr = OpTypePointer StorageBuffer %uint
%local_ptr = OpTypePointer Function %uint
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampler = OpTypeSampler
%sampled = OpTypeSampledImage %image
%image_ptr = OpTypePointer UniformConstant %image
%sampler_ptr = OpTypePointer UniformConstant %sampler
%image_holder = OpTypePointer Function %image
%f0 = OpConstant %float 0
%f1 = OpConstant %float 1
%a = OpVariable %buffer_ptr StorageBuffer
%b = OpVariable %buffer_ptr StorageBuffer
""" + "".join(f"%u{n} = OpConstant %uint {n}\n" for n in range(9))

COMPUTE = 'OpEntryPoint GLCompute %main "main" {}\nOpExecutionMode %main LocalSize 1 1 1'


def bind(**bindings):
    return "".join(
        f"OpDecorate %{name} DescriptorSet 0\nOpDecorate %{name} Binding {number}\n"
        for name, number in bindings.items()
    )


def module(
    functions, declarations="", notes="", preamble="", entry=None, interface="", model="Logical GLSL450"
):
    """Buffers of words `%a` and `%b` are at bindings 0 and 1. `notes` are debug instructions, then decorations."""
    return "\n".join(
        [
            "OpCapability Shader",
            preamble,
            f"OpMemoryModel {model}",
            entry or COMPUTE.format(interface),
            notes,
            "OpDecorate %Buffer Block\nOpMemberDecorate %Buffer 0 Offset 0\nOpDecorate %words ArrayStride 4",
            bind(a=0, b=1),
            TYPES,
            declarations,
            functions,
        ]
    )


def main(body, name="main"):
    return f"%{name} = OpFunction %void None %fn\n%{name}_entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
