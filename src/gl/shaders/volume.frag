/* The depth test of a counting pass. It is done here, in floats, because a volume reaches from the
 * eye to infinity, and the receivers may be anywhere between. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/layout.h"

layout(location = 0) in vec2 nearness_and_w;

layout(binding = UNIT_DEPTHS) uniform sampler2D receivers;
layout(location = 4) uniform int counted; /* a COUNT_ */
layout(location = 6) uniform vec2 entry_and_exit;

layout(location = 0) out float count;

void main()
{
    float nearness = nearness_and_w.x / nearness_and_w.y; /* llvmpipe misplaces gl_FragCoord.w */
    /* Snapping moves a face by a share of its slope. It is put farther from the eye than that, so
     * that it hides no receiver that lies on it. */
    nearness -= fwidth(nearness) / 256.0;
    if (counted != COUNT_ALL && (nearness > texelFetch(receivers, ivec2(gl_FragCoord.xy), 0).x) !=
                                    (counted == COUNT_IN_FRONT))
        discard;
    count = gl_FrontFacing ? entry_and_exit.x : entry_and_exit.y;
}
