/* Steps rays through the cells of one block of a lattice, each lane by itself (Amanatides and Woo
 * 1987, "A fast voxel traversal algorithm for ray tracing").
 *
 * When a ray passes a plane is computed from the plane's number and the ray alone, never by adding
 * up steps. So all cells and blocks agree on it to the last bit, their stretches of the ray fit end
 * to end, and nothing slips between them. An axis is mirrored in the lanes that run down it, which
 * is exact, so that every ray runs up every axis. */
#ifndef GN_CPU_LANES_KINDS_MARCH_H
#define GN_CPU_LANES_KINDS_MARCH_H

#include "base/lanes_ints.h"
#include "cpu/lanes/probe.h"
#include "scene/kinds/lattice.h"

/* Stands in for a direction's component of zero, and keeps every time finite. */
#define GN_MARCH_LEAST_SPEED 1e-24f

/* Rays along one axis, in cells from the shape's zero. */
typedef struct gn_march {
    lanes speed;  /* cells in a unit of t, before mirroring */
    lanes origin; /* mirrored, as all planes are from here on */
    lanes pace;   /* the t of one cell */
    lane_mask is_mirrored;
} gn_march;

GN_INLINE gn_march gn_march_begin(const gn_probe *probe, int part, int axis, float cells_per_unit)
{
    lanes speed = lanes_load(probe->direction[axis].at + part) * cells_per_unit + 0; /* not -0 */
    lanes origin = lanes_load(probe->origin[axis].at + part) * cells_per_unit;
    return (gn_march){speed, lanes_flip_sign(origin, speed),
                      1 / lanes_max(lanes_abs(speed), lanes_splat(GN_MARCH_LEAST_SPEED)),
                      lanes_less(speed, lanes_splat(0))};
}

/* Of two planes, the one that the rays pass first. */
GN_INLINE lanes gn_march_first(const gn_march *march, float low, float high)
{
    return lanes_select(march->is_mirrored, lanes_splat(-high), lanes_splat(low));
}

GN_INLINE lanes gn_march_time(const gn_march *march, lanes plane)
{
    return (plane - march->origin) * march->pace;
}

/* Narrows a stretch of the rays to what lies between `first` and `last`. */
GN_INLINE void gn_march_clip(const gn_march *march, lanes first, lanes last, lanes *enter,
                             lanes *leave)
{
    *enter = lanes_max(gn_march_time(march, first), *enter);
    *leave = lanes_min(gn_march_time(march, last), *leave);
}

/* The plane that ends the cell in which the rays are at `t`, in a block that they entered at
 * `first`. On a plane they count as in the earlier cell, so that no cell that they touch is lost.
 */
GN_INLINE lanes gn_march_find(const gn_march *march, lanes first, lanes t)
{
    lanes plane = first + 1;
    for (int inner = 1; inner < GN_BLOCK_SIDE; inner++)
        plane = lanes_select(lanes_less(gn_march_time(march, first + (float)inner), t),
                             first + (float)(inner + 1), plane);
    return plane;
}

/* The low plane, unmirrored, of the cell that ends at `plane`. */
GN_INLINE lanes gn_march_cell(const gn_march *march, lanes plane)
{
    return lanes_select(march->is_mirrored, -plane, plane - 1);
}

#endif
