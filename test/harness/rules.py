"""The rules for decorations and memory operands, which a GPU heeds and neither the validator nor lavapipe shows.

Each rule compares an output with its input, and yields what the output breaks and the input did not."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from .listing import CHAINS, Instruction, Listing, closure

ACCESSES = re.compile(
    r"Op(Load|Store|CopyMemory|ArrayLength|Atomic\w+|Image(?!TexelPointer|SparseTexels)\w+"
    r"|Cooperative\w+(Load|Store)\w+)"
)
LOCALS = ("Function", "Private")
QUALIFIERS = ("NonWritable", "Volatile", "Coherent", "Invariant")
BUILDERS = ("OpCompositeInsert", "OpVectorInsertDynamic", "OpVectorShuffle", "OpCompositeConstruct")
Property = Callable[[Listing, Instruction], bool]


def accesses(module: Listing) -> list[Instruction]:
    """What touches the memory or the descriptor of its first operand. Loading a handle does not."""
    found = (each for each in module.instructions if ACCESSES.fullmatch(each.op))
    return [each for each in found if not module.is_reference(each.id)]


def variable_key(module: Listing, variable: str) -> object:
    """A binding may get further variables, and keeps its number."""
    decorations = module.decorations[variable]
    return (
        (decorations.get("DescriptorSet"), decorations["Binding"]) if "Binding" in decorations else variable
    )


def lost(before: Listing, after: Listing, holds: Property) -> Iterator[Instruction]:
    """The accesses that lack a property which they had, or which every access to their variable had."""
    verdicts = defaultdict(set)
    for access in accesses(before):
        for root in before.roots(access.words[0]):
            verdicts[variable_key(before, root)].add(holds(before, access))
    for access in accesses(after):
        old = before[access.id]
        had = old.op == access.op and holds(before, old)
        had |= any(verdicts[variable_key(after, root)] == {True} for root in after.roots(access.words[0]))
        if had and not holds(after, access):
            yield access


def descriptor_indices(module: Listing, access: Instruction) -> list[str]:
    """Those that are computed at run time."""
    chains = (module[each] for each in module.derivation(access.words[0]))
    return [
        chain.words[1]
        for chain in chains
        if chain.op in CHAINS
        and len(chain.words) > 1
        and module.is_decorated(chain.words[0], "Binding")
        and module.pointee(chain.words[0]).op.endswith("Array")
        and not module.is_constant(chain.words[1])
    ]


def non_uniform_stays_on_the_operand(before: Listing, after: Listing) -> Iterator[str]:
    for access in lost(before, after, lambda m, each: m.is_decorated(each.words[0], "NonUniform")):
        if descriptor_indices(after, access):
            yield f"the operand of {access} is not NonUniform"


def variables_do_not_become_non_uniform(before: Listing, after: Listing) -> Iterator[str]:
    """RADV crashes on that."""
    had, has = (
        [each for each in m.all("OpVariable") if m.is_decorated(each.id, "NonUniform")]
        for m in (before, after)
    )
    if not had:
        yield from (f"{variable} is a NonUniform variable" for variable in has)


def is_relaxed(module: Listing, name: str | tuple[str, int]) -> bool:
    return module.is_decorated(name, "RelaxedPrecision")


def step_types(module: Listing, chain: Instruction) -> Iterator[tuple[Instruction, int]]:
    """Each type that an access chain indexes, with the index if that is a struct."""
    kind = module.pointee(chain.words[0])
    for index in chain.words[2 if "Ptr" in chain.op else 1 :]:
        is_member = kind.op == "OpTypeStruct" and module[index].op == "OpConstant"
        member = int(module[index].words[0]) if is_member else 0
        if kind.words:
            yield kind, member
            kind = module[kind.words[member]]


def relaxed_behind_indices(module: Listing) -> set[str]:
    indices = [index for access in accesses(module) for index in descriptor_indices(module, access)]
    return {
        value
        for value in module.operands_behind(indices)
        if is_relaxed(module, value)
        or module[value].op in CHAINS
        and any(is_relaxed(module, (kind.id, member)) for kind, member in step_types(module, module[value]))
    }


def descriptor_indices_stay_exact(before: Listing, after: Listing) -> Iterator[str]:
    if not relaxed_behind_indices(before):
        yield from (
            f"a descriptor index depends on the relaxed {after[each]}"
            for each in relaxed_behind_indices(after)
        )


def exact_vectors_for_relaxed_variables(module: Listing) -> Iterator[tuple[Instruction, str]]:
    for store in module.all("OpStore"):
        pointer, value = store.words[0], module[store.words[1]]
        is_built = value.op in BUILDERS and module[value.type].op == "OpTypeVector"
        if is_built and is_relaxed(module, pointer) and not is_relaxed(module, value.id):
            yield value, pointer


def values_keep_their_precision(before: Listing, after: Listing) -> Iterator[str]:
    for new in after.instructions:
        old = before[new.id]
        is_number = after[new.type].op in ("OpTypeFloat", "OpTypeInt", "OpTypeVector", "OpTypeMatrix")
        # A call whose result was unused may now return what its callee wrote through a pointer.
        returns_another_value = (
            new.op == "OpFunctionCall"
            and after[new.words[0]] != before[new.words[0]]
            and is_relaxed(after, new.id) == is_relaxed(after, new.words[0])
        )
        if (
            old.block
            and not returns_another_value
            and old.type == new.type
            and is_number
            and is_relaxed(before, old.id) != is_relaxed(after, new.id)
        ):
            yield f"{new} has another precision than it had"
    given = {value.op for value, _ in exact_vectors_for_relaxed_variables(before)}
    for value, pointer in exact_vectors_for_relaxed_variables(after):
        may_be_inlined = value.op in given and not before[pointer].op  # Inlining copies the variable too.
        if not before[value.id].op and not may_be_inlined:
            yield f"{value} builds a relaxed variable's value, and is not relaxed"


def holds_floats(module: Listing, kind: str) -> bool:
    if module.is_decorated(kind, "ArrayStride"):
        return False
    is_list = module[kind].op in ("OpTypeVector", "OpTypeMatrix", "OpTypeArray")
    return holds_floats(module, module[kind].words[0]) if is_list else module[kind].op == "OpTypeFloat"


def unconverted_floats(module: Listing) -> Iterator[str]:
    """Where NVIDIA's driver would have to convert between 16 and 32 bits, and does not."""
    place = {each.id: number for number, each in enumerate(module.instructions)}
    passed = (argument for call in module.all("OpFunctionCall") for argument in call.words[1:])
    for each in closure(passed, lambda name: module[name].words if module[name].op == "OpCopyObject" else ()):
        if is_relaxed(module, each) and holds_floats(module, module[each].type):
            yield f"{module[each]} is relaxed, and is passed by value"
    for each in module.all("OpSelect", "OpPhi"):
        if not holds_floats(module, each.type):
            continue
        relaxed = is_relaxed(module, each.id)
        if each.op == "OpSelect":
            if not relaxed and all(is_relaxed(module, value) for value in each.words[1:]):
                yield f"{each} is exact, and selects between relaxed values"
            continue
        for value, block in zip(each.words[::2], each.words[1::2]):
            is_earlier = module[value].function and place[value] < place[each.id] < place[block]
            if is_earlier and module[value].op != "OpUndef" and is_relaxed(module, value) != relaxed:
                yield f"{each} takes the earlier {value}, of another precision, on its back edge"


