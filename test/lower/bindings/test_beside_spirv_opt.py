"""The flags that change what an application sees leave the interface that spirv-opt leaves, and the same values."""

import re

import numpy as np
import pytest

from harness import (
    Buffer,
    Image,
    Sampler,
    compile_glsl,
    disassemble,
    execute,
    is_valid,
    legalize,
    program,
    refusal,
    run,
    seeds,
)
from harness.corpus import corpus_folder
from harness.reflection import visible_effects

FLAGS = [
    ["--set-spec-const-default-value", "0:1"],
    ["--freeze-spec-const", "--fold-spec-const-op-composite"],
    ["--split-combined-image-sampler"],
    ["--split-combined-image-sampler", "--resolve-binding-conflicts"],
    ["--convert-to-sampled-image=0:0 0:1"],
    ["--descriptor-scalar-replacement"],
    ["--descriptor-array-scalar-replacement"],
    ["--descriptor-composite-scalar-replacement"],
    ["--replace-desc-array-access-using-var-index"],
    ["--switch-descriptorset=0:1", "--switch-descriptorset=1:2"],
    ["--remove-unused-interface-variables"],
    ["--spread-volatile-semantics"],
    ["--upgrade-memory-model"],
    ["--relax-float-ops"],
    ["--relax-float-ops", "--convert-relaxed-to-half"],
    ["--modify-maximal-reconvergence=add"],
]
HEADER = "#version 450\nlayout(binding = 0) buffer Data { float data[]; };\n"
TEXELS = [np.full((1, 1, 4), value, np.float32) for value in (1, 10, 100)]


def peer(module, flags, env):
    done = execute(program("spirv-opt"), f"--target-env={env}", *flags, "-", "-o", "-", input=module)
    return done.stdout if not done.returncode and is_valid(done.stdout, env) else None


def both(source, flags, env="vulkan1.3"):
    module = compile_glsl(HEADER + source, "comp", env)
    ours, theirs = legalize(module, *flags, env=env), peer(module, flags, env)
    assert visible_effects(ours) == visible_effects(theirs)
    return ours, theirs


def data_after(module, bindings, words=(1, 0)):
    return run(module, {0: np.array(words, np.float32), **bindings})[0].tolist()


@pytest.mark.parametrize("flags", FLAGS, ids=" ".join)
def test_the_corpus(flags):
    if not (folder := corpus_folder()):
        pytest.skip("the corpus is not on hand")
    paths = sorted(path for path in folder.rglob("*.spv") if b"\x21\0\0\0" in path.read_bytes())
    differing = []
    for path in (paths[seed * 61 % len(paths)] for seed in seeds(6)):
        env, module = path.relative_to(folder).parts[0], path.read_bytes()
        if flags == ["--upgrade-memory-model"] and "PhysicalStorageBuffer64" in disassemble(module):
            continue  # spirv-opt leaves it as it is.
        if (theirs := peer(module, flags, env)) and visible_effects(
            legalize(module, *flags, env=env)
        ) != visible_effects(theirs):
            differing.append(path.name)
    assert differing == []


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_samplers_are_split_in_arrays_and_through_calls(env):
    source = """
        layout(binding = 1) uniform sampler2D pair[2];
        layout(binding = 2) uniform sampler2D one;
        float read(sampler2D s) { return textureLod(s, vec2(0), 0).x + textureSize(s, 0).x; }
        void main() { data[1] = read(pair[int(data[0])]) + 2 * read(one); }"""

    for module in both(source, ["--split-combined-image-sampler", "--resolve-binding-conflicts"], env):
        images = [Image(texels, "rgba32f", sampled=True) for texels in TEXELS]
        assert data_after(module, {1: images[:2], 2: [Sampler(), Sampler()], 3: images[2], 4: Sampler()}) == [
            1,
            213,
        ]


def test_an_image_and_its_sampler_are_combined():
    source = """
        layout(binding = 1) uniform texture2D image;
        layout(binding = 1) uniform sampler own;
        void main() { data[1] = textureLod(sampler2D(image, own), vec2(0), 0).x; }"""
    ours, _ = both(source, ["--convert-to-sampled-image=0:1"])
    assert data_after(legalize(ours, "-O"), {1: Image(TEXELS[1], "rgba32f", sampler=Sampler())}) == [1, 10]
    shared = compile_glsl(
        HEADER + source.replace("binding = 1) uniform texture", "binding = 2) uniform texture")
    )
    assert "another binding" in refusal(shared, "--convert-to-sampled-image=0:1")


