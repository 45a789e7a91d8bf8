"""Which loads and stores go, and which must stay."""

import re

import pytest
from shaders import check, count, glsl, module, optimized

from harness import legalize


def test_an_overwritten_store_to_a_buffer_goes():
    binary = module("OpStore %p2 %x\nOpStore %p3 %y\n%b = OpIMul %uint %x %y\nOpStore %p2 %b")
    assert count(check(binary, [3, 4, 0, 0], [3, 4, 12, 4]), "OpStore") == 2


@pytest.mark.parametrize(("pointer", "loads"), [("%shared", 1), ("%p2", 2)])
def test_a_store_is_forwarded_unless_robust_access_may_drop_it(pointer, loads):
    shared = "%to_shared = OpTypePointer Workgroup %uint\n%shared = OpVariable %to_shared Workgroup"
    body = f"OpStore {pointer} %x\n%a = OpLoad %uint {pointer}\nOpStore %p3 %a\nOpStore %p2 %u1"
    text = check(module(body, globals=shared, interface="%shared"), [3, 4, 0, 0], [3, 4, 1, 3])
    assert count(text, "OpLoad") == loads


@pytest.mark.parametrize(
    "between",
    [
        "%q = OpAccessChain %to_word %data %u0 %y\nOpStore %q %u7",
        "%old = OpAtomicExchange %uint %p2 %u1 %u0 %u7",
        "%call = OpFunctionCall %void %poke",
    ],
)
def test_what_may_write_between_stops_forwarding(between):
    poke = """%poke = OpFunction %void DontInline %action
        %start = OpLabel
        %target = OpAccessChain %to_word %data %u0 %u2
        OpStore %target %u7
        OpReturn
        OpFunctionEnd"""
    binary = module(f"OpStore %p2 %x\n{between}\n%a = OpLoad %uint %p2\nOpStore %p3 %a", functions=poke)
    check(binary, [3, 2, 0, 0], [3, 2, 7, 7])


@pytest.mark.parametrize(
    "notes, operand",
    [("OpDecorate %data Volatile", ""), ("OpMemberDecorate %Data 0 Coherent", ""), ("", "Volatile")],
)
def test_volatile_and_coherent_accesses_stay(notes, operand):
    accesses = ["OpStore %p2 %u1", "OpStore %p2 %u2", "%a = OpLoad %uint %p2", "%b = OpLoad %uint %p2"]
    body = "".join(f"{access} {operand}\n" for access in accesses) + "%c = OpISub %uint %a %b\nOpStore %p3 %c"
    text = optimized(module(body, notes=notes))
    assert count(text, "OpStore") == 3
    assert count(text, "OpLoad") >= 2


def test_an_unused_load_stays_only_if_it_is_volatile():
    assert count(optimized(module("", notes="OpDecorate %data Volatile")), "OpLoad") == 2
    assert count(optimized(module("", notes="OpDecorate %data Coherent")), "OpLoad") == 0


def test_a_barrier_keeps_the_accesses_around_it():
    binary = glsl("""
        layout(local_size_x = 2) in;
        shared uint slot;
        void main() {
            if (gl_LocalInvocationIndex == 0) slot = 1;
            barrier();
            uint before = slot;
            barrier();
            if (gl_LocalInvocationIndex == 1) slot = 2;
            barrier();
            data[gl_LocalInvocationIndex] = before * 10 + slot;
        }""")
    assert count(check(binary, [0, 0], [12, 12]), "OpControlBarrier") == 3


def test_two_descriptors_of_one_array_may_be_one_buffer():
    text = optimized(
        glsl("""
        layout(binding = 1) buffer Many { uint word; } many[2];
        void main() { many[0].word = 1; many[1].word = 2; data[0] = many[0].word; }""")
    )
    assert count(text, "OpLoad") == 1


