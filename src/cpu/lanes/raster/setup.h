/* The edge functions and depth planes of sixteen snapped triangles, found side by side. */
#ifndef GN_CPU_LANES_RASTER_SETUP_H
#define GN_CPU_LANES_RASTER_SETUP_H

#include "cpu/lanes/raster/draw.h"

#define GN_SUBPIXEL_BITS 8

/* Edge i runs from corner i to the next. At pixel (x, y) its function is c + a x + b y, which is
 * not negative inside. */
typedef struct gn_setup {
    gn_int_group left, top, right, bottom; /* the pixels in reach, inclusive */
    gn_int_group a[3], b[3], c[3];
    gn_group edge_across[3], edge_down[3]; /* a and b again */
    gn_group x, y, z;                      /* of the first corner, in pixels */
    gn_group z_across, z_down, z_least, z_most;
    gn_int_group weights; /* with the sign of the turn */
} gn_setup;

/* Gives the lanes whose corners span the centre of a pixel from `first` to `last`. */
GN_INLINE lane_mask gn_setup_span(const gn_int_group corners[3], int first, int last,
                                  gn_int_group *low, gn_int_group *high, int part)
{
    int_lanes p = int_group_load(&corners[0], part), q = int_group_load(&corners[1], part);
    int_lanes r = int_group_load(&corners[2], part);
    int_lanes from = (int_lanes_min(int_lanes_min(p, q), r) + GN_SUBPIXELS - 1) >> GN_SUBPIXEL_BITS;
    int_lanes to = int_lanes_max(int_lanes_max(p, q), r) >> GN_SUBPIXEL_BITS;
    from = int_lanes_max(from, int_lanes_splat(first));
    to = int_lanes_min(to, int_lanes_splat(last));
    int_group_store(low, part, from);
    int_group_store(high, part, to);
    return int_lanes_at_most(from, to);
}

/* Gives the triangles whose bounds hold a pixel of `used`. */
GN_INLINE gn_bits gn_setup_bounds(gn_setup *setup, const gn_snapped *snapped, gn_rect used)
{
    gn_bits covering = 0;
    GN_EACH_PART (part)
        covering |= mask_to_bits(
            gn_setup_span(snapped->x, used.left, used.right, &setup->left, &setup->right, part) &
                gn_setup_span(snapped->y, used.top, used.bottom, &setup->top, &setup->bottom, part),
            part);
    return covering;
}

/* `a` where `sign` is 0, and -a where it is -1. */
GN_INLINE int_lanes gn_with_sign(int_lanes a, int_lanes sign)
{
    return (a ^ sign) - sign;
}

/* Gives the triangles that have an area and one of the `turns`.
 *
 * In subpixels an edge's function would take 40 bits. But pixel centres are whole multiples of 256,
 * so dividing it by 256 and rounding down keeps its sign at each of them. */
GN_INLINE gn_bits gn_setup_planes(gn_setup *setup, const gn_snapped *snapped, int turns, int part)
{
    const int fraction = GN_SUBPIXELS - 1;
    int_lanes a[3], b[3], quotient[3], remainder[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int_lanes x = int_group_load(&snapped->x[i], part),
                  y = int_group_load(&snapped->y[i], part);
        a[i] = y - int_group_load(&snapped->y[(i + 1) % 3], part);
        b[i] = int_group_load(&snapped->x[(i + 1) % 3], part) - x;
        int_lanes fine = -(a[i] * (x & fraction) + b[i] * (y & fraction));
        quotient[i] = (fine >> GN_SUBPIXEL_BITS) -
                      (a[i] * (x >> GN_SUBPIXEL_BITS) + b[i] * (y >> GN_SUBPIXEL_BITS));
        remainder[i] = fine & fraction;
    }
    /* At any point the three functions add up to twice the area. */
    lanes area = lanes_from_ints(quotient[0] + quotient[1] + quotient[2]) +
                 lanes_from_ints(remainder[0] + remainder[1] + remainder[2]) / GN_SUBPIXELS;
    int_lanes sign = (int_lanes)area >> 31;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int_lanes across = gn_with_sign(a[i], sign), down = gn_with_sign(b[i], sign);
        int_lanes bias = (across - (-down >> 31) - 1) >> 31; /* -1 unless a left or top edge */
        int_group_store(&setup->a[i], part, across);
        int_group_store(&setup->b[i], part, down);
        int_group_store(&setup->c[i], part,
                        gn_with_sign(quotient[i], sign) +
                            ((gn_with_sign(remainder[i], sign) + bias) >> GN_SUBPIXEL_BITS));
        lanes_store(setup->edge_across[i].at + part, lanes_from_ints(across));
        lanes_store(setup->edge_down[i].at + part, lanes_from_ints(down));
    }
    int_group_store(&setup->weights, part,
                    gn_with_sign(int_group_load(&snapped->weights, part), sign));

    lanes3 z = lanes3_load(snapped->z, part);
    lanes inverse = 1 / area, second = z.y - z.x, third = z.z - z.x, zero = {0};
    lanes_store(setup->z_across.at + part,
                (lanes_from_ints(a[2]) * second + lanes_from_ints(a[0]) * third) * inverse);
    lanes_store(setup->z_down.at + part,
                (lanes_from_ints(b[2]) * second + lanes_from_ints(b[0]) * third) * inverse);
    lanes_store(setup->x.at + part,
                lanes_from_ints(int_group_load(&snapped->x[0], part)) / GN_SUBPIXELS);
    lanes_store(setup->y.at + part,
                lanes_from_ints(int_group_load(&snapped->y[0], part)) / GN_SUBPIXELS);
    lanes_store(setup->z.at + part, z.x);
    lanes_store(setup->z_least.at + part, lanes_min3(z.x, z.y, z.z));
    lanes_store(setup->z_most.at + part, lanes_max3(z.x, z.y, z.z));
    return (turns & GN_TURN_POSITIVE ? mask_to_bits(lanes_less(zero, area), part) : 0) |
           (turns & GN_TURN_NEGATIVE ? mask_to_bits(lanes_less(area, zero), part) : 0);
}

/* Applies the stencil's settings. The planes then need gn_setup's least and most nearness as
 * limits, since the slope of a sliver has none. */
GN_INLINE void gn_setup_counting(gn_setup *setup, const gn_stencil *stencil)
{
    GN_EACH_PART (part) {
        lanes slope = lanes_abs(lanes_load(setup->z_across.at + part)) +
                      lanes_abs(lanes_load(setup->z_down.at + part));
        lanes_store(setup->z.at + part,
                    lanes_load(setup->z.at + part) + slope * stencil->slope_offset);
        int_lanes weights = int_group_load(&setup->weights, part);
        if (stencil->ignores_signs)
            int_group_store(&setup->weights, part, (weights != 0) & 1);
    }
}

#endif
