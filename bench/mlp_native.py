"""Lowered networks beside the same shaders unlowered, on a GPU that has VK_NV_cooperative_vector."""

import contextlib
import statistics
from dataclasses import dataclass

import numpy as np
from measuring import Unavailable, duration, table
from mlp_networks import COLUMN, HEADER, INFERENCING, TRAINING, Network, padded

from harness import Address, Buffer, Session, compile_glsl, device, legalize
from harness.connection import Connection, use_device
from harness.layer import Matrix, convert_on_host

GROUPS = 256
SAMPLES = 64 * GROUPS
ROUNDS = 7
DISPATCH_SECONDS = 0.01
LOWERINGS = {"no flags": (), "fast flags": ("--allow=DotProduct,Int64", "--coopvec-sums=f16")}

SUBGROUPS = "--allow=GroupNonUniformArithmetic"
ACCUMULATIONS = {
    "no flags": (),
    "subgroups": (SUBGROUPS,),
    "and f32 atomics": (SUBGROUPS + ",AtomicFloat32AddEXT",),
}
OUTER_PRODUCT = """#extension GL_NV_cooperative_vector : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint X[]; };
layout(binding = 1) buffer Gradients { uint G[]; };
void main() {
    coopvecNV<float16_t, 32> a, b;
    coopVecLoadNV(a, X, gl_GlobalInvocationID.x * 128);
    coopVecLoadNV(b, X, gl_GlobalInvocationID.x * 128 + 64);
    coopVecOuterProductAccumulateNV(a, b, G, 0, 0, gl_CooperativeVectorMatrixLayoutTrainingOptimalNV, %s);
}"""

NETWORKS: list[tuple[str, dict]] = [
    ("f16-32-32-32-4", {}),
    ("f16-32-32-32-4", {"layout": INFERENCING}),
    ("f16-64-64-64-16", {"layout": INFERENCING}),
    ("f16-64-64-64-16", {"layout": INFERENCING, "physical": True}),
    ("f16-45-100-27", {"layout": INFERENCING}),
    ("f16-128-128-128", {"layout": INFERENCING}),
    ("f16-48-48-48", {"layout": COLUMN}),
    ("f16-128-128", {"layout": TRAINING, "transposed": True}),
    ("s8-32-32", {"layout": INFERENCING}),
    ("s8-128-128", {"layout": INFERENCING}),
    ("e4m3-32-32", {"layout": INFERENCING}),
    ("e4m3-128-128", {"layout": INFERENCING}),
    ("e4m3-32-32", {"layout": INFERENCING, "matrix_format": 2}),
    ("e4m3-128-128", {"layout": INFERENCING, "matrix_format": 2}),
]


class NativeNetwork(Network):
    """Its optimal layouts are the driver's."""

    def lay_out(self, weights: np.ndarray) -> bytes:
        if self.layout < INFERENCING:
            return super().lay_out(weights)
        weights = weights.T if self.transposed else weights
        rows = np.ascontiguousarray(weights, self.kind.input)
        source = Matrix(None, 0 if self.type == "e4m3" else self.kind.code, 0, rows[0].nbytes)
        target = Matrix(None, self.kind.code, self.layout)
        with Session() as session:
            _, size = convert_on_host(session, rows.shape, source, target)
            source.buffer, target.buffer = rows, np.zeros(size, np.uint8)
            convert_on_host(session, rows.shape, source, target)
            return session.read(target.buffer).tobytes()


@dataclass(frozen=True)
class Timing:
    sample_seconds: float
    creation_seconds: float
    outputs: np.ndarray


def timing_of(network: Network, module: bytes, inputs: np.ndarray) -> Timing:
    """The shaders ignore a dispatch's second dimension, so it repeats the work until submitting is a small part."""
    weights, biases = Buffer(network.laid_out), Buffer(network.biases)
    results = np.zeros((SAMPLES, network.result_stride), np.uint8)
    push = [Address(weights, 0), Address(biases, 0)]
    with Session() as session:
        pipeline = session.pipeline(module, {0: inputs, 1: weights, 2: biases, 3: results})
        repeats = 1
        pipeline.execute(GROUPS, push)
        while pipeline.execute((GROUPS, repeats), push) < DISPATCH_SECONDS:
            repeats *= 2
        seconds = statistics.median(pipeline.execute((GROUPS, repeats), push) for _ in range(ROUNDS))
        outputs = session.read(results).view(network.kind.result)[:, : network.widths[-1]]
    return Timing(seconds / (SAMPLES * repeats), pipeline.creation_seconds, outputs.astype(np.float64))


def compare_network(name: str, options: dict) -> list[str]:
    ours, theirs = Network(name, **options), NativeNetwork(name, **options)
    inputs = padded(ours.random(ours.kind.input, (SAMPLES, ours.widths[0]), 1))
    native = timing_of(theirs, compile_glsl(theirs.source("coopvec")), inputs)
    lowered = [timing_of(ours, ours.lowered(*flags), inputs) for flags in LOWERINGS.values()]
    difference = max(abs(each.outputs - native.outputs).max() for each in lowered) / abs(native.outputs).max()
    return [
        ours.title(),
        *(f"{each.sample_seconds * 1e12:,.0f}" for each in (native, *lowered)),
        f"{lowered[-1].sample_seconds / native.sample_seconds:.1f}",
        *(duration(each.creation_seconds) for each in (native, lowered[-1])),
        f"{difference:.2%}",
    ]


def accumulation_seconds(module: bytes) -> float:
    """Of one dispatch, with submitting it. More work would contend more, so it is not repeated."""
    inputs = (np.random.default_rng(0).standard_normal((SAMPLES, 64)) / 10).astype(np.float16)
    with Session() as session:
        pipeline = session.pipeline(module, {0: inputs, 1: np.zeros(1 << 16, np.uint8)})
        pipeline.execute(GROUPS)
        return statistics.median(pipeline.execute(GROUPS) for _ in range(ROUNDS))


def compare_accumulation(bits: int) -> list[str]:
    module = compile_glsl(HEADER + OUTER_PRODUCT % f"gl_ComponentTypeFloat{bits}NV")
    modules = [module, *(legalize(module, *flags) for flags in ACCUMULATIONS.values())]
    return [f"f{bits}", *(duration(accumulation_seconds(each)) for each in modules)]


def measure() -> None:
    with contextlib.closing(Connection(robust=False)) as connection, use_device(connection):
        if "VK_NV_cooperative_vector" not in device().extensions:
            raise Unavailable(f"{device().name} lacks VK_NV_cooperative_vector. Set VK_DRIVER_FILES.")
        print(f"Device: {device().name}\n")
        header = ["native", *LOWERINGS, "over native", "native pipeline", "lowered pipeline", "difference"]
        table(["picoseconds a sample", *header], [compare_network(*each) for each in NETWORKS])
        header = [f"{SAMPLES:,} outer products of 32 by 32, into", "native", *ACCUMULATIONS]
        table(header, [compare_accumulation(bits) for bits in (16, 32)])
