/* What a view shows, as spans: runs of pixels on one scan line that see one polygon. A polygon's
 * spans within one cell of the picture form a piece. None of this depends on the light. */
#ifndef GN_TECHNIQUES_SCANLINE_SPANS_H
#define GN_TECHNIQUES_SCANLINE_SPANS_H

#include "techniques/charted.h"

enum {
    GN_CELL_WIDTH = 64, /* a scan line of a cell is one word, with a bit for each pixel */
    GN_CELL_HEIGHT = 16,
    GN_CELL_PIXELS = GN_CELL_WIDTH * GN_CELL_HEIGHT,
    GN_NO_SPAN = UINT16_MAX
};

typedef struct gn_span {
    uint8_t row, first, last; /* within the cell */
    uint16_t next;            /* of the same piece */
} gn_span;

/* A receiver that is not where its pixel meets its polygon is a piece by itself. */
typedef enum gn_piece_kind {
    GN_PIECE_OF_SPANS,
    GN_PIECE_POINT_ON_PLANE,
    GN_PIECE_POINT_IN_AIR
} gn_piece_kind;

typedef struct gn_piece {
    uint16_t first_span;
    uint8_t kind;
    bool is_back; /* its receivers are on the side that the polygon's normal leaves behind */
} gn_piece;

typedef struct gn_cell {
    size_t x, y; /* of its first pixel */
    size_t piece_count;
    gn_span spans[GN_CELL_PIXELS];
    gn_piece pieces[GN_CELL_PIXELS];
} gn_cell;

/* The next span of the same piece, or NULL. */
static inline const gn_span *gn_span_next(const gn_cell *cell, const gn_span *span)
{
    return span->next == GN_NO_SPAN ? NULL : &cell->spans[span->next];
}

typedef struct gn_spans {
    const gn_query *query;
    gn_receiver *receivers; /* these three by pixel */
    gn_triangle_ref *polygons;
    bool *wanted;
    gn_cell *cells; /* row by row */
    size_t columns, rows;
} gn_spans;

/* `view` starts as zeros, and must be released even if this fails. */
gn_status gn_spans_find(const gn_device *device, const gn_query *query, gn_spans *view);
void gn_spans_release(gn_spans *view);

/* Where a piece's pixels lie: (x, y) of the query's picture sees the point p / w, where p and w
 * are each [0] + x [1] + y [2], and w > 0. */
typedef struct gn_footing {
    gn_vec3 p[3];
    double w[3];
    gn_vec3 normal; /* of unit length, on the receivers' side; zero for a point in the air */
    double level;   /* normal . p on the polygon */
} gn_footing;

gn_footing gn_piece_footing(const gn_spans *view, const gn_cell *cell, gn_piece piece);

static inline gn_vec3 gn_footing_point(const gn_footing *f, size_t column, size_t row)
{
    double x = (double)column, y = (double)row;
    return gn_vec3_scale(gn_vec3_step(gn_vec3_step(f->p[0], f->p[1], x), f->p[2], y),
                         1 / (f->w[0] + f->w[1] * x + f->w[2] * y));
}

#endif
