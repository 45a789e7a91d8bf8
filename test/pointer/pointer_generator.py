"""Chooses a program's types, variables and signatures from a seed. pointer_code.py writes the bodies."""

import itertools
import random
from dataclasses import replace

from pointer_code import Body
from pointer_interpreter import Interpreter, Undefined
from pointer_program import Constant, Global, Inst, Program
from pointer_types import (
    BOOL,
    FLOAT,
    IMAGE,
    SAMPLED,
    SAMPLER,
    TEXTURE,
    UINT,
    VOID,
    Array,
    Matrix,
    Pointer,
    Struct,
    Vector,
    holds_pointer,
    laid_out,
    members,
)
from pointer_values import Signature, Value

# Each program has about half of these, so that no form is always hidden behind another.
FEATURES = (
    *(
        "select",
        "phi",
        "return",
        "locals",
        "privates",
        "aggregates",
        "indirect",
        "unset",
        "loops",
        "switches",
    ),
    *(
        "atomics",
        "lengths",
        "copies",
        "compare",
        "steps",
        "images",
        "descriptor-arrays",
        "matrices",
        "uniform",
    ),
)
FEATURES += ("textures", "lines", "entry-points")
PUSH = Struct((Array(UINT, 4, "std430"),), "std430", "Block")
WRITE, SHARED = frozenset({"write"}), frozenset({"write", "shared"})


