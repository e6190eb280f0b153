/* Placing what one model shows into another. */
#include "model/model.h"

#include "base/maths.h"
#include "base/memory.h"
#include "model/animation/animation.h"

#include <string.h>

gn_transform gn_transform_upright(gn_up_axis from, gn_up_axis to)
{
    if (from == to)
        return gn_transform_identity();
    double sign = to == GN_UP_Z ? 1 : -1;
    return (gn_transform){{{1, 0, 0, 0}, {0, 0, -sign, 0}, {0, sign, 0, 0}}};
}

static double scale_of(const gn_transform *transform)
{
    return gn_vec3_length(gn_transform_vector(transform, (gn_vec3){1, 0, 0}));
}

gn_light gn_light_moved(gn_light light, const gn_transform *transform)
{
    double scale = scale_of(transform);
    if (light.kind == GN_LIGHT_SKY) {
        light.up = gn_vec3_scale(gn_transform_vector(transform, light.up), 1 / scale);
        light.distance *= scale;
        return light;
    }
    if (light.kind == GN_LIGHT_SUN) {
        light.toward = gn_vec3_scale(gn_transform_vector(transform, light.toward), 1 / scale);
        return light;
    }
    light.position = gn_transform_point(transform, light.position);
    if (light.kind == GN_LIGHT_SPOT)
        light.target = gn_transform_point(transform, light.target);
    light.u = gn_transform_vector(transform, light.u);
    light.v = gn_transform_vector(transform, light.v);
    light.normal = gn_transform_vector(transform, light.normal);
    light.radius *= scale;
    light.intensity *= scale * scale; /* what it lit stays as bright */
    return light;
}

static gn_camera moved_camera(gn_camera camera, const gn_transform *transform)
{
    double scale = scale_of(transform);
    camera.eye = gn_transform_point(transform, camera.eye);
    camera.target = gn_transform_point(transform, camera.target);
    camera.up = gn_vec3_scale(gn_transform_vector(transform, camera.up), 1 / scale);
    camera.ortho *= scale;
    camera.near_plane *= scale;
    camera.far_plane *= scale;
    return camera;
}

gn_status gn_model_place(gn_model *model, const gn_model *part, const gn_transform *transform,
                         bool with_cameras)
{
    GN_TRY(gn_model_place_animation(model, part, transform, with_cameras));
    for (size_t i = 0; i < part->instance_count; i++) {
        gn_transform moved = gn_transform_compose(transform, &part->instances[i].transform);
        GN_TRY(gn_model_add_instance(model, part->instances[i].mesh, &moved));
    }
    for (size_t i = 0; i < part->light_count; i++) {
        gn_light light = gn_light_moved(part->lights[i], transform);
        GN_TRY(gn_model_add_light(model, &light));
    }
    for (size_t i = 0; with_cameras && i < part->camera_count; i++) {
        gn_camera camera = moved_camera(part->cameras[i].camera, transform);
        GN_TRY(gn_model_add_camera(model, part->cameras[i].name, &camera));
    }
    model->precision = fmax(model->precision, part->precision * scale_of(transform));
    return GN_OK;
}

size_t gn_model_placed_size(const gn_model *part, bool with_cameras)
{
    size_t size =
        part->instance_count * sizeof *part->instances + part->light_count * sizeof *part->lights;
    for (size_t i = 0; with_cameras && i < part->camera_count; i++)
        size += sizeof *part->cameras + strlen(part->cameras[i].name);
    return size + (part->animation ? part->animation->follower_count * sizeof(gn_follower) : 0);
}

gn_status gn_model_split(gn_model *model, gn_model **part)
{
    GN_TRY(gn_model_create(model->context, part));
    gn_model *shown = *part;
    *shown = *model;
    *model = (gn_model){
        .context = shown->context,
        .meshes = shown->meshes,
        .mesh_count = shown->mesh_count,
        .materials = shown->materials,
        .material_count = shown->material_count,
        .textures = shown->textures,
        .texture_count = shown->texture_count,
        .baked = shown->baked,
    };
    shown->meshes = NULL;
    shown->materials = NULL;
    shown->textures = NULL;
    shown->baked = NULL;
    shown->mesh_count = shown->material_count = shown->texture_count = 0;
    return GN_OK;
}
