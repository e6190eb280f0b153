/* Drawing triangles into a bin.
 *
 * Corners are snapped to 1/256 of a pixel, after which edge functions (Pineda, "A parallel
 * algorithm for polygon rasterization", 1988) are exact. A corner lands on the same place in every
 * triangle that has it, and a pixel centre on an edge belongs to the triangle to its right or
 * below it, so neighbours leave no crack and cover nothing twice. */
#ifndef GN_CPU_LANES_RASTER_DRAW_H
#define GN_CPU_LANES_RASTER_DRAW_H

#include "cpu/lanes/raster/bin.h"

#define GN_SUBPIXELS 256

/* Triangles are clipped this many pixels from a bin's corner, so that edge functions fit 32 bits.
 */
#define GN_GUARD_BAND 1023

/* A triangle's turn is the sign of (x1 - x0) (y2 - y0) - (x2 - x0) (y1 - y0) in the picture. */
enum {
    GN_TURN_POSITIVE = 1,
    GN_TURN_NEGATIVE = 2,
    GN_TURN_EITHER = 3
};

/* Up to sixteen triangles. Each corner has its own projection, so some may lie at infinity. */
typedef struct gn_batch {
    const gn_group *points[3]; /* x, y and z of each corner, in the local frame */
    const gn_bin_projection *projections[3];
    gn_bits members;
    int turns;                   /* those to draw */
    const gn_int_group *weights; /* for a stencil: what each adds if its turn is positive */
    const gn_shape *cutout;      /* the shape, if it is alpha-tested */
    uint32_t first;              /* and member 0's place in it */
} gn_batch;

#define gn_bin_draw GN_TIERED(gn_bin_draw)
void gn_bin_draw(gn_bin *bin, const gn_batch *batch);

/* Calls `visit` for each leaf of the world that may show in the bin, nearest first. */
typedef void gn_leaf_visitor(void *data, const gn_placement *placement, uint32_t link);

#define gn_bin_walk GN_TIERED(gn_bin_walk)
void gn_bin_walk(gn_bin *bin, const gn_world *world, const gn_bin_projection *projection,
                 gn_leaf_visitor *visit, void *data);

/* The steps of gn_bin_draw. */

/* Triangles in the picture: the members of a batch, or pieces of them. */
typedef struct gn_snapped {
    gn_int_group x[3], y[3]; /* in subpixels, and within the guard band in every lane */
    gn_group z[3];
    gn_int_group sources; /* the member that each comes from */
    gn_int_group weights;
} gn_snapped;

/* Draws `members`, each of which has a corner that is not `inside` and so was not snapped. */
#define gn_bin_clip GN_TIERED(gn_bin_clip)
void gn_bin_clip(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped,
                 const gn_bits inside[3], gn_bits members);

#define gn_bin_fill GN_TIERED(gn_bin_fill)
void gn_bin_fill(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped, gn_bits members);

/* A corner before the division by w. */
typedef struct gn_homogeneous {
    double x, y, z, w;
    double near; /* its side of the near plane */
} gn_homogeneous;

GN_INLINE gn_homogeneous gn_batch_corner(const gn_batch *batch, int member, int corner)
{
    const gn_group *xyz = batch->points[corner];
    const gn_bin_projection *projection = batch->projections[corner];
    const gn_projection *rows = &projection->exact;
    gn_vec3 p = {xyz[0].at[member], xyz[1].at[member], xyz[2].at[member]};
    return (gn_homogeneous){gn_row_apply(rows->x, p), gn_row_apply(rows->y, p),
                            gn_row_apply(rows->z, p), gn_row_apply(rows->w, p),
                            gn_row_apply(projection->near_plane, p)};
}

/* The part of a depth pass that is traced: shapes that are not made of triangles. */
#define gn_draw_probed_shapes GN_TIERED(gn_draw_probed_shapes)
gn_status gn_draw_probed_shapes(const gn_depth_pass *pass);

#endif
