/* Voxels: a grid of cubes, each solid or empty, that can be edited one cube at a time.
 *
 * Solid cubes that share a face, or only an edge, let no light between them. In a gn_hit, `u`, `v`
 * and `triangle` are the voxel's x, y and z. */
#ifndef GNOMON_VOXELS_H
#define GNOMON_VOXELS_H

#include <gnomon/scene.h>

#define GN_MAX_VOXELS_ACROSS 65536u

typedef struct gn_voxels {
    uint32_t size[3]; /* along x, y and z; empty space costs no memory */

    /* One byte a voxel, x fastest, and solid unless it is 0. NULL makes an empty grid. */
    const uint8_t *values;
    size_t stride, row_stride, layer_stride;

    gn_vec3 origin;    /* the low corner of voxel (0, 0, 0) */
    double voxel_size; /* the length of an edge; 0 means 1 */
    bool is_prototype; /* appears only where instances place it */
} gn_voxels;

/* The grid takes the next mesh id. */
GN_API gn_status gn_scene_add_voxels(gn_scene *scene, const gn_voxels *voxels, uint32_t *id);

/* Fills or clears one voxel, from the next commit on. That commit takes time in proportion to the
 * number of edits, on average, however many voxels the grid holds. */
GN_API gn_status gn_scene_set_voxel(gn_scene *scene, uint32_t mesh, uint32_t x, uint32_t y,
                                    uint32_t z, bool is_solid);

#endif
