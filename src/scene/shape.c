/* Takes in the caller's meshes. */
#include "scene/shape.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

enum {
    SLICE = 32768 /* vertices or triangles */
};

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

/* Copying a mesh, a slice of its vertices or triangles at a time. A fault is only noted, and the
 * first is then looked for on the caller's thread. */
typedef struct copying {
    const gn_mesh *mesh;
    gn_bounds *bounds; /* of each slice */
    gn_vertices vertices;
    gn_shape *shape;
    atomic_bool has_fault;
} copying;

static gn_status each_slice(gn_context *context, copying *job, size_t count,
                            void (*body)(void *, size_t, void *))
{
    return gn_parallel_for(
        context, &(gn_loop){.body = body, .data = job, .count = gn_divide_up(count, SLICE)});
}

GN_INLINE bool is_within_limits(gn_vec3 p)
{
    return fabs(p.x) <= GN_MAX_COORDINATE && fabs(p.y) <= GN_MAX_COORDINATE &&
           fabs(p.z) <= GN_MAX_COORDINATE;
}

static void bound_vertices(void *data, size_t slice, void *scratch)
{
    (void)scratch;
    copying *job = data;
    const gn_mesh mesh = *job->mesh;
    gn_bounds bounds = gn_bounds_empty();
    for (size_t i = slice * SLICE; i < gn_size_min((slice + 1) * SLICE, mesh.vertex_count); i++) {
        gn_vec3 p = read_position(&mesh, i);
        if (!is_within_limits(p))
            job->has_fault = true;
        bounds = gn_bounds_include(bounds, p);
    }
    job->bounds[slice] = bounds;
}

static void move_vertices(void *data, size_t slice, void *scratch)
{
    (void)scratch;
    const gn_mesh mesh = *((copying *)data)->mesh;
    const gn_vertices moved = ((copying *)data)->vertices;
    for (size_t i = slice * SLICE; i < gn_size_min((slice + 1) * SLICE, mesh.vertex_count); i++)
        gn_vec3_to_floats(gn_vec3_sub(read_position(&mesh, i), moved.origin), moved.xyz + 3 * i);
}

static gn_status copy_vertices(gn_context *context, copying *job, uint32_t id)
{
    size_t count = job->mesh->vertex_count;
    GN_TRY(each_slice(context, job, count, bound_vertices));
    for (size_t i = 0; job->has_fault && i < count; i++) {
        gn_vec3 p = read_position(job->mesh, i);
        if (!is_within_limits(p))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "mesh %u: vertex %zu is (%g, %g, %g); coordinates must be finite "
                           "numbers within %g",
                           id, i, p.x, p.y, p.z, GN_MAX_COORDINATE);
    }
    gn_bounds bounds = gn_bounds_empty();
    for (size_t slice = 0; slice < gn_divide_up(count, SLICE); slice++)
        bounds = gn_bounds_union(bounds, job->bounds[slice]);
    job->vertices.origin = gn_bounds_local_origin(bounds);
    job->vertices.xyz = gn_allocate(context, 3 * count + 1, sizeof(float));
    if (!job->vertices.xyz)
        return GN_ERROR_MEMORY;
    job->vertices.xyz[3 * count] = 0;
    return each_slice(context, job, count, move_vertices);
}

gn_status gn_vertices_copy(gn_context *context, const gn_mesh *mesh, uint32_t id,
                           gn_vertices *vertices)
{
    if (mesh->vertex_count && !mesh->positions == !mesh->positions_double)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "mesh %u: give one of `positions` and `positions_double`", id);
    copying job = {mesh, .bounds = gn_allocate(context, gn_divide_up(mesh->vertex_count, SLICE),
                                               sizeof(gn_bounds))};
    gn_status status = job.bounds ? copy_vertices(context, &job, id) : GN_ERROR_MEMORY;
    gn_release(context, job.bounds);
    if (status == GN_OK)
        *vertices = job.vertices;
    else
        gn_release(context, job.vertices.xyz);
    return status;
}

static void copy_triangles(void *data, size_t slice, void *scratch)
{
    (void)scratch;
    copying *job = data;
    const char *given = (const char *)job->mesh->indices;
    uint32_t(*indices)[3] = job->shape->indices, *numbers = job->shape->numbers;
    uint32_t vertex_count = job->shape->vertex_count;
    size_t stride = job->mesh->index_stride ? job->mesh->index_stride : sizeof *indices;
    size_t end = gn_size_min((slice + 1) * SLICE, job->shape->triangle_count);
    for (uint32_t i = (uint32_t)slice * SLICE; i < end; i++) {
        uint32_t corners[3] = {3 * i, 3 * i + 1, 3 * i + 2};
        if (given)
            memcpy(corners, given + i * stride, sizeof corners);
        for (int corner = 0; corner < 3; corner++) {
            if (corners[corner] >= vertex_count)
                job->has_fault = true;
            indices[i][corner] = corners[corner];
        }
        numbers[i] = i;
    }
}

static gn_status copy_indices(gn_context *context, const gn_mesh *mesh, uint32_t id,
                              gn_shape *shape)
{
    copying job = {mesh, .shape = shape};
    GN_TRY(each_slice(context, &job, shape->triangle_count, copy_triangles));
    for (uint32_t i = 0; job.has_fault && i < shape->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            if (shape->indices[i][corner] >= shape->vertex_count)
                return GN_FAIL(context, GN_ERROR_ARGUMENT,
                               "mesh %u: triangle %u has index %u, which is out of range for %u "
                               "vertices",
                               id, i, shape->indices[i][corner], shape->vertex_count);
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
