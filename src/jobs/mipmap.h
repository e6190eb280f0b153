/* Textures that stay smooth however small they appear. */
#ifndef GN_JOBS_MIPMAP_H
#define GN_JOBS_MIPMAP_H

#include "jobs/float4.h"
#include "jobs/image.h"

#include <gnomon/model.h>

#define GN_MAX_MIP_LEVELS 16

typedef struct gn_mipmap {
    gn_texture levels[GN_MAX_MIP_LEVELS]; /* the first is the model's own */
    size_t level_count;
} gn_mipmap;

/* `mipmap` must be zero at first. Release it whether or not this succeeds. */
gn_status gn_mipmap_build(gn_context *context, const gn_srgb *srgb, const gn_texture *texture,
                          gn_mipmap *mipmap);
void gn_mipmap_release(gn_context *context, gn_mipmap *mipmap);

/* The linear colour and the alpha at (u, v), averaged over an area of `footprint` texels of the
 * first level. */
gn_float4 gn_mipmap_sample(const gn_mipmap *mipmap, const gn_srgb *srgb,
                           const gn_material *material, float u, float v, float footprint);

#endif
