/* The model as a container: arrays that grow, and own what they point to. */
#include "model/model.h"

#include "base/maths.h"
#include "base/memory.h"
#include "model/animation/animation.h"

#include <string.h>

gn_status gn_model_create(gn_context *context, gn_model **model)
{
    if (!context || !model)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_model_create: an argument is NULL");
    *model = gn_allocate_zeroed(context, 1, sizeof **model);
    if (!*model)
        return GN_ERROR_MEMORY;
    (*model)->context = context;
    return GN_OK;
}

gn_status gn_model_mesh_allocate(gn_context *context, gn_model_mesh *mesh, bool normals, bool uvs,
                                 bool colors)
{
    if (normals)
        GN_TRY(GN_RESERVE(context, mesh->normals, 3 * mesh->vertex_count));
    if (uvs)
        GN_TRY(GN_RESERVE(context, mesh->uvs, 2 * mesh->vertex_count));
    if (colors)
        GN_TRY(GN_RESERVE(context, mesh->colors, 3 * mesh->vertex_count));
    return GN_RESERVE(context, mesh->positions, 3 * mesh->vertex_count);
}

void gn_model_mesh_release(gn_context *context, gn_model_mesh *mesh)
{
    if (mesh->kind && mesh->kind->release && mesh->body)
        mesh->kind->release(context, mesh->body);
    else
        gn_release(context, mesh->body);
    gn_release(context, mesh->positions);
    gn_release(context, mesh->normals);
    gn_release(context, mesh->uvs);
    gn_release(context, mesh->second_uvs);
    gn_release(context, mesh->colors);
    gn_release(context, mesh->indices);
    *mesh = (gn_model_mesh){0};
}

void gn_model_destroy(gn_model *model)
{
    if (!model)
        return;
    gn_context *context = model->context;
    for (size_t i = 0; i < model->mesh_count; i++)
        gn_model_mesh_release(context, &model->meshes[i]);
    for (size_t i = 0; i < model->texture_count; i++)
        gn_release(context, model->textures[i].rgba);
    for (size_t i = 0; i < model->camera_count; i++)
        gn_release(context, model->cameras[i].name);
    gn_animation_destroy(context, model->animation);
    gn_release(context, model->meshes);
    gn_release(context, model->instances);
    gn_release(context, model->materials);
    gn_release(context, model->textures);
    gn_release(context, model->lights);
    gn_release(context, model->cameras);
    gn_release(context, model->baked);
    gn_release(context, model);
}

/* Both searches first sweep without branches, which vectorises, since faults are rare. */
size_t gn_indices_find_bad(const uint32_t *indices, size_t count, size_t limit)
{
    uint32_t end = (uint32_t)gn_size_min(limit, UINT32_MAX), any = 0;
    for (size_t i = 0; i < count; i++)
        any |= indices[i] >= end;
    size_t first = any ? 0 : count;
    while (first < count && indices[first] < end)
        first++;
    return first;
}

static bool is_coordinate(float value)
{
    return fabsf(value) <= (float)GN_MAX_COORDINATE;
}

size_t gn_coordinates_find_bad(const float *coordinates, size_t count)
{
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++)
        any |= !is_coordinate(coordinates[i]);
    size_t first = any ? 0 : count;
    while (first < count && is_coordinate(coordinates[first]))
        first++;
    return first;
}

bool gn_texture_has_alpha(const gn_texture *texture)
{
    for (size_t i = 0; i < (size_t)texture->width * texture->height; i++)
        if (texture->rgba[4 * i + 3] != 255)
            return true;
    return false;
}

static void give_id(size_t index, uint32_t *id)
{
    if (id)
        *id = (uint32_t)index;
}

gn_status gn_model_take_mesh(gn_model *model, gn_model_mesh *mesh, uint32_t *id)
{
    if (GN_RESERVE(model->context, model->meshes, model->mesh_count + 1) != GN_OK) {
        gn_model_mesh_release(model->context, mesh);
        return GN_ERROR_MEMORY;
    }
    give_id(model->mesh_count, id);
    model->meshes[model->mesh_count++] = *mesh;
    *mesh = (gn_model_mesh){0};
    return GN_OK;
}

