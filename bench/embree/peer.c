#include "embree/peer.h"

#include "embree/trace.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define FOR(work) (1u << (work))

typedef struct tree_mode {
    const char *name;
    uint32_t works; /* the kinds of tree_work for which it is tried */
    enum RTCSceneFlags flags;
    enum RTCBuildQuality scene_quality, mesh_quality;
} tree_mode;

enum {
    HIGH,
    MEDIUM,
    LOW,
    REFIT,
    ROBUST,
    TREE_COUNT
};

/* clang-format off */
static const tree_mode tree_modes[TREE_COUNT] = {
    [HIGH] = {"high-quality tree", FOR(TREE_KEPT),
              RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_HIGH, RTC_BUILD_QUALITY_HIGH},
    [MEDIUM] = {"medium-quality tree", FOR(TREE_KEPT) | FOR(TREE_BUILT) | FOR(TREE_UPDATED),
                RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_MEDIUM},
    [LOW] = {"low-quality tree", FOR(TREE_BUILT) | FOR(TREE_UPDATED),
             RTC_SCENE_FLAG_DYNAMIC, RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_LOW},
    [REFIT] = {"refitted tree", FOR(TREE_UPDATED),
               RTC_SCENE_FLAG_DYNAMIC, RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_REFIT},
    [ROBUST] = {"watertight tree", 0,
                RTC_SCENE_FLAG_ROBUST, RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_MEDIUM},
};
/* clang-format on */

static const trace_mode trace_modes[] = {
    {"16 coherent rays", 16, .is_coherent = true},
    {"16 rays", 16, .is_coherent = false},
    {"8 coherent rays", 8, .is_coherent = true},
    {"8 rays", 8, .is_coherent = false},
    {"4 coherent rays", 4, .is_coherent = true},
    {"single rays", 1, .is_coherent = false},
    {"16 coherent samples", 16, .is_coherent = true, .across_samples = true},
    {"16 samples", 16, .across_samples = true},
    {"8 coherent samples", 8, .is_coherent = true, .across_samples = true},
};

struct embree_peer {
    gn_context *context;
    const bench_scene *scene;
    RTCDevice device;
    RTCScene kept[TREE_COUNT];     /* built on first use */
    RTCGeometry extra;             /* or NULL */
    enum RTCFeatureFlags features; /* that it needs */
    float epsilon;
    atomic_llong bytes;
};

/* One way of running a workload. */
typedef struct attempt {
    embree_peer *peer;
    const workload *work;
    const tree_mode *tree;
    RTCScene scene;
    const trace_mode *mode;
    bool by_rows;
    size_t every;
    float *visibility;
} attempt;

static void stop(void *user, enum RTCError error, const char *text)
{
    (void)user;
    bench_fail("Embree failed with error %d: %s", error, text);
}

static bool count_bytes(void *user, ssize_t bytes, bool is_done)
{
    (void)is_done;
    atomic_fetch_add(&((embree_peer *)user)->bytes, bytes);
    return true;
}

embree_peer *embree_peer_create(gn_context *context, const bench_scene *scene)
{
    static const char *const limits[] = {[GN_SIMD_BASELINE] = "max_isa=sse2",
                                         [GN_SIMD_AVX2] = "max_isa=avx2",
                                         [GN_SIMD_AVX512] = "frequency_level=simd512"};
    char config[128];
    snprintf(config, sizeof config, "threads=%u,start_threads=1,%s", gn_context_threads(context),
             limits[gn_context_simd(context)]);
    embree_peer *peer = bench_allocate(1, sizeof *peer);
    peer->context = context;
    peer->scene = scene;
    peer->device = rtcNewDevice(config);
    if (!peer->device)
        stop(NULL, rtcGetDeviceError(NULL), config);
    rtcSetDeviceErrorFunction(peer->device, stop, NULL);
    rtcSetDeviceMemoryMonitorFunction(peer->device, count_bytes, peer);

    /* Its triangle test rounds at the size of the scene's largest coordinates. */
    double extent = fmax(gn_vec3_length(scene->bounds.min), gn_vec3_length(scene->bounds.max));
    peer->epsilon = (float)(extent * FLT_EPSILON);
    return peer;
}

