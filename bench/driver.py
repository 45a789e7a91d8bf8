"""Runs the benchmarks, each beside its peer. One is a module of this folder with a function `measure`."""

import argparse
import importlib
import inspect
import os
import re
from pathlib import Path
from types import ModuleType

from measuring import Unavailable

from harness import output_of, program


def discover() -> dict[str, ModuleType]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "driver")
    modules = {name.replace("_", "-"): importlib.import_module(name) for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "measure")}


def summary(module: ModuleType) -> str:
    return (module.__doc__ or "").split("\n")[0]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peer = output_of(program("spirv-val"), "--version").decode().split()[:2]
    return (
        f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores; {' '.join(peer)}"
    )


def main() -> None:
    benchmarks = discover()
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Runs the benchmarks, each beside its peer.",
        epilog="benchmarks:\n"
        + "\n".join(f"  {name:16} {summary(each)}" for name, each in benchmarks.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "words", nargs="*", metavar="NAME", help="those to run (default: all), then any FOLDER of inputs"
    )
    words = parser.parse_args().words
    folder = (
        Path(words.pop())
        if len(words) > 1 and words[-1] not in benchmarks and Path(words[-1]).is_dir()
        else None
    )
    names = [name.replace("_", "-") for name in words]
    if unknown := [name for name in names if name not in benchmarks]:
        parser.error(f"no benchmark {unknown[0]!r}: choose from {', '.join(benchmarks)}")

    print(describe_machine(), end="\n\n")
    for name in names or benchmarks:
        print(f"## {name}: {summary(benchmarks[name])}\n", flush=True)
        try:
            measure = benchmarks[name].measure
            measure(*([folder] if inspect.signature(measure).parameters else []))
        except Unavailable as reason:
            print(f"Skipped: {reason}\n")


if __name__ == "__main__":
    main()
