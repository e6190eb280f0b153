/* Path tracing (Kajiya, 1986) among matt surfaces. Each vertex of a path sends one shadow ray to a
 * light and one to an emissive triangle. A path may also run into such a triangle by itself, and
 * the power heuristic (Veach and Guibas, 1995) shares the light between the two ways.
 *
 * Paths advance together, a wave at a time, so that their rays are traced together. */
#include "jobs/bounce/paths.h"

#include "base/memory.h"
#include "cpu/cpu.h"
#include "model/model.h"

enum {
    WAVE = 128,
    CANDIDATES = 8,   /* lights that a vertex compares before it picks one */
    SURE_BOUNCES = 1, /* after these, dim paths may be dropped */
    MOST_CLEAR = 32   /* clear surfaces that one ray passes */
};

/* Shadow rays stop this share short of their goal, which may lie in a surface. */
#define SHORT_OF_GOAL (1 - 0x1p-12)

typedef struct path {
    gn_station vertex; /* the last that it bounced at, moved just off its surface */
    gn_float4 share;   /* of the light at its front that reaches the start */
    uint32_t depth;    /* of that vertex */
    uint32_t cleared;  /* surfaces passed since */
    uint32_t place;    /* in its wave, at the start */
    double density;    /* of its direction, by solid angle */
} path;

/* A path at its first surface, which ends there if it is in sight of its cell's anchor. */
typedef struct reader {
    path path;
    gn_float4 irradiance;
} reader;

typedef struct wave {
    const gn_gatherer *gatherer;
    const gn_gathering *gathering;
    uint64_t random;
    gn_gathered sums[WAVE]; /* by the paths' places, like the findings */
    gn_finding *findings;   /* or NULL */
    size_t count;
    path paths[WAVE];
    gn_ray rays[WAVE];
    gn_hit hits[WAVE];

    size_t shadow_count;
    gn_segment shadows[2 * WAVE];
    gn_float4 *shadow_sums[2 * WAVE];

    size_t reader_count;
    reader readers[WAVE];
    gn_segment tethers[WAVE];
} wave;

gn_status gn_gatherer_prepare(const gn_looks *looks, const gn_scene *scene,
                              const gn_lighting *lighting, uint32_t bounces, gn_gatherer *gatherer)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    *gatherer = (gn_gatherer){gn_context_cpu(world->context), world, lighting, .bounces = bounces,
                              .has_emission = gn_model_emits(looks->model)};
    gatherer->cache = (gn_bounce_cache){gatherer->cpu, .world = world};
    return gn_radiators_find(looks, scene, &gatherer->radiators);
}

void gn_gatherer_release(gn_gatherer *gatherer)
{
    if (gatherer->cache.slots)
        gn_release(gatherer->world->context, gatherer->cache.slots);
    gn_radiators_release(&gatherer->radiators);
}

static gn_draw next_draw(uint64_t *random)
{
    uint64_t bits = gn_scramble(*random += 0x9e3779b97f4a7c15u);
    return (gn_draw){(double)(bits >> 32) * 0x1p-32, (double)(bits & UINT32_MAX) * 0x1p-32};
}

/* Point `index` of a lattice of `count`, which `shift` moves. */
static gn_draw lattice_draw(gn_draw shift, uint32_t index, uint32_t count)
{
    double b = shift.b + index * GN_GOLDEN_SECTION;
    return (gn_draw){(index + shift.a) / count, b - (double)(uint32_t)b};
}

static gn_vec3 off_surface(const gn_world *world, gn_vec3 point, gn_vec3 normal)
{
    gn_vec3 local = gn_vec3_sub(point, world->origin);
    double size = fabs(local.x) + fabs(local.y) + fabs(local.z);
    return gn_vec3_step(point, normal, gn_contact_slack(world) + size * 0x1p-20);
}

static gn_float4 *sum_for(wave *w, const path *p)
{
    return p->depth ? &w->sums[p->place].bounced : &w->sums[p->place].emitted;
}