void embree_peer_destroy(embree_peer *peer)
{
    if (!peer)
        return;
    for (size_t i = 0; i < TREE_COUNT; i++)
        if (peer->kept[i])
            rtcReleaseScene(peer->kept[i]);
    if (peer->extra)
        rtcReleaseGeometry(peer->extra);
    rtcReleaseDevice(peer->device);
    free(peer);
}

RTCDevice embree_peer_device(const embree_peer *peer)
{
    return peer->device;
}

void embree_peer_add_geometry(embree_peer *peer, RTCGeometry geometry,
                              enum RTCFeatureFlags features)
{
    peer->extra = geometry;
    peer->features = features;
}

static void share_vertices(const embree_peer *peer, RTCGeometry mesh, const float *vertices)
{
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices, 0,
                               3 * sizeof(float), peer->scene->vertex_count);
    rtcCommitGeometry(mesh);
}

static RTCScene build_tree(const embree_peer *peer, const tree_mode *tree)
{
    RTCScene scene = rtcNewScene(peer->device);
    rtcSetSceneFlags(scene, tree->flags);
    rtcSetSceneBuildQuality(scene, tree->scene_quality);
    RTCGeometry mesh = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, tree->mesh_quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               peer->scene->indices, 0, 3 * sizeof(uint32_t),
                               peer->scene->triangle_count);
    share_vertices(peer, mesh, peer->scene->positions);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    if (peer->extra)
        rtcAttachGeometry(scene, peer->extra);
    rtcCommitScene(scene);
    return scene;
}

RTCScene embree_peer_build_prototype(const embree_peer *peer, const bench_scene *mesh)
{
    return build_tree(&(embree_peer){.scene = mesh, .device = peer->device}, &tree_modes[HIGH]);
}

static RTCScene kept_tree(embree_peer *peer, size_t tree)
{
    if (!peer->kept[tree])
        peer->kept[tree] = build_tree(peer, &tree_modes[tree]);
    return peer->kept[tree];
}

static void trace_frame(void *data, size_t index)
{
    const attempt *a = data;
    const frame *current = &a->work->frames[index];
    trace_job job = {.scene = a->scene,
                     .features = a->peer->features,
                     .mode = a->mode,
                     .light = &current->light,
                     .receivers = &current->receivers,
                     .samples = a->work->samples,
                     .epsilon = a->peer->epsilon,
                     .by_rows = a->by_rows,
                     .every = a->every,
                     .visibility = a->visibility + index * workload_receiver_count(a->work)};
    embree_trace(a->peer->context, &job);
}

static void prepare_frame(void *data)
{
    attempt *a = data;
    if (a->work->tree == TREE_BUILT)
        rtcReleaseScene(a->scene);
}

static void update_tree(const attempt *a, size_t index)
{
    share_vertices(a->peer, rtcGetGeometry(a->scene, 0), a->work->frames[index].vertices);
    rtcCommitScene(a->scene);
}

static void run_frame(void *data, size_t index)
{
    attempt *a = data;
    if (a->work->tree == TREE_BUILT)
        a->scene = build_tree(a->peer, a->tree);
    if (a->work->tree == TREE_UPDATED)
        update_tree(a, index);
    trace_frame(a, index);
}

static attempt start_attempt(embree_peer *peer, const workload *work, size_t tree)
{
    attempt a = {.peer = peer, .work = work, .tree = &tree_modes[tree], .every = 1};
    if (work->tree == TREE_KEPT) {
        a.scene = kept_tree(peer, tree);
        rtcRetainScene(a.scene);
    } else {
        a.scene = build_tree(peer, a.tree);
    }
    if (work->tree == TREE_UPDATED)
        update_tree(&a, 0);
    return a;
}

