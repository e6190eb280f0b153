/* Irradiance changes slowly over a surface, so paths start only from the points of a coarse
 * picture, and are averaged over like points (after Ward, Rubinstein and Clear, 1988). Colours,
 * textures and direct shadows keep the picture's full detail. A sample that is like none of those
 * points, on a wire or behind glass, traces paths of its own.
 *
 * Most of the noise and most of the time lie past a path's first surface. So a few scouts go on
 * from there and fill a cache, at which the rest end. Neighbours' directions fall between each
 * other's, so that the average is over an even set. */
#include "jobs/render/indirect.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/bounce/paths.h"
#include "jobs/render/coarse.h"

#include <string.h>

enum {
    MOST_POINTS = 1 << 17,
    TASK_PATHS = 1 << 12,
    TASK_POINTS = 128,

    /* With a cache, one scout and one path stand for so many of the paths that are asked for. */
    SCOUTED_PATHS = 16,
    CACHED_PATHS = 4,
    LEAST_CACHED_POINTS = 1 << 13, /* fewer would not fill it */
    MOST_REPEATS = 6, /* of its paths, by a point that has few like it to average with */
    MOST_SCOUTS = 8,  /* from a point, at one time */

    /* The filters are wide enough to average about this many paths. */
    BOUNCED_PATHS = 4096,
    EMITTED_PATHS = 512,
    WIDEST_RADIUS = 6,
    RUN_ROWS = 5,        /* see shift_at */
    POINTS_A_RADIUS = 80 /* across the picture, so that a small one is not smeared */
};

#define FINENESS 6.0 /* of the cache, at the usual number of paths */

struct gn_indirect {
    gn_gatherer gatherer;
    gn_coarse coarse;
    uint32_t paths, scouts; /* that were asked for, and that have been sent, from each point */

    gn_gathering plan; /* of the pass in hand, for all points */
    size_t pass, task_points;
    gn_float4 *emitted, *bounced; /* until they have been filtered */
    float *company;               /* likewise: see gn_coarse_measure_company */
};

static gn_station station_of(const gn_hit *hit, const gn_surface *surface)
{
    gn_vec3 flat = gn_vec3_from_floats(hit->normal);
    return (gn_station){gn_hit_position(hit), flat,
                        surface->fibre_width > 0 ? flat : gn_float4_to_vec3(surface->normal)};
}

static int radius_for(const gn_indirect *self, double wanted)
{
    double widest = fmin(sqrt((double)self->coarse.count) / POINTS_A_RADIUS + 1, WIDEST_RADIUS);
    return (int)fmin(sqrt(wanted / self->paths) / 1.5, widest);
}

static void shade_row(void *data, size_t y, void *cache)
{
    const gn_indirect *self = data;
    const gn_coarse *coarse = &self->coarse;
    gn_facet_cache_clear(cache);
    for (size_t i = y * coarse->view.width; i < (y + 1) * coarse->view.width; i++) {
        const gn_hit *hit = &coarse->hits[i];
        self->emitted[i] = self->bounced[i] = (gn_float4){0};
        if (hit->mesh == GN_NONE)
            continue;
        gn_surface surface;
        gn_surface_at(self->gatherer.radiators.looks, cache, &coarse->lens, hit, &surface);
        coarse->points[i].normal = gn_float4_from_vec3(station_of(hit, &surface).normal);
    }
}

/* Roberts's R2 sequence (2018), laid out so that the points under a filter have a run of it. */
static gn_draw shift_at(const gn_indirect *self, size_t point, size_t turn)
{
    size_t width = self->coarse.view.width, y = point / width;
    double index = (double)(point % width + RUN_ROWS * y + turn * self->coarse.count);
    double a = index * 0.7548776662466927, b = index * 0.5698402909980532;
    return (gn_draw){a - floor(a), b - floor(b)};
}

