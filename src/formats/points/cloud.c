#include "formats/points/cloud.h"

#include "model/cloud.h"

#include <string.h>

/* Points that add this much to their cloud's size are framed by their box. */
#define LARGE_SHARE 0.02

/* A survey is terrain if it is this many times wider than high. */
#define TERRAIN_ASPECT 4

void gn_cloud_release(gn_context *context, gn_cloud_draft *draft)
{
    gn_release(context, draft->radii);
    gn_release(context, draft->colors);
    gn_release(context, draft->normals);
    gn_release(context, draft->points);
}

gn_status gn_cloud_check_count(const gn_reader *reader, uint64_t count)
{
    if (count > GN_MAX_POINTS)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "it has %llu points; the limit is %u a file, so cut it into tiles",
                            (unsigned long long)count, GN_MAX_POINTS);
    return GN_OK;
}

void gn_cloud_scale_colors(gn_context *context, gn_cloud_draft *draft)
{
    size_t count = draft->colors ? 3 * draft->count : 0;
    float most = 0;
    for (size_t i = 0; i < count; i++)
        most = draft->colors[i] > most ? draft->colors[i] : most;
    if (most == 0) {
        gn_release(context, draft->colors);
        draft->colors = NULL;
        return;
    }
    double full = most <= 1 ? 1 : most <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < count; i++)
        draft->colors[i] = gn_color_linear(draft->colors[i] / full);
}

static void move_values(float *values, size_t width, size_t to, size_t from)
{
    if (values && to != from)
        memcpy(values + width * to, values + width * from, width * sizeof *values);
}

static gn_status check_points(const gn_reader *reader, gn_cloud_draft *draft, gn_bounds *bounds)
{
    size_t kept = 0;
    for (size_t i = 0; i < draft->count; i++) {
        gn_vec3 point = draft->points[i];
        if (isnan(point.x) || isnan(point.y) || isnan(point.z))
            continue;
        if (!gn_is_coordinate(point.x) || !gn_is_coordinate(point.y) || !gn_is_coordinate(point.z))
            return GN_DAMAGED(reader, "point %zu is infinite or beyond 1e12", i);
        if (draft->radii && !(draft->radii[i] >= 0 && gn_is_coordinate(draft->radii[i])))
            return GN_DAMAGED(reader, "point %zu has a radius of %g", i, draft->radii[i]);
        *bounds = gn_bounds_include(*bounds, point);
        draft->points[kept] = point;
        move_values(draft->normals, 3, kept, i);
        move_values(draft->colors, 3, kept, i);
        move_values(draft->radii, 1, kept++, i);
    }
    if (kept == 0)
        return GN_DAMAGED(reader, "it has no points");
    if (kept < draft->count)
        gn_reader_report(reader, GN_OK, "%zu points are NaN, and were left out",
                         draft->count - kept);
    draft->count = kept;
    return gn_cloud_check_count(reader, kept);
}

/* Without normals, a radius for each point means particles, and one for all means spheres. */
static gn_status choose_shape(const gn_reader *reader, gn_cloud_draft *draft, gn_cloud_body *cloud)
{
    const gn_read_keys *keys = &reader->keys;
    gn_point_shape shape = keys->points;
    if (shape == GN_POINTS_AUTO && !draft->normals)
        shape = draft->radii              ? GN_POINTS_PARTICLES
                : keys->radius != GN_AUTO ? GN_POINTS_SPHERES
                                          : GN_POINTS_DISCS;
    cloud->are_separate = shape == GN_POINTS_PARTICLES;
    cloud->are_spheres = cloud->are_separate || shape == GN_POINTS_SPHERES;
    if (keys->radius != GN_AUTO) {
        GN_TRY(GN_RESERVE(reader->context, draft->radii, draft->count));
        for (size_t i = 0; i < draft->count; i++)
            draft->radii[i] = (float)keys->radius;
    }
    cloud->radii = draft->radii;
    draft->radii = NULL;
    return GN_OK;
}

static gn_status fill_mesh(const gn_reader *reader, gn_cloud_draft *draft, gn_model_mesh *mesh)
{
    gn_bounds bounds = gn_bounds_empty();
    GN_TRY(check_points(reader, draft, &bounds));
    gn_cloud_body *cloud = mesh->body = gn_allocate_zeroed(reader->context, 1, sizeof *cloud);
    if (!cloud)
        return GN_ERROR_MEMORY;
    GN_TRY(choose_shape(reader, draft, cloud));
    gn_vec3 size = gn_bounds_size(bounds);
    if (!cloud->radii && gn_vec3_length(size) == 0)
        return GN_DAMAGED(reader, "its points are all in one place; give them a :radius=R");

    cloud->count = mesh->vertex_count = draft->count;
    GN_TRY(gn_model_mesh_allocate(reader->context, mesh, false, false, false));
    mesh->origin = gn_bounds_local_origin(bounds);
    for (size_t i = 0; i < draft->count; i++)
        gn_vec3_to_floats(gn_vec3_sub(draft->points[i], mesh->origin), mesh->positions + 3 * i);
    mesh->normals = draft->normals;
    mesh->colors = draft->colors;
    draft->normals = draft->colors = NULL;
    cloud->bounds = gn_balls_bounds(mesh->positions, cloud->radii, cloud->count);
    if (draft->is_survey && fmin(size.x, size.y) > TERRAIN_ASPECT * size.z)
        mesh->kind = &gn_survey_kind;
    return GN_OK;
}

gn_status gn_cloud_take(const gn_reader *reader, gn_cloud_draft *draft, uint32_t *id)
{
    gn_model_mesh mesh = {.material = GN_NONE, .kind = &gn_cloud_kind};
    gn_status status = fill_mesh(reader, draft, &mesh);
    if (status == GN_OK)
        status = gn_reader_take_mesh(reader, &mesh, id);
    gn_model_mesh_release(reader->context, &mesh);
    GN_TRY(status);

    gn_model_mesh *taken = &reader->model->meshes[*id];
    gn_cloud_body *cloud = taken->body;
    gn_bounds centres = gn_balls_bounds(taken->positions, NULL, cloud->count);
    if (gn_vec3_length(gn_bounds_size(cloud->bounds)) >
        (1 + LARGE_SHARE) * gn_vec3_length(gn_bounds_size(centres))) {
        cloud->centres = taken->positions;
        taken->positions = NULL;
        taken->vertex_count = 0;
    }
    return GN_OK;
}

gn_status gn_cloud_add(const gn_reader *reader, gn_cloud_draft *draft)
{
    uint32_t id;
    GN_TRY(gn_cloud_take(reader, draft, &id));
    return gn_model_add_instance(reader->model, id, NULL);
}
