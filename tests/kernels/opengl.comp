#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "every_kernel.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2DArray depths;
layout(binding = 1) uniform sampler2DArray pyramid;
layout(binding = 2) uniform sampler2DArray layers;
layout(std140, binding = 3) uniform settings {
    gn_map_frame frame;
    gn_filtering filtering;
};
layout(std430, binding = 4) buffer receivers {
    vec4 pairs[]; /* a position and its noise, then a normal and room for V */
};

void main()
{
    uint i = 2u * gl_GlobalInvocationID.x;
    pairs[i + 1u].w = every_kernel(frame, filtering, depths, pyramid, layers, pairs[i].xyz,
                                   pairs[i + 1u].xyz, pairs[i].w);
}
