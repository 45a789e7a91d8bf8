"""Seeded programs with arrays of RWStructuredBuffer, as DXC writes them, and a model of what they count.

DXC keeps the counter of each local buffer in a Private variable. Where a local is initialized with an element of an
array, or a function returns one, it stores the whole array of counters there. A local array is typed as a pointer."""

import random

COUNT = 3
HEADER = f"""
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpSource HLSL 600
    OpDecorate %buffers DescriptorSet 0
    OpDecorate %buffers Binding 0
    OpDecorate %counters DescriptorSet 0
    OpDecorate %counters Binding 1
    OpDecorate %list ArrayStride 4
    OpDecorate %buffer BufferBlock
    OpMemberDecorate %buffer 0 Offset 0
    OpDecorate %counter BufferBlock
    OpMemberDecorate %counter 0 Offset 0
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    {"".join(f"%c{i} = OpConstant %uint {i} " for i in range(32))}
    %list = OpTypeRuntimeArray %uint
    %buffer = OpTypeStruct %list
    %counter = OpTypeStruct %uint
    %to_word = OpTypePointer Uniform %uint
""" + "".join(
    f"""
    %{kind}_array = OpTypeArray %{kind} %c{COUNT}
    %to_{kind} = OpTypePointer Uniform %{kind}
    %to_{kind}s = OpTypePointer Uniform %{kind}_array
    %{kind}_holder = OpTypePointer {storage} %to_{kind}
    %{kind}s_holder = OpTypePointer {storage} %to_{kind}s
    %{kind}s = OpVariable %to_{kind}s Uniform"""
    for kind, storage in (("buffer", "Function"), ("counter", "Private"))
)
FUNCTIONS = """
    %counter_a = OpVariable %counter_holder Private
    %counter_b = OpVariable %counter_holder Private
    %counter_get = OpVariable %counter_holder Private
    %counter_array_local = OpVariable %counters_holder Private
    %fn = OpTypeFunction %void
    %getter = OpTypeFunction %to_buffer %uint
    %get = OpFunction %to_buffer None %getter
    %which = OpFunctionParameter %uint
    %get_entry = OpLabel
    %got = OpAccessChain %to_buffer %buffers %which
    OpStore %counter_get %counters
    OpReturnValue %got
    OpFunctionEnd
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %a = OpVariable %buffer_holder Function
    %b = OpVariable %buffer_holder Function
    %array = OpVariable %buffers_holder Function
    %knob_at = OpAccessChain %to_word %buffers %c0 %c0 %c31
    %knob = OpLoad %uint %knob_at
    OpStore %array %buffers
    OpStore %counter_array_local %counters"""

# Each makes {v} the buffer at index {i}: of the global array, or in the last, of the local one.
ASSIGNMENTS = [
    "%p# = OpAccessChain %to_buffer %buffers {i}; OpStore %{v} %p#; OpStore %counter_{v} %counters",
    """%k# = OpAccessChain %to_counter %counters {i}; OpStore %counter_{v} %k#
    %p# = OpAccessChain %to_buffer %buffers {i}; OpStore %{v} %p#""",
    """%p# = OpFunctionCall %to_buffer %get {i}; OpStore %{v} %p#
    %k# = OpLoad %to_counter %counter_get; OpStore %counter_{v} %k#""",
    """%l# = OpLoad %to_buffers %array; %p# = OpAccessChain %to_buffer %l# {i}; OpStore %{v} %p#
    %k# = OpLoad %to_counter %counter_array_local; OpStore %counter_{v} %k#""",
]
SET_ELEMENT = """%k# = OpLoad %to_counter %counter_{v}; OpStore %counter_array_local %k#; %p# = OpLoad %to_buffer %{v}
    %l# = OpLoad %to_buffers %array; %s# = OpAccessChain %to_buffer %l# {i}; OpStore %s# %p#"""
APPEND = """%k# = OpLoad %to_counter %counter_{v}; %w# = OpAccessChain %to_word %k# %c0
    %n# = OpAtomicIAdd %uint %w# %c1 %c0 %c1; %p# = OpLoad %to_buffer %{v}
    %s# = OpAccessChain %to_word %p# %c0 %n#; OpStore %s# %c#"""


def counter_program(seed, knob):
    """The assembly, and what it appends to each buffer when the last word of the first holds `knob`."""
    rng = random.Random(seed)
    lines, appended, held, array = [], [[] for _ in range(COUNT)], {}, list(range(COUNT))
    for step in range(16):
        local = "ab"[step] if step < 2 else rng.choice("ab")
        text, index = rng.choice([("%knob", knob), *((f"%c{i}", i) for i in range(COUNT))])
        form = rng.choice(ASSIGNMENTS if step < 2 else [*ASSIGNMENTS, SET_ELEMENT, *[APPEND] * 4])
        if form == APPEND:
            appended[held[local]].append(step)
        elif form == SET_ELEMENT:
            array[index] = held[local]
        else:
            held[local] = array[index] if form == ASSIGNMENTS[-1] else index
        lines.append(form.format(v=local, i=text).replace("#", str(step)).replace(";", "\n"))
    return "\n".join([HEADER, FUNCTIONS, *lines, "OpReturn", "OpFunctionEnd"]), appended
