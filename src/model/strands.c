/* A hit's `triangle` is the first point of its segment, and its `u` the way along that. */
#include "model/strands.h"

#include "base/maths.h"
#include "base/memory.h"

static size_t count_strands(const gn_model_mesh *mesh)
{
    const gn_hair_body *hair = mesh->body;
    return hair->strand_count;
}

static gn_bounds bound_hair(const gn_model_mesh *mesh)
{
    const gn_hair_body *hair = mesh->body;
    return gn_balls_bounds(mesh->positions, hair->radii, mesh->vertex_count);
}

static gn_status add_hair(const gn_model_mesh *mesh, gn_scene *scene)
{
    const gn_hair_body *hair = mesh->body;
    return gn_scene_add_hair(scene,
                             &(gn_hair){.positions = mesh->positions,
                                        .point_count = mesh->vertex_count,
                                        .strand_sizes = hair->strand_sizes,
                                        .strand_count = hair->strand_count,
                                        .radii = hair->radii,
                                        .transmittances = hair->transmittances,
                                        .varies_along = true,
                                        .is_prototype = true},
                             NULL);
}

static float blend(const float *values, size_t step, float u)
{
    return values[0] + (values[step] - values[0]) * u;
}

static void look_at_hair(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point,
                         gn_body_look *look)
{
    (void)point;
    const gn_hair_body *hair = mesh->body;
    size_t first = 3 * (size_t)hit->triangle;
    for (size_t i = 0; i < 3; i++) {
        look->color[i] = mesh->colors ? blend(mesh->colors + first + i, 3, hit->u) : hair->color[i];
        look->tangent[i] = mesh->positions[first + 3 + i] - mesh->positions[first + i];
    }
    look->width = 2 * blend(hair->radii + hit->triangle, 1, hit->u);
}

static void release_hair(gn_context *context, void *body)
{
    gn_hair_body *hair = body;
    gn_release(context, hair->transmittances);
    gn_release(context, hair->radii);
    gn_release(context, hair->strand_sizes);
    gn_release(context, hair);
}

const gn_body_kind gn_hair_kind = {.name = "strands",
                                   .count = count_strands,
                                   .bounds = bound_hair,
                                   .add_to_scene = add_hair,
                                   .look = look_at_hair,
                                   .release = release_hair};
