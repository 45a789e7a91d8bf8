"""Loads and stores: every byte of the vector moves, and no other does."""

import numpy as np
import pytest
from matrices import DTYPES, ROW, lay_out, round_up
from shaders import ELEMENT_SIZES, GLSL, SEEDS, Shader, pick, random_memory

from harness import compile_glsl, disassemble, legalize, refusal

INVOCATIONS = 8


def random_bytes(rng, *shape):
    """No float made of these is a NaN, whose bits a driver need not keep."""
    return rng.integers(1, 0x78, shape, np.uint8)


def add_copy(shader, rng, name, length, memory, alignment=16, specialized=False):
    """Each invocation moves a vector to the next invocation's place, as close together as the alignment allows."""
    size = DTYPES[name].itemsize * length
    stride = round_up(size, alignment)
    vectors = random_bytes(rng, INVOCATIONS, size)
    expected = random_bytes(rng, INVOCATIONS + 1, stride)
    source, _ = memory(lay_out(vectors, ROW, stride)[: -(stride - size) or None], "readonly")
    target, read = memory(expected.copy(), pick(rng, "", "restrict writeonly", "coherent"))
    expected[1:, :size] = vectors
    shader.statements += [
        f"{{ coopvecNV<{GLSL[name]}, {shader.constant(length, specialized)}> v;",
        f"coopVecLoadNV(v, {source}, id * {stride});",
        f"coopVecStoreNV(v, {target}, (id + 1) * {stride}); }}",
    ]
    return lambda results: np.testing.assert_array_equal(
        read(results), expected.ravel(), f"{name} x {length}"
    )


def check_copies(vectors, *flags, kind="buffer", element="uint", skip=0, alignment=16):
    rng = np.random.default_rng(0)
    shader = Shader(INVOCATIONS)

    def memory(data, qualifier):
        return shader.memory(data, kind, element, skip, qualifier)

    checks = [add_copy(shader, rng, name, length, memory, alignment) for name, length in vectors]
    results = shader.run(*flags)
    for check in checks:
        check(results)
    return disassemble(shader.lowered)


@pytest.mark.parametrize(
    ("kind", "element", "skip"),
    [("buffer", "vec3", 16), ("physical", "float16_t", 2), ("descriptors", "uint8_t", 3)],
)
def test_each_kind_of_buffer(kind, element, skip):
    check_copies([("f16", 11), ("s8", 7), ("u32", 5), ("s16", 2)], kind=kind, element=element, skip=skip)


@pytest.mark.parametrize("flags", [[], ["--allow=StorageBuffer8BitAccess,StorageBuffer16BitAccess"]])
def test_neighbours_share_a_word(flags):
    text = check_copies([("u8", 3), ("u8", 1), ("f16", 3)], "--coopvec-align=1", *flags, alignment=1)
    assert ("OpAtomicAnd" in text) == (not flags)
    assert ("BitAccess" in text) == bool(flags)


@pytest.mark.parametrize("seed", range(SEEDS or 2))
def test_random_buffers(seed):
    rng = np.random.default_rng(seed)
    shader = Shader(INVOCATIONS)
    alignment = pick(rng, 16, 16, 8, 4, 2, 1)

    def memory(data, qualifier):
        return random_memory(rng, shader, data, qualifier)

    checks = [
        add_copy(
            shader, rng, pick(rng, *GLSL), int(rng.integers(1, most)), memory, alignment, rng.random() < 0.3
        )
        for most in (8, 20, 400 if SEEDS else 4)
    ]
    results = shader.run(f"--coopvec-align={alignment}", env=pick(rng, "vulkan1.1", "vulkan1.3", "vulkan1.4"))
    for check in checks:
        check(results)


def add_workgroup_copy(shader, rng, name, length, element, explicit=False, specialized=False):
    """The shader fills an array by its own elements, stores vectors over it, and reads it back both ways."""
    number = len(shader.declarations)
    size = DTYPES[name].itemsize * length
    stride = round_up(size, 16)
    vectors = random_bytes(rng, INVOCATIONS, size)
    before = random_bytes(rng, INVOCATIONS, stride)
    count = before.size // ELEMENT_SIZES[element]
    source, _ = shader.memory(lay_out(vectors, ROW, stride))
    target, read_target = shader.memory(np.zeros_like(before))
    whole, read_whole = shader.memory(before, element=element)
    extent = shader.constant(count, specialized, count)
    if explicit:
        shader.declarations.append(
            f"shared S{number} {{ uvec4 other; {element} data[{extent}]; }} s{number};"
        )
    else:
        shader.declarations.append(f"shared {element} s{number}[{extent}];")
    array = f"s{number}.data" if explicit else f"s{number}"
    each = f"for (uint i = id; i < {count}; i += {INVOCATIONS})"
    shader.statements += [
        f"{{ coopvecNV<{GLSL[name]}, {shader.constant(length, specialized)}> v;",
        f"{each} {array}[i] = {whole}[i]; barrier();",
        f"coopVecLoadNV(v, {source}, id * {stride}); coopVecStoreNV(v, {array}, id * {stride}); barrier();",
        f"coopVecLoadNV(v, {array}, (id ^ 1) * {stride}); coopVecStoreNV(v, {target}, (id ^ 1) * {stride});",
        f"{each} {whole}[i] = {array}[i]; barrier(); }}",
    ]

    def check(results):
        what = f"{name} x {length} in {element}[]"
        np.testing.assert_array_equal(read_target(results), lay_out(vectors, ROW, stride), what)
        np.testing.assert_array_equal(read_whole(results), np.c_[vectors, before[:, size:]].ravel(), what)

    return check


