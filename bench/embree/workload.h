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
    bench_query(scene, light, &technique, receivers, visibility);
}

/* Gnomon's side of a workload whose scene stays as it is. */
typedef struct workload_run {
    gn_scene *scene;
    const workload *work;
    float *visibility; /* of each frame in turn */
} workload_run;

static inline void workload_run_frame(void *data, size_t index)
{
    const workload_run *run = data;
    const frame *current = &run->work->frames[index];
    workload_query(run->scene, &current->light, &current->receivers,
                   run->visibility + index * workload_receiver_count(run->work));
}

/* The least agreement of any frame. Each array holds the results of all frames in turn. */
static inline double workload_agreement(const workload *work, const float *ours,
                                        const float *theirs, double within)
{
    double least = 1;
    for (size_t i = 0; i < work->frame_count; i++) {
        size_t first = i * workload_receiver_count(work);
        least = fmin(least, bench_agreement(&work->frames[i].receivers, ours + first,
                                            theirs + first, within));
    }
    return least;
}

#endif