def test_a_texel_buffer_takes_no_sampler_in_the_latest_version():
    source = (
        "layout(binding = 1) uniform textureBuffer texels; void main() { data[1] = texelFetch(texels, 0).x; }"
    )
    module = compile_glsl(HEADER + source)
    assert legalize(module, "--convert-to-sampled-image=0:1") == module


@pytest.mark.parametrize("index", [0, 1, 2])
def test_an_array_of_buffers_is_taken_apart(index):
    source = "layout(binding = 1) buffer B { float x; } b[3]; void main() { data[1] = b[int(data[0])].x; }"
    switched = ["--replace-desc-array-access-using-var-index"]
    buffers = [Buffer(texels) for texels in TEXELS]
    ours, _ = both(source, switched)
    assert not re.search(r"%b %\d", disassemble(ours))
    assert data_after(ours, {1: buffers}, (index, 0))[1] == 10**index
    ours = legalize(compile_glsl(HEADER + source), "--descriptor-scalar-replacement")
    assert data_after(ours, dict(enumerate(buffers, 1)), (index, 0))[1] == 10**index


def test_the_flags_for_constants_run_in_order():
    source = """
        layout(constant_id = 0) const int a = 1;
        layout(constant_id = 1) const float b = 2;
        layout(constant_id = 2) const bool c = false;
        void main() { data[1] = c ? a * 3 + b : 0; }"""
    defaults = ["--set-spec-const-default-value", "0:-5 1:0.5  2:true"]
    for flags, expected in (
        (defaults + ["--freeze-spec-const"], -14.5),
        (["--freeze-spec-const", *defaults], 0),
        (defaults, -14.5),
    ):
        assert [data_after(module, {})[1] for module in both(source, flags)] == [expected] * 2


def test_relaxed_arithmetic_is_done_in_halves():
    source = "void main() { mat2 m = mat2(data[0]) * data[0]; data[1] = (m * vec2(data[0])).x + 2049; }"
    values = [
        data_after(module, {}, (1.1, 0))[1]
        for module in both(source, ["--relax-float-ops", "--convert-relaxed-to-half"])
    ]
    assert values == [2050, 2050]


def test_the_memory_model_is_upgraded():
    source = """
        layout(binding = 1) buffer B { coherent float x; volatile uint n; uint count; } b;
        layout(binding = 2, r32f) coherent uniform image2D picture;
        shared float kept;
        void main() {
            kept = b.x; barrier();
            imageStore(picture, ivec2(0), imageLoad(picture, ivec2(0)) + kept);
            data[1] = kept + atomicAdd(b.count, 1u) + b.n + 1;
        }"""
    module = compile_glsl(HEADER + source)
    ours = legalize(module, "--upgrade-memory-model")
    # spirv-opt also puts the operands on the load of the image, which the default passes repair.
    theirs = legalize(execute(program("spirv-opt"), "--upgrade-memory-model", "-o", "-", input=module).stdout)
    operands = [
        re.findall(r"Op(\w+) .* (\S*(?:Make|Volatile)\S*) %uint_(\d)", disassemble(each))
        for each in (ours, theirs)
    ]
    assert len(operands[0]) == 7
    assert operands[0] == operands[1]
    assert data_after(ours, {1: np.zeros(3, np.uint32), 2: Image(np.zeros((1, 1, 1)), "r32f")}) == [1, 1]


@pytest.mark.parametrize(("given", "upgraded"), [(0x8, 0x948), (0x100, 0x108), (0x110, 0x108), (0, 0)])
def test_an_upgraded_barrier_has_an_order_and_its_memory_or_neither(given, upgraded):
    module = compile_glsl(HEADER + "void main() { barrier(); }", "comp", "vulkan1.1")
    text = disassemble(module).replace("OpConstant %uint 264", f"OpConstant %uint {given}")
    output = disassemble(legalize(text, "--upgrade-memory-model"))
    assert re.search(rf"OpControlBarrier %uint_2 %uint_2 %uint_{upgraded}\b", output)


def test_an_upgraded_barrier_orders_more_than_one_invocation():
    text = disassemble(compile_glsl(HEADER + "void main() { memoryBarrierBuffer(); }", "comp", "vulkan1.1"))
    narrow = text.replace("OpConstant %uint 1\n", "OpConstant %uint 4\n")
    assert "OpMemoryBarrier %uint_5 %uint_72" in disassemble(legalize(narrow, "--upgrade-memory-model"))
