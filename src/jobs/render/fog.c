/* Single scattering in an even medium (Max, 1986). A ray of length d through fog of density s shows
 *
 *     colour x exp(-s d) + the integral of s exp(-s t) x phase x light x V / 4 over t,
 *
 * where the phase averages 1, and the 4 is the sphere's 4 pi over the pi that makes a matt surface
 * show albedo x irradiance.
 *
 * The integral is taken on a coarse picture, one step at a time for all its rays, so that each step
 * is an ordinary shadow query. A sun's steps share the dimming equally, and so are exact where
 * there is no shadow. A lamp's share the angle that it sees the ray under (Kulla and Fajardo,
 * 2012). Neighbouring rays take their samples between each other's, and are then averaged. */
#include "jobs/render/fog.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/render/air.h"

enum {
    MOST_POINTS = 1 << 19,
    BAND_ROWS = 64,
    STEPS = 24,      /* along a ray, for each light */
    ALL_STEPS = 128, /* for all lights, unless that leaves fewer than LEAST_STEPS */
    LEAST_STEPS = 4,
    SKY_STEPS = 1,
    WEAVE = 3 /* rays interleave their steps in squares of this side */
};

#define USUAL_ANISOTROPY 0.4

/* A ray of the coarse picture, as one light sees it. */
typedef struct chord {
    gn_float4 origin, direction; /* from the eye; of unit length */
    float length, opacity;
    float phase;              /* of a sun */
    float nearest, miss;      /* for a lamp: the t that is nearest to it, and how near that is */
    float first_angle, sweep; /* under which it sees the ray */
    float jitter, weight;     /* of the step in hand */
} chord;

typedef struct lighter {
    gn_fog *fog;
    float anisotropy;
    gn_float4 *sums; /* of the coarse picture */

    const gn_source *emitter;
    gn_float4 power;
    uint32_t step, steps;

    size_t top, rows; /* of the band in hand, which the rest is for */
    chord *chords;
    float (*positions)[3], *visibility;
    uint32_t channels;
} lighter;

static double end_of(const gn_fog *fog, gn_ray ray, double depth, bool is_background)
{
    return is_background ? fmin(depth, fog->reach / gn_vec3_length(ray.direction)) : depth;
}

static chord chord_of(const lighter *job, size_t x, size_t y)
{
    static const uint8_t order[WEAVE][WEAVE] = {{0, 7, 3}, {6, 5, 2}, {4, 1, 8}};
    const gn_coarse *coarse = &job->fog->coarse;
    const gn_lens *lens = &coarse->lens;
    gn_ray ray = gn_lens_ray(lens, (double)x + 0.5, (double)y + 0.5);
    double depth = coarse->points[y * coarse->view.width + x].offset[3],
           stretch = gn_vec3_length(ray.direction);
    gn_vec3 origin = gn_vec3_step(ray.origin, ray.direction, lens->near_plane);
    chord c = {gn_float4_from_vec3(gn_vec3_sub(origin, lens->eye)),
               gn_float4_from_vec3(gn_vec3_scale(ray.direction, 1 / stretch)),
               (float)(fmax(depth - lens->near_plane, 0) * stretch),
               .jitter = ((float)order[y % WEAVE][x % WEAVE] + 0.5f) / (WEAVE * WEAVE)};
    c.opacity = -expm1f(-job->fog->density * c.length);

    const gn_source *light = job->emitter;
    if (gn_source_is_distant(light)) {
        c.phase = gn_air_phase(light, job->anisotropy,
                               gn_float4_dot(c.direction, gn_float4_from_vec3(light->axis)));
        return c;
    }
    gn_float4 to_lamp = gn_float4_from_vec3(gn_vec3_sub(light->position, origin));
    c.nearest = gn_float4_dot(to_lamp, c.direction);
    gn_float4 aside = to_lamp - c.direction * c.nearest;
    c.miss = fmaxf(sqrtf(gn_float4_dot(aside, aside)),
                   fmaxf((float)light->radius, (fabsf(c.nearest) + c.length) * 0x1p-12f + 1e-18f));
    c.first_angle = atan2f(-c.nearest, c.miss);
    c.sweep = atan2f(c.length - c.nearest, c.miss) - c.first_angle;
    return c;
}

