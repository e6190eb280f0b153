/* The peer's shaders. */
#ifndef BENCH_MAP_SHADERS_H
#define BENCH_MAP_SHADERS_H

/* Uniform locations, which the shaders state too. */
enum {
    AT_MATRIX = 0,
    AT_LIGHT = 0,
    AT_VIEW_DEPTH = 1,
    AT_PENUMBRA = 2,
    AT_MATRICES = 8,
    AT_FADES = 16
};

extern const char map_depth_vertex[];
extern const char map_blur_across[], map_blur_down[];

/* Needs SIZE and MAPS defined, IS_CUBE as 0 or 1, one of PCF, VARIANCE and CONTACT, and one of the
 * two texts that say what stage it is. */
extern const char map_look_up[], map_in_fragments[], map_in_compute[];

#endif
