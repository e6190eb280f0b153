/* Each primitive of a glTF mesh becomes one mesh of the model. */
#include "formats/gltf/gltf.h"

#include "formats/gltf/draco.h"
#include "formats/points/cloud.h"

#include <stdio.h>
#include <string.h>

enum {
    POINTS,
    TRIANGLES = 4, /* the modes between are lines */
    TRIANGLE_STRIP,
    TRIANGLE_FAN
};

typedef struct builder {
    gn_gltf *gltf;
    size_t number; /* of the primitive in its mesh */
    gn_gltf_vertices vertices;
    uint32_t *chosen;
    gn_model_mesh mesh;
} builder;

static gn_json draco_of(gn_json primitive)
{
    return gn_gltf_extension(primitive, "KHR_draco_mesh_compression");
}

#if GN_HAVE_DRACO
static gn_status spend(void *reader, size_t count, size_t size)
{
    return gn_allowance_spend(reader, count, size);
}

static gn_status read_draco(builder *b)
{
    gn_json packing = draco_of(b->vertices.primitive);
    gn_bytes bytes = {0};
    GN_TRY(gn_gltf_view(b->gltf, packing, &bytes));
    gn_draco_budget budget = {spend, b->gltf->reader};
    gn_status status = gn_draco_decode(bytes.data, bytes.size, budget, &b->vertices.draco);
    if (status == GN_ERROR_LIMIT)
        return status;
    if (status != GN_OK)
        return GN_JSON_FAIL(packing, status, "primitive %zu: its Draco data %s", b->number,
                            status == GN_ERROR_MEMORY ? "does not fit in memory" : "is damaged");
    b->vertices.stored_count = gn_draco_vertex_count(b->vertices.draco);
    b->mesh.triangle_count = gn_draco_triangle_count(b->vertices.draco);
    GN_TRY(GN_RESERVE(b->gltf->reader->context, b->mesh.indices, 3 * b->mesh.triangle_count));
    gn_draco_indices(b->vertices.draco, b->mesh.indices);
    return GN_OK;
}

static gn_status read_draco_attribute(gn_gltf *gltf, const gn_gltf_vertices *vertices,
                                      gn_json attributes, const char *name, size_t components,
                                      float **floats)
{
    gn_context *context = gltf->reader->context;
    size_t id = gn_json_size(gn_json_object(draco_of(vertices->primitive), "attributes"), name, 0);
    bool normalized =
        gn_json_flag(gn_gltf_follow(attributes, name, "accessors"), "normalized", false);
    GN_TRY(gltf->document.status);
    GN_TRY(gn_allowance_spend(gltf->reader, vertices->count, components * sizeof(float)));
    GN_TRY(GN_RESERVE(context, *floats, components * vertices->count));
    uint32_t *order = gn_allocate(context, vertices->count, sizeof *order);
    if (!order)
        return GN_ERROR_MEMORY;
    gn_draco_attribute found;
    if (gn_draco_find(vertices->draco, (uint32_t)id, &found, order) &&
        found.components >= components) {
        gn_gltf_accessor values = {.data = found.values,
                                   .stride = found.stride,
                                   .type = (gn_gltf_type)found.type,
                                   .normalized = normalized};
        gn_gltf_floats(&values, order, vertices->count, components, *floats);
    } else {
        gn_json_report(attributes, GN_ERROR_FORMAT, "its Draco data has no usable %s", name);
    }
    gn_release(context, order);
    return gltf->document.status;
}
#else
static gn_status read_draco(builder *b)
{
    const gn_reader *reader = b->gltf->reader;
    return GN_FAIL_WITHOUT(reader->context, reader->path, "KHR_draco_mesh_compression",
                           "libdraco-dev");
}
#endif

