#version 450
layout(push_constant) uniform Push { layout(offset = 64) vec3 to_light; float ambient; };
layout(binding = 1) uniform sampler2D albedo;
layout(location = 0) in Surface { vec3 normal; vec2 uv; } surface;
layout(location = 0) out vec4 color;

void main() {
    float light = ambient + max(dot(normalize(surface.normal), to_light), 0);
    color = vec4(texture(albedo, surface.uv).rgb * light, 1);
    if (!gl_FrontFacing)
        discard;
}
