"""Bit operations of widths that Vulkan lacks give what Python's integers do."""

import random

import numpy as np
import pytest

from harness import disassemble, legalize, run

MODULE = """
    OpCapability Shader
    OpCapability Int64
    OpCapability Int16
    OpCapability Int8
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %id
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %id BuiltIn GlobalInvocationId
    OpDecorate %list ArrayStride 32
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %u8 = OpTypeInt 8 0
    %u16 = OpTypeInt 16 0
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %signed = OpTypeInt {width} 1
    %pair = OpTypeVector %signed 2
    %row = OpTypeVector %u64 4
    %v3 = OpTypeVector %u32 3
    %zero = OpConstant %u32 0
    %list = OpTypeRuntimeArray %row
    %block = OpTypeStruct %list
    %to_block = OpTypePointer StorageBuffer %block
    %to_row = OpTypePointer StorageBuffer %row
    %to_id = OpTypePointer Input %v3
    %id = OpVariable %to_id Input
    %data = OpVariable %to_block StorageBuffer
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %ids = OpLoad %v3 %id
    %i = OpCompositeExtract %u32 %ids 0
    %at = OpAccessChain %to_row %data %zero %i
    %in = OpLoad %row %at
    %x64 = OpCompositeExtract %u64 %in 0
    %y64 = OpCompositeExtract %u64 %in 1
    %offset = OpCompositeExtract %u64 %in 2
    %count = OpCompositeExtract %u64 %in 3
    %x1 = OpSConvert %signed %x64
    %y1 = OpSConvert %signed %y64
    %x = OpCompositeConstruct %pair %y1 %x1
    %y = OpCompositeConstruct %pair %x1 %y1
    %both = {instruction}
    %one = OpCompositeExtract %signed %both 1
    %wide = OpUConvert %u64 %one
    %out = OpCompositeInsert %row %wide %in 0
    OpStore %at %out
    OpReturn
    OpFunctionEnd"""


def field(x, offset, count):
    return x >> offset & ((1 << count) - 1)


def signed(x, width):
    return x - (x >> (width - 1) << width) if width else 0


OPERATIONS = {
    "OpBitCount %pair %x": lambda x, *_: x.bit_count(),
    "OpBitReverse %pair %x": lambda x, y, at, n, width: int(f"{x:0{width}b}"[::-1], 2),
    "OpBitFieldUExtract %pair %x %offset %count": lambda x, y, at, n, width: field(x, at, n),
    "OpBitFieldSExtract %pair %x %offset %count": lambda x, y, at, n, width: signed(field(x, at, n), n),
    "OpBitFieldInsert %pair %x %y %offset %count": lambda x, y, at, n, width: (
        x + ((field(y, 0, n) - field(x, at, n)) << at)
    ),
    "OpExtInst %pair %glsl FindILsb %x": lambda x, *_: (x & -x).bit_length() - 1,
    "OpExtInst %pair %glsl FindUMsb %x": lambda x, *_: x.bit_length() - 1,
    "OpExtInst %pair %glsl FindSMsb %x": lambda x, y, at, n, width: (
        max(signed(x, width), ~signed(x, width)).bit_length() - 1
    ),
}


@pytest.mark.parametrize("width", [8, 16, 64])
@pytest.mark.parametrize("instruction", OPERATIONS)
def test_values(instruction, width):
    rng, ones = random.Random(width), (1 << width) - 1
    rows = [
        [x, ones, at, n] for x in (0, 1, ones, 1 << width - 1) for at, n in ((0, 0), (0, width), (width, 0))
    ]
    for _ in range(100):
        at = rng.randint(0, width)
        x = rng.getrandbits(rng.randint(1, width)) << rng.choice([0, at]) & ones
        rows.append([x, rng.getrandbits(width), at, rng.randint(0, width - at)])
    module = legalize(MODULE.format(width=width, instruction=instruction), env="vulkan1.1")
    out = run(module, {0: np.array(rows, np.uint64)}, len(rows))[0]
    assert out[:, 0].tolist() == [OPERATIONS[instruction](*row, width) & ones for row in rows]


def test_a_device_that_has_them_keeps_them():
    module = MODULE.format(width=64, instruction="OpBitReverse %pair %x")
    assert "OpBitReverse %v2long" in disassemble(
        legalize(module, "--allow-vulkan-32-bit-bitwise", env="vulkan1.1")
    )
