#include "base/convex.h"

#include <string.h>

static gn_vec3 crossing(gn_vec3 inside, double above, gn_vec3 outside, double below)
{
    return gn_vec3_step(inside, gn_vec3_sub(outside, inside), above / (above - below));
}

void gn_convex_clip(gn_convex *polygon, gn_vec3 normal, double offset)
{
    size_t count = polygon->count, highest = 0, inside = 0;
    double heights[GN_COUNT(polygon->corners)];
    for (size_t i = 0; i < count; i++) {
        heights[i] = gn_vec3_dot(normal, polygon->corners[i]) + offset;
        highest = heights[i] > heights[highest] ? i : highest;
        inside += heights[i] >= 0;
    }
    if (inside == 0)
        polygon->count = 0;
    if (inside == 0 || inside == count)
        return;

    /* Rounding can leave several runs of corners inside. The one round the highest is kept. */
    size_t at = highest, outer;
    while (heights[outer = (at + count - 1) % count] >= 0)
        at = outer;
    gn_vec3 old[GN_COUNT(polygon->corners)], *next = polygon->corners;
    memcpy(old, polygon->corners, count * sizeof *old);
    *next++ = crossing(old[at], heights[at], old[outer], heights[outer]);
    for (*next++ = old[at]; heights[outer = (at + 1) % count] >= 0; at = outer)
        *next++ = old[outer];
    *next++ = crossing(old[at], heights[at], old[outer], heights[outer]);
    polygon->count = (size_t)(next - polygon->corners);
}

bool gn_convex_orient(gn_convex *polygon, gn_vec3 normal)
{
    gn_vec3 *p = polygon->corners;
    double area = 0;
    for (size_t i = 2; i < polygon->count; i++)
        area += gn_vec3_dot(normal,
                            gn_vec3_cross(gn_vec3_sub(p[i - 1], p[0]), gn_vec3_sub(p[i], p[0])));
    for (size_t i = 0; area < 0 && i < polygon->count / 2; i++) {
        gn_vec3 corner = p[i];
        p[i] = p[polygon->count - 1 - i];
        p[polygon->count - 1 - i] = corner;
    }
    return area != 0 && isfinite(area);
}
