"""No value is read across a marker that --lifetime=insert adds."""

import re
import sys

import pytest

from harness import ROOT, assemble, compile_glsl, disassemble, legalize

sys.path.append(str(ROOT / "test" / "opt"))
from programs import random_program  # noqa: E402
from test_random_programs import results, with_aliased_bindings  # noqa: E402


def with_markers_that_clobber(module):
    """A driver ignores markers and stores of OpUndef alike, so make each a store of zeros."""
    marked = legalize(module, "--lifetime=insert", "--skip-validation")
    assert "OpLifetimeStop" in disassemble(marked)
    stores = disassemble(legalize(marked, "--lifetime=undef"))
    return assemble(re.sub(r"= OpUndef\b", "= OpConstantNull", stores))


@pytest.mark.parametrize("seed", range(6))
def test_results_survive(seed):
    module = with_aliased_bindings(compile_glsl(random_program(seed)))
    assert results(with_markers_that_clobber(module), seed) == results(module, seed)