static void trace_shadows(wave *w)
{
    w->gatherer->cpu->dim_segments(w->gatherer->world, w->shadows, w->shadow_count);
    for (size_t i = 0; i < w->shadow_count; i++)
        *w->shadow_sums[i] += w->shadows[i].light;
    w->shadow_count = 0;
}

/* The light is added to the path's sum once the ray has been traced. */
static void queue_shadow(wave *w, const path *p, gn_vec3 direction, double distance,
                         gn_float4 light)
{
    if (w->shadow_count == GN_COUNT(w->shadows))
        trace_shadows(w);
    w->shadow_sums[w->shadow_count] = sum_for(w, p);
    w->shadows[w->shadow_count++] = (gn_segment){
        p->share * light, {p->vertex.position, direction}, (float)(distance * SHORT_OF_GOAL)};
}

/* Picks one of some lights in proportion to what it would give, and traces a ray to that. */
static void sample_lights(wave *w, const path *p)
{
    const gn_lighting *lighting = w->gatherer->lighting;
    if (!lighting->count)
        return;
    gn_draw place = next_draw(&w->random), choice = next_draw(&w->random);
    size_t candidates = gn_size_min(lighting->count, CANDIDATES);
    double stride = (double)lighting->count / (double)candidates, total = 0, chosen_weight = 0;
    const gn_source *chosen = NULL;
    gn_light_sample ray = {0};
    for (size_t i = 0; i < candidates; i++) {
        const gn_source *emitter =
            &lighting->lamps[(size_t)(((double)i + choice.b) * stride)].emitter;
        gn_light_sample sample =
            gn_source_sample(emitter, p->vertex.position, p->vertex.normal, place.a, place.b);
        double weight = sample.irradiance * emitter->luminance;
        if (!(weight > 0))
            continue;
        total += weight;
        if (chosen && next_draw(&w->random).a * total >= weight)
            continue;
        chosen = emitter;
        chosen_weight = weight;
        ray = sample;
    }
    if (!chosen)
        return;
    gn_vec3 light = gn_vec3_scale(chosen->color, ray.irradiance * stride * total / chosen_weight);
    queue_shadow(w, p, ray.direction, ray.distance, gn_float4_from_vec3(light));
}

/* The density by solid angle with which a path's vertex picks points on emissive surfaces. */
static double density_from(const wave *w, const path *p, const gn_hit *hit)
{
    gn_vec3 offset = gn_vec3_sub(gn_hit_position(hit), p->vertex.position);
    double picks = p->depth ? 1 : w->gathering->glances;
    double distance = gn_vec3_length(offset);
    double rise = fabs(gn_vec3_dot(offset, gn_vec3_from_floats(hit->normal)));
    return rise > 0 ? picks * gn_radiators_density(&w->gatherer->radiators, hit) * distance *
                          distance * distance / rise
                    : 0;
}

static void sample_radiators(wave *w, const path *p, gn_draw place)
{
    const gn_radiators *radiators = &w->gatherer->radiators;
    if (!radiators->instance_sums)
        return;
    gn_hit hit = gn_radiators_pick(radiators, place.a, place.b);
    gn_vec3 origin = p->vertex.position, normal = gn_vec3_from_floats(hit.normal);
    gn_vec3 goal = gn_hit_position(&hit);
    double side = copysign(1, gn_vec3_dot(normal, gn_vec3_sub(origin, goal)));
    gn_vec3 offset =
        gn_vec3_sub(off_surface(w->gatherer->world, goal, gn_vec3_scale(normal, side)), origin);
    gn_vec3 direction = gn_vec3_normalize(offset);
    double own = density_from(w, p, &hit), other = gn_vec3_dot(direction, p->vertex.normal) / GN_PI;
    if (!(own > 0 && other > 0 && gn_vec3_dot(direction, p->vertex.flat) > 0))
        return;
    gn_float4 emission = gn_radiators_emission(radiators, &hit, origin);
    if (gn_float4_greatest(emission) > 0)
        queue_shadow(w, p, direction, gn_vec3_length(offset),
                     emission * (float)(own * other / (own * own + other * other)));
}

