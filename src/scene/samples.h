/* Well-spread points on the unit disc or the square [-1, 1]^2, for sampling a light. There are
 * several patterns, and each receiver picks one by a hash of its place, so that the errors of
 * neighbours are unrelated: penumbras get a fine grain in place of bands. */
#ifndef GN_SCENE_SAMPLES_H
#define GN_SCENE_SAMPLES_H

#include "base/context.h"

#define GN_MAX_SAMPLES (1u << 20)
#define GN_MAX_PATTERNS 64

/* Samples are traced in batches of this many, a bit each. */
#define GN_BATCH 64

typedef struct gn_sample_batch {
    _Alignas(64) float a[GN_BATCH];
    float b[GN_BATCH];
} gn_sample_batch;

typedef struct gn_samples {
    uint32_t count;           /* in each pattern */
    uint32_t batch_count;     /* in each pattern; the last is padded with zeros */
    uint32_t pattern_count;   /* a power of two */
    gn_sample_batch *batches; /* pattern by pattern; release it when done */
} gn_samples;

gn_status gn_samples_create(gn_context *context, bool is_round, uint32_t count,
                            gn_samples *samples);

/* How far round the disc, or along the square, each point lies from the one before: from 0 to 1. */
double gn_samples_turn(bool is_round, uint32_t count);

/* The pattern for a receiver: two rounds of multiplicative hashing. */
static inline uint32_t gn_samples_pattern(const gn_samples *samples, uint64_t place)
{
    const uint64_t golden = 0x9e3779b97f4a7c15u;
    uint64_t hash = (place + 1) * golden;
    return (uint32_t)((hash ^ hash >> 29) * golden >> 58) & (samples->pattern_count - 1);
}

#endif
