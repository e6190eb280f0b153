/* A picture of bounded size, for light that is costly to find and changes slowly. It is made once,
 * and each sample of the real picture takes its value from the nearest points that are like it. */
#ifndef GN_JOBS_RENDER_COARSE_H
#define GN_JOBS_RENDER_COARSE_H

#include "jobs/surface.h"

#include <gnomon/render.h>

typedef struct gn_coarse_point {
    gn_float4 offset; /* from the eye; the fourth is its depth, infinite for the background */
    gn_float4 normal; /* zero for the background */
} gn_coarse_point;

#define GN_LEAST_COSINE 0.8f /* between the normals of like points */
#define GN_MOST_SLOPE 0.25f  /* of the line between them, from either's plane */

/* Of two points on surfaces, from 0 to 1. `spacing` is that of the points where `a` is. */
static inline float gn_coarse_likeness(const gn_coarse_point *a, const gn_coarse_point *b,
                                       float spacing)
{
    float turn =
        (gn_float4_dot(a->normal, b->normal) - GN_LEAST_COSINE) * (1 / (1 - GN_LEAST_COSINE));
    if (!(turn > 0))
        return 0;
    gn_float4 between = b->offset - a->offset;
    float rise = gn_float4_dot(between, a->normal),
          room = GN_MOST_SLOPE * GN_MOST_SLOPE * gn_float4_dot(between, between);
    float fit = 1 - rise * rise /
                        (spacing * spacing +
                         (room < 16 * spacing * spacing ? room : 16 * spacing * spacing));
    return fit > 0 ? turn * fit : 0;
}

typedef struct gn_coarse {
    gn_context *context;
    bool is_of_air; /* points are alike by their depths, not by their planes */
    gn_view view;
    gn_lens lens;
    size_t count;
    gn_hit *hits; /* the owner may release these once it has its values */
    gn_coarse_point *points;
    gn_float4 *values; /* start as zeros */
} gn_coarse;

/* Views the scene with about `budget` points at most. `coarse` has only its first two fields set.
 * Release it whether or not this succeeds. */
gn_status gn_coarse_take(const gn_scene *scene, const gn_render_options *options, size_t budget,
                         gn_coarse *coarse);
void gn_coarse_release(gn_coarse *coarse);

/* Adds to the values the mean of `source` over like points, up to `radius` away. */
gn_status gn_coarse_add_blurred(gn_coarse *coarse, const gn_float4 *source, int radius);

/* Sets each of `shares` to how much of a blur's weight lies on like points: up to 1. */
gn_status gn_coarse_measure_company(const gn_coarse *coarse, int radius, float *shares);

/* Evens out the mottle that a blur of that radius leaves, but keeps real changes. `scratch` has
 * room for the values. */
gn_status gn_coarse_calm(gn_coarse *coarse, int radius, gn_float4 *scratch);

/* The value at a point in view, or false if no point near it is like it. The normal is of unit
 * length, and air needs none. */
bool gn_coarse_look_up(const gn_coarse *coarse, gn_vec3 position, gn_float4 normal,
                       gn_float4 *value);

#endif
