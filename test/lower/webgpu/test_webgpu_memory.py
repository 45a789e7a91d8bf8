"""Buffers keep every byte where the host put it, and atomics and barriers keep their meaning."""

import random
import re

import numpy as np
import pytest
from both_ways import HALVES, check_same, diagnostic, floats, glsl, words

from harness import Buffer, assemble, disassemble, legalize, run, seeds

SHAPES = [(1, 1), (1, 2), (1, 3), (1, 4), *((columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4))]


def random_members(rng, structs, depth=0):
    """Declarations, and the expression of each scalar in them. An index `+ z` is known only at run time."""
    declarations, scalars = [], []
    for number in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.25:
            inner, parts = random_members(rng, structs, depth + 1)
            kind, parts = f"S{len(structs)}", [f".{part}" for part in parts]
            structs.append(f"struct {kind} {{ {inner} }};")
        else:
            columns, rows = rng.choice(SHAPES)
            kind = f"mat{columns}x{rows}" if columns > 1 else f"vec{rows}" if rows > 1 else "float"
            parts = indexed(rng, columns, indexed(rng, rows, [""]))
        length = rng.choice([1, 1, 2, 3])
        order = rng.choice(["", "layout(row_major)"]) if depth == 0 else ""
        declarations.append(f"{order} {kind} m{number}{f'[{length}]' if length > 1 else ''};")
        scalars += [f"m{number}{part}" for part in indexed(rng, length, parts)]
    return " ".join(declarations), scalars


def indexed(rng, count, parts):
    return (
        parts
        if count == 1
        else [f"[{i}{rng.choice(['', ' + z'])}]{part}" for i in range(count) for part in parts]
    )


@pytest.mark.parametrize("seed", seeds(24))
def test_random_layouts(seed):
    rng, structs = random.Random(seed), []
    members, scalars = random_members(rng, structs)
    source = ["uniform", "buffer"][seed % 2]
    layouts = [rng.choice(["std140", "std430", "scalar"]) for _ in range(3)]
    some = rng.sample(scalars, min(len(scalars), 24))
    names = sorted({scalar[:2] for scalar in scalars})
    module = glsl(f"""
        #extension GL_EXT_scalar_block_layout : require
        {" ".join(structs)}
        layout(binding = 0, {layouts[0]}) {source} A {{ {members} }} a;
        layout(binding = 1, {layouts[1]}) buffer B {{ {members} }} whole;
        layout(binding = 2, {layouts[2]}) buffer C {{ {members} }} parts;
        void main() {{
            uint z = gl_WorkGroupID.x;
            {" ".join(f"whole.{name} = a.{name};" for name in names)}
            {" ".join(f"parts.{to} = a.{rng.choice(scalars)};" for to in some)}
        }}""")
    count = 4 * len(scalars) + 64
    bindings = {
        0: Buffer(np.arange(count, dtype=np.float32), source == "uniform"),
        1: floats(count),
        2: floats(count),
    }
    check_same(module, bindings)


def test_a_row_major_matrix_multiplies_and_is_stored():
    module = glsl("""
        layout(binding = 0, row_major) uniform U { mat4x3 bones[2]; mat2 turn; };
        layout(binding = 1, row_major) buffer B { mat3 made; vec3 moved; vec2 turned; };
        void main() {
            moved = bones[gl_WorkGroupID.x + 1] * vec4(1, 2, 3, 1);
            turned = turn * vec2(5, 7);
            made = mat3(bones[0]) * made;
        }""")
    check_same(module, {0: Buffer(floats(32), uniform=True), 1: floats(20, 1)})


def test_the_length_of_an_array_with_an_odd_stride():
    module = glsl("""
        #extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer B { float count; vec3 points[]; };
        void main() { count = points.length(); points[points.length() - 1] = points[0].zyx; }""")
    assert check_same(module, {0: floats(17)})[0][0] == 5


def test_a_long_array_is_copied_in_a_loop():
    module = glsl(
        """
        layout(binding = 0, std140) uniform U { float spaced[300]; };
        layout(binding = 1, std140) buffer B { float copied[300]; };
        void main() { copied = spaced; }""",
        env="vulkan1.1",
    )
    check_same(module, {0: Buffer(floats(1200), uniform=True), 1: floats(1200, 1)})


def test_halves_that_share_a_word():
    module = glsl(f"""{HALVES}
        #extension GL_EXT_scalar_block_layout : require
        layout(local_size_x = 5) in;
        layout(binding = 0, scalar) buffer B {{ float16_t first; f16vec3 triples[]; }};
        void main() {{ triples[gl_LocalInvocationIndex] = triples[gl_LocalInvocationIndex].zxy + first; }}""")
    check_same(module, {0: floats(18).astype(np.float16)})


def test_two_views_of_one_buffer():
    module = glsl("""
        layout(binding = 0) buffer Vectors { uvec4 vectors[]; };
        layout(binding = 0) buffer Numbers { float numbers[]; };
        layout(binding = 1) writeonly buffer Out { uint sum; };
        void main() { numbers[9] = 2.5; sum = vectors[0].y + vectors[1].w; }""")
    check_same(module, {0: words(12), 1: words(1)})


def test_push_constants_of_a_tight_layout():
    module = glsl("""
        layout(push_constant) uniform P { float weights[3]; mat2 turn; int pick; };
        layout(binding = 0) buffer B { vec2 result; };
        void main() { result = turn * vec2(weights[pick], weights[0]); }""")
    check_same(module, {0: floats(2)}, push=[floats(8, 1), 2])


