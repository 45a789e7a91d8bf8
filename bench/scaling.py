"""Time and memory for an input ten times as large: in functions, in blocks of one function, and in call depth."""

import tempfile
from pathlib import Path

from measuring import compare_commands, duration, size, table, verdict

from harness import SPV_LEGALIZE, assemble
from harness.large_modules import SHAPES


def measure() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        paths, output = [Path(folder, "small.spv"), Path(folder, "large.spv")], Path(folder, "out.spv")
        for name, (make, count) in SHAPES.items():
            for path, n in zip(paths, (count // 10, count)):
                path.write_bytes(assemble(make(n)))
            for flags in ([], ["-O"]):
                small, large = compare_commands(
                    *([SPV_LEGALIZE, "--skip-validation", *flags, path, "-o", output] for path in paths)
                )
                rows.append(
                    [
                        " ".join([f"{count:,} {name}", *flags]),
                        duration(large.seconds),
                        verdict(large.seconds / small.seconds, at_most=15),
                        size(large.peak_bytes),
                        verdict(large.peak_bytes / small.peak_bytes, at_most=15),
                    ]
                )
    table(["input", "time", "over a tenth's", "peak memory", "over a tenth's"], rows)
