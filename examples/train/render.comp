// Follows network.glsl. Inference in f16, for one pixel.
layout(binding = 0) readonly buffer Weights { uint weights[]; };
layout(binding = 1) writeonly buffer Picture { vec4 picture[]; };

#define Hidden coopvecNV<float16_t, WIDTH>
const int F16 = gl_ComponentTypeFloat16NV;
const int LAYOUT = gl_CooperativeVectorMatrixLayoutInferencingOptimalNV;

#define FORWARD(y, x, layer, rows) \
    coopVecMatMulAddNV(y, x, F16, weights, matrix_at[layer], F16, weights, bias_at[layer], F16, rows, WIDTH, LAYOUT, false, 0)

void main()
{
    uint pixel = gl_GlobalInvocationID.x;
    Hidden h1, h2;
    coopvecNV<float16_t, 3> colour;
    FORWARD(h1, Hidden(features(pixel)), 0, WIDTH);
    FORWARD(h2, max(h1, Hidden(0)), 1, WIDTH);
    FORWARD(colour, max(h2, Hidden(0)), 2, 3);
    picture[pixel] = vec4(colour[0], colour[1], colour[2], 1);
}
