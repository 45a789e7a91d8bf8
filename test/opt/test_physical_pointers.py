"""Physical pointers through SPIRV-Cross to Metal. It is right while they are kept in locals, which -O removes.
Only the MSL's text is checked, since compiling it needs Apple's tools."""

import re

import numpy as np
import pytest
from shaders import module

from harness import Address, Buffer, legalize, output_of, run
from harness.marks import needs_spirv_cross
from harness.translator import SPIRV_CROSS

pytestmark = needs_spirv_cross


def metal_for(source, use):
    """`source` makes %source from %pairs. From that, as %loaded, `use` makes %target, which is the second word
    of the second pair, or of the memory to which that pair points."""
    shader = module(
        f"""%kept = OpVariable %to_kept Function
        %halves = OpCompositeConstruct %uvec2 %x %y
        %pairs = OpBitcast %to_Pairs %halves
        {source}
        OpStore %kept %source
        %loaded = OpLoad %to_far %kept
        {use}
        OpStore %target %u7 Aligned 4""",
        features="OpCapability Int64\nOpCapability PhysicalStorageBufferAddresses",
        addressing="PhysicalStorageBuffer64",
        notes="""OpDecorate %to_far ArrayStride 4
        OpDecorate %kept AliasedPointer
        OpDecorate %two_pairs ArrayStride 16
        OpMemberDecorate %Pair 0 Offset 0
        OpMemberDecorate %Pair 1 Offset 4
        OpMemberDecorate %Pair 2 Offset 8
        OpMemberDecorate %Pairs 0 Offset 0""",
        globals="""%ulong = OpTypeInt 64 0
        %uvec2 = OpTypeVector %uint 2
        %to_far = OpTypePointer PhysicalStorageBuffer %uint
        %to_to_far = OpTypePointer PhysicalStorageBuffer %to_far
        %Pair = OpTypeStruct %uint %uint %to_far
        %two_pairs = OpTypeArray %Pair %u2
        %Pairs = OpTypeStruct %two_pairs
        %to_Pairs = OpTypePointer PhysicalStorageBuffer %Pairs
        %to_kept = OpTypePointer Function %to_far""",
    )
    output = legalize(shader, "-O")
    other = Buffer(np.zeros(2, np.uint32))
    pairs = Buffer([np.zeros(6, np.uint32), Address(other)])
    results = run(output, {0: Buffer([Address(pairs)])})
    assert {int(results[pairs].view(np.uint32)[5]), int(results[other][1])} == {0, 7}
    return output_of(SPIRV_CROSS, "--msl", "--msl-version", "30000", "-", input=output).decode()


@pytest.mark.parametrize(
    "source",
    [
        "%source = OpAccessChain %to_far %pairs %u0 %u1 %u1",
        "%first = OpBitcast %to_far %halves\n%source = OpPtrAccessChain %to_far %first %u5",
    ],
)
@pytest.mark.parametrize(
    "use",
    [
        "%address = OpBitcast %uvec2 %loaded\n%target = OpBitcast %to_far %address",
        "%address = OpConvertPtrToU %ulong %loaded\n%target = OpConvertUToPtr %to_far %address",
    ],
)
def test_a_cast_takes_the_address_and_not_the_value_there(source, use):
    metal = metal_for(source, use)
    assert re.search(r"reinterpret_cast<ulong>\([^;]*&", metal), metal


@pytest.mark.parametrize(
    "source",
    [
        "%source = OpAccessChain %to_far %pairs %u0 %u1 %u0",
        "%at = OpAccessChain %to_to_far %pairs %u0 %u1 %u2\n%source = OpLoad %to_far %at Aligned 8",
    ],
)
def test_an_offset_is_not_added_to_an_earlier_index(source):
    metal = metal_for(source, "%target = OpPtrAccessChain %to_far %loaded %u1")
    assert "[1u] = 7u;" in metal, metal
