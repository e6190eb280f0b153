/* What voxels and height fields share: cells between evenly spaced planes, in blocks of four a
 * side. A block is a leaf of the shape's tree, which follows the lattice and so needs no sorting.
 */
#ifndef GN_SCENE_KINDS_LATTICE_H
#define GN_SCENE_KINDS_LATTICE_H

#include "base/maths.h"
#include "scene/kind.h"

#define GN_BLOCK_SIDE 4

/* Planes along one axis. The shape's zero lies on one of them, so that a coordinate becomes a
 * number of cells by a product alone, whose rounding is no coarser than the coordinate's own. */
typedef struct gn_ruler {
    float step;     /* from one plane to the next, in the shape's coordinates; may be negative */
    float per_unit; /* 1 / step */
    int32_t zero;   /* the plane on which the shape's zero lies */
} gn_ruler;

/* For planes at `first` + i `step`. Moves `zero`, in the caller's coordinates, onto a plane. */
static inline gn_ruler gn_ruler_make(double first, double step, uint32_t cells, double *zero)
{
    double plane = fmin(fmax(round((*zero - first) / step), -(double)cells), 2.0 * cells);
    *zero = first + plane * step;
    return (gn_ruler){(float)step, (float)(1 / step), (int32_t)plane};
}

/* Where a plane lies in the shape's coordinates. */
GN_INLINE float gn_ruler_place(const gn_ruler *ruler, uint32_t plane)
{
    return (float)((int32_t)plane - ruler->zero) * ruler->step;
}

/* Whether `cells` steps from `first` stay within the limits on coordinates. */
static inline bool gn_ruler_fits(double first, double step, uint32_t cells)
{
    return fabs(step) >= 1 / GN_MAX_COORDINATE && fabs(first) <= GN_MAX_COORDINATE &&
           fabs(first + step * cells) <= GN_MAX_COORDINATE;
}

/* Sets a node's children. Its other places are left unused. */
static inline void gn_node_fill(gn_node *node, const uint32_t *links, const gn_box *boxes,
                                int count)
{
    memset(node, 0, sizeof *node);
    for (int child = 0; child < GN_GROUP; child++)
        node->links[child] = child < count ? links[child] : GN_NONE;
    for (int child = 0; child < count; child++)
        gn_node_set_box(node, child, boxes[child]);
}

#endif
