"""Past a limit the refusal names it, and comes soon. Each run here has a cap on its processor time."""

import resource
import struct

import pytest
from modules import LEGAL, ON_WINDOWS, calls, chain, deepest_modules, nested_ifs, posix_only, shader

from harness import SPV_LEGALIZE, assemble, spv_legalize

IS_SANITIZED = b"__asan_init" in SPV_LEGALIZE.read_bytes() or b"__tsan_init" in SPV_LEGALIZE.read_bytes()
NO_MEMORY_CAP = IS_SANITIZED or ON_WINDOWS
with_memory_cap = pytest.mark.skipif(
    NO_MEMORY_CAP, reason="a sanitizer or wine needs all of the address space"
)
HUGE = "%huge = OpConstant %uint 2147483648\n"


def bounded(module, *flags, memory=2 << 30):
    def cap():
        seconds = 60 if IS_SANITIZED else 5
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if not NO_MEMORY_CAP:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    return spv_legalize(*flags, "-", "-o", "-", input=module, preexec_fn=cap)


def refused(module, *flags, **options):
    done = bounded(module, *flags, **options)
    assert done.returncode == 1, done.stderr
    return done.stderr


def with_bound(bound):
    return LEGAL[:12] + struct.pack("<I", bound) + LEGAL[16:]


def test_id_bound():
    assert "--max-id-bound" in refused(with_bound(2**32 - 1))
    assert "--max-id-bound" in refused(with_bound(5_000_000))
    assert bounded(with_bound(5_000_000), "--max-id-bound=5000000").returncode == 0
    assert "limit" in refused(with_bound(2**32 - 1), "--max-id-bound=4294967295")
    assert "--max-memory" in refused(with_bound(2**32 - 2), "--max-id-bound=4294967295")


def test_input_size(tmp_path):
    text = shader() + "; padding\n" * 110_000
    assert "size limit of 1 MiB" in refused(text, "--max-input-size=1")
    assert bounded(text, "--max-input-size=2").returncode == 0
    with open(tmp_path / "huge.spv", "wb") as sparse:
        sparse.truncate(1 << 36)
    assert "--max-input-size" in spv_legalize(tmp_path / "huge.spv", "-o", "-").stderr


MANY_SUMS = assemble(shader(body="\n".join(f"%s{i} = OpIAdd %uint %one %one" for i in range(100_000))))


def test_memory():
    assert "memory limit of 1 MiB" in refused(MANY_SUMS, "--max-memory=1")


@with_memory_cap
def test_the_validator_is_not_started_without_the_memory_for_it():
    assert bounded(MANY_SUMS, "--skip-validation", memory=64 << 20).returncode == 0
    assert "out of memory" in refused(MANY_SUMS, memory=64 << 20)


@with_memory_cap
def test_a_module_that_fits_is_not_refused():
    """It is 8 MB of embedded source, for which the validator needs 16 MB."""
    text = "".join(f'%text{i} = OpString "{"x" * 200_000}"\n' for i in range(40))
    module = assemble(shader().replace("LocalSize 1 1 1", "LocalSize 1 1 1\n" + text))
    assert len(module) > 8_000_000
    assert bounded(module, memory=128 << 20).returncode == 0


