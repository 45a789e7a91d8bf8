"""Output of the real Slang compiler, from its makers' slangtorch package."""

import importlib.util
import stat
from pathlib import Path

import numpy as np
import pytest
from matrices import ROW, TRAINING, as_bytes, lay_out
from shaders import lower

from harness import disassemble, output_of, run


@pytest.fixture(scope="module")
def slangc():
    package = importlib.util.find_spec("slangtorch")  # Importing it would need PyTorch.
    if not package:
        pytest.skip("slangtorch is not installed")
    path = Path(package.origin).parent / "bin" / "slangc"
    if not path.stat().st_mode & stat.S_IXUSR:
        path.chmod(0o755)
    return path


@pytest.mark.parametrize("flags", [[], ["-g2"]])
def test_a_network_and_its_gradients(slangc, flags, tmp_path):
    # The package lacks the library for Slang's own call to spirv-opt, hence -O0.
    source = Path(__file__).with_name("network.slang")
    output_of(slangc, source, "-target", "spirv", "-O0", *flags, "-o", tmp_path / "network.spv")
    lowered = lower((tmp_path / "network.spv").read_bytes())
    assert ("DebugLocalVariable" in disassemble(lowered)) == bool(flags)

    rng = np.random.default_rng(0)
    x, w1, w2, b1, b2 = (rng.integers(-3, 4, shape).astype("f2") for shape in [(4, 6), (9, 6), (5, 9), 9, 5])
    weights = np.zeros(576, np.uint8)
    for at, data in [
        (0, lay_out(w1, TRAINING)),
        (256, lay_out(w2, TRAINING)),
        (512, as_bytes(b1)),
        (544, as_bytes(b2)),
    ]:
        weights[at : at + len(data)] = data
    got = run(
        lowered, {0: lay_out(x, ROW, 16), 1: weights, 2: np.zeros((4, 8), "f4"), 3: np.zeros(544, np.uint8)}
    )

    hidden = np.maximum(x.astype("f4") @ w1.T + b1, 0)
    y = hidden @ w2.T + b2 + np.eye(4, 5, dtype="f4")
    np.testing.assert_array_equal(got[2], np.pad(y[[1, 0, 3, 2]], ((0, 0), (0, 3))))
    np.testing.assert_array_equal(got[3][:384], lay_out(y.T @ hidden, TRAINING))
    np.testing.assert_array_equal(got[3][512:].view("f2")[:9], (np.clip(y, -1, 1) @ w2).sum(0))
