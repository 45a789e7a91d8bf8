import pytest
from kernel_tools import Device

from harness import program


@pytest.fixture(scope="session")
def device():
    if not program("opencl-python"):
        pytest.skip("needs PoCL")
    with Device() as opened:
        yield opened
