/* A world's copy in the pool, laid out as shaders/layout.h says. Shapes and alpha maps have blocks
 * of their own, so a commit that moves instances copies only the world's tree and placements. */
#ifndef GN_GL_WORLD_H
#define GN_GL_WORLD_H

#include "gl/pool.h"
#include "scene/world.h"

/* What the GPU can trace and draw. */
#define GN_GL_KINDS (GN_CAN_CUT_OUT | GN_CAN_HEIGHT_FIELDS)

/* A part of a shape that is drawn or culled as one: a run of triangles in the tree's order, or a
 * square of CLUSTER_SIDE cells of a height field. */
typedef struct gn_gl_cluster {
    gn_box box;
    uint32_t first, count; /* of vertices */
} gn_gl_cluster;

typedef struct gn_gl_shape {
    gn_gl_block block;
    size_t items, uvs, indices; /* offsets in the block; the nodes come first */
    uint32_t levels;
    size_t cluster_count;
    gn_gl_cluster clusters[];
} gn_gl_shape;

/* Copies what the pool lacks of a world, and binds the pool. It also reserves `more` texels. */
gn_status gn_gl_world_load(gn_gl *gl, const gn_world *world, size_t more);

/* The rest is for a world that is loaded. */
uint32_t gn_gl_placement_address(const gn_world *world, uint32_t index);

static inline const gn_gl_shape *gn_gl_shape_of(const gn_placement *placement)
{
    return (const gn_gl_shape *)placement->shape->resident;
}

/* The gn_gl_feature that shaders need for it. */
static inline unsigned gn_gl_features_of(const gn_world *world)
{
    return (world->needs & GN_CAN_CUT_OUT ? GN_GL_CUTOUTS : 0) |
           (world->needs & GN_CAN_HEIGHT_FIELDS ? GN_GL_HEIGHTS : 0);
}

#endif
