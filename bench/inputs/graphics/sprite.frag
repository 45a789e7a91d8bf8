#version 450
// Text and rounded panels.
layout(binding = 0) uniform sampler2D atlas;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 2) flat in vec4 panel;
layout(location = 0) out vec4 colour;

float coverage(float d) { return clamp(0.5 - d / fwidth(d), 0.0, 1.0); }

void main()
{
    vec3 field = texture(atlas, uv).rgb;
    float glyph = 0.5 - max(min(field.r, field.g), min(max(field.r, field.g), field.b));
    float edge = length(max(abs(uv) - panel.xy + panel.z, 0.0)) - panel.z;
    vec4 c = tint;
    c.a *= coverage(panel.w > 0.0 ? edge : glyph);
    c.rgb *= c.a;
    colour = c;
}
