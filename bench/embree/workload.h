/* One row of the benchmark on one scene, described so that either side can run it. */
#ifndef BENCH_EMBREE_WORKLOAD_H
#define BENCH_EMBREE_WORKLOAD_H

#include "harness/scenes.h"

#define SOFT_SAMPLES 64

/* What a frame does to the tree, on the clock, before its query. */
typedef enum tree_work {
    TREE_KEPT,
    TREE_BUILT,
    TREE_UPDATED
} tree_work;

typedef struct frame {
    gn_light light;
    gn_receivers receivers;
    float *vertices; /* for TREE_UPDATED */
} frame;

typedef struct workload {
    const bench_scene *scene;
    tree_work tree;
    uint32_t samples; /* 1 for hard shadows */
    frame frames[BENCH_MAX_FRAMES];
    size_t frame_count;
} workload;

static inline size_t workload_receiver_count(const workload *work)
{
    return work->frames[0].receivers.width * work->frames[0].receivers.height;
}

/* Gnomon's side of one frame's tracing. */
static inline void workload_query(const gn_scene *scene, const gn_light *light,
                                  const gn_receivers *receivers, float *visibility)
{
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_RAY);
    technique.samples = SOFT_SAMPLES;
    gn_shadow *shadow;
    bench_require(gn_shadow_create(scene, light, &technique, &shadow));
    bench_require(gn_shadow_query(shadow, receivers, visibility));
    gn_shadow_destroy(shadow);
}

#endif
