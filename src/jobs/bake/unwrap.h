/* An atlas: the sheet cut into charts that lie flat, and those packed into a square. */
#ifndef GN_JOBS_BAKE_UNWRAP_H
#define GN_JOBS_BAKE_UNWRAP_H

#include "jobs/bake/sheet.h"

typedef struct gn_island {
    uint32_t first_triangle, triangle_count; /* in the atlas's lists */
    uint32_t first_rim, rim_count;
    gn_uv extent; /* its corners' UVs run from 0 to this, which is wider than high */
    float area, perimeter;
} gn_island;

typedef struct gn_unwrapping {
    gn_island *charts;
    size_t chart_count;
    uint32_t *triangles;
    uint32_t *rims; /* the edges round each chart and its holes */
} gn_unwrapping;

/* Cuts a connected sheet, and sets its UVs within each chart, in the model's units but for vast or
 * very long charts. Release the atlas even if this fails. */
gn_status gn_unwrapping_cut(gn_sheet *sheet, gn_unwrapping *atlas);

/* The least power of two that gives so many charts a few texels each. */
size_t gn_unwrapping_least_size(const gn_unwrapping *atlas, uint32_t spacing);

/* Scales all charts alike, as large as fits, and moves the sheet's UVs to their texels. */
gn_status gn_unwrapping_pack(const gn_unwrapping *atlas, size_t size, uint32_t spacing,
                             gn_sheet *sheet);

void gn_unwrapping_release(gn_context *context, gn_unwrapping *atlas);

#endif
