/* Irradiance changes slowly over a surface, so paths start only from the points of a coarse
 * picture, and are averaged over like points (after Ward, Rubinstein and Clear, 1988). Colours,
 * textures and direct shadows keep the picture's full detail. A sample that is like none of those
 * points, on a wire or behind glass, traces paths of its own. */
#include "jobs/render/indirect.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/bounce/paths.h"
#include "jobs/render/coarse.h"

#include <string.h>

enum {
    MOST_POINTS = 1 << 17,
    TASK_PATHS = 1 << 14,

    /* The filters are wide enough to average about this many paths. */
    BOUNCED_PATHS = 4096,
    EMITTED_PATHS = 512,
    WIDEST_RADIUS = 6,
    POINTS_A_RADIUS = 80 /* across the picture, so that a small one is not smeared */
};

struct gn_indirect {
    gn_gatherer gatherer;
    gn_coarse coarse;
    uint32_t paths;
    size_t task_points;
    gn_float4 *emitted, *bounced; /* until they have been filtered */
};

static gn_station station_of(const gn_hit *hit, const gn_surface *surface)
{
    gn_vec3 flat = gn_vec3_from_floats(hit->normal);
    return (gn_station){gn_hit_position(hit), flat,
                        surface->fibre_width > 0 ? flat : gn_float4_to_vec3(surface->normal)};
}

static void gather_task(void *data, size_t task, void *cache)
{
    const gn_indirect *self = data;
    const gn_coarse *coarse = &self->coarse;
    gn_facet_cache_clear(cache);
    size_t end = gn_size_min((task + 1) * self->task_points, coarse->count);
    for (size_t i = task * self->task_points; i < end; i++) {
        const gn_hit *hit = &coarse->hits[i];
        gn_gathered light = {0};
        if (hit->mesh != GN_NONE) {
            gn_surface surface;
            gn_surface_at(self->gatherer.radiators.looks, cache, &coarse->lens, hit, &surface);
            gn_station station = station_of(hit, &surface);
            coarse->points[i].normal = gn_float4_from_vec3(station.normal);
            light = gn_gather(&self->gatherer, &station, i, self->paths);
        }
        self->emitted[i] = light.emitted;
        self->bounced[i] = light.bounced;
    }
}

static int radius_for(const gn_indirect *self, double wanted)
{
    double widest = fmin(sqrt((double)self->coarse.count) / POINTS_A_RADIUS + 1, WIDEST_RADIUS);
    return (int)fmin(sqrt(wanted / self->paths) / 1.5, widest);
}

static void release_working(gn_indirect *self)
{
    gn_release(self->coarse.context, self->emitted);
    gn_release(self->coarse.context, self->bounced);
    self->emitted = self->bounced = NULL;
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
    self->task_points = gn_divide_up(TASK_PATHS, self->paths);
    GN_TRY(gn_gatherer_prepare(looks, scene, lighting, options->bounces, &self->gatherer));

    /* More paths than usual ask for detail, too. */
    double wealth = fmin(fmax(sqrt(self->paths / 64.0), 1), 16);
    GN_TRY(gn_coarse_take(scene, options, (size_t)(MOST_POINTS * wealth), coarse));
    GN_TRY(GN_RESERVE(context, self->emitted, coarse->count));
    GN_TRY(GN_RESERVE(context, self->bounced, coarse->count));
    gn_loop loop = {gather_task, self, gn_divide_up(coarse->count, self->task_points),
                    sizeof(gn_facet_cache), "bounces"};
    GN_TRY(gn_parallel_for(context, &loop));
    GN_TRY(gn_coarse_add_blurred(coarse, self->bounced, radius_for(self, BOUNCED_PATHS)));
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
