/* What a packet of rays has met, and how that becomes gn_hits. */
#ifndef GN_CPU_LANES_HIT_H
#define GN_CPU_LANES_HIT_H

#include "cpu/lanes/probe.h"
#include "device/contact.h"

/* The nearest surface of each ray. */
typedef struct gn_finds {
    _Alignas(64) uint32_t placement[GN_GROUP]; /* its index, or GN_NONE for a miss */
    uint32_t leaf[GN_GROUP], member[GN_GROUP]; /* for a kind that is probed, `member` is the item */
    gn_group point[3], normal[3], u, v; /* for such a kind only, in its shape's coordinates */
} gn_finds;

GN_INLINE void gn_finds_clear(gn_finds *found)
{
    memset(found, 0xff, offsetof(gn_finds, point));
}

GN_INLINE void gn_set_where(uint32_t *values, lane_mask mask, uint32_t value)
{
    lanes chosen =
        lanes_select(mask, (lanes)((int_lanes){0} + (int32_t)value), (lanes)int_lanes_load(values));
    memcpy(values, &chosen, sizeof chosen);
}

/* One with no placement is a miss. */
GN_INLINE gn_triangle_ref gn_finds_triangle(const gn_finds *found, const gn_world *world, int lane)
{
    if (found->placement[lane] == GN_NONE)
        return (gn_triangle_ref){0};
    return (gn_triangle_ref){&world->placements[found->placement[lane]], found->leaf[lane],
                             (int)found->member[lane]};
}

/* Takes what a probe of `placement` found for some of its `rays`. */
#define gn_finds_take GN_TIERED(gn_finds_take)
void gn_finds_take(gn_finds *found, const gn_world *world, const gn_placement *placement,
                   const gn_probe *probe, gn_bits rays);

/* In the local frame. */
typedef struct gn_exact_rays {
    _Alignas(64) double origin[3][GN_GROUP];
    double direction[3][GN_GROUP];
} gn_exact_rays;

GN_INLINE void gn_exact_rays_set(gn_exact_rays *rays, int lane, gn_ray ray)
{
    for (int axis = 0; axis < 3; axis++) {
        rays->origin[axis][lane] = gn_vec3_get(ray.origin, axis);
        rays->direction[axis][lane] = gn_vec3_get(ray.direction, axis);
    }
}

/* Writes the hits of the lanes in `wanted`, in rows of four that lie `row_length` hits apart. */
#define gn_hits_describe GN_TIERED(gn_hits_describe)
void gn_hits_describe(const gn_world *world, const gn_exact_rays *rays, const gn_finds *found,
                      gn_bits wanted, gn_hit *hits, size_t row_length);

/* Surfaces that coincide are ranked by their place in the world, not by which was met first. */
GN_INLINE bool gn_triangle_precedes(gn_triangle_ref a, gn_triangle_ref b)
{
    if (!b.placement || a.placement != b.placement)
        return !b.placement || a.placement < b.placement;
    return gn_leaf_first(a.leaf) + a.member < gn_leaf_first(b.leaf) + b.member;
}

#endif
