"""A pointer gets its root's class whichever class its type names, even one that no kernel has."""

from collections import defaultdict

import pytest

from harness import assemble, disassemble, legalize

PLACES = ["variable", "load", "parameter", "select", "result", "call", "copy", "chain"]

# A global and a local pointer go through each place, and data[1] becomes 7 + 9.
KERNEL = """
              OpCapability Addresses
              OpCapability Kernel
              OpCapability Int64
              OpMemoryModel Physical64 OpenCL
              OpEntryPoint Kernel %run "run"
      %void = OpTypeVoid
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
    %global = OpTypePointer CrossWorkgroup %uint
     %local = OpTypePointer Workgroup %uint
   %private = OpTypePointer Function %uint
     %named = OpTypePointer {storage} %uint
      %slot = OpTypePointer Function {variable}
   %fn_pick = OpTypeFunction {result} %bool {parameter} %local
    %fn_run = OpTypeFunction %void %global %local
       %one = OpConstant %uint 1
     %seven = OpConstant %uint 7
      %nine = OpConstant %uint 9
       %yes = OpConstantTrue %bool
        %no = OpConstantFalse %bool

      %pick = OpFunction {result} None %fn_pick
     %which = OpFunctionParameter %bool
     %first = OpFunctionParameter {parameter}
    %second = OpFunctionParameter %local
      %body = OpLabel
    %picked = OpSelect {select} %which %first %second
              OpReturnValue %picked
              OpFunctionEnd

       %run = OpFunction %void None %fn_run
      %data = OpFunctionParameter %global
    %shared = OpFunctionParameter %local
     %entry = OpLabel
      %kept = OpVariable %slot Function
              OpStore %shared %seven
              OpStore %kept %shared
  %in_local = OpLoad {load} %kept
              OpStore %kept %data
 %in_global = OpLoad {load} %kept
        %to = OpFunctionCall {call} %pick %yes %in_global %shared
      %from = OpFunctionCall {call} %pick %no %in_local %shared
      %same = OpCopyObject {copy} %to
      %next = OpInBoundsPtrAccessChain {chain} %same %one
      %read = OpLoad %uint %from
       %sum = OpIAdd %uint %read %nine
              OpStore %next %sum
              OpReturn
              OpFunctionEnd
"""


@pytest.mark.parametrize("storage", ["UniformConstant", "Private", "Image"])
@pytest.mark.parametrize("place", PLACES)
def test_the_named_class_is_gone(device, place, storage):
    types = defaultdict(lambda: "%private", {place: "%named", "storage": storage})
    module = legalize(assemble(KERNEL.format_map(types), "opencl1.2"), env="opencl1.2")
    assert storage not in disassemble(module)
    assert device.run(module)[:3] == [0, 16, 2]
