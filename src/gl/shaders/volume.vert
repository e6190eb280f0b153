/* The faces of a shadow volume, with no vertex arrays, all turned outward. VARIANT 0 draws the
 * sides, six vertices each. VARIANT 1 draws the near and far caps of a placement's triangles. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/pool.glsl"

layout(location = 0) in ivec3 cutout; /* PLACEMENT_CUTOUT, of this instance */

/* From a point to x, y, nearness and w: where it stands, and where its shadow ends. */
layout(location = 0) uniform mat4 to_near;
layout(location = 1) uniform mat4 to_far;
layout(location = 2) uniform vec4 light; /* w is 0 for a sun */
layout(location = 3) uniform int sides;  /* their address */
layout(location = 5) uniform bool skips_copies;

layout(location = 0) out vec2 nearness_and_w;

#if VARIANT == 0

/* An edge from a to b has the side b, a, a', b'. Bit 0 picks the end, and bit 1 its shadow. */
const int SIDE[6] = int[](1, 0, 2, 1, 2, 3);

vec3 find_vertex(out bool is_far)
{
    int code = SIDE[gl_VertexID % 6];
    is_far = code >= 2;
    vec4 end = floats_at(sides + 2 * (gl_VertexID / 6) + (code & 1));
    is_far = is_far && !(skips_copies && end.w > 0.0); /* which leaves it no area */
    return end.xyz;
}

#else

/* A facing is rounded just as in cpu/lanes/facing.h, from which the sides were made. */
vec3 find_vertex(out bool is_far)
{
    affine m = affine_at(cutout.z);
    int first = tree_of(cutout.z).items + 3 * (gl_VertexID / 6), corner = gl_VertexID % 3;
    vec3 a = place_point(m, floats_at(first).xyz), b = place_point(m, floats_at(first + 1).xyz);
    vec3 c = place_point(m, floats_at(first + 2).xyz);
    precise vec3 normal = (b - a).yzx * (c - a).zxy - (b - a).zxy * (c - a).yzx;
    precise vec3 toward = light.xyz - a * light.w;
    precise float side = normal.x * toward.x + normal.y * toward.y + normal.z * toward.z;
    is_far = gl_VertexID % 6 >= 3;
    if (corner == 0 || side == 0.0)
        return a;
    return (corner == 1) == ((side > 0.0) != is_far) ? b : c;
}

#endif

/* Sides and caps must place a vertex alike. */
invariant gl_Position;

void main()
{
    bool is_far;
    vec3 p = find_vertex(is_far);
    mat4 m = is_far ? to_far : to_near;
    precise vec4 projected = m[0] * p.x + m[1] * p.y + m[2] * p.z + m[3];
    gl_Position = vec4(projected.xy, 0.0, projected.w);
    nearness_and_w = projected.zw;
}
