"""What the host learns: where each resource has gone, and why a module has no WebGPU form."""

import json

import pytest
from both_ways import diagnostic, glsl

from harness import ROOT, spv_legalize
from harness.webgpu import to_webgpu

MATERIAL = """
    layout(push_constant) uniform Push { vec4 tint; } push;
    layout(set = 1, binding = 2) uniform sampler2D maps[2];
    layout(set = 1, binding = 3) uniform samplerCubeShadow shadow;
    layout(binding = 0) buffer Lights { vec4 first; vec4 rest[]; };
    layout(binding = 1, r32ui) uniform uimage2DArray marks;
    layout(input_attachment_index = 3, binding = 4) uniform subpassInput before;
    layout(location = 0) out vec4 color;
    void main() {
        color = push.tint * texture(maps[1], first.xy) * texture(shadow, rest[0]) + subpassLoad(before);
        imageStore(marks, ivec3(0), uvec4(1));
    }"""


def places(report):
    return {each["name"]: (each["set"], each["binding"]) for each in report["bindings"]}


def test_each_binding_is_described():
    bindings = {each["name"]: each for each in to_webgpu(glsl(MATERIAL, "frag")).report["bindings"]}
    expected = {
        "push": {"set": 0, "binding": 999, "kind": "uniform-buffer", "min_size": 16, "input": None},
        "maps_image[1]": {
            "binding": 18,
            "sample_type": "float",
            "input": {"set": 1, "binding": 2, "element": 1},
        },
        "maps_sampler[1]": {"binding": 518, "kind": "sampler", "sampler_type": "filtering", "count": 1},
        "shadow_image": {"binding": 3, "sample_type": "depth", "dimension": "cube"},
        "shadow_sampler": {"binding": 503, "sampler_type": "comparison", "stages": ["fragment"]},
        "Lights": {"kind": "storage-buffer", "access": "read-only", "min_size": 32},
        "marks": {
            "access": "write-only",
            "format": "r32ui",
            "webgpu_format": "r32uint",
            "dimension": "2d-array",
        },
        "before": {
            "kind": "sampled-image",
            "input": {"set": 0, "binding": 4, "element": 0, "attachment_index": 3},
        },
    }
    assert bindings.keys() == expected.keys()
    for name, members in expected.items():
        assert {key: bindings[name][key] for key in members} == members


def test_any_target_lists_its_bindings():
    done = spv_legalize(
        "--target-env=vulkan1.3", "--report=json", "-", "-o", "-", input=glsl(MATERIAL, "frag")
    )
    assert {each["name"]: (each["kind"], each["count"]) for each in json.loads(done.stderr)["bindings"]} == {
        "maps": ("combined-image-sampler", 2),
        "shadow": ("combined-image-sampler", 1),
        "Lights": ("storage-buffer", 1),
        "marks": ("storage-image", 1),
        "before": ("input-attachment", 1),
    }


def test_an_untyped_variable_is_a_binding():
    module = ROOT / "test" / "spv" / "lower" / "memory-model" / "untyped-access-chain.spvasm"
    done = spv_legalize("--report=json", module, "-o", "-")
    assert [
        (each["binding"], each["kind"], each["count"]) for each in json.loads(done.stderr)["bindings"]
    ] == [(0, "storage-buffer", 1), (1, "storage-buffer", 1)]


def test_the_text_report_tells_what_moved():
    done = spv_legalize("--target-env=webgpu", "--report", "-", "-o", "-", input=glsl(MATERIAL, "frag"))
    assert "sampler 1:503 (shadow_sampler) was at 1:3" in done.stderr
    assert "0:999 (push) holds the push constants" in done.stderr
    assert "(before) was input attachment 3" in done.stderr


def test_interleaving_doubles_every_binding():
    flags = ["--sampler-bindings=interleave", "--push-constant-binding=3:0"]
    found = places(to_webgpu(glsl(MATERIAL, "frag"), *flags).report)
    assert [
        found[name] for name in ("shadow_image", "shadow_sampler", "marks", "maps_sampler[1]", "push")
    ] == [
        (1, 6),
        (1, 7),
        (0, 2),
        (1, 37),
        (3, 0),
    ]


@pytest.mark.parametrize("flag", ["--sampler-bindings=offset:1", "--sampler-bindings=interleave"])
def test_stages_that_are_processed_apart_agree(flag):
    def stage(name, body):
        source = f"""layout(binding = 0) uniform sampler2D a; layout(binding = 4) uniform sampler2D b;
            layout(location = 0) out vec4 v;
            void main() {{ v = textureLod(b, vec2(0), 0) {body}; }}"""
        return places(to_webgpu(glsl(source, name), flag).report)

    assert stage("vert", "").items() < stage("frag", "+ texture(a, vec2(0))").items()


@pytest.mark.parametrize(
    "flag, remedy",
    [
        ("--sampler-bindings=offset:1", "--sampler-bindings"),
        ("--array-binding-stride=1", "--array-binding-stride"),
        ("--push-constant-binding=1:3", "--push-constant-binding"),
    ],
)
def test_a_collision_is_an_error(flag, remedy):
    message = diagnostic(glsl(MATERIAL, "frag"), flag)
    assert "two resources collide at binding 1:3" in message
    assert remedy in message


@pytest.mark.parametrize("debug", ["-g", "-gV"])
@pytest.mark.parametrize(
    "extension, declaration, statement, what, instruction",
    [
        (
            "GL_EXT_buffer_reference",
            "layout(buffer_reference) buffer R { float f; }; layout(binding = 1) buffer P { R r; };",
            "o = r.f;",
            "device addresses",
            "Op",
        ),
        (
            "GL_EXT_ray_query",
            "",
            "rayQueryEXT q; o = float(rayQueryProceedEXT(q));",
            "ray queries",
            "OpRayQueryProceedKHR",
        ),
        (
            "GL_EXT_nonuniform_qualifier",
            "layout(binding = 1) buffer A { float f; } all[];",
            "o = all[int(o)].f;",
            "unbounded arrays of descriptors",
            "OpAccessChain",
        ),
        ("GL_EXT_debug_printf", "", 'debugPrintfEXT("%f", o);', "--strip-nonsemantic", "OpExtInst"),
        (
            "GL_EXT_control_flow_attributes",
            "layout(binding = 1) buffer N { uint n; };",
            "o = atomicCompSwap(n, 1, 2);",
            "--skip=compare-exchange",
            "OpAtomicCompareExchange",
        ),
    ],
)
def test_a_diagnostic_names_the_instruction_and_its_line(
    extension, declaration, statement, what, instruction, debug
):
    source = f"""#extension {extension} : require
        layout(binding = 0) buffer O {{ float o; }}; {declaration}
        void main() {{
            o += 1;
            #line 77
            {statement}
        }}"""
    message = diagnostic(glsl(source, "comp", debug))
    assert what in message
    assert instruction in message
    assert "shader.comp:77" in message


def test_what_naga_would_change_needs_a_flag():
    module = glsl(
        "layout(location = 0) centroid in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }",
        "frag",
    )
    assert "--ignore-webgpu-limits" in diagnostic(module)
    assert to_webgpu(module, "--ignore-webgpu-limits").module


def test_another_stage_is_refused():
    module = glsl("layout(points) in; layout(points, max_vertices = 1) out; void main() {}", "geom")
    assert "WebGPU has no Geometry stage" in diagnostic(module)
