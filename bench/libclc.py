"""Reading and writing, and optimizing, an OpenCL library of 2.5 MB."""

import tempfile
from pathlib import Path

from measuring import Unavailable, compare_commands, duration, size, table, verdict

from harness import SPV_LEGALIZE, program, validate
from harness.corpus import LIBCLC


def measure() -> None:
    library = LIBCLC[1]
    if not library.exists():
        raise Unavailable("Debian's libclc-15 is not installed")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "ours.spv"), Path(folder, "peer.spv")]
        commands = [
            [tool, "--skip-validation", library, "-o", path]
            for tool, path in zip((SPV_LEGALIZE, program("spirv-opt")), paths)
        ]
        plain = compare_commands(*commands)
        optimized = compare_commands(*([*command, "-O"] for command in commands), rounds=5)
        ours, peer = (path.read_bytes() for path in paths)
    validate(ours, "spv1.0")

    rows = [
        ("default passes: processor time", duration, [each.cpu_seconds for each in plain], 5),
        ("default passes: peak memory", size, [each.peak_bytes for each in plain], 2),
        ("-O: processor time", duration, [each.cpu_seconds for each in optimized], 15),
        ("-O: output", size, [len(ours), len(peer)], 1 / 1.1),
    ]
    table(
        [library.name, "spv-legalize", "spirv-opt", "theirs over ours"],
        [[name, show(a), show(b), verdict(b / a, at_least=goal)] for name, show, (a, b), goal in rows],
    )