def precisions_meet_where_drivers_convert(before: Listing, after: Listing) -> Iterator[str]:
    if not any(unconverted_floats(before)):
        yield from unconverted_floats(after)


def stores_to_constant_locals(module: Listing) -> list[Instruction]:
    return [
        access
        for access in module.all("OpStore", "OpCopyMemory")
        if module.storage(access.words[0]) in LOCALS
        and any(module.is_decorated(root, "NonWritable") for root in module.roots(access.words[0]))
    ]


def non_writable_locals_are_not_written(before: Listing, after: Listing) -> Iterator[str]:
    if not stores_to_constant_locals(before):
        yield from (f"{store} writes a NonWritable variable" for store in stores_to_constant_locals(after))


def variables_keep_their_qualifiers(before: Listing, after: Listing) -> Iterator[str]:
    for variable in after.all("OpVariable"):
        for name in QUALIFIERS:
            if before.is_decorated(variable.id, name) and not after.is_decorated(variable.id, name):
                yield f"{variable} is no longer {name}"
    for note in before.all("OpMemberDecorate"):
        member, name = (note.words[0], int(note.words[1])), note.words[2]
        if (
            name in QUALIFIERS
            and after[member[0]].op == "OpTypeStruct"
            and not after.is_decorated(member, name)
        ):
            yield f"member {member[1]} of {member[0]} is no longer {name}"