def test_a_private_variable_keeps_its_value_between_calls():
    binary = module(
        "%a = OpFunctionCall %uint %next\n%b = OpFunctionCall %uint %next\nOpStore %p0 %b",
        interface="%counter",
        globals="""%to_private = OpTypePointer Private %uint
            %counter = OpVariable %to_private Private %u5
            %getter = OpTypeFunction %uint""",
        functions="""%next = OpFunction %uint DontInline %getter
            %start = OpLabel
            %old = OpLoad %uint %counter
            %new = OpIAdd %uint %old %u1
            OpStore %counter %new
            OpReturnValue %new
            OpFunctionEnd""",
    )
    assert "Private" in check(binary, [0, 0], [7, 0])


def test_private_variables_and_aggregates_become_values():
    binary = glsl("""
        struct Pair { uint first; uvec2 rest[2]; };
        Pair pair;
        void bump(uint by) { pair.rest[1].y += by; }
        void main() {
            pair = Pair(data[0], uvec2[](uvec2(1), uvec2(2)));
            for (uint i = 0; i < data[1]; i++) bump(pair.first);
            data[2] = pair.rest[1].y;
        }""")
    assert not re.search("Private|OpVariable.*Function", check(binary, [3, 4, 0], [3, 4, 14]))


@pytest.mark.parametrize("storage", ["Function", "Private"])
@pytest.mark.parametrize("whole", ["", "%all = OpLoad %huge %table\nOpStore %table %all"])
def test_an_array_of_two_billion_is_not_taken_apart(storage, whole):
    variable = f"%table = OpVariable %to_huge {storage} %zeros"
    is_local = storage == "Function"
    binary = module(
        f"""{variable if is_local else ""}
        %last = OpAccessChain %to_element %table %end
        OpStore %last %x
        {whole}
        %a = OpLoad %uint %last
        OpStore %p1 %a""",
        interface="" if is_local else "%table",
        globals=f"""%length = OpConstant %uint 0x80000000
            %end = OpConstant %uint 0x7fffffff
            %huge = OpTypeArray %uint %length
            %zeros = OpConstantNull %huge
            %to_huge = OpTypePointer {storage} %huge
            %to_element = OpTypePointer {storage} %uint
            {"" if is_local else variable}""",
    )
    assert len(legalize(binary, "-O")) < len(binary)


def test_an_index_that_becomes_negative_where_it_is_never_used_stays_valid():
    binary = glsl("""
        uint before(int i) { return data[0] == 9 ? data[i - 1] : 4; }
        void main() { data[1] = before(0); }""")
    check(binary, [0, 0], [0, 4])


def test_narrow_storage_gets_no_constants_or_phis():
    text = optimized(
        glsl("""
        #extension GL_EXT_shader_16bit_storage : require
        layout(binding = 1) buffer Narrow { uint16_t small[2]; f16vec2 pair; };
        void main() { small[0] = uint16_t(7u); pair = f16vec2(vec2(1, 2)); data[0] = uint(small[0]); }""")
    )
    assert not re.search("OpCapability (Int16|Float16)|OpConstant %(ushort|half)", text)


def test_images_stay_in_the_block_of_their_use_and_non_uniform():
    text = optimized(
        glsl(
            """
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 1) uniform texture2D maps[];
        layout(binding = 2) uniform sampler how;
        layout(location = 0) flat in int which;
        layout(location = 0) out vec4 colour;
        vec4 tap(int i) { return textureLod(nonuniformEXT(sampler2D(maps[nonuniformEXT(i)], how)), vec2(0), 0); }
        void main() { colour = tap(which); if (colour.x > 0) colour += tap(which); }""",
            "frag",
        ),
        "--inline-entry-points-exhaustive",
    )
    blocks = [block for block in text.split("OpLabel") if "OpImageSample" in block]
    assert len(blocks) == 2
    for block in blocks:
        image, sampled = re.findall(r"(?:OpSampledImage|OpImageSample\w+) %\w+ (%\w+)", block)
        assert f"{image} = OpLoad" in block
        assert f"{sampled} = " in block
        assert f"OpDecorate {sampled} NonUniform" in text
