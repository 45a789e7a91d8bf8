"""What passes between stages, built-ins, discards and specialization."""

import re

import numpy as np
import pytest
from both_ways import HALVES, check_same, diagnostic, glsl, picture, words

from harness import assemble, disassemble, run
from harness.webgpu import run_on_webgpu, to_webgpu

TRIANGLE = """
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0) * (1 + uv.x);"""


def vertex(declarations, body):
    return glsl(f"{declarations}\nvoid main() {{ {TRIANGLE} {body} }}", "vert")


def fragment(declarations, body, env="vulkan1.3"):
    return glsl(
        f"{declarations}\nlayout(location = 0) out vec4 color;\nvoid main() {{ {body} }}", "frag", env=env
    )


@pytest.mark.parametrize(
    "varyings, writes, color",
    [
        (
            "layout(location = 1) IO mat3x2 m;",
            "m = mat3x2(uv, uv.yx, 3, 4);",
            "vec4(m * vec3(1, 2, 3), m[i % 3])",
        ),
        ("layout(location = 0) IO vec2 a[3];", "a = vec2[](uv, -uv, uv.yx);", "vec4(a[i % 3], a[2])"),
        (
            "struct S { float f; vec2 v[2]; }; layout(location = 2) IO B { S s; flat int n; noperspective float w; };",
            "s = S(uv.x, vec2[](uv, uv.yx)); n = 7 + gl_VertexIndex; w = uv.x;",
            "vec4(s.f + w, s.v[i & 1], n)",
        ),
        (
            "layout(location = 0) IO vec2 v; layout(location = 0, component = 3) IO float f;",
            "v = uv; f = uv.x - uv.y;",
            "vec4(v, f, 1)",
        ),
    ],
)
def test_varyings(varyings, writes, color):
    reads = fragment(varyings.replace("IO", "in"), f"int i = int(gl_FragCoord.x); color = {color};")
    check_same(reads, target=picture(), vertex=vertex(varyings.replace("IO", "out"), writes), tolerance=1e-6)


def test_halves_pass_between_stages_as_floats():
    """lavapipe has no 16-bit inputs, so the specification gives the values."""
    writes = vertex(HALVES + "layout(location = 0) flat out f16vec2 h;", "h = f16vec2(uv + vec2(1.5, -2));")
    reads, target = fragment(HALVES + "layout(location = 0) flat in f16vec2 h;", "color = h.xyyx;"), picture()
    assert (run_on_webgpu(reads, target=target, vertex=writes)[target] == [1.5, -2, -2, 1.5]).all()


def test_a_point_size_needs_its_flag():
    sized = vertex("", "gl_PointSize = 4;")
    assert "--drop-point-size" in diagnostic(sized)
    module = fragment("", "color = gl_FragCoord;")
    check_same(module, target=picture(), vertex=sized, flags=["--drop-point-size"], tolerance=1e-6)
    check_same(module, target=picture(), vertex=vertex("", "gl_PointSize = 1;"), tolerance=1e-6)


def test_a_vertex_shader_without_a_position_draws_nothing():
    target, nowhere = picture(), glsl("void main() {}", "vert")
    assert (
        run_on_webgpu(fragment("", "color = vec4(1);"), target=target, vertex=nowhere)[target] == -7
    ).all()


def test_the_host_supplies_what_webgpu_lacks():
    shifted = vertex(
        """#extension GL_EXT_multiview : require
        layout(push_constant) uniform P { int added; };
        layout(location = 0) flat out ivec4 seen;""",
        "seen = ivec4(gl_BaseVertex, gl_BaseInstance, gl_ViewIndex, gl_DrawID) + added;",
    )
    module = fragment(
        "layout(location = 0) flat in ivec4 seen; layout(push_constant) uniform P { layout(offset = 4) float k; };",
        "color = seen * k;",
    )
    values, target = {"BaseVertex": -3, "BaseInstance": 5, "ViewIndex": 1, "DrawIndex": 8}, picture()
    out = run_on_webgpu(module, push=[10, 2.0], target=target, vertex=shifted, host_values=values)
    assert (out[target] == [14, 30, 22, 36]).all()


@pytest.mark.parametrize("discard", ["demote", "terminateInvocation", "discard"])
def test_discards(discard):
    module = fragment(
        """#extension GL_EXT_demote_to_helper_invocation : require
        #extension GL_EXT_terminate_invocation : require
        layout(binding = 0) buffer B { uint count, marks[16]; };
        void leave_if(bool condition) { if (condition) DISCARD; }""".replace("DISCARD", discard),
        f"""ivec2 p = ivec2(gl_FragCoord.xy);
        leave_if((p.x + p.y) % 3 == 0);
        marks[4 * p.y + p.x] = 1;
        atomicAdd(count, 1);
        color = vec4({"dFdx(gl_FragCoord.x * gl_FragCoord.y)" if discard == "demote" else 1});""",
    )
    assert check_same(module, {0: np.zeros(17, np.uint32)}, target=picture())[0][0] == 10


def test_a_demote_that_ends_its_block():
    """Some front ends take a demote for a terminator, and drivers let the fragment go."""
    source = "#extension GL_EXT_demote_to_helper_invocation : require\n"
    module = fragment(
        source + "layout(binding = 0) buffer B { uint ran; };", "color = vec4(1); ran = 1; demote;"
    )
    text, count = re.subn(r"(OpDemoteToHelperInvocation\s+)OpReturn", r"\1OpUnreachable", disassemble(module))
    assert count == 1
    check_same(assemble(text), {0: words(1)}, target=picture(), on_vulkan=module)