gn_status gn_gltf_attribute(gn_gltf *gltf, const gn_gltf_vertices *vertices, gn_json attributes,
                            const char *name, size_t components, float **floats)
{
#if GN_HAVE_DRACO
    bool is_target = attributes.value != gn_json_find(vertices->primitive.value, "attributes");
    if (vertices->draco && !is_target &&
        gn_json_has(gn_json_object(draco_of(vertices->primitive), "attributes"), name))
        return read_draco_attribute(gltf, vertices, attributes, name, components, floats);
#endif
    gn_gltf_accessor accessor;
    GN_TRY(gn_gltf_accessor_at(gltf, attributes, name, components, &accessor));
    if (!accessor.data)
        return GN_OK;
    if (accessor.count < vertices->stored_count)
        return GN_JSON_DAMAGED(attributes, "its %s has %zu elements, but it has %zu vertices", name,
                               accessor.count, vertices->stored_count);
    GN_TRY(gn_allowance_spend(gltf->reader, vertices->count, components * sizeof(float)));
    GN_TRY(GN_RESERVE(gltf->reader->context, *floats, components * vertices->count));
    gn_gltf_floats(&accessor, vertices->chosen, vertices->count, components, *floats);
    return GN_OK;
}

/* Works back from the end, so that the triangles can overwrite the corners that they come from. */
static void expand(uint32_t *indices, size_t triangles, size_t mode)
{
    for (size_t i = triangles; i--;) {
        uint32_t corners[3] = {indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]};
        uint32_t fan[3] = {indices[i + 1], indices[i + 2], indices[0]};
        memcpy(indices + 3 * i, mode == TRIANGLE_FAN ? fan : corners, sizeof corners);
    }
}

static gn_status read_triangles(builder *b, gn_json attributes)
{
    gn_json primitive = b->vertices.primitive;
    size_t mode = gn_json_size(primitive, "mode", TRIANGLES);
    gn_gltf_accessor positions, indices;
    GN_TRY(gn_gltf_accessor_at(b->gltf, attributes, "POSITION", 3, &positions));
    GN_TRY(gn_gltf_accessor_at(b->gltf, primitive, "indices", 1, &indices));
    size_t count = indices.data ? indices.count : positions.count;
    if (mode > TRIANGLE_FAN)
        return GN_JSON_DAMAGED(primitive, "primitive %zu: %zu is no 'mode'", b->number, mode);
    if (mode < TRIANGLES)
        b->gltf->reader->loose_points += positions.count;
    if (mode < TRIANGLES || !positions.data)
        return GN_OK;
    if (mode == TRIANGLES && count % 3)
        return GN_JSON_DAMAGED(primitive, "primitive %zu: %zu corners do not make whole triangles",
                               b->number, count);
    size_t triangles = mode == TRIANGLES ? count / 3 : count - gn_size_min(count, 2);
    if (!triangles)
        return GN_OK;
    GN_TRY(gn_allowance_spend(b->gltf->reader, triangles, sizeof(uint32_t[3])));
    GN_TRY(GN_RESERVE(b->gltf->reader->context, b->mesh.indices, 3 * triangles));
    b->vertices.stored_count = positions.count;
    b->mesh.triangle_count = triangles;
    if (indices.data)
        GN_TRY(gn_gltf_indices(primitive, &indices, b->mesh.indices));
    for (size_t i = 0; !indices.data && i < count; i++)
        b->mesh.indices[i] = (uint32_t)i;
    if (mode != TRIANGLES)
        expand(b->mesh.indices, triangles, mode);
    return GN_OK;
}

/* Many primitives may index one large array of vertices, and copying it for each would take
 * quadratic room. A slot counts only if `chosen` points back at it, so none needs clearing
 * (Briggs and Torczon 1993, "An efficient representation for sparse sets"). */
static gn_status choose_vertices(builder *b)
{
    gn_gltf *gltf = b->gltf;
    size_t corners = 3 * b->mesh.triangle_count, stored = b->vertices.stored_count, count = 0;
    b->vertices.count = stored;
    if (corners >= stored || b->vertices.draco)
        return GN_OK;
    if (gltf->slot_count < stored) {
        GN_TRY(GN_RESERVE(gltf->reader->context, gltf->slots, stored));
        memset(gltf->slots, 0, stored * sizeof *gltf->slots);
        gltf->slot_count = stored;
    }
    GN_TRY(GN_RESERVE(gltf->reader->context, b->chosen, corners));
    for (size_t i = 0; i < corners; i++) {
        uint32_t vertex = b->mesh.indices[i], *slot = &gltf->slots[vertex];
        if (*slot >= count || b->chosen[*slot] != vertex) {
            *slot = (uint32_t)count++;
            b->chosen[*slot] = vertex;
        }
        b->mesh.indices[i] = *slot;
    }
    b->vertices.chosen = b->chosen;
    b->vertices.count = count;
    return GN_OK;
}

