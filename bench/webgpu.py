"""The webgpu profile beside the default passes, on the corpus or on the modules of a folder."""

import tempfile
from pathlib import Path

from measuring import Unavailable, compare_commands, duration, table, verdict

from harness import SPV_LEGALIZE, spv_legalize
from harness.corpus import corpus_folder

PROFILE = ["--target-env=webgpu", "--drop-point-size", "--strip-nonsemantic"]


def measure(folder: Path | None) -> None:
    folder = folder or corpus_folder()
    if not folder:
        raise Unavailable("the corpus is missing, and no folder is given")
    files = [
        path
        for path in sorted(folder.rglob("*.spv"))
        if not spv_legalize(*PROFILE, path, "-o", "-").returncode
    ]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        for number, path in enumerate(files):
            (inputs / f"{number}.spv").write_bytes(path.read_bytes())
        for name, flags in [("validated", []), ("not validated", ["--skip-validation"])]:
            batch = [SPV_LEGALIZE, "-j1", *flags, "--out-dir", out, inputs]
            default, profile = compare_commands(batch, [*batch, *PROFILE])
            ratio = verdict(profile.cpu_seconds / default.cpu_seconds, at_most=2)
            rows.append([name, duration(default.cpu_seconds), duration(profile.cpu_seconds), ratio])
    table([f"processor time for {len(files):,} modules", "default passes", "webgpu", "ratio"], rows)
