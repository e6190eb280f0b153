/* Receivers are read in blocks of 4 x 4, and rays are set up for a whole block in vector code, so
 * that the time is Embree's. Holes and rays from below a receiver's horizon are never traced. All
 * receivers share one set of samples, which keeps the packets coherent. */
#include "embree/trace.h"

#include "base/parallel.h"
#include "embree/packets.h"
#include "scene/emitter.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 16,
    TILE_SIDE = 8, /* in blocks */
    ROW_TILE = 120
};

/* Three coordinates for each of 16 lanes. */
typedef struct vectors {
    _Alignas(64) float x[BLOCK];
    float y[BLOCK], z[BLOCK];
} vectors;

typedef struct tracer {
    const trace_job *job;
    struct RTCOccludedArguments arguments;
    vectors *samples; /* directions for a sun, else positions */
    float is_local;   /* 0 for a sun, else 1 */
    float reach;      /* in lengths of a ray's direction */
    gn_emitter sky;   /* if the light is one; the lengths of its samples are their weights */

    size_t run, row_step; /* a block is four runs of four receivers, `run` apart */
    size_t columns, rows; /* of blocks */
    size_t tile_columns, tile_rows, tiles_across;
} tracer;

gn_vec3 embree_sample_light(const gn_light *light, uint32_t i, uint32_t count, double turn)
{
    if (light->kind == GN_LIGHT_SKY) {
        gn_emitter sky = gn_emitter_from_light(light, (gn_vec3){0, 0, 0});
        gn_sky_sample sample = gn_sky_sample_at(&sky, i, count);
        return gn_vec3_scale(gn_vec3_from_floats(sample.direction), sample.weight);
    }
    double a = (i + 0.5) / count, b = fmod(0.5 + turn + i * 0.6180339887498949, 1);
    if (light->kind != GN_LIGHT_SUN)
        return gn_vec3_step(gn_vec3_step(light->position, light->u, a - 0.5), light->v, b - 0.5);
    gn_vec3 axis = gn_vec3_normalize(light->toward), u, v;
    gn_vec3_basis(axis, &u, &v);
    double height = 1 - a * (1 - cos(gn_radians(light->angle) / 2));
    gn_vec3 outward = gn_vec3_step(gn_vec3_scale(u, cos(2 * GN_PI * b)), v, sin(2 * GN_PI * b));
    return gn_vec3_step(gn_vec3_scale(axis, height), outward, sqrt(1 - height * height));
}

EMBREE_INLINE void splat(vectors *to, const vectors *from, size_t lane)
{
    float x = from->x[lane], y = from->y[lane], z = from->z[lane];
    for (int i = 0; i < BLOCK; i++) {
        to->x[i] = x;
        to->y[i] = y;
        to->z[i] = z;
    }
}

/* For each lane: how many samples its origin sees; or, of a sky, the weight of those and of all. */
typedef struct tally {
    float seen[BLOCK], whole[BLOCK];
} tally;

EMBREE_INLINE void trace_rays(tracer *t, const vectors *origin, const vectors *normal,
                              const vectors *sample, tally *sums)
{
    struct RTCRay16 rays;
    _Alignas(64) int valid[BLOCK];
    float facing[BLOCK];
    int any = 0;
    for (int i = 0; i < BLOCK; i++) {
        rays.org_x[i] = origin->x[i];
        rays.org_y[i] = origin->y[i];
        rays.org_z[i] = origin->z[i];
        rays.dir_x[i] = sample->x[i] - t->is_local * origin->x[i];
        rays.dir_y[i] = sample->y[i] - t->is_local * origin->y[i];
        rays.dir_z[i] = sample->z[i] - t->is_local * origin->z[i];
        rays.tnear[i] = rays.time[i] = 0;
        rays.tfar[i] = t->reach;
        rays.mask[i] = UINT32_MAX;
        rays.id[i] = rays.flags[i] = 0;
        facing[i] = normal->x[i] * rays.dir_x[i] + normal->y[i] * rays.dir_y[i] +
                    normal->z[i] * rays.dir_z[i];
        valid[i] = facing[i] > 0 ? -1 : 0;
        any |= valid[i];
    }
    if (!any)
        return;
    embree_occlude(t->job->scene, &t->arguments, t->job->mode->lanes, valid, &rays);
    if (t->sky.shape != GN_EMITTER_SKY) {
        for (int i = 0; i < BLOCK; i++)
            sums->seen[i] += (float)((valid[i] != 0) & (rays.tfar[i] >= 0));
        return;
    }
    for (int i = 0; i < BLOCK; i++) {
        float weight = valid[i] ? facing[i] : 0;
        sums->whole[i] += weight;
        sums->seen[i] += rays.tfar[i] >= 0 ? weight : 0;
    }
}

EMBREE_INLINE void count_seen(tracer *t, const vectors *origins, const vectors *normals,
                              size_t lane, tally *sums)
{
    vectors origin, normal;
    splat(&origin, origins, lane);
    splat(&normal, normals, lane);
    tally own = {0};
    for (size_t group = 0; group < t->job->samples / BLOCK; group++)
        trace_rays(t, &origin, &normal, &t->samples[group], &own);
    for (int i = 0; i < BLOCK; i++) {
        sums->seen[lane] += own.seen[i];
        sums->whole[lane] += own.whole[i];
    }
}

