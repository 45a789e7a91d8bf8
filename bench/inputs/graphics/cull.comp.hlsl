// Culls instances against the frustum and a depth pyramid, and packs the draws that are left.
struct Instance { float4 sphere; uint first_index; uint index_count; uint levels; uint padding; };
struct Draw { uint index_count; uint instance_count; uint first_index; int vertex_offset; uint first_instance; };

[[vk::binding(0)]] cbuffer View { float4x4 view; float4 planes[6]; float2 focal; float2 pyramid_size; uint count; float near; };
[[vk::binding(1)]] StructuredBuffer<Instance> instances;
[[vk::binding(2)]] RWStructuredBuffer<Draw> draws;
[[vk::binding(3)]] RWStructuredBuffer<uint> draw_count;
[[vk::binding(4)]] Texture2D<float> pyramid;
[[vk::binding(5)]] SamplerState farthest;

groupshared uint kept, base;

bool in_frustum(float4 sphere)
{
    for (uint i = 0; i < 6; i++)
        if (dot(planes[i], float4(sphere.xyz, 1)) < -sphere.w)
            return false;
    return true;
}

bool screen_box(float4 sphere, out float4 box, out float depth)
{
    float3 c = mul(view, float4(sphere.xyz, 1)).xyz;
    box = 0;
    depth = 0;
    if (c.z < sphere.w + near)
        return false;
    box.xy = (c.xy - sphere.w) * focal / c.z;
    box.zw = (c.xy + sphere.w) * focal / c.z;
    box = box * 0.5 + 0.5;
    depth = near / (c.z - sphere.w);
    return true;
}

bool is_visible(float4 sphere)
{
    if (!in_frustum(sphere))
        return false;
    float4 box;
    float depth;
    if (!screen_box(sphere, box, depth))
        return true;
    float2 size = (box.zw - box.xy) * pyramid_size;
    return depth > pyramid.SampleLevel(farthest, (box.xy + box.zw) / 2, floor(log2(max(size.x, size.y))));
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    if (lane == 0)
        kept = 0;
    GroupMemoryBarrierWithGroupSync();
    Instance instance = instances[min(id.x, count - 1)];
    bool is_kept = id.x < count && is_visible(instance.sphere);
    uint slot = 0;
    if (is_kept)
        InterlockedAdd(kept, 1, slot);
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        InterlockedAdd(draw_count[0], kept, base);
    GroupMemoryBarrierWithGroupSync();
    if (!is_kept)
        return;
    Draw draw;
    draw.index_count = instance.index_count;
    draw.instance_count = 1;
    draw.first_index = instance.first_index;
    draw.vertex_offset = 0;
    draw.first_instance = id.x;
    draws[base + slot] = draw;
}
