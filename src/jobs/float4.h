/* Colours and directions as four floats in one register. The fourth is zero, or a texel's alpha. */
#ifndef GN_JOBS_FLOAT4_H
#define GN_JOBS_FLOAT4_H

#include "base/maths.h"

typedef float gn_float4 __attribute__((vector_size(16)));
typedef int32_t gn_mask4 __attribute__((vector_size(16))); /* what comparing them gives */

/* Its multiples are spread as evenly as any can be, modulo 1. */
#define GN_GOLDEN_SECTION 0.6180339887498949

/* These compile to one instruction, which fminf and fmaxf, with their care for NaN, do not. */
static inline float gn_lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float gn_greater(float a, float b)
{
    return a > b ? a : b;
}

static inline gn_float4 gn_float4_load(const float xyz[3])
{
    return (gn_float4){xyz[0], xyz[1], xyz[2], 0};
}

static inline void gn_float4_store(gn_float4 a, float xyz[3])
{
    xyz[0] = a[0];
    xyz[1] = a[1];
    xyz[2] = a[2];
}

static inline gn_float4 gn_float4_from_vec3(gn_vec3 a)
{
    return (gn_float4){(float)a.x, (float)a.y, (float)a.z, 0};
}

static inline gn_vec3 gn_float4_to_vec3(gn_float4 a)
{
    return (gn_vec3){a[0], a[1], a[2]};
}

static inline float gn_float4_dot(gn_float4 a, gn_float4 b)
{
    gn_float4 product = a * b;
    return product[0] + product[1] + product[2];
}

static inline float gn_float4_greatest(gn_float4 a)
{
    return gn_greater(gn_greater(a[0], a[1]), a[2]);
}

/* max(a, 0) */
static inline gn_float4 gn_float4_positive_part(gn_float4 a)
{
    return (gn_float4)((gn_mask4)a & (a > 0));
}

/* Zero gives NaN. */
static inline gn_float4 gn_float4_normalize(gn_float4 a)
{
    return a / sqrtf(gn_float4_dot(a, a));
}

static inline gn_float4 gn_float4_mix(gn_float4 a, gn_float4 b, float t)
{
    return a + (b - a) * t;
}

/* The sum of three values, each times its weight. */
static inline gn_float4 gn_float4_blend(const gn_float4 values[3], gn_float4 weights)
{
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

#endif
