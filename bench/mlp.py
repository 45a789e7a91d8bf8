"""Small neural networks: lowered cooperative vectors beside tuned plain GLSL, on any Vulkan device."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from measuring import duration, size, table, verdict
from mlp_networks import COLUMN, INFERENCING, ROW, TRAINING, Network, padded

from harness import Session, compile_glsl, device

ROUNDS = 15
CREATIONS = 3
PRODUCTS = 2**27  # In one dispatch, roughly.


def given_networks() -> list[Network]:
    """Those whose shaders are in inputs/mlp."""
    return [
        *map(Network, ["f16-32-32-32-4", "f16-64-64-64-16", "s8-32-32"]),
        Network("e4m3-32-32", INFERENCING),
    ]


def generated_networks() -> list[Network]:
    return [
        *map(
            Network,
            [
                "f16-8-16-3",
                "f16-21-45-45-7",
                "f32-24-40-4",
                "s8-96-20",
                "f16-32-256-8",
                "f16-384-64",
                "f16-128-128",
            ],
        ),
        Network("f16-128-128", INFERENCING),
        Network("f16-128-128", COLUMN),
        Network("f16-128-128", TRAINING, transposed=True),
        Network("s8-32-32", COLUMN),
        Network("f16-32-32-32-4", ROW, specialized=True),
        Network("e4m3-32-32", INFERENCING, matrix_format=2),
    ]


def seconds_of(action: Callable[[], object]) -> float:
    """On a software device this is its CPU time, which other load disturbs least."""
    clock = device().cpu_seconds if "llvmpipe" in device().name else time.perf_counter
    start = clock()
    action()
    return clock() - start


def creation_seconds(module: bytes, bindings: dict) -> float:
    """Includes one tiny dispatch, since some drivers compile only then."""
    with Session() as session:
        for resource in bindings.values():
            session.handle(resource)
        return seconds_of(lambda: session.pipeline(module, bindings).execute(1))


def compare(network: Network) -> tuple[float, list[str]]:
    """The median ratio of run times, and the table's row."""
    groups = min(max(PRODUCTS // sum(each.size for each in network.weights) // 64, 512), 8192)
    inputs = padded(network.random(network.kind.input, (64 * groups, network.widths[0]), 1))
    modules = [network.lowered(), compile_glsl(network.source("tuned"))]
    bindings = [
        {
            0: inputs,
            1: weights,
            2: network.biases,
            3: np.zeros((64 * groups, network.result_stride), np.uint8),
        }
        for weights in (network.laid_out, network.tuned_weights)
    ]
    creations = [[creation_seconds(*each) for each in zip(modules, bindings)] for _ in range(CREATIONS)]
    with Session() as session:
        pipelines = [session.pipeline(*each) for each in zip(modules, bindings)]
        rounds = [
            [seconds_of(partial(each.execute, groups)) for each in pipelines] for _ in range(1 + ROUNDS)
        ][1:]
        ours, theirs = (
            session.read(each[3]).view(network.kind.result)[:, : network.widths[-1]] for each in bindings
        )
    np.testing.assert_allclose(ours, theirs, rtol=0.01 * (network.type != "s8"), atol=0.01)

    ratio = statistics.median(lowered / tuned for lowered, tuned in rounds)
    return ratio, [
        network.title(),
        f"{statistics.median(lowered for lowered, _ in rounds) / (64 * groups) * 1e9:,.0f} ns",
        verdict(ratio, at_most=1.25),
        duration(statistics.median(lowered for lowered, _ in creations)),
        verdict(statistics.median(lowered / tuned for lowered, tuned in creations), at_most=2),
        size(len(modules[0])),
    ]


def measure() -> None:
    print(f"Device: {device().name}\n")
    for networks in (given_networks(), generated_networks()):
        ratios, rows = zip(*map(compare, networks))
        mean = ["geometric mean", "", verdict(statistics.geometric_mean(ratios), at_most=1.05), "", "", ""]
        table(["network", "a sample", "over tuned", "pipeline", "over tuned", "module"], [*rows, mean])
