/* From a model to the scene that casts its shadows. Of the looks, only what lets light by matters.
 */
#include "base/maths.h"
#include "base/memory.h"
#include "model/model.h"

typedef enum coverage {
    COVERS_ALL,
    COVERS_PART,
    COVERS_NOTHING
} coverage;

/* What the meshes of one material share. */
typedef struct mask {
    coverage covers; /* of a mesh that has texture coordinates */
    uint32_t cutout; /* GN_NONE until a mesh needs it */
} mask;

/* Many files blend materials whose every texel is opaque. These stay plain, and so fast. */
static coverage coverage_of(const gn_model *model, const gn_material *material)
{
    bool blends = gn_material_blends(material);
    if (!blends && !(material->alpha_cutoff > 0))
        return COVERS_ALL;
    if (blends ? material->color[3] == 0 : !(material->color[3] >= material->alpha_cutoff))
        return COVERS_NOTHING;
    if (material->texture == GN_NONE)
        return COVERS_ALL;
    return !blends || gn_texture_has_alpha(&model->textures[material->texture]) ? COVERS_PART
                                                                                : COVERS_ALL;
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
        .blends = gn_material_blends(material),
        .nearest = material->nearest,
    };
    return gn_scene_add_cutout(scene, &cutout, id);
}

static gn_status add_mesh(const gn_model *model, const gn_model_mesh *mesh, mask *masks,
                          gn_scene *scene)
{
    if (mesh->kind)
        return mesh->kind->add_to_scene(mesh, scene);
    coverage covers = mesh->material == GN_NONE ? COVERS_ALL : masks[mesh->material].covers;
    gn_mesh occluder = {
        .positions = mesh->positions,
        .vertex_count = mesh->vertex_count,
        .indices = mesh->indices,
        .triangle_count = covers == COVERS_NOTHING ? 0 : mesh->triangle_count,
        .is_prototype = true,
    };
    for (int channel = 0; mesh->material != GN_NONE && covers != COVERS_NOTHING && channel < 3;
         channel++)
        occluder.transmittance[channel] =
            gn_material_passes(&model->materials[mesh->material], channel);
    if (covers == COVERS_PART && mesh->uvs) {
        uint32_t *cutout = &masks[mesh->material].cutout;
        if (*cutout == GN_NONE)
            GN_TRY(add_cutout(model, &model->materials[mesh->material], scene, cutout));
        occluder.uvs = mesh->uvs;
        occluder.cutout = *cutout;
    }
    return gn_scene_add_mesh(scene, &occluder, NULL);
}

static gn_status fill_scene(const gn_model *model, mask *masks, gn_scene *scene)
{
    for (size_t i = 0; i < model->material_count; i++)
        masks[i] = (mask){coverage_of(model, &model->materials[i]), GN_NONE};
    for (size_t i = 0; i < model->mesh_count; i++)
        GN_TRY(add_mesh(model, &model->meshes[i], masks, scene));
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
    mask *masks = gn_allocate(model->context, model->material_count, sizeof *masks);
    gn_status status = masks ? fill_scene(model, masks, *scene) : GN_ERROR_MEMORY;
    gn_release(model->context, masks);
    if (status != GN_OK) {
        gn_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}
