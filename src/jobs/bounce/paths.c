/* Path tracing (Kajiya, 1986) among matt surfaces. Each vertex of a path sends one shadow ray to a
 * light and one to an emissive triangle. A path may also run into such a triangle by itself, and
 * the power heuristic (Veach and Guibas, 1995) shares the light between the two ways.
 *
 * The paths of a point advance together, a group at a time, so that their rays are traced
 * together. */
#include "jobs/bounce/paths.h"

#include "cpu/cpu.h"
#include "model/model.h"

enum {
    WAVE = 64,
    CANDIDATES = 8,   /* lights that a vertex compares before it picks one */
    SURE_BOUNCES = 1, /* after these, dim paths may be dropped */
    MOST_CLEAR = 32   /* clear surfaces that one ray passes */
};

#define GOLDEN_SECTION 0.6180339887498949

/* Shadow rays stop this share short of their goal, which may lie in a surface. */
#define SHORT_OF_GOAL (1 - 0x1p-12)

typedef struct path {
    gn_station vertex; /* the last that it bounced at, moved just off its surface */
    gn_float4 share;   /* of the light at its front that reaches the start */
    uint32_t depth;    /* of that vertex */
    uint32_t cleared;  /* surfaces passed since */
    double density;    /* of its direction, by solid angle */
} path;

typedef struct wave {
    const gn_gatherer *gatherer;
    uint64_t random;
    gn_gathered sum;
    size_t count;
    path paths[WAVE];
    gn_ray rays[WAVE];
    gn_hit hits[WAVE];

    size_t shadow_count;
    gn_segment shadows[2 * WAVE];
    gn_float4 *shadow_sums[2 * WAVE];
} wave;

gn_status gn_gatherer_prepare(const gn_looks *looks, const gn_scene *scene,
                              const gn_lighting *lighting, uint32_t bounces, gn_gatherer *gatherer)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    *gatherer = (gn_gatherer){gn_context_cpu(world->context), world, lighting, .bounces = bounces,
                              .has_emission = gn_model_emits(looks->model)};
    return gn_radiators_find(looks, scene, &gatherer->radiators);
}

