/* The baseline for rays, in the OpenGL context that is current. */
#ifndef BENCH_GPU_RAYS_H
#define BENCH_GPU_RAYS_H

#include "gl/gl.h"

#include <gnomon/gl.h>

typedef struct ray_peer {
    GLuint program, nodes, triangles;
    float lift; /* of each point off its surface */
} ray_peer;

ray_peer ray_peer_create(const bench_scene *scene);
void ray_peer_destroy(const ray_peer *peer);

/* From textures of positions and normals to one of GL_R32F. A sun that has a size gets `samples`
 * directions, which all pixels share. */
void ray_peer_run(const ray_peer *peer, const gn_light *light, uint32_t samples,
                  const gn_gl_receivers *receivers, GLuint result);

#endif
