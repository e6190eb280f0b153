/* Where a wall of no thickness stands on a surface, the map holds the same texels whichever side of
 * the crease a receiver is on. The bias that keeps the lit side clean lets light into the other.
 * But the wall's texels lie on a plane, and only on the dark side does that pass over the receiver.
 * The texels cannot prove it, so such a receiver is traced.
 *
 * Receivers have normals and the automatic bias, `at` is their footprint for a width of 3, and
 * `square` holds its texels. */
#ifndef GN_KERNELS_MAP_CREASE_H
#define GN_KERNELS_MAP_CREASE_H

#include "kernels/map/square.h"

/* In sides of a texel, over a texel: how fast a wall may part from the receiver's surface. */
#define GN_GENTLEST_WALL 0.6f
#define GN_STEEPEST_WALL 24.0f

/* In sides of a texel: how far the gentlest wall is from that surface at a corner of the footprint,
 * and how far from the receiver any of its texels may be. */
#define GN_LEAST_WALL_GAP (2.0f * GN_GENTLEST_WALL)
#define GN_CREASE_REACH 2.125f

/* The receiver's surface, with no bias, at the first texel of its footprint. */
GN_STRUCT(gn_true_plane)
{
    lanes corner, across, down;
    lanes bias;
    lanes unit; /* the side of a texel, as nearness */
};

GN_KERNEL gn_true_plane gn_true_plane_at(gn_filtering filtering, gn_footprint at,
                                         gn_map_point point)
{
    gn_true_plane plane;
    plane.unit = point.steepest * (1.0f / filtering.steepest);
    plane.across = point.right - point.left;
    plane.down = point.down - point.up;
    plane.bias = filtering.texel_bias * plane.unit +
                 filtering.slope_bias * lanes_min(gn_map_slope(point), 2.0f * point.steepest);
    plane.corner = point.z - plane.bias - plane.across * (1.0f + at.x) - plane.down * (1.0f + at.y);
    return plane;
}

/* By how much each texel in a row of the footprint is nearer than the plane. */
GN_KERNEL lanes4 gn_gaps_of_row(lanes4 texels, gn_true_plane plane, int row)
{
    lanes4 gaps = texels;
    lanes first = plane.corner + float_from_int(row) * plane.down;
    gaps.x -= first;
    gaps.y -= first + plane.across;
    gaps.z -= first + 2.0f * plane.across;
    gaps.w -= first + 3.0f * plane.across;
    return gaps;
}

/* A quick test, of whether a corner of the footprint is as near as a wall's could be. */
GN_KERNEL lane_mask gn_map_may_be_creased(gn_filtering filtering, gn_texel_square square,
                                          gn_footprint at, gn_map_point point)
{
    gn_true_plane plane = gn_true_plane_at(filtering, at, point);
    lanes4 top = square.a, low = square.d;
    lanes fall = 3.0f * plane.down;
    lanes widest = lanes_max(lanes_max(top.x, low.x - fall),
                             lanes_max(top.w, low.w - fall) - 3.0f * plane.across) -
                   plane.corner;
    return mask_and(lanes_less(GN_LEAST_WALL_GAP * plane.unit, widest),
                    lanes_less(widest, (2.0f + filtering.reach) * GN_STEEPEST_WALL * plane.unit));
}

/* Takes the gaps of a square of four texels. The `inner` one is `x` and `y` from the receiver, and
 * the others lie further off. Positive if they lie on a wall that passes over the receiver, so low
 * that within `reach` texels it comes under the bias. */
GN_KERNEL lanes gn_wall_overhead(lanes inner, lanes across, lanes down, lanes outer, lanes x,
                                 lanes y, gn_true_plane plane, float reach)
{
    lanes rise = outer - inner, height = inner - (across - inner) * x - (down - inner) * y;
    lanes twist = lanes_abs(outer + inner - across - down);
    lanes as_wall = lanes_min(rise - GN_GENTLEST_WALL * plane.unit, 0.125f * rise - twist);
    lanes as_low = lanes_min(height, plane.bias + rise * reach - height);
    return lanes_min(lanes_min(as_wall, as_low), lanes_min(across, down));
}

/* On the dark side, the quarter of the footprint that is farthest from the crease is all wall. */
GN_KERNEL lane_mask gn_map_is_behind_crease(gn_filtering filtering, gn_texel_square square,
                                            gn_footprint at, gn_map_point point)
{
    gn_true_plane plane = gn_true_plane_at(filtering, at, point);
    lanes4 a = gn_gaps_of_row(square.a, plane, 0), b = gn_gaps_of_row(square.b, plane, 1);
    lanes4 c = gn_gaps_of_row(square.c, plane, 2), d = gn_gaps_of_row(square.d, plane, 3);
    lanes right = 1.0f - at.x, below = 1.0f - at.y;
    float reach = filtering.reach;
    lanes upper = lanes_max(gn_wall_overhead(b.y, b.x, a.y, a.x, at.x, at.y, plane, reach),
                            gn_wall_overhead(b.z, b.w, a.z, a.w, right, at.y, plane, reach));
    lanes lower = lanes_max(gn_wall_overhead(c.y, c.x, d.y, d.x, at.x, below, plane, reach),
                            gn_wall_overhead(c.z, c.w, d.z, d.w, right, below, plane, reach));
    return lanes_less(lanes_splat(0.0f), lanes_max(upper, lower));
}

#endif
