/* The pictures of a comparison. They are kept in bytes, and coloured only when they are shown. */
#ifndef GN_JOBS_COMPARE_PICTURES_H
#define GN_JOBS_COMPARE_PICTURES_H

#include "jobs/compare/rig.h"

/* Each allocates its picture. */
gn_status gn_rig_relief(const gn_rig *rig, uint8_t **relief);
gn_status gn_rig_quantize(const gn_rig *rig, const float *mask, uint8_t **bytes);

/* The window, of about a twelfth of the height, that holds the most error. */
gn_status gn_comparison_find_worst(const gn_comparison *comparison, const uint8_t *mask,
                                   gn_crop *worst);

/* A palette is 256 x 256 RGB colours. A pixel's relief picks the row. The column is its byte of V,
 * or for errors 128 + (V - truth) / 2, rounded toward zero. */
typedef enum gn_palette_kind {
    GN_PALETTE_SHADED,
    GN_PALETTE_ERRORS,
    GN_PALETTE_COUNT
} gn_palette_kind;

typedef uint8_t gn_palette[256][256][3];

void gn_palette_fill(gn_palette_kind kind, gn_palette palette);

#endif
