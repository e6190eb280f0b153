/* Plans the beats of a blurred shadow: each step of the shutter is paired with one point of the
 * light (Cook, Porter and Carpenter, 1984). `ray` traces them. `map` and `deep` draw the movers
 * once for each, and so accumulate (Haeberli and Akeley, 1990). */
#include "techniques/shutter.h"

#include "base/memory.h"
#include "techniques/map/plan.h"
#include "techniques/positions.h"

enum {
    MAP_STEPS = 32,
    LEAST_BEAT_SIZE = 256, /* to which a beat's maps are made smaller than the shadow's own */
    STRIDES_TRIED = 31,
    NEIGHBOURS = 64 /* in time, that judge a stride */
};

/* The shadows of a beat's maps. */
typedef struct beat_maps {
    gn_shadow *still, *moving;
} beat_maps;

typedef struct gn_blur {
    gn_world *whole;
    gn_reel *reel;
    gn_beat *beats; /* without their takes */
    beat_maps *maps;
    uint32_t beat_count;
    bool has_own_lights; /* the light moves, or is the sky */
    bool spreads_light;  /* the beats take different points of it */
} gn_blur;

uint32_t gn_shutter_steps(const gn_shutter *shutter, const gn_technique *technique)
{
    if (shutter && shutter->steps)
        return shutter->steps;
    gn_technique chosen = technique ? *technique : gn_technique_default(GN_TECHNIQUE_RAY);
    if (chosen.kind != GN_TECHNIQUE_RAY)
        return MAP_STEPS;
    return (uint32_t)gn_size_min(chosen.samples ? chosen.samples : 1, GN_MAX_SHUTTER_STEPS);
}

gn_status gn_shutter_check(gn_context *context, const gn_shutter *shutter, const gn_light *light)
{
    if (!isfinite(shutter->close - shutter->open) || shutter->close < shutter->open)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a shutter cannot open at %g and close at %g",
                       shutter->open, shutter->close);
    if (shutter->steps > GN_MAX_SHUTTER_STEPS)
        return GN_FAIL(context, GN_ERROR_LIMIT, "a shutter takes at most %d steps, not %u",
                       GN_MAX_SHUTTER_STEPS, shutter->steps);
    GN_TRY(gn_keys_check(context, GN_KEYED(shutter->light_keys, shutter->light_key_count),
                         "the light", GN_NONE));
    for (size_t i = 0; i < shutter->light_key_count; i++) {
        GN_TRY(gn_light_check(context, &shutter->light_keys[i].light));
        if (shutter->light_keys[i].light.kind != light->kind)
            return GN_FAIL(context, GN_ERROR_ARGUMENT, "the light: key %zu is of another kind", i);
    }
    return GN_OK;
}

static bool is_traced(const gn_shadow *shadow)
{
    return shadow->technique.kind == GN_TECHNIQUE_RAY;
}

static bool is_coprime(uint32_t a, uint32_t b)
{
    return b ? is_coprime(b, a % b) : a == 1;
}

/* Each point of a pattern is a `turn` on from the one before, and a step further out. This is large
 * if, with a `stride` through them, beats that are close in time come close on the light. */
static double crowding(uint32_t count, double turn, uint32_t stride)
{
    double sum = 0;
    for (uint32_t apart = 1; apart <= NEIGHBOURS && apart < count; apart++) {
        uint32_t ahead = apart * stride % count;
        for (int way = 0; way < 2; way++) { /* some indices wrap round, and the others do not */
            double jump = way ? count - ahead : ahead, often = 1 - jump / count;
            double aside = remainder(jump * turn, 1), rise = jump / count;
            double lapse = (double)apart / count,
                   square = aside * aside + rise * rise + lapse * lapse;
            sum += often / (square * square);
        }
    }
    return sum;
}

/* A stride that visits every point of the light once, and spreads them well through time. */
static uint32_t choose_stride(const gn_shadow *shadow)
{
    if (!shadow->blur->spreads_light && shadow->light.kind != GN_LIGHT_SKY)
        return 1;
    uint32_t count = shadow->blur->beat_count;
    double turn = gn_samples_turn(shadow->light.kind != GN_LIGHT_RECT, count);
    uint32_t best = 1;
    double least = INFINITY;
    for (uint32_t i = 1; i <= STRIDES_TRIED; i++) {
        uint32_t stride = 1 + count / 2 * i / (STRIDES_TRIED + 1);
        while (!is_coprime(count, stride))
            stride++;
        double crowded = crowding(count, turn, stride);
        if (crowded < least) {
            least = crowded;
            best = stride;
        }
    }
    return best;
}

static gn_light light_at(const gn_shadow *shadow, const gn_shutter *shutter, uint32_t step)
{
    if (!shutter->light_key_count)
        return shadow->light;
    return gn_keys_light(shutter->light_keys, shutter->light_key_count,
                         gn_step_time(shutter, step));
}

