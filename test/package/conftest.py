"""The product as its users get it: cloned, packed, installed, and built into projects of their own."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, execute, output_of, program
from harness.config import SETTINGS


def prefix_of(package):
    return re.sub(r"(.*)/(lib|lib64|share)/.*", r"\1", SETTINGS[f"{package}_DIR"])


@pytest.fixture(scope="session", autouse=True)
def not_sanitized():
    if SETTINGS["sanitize"]:
        pytest.skip("packages are made without sanitizers")


@pytest.fixture(scope="session")
def dependencies():
    """An environment in which CMake finds what this build found."""
    return {**os.environ, "CMAKE_PREFIX_PATH": f"{prefix_of('SPIRV-Tools')}:{prefix_of('SPIRV-Headers')}"}


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository that holds the working tree, changes that are not yet committed too."""
    listed = execute("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    if listed.returncode != 0:
        pytest.skip("this is not a git checkout")
    origin = tmp_path_factory.mktemp("origin")
    for name in listed.stdout.decode().split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "--initial-branch=main"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        output_of("git", *command, cwd=origin)
    return origin.as_uri()


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of `cmake --install`, moved afterwards to a path with a space."""
    folder = tmp_path_factory.mktemp("install")
    output_of(program("cmake"), "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def user(installed):
    """An environment with the installed package, the shader tools and Vulkan."""
    tools = [str(installed / "bin"), *(str(Path(program(name)).parent) for name in ("spirv-val", "glslang"))]
    return {
        **os.environ,
        "PATH": ":".join([*tools, os.environ["PATH"]]),
        "CMAKE_PREFIX_PATH": f"{installed}:{Path(SETTINGS['vulkan-loader']).parents[1]}",
    }


@pytest.fixture
def example(tmp_path):
    return lambda name: Path(shutil.copytree(ROOT / "examples" / name, tmp_path / f"my {name}"))
