"""What the Vulkan layer adds to creating a shader module and its pipeline, on AMD's compiler."""

import statistics
import tempfile
from pathlib import Path

from measuring import duration, table, verdict
from mlp_networks import Network
from radv import Compiler

from harness import compile_glsl
from harness.layer import layer_environment

FAMILY = "navi21"
ROUNDS = 41
NETWORKS = "f16-32-32-32-4", "f16-64-64-64-16", "f16-128-128-128", "s8-64-64-16"
GENERATOR = slice(8, 12)


def distinct(module: bytes, number: int) -> bytes:
    """The layer lowers no module twice, so each round has another generator's number."""
    changed = bytearray(module)
    changed[GENERATOR] = number.to_bytes(4, "little")
    return bytes(changed)


def compare(
    layered: Compiler, plain: Compiler, through_layer: bytes, to_driver: bytes
) -> tuple[float, float]:
    """The driver's own time, and the median percentage that the layer adds."""
    rounds = [
        (layered.compile(distinct(through_layer, number)).seconds, plain.compile(to_driver).seconds)
        for number in range(ROUNDS)
    ]
    added = statistics.median(100 * (ours / theirs - 1) for ours, theirs in rounds)
    return statistics.median(theirs for _, theirs in rounds), added


def lowered_by_layer(module: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Compiler(FAMILY, environment=layer_environment(dump_folder=folder)).compile(module)
        return next(Path(folder).glob("*.out.spv")).read_bytes()


def measure() -> None:
    layered, plain = Compiler(FAMILY, environment=layer_environment()), Compiler(FAMILY)
    rows = []
    for name in NETWORKS:
        module = compile_glsl(Network(name).source("coopvec"))
        lowered = lowered_by_layer(module)
        seconds, when_lowering = compare(layered, plain, module, lowered)
        _, when_passing = compare(layered, plain, lowered, lowered)
        rows.append(
            [name, duration(seconds), verdict(when_lowering, at_most=10), verdict(when_passing, at_most=1)]
        )
    table(["network", "the driver", "% more where it lowers", "% more where it need not"], rows)
