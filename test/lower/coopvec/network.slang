// A two-layer network and one step of its training, on each kind of buffer that Slang offers.
[[vk::binding(0)]] StructuredBuffer<half> inputs;
[[vk::binding(1)]] ByteAddressBuffer weights;
[[vk::binding(2)]] RWByteAddressBuffer results;
[[vk::binding(3)]] RWByteAddressBuffer gradients;

static const CoopVecComponentType Half = CoopVecComponentType::Float16;

groupshared float exchange[4 * 8];

struct Layer<let M : int, let K : int>
{
    ByteAddressBuffer storage;
    uint matrixAt, biasAt;

    CoopVec<half, M> forward(CoopVec<half, K> x)
    {
        return coopVecMatMulAdd<half, M, K>(x, Half, storage, matrixAt, Half, storage, biasAt, Half,
                                            CoopVecMatrixLayout::TrainingOptimal, false, 0);
    }

    CoopVec<half, K> backward(CoopVec<half, M> error)
    {
        return coopVecMatMul<half, K, M>(error, Half, storage, matrixAt, Half,
                                         CoopVecMatrixLayout::TrainingOptimal, true, 0);
    }
};

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Layer<9, 6> first = { weights, 0, 512 };
    Layer<5, 9> second = { weights, 256, 544 };

    let x = coopVecLoad<6>(inputs, id.x * 16);
    let hidden = max(first.forward(x), CoopVec<half, 9>(0.0h));
    var y = second.forward(hidden);
    y[id.x] += 1.0h;

    CoopVec<float, 5> wide;
    wide.copyFrom(y);
    wide.store(exchange, id.x * 32);
    GroupMemoryBarrierWithGroupSync();
    coopVecLoadGroupshared<5>(exchange, (id.x ^ 1) * 32).store(results, id.x * 32);

    coopVecOuterProductAccumulate(y, hidden, gradients, 0, 0, CoopVecMatrixLayout::TrainingOptimal,
                                  CoopVecComponentType::Float32);
    coopVecReduceSumAccumulate(second.backward(clamp(y, CoopVec<half, 5>(-1.0h), CoopVec<half, 5>(1.0h))),
                               gradients, 512);
}
