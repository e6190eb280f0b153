/* The rasteriser draws a picture one bin at a time, each on one thread and within its cache.
 *
 * A bin is a small picture in its own right, with the projection moved to its corner, so numbers
 * stay small at any resolution and bins share nothing. It has three levels of sixteen: rows of 16
 * cells, cells of 4 x 4 blocks, and blocks of 4 x 4 pixels. The least nearness of each block and
 * cell lets hidden triangles and whole subtrees be skipped (Greene, Kass and Miller, "Hierarchical
 * z-buffer visibility", 1993). */
#ifndef GN_CPU_LANES_RASTER_BIN_H
#define GN_CPU_LANES_RASTER_BIN_H

#include "base/lanes_ints.h"
#include "base/maths.h"
#include "device/raster.h"

enum {
    GN_BLOCK_SIDE = 4,
    GN_CELL_SIDE = 16,
    GN_BIN_SIDE = GN_GROUP * GN_CELL_SIDE,
    GN_BIN_CELLS = GN_GROUP * GN_GROUP
};

/* A rectangle of pixels within the bin, inclusive. */
typedef struct gn_rect {
    int left, top, right, bottom;
} gn_rect;

/* What counting needs beside the nearness, which it leaves as it is. */
typedef struct gn_stencil {
    gn_int_group pixels[GN_BIN_CELLS][GN_GROUP];
    gn_int_group blocks[GN_BIN_CELLS]; /* belongs to every pixel of the block */
    gn_group block_most[GN_BIN_CELLS]; /* the greatest nearness that is finite */
    float slope_offset; /* a triangle's nearness is moved by its change over this many pixels */
    bool ignores_signs; /* of weights and turns */
} gn_stencil;

/* A fragment passes where its nearness is greater than the pixel's. It then takes the pixel's
 * place, or if there is a stencil, adds its weight there. */
typedef struct gn_bin {
    gn_group nearness[GN_BIN_CELLS][GN_GROUP]; /* +INFINITY where nothing is to be drawn */
    gn_group block_least[GN_BIN_CELLS];
    gn_group cell_least[GN_GROUP]; /* by row */
    bool is_stale[GN_BIN_CELLS];   /* the cell's least values may be too low */
    gn_stencil *stencil;

    gn_rect used;
    bool is_cut_at_eye; /* a triangle came so near the eye that it has a hole */
} gn_bin;

/* A projection as one bin sees it: the centre of its first pixel is at (0, 0). */
typedef struct gn_bin_projection {
    gn_projection exact;
    double near_plane[4];
    double least_w; /* the eye itself has no place in the picture, so a little is cut off there */

    float x[4], y[4], z[4], w[4], near[4]; /* the same, rounded */
    float rounding[2]; /* x, y and 256 w are off by less than [0] x a point's size + [1] */
    bool is_affine;    /* w is 1 */
    bool has_near;
} gn_bin_projection;

/* For the bin whose first pixel is (x, y). `near_plane` may be NULL. */
#define gn_bin_project GN_TIERED(gn_bin_project)
gn_bin_projection gn_bin_project(const gn_projection *projection, const double near_plane[4],
                                 const gn_world *world, size_t x, size_t y);

/* Brings a cell's least values up to date. */
#define gn_bin_refresh GN_TIERED(gn_bin_refresh)
void gn_bin_refresh(gn_bin *bin, int cell);

/* False only if a fragment of that nearness would pass nowhere in the rectangle. */
#define gn_bin_may_show GN_TIERED(gn_bin_may_show)
bool gn_bin_may_show(gn_bin *bin, gn_rect rect, float nearness);

/* The cell that holds a pixel, and the block of that cell. */
GN_INLINE int gn_cell_at(int x, int y)
{
    return (y & 0xf0) | x >> 4;
}

GN_INLINE int gn_block_at(int x, int y)
{
    return (y & 12) | (x & 12) >> 2;
}

#endif