@pytest.mark.parametrize(
    "declaration, body",
    [
        (
            "layout(binding = 1) buffer V { uvec4 v; };",
            "atomicAdd(v[i % 4], i); barrier(); o[i] = v.x + v.w;",
        ),
        ("shared ivec2 v;", "v = ivec2(0); barrier(); atomicMin(v.y, -int(i)); barrier(); o[i] = v.y;"),
        (
            "struct S { uint n; float f; }; layout(binding = 1) buffer V { S s[2]; };",
            "atomicMax(s[0].n, i << 28); barrier(); if (i == 0) s[1] = s[0]; o[i] = 1;",
        ),
        ("shared uint n;", "n = 5; barrier(); atomicAdd(o[0], uint(atomicCompSwap(n, 5, i + 6) == 5));"),
        (
            "shared uint n;",
            """n = 0; barrier();
            for (uint seen = 0, old; (old = atomicCompSwap(n, seen, seen + i)) != seen;) seen = old;
            atomicAdd(n, 100); barrier(); o[i] = n;""",
        ),
        (
            "shared uint s[16];",
            "s[i] = i * i; memoryBarrierShared(); groupMemoryBarrier(); barrier(); o[i] = s[15 - i];",
        ),
        (
            "layout(binding = 1) coherent buffer V { uint v[]; };",
            "v[i] = 3 * i; memoryBarrierBuffer(); barrier(); o[i] = v[15 - i];",
        ),
    ],
)
def test_atomics_and_barriers(declaration, body):
    module = glsl(f"""
        layout(local_size_x = 16) in;
        layout(binding = 0) buffer O {{ uint o[]; }};
        {declaration}
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}""")
    check_same(module, {0: words(16), 1: words(16, 1, 1 << 20)})


@pytest.mark.parametrize(
    ("blocks", "body"),
    [
        ("shared A { vec3 v; float f[16]; };", "f[i] = i; barrier(); o[i] = uint(f[15 - i]);"),
        (
            "shared A { uint u[20]; }; shared B { layout(offset = 16) vec4 v[4]; };",
            "v[i / 4][i % 4] = i; barrier(); o[i] = u[19 - i];",
        ),
        (
            "shared A { uint u[16]; }; shared B { layout(row_major) mat4 m; };",
            "u[i] = floatBitsToUint(float(i)); barrier(); o[i] = uint(m[i / 4][i % 4]);",
        ),
        (
            HALVES + "shared A { uint u[8]; }; shared B { float16_t h[16]; };",
            "h[i] = float16_t(i); barrier(); o[i] = u[i / 2];",
        ),
        (
            "shared A { uint n; }; shared B { int k; };",
            """n = 0; barrier();
            for (uint seen = 0, old; (old = atomicCompSwap(n, seen, seen + i)) != seen;) seen = old;
            atomicAdd(k, 100); barrier(); o[i] = n;""",
        ),
    ],
)
def test_workgroup_blocks_still_overlay_each_other(blocks, body):
    module = glsl(f"""
        #extension GL_EXT_shared_memory_block : require
        layout(local_size_x = 16) in;
        layout(binding = 0) buffer O {{ uint o[]; }};
        {blocks}
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}""")
    check_same(module, {0: words(16)})


def test_the_vulkan_memory_model_is_left():
    module = glsl("""
        #extension GL_KHR_memory_scope_semantics : require
        #pragma use_vulkan_memory_model
        layout(local_size_x = 16) in;
        layout(binding = 0) workgroupcoherent buffer B { uint total, v[16], w[16]; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            v[i] = atomicAdd(total, 1u, gl_ScopeQueueFamily, 0, 0) * 0 + i;
            controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
            w[i] = v[15 - i];
        }""")
    check_same(module, {0: words(33)})


@pytest.mark.parametrize("flags", [["--target-env=webgpu"], ["--enable=barriers"]])
def test_a_volatile_store_to_a_component_of_a_local(flags):
    module = glsl(
        "layout(binding = 0) buffer B { uvec2 o; }; void main() { uvec2 v = o; v[o.x & 1] = 7; o = v; }"
    )
    text, count = re.subn(r"(OpStore %\d+ %uint_7)", r"\1 Volatile", disassemble(module))
    assert count == 1
    assert run(legalize(assemble(text), *flags), {0: np.uint32([3, 5])})[0].tolist() == [3, 7]


def test_a_copy_into_a_uniform_block_is_refused():
    module = glsl(
        "layout(binding = 0) uniform U { mat2 m; }; layout(binding = 1) buffer B { mat2 o; }; void main() { o = m; }"
    )
    text, count = re.subn(
        r".* = OpLoad %mat2v2float (%\d+)", r"OpCopyMemory \1 \1\n\g<0>", disassemble(module)
    )
    assert count == 1
    assert "no writes to a uniform buffer" in diagnostic(assemble(text))


def test_a_message_between_workgroups_is_refused():
    module = glsl("""
        layout(binding = 0) coherent buffer B { uint done, sum, parts[]; };
        void main() {
            parts[gl_WorkGroupID.x] = 1;
            memoryBarrierBuffer();
            if (atomicAdd(done, 1) == 1) sum = parts[0] + parts[1];
        }""")
    assert "no way to pass coherent memory between workgroups" in diagnostic(module)


def test_a_buffer_whose_block_is_its_member_is_refused():
    module = glsl("struct S { uint x; }; layout(binding = 0) buffer B { S s; }; void main() { s.x = 1; }")
    assert "not decorated as a Block" in diagnostic(disassemble(module).replace("%B Block", "%S Block"))
