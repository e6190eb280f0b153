/* The maps behind a shadow of the technique `map`: to look at, or to use in a renderer of your own.
 * Like queries, these calls may run on many threads at once, but not beside gn_shadow_focus. */
#ifndef GNOMON_MAP_H
#define GNOMON_MAP_H

#include <gnomon/shadow.h>

#define GN_MAX_MAPS 8
#define GN_MAX_MAP_SIZE 32768

/* Degrees across. A wider spot gets a cube: one map would spend most texels on the cone's rim. */
#define GN_WIDEST_SPOT 120.0

typedef enum gn_map_kind {
    GN_MAP_ORTHOGRAPHIC, /* a sun's one map or, from near to far, its cascades */
    GN_MAP_PERSPECTIVE,
    GN_MAP_CUBE_FACE /* one of six, which look along +x, -x, +y, -y, +z and -z */
} gn_map_kind;

/* What keeps a surface from shadowing itself. Move a receiver along its normal by `normal` texels.
 * Move it toward the light by `constant`, by `texels` texels, and by `slope` times what its surface
 * rises over one texel. A filter that does not compare each tap with the receiver's own plane, as
 * hardware does not, must add `reach` to `slope`. */
typedef struct gn_map_biases {
    double texel;    /* a texel's side as a length, where the matrix gives w = 1; it grows as w */
    double constant; /* a length */
    double texels, slope, normal, reach;
} gn_map_biases;

typedef struct gn_map {
    gn_map_kind kind;
    uint32_t size; /* texels a side */

    /* By rows, from a point (x, y, z, 1) of the scene to (x, y, z, w). The point lies at
     * (x / w, y / w), where texel (0, 0) has its centre at (0.5, 0.5). Its nearness is z / w, and
     * grows toward the light. A warp is part of the matrix. */
    double matrix[4][4];
    double near_plane[4]; /* casters are cut off where this row is negative */

    /* A cascade fades into the next between these depths along the view's axis. Both are infinite
     * for the last cascade and for other maps. */
    double fade_start, fade_end;

    bool is_in_focus;    /* if not, queries neither draw nor use it */
    uint64_t draw_count; /* so far; a map is drawn again only when a focus moves it */

    gn_map_biases biases;
} gn_map;

/* Like gn_shadow_focus, but draws nothing: for an engine that draws its own casters. */
GN_API gn_status gn_shadow_map_fit(gn_shadow *shadow, const gn_focus *focus);

/* As the last focus left it; 0 for other techniques. */
GN_API size_t gn_shadow_map_count(const gn_shadow *shadow);

/* Describes a map, and draws nothing. */
GN_API gn_status gn_shadow_map(const gn_shadow *shadow, size_t index, gn_map *map);

/* What the shaders of gnomon/glsl.h need beside a map's textures. */
typedef struct gn_map_uniforms {
    /* layout(std140) uniform Map { gn_map_frame frame; gn_filtering filtering; } */
    uint32_t block[84];
    gn_vec3 origin; /* subtract it from the positions that you look up */
} gn_map_uniforms;

/* Draws the map first if need be. With the filter `contact`, it waits for a GPU. */
GN_API gn_status gn_shadow_map_uniforms(const gn_shadow *shadow, size_t index,
                                        gn_map_uniforms *uniforms);

typedef enum gn_map_content {
    GN_MAP_NEARNESS, /* as the matrix gives it; minus infinity where there is no caster */
    GN_MAP_DISTANCE  /* along the map's axis, from a lamp or for a sun from the scene's near side;
                        infinity where there is no caster */
} gn_map_content;

/* Writes size x size floats, row by row, drawing the map first if need be. */
GN_API gn_status gn_shadow_map_read(const gn_shadow *shadow, size_t index, gn_map_content content,
                                    float *texels);

/* Like gn_shadow_query, but writes the share of each receiver's V that would come from one map.
 * Those that no map holds have no share in any: their V is traced. Holes get 1. */
GN_API gn_status gn_shadow_map_share(const gn_shadow *shadow, size_t index,
                                     const gn_receivers *receivers, float *shares);

#endif
