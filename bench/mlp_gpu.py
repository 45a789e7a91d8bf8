"""What AMD's compiler makes of lowered networks: the instructions that a wave executes for each multiply-add."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
from measuring import duration, size, table, verdict
from mlp_networks import COLUMN, HEADER, INFERENCING, ROW, TRAINING, Network
from radv import Compiler
from wave_counts import executed

from harness import assemble, compile_glsl, disassemble, legalize, run

FAMILIES = "navi21", "navi31"
HALVES = ("--coopvec-sums=f16",)
CONTROLS = ("--allow=RoundingModeRTE,DenormPreserve",)
DOT = ("--allow=DotProduct",)
INT64 = ("--allow=Int64",)
WIDEST_LOAD = 64

F16 = [
    Network("f16-24-24-24"),
    Network("f16-32-32-32-4"),
    Network("f16-64-64-64-16"),
    Network("f16-64-64-64-16", physical=True),
    Network("f16-48-48-48", COLUMN),
    Network("f16-72-93-56"),
    Network("f16-45-100-27", INFERENCING),
    Network("f16-27-45-100", TRAINING, transposed=True, physical=True),
    Network("f16-128-128-128", TRAINING),
    Network("f16-128-128", COLUMN, physical=True),
]
INT8 = [
    Network("s8-32-32"),
    Network("s8-32-32", COLUMN),
    Network("s8-123-72"),
    Network("s8-64-64-16", COLUMN),
    Network("s8-24-24-24", INFERENCING, physical=True),
    Network("s8-25-25-25-25-25", COLUMN),
    Network("s8-45-27", TRAINING, transposed=True),
    Network("s8-128-100-16", INFERENCING, transposed=True),
]
WIDE = [Network(name, ROW) for name in ("f16-32-256-8", "f16-256-256-256", "f16-384-64", "f16-512-64")]


def e4m3_networks(matrix_format: int) -> list[Network]:
    network = partial(Network, matrix_format=matrix_format)
    return [
        network("e4m3-24-24-24", INFERENCING),
        network("e4m3-26-26-26", INFERENCING),
        network("e4m3-27-24", INFERENCING, physical=True),
        network("e4m3-25-26", TRAINING, transposed=True, physical=True),
        network("e4m3-32-32", INFERENCING),
        network("e4m3-128-128", TRAINING, transposed=True),
    ]


@dataclass(frozen=True)
class Result:
    title: str
    counts: Counter[str]
    products: int
    weight_bytes: int
    statistics: dict[str, int]
    seconds: float

    def per_product(self, *kinds: str) -> float:
        return sum(self.counts[kind] for kind in kinds) / self.products

    @property
    def spills(self) -> int:
        return self.statistics["Spilled VGPRs"] + self.statistics["Spilled SGPRs"]

    def row(self) -> list[object]:
        return [
            self.title,
            *(f"{self.per_product(kind):.2f}" for kind in ("vector", "scalar")),
            f"{self.counts['scalar load'] * WIDEST_LOAD / self.weight_bytes:.1f}",
            self.statistics["VGPRs"],
            self.spills,
            size(self.statistics["Scratch size"]),
            duration(self.seconds),
        ]


def compile_each(compiler: Compiler, networks: list[Network], flags: tuple[str, ...]) -> list[Result]:
    results = []
    for network in networks:
        module = network.lowered(*flags)
        compiled = compiler.compile(module, with_listing=True)
        products = sum(each.size for each in network.weights)
        weight_bytes = products * network.stored_size()
        seconds = compiler.compile(module).seconds
        counts = executed(compiled.listing)
        results.append(Result(network.title(), counts, products, weight_bytes, compiled.statistics, seconds))
    header = ["vector", "scalar", "loads over least", "registers", "spills", "scratch", "pipeline"]
    table([" ".join(flags) or "no flags", *header], [each.row() for each in results])
    return results


def targets_on(compiler: Compiler) -> dict[str, str]:
    halves, wide, default = (compile_each(compiler, F16, flags) for flags in (HALVES, CONTROLS, ()))
    int8, int8_paired = (compile_each(compiler, INT8, flags) for flags in (DOT, DOT + INT64))
    widened, paired, plain = (
        [compile_each(compiler, e4m3_networks(version), sums + allowed) for sums in (CONTROLS, HALVES)]
        for version, allowed in ((2, ()), (1, INT64), (1, ()))
    )
    compile_each(compiler, WIDE, CONTROLS)

    def vector(results: list[Result]) -> list[float]:
        return [each.per_product("vector") for each in results]

    def both(results: list[Result]) -> float:
        return max(each.per_product("vector", "scalar") for each in results)

    def scalar(results: list[Result]) -> float:
        return max(each.per_product("scalar") for each in results)

    registers = max(
        each[3].statistics["VGPRs"] / each[2].statistics["VGPRs"] for each in (halves, wide, default)
    )
    everything = halves + wide + default + int8 + int8_paired
    everything += [each for results in widened + paired + plain for each in results]
    spilling = sum(bool(each.spills or each.statistics["Scratch size"]) for each in everything)
    return {
        "f16 sums, geometric mean": verdict(statistics.geometric_mean(vector(halves)), at_most=0.65),
        "f16 sums, worst": verdict(max(vector(halves)), at_most=0.8),
        "f32 sums with float controls, geometric mean": verdict(
            statistics.geometric_mean(vector(wide)), at_most=1.15
        ),
        "f32 sums without, geometric mean": f"{statistics.geometric_mean(vector(default)):.2f}",
        "int8, worst": verdict(max(vector(int8 + int8_paired)), at_most=0.35),
        "int8, scalar, worst without Int64 and with it": f"{scalar(int8):.2f}, {scalar(int8_paired):.2f}",
        "E4M3 in format 2, f32 sums, vector and scalar, worst": verdict(both(widened[0]), at_most=3.6),
        "the same with f16 sums": verdict(both(widened[1]), at_most=3),
        "E4M3 in format 1 with Int64, f32 sums": verdict(both(paired[0]), at_most=3.6),
        "E4M3 in format 1 with Int64, f16 sums": verdict(both(paired[1]), at_most=3),
        "the same two without Int64": f"{both(plain[0]):.2f}, {both(plain[1]):.2f}",
        "registers by pointer over by buffer": verdict(registers, at_most=1.1),
        "shaders with scratch or spills": str(spilling),
    }


def atomics_for_each_element(*flags: str) -> float:
    """For each subgroup. It runs on the test device, with every atomic changed to add 1."""
    source = f"""{HEADER}
    #extension GL_NV_cooperative_vector : require
    #extension GL_KHR_shader_subgroup_basic : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Sums {{ float sums[]; }};
    layout(binding = 1) buffer Count {{ uint subgroups; }};
    void main() {{
        coopVecReduceSumAccumulateNV(coopvecNV<float, 32>(1.0), sums, 0);
        subgroups = gl_NumSubgroups;
    }}"""
    text = disassemble(legalize(compile_glsl(source), "--allow=AtomicFloat32AddEXT", *flags))
    counting = assemble(re.sub(r"(OpAtomicFAddEXT .*) %\w+", r"\1 %float_1", text))
    results = run(counting, {0: np.zeros(32, np.float32), 1: np.zeros(1, np.uint32)})
    return float(results[0].max() / results[1][0])


def measure() -> None:
    columns = []
    for family in FAMILIES:
        print(f"### {family}\n")
        columns.append(targets_on(Compiler(family)))
    table(
        ["for each multiply-add", *FAMILIES],
        [[name, *(each[name] for each in columns)] for name in columns[0]],
    )
    reduced = atomics_for_each_element("--allow=GroupNonUniformArithmetic")
    print(f"A subgroup's atomics for each accumulated element: {verdict(reduced, at_most=1)},", end=" ")
    print(f"and {atomics_for_each_element():.0f} without subgroup arithmetic.\n")
