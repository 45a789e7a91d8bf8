#version 450
// Morph targets, skinning and wind.
layout(binding = 0) uniform Camera { mat4 view, projection; vec4 wind; float time; } camera;
layout(binding = 1) readonly buffer Joints { mat4 joints[]; };
layout(binding = 2) readonly buffer Morphs { vec4 deltas[]; };
layout(push_constant) uniform Draw { mat4 model; vec4 morph_weights; uint vertex_count; } draw;
layout(constant_id = 0) const bool SKINNED = true;
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 packed_normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in uvec4 joint;
layout(location = 5) in vec4 weight;
layout(location = 0) out Varyings { vec3 position; vec3 normal; vec4 tangent; vec2 uv; } result;

struct Vertex { vec3 position, normal, tangent; };

vec3 unpack_normal(vec2 e)
{
    vec3 n = vec3(e.x, e.y, 1.0 - abs(e.x) - abs(e.y));
    float t = max(-n.z, 0.0);
    n.x += n.x >= 0.0 ? -t : t;
    n.y += n.y >= 0.0 ? -t : t;
    return normalize(n);
}

void transform(inout Vertex v, mat4 m)
{
    v.position = (m * vec4(v.position, 1.0)).xyz;
    v.normal = normalize(mat3(m) * v.normal);
    v.tangent = normalize(mat3(m) * v.tangent);
}

float wave(float x) { return abs(fract(x + 0.5) * 2.0 - 1.0); }

void main()
{
    Vertex v = Vertex(position, unpack_normal(packed_normal), tangent.xyz);
    for (uint i = 0u; i < 4u; i++)
        if (draw.morph_weights[i] != 0.0)
            v.position += deltas[i * draw.vertex_count + uint(gl_VertexIndex)].xyz * draw.morph_weights[i];
    if (SKINNED)
        transform(v, joints[joint.x] * weight.x + joints[joint.y] * weight.y + joints[joint.z] * weight.z + joints[joint.w] * weight.w);
    transform(v, draw.model);
    v.position.xz += camera.wind.xz * (wave(camera.time * 1.9 + v.position.x) + wave(camera.time * 0.7 + v.position.z)) * uv.y;
    result.position = v.position;
    result.normal = v.normal;
    result.tangent = vec4(v.tangent, tangent.w);
    result.uv = uv;
    gl_Position = camera.projection * camera.view * vec4(v.position, 1.0);
}
