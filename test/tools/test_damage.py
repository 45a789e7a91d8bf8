"""Damaged modules and failing allocations end in a valid output or a message. docs/limits.md has the long runs."""

import pytest
from modules import pass_tests

from harness import BUILD, ROOT, execute, output_of, program, spv_legalize

MUTANTS = 2000


@pytest.fixture(scope="module")
def mutants(tmp_path_factory):
    texts, seeds, folder = (tmp_path_factory.mktemp(name) for name in ("texts", "seeds", "mutants"))
    for path, env in pass_tests():
        (texts / env).mkdir(exist_ok=True)
        (texts / env / f"{path.parent.name}-{path.stem}.spv").symlink_to(path)
    for env in texts.iterdir():  # Some are there to be refused.
        spv_legalize(
            "--passes=none", "--skip-validation", f"--target-env={env.name}", "--out-dir", seeds, env
        )
    modules = sorted(seeds.iterdir())
    output_of(BUILD / "fuzz" / "damage", MUTANTS // len(modules) + 1, folder, *modules)
    return folder


@pytest.mark.parametrize("flags", [[], ["-O"]], ids=["default", "optimized"])
def test_damaged_modules(flags, mutants, tmp_path):
    done = spv_legalize("-j1", *flags, "--out-dir", tmp_path, mutants)
    written, total = len(list(tmp_path.iterdir())), len(list(mutants.iterdir()))
    assert done.returncode == 1 and "Sanitizer" not in done.stderr, done.stderr[-4000:]
    assert written + done.stderr.count(".spv: error: ") == total
    assert written > total // 5, "too few mutants reach the passes"
    ours = [each for each in done.stderr.split(str(mutants)) if "the input is valid" in each]
    assert not ours
    output_of(program("spirv-val"), tmp_path)


AS_TEXT = [case for case in pass_tests() if "; binary:" not in case[0].read_text()]
CASES = [(ROOT / "examples" / "choose-buffer.spvasm", "vulkan1.1"), *AS_TEXT[::25]]


@pytest.mark.parametrize("path, env", CASES, ids=[path.stem for path, _ in CASES])
def test_each_allocation_fails_in_turn(path, env):
    options = [f"target-env={env}", "optimize", "assembly", "print-after=image", "allow=DotProduct"]
    done = execute(BUILD / "fuzz" / "out-of-memory", path, *options)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 5