/* The path goes on in the next round. */
static void leave_vertex(wave *w, path p, gn_draw heading)
{
    gn_vec3 direction = gn_vec3_around(p.vertex.normal, sqrt(1 - heading.a), heading.b);
    double rise = gn_vec3_dot(direction, p.vertex.flat);
    if (rise < 0) /* a shading normal leans into the surface */
        direction = gn_vec3_step(direction, p.vertex.flat, -2 * rise);
    p.density = sqrt(1 - heading.a) / GN_PI;
    p.cleared = 0;
    w->rays[w->count] = (gn_ray){p.vertex.position, direction};
    w->paths[w->count++] = p;
}

/* The path has reached its next vertex. */
static void bounce(wave *w, path p)
{
    if (++p.depth > SURE_BOUNCES) {
        float survival = gn_saturate(gn_float4_greatest(p.share));
        if (next_draw(&w->random).a >= survival)
            return;
        p.share /= survival;
    }
    sample_lights(w, &p);
    sample_radiators(w, &p, next_draw(&w->random));
    if (p.depth < w->gatherer->bounces || w->gatherer->has_emission)
        leave_vertex(w, p, next_draw(&w->random));
}

/* At a path's first surface: makes it a reader if the cache has that light. One that is to fill the
 * cache starts afresh, so that its sum is the irradiance there. The ray last left from `passed`. */
static bool turns_to_cache(wave *w, path *p, gn_vec3 start, gn_vec3 passed)
{
    const gn_bounce_cache *cache = &w->gatherer->cache;
    if (!w->findings && !cache->slots)
        return false;
    gn_vec3 origin = cache->world->origin, end = gn_vec3_sub(p->vertex.position, origin);
    gn_vec3 spot =
        gn_vec3_step(end, gn_vec3_sub(passed, p->vertex.position), 0.5 / cache->fineness);
    uint32_t cell = gn_bounce_cell(cache, gn_vec3_sub(start, origin), end, p->vertex.normal);
    if (w->findings) {
        gn_finding *found = &w->findings[p->place];
        found->cell = cell;
        gn_vec3_to_floats(spot, found->spot);
        gn_float4_store(p->share, found->share);
        p->share = (gn_float4){1, 1, 1};
        return false;
    }
    reader *next = &w->readers[w->reader_count];
    if (!gn_bounce_cache_read(cache, cell, &next->irradiance))
        return false;
    next->path = *p;
    w->tethers[w->reader_count++] = gn_bounce_cache_tether(cache, cell, spot);
    return true;
}

static void settle_readers(wave *w)
{
    w->gatherer->cpu->dim_segments(w->gatherer->world, w->tethers, w->reader_count);
    for (size_t i = 0; i < w->reader_count; i++) {
        const reader *r = &w->readers[i];
        if (gn_tether_is_clear(&w->tethers[i]))
            w->sums[r->path.place].bounced += r->path.share * r->irradiance;
        else
            bounce(w, r->path);
    }
    w->reader_count = 0;
}

/* The path passes a clear surface or bounces off it, in proportion to the light that does. */
static void meet_surface(wave *w, path p, gn_ray ray, const gn_hit *hit)
{
    const gn_gatherer *g = w->gatherer;
    gn_vec3 point = gn_hit_position(hit), normal = gn_vec3_from_floats(hit->normal);
    if (g->world->needs & GN_CAN_SMOKE) {
        gn_segment way = {p.share, ray, fmaxf(hit->distance - 16 * gn_contact_slack(g->world), 0)};
        g->cpu->dim_segments(g->world, &way, 1);
        p.share = way.light;
    }
    gn_matter matter = gn_matter_at(g->radiators.looks, hit);
    gn_float4 emission =
        g->has_emission ? gn_radiators_emission(&g->radiators, hit, ray.origin) : (gn_float4){0};
    if (gn_float4_greatest(emission) > 0) {
        double ratio = density_from(w, &p, hit) / p.density;
        *sum_for(w, &p) += p.share * emission * (float)(1 / (1 + ratio * ratio));
    }

    float clear = p.cleared < MOST_CLEAR ? gn_float4_greatest(matter.passes) : 0;
    float matt = p.depth < g->bounces ? gn_float4_greatest(matter.color) : 0;
    if (!(clear + matt > 0))
        return;
    if (next_draw(&w->random).a * (clear + matt) < clear) {
        p.share *= matter.passes * ((clear + matt) / clear);
        p.cleared++;
        w->rays[w->count] =
            (gn_ray){off_surface(g->world, point, gn_vec3_scale(normal, -1)), ray.direction};
        w->paths[w->count++] = p;
        return;
    }
    p.share *= matter.color * ((clear + matt) / matt);
    gn_vec3 last = p.vertex.position;
    p.vertex = (gn_station){off_surface(g->world, point, normal), normal, normal};
    if (p.depth > 0 || !turns_to_cache(w, &p, last, ray.origin))
        bounce(w, p);
}

