/* The sky for techniques that draw maps: a hard sun from each of its directions, with a small map
 * of its own. No one of those shadows shows by itself, so together they need only the texels of a
 * few whole maps. */
#include "base/memory.h"
#include "techniques/positions.h"

enum {
    DEEP_DIRECTIONS = 8, /* for each of a deep map's `samples` */
    LEAST_SIZE = 128,
    PLAIN_MAPS = 8, /* all the directions share the texels of this many maps of `size` */
    DEEP_MAPS = 2
};

static gn_technique technique_of_sun(gn_technique sky)
{
    double maps = sky.kind == GN_TECHNIQUE_DEEP ? DEEP_MAPS : PLAIN_MAPS;
    gn_technique sun = sky;
    sun.size = (uint32_t)fmin(fmax(sky.size * sqrt(maps / sky.samples), LEAST_SIZE), sky.size);
    sun.cascades = 1;
    sun.samples = sky.kind == GN_TECHNIQUE_DEEP ? 1 : (uint32_t)gn_size_min(sky.samples, 8);
    return sun;
}

static gn_status prepare_sun(const gn_shadow *sky, const gn_emitter *position, void *state)
{
    gn_shadow *sun = state;
    *sun = *sky;
    sun->state = NULL;
    sun->light = gn_light_sun(gn_vec3_from_floats(position->centre), 0);
    sun->emitter = *position;
    sun->technique = technique_of_sun(sky->technique);
    GN_TRY(gn_technique_find(sky->context, &sun->technique, &sun->row));
    sun->state = gn_allocate_zeroed(sky->context, 1, sun->row->state_size);
    return sun->state ? sun->row->prepare(sun) : GN_ERROR_MEMORY;
}

static void release_sun(gn_context *context, void *state)
{
    gn_shadow *sun = state;
    if (sun->state)
        sun->row->release(sun);
    gn_release(context, sun->state);
}

static gn_status query_sun(const void *state, const gn_query *query, void *data)
{
    (void)data;
    const gn_shadow *sun = state;
    return sun->row->query(sun, query);
}

static gn_status prepare(gn_shadow *shadow)
{
    static const gn_hard_method method = {sizeof(gn_shadow), prepare_sun, release_sun, query_sun};
    if (shadow->technique.kind == GN_TECHNIQUE_DEEP)
        shadow->technique.samples *= DEEP_DIRECTIONS;
    return gn_positions_prepare(shadow, &method, shadow->state);
}

static void release(gn_shadow *shadow)
{
    gn_positions_release(shadow->state);
}

static gn_status refocus(gn_shadow *shadow, const gn_focus *focus)
{
    const gn_positions *suns = shadow->state;
    for (uint32_t i = 0; i < suns->kept_count; i++) {
        gn_shadow *sun = gn_positions_state(suns, i);
        GN_TRY(sun->row->focus(sun, focus));
    }
    return GN_OK;
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    return gn_positions_query(shadow->state, query, NULL);
}

/* What the scene needs has been checked against the technique that was asked for. */
const gn_technique_row gn_sky_maps_technique = {
    .info = {{.name = "maps of the sky"}, UINT32_MAX},
    .state_size = sizeof(gn_positions),
    .prepare = prepare,
    .release = release,
    .focus = refocus,
    .query = run_query,
};
