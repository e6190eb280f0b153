/* Which triangle each texel belongs to, and the steps that mend a layer once it is shaded. */
#ifndef GN_JOBS_BAKE_COVERAGE_H
#define GN_JOBS_BAKE_COVERAGE_H

#include "jobs/bake/locus.h"

#include <gnomon/bake.h>

typedef struct gn_texel_copy {
    uint32_t to, from;
} gn_texel_copy;

typedef struct gn_coverage {
    const gn_sheet *sheet;
    size_t size;
    uint32_t *owners; /* the triangle of each texel, or GN_NONE */
    uint32_t *order;  /* those that have one, by chart, and within it in tiles in Z-order */
    size_t count;
    size_t covered; /* those whose centres lie in their triangles */
    gn_texel_copy *padding;
    size_t padding_count;
} gn_coverage;

/* Texels whose centres lie in more than one triangle. */
typedef struct gn_overlaps {
    size_t count;
    size_t between_instances;
    uint32_t texel, instances[2]; /* an example; between instances if there is one */
} gn_overlaps;

/* Gives an owner to the texels whose centres lie in a triangle. `overlaps` may be NULL. It may be
 * called again for other UVs. Release the texels even after a failure. */
gn_status gn_coverage_draw(const gn_sheet *sheet, size_t size, size_t instance_count,
                           gn_coverage *texels, gn_overlaps *overlaps);

/* Adds all others that bilinear filtering reads from within a triangle, and plans the padding. */
gn_status gn_coverage_complete(gn_coverage *texels, uint32_t padding);

void gn_coverage_release(gn_context *context, gn_coverage *texels);

static inline gn_uv gn_texel_centre(const gn_coverage *texels, uint32_t texel)
{
    uint32_t row = texel / (uint32_t)texels->size, column = texel % (uint32_t)texels->size;
    return (gn_uv){(float)column + 0.5f, (float)row + 0.5f};
}

/* The eight ways to a neighbour, once round. The even ones are along rows and columns. */
#define GN_WAYS 8

/* GN_NONE beyond the texture's sides. */
static inline uint32_t gn_texel_step(const gn_coverage *texels, uint32_t texel, int way)
{
    static const int steps[GN_WAYS] = {1, 1, 0, -1, -1, -1, 0, 1};
    uint32_t size = (uint32_t)texels->size, x = texel % size + (uint32_t)steps[way];
    uint32_t y = texel / size + (uint32_t)steps[(way + 6) % GN_WAYS];
    return x < size && y < size ? y * size + x : GN_NONE;
}

/* What is assumed of a place from which faces are seen from behind. */
typedef enum gn_enclosures {
    GN_SHAPES_MAY_BE_ROOMS,
    GN_SHAPES_ARE_SOLID, /* if they are closed */
    GN_BACKS_ARE_UNSEEN
} gn_enclosures;

/* A layer that is being mended. */
typedef struct gn_mending {
    const gn_coverage *texels;
    const gn_scene *scene;
    gn_bake_layer *layer;
    gn_enclosures enclosures;
    uint8_t *marks; /* a set of gn_texel_mark for each texel */
} gn_mending;

typedef enum gn_texel_mark {
    GN_TEXEL_DARK = 1,    /* a neighbour is much brighter */
    GN_TEXEL_ON_EDGE = 2, /* it is one side of a shadow's edge */
    GN_TEXEL_GUARDED = 4, /* it must stay as it is, as next to a wall */
    GN_TEXEL_RAISED = 8   /* mending may have made it much brighter */
} gn_texel_mark;

static inline float gn_layer_brightness(const gn_bake_layer *layer, size_t place)
{
    const float *value = layer->values + place * layer->channels;
    return layer->channels == 1 ? *value : (value[0] + value[1] + value[2]) / 3;
}

/* Where one value is so much more than another, a leak between them would show. */
static inline bool gn_outshines(float bright, float dark)
{
    return bright > 2 * dark;
}

/* A ray just above the surface, from one point to another at a distance of 1. */
gn_ray gn_walls_link(const gn_sheet *sheet, const gn_locus *from, const gn_locus *to,
                     float texel_length);

/* Whether its hit is a wall between the two, and not the surface's own unevenness. */
bool gn_walls_block(const gn_hit *hit, gn_float4 normal);

/* Adds to the marks, and keeps light from being filtered through walls: from any texel, or only
 * from those that have all the `marks`. Adds to `rim_count` the texels that stay dark only because
 * the shape that covers them may be a room. */
gn_status gn_walls_guard(const gn_mending *mending, uint8_t marks, size_t *rim_count);

/* Makes both sides of each seam read the same under bilinear filtering. */
gn_status gn_seams_stitch(const gn_mending *mending);

#endif