void gn_gatherer_release(gn_gatherer *gatherer)
{
    gn_radiators_release(&gatherer->radiators);
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* A point of the unit square. */
typedef struct draw {
    double a, b;
} draw;

static draw next_draw(wave *w)
{
    uint64_t bits = next_bits(&w->random);
    return (draw){(double)(bits >> 32) * 0x1p-32, (double)(bits & UINT32_MAX) * 0x1p-32};
}

/* Point `index` of a lattice of `count`, which `shift` moves. */
static draw lattice_draw(draw shift, uint32_t index, uint32_t count)
{
    double b = shift.b + index * GOLDEN_SECTION;
    return (draw){(index + shift.a) / count, b - (double)(uint32_t)b};
}

static gn_vec3 off_surface(const gn_world *world, gn_vec3 point, gn_vec3 normal)
{
    gn_vec3 local = gn_vec3_sub(point, world->origin);
    double size = fabs(local.x) + fabs(local.y) + fabs(local.z);
    return gn_vec3_step(point, normal, gn_contact_slack(world) + size * 0x1p-20);
}

static gn_float4 *sum_for(wave *w, const path *p)
{
    return p->depth ? &w->sum.bounced : &w->sum.emitted;
}

/* The light is added to the path's sum once the ray has been traced. */
static void queue_shadow(wave *w, const path *p, gn_vec3 direction, double distance,
                         gn_float4 light)
{
    w->shadow_sums[w->shadow_count] = sum_for(w, p);
    w->shadows[w->shadow_count++] = (gn_segment){
        p->share * light, {p->vertex.position, direction}, (float)(distance * SHORT_OF_GOAL)};
}

static void trace_shadows(wave *w)
{
    w->gatherer->cpu->dim_segments(w->gatherer->world, w->shadows, w->shadow_count);
    for (size_t i = 0; i < w->shadow_count; i++)
        *w->shadow_sums[i] += w->shadows[i].light;
    w->shadow_count = 0;
}

/* Picks one of some lights in proportion to what it would give, and traces a ray to that. */
static void sample_lights(wave *w, const path *p)
{
    const gn_lighting *lighting = w->gatherer->lighting;
    if (!lighting->count)
        return;
    draw place = next_draw(w), choice = next_draw(w);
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
        if (chosen && next_draw(w).a * total >= weight)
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

/* The density by solid angle with which a point on an emissive surface is picked. */
static double density_from(const wave *w, gn_vec3 origin, const gn_hit *hit)
{
    gn_vec3 offset = gn_vec3_sub(gn_hit_position(hit), origin);
    double distance = gn_vec3_length(offset);
    double rise = fabs(gn_vec3_dot(offset, gn_vec3_from_floats(hit->normal)));
    return rise > 0 ? gn_radiators_density(&w->gatherer->radiators, hit) * distance * distance *
                          distance / rise
                    : 0;
}

static void sample_radiators(wave *w, const path *p, draw place)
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
    double own = density_from(w, origin, &hit),
           other = gn_vec3_dot(direction, p->vertex.normal) / GN_PI;
    if (!(own > 0 && other > 0 && gn_vec3_dot(direction, p->vertex.flat) > 0))
        return;
    gn_float4 emission = gn_radiators_emission(radiators, &hit, origin);
    if (gn_float4_greatest(emission) > 0)
        queue_shadow(w, p, direction, gn_vec3_length(offset),
                     emission * (float)(own * other / (own * own + other * other)));
}

/* Lights a path's vertex, and sends it on in the next round if it can find any more. */
static void leave_vertex(wave *w, path p, draw heading, draw place)
{
    const gn_gatherer *g = w->gatherer;
    p.vertex.position = off_surface(g->world, p.vertex.position, p.vertex.flat);
    if (p.depth)
        sample_lights(w, &p);
    sample_radiators(w, &p, place);
    if (p.depth == g->bounces && !g->has_emission)
        return;

    gn_vec3 direction = gn_vec3_around(p.vertex.normal, sqrt(1 - heading.a), heading.b);
    double rise = gn_vec3_dot(direction, p.vertex.flat);
    if (rise < 0) /* a shading normal leans into the surface */
        direction = gn_vec3_step(direction, p.vertex.flat, -2 * rise);
    p.density = sqrt(1 - heading.a) / GN_PI;
    p.cleared = 0;
    w->rays[w->count] = (gn_ray){p.vertex.position, direction};
    w->paths[w->count++] = p;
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
        double ratio = density_from(w, p.vertex.position, hit) / p.density;
        *sum_for(w, &p) += p.share * emission * (float)(1 / (1 + ratio * ratio));
    }

    float clear = p.cleared < MOST_CLEAR ? gn_float4_greatest(matter.passes) : 0;
    float matt = p.depth < g->bounces ? gn_float4_greatest(matter.color) : 0;
    if (!(clear + matt > 0))
        return;
    draw fate = next_draw(w);
    if (fate.a * (clear + matt) < clear) {
        p.share *= matter.passes * ((clear + matt) / clear);
        p.cleared++;
        w->rays[w->count] =
            (gn_ray){off_surface(g->world, point, gn_vec3_scale(normal, -1)), ray.direction};
        w->paths[w->count++] = p;
        return;
    }
    p.share *= matter.color * ((clear + matt) / matt);
    float survival = ++p.depth > SURE_BOUNCES ? gn_saturate(gn_float4_greatest(p.share)) : 1;
    if (fate.b >= survival)
        return;
    p.share /= survival;
    p.vertex = (gn_station){point, normal, normal};
    draw heading = next_draw(w);
    leave_vertex(w, p, heading, next_draw(w));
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
    }
}

gn_gathered gn_gather(const gn_gatherer *gatherer, const gn_station *station, uint64_t seed,
                      uint32_t paths)
{
    wave w;
    w.gatherer = gatherer;
    w.random = next_bits(&seed);
    w.count = w.shadow_count = 0;
    draw headings = next_draw(&w), places = next_draw(&w);
    gn_gathered mean = {0};
    for (uint32_t first = 0; first < paths; first += WAVE) {
        w.sum = (gn_gathered){0};
        for (uint32_t i = first; i < paths && i < first + WAVE; i++)
            leave_vertex(&w, (path){*station, .share = {1, 1, 1}}, lattice_draw(headings, i, paths),
                         lattice_draw(places, i, paths));
        follow_paths(&w);
        mean.emitted += w.sum.emitted / (float)paths;
        mean.bounced += w.sum.bounced / (float)paths;
    }
    return mean;
}
