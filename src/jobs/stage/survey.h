/* What kind of thing a model is, as far as staging needs to know. */
#ifndef GN_JOBS_SURVEY_H
#define GN_JOBS_SURVEY_H

#include "jobs/thumbnail.h"

#include <gnomon/model.h>

typedef struct gn_survey {
    const gn_model *model;
    const gn_scene *scene;
    gn_thumbnail *thumbnail; /* the last one taken */
    gn_bounds bounds;        /* never empty */
    gn_bounds sweep;         /* where the model will move; often empty */
    double size;             /* their diagonal, or 1 if that is 0 */

    /* Set by gn_survey_study. */
    gn_vec3 up, front; /* +y and +z, or +z and -y; +x is to the right in both */
    gn_vec3 open_side; /* out of a room that lacks one wall; otherwise zero */
    bool has_ground;
    size_t terrain_cells; /* of the bodies that are ground */
} gn_survey;

gn_status gn_survey_begin(const gn_model *model, const gn_scene *scene, gn_survey *survey);
void gn_survey_end(gn_survey *survey);

gn_status gn_survey_guess_up(gn_survey *survey, const gn_camera *camera, gn_up_axis *up);

/* Looks at the model from all sides. Its up axis must be known. */
gn_status gn_survey_study(gn_survey *survey);

/* The length of the bounds along one of the axes. */
double gn_survey_extent(const gn_survey *survey, gn_vec3 axis);

/* The height of the bounds' lowest point. */
double gn_survey_bottom(const gn_survey *survey);

#endif
