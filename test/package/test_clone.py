"""A fresh clone: the README's commands, the scripts' set-up, and the archive that outlives it."""

import os
import re
import shutil
from pathlib import Path

from projects import SAMPLE, build, configure, legalized_by, write_project

from harness import ROOT, execute, legalize, output_of, program, validate
from harness.config import SETTINGS

# The first two have been done by then, and the others are too slow, or are what is running this test.
NOT_RUN = ("git clone ", "cd ", "scripts/test", "scripts/bench", "scripts/python")


def readme_commands():
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text())
    return [line for block in blocks for line in block.replace("\\\n", "").splitlines() if line.strip()]


def clone(url, folder):
    output_of("git", "clone", "--quiet", url, folder)
    return folder


def test_readme_commands_then_the_archive(git_url, dependencies, tmp_path):
    checkout = clone(git_url, tmp_path / "a clone")
    # Where this checkout installed its own dependencies, the clone must manage to as well.
    env = os.environ if Path(SETTINGS["SPIRV-Tools_DIR"]).is_relative_to(ROOT / ".deps") else dependencies
    quick = 'set(CMAKE_C_FLAGS_RELEASE -O0 CACHE STRING "")\nset(SPV_LEGALIZE_LTO OFF CACHE BOOL "")'
    (tmp_path / "quick.cmake").write_text(quick)
    env = {**env, "CMAKE_TOOLCHAIN_FILE": str(tmp_path / "quick.cmake")}
    commands = readme_commands()
    assert any(command.startswith("scripts/test") for command in commands)
    for command in commands:
        for script in re.findall(r"\bscripts/\w+", command):
            assert os.access(checkout / script, os.X_OK)
        if not command.startswith(NOT_RUN):
            output_of("bash", "-o", "pipefail", "-c", command, cwd=checkout, env=env, timeout=900)
    validate((checkout / "out.spv").read_bytes(), "vulkan1.1")
    assert not (checkout / ".deps" / "test").exists()

    # Once built it says nothing, leaves the pipes to the tool, and works from anywhere.
    expected = legalize(SAMPLE.read_bytes(), env=None)
    again = execute(checkout / "scripts/run", "-", "-o", "-", input=SAMPLE.read_bytes(), cwd="/", env=env)
    assert (again.returncode, again.stdout, again.stderr) == (0, expected, "")

    output_of(program("cpack"), "-G", "TGZ", "-B", tmp_path / "packed", cwd=checkout / "build", env=env)
    shutil.rmtree(checkout)
    (archive,) = (tmp_path / "packed").glob("*.tar.gz")
    output_of("tar", "-xf", archive, "--one-top-level=unpacked", cwd=tmp_path)
    (top,) = (tmp_path / "unpacked").iterdir()
    check_archive(top, tmp_path / "user", expected)


def check_archive(top, project, expected):
    for tool in ("spv-legalize", "spv-coopvec-matrix"):
        libraries = re.findall(r"=> (.*) \(", output_of("ldd", top / "bin" / tool).decode())
        assert [path for path in libraries if not path.startswith((str(top), "/lib", "/usr/lib"))] == []
    assert output_of(top / "bin/spv-legalize", SAMPLE, "-o", "-", env={}) == expected

    body = "find_package(spv-legalize REQUIRED)\nadd_executable(app app.c)\n"
    write_project(project, "C", body + "target_link_libraries(app spv-legalize::library)")
    env = {"PATH": os.environ["PATH"]}
    configure(project, env, f"-DCMAKE_PREFIX_PATH={top}")
    build(project, env)
    assert legalized_by(project / "build/app", env={}) == expected


def test_without_dependencies_or_conda_it_says_what_to_install(git_url, tmp_path):
    checkout = clone(git_url, tmp_path / "clone")
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "realpath", "dirname", "getconf", "flock"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    done = execute(checkout / "scripts/run", "--version", env={"PATH": tmp_path / "bin"})
    assert done.returncode == 1
    assert re.search(r"(?s)Install a C11 compiler.*micromamba", done.stderr)