static gn_status read_uvs(builder *b, gn_json attributes, size_t set, float **uvs)
{
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%zu", set);
    return gn_gltf_attribute(b->gltf, &b->vertices, attributes, name, 2, uvs);
}

static gn_status read_looks(builder *b, gn_json attributes)
{
    gn_gltf *gltf = b->gltf;
    gn_model_mesh *mesh = &b->mesh;
    gn_gltf_material material;
    GN_TRY(gn_gltf_read_material(gltf, b->vertices.primitive, &material));
    mesh->material = material.id;
    if (!gltf->reader->geometry_only) {
        GN_TRY(gn_gltf_attribute(gltf, &b->vertices, attributes, "NORMAL", 3, &mesh->normals));
        GN_TRY(gn_gltf_attribute(gltf, &b->vertices, attributes, "COLOR_0", 3, &mesh->colors));
        GN_TRY(read_uvs(b, attributes, material.bake_uv_set ? material.bake_uv_set : 1,
                        &mesh->second_uvs));
        mesh->is_baked = material.bake_uv_set && mesh->second_uvs;
    }
    if (material.id == GN_NONE ||
        !gn_material_has_texture(&gltf->reader->model->materials[material.id]))
        return GN_OK;
    GN_TRY(read_uvs(b, attributes, material.uv_set, &mesh->uvs));
    for (size_t i = 0; mesh->uvs && i < mesh->vertex_count; i++) {
        double u = mesh->uvs[2 * i], v = mesh->uvs[2 * i + 1];
        for (size_t row = 0; row < 2; row++) {
            const double *map = material.uv_map[row];
            mesh->uvs[2 * i + row] = (float)(map[0] * u + map[1] * v + map[2]);
        }
    }
    return GN_OK;
}

static gn_status find_vertices(builder *b)
{
    gn_json primitive = b->vertices.primitive, attributes = gn_json_object(primitive, "attributes");
    gn_model_mesh *mesh = &b->mesh;
    GN_TRY(b->gltf->document.status);
    GN_TRY(draco_of(primitive).value ? read_draco(b) : read_triangles(b, attributes));
    if (!mesh->triangle_count)
        return b->gltf->document.status;
    size_t corners = 3 * mesh->triangle_count;
    size_t bad = gn_indices_find_bad(mesh->indices, corners, b->vertices.stored_count);
    if (bad < corners)
        return GN_JSON_DAMAGED(primitive,
                               "primitive %zu: triangle %zu has the vertex index %u, which is out "
                               "of range: there are %zu",
                               b->number, bad / 3, mesh->indices[bad], b->vertices.stored_count);
    return choose_vertices(b);
}

static gn_status note_origin(const builder *b)
{
    gn_gltf *gltf = b->gltf;
    size_t id = gltf->reader->model->mesh_count;
    GN_TRY(GN_RESERVE(gltf->reader->context, gltf->primitive_numbers, id + 1));
    gltf->primitive_numbers[id] = b->number;
    return GN_OK;
}

static gn_status read_cloud(builder *b, gn_json attributes, gn_cloud_draft *draft)
{
    gn_gltf *gltf = b->gltf;
    gn_gltf_accessor positions;
    GN_TRY(gn_gltf_accessor_at(gltf, attributes, "POSITION", 3, &positions));
    draft->count = b->vertices.count = b->vertices.stored_count = positions.count;
    GN_TRY(gn_gltf_attribute(gltf, &b->vertices, attributes, "POSITION", 3, &b->mesh.positions));
    if (!b->mesh.positions || !draft->count)
        return GN_OK;
    GN_TRY(gn_gltf_attribute(gltf, &b->vertices, attributes, "NORMAL", 3, &draft->normals));
    if (!gltf->reader->geometry_only)
        GN_TRY(gn_gltf_attribute(gltf, &b->vertices, attributes, "COLOR_0", 3, &draft->colors));
    GN_TRY(GN_RESERVE(gltf->reader->context, draft->points, draft->count));
    for (size_t i = 0; i < draft->count; i++)
        draft->points[i] = gn_vec3_from_floats(b->mesh.positions + 3 * i);
    return gn_cloud_take(gltf->reader, draft, &(uint32_t){0});
}

