/* Bezier patches, which are kept as control points and traced as the curved surfaces that they are.
 *
 * A hit's `triangle` is its patch, `u` and `v` are its parameters there, from 0 to 1, and its
 * normal is the surface's own. */
#ifndef GNOMON_PATCHES_H
#define GNOMON_PATCHES_H

#include <gnomon/scene.h>

#define GN_MAX_PATCH_DEGREE 15
#define GN_MAX_PATCHES 4194304u

/* Every ray that meets a patch is stopped, but for one that starts this near it, and no ray that
 * passes further off than this. It is a share of the longest side of the control points' bounds. */
#define GN_PATCH_TOLERANCE 1e-5

/* Opaque, and casting from both sides. A patch of degrees m in u and n in v has m + 1 rows of
 * n + 1 control points. An edge may shrink to a point, as at a pole. */
typedef struct gn_patches {
    const float *positions; /* x, y, z of each control point: patch by patch, row by row */
    size_t position_stride;
    size_t point_count;
    gn_vec3 origin; /* added to every position */

    const uint8_t *degrees; /* m and n of each patch; NULL if all are bicubic */
    size_t degree_stride;   /* from one patch to the next */
    size_t patch_count;

    bool is_prototype;
} gn_patches;

/* The id, which may be NULL, is one of the scene's mesh ids. */
GN_API gn_status gn_scene_add_patches(gn_scene *scene, const gn_patches *patches, uint32_t *id);

#endif
