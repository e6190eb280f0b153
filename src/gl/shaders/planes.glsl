/* Planar shadows: which plane a receiver lies in, and whether a polygon's projection covers it. The
 * rules are those of cpu/lanes/polygons/planes.c. */
#ifndef PLANES_GLSL
#define PLANES_GLSL

#include "gl/shaders/triangle.glsl"

#ifdef PLANAR

struct plane {
    vec4 height; /* positive on the light's side */
    float thickness, lowest, highest;
    bool hides_eye;
};

/* gn_gl_planes in gl/trace.c */
layout(std140, binding = BLOCK_PASS) uniform planes_block {
    vec4 leeway; /* least, per size, per distance and per square distance */
    int plane_count;
    plane planes[MOST_PLANES];
};

/* -1 if it lies in none. */
int plane_of(receiver r)
{
    float away = magnitude_of(r.position - eye);
    float reach =
        leeway.x + leeway.y * magnitude_of(r.position) + away * (leeway.z + away * leeway.w);
    for (int i = 0; i < plane_count; i++) {
        plane p = planes[i];
        if (abs(dot(p.height, vec4(r.position, 1.0))) <= min(p.thickness + reach, p.highest) &&
            (is_bare(r) || abs(dot(p.height.xyz, r.normal)) >= 0.7))
            return i;
    }
    return -1;
}

/* Says whether a receiver needs the polygons, and otherwise gives it its term. */
bool enter_plane(receiver r, out int chosen)
{
    chosen = plane_of(r);
    if (chosen >= 0 && !(is_bare(r) && planes[chosen].hides_eye))
        return true;
    add_term(r, float(chosen < 0));
    return false;
}

/* The polygon is clipped by its interpolated height, between the plane and the light. */
int meet_projection(ray shadow, triangle t, int chosen, int face)
{
    crossing c = cross_triangle(shadow, t);
    if (c.inset < 0.0 || c.area == 0.0)
        return MISSED;
    plane p = planes[chosen];
    vec3 up = turn(p.height.xyz, face);
    float height = dot(c.weights, up * mat3(t.a, t.b, t.c) + p.height.w) / c.area;
    return int(height > max(p.lowest, dot(up, shadow.origin) + p.height.w) && height < p.highest);
}

#endif
#endif
