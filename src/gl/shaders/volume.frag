/* The depth test of a stencil pass. It is done here, in floats, because a volume reaches from the
 * eye to infinity, and the receivers may be anywhere between. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/layout.h"

layout(location = 0) in float scaled_nearness;

layout(binding = UNIT_DEPTHS) uniform sampler2D receivers;
layout(location = 4) uniform int counted; /* a COUNT_ */
layout(location = 5) uniform bool is_perspective;

void main()
{
    float nearness = is_perspective ? gl_FragCoord.w : scaled_nearness;
    /* Snapping moves a face by a share of its slope. It is put farther from the eye than that, so
     * that it hides no receiver that lies on it. */
    nearness -= fwidth(nearness) / 256.0;
    if (counted != COUNT_ALL && (nearness > texelFetch(receivers, ivec2(gl_FragCoord.xy), 0).x) !=
                                    (counted == COUNT_IN_FRONT))
        discard;
}
