/* The lane type that all vector code is written on, and the only home of intrinsics.
 *
 * Files in cpu/lanes/ are compiled once for each tier, with GN_LANES floats to a vector. Data comes
 * in groups of GN_GROUP, whatever the tier: GN_EACH_PART steps through a group one vector at a
 * time, and a gn_bits has a bit for each member. Everything here gives the same result on every
 * tier except lanes_mul_add, which is for bounds that have room for its rounding. */
#ifndef GN_BASE_LANES_H
#define GN_BASE_LANES_H

#include "base/group.h"

#include <math.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h> /* SSE2 alone, since all of them take longer to read than most files do */
#endif

#if defined(__AVX512F__)
#define GN_LANES 16
#define GN_X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define GN_LANES 8
#define GN_X86(operation) _mm256_##operation
#else
#define GN_LANES 4
#ifdef __x86_64__
#define GN_X86(operation) _mm_##operation
#endif
#endif

/* The name of a function in the tier being compiled. */
#define GN_TIERED(name) GN_JOIN(name, GN_TIER)
#define GN_JOIN(name, tier) GN_JOIN_EXPANDED(name, tier)
#define GN_JOIN_EXPANDED(name, tier) name##_##tier

#define GN_EACH_PART(part) for (int(part) = 0; (part) < GN_GROUP; (part) += GN_LANES)

typedef float lanes __attribute__((vector_size(4 * GN_LANES)));
typedef int32_t int_lanes __attribute__((vector_size(4 * GN_LANES)));

/* The result of a comparison. Combine masks with & and |. */
#if GN_LANES == 16
typedef __mmask16 lane_mask;
#define GN_COMPARE(a, operator, b, predicate) _mm512_cmp_ps_mask(a, b, predicate)
#else
typedef int_lanes lane_mask;
#define GN_COMPARE(a, operator, b, predicate) ((a) operator(b))
#endif

GN_INLINE lanes lanes_splat(float value)
{
    return value - (lanes){0};
}

GN_INLINE lanes lanes_load(const float *source)
{
    lanes value;
    memcpy(&value, source, sizeof value);
    return value;
}

GN_INLINE void lanes_store(float *target, lanes value)
{
    memcpy(target, &value, sizeof value);
}

GN_INLINE int_lanes int_lanes_load(const uint32_t *source)
{
    int_lanes value;
    memcpy(&value, source, sizeof value);
    return value;
}

/* 0, 1, 2, ... */
GN_INLINE int_lanes int_lanes_count(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return int_lanes_load(numbers);
}

/* Comparisons with NaN are false. */
GN_INLINE lane_mask lanes_less(lanes a, lanes b)
{
    return GN_COMPARE(a, <, b, _CMP_LT_OQ);
}

GN_INLINE lane_mask lanes_at_most(lanes a, lanes b)
{
    return GN_COMPARE(a, <=, b, _CMP_LE_OQ);
}

GN_INLINE lane_mask lanes_equal(lanes a, lanes b)
{
    return GN_COMPARE(a, ==, b, _CMP_EQ_OQ);
}

GN_INLINE lane_mask int_lanes_nonzero(int_lanes a)
{
#if GN_LANES == 16
    return _mm512_test_epi32_mask((__m512i)a, (__m512i)a);
#else
    return a != 0;
#endif
}

/* The mask as members of a group, for the vector that starts at `part`. */
GN_INLINE gn_bits mask_to_bits(lane_mask mask, int part)
{
#if GN_LANES == 16
    return (gn_bits)mask << part;
#elif defined(GN_X86)
    return (gn_bits)GN_X86(movemask_ps)((lanes)mask) << part;
#else
    mask &= (int_lanes){1, 2, 4, 8};
    return (gn_bits)(mask[0] | mask[1] | mask[2] | mask[3]) << part;
#endif
}

/* Of a group's whole numbers, such as a set of receivers for each packet, those that are not 0. */
GN_INLINE gn_bits gn_nonzero_members(const uint32_t values[GN_GROUP])
{
    gn_bits members = 0;
    GN_EACH_PART (part)
        members |= mask_to_bits(int_lanes_nonzero(int_lanes_load(values + part)), part);
    return members;
}

/* A value that is negative where `a` or `b` is. A chain of these and one lanes_negative has a
 * fraction of the latency of a chain of comparisons. */
GN_INLINE lanes lanes_either_negative(lanes a, lanes b)
{
    return (lanes)((int_lanes)a | (int_lanes)b);
}

/* The members whose sign bit is set, for the vector that starts at `part`. */
GN_INLINE gn_bits lanes_negative(lanes a, int part)
{
#if GN_LANES == 16
    return mask_to_bits(_mm512_movepi32_mask((__m512i)a), part);
#elif defined(GN_X86)
    return mask_to_bits((lane_mask)a, part);
#else
    return mask_to_bits((int_lanes)a < 0, part);
#endif
}

