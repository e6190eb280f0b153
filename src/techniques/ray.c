/* Shadow rays (Appel, 1968), spread over a light that has a size (Cook, Porter and Carpenter,
 * 1984). Nothing is built for a light but its samples, so a shadow costs microseconds. */
#include "base/memory.h"
#include "techniques/technique.h"

static gn_status prepare(gn_shadow *shadow)
{
    if (shadow->emitter.shape == GN_EMITTER_POINT || shadow->emitter.shape == GN_EMITTER_SKY)
        return GN_OK;
    return gn_samples_create(shadow->context, shadow->emitter.shape != GN_EMITTER_RECT,
                             shadow->technique.samples, shadow->state);
}

static void release(gn_shadow *shadow)
{
    gn_samples *samples = shadow->state;
    gn_release(shadow->context, samples->batches);
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    if (shadow->emitter.shape == GN_EMITTER_POINT)
        return shadow->device->trace_hard(query);
    if (shadow->emitter.shape == GN_EMITTER_SKY)
        return shadow->device->trace_sky(query, shadow->technique.samples);
    return shadow->device->trace_soft(query, shadow->state);
}

static gn_status take(const gn_shadow *shadow, gn_take *made)
{
    made->kind = GN_TAKE_RAYS;
    made->samples = shadow->emitter.shape == GN_EMITTER_POINT ? NULL : shadow->state;
    return GN_OK;
}

static const gn_option options[] = {
    {"samples", GN_OPTION_INTEGER, offsetof(gn_technique, samples), "64", 1, GN_MAX_SAMPLES, NULL,
     "rays from each receiver to a light that has a size"},
};

const gn_technique_row gn_ray_technique = {
    .info = {{"ray", "traces rays to the light: exact, for every scene and receiver", options,
              GN_COUNT(options)},
             GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_QUERY_POINTS | GN_CAN_AREA_LIGHTS |
                 GN_CAN_OPAQUE_KINDS | GN_CAN_TRANSMIT | GN_CAN_SMOKE | GN_CAN_BLUR_MOTION |
                 GN_CAN_BASIC_EFFECTS | GN_CAN_AMBIENT_OCCLUSION | GN_CAN_WEIGH_LIGHT | GN_CAN_FOG |
                 GN_CAN_CAST_ANYWHERE},
    .state_size = sizeof(gn_samples),
    .prepare = prepare,
    .release = release,
    .query = run_query,
    .take = take,
};
