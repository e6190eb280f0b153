/* The means, ranges and shares in a sun job's report, summed as its bands go by. */
#ifndef GN_JOBS_SUN_FIGURES_H
#define GN_JOBS_SUN_FIGURES_H

#include "jobs/sun/job.h"

#define GN_SCALE_KNOTS 17

/* Sums of weights, and of values times weights. */
typedef struct gn_sun_sums {
    double weight, sum, passing, nonzero;
    float min, max;
} gn_sun_sums;

typedef struct gn_sun_figures {
    gn_sun_job *job;
    gn_sun_sums sums[2][GN_MAX_SUN_LAYERS]; /* of what is not built over, and of what is */
    double weights[2];
    double cell_areas[GN_SCALE_KNOTS]; /* in square metres, from the first row to the last */
    float *heights;                    /* of a chunk of cells, */
    gn_vec3 *points;                   /* if a model may close some in */
    bool *is_built;                    /* of those, or of all samples */
} gn_sun_figures;

/* Finish them whether or not this succeeds. That fills in the report. */
gn_status gn_sun_figures_start(gn_sun_job *job, gn_sun_figures *figures);
void gn_sun_figures_finish(gn_sun_figures *figures);

gn_status gn_sun_figures_add_cells(gn_sun_figures *figures, const gn_sun_band *band,
                                   gn_cells cells);
gn_status gn_sun_figures_add_samples(gn_sun_figures *figures, const gn_sun_band *band);

#endif
