"""Makes random values of a wanted type, pointers above all."""

import contextlib
from dataclasses import dataclass, replace

from pointer_program import NULL, Constant, Inst
from pointer_types import (
    BOOL,
    HANDLES,
    SAMPLED,
    SAMPLER,
    TEXTURE,
    UINT,
    Array,
    Pointer,
    holds_pointer,
    is_resource,
    members,
    plain,
    routes,
)

# Drivers inline everything, and their time follows the size of that.
INLINED_BUDGET = 700


@dataclass(frozen=True)
class Value:
    id: object  # Or a Constant.
    type: object


@dataclass
class Signature:
    id: str
    result: object
    parameters: list
    is_entry_point: bool = False
    inlined_size: int = 0


def constant(value, t=UINT):
    return Value(Constant(t, value), t)


def place(t, *traits):
    """A request for a pointer of any storage class."""
    return Pointer(None, t, frozenset(traits))


class Emitter:
    """Instructions, and the values that are in sight where the next one goes."""

    def __init__(self, world):
        self.world, self.rng, self.has = world, world.rng, world.has
        self.variables, self.code = [], []
        self.scope = list(world.roots)
        self.block = None
        self.may_branch = True
        self.callees_size = 0

    def emit(self, op, t, *operands):
        name = self.world.fresh("v") if t else None
        self.code.append(Inst(op, t, name, tuple(x.id if isinstance(x, Value) else x for x in operands)))
        return Value(name, t)

    def labels(self, count):
        return [self.world.fresh("block") for _ in range(count)]

    def start(self, label):
        self.block = label
        self.code.append(Inst("OpLabel", None, label))

    @contextlib.contextmanager
    def nested(self, **changes):
        """What is made within goes out of sight, and the attributes named get their values back."""
        saved = {"scope": list(self.scope)} | {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(saved)

    def chance(self, p):
        return self.rng.random() < p

    def one_of(self, *options):
        """Calls one of (weight, function)."""
        weights, functions = zip(*options)
        return self.rng.choices(functions, weights)[0]()

    def number(self):
        """Not known before the program runs."""
        known = [each for each in self.scope if each.type == UINT]
        if known and self.chance(0.7):
            return self.rng.choice(known[-5:])
        index = constant(self.rng.randrange(4))
        pointer = self.emit(
            "OpAccessChain", Pointer("PushConstant", UINT), self.world.push, constant(0), index
        )
        self.scope.append(self.emit("OpLoad", UINT, pointer))
        return self.scope[-1]

    def below(self, n):
        return self.emit("OpUMod", UINT, self.number(), constant(n))

    def index(self, n):
        return constant(self.rng.randrange(n)) if self.chance(0.5) else self.below(n)

    def condition(self, odds=2):
        return self.emit("OpULessThan", BOOL, constant(0), self.below(odds))

    def branch(self, arm, odds=2, arms=2):
        """An if or a switch. `arm()` writes each arm. Returns what those returned, and their last blocks."""
        merge, *labels = self.labels(1 + arms)
        selector = self.below(arms + 1) if arms > 2 else self.condition(odds)
        self.emit("OpSelectionMerge", None, merge, "None")
        if arms > 2:
            self.emit("OpSwitch", None, selector, labels[0], *(x for c in enumerate(labels[1:]) for x in c))
        else:
            self.emit("OpBranchConditional", None, selector, *[*labels, merge][:2])
        incoming = []
        for label in labels:
            self.start(label)
            with self.nested():
                incoming += [arm(), self.block]
            if not self.code[-1].op.startswith(("OpReturn", "OpBranch")):
                self.emit("OpBranch", None, merge)
        self.start(merge)
        return incoming

    def arms(self):
        return 3 if self.has("switches") and self.chance(0.5) else 2


class Expressions(Emitter):
    """Values of a wanted type. The depth limits how many ways of passing one on are stacked."""

    def is_within_budget(self, more=0):
        return len(self.code) + self.callees_size + more < INLINED_BUDGET

    def fits(self, have, want):
        if not (isinstance(have, Pointer) and isinstance(want, Pointer)):
            return have == want
        return (
            plain(want.pointee) == plain(have.pointee)
            and want.traits <= have.traits
            and self.may_be(have, want)
        )

    def may_be(self, have, want):
        return not self.world.is_valid or want.storage in (None, have.storage)

    def value(self, t, depth):
        if t == UINT:
            return self.number()
        if isinstance(t, Pointer) and (t not in self.world.kinds or self.chance(0.2)):
            return self.pointer(t, depth)
        if depth <= 0 or not self.is_within_budget():
            return self.simple(t, 0)
        depth -= 1
        callees = [each for each in self.affordable() if self.fits(each.result, t)]
        wholes = [(kind, way) for kind in self.world.kinds for way in routes(kind, t) if way]
        is_kept = self.has("locals") or self.reachable(place(t), self.scope)
        can_select = not members(t) or self.world.program.version >= "1.4"
        return self.one_of(
            (2, lambda: self.simple(t, depth)),
            (4 * bool(is_kept), lambda: self.emit("OpLoad", t, self.pointer(place(t), depth))),
            (2 * self.has("select") * can_select, lambda: self.select(t, depth)),
            (2 * self.has("phi") * self.may_branch, lambda: self.phi(t, depth)),
            (3 * bool(callees), lambda: self.call(self.rng.choice(callees), depth)),
            (2 * bool(wholes), lambda: self.extract(*self.rng.choice(wholes), t, depth)),
            (0.5, lambda: self.emit("OpCopyObject", t, self.value(t, depth))),
            (2 * bool(members(t)), lambda: self.insert(t, depth)),
            (3 * (isinstance(t, Pointer) and "element" in t.traits), lambda: self.step(t, depth)),
        )

    def simple(self, t, depth):
        known = [each for each in self.scope if self.fits(each.type, t)]
        if known and self.chance(0.6):
            return self.rng.choice(known[-3:])
        if isinstance(t, Pointer):
            return self.pointer(t, depth)
        if t == SAMPLED:
            return self.emit("OpSampledImage", t, self.value(TEXTURE, depth), self.value(SAMPLER, depth))
        if t in HANDLES:
            return self.emit("OpLoad", t, self.chain(place(t), self.reachable(place(t), self.images())))
        return self.emit("OpCompositeConstruct", t, *[self.value(each, depth) for each in members(t)])

    def images(self):
        return [each for each in self.world.roots if each.type.storage == "UniformConstant"]

    def maybe_unset(self, t, depth):
        if not (self.has("unset") and self.chance(0.15)):
            return self.value(t, depth)
        if isinstance(t, Pointer) and self.chance(0.5):
            return constant(NULL, t)
        return constant(None, t) if self.chance(0.5) else self.emit("OpLoad", t, self.variable(t))

    def select(self, t, depth):
        return self.emit("OpSelect", t, self.condition(3), self.value(t, depth), self.maybe_unset(t, depth))

    def phi(self, t, depth):
        makers = iter([self.value, self.maybe_unset, self.value])
        return self.emit("OpPhi", t, *self.branch(lambda: next(makers)(t, depth), 3, self.arms()))

    def extract(self, kind, way, t, depth):
        path = [self.rng.randrange(whole.count) if i is None else i for whole, i in way]
        return self.emit("OpCompositeExtract", t, self.value(kind, depth), *path)

    def insert(self, t, depth):
        i = self.rng.randrange(len(members(t)))
        return self.emit("OpCompositeInsert", t, self.value(members(t)[i], depth), self.value(t, depth), i)

    def step(self, t, depth):
        base = self.value(t, depth)
        by = self.one_of((3, lambda: self.index(2)), (1, lambda: constant(2**32 - 1)))
        return self.emit("OpPtrAccessChain", replace(base.type, traits=t.traits), base, by)

    def affordable(self):
        return [each for each in self.world.signatures if self.is_within_budget(each.inlined_size)]

    def call(self, callee, depth):
        self.callees_size += callee.inlined_size
        arguments = []
        for t in callee.parameters:
            aliases = [each for each in arguments if self.fits(each.type, t)]
            arguments.append(aliases[0] if aliases and self.chance(0.3) else self.value(t, depth))
        return self.emit("OpFunctionCall", callee.result, callee.id, *arguments)

    def reachable(self, want, bases):
        """The pairs of a base and a way from it that give such a pointer."""
        found = []
        for base in bases:
            t = base.type
            if isinstance(t, Pointer) and self.may_be(t, want):
                ways = routes(t.pointee, plain(want.pointee))
                found += [(base, way) for way in ways if want.traits <= self.traits_after(t, way)]
        return found

    def traits_after(self, t, way):
        if not way:
            return t.traits
        last = way[-1][0]
        is_element = isinstance(last, Array) and not is_resource(last.element)
        return t.traits - {"whole", "element"} | ({"element"} if is_element else set())

    def pointer(self, want, depth):
        """An access chain, from a variable or from a pointer that has been passed around."""
        kinds = self.reachable(want, [Value(None, each) for each in self.world.kinds])
        if depth > 0 and kinds and self.chance(0.6):
            base = self.value(self.rng.choice(kinds)[0].type, depth - (want in self.world.kinds))
            return self.chain(want, self.reachable(want, [base]))
        found = self.reachable(want, self.scope)
        is_buffer = routes(want.pointee, self.world.block)
        may_be_local = want.traits <= {"write", "whole"} and not is_buffer
        may_be_local &= self.may_be(Pointer("Function", None), want)
        if not found or may_be_local and self.chance(0.1):
            return self.local(plain(want.pointee), depth - 1)
        return self.chain(want, found)

    def chain(self, want, found):
        bases = list(dict.fromkeys(base for base, _ in found))
        base = self.rng.choice(bases[-2:] if self.chance(0.4) else bases)
        way = self.rng.choice([way for each, way in found if each == base])
        if not way:
            return base
        indices = [self.index(whole.count or 4) if i is None else constant(i) for whole, i in way]
        last, i = way[-1]
        t = Pointer(base.type.storage, last.element if i is None else last.members[i])
        if want.storage and not self.world.is_valid and self.chance(0.3):
            t = want
        op = "OpAccessChain" if self.chance(0.9) else "OpInBoundsAccessChain"
        return self.emit(op, replace(t, traits=self.traits_after(base.type, way)), base, *indices)

    def variable(self, t, *initializer):
        v = Value(self.world.fresh("local"), Pointer("Function", t, frozenset({"write", "whole"})))
        self.variables.append(Inst("OpVariable", v.type, v.id, ("Function", *initializer)))
        return v

    def local(self, t, depth):
        if not holds_pointer(t) and self.chance(0.5):
            v = self.variable(t, Constant(t, self.world.contents(t)))
        else:
            v = self.variable(t)
            self.initialize(v, depth)
        self.scope.append(v)
        return v

    def initialize(self, v, depth):
        t = v.type.pointee

        def assign():
            value = self.value(t, depth) if holds_pointer(t) else constant(self.world.contents(t), t)
            self.emit("OpStore", None, v, value)

        if holds_pointer(t) and members(t) and (self.world.is_valid or self.chance(0.5)):
            for i, each in enumerate(members(t)):
                self.initialize(
                    self.emit("OpAccessChain", replace(v.type, pointee=each), v, constant(i)), depth
                )
        elif holds_pointer(t) and self.has("unset") and self.may_branch and self.chance(0.3):
            self.branch(assign, odds=6, arms=1)
        else:
            assign()
