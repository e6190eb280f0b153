#version 300 es
#extension GL_GOOGLE_include_directive : require
precision highp float;
precision highp int;
#include "every_kernel.glsl"

uniform highp sampler2DArray depths, pyramid, layers;
uniform gn_map_frame frame;
uniform gn_filtering filtering;
in vec3 position, normal;
out float visibility;

void main()
{
    visibility = every_kernel(frame, filtering, depths, pyramid, layers, position, normal,
                              fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))));
}
