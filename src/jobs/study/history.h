/* What a study learns from its first pass over a site's rasters, kept for further studies of them.
 */
#ifndef GN_JOBS_STUDY_SURVEY_H
#define GN_JOBS_STUDY_SURVEY_H

#include <gnomon/study.h>

/* Starts as zeros. */
typedef struct gn_raster_survey {
    size_t side;    /* of the parcels; 0 until the survey is whole */
    float *highest; /* of each parcel, for each cover in turn; the owner releases it */
} gn_raster_survey;

/* As gn_study_run. All sites that share a survey must have the same layers. */
gn_status gn_study_run_surveyed(gn_context *context, const gn_site *site, gn_raster_survey *survey,
                                const gn_period *period, const gn_study_options *options,
                                const gn_study_sink *sink);

#endif
