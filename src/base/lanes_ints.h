/* Whole numbers in lanes. */
#ifndef GN_BASE_LANES_INTS_H
#define GN_BASE_LANES_INTS_H

#include "base/lanes.h"

typedef struct gn_int_group {
    _Alignas(64) int32_t at[GN_GROUP];
} gn_int_group;

GN_INLINE int_lanes int_lanes_splat(int32_t value)
{
    return value + (int_lanes){0};
}

GN_INLINE int_lanes int_group_load(const gn_int_group *group, int part)
{
    return int_lanes_load((const uint32_t *)group->at + part);
}

GN_INLINE void int_group_store(gn_int_group *group, int part, int_lanes value)
{
    memcpy(group->at + part, &value, sizeof value);
}

GN_INLINE lanes lanes_from_ints(int_lanes a)
{
    return __builtin_convertvector(a, lanes);
}

/* The nearest whole number, for numbers below 2^22. */
GN_INLINE int_lanes int_lanes_nearest(lanes a)
{
#ifdef GN_X86
    return (int_lanes)GN_X86(cvtps_epi32)(a);
#else
    return __builtin_convertvector(a + 0x1.8p23f - 0x1.8p23f, int_lanes);
#endif
}

GN_INLINE lane_mask int_lanes_at_most(int_lanes a, int_lanes b)
{
#if GN_LANES == 16
    return _mm512_cmple_epi32_mask((__m512i)a, (__m512i)b);
#else
    return a <= b;
#endif
}

GN_INLINE int_lanes int_lanes_select(lane_mask mask, int_lanes if_set, int_lanes otherwise)
{
#if GN_LANES == 16
    return (int_lanes)_mm512_mask_blend_epi32(mask, (__m512i)otherwise, (__m512i)if_set);
#else
    return (if_set & mask) | (otherwise & ~mask);
#endif
}

GN_INLINE int_lanes int_lanes_min(int_lanes a, int_lanes b)
{
#if GN_LANES == 16
    return (int_lanes)_mm512_min_epi32((__m512i)a, (__m512i)b);
#elif GN_LANES == 8
    return (int_lanes)_mm256_min_epi32((__m256i)a, (__m256i)b);
#else
    return int_lanes_select(a < b, a, b);
#endif
}

GN_INLINE int_lanes int_lanes_max(int_lanes a, int_lanes b)
{
#if GN_LANES == 16
    return (int_lanes)_mm512_max_epi32((__m512i)a, (__m512i)b);
#elif GN_LANES == 8
    return (int_lanes)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    return int_lanes_select(a > b, a, b);
#endif
}

/* Writes the chosen members one after another, and gives their number. `list` needs room for a
 * whole group. */
GN_INLINE int int_group_pack(const gn_int_group *group, gn_bits chosen, int32_t *list)
{
#if GN_LANES == 16
    __m512i values = (__m512i)int_group_load(group, 0);
    _mm512_storeu_si512(list, _mm512_mask_compress_epi32(values, (__mmask16)chosen, values));
    return gn_bits_count(chosen);
#else
    int count = 0;
#pragma GCC unroll 16
    for (int member = 0; member < GN_GROUP; member++) {
        list[count] = group->at[member];
        count += (int)(chosen >> member & 1);
    }
    return count;
#endif
}

#endif
