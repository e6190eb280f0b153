/* Embree as a peer: it runs a workload in the mode that trials show to be its fastest. */
#ifndef BENCH_EMBREE_PEER_H
#define BENCH_EMBREE_PEER_H

#include "embree/workload.h"

#include <embree4/rtcore.h>

typedef struct embree_peer embree_peer;

/* Takes the context's threads and vector tier. Embree's thread limit is shared by all its devices,
 * so only one peer may exist at a time. */
embree_peer *embree_peer_create(gn_context *context, const bench_scene *scene);
void embree_peer_destroy(embree_peer *peer);

RTCDevice embree_peer_device(const embree_peer *peer);

/* Puts a committed geometry beside the scene's triangles, and takes it over. Call it once, before
 * anything is traced. `features` are those that tracing it needs. */
void embree_peer_add_geometry(embree_peer *peer, RTCGeometry geometry,
                              enum RTCFeatureFlags features);

/* A high-quality tree of another mesh, for instances of it. The caller releases it. */
RTCScene embree_peer_build_prototype(const embree_peer *peer, const bench_scene *mesh);

typedef struct embree_timing {
    double seconds; /* a frame */
    char mode[80];
} embree_timing;

/* Leaves the results of all frames, one after another, in `visibility`. */
embree_timing embree_peer_time(embree_peer *peer, const workload *work, double seconds,
                               float *visibility);

/* Traces off the clock, with a watertight tree. `samples` is 1 or a multiple of 16. */
void embree_peer_reference(embree_peer *peer, const gn_light *light, const gn_receivers *receivers,
                           uint32_t samples, double turn, float *visibility);

/* The bytes of the smaller of its two static trees, with the vertices and indices that it needs. */
size_t embree_peer_memory(embree_peer *peer);

#endif
