#include "motion/peer.h"

#include "base/parallel.h"
#include "embree/packets.h"
#include "embree/trace.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 4,  /* of a block of receivers */
    TILE = 16, /* blocks in a row that a thread takes */
    REFERENCE_SAMPLES = 512,
    TRIAL_EVERY = 29, /* tiles */
    TIME_STRIDE = 27  /* pairs the light's points with the instants */
};

static const trace_mode modes[] = {
    {"16 coherent rays", 16, .is_coherent = true},
    {"16 rays", 16, .is_coherent = false},
    {"8 coherent rays", 8, .is_coherent = true},
    {"16 instants", 16, .across_samples = true},
};

typedef struct blurrer {
    gn_context *context;
    const motion_work *work;
    RTCScene still, movers, swept; /* the first and last are NULL if everything moves */
    const trace_mode *mode;
    float epsilon;
    uint32_t samples;
    size_t every;
    float *visibility;
    float targets[3][REFERENCE_SAMPLES], times[REFERENCE_SAMPLES];
} blurrer;

static RTCGeometry triangles(RTCDevice device, const uint32_t *indices, size_t count,
                             unsigned steps)
{
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryTimeStepCount(geometry, steps);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices, 0, 12,
                               count);
    return geometry;
}

static float *new_vertices(RTCGeometry geometry, unsigned step, size_t count)
{
    return rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT3, 12,
                                   count);
}