GN_INLINE lane_mask mask_from_bits(gn_bits bits, int part)
{
#if GN_LANES == 16
    return (lane_mask)(bits >> part);
#else
    return int_lanes_nonzero((1 << int_lanes_count()) & (int32_t)(bits >> part));
#endif
}

/* Those of `bits` that the vector starting at `part` holds, counted from its first lane. */
GN_INLINE gn_bits lanes_of_part(uint64_t bits, int part)
{
    return (gn_bits)(bits >> part) & ((1u << GN_LANES) - 1);
}

/* Whether the vector that starts at `part` holds any of `bits`, which is not empty. */
GN_INLINE bool part_has_any(gn_bits bits, int part)
{
    return GN_LANES == GN_GROUP || lanes_of_part(bits, part);
}

GN_INLINE lanes lanes_select(lane_mask mask, lanes if_set, lanes otherwise)
{
#if GN_LANES == 16
    return _mm512_mask_blend_ps(mask, otherwise, if_set);
#elif GN_LANES == 8
    return _mm256_blendv_ps(otherwise, if_set, (lanes)mask);
#else
    return (lanes)(((int_lanes)if_set & mask) | ((int_lanes)otherwise & ~mask));
#endif
}

/* These two give `b` if either is NaN. */
GN_INLINE lanes lanes_min(lanes a, lanes b)
{
#ifdef GN_X86
    return GN_X86(min_ps)(a, b);
#else
    return lanes_select(a < b, a, b);
#endif
}

GN_INLINE lanes lanes_max(lanes a, lanes b)
{
#ifdef GN_X86
    return GN_X86(max_ps)(a, b);
#else
    return lanes_select(a > b, a, b);
#endif
}

GN_INLINE lanes lanes_min3(lanes a, lanes b, lanes c)
{
    return lanes_min(lanes_min(a, b), c);
}

GN_INLINE lanes lanes_max3(lanes a, lanes b, lanes c)
{
    return lanes_max(lanes_max(a, b), c);
}

GN_INLINE lanes lanes_abs(lanes a)
{
    return (lanes)((int_lanes)a & INT32_MAX);
}

/* `a`, negated where `sign` is negative. */
GN_INLINE lanes lanes_flip_sign(lanes a, lanes sign)
{
    return (lanes)((int_lanes)a ^ ((int_lanes)sign & INT32_MIN));
}