gn_status gn_model_take_texture(gn_model *model, gn_texture *texture, uint32_t *id)
{
    gn_status status = GN_RESERVE(model->context, model->textures, model->texture_count + 1);
    if (status == GN_OK) {
        give_id(model->texture_count, id);
        model->textures[model->texture_count++] = *texture;
    } else {
        gn_release(model->context, texture->rgba);
    }
    *texture = (gn_texture){0};
    return status;
}

static gn_status check_given(const gn_model *model, const void *item, const char *what)
{
    if (model && item)
        return GN_OK;
    return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT, "the %s to add is NULL", what);
}

static gn_status check_mesh(const gn_model *model, const gn_model_mesh *mesh)
{
    gn_context *context = model->context;
    if ((mesh->vertex_count && !mesh->positions) || (mesh->triangle_count && !mesh->indices))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a mesh needs its positions and its indices");
    const gn_body_kind *kind = mesh->kind;
    if (kind ? !kind->name || !kind->count || !kind->bounds || !kind->add_to_scene ||
                   mesh->triangle_count
             : mesh->body != NULL)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a body has no triangles, and needs a kind with a name, count, bounds and "
                       "add_to_scene");
    if (mesh->triangle_count > GN_MAX_MESH_TRIANGLES || mesh->vertex_count > UINT32_MAX)
        return GN_FAIL(context, GN_ERROR_LIMIT, "a mesh may have %u triangles and %u vertices",
                       GN_MAX_MESH_TRIANGLES, UINT32_MAX);
    if (mesh->material != GN_NONE && mesh->material >= model->material_count)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the mesh uses material %u, but the model has %zu; GN_NONE means none",
                       mesh->material, model->material_count);
    size_t bad = gn_indices_find_bad(mesh->indices, 3 * mesh->triangle_count, mesh->vertex_count);
    if (bad < 3 * mesh->triangle_count)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "triangle %zu uses vertex %u, but the mesh has %zu vertices", bad / 3,
                       mesh->indices[bad], mesh->vertex_count);
    bad = gn_coordinates_find_bad(mesh->positions, 3 * mesh->vertex_count);
    if (bad < 3 * mesh->vertex_count)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "vertex %zu is NaN, infinite or beyond %g",
                       bad / 3, GN_MAX_COORDINATE);
    return GN_OK;
}

/* Replaces `*array`, unless it is NULL, with a copy. After one failure the rest become NULL. */
static void copy_floats(gn_context *context, float **array, size_t count, bool *failed)
{
    if (!*array)
        return;
    *array = *failed ? NULL : gn_duplicate(context, *array, count, sizeof **array);
    *failed = !*array;
}

gn_status gn_model_add_mesh(gn_model *model, const gn_model_mesh *mesh, uint32_t *id)
{
    GN_TRY(check_given(model, mesh, "mesh"));
    GN_TRY(check_mesh(model, mesh));
    gn_context *context = model->context;
    gn_model_mesh copy = *mesh;
    copy.indices = gn_duplicate(context, mesh->indices, 3 * mesh->triangle_count, sizeof(uint32_t));
    bool failed = !copy.indices;
    copy_floats(context, &copy.positions, 3 * mesh->vertex_count, &failed);
    copy_floats(context, &copy.normals, 3 * mesh->vertex_count, &failed);
    copy_floats(context, &copy.uvs, 2 * mesh->vertex_count, &failed);
    copy_floats(context, &copy.second_uvs, 2 * mesh->vertex_count, &failed);
    copy.is_baked &= model->baked && mesh->second_uvs;
    copy_floats(context, &copy.colors, 3 * mesh->vertex_count, &failed);
    if (!failed && GN_RESERVE(context, model->meshes, model->mesh_count + 1) == GN_OK)
        return gn_model_take_mesh(model, &copy, id);
    copy.body = NULL; /* still the caller's */
    gn_model_mesh_release(context, &copy);
    return GN_ERROR_MEMORY;
}

