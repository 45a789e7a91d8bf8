#version 450
// Displaces a patch of terrain by a height map.
layout(quads, fractional_odd_spacing, cw) in;
layout(binding = 0) uniform Terrain { mat4 view_projection; vec4 water_plane; float height, texel; };
layout(binding = 1) uniform sampler2D heights;
layout(location = 0) in vec2 corner_uv[];
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;

float height_at(vec2 p) { return textureLod(heights, p, 0.0).r * height; }

void main()
{
    vec2 t = gl_TessCoord.xy;
    uv = mix(mix(corner_uv[0], corner_uv[1], t.x), mix(corner_uv[3], corner_uv[2], t.x), t.y);
    vec4 p = mix(mix(gl_in[0].gl_Position, gl_in[1].gl_Position, t.x), mix(gl_in[3].gl_Position, gl_in[2].gl_Position, t.x), t.y);
    p.y += height_at(uv);
    normal.x = height_at(uv - vec2(texel, 0.0)) - height_at(uv + vec2(texel, 0.0));
    normal.y = 2.0 * texel;
    normal.z = height_at(uv - vec2(0.0, texel)) - height_at(uv + vec2(0.0, texel));
    normal = normalize(normal);
    gl_ClipDistance[0] = dot(p, water_plane);
    gl_Position = view_projection * p;
}