SPECIALIZED = """
    layout(local_size_x_id = 0, local_size_x = 2) in;
    layout(constant_id = 1) const int count = 3;
    layout(constant_id = 2) const float scale = 1.5;
    layout(constant_id = 3) const bool negates = false;
    layout(constant_id = 4) const uint step = 2;
    const uvec2 steps = uvec2(step, step * 3 + 1);
    layout(binding = 0) buffer B { float v[]; };
    float start = scale;
    void main() {
        uint i = gl_LocalInvocationIndex;
        float local[count];
        for (int k = 0; k < count; k++) local[k] = k * scale;
        v[i] = (negates ? -1 : 1) * (start + local[count - 1] + steps[i & 1] + gl_WorkGroupSize.x);
    }"""


@pytest.mark.parametrize("env", ["vulkan1.1", "vulkan1.3"])
def test_constants_stay_overridable_where_they_can(env):
    module = glsl(SPECIALIZED, env=env)
    frozen = to_webgpu(module).report["frozen_constants"]
    assert sorted((each["id"], each["value"], each["reason"]) for each in frozen) == [
        (0, "2", "it is a workgroup size"),
        (1, "3", "it is the length of an array"),
    ]
    for spec in ({}, {2: -4.0, 3: True, 4: 9}):
        check_same(module, {0: np.zeros(4, np.float32)}, spec=spec)


def test_a_workgroup_size_whose_default_is_zero_needs_a_value():
    text = disassemble(glsl(SPECIALIZED, env="vulkan1.1")).replace(
        "OpSpecConstant %uint 2", "OpSpecConstant %uint 0"
    )
    assert "the workgroup size is 0 by 1 by 1" in diagnostic(text)
    to_webgpu(assemble(text, "vulkan1.1"), "--spec-const=0=4")


def test_a_workgroup_of_more_invocations_than_can_be_counted_is_refused():
    module = glsl("layout(local_size_x_id = 0, local_size_y_id = 1) in; void main() {}", env="vulkan1.1")
    said = diagnostic(module, "--spec-const=0=65536", "--spec-const=1=65536")
    assert "the workgroup size is 65536 by 65536 by 1" in said


def test_a_frozen_constant_takes_its_value_from_the_command_line():
    module, data = glsl(SPECIALIZED), np.zeros(4, np.float32)
    got = run_on_webgpu(module, {0: data}, flags=["--spec-const=0=4", "--spec-const=1=5"])
    assert (got[0] == run(module, {0: data}, spec={0: 4, 1: 5})[0]).all()


def test_switches_that_fall_through_in_a_loop():
    module = glsl("""
        layout(binding = 0) buffer B { uint v[]; };
        void main() {
            uint x = v[gl_WorkGroupID.x], sum = 0;
            for (uint i = 0; i < 4; i++) {
                switch ((x >> 3 * i) & 7) {
                case 0: sum += 1;
                case 1: sum *= 3; if (sum > 20) continue;
                default: sum += 5;
                case 5: sum ^= 9; break;
                case 2: sum += 100;
                case 3: continue;
                }
                sum += i;
            }
            v[gl_WorkGroupID.x] = sum;
        }""")
    check_same(module, {0: words(200)}, groups=200)


@pytest.mark.parametrize("flags", [[], ["--flip-vertex-y"]])
def test_a_built_in_of_the_wrong_type_is_the_fault_of_the_input(flags):
    said = diagnostic(
        """
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %position
        OpDecorate %position BuiltIn Position
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %zero = OpConstant %float 0
        %pointer = OpTypePointer Output %float
        %position = OpVariable %pointer Output %zero
        %main = OpFunction %void None %fn
        %entry = OpLabel
        OpReturn
        OpFunctionEnd""",
        *flags,
    )
    assert "4-component" in said and "bug" not in said


@pytest.mark.parametrize("decoration", ["Location 1", "Component 3"])
def test_varyings_that_overlap_or_overflow_a_location_are_refused(decoration):
    module = glsl(
        """layout(location = 0) out float f[2];
        layout(location = 2, component = 0) out vec2 v[1];
        void main() { f = float[](1, 2); v[0] = vec2(3); gl_Position = vec4(1); }""",
        "vert",
        env="vulkan1.1",
    )
    text = re.sub(rf"%v {decoration.split()[0]} \d", f"%v {decoration}", disassemble(module))
    assert "does not fit in what is free of location" in diagnostic(text)


def test_a_file_name_in_another_encoding():
    """A compiler copies the path's bytes into the module, and naga refuses a string that is not UTF-8."""
    source = 'layout(binding = 0) buffer B { uint n; };\n#line 1 "caf?.comp"\nvoid main() { n += 1; }'
    module = glsl("#extension GL_GOOGLE_cpp_style_line_directive : require\n" + source, "comp", "-g")
    latin, unicode = module.replace(b"caf?", b"caf\xe9"), module.replace(b"caf?", "caé".encode())
    check_same(latin, {0: words(1)})
    assert '"caf_.comp"' in disassemble(to_webgpu(latin).module)
    assert '"caé.comp"' in disassemble(to_webgpu(unicode).module)
