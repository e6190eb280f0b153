/* `ray` for many suns at once, which cuts a list of them into bundles. */
#include "techniques/technique.h"

#define WIDEST 40 /* degrees from a bundle's first sun to any other */
#define FEWEST 3  /* suns that repay a bundle's wider beam */

static size_t count_bundled(const gn_vec3 *directions, size_t count)
{
    size_t bundled = 1;
    while (bundled < gn_size_min(count, GN_BUNDLE_SIZE) &&
           gn_vec3_dot(gn_vec3_normalize(directions[0]), gn_vec3_normalize(directions[bundled])) >
               cos(gn_radians(WIDEST)))
        bundled++;
    return bundled;
}

static gn_emitter sun_toward(const gn_world *world, gn_vec3 direction)
{
    gn_light sun = gn_light_sun(direction, 0);
    return gn_emitter_from_light(&sun, world->origin);
}

static gn_status query_bundle(const gn_world *world, const gn_receivers *receivers,
                              const gn_vec3 *directions, float *const *outputs, size_t count)
{
    gn_bundle bundle = {.outputs = outputs, .count = (uint32_t)count};
    gn_vec3 sum = {0};
    for (size_t i = 0; i < count; i++) {
        bundle.suns[i] = sun_toward(world, directions[i]);
        sum = gn_vec3_add(sum, gn_vec3_normalize(directions[i]));
    }
    gn_emitter middle = sun_toward(world, sum);
    GN_TRY(gn_query_prepare(world, &middle, receivers, &(gn_output){.values = outputs[0]},
                            &bundle.middle));
    return gn_context_device(world->context)->trace_bundle(&bundle);
}

static gn_status query_alone(const gn_scene *scene, const gn_receivers *receivers,
                             gn_vec3 direction, float *output)
{
    gn_light sun = gn_light_sun(direction, 0);
    gn_shadow *shadow;
    GN_TRY(gn_shadow_create(scene, &sun, NULL, &shadow));
    gn_status status = gn_shadow_query(shadow, receivers, output);
    gn_shadow_destroy(shadow);
    return status;
}

gn_status gn_scene_query_suns(const gn_scene *scene, const gn_receivers *receivers,
                              const gn_vec3 *directions, float *const *outputs, size_t count)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));

    /* A bundle hands all but opaque triangles back to single suns. */
    const uint32_t rarely_met = GN_CAN_TRANSMIT | GN_CAN_CUT_OUT;
    bool can_bundle =
        gn_context_device(world->context)->trace_bundle && !(world->needs & ~rarely_met);
    for (size_t first = 0, some; first < count; first += some) {
        some = can_bundle ? count_bundled(directions + first, count - first) : 1;
        some = some < FEWEST ? 1 : some;
        GN_TRY(some > 1 ? query_bundle(world, receivers, directions + first, outputs + first, some)
                        : query_alone(scene, receivers, directions[first], outputs[first]));
    }
    return GN_OK;
}
