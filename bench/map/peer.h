/* Textbook shadow maps in OpenGL. */
#ifndef BENCH_MAP_PEER_H
#define BENCH_MAP_PEER_H

#include "gl/gl.h"

/* A light, with the maps in focus that Gnomon fitted for it. The peer gets those for nothing. */
typedef struct map_frame {
    gn_light light;
    gn_map maps[GN_MAX_MAPS];
    size_t map_count;
} map_frame;

typedef struct map_work {
    const bench_scene *scene;
    const gn_receivers *receivers; /* packed floats, with normals */
    gn_technique technique;        /* pcf, variance or contact, 3 texels wide */
    map_frame frames[BENCH_MAX_FRAMES];
    size_t frame_count;
} map_work;

/* Adds those that the shadow has in focus. */
void map_frame_take_maps(map_frame *frame, const gn_shadow *shadow);

/* It works in the context that is current, whose state it sets and whose objects it never deletes.
 */
typedef struct map_peer map_peer;
map_peer *map_peer_create(const map_work *work);
void map_peer_destroy(map_peer *p);

/* Draws a frame's maps, and looks them up in a fragment or a compute shader, into GL_R32F. */
void map_peer_run(const map_peer *p, size_t index, bool is_computed, GLuint result);

/* On llvmpipe: gives the seconds for a frame's depth passes, blur and look-up, from textures of
 * positions and normals to a texture of V. `visibility` gets that of the first frame. */
double map_peer_time(const map_work *work, uint32_t threads, double seconds, float *visibility);

#endif
