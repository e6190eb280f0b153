/* Shading one sample in each of a view's pixels, or in some of them. */
#ifndef GN_JOBS_SHADE_H
#define GN_JOBS_SHADE_H

#include "jobs/lighting.h"
#include "jobs/surface.h"

#include <gnomon/render.h>

typedef struct gn_shader gn_shader;

/* For the shaded or the catcher pass, over views of up to `pixel_count` pixels. It keeps pointers
 * to its arguments. */
gn_status gn_shader_create(const gn_model *model, const gn_lighting *lighting,
                           const gn_render_options *options, size_t pixel_count,
                           gn_shader **shader);
void gn_shader_destroy(gn_shader *shader);

/* Writes the colour of each pixel that is `wanted`, or of all if that is NULL. The catcher pass
 * puts its alpha in the red channel. */
gn_status gn_shader_run(gn_shader *shader, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors);

#endif