/* Paths that go on are written back over those that have been read. */
static void follow_paths(wave *w)
{
    for (trace_shadows(w); w->count; trace_shadows(w)) {
        size_t count = w->count;
        w->gatherer->cpu->follow_rays(w->gatherer->world, w->rays, count, w->hits);
        w->count = 0;
        for (size_t i = 0; i < count; i++)
            if (w->hits[i].mesh != GN_NONE)
                meet_surface(w, w->paths[i], w->rays[i], &w->hits[i]);
        settle_readers(w);
    }
}

/* `number` counts the paths of all errands. */
static void start_path(wave *w, size_t number, uint32_t place)
{
    const gn_gathering *job = w->gathering;
    const gn_errand *errand = &job->errands[number / job->paths];
    uint32_t index = (uint32_t)(number % job->paths);
    path p = {errand->station, {1, 1, 1}, .place = place};
    p.vertex.position = off_surface(w->gatherer->world, p.vertex.position, p.vertex.flat);
    w->sums[place] = (gn_gathered){0};
    for (uint32_t i = index * job->glances; i < (index + 1) * job->glances; i++)
        sample_radiators(w, &p, lattice_draw(errand->places, i, job->paths * job->glances));
    leave_vertex(w, p, lattice_draw(errand->headings, index, job->paths));
}

/* An errand's paths are summed within the wave first, which keeps the digits of a long total. */
static void hand_over(const wave *w, size_t first, size_t count)
{
    const gn_gathering *job = w->gathering;
    gn_gathered sum = {0};
    for (size_t i = 0; i < count; i++) {
        if (job->findings) {
            gn_float4_store(w->sums[i].bounced, job->findings[first + i].irradiance);
            continue;
        }
        sum.emitted += w->sums[i].emitted;
        sum.bounced += w->sums[i].bounced;
        if (i + 1 < count && (first + i + 1) % job->paths)
            continue;
        gn_gathered *mean = &job->errands[(first + i) / job->paths].light;
        mean->emitted += sum.emitted / (float)job->paths;
        mean->bounced += sum.bounced / (float)job->paths;
        sum = (gn_gathered){0};
    }
}

void gn_gather_many(const gn_gatherer *gatherer, const gn_gathering *gathering)
{
    wave w;
    w.gatherer = gatherer;
    w.gathering = gathering;
    w.random = gn_scramble(gathering->seed);
    w.count = w.shadow_count = w.reader_count = 0;
    for (size_t first = 0, end = gathering->count * gathering->paths; first < end; first += WAVE) {
        size_t count = gn_size_min(end - first, WAVE);
        w.findings = gathering->findings ? gathering->findings + first : NULL;
        for (uint32_t i = 0; i < count; i++)
            start_path(&w, first + i, i);
        follow_paths(&w);
        hand_over(&w, first, count);
    }
}

gn_gathered gn_gather(const gn_gatherer *gatherer, const gn_station *station, uint64_t seed,
                      uint32_t paths)
{
    uint64_t random = gn_scramble(~seed);
    gn_errand errand = {*station, .headings = next_draw(&random)};
    errand.places = next_draw(&random);
    gn_gather_many(gatherer, &(gn_gathering){&errand, 1, seed, paths, .glances = 1});
    return errand.light;
}