/* The least error for the work: paths in proportion to 1 / sqrt(company). */
static uint32_t repeats_at(const gn_indirect *self, size_t point)
{
    if (self->coarse.hits[point].mesh == GN_NONE)
        return 0;
    if (!self->company || self->plan.findings)
        return 1;
    return (uint32_t)gn_lesser(1 / sqrtf(self->company[point]) + 0.5f, MOST_REPEATS);
}

static void gather_task(void *data, size_t task, void *scratch)
{
    const gn_indirect *self = data;
    const gn_coarse *coarse = &self->coarse;
    size_t first = task * self->task_points,
           end = gn_size_min(first + self->task_points, coarse->count);
    gn_gathering job = self->plan;
    job.errands = scratch;
    job.seed = self->pass << 32 | task;
    if (job.findings) {
        job.findings += first * job.paths;
        memset(job.findings, 0, (end - first) * job.paths * sizeof *job.findings);
    }
    for (size_t i = first; i < end; i++) {
        const gn_hit *hit = &coarse->hits[i];
        gn_station station = {gn_hit_position(hit), gn_vec3_from_floats(hit->normal),
                              gn_float4_to_vec3(coarse->points[i].normal)};
        for (size_t repeat = 0, count = repeats_at(self, i); repeat < count; repeat++) {
            size_t turn = 2 * (self->pass + repeat);
            job.errands[job.count++] = (gn_errand){station, shift_at(self, i, turn),
                                                   .places = shift_at(self, i, turn + 1)};
        }
    }
    gn_gather_many(&self->gatherer, &job);
    const gn_errand *errand = job.errands;
    for (size_t i = first; !job.findings && i < end; i++) {
        uint32_t count = repeats_at(self, i);
        for (const gn_errand *last = errand + count; errand < last; errand++) {
            self->emitted[i] += errand->light.emitted / (float)count;
            self->bounced[i] += errand->light.bounced * (float)job.paths;
        }
        if (count)
            self->bounced[i] /= (float)(self->scouts + count * job.paths);
    }
}

static gn_status run_pass(gn_indirect *self, gn_gathering plan, const char *phase)
{
    self->plan = plan;
    self->pass++;
    self->task_points = gn_size_min(gn_divide_up(TASK_PATHS, plan.paths), TASK_POINTS);
    gn_loop loop = {gather_task, self, gn_divide_up(self->coarse.count, self->task_points),
                    sizeof(gn_errand) * TASK_POINTS * MOST_REPEATS, phase};
    return gn_parallel_for(self->coarse.context, &loop);
}

/* A scout is a path too, once the cache has its first surface. */
static void count_scouts(gn_indirect *self)
{
    const gn_finding *found = self->plan.findings;
    for (size_t i = 0; i < self->coarse.count; i++) {
        if (i % self->task_points == 0) /* a task lists its findings with no gaps */
            found = self->plan.findings + i * self->plan.paths;
        for (size_t k = 0; self->coarse.hits[i].mesh != GN_NONE && k < self->plan.paths;
             k++, found++) {
            gn_float4 irradiance = gn_float4_load(found->irradiance);
            gn_bounce_cache_read(&self->gatherer.cache, found->cell, &irradiance);
            self->bounced[i] += gn_float4_load(found->share) * irradiance;
        }
    }
    self->scouts += self->plan.paths;
}

static gn_status fill_cache(gn_indirect *self)
{
    gn_context *context = self->coarse.context;
    gn_bounce_cache *cache = &self->gatherer.cache;
    cache->fineness = FINENESS * pow(self->paths / 64.0, 0.25);
    size_t scouts = gn_divide_up(self->paths, SCOUTED_PATHS);
    size_t passes = gn_divide_up(scouts, MOST_SCOUTS);
    gn_gathering plan = {.paths = (uint32_t)gn_divide_up(scouts, passes)};
    size_t count = self->coarse.count * plan.paths;
    gn_status status = GN_RESERVE(context, plan.findings, count);
    for (size_t pass = 0; status == GN_OK && pass < passes; pass++) {
        status = run_pass(self, plan, "scouting");
        if (status == GN_OK)
            status = gn_bounce_cache_fill(cache, plan.findings, count);
        if (status == GN_OK)
            count_scouts(self);
    }
    gn_release(context, plan.findings);
    return status;
}

