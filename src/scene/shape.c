/* Takes in the caller's meshes. */
#include "scene/shape.h"

#include "base/maths.h"
#include "base/memory.h"

static gn_vec3 read_position(const gn_mesh *mesh, size_t vertex)
{
    if (mesh->positions) {
        float xyz[3];
        size_t stride = mesh->position_stride ? mesh->position_stride : sizeof xyz;
        memcpy(xyz, (const char *)mesh->positions + vertex * stride, sizeof xyz);
        return gn_vec3_from_floats(xyz);
    }
    gn_vec3 position;
    size_t stride = mesh->position_stride ? mesh->position_stride : sizeof position;
    memcpy(&position, (const char *)mesh->positions_double + vertex * stride, sizeof position);
    return position;
}

gn_status gn_vertices_copy(gn_context *context, const gn_mesh *mesh, uint32_t id,
                           gn_vertices *vertices)
{
    if (mesh->vertex_count && !mesh->positions == !mesh->positions_double)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "mesh %u: give one of `positions` and `positions_double`", id);
    gn_bounds bounds = gn_bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        gn_vec3 p = read_position(mesh, i);
        if (!(fabs(p.x) <= GN_MAX_COORDINATE && fabs(p.y) <= GN_MAX_COORDINATE &&
              fabs(p.z) <= GN_MAX_COORDINATE))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "mesh %u: vertex %zu is (%g, %g, %g); coordinates must be finite "
                           "numbers within %g",
                           id, i, p.x, p.y, p.z, GN_MAX_COORDINATE);
        bounds = gn_bounds_include(bounds, p);
    }
    gn_vec3 origin = gn_bounds_local_origin(bounds);
    float *xyz = gn_allocate(context, 3 * mesh->vertex_count + 1, sizeof *xyz);
    if (!xyz)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        gn_vec3_to_floats(gn_vec3_sub(read_position(mesh, i), origin), xyz + 3 * i);
    xyz[3 * mesh->vertex_count] = 0;
    *vertices = (gn_vertices){xyz, origin};
    return GN_OK;
}

static gn_status copy_indices(gn_context *context, const gn_mesh *mesh, uint32_t id,
                              gn_shape *shape)
{
    size_t stride = mesh->index_stride ? mesh->index_stride : sizeof *shape->indices;
    for (uint32_t i = 0; i < shape->triangle_count; i++) {
        uint32_t corners[3] = {3 * i, 3 * i + 1, 3 * i + 2};
        if (mesh->indices)
            memcpy(corners, (const char *)mesh->indices + i * stride, sizeof corners);
        for (int corner = 0; corner < 3; corner++) {
            if (corners[corner] >= shape->vertex_count)
                return GN_FAIL(context, GN_ERROR_ARGUMENT,
                               "mesh %u: triangle %u has index %u, which is out of range for %u "
                               "vertices",
                               id, i, corners[corner], shape->vertex_count);
            shape->indices[i][corner] = corners[corner];
        }
        shape->numbers[i] = i;
    }
    return GN_OK;
}

static gn_status copy_uvs(gn_context *context, const gn_mesh *mesh, uint32_t id, gn_shape *shape)
{
    size_t stride = mesh->uv_stride ? mesh->uv_stride : sizeof *shape->uvs;
    for (size_t i = 0; shape->uvs && i < shape->vertex_count; i++) {
        memcpy(shape->uvs[i], (const char *)mesh->uvs + i * stride, sizeof *shape->uvs);
        if (!isfinite(shape->uvs[i][0]) || !isfinite(shape->uvs[i][1]))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "mesh %u: the texture coordinates of vertex %zu are not finite", id, i);
    }
    return GN_OK;
}

static gn_status copy_material(gn_context *context, const gn_mesh *mesh, uint32_t id,
                               gn_shape *shape)
{
    bool is_clear = shape->alpha_map && shape->alpha_map->blends;
    for (int channel = 0; channel < 3; channel++) {
        float share = shape->transmittance[channel] = mesh->transmittance[channel];
        if (!(share >= 0 && share <= 1))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "mesh %u: transmittance must be from 0 to 1, not %g", id, share);
        is_clear |= share > 0;
    }
    shape->kind = is_clear ? GN_KIND_GLASS : GN_KIND_TRIANGLES;
    shape->needs = (is_clear ? GN_CAN_TRANSMIT : 0) | (shape->alpha_map ? GN_CAN_CUT_OUT : 0);
    return GN_OK;
}