@with_memory_cap
@pytest.mark.parametrize("mebibytes", [200, 400])
def test_threads_share_a_cap_on_memory(tmp_path, mebibytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

    for i in range(8):
        (tmp_path / f"{i}.spv").write_bytes(MANY_SUMS)
    done = spv_legalize("-j8", "--check", tmp_path, preexec_fn=cap)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("link", ["OpTypeStruct {}", "OpTypeArray {} %one", "OpTypePointer Private {}"])
def test_type_nesting(link):
    assert "nesting limit" in refused(shader(chain("OpTypeStruct %uint", link, 100_000)))
    assert bounded(shader(chain("OpTypeStruct %uint", link, 254)), "-O").returncode == 0


def test_types_that_double_at_each_level():
    assert "nested members" in refused(shader(chain("OpTypeStruct %uint", "OpTypeStruct {0} {0}", 60)))


def test_many_values_of_a_large_type():
    types = chain("OpTypeStruct %uint", "OpTypeStruct {0} {0}", 16)
    assert "in all than the limit" in refused(
        shader(types, "\n".join(f"%v{i} = OpUndef %t16" for i in range(1000)))
    )


def test_a_huge_output_array():
    declarations = f"""{HUGE} %empty = OpTypeStruct
        %array = OpTypeArray %empty %huge
        %pointer = OpTypePointer Output %array
        %out = OpVariable %pointer Output"""
    assert "longer than the limit" in refused(
        shader(declarations, notes="OpDecorate %out Location 0", interface="%out")
    )


def test_control_flow_nesting():
    assert "--max-control-flow-nesting-depth" in refused(nested_ifs(20_000))
    assert "limit of 9" in refused(nested_ifs(10), "--max-control-flow-nesting-depth=9")
    assert bounded(nested_ifs(10), "--max-control-flow-nesting-depth=10").returncode == 0


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_a_huge_array_is_not_split(flags):
    declarations = f"""{HUGE} %array = OpTypeArray %uint %huge
        %whole = OpTypePointer Function %array
        %part = OpTypePointer Function %uint
        %shared = OpTypePointer Workgroup %uint
        %out = OpVariable %shared Workgroup
        %null = OpConstantNull %array"""
    body = """%local = OpVariable %whole Function %null
        %loaded = OpLoad %array %local
        %changed = OpCompositeInsert %array %one %loaded 7
        OpStore %local %changed
        %element = OpAccessChain %part %local %one
        %value = OpLoad %uint %element
        OpStore %out %value"""
    done = bounded(shader(declarations, body, interface="%out"), *flags)
    assert done.returncode == 0 and len(done.stdout) < 2000, done.stderr


def assert_small_or_past_a_limit(done):
    assert (done.returncode == 0 and len(done.stdout) < 100_000) or (
        done.returncode == 1 and "limit" in done.stderr
    ), (
        done.returncode,
        done.stderr,
    )


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_a_huge_array_of_handles(flags):
    declarations = f"""{HUGE} %image = OpTypeImage %uint 2D 0 0 0 2 R32ui
        %vec = OpTypeVector %uint 4
        %origin = OpConstantNull %vec
        %array = OpTypeArray %image %huge
        %whole = OpTypePointer Function %array
        %part = OpTypePointer Function %image
        %bound = OpTypePointer UniformConstant %image
        %target = OpVariable %bound UniformConstant"""
    body = """%local = OpVariable %whole Function
        %copy = OpVariable %whole Function
        %element = OpAccessChain %part %local %one
        %handle = OpLoad %image %target
        OpStore %element %handle
        %all = OpLoad %array %local
        OpStore %copy %all
        %copied = OpAccessChain %part %copy %one
        %again = OpLoad %image %copied
        OpImageWrite %again %origin %origin"""
    notes = "OpDecorate %target DescriptorSet 0\nOpDecorate %target Binding 0"
    module = shader(declarations, body, notes=notes, interface="%target")
    assert_small_or_past_a_limit(bounded(module, "--target-env=vulkan1.3", *flags))


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_a_huge_cooperative_vector(flags):
    features = """OpCapability CooperativeVectorNV
        OpCapability ReplicatedCompositesEXT
        OpExtension "SPV_NV_cooperative_vector"
        OpExtension "SPV_EXT_replicated_composites" """
    declarations = f"""{HUGE} %vector = OpTypeCooperativeVectorNV %uint %huge
        %ones = OpConstantCompositeReplicateEXT %vector %one
        %pointer = OpTypePointer Private %vector
        %out = OpVariable %pointer Private"""
    body = "%sum = OpIAdd %vector %ones %ones\nOpStore %out %sum"
    assert_small_or_past_a_limit(
        bounded(shader(declarations, body, features=features, interface="%out"), *flags)
    )


def specializations(depth):
    """Level i passes on its pointers with the i-th set to either of two variables: 2^depth distinct calls."""
    declarations = f"""%shared = OpTypePointer Workgroup %uint
        %local = OpTypePointer Function %uint
        %takes = OpTypeFunction %void {"%local " * depth}
        %a = OpVariable %shared Workgroup
        %b = OpVariable %shared Workgroup"""
    lines = []
    for level in range(depth + 1):
        pointers = [f"%p{level}_{i}" for i in range(depth)]
        lines += [
            f"%f{level} = OpFunction %void None %takes",
            *(f"{p} = OpFunctionParameter %local" for p in pointers),
        ]
        lines += [f"%l{level} = OpLabel", *(f"OpStore {p} %one" for p in pointers if level == depth)]
        for root in "ab" if level < depth else "":
            arguments = " ".join([*pointers[:level], f"%{root}", *pointers[level + 1 :]])
            lines.append(f"%c{level}{root} = OpFunctionCall %void %f{level + 1} {arguments}")
        lines += ["OpReturn", "OpFunctionEnd"]
    body = f"%call = OpFunctionCall %void %f0 {'%a ' * depth}"
    return shader(declarations, body, functions="\n".join(lines), interface="%a %b")


def test_clones():
    assert_small_or_past_a_limit(bounded(specializations(24)))
    assert bounded(specializations(4)).returncode == 0
    assert "--max-clones" in refused(specializations(4), "--max-clones=5")


def call_tree(depth, length=1):
    return calls([[level + 1] * 2 for level in range(depth)] + [[]], length)


def test_inlining_without_end():
    assert "limit" in refused(call_tree(40), "--inline-entry-points-exhaustive")
    assert len(bounded(call_tree(40), "-O").stdout) < 10_000


def test_output_growth():
    flags = ["--inline-entry-points-exhaustive", "--skip-validation"]
    assert "--max-growth" in refused(call_tree(9, 4200), *flags)
    assert len(bounded(call_tree(9, 4200), *flags, "--max-growth=200").stdout) > 16 << 20


@pytest.mark.parametrize("flags", [[], ["-O"], ["--inline-entry-points-exhaustive"]])
def test_recursion(flags):
    said = refused(calls([[1], [0]]), "--target-env=vulkan1.3", *flags)
    assert "cycle" in said or "recurs" in said


@posix_only
@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer's frames are larger")
@pytest.mark.parametrize("name", deepest_modules())
def test_a_small_stack_is_enough(name):
    """Half of what a thread has on Windows, and all that it has on macOS."""

    def cap():
        resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, 512 << 10))

    done = spv_legalize("-O", "-S", "-", "-o", "-", input=deepest_modules()[name], preexec_fn=cap)
    assert done.returncode == 0, done.stderr
