"""The corpus as one batch into an empty folder, validated, beside a process for each file and beside the validator."""

import shutil
import tempfile
from pathlib import Path

from measuring import Unavailable, compare_commands, duration, table, verdict

from harness import SPV_LEGALIZE, program
from harness.corpus import corpus_folder

EACH_FILE = 'tool=$1 out=$2; shift 2; n=0; for f; do "$tool" --legalize-hlsl "$f" -o "$out/$((n += 1)).spv"; done; true'


def measure() -> None:
    corpus = corpus_folder()
    if not corpus:
        raise Unavailable("the corpus is missing")
    files = sorted(corpus.rglob("*.spv"))
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")

        def empty() -> None:
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir()

        # spirv-val takes one version for a whole run, and a module may be valid only for its own.
        each_version = 'for folder in "$2"/spv*; do "$1" --target-env "${folder##*/}" "$folder"; done'
        one, two, floor = compare_commands(
            [SPV_LEGALIZE, "-j1", "--out-dir", out, corpus],
            [SPV_LEGALIZE, "-j2", "--out-dir", out, corpus],
            ["sh", "-ec", each_version, "sh", program("spirv-val"), corpus],
            before=empty,
        )
        loop = ["sh", "-c", f"exec 2>&-; {EACH_FILE}", "sh", program("spirv-opt"), out, *files]
        (peer,) = compare_commands(loop, rounds=3, before=empty)

    rows = [
        ("spv-legalize -j1", one, ""),
        ("spv-legalize -j2", two, f"-j1 over this: {verdict(one.seconds / two.seconds, at_least=1.7)}"),
        (
            "spirv-val on the folders",
            floor,
            f"-j1 over this: {verdict(one.seconds / floor.seconds, at_most=2)}",
        ),
        (
            "spirv-opt --legalize-hlsl for each",
            peer,
            f"over -j1: {verdict(peer.seconds / one.seconds, at_least=10)}",
        ),
    ]
    table(
        [f"{len(files):,} modules", "time", "processor time", "ratio of times"],
        [[name, duration(used.seconds), duration(used.cpu_seconds), ratio] for name, used, ratio in rows],
    )
