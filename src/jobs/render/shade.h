/* Shading one sample in each of a view's pixels, or in some of them. */
#ifndef GN_JOBS_SHADE_H
#define GN_JOBS_SHADE_H

#include "jobs/lighting.h"
#include "jobs/surface.h"

#include <gnomon/render.h>

#include <string.h>

typedef struct gn_shader gn_shader;

/* The first pixel from `pixel` on that is wanted, or `end`. NULL wants all. */
static inline size_t gn_next_wanted(const bool *wanted, size_t pixel, size_t end)
{
    if (!wanted || pixel >= end || wanted[pixel])
        return pixel;
    const bool *found = memchr(wanted + pixel, true, end - pixel);
    return found ? (size_t)(found - wanted) : end;
}

/* For the shaded or the catcher pass, over views of up to `pixel_count` pixels. It keeps pointers
 * to its arguments. */
gn_status gn_shader_create(const gn_model *model, const gn_scene *scene,
                           const gn_lighting *lighting, const gn_render_options *options,
                           size_t pixel_count, gn_shader **shader);
void gn_shader_destroy(gn_shader *shader);

/* Writes the colour of each pixel that is `wanted`, or of all if that is NULL. The catcher pass
 * puts its alpha in the red channel. A shifted view must follow the whole view of its centres. */
gn_status gn_shader_run(gn_shader *shader, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors);

/* Whether there may be anything to see behind a surface. */
bool gn_shader_sees_through(const gn_shader *shader);

/* The share of what lies behind it that a pixel of the last run shows. The pixel must have a hit.
 */
gn_float4 gn_shader_passes(const gn_shader *shader, size_t pixel);

#endif
