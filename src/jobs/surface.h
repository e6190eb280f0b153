/* What a model looks like at the points that a camera sees. */
#ifndef GN_JOBS_SURFACE_H
#define GN_JOBS_SURFACE_H

#include "jobs/mipmap.h"
#include "scene/camera.h"

#include <gnomon/render.h>

/* A model, with what shading derives from it once. */
struct gn_looks {
    const gn_model *model;
    gn_srgb srgb;
    gn_mipmap *mipmaps;   /* of each texture */
    float **made_normals; /* of each mesh that has none of its own; NULL for a faceted one */
};

/* One triangle in world space, ready to be interpolated. */
typedef struct gn_facet {
    uint32_t mesh, instance, triangle;
    bool is_smooth, is_curved;
    const gn_material *material; /* if textured */
    float texel_density;         /* texels in a unit of area */
    bool is_clear, blends;       /* it lets light through; more where its texture's alpha is low */
    gn_float4 passes;            /* where that alpha is 1 */
    gn_float4 colors[3], normals[3], uvs[3];
    gn_float4 heights[3]; /* [j][i]: of corner j above the tangent plane at corner i */
} gn_facet;

/* The triangles that a thread met lately, since neighbouring pixels mostly share theirs. */
#define GN_FACET_CACHE_SIZE 1024

typedef struct gn_facet_cache {
    gn_facet facets[GN_FACET_CACHE_SIZE];
} gn_facet_cache;

void gn_facet_cache_clear(gn_facet_cache *cache);

typedef struct gn_surface {
    gn_float4 color;   /* the share of light that it scatters */
    gn_float4 passes;  /* the share that it lets through, if it mirrors none */
    gn_float4 normal;  /* for shading, of unit length */
    gn_float4 lift;    /* from the flat triangle to the curved surface that its normals describe */
    float fibre_width; /* if above 0, `normal` is instead the tangent of a fibre */
    float gloss;       /* the share of the surface that mirrors as glass does */
} gn_surface;

/* The direction from a point in view toward the camera, of unit length. */
static inline gn_float4 gn_lens_toward_eye(const gn_lens *lens, gn_vec3 point)
{
    if (lens->is_perspective)
        return gn_float4_normalize(gn_float4_from_vec3(gn_vec3_sub(lens->eye, point)));
    return -gn_float4_from_vec3(lens->forward);
}

/* `hit` must be on a mesh, and one cache serves one lens. */
void gn_surface_at(const gn_looks *looks, gn_facet_cache *cache, const gn_lens *lens,
                   const gn_hit *hit, gn_surface *surface);

/* What a surface does to light, each as a colour. */
typedef struct gn_matter {
    gn_float4 color, passes;
} gn_matter;

/* For hits that lie far apart, and so need no cache and no fine detail. On triangles it reads only
 * the hit's mesh, triangle and weights. */
gn_matter gn_matter_at(const gn_looks *looks, const gn_hit *hit);

/* What a hit emits on its open sides. It reads as little of the hit. */
gn_float4 gn_emission_at(const gn_looks *looks, const gn_hit *hit);

#endif
