/* Functions that kernels compute for themselves, so that every device and tier rounds alike. */
#ifndef GN_KERNELS_MATHS_H
#define GN_KERNELS_MATHS_H

#include "kernels/prelude.h"

/* In C, NaN becomes `low`. */
GN_KERNEL lanes lanes_clamp(lanes a, float low, float high)
{
    return lanes_min(lanes_max(a, lanes_splat(low)), lanes_splat(high));
}

GN_KERNEL lanes lanes_or_zero(lane_mask mask, lanes a)
{
    return lanes_select(mask, a, lanes_splat(0.0f));
}

/* sum + a where the mask is set. */
GN_KERNEL lanes lanes_add_if(lane_mask mask, lanes sum, lanes a)
{
    return lanes_select(mask, sum + a, sum);
}

GN_KERNEL lanes lanes_mix(lanes a, lanes b, lanes t)
{
    return a + (b - a) * t;
}

GN_KERNEL lanes gn_row_along(gn_row row, lanes3 direction)
{
    return direction.x * row.x + direction.y * row.y + direction.z * row.z;
}

GN_KERNEL lanes gn_row_at(gn_row row, lanes3 point)
{
    return gn_row_along(row, point) + row.w;
}

/* floor(log2 a), for a positive normal number. */
GN_KERNEL int_lanes lanes_exponent(lanes a)
{
    return (lanes_to_bits(a) >> 23) - 127;
}

/* 2^a within 3e-7 of its size, with `a` held to [-120, 120]. The series is that of 2^f for f within
 * a half of zero. */
GN_KERNEL lanes lanes_exp2(lanes a)
{
    a = lanes_clamp(a, -120.0f, 120.0f);
    int_lanes biased = lanes_to_int(a + 127.5f);
    lanes f = a - lanes_from_int(biased - 127);
    lanes tail = ((f * 1.5403530e-4f + 1.3333558e-3f) * f + 9.6181291e-3f) * f + 5.5504109e-2f;
    return (((tail * f + 0.24022651f) * f + 0.69314718f) * f + 1.0f) *
           lanes_from_bits(biased << 23);
}

/* log2 a for a positive normal number, by the series of 2 atanh s = ln((1 + s) / (1 - s)). */
GN_KERNEL lanes lanes_log2(lanes a)
{
    int_lanes whole = lanes_exponent(a * 1.41421356f);
    lanes near_one = a * lanes_from_bits((127 - whole) << 23);
    lanes s = (near_one - 1.0f) / (near_one + 1.0f), square = s * s;
    return lanes_from_int(whole) +
           s * (((square * 0.41219858f + 0.57707802f) * square + 0.96179669f) * square +
                2.88539008f);
}

/* sin(2 pi turns) within 4e-6, for turns of 0 or more. */
GN_KERNEL lanes lanes_sine(lanes turns)
{
    lanes shifted = turns + 0.25f;
    lanes t = 0.25f - lanes_abs(shifted - lanes_from_int(lanes_to_int(shifted)) - 0.5f);
    lanes square = t * t;
    lanes tail = (square * 42.058694f - 76.705860f) * square + 81.605249f;
    return t * ((tail * square - 41.341702f) * square + 6.2831853f);
}

GN_KERNEL lanes lanes_cosine(lanes turns)
{
    return lanes_sine(turns + 0.25f);
}

#endif
