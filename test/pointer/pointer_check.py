"""Legalizes generated programs and runs them. For a long run, or to shrink a fault:

scripts/python test/pointer/pointer_check.py FIRST_SEED COUNT [--shrink FOLDER]"""

import argparse
import re
from pathlib import Path

import numpy as np
from pointer_generator import generate
from pointer_interpreter import Interpreter
from pointer_shrink import shrink
from pointer_types import FLOAT, HANDLES, IMAGE, SAMPLER, TEXTURE, Array, offsets, scalars, size, stride

from harness import (
    Buffer,
    Image,
    Sampler,
    Session,
    assemble,
    check_translation,
    disassemble,
    legalize,
    validate,
)

AVOID = "--avoid=VariablePointers"


def words(t, contents):
    """A buffer's words, and which of them are not padding."""
    end, last = size(t, t.layout), t.members[-1]
    if isinstance(last, Array) and not last.count:
        end = offsets(t, t.layout)[-1] + len(contents[-1]) * stride(last.element, t.layout)
    data, used = np.zeros(end // 4, np.uint32), np.zeros(end // 4, bool)
    for at, kind, x in scalars(t, contents, t.layout):
        data[at // 4] = np.float32(x).view(np.uint32) if kind == FLOAT else x
        used[at // 4] = True
    return data, used


def descriptors(variable, contents):
    t = variable.type.pointee
    return [(t.element, each) for each in contents] if isinstance(t, Array) else [(t, contents)]


def resource(variable, t, contents):
    if t == SAMPLER:
        return Sampler(repeat=bool(contents))
    if t in HANDLES:
        return Image(np.array(contents)[..., None], "r32ui", sampled=t == TEXTURE)
    return Buffer(words(t, contents)[0], uniform=variable.type.storage == "Uniform" and t.block == "Block")


def check_results(program, module, expected):
    bound = [each for each in program.globals if each.binding is not None]
    bindings = {v.binding: [resource(v, *each) for each in descriptors(v, v.contents)] for v in bound}
    with Session() as session:
        pipeline = session.pipeline(module, bindings)
        for (push,) in program.pushes:
            pipeline.execute(push=list(push))
        for v in bound:
            for each, (t, contents) in zip(bindings[v.binding], descriptors(v, expected[v.id])):
                if t in (TEXTURE, SAMPLER):
                    continue
                wanted, used = (np.ravel(contents), ...) if t == IMAGE else words(t, contents)
                got = session.read(each).ravel()
                assert (got[used] == wanted[used]).all(), f"wrong values\n{v.id} holds {got}, not {wanted}"


def variants(program):
    if program.is_valid:
        return [[AVOID], [AVOID, "-O"], [], ["-O"]]
    return [[], ["-O"]]


def check(program, flags):
    module = assemble(program.text(), program.env)
    if program.is_valid:
        validate(module, program.env)
    output = legalize(module, *flags, env=program.env)
    if "-O" not in flags:
        assert legalize(output, *flags, env=program.env) == output, "a second run changed it"
    if not program.is_valid:
        assert "OpCapability VariablePointers" not in disassemble(output), "it needs variable pointers"
    expected = Interpreter(program).run()
    check_results(program, output, expected)
    if "-O" in flags:
        lowered = legalize(module, *(flag for flag in flags if flag != "-O"), env=program.env)
        check_translation(lowered, output, program.env, lambda each: check_results(program, each, expected))


def fault(program, flags):
    """What is wrong, without the names and numbers that shrinking changes; or None."""
    try:
        check(program, flags)
    except AssertionError as error:
        lines = str(error).splitlines()
        is_tool = " exited with " in lines[0] and len(lines) > 1
        return re.sub(r"%\w+|\d+", "_", lines[1] if is_tool else lines[0])
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument(
        "--shrink", type=Path, metavar="FOLDER", help="write each faulty program there, shrunk"
    )
    options = parser.parse_args()
    faults = 0
    for seed in range(options.first, options.first + options.count):
        program = generate(seed)
        for flags in variants(program):
            if found := fault(program, flags):
                print(f"seed {seed} {flags}: {found}", flush=True)
                faults += 1
                if options.shrink:
                    small = shrink(program, lambda p, flags=flags, found=found: fault(p, flags) == found)
                    options.shrink.mkdir(exist_ok=True)
                    head = f"; what: {found}\n; flags: {' '.join(flags)}\n"
                    (options.shrink / f"{seed}.spvasm").write_text(head + small.text())
                break
    print(f"{faults} of {options.count} programs failed")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
