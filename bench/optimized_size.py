"""The size of what -O --strip-debug writes, for the corpus and for graphics shaders from three compilers.

DXC is found through $DXC or on PATH, and Slang through $SLANGC, on PATH or in PyPI's slangtorch."""

import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import size, table, verdict

from harness import compile_glsl, execute, legalize, output_of, program
from harness.corpus import corpus_folder

SHADERS = Path(__file__).parent / "inputs" / "graphics"
FLAGS = ["-O", "--strip-debug"]
STAGES = {"vert": ("vs_6_0", "vertex"), "frag": ("ps_6_0", "fragment"), "comp": ("cs_6_0", "compute")}


def corpus() -> Iterator[bytes]:
    if folder := corpus_folder():
        yield from (path.read_bytes() for path in sorted(folder.rglob("*.spv")))


def glslang() -> Iterator[bytes]:
    for path in sorted(SHADERS.iterdir()):
        if path.suffix != ".hlsl":
            yield compile_glsl(path.read_text(), path.suffix[1:], "vulkan1.1")


def hlsl(compiler: str | None, flags: str) -> Iterator[bytes]:
    """`flags` ends in the one that names the output, and may hold {profile} and {stage}."""
    for path in sorted(SHADERS.glob("*.hlsl")) if compiler else []:
        profile, stage = STAGES[path.suffixes[0][1:]]
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "out.spv")
            output_of(compiler, path, *flags.format(profile=profile, stage=stage).split(), output)
            yield output.read_bytes()


def find_slangc() -> str | None:
    package = importlib.util.find_spec("slangtorch")
    folders = (
        [str(Path(folder, "bin")) for folder in package.submodule_search_locations or []] if package else []
    )
    return (
        os.environ.get("SLANGC")
        or shutil.which("slangc")
        or shutil.which("slangc", path=os.pathsep.join(folders))
    )


def row(name: str, modules: Iterator[bytes]) -> list[str]:
    sizes = []
    for module in modules:
        peer = execute(program("spirv-opt"), *FLAGS, "-", "-o", "-", input=module)
        if peer.returncode == 0:  # It crashes on one of the corpus.
            sizes.append((len(module), len(legalize(module, *FLAGS, env=None)), len(peer.stdout)))
    if not sizes:
        return [name, "skipped: not on hand", "", "", "", ""]
    before, ours, theirs = map(sum, zip(*sizes))
    return [
        name,
        str(len(sizes)),
        size(before),
        size(ours),
        size(theirs),
        verdict(ours / theirs, at_most=0.95),
    ]


def measure() -> None:
    dxc = os.environ.get("DXC") or shutil.which("dxc")
    table(
        ["set", "modules", "input", "spv-legalize", "spirv-opt", "ours over theirs"],
        [
            row("corpus", corpus()),
            row("glslang", glslang()),
            row("DXC -O0", hlsl(dxc, "-spirv -O0 -fspv-target-env=vulkan1.1 -T {profile} -Fo")),
            row("Slang -O0", hlsl(find_slangc(), "-O0 -target spirv -entry main -stage {stage} -o")),
        ],
    )
