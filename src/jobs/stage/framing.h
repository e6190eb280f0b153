/* Cameras for a model that has none. */
#ifndef GN_JOBS_FRAMING_H
#define GN_JOBS_FRAMING_H

#include "jobs/stage/survey.h"

/* The whole model from three quarters above or, if it is a room, through its open side. */
gn_camera gn_frame_from_outside(const gn_survey *survey, double aspect);

#define GN_INSIDE_VIEWS 4

/* From each end of a hall or courtyard that runs through the model's middle, along each wall. There
 * are none if it has no such space. */
gn_status gn_frame_from_inside(const gn_survey *survey, gn_camera cameras[GN_INSIDE_VIEWS],
                               size_t *count);

/* The unit vector `azimuth` degrees to the right of the level direction `from`, as someone who
 * looks back along it sees things, and `elevation` degrees above the horizon. */
gn_vec3 gn_frame_direction(const gn_survey *survey, gn_vec3 from, double azimuth, double elevation);

/* Rounds to a multiple of the power of ten that is `digits` places below `size`. */
double gn_round_below(double value, double size, int digits);
gn_vec3 gn_vec3_round_below(gn_vec3 point, double size, int digits);

#endif
