// A network from a position to a colour: 32 Fourier features, two hidden layers of 32 with ReLU, and RGB.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require

layout(local_size_x = 64) in;

const int WIDTH = 32;
layout(constant_id = 0) const uint SIDE = 128;

// Byte offsets of each layer's matrix and bias.
layout(push_constant) uniform Push {
    uint matrix_at[3];
    uint bias_at[3];
    uint step;
    float rate;
};

// Waves whose directions turn by the golden angle, at rising frequencies.
coopvecNV<float, WIDTH> features(uint pixel)
{
    vec2 position = (vec2(pixel % SIDE, pixel / SIDE) + 0.5) / SIDE;
    coopvecNV<float, WIDTH> x;
    for (int i = 0; i < WIDTH / 2; i++) {
        float phase = dot(position, vec2(cos(2.4 * i), sin(2.4 * i))) * 2.0 * pow(1.23, i);
        x[2 * i] = sin(phase);
        x[2 * i + 1] = cos(phase);
    }
    return x;
}
