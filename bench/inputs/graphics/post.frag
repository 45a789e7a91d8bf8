#version 450
// Edge smoothing, bloom, tone mapping and grain, at the precision of a phone.
precision mediump float;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;
layout(binding = 2) uniform Settings { highp vec2 texel; float strength, vignette; int curve; highp uint frame; };
layout(location = 0) in highp vec2 uv;
layout(location = 0) out vec4 colour;

const float WEIGHTS[5] = float[](0.227, 0.195, 0.122, 0.054, 0.016);

float luma(vec3 c) { return dot(c, vec3(0.299, 0.587, 0.114)); }
vec3 tap(highp vec2 offset) { return textureLod(scene, uv + offset * texel, 0.0).rgb; }

vec3 smoothed()
{
    vec3 middle = tap(vec2(0.0));
    float corners[4];
    corners[0] = luma(tap(vec2(-1.0, -1.0)));
    corners[1] = luma(tap(vec2(1.0, -1.0)));
    corners[2] = luma(tap(vec2(-1.0, 1.0)));
    corners[3] = luma(tap(vec2(1.0, 1.0)));
    float low = min(min(corners[0], corners[1]), min(corners[2], corners[3]));
    float high = max(max(corners[0], corners[1]), max(corners[2], corners[3]));
    if (high - low < max(1.0 / 32.0, high / 8.0))
        return middle;
    vec2 along;
    along.x = corners[2] + corners[3] - corners[0] - corners[1];
    along.y = corners[0] + corners[2] - corners[1] - corners[3];
    along = clamp(along / (min(abs(along.x), abs(along.y)) + 1.0 / 128.0), -8.0, 8.0);
    vec3 near = 0.5 * (tap(along * (1.0 / 3.0 - 0.5)) + tap(along * (2.0 / 3.0 - 0.5)));
    vec3 far = 0.5 * near + 0.25 * (tap(along * -0.5) + tap(along * 0.5));
    return luma(far) < low || luma(far) > high ? near : far;
}

vec3 filmic(vec3 x) { return (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 0.02 / 0.3; }

vec3 tone_map(vec3 c)
{
    switch (curve) {
    case 0: return c / (1.0 + c);
    case 1: return filmic(2.0 * c) / filmic(vec3(11.2));
    case 2: return 1.0 - exp(-c);
    default: return clamp(c, 0.0, 1.0);
    }
}

float encode(float x) { return x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1.0 / 2.4) - 0.055; }

highp uint scramble(highp uint x)
{
    x ^= x >> 16;
    x *= 0x9e3779b1u;
    return x ^ x >> 15;
}

void main()
{
    vec3 glow = texture(bloom, uv).rgb * WEIGHTS[0];
    for (int i = 1; i < 5; i++) {
        glow += texture(bloom, uv + vec2(0.0, texel.y * float(i))).rgb * WEIGHTS[i];
        glow += texture(bloom, uv - vec2(0.0, texel.y * float(i))).rgb * WEIGHTS[i];
    }
    vec3 c = tone_map(smoothed() + glow * strength);
    c *= 1.0 - vignette * dot(uv - 0.5, uv - 0.5);
    highp uvec2 pixel = uvec2(gl_FragCoord.xy);
    c += (float(scramble(pixel.x + scramble(pixel.y + scramble(frame))) & 255u) / 255.0 - 0.5) / 255.0;
    colour.r = encode(c.r);
    colour.g = encode(c.g);
    colour.b = encode(c.b);
    colour.a = 1.0;
}
