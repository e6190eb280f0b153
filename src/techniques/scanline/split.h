/* The second pass of scan-line shadows: spans are split at the projected edges of casters. */
#ifndef GN_TECHNIQUES_SCANLINE_SPLIT_H
#define GN_TECHNIQUES_SCANLINE_SPLIT_H

#include "techniques/scanline/spans.h"

/* A bit for each pixel of a cell. */
typedef struct gn_cell_mask {
    uint64_t rows[GN_CELL_HEIGHT];
} gn_cell_mask;

/* Of a piece's spans from `first` on, adds the pixels that `list` shades to `dark`. */
void gn_piece_split(const gn_spans *view, const gn_cell *cell, gn_piece piece, const gn_span *first,
                    const gn_chart *chart, const gn_caster_list *list, gn_cell_mask *dark);

#endif
