// Follows network.glsl. Each invocation adds the gradient of one random pixel's squared error.
layout(binding = 0) readonly buffer Weights { float weights[]; };
layout(binding = 1) buffer Gradients { float gradients[]; };
layout(binding = 2) readonly buffer Picture { vec4 picture[]; };

#define Hidden coopvecNV<float, WIDTH>
const int F32 = gl_ComponentTypeFloat32NV;
const int LAYOUT = gl_CooperativeVectorMatrixLayoutTrainingOptimalNV;

#define FORWARD(y, x, layer, rows) \
    coopVecMatMulAddNV(y, x, F32, weights, matrix_at[layer], F32, weights, bias_at[layer], F32, rows, WIDTH, LAYOUT, false, 0)
#define BACKWARD(dx, dy, layer, rows) \
    coopVecMatMulNV(dx, dy, F32, weights, matrix_at[layer], F32, WIDTH, rows, LAYOUT, true, 0)
#define ACCUMULATE(dy, x, layer) \
    coopVecOuterProductAccumulateNV(dy, x, gradients, matrix_at[layer], 0, LAYOUT, F32); \
    coopVecReduceSumAccumulateNV(dy, gradients, bias_at[layer])

uint hash(uint n)
{
    n = (n ^ n >> 15) * 2654435761u;
    n = (n ^ n >> 13) * 2654435761u;
    return n ^ n >> 16;
}

Hidden relu_slope(Hidden h)
{
    return min(h * 1e30, Hidden(1));
}

void main()
{
    uint pixel = hash(step * gl_NumWorkGroups.x * 64 + gl_GlobalInvocationID.x) % (SIDE * SIDE);
    Hidden x = features(pixel), h1, h2, d1, d2;
    coopvecNV<float, 3> colour;
    FORWARD(h1, x, 0, WIDTH);
    h1 = max(h1, Hidden(0));
    FORWARD(h2, h1, 1, WIDTH);
    h2 = max(h2, Hidden(0));
    FORWARD(colour, h2, 2, 3);

    vec4 wanted = picture[pixel];
    coopvecNV<float, 3> error = colour - coopvecNV<float, 3>(wanted.r, wanted.g, wanted.b);
    ACCUMULATE(error, h2, 2);
    BACKWARD(d2, error, 2, 3);
    d2 *= relu_slope(h2);
    ACCUMULATE(d2, h1, 1);
    BACKWARD(d1, d2, 1, WIDTH);
    d1 *= relu_slope(h1);
    ACCUMULATE(d1, x, 0);
}
