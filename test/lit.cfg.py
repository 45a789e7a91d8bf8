# ruff: noqa: F821
import os
import sys

here = os.path.dirname(__file__)
sys.path.insert(0, here)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from harness import BUILD  # noqa: E402
from harness.lit_format import CaseFormat  # noqa: E402

config.name = "spv-legalize"
config.suffixes = [".spvasm"]
config.test_format = CaseFormat()
config.test_source_root = here
config.test_exec_root = str(BUILD / "test" / "lit")
