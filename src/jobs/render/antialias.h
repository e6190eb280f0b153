/* The shaded and catcher passes, with several samples in each pixel. */
#ifndef GN_JOBS_ANTIALIAS_H
#define GN_JOBS_ANTIALIAS_H

#include "jobs/render/shade.h"

/* A band is shaded with this many more rows above and below it, to find the edges in it. */
#define GN_APRON_ROWS 1

typedef struct gn_sampler gn_sampler;

/* For bands of up to `row_count` rows. It keeps pointers to its arguments. */
gn_status gn_sampler_create(const gn_model *model, const gn_scene *scene,
                            const gn_lighting *lighting, const gn_render_options *options,
                            size_t row_count, gn_sampler **sampler);
void gn_sampler_destroy(gn_sampler *sampler);

/* Writes the packed pixels of `band`, a window of whole rows. */
gn_status gn_sampler_run(gn_sampler *sampler, const gn_view *band, float *pixels);

#endif
