/* Shadow rays through Embree, in each of the ways that can be its fastest. */
#ifndef BENCH_EMBREE_TRACE_H
#define BENCH_EMBREE_TRACE_H

#include "harness/harness.h"

#include <embree4/rtcore.h>

typedef struct trace_mode {
    const char *name;
    int lanes;           /* rays in a call: 1, 4, 8 or 16 */
    bool is_coherent;    /* RTC_RAY_QUERY_FLAG_COHERENT */
    bool across_samples; /* a packet holds one receiver's samples, not one sample's receivers */
} trace_mode;

typedef struct trace_job {
    RTCScene scene;
    enum RTCFeatureFlags features; /* beside triangles */
    const trace_mode *mode;
    const gn_light *light;         /* a sun, a sky, a point without a radius, or a rect */
    const gn_receivers *receivers; /* packed; 4 divides a grid's sides, and 16 a list's length */
    uint32_t samples;              /* 1, or a multiple of 16 */
    double turn;   /* of the sample set about the light, or its shift along a rect, from 0 to 1 */
    float epsilon; /* rays start this far along the normal */
    bool by_rows;  /* works along rows of packets, not in square tiles */
    size_t every;  /* traces one tile in this many */
    float *visibility;
} trace_job;

/* Point i of a golden-ratio lattice on the light: Vogel's spiral on a sun. */
gn_vec3 embree_sample_light(const gn_light *light, uint32_t i, uint32_t count, double turn);

/* Runs on the context's threads, as Gnomon's own queries do. */
void embree_trace(gn_context *context, const trace_job *job);

#endif
