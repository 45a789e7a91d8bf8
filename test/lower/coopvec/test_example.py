"""A short run of examples/train."""

import os
import sys

from harness import ROOT, output_of


def test_training_fits_the_picture(tmp_path):
    script = ROOT / "examples" / "train" / "train.py"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "test")}
    output_of(sys.executable, script, "--steps=50", "--out-dir", tmp_path, env=environment)
    assert float((tmp_path / "psnr.txt").read_text().split()[0]) > 20  # The mean colour gives 14.7 dB.
    assert (tmp_path / "trained.png").read_bytes().startswith(b"\x89PNG")
