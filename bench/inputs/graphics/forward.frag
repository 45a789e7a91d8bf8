#version 450
// Forward shading: a metallic-roughness surface under point, spot and shadowed sun light.
struct Light { vec4 position_range; vec4 direction_cone; vec3 colour; int kind; };
struct Surface { vec3 position, normal, view, diffuse, f0; float roughness, occlusion; };

layout(binding = 0) uniform Frame { mat4 sun_matrices[4]; vec4 splits; vec3 eye; int light_count; vec3 sun; float exposure; } frame;
layout(binding = 1) readonly buffer Lights { Light lights[]; };
layout(binding = 2) uniform sampler2D base_map;
layout(binding = 3) uniform sampler2D normal_map;
layout(binding = 4) uniform sampler2D packed_map;
layout(binding = 5) uniform sampler2DArrayShadow shadow_map;
layout(binding = 6) uniform samplerCube sky_map;
layout(push_constant) uniform Material { vec4 tint; float metallic, roughness, cutoff; uint flags; } material;
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec2 in_uv;
layout(location = 0) out vec4 out_colour;

const float PI = 3.14159265;
const bool SHOW_CASCADES = false;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
bool has_flag(uint bit) { return (material.flags & (1u << bit)) != 0u; }
vec3 to_linear(vec3 c) { return pow(c, vec3(2.2)); }
vec3 fresnel(vec3 f0, float cosine) { return f0 + (1.0 - f0) * pow(1.0 - cosine, 5.0); }

float distribution(float n_h, float alpha) { return square(alpha) / (PI * square(square(n_h) * (square(alpha) - 1.0) + 1.0)); }

float masking(float cosine, float roughness)
{
    float k = square(roughness + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

vec3 reflected(Surface s, vec3 to_light)
{
    float n_l = saturate(dot(s.normal, to_light));
    if (n_l <= 0.0)
        return vec3(0.0);
    vec3 h = normalize(to_light + s.view);
    float n_v = max(dot(s.normal, s.view), 1e-4);
    vec3 f = fresnel(s.f0, saturate(dot(h, s.view)));
    float g = masking(n_l, s.roughness) * masking(n_v, s.roughness);
    vec3 specular = f * g * distribution(saturate(dot(s.normal, h)), square(s.roughness)) / (4.0 * n_l * n_v);
    return ((1.0 - f) * s.diffuse / PI + specular) * n_l;
}

float falloff(Light light, vec3 offset)
{
    float d = length(offset);
    float amount = square(saturate(1.0 - square(d / light.position_range.w))) / (d * d + 0.01);
    if (light.kind == 1)
        amount *= smoothstep(light.direction_cone.w, 1.0, dot(-offset / d, light.direction_cone.xyz));
    return amount;
}

int cascade_of(float depth)
{
    for (int i = 0; i < 3; i++)
        if (depth < frame.splits[i])
            return i;
    return 3;
}

float sun_shadow(vec3 position, int cascade)
{
    vec4 p = frame.sun_matrices[cascade] * vec4(position, 1.0);
    p.xyz /= p.w;
    p.xy = p.xy * 0.5 + 0.5;
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0).xy);
    float sum = 0.0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += texture(shadow_map, vec4(p.xy + vec2(x, y) * texel, cascade, p.z));
    return sum / 9.0;
}

vec3 shading_normal()
{
    vec3 n = normalize(in_normal);
    if (!has_flag(0u))
        return n;
    vec3 t = normalize(in_tangent.xyz);
    return normalize(mat3(t, cross(n, t) * in_tangent.w, n) * (texture(normal_map, in_uv).xyz * 2.0 - 1.0));
}

void main()
{
    vec4 base = texture(base_map, in_uv) * material.tint;
    if (has_flag(1u) && base.a < material.cutoff)
        discard;
    vec3 maps = texture(packed_map, in_uv).rgb;
    float metallic = maps.b * material.metallic;
    Surface s;
    s.position = in_position;
    s.normal = gl_FrontFacing ? shading_normal() : -shading_normal();
    s.view = normalize(frame.eye - in_position);
    s.diffuse = to_linear(base.rgb) * (1.0 - metallic);
    s.f0 = mix(vec3(0.04), to_linear(base.rgb), metallic);
    s.roughness = clamp(maps.g * material.roughness, 0.05, 1.0);
    s.occlusion = maps.r;

    int cascade = cascade_of(distance(frame.eye, in_position));
    vec3 colour = reflected(s, frame.sun) * sun_shadow(s.position, cascade);
    for (int i = 0; i < frame.light_count; i++) {
        Light light = lights[i];
        vec3 offset = light.position_range.xyz - s.position;
        float amount = falloff(light, offset);
        if (amount <= 0.0)
            continue;
        colour += reflected(s, normalize(offset)) * light.colour * amount;
    }
    vec3 sky = textureLod(sky_map, reflect(-s.view, s.normal), s.roughness * 8.0).rgb;
    colour += sky * fresnel(s.f0, saturate(dot(s.normal, s.view))) * s.occlusion;
    if (SHOW_CASCADES)
        colour[cascade % 3] += 0.2;
    out_colour = vec4(colour * frame.exposure, base.a);
}
