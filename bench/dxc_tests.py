"""How many modules in FOLDER are valid after spv-legalize, and after spirv-opt --legalize-hlsl.

For DXC's own tests, compiled with -fcgl -Vd. Beside NAME.spv, NAME.flags may hold its target and layout flags."""

from collections import Counter
from pathlib import Path

from measuring import Unavailable, table

from harness import execute, program, spv_legalize

KINDS = "valid as compiled", "illegal, and spirv-opt makes them valid", "illegal, and it does not"


def is_valid(module: bytes, flags: list[str]) -> bool:
    return (
        execute(
            program("spirv-val"), *" ".join(flags).replace("=", " ").split(), "-", input=module
        ).returncode
        == 0
    )


def kind_of(module: bytes, flags: list[str]) -> str:
    if is_valid(module, flags):
        return KINDS[0]
    peer = execute(
        program("spirv-opt"), "--skip-validation", "--legalize-hlsl", *flags[:1], "-o", "-", input=module
    )
    return KINDS[1] if is_valid(peer.stdout, flags) else KINDS[2]


def measure(folder: Path | None) -> None:
    paths = sorted(folder.rglob("*.spv")) if folder else []
    if not paths:
        raise Unavailable("it takes a folder of modules: scripts/bench dxc-tests FOLDER.")
    counts: Counter[tuple[str, str]] = Counter()
    refused = []
    for path in paths:
        own = path.with_suffix(".flags")
        flags = own.read_text().split() if own.exists() else ["--target-env=vulkan1.0"]
        kind = kind_of(path.read_bytes(), flags)
        counts[kind, "all"] += 1
        for column, more in (("default", []), ("-O", ["-O"])):
            is_done = spv_legalize(*flags, *more, path, "-o", "-").returncode == 0
            counts[kind, column] += is_done
            refused += [f"{path.name} {' '.join(more)}"] * (not is_done and kind != KINDS[2])
    columns = "all", "default", "-O"
    table(
        ["modules", "count", "spv-legalize", "with -O"],
        [[kind, *(counts[kind, each] for each in columns)] for kind in KINDS],
    )
    print(*(f"Only spirv-opt takes {name}" for name in refused), "", sep="\n")
