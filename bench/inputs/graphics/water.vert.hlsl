// Instanced patches of water, moved by a sum of waves.
struct Wave { float2 direction; float steepness; float length; };
struct Input { float3 position : POSITION; float2 uv : TEXCOORD0; uint instance : SV_InstanceID; };
struct Output { float4 clip : SV_Position; float3 world : TEXCOORD0; float3 normal : TEXCOORD1; float4 uv : TEXCOORD2; float foam : TEXCOORD3; };

[[vk::binding(0)]] cbuffer Water { float4x4 view_projection; Wave waves[3]; float time; float3 eye; };
[[vk::binding(1)]] StructuredBuffer<float4> patches;

float3 displace(Wave wave, float3 p, inout float3 tangent, inout float3 binormal)
{
    float k = 2 * 3.14159265 / wave.length;
    float2 d = normalize(wave.direction);
    float s, c;
    sincos(k * (dot(d, p.xz) - sqrt(9.8 / k) * time), s, c);
    tangent += wave.steepness * d.x * float3(-d.x * s, c, -d.y * s);
    binormal += wave.steepness * d.y * float3(-d.x * s, c, -d.y * s);
    return wave.steepness / k * float3(d.x * c, s, d.y * c);
}

float2 scroll(float2 uv, float scale, float2 speed) { return uv * scale + speed * time; }

Output main(Input input)
{
    Output output = (Output)0;
    float4 patch = patches[input.instance];
    float3 rest = input.position * patch.w + patch.xyz, p = rest;
    float3 tangent = float3(1, 0, 0), binormal = float3(0, 0, 1);
    float nearness = saturate(1 - distance(eye, rest) / 500);
    if (nearness > 0) {
        p += nearness * displace(waves[0], rest, tangent, binormal);
        p += nearness * displace(waves[1], rest, tangent, binormal);
        p += nearness * displace(waves[2], rest, tangent, binormal);
    }
    output.world = p;
    output.normal = normalize(cross(binormal, tangent));
    output.uv.xy = scroll(input.uv, 1, float2(0.02, 0.01));
    output.uv.zw = scroll(input.uv, 4, float2(-0.03, 0.02));
    output.foam = saturate(p.y - rest.y);
    output.clip = mul(view_projection, float4(p, 1));
    return output;
}
