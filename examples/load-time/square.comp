#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_NV_cooperative_vector : require

layout(buffer_reference) buffer Values { float at[]; };
layout(push_constant) uniform Push { Values values; };

void main()
{
    coopvecNV<float, 8> v;
    coopVecLoadNV(v, values.at, 0);
    coopVecStoreNV(v * v, values.at, 0);
}
