/* Discs and spheres as devices read them. */
#ifndef GN_SCENE_KINDS_POINTS_H
#define GN_SCENE_KINDS_POINTS_H

#include "scene/shape.h"

/* In radii: how far from a splat its surface is taken to follow its plane. */
#define GN_SPLAT_REACH 6.0f

typedef struct gn_splat {
    float centre[3], radius;
    float normal[3]; /* of unit length; a sphere's is that of the surface that it samples */
    float depth;     /* how far that surface strays from the plane; 0 if the splat stands alone */
} gn_splat;

/* The `data` of a shape of GN_KIND_POINTS, in one block and in the tree's order. A whole group may
 * be read from any place. */
typedef struct gn_cloud {
    bool are_spheres, are_separate;
    uint32_t *numbers; /* the caller's */
    _Alignas(64) gn_splat splats[];
} gn_cloud;

#endif