static gn_status read_primitive(builder *b, const gn_puppet *puppet)
{
    gn_json primitive = b->vertices.primitive, attributes = gn_json_object(primitive, "attributes");
    if (!b->gltf->has_faces && !b->gltf->is_edited &&
        gn_json_size(primitive, "mode", TRIANGLES) == POINTS) {
        gn_cloud_draft draft = {0};
        gn_status status = read_cloud(b, attributes, &draft);
        gn_cloud_release(b->gltf->reader->context, &draft);
        return status;
    }
    gn_model_mesh *mesh = &b->mesh;
    GN_TRY(find_vertices(b));
    if (!mesh->triangle_count)
        return GN_OK;
    mesh->material = GN_NONE;
    mesh->vertex_count = b->vertices.count;
    GN_TRY(gn_gltf_attribute(b->gltf, &b->vertices, attributes, "POSITION", 3, &mesh->positions));
    if (!mesh->positions)
        return GN_OK;
    GN_TRY(b->gltf->is_edited ? note_origin(b) : read_looks(b, attributes));
    GN_TRY(gn_gltf_deform(b->gltf, &b->vertices, puppet, mesh));
    size_t bad = gn_coordinates_find_bad(mesh->positions, 3 * mesh->vertex_count) / 3;
    if (bad < mesh->vertex_count)
        return GN_JSON_DAMAGED(primitive, "primitive %zu: vertex %zu " GN_NOT_A_COORDINATE,
                               b->number, b->chosen ? b->chosen[bad] : bad);
    return gn_reader_take_mesh(b->gltf->reader, mesh, NULL);
}

static void release_builder(builder *b)
{
    gn_model_mesh_release(b->gltf->reader->context, &b->mesh);
    gn_release(b->gltf->reader->context, b->chosen);
#if GN_HAVE_DRACO
    gn_draco_destroy(b->vertices.draco);
#endif
}

gn_status gn_gltf_visit_vertices(gn_gltf *gltf, gn_json primitive,
                                 gn_status (*visit)(void *data, const gn_gltf_vertices *vertices),
                                 void *data)
{
    builder b = {.gltf = gltf, .vertices.primitive = primitive};
    gn_status status = find_vertices(&b);
    if (status == GN_OK)
        status = visit(data, &b.vertices);
    release_builder(&b);
    return status;
}

bool gn_gltf_has_faces(gn_json root)
{
    const gn_json_value *meshes = gn_json_find(root.value, "meshes");
    for (size_t i = 0; i < gn_json_length(meshes); i++) {
        const gn_json_value *primitives = gn_json_find(gn_json_item(meshes, i), "primitives");
        for (size_t j = 0; j < gn_json_length(primitives); j++)
            if (gn_json_number_or(gn_json_find(gn_json_item(primitives, j), "mode"), TRIANGLES) >=
                TRIANGLES)
                return true;
    }
    return false;
}

gn_status gn_gltf_read_mesh(gn_gltf *gltf, gn_json mesh, const gn_puppet *puppet,
                            gn_gltf_mesh *made)
{
    gn_model *model = gltf->reader->model;
    GN_TRY(
        gn_allowance_spend(gltf->reader, gn_json_count(mesh, "primitives"), sizeof(gn_model_mesh)));
    size_t first = model->mesh_count;
    for (size_t i = 0; i < gn_json_count(mesh, "primitives"); i++) {
        builder b = {.gltf = gltf,
                     .number = i,
                     .vertices.primitive = gn_json_element(mesh, "primitives", i)};
        gn_status status = read_primitive(&b, puppet);
        release_builder(&b);
        GN_TRY(status);
    }
    *made = (gn_gltf_mesh){true, first, model->mesh_count - first};
    return gltf->document.status;
}
