/* Used only for an alpha test, or where a perspective's depth would lose its small values on the
 * way through a clip space that starts at -1. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/pool.glsl"

#ifdef WRITES_DEPTH
layout(location = 0) in vec2 depth_and_w;
#endif
#ifdef CUTOUTS
layout(location = 1) in vec2 uv;
layout(location = 2) flat in int alpha_map;
#endif

void main()
{
#ifdef CUTOUTS
    if (!passes_alpha_test(alpha_map, uv))
        discard;
#endif
#ifdef WRITES_DEPTH
    gl_FragDepth = depth_and_w.x / depth_and_w.y;
#endif
}
