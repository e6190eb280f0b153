/* What `planar` and `scanline` share: a chart of the polygons from each position on the light. */
#ifndef GN_TECHNIQUES_CHARTED_H
#define GN_TECHNIQUES_CHARTED_H

#include "techniques/positions.h"

/* Triangles, counting those of every instance. */
#define GN_MAX_CHARTED_TRIANGLES GN_MAX_MESH_TRIANGLES

/* The first member of such a technique's state. */
typedef struct gn_charted {
    gn_sheaf *sheaves;
    size_t sheaf_count;
    gn_hard_method method;
    gn_positions positions;
} gn_charted;

/* `query` is handed a gn_chart as its state. */
gn_status gn_charted_prepare(gn_shadow *shadow,
                             gn_status (*query)(const void *chart, const gn_query *query,
                                                void *data));
void gn_charted_release(gn_shadow *shadow);

static inline void gn_sheaf_triangle(gn_sheaf sheaf, int member, gn_vec3 corners[3])
{
    const gn_placement *placement = sheaf.placement;
    for (int i = 0; i < 3; i++)
        corners[i] = placement->is_identity
                         ? gn_shape_corner(placement->shape, sheaf.leaf, member, i)
                         : gn_placement_corner(placement, sheaf.leaf, member, i);
}

/* Its length is twice the triangle's area. */
static inline gn_vec3 gn_triangle_normal(const gn_vec3 corners[3])
{
    return gn_vec3_cross(gn_vec3_sub(corners[1], corners[0]), gn_vec3_sub(corners[2], corners[0]));
}

/* From a point to the light's centre: the whole way, or a unit vector for a sun. */
static inline gn_vec3 gn_emitter_toward(const gn_emitter *light, gn_vec3 point)
{
    return gn_vec3_step(gn_vec3_from_floats(light->centre), point, light->is_distant ? 0 : -1);
}

#endif