static void attach(RTCScene scene, RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCScene committed(RTCScene scene)
{
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
    return scene;
}

static RTCScene build_still(RTCDevice device, const bench_scene *mesh)
{
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = triangles(device, mesh->indices, mesh->triangle_count, 1);
    memcpy(new_vertices(geometry, 0, mesh->vertex_count), mesh->positions, 12 * mesh->vertex_count);
    attach(scene, geometry);
    return committed(scene);
}

/* Every mover as triangles with two keys. Also gives the bounds of each. */
static RTCScene build_flat(RTCDevice device, const motion_work *work, gn_bounds *swept)
{
    RTCScene scene = rtcNewScene(device);
    for (size_t m = 0; m < work->mover_count; m++) {
        RTCGeometry geometry =
            triangles(device, work->mesh->indices, work->mesh->triangle_count, 2);
        swept[m] = gn_bounds_empty();
        for (unsigned key = 0; key < 2; key++) {
            float *xyz = new_vertices(geometry, key, work->mesh->vertex_count);
            for (size_t i = 0; i < work->mesh->vertex_count; i++) {
                gn_vec3 p =
                    gn_vec3_step(work->offsets[m][key],
                                 gn_vec3_from_floats(work->vertices[key] + 3 * i), work->scale);
                gn_vec3_to_floats(p, xyz + 3 * i);
                swept[m] = gn_bounds_include(swept[m], p);
            }
        }
        attach(scene, geometry);
    }
    return committed(scene);
}

static RTCScene build_instanced(RTCDevice device, const motion_work *work)
{
    RTCScene scene = rtcNewScene(device), mesh = build_still(device, work->mesh);
    for (size_t m = 0; m < work->mover_count; m++) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(geometry, mesh);
        rtcSetGeometryTimeStepCount(geometry, 2);
        for (unsigned key = 0; key < 2; key++) {
            float s = (float)work->scale, columns[12] = {s, 0, 0, 0, s, 0, 0, 0, s};
            gn_vec3_to_floats(work->offsets[m][key], columns + 9);
            rtcSetGeometryTransform(geometry, key, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
        }
        attach(scene, geometry);
    }
    rtcReleaseScene(mesh);
    return committed(scene);
}

/* Under a sun that has a size, boxes grow by its spread over four times their own size, which is
 * further than the movers are from what they shade. */
static RTCScene build_swept(RTCDevice device, const motion_work *work, const gn_bounds *swept)
{
    static const uint32_t faces[40] = {0, 1, 2, 1, 2, 3, 4, 5, 6, 5, 6, 7, 0, 1, 4, 1, 4, 5,
                                       2, 3, 6, 3, 6, 7, 0, 2, 4, 2, 4, 6, 1, 3, 5, 3, 5, 7};
    RTCScene scene = rtcNewScene(device);
    for (size_t m = 0; m < work->mover_count; m++) {
        double room =
            4 * gn_vec3_length(gn_bounds_size(swept[m])) * tan(gn_radians(work->light.angle) / 2);
        gn_vec3 padding = {room, room, room};
        gn_bounds box = {gn_vec3_sub(swept[m].min, padding), gn_vec3_add(swept[m].max, padding)};
        RTCGeometry geometry = triangles(device, faces, 12, 1);
        float *xyz = new_vertices(geometry, 0, 8);
        for (int corner = 0; corner < 8; corner++)
            gn_vec3_to_floats(gn_bounds_corner(box, corner), xyz + 3 * corner);
        attach(scene, geometry);
    }
    return committed(scene);
}

/* Sixteen receivers, at either end of the shutter. */
typedef struct block {
    _Alignas(64) float start[6][16]; /* a position and a normal */
    float travel[6][16];
} block;

typedef struct packet {
    struct RTCRay16 rays;
    _Alignas(64) int valid[16]; /* the rays that have not been blocked */
} packet;

/* Lane i takes receiver `receiver` + i x `along`, and sample `sample` + i x (1 - `along`). */
EMBREE_INLINE void aim(const blurrer *self, const block *b, const int *wanted, size_t receiver,
                       size_t sample, size_t along, packet *p)
{
    float is_local = self->work->light.kind == GN_LIGHT_SUN ? 0 : 1;
    for (size_t i = 0; i < 16; i++) {
        size_t r = receiver + i * along, s = sample + i * (1 - along);
        float time = self->times[s], at[6];
        for (int k = 0; k < 6; k++)
            at[k] = b->start[k][r] + time * b->travel[k][r];
        p->rays.org_x[i] = at[0] + self->epsilon * at[3];
        p->rays.org_y[i] = at[1] + self->epsilon * at[4];
        p->rays.org_z[i] = at[2] + self->epsilon * at[5];
        p->rays.dir_x[i] = self->targets[0][s] - is_local * at[0];
        p->rays.dir_y[i] = self->targets[1][s] - is_local * at[1];
        p->rays.dir_z[i] = self->targets[2][s] - is_local * at[2];
        p->rays.time[i] = time;
        p->rays.tnear[i] = 0;
        p->rays.tfar[i] = is_local > 0 ? 1 : INFINITY;
        p->rays.mask[i] = UINT32_MAX;
        p->rays.id[i] = p->rays.flags[i] = 0;
        float facing =
            at[3] * p->rays.dir_x[i] + at[4] * p->rays.dir_y[i] + at[5] * p->rays.dir_z[i];
        p->valid[i] = wanted[r] & -(facing > 0);
    }
}

EMBREE_INLINE bool has_any(const int *valid)
{
    int any = 0;
    for (int i = 0; i < 16; i++)
        any |= valid[i];
    return any;
}

EMBREE_INLINE void occlude(const blurrer *self, RTCScene scene, packet *p)
{
    if (!has_any(p->valid))
        return;
    bool moves = scene == self->movers;
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.feature_mask =
        RTC_FEATURE_FLAG_TRIANGLE | RTC_FEATURE_FLAG_INSTANCE | RTC_FEATURE_FLAG_MOTION_BLUR;
    if (moves ? self->mode->is_coherent : !self->mode->across_samples)
        arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    embree_occlude(scene, &arguments, moves ? self->mode->lanes : 16, p->valid, &p->rays);
    for (int i = 0; i < 16; i++)
        p->valid[i] &= -(p->rays.tfar[i] >= 0);
}

/* Adds the samples that each wanted receiver sees. */
EMBREE_INLINE void trace_samples(const blurrer *self, const block *b, const int *wanted,
                                 const int *under, float *seen)
{
    bool is_soft = self->work->light.angle > 0, is_under = has_any(under);
    packet p;
    if (self->mode->across_samples && is_under) {
        for (size_t r = 0; r < 16; r++)
            for (size_t s = 0; wanted[r] && s < self->samples; s += 16) {
                aim(self, b, wanted, r, s, 0, &p);
                if (is_soft && self->still)
                    occlude(self, self->still, &p);
                occlude(self, self->movers, &p);
                for (int i = 0; i < 16; i++)
                    seen[r] -= (float)p.valid[i];
            }
        return;
    }
    for (size_t s = 0; s < self->samples; s++) {
        aim(self, b, wanted, 0, s, 1, &p);
        if (is_soft && self->still)
            occlude(self, self->still, &p);
        if (is_under)
            occlude(self, self->movers, &p);
        for (int i = 0; i < 16; i++)
            seen[i] -= (float)p.valid[i];
    }
}

EMBREE_INLINE void load(const motion_work *work, size_t first, block *b)
{
    const float *own[] = {work->receivers.positions, work->receivers.normals};
    for (size_t i = 0; i < 16; i++) {
        size_t at = 3 * (first + i / SIDE * work->receivers.width + i % SIDE);
        for (size_t k = 0; k < 6; k++) {
            const float *from = work->rides[0][k / 3], *to = work->rides[1][k / 3];
            b->start[k][i] = (from ? from : own[k / 3])[at + k % 3];
            b->travel[k][i] = from ? to[at + k % 3] - b->start[k][i] : 0;
        }
    }
}

EMBREE_INLINE void blur_block(const blurrer *self, size_t first)
{
    block b;
    load(self->work, first, &b);
    _Alignas(64) int wanted[16], under[16];
    float seen[16] = {0}, samples = (float)self->samples;
    for (int i = 0; i < 16; i++)
        under[i] = wanted[i] = -!isnan(b.start[0][i]);
    if (self->still) {
        bool is_soft = self->work->light.angle > 0;
        packet p;
        aim(self, &b, wanted, 0, 0, 1, &p);
        if (!is_soft)
            occlude(self, self->still, &p);
        memcpy(under, is_soft ? wanted : p.valid, sizeof under);
        occlude(self, self->swept, &p);
        for (int i = 0; i < 16; i++) {
            under[i] &= ~p.valid[i];
            seen[i] = !is_soft && p.valid[i] ? samples : 0;
            wanted[i] = is_soft ? wanted[i] : under[i];
        }
    }
    if (has_any(wanted))
        trace_samples(self, &b, wanted, under, seen);
    for (size_t i = 0; i < 16; i++)
        self->visibility[first + i / SIDE * self->work->receivers.width + i % SIDE] =
            isnan(b.start[0][i]) ? 1 : seen[i] / samples;
}

EMBREE_EACH_TIER static void blur_tile(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const blurrer *self = data;
    size_t width = self->work->receivers.width, first = index * self->every * TILE * SIDE;
    unsigned control = embree_flush_denormals();
    for (size_t x = first % width; x < first % width + TILE * SIDE; x += SIDE)
        blur_block(self, first / width * SIDE * width + x);
    embree_restore_denormals(control);
}

static void blur(void *data, size_t frame_index)
{
    (void)frame_index;
    blurrer *self = data;
    for (uint32_t i = 0; i < self->samples; i++) {
        gn_vec3 target = embree_sample_light(&self->work->light, i, self->samples, 0);
        for (int axis = 0; axis < 3; axis++)
            self->targets[axis][i] = (float)gn_vec3_get(target, axis);
        uint32_t step = self->work->light.angle > 0 ? i * TIME_STRIDE % self->samples : i;
        self->times[i] = ((float)step + 0.5f) / (float)self->samples;
    }
    size_t tiles = self->work->receivers.width * self->work->receivers.height / (16 * TILE);
    bench_require(gn_parallel_for(
        self->context, &(gn_loop){blur_tile, self, .count = gn_divide_up(tiles, self->every)}));
}

/* Leaves the blurrer in the fastest mode, and gives the index of its tree. */
static size_t choose_mode(blurrer *self, const RTCScene trees[2])
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < 2 * GN_COUNT(modes); i++) {
        self->mode = &modes[i / 2];
        self->movers = trees[i % 2];
        double seconds =
            self->movers ? bench_time(&(bench_task){NULL, blur, self, 1}, 0) : INFINITY;
        best = seconds < least ? i : best;
        least = fmin(seconds, least);
    }
    self->mode = &modes[best / 2];
    self->movers = trees[best % 2];
    return best % 2;
}

