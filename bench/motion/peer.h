/* Embree's motion blur, given every saving that needs no insight into its trees: still and moving
 * geometry lie in scenes of their own, a hard light's still shadow is traced once, and only the
 * rays that meet a mover's swept box are traced through time. */
#ifndef BENCH_MOTION_PEER_H
#define BENCH_MOTION_PEER_H

#include "embree/peer.h"

#define MAX_MOVERS 8

/* Everything moves in straight lines, from time 0 to 1. */
typedef struct motion_work {
    const bench_scene *still; /* NULL if everything moves */

    /* A mover's vertices are `scale` x the mesh's at either time, plus its offset then. */
    const bench_scene *mesh;
    const float *vertices[2];
    double scale;
    gn_vec3 offsets[MAX_MOVERS][2];
    size_t mover_count;

    gn_light light;           /* a sun, or a point without a radius */
    gn_receivers receivers;   /* packed floats */
    const float *rides[2][2]; /* if they move: their positions and normals at either time */
} motion_work;

/* Leaves the result of 64 samples in `visibility`, in the fastest mode that trials find. Building
 * the trees is off the clock. `reference` gets 512 samples on a few tiles, and NaN elsewhere. */
embree_timing motion_peer_time(gn_context *context, const motion_work *work, double seconds,
                               float *visibility, float *reference);

#endif
