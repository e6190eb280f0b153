/* The body keeps what a mesh has no place for: the radii, and how points become surfaces. */
#include "model/cloud.h"

#include "base/memory.h"

#include <string.h>

static size_t count_points(const gn_model_mesh *mesh)
{
    const gn_cloud_body *cloud = mesh->body;
    return cloud->count;
}

static gn_bounds bound_cloud(const gn_model_mesh *mesh)
{
    const gn_cloud_body *cloud = mesh->body;
    return cloud->bounds;
}

static gn_status add_cloud(const gn_model_mesh *mesh, gn_scene *scene)
{
    const gn_cloud_body *cloud = mesh->body;
    return gn_scene_add_points(
        scene,
        &(gn_points){.positions = cloud->centres ? cloud->centres : mesh->positions,
                     .count = cloud->count,
                     .normals = mesh->normals,
                     .radii = cloud->radii,
                     .are_spheres = cloud->are_spheres,
                     .are_separate = cloud->are_separate,
                     .is_prototype = true},
        NULL);
}

static void look_at_cloud(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point,
                          gn_body_look *look)
{
    (void)point;
    if (mesh->colors)
        memcpy(look->color, mesh->colors + 3 * (size_t)hit->triangle, sizeof look->color);
}

static void release_cloud(gn_context *context, void *body)
{
    gn_cloud_body *cloud = body;
    gn_release(context, cloud->radii);
    gn_release(context, cloud->centres);
    gn_release(context, cloud);
}

#define CLOUD_KIND                                                                                 \
    .name = "points", .is_scan = true, .count = count_points, .bounds = bound_cloud,               \
    .add_to_scene = add_cloud, .look = look_at_cloud, .release = release_cloud

const gn_body_kind gn_cloud_kind = {CLOUD_KIND};
const gn_body_kind gn_survey_kind = {CLOUD_KIND, .is_ground = true};
