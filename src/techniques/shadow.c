/* The calls that every technique stands behind. */
#include "base/memory.h"
#include "techniques/shutter.h"

uint32_t gn_light_needs(const gn_light *light)
{
    if (light->kind == GN_LIGHT_SKY)
        return light->distance > 0 ? GN_CAN_AMBIENT_OCCLUSION : GN_CAN_SKY;
    return light->kind == GN_LIGHT_RECT || light->kind == GN_LIGHT_DISC ? GN_CAN_AREA_LIGHTS : 0;
}

static uint32_t capabilities_needed(const gn_world *world, const gn_light *light)
{
    return gn_light_needs(light) | world->needs;
}

static gn_status create_in_world(const gn_device *device, gn_world *world, const gn_light *light,
                                 const gn_technique *technique, const gn_shutter *shutter,
                                 gn_shadow **shadow)
{
    gn_context *context = world->context;
    const gn_technique_row *row;
    GN_TRY(gn_technique_find(context, technique, &row));
    if (light->kind == GN_LIGHT_SKY && (row == &gn_map_technique || row == &gn_deep_technique))
        row = &gn_sky_maps_technique;

    gn_shadow *made = gn_allocate(context, 1, sizeof *made);
    void *state = made ? gn_allocate_zeroed(context, 1, row->state_size) : NULL;
    if (!state) {
        gn_release(context, made);
        return GN_ERROR_MEMORY;
    }
    *made = (gn_shadow){.context = context,
                        .device = device,
                        .world = gn_world_retain(
                            shutter && gn_world_has_movers(world) ? world->motion->still : world),
                        .light = *light,
                        .emitter = gn_emitter_from_light(light, world->origin),
                        .technique = *technique,
                        .row = row,
                        .state = state};
    gn_status status = shutter ? gn_blur_prepare(made, world, shutter) : row->prepare(made);
    if (status == GN_OK)
        *shadow = made;
    else
        gn_shadow_destroy(made);
    return status;
}

gn_status gn_shadow_of_world(gn_world *world, const gn_light *light, const gn_technique *technique,
                             gn_shadow **shadow)
{
    return create_in_world(gn_context_cpu(world->context), world, light, technique, NULL, shadow);
}

gn_status gn_shadow_create_in(gn_world *world, const gn_light *light, const gn_technique *technique,
                              const gn_shutter *shutter, bool is_on_cpu, gn_shadow **shadow)
{
    gn_context *context = world->context;
    gn_technique chosen = technique ? *technique : gn_technique_default(GN_TECHNIQUE_RAY);
    const gn_technique_row *row;
    GN_TRY(gn_light_check(context, light));
    GN_TRY(gn_technique_find(context, &chosen, &row));
    if (shutter)
        GN_TRY(gn_shutter_check(context, shutter, light));
    const gn_device *device = is_on_cpu ? gn_context_cpu(context) : gn_context_device(context);
    uint32_t needed = capabilities_needed(world, light) | (shutter ? GN_CAN_BLUR_MOTION : 0);
    GN_TRY(gn_technique_require(context, device, chosen.kind, needed));
    bool moves = shutter && (shutter->light_key_count || gn_world_has_movers(world));
    return create_in_world(device, world, light, &chosen, moves ? shutter : NULL, shadow);
}

static gn_status create(const gn_scene *scene, const gn_light *light, const gn_technique *technique,
                        const gn_shutter *shutter, bool is_on_cpu, gn_shadow **shadow)
{
    if (shadow)
        *shadow = NULL;
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    if (!shadow)
        return GN_FAIL(world->context, GN_ERROR_ARGUMENT, "gn_shadow_create: `shadow` is NULL");
    return gn_shadow_create_in(world, light, technique, shutter, is_on_cpu, shadow);
}

gn_status gn_shadow_create_blurred(const gn_scene *scene, const gn_light *light,
                                   const gn_technique *technique, const gn_shutter *shutter,
                                   gn_shadow **shadow)
{
    return create(scene, light, technique, shutter, false, shadow);
}

gn_status gn_shadow_create(const gn_scene *scene, const gn_light *light,
                           const gn_technique *technique, gn_shadow **shadow)
{
    return create(scene, light, technique, NULL, false, shadow);
}

gn_status gn_shadow_create_on_cpu(const gn_scene *scene, const gn_light *light,
                                  const gn_technique *ray, gn_shadow **shadow)
{
    return create(scene, light, ray, NULL, true, shadow);
}

void gn_shadow_destroy(gn_shadow *shadow)
{
    if (!shadow)
        return;
    shadow->row->release(shadow);
    gn_blur_destroy(shadow->context, shadow->blur);
    gn_world_release(shadow->world);
    gn_release(shadow->context, shadow->state);
    gn_release(shadow->context, shadow);
}

gn_status gn_focus_check(const gn_shadow *shadow, const gn_focus *focus)
{
    if (!shadow || !focus)
        return GN_FAIL(shadow ? shadow->context : NULL, GN_ERROR_ARGUMENT, "the focus is NULL");
    if (focus->view)
        GN_TRY(gn_view_check(shadow->context, focus->view));
    if (focus->bounds && !gn_bounds_is_empty(*focus->bounds) &&
        !gn_vec3_is_finite(gn_bounds_size(*focus->bounds)))
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT, "the bounds in focus are not finite");
    return GN_OK;
}

gn_status gn_shadow_focus(gn_shadow *shadow, const gn_focus *focus)
{
    GN_TRY(gn_focus_check(shadow, focus));
    if (shadow->blur)
        return gn_blur_focus(shadow, focus);
    return shadow->row->focus ? shadow->row->focus(shadow, focus) : GN_OK;
}

gn_status gn_shadow_query_on(const gn_shadow *shadow, const gn_receivers *receivers,
                             const gn_output *output, const void *on_device)
{
    if (!shadow)
        return GN_ERROR_ARGUMENT;
    gn_query query;
    GN_TRY(gn_query_prepare(shadow->world, &shadow->emitter, receivers, output, &query));
    query.on_device = on_device;
    if (!receivers->camera)
        GN_TRY(gn_technique_require(shadow->context, shadow->device, shadow->technique.kind,
                                    GN_CAN_QUERY_POINTS |
                                        capabilities_needed(shadow->world, &shadow->light)));
    if (output->is_weighted)
        GN_TRY(gn_technique_require(shadow->context, shadow->device, shadow->technique.kind,
                                    GN_CAN_WEIGH_LIGHT));
    if (!receivers->width)
        return GN_OK;
    return shadow->blur ? gn_blur_query(shadow, &query) : shadow->row->query(shadow, &query);
}

gn_status gn_shadow_query_into(const gn_shadow *shadow, const gn_receivers *receivers,
                               const gn_output *output)
{
    return gn_shadow_query_on(shadow, receivers, output, NULL);
}

gn_status gn_shadow_query(const gn_shadow *shadow, const gn_receivers *receivers, float *visibility)
{
    return gn_shadow_query_into(shadow, receivers, &(gn_output){.values = visibility});
}
