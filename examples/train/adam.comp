// Follows network.glsl. One step of Adam. A training-optimal matrix may be updated as a flat array.
layout(binding = 0) buffer Weights { float weights[]; };
layout(binding = 1) buffer Gradients { float gradients[]; };
layout(binding = 2) buffer Moments { vec2 moments[]; };

const vec2 DECAY = vec2(0.9, 0.99);

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= weights.length())
        return;
    float gradient = gradients[i];
    gradients[i] = 0;
    moments[i] = mix(vec2(gradient, gradient * gradient), moments[i], DECAY);
    vec2 unbiased = moments[i] / (1 - pow(DECAY, vec2(step + 1)));
    weights[i] -= rate * unbiased.x / (sqrt(unbiased.y) + 1e-8);
}
