"""Small modules for the tests of the command line."""

import os
import pty
import re
import subprocess

from harness import ROOT, SPV_LEGALIZE, assemble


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


def pass_tests():
    """The path and the --target-env of each module in test/spv."""
    paths = sorted((ROOT / "test" / "spv").rglob("*.spvasm"))
    return [
        (path, (re.findall(r"^; env: (\S+)", path.read_text(), re.M) or ["vulkan1.3"])[0]) for path in paths
    ]


def on_terminal(*args):
    """The exit status, and the bytes that a terminal gets."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([SPV_LEGALIZE, *args], stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while more := os.read(ours, 4096):
                shown += more
        except OSError:  # How Linux says that the other end is closed.
            pass
    os.close(ours)
    return process.returncode, shown
