"""What the benchmarks share: whole-process measurements, and how they are printed."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness import BUILD, output_of

Command = Sequence[object]


class Unavailable(Exception):
    """Raised by a benchmark whose input is missing. The driver says so, and goes on."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: float


def usage(command: Command) -> Usage:
    """Runs a command, which must succeed, once. For a shell loop the peak is that of its largest process."""
    seconds, cpu_seconds, kilobytes = map(
        float, output_of(BUILD / "test" / "usage", *command, timeout=None).split()
    )
    return Usage(seconds, cpu_seconds, kilobytes * 1024)


def compare_commands(
    *commands: Command, rounds: int = 9, before: Callable[[], object] | None = None
) -> list[Usage]:
    """The medians for each command. They take turns, so that a change in load falls on all alike.

    `before` is called ahead of every run, outside its time."""
    samples: list[list[Usage]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, samples):
            if before:
                before()
            taken.append(usage(command))
    return [
        Usage(
            statistics.median(each.seconds for each in taken),
            statistics.median(each.cpu_seconds for each in taken),
            statistics.median(each.peak_bytes for each in taken),
        )
        for taken in samples
    ]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def size(count: float) -> str:
    return f"{count / 1e3:,.1f} kB" if count < 1e6 else f"{count / 1e6:,.1f} MB"


def verdict(
    value: float, *, at_least: float | None = None, at_most: float | None = None, digits: int = 2
) -> str:
    """A ratio beside its target, as a table's cell."""
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    goal = f"at least {at_least:.3g}" if at_least is not None else f"at most {at_most:.3g}"
    return f"{value:,.{0 if value >= 100 else digits}f} ({goal}{'' if met else ': MISSED'})"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown that also reads well in a terminal."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
