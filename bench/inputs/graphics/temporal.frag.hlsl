// Temporal anti-aliasing with a clipped history.
[[vk::binding(0)]] cbuffer Settings { float2 texel; float2 jitter; float feedback; uint is_first_frame; };
[[vk::binding(1)]] Texture2D<float4> current;
[[vk::binding(2)]] Texture2D<float4> history;
[[vk::binding(3)]] Texture2D<float4> motion;
[[vk::binding(4)]] SamplerState bilinear;

struct Moments {
    float3 sum, squares;
    float count;
};

void add(inout Moments m, float3 c) { m.sum += c; m.squares += c * c; m.count += 1; }
float3 to_ycocg(float3 c) { return float3(dot(c, float3(0.25, 0.5, 0.25)), 0.5 * (c.r - c.b), dot(c, float3(-0.25, 0.5, -0.25))); }
float3 to_rgb(float3 c) { return float3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }
float3 fetch(Texture2D<float4> image, float2 uv) { return to_ycocg(image.SampleLevel(bilinear, uv, 0).rgb); }

float3 clip_to_box(float3 c, float3 middle, float3 extent)
{
    float3 units = abs((c - middle) / max(extent, 1e-4));
    float most = max(units.x, max(units.y, units.z));
    if (most > 1)
        return middle + (c - middle) / most;
    return c;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float3 now = fetch(current, uv - jitter);
    float2 before = uv - motion.SampleLevel(bilinear, uv, 0).xy;
    if (is_first_frame != 0 || any(before != saturate(before)))
        return float4(to_rgb(now), 1);
    Moments m = (Moments)0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            add(m, fetch(current, uv + float2(x, y) * texel));
    float3 mean = m.sum / m.count;
    float3 old = clip_to_box(fetch(history, before), mean, sqrt(abs(m.squares / m.count - mean * mean)));
    float a = (1 - feedback) / (1 + now.x), b = feedback / (1 + old.x);
    return float4(to_rgb((now * a + old * b) / (a + b)), 1);
}
