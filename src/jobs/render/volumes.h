/* The pass that shows shadow volumes. */
#ifndef GN_JOBS_VOLUMES_H
#define GN_JOBS_VOLUMES_H

#include "jobs/lighting.h"

/* Lays a veil over the red, green and blue of each of a view's hits, which is thicker the more
 * sides of the lights' volumes lie in front of it. */
gn_status gn_veil_by_volumes(const gn_lighting *lighting, const gn_view *view, const gn_hit *hits,
                             float *pixels);

#endif