static gn_status gather_points(gn_indirect *self)
{
    gn_loop loop = {shade_row, self, self->coarse.view.height,
                    .scratch_size = sizeof(gn_facet_cache)};
    GN_TRY(gn_parallel_for(self->coarse.context, &loop));
    gn_gathering plan = {.paths = self->paths, .glances = 1};
    if (self->coarse.count >= LEAST_CACHED_POINTS && self->paths >= SCOUTED_PATHS) {
        GN_TRY(fill_cache(self));
        GN_TRY(GN_RESERVE(self->coarse.context, self->company, self->coarse.count));
        GN_TRY(gn_coarse_measure_company(&self->coarse, radius_for(self, BOUNCED_PATHS),
                                         self->company));
        plan.paths = (uint32_t)gn_divide_up(self->paths, CACHED_PATHS);
        plan.glances = CACHED_PATHS;
    }
    return run_pass(self, plan, "bounces");
}

static void release_working(gn_indirect *self)
{
    gn_release(self->coarse.context, self->emitted);
    gn_release(self->coarse.context, self->bounced);
    gn_release(self->coarse.context, self->company);
    self->emitted = self->bounced = NULL;
    self->company = NULL;
}

gn_status gn_indirect_create(const gn_looks *looks, const gn_scene *scene,
                             const gn_lighting *lighting, const gn_render_options *options,
                             gn_indirect **indirect)
{
    gn_context *context = looks->model->context;
    gn_indirect *self = *indirect = gn_allocate_zeroed(context, 1, sizeof *self);
    if (!self)
        return GN_ERROR_MEMORY;
    gn_coarse *coarse = &self->coarse;
    coarse->context = context;
    self->paths = options->paths;
    GN_TRY(gn_gatherer_prepare(looks, scene, lighting, options->bounces, &self->gatherer));

    /* More paths than usual ask for detail, too. */
    double wealth = fmin(fmax(sqrt(self->paths / 64.0), 1), 16);
    GN_TRY(gn_coarse_take(scene, options, (size_t)(MOST_POINTS * wealth), coarse));
    GN_TRY(GN_RESERVE(context, self->emitted, coarse->count));
    GN_TRY(GN_RESERVE(context, self->bounced, coarse->count));
    GN_TRY(gather_points(self));
    GN_TRY(gn_coarse_add_blurred(coarse, self->bounced, radius_for(self, BOUNCED_PATHS)));
    if (self->company && radius_for(self, BOUNCED_PATHS))
        GN_TRY(gn_coarse_calm(coarse, radius_for(self, BOUNCED_PATHS), self->bounced));
    if (self->gatherer.has_emission)
        GN_TRY(gn_coarse_add_blurred(coarse, self->emitted, radius_for(self, EMITTED_PATHS)));
    release_working(self);
    return GN_OK;
}

void gn_indirect_destroy(gn_indirect *indirect)
{
    if (!indirect)
        return;
    release_working(indirect);
    gn_gatherer_release(&indirect->gatherer);
    gn_coarse_release(&indirect->coarse);
    gn_release(indirect->coarse.context, indirect);
}

gn_float4 gn_indirect_at(const gn_indirect *indirect, const gn_hit *hit, const gn_surface *surface,
                         uint64_t seed)
{
    gn_station station = station_of(hit, surface);
    gn_float4 light;
    if (gn_coarse_look_up(&indirect->coarse, station.position, gn_float4_from_vec3(station.normal),
                          &light))
        return light;
    uint32_t depth; /* tells a pixel's samples apart */
    memcpy(&depth, &hit->distance, sizeof depth);
    gn_gathered own = gn_gather(&indirect->gatherer, &station, seed << 32 ^ depth, indirect->paths);
    return own.emitted + own.bounced;
}