static gn_shape *allocate_shape(gn_context *context, uint32_t triangles, uint32_t vertices,
                                gn_alpha_map *alpha_map)
{
    gn_shape *shape = gn_allocate(context, 1, sizeof *shape);
    if (!shape)
        return NULL;
    *shape = (gn_shape){.references = 1,
                        .item_count = triangles,
                        .triangle_count = triangles,
                        .vertex_count = vertices,
                        .alpha_map = gn_alpha_map_retain(alpha_map)};
    size_t corner_floats = 9 * (size_t)triangles;
    if (!(shape->corners = gn_allocate(context, corner_floats + GN_GROUP, sizeof(float))) ||
        !(shape->numbers = gn_allocate(context, triangles, sizeof *shape->numbers)) ||
        !(shape->indices = gn_allocate(context, triangles, sizeof *shape->indices)) ||
        (alpha_map && !(shape->uvs = gn_allocate(context, vertices, sizeof *shape->uvs)))) {
        gn_shape_release(context, shape);
        return NULL;
    }
    memset(shape->corners + corner_floats, 0, GN_GROUP * sizeof(float));
    return shape;
}

gn_status gn_shape_create(gn_context *context, const gn_mesh *mesh, uint32_t id,
                          gn_alpha_map *alpha_map, gn_shape **shape)
{
    if (mesh->triangle_count > GN_MAX_MESH_TRIANGLES || mesh->vertex_count > UINT32_MAX)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "mesh %u: %zu triangles and %zu vertices are past the limit of %u and %u; "
                       "split the mesh",
                       id, mesh->triangle_count, mesh->vertex_count, GN_MAX_MESH_TRIANGLES,
                       UINT32_MAX);
    gn_shape *made = allocate_shape(context, (uint32_t)mesh->triangle_count,
                                    (uint32_t)mesh->vertex_count, alpha_map);
    if (!made)
        return GN_ERROR_MEMORY;
    gn_status status = copy_material(context, mesh, id, made);
    if (status == GN_OK)
        status = copy_indices(context, mesh, id, made);
    if (status == GN_OK)
        status = copy_uvs(context, mesh, id, made);
    if (status == GN_OK)
        *shape = made;
    else
        gn_shape_release(context, made);
    return status;
}

gn_shape *gn_shape_retain(gn_shape *shape)
{
    atomic_fetch_add(&shape->references, 1);
    return shape;
}

void gn_shape_release(gn_context *context, gn_shape *shape)
{
    if (!shape || atomic_fetch_sub(&shape->references, 1) != 1)
        return;
    (shape->release_data ? shape->release_data : gn_release)(context, shape->data);
    gn_resident_drop(context, &shape->resident);
    gn_alpha_map_release(context, shape->alpha_map);
    gn_release(context, atomic_load(&shape->edges));
    gn_release(context, shape->uvs);
    gn_release(context, shape->indices);
    gn_release(context, shape->numbers);
    gn_release(context, shape->corners);
    gn_release(context, shape->data_holds_tree ? NULL : shape->tree.nodes);
    gn_release(context, shape);
}

void gn_shape_borrow(const gn_shape *lender, gn_shape *shape)
{
    *shape = (gn_shape){.references = 1,
                        .kind = lender->kind,
                        .needs = lender->needs,
                        .item_count = lender->item_count,
                        .tree = lender->tree,
                        .triangle_count = lender->triangle_count,
                        .vertex_count = lender->vertex_count,
                        .corners = lender->corners,
                        .numbers = lender->numbers,
                        .indices = lender->indices,
                        .uvs = lender->uvs,
                        .alpha_map = lender->alpha_map,
                        .origin = lender->origin,
                        .box = lender->box,
                        .magnitude = lender->magnitude};
    memcpy(shape->transmittance, lender->transmittance, sizeof shape->transmittance);
}

/* The corners are not copied, since the update that follows writes them all. */
gn_status gn_shape_unshare(gn_context *context, gn_shape **shape)
{
    gn_shape *old = *shape;
    if (atomic_load(&old->references) == 1)
        return GN_OK;
    gn_shape *copy =
        allocate_shape(context, old->triangle_count, old->vertex_count, old->alpha_map);
    if (!copy)
        return GN_ERROR_MEMORY;
    copy->kind = old->kind;
    copy->needs = old->needs;
    memcpy(copy->transmittance, old->transmittance, sizeof old->transmittance);
    copy->tree = old->tree;
    copy->tree.nodes =
        gn_duplicate(context, old->tree.nodes, old->tree.node_count, sizeof(gn_node));
    if (!copy->tree.nodes) {
        gn_shape_release(context, copy);
        return GN_ERROR_MEMORY;
    }
    copy->cost_when_built = old->cost_when_built;
    memcpy(copy->numbers, old->numbers, old->triangle_count * sizeof *old->numbers);
    memcpy(copy->indices, old->indices, old->triangle_count * sizeof *old->indices);
    if (copy->uvs)
        memcpy(copy->uvs, old->uvs, old->vertex_count * sizeof *old->uvs);
    gn_shape_release(context, old);
    *shape = copy;
    return GN_OK;
}

float gn_shape_alpha(const gn_shape *shape, uint32_t triangle, float u, float v)
{
    const uint32_t *corners = shape->indices[triangle];
    const float *a = shape->uvs[corners[0]], *b = shape->uvs[corners[1]];
    const float *c = shape->uvs[corners[2]];
    return gn_alpha_map_read(shape->alpha_map, a[0] + u * (b[0] - a[0]) + v * (c[0] - a[0]),
                             a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1]));
}
