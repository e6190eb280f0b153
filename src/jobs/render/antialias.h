/* The shaded and catcher passes, with several samples in each pixel. */
#ifndef GN_JOBS_ANTIALIAS_H
#define GN_JOBS_ANTIALIAS_H

#include "jobs/render/shade.h"

/* A band is shaded with this many more rows above and below it, for what looks at neighbours. */
size_t gn_sampler_apron(const gn_lighting *lighting, const gn_render_options *options);

/* Where the lights' shadows do not all fit in memory, some bands are gone through in rounds. The
 * centres take one for each group of lights. They show where further samples are needed, and those
 * take one for each group too. The pixels are the same as from a single round. */
typedef struct gn_round {
    bool takes_centres, takes_further;
    size_t first_light, end_light;
} gn_round;

typedef struct gn_sampler gn_sampler;

/* For bands of up to `row_count` rows. It keeps pointers to its arguments. */
gn_status gn_sampler_create(const gn_model *model, const gn_scene *scene,
                            const gn_lighting *lighting, const gn_render_options *options,
                            size_t row_count, gn_sampler **sampler);
void gn_sampler_destroy(gn_sampler *sampler);

void gn_sampler_begin_round(gn_sampler *sampler, gn_round round);

/* `band` is a window of whole rows. Its packed pixels are right after its last round. */
gn_status gn_sampler_run(gn_sampler *sampler, const gn_view *band, float *pixels);

#endif