/* The light of no size, in the caller's coordinates, that a beat's maps are drawn for. */
static gn_light light_of_beat(const gn_beat *beat, const gn_light *whole, gn_vec3 origin)
{
    gn_vec3 centre = gn_vec3_from_floats(beat->light.centre),
            position = gn_vec3_add(origin, centre);
    if (beat->light.is_distant)
        return gn_light_sun(centre, 0);
    if (whole->kind != GN_LIGHT_SPOT)
        return gn_light_point(position, 0);
    gn_vec3 axis = gn_vec3_sub(whole->target, whole->position);
    return gn_light_spot(position, gn_vec3_add(position, axis), whole->cone, 0);
}

/* A bound on the length that a filter reaches, in maps that hold the whole of a world. */
static float filter_reach(const gn_shadow *maps)
{
    gn_bounds bounds = maps->world->bounds;
    double span = 2 * gn_vec3_length(gn_bounds_size(bounds));
    if (!maps->emitter.is_distant)
        span = 8 *
               (span + gn_vec3_length(gn_vec3_sub(gn_bounds_centre(bounds), maps->light.position)));
    return (float)(span * (maps->technique.width + 4) / maps->technique.size);
}

/* A beat's maps are smaller than the shadow's own: they hold only the movers, or else are blurred
 * by the light's many positions. A deep map has several rays a texel, and many more bytes, and a
 * cube has six faces. */
static gn_status create_maps(const gn_shadow *shadow, const gn_light *whole, gn_beat *beat,
                             beat_maps *maps)
{
    const gn_blur *blur = shadow->blur;
    gn_light light = light_of_beat(beat, whole, shadow->world->origin);
    gn_technique technique = shadow->technique;
    int halvings = 1 + (whole->kind == GN_LIGHT_SKY || gn_map_needs_cube(&light)) +
                   (technique.kind == GN_TECHNIQUE_DEEP);
    while (halvings--)
        technique.size /= technique.size >= 2 * LEAST_BEAT_SIZE ? 2 : 1;
    if (gn_map_needs_cube(&light))
        technique.warp = GN_WARP_NONE;
    if (blur->has_own_lights)
        GN_TRY(gn_shadow_of_world(shadow->world, &light, &technique, &maps->still));
    if (!beat->movers)
        return GN_OK;
    GN_TRY(gn_shadow_of_world(beat->movers->world, &light, &technique, &maps->moving));
    beat->margin = filter_reach(maps->moving);
    return GN_OK;
}

static gn_status plan_beats(const gn_shadow *shadow, const gn_shutter *shutter,
                            gn_positions positions)
{
    gn_blur *blur = shadow->blur;
    gn_shadow moment = {.world = blur->whole};
    positions.shadow = &moment;
    uint32_t count = blur->beat_count, stride = choose_stride(shadow);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t step = (uint32_t)((uint64_t)i * shutter->steps / count);
        uint32_t point = (uint32_t)((uint64_t)i * stride % count);
        moment.light = light_at(shadow, shutter, step);
        moment.emitter = gn_emitter_from_light(&moment.light, blur->whole->origin);
        gn_beat *beat = &blur->beats[i];
        *beat = (gn_beat){.light = moment.emitter,
                          .movers = blur->reel ? &blur->reel->steps[step] : NULL};
        if (moment.emitter.shape == GN_EMITTER_SKY) {
            gn_sky_sample sample = gn_sky_sample_at(&moment.emitter, point, count);
            memcpy(beat->light.centre, sample.direction, sizeof sample.direction);
            beat->light.shape = GN_EMITTER_POINT;
            beat->weight = sample.weight;
        } else {
            beat->light = gn_positions_get(&positions, point);
        }
        if (blur->maps)
            GN_TRY(create_maps(shadow, &moment.light, beat, &blur->maps[i]));
    }
    return GN_OK;
}

static bool has_size(const gn_shadow *shadow, const gn_shutter *shutter)
{
    gn_shadow moment = *shadow;
    bool is_soft = false;
    for (size_t i = 0; i <= shutter->light_key_count; i++) {
        moment.light = i ? shutter->light_keys[i - 1].light : shadow->light;
        moment.emitter = gn_emitter_from_light(&moment.light, shadow->world->origin);
        is_soft |= is_traced(shadow)
                       ? moment.emitter.shape != GN_EMITTER_POINT
                       : shadow->technique.kind == GN_TECHNIQUE_MAP && gn_map_is_soft(&moment);
    }
    return is_soft;
}

/* A light that has a size gets all its samples, however few the steps are. */
static uint32_t count_beats(const gn_shadow *shadow, uint32_t steps)
{
    uint32_t points = is_traced(shadow) ? gn_shutter_steps(NULL, &shadow->technique) : MAP_STEPS;
    if (shadow->emitter.shape == GN_EMITTER_SKY)
        points = is_traced(shadow) ? gn_sky_sample_count(&shadow->emitter, points) : 2 * points;
    else if (!shadow->blur->spreads_light)
        return steps;
    return (points + steps - 1) / steps * steps;
}

