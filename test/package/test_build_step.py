"""spv_legalize(), and the rules for Make and Meson."""

import re
import shutil

import numpy as np
import pytest
from projects import SAMPLE, build, configure, write_project

from harness import ToolError, output_of, run

GENERATORS = [name for name, tool in [("Ninja", "ninja"), ("Unix Makefiles", "make")] if shutil.which(tool)]


def check_results(square, negate):
    values = np.arange(8, dtype=np.float32)
    assert np.array_equal(run(square.read_bytes(), {0: values})[0], values * values)
    assert np.array_equal(run(negate.read_bytes(), {0: values})[0], -values)


def remade(folder, user):
    return sorted(re.findall(r"Legalizing (\S+)", build(folder, user)))


def make_newer(path, than):
    """File times advance in ticks, and a file touched in the tick that built its output looks unchanged."""
    built = max(file.stat().st_mtime_ns for file in than.rglob("*"))
    while path.stat().st_mtime_ns <= built:
        path.touch()


@pytest.mark.parametrize("generator", GENERATORS)
def test_reruns_only_what_changed(example, user, installed, generator):
    folder = example("build-step")
    configure(folder, user, "-G", generator)
    assert remade(folder, user) == ["negate.spv", "square.spv"]
    build(folder, user, "--target", "check")
    check_results(folder / "build/legal/square.spv", folder / "build/legal/negate.spv")
    assert remade(folder, user) == []

    make_newer(folder / "negate.comp", than=folder / "build")
    assert remade(folder, user) == ["negate.spv"]
    make_newer(installed / "bin" / "spv-legalize", than=folder / "build")
    assert remade(folder, user) == ["negate.spv", "square.spv"]
    lists = folder / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace(" -O)", " --strip-debug)"))
    assert remade(folder, user) == ["negate.spv", "square.spv"]


def test_a_bad_input_fails_every_build_with_our_diagnostic(tmp_path, user):
    write_project(tmp_path, "NONE", "find_package(spv-legalize)\nspv_legalize(s INPUTS a.spv OUTPUT_DIR out)")
    shutil.copy(SAMPLE, tmp_path / "a.spv")
    configure(tmp_path, user)
    assert remade(tmp_path, user) == ["a.spv"]
    (tmp_path / "a.spv").write_bytes((tmp_path / "build/out/a.spv").read_bytes()[:-6])
    for _ in range(2):
        with pytest.raises(ToolError, match=r"a\.spv: error: "):
            build(tmp_path, user)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("INPUTS a/x.spv b/x.spv OUTPUT_DIR out", "two inputs"),
        ("INPUTS out/x.spv OUTPUT_DIR out", "own output"),
        ("INPUTS x.spv", "usage"),
    ],
)
def test_wrong_calls_fail_to_configure(tmp_path, user, arguments, complaint):
    write_project(tmp_path, "NONE", f"find_package(spv-legalize)\nspv_legalize(s {arguments})")
    with pytest.raises(ToolError, match=complaint.replace(" ", r"\s+")):
        configure(tmp_path, user)


@pytest.mark.parametrize(
    ("commands", "out"),
    [([["make"]], "."), ([["meson", "setup", "out"], ["meson", "compile", "-C", "out"]], "out")],
    ids=["make", "meson"],
)
def test_other_build_systems(example, user, commands, out):
    if not shutil.which(commands[0][0], path=user["PATH"]):
        pytest.skip(f"{commands[0][0]} is not installed")
    folder = example("build-step")
    for command in commands:
        output_of(*command, cwd=folder, env=user)
    check_results(folder / out / "square.legal.spv", folder / out / "negate.legal.spv")
