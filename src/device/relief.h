/* Shadows that one piece of a raster casts on the cell centres of another, for many suns.
 *
 * Rays from cell centres are all alike: each crosses the raster's edges at the same offsets from
 * where it starts. So sixteen neighbours follow one list of crossings with plain vector loads, and
 * a cell's result depends on nothing but its own ray, however the raster is cut into pieces. */
#ifndef GN_DEVICE_RELIEF_H
#define GN_DEVICE_RELIEF_H

#include "base/group.h"
#include "base/maths.h"

#define GN_RELIEF_BAND 8 /* lines that share their bounds */
#define GN_RELIEF_MARGIN                                                                           \
    32 /* holes at both ends of a line: a group, and a ray's drift in a band                       \
        */

/* A rectangle of cells, stored twice. In copy `axis`, a line runs along that axis of the grid: a
 * row for 0, and a column for 1. A hole is minus infinity. */
typedef struct gn_relief {
    size_t first[2], size[2];
    bool is_flat;      /* cells are level; otherwise triangles join their centres */
    float *tops[2];    /* the first cell */
    float *bottoms[2]; /* NULL for ground, which is solid; otherwise the cells are flat */
    size_t line_length[2];
    float lowest, highest; /* of the tops; infinities if all are holes */
    float *block;
} gn_relief;

/* Give it `first`, `size` and `is_flat`. Then write copy 0, with NaN for holes, and finish it. */
GN_SHARED gn_status gn_relief_allocate(gn_context *context, bool has_bottoms, gn_relief *relief);
GN_SHARED void gn_relief_finish(gn_relief *relief);
GN_SHARED void gn_relief_release(gn_context *context, gn_relief *relief);

/* One sun's rays, which leave from the tops of a relief. */
typedef struct gn_sweep {
    gn_vec3 toward; /* columns, rows and height for each unit along the ground; z is above 0 */
    double curve;   /* more height, for the square of that distance */
    uint16_t *lit;  /* a bit for each ray; shading only clears them */
} gn_sweep;

/* The copy whose lines the rays cross most steeply, and in whose order `lit` is kept. */
static inline int gn_sweep_axis(const gn_sweep *sweep)
{
    return fabs(sweep->toward.x) > fabs(sweep->toward.y);
}

/* The distance d at which slope d + curve d^2 reaches `height`, which is above 0. */
static inline double gn_sweep_reach(double slope, double curve, double height)
{
    return 2 * height / (slope + sqrt(slope * slope + 4 * curve * height));
}

/* The words of `lit` for a line, and for all of a relief in either order. */
static inline size_t gn_relief_line_words(const gn_relief *relief, int axis)
{
    return (relief->size[axis] + GN_GROUP - 1) / GN_GROUP;
}

static inline size_t gn_relief_words(const gn_relief *relief)
{
    return gn_relief_line_words(relief, 0) * gn_relief_line_words(relief, 1) * GN_GROUP;
}

typedef struct gn_sweep_pass {
    gn_context *context;
    const gn_relief *casters, *receivers;
    const gn_sweep *sweeps;
    size_t count;
} gn_sweep_pass;

/* Whether the context's device has the next call. */
GN_SHARED bool gn_relief_can_sweep(const gn_context *context);
GN_SHARED gn_status gn_relief_sweep(const gn_sweep_pass *pass);

/* After the last casters, puts the bits of every sweep in the order of rows. */
GN_SHARED gn_status gn_relief_sort_bits(const gn_sweep_pass *pass);

#endif
