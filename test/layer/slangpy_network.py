"""Evaluates a small network with Slang's CoopVec, and checks it against numpy. It knows nothing of the layer."""

import numpy as np
import slangpy as spy

SOURCE = """
ByteAddressBuffer weights, biases, inputs;
RWByteAddressBuffer outputs;

CoopVec<half, 16> layer(CoopVec<half, 16> x, int index)
{
    return coopVecMatMulAdd<half, 16>(x, CoopVecComponentType.Float16, weights, 512 * index, CoopVecComponentType.Float16,
        biases, 32 * index, CoopVecComponentType.Float16, CoopVecMatrixLayout.InferencingOptimal, false, 0);
}

[shader("compute")] [numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    let hidden = max(layer(coopVecLoad<16, half>(inputs, 32 * id), 0), CoopVec<half, 16>(0));
    layer(hidden, 1).store(outputs, 32 * id);
}
"""

device = spy.Device(type=spy.DeviceType.vulkan)
assert spy.Feature.cooperative_vector in device.features


def buffer(array):
    usage = spy.BufferUsage.shader_resource | spy.BufferUsage.unordered_access
    return device.create_buffer(data=array.view(np.uint8).reshape(-1), usage=usage)


rng = np.random.default_rng(0)
weights, biases, inputs = (
    rng.integers(-2, 3, shape).astype(np.float16) for shape in ((2, 16, 16), (2, 16), (32, 16))
)
laid_out = np.zeros_like(weights)
for matrix, place in zip(weights, laid_out):
    device.convert_coop_vec_matrix(place, matrix, dst_layout=spy.CoopVecMatrixLayout.inferencing_optimal)

module = device.load_module_from_source("network", SOURCE)
kernel = device.create_compute_kernel(device.link_program([module], [module.entry_point("main")]))
outputs = buffer(np.zeros_like(inputs))
resources = {
    "weights": buffer(laid_out),
    "biases": buffer(biases),
    "inputs": buffer(inputs),
    "outputs": outputs,
}
kernel.dispatch(thread_count=[32, 1, 1], vars=resources)

expected = np.maximum(inputs @ weights[0].T + biases[0], 0) @ weights[1].T + biases[1]
np.testing.assert_array_equal(outputs.to_numpy().view(np.float16).reshape(32, 16), expected)
print("The network's values are right.")
