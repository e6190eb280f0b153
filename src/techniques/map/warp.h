/* Warps give more texels to the receivers near the camera. */
#ifndef GN_TECHNIQUES_MAP_WARP_H
#define GN_TECHNIQUES_MAP_WARP_H

#include "techniques/map/outline.h"

/* The camera that a warp is for, in the local frame. */
typedef struct gn_viewer {
    gn_vec3 eye, forward;
    gn_vec3 right, down; /* a point's offsets along these, over its depth, run from -1 to 1 */
    double near, far;    /* the depths of the receivers, with 0 < near < far */
} gn_viewer;

/* Places on the light's plane are divided by a number that grows along `direction`, from 1 at one
 * end of the outline to `ratio` at the other. A ratio of 1 is no warp. */
typedef struct gn_warp {
    gn_vec2 direction;
    double ratio;
} gn_warp;

gn_warp gn_warp_choose(gn_map_warp kind, const gn_light_space *space, const gn_viewer *viewer,
                       const gn_outline *outline);

#endif
