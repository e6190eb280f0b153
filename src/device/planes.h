/* Where receivers count as lying in a plane, and how casters are projected on to it. */
#ifndef GN_DEVICE_PLANES_H
#define GN_DEVICE_PLANES_H

#include "device/chart.h"

/* How far receivers may be from the surfaces that they stand for: by their own rounding
 * and tolerance, and by the move off the surface that allows for those. */
typedef struct gn_leeway {
    float least, per_size;                   /* the size is a position's largest coordinate */
    float per_distance, per_square_distance; /* from the eye */
    float eye[3];
} gn_leeway;

GN_SHARED gn_leeway gn_leeway_of(const gn_query *query);

/* In a plane's own frame, the matrix that projects from the light takes (u, v, h) to the
 * homogeneous point (u - s h, v - t h, 1 - k h). */
typedef struct gn_projector {
    float across[4], along[4], height[4]; /* the height is positive on the light's side */
    float s, t, k;
    float thickness, lowest, highest; /* casters count between the last two heights */
    bool hides_eye;                   /* the camera sees the plane's unlit side */
    gn_rectangle patch;               /* at the frame's origin */
} gn_projector;

/* Fails if the light lies in the plane. */
GN_SHARED bool gn_projector_aim(const gn_query *query, const gn_floor *floor, gn_projector *m);

#endif