class World:
    """What all the functions of a program share."""

    def __init__(self, rng, is_valid):
        self.rng, self.is_valid = rng, is_valid
        self.features = {each for each in FEATURES if rng.random() < 0.65}
        version = rng.choice(["1.3", "1.5"])
        if version == "1.3":
            self.features -= {"compare"}
        if is_valid:
            self.features -= {"images", "textures", "matrices", "indirect"}
        self.program = Program(version, is_valid, self.has("steps"), self.has("lines"))
        self.program.pushes = [self.contents(PUSH) for _ in range(3)]
        self.numbers = itertools.count()
        self.roots, self.signatures = [], []
        self.choose_data()
        self.add_memory()
        self.choose_kinds()

    def has(self, feature):
        return feature in self.features

    def fresh(self, stem):
        return f"%{stem}{next(self.numbers)}"

    def contents(self, t):
        if t == SAMPLER:
            return self.rng.randrange(2)
        if t in (IMAGE, TEXTURE):
            return self.contents(Array(Array(UINT, self.rng.randint(2, 4)), self.rng.randint(2, 4)))
        if isinstance(t, Array) and not t.count:
            return self.contents(Array(t.element, self.rng.randint(4, 9)))
        return tuple(map(self.contents, members(t))) or self.rng.randrange(1000)

    def choose_data(self):
        rng = self.rng
        parts = [UINT, Vector(UINT, rng.choice([2, 3])), Array(UINT, rng.randint(3, 4))]
        matrix = Matrix(Vector(FLOAT, 2), 2)
        chosen = [UINT, rng.choice(parts), matrix if self.has("matrices") else rng.choice(parts)]
        struct = Struct(tuple(rng.sample(chosen, 3)))
        self.data = [struct, Array(struct, 2), parts[2], *chosen]
        self.data += [matrix.element, FLOAT] if self.has("matrices") else []
        self.elements = [UINT, struct]
        self.record = (*rng.sample([struct, Array(struct, 2), parts[2], UINT], 4),)

    def add_global(self, stem, storage, t, traits, is_bound=False, is_root=True):
        has_contents = is_bound or storage == "Private" and not holds_pointer(t)
        pointer = Pointer(storage, t, traits | {"whole"})
        binding = len(self.program.globals) if is_bound else None
        variable = Global(self.fresh(stem), pointer, self.contents(t) if has_contents else None, binding)
        self.program.globals.append(variable)
        if is_root:
            self.roots.append(Value(variable.id, pointer))
        return Value(variable.id, pointer)

    def add_memory(self):
        rng = self.rng
        may_be_old = self.program.version == "1.3" and not self.is_valid and not self.has("steps")
        self.buffer_storage = storage = "Uniform" if may_be_old and rng.random() < 0.6 else "StorageBuffer"
        block = "BufferBlock" if storage == "Uniform" else "Block"

        def buffer(fields, layout, block):
            return replace(laid_out(Struct(fields), layout), block=block)

        self.block = buffer((*self.record, Array(rng.choice(self.elements), 0)), "std430", block)
        for _ in range(rng.randint(1, 3)):
            self.add_global("buffer", storage, self.block, SHARED, is_bound=True)
        if not self.is_valid and not self.has("steps") and rng.random() < 0.5:
            self.add_global("wide", storage, buffer(self.record, "std140", block), SHARED, is_bound=True)
        if self.has("descriptor-arrays"):
            self.add_global("buffers", storage, Array(self.block, 3), SHARED, is_bound=True)
        if self.has("uniform") and not self.has("steps"):
            self.add_global("uniform", "Uniform", buffer(self.record, "std140", "Block"), frozenset(), True)
        for handle in [IMAGE] * self.has("images") + [TEXTURE, SAMPLER] * self.has("textures"):
            for t in [handle, handle, *[Array(handle, 3)] * self.has("descriptor-arrays")]:
                self.add_global(f"{handle.name}s", "UniformConstant", t, frozenset(), is_bound=True)
        self.add_global("shared", "Workgroup", Struct(self.record[::-1]), SHARED)
        for _ in range(rng.randint(0, 3)):
            stem, storage, traits = rng.choice(
                [("shared", "Workgroup", SHARED), ("private", "Private", WRITE)]
            )
            self.add_global(stem, storage, rng.choice(self.data), traits)
        self.push = self.add_global("push", "PushConstant", PUSH, frozenset(), is_root=False)
        self.digest = self.add_global("digest", "Private", UINT, WRITE, is_root=False)
        result = buffer((UINT,), "std430", block)
        self.result = self.add_global("result", self.buffer_storage, result, SHARED, True, is_root=False)

    def pointer_kind(self):
        rng = self.rng
        traits = rng.choice([frozenset(), WRITE, WRITE, SHARED])
        pointee = rng.choice([UINT, *self.data])
        if self.has("steps") and rng.random() < 0.5:
            traits, pointee = traits | {"element"}, rng.choice(self.elements)
        if self.is_valid:
            storage, traits = rng.choice(["StorageBuffer", "Workgroup"]), traits | SHARED
        elif self.has("lengths") and rng.random() < 0.4:
            is_array = self.has("descriptor-arrays") and rng.random() < 0.3
            return Pointer(self.buffer_storage, Array(self.block, 3) if is_array else self.block, SHARED)
        else:
            storage = rng.choice(["Function"] * 4 + ["Private", "Workgroup", self.buffer_storage])
        is_buffer = storage in ("StorageBuffer", "Uniform")
        return Pointer(storage, laid_out(pointee, "std430" if is_buffer else None), traits)

    def choose_kinds(self):
        """The few types that parameters, results and variables have, so that values often meet."""
        rng = self.rng
        self.kinds = [self.pointer_kind() for _ in range(rng.randint(1, 3))] + [IMAGE] * self.has("images")
        self.kinds += rng.sample([TEXTURE, SAMPLER, SAMPLED], 2) * self.has("textures")
        for _ in range(rng.randint(1, 3)):
            inner = rng.choice(self.kinds)
            if self.has("aggregates") and rng.random() < 0.7:
                struct = Struct(tuple(rng.sample([inner, rng.choice(self.kinds), UINT], rng.randint(2, 3))))
                inner = struct if rng.random() < 0.6 else Array(inner, rng.randint(2, 3))
                self.kinds.append(inner)
            if self.has("indirect") and rng.random() < 0.5:
                self.kinds.append(Pointer("Function", inner, rng.choice([WRITE, WRITE, frozenset()])))
        self.holders = self.kinds
        if self.is_valid:  # An aggregate of variable pointers is only ever in memory.
            self.kinds = [each for each in self.kinds if not members(each)]
        for _ in range(rng.randint(1, 2) * self.has("privates")):
            self.add_global("kept", "Private", rng.choice(self.holders), WRITE)

    def parameter(self):
        kind = self.rng.choice(self.kinds)
        out = Pointer("Function", kind if self.has("locals") else UINT, WRITE | {"whole"})
        return self.rng.choice([kind, kind, kind, kind, out, UINT])

    def add_functions(self):
        rng = self.rng
        for _ in range(rng.randint(1, 5)):
            result = rng.choice([VOID, UINT, *self.kinds * self.has("return")])
            parameters = [self.parameter() for _ in range(rng.randint(0, 2))]
            parameters += parameters[:1] * rng.randint(0, 1)
            signature = Signature(self.fresh("f"), result, parameters)
            self.program.functions[signature.id] = Body(self, signature).write()
            self.signatures.append(signature)
        for name in ["%main", *["%other"] * self.has("entry-points")]:
            self.program.functions[name] = Body(self, Signature(name, VOID, [], is_entry_point=True)).write()


def without(inst):
    """What stands for an instruction that is taken out, or None where others may need its result."""
    if not inst.id or inst.type == VOID:
        return []
    if inst.type in (UINT, FLOAT, BOOL):
        value = True if inst.type == BOOL else 1
        return [Inst("OpCopyObject", inst.type, inst.id, (Constant(inst.type, value),))]
    return None


def make_defined(program):
    """Takes out each access that turns out to be through a dangling or unset pointer. Says if that did it."""
    while True:
        try:
            Interpreter(program).run()
            return True
        except Undefined as error:
            replacement = without(error.inst) if error.inst else None
            if replacement is None:
                return False
            for insts in program.functions.values():
                insts[:] = [new for old in insts for new in (replacement if old is error.inst else [old])]


def generate(seed):
    """A program whose behaviour is defined. Every fourth is valid as it stands, with VariablePointers."""
    rng = random.Random(seed)
    while True:
        world = World(rng, is_valid=seed % 4 == 3)
        world.add_functions()
        if make_defined(world.program):
            return world.program
