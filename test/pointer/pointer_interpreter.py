"""What a generated program computes. A pointer is a cell and a path, whatever its type says."""

from dataclasses import dataclass

from pointer_program import NULL, Constant
from pointer_types import FLOAT, HANDLES, UINT, Array, members

ARITHMETIC = {
    "OpIAdd": lambda a, b: (a + b) % 2**32,
    "OpISub": lambda a, b: (a - b) % 2**32,
    "OpIMul": lambda a, b: a * b % 2**32,
    "OpUMod": lambda a, b: a % b,
    "OpBitwiseXor": lambda a, b: a ^ b,
    "OpULessThan": lambda a, b: a < b,
    "OpConvertUToF": lambda a: a,
    "OpConvertFToU": lambda a: a,
}
ATOMICS = {
    "OpAtomicIAdd": ARITHMETIC["OpIAdd"],
    "OpAtomicXor": ARITHMETIC["OpBitwiseXor"],
    "OpAtomicUMax": max,
    "OpAtomicExchange": lambda old, new: new,
}


class Undefined(Exception):
    """The program did what SPIR-V leaves undefined, at the instruction `inst`."""

    inst = None


@dataclass(eq=False)
class Cell:
    """A variable's memory, or an image's texels. None stands for what was never set."""

    value: object
    is_alive: bool = True


def unset(t):
    return tuple(map(unset, members(t))) or None


def part(value, path):
    for index in path:
        if value is None:
            return None
        value = value[index]
    return value


def with_part(value, path, new):
    if not path:
        return new
    if value is None:
        raise Undefined
    return (*value[: path[0]], with_part(value[path[0]], path[1:], new), *value[path[0] + 1 :])


def live(pointer):
    if pointer in (None, NULL) or not pointer[0].is_alive:
        raise Undefined
    return pointer


def load(pointer):
    cell, path = live(pointer)
    return part(cell.value, path)


def store(pointer, value):
    cell, path = live(pointer)
    cell.value = with_part(cell.value, path, value)


def texel(image, coordinate):
    return live(image and (image, coordinate[::-1]))


def step(pointer, by, *indices):
    cell, path = live(pointer)
    index = (path[-1] + by) % 2**32
    if index >= len(part(cell.value, path[:-1])):
        raise Undefined
    return cell, (*path[:-1], index, *indices)


def sample(sampled, *_):
    """Always right of the first row, where it matters whether the sampler repeats."""
    texture, sampler = sampled or (None, None)
    repeats = load(live(sampler and (sampler, ())))
    return load(texel(texture, (0 if repeats else -1, 0))), 0, 0, 1


def same(a, b):
    return (a if a == NULL else live(a)) == (b if b == NULL else live(b))


def copy(target, source):
    value = load(source)
    if value is None:
        raise Undefined
    store(target, value)


def chain(base, *indices):
    return None if base in (None, NULL) else (base[0], (*base[1], *indices))


OTHERS = {
    "OpLoad": load,
    "OpStore": store,
    "OpCopyMemory": copy,
    "OpCopyObject": lambda x: x,
    "OpAccessChain": chain,
    "OpInBoundsAccessChain": chain,
    "OpPtrAccessChain": step,
    "OpPtrEqual": same,
    "OpPtrNotEqual": lambda a, b: not same(a, b),
    "OpArrayLength": lambda pointer, member: len(load(pointer)[member]),
    "OpSelect": lambda condition, a, b: a if condition else b,
    "OpCompositeConstruct": lambda *parts: parts,
    "OpCompositeExtract": lambda value, *path: part(value, path),
    "OpCompositeInsert": lambda new, value, *path: with_part(value, path, new),
    "OpImageRead": lambda image, at: (load(texel(image, at)), 0, 0, 1),
    "OpImageWrite": lambda image, at, value: store(texel(image, at), value[0]),
    "OpImageQuerySize": lambda image: (len(load(texel(image, (0,)))), len(image.value)),
    "OpImageTexelPointer": lambda pointer, at, sample: texel(load(pointer), at),
    "OpSampledImage": lambda texture, sampler: (texture, sampler),
    "OpImageSampleExplicitLod": sample,
    "OpSelectionMerge": lambda *_: None,
    "OpLoopMerge": lambda *_: None,
}


def _branch(op, operands):
    if op == "OpBranch":
        return operands[0]
    if op == "OpBranchConditional":
        return operands[1] if operands[0] else operands[2]
    return dict(zip(operands[2::2], operands[3::2])).get(operands[0], operands[1])


class Interpreter:
    def __init__(self, program):
        self.program = program
        self.globals = {}

    def run(self):
        """The contents of each binding after all dispatches."""
        bound = [each for each in self.program.globals if each.binding is not None]
        for each in bound:
            self.globals[each.id] = Cell(self.opened(each.type.pointee, each.contents)), ()
        for push in self.program.pushes:
            for each in self.program.globals:
                if each.binding is None:
                    value = push if each.type.storage == "PushConstant" else each.contents
                    self.globals[each.id] = Cell(unset(each.type.pointee) if value is None else value), ()
            self.call("%main", [])
        return {each.id: self.closed(load(self.globals[each.id])) for each in bound}

    def opened(self, t, contents):
        if isinstance(t, Array):
            return tuple(self.opened(t.element, each) for each in contents)
        return Cell(contents) if t in HANDLES else contents

    def closed(self, value):
        if value is None:
            raise Undefined
        if isinstance(value, Cell):
            return self.closed(value.value)
        return tuple(map(self.closed, value)) if isinstance(value, tuple) else value

    def call(self, name, arguments):
        insts = self.program.functions[name]
        labels = {each.id: i for i, each in enumerate(insts) if each.op == "OpLabel"}
        values = dict(self.globals) | {p.id: x for p, x in zip(insts[1:], arguments)}
        cells, block, previous, before = [], None, None, values
        at = len(arguments) + 1
        while True:
            inst = insts[at]
            at += 1
            source = before if inst.op == "OpPhi" else values
            operands = [x.value if isinstance(x, Constant) else source.get(x, x) for x in inst.operands]
            if inst.op == "OpLabel":
                previous, block, before = block, inst.id, dict(values)
            elif inst.op == "OpPhi":
                values[inst.id] = operands[operands.index(previous) - 1]
            elif inst.op == "OpVariable":
                cells.append(Cell(operands[1] if operands[1:] else unset(inst.type.pointee)))
                values[inst.id] = cells[-1], ()
            elif inst.op in ("OpBranch", "OpBranchConditional", "OpSwitch"):
                at = labels[_branch(inst.op, operands)]
            elif inst.op.startswith("OpReturn"):
                for cell in cells:
                    cell.is_alive = False
                return operands[0] if operands else None
            else:
                values[inst.id] = self.execute(inst, operands)

    def execute(self, inst, operands):
        try:
            result = self.compute(inst.op, operands)
            if result is None and inst.type in (UINT, FLOAT):
                raise Undefined
            return result
        except Undefined as error:
            error.inst = error.inst or inst
            raise

    def compute(self, op, operands):
        if op == "OpFunctionCall":
            return self.call(operands[0], operands[1:])
        if op in ATOMICS:
            old = load(operands[0])
            if old is not None:
                store(operands[0], ATOMICS[op](old, operands[3]))
            return old
        return (ARITHMETIC.get(op) or OTHERS[op])(*operands)
