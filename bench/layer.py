"""What the Vulkan layer adds to creating a shader module and its pipeline, on the test device and on AMD's compiler."""

import functools
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import numpy as np
from measuring import duration, table, verdict
from mlp import creation_seconds
from mlp_networks import Network
from radv import Compiler

from harness import compile_glsl, device
from harness.connection import Connection, use_device
from harness.layer import layer_environment
from harness.reflection import interface_of

NETWORKS = [
    Network("s8-32-32"),
    Network("s8-64-64-16"),
    Network("f16-32-32-32-4"),
    Network("f16-32-32-32-4", specialized=True),
    Network("f16-64-64-64-16"),
]
GENERATOR = slice(8, 12)
PROCESS_PAIRS = 11  # One process can be several percent slower than another for all its life.

Timer = Callable[[bytes], float]
Driver = Callable[[dict[str, str]], AbstractContextManager[Timer]]
Round = tuple[
    float, float, float, float
]  # Seconds with the layer and without: where it lowers, then where not.

# Reading an interface runs a program, which would leave the next round cold caches.
cached_interface = functools.cache(interface_of)


@contextmanager
def radv(environment: dict[str, str]) -> Iterator[Timer]:
    with closing(Compiler("navi21", environment=environment)) as compiler:
        yield lambda module: compiler.compile(module, interface=cached_interface(distinct(module, 0))).seconds


@contextmanager
def test_device(environment: dict[str, str]) -> Iterator[Timer]:
    """With one dispatch, in which lavapipe compiles."""
    with closing(Connection(environment)) as connection:

        def seconds(module: bytes) -> float:
            with use_device(connection):
                return creation_seconds(
                    module, {binding: np.zeros(1 << 14, np.uint8) for binding in range(4)}
                )

        yield seconds


def distinct(module: bytes, number: int) -> bytes:
    """The layer lowers no module twice, so each round has another generator's number."""
    changed = bytearray(module)
    changed[GENERATOR] = number.to_bytes(4, "little")
    return bytes(changed)


def lowered_by_layer(driver: Driver, module: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with driver(layer_environment(dump_folder=folder)) as seconds:
            seconds(module)
        return next(Path(folder).glob("*.out.spv")).read_bytes()


def time_rounds(driver: Driver, module: bytes, lowered: bytes, rounds: int) -> list[Round]:
    """In a new pair of processes. They take turns, since one that runs twice in a row is quicker the second time."""
    with driver(layer_environment()) as layered, driver({}) as plain:
        times = [
            (layered(distinct(module, number)), plain(lowered), layered(lowered), plain(lowered))
            for number in range(1 + rounds)
        ]
    return times[1:]  # The first round loads the driver's code.


def compare(driver: Driver, network: Network, rounds: int) -> list[str]:
    module = compile_glsl(network.source("coopvec"))
    lowered = lowered_by_layer(driver, module)
    times = [each for _ in range(PROCESS_PAIRS) for each in time_rounds(driver, module, lowered, rounds)]
    lowering, passing = (
        statistics.median(100 * (each[side] / each[side + 1] - 1) for each in times) for side in (0, 2)
    )
    own = duration(statistics.median(each[1] for each in times))
    return [network.title(), own, verdict(lowering, at_most=10), verdict(passing, at_most=1)]


def measure() -> None:
    header = ["its own time", "% more where the layer lowers", "% more where it need not"]
    for name, driver, rounds in ((device().name, test_device, 5), ("RADV for navi21", radv, 51)):
        table([name, *header], [compare(driver, network, rounds) for network in NETWORKS])
