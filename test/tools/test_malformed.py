"""What the verifier refuses, so that no pass has to think of it. Findings of the fuzzers are kept here."""

import pytest
from modules import shader

from harness import refusal

TYPES = """%vec = OpTypeVector %uint 2
    %pair = OpTypeStruct %uint %float
    %to_uint = OpTypePointer Function %uint
    %to_pair = OpTypePointer Function %pair
    %two = OpConstant %uint 2
    %half = OpConstant %float 0.5
    %ones = OpConstantComposite %vec %one %one
    %both = OpConstantNull %pair
    %texel = OpTypeVector %float 4
    %image = OpTypeImage %float 1D 0 0 0 1 Unknown
    %combined = OpTypeSampledImage %image
    %texture = OpUndef %combined
"""
LOCAL = "%local = OpVariable %to_pair Function;"
IF = "OpSelectionMerge %end None; OpBranchConditional %true %then %end; %then = OpLabel;"
END = "OpBranch %end; %end = OpLabel;"


def lines(text):
    return text.replace(";", "\n")


@pytest.mark.parametrize(
    "body, said",
    [
        ("%x = OpIAdd %uint %one %nothing", "never defined"),
        ("%x = OpCopyObject %uint %x", "before its definition"),
        ("%x = OpIAdd %one %one %one", "is not a type"),
        ("%x = OpIAdd %uint %one %uint", "of the result's type"),
        ("%x = OpIAdd %uint %one %half", "of the result's type"),
        ("%x = OpIAdd %uint %one %entry", "is a label"),
        ("%x = OpFAdd %uint %one %one", "the result must be a float"),
        ("%x = OpIEqual %bool %ones %ones", "must be an integer"),
        ("%x = OpBitcast %uint %ones", "differ in size"),
        ("%x = OpSelect %uint %one %one %one", "the condition"),
        ("%x = OpLoad %uint %one", "must be a pointer"),
        (f"{LOCAL} %x = OpLoad %uint %local", "where %"),
        (f"{LOCAL} OpStore %local %one", "the value has the type"),
        (f"{LOCAL} %x = OpAccessChain %to_uint %local %two", "selects no part"),
        (f"{LOCAL} %x = OpAccessChain %to_uint %local %zero %zero", "selects no part"),
        (f"{LOCAL} %x = OpAccessChain %to_uint %local %one", "pointee"),
        (f"{LOCAL} %x = OpArrayLength %uint %local 5", "run-time array"),
        (f"{LOCAL} %x = OpImageTexelPointer %to_uint %local %zero %zero", "an image"),
        ("%x = OpImageSampleExplicitLod %texel %texture %half ConstOffset %zero", "Lod or Grad"),
        ("%x = OpImageSampleImplicitLod %texel %texture %half ConstOffsets %ones", "only a gather"),
        ("%x = OpCompositeExtract %uint %ones 2", "selects no part"),
        ("%x = OpCompositeInsert %pair %one %both 1", "the part has the type"),
        ("%x = OpCompositeConstruct %vec %one", "has 2 parts, but 1"),
        ("%x = OpVectorShuffle %vec %ones %ones 0 4", "component 4"),
        ("%x = OpFunctionCall %void %one", "must be a function"),
        ("%x = OpFunctionCall %void %main %one", "number of arguments"),
        ("OpReturnValue %one; %more = OpLabel", "the value has the type"),
        ("%x = OpCopyObject %uint %one; %late = OpVariable %to_uint Function", "start of its function"),
        ("%x = OpVariable %to_uint Private", "storage class Function"),
        ("OpBranch %one; %more = OpLabel", "must be a label"),
        ("OpBranch %entry; %more = OpLabel", "entry block"),
        ("%x = OpPhi %uint %one %entry", "entry block"),
        (f"{IF} %x = OpNot %uint %one; {END} %y = OpNot %uint %x", "not defined on every path"),
        (
            f"{IF} %x = OpNot %uint %one; {END} %y = OpPhi %uint %x %entry %x %then",
            "not defined on every path",
        ),
        (f"{IF} {END} %x = OpPhi %uint %one %then", "2 predecessors"),
        (f"{IF} {END} %x = OpPhi %uint %one %then %one %then", "named twice"),
        (f"{IF} {END} %x = OpPhi %uint %one %then %half %entry", "an incoming value"),
        (f"{IF} OpSelectionMerge %end None; OpSwitch %one %end; %end = OpLabel", "another role"),
        (f"OpSelectionMerge %end None; {END}", "a branch of its kind"),
        (f"{IF} OpBranch %then; %end = OpLabel", "not its loop's header"),
        (
            "OpBranch %b; %a = OpLabel; OpReturn; %b = OpLabel; OpBranch %a; %c = OpLabel",
            "which dominates it",
        ),
    ],
)
def test_instructions(body, said):
    assert said in refusal(shader(TYPES, lines(body)), "--skip-validation")


@pytest.mark.parametrize(
    "declaration, said",
    [
        ("%t = OpTypeStruct %t", "before its definition"),
        ("%t = OpTypeStruct %one", "not a type"),
        ("%t = OpTypeArray %void %one", "not a type that a value can have"),
        ("%t = OpTypeArray %uint %zero", "length is 0"),
        ("%t = OpTypeArray %uint %half", "not an integer constant"),
        ("%t = OpTypeInt 0 0", "0 bits wide"),
        ("%t = OpTypeVector %uint 1000000", "1000000 components"),
        ("%t = OpTypeMatrix %vec 2", "vector of floats"),
        (
            "OpTypeForwardPointer %p Private; %t = OpTypeStruct %p; %p = OpTypePointer Private %t",
            "logical pointer",
        ),
        ("%c = OpConstantComposite %pair %one %one", "a constituent"),
        ("%c = OpSpecConstantOp %uint IAdd %one %both", "of the result's type"),
        ("%c = OpUndef %void", "must be a value"),
        ("%c = OpVariable %to_uint Function", "storage class Function"),
        ("%c = OpVariable %to_uint Generic", "not a variable"),
    ],
)
def test_declarations(declaration, said):
    assert said in refusal(shader(TYPES + lines(declaration)), "--skip-validation")


@pytest.mark.parametrize(
    "parts, said",
    [
        ({"notes": "OpMemberDecorate %pair 2 Offset 0"}, "with a member 2"),
        ({"notes": "OpGroupDecorate %one %pair"}, "not a decoration group"),
        ({"interface": "%one"}, "not a global variable"),
        (
            {"functions": "%f = OpFunction %void None %fn; %p = OpFunctionParameter %uint; OpFunctionEnd"},
            "1 parameters",
        ),
        (
            {
                "body": "%x = OpNot %uint %one",
                "functions": "%f = OpFunction %void None %fn; %l = OpLabel; %y = OpNot %uint %x; OpReturn; OpFunctionEnd",
            },
            "outside the function",
        ),
    ],
)
def test_modules(parts, said):
    assert said in refusal(lines(shader(TYPES, **parts)), "--skip-validation")
