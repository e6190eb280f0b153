/* A voxel grid as devices read it. Only bricks that hold a solid voxel exist, and a leaf's first
 * item is the number of one. */
#ifndef GN_SCENE_KINDS_VOXELS_H
#define GN_SCENE_KINDS_VOXELS_H

#include "scene/kinds/lattice.h"

/* The voxels from `first` to `last`, both included. */
typedef struct gn_voxel_span {
    uint16_t first[3], last[3];
} gn_voxel_span;

typedef struct gn_voxel_brick {
    uint64_t bits;      /* of 4 x 4 x 4 voxels: bit x + 4 y + 16 z is set if that one is solid */
    gn_voxel_span span; /* of the solid ones, in the whole grid */

    /* The first of the boxes that together are the solid voxels; most bricks need one or two. Each
     * has four bits an axis, from x up: two for its first voxel, and two for its size less 1. */
    uint16_t box_count, boxes[GN_GROUP];
} gn_voxel_brick;

typedef struct gn_voxel_grid {
    gn_ruler rulers[3];
    uint32_t size[3];
    gn_voxel_brick *bricks;       /* the store's */
    struct gn_voxel_store *store; /* NULL until a voxel is set */
} gn_voxel_grid;

/* Voxels to fill and to clear in one brick. */
typedef struct gn_voxel_edit {
    uint64_t key; /* see gn_voxel_key */
    uint64_t filled, cleared;
    uint32_t turn;      /* later edits win */
    uint16_t corner[3]; /* the brick's first voxel */
} gn_voxel_edit;

/* The place along a Z curve of the brick that holds a voxel. */
uint64_t gn_voxel_key(const gn_voxel_grid *grid, const uint32_t voxel[3]);

/* A shape of no voxels, like `grid` in all else. NULL means failure. */
gn_shape *gn_voxel_shape_create(gn_context *context, const gn_voxel_grid *grid, gn_vec3 origin);

/* The `apply` of a grid's gn_edits, whose records are of gn_voxel_edit. */
gn_status gn_voxel_edits_apply(gn_context *context, gn_edits *edits, gn_shape **shape);

#endif
