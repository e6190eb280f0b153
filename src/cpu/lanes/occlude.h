/* Whether triangles block shadow rays. */
#ifndef GN_CPU_LANES_OCCLUDE_H
#define GN_CPU_LANES_OCCLUDE_H

#include "cpu/lanes/tile.h"
#include "cpu/lanes/triangle.h"

/* Rays stop this share short of a light, which often sits on a wall or a ceiling. */
#define GN_SHORT_OF_LIGHT (1 - 0x1p-16f)

typedef struct gn_shadow_rays {
    gn_lines lines;
    lanes reach; /* along z */
    float sign;  /* of z */
} gn_shadow_rays;

typedef struct gn_verdict {
    gn_bits blocked;  /* for sure */
    gn_bits doubtful; /* ask gn_settle_doubt */
} gn_verdict;

/* Judges the lanes `among`, of the part that starts at `part`. `range` is gn_contact_range. */
GN_INLINE gn_verdict gn_triangles_block(gn_triangles triangles, gn_shadow_rays rays,
                                        const gn_leaf *leaf, float range, gn_bits among, int part)
{
    gn_crossing c = gn_triangles_cross(triangles, rays.lines);
    lanes area = lanes_abs(c.area), rise = lanes_flip_sign(c.rise * rays.sign, c.area);
    lanes end = rays.reach * area;
    gn_bits hits =
        among &
        mask_to_bits(c.is_met & lanes_less(lanes_splat(0), rise) & lanes_less(rise, end), part);
    if (!hits)
        return (gn_verdict){0, 0};

    /* The crossing's z is uncertain by the rounding of the corners, magnified for a sliver or at a
     * grazing angle. */
    lanes size =
        lanes_max(lanes3_magnitude(lanes3_sub(triangles.corners[1], triangles.corners[0])),
                  lanes3_magnitude(lanes3_sub(triangles.corners[2], triangles.corners[0])));
    lanes near = (size * 0x1p-9f + range) * area;
    gn_bits doubtful = mask_to_bits(
        lanes_less(lanes_min(end - rise, rise), near) | gn_crossing_needs_care(&c, leaf), part);
    return (gn_verdict){hits & ~doubtful, hits & doubtful};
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

/* Adds the rays from some of a packet's receivers to the light's centre. */
GN_INLINE void gn_faces_add_toward_light(gn_faces *faces, const gn_tile *tile, int packet,
                                         gn_bits receivers)
{
    const gn_emitter *emitter = tile->query->emitter;
    if (emitter->is_distant) {
        faces->members[gn_face_of(emitter->centre)][packet] = receivers;
        return;
    }
    GN_EACH_PART (part)
        gn_faces_add(faces, packet, part,
                     gn_toward_light(emitter, lanes3_load(tile->position[packet], part)),
                     receivers);
}

/* Whether a doubtful triangle of `leaf`, loaded with the axes of the ray's face, blocks it. */
#define gn_settle_doubt GN_TIERED(gn_settle_doubt)
bool gn_settle_doubt(const gn_query *query, const gn_shadow_ray *ray, const gn_leaf *leaf,
                     int member);

/* Whether any of a leaf's `members` blocks one ray. `splat` is that ray in every lane. */
GN_INLINE bool gn_leaf_blocks(const gn_query *query, const gn_shadow_ray *ray, gn_shadow_rays splat,
                              const gn_leaf *leaf, gn_bits members)
{
    GN_EACH_PART (part) {
        if (!part_has_any(members, part))
            continue;
        gn_verdict verdict = gn_triangles_block(gn_leaf_part(leaf, part), splat, leaf,
                                                gn_contact_range(query), members, part);
        if (verdict.blocked)
            return true;
        GN_EACH_BIT (member, verdict.doubtful)
            if (gn_settle_doubt(query, ray, leaf, member))
                return true;
    }
    return false;
}

/* Traces one ray by itself. */
#define gn_ray_is_blocked GN_TIERED(gn_ray_is_blocked)
bool gn_ray_is_blocked(const gn_query *query, const gn_shadow_ray *ray);

#endif
