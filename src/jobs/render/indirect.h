/* The light in a picture that comes from other surfaces. */
#ifndef GN_JOBS_RENDER_INDIRECT_H
#define GN_JOBS_RENDER_INDIRECT_H

#include "jobs/lighting.h"
#include "jobs/surface.h"

typedef struct gn_indirect gn_indirect;

/* Traces the picture's paths. It keeps pointers to its arguments. Destroy the result whether or
 * not this succeeds. */
gn_status gn_indirect_create(const gn_looks *looks, const gn_scene *scene,
                             const gn_lighting *lighting, const gn_render_options *options,
                             gn_indirect **indirect);
void gn_indirect_destroy(gn_indirect *indirect);

/* The irradiance at a hit of any of the picture's samples. `seed` is its pixel's. */
gn_float4 gn_indirect_at(const gn_indirect *indirect, const gn_hit *hit, const gn_surface *surface,
                         uint64_t seed);

#endif
