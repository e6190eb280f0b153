/* Hair, fur, grass and wires: strands that are round in section.
 *
 * A strand is what a ball sweeps along a line of points, its radius changing evenly from each point
 * to the next. It dims a ray once each time that the ray passes through it, wherever its segments
 * join. It does not shade a receiver on it or inside it, unless it curls round and is met again.
 *
 * In a gn_hit, `triangle` is the number of the segment's first point, and `u` runs from 0 there to
 * 1 at the next. */
#ifndef GNOMON_HAIR_H
#define GNOMON_HAIR_H

#include <gnomon/scene.h>

#define GN_MAX_HAIR_POINTS GN_MAX_MESH_TRIANGLES

typedef struct gn_hair {
    const float *positions;         /* x, y, z of each point, one strand after another; or */
    const double *positions_double; /* the same in doubles, for map coordinates */
    size_t position_stride;
    size_t point_count;

    /* How many points each strand has; NULL if all have as many. One of under two is left out. */
    const uint32_t *strand_sizes;
    size_t strand_count;

    /* One value for all, unless there is an array of them. */
    float radius;
    const float *radii;
    size_t radius_stride;
    float transmittance; /* 1 - opacity: the share of light that passes a strand; 0 is opaque */
    const float *transmittances;
    size_t transmittance_stride;
    bool varies_along; /* the arrays have a value for each point, not for each strand */

    bool is_prototype; /* appears only where instances place it */
} gn_hair;

/* `id` is a mesh's id, and may be NULL. Techniques need GN_CAN_HAIR, and GN_CAN_TRANSMIT if some
 * strand is not opaque. */
GN_API gn_status gn_scene_add_hair(gn_scene *scene, const gn_hair *hair, uint32_t *id);

#endif
