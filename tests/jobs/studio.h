/* Builds models from test shapes, and renders them into memory. z is up. */
#ifndef TEST_JOBS_STUDIO_H
#define TEST_JOBS_STUDIO_H

#include "support/shapes.h"

#include <gnomon/tools.h>

typedef struct studio {
    gn_context *context;
    gn_model *model;
    gn_render_options options;   /* small, without anti-aliasing, looking down on the origin */
    gn_technique_kind technique; /* unless the pass needs another */
    double budget;               /* of the lighting, in bytes; 0 is the usual one */
    float *pixels;               /* of the last picture */
    size_t rows_done, largest_band;
} studio;

/* `options` may be NULL. */
studio studio_open(const gn_context_options *options);
void studio_close(studio *set);

/* Adds the shape as one instance and frees it. Smooth normals point away from `centre`, unless that
 * is NULL. `placement` may be NULL. */
void studio_add(studio *set, test_shape *shape, const gn_vec3 *centre,
                const gn_transform *placement);
void studio_add_box(studio *set, gn_vec3 min, gn_vec3 max);
void studio_add_floor(studio *set, double side);
void studio_add_light(studio *set, gn_light light);

/* An orthographic view straight down on (x, y), with +y at the top. */
gn_camera studio_plan(double x, double y, double height);

/* Renders with the model's lights, in the set's technique. */
gn_status studio_try_render(studio *set);
void studio_render(studio *set);

const float *studio_pixel(const studio *set, size_t x, size_t y);

/* The pixel of a plan that covers the point (x, y). */
const float *studio_plan_pixel(const studio *set, double x, double y);

#endif
