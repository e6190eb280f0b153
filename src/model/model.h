/* Filling a model without copies, for the file readers. A call that takes an object owns its
 * arrays from then on, also when it fails. It trusts the caller to have checked them. */
#ifndef GN_MODEL_MODEL_H
#define GN_MODEL_MODEL_H

#include "base/context.h"

#include <gnomon/model.h>

#define GN_MAX_EMISSION 1e12f

/* White, opaque and untextured. */
static inline gn_material gn_material_plain(void)
{
    return (gn_material){.color = {1, 1, 1, 1}, .texture = GN_NONE};
}

/* How a mesh without a material looks: light grey, or white under colours of its own. */
static inline gn_material gn_material_default(bool has_colors)
{
    float grey = has_colors ? 1 : 0.8f;
    return (gn_material){.color = {grey, grey, grey, 1}, .texture = GN_NONE};
}

static inline bool gn_material_has_texture(const gn_material *material)
{
    return material->texture != GN_NONE || material->has_emission_texture;
}

static inline bool gn_model_mesh_emits(const gn_model *model, const gn_model_mesh *mesh)
{
    if (mesh->material == GN_NONE)
        return false;
    const float *emission = model->materials[mesh->material].emission;
    return emission[0] + emission[1] + emission[2] > 0;
}

static inline bool gn_model_emits(const gn_model *model)
{
    for (size_t i = 0; i < model->instance_count; i++)
        if (gn_model_mesh_emits(model, &model->meshes[model->instances[i].mesh]))
            return true;
    return false;
}

/* A file's number as an emission. */
static inline float gn_emission_of(double value)
{
    return value > 0 ? (float)(value < GN_MAX_EMISSION ? value : GN_MAX_EMISSION) : 0;
}

static inline bool gn_material_blends(const gn_material *material)
{
    return material->blends && !(material->alpha_cutoff > 0);
}

/* The share of one channel that passes where the texture's alpha is 1. */
static inline float gn_material_passes(const gn_material *material, int channel)
{
    float exists = gn_material_blends(material) ? material->color[3] : 1;
    return 1 - exists + exists * material->transmittance[channel];
}

/* Whether any texel's alpha is under 1. */
bool gn_texture_has_alpha(const gn_texture *texture);

gn_status gn_model_take_mesh(gn_model *model, gn_model_mesh *mesh, uint32_t *id);
gn_status gn_model_take_texture(gn_model *model, gn_texture *texture, uint32_t *id);

/* Makes room for `vertex_count` positions, and for the other arrays that are asked for. */
gn_status gn_model_mesh_allocate(gn_context *context, gn_model_mesh *mesh, bool normals, bool uvs,
                                 bool colors);
void gn_model_mesh_release(gn_context *context, gn_model_mesh *mesh);

/* The points whose hull frames a mesh: its triangles' corners, a body's positions, or else the
 * corners of its bounds. They are relative to the mesh's origin. */
size_t gn_model_mesh_landmark_count(const gn_model_mesh *mesh);
gn_vec3 gn_model_mesh_landmark(const gn_model_mesh *mesh, size_t index);

static inline bool gn_bounds_contain(gn_bounds outer, gn_bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

/* Of `count` balls; `radii` may be NULL. */
gn_bounds gn_balls_bounds(const float *centres, const float *radii, size_t count);

/* Moves the instances, lights, cameras, animation, up axis, units and precision into a new model: a
 * part, whose instances still name the meshes of `model`. */
gn_status gn_model_split(gn_model *model, gn_model **part);

/* Adds what a part split from `model` shows. The transform must not stretch or shear. */
gn_status gn_model_place(gn_model *model, const gn_model *part, const gn_transform *transform,
                         bool with_cameras);

/* The bytes that gn_model_place adds. */
size_t gn_model_placed_size(const gn_model *part, bool with_cameras);

/* The transform must not stretch or shear. What the light lit stays as bright. */
gn_light gn_light_moved(gn_light light, const gn_transform *transform);

/* The quarter turn about x that takes one known up axis to another. */
gn_transform gn_transform_upright(gn_up_axis from, gn_up_axis to);

/* The first of `count` indices that is not below `limit`, or `count`. */
size_t gn_indices_find_bad(const uint32_t *indices, size_t count, size_t limit);

/* The first of `count` floats that is NaN or beyond GN_MAX_COORDINATE, or `count`. */
size_t gn_coordinates_find_bad(const float *coordinates, size_t count);

#endif