static double time_tracing(attempt a, size_t every, double seconds)
{
    a.every = every;
    return bench_time(&(bench_task){NULL, trace_frame, &a, 1}, seconds);
}

static bool is_bound_by_traversal(const workload *work)
{
    return work->samples > 1 || work->frames[0].receivers.height == 1;
}

/* Tries each kind of packet on a sample of the first frame's tiles, and gives the best time. */
static double choose_packets(attempt *a)
{
    size_t every = is_bound_by_traversal(a->work) ? 67 : 7;
    double best = INFINITY;
    for (size_t i = 0; i < GN_COUNT(trace_modes); i++) {
        if (trace_modes[i].across_samples && a->work->samples == 1)
            continue;
        attempt trial = *a;
        trial.mode = &trace_modes[i];
        double spent = time_tracing(trial, every, 0);
        if (spent < 2 * best) /* a contender gets warm caches and more turns */
            spent = fmin(spent, time_tracing(trial, every, 0.015));
        if (spent < best) {
            best = spent;
            *a = trial;
        }
    }
    return best;
}

/* The order of packets matters only while memory, not traversal, sets the pace. */
static void choose_order(attempt *a)
{
    if (is_bound_by_traversal(a->work))
        return;
    attempt rows = *a;
    rows.by_rows = true;
    if (time_tracing(rows, 1, 0.04) < time_tracing(*a, 1, 0.04))
        *a = rows;
}

embree_timing embree_peer_time(embree_peer *peer, const workload *work, double seconds,
                               float *visibility)
{
    embree_timing best = {.seconds = INFINITY};
    double best_trial = INFINITY;
    for (size_t tree = 0; tree < TREE_COUNT; tree++) {
        if (!(tree_modes[tree].works & FOR(work->tree)))
            continue;
        attempt a = start_attempt(peer, work, tree);
        float *trial_results = bench_allocate(workload_receiver_count(work), sizeof(float));
        a.visibility = trial_results;
        double trial = choose_packets(&a);

        /* A whole frame of soft shadows takes too long to spend on a tree that lost its trial. */
        if (work->samples == 1 || trial < best_trial) {
            choose_order(&a);
            a.visibility = visibility;
            double spent =
                bench_time(&(bench_task){prepare_frame, run_frame, &a, work->frame_count}, seconds);
            if (spent < best.seconds) {
                best.seconds = spent;
                snprintf(best.mode, sizeof best.mode, "%s, %s, by %s", a.tree->name, a.mode->name,
                         a.by_rows ? "rows" : "tiles");
            }
            best_trial = trial;
        }
        free(trial_results);
        rtcReleaseScene(a.scene);
    }
    return best;
}

void embree_peer_reference(embree_peer *peer, const gn_light *light, const gn_receivers *receivers,
                           uint32_t samples, double turn, float *visibility)
{
    trace_job job = {.scene = kept_tree(peer, ROBUST),
                     .mode = &(trace_mode){.lanes = 16, .across_samples = samples > 1},
                     .features = peer->features,
                     .light = light,
                     .receivers = receivers,
                     .samples = samples,
                     .turn = turn,
                     .epsilon = peer->epsilon,
                     .every = 1};
    job.visibility = visibility;
    embree_trace(peer->context, &job);
}

size_t embree_peer_memory(embree_peer *peer)
{
    size_t least = SIZE_MAX;
    for (size_t tree = HIGH; tree <= MEDIUM; tree++) {
        long long before = atomic_load(&peer->bytes);
        RTCScene scene = build_tree(peer, &tree_modes[tree]);
        least = gn_size_min(least, (size_t)(atomic_load(&peer->bytes) - before));
        rtcReleaseScene(scene);
    }
    return least + 3 * sizeof(float) * peer->scene->vertex_count +
           3 * sizeof(uint32_t) * peer->scene->triangle_count;
}
