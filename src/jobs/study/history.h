/* Further studies of a site are quicker than the first: its rasters need no new survey, and once
 * something is added to its scene, only the receivers that this can shade need new results. */
#ifndef GN_JOBS_STUDY_HISTORY_H
#define GN_JOBS_STUDY_HISTORY_H

#include <gnomon/study.h>

#define GN_LEAST_STUDY_MEMORY ((size_t)1000000)

/* Starts as zeros. */
typedef struct gn_raster_survey {
    size_t side;    /* of the parcels; 0 until the survey is whole */
    float *highest; /* of each parcel, for each cover in turn; the owner releases it */
} gn_raster_survey;

typedef struct gn_study_history {
    gn_raster_survey *survey; /* all sites that share one must have the same layers */

    /* If not NULL, only what lies in this box is new. Receivers that it cannot shade may be passed
     * over: such points come in no part, and such cells in a part with a count of 0. */
    const gn_bounds *addition;
} gn_study_history;

gn_status gn_study_rerun(gn_context *context, const gn_site *site, const gn_study_history *history,
                         const gn_period *period, const gn_study_options *options,
                         const gn_study_sink *sink);

#endif
