/* What a clear surface mirrors, by which the eye knows glass: a plain sky, and each light's gleam.
 */
#ifndef GN_JOBS_GLOSS_H
#define GN_JOBS_GLOSS_H

#include "jobs/float4.h"

#define GN_GLASS_REFLECTANCE 0.04f /* seen squarely, at a refractive index of 1.5 */
#define GN_GLEAM_EXPONENT 300.0f

/* The share that is mirrored, after Schlick 1994. His fifth power is here the third, which stands
 * in for the rims that refraction gives real glass. */
static inline float gn_gloss_share(gn_float4 normal, gn_float4 toward_eye)
{
    float slant = 1 - gn_saturate(fabsf(gn_float4_dot(normal, toward_eye)));
    return GN_GLASS_REFLECTANCE + (1 - GN_GLASS_REFLECTANCE) * slant * slant * slant;
}

/* How much of the mirrored ray sees sky rather than ground. `up` has unit length. */
static inline float gn_gloss_sky(gn_float4 normal, gn_float4 toward_eye, gn_float4 up)
{
    gn_float4 mirrored = normal * (2 * gn_float4_dot(normal, toward_eye)) - toward_eye;
    return gn_saturate(0.5f + 4 * gn_float4_dot(mirrored, up));
}

/* A normalised Blinn-Phong lobe, as a multiple of what a white matt surface would send back. */
static inline float gn_gloss_gleam(gn_float4 normal, gn_float4 toward_eye, gn_float4 toward_light)
{
    float cosine = gn_float4_dot(normal, gn_float4_normalize(toward_eye + toward_light));
    if (!(cosine > 0.9f))
        return 0;
    return GN_GLASS_REFLECTANCE * (GN_GLEAM_EXPONENT + 8) / 8 * powf(cosine, GN_GLEAM_EXPONENT);
}

#endif
