/* The point of the surface that a place in the texture stands for. */
#ifndef GN_JOBS_BAKE_LOCUS_H
#define GN_JOBS_BAKE_LOCUS_H

#include "jobs/bake/sheet.h"

/* One triangle, ready to be interpolated. Start with `triangle` at GN_NONE. */
typedef struct gn_locus_facet {
    uint32_t triangle;
    bool is_curved;
    float texel_length;
    gn_float4 facing, corners[3], normals[3];
    gn_uv uvs[3];
    gn_float4 first, across, down; /* the corners' weights at uvs[0], and their change a texel */
    gn_float4 least;               /* the weights that keep a point just clear of the edges */
} gn_locus_facet;

typedef struct gn_locus {
    gn_float4 position; /* on the triangle */
    gn_float4 lift;     /* from there to the curved surface that the normals describe */
    gn_float4 normal;   /* of that surface */
} gn_locus;

void gn_locus_facet_prepare(const gn_sheet *sheet, uint32_t triangle, gn_locus_facet *facet);

/* The weights of the triangle's point that is nearest to `uv`, which lies at or past an edge. */
gn_float4 gn_locus_weights_outside(const gn_locus_facet *facet, gn_uv uv, gn_float4 weights);

/* Moves weights clear of the edges, where a wall may stand. */
gn_float4 gn_locus_inset(const gn_locus_facet *facet, gn_float4 weights);

/* Negative for the corners whose far edges `uv` lies beyond. */
static inline gn_float4 gn_locus_weights(const gn_locus_facet *facet, gn_uv uv)
{
    gn_uv offset = gn_uv_sub(uv, facet->uvs[0]);
    return facet->first + facet->across * offset.x + facet->down * offset.y;
}

/* The lift is that of surface.c. */
static inline gn_locus gn_locus_blend(const gn_locus_facet *facet, gn_float4 weights)
{
    gn_locus site = {.position =
                         facet->corners[0] + ((facet->corners[1] - facet->corners[0]) * weights[1] +
                                              (facet->corners[2] - facet->corners[0]) * weights[2]),
                     .normal = facet->facing};
    if (!facet->is_curved)
        return site;
    gn_float4 depths = {0};
    for (int i = 0; i < 3; i++)
        depths[i] = gn_float4_dot(facet->corners[i] - site.position, facet->normals[i]);
    site.lift = gn_float4_blend(facet->normals, gn_float4_positive_part(depths) * weights);
    site.normal = gn_float4_normalize(gn_float4_blend(facet->normals, weights));
    return site;
}

/* The point of `triangle` for `uv`. `facet` keeps the triangle for the next call. */
static inline gn_locus gn_locus_find(const gn_sheet *sheet, uint32_t triangle, gn_uv uv,
                                     gn_locus_facet *facet)
{
    if (facet->triangle != triangle)
        gn_locus_facet_prepare(sheet, triangle, facet);
    gn_float4 weights = gn_locus_weights(facet, uv);
    if (gn_float4_greatest(facet->least - weights) > 0)
        weights = gn_locus_weights_outside(facet, uv, weights);
    return gn_locus_blend(facet, weights);
}

/* Likewise, but goes on over the triangle's edges as far as its chart does. */
gn_locus gn_locus_find_near(const gn_sheet *sheet, uint32_t triangle, gn_uv uv,
                            gn_locus_facet *facet);

#endif
