#version 450
// A cube of twelve triangles, as it is written for Vulkan.
layout(push_constant) uniform Push { mat4 model; };
layout(binding = 0) uniform Camera { mat4 projection; };
layout(location = 0) out Surface { vec3 normal; vec2 uv; } surface;

const vec2 corners[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

void main() {
    int face = gl_VertexIndex / 6;
    vec3 normal = vec3(equal(ivec3(face / 2), ivec3(0, 1, 2))) * (face % 2 == 0 ? 1 : -1);
    vec2 uv = corners[gl_VertexIndex % 6];
    vec3 position = normal + (2 * uv.x - 1) * normal.yzx + (2 * uv.y - 1) * cross(normal, normal.yzx);
    surface.normal = mat3(model) * normal;
    surface.uv = uv;
    gl_Position = projection * model * vec4(position, 1);
}
