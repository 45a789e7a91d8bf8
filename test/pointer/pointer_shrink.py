"""Makes a program smaller for as long as it shows the same fault."""

from dataclasses import replace

from pointer_generator import without
from pointer_interpreter import ATOMICS, Interpreter, Undefined
from pointer_program import Inst
from pointer_types import UINT, holds_pointer

EFFECTS = {"OpStore", "OpCopyMemory", "OpImageWrite", "OpFunctionCall", *ATOMICS}


def swept(program):
    """Without what nothing needs, or None if something that is needed has gone."""
    defined = {each.id: each for insts in program.functions.values() for each in insts}
    needed, work = (
        {each.id for each in program.globals if each.id.startswith("%result")},
        program.entry_points,
    )
    variables = {each.id for each in program.globals}

    def stays(inst):
        return not inst.id or inst.op in EFFECTS | {"OpLabel", "OpFunctionParameter"}

    while work:
        name = work.pop()
        if name not in defined and name not in variables:
            return None
        if name not in needed:
            needed.add(name)
            work += defined[name].ids() if name in defined else []
            work += [x for each in program.functions.get(name, []) if stays(each) for x in each.ids()]
    functions = {
        name: [each for each in insts if stays(each) or each.id in needed]
        for name, insts in program.functions.items()
        if name in needed
    }
    return replace(
        program, functions=functions, globals=[each for each in program.globals if each.id in needed]
    )


def simpler(insts, at):
    """Smaller lists of instructions, by a change at `at`."""
    inst = insts[at]
    if inst.op in ("OpSelectionMerge", "OpLoopMerge"):
        end = next(i for i, each in enumerate(insts) if each.id == inst.operands[0])
        yield [*insts[:at], Inst("OpBranch", operands=inst.operands[:1]), *insts[end:]]
    elif inst.op == "OpSelect" and holds_pointer(inst.type):
        yield [*insts[:at], replace(inst, op="OpCopyObject", operands=inst.operands[1:2]), *insts[at + 1 :]]
    elif inst.op in EFFECTS:
        yield [*insts[:at], *(without(inst) or []), *insts[at + 1 :]]


class Shrinker:
    def __init__(self, program, is_faulty):
        self.program, self.is_faulty = program, is_faulty

    def attempt(self, name, insts):
        program = swept(replace(self.program, functions=self.program.functions | {name: insts}))
        if not program:
            return False
        try:
            Interpreter(program).run()
        except Undefined:
            return False
        if not self.is_faulty(program):
            return False
        self.program = program
        return True

    def drop_runs(self, name):
        """Many stores at a time first, since each attempt may take a compile."""
        for length in (16, 4):
            stores = [each for each in self.program.functions[name] if each.op in EFFECTS]
            for first in reversed(range(0, len(stores), length)):
                run = {id(each) for each in stores[first : first + length]}
                insts = self.program.functions[name]
                self.attempt(name, [x for i in insts for x in ((without(i) or []) if id(i) in run else [i])])

    def drop_each(self, name):
        for inst in reversed(self.program.functions[name]):
            insts = self.program.functions[name]
            for at in [i for i, each in enumerate(insts) if each is inst]:
                options = list(simpler(insts, at))
                if inst.type == UINT and inst.op in ("OpLoad", "OpArrayLength"):
                    options.append([*insts[:at], *without(inst), *insts[at + 1 :]])
                any(self.attempt(name, each) for each in options)


def shrink(program, is_faulty):
    shrinker = Shrinker(program, is_faulty)
    for step in (shrinker.drop_runs, shrinker.drop_each, shrinker.drop_each):
        for name in reversed(program.functions):
            if name in shrinker.program.functions:
                step(name)
    return shrinker.program
