/* Shading one sample in each of a view's pixels, or in some of them. */
#ifndef GN_JOBS_SHADE_H
#define GN_JOBS_SHADE_H

#include "jobs/lighting.h"
#include "jobs/render/ledger.h"
#include "jobs/surface.h"

#include <gnomon/render.h>

typedef struct gn_shader gn_shader;

/* For the shaded or the catcher pass, over views of up to `pixel_count` pixels. It keeps pointers
 * to its arguments. */
gn_status gn_shader_create(const gn_model *model, const gn_scene *scene,
                           const gn_lighting *lighting, const gn_render_options *options,
                           size_t pixel_count, gn_shader **shader);
void gn_shader_destroy(gn_shader *shader);

/* Runs from now on add only the lights from `first` up to `end`. With a ledger, they go on from the
 * colours that earlier lights left in it, and leave their own. */
void gn_shader_choose_lights(gn_shader *shader, size_t first, size_t end, gn_ledger *ledger);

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