def is_volatile(module: Listing, access: Instruction) -> bool:
    on_variable = any(module.is_decorated(root, "Volatile") for root in module.roots(access.words[0]))
    return on_variable or access.has("Volatile", "VolatileTexel")


def volatile_accesses_stay_apart(before: Listing, after: Listing) -> Iterator[str]:
    yield from (f"{access} is not volatile" for access in lost(before, after, is_volatile))
    old, new = (
        [each for each in accesses(m) if each.has("Volatile", "VolatileTexel")] for m in (before, after)
    )
    in_block, in_function = Counter(each.block for each in old), Counter(each.function for each in new)
    for access in new:
        if in_block[before[access.id].block] > in_function[access.function]:
            yield f"a volatile access beside {access} is gone"


def is_private(access: Instruction) -> bool:
    return not access.op.startswith("OpAtomic") and not access.has("NonPrivatePointer", "NonPrivateTexel")


def private_workgroup_accesses(module: Listing) -> list[Instruction]:
    return [
        each for each in accesses(module) if module.storage(each.words[0]) == "Workgroup" and is_private(each)
    ]


def shared_accesses_obey_the_memory_model(before: Listing, after: Listing) -> Iterator[str]:
    if not after.all("OpMemoryModel")[0].has("Vulkan"):
        return
    found = list(lost(before, after, lambda _, each: each.has("NonPrivatePointer", "NonPrivateTexel")))
    found += [] if private_workgroup_accesses(before) else private_workgroup_accesses(after)
    for access in found:
        if is_private(access) and after.storage(access.words[0]) not in LOCALS:
            yield f"{access} is private, so no barrier orders it"


def overaligned_accesses(module: Listing) -> list[Instruction]:
    """Those to a member of a packed struct that say nothing, and so promise their type's alignment."""
    return [
        access
        for access in module.all("OpLoad", "OpStore")
        if not access.has("Aligned")
        and any(
            module.is_decorated(kind.id, "CPacked")
            for each in module.derivation(access.words[0])
            if module[each].op in CHAINS
            for kind, _ in step_types(module, module[each])
        )
    ]


def packed_members_stay_unaligned(before: Listing, after: Listing) -> Iterator[str]:
    if not overaligned_accesses(before):
        yield from (
            f"{access} is in a packed struct, and lacks Aligned" for access in overaligned_accesses(after)
        )


def subgroup_barriers_keep_their_capability(before: Listing, after: Listing) -> Iterator[str]:
    had, has = (
        any("GroupNonUniform" in each.words[0] for each in m.all("OpCapability")) for m in (before, after)
    )
    for barrier in after.all("OpControlBarrier", "OpMemoryBarrier"):
        if had and not has and any(after[scope].words == ("3",) for scope in barrier.words[:-1]):
            yield f"{barrier} has Subgroup scope, and the module lacks GroupNonUniform"


RULES = [
    non_uniform_stays_on_the_operand,
    variables_do_not_become_non_uniform,
    descriptor_indices_stay_exact,
    values_keep_their_precision,
    precisions_meet_where_drivers_convert,
    non_writable_locals_are_not_written,
    variables_keep_their_qualifiers,
    volatile_accesses_stay_apart,
    shared_accesses_obey_the_memory_model,
    packed_members_stay_unaligned,
    subgroup_barriers_keep_their_capability,
]
SUBJECTS = re.compile(
    r"NonUniform|RelaxedPrecision|NonWritable|Volatile|Coherent|Invariant|OpMemoryModel \w+ Vulkan|CPacked"
)


def has_subject(input_text: str) -> bool:
    """Whether any rule can apply. Most modules need not be parsed."""
    return bool(SUBJECTS.search(input_text))


def broken_rules(input_text: str, output_text: str) -> list[str]:
    """Both are disassembled with --raw-id. An id must mean the same in both."""
    before, after = Listing(input_text), Listing(output_text)
    return [fault for rule in RULES for fault in rule(before, after)]
