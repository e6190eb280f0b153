/* Lighting that takes the shadows of what stands still from a bake. */
#ifndef GN_JOBS_BAKED_H
#define GN_JOBS_BAKED_H

#include "jobs/lighting.h"
#include "jobs/mipmap.h"

typedef struct gn_bake_use {
    const gn_model *model;
    gn_lighting *live; /* of the baked lights, in a scene of all that is not baked; or NULL */
    gn_srgb srgb;
} gn_bake_use;

void gn_bake_use_destroy(gn_context *context, gn_bake_use *use);

/* gn_shadow_query_into for one of the baked lights. The receivers have their hits, and the output
 * is packed. */
gn_status gn_bake_use_query(const gn_lighting *lighting, size_t light,
                            const gn_receivers *receivers, const gn_output *output);

/* What the bake makes of the light that casts no shadow, at a hit with this shading normal: it dims
 * that by occlusion, or adds `exposure` times what bounced. */
gn_float4 gn_bake_use_ambient(const gn_lighting *lighting, const gn_hit *hit, gn_float4 normal,
                              gn_shading shading, float exposure, gn_float4 ambient);

#endif
