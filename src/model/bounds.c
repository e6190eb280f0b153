/* A model's bounds, exact but for turned bodies. Every instance first gives a cheap box round its
 * mesh's box; its vertices are visited only if that box reaches past what is known, so a forest
 * costs little more than the trees at its edge. */
#include "base/maths.h"
#include "model/model.h"

enum {
    REMEMBERED_MESHES = 256
};

typedef struct mesh_box {
    const gn_model_mesh *mesh;
    gn_bounds box;
} mesh_box;

size_t gn_model_mesh_landmark_count(const gn_model_mesh *mesh)
{
    if (!mesh->kind)
        return 3 * mesh->triangle_count;
    if (mesh->vertex_count)
        return mesh->vertex_count;
    return gn_bounds_is_empty(mesh->kind->bounds(mesh)) ? 0 : 8;
}

gn_vec3 gn_model_mesh_landmark(const gn_model_mesh *mesh, size_t index)
{
    if (!mesh->vertex_count)
        return gn_bounds_corner(mesh->kind->bounds(mesh), (int)index);
    return gn_vec3_from_floats(mesh->positions + 3 * (mesh->kind ? index : mesh->indices[index]));
}

gn_bounds gn_balls_bounds(const float *centres, const float *radii, size_t count)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        gn_vec3 centre = gn_vec3_from_floats(centres + 3 * i), diagonal = {1, 1, 1};
        double radius = radii ? radii[i] : 0;
        box = gn_bounds_union(box, (gn_bounds){gn_vec3_step(centre, diagonal, -radius),
                                               gn_vec3_step(centre, diagonal, radius)});
    }
    return box;
}

static gn_bounds local_bounds(const gn_model_mesh *mesh)
{
    if (mesh->kind) {
        gn_bounds box = mesh->kind->bounds(mesh);
        return (gn_bounds){gn_vec3_add(mesh->origin, box.min), gn_vec3_add(mesh->origin, box.max)};
    }
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const float *position = mesh->positions + 3 * (size_t)mesh->indices[i];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = low[axis] < position[axis] ? low[axis] : position[axis];
            high[axis] = high[axis] > position[axis] ? high[axis] : position[axis];
        }
    }
    return (gn_bounds){gn_vec3_add(mesh->origin, gn_vec3_from_floats(low)),
                       gn_vec3_add(mesh->origin, gn_vec3_from_floats(high))};
}

static gn_bounds turned_bounds(const gn_model_mesh *mesh, const gn_transform *transform)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        gn_vec3 position = gn_vec3_from_floats(mesh->positions + 3 * (size_t)mesh->indices[i]);
        position = gn_transform_point(transform, gn_vec3_add(mesh->origin, position));
        box = gn_bounds_include(box, position);
    }
    return box;
}

/* Whether the map takes boxes to boxes. */
static bool keeps_axes(const gn_transform *t)
{
    for (int row = 0; row < 3; row++)
        if ((t->m[row][0] != 0) + (t->m[row][1] != 0) + (t->m[row][2] != 0) > 1)
            return false;
    return true;
}

gn_bounds gn_model_bounds(const gn_model *model)
{
    const uint64_t prime = 2654435761u; /* above any count, so that its multiples visit all */
    mesh_box remembered[REMEMBERED_MESHES] = {{0}};
    gn_bounds bounds = gn_bounds_empty();
    for (size_t i = 0; model && i < model->instance_count; i++) {
        /* In a scattered order, few of a row of instances extend the bounds. */
        const gn_model_instance *instance = &model->instances[i * prime % model->instance_count];
        const gn_model_mesh *mesh = &model->meshes[instance->mesh];
        mesh_box *known = &remembered[instance->mesh % REMEMBERED_MESHES];
        if (known->mesh != mesh)
            *known = (mesh_box){mesh, local_bounds(mesh)};
        if (gn_bounds_is_empty(known->box))
            continue;
        gn_bounds box = gn_transform_bounds(&instance->transform, known->box);
        if (!mesh->kind && !keeps_axes(&instance->transform) && !gn_bounds_contain(bounds, box))
            box = turned_bounds(mesh, &instance->transform);
        bounds = gn_bounds_union(bounds, box);
    }
    return bounds;
}