EMBREE_INLINE void load_block(const tracer *t, const float *array, size_t first, vectors *block)
{
    float packed[3 * BLOCK];
    for (size_t run = 0; run < 4; run++)
        memcpy(&packed[12 * run], &array[3 * (first + run * t->run)], 12 * sizeof(float));
    for (int i = 0; i < BLOCK; i++) {
        block->x[i] = packed[3 * i];
        block->y[i] = packed[3 * i + 1];
        block->z[i] = packed[3 * i + 2];
    }
}

EMBREE_INLINE void trace_block(tracer *t, size_t first)
{
    const trace_job *job = t->job;
    vectors origin, normal, sample;
    load_block(t, job->receivers->positions, first, &origin);
    load_block(t, job->receivers->normals, first, &normal);
    int any = 0;
    for (int i = 0; i < BLOCK; i++) {
        origin.x[i] += job->epsilon * normal.x[i];
        origin.y[i] += job->epsilon * normal.y[i];
        origin.z[i] += job->epsilon * normal.z[i];
        any |= !isnan(origin.x[i]);
    }

    tally sums = {0};
    float *seen = sums.seen, share = 1.0f / (float)job->samples;
    if (job->mode->across_samples) {
        for (size_t lane = 0; any && lane < BLOCK; lane++)
            count_seen(t, &origin, &normal, lane, &sums);
    } else {
        for (size_t i = 0; any && i < job->samples; i++) {
            splat(&sample, &t->samples[i / BLOCK], i % BLOCK);
            trace_rays(t, &origin, &normal, &sample, &sums);
        }
    }
    if (t->sky.shape == GN_EMITTER_SKY) {
        share = 1;
        for (int i = 0; i < BLOCK; i++)
            seen[i] *=
                gn_sky_open_share(&t->sky, (float[]){normal.x[i], normal.y[i], normal.z[i]}) /
                (sums.whole[i] + 1e-30f);
    }
    for (int i = 0; i < BLOCK; i++)
        seen[i] = isnan(origin.x[i]) ? 1 : seen[i] * share;
    for (size_t run = 0; run < 4; run++)
        memcpy(&job->visibility[first + run * t->run], &seen[4 * run], 4 * sizeof(float));
}

EMBREE_EACH_TIER static void trace_blocks(tracer *t, size_t tile)
{
    size_t left = tile % t->tiles_across * t->tile_columns;
    size_t top = tile / t->tiles_across * t->tile_rows;
    size_t column_step = t->rows == 1 ? BLOCK : 4;
    for (size_t y = top; y < gn_size_min(top + t->tile_rows, t->rows); y++)
        for (size_t x = left; x < gn_size_min(left + t->tile_columns, t->columns); x++)
            trace_block(t, y * t->row_step + x * column_step);
}

static void trace_tile(void *data, size_t index, void *scratch)
{
    (void)scratch;
    tracer *t = data;
    unsigned control = embree_flush_denormals();
    trace_blocks(t, index * t->job->every);
    embree_restore_denormals(control);
}

void embree_trace(gn_context *context, const trace_job *job)
{
    size_t width = job->receivers->width, height = job->receivers->height;
    bool is_list = height == 1, by_rows = is_list || job->by_rows;
    gn_emitter light = gn_emitter_from_light(job->light, (gn_vec3){0, 0, 0});
    tracer t = {
        .job = job,
        .samples = bench_allocate(gn_divide_up(job->samples, BLOCK), sizeof(vectors)),
        .is_local = light.is_distant ? 0 : 1,
        .reach = light.is_distant ? gn_emitter_reach(&light) : 1,
        .sky = light,
        .run = is_list ? 4 : width,
        .row_step = 4 * width,
        .columns = width / (is_list ? BLOCK : 4),
        .rows = is_list ? 1 : height / 4,
        .tile_columns = by_rows ? ROW_TILE : TILE_SIDE,
        .tile_rows = by_rows ? 1 : TILE_SIDE,
    };
    t.tiles_across = gn_divide_up(t.columns, t.tile_columns);
    rtcInitOccludedArguments(&t.arguments);
    t.arguments.feature_mask = RTC_FEATURE_FLAG_TRIANGLE | job->features;
    if (job->mode->is_coherent)
        t.arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    for (uint32_t i = 0; i < job->samples; i++) {
        gn_vec3 sample = embree_sample_light(job->light, i, job->samples, job->turn);
        t.samples[i / BLOCK].x[i % BLOCK] = (float)sample.x;
        t.samples[i / BLOCK].y[i % BLOCK] = (float)sample.y;
        t.samples[i / BLOCK].z[i % BLOCK] = (float)sample.z;
    }
    size_t tiles = t.tiles_across * gn_divide_up(t.rows, t.tile_rows);
    gn_loop loop = {.body = trace_tile, .data = &t, .count = gn_divide_up(tiles, job->every)};
    bench_require(gn_parallel_for(context, &loop));
    free(t.samples);
}
