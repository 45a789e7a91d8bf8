struct Layer {
    Texture2D<float> image;
    float weight;
};

[[vk::binding(0)]] Texture2D<float> Day;
[[vk::binding(1)]] Texture2D<float> Night;
[[vk::binding(2)]] RWStructuredBuffer<float> Out;

float shade(Layer layer, uint x)
{
    return layer.image.Load(int3(x, 0, 0)) * layer.weight;
}

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Layer layer;
    if (id.x < 2) {
        layer.image = Day;
        layer.weight = 1.0;
    } else {
        layer.image = Night;
        layer.weight = 0.5;
    }
    Out[id.x] = shade(layer, id.x);
}