/* The share of a sky's light, as V counts it, that fog has all round it, over the sun's 1 / 4. */
static float sky_gain(const gn_source *sky)
{
    return sky->reach > 0 ? 4 : 2;
}

/* Sets the chord's weight for the step in hand, and gives the place of its sample. */
static gn_float4 take_step(const lighter *job, chord *c)
{
    const gn_source *light = job->emitter;
    float density = job->fog->density, share = ((float)job->step + c->jitter) / (float)job->steps;
    if (gn_source_is_distant(light)) {
        c->weight = c->phase * (light->kind == GN_LIGHT_SKY ? sky_gain(light) : 1);
        float dimming = share * c->opacity; /* in thin fog, logf(1 - dimming) would be 0 */
        float thickness = dimming < 0x1p-8f ? dimming * (1 + dimming / 2) : -logf(1 - dimming);
        return c->origin + c->direction * (thickness / density);
    }
    float along = c->miss * tanf(c->first_angle + share * c->sweep);
    float t = fminf(fmaxf(c->nearest + along, 0), c->length);
    gn_float4 place = c->origin + c->direction * t;
    gn_vec3 point = gn_vec3_add(job->fog->coarse.lens.eye, gn_float4_to_vec3(place));
    gn_arrival arrival = gn_source_arrival(light, point);
    float stride = c->sweep * (c->miss + along * along / c->miss);
    float phase = gn_air_phase(light, job->anisotropy,
                               gn_float4_dot(c->direction, gn_float4_from_vec3(arrival.direction)));
    c->weight = (float)(arrival.falloff * gn_source_beam(light, arrival.direction)) * stride *
                phase * expf(-density * (t + (float)arrival.distance)) * (density / c->opacity);
    return place;
}

/* Adds the last step's light, if there was one, and places the next step, if there is one. */
static void advance_row(void *data, size_t row, void *scratch)
{
    (void)scratch;
    const lighter *job = data;
    size_t width = job->fog->coarse.view.width;
    gn_float4 *sums = job->sums + job->top * width;
    for (size_t x = 0, i = row * width; x < width; x++, i++) {
        chord *c = &job->chords[i];
        const float *v = job->visibility + job->channels * i;
        if (job->step == 0)
            *c = chord_of(job, x, job->top + row);
        else if (c->weight > 0)
            sums[i] += job->power * c->weight *
                       (job->channels == 3 ? gn_float4_load(v) : (gn_float4){*v, *v, *v});
        if (job->step == job->steps)
            continue;
        gn_float4 place = take_step(job, c);
        gn_float4_store(c->weight > 0 ? place : (gn_float4){NAN}, job->positions[i]);
    }
}

static gn_status add_light(lighter *job, const gn_shadow *shadow)
{
    const gn_coarse *coarse = &job->fog->coarse;
    const gn_view *view = &coarse->view;
    for (job->top = 0; job->top < view->height; job->top += BAND_ROWS) {
        GN_TRY(gn_progress(coarse->context, "fog", (double)job->top / (double)view->height));
        job->rows = gn_size_min(BAND_ROWS, view->height - job->top);
        gn_loop loop = {advance_row, job, .count = job->rows};
        gn_receivers air = {view->width, job->rows, job->positions[0], .origin = coarse->lens.eye,
                            .window = {0, job->top, view->width, view->height}};
        for (job->step = 0; job->step < job->steps; job->step++) {
            GN_TRY(gn_parallel_for(coarse->context, &loop));
            GN_TRY(gn_shadow_query_into(shadow, &air,
                                        &(gn_output){job->visibility, .channels = job->channels}));
        }
        GN_TRY(gn_parallel_for(coarse->context, &loop));
    }
    return gn_progress(coarse->context, "fog", 1);
}