gn_status gn_blur_prepare(gn_shadow *shadow, gn_world *whole, const gn_shutter *shutter)
{
    gn_context *context = shadow->context;
    gn_blur *blur = shadow->blur = gn_allocate_zeroed(context, 1, sizeof *blur);
    if (!blur)
        return GN_ERROR_MEMORY;
    gn_shutter timed = *shutter;
    timed.steps =
        shutter->open == shutter->close ? 1 : gn_shutter_steps(shutter, &shadow->technique);
    bool is_sky = shadow->emitter.shape == GN_EMITTER_SKY;
    blur->whole = gn_world_retain(whole);
    blur->has_own_lights = is_sky || shutter->light_key_count > 0;
    blur->spreads_light = !is_sky && has_size(shadow, shutter);
    if (!blur->has_own_lights)
        GN_TRY(shadow->row->prepare(shadow));
    if (gn_world_has_movers(whole))
        GN_TRY(gn_reel_acquire(whole, &timed, &blur->reel));

    uint32_t count = count_beats(shadow, timed.steps);
    GN_TRY(GN_RESERVE(context, blur->beats, count));
    if (!is_traced(shadow) &&
        !(blur->maps = gn_allocate_zeroed(context, count, sizeof *blur->maps)))
        return GN_ERROR_MEMORY;
    blur->beat_count = count;
    gn_positions positions = {.count = blur->spreads_light ? count : 1};
    if (positions.count > 1)
        GN_TRY(gn_samples_create(context, shadow->light.kind != GN_LIGHT_RECT, count,
                                 &positions.samples));
    gn_status status = plan_beats(shadow, &timed, positions);
    gn_release(context, positions.samples.batches);
    return status;
}

void gn_blur_destroy(gn_context *context, gn_blur *blur)
{
    if (!blur)
        return;
    for (uint32_t i = 0; blur->maps && i < blur->beat_count; i++) {
        gn_shadow_destroy(blur->maps[i].still);
        gn_shadow_destroy(blur->maps[i].moving);
    }
    gn_reel_release(blur->reel);
    gn_world_release(blur->whole);
    gn_release(context, blur->maps);
    gn_release(context, blur->beats);
    gn_release(context, blur);
}

/* The movers' maps hold all of them, whatever the focus. */
gn_status gn_blur_focus(gn_shadow *shadow, const gn_focus *focus)
{
    const gn_blur *blur = shadow->blur;
    if (!blur->has_own_lights)
        return shadow->row->focus ? shadow->row->focus(shadow, focus) : GN_OK;
    for (uint32_t i = 0; blur->maps && i < blur->beat_count; i++) {
        GN_TRY(gn_progress(shadow->context, "shutter", (double)i / blur->beat_count));
        GN_TRY(gn_shadow_focus(blur->maps[i].still, focus));
    }
    return GN_OK;
}

static gn_status take_of(const gn_shadow *shadow, gn_take *take)
{
    *take = (gn_take){.world = shadow->world, .emitter = &shadow->emitter};
    return shadow->row->take(shadow, take);
}

static gn_status prepare_takes(const gn_shadow *shadow, gn_exposure *exposure, gn_beat *beats)
{
    const gn_blur *blur = shadow->blur;
    if (!blur->has_own_lights)
        GN_TRY(take_of(shadow, &exposure->whole));
    for (uint32_t i = 0; i < blur->beat_count; i++) {
        gn_beat *beat = &beats[i];
        beat->still = (gn_take){GN_TAKE_RAYS, shadow->world, .emitter = &beat->light};
        if (beat->movers)
            beat->moving = (gn_take){GN_TAKE_RAYS, beat->movers->world, .emitter = &beat->light};
        if (!blur->maps)
            continue;
        GN_TRY(gn_progress(shadow->context, "shutter", (double)i / blur->beat_count));
        beat->still = exposure->whole;
        if (blur->maps[i].still) {
            GN_TRY(take_of(blur->maps[i].still, &beat->still));
            beat->still.emitter = &beat->light; /* which has the whole light's cone */
        }
        if (beat->movers) {
            GN_TRY(take_of(blur->maps[i].moving, &beat->moving));
            beat->moving.emitter = &beat->light;
        }
    }
    return GN_OK;
}

gn_status gn_blur_query(const gn_shadow *shadow, const gn_query *query)
{
    const gn_blur *blur = shadow->blur;
    gn_beat *beats = gn_duplicate(shadow->context, blur->beats, blur->beat_count, sizeof *beats);
    if (!beats)
        return GN_ERROR_MEMORY;
    gn_exposure exposure = {.motion = blur->reel ? blur->whole->motion : NULL,
                            .reel = blur->reel,
                            .beats = beats,
                            .beat_count = blur->beat_count,
                            .splits_light = blur->spreads_light && !blur->maps};
    gn_status status = prepare_takes(shadow, &exposure, beats);
    if (status == GN_OK)
        status = shadow->device->expose(query, &exposure);
    gn_release(shadow->context, beats);
    return status;
}
