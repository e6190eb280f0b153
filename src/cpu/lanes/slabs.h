/* One ray against a node's 16 boxes. The ray is moved into the tree's own coordinates, where the
 * slab test (Kay and Kajiya, 1986) costs twelve multiply-adds. That only culls: triangles are still
 * tested in the local frame, as by every other tracer. */
#ifndef GN_CPU_LANES_SLABS_H
#define GN_CPU_LANES_SLABS_H

#include "cpu/lanes/frame.h"

#include <float.h>

/* Stands in for a speed of 0 along an axis, as a share of the greatest. */
#define GN_LEAST_SPEED 0x1p-40f

/* A ray enters a box's slab at t = centre x slowness - extent x |slowness| + enter, and likewise
 * leaves it. The two offsets hold room for rounding. */
typedef struct gn_slabs {
    quad slowness, enter, leave;
} gn_slabs;

/* `error` bounds that of the origin, in units of GN_FRAME_SLACK. */
GN_INLINE gn_slabs gn_slabs_of(quad origin, quad direction, quad error)
{
    quad speed =
        quad_max(quad_abs(direction),
                 (quad){0} + (gn_quad_magnitude(quad_abs(direction)) * GN_LEAST_SPEED + FLT_MIN));
    quad slowness = 1 / (quad)((int_quad)speed | ((int_quad)direction & INT32_MIN));
    quad room = error * GN_FRAME_SLACK * quad_abs(slowness), start = -origin * slowness;
    return (gn_slabs){slowness, start - room, start + room};
}

/* For a ray of the local frame. `placement` is NULL for the world's own tree. */
GN_INLINE gn_slabs gn_slabs_in(const gn_placement *placement, quad origin, quad direction)
{
    float size = gn_quad_magnitude(quad_abs(origin));
    if (!placement || placement->is_identity)
        return gn_slabs_of(origin, direction, (quad){size, size, size});

    quad moved = {0}, turned = {0}, error = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float(*m)[3] = placement->to_shape;
        quad column = {m[0][axis], m[1][axis], m[2][axis]};
        float shift = placement->to_local[axis][3];
        moved += column * (origin[axis] - shift);
        turned += column * direction[axis];
        error += quad_abs(column) * (size + fabsf(shift));
    }
    return gn_slabs_of(moved, turned, error);
}

/* The children of a node that the ray meets, and the t at which it enters each. */
GN_INLINE gn_bits gn_slabs_meet(const gn_slabs *ray, float reach, const gn_node *node,
                                gn_group *entries)
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes enter[3], leave[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            lanes centre = lanes_load(node->centre[axis].at + part);
            lanes extent = lanes_load(node->extent[axis].at + part);
            lanes slowness = lanes_splat(ray->slowness[axis]), width = lanes_abs(slowness);
            enter[axis] = lanes_mul_add(
                centre, slowness, lanes_mul_add(extent, -width, lanes_splat(ray->enter[axis])));
            leave[axis] = lanes_mul_add(
                centre, slowness, lanes_mul_add(extent, width, lanes_splat(ray->leave[axis])));
        }
        lanes first = lanes_max(lanes_max(enter[0], enter[1]), lanes_max(enter[2], lanes_splat(0)));
        lanes last =
            lanes_min(lanes_min(leave[0], leave[1]), lanes_min(leave[2], lanes_splat(reach)));
        lanes_store(entries->at + part, first);
        missed |= mask_to_bits(lanes_less(last, first), part);
    }
    return gn_node_children(node) & ~missed;
}

#endif
