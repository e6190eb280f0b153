/* Projected polygons on llvmpipe, as an engine draws them: every triangle goes through the shadow
 * matrix, is clipped at the plane and at the light, and is tested against the view's depths. */
#ifndef BENCH_CLASSIC_PEER_H
#define BENCH_CLASSIC_PEER_H

#include "gl/gl.h"

/* Where the peer leaves its mask. Either is a byte a pixel, and stays in OpenGL. */
typedef enum peer_target {
    PEER_COLOR,
    PEER_STENCIL,
    PEER_TARGET_COUNT
} peer_target;

typedef struct planar_peer {
    const bench_scene *scene;
    gn_plane plane; /* of unit normal, toward the lights */
    peer_target target;
    GLuint mask, depth;
} planar_peer;

/* Needs an open context, and takes over its state. `depths` run from 0 to 1, top row first. */
void planar_peer_load(planar_peer *peer, const float *depths);

void planar_peer_draw(const planar_peer *peer, const gn_light *light);
void planar_peer_read(const planar_peer *peer, float *visibility);

#endif
