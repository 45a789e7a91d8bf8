"""Marks for pytest, which the examples and benchmarks that use the rest of the harness do not need."""

import pytest

from .translator import SPIRV_CROSS

needs_spirv_cross = pytest.mark.skipif(not SPIRV_CROSS, reason="spirv-cross is not installed")
