/* Places the instances in one mesh, with each triangle facing as its file says. */
#include "jobs/bake/sheet.h"

#include "jobs/smooth.h"

#include <string.h>

static gn_status count_parts(const gn_model *model, const bool *can_move, gn_sheet *sheet)
{
    sheet->bounds = gn_bounds_empty();
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        sheet->starts[i] = (gn_sheet_start){GN_NONE, GN_NONE};
        if (can_move[i] || !mesh->triangle_count)
            continue;
        sheet->starts[i] =
            (gn_sheet_start){(uint32_t)sheet->vertex_count, (uint32_t)sheet->triangle_count};
        sheet->vertex_count += mesh->vertex_count;
        sheet->triangle_count += mesh->triangle_count;
    }
    if (sheet->triangle_count > GN_MAX_MESH_TRIANGLES || sheet->vertex_count > INT32_MAX)
        return GN_FAIL(model->context, GN_ERROR_LIMIT,
                       "the instances have %zu triangles in all, and a bake takes %u",
                       sheet->triangle_count, GN_MAX_MESH_TRIANGLES);
    return GN_OK;
}

static gn_vec3 placed_vertex(const gn_model *model, const gn_model_instance *instance,
                             size_t vertex)
{
    const gn_model_mesh *mesh = &model->meshes[instance->mesh];
    return gn_transform_point(
        &instance->transform,
        gn_vec3_add(mesh->origin, gn_vec3_from_floats(mesh->positions + 3 * vertex)));
}

static void measure(const gn_model *model, gn_sheet *sheet)
{
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_instance *instance = &model->instances[i];
        const gn_model_mesh *mesh = &model->meshes[instance->mesh];
        for (size_t j = 0; sheet->starts[i].vertex != GN_NONE && j < mesh->vertex_count; j++)
            sheet->bounds = gn_bounds_include(sheet->bounds, placed_vertex(model, instance, j));
    }
    sheet->origin = gn_bounds_local_origin(sheet->bounds);
    gn_float4 low = gn_float4_from_vec3(gn_vec3_sub(sheet->origin, sheet->bounds.min));
    gn_float4 high = gn_float4_from_vec3(gn_vec3_sub(sheet->bounds.max, sheet->origin));
    sheet->reach = gn_greater(gn_float4_greatest(low), gn_float4_greatest(high));
}

static void place_vertices(const gn_model *model, size_t index, const float *normals,
                           gn_sheet *sheet)
{
    const gn_model_instance *instance = &model->instances[index];
    gn_transform turn = {0}; /* of normals */
    for (int axis = 0; axis < 3; axis++) {
        gn_vec3 column =
            gn_transform_normal(&instance->transform, (gn_vec3){axis == 0, axis == 1, axis == 2});
        for (int row = 0; row < 3; row++)
            turn.m[row][axis] = gn_vec3_get(column, row);
    }
    size_t at = 3 * (size_t)sheet->starts[index].vertex;
    for (size_t i = 0; i < model->meshes[instance->mesh].vertex_count; i++, at += 3) {
        gn_vec3_to_floats(gn_vec3_sub(placed_vertex(model, instance, i), sheet->origin),
                          sheet->positions + at);
        gn_vec3 normal = normals ? gn_vec3_from_floats(normals + 3 * i) : (gn_vec3){0, 0, 0};
        gn_vec3_to_floats(gn_vec3_normalize(gn_transform_vector(&turn, normal)),
                          sheet->normals + at);
    }
}

void gn_sheet_turn_over(gn_sheet *sheet, size_t triangle)
{
    uint32_t *corners = sheet->indices + 3 * triangle;
    memcpy(corners, (uint32_t[]){corners[0], corners[2], corners[1]}, 3 * sizeof *corners);
    sheet->facets[triangle] *= (gn_float4){-1, -1, -1, 1};
}

static void place_triangles(const gn_model *model, size_t index, gn_sheet *sheet)
{
    const gn_model_instance *instance = &model->instances[index];
    const gn_model_mesh *mesh = &model->meshes[instance->mesh];
    const double(*m)[4] = instance->transform.m;
    gn_vec3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = (gn_vec3){m[i][0], m[i][1], m[i][2]};
    bool is_mirror = gn_vec3_dot(gn_vec3_cross(rows[0], rows[1]), rows[2]) < 0;

    gn_sheet_start start = sheet->starts[index];
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *corners = sheet->indices + 3 * (start.triangle + i);
        gn_vec3 points[3], normals = {0, 0, 0};
        for (size_t j = 0; j < 3; j++) {
            corners[j] = start.vertex + mesh->indices[3 * i + j];
            points[j] = gn_vec3_from_floats(sheet->positions + 3 * (size_t)corners[j]);
            normals =
                gn_vec3_add(normals, gn_vec3_from_floats(sheet->normals + 3 * (size_t)corners[j]));
        }
        gn_vec3 cross =
            gn_vec3_cross(gn_vec3_sub(points[1], points[0]), gn_vec3_sub(points[2], points[0]));
        double length = gn_vec3_length(cross);
        bool is_reversed =
            is_mirror !=
            (mesh->normals && gn_normals_oppose(normals, gn_vec3_scale(cross, is_mirror ? -1 : 1)));
        gn_float4 *facet = &sheet->facets[start.triangle + i];
        *facet = gn_float4_from_vec3(gn_vec3_normalize(cross));
        (*facet)[3] = (float)(length / 2);
        if (is_reversed)
            gn_sheet_turn_over(sheet, start.triangle + i);
        sheet->area += (*facet)[3];
    }
}

static gn_status place_instances(const gn_model *model, gn_sheet *sheet)
{
    float *made_normals = NULL;
    uint32_t made_for = GN_NONE;
    gn_status status = GN_OK;
    for (size_t i = 0; status == GN_OK && i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        if (sheet->starts[i].vertex == GN_NONE)
            continue;
        if (!mesh->normals && made_for != model->instances[i].mesh) {
            gn_release(model->context, made_normals);
            made_for = model->instances[i].mesh;
            status = gn_smooth_normals(model->context, mesh, &made_normals);
        }
        place_vertices(model, i, mesh->normals ? mesh->normals : made_normals, sheet);
        place_triangles(model, i, sheet);
    }
    gn_release(model->context, made_normals);
    return status;
}

gn_status gn_sheet_gather(const gn_model *model, const bool *can_move, gn_sheet *sheet)
{
    gn_context *context = model->context;
    *sheet = (gn_sheet){.context = context};
    GN_TRY(GN_RESERVE(context, sheet->starts, model->instance_count));
    GN_TRY(count_parts(model, can_move, sheet));
    GN_TRY(GN_RESERVE(context, sheet->positions, 3 * sheet->vertex_count));
    GN_TRY(GN_RESERVE(context, sheet->normals, 3 * sheet->vertex_count));
    GN_TRY(GN_RESERVE(context, sheet->indices, 3 * sheet->triangle_count));
    GN_TRY(GN_RESERVE(context, sheet->facets, sheet->triangle_count));
    measure(model, sheet);
    GN_TRY(place_instances(model, sheet));
    return gn_sheet_weld(sheet);
}

void gn_sheet_release(gn_sheet *sheet)
{
    void *blocks[] = {sheet->starts, sheet->positions, sheet->normals, sheet->indices,
                      sheet->facets, sheet->welds,     sheet->twins,   sheet->uvs};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(sheet->context, blocks[i]);
}
