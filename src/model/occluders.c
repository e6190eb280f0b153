/* From a model to the scene that casts its shadows. Of the looks, only alpha tests matter here. */
#include "base/maths.h"
#include "base/memory.h"

#include <gnomon/model.h>

typedef enum coverage {
    COVERS_ALL,
    COVERS_PART,
    COVERS_NOTHING
} coverage;

static coverage coverage_of(const gn_model *model, const gn_model_mesh *mesh)
{
    if (mesh->material == GN_NONE)
        return COVERS_ALL;
    const gn_material *material = &model->materials[mesh->material];
    if (!(material->alpha_cutoff > 0))
        return COVERS_ALL;
    if (!(material->color[3] >= material->alpha_cutoff))
        return COVERS_NOTHING;
    return material->texture != GN_NONE && mesh->uvs ? COVERS_PART : COVERS_ALL;
}

static gn_status add_cutout(const gn_model *model, const gn_material *material, gn_scene *scene,
                            uint32_t *id)
{
    const gn_texture *texture = &model->textures[material->texture];
    gn_cutout cutout = {
        .alpha = texture->rgba + 3,
        .width = texture->width,
        .height = texture->height,
        .stride = 4,
        .row_stride = 4 * (size_t)texture->width,
        .cutoff = material->alpha_cutoff / material->color[3], /* the factor scales every texel */
        .wrap_u = material->wrap_u,
        .wrap_v = material->wrap_v,
        .nearest = material->nearest,
    };
    return gn_scene_add_cutout(scene, &cutout, id);
}

/* `cutouts` holds each material's cutout, or GN_NONE until a mesh needs it. */
static gn_status add_mesh(const gn_model *model, const gn_model_mesh *mesh, uint32_t *cutouts,
                          gn_scene *scene)
{
    if (mesh->kind)
        return mesh->kind->add_to_scene(mesh, scene);
    coverage covers = coverage_of(model, mesh);
    gn_mesh occluder = {
        .positions = mesh->positions,
        .vertex_count = mesh->vertex_count,
        .indices = mesh->indices,
        .triangle_count = covers == COVERS_NOTHING ? 0 : mesh->triangle_count,
        .is_prototype = true,
    };
    if (covers == COVERS_PART) {
        uint32_t *cutout = &cutouts[mesh->material];
        if (*cutout == GN_NONE)
            GN_TRY(add_cutout(model, &model->materials[mesh->material], scene, cutout));
        occluder.uvs = mesh->uvs;
        occluder.cutout = *cutout;
    }
    return gn_scene_add_mesh(scene, &occluder, NULL);
}

static gn_status fill_scene(const gn_model *model, uint32_t *cutouts, gn_scene *scene)
{
    for (size_t i = 0; i < model->material_count; i++)
        cutouts[i] = GN_NONE;
    for (size_t i = 0; i < model->mesh_count; i++)
        GN_TRY(add_mesh(model, &model->meshes[i], cutouts, scene));
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_instance *instance = &model->instances[i];
        gn_transform shift = gn_transform_translation(model->meshes[instance->mesh].origin);
        gn_transform transform = gn_transform_compose(&instance->transform, &shift);
        GN_TRY(gn_scene_add_instance(scene, instance->mesh, &transform, NULL));
    }
    return gn_scene_commit(scene);
}

gn_status gn_model_build_scene(const gn_model *model, gn_scene **scene)
{
    if (!model || !scene)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_model_build_scene: an argument is NULL");
    GN_TRY(gn_scene_create(model->context, scene));
    uint32_t *cutouts = gn_allocate(model->context, model->material_count, sizeof *cutouts);
    gn_status status = cutouts ? fill_scene(model, cutouts, *scene) : GN_ERROR_MEMORY;
    gn_release(model->context, cutouts);
    if (status != GN_OK) {
        gn_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}