static gn_status add_lights(const gn_scene *scene, const gn_lighting *lighting, double exposure,
                            lighter *job)
{
    gn_coarse *coarse = &job->fog->coarse;
    size_t band = BAND_ROWS * coarse->view.width;
    GN_TRY(GN_RESERVE(coarse->context, job->chords, band));
    GN_TRY(GN_RESERVE(coarse->context, job->positions, band));
    GN_TRY(GN_RESERVE(coarse->context, job->visibility, job->channels * band));
    job->sums = gn_allocate_zeroed(coarse->context, coarse->count, sizeof *job->sums);
    if (!job->sums)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < lighting->count; i++) {
        job->emitter = &lighting->lamps[i].emitter;
        job->steps = (uint32_t)fmin(fmax(ALL_STEPS / (double)lighting->count, LEAST_STEPS), STEPS);
        if (job->emitter->kind == GN_LIGHT_SKY)
            job->steps = SKY_STEPS;
        job->power =
            gn_float4_from_vec3(gn_vec3_scale(job->emitter->color, exposure / 4 / job->steps));
        gn_lease lease;
        GN_TRY(gn_air_lease(scene, lighting, i, &lease));
        gn_status status = add_light(job, lease.shadow);
        gn_shadow_destroy(lease.own);
        GN_TRY(status);
    }
    return gn_coarse_add_blurred(coarse, job->sums, WEAVE / 2);
}

/* Gives each point of the background the depth at which its ray leaves the fog. */
static void bound_background(gn_fog *fog, gn_bounds bounds)
{
    const gn_coarse *coarse = &fog->coarse;
    const gn_lens *lens = &coarse->lens;
    for (int corner = 0; corner < 8 && !gn_bounds_is_empty(bounds); corner++)
        fog->reach =
            fmaxf(fog->reach,
                  (float)gn_vec3_length(gn_vec3_sub(gn_bounds_corner(bounds, corner), lens->eye)));
    for (size_t y = 0, i = 0; y < coarse->view.height; y++)
        for (size_t x = 0; x < coarse->view.width; x++, i++)
            if (coarse->hits[i].mesh == GN_NONE)
                coarse->points[i].offset[3] =
                    (float)end_of(fog, gn_lens_ray(lens, (double)x + 0.5, (double)y + 0.5),
                                  lens->far_plane, true);
}

gn_status gn_fog_light(const gn_scene *scene, const gn_lighting *lighting,
                       const gn_render_options *options, gn_fog *fog)
{
    gn_context *context = lighting->context;
    fog->coarse = (gn_coarse){context, .is_of_air = true};
    if (!(gn_technique_describe(lighting->technique.kind)->capabilities & GN_CAN_FOG))
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "technique '%s' cannot shade fog; use 'ray' or 'map' or 'deep'",
                       gn_technique_describe(lighting->technique.kind)->table.name);
    fog->density = fmaxf((float)options->fog, 1e-30f);
    fog->ambient = gn_float4_from_vec3(options->ambient);
    GN_TRY(gn_coarse_take(scene, options, MOST_POINTS, &fog->coarse));
    bound_background(fog, gn_scene_bounds(scene));
    gn_release(context, fog->coarse.hits);
    fog->coarse.hits = NULL;

    lighter job = {fog,
                   (float)(options->anisotropy == GN_AUTO ? USUAL_ANISOTROPY : options->anisotropy),
                   .channels = gn_scene_needs(scene) & (GN_CAN_TRANSMIT | GN_CAN_SMOKE) ? 3 : 1};
    gn_status status = add_lights(scene, lighting, options->exposure, &job);
    void *buffers[] = {job.sums, job.chords, job.positions, job.visibility};
    for (size_t i = 0; i < GN_COUNT(buffers); i++)
        gn_release(context, buffers[i]);
    return status;
}

void gn_fog_release(gn_fog *fog)
{
    if (fog->coarse.context)
        gn_coarse_release(&fog->coarse);
}

gn_haze gn_fog_along(const gn_fog *fog, gn_ray ray, double depth, bool is_background)
{
    double end = end_of(fog, ray, depth, is_background);
    gn_float4 lit = {0};
    gn_coarse_look_up(&fog->coarse, gn_vec3_step(ray.origin, ray.direction, end), (gn_float4){0},
                      &lit);
    return (gn_haze){fog->ambient + lit, fog->density * (float)gn_vec3_length(ray.direction),
                     (float)end};
}
