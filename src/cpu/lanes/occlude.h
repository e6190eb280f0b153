/* Whether triangles block shadow rays. */
#ifndef GN_CPU_LANES_OCCLUDE_H
#define GN_CPU_LANES_OCCLUDE_H

#include "cpu/lanes/tile.h"
#include "cpu/lanes/triangle.h"

typedef struct gn_shadow_rays {
    gn_lines lines;
    lanes reach; /* along z */
    float sign;  /* of z */
} gn_shadow_rays;

typedef struct gn_verdict {
    gn_bits blocked;  /* for sure */
    gn_bits doubtful; /* left to the half-open rule, the alpha test and gn_contact_side */
} gn_verdict;

/* How near either end of a ray a crossing is doubtful. Its z is uncertain by the rounding of the
 * corners, magnified for a sliver or at a grazing angle. All cutouts are doubtful. */
GN_INLINE void gn_leaf_doubts(const gn_query *query, const gn_leaf *leaf, gn_group *doubts)
{
    float range = leaf->placement->shape->alpha_map ? INFINITY : gn_contact_range(query);
    GN_EACH_PART (part) {
        gn_triangles t = gn_leaf_part(leaf, part);
        lanes size = lanes_max(lanes3_magnitude(lanes3_sub(t.corners[1], t.corners[0])),
                               lanes3_magnitude(lanes3_sub(t.corners[2], t.corners[0])));
        lanes_store(doubts->at + part, size * 0x1p-9f + range);
    }
}

/* Judges one part's lanes. */
GN_INLINE gn_verdict gn_triangles_block(gn_triangles triangles, gn_shadow_rays rays, lanes doubt,
                                        int part)
{
    gn_crossing c = gn_triangles_cross(triangles, rays.lines);
    lanes area = lanes_abs(c.area), zero = {0};
    lanes rise = lanes_flip_sign(c.rise, lanes_flip_sign(c.area, lanes_splat(rays.sign)));
    lanes clearance = lanes_min(rays.reach * area - rise, rise); /* from the nearer end */
    gn_bits maybe = mask_to_bits(lanes_at_most(zero, lanes_min(c.inset, clearance)), part);
    gn_bits sure =
        mask_to_bits(lanes_less(zero, lanes_min(c.inset, clearance - doubt * area)), part);
    return (gn_verdict){sure, maybe & ~sure};
}

/* The ray of a tile's receiver toward the light's centre. */
GN_INLINE gn_shadow_ray gn_tile_ray(const gn_tile *tile, int packet, int lane)
{
    const gn_emitter *emitter = tile->query->emitter;
    gn_shadow_ray ray;
    for (int i = 0; i < 3; i++) {
        ray.origin[i] = tile->position[packet][i].at[lane];
        ray.normal[i] = tile->normal[packet][i].at[lane];
        ray.direction[i] = emitter->centre[i] - (emitter->is_distant ? 0 : ray.origin[i]);
    }
    return ray;
}

/* Judges a leaf's `members` against one ray, which is in every lane. */
GN_INLINE gn_verdict gn_leaf_blocks(const gn_leaf *leaf, const gn_group *doubts, gn_bits members,
                                    gn_shadow_rays ray)
{
    gn_verdict all = {0, 0};
    GN_EACH_PART (part) {
        if (!part_has_any(members, part))
            continue;
        gn_verdict some =
            gn_triangles_block(gn_leaf_part(leaf, part), ray, lanes_load(doubts->at + part), part);
        all = (gn_verdict){all.blocked | some.blocked, all.doubtful | some.doubtful};
    }
    return (gn_verdict){all.blocked & members, all.doubtful & members};
}

#endif
