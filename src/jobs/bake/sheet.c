/* Places the instances, and finds which triangles are neighbours whatever their indices say. */
#include "jobs/bake/sheet.h"

#include "jobs/smooth.h"

#include <string.h>

enum {
    WELD_BITS = 20,     /* vertices in one cell of so fine a grid are one */
    LONGEST_SEARCH = 64 /* of the edges that leave a vertex */
};

/* Triangles that meet more sharply than this cosine share neither a chart nor their light. */
#define LEAST_TWIN_COSINE 0.1f

#define GROUND_SLACK                                                                               \
    1e-3 /* of the diagonal: how far a flat ground rises above the lowest point                    \
          */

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

static void turn_over(gn_sheet *sheet, size_t triangle)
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
            turn_over(sheet, start.triangle + i);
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

/* A closed shape faces up as much as down, and so does a room. Only a ground that is wound the
 * wrong way makes a model face down over most of its footprint. */
static bool faces_down(const gn_sheet *sheet, int up)
{
    gn_vec3 size = gn_bounds_size(sheet->bounds);
    double upward = 0;
    for (size_t i = 0; i < sheet->triangle_count; i++)
        upward += sheet->facets[i][up] * sheet->facets[i][3];
    return gn_vec3_get(size, up) > 0 && -upward > size.x * gn_vec3_get(size, 3 - up) / 2;
}

/* Nothing else in Gnomon cares how a ground without normals is wound, and nobody looks at it from
 * below. */
static void right_ground(const gn_model *model, gn_sheet *sheet)
{
    int up = model->up == GN_UP_Z ? 2 : 1;
    if (!faces_down(sheet, up))
        return;
    double level = gn_vec3_get(gn_vec3_sub(sheet->bounds.min, sheet->origin), up) +
                   GROUND_SLACK * gn_vec3_length(gn_bounds_size(sheet->bounds));
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        size_t first = sheet->starts[i].triangle;
        for (size_t t = first;
             first != GN_NONE && !mesh->normals && t < first + mesh->triangle_count; t++) {
            bool is_ground = sheet->facets[t][up] < 0;
            for (size_t corner = 3 * t; corner < 3 * t + 3; corner++)
                is_ground &= gn_sheet_corner(sheet, corner)[up] < level;
            if (is_ground)
                turn_over(sheet, t);
        }
    }
    gn_report(
        model->context, GN_OK, "%s",
        faces_down(sheet, up)
            ? "most of the model faces down, by its normals or the order of its corners, and "
              "only fronts are baked"
            : "the ground's corners run clockwise from above; its upper side is baked anyway");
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
    right_ground(model, sheet);
    return GN_OK;
}

/* The odd offset keeps round coordinates, which rounding may have split, off the cells' sides. */
static uint64_t cell_of(const gn_sheet *sheet, size_t vertex)
{
    const double half = 1 << (WELD_BITS - 1), scale = half / sheet->reach;
    uint64_t cell = 0;
    for (size_t axis = 0; axis < 3; axis++)
        cell = cell << (WELD_BITS + 1) |
               (uint64_t)(int64_t)(sheet->positions[3 * vertex + axis] * scale + half + 0.618);
    return cell;
}

static gn_status weld(gn_sheet *sheet)
{
    int bits = 4;
    while ((size_t)1 << bits < 2 * sheet->vertex_count)
        bits++;
    size_t mask = ((size_t)1 << bits) - 1;
    uint32_t *table = gn_allocate(sheet->context, mask + 1, sizeof *table);
    if (!table)
        return GN_ERROR_MEMORY;
    memset(table, 0xFF, (mask + 1) * sizeof *table);
    for (uint32_t vertex = 0; vertex < sheet->vertex_count; vertex++) {
        uint64_t cell = cell_of(sheet, vertex);
        size_t slot = (cell ^ cell >> 29) * 0x9E3779B97F4A7C15u >> (64 - bits);
        while (table[slot] != GN_NONE && cell_of(sheet, table[slot]) != cell)
            slot = (slot + 1) & mask;
        if (table[slot] == GN_NONE)
            table[slot] = vertex;
        sheet->welds[vertex] = table[slot];
    }
    gn_release(sheet->context, table);
    return GN_OK;
}

/* The edges that leave vertex v are edges[starts[v]] up to edges[starts[v + 1]]. */
typedef struct fans {
    uint32_t *starts, *edges;
} fans;

static uint32_t origin_of(const gn_sheet *sheet, uint32_t edge)
{
    return sheet->welds[sheet->indices[edge]];
}

static void list_fans(const gn_sheet *sheet, fans all)
{
    uint32_t count = 3 * (uint32_t)sheet->triangle_count;
    for (uint32_t edge = 0; edge < count; edge++)
        all.starts[origin_of(sheet, edge)]++;
    for (size_t vertex = 0; vertex < sheet->vertex_count; vertex++)
        all.starts[vertex + 1] += all.starts[vertex];
    for (uint32_t edge = count; edge--;)
        all.edges[--all.starts[origin_of(sheet, edge)]] = edge;
}

/* Of the free edges that run the other way, takes the one on which the surface bends least. A pair
 * is looked for from its end with fewer edges, so the hub of a large fan costs no more. */
static void find_twin(const gn_sheet *sheet, fans all, uint32_t edge)
{
    uint32_t from = origin_of(sheet, edge), to = origin_of(sheet, gn_edge_next(edge));
    uint32_t count = all.starts[to + 1] - all.starts[to], best = GN_NONE;
    if (from == to || count > all.starts[from + 1] - all.starts[from])
        return;
    float best_cosine = LEAST_TWIN_COSINE;
    for (uint32_t i = 0; i < count && i < LONGEST_SEARCH; i++) {
        uint32_t other = all.edges[all.starts[to] + i];
        if (origin_of(sheet, gn_edge_next(other)) != from || sheet->twins[other] != GN_NONE)
            continue;
        float cosine = gn_float4_dot(sheet->facets[edge / 3], sheet->facets[other / 3]);
        if (cosine > best_cosine && other / 3 != edge / 3) {
            best_cosine = cosine;
            best = other;
        }
    }
    sheet->twins[edge] = best;
    if (best != GN_NONE)
        sheet->twins[best] = edge;
}

gn_status gn_sheet_connect(gn_sheet *sheet)
{
    gn_context *context = sheet->context;
    size_t count = 3 * sheet->triangle_count;
    GN_TRY(GN_RESERVE(context, sheet->welds, sheet->vertex_count));
    GN_TRY(GN_RESERVE(context, sheet->twins, count));
    GN_TRY(GN_RESERVE(context, sheet->uvs, count));
    GN_TRY(weld(sheet));
    fans all = {.starts =
                    gn_allocate_zeroed(context, sheet->vertex_count + 1 + count, sizeof(uint32_t))};
    if (!all.starts)
        return GN_ERROR_MEMORY;
    all.edges = all.starts + sheet->vertex_count + 1;
    list_fans(sheet, all);
    memset(sheet->twins, 0xFF, count * sizeof *sheet->twins);
    for (uint32_t edge = 0; edge < count; edge++)
        if (sheet->twins[edge] == GN_NONE)
            find_twin(sheet, all, edge);
    gn_release(context, all.starts);
    return GN_OK;
}

void gn_sheet_release(gn_sheet *sheet)
{
    void *blocks[] = {sheet->starts, sheet->positions, sheet->normals, sheet->indices,
                      sheet->facets, sheet->welds,     sheet->twins,   sheet->uvs};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(sheet->context, blocks[i]);
}
