"""What --preserve-* keeps and --strip-* deletes, and what becomes of debug information."""

import re

import pytest
from shaders import check, count, glsl, module, optimized

from harness import ROOT, disassemble, legalize
from harness.case import Case
from harness.listing import Listing
from harness.rules import unconverted_floats


@pytest.fixture(scope="module")
def idle_resources():
    return glsl(
        """
        layout(binding = 1) uniform sampler2D idle_map;
        layout(constant_id = 4) const int idle_knob = 1;
        layout(location = 0) in vec4 idle_input;
        layout(location = 1) sample in vec4 per_sample;
        layout(location = 0) out vec4 idle_output;
        void main() { data[0] = 1; }""",
        "frag",
        env="vulkan1.1",
    )


@pytest.mark.parametrize(
    "flags, kept",
    [
        ([], set()),
        (["--preserve-bindings"], {"idle_map"}),
        (["--preserve-interface"], {"idle_input"}),
        (["--preserve-spec-constants"], {"idle_knob"}),
    ],
)
def test_each_preserve_flag_keeps_its_own(idle_resources, flags, kept):
    text = optimized(idle_resources, *flags)
    assert set(re.findall(r"%(idle_\w+|per_sample) =", text)) == kept | {"idle_output", "per_sample"}


@pytest.fixture(scope="module")
def with_debug_info():
    source = """
        #extension GL_EXT_debug_printf : require
        struct Pair { uint a, b; };
        void main() {
            Pair pair = Pair(data[0], 2);
            for (uint i = 0; i < data[1]; i++) pair.a *= pair.b;
            data[0] = pair.a;
            if (pair.a == 0) debugPrintfEXT("nothing in %u", pair.b);
        }"""
    return glsl(source, "comp", "-gVS", env="vulkan1.1")


def test_promoted_variables_stay_visible_to_a_debugger(with_debug_info):
    text = check(with_debug_info, [3, 2], [12, 2])
    assert not re.search("OpVariable.*Function|DebugDeclare", text)
    for phi in re.findall(r"(%\w+) = OpPhi", text):
        assert re.search(rf"DebugValue %\w+ {phi} ", text)
    assert count(text, "OpPhi") == 2
    assert '"nothing in %u"' in text


def test_strip_debug_leaves_printf(with_debug_info):
    text = disassemble(legalize(with_debug_info, "--strip-debug"))
    assert not re.search("OpName|OpMemberName|OpSource|OpLine|DebugInfo|OpModuleProcessed", text)
    assert re.findall(r'OpString "(.*)"', text) == ["nothing in %u"]


def test_strip_nonsemantic_leaves_names(with_debug_info):
    text = disassemble(legalize(with_debug_info, "--strip-nonsemantic"))
    assert not re.search("NonSemantic|non_semantic|OpExtInst ", text)
    assert "OpName" in text


def test_strip_nonsemantic_deletes_reflection_decorations():
    binary = module(
        "OpStore %p0 %y",
        features='OpExtension "SPV_GOOGLE_user_type"',
        notes='OpDecorateString %data UserTypeGOOGLE "rwbuffer"\nOpMemberDecorateString %Data 0 UserSemantic "A"',
    )
    assert not re.search("GOOGLE|UserSemantic", check(binary, [1, 2], [2, 2], "--strip-nonsemantic"))


def test_relaxing_float_operations_passes_no_relaxed_argument():
    module = Case(ROOT / "test" / "spv" / "meaning" / "relaxed-product-as-an-argument.spvasm").module()
    optimized, relaxed = (
        disassemble(legalize(module, "-O", *more), "--raw-id") for more in ([], ["--relax-float-ops"])
    )
    assert relaxed.count("RelaxedPrecision") > optimized.count("RelaxedPrecision")
    assert not any(unconverted_floats(Listing(relaxed)))