embree_timing motion_peer_time(gn_context *context, const motion_work *work, double seconds,
                               float *visibility, float *reference)
{
    const bench_scene *largest = work->still ? work->still : work->mesh;
    embree_peer *peer = embree_peer_create(context, largest);
    RTCDevice device = embree_peer_device(peer);
    gn_bounds swept[MAX_MOVERS];
    const RTCScene trees[2] = {
        build_flat(device, work, swept),
        work->vertices[0] == work->vertices[1] ? build_instanced(device, work) : NULL};
    double extent = fmax(gn_vec3_length(largest->bounds.min), gn_vec3_length(largest->bounds.max));
    blurrer self = {.context = context,
                    .work = work,
                    .still = work->still ? build_still(device, work->still) : NULL,
                    .swept = work->still ? build_swept(device, work, swept) : NULL,
                    .epsilon = (float)(extent * FLT_EPSILON * (work->still ? 1 : 4)),
                    .samples = SOFT_SAMPLES,
                    .every = TRIAL_EVERY};
    self.visibility = visibility;
    size_t tree = choose_mode(&self, trees);
    self.every = 1;
    embree_timing timing = {.seconds = bench_time(&(bench_task){NULL, blur, &self, 1}, seconds)};
    snprintf(timing.mode, sizeof timing.mode, "%s, %s", tree ? "instances" : "triangles",
             self.mode->name);

    for (size_t i = 0; i < work->receivers.width * work->receivers.height; i++)
        reference[i] = NAN;
    self.samples = REFERENCE_SAMPLES;
    self.every = 2 * TRIAL_EVERY + 1;
    self.visibility = reference;
    blur(&self, 0);

    const RTCScene all[] = {trees[0], trees[1], self.still, self.swept};
    for (size_t i = 0; i < GN_COUNT(all); i++)
        if (all[i])
            rtcReleaseScene(all[i]);
    embree_peer_destroy(peer);
    return timing;
}
