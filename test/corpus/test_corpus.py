"""Modules that are already valid must stay so, and must not be touched without need."""

import re
from pathlib import Path

import pytest

from harness import BUILD, SPV_LEGALIZE, execute, is_valid, legalize, output_of, program, validate
from harness.corpus import LIBCLC, corpus_folder
from harness.tools import check_rules

OLDEST_VULKAN = {
    "spv1.0": "vulkan1.0",
    "spv1.1": "vulkan1.1",
    "spv1.2": "vulkan1.1",
    "spv1.3": "vulkan1.1",
    "spv1.4": "vulkan1.1spv1.4",
    "spv1.5": "vulkan1.2",
    "spv1.6": "vulkan1.3",
}


@pytest.fixture(scope="module")
def corpus():
    return corpus_folder() or pytest.skip("../shared/corpus is missing")


@pytest.fixture(scope="module", params=OLDEST_VULKAN)
def folder(request, corpus):
    return corpus / request.param


@pytest.fixture(scope="module")
def vulkan_faults(folder):
    return invalid(folder, OLDEST_VULKAN[folder.name])


@pytest.fixture(params=LIBCLC, ids=lambda path: path.stem)
def libclc(request):
    return request.param.read_bytes() if request.param.exists() else pytest.skip("libclc-15 is not installed")


def modules(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*.spv"))}


def batch(folder, out, *flags):
    output_of(SPV_LEGALIZE, *flags, "--out-dir", out, folder)
    assert modules(out).keys() == modules(folder).keys()
    return out


def differing(before, after):
    changed = modules(after)
    return [name for name, module in modules(before).items() if changed[name] != module]


def invalid(folder, env):
    done = execute(program("spirv-val"), "--target-env", env, ".", cwd=folder)
    faults = {
        str(Path(name)): fault for name, fault in re.findall(r"(?m)^error: (.*?\.spv):(.*)", done.stderr)
    }
    assert done.returncode == bool(faults), done.stderr
    return faults


def check_validity(out, folder, vulkan_faults):
    """spirv-val judges, not our own call of it. Vulkan's rules include all those of plain SPIR-V."""
    faults = invalid(out, OLDEST_VULKAN[folder.name])
    assert {name: fault for name, fault in faults.items() if name not in vulkan_faults} == {}
    assert [name for name in faults if not is_valid((out / name).read_bytes(), folder.name)] == []
    for name in differing(folder, out):
        try:
            check_rules((folder / name).read_bytes(), (out / name).read_bytes())
        except AssertionError as error:
            raise AssertionError(f"{name}: {error}") from None


def test_the_corpus_is_whole(corpus):
    assert sum(len(modules(corpus / name)) for name in OLDEST_VULKAN) == 1478


def test_reading_and_writing_gives_the_same_bytes(folder, tmp_path):
    assert differing(folder, batch(folder, tmp_path, "--passes=none", "--skip-validation")) == []


def test_default_passes_keep_validity_and_settle(folder, vulkan_faults, tmp_path):
    once = batch(folder, tmp_path / "once")
    check_validity(once, folder, vulkan_faults)
    assert differing(once, batch(once, tmp_path / "twice", "--skip-validation")) == []


def test_optimizing_keeps_validity(folder, vulkan_faults, tmp_path):
    check_validity(batch(folder, tmp_path, "-O", "--skip-validation"), folder, vulkan_faults)


def test_libclc_comes_back_byte_for_byte(libclc):
    same = legalize(libclc, "--passes=none", "--skip-validation", env=None) == libclc
    assert same


def test_libclc_stays_valid_and_settles(libclc):
    once = legalize(libclc, "--skip-validation", env=None)
    validate(once, "spv1.6")
    settled = legalize(once, "--skip-validation", env=None) == once
    assert settled


def test_libclc_stays_valid_when_optimized(libclc):
    validate(legalize(libclc, "-O", "--skip-validation", env=None), "spv1.6")


def test_operand_kinds_agree_with_spirv_tools(corpus):
    paths = [*sorted(corpus.rglob("*.spv")), *(path for path in LIBCLC if path.exists())]
    assert f"{len(paths)} modules" in output_of(BUILD / "test" / "operand-kinds", *paths).decode()
