"""Variants of an ubershader: from a module that is read once, and from its bytes each time."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from measuring import compare_commands, duration, size, table
from ubershader import STAGES, ubershader

from harness import SPV_LEGALIZE, compile_glsl, output_of, program
from harness.specializer import specialize

VARIANTS = 200


def choices(cases: int) -> list[dict[int, np.generic]]:
    generator = np.random.default_rng(1)
    modes = generator.integers(0, cases, (VARIANTS, STAGES)) + 32 * generator.integers(
        0, 2, (VARIANTS, STAGES)
    )
    return [dict(enumerate(row)) for row in modes.astype(np.uint32)]


def whole_process_rows(module: bytes, values: dict[int, np.generic]) -> list[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        source, ours, peers = (Path(folder, name) for name in ("in.spv", "ours.spv", "peers.spv"))
        source.write_bytes(module)
        frozen = [f"--spec-const={constant}={value}" for constant, value in values.items()]
        defaults = " ".join(f"{constant}:{value}" for constant, value in values.items())
        folded = [
            f"--set-spec-const-default-value={defaults}",
            "--freeze-spec-const",
            "--fold-spec-const-op-composite",
        ]
        taken = compare_commands(
            [SPV_LEGALIZE, "--skip-validation", *frozen, "-O", source, "-o", ours],
            [program("spirv-opt"), "--skip-validation", *folded, "-O", source, "-o", peers],
            rounds=3,
        )
        names = "spv-legalize --spec-const -O", "spirv-opt --freeze-spec-const -O"
        return [
            [name, size(len(module)), "", duration(each.cpu_seconds), size(path.stat().st_size)]
            for name, each, path in zip(names, taken, (ours, peers))
        ]


def measure() -> None:
    rows: list[list[object]] = []
    for cases in (3, 24):
        module = output_of(
            program("spirv-opt"),
            "-O",
            "-",
            "-o",
            "-",
            input=compile_glsl(ubershader(cases), "comp", "vulkan1.1"),
        )
        for options in ([], ["optimize"]):
            runs = [specialize(module, choices(cases), "skip-validation", *options) for _ in range(5)]
            rows.append(
                [
                    " with ".join(["spvl_specialize", *options]),
                    size(len(module)),
                    duration(statistics.median(run.reading_seconds for run in runs)),
                    duration(statistics.median(seconds for run in runs for seconds in run.seconds)),
                    size(statistics.mean(map(len, runs[0].variants))),
                ]
            )
    table(
        ["", "input", "reading once", "each variant", "its size"],
        rows + whole_process_rows(module, choices(cases)[0]),
    )