def check_workgroup(copies, seed=0, **options):
    rng = np.random.default_rng(seed)
    shader = Shader(INVOCATIONS)
    checks = [add_workgroup_copy(shader, rng, *copy, **options) for copy in copies]
    results = shader.run()
    for check in checks:
        check(results)


def test_workgroup_elements_of_each_size():
    check_workgroup([("f32", 2, "uint8_t"), ("f16", 3, "int"), ("u8", 8, "double"), ("s32", 1, "f16vec2")])


def test_workgroup_arrays_that_must_be_retyped():
    check_workgroup([("f16", 3, "vec4"), ("s8", 5, "f16vec2"), ("f32", 3, "double"), ("u8", 1, "float")])


@pytest.mark.parametrize("specialized", [False, True])
def test_workgroup_blocks_with_a_layout(specialized):
    check_workgroup([("f16", 11, "float")], explicit=True, specialized=specialized)


@pytest.mark.parametrize("seed", range(SEEDS or 1))
def test_random_workgroup_arrays(seed):
    rng = np.random.default_rng(seed)
    elements = [element for element in ELEMENT_SIZES if element != "vec3"]
    copies = [
        (pick(rng, *GLSL), int(rng.integers(1, most)), pick(rng, *elements))
        for most in (8, 400 if SEEDS else 4)
    ]
    check_workgroup(copies, seed, explicit=seed % 5 == 4, specialized=seed % 2 == 1)


def test_workgroup_vec3_is_packed_tightly():
    shader = Shader(1)
    target, read = shader.memory(np.zeros(8, np.float32), element="float")
    shader.declarations.append("shared vec3 s[4];")
    shader.statements += [
        "for (int i = 0; i < 4; i++) s[i] = vec3(0, 1, 2) + 3 * i;",
        f"coopvecNV<float, 8> v; coopVecLoadNV(v, s, {shader.at_run_time(16)}); coopVecStoreNV(v, {target}, 0);",
    ]
    assert read(shader.run()).view(np.float32).tolist() == list(range(4, 12))


def test_a_constant_offset_keeps_its_alignment_through_a_call():
    shader = Shader(1)
    data, read = shader.memory(np.arange(16, dtype=np.uint32))
    shader.declarations.append(
        f"void move(uint from, uint to) {{ coopvecNV<uint, 4> v; coopVecLoadNV(v, {data}, from);"
        f" coopVecStoreNV(v, {data}, to); }}"
    )
    shader.statements.append("move(4, 40);")
    assert read(shader.run()).view(np.uint32)[9:15].tolist() == [9, 1, 2, 3, 4, 14]


@pytest.mark.parametrize(
    "flags", [[], ["--allow=StorageBuffer8BitAccess,StorageBuffer16BitAccess"], ["--allow=Int8,Int16"]]
)
@pytest.mark.parametrize("vector", [("f16", 3), ("f16", 1), ("u8", 5), ("s16", 7)])
def test_a_physical_store_that_ends_inside_a_word(vector, flags):
    check_copies([vector], *flags, kind="physical", element=GLSL[vector[0]])


def test_a_physical_array_of_bytes_needs_int8_for_its_cast():
    source = """#version 460
        #extension GL_NV_cooperative_vector : require
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(buffer_reference) buffer Bytes { uint8_t data[]; };
        layout(push_constant) uniform Push { Bytes bytes; };
        layout(binding = 0) buffer Out { uint words[]; };
        void main() { coopvecNV<float, 8> v; coopVecLoadNV(v, bytes.data, 16); coopVecStoreNV(v, words, 0); }"""
    module = compile_glsl(source)
    storage_only = disassemble(module).replace("OpCapability Int8", "")
    assert "pass --allow=Int8" in refusal(storage_only)
    assert "OpCapability Int8" in disassemble(legalize(storage_only, "--allow=Int8"))
