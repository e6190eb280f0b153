/* A density volume as sparse bricks, in the manner of Museth's VDB (2013) with a single level.
 *
 * On its lattice, the centre of cell i lies at i + 1, and the outer cells are repeated at 0 and
 * size + 1. So the volume runs from 0.5 to size + 0.5, and is trilinear in every unit cube. A brick
 * is 8 cubes a side, and holds all their corners, so that no look-up needs a second brick. */
#ifndef GN_SCENE_KINDS_SMOKE_H
#define GN_SCENE_KINDS_SMOKE_H

#include "base/maths.h"

#include <gnomon/smoke.h>

enum {
    GN_BRICK_SHIFT = 3,
    GN_BRICK_SIDE = 1 << GN_BRICK_SHIFT,
    GN_BRICK_ROW = GN_BRICK_SIDE + 1,
    GN_BRICK_SLICE = GN_BRICK_ROW * GN_BRICK_ROW,
    GN_BRICK_SIZE = GN_BRICK_SLICE * GN_BRICK_ROW
};

/* One block, for gn_release. */
typedef struct gn_bricks {
    int32_t size[3];   /* cells */
    int32_t counts[3]; /* bricks */
    gn_vec3 edges[3];
    gn_transform to_lattice; /* from the caller's coordinates */
    float rows[3][4];        /* the same, from the shape's */
    float extinction[3];

    /* Of each brick, x fastest: where its corners start, or if it is empty, minus the number of
     * bricks to the nearest that is not, by the greatest of the three distances. */
    int32_t *table;
    float *corners; /* a few more may be read at the end */
} gn_bricks;

/* Checks the volume, and sets all but `rows`. */
GN_SHARED gn_status gn_bricks_create(gn_context *context, const gn_smoke *smoke,
                                     gn_bricks **bricks);

/* A copy with no stride, edge or extinction left to its default. */
GN_SHARED gn_smoke gn_smoke_settled(const gn_smoke *smoke);

/* Each fails unless its part of a settled volume is valid: all but the densities, and those. */
GN_SHARED gn_status gn_smoke_check(gn_context *context, const gn_smoke *smoke);
GN_SHARED gn_status gn_smoke_check_densities(gn_context *context, const gn_smoke *smoke);

/* From a settled volume's cells to the caller's coordinates. */
GN_SHARED gn_transform gn_smoke_transform(const gn_smoke *smoke);

static inline gn_bounds gn_smoke_bounds(const gn_smoke *smoke)
{
    gn_transform transform = gn_smoke_transform(smoke);
    return gn_transform_bounds(
        &transform, (gn_bounds){{0, 0, 0}, {smoke->size[0], smoke->size[1], smoke->size[2]}});
}

static inline const float *gn_smoke_cell(const gn_smoke *smoke, size_t x, size_t y, size_t z)
{
    return (const float *)((const char *)smoke->densities + x * smoke->strides[0] +
                           y * smoke->strides[1] + z * smoke->strides[2]);
}

#endif
