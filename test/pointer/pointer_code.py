"""Writes one random function."""

from dataclasses import replace

from pointer_interpreter import ATOMICS
from pointer_program import Inst
from pointer_types import (
    BOOL,
    FLOAT,
    IMAGE,
    SAMPLED,
    UINT,
    VOID,
    Leaf,
    Pointer,
    Vector,
    holds_pointer,
    members,
)
from pointer_values import INLINED_BUDGET, Expressions, Value, constant, place


class Body(Expressions):
    """Statements, which fold all that they read into the digest."""

    def __init__(self, world, signature):
        super().__init__(world)
        self.signature = signature
        self.exits = []  # The labels that a break or a continue may go to.
        self.may_return = not signature.is_entry_point

    def write(self):
        signature, is_main = self.signature, self.signature.is_entry_point
        parameters = [Inst("OpFunctionParameter", t, self.world.fresh("p")) for t in signature.parameters]
        self.scope += [Value(each.id, each.type) for each in parameters]
        self.start(*self.labels(1))
        if is_main:
            self.set_globals()
        for _ in range(self.rng.randint(0, 2)):
            self.local(self.rng.choice(self.world.data), 0)
        if is_main:
            self.callees_size -= INLINED_BUDGET // 2
            self.keep(self.call(self.world.signatures[-1], 2))
        self.statements(self.rng.randint(5, 10) if is_main else self.rng.randint(2, 6), 2)
        self.finish(is_main)
        signature.inlined_size = len(self.code) + self.callees_size
        control = self.rng.choice(["None", "None", "DontInline"]) if not is_main else "None"
        head = Inst("OpFunction", signature.result, signature.id, (control,))
        return [head, *parameters, self.code[0], *self.variables, *self.code[1:]]

    def set_globals(self):
        kept = [each for each in self.scope if each.id.startswith("%kept")]
        self.scope = [each for each in self.scope if each not in kept]
        for each in [each for each in self.scope if each.type.storage == "Workgroup"] + kept:
            self.initialize(each, 0)
        self.scope += kept

    def finish(self, is_main):
        for each in list(self.scope):
            is_ours = each.id.startswith(("%local", "%private", "%shared") if is_main else "%local")
            if is_ours and not holds_pointer(each.type.pointee):
                self.observe(self.emit("OpLoad", each.type.pointee, each), every=True)
        if is_main:
            result = self.world.result
            total = self.emit("OpAccessChain", replace(result.type, pointee=UINT), result, constant(0))
            self.mix(self.emit("OpLoad", UINT, self.world.digest), total)
        self.leave()

    def leave(self):
        if self.signature.result == VOID:
            self.emit("OpReturn", None)
            return
        with self.nested(scope=self.lasting()):
            self.emit("OpReturnValue", None, self.value(self.signature.result, 2))

    def lasting(self):
        """Mostly leaves out the function's own variables, since an access after they die is wasted."""
        if self.signature.is_entry_point or self.chance(0.3):
            return list(self.scope)
        return [
            each
            for each in self.scope
            if not each.id.startswith("%local") or holds_pointer(each.type.pointee)
        ]

    def mix(self, x, into):
        old = self.emit("OpIMul", UINT, self.emit("OpLoad", UINT, into), constant(31))
        self.emit("OpStore", None, into, self.emit("OpIAdd", UINT, old, x))

    def fold(self, value, every):
        if isinstance(value.type, Leaf):
            return value if value.type == UINT else self.emit("OpConvertFToU", UINT, value)
        parts = list(enumerate(members(value.type)))
        total = None
        for i, t in parts if every else [self.rng.choice(parts)]:
            x = self.fold(self.emit("OpCompositeExtract", t, value, i), every)
            total = (
                self.emit("OpIAdd", UINT, self.emit("OpIMul", UINT, total, constant(7)), x) if total else x
            )
        return total

    def observe(self, value, every=False):
        self.scope.append(self.fold(value, every))
        self.mix(self.scope[-1], self.world.digest)

    def keep(self, value):
        if value.type == UINT:
            self.observe(value)
        elif value.type != VOID and isinstance(value.id, str) and value not in self.scope:
            self.scope.append(value)

    def statements(self, count, nesting):
        rng, world = self.rng, self.world
        for _ in range(count):
            if not self.is_within_budget():
                return
            callees, kind = self.affordable(), rng.choice(world.kinds)
            nests = nesting > 0 and self.may_branch
            self.one_of(
                (4, self.read),
                (4, self.write_number),
                (5 * bool(callees), lambda c=callees: self.keep(self.call(rng.choice(c), 2))),
                (1, lambda t=kind: self.keep(self.value(t, 2))),
                (1.5 * self.has("locals"), lambda: self.local(rng.choice(world.holders), 1)),
                (4 * bool(self.reachable(place(kind, "write"), self.scope)), lambda t=kind: self.assign(t)),
                (2 * self.has("atomics"), lambda: self.atomic(self.pointer(place(UINT, "shared"), 2))),
                (1.5 * self.has("lengths"), self.length),
                (3 * self.has("copies"), self.copy),
                (1.5 * self.has("compare"), self.compare),
                (3 * self.has("images"), self.image),
                (3 * self.has("textures"), self.sample),
                (2 * nests, lambda: self.conditional(nesting - 1)),
                (2.5 * nests * self.has("loops"), lambda: self.loop(nesting - 1)),
            )

    def read(self):
        pointer = self.pointer(place(self.rng.choice([UINT, *self.world.data])), 2)
        self.observe(self.emit("OpLoad", pointer.type.pointee, pointer))

    def write_number(self):
        is_float = self.has("matrices") and self.chance(0.3)
        pointer = self.pointer(place(FLOAT if is_float else UINT, "write"), 2)
        if is_float:
            self.emit("OpStore", None, pointer, self.emit("OpConvertUToF", FLOAT, self.below(1000)))
        elif self.chance(0.5):
            self.mix(self.number(), pointer)
        else:
            self.emit(
                "OpStore", None, pointer, self.emit("OpIAdd", UINT, self.number(), constant(len(self.code)))
            )

    def assign(self, t):
        target = self.pointer(place(t, "write"), 2)
        with self.nested(scope=list(self.scope) if target.id.startswith("%local") else self.lasting()):
            if self.has("copies") and self.chance(0.3):
                self.emit("OpCopyMemory", None, target, self.pointer(place(t), 1))
            else:
                self.emit("OpStore", None, target, self.value(t, 2))

    def atomic(self, pointer):
        device, relaxed = constant(1), constant(0)
        self.observe(self.emit(self.rng.choice(list(ATOMICS)), UINT, pointer, device, relaxed, self.number()))

    def length(self):
        block = self.world.block
        pointer = self.pointer(place(block), 2)
        self.observe(self.emit("OpArrayLength", UINT, pointer, len(block.members) - 1))

    def copy(self):
        t = self.rng.choice(self.world.data)
        target = self.pointer(place(t, "write"), 2)
        source = self.pointer(Pointer(target.type.storage if self.world.is_valid else None, t), 2)
        if source.type.pointee != target.type.pointee and self.world.is_valid:
            return
        if self.chance(0.5):
            self.emit("OpCopyMemory", None, target, source)
        else:
            self.emit("OpStore", None, target, self.emit("OpLoad", source.type.pointee, source))

    def compare(self):
        t = self.world.kinds[0]
        a = self.value(t, 2)
        b = self.one_of(
            (3, lambda: self.value(t, 1)),
            (2, lambda: self.emit("OpSelect", t, self.condition(), a, self.value(t, 0))),
        )
        same = self.emit(self.rng.choice(["OpPtrEqual", "OpPtrNotEqual"]), BOOL, a, b)
        self.observe(self.emit("OpSelect", UINT, same, constant(3), constant(5)))

    def image(self):
        pair, texel = Vector(UINT, 2), Vector(UINT, 4)
        at = self.emit("OpCompositeConstruct", pair, self.index(2), self.index(2))
        if self.has("atomics") and self.chance(0.3):
            pointer = self.pointer(place(IMAGE), 2)
            self.atomic(self.emit("OpImageTexelPointer", Pointer("Image", UINT), pointer, at, constant(0)))
            return
        image = self.value(IMAGE, 2)
        # Lavapipe crashes on the size of an array's element at an index that it cannot show to be uniform.
        if self.chance(0.2) and not self.has("descriptor-arrays"):
            self.observe(self.emit("OpImageQuerySize", pair, image), every=True)
        elif self.chance(0.5):
            self.observe(self.emit("OpCompositeExtract", UINT, self.emit("OpImageRead", texel, image, at), 0))
        else:
            self.emit(
                "OpImageWrite",
                None,
                image,
                at,
                self.emit("OpCompositeConstruct", texel, *[self.number()] * 4),
            )

    def sample(self):
        at, level = constant((2, 0), Vector(FLOAT, 2)), constant(0, FLOAT)
        texel = self.emit(
            "OpImageSampleExplicitLod", Vector(UINT, 4), self.value(SAMPLED, 2), at, "Lod", level
        )
        self.observe(self.emit("OpCompositeExtract", UINT, texel, 0))

    def conditional(self, nesting):
        def arm():
            self.statements(self.rng.randint(1, 2), nesting)

        def arm_that_leaves():
            arm()
            if self.exits and self.chance(0.7):
                self.emit("OpBranch", None, self.rng.choice(self.exits))
            elif self.may_return:
                self.leave()

        if self.chance(0.4):
            self.branch(arm_that_leaves, arms=1)
        else:
            self.branch(arm, arms=self.arms())

    def loop(self, nesting):
        """Tests in its header or at its end, or is one block. It may carry a pointer round in a phi."""
        form = self.rng.choice(["while", "while", "do", "block"])
        header, body, latch, merge = self.labels(4)
        types = [UINT, *[self.rng.choice(self.world.kinds)] * self.has("phi")]
        firsts = [constant(0), *(self.value(t, 1) for t in types[1:])]
        bound = self.emit("OpIAdd", UINT, self.index(2), constant(2))
        self.emit("OpBranch", None, header)
        entry = self.block
        self.start(header)
        at = len(self.code)
        phis = [self.emit("OpPhi", t, first, entry) for t, first in zip(types, firsts)]
        self.scope += phis
        with self.nested(may_branch=False):
            self.statements(self.rng.randint(form == "block", 2), 0)
        with self.nested(exits=[], may_branch=form != "block"):
            if form != "block":
                test = (
                    [self.emit("OpULessThan", BOOL, phis[0], bound), body, merge] if form == "while" else []
                )
                self.emit("OpLoopMerge", None, merge, latch, "None")
                self.emit("OpBranchConditional" if test else "OpBranch", None, *(test or [body]))
                self.loop_blocks(body, latch, merge, nesting)
            nexts = [self.emit("OpIAdd", UINT, phis[0], constant(1)), *(self.value(t, 2) for t in types[1:])]
        for i, each in enumerate(nexts, at):
            self.code[i] = replace(self.code[i], operands=(*self.code[i].operands, each.id, self.block))
        test = [self.emit("OpULessThan", BOOL, nexts[0], bound), header, merge] if form != "while" else []
        if form == "block":
            self.emit("OpLoopMerge", None, merge, header, "None")
        self.emit("OpBranchConditional" if test else "OpBranch", None, *(test or [header]))
        self.start(merge)

    def loop_blocks(self, body, latch, merge, nesting):
        self.start(body)
        with self.nested(exits=[latch, merge]):
            self.statements(self.rng.randint(1, 3), nesting)
        self.emit("OpBranch", None, latch)
        self.start(latch)
        with self.nested(may_return=False):
            self.statements(self.rng.randint(0, 1), nesting)
