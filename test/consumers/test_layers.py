"""CI repeats every test under Vulkan's validation layers. That counts only if their complaints fail a test."""

import numpy as np
import pytest

from harness import Buffer, DeviceError, compile_glsl, device, run
from harness.config import SETTINGS


@pytest.fixture
def layers(monkeypatch):
    if SETTINGS["validation-layer"].endswith("NOTFOUND"):
        pytest.skip("the validation layers are not installed")
    device().close()
    monkeypatch.setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
    yield
    device().close()


def test_a_complaint_of_the_layers_is_a_failure(layers):
    module = compile_glsl("#version 460\nlayout(binding = 0) buffer B { uint n; };\nvoid main() { n++; }")
    assert run(module, {0: np.zeros(1, np.uint32)})[0] == 1
    with pytest.raises(DeviceError, match="VUID-VkComputePipelineCreateInfo-layout"):
        run(module, {0: Buffer(np.zeros(4, np.uint32), uniform=True)})
