/* The examples' scene: a pergola on a long lawn, with y up. */
#ifndef EXAMPLES_YARD_H
#define EXAMPLES_YARD_H

#include <gnomon/gnomon.h>

enum {
    YARD_BAYS = 10,
    YARD_VERTEX_COUNT = 36 * (1 + 4 * YARD_BAYS) /* three for each triangle */
};

typedef struct yard_vertex {
    float position[3], normal[3];
} yard_vertex;

void yard_build(yard_vertex vertices[YARD_VERTEX_COUNT]);

/* The same triangles as a committed scene. */
gn_status yard_scene(gn_context *context, gn_scene **scene);

/* Its `toward` has unit length. */
gn_light yard_sun(void);

/* The camera, after it has gone round by some radians. */
gn_camera yard_camera(double turn);

#endif
