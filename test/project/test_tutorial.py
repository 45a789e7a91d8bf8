"""The commands of docs/tutorial.md print what the page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT, execute, program

EXAMPLE = ROOT / "examples" / "tutorial"
PAGE = (ROOT / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


def commands():
    """Each command, what it prints, and its exit status: 0, unless `echo $?` follows it."""
    steps = "".join(blocks("console"))
    for command, printed, status in re.findall(r"\$ (.*)\n((?:[^$].*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", steps):
        yield command, printed, int(status or 0)


def matches(shown, printed):
    """Blanks do not count, and `...` stands for any text."""
    pattern = ".*".join(re.escape("".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(pattern, "".join(printed.split()))


def test_the_page_shows_the_example():
    assert blocks("hlsl") == [(EXAMPLE / "blend.hlsl").read_text()]


def test_the_commands_print_what_is_shown(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "tutorial")
    tools = [program(name) for name in ("glslang", "spirv-val", "spirv-dis")]
    path = [BUILD, *(Path(tool).parent for tool in (sys.executable, *tools)), os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(map(str, path)), "PYTHONPATH": str(ROOT / "test")}
    steps = list(commands())
    assert len(steps) == len(re.findall(r"(?m)^\$ (?!echo \$\?)", PAGE)) > 0
    for command, shown, status in steps:
        done = execute("sh", "-c", command, cwd=folder, env=environment, stderr=subprocess.STDOUT)
        assert matches(shown, done.stdout.decode()), f"{command} printed:\n{done.stdout.decode()}"
        assert done.returncode == status, command
    assert not (folder / "out.spv").exists()
    assert (folder / "small.spv").stat().st_size < 0.6 * (folder / "legal.spv").stat().st_size
