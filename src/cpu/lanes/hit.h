/* Turns the triangles that a packet of rays met into gn_hits. */
#ifndef GN_CPU_LANES_HIT_H
#define GN_CPU_LANES_HIT_H

#include "cpu/contact.h"

/* Rays in the local frame, and the nearest triangle of each: one with no placement is a miss. */
typedef struct gn_met {
    _Alignas(64) double origin[3][GN_GROUP];
    double direction[3][GN_GROUP];
    gn_triangle_ref triangles[GN_GROUP];
} gn_met;

GN_INLINE void gn_met_set_ray(gn_met *met, int lane, gn_ray ray)
{
    for (int axis = 0; axis < 3; axis++) {
        met->origin[axis][lane] = gn_vec3_get(ray.origin, axis);
        met->direction[axis][lane] = gn_vec3_get(ray.direction, axis);
    }
}

/* Writes the hits of the lanes in `wanted`, in rows of four that lie `row_length` hits apart. */
#define gn_hits_describe GN_TIERED(gn_hits_describe)
void gn_hits_describe(const gn_world *world, const gn_met *met, gn_bits wanted, gn_hit *hits,
                      size_t row_length);

/* Surfaces that coincide are ranked by their place in the world, not by which was met first. */
GN_INLINE bool gn_triangle_precedes(gn_triangle_ref a, gn_triangle_ref b)
{
    if (!b.placement || a.placement != b.placement)
        return !b.placement || a.placement < b.placement;
    return gn_leaf_first(a.leaf) + a.member < gn_leaf_first(b.leaf) + b.member;
}

#endif
