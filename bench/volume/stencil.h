/* Z-fail stencil volumes on llvmpipe. The peer is given the camera's depth buffer and the finished
 * volume, already in its own buffers, so its time is that of drawing alone. */
#ifndef BENCH_VOLUME_STENCIL_H
#define BENCH_VOLUME_STENCIL_H

#include "gl/gl.h"

typedef struct stencil_peer {
    GLuint mask, framebuffer, draw, resolve;
    GLuint whole, split; /* the volume as it came, and with the doubled triangles once and first */
    GLsizei whole_count, doubled_count, single_count; /* of indices */
    bool adds_two; /* draws doubled triangles once, adding 2, at the cost of a second pass */
} stencil_peer;

/* Needs an open context, which owns all that this makes. */
stencil_peer stencil_peer_create(const bench_scene *scene, const gn_volume_mesh *volume);

/* A bench_task: from an empty stencil to a mask of floats. */
void stencil_peer_run(void *peer, size_t frame);

void stencil_peer_read(const stencil_peer *peer, float *visibility);

#endif
