/* Finds where the receivers in a view lie, from a sparse grid of rays. */
#ifndef GN_TECHNIQUES_MAP_SURVEY_H
#define GN_TECHNIQUES_MAP_SURVEY_H

#include "techniques/technique.h"

/* A ball, in the local frame, that holds some receivers. */
typedef struct gn_patch {
    gn_vec3 centre;
    double radius;
    double depth;      /* along the view's axis */
    double importance; /* how much of the picture a blur of unit length here would spoil */
} gn_patch;

/* The receivers that one map is for lie in the convex hull of some patches. */
typedef struct gn_body {
    const gn_patch *patches;
    size_t count;
} gn_body;

/* Two patches that are neighbours in the picture. What is seen between them is taken to lie near
 * the line that joins them. */
typedef struct gn_patch_pair {
    uint32_t first, second;
} gn_patch_pair;

typedef struct gn_view_survey {
    gn_patch *patches;
    gn_patch_pair *pairs;
    size_t patch_count, pair_count;
    double nearest, farthest; /* depths */
    bool is_perspective;
    gn_vec3 *normals; /* of the patches */
    gn_patch *slice;  /* room for the last slice */
} gn_view_survey;

/* Patches are kept within `limits`, in the local frame. Release the survey also after a failure. */
gn_status gn_view_survey_take(const gn_shadow *shadow, const gn_view *view, gn_bounds limits,
                              gn_view_survey *survey);
void gn_view_survey_release(gn_context *context, gn_view_survey *survey);

/* Sets each patch's importance, from where the grid crosses the edges of the light's shadows. */
gn_status gn_view_survey_weigh(const gn_shadow *shadow, gn_view_survey *survey);

/* The part between two depths. It lasts until the next call. */
gn_body gn_view_survey_slice(gn_view_survey *survey, double from, double to);

#endif
