"""With --through-layer, each test that runs a `Shader` runs it unlowered, under our Vulkan layer."""

import pytest
import shaders


@pytest.fixture(scope="session", autouse=True)
def through_layer(request):
    shaders.Shader.through_layer = request.config.getoption("through_layer")


def pytest_addoption(parser):
    parser.addoption("--through-layer", action="store_true", help=__doc__)
