/* Reading an array at a different index in each lane. Plain loads and a transpose beat the
 * hardware's gathers, and fetch four neighbours for the price of one. */
#ifndef GN_BASE_LANES_FETCH_H
#define GN_BASE_LANES_FETCH_H

#include "base/lanes.h"

typedef struct lanes4 {
    lanes x, y, z, w;
} lanes4;

typedef struct lane_indices {
    uint32_t at[GN_LANES];
} lane_indices;

GN_INLINE lane_indices lane_indices_from(int_lanes values)
{
    lane_indices indices;
    memcpy(indices.at, &values, sizeof values);
    __asm__("" : "+m"(indices)); /* reloading is cheaper than extracting lane by lane */
    return indices;
}

GN_INLINE lanes lanes_fetch(const float *array, lane_indices indices)
{
    lanes values = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < GN_LANES; lane++)
        values[lane] = array[indices.at[lane]];
    return values;
}

/* The member of a group, from 0 to 15, that each lane names. */
GN_INLINE lanes lanes_pick(const gn_group *group, int_lanes members)
{
#if GN_LANES == 16
    return _mm512_permutexvar_ps((__m512i)members, lanes_load(group->at));
#elif GN_LANES == 8
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(lanes_load(group->at), (__m256i)members),
                            _mm256_permutevar8x32_ps(lanes_load(group->at + 8), (__m256i)members),
                            (lanes)(members << 28));
#else
    return lanes_fetch(group->at, lane_indices_from(members));
#endif
}

/* Four floats at every fourth index. */
GN_INLINE lanes lanes_fetch_quads(const float *array, const uint32_t *at)
{
#if GN_LANES == 16
    lanes a = _mm512_castps128_ps512(_mm_loadu_ps(array + at[0]));
    a = _mm512_insertf32x4(a, _mm_loadu_ps(array + at[4]), 1);
    a = _mm512_insertf32x4(a, _mm_loadu_ps(array + at[8]), 2);
    return _mm512_insertf32x4(a, _mm_loadu_ps(array + at[12]), 3);
#elif GN_LANES == 8
    return _mm256_loadu2_m128(array + at[4], array + at[0]);
#else
    return lanes_load(array + at[0]);
#endif
}

/* From the quads of lanes 0, 4, 8...; 1, 5, 9...; and so on, to their four members. */
GN_INLINE lanes4 lanes4_transpose(lanes a, lanes b, lanes c, lanes d)
{
    lanes ab_low = __builtin_shufflevector(a, b, GN_EACH_QUAD(0, 4, 1, 5));
    lanes ab_high = __builtin_shufflevector(a, b, GN_EACH_QUAD(2, 6, 3, 7));
    lanes cd_low = __builtin_shufflevector(c, d, GN_EACH_QUAD(0, 4, 1, 5));
    lanes cd_high = __builtin_shufflevector(c, d, GN_EACH_QUAD(2, 6, 3, 7));
    return (lanes4){__builtin_shufflevector(ab_low, cd_low, GN_EACH_QUAD(0, 1, 4, 5)),
                    __builtin_shufflevector(ab_low, cd_low, GN_EACH_QUAD(2, 3, 6, 7)),
                    __builtin_shufflevector(ab_high, cd_high, GN_EACH_QUAD(0, 1, 4, 5)),
                    __builtin_shufflevector(ab_high, cd_high, GN_EACH_QUAD(2, 3, 6, 7))};
}

/* The float at each index, and the three after it. */
GN_INLINE lanes4 lanes4_fetch(const float *array, lane_indices indices)
{
    return lanes4_transpose(
        lanes_fetch_quads(array, indices.at), lanes_fetch_quads(array, indices.at + 1),
        lanes_fetch_quads(array, indices.at + 2), lanes_fetch_quads(array, indices.at + 3));
}

/* The same from four rows. A few indices at a time serve all four, so that the rows and those
 * indices fit the registers. */
GN_INLINE void lanes4_fetch_rows(const float *array, ptrdiff_t row_length, lane_indices indices,
                                 lanes4 fetched[4])
{
    const float *rows[4];
    lanes quads[4][4];
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        rows[row] = array + row * row_length;
        __asm__("" : "+r"(rows[row])); /* or each lane would get an address of its own */
    }
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        quads[i % 4][i / 4] = lanes_fetch_quads(rows[i % 4], indices.at + i / 4);
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++)
        fetched[row] = lanes4_transpose(quads[row][0], quads[row][1], quads[row][2], quads[row][3]);
}

#endif