GN_INLINE lanes lanes_sqrt(lanes a)
{
#ifdef GN_X86
    return GN_X86(sqrt_ps)(a);
#else
    return (lanes){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

/* a b + c, fused on the tiers that can. */
GN_INLINE lanes lanes_mul_add(lanes a, lanes b, lanes c)
{
#if GN_LANES > 4
    return GN_X86(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}

/* Shuffles. GN_EACH_QUAD picks the same four of (a0..a3, b0..b3) within every four lanes. */
#define GN_PICK(i, quad) (((i)&3) + ((i) >> 2) * GN_LANES + 4 * (quad))
#define GN_PICK4(i, j, k, l, q) GN_PICK(i, q), GN_PICK(j, q), GN_PICK(k, q), GN_PICK(l, q)
#define GN_STEP4(first) (first), (first) + 2, (first) + 4, (first) + 6
#if GN_LANES == 16
#define GN_EACH_QUAD(...)                                                                          \
    GN_PICK4(__VA_ARGS__, 0), GN_PICK4(__VA_ARGS__, 1), GN_PICK4(__VA_ARGS__, 2),                  \
        GN_PICK4(__VA_ARGS__, 3)
#define GN_EVERY_OTHER(i) GN_STEP4(i), GN_STEP4((i) + 8), GN_STEP4((i) + 16), GN_STEP4((i) + 24)
#elif GN_LANES == 8
#define GN_EACH_QUAD(...) GN_PICK4(__VA_ARGS__, 0), GN_PICK4(__VA_ARGS__, 1)
#define GN_EVERY_OTHER(i) GN_STEP4(i), GN_STEP4((i) + 8)
#else
#define GN_EACH_QUAD(...) GN_PICK4(__VA_ARGS__, 0)
#define GN_EVERY_OTHER(i) GN_STEP4(i)
#endif

/* The lesser of each two neighbours: those of `a`, then those of `b`. */
GN_INLINE lanes lanes_min_of_pairs(lanes a, lanes b)
{
    return lanes_min(__builtin_shufflevector(a, b, GN_EVERY_OTHER(0)),
                     __builtin_shufflevector(a, b, GN_EVERY_OTHER(1)));
}

/* The least of all lanes, none of which may be NaN. */
GN_INLINE float lanes_least(lanes a)
{
    for (int width = GN_LANES; width > 1; width /= 2)
        a = lanes_min_of_pairs(a, a);
    return a[0];
}

/* Four floats from each of GN_LANES / 4 rows, which lie `stride` bytes apart. */
GN_INLINE lanes lanes_load_quads(const char *first, size_t stride)
{
#if GN_LANES == 16
    lanes a = _mm512_castps128_ps512(_mm_loadu_ps((const float *)first));
    a = _mm512_insertf32x4(a, _mm_loadu_ps((const float *)(first + stride)), 1);
    a = _mm512_insertf32x4(a, _mm_loadu_ps((const float *)(first + 2 * stride)), 2);
    return _mm512_insertf32x4(a, _mm_loadu_ps((const float *)(first + 3 * stride)), 3);
#elif GN_LANES == 8
    return _mm256_loadu2_m128((const float *)(first + stride), (const float *)first);
#else
    (void)stride;
    return lanes_load((const float *)first);
#endif
}

/* Four floats on every tier, for code that handles one point or one box at a time. */
typedef float quad __attribute__((vector_size(16)));
typedef int32_t int_quad __attribute__((vector_size(16)));

GN_INLINE quad quad_load(const float *source)
{
    quad value;
    memcpy(&value, source, sizeof value);
    return value;
}

GN_INLINE quad quad_min(quad a, quad b)
{
#ifdef GN_X86
    return _mm_min_ps(a, b);
#else
    return lanes_min(a, b);
#endif
}

GN_INLINE quad quad_max(quad a, quad b)
{
#ifdef GN_X86
    return _mm_max_ps(a, b);
#else
    return lanes_max(a, b);
#endif
}

GN_INLINE quad quad_abs(quad a)
{
    return quad_max(a, -a);
}

/* A point or a direction in each lane. */
typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

/* Four packed x, y, z triples from each of GN_LANES / 4 rows. */
GN_INLINE lanes3 lanes3_load_quads(const char *first, size_t stride)
{
    lanes a = lanes_load_quads(first, stride);      /* x0 y0 z0 x1 */
    lanes b = lanes_load_quads(first + 16, stride); /* y1 z1 x2 y2 */
    lanes c = lanes_load_quads(first + 32, stride); /* z2 x3 y3 z3 */
    lanes xyxy = __builtin_shufflevector(b, c, GN_EACH_QUAD(2, 3, 5, 6));
    lanes yzyz = __builtin_shufflevector(a, b, GN_EACH_QUAD(1, 2, 4, 5));
    return (lanes3){__builtin_shufflevector(a, xyxy, GN_EACH_QUAD(0, 3, 4, 6)),
                    __builtin_shufflevector(yzyz, xyxy, GN_EACH_QUAD(0, 2, 5, 7)),
                    __builtin_shufflevector(yzyz, c, GN_EACH_QUAD(1, 3, 4, 7))};
}

GN_INLINE lanes3 lanes3_splat(const float xyz[3])
{
    return (lanes3){lanes_splat(xyz[0]), lanes_splat(xyz[1]), lanes_splat(xyz[2])};
}

/* One part of three groups, which hold x, y and z. */
GN_INLINE lanes3 lanes3_load(const gn_group xyz[3], int part)
{
    return (lanes3){lanes_load(xyz[0].at + part), lanes_load(xyz[1].at + part),
                    lanes_load(xyz[2].at + part)};
}

/* One member of three groups, in every lane. */
GN_INLINE lanes3 lanes3_member(const gn_group xyz[3], int member)
{
    return lanes3_splat((float[]){xyz[0].at[member], xyz[1].at[member], xyz[2].at[member]});
}

GN_INLINE void lanes3_store(gn_group xyz[3], int part, lanes3 a)
{
    lanes_store(xyz[0].at + part, a.x);
    lanes_store(xyz[1].at + part, a.y);
    lanes_store(xyz[2].at + part, a.z);
}

GN_INLINE lanes3 lanes3_add(lanes3 a, lanes3 b)
{
    return (lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

GN_INLINE lanes3 lanes3_sub(lanes3 a, lanes3 b)
{
    return (lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

GN_INLINE lanes3 lanes3_scale(lanes3 a, lanes factor)
{
    return (lanes3){a.x * factor, a.y * factor, a.z * factor};
}

GN_INLINE lanes3 lanes3_multiply(lanes3 a, lanes3 b)
{
    return (lanes3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* a + b t */
GN_INLINE lanes3 lanes3_step(lanes3 a, lanes3 b, lanes t)
{
    return lanes3_add(a, lanes3_scale(b, t));
}

GN_INLINE lanes lanes3_dot(lanes3 a, lanes3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

GN_INLINE lanes3 lanes3_cross(lanes3 a, lanes3 b)
{
    return (lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

GN_INLINE lanes3 lanes3_abs(lanes3 a)
{
    return (lanes3){lanes_abs(a.x), lanes_abs(a.y), lanes_abs(a.z)};
}

/* The largest component's magnitude. */
GN_INLINE lanes lanes3_magnitude(lanes3 a)
{
    return lanes_max3(lanes_abs(a.x), lanes_abs(a.y), lanes_abs(a.z));
}

/* One row of an affine map, applied to a point. */
GN_INLINE lanes lanes3_apply_row(const float row[4], lanes3 p)
{
    return lanes3_dot(lanes3_splat(row), p) + row[3];
}

#endif
