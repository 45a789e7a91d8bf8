"""What AMD's compiler makes of each compute shader in FOLDER, after -O and after spirv-opt.

Each folder that holds modules is a set. Beside a NAME.spv from `dxc -fcgl`, NAME.dxc.spv may be plain DXC's output."""

import resource
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from measuring import Unavailable, duration, size, table, verdict
from radv import Compiled, Compiler

from harness import SPV_LEGALIZE, DeviceError, execute, output_of, program
from harness.reflection import interface_of

FAMILY = "navi21"
PEER_FLAGS = "--legalize-hlsl", "-O", "--trim-capabilities"
"""The last is what DXC runs too. RADV crashes on the capabilities that it would otherwise leave."""
ROUNDS = 3
QUICK_SECONDS = 1
"""A shader that takes longer is compiled only once."""


@dataclass(frozen=True)
class Shader:
    path: Path
    ours: bytes
    peers: bytes
    """Either is empty where its tool fails."""
    our_seconds: float
    peer_seconds: float
    """Processor time to optimize the input and validate the output."""

    @property
    def dxc_path(self) -> Path:
        return self.path.with_suffix(".dxc.spv")


def timed_output(*command: object, given: bytes = b"") -> tuple[bytes, float]:
    """Engines use layouts that their devices allow, so those are not checked."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = execute(*command, "--skip-block-layout", input=given).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def optimize_with_both(path: Path) -> Shader:
    files = "--strip-debug", path, "-o", "-"
    ours, our_seconds = timed_output(SPV_LEGALIZE, "-O", *files)
    peers, optimizing = timed_output(program("spirv-opt"), "--skip-validation", *PEER_FLAGS, *files)
    _, validating = timed_output(program("spirv-val"), "-", given=peers)
    return Shader(path, ours, peers, our_seconds, optimizing + validating)


def compile_both(compiler: Compiler, shader: Shader) -> tuple[Compiled, Compiled] | str:
    """The quickest of each, taking turns; or whose output the driver failed on."""
    taken: tuple[list[Compiled], list[Compiled]] = [], []
    for _ in range(ROUNDS):
        for side, whose, module in ((1, "the peer's", shader.peers), (0, "OURS", shader.ours)):
            try:
                taken[side].append(compiler.compile(module))
            except DeviceError:
                return whose
        if taken[1][0].seconds > QUICK_SECONDS:
            break
    ours, peers = (min(each, key=lambda compiled: compiled.seconds) for each in taken)
    return ours, peers


def extra_demands(shader: Shader) -> list[str]:
    """What our output asks of the application that DXC's does not."""
    ours, theirs = interface_of(shader.ours), interface_of(shader.dxc_path.read_bytes())
    bindings = [
        f"binding {set_}:{binding}" for set_, binding in ours.descriptors.keys() - theirs.descriptors.keys()
    ]
    return sorted([*bindings, *ours.inputs - theirs.inputs, *ours.capabilities - theirs.capabilities])


def code_rows(compiler: Compiler, shaders: list[Shader], notes: list[str]) -> list[list[object]]:
    instructions, registers, times, more_scratch = [], [], [], 0
    for shader in shaders:
        if interface_of(shader.ours).entry_points[0][0] != "GLCompute":
            continue
        both = compile_both(compiler, shader)
        if isinstance(both, str):
            notes.append(f"{shader.path.name}: the driver fails on {both}, or passes the time limit")
            continue
        ours, peers = (each.statistics for each in both)
        instructions.append(ours["Instructions"] / peers["Instructions"])
        registers.append(ours["VGPRs"] / peers["VGPRs"])
        times.append(both[0].seconds / both[1].seconds)
        more_scratch += ours["Scratch size"] > peers["Scratch size"]
        if instructions[-1] > 1.1 or ours["Scratch size"] > peers["Scratch size"]:
            figures = (
                f"{name} {ours[name]} for {peers[name]}" for name in ("Instructions", "VGPRs", "Scratch size")
            )
            notes.append(f"{shader.path.name}: {', '.join(figures)}")
    if not instructions:
        return []
    return [
        ["compute shaders compiled", len(instructions)],
        ["with more scratch", more_scratch],
        ["instructions, worst", verdict(max(instructions), at_most=1.1)],
        [
            "instructions, geometric mean",
            verdict(statistics.geometric_mean(instructions), at_most=1, digits=3),
        ],
        ["registers, geometric mean", f"{statistics.geometric_mean(registers):.2f}"],
        ["compile time, geometric mean", verdict(statistics.geometric_mean(times), at_most=1.03)],
    ]


def size_rows(shaders: list[Shader]) -> list[list[object]]:
    ours, peers = sum(len(each.ours) for each in shaders), sum(len(each.peers) for each in shaders)
    return [
        [f"size, total ({size(ours)})", verdict(ours / peers, at_most=0.95)],
        ["size, worst", verdict(max(len(each.ours) / len(each.peers) for each in shaders), at_most=1.5)],
    ]


def time_rows(shaders: list[Shader]) -> list[list[object]]:
    ours, peers = sum(each.our_seconds for each in shaders), sum(each.peer_seconds for each in shaders)
    return [
        [f"time to optimize and validate ({duration(ours)} for {duration(peers)})", f"{ours / peers:.3f}"]
    ]


def dxc_rows(shaders: list[Shader], notes: list[str]) -> list[list[object]]:
    shaders = [each for each in shaders if each.dxc_path.exists()]
    if not shaders:
        return []
    demands = {each.path.name: extra_demands(each) for each in shaders}
    extra = [f"{name}: asks for {', '.join(more)}" for name, more in demands.items() if more]
    notes += extra
    strip = program("spirv-opt"), "--skip-validation", "--strip-debug", "-o", "-"
    ours = sum(len(each.ours) for each in shaders)
    theirs = sum(len(output_of(*strip, each.dxc_path)) for each in shaders)
    return [
        ["ask for more than DXC's", f"{len(extra)} of {len(shaders)}"],
        [f"size over DXC's, stripped too ({size(theirs)})", f"{ours / theirs:.2f}"],
    ]


def measure(folder: Path | None) -> None:
    if not folder:
        raise Unavailable("it takes a folder of modules: scripts/bench gpu-code FOLDER.")
    sets = defaultdict(list)
    for path in sorted(folder.rglob("*.spv")):
        if not path.name.endswith(".dxc.spv"):
            sets[path.parent].append(path)
    if not sets:
        raise Unavailable(f"{folder} holds no .spv file.")
    compiler = Compiler(FAMILY)
    for place, paths in sets.items():
        shaders = [optimize_with_both(path) for path in paths]
        notes = [f"{each.path.name}: REFUSED by spv-legalize" for each in shaders if not each.ours]
        notes += [f"{each.path.name}: spirv-opt fails" for each in shaders if not each.peers]
        if shaders := [each for each in shaders if each.ours and each.peers]:
            rows = code_rows(compiler, shaders, notes) + size_rows(shaders) + time_rows(shaders)
            rows += dxc_rows(shaders, notes)
            table([f"{place.name}: {len(shaders)} modules, {FAMILY}", "ours over spirv-opt's"], rows)
        print(*notes, "", sep="\n", flush=True)