gn_status gn_model_add_texture(gn_model *model, const gn_texture *texture, uint32_t *id)
{
    GN_TRY(check_given(model, texture, "texture"));
    if (!texture->rgba || !texture->width || !texture->height)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT, "a texture needs at least one texel");
    gn_texture copy = *texture;
    copy.rgba = gn_duplicate(model->context, copy.rgba, (size_t)copy.width * copy.height, 4);
    return copy.rgba ? gn_model_take_texture(model, &copy, id) : GN_ERROR_MEMORY;
}

static bool is_share(float value)
{
    return value >= 0 && value <= 1;
}

gn_status gn_model_add_material(gn_model *model, const gn_material *material, uint32_t *id)
{
    GN_TRY(check_given(model, material, "material"));
    gn_material copy = *material; /* it may lie in the array that is about to move */
    if (copy.texture != GN_NONE && copy.texture >= model->texture_count)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "the material uses texture %u, but the model has %zu; GN_NONE means none",
                       copy.texture, model->texture_count);
    for (int channel = 0; channel < 3; channel++)
        if (!is_share(copy.transmittance[channel]) || (copy.blends && !is_share(copy.color[3])))
            return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                           "a material's transmittance, and its alpha if it blends, are 0 to 1");
    for (int channel = 0; channel < 3; channel++)
        if (gn_emission_of(copy.emission[channel]) != copy.emission[channel])
            return GN_FAIL(model->context, GN_ERROR_ARGUMENT, "a material's emission is 0 to %g",
                           GN_MAX_EMISSION);
    if (copy.has_emission_texture && copy.emission_texture >= model->texture_count)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "the material emits by texture %u, but the model has %zu",
                       copy.emission_texture, model->texture_count);
    GN_TRY(GN_RESERVE(model->context, model->materials, model->material_count + 1));
    give_id(model->material_count, id);
    model->materials[model->material_count++] = copy;
    return GN_OK;
}

gn_status gn_model_add_instance(gn_model *model, uint32_t mesh, const gn_transform *transform)
{
    GN_TRY(check_given(model, model, "instance"));
    if (mesh >= model->mesh_count)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "the instance uses mesh %u, but the model has %zu", mesh, model->mesh_count);
    if (model->instance_count >= GN_MAX_INSTANCES)
        return GN_FAIL(model->context, GN_ERROR_LIMIT, "a model may have %u instances",
                       GN_MAX_INSTANCES);
    gn_model_instance instance = {mesh, transform ? *transform : gn_transform_identity()};
    GN_TRY(GN_RESERVE(model->context, model->instances, model->instance_count + 1));
    model->instances[model->instance_count++] = instance;
    return GN_OK;
}

static gn_light upright(gn_light light, gn_up_axis up)
{
    if (light.kind == GN_LIGHT_SKY && gn_vec3_length(light.up) == 0)
        light.up = (gn_vec3){0, up == GN_UP_Y, up == GN_UP_Z};
    return light;
}

void gn_model_set_up(gn_model *model, gn_up_axis up)
{
    model->up = up;
    for (size_t i = 0; i < model->light_count; i++)
        model->lights[i] = upright(model->lights[i], up);
}

gn_status gn_model_add_light(gn_model *model, const gn_light *light)
{
    GN_TRY(check_given(model, light, "light"));
    GN_TRY(gn_light_check(model->context, light));
    gn_light copy = upright(*light, model->up);
    GN_TRY(GN_RESERVE(model->context, model->lights, model->light_count + 1));
    model->lights[model->light_count++] = copy;
    return GN_OK;
}

gn_status gn_model_add_camera(gn_model *model, const char *name, const gn_camera *camera)
{
    GN_TRY(check_given(model, name ? camera : NULL, "camera or its name"));
    GN_TRY(gn_camera_check(model->context, camera));
    gn_model_camera copy = {.camera = *camera};
    GN_TRY(GN_RESERVE(model->context, model->cameras, model->camera_count + 1));
    copy.name = gn_duplicate(model->context, name, strlen(name) + 1, 1);
    if (!copy.name)
        return GN_ERROR_MEMORY;
    model->cameras[model->camera_count++] = copy;
    return GN_OK;
}
