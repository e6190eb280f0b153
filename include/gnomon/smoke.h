/* Density volumes: smoke, cloud and fog. Light that crosses one keeps exp(-optical depth) of
 * itself, where the optical depth is the integral of the extinction along the way. Views and
 * gn_scene_trace pass through them. */
#ifndef GNOMON_SMOKE_H
#define GNOMON_SMOKE_H

#include <gnomon/scene.h>

#define GN_MAX_SMOKE_SIDE 65536u
#define GN_MAX_SMOKE_CELLS 1073741824u /* 2^30 */

/* A grid of cells, each with the extinction at its centre. That is interpolated between centres and
 * holds out to the grid's outer faces, so a uniform grid is a solid slab. Lengths are the grid's
 * own: an instance that scales it casts a larger shadow, which is just as dark. */
typedef struct gn_smoke {
    const float *densities; /* the extinction per unit length: finite, and 0 or more */
    uint32_t size[3];       /* cells along each edge */
    size_t strides[3];      /* from one cell to the next along each edge; packed, the first is 4 */

    gn_vec3 origin;   /* the outer corner of the first cell */
    gn_vec3 edges[3]; /* of one cell; all zeros is a unit cube along x, y and z */

    float extinction[3]; /* multiplies the densities for red, green and blue; zeros mean ones */
    bool is_prototype;
} gn_smoke;

/* `id` is a mesh id, which instances can place. Blocks of empty cells take no memory. */
GN_API gn_status gn_scene_add_smoke(gn_scene *scene, const gn_smoke *smoke, uint32_t *id);

#endif
