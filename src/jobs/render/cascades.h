/* The pass that shows which shadow map serves each pixel. */
#ifndef GN_JOBS_CASCADES_H
#define GN_JOBS_CASCADES_H

#include "jobs/lighting.h"

/* Writes red, green and blue for each of a view's hits. Fails if no light has maps. */
gn_status gn_tint_by_map(const gn_lighting *lighting, const gn_view *view, const gn_hit *hits,
                         float *pixels);

#endif
