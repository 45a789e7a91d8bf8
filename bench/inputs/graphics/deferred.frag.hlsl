// Lights a G-buffer from a tile's list of lights, with fog.
struct Light { float3 position; float range; float3 colour; uint kind; float3 direction; float cone; };
struct Pixel { float3 position; float3 normal; float3 albedo; float gloss; float metal; };

[[vk::binding(0)]] cbuffer Frame { float4x4 to_world; float4x4 to_shadow; float3 eye; uint tiles_across; float4 fog; };
[[vk::binding(1)]] Texture2D<float4> albedo_map;
[[vk::binding(2)]] Texture2D<float4> normal_map;
[[vk::binding(3)]] Texture2D<float> depth_map;
[[vk::binding(4)]] Texture2D<float> shadow_map;
[[vk::binding(5)]] SamplerComparisonState shadow_sampler;
[[vk::binding(6)]] StructuredBuffer<Light> lights;
[[vk::binding(7)]] ByteAddressBuffer tile_lists;

static const float2 DISC[4] = { float2(-0.9, -0.4), float2(0.9, -0.8), float2(-0.1, 0.9), float2(0.3, 0.3) };
static float3 total;

float3 project(float4x4 m, float3 p)
{
    float4 q = mul(m, float4(p, 1));
    return q.xyz / q.w;
}

Pixel read_pixel(int2 at, float2 uv)
{
    float4 a = albedo_map.Load(int3(at, 0)), n = normal_map.Load(int3(at, 0));
    Pixel p = (Pixel)0;
    p.position = project(to_world, float3(uv * 2 - 1, depth_map.Load(int3(at, 0))));
    p.normal = normalize(n.xyz * 2 - 1);
    p.albedo = a.rgb;
    p.gloss = exp2(10 * n.w + 1);
    p.metal = a.a;
    return p;
}

float shadow(float3 position)
{
    float3 p = project(to_shadow, position);
    if (any(abs(p.xy) > 1))
        return 1;
    float sum = 0;
    [unroll] for (int i = 0; i < 4; i++)
        sum += shadow_map.SampleCmpLevelZero(shadow_sampler, p.xy * 0.5 + 0.5 + DISC[i] / 2048, p.z);
    return sum / 4;
}

void add_light(Pixel p, float3 to_light, float3 colour)
{
    float3 h = normalize(to_light + normalize(eye - p.position));
    float3 f0 = lerp(0.04, p.albedo, p.metal);
    float3 f = f0 + (1 - f0) * pow(1 - saturate(dot(h, to_light)), 5);
    float3 specular = f * (p.gloss + 8) / 8 * pow(saturate(dot(p.normal, h)), p.gloss);
    total += (p.albedo * (1 - p.metal) + specular) * colour * saturate(dot(p.normal, to_light));
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target
{
    Pixel p = read_pixel(int2(position.xy), uv);
    uint2 tile = uint2(position.xy) / 16;
    uint list = (tile.y * tiles_across + tile.x) * 256;
    total = p.albedo * 0.03;
    for (uint i = 0; i < tile_lists.Load(list); i++) {
        Light light = lights[tile_lists.Load(list + 4 + 4 * i)];
        float3 offset = light.position - p.position;
        float fade = saturate(1 - length(offset) / light.range);
        switch (light.kind) {
        case 0:
            add_light(p, -light.direction, light.colour * shadow(p.position));
            break;
        case 1:
            fade *= smoothstep(light.cone, 1, dot(normalize(-offset), light.direction));
            add_light(p, normalize(offset), light.colour * fade);
            break;
        default:
            add_light(p, normalize(offset), light.colour * fade * fade);
            break;
        }
    }
    return float4(lerp(fog.rgb, total, exp(-fog.a * distance(eye, p.position))), 1);
}
