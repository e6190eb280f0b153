/* What lighting fog and lighting smoke have in common. */
#ifndef GN_JOBS_RENDER_AIR_H
#define GN_JOBS_RENDER_AIR_H

#include "jobs/holding.h"

/* The phase function of Henyey and Greenstein (1941), scaled to a mean of 1. `cosine` is between
 * the view's ray and the way to the light. A sky comes from too many sides to show it. */
static inline float gn_air_phase(const gn_source *light, float anisotropy, float cosine)
{
    float g = light->kind == GN_LIGHT_SKY ? 0 : anisotropy, base = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (base * sqrtf(base));
}

/* One light's shadow for points in the air. Their V is summed along rays and needs little care, so
 * it is a cheaper one where the technique has such. */
gn_status gn_air_lease(const gn_scene *scene, const gn_lighting *lighting, size_t light,
                       gn_lease *lease);

#endif
