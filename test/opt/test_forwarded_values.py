"""SPIRV-Cross writes a value's expression where the value is used, unless it sees that the result could differ there.
Front ends keep such values in locals, so its blind spots show only once the optimizer has promoted those."""

import numpy as np
import pytest

from harness import Address, Buffer, Image, compile_glsl, legalize, output_of, run
from harness.marks import needs_spirv_cross
from harness.translator import SPIRV_CROSS, translated

pytestmark = needs_spirv_cross

ENV = "vulkan1.2"
READS_AND_WRITES = {
    "buffer": ("data[at]", "data[data[0]] = 77;"),
    "private": ("kept[at]", "kept[data[0]] = 77;"),
    "index of a table": ("uint[](3, 4, 6)[data[at + 1]]", "data[data[0] + 1] = 2;"),
    "pointer": ("first.value", "first.value = 77;"),
    "two pointers": ("first.value", "Node(uvec2(second)).value = 77;"),
    "pointer in a callee": ("value_of(first)", "first.value = 77;"),
}
USES = {
    "after": "uint old = {0}; {1} sum = old * 3;",
    "in a loop": "uint old = {0}; for (uint i = 0; i <= data[0]; i++) {{ sum = sum * 5 + old; {1} }}",
    "in a phi": "uint old = {0}; {1} if (data[0] == 1) {{ sum = old; data[2]++; }}",
}
WALKS = [
    "Node old = node.next; node.next = node; node = old;",
    "while (node.value != 7) { if (node.value == 5) data[2]++; node = node.next; }",
    "while (node.value != 7) { Node old = node.next; node.next = first; if (at == 1) sum++; node = old; }",
    "do { node = node.next; } while (node.value != 7);",
    "do { node = node.next; sum += node.value; } while (node.value != 7); node.value += sum;",
    "for (uint i = 0; i < 9; i++) { if (i < at) { node = node.next; continue; } sum += node.value; }",
    "if (at == 1) node = node.next; else return;",
]


def check_source(source, values_of):
    module = compile_glsl(source, "comp", ENV)
    output = legalize(module, "-O", "--skip=inline", env=ENV)
    assert values_of(module) == values_of(output) == values_of(translated(output, ENV))


def check(body, change=""):
    source = f"""#version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node {{ Node next; uint value; }};
    layout(push_constant) uniform Push {{ Node first, second; }};
    layout(binding = 0) buffer Data {{ uint data[3]; }};
    uint kept[2];
    void change() {{ {change} }}
    uint value_of(Node node) {{ return node.value; }}
    void main() {{
        uint at = data[0], sum = 0;
        Node node = first;
        kept[at] = data[1];
        {body}
        data[2] += sum + 100 * node.value;
    }}"""

    def values_of(module):
        head = Buffer([np.uint64(0), np.uint64(7)])
        for value in (6, 5):
            head = Buffer([Address(head), np.uint64(value)])
        return run(module, {0: np.array([1, 9, 0], np.uint32)}, push=[Address(head)] * 2)[0].tolist()

    check_source(source, values_of)


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("is_called", [False, True])
@pytest.mark.parametrize("memory", READS_AND_WRITES)
def test_a_load_keeps_its_value_past_a_write(memory, is_called, use):
    read, write = READS_AND_WRITES[memory]
    check(USES[use].format(read, "if (data[0] == 1) change();" if is_called else write), write)


@pytest.mark.parametrize("walk", WALKS)
def test_a_list_is_walked(walk):
    check(walk)


def test_a_texel_that_a_callee_loads_keeps_its_value_past_a_write():
    source = """#version 460
    layout(binding = 0, r32ui) uniform uimage2D image;
    uint texel() { return imageLoad(image, ivec2(0)).x; }
    void main() {
        uint old = texel();
        imageStore(image, ivec2(0), uvec4(77));
        imageStore(image, ivec2(1, 0), uvec4(old));
    }"""
    check_source(source, lambda module: run(module, {0: Image(np.full((1, 2, 1), 4), "r32ui")})[0].tolist())


@pytest.mark.parametrize(
    "use",
    [
        "data[i] = i % 4 == 2 ? sum : 0;",
        "uint kept = 0; if (i % 4 == 2) kept = sum * 3; data[i] = kept;",
        "bool is_large = sum > 1; data[i] = uint(i % 4 == 2 && is_large);",
        "bool is_small = sum < 2; data[i] = uint(i % 4 != 2 || is_small);",
    ],
)
def test_a_subgroup_operation_is_not_made_conditional(use):
    source = f"""#version 460
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Data {{ uint data[4]; }};
    void main() {{ uint i = gl_LocalInvocationIndex, sum = subgroupAdd(1u); {use} }}"""
    check_source(source, lambda module: run(module, {0: np.zeros(4, np.uint32)})[0].tolist())


def translation(source, stage, *flags):
    output = legalize(compile_glsl(source, stage, ENV), *flags, env=ENV)
    return output_of(SPIRV_CROSS, "-V", "-", input=output).decode()


@pytest.mark.parametrize("use", ["color = uv.x > 0.5 ? value : 0.0;", "if (uv.x > 0.5) color = value;"])
@pytest.mark.parametrize(
    "value", ["texture(picture, uv).x", "dFdx(uv.x)", "slope(uv.x)", "interpolateAtOffset(uv, uv).x"]
)
def test_a_derivative_is_not_made_conditional(value, use):
    """lavapipe takes derivatives in every lane whatever the branch, so the text is judged."""
    source = f"""#version 460
    layout(binding = 0) uniform sampler2D picture;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out float color;
    float slope(float x) {{ return dFdx(x); }}
    void main() {{ float value = {value}; {use} }}"""
    before, after = translation(source, "frag", "-O", "--skip=inline").split("main()")[1].split("> 0.5")
    name = value.split("(")[0]
    assert name in before and name not in after


@pytest.mark.parametrize(
    ("storage", "call"),
    [
        ("rayPayloadEXT", "traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0)"),
        ("callableDataEXT", "executeCallableEXT(0, 0)"),
    ],
)
def test_a_payload_is_read_before_the_next_shader_call(storage, call):
    source = f"""#version 460
    #extension GL_EXT_ray_tracing : require
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1) buffer Data {{ float sum; }};
    layout(location = 0) {storage} float payload;
    void main() {{ {call}; float first = payload; {call}; sum = first + payload; }}"""
    statements = translation(source, "rgen", "-O").split("main()")[1].split(";")
    assert ["payload" in each for each in statements[:4]] == [False, True, False, True]
