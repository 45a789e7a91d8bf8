"""Time, memory and output for an input ten times as large, in each shape of harness/large_modules.py."""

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
                        duration(large.cpu_seconds),
                        verdict(large.cpu_seconds / small.cpu_seconds, at_most=15),
                        size(large.peak_bytes),
                        verdict(large.peak_bytes / small.peak_bytes, at_most=15),
                        verdict(output.stat().st_size / paths[1].stat().st_size, at_most=4),
                    ]
                )
    table(
        ["input", "processor time", "over a tenth's", "peak memory", "over a tenth's", "output over input"],
        rows,
    )
