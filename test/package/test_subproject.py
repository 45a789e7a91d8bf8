"""The project inside another's build. That build uses Clang, so it also shows what the output depends on."""

import os
import shutil

import pytest
from projects import SAMPLE, build, configure, legalized_by, write_project

from harness import ROOT, SPV_LEGALIZE, compile_glsl, execute, legalize
from harness.corpus import corpus_folder


@pytest.fixture(scope="module")
def parent(tmp_path_factory, git_url, dependencies):
    if not shutil.which("clang"):
        pytest.skip("clang is not installed")
    folder = tmp_path_factory.mktemp("parent")
    body = f"""
        include(FetchContent)
        FetchContent_Declare(spv-legalize GIT_REPOSITORY {git_url} GIT_TAG main)
        FetchContent_MakeAvailable(spv-legalize) # Which calls add_subdirectory.
        add_executable(app app.c)
        target_link_libraries(app spv-legalize::library)
        spv_legalize(shaders INPUTS "{SAMPLE}" OUTPUT_DIR legal)"""
    write_project(folder, "C", body)
    configure(folder, dependencies, "-DCMAKE_C_COMPILER=clang", "-DSPV_LEGALIZE_WERROR=ON")
    build(folder, dependencies)
    return folder / "build"


def test_library_and_build_step_work_in_a_parent(parent):
    expected = legalize(SAMPLE.read_bytes(), env=None)
    assert legalized_by(parent / "app") == expected
    assert (parent / "legal" / SAMPLE.name).read_bytes() == expected


def test_the_parent_keeps_its_own_settings(parent):
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (parent / "CMakeCache.txt").read_text()
    assert not list(parent.glob("**/CTestTestfile.cmake"))
    assert not list(parent.glob("**/CPackConfig.cmake"))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Every case of ours, the benchmarks' shaders, and some of the corpus. Text is taken whatever its name."""
    folder = tmp_path_factory.mktemp("inputs")
    corpus = corpus_folder()
    paths = sorted((ROOT / "test" / "spv").rglob("*.spvasm")) + sorted((ROOT / "bench").rglob("*.spv"))
    for number, path in enumerate(paths + (sorted(corpus.rglob("*.spv"))[::4] if corpus else [])):
        shutil.copy(path, folder / f"{number}-{path.stem}.spv")
    for source in sorted((ROOT / "bench").rglob("*.coopvec.comp")):
        (folder / f"{source.stem}.spv").write_bytes(compile_glsl(source.read_text()))
    return folder


@pytest.mark.parametrize("flags", [[], ["-O"]], ids=["plain", "optimized"])
def test_output_is_the_same_across_compilers_threads_paths_and_runs(parent, inputs, tmp_path, flags):
    def outputs(tool, threads, folder, out, **environment):
        command = [tool, "--skip-validation", *flags, "-j", threads, "--out-dir", tmp_path / out, folder]
        done = execute(*command, env={**os.environ, **environment})
        assert done.returncode in (0, 1), done.stderr  # Some cases are there to be refused.
        return {path.name: path.read_bytes() for path in (tmp_path / out).iterdir()}

    first = outputs(SPV_LEGALIZE, 1, inputs, "first")
    assert len(first) > len(list(inputs.iterdir())) / 2
    elsewhere = shutil.copytree(inputs, tmp_path / "a different, longer path")
    with_clang = parent / "_deps" / "spv-legalize-build" / "spv-legalize"
    for other in (
        outputs(SPV_LEGALIZE, 5, elsewhere, "second", MALLOC_PERTURB_="165", LC_ALL="C.UTF-8", TZ="UTC-9"),
        outputs(with_clang, 2, inputs, "third"),
    ):
        assert [name for name in first.keys() | other.keys() if first.get(name) != other.get(name)] == []
