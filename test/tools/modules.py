"""Small modules for the tests of the command line."""

import os
import pty
import re
import subprocess

import pytest

from harness import ROOT, SPV_LEGALIZE, assemble
from harness.config import CROSS

ON_WINDOWS = CROSS == "windows"
posix_only = pytest.mark.skipif(ON_WINDOWS, reason="Windows lacks it, or wine hides it")


def shader(declarations="", body="", *, features="", notes="", functions="", interface=""):
    return f"""OpCapability Shader
{features}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {interface}
OpExecutionMode %main LocalSize 1 1 1
{notes}
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%true = OpConstantTrue %bool
{declarations}
%main = OpFunction %void None %fn
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
{functions}
"""


LEGAL = assemble(shader(), "spv1.3")
SPARE_CAPABILITY = assemble(shader(features="OpCapability Int64"), "spv1.3")
"""The default passes make LEGAL of it."""


def chain(first, link, count):
    """Types %t0 to %tCOUNT, where `link` makes each from the one before."""
    return "\n".join([f"%t0 = {first}", *(f"%t{i + 1} = {link.format(f'%t{i}')}" for i in range(count))])


def nested_ifs(depth):
    opening = (
        f"OpSelectionMerge %m{i} None\nOpBranchConditional %true %b{i} %m{i}\n%b{i} = OpLabel"
        for i in range(depth)
    )
    closing = (f"OpBranch %m{i}\n%m{i} = OpLabel" for i in reversed(range(depth)))
    return shader(body="\n".join([*opening, *closing]))


def calls(callees, length=1):
    """A function for each item, which fills an array in shared memory and calls those that the item lists."""
    lines = []
    for i, called in enumerate(callees):
        lines += [f"%f{i} = OpFunction %void None %fn", f"%l{i} = OpLabel"]
        lines += [f"%v{i} = OpCompositeConstruct %array {'%one ' * length}", f"OpStore %out %v{i}"]
        lines += [f"%c{i}_{j} = OpFunctionCall %void %f{callee}" for j, callee in enumerate(called)]
        lines += ["OpReturn", "OpFunctionEnd"]
    declarations = f"""%length = OpConstant %uint {length}
        %array = OpTypeArray %uint %length
        %shared = OpTypePointer Workgroup %array
        %out = OpVariable %shared Workgroup"""
    return shader(
        declarations, "%call = OpFunctionCall %void %f0", functions="\n".join(lines), interface="%out"
    )


def deepest_modules():
    """Valid modules that are as deep as the limits allow, or very long, in each way that code could recurse on."""

    def copy_of(types, last):
        declarations = f"""{types}
            %pointer = OpTypePointer Workgroup {last}
            %a = OpVariable %pointer Workgroup
            %b = OpVariable %pointer Workgroup
            %local = OpTypePointer Function {last}
            %null = OpConstantNull {last}"""
        body = f"""%v = OpVariable %local Function %null
            %x = OpLoad {last} %a
            %y = OpLoad {last} %v
            OpStore %v %x
            %z = OpLoad {last} %v
            OpStore %a %y
            OpStore %b %z"""
        return shader(declarations, body, interface="%a %b")

    shared = "%shared = OpTypePointer Workgroup %uint\n%out = OpVariable %shared Workgroup"
    products = "\n".join(f"%v{i + 1} = OpIMul %uint %v{i} %v{i}" for i in range(20_000))
    blocks = "\n".join(f"OpBranch %b{i}\n%b{i} = OpLabel\nOpStore %out %one" for i in range(5_000))
    return {
        "structs": copy_of(chain("OpTypeStruct %uint", "OpTypeStruct {}", 254), "%t254"),
        "arrays": copy_of(chain("OpTypeStruct %uint", "OpTypeArray {} %one", 254), "%t254"),
        "pointers": shader(chain("OpTypeStruct %uint", "OpTypePointer Private {}", 1000)),
        "branches": nested_ifs(1000),
        "calls": calls([[i + 1] for i in range(1000)] + [[]]),
        "values": shader(
            shared, f"%v0 = OpLoad %uint %out\n{products}\nOpStore %out %v20000", interface="%out"
        ),
        "blocks": shader(shared, blocks, interface="%out"),
    }


def pass_tests():
    """The path and the --target-env of each module in test/spv."""
    paths = sorted((ROOT / "test" / "spv").rglob("*.spvasm"))
    return [
        (path, (re.findall(r"^; env: (\S+)", path.read_text(), re.M) or ["vulkan1.3"])[0]) for path in paths
    ]


def on_terminal(*args):
    """The exit status, and the bytes that a terminal gets."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([SPV_LEGALIZE, *args], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while more := os.read(ours, 4096):
                shown += more
        except OSError:  # How Linux says that the other end is closed.
            pass
    os.close(ours)
    return process.returncode, shown
