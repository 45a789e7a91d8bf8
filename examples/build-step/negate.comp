#version 460
#extension GL_NV_cooperative_vector : require

layout(binding = 0) buffer Values { float values[]; };

void main()
{
    coopvecNV<float, 8> v;
    coopVecLoadNV(v, values, 0);
    coopVecStoreNV(-v, values, 0);
}
