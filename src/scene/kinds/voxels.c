/* Takes in voxel grids and edits of them. A new grid is an empty one with an edit for each brick
 * that holds anything, so the commit builds and changes trees in one way. */
#include "scene/kinds/voxels.h"

#include "base/memory.h"

#include <gnomon/voxels.h>

static gn_status check(gn_context *context, const gn_voxels *given)
{
    for (int axis = 0; axis < 3; axis++) {
        if (given->size[axis] > GN_MAX_VOXELS_ACROSS)
            return GN_FAIL(context, GN_ERROR_LIMIT,
                           "a grid of %u x %u x %u voxels is past the limit of %u a side",
                           given->size[0], given->size[1], given->size[2], GN_MAX_VOXELS_ACROSS);
        if (given->voxel_size < 0 ||
            !gn_ruler_fits(gn_vec3_get(given->origin, axis), given->voxel_size, given->size[axis]))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "a voxel grid needs a finite origin and a `voxel_size` of at least %g "
                           "that keep it within %g",
                           1 / GN_MAX_COORDINATE, GN_MAX_COORDINATE);
    }
    return GN_OK;
}

static uint64_t voxel_bit(uint32_t x, uint32_t y, uint32_t z)
{
    return (uint64_t)1 << (x % GN_BLOCK_SIDE + 4 * (y % GN_BLOCK_SIDE) + 16 * (z % GN_BLOCK_SIDE));
}

/* Edits the brick that holds `voxel`. A run of edits of one brick shares a record. */
static gn_status record(gn_context *context, const gn_voxel_grid *grid, gn_edits *edits,
                        const uint32_t voxel[3], uint64_t filled, uint64_t cleared)
{
    uint64_t key = gn_voxel_key(grid, voxel);
    gn_voxel_edit *records = edits->records;
    if (edits->count == 0 || records[edits->count - 1].key != key) {
        if (edits->count == UINT32_MAX)
            return GN_FAIL(context, GN_ERROR_LIMIT, "too many voxel edits wait for a commit");
        GN_TRY(gn_grow(context, &edits->records, edits->count + 1, sizeof *records));
        records = edits->records;
        records[edits->count] = (gn_voxel_edit){key, .turn = (uint32_t)edits->count};
        for (int axis = 0; axis < 3; axis++)
            records[edits->count].corner[axis] = voxel[axis] - voxel[axis] % GN_BLOCK_SIDE;
        edits->count++;
    }
    gn_voxel_edit *last = &records[edits->count - 1];
    last->filled = (last->filled & ~cleared) | filled;
    last->cleared |= cleared;
    edits->apply = gn_voxel_edits_apply;
    return GN_OK;
}

static uint64_t read_brick(const gn_voxels *given, const uint32_t corner[3])
{
    size_t end[3];
    for (int axis = 0; axis < 3; axis++)
        end[axis] = gn_size_min(corner[axis] + GN_BLOCK_SIDE, given->size[axis]);
    uint64_t bits = 0;
    for (uint32_t z = corner[2]; z < end[2]; z++)
        for (uint32_t y = corner[1]; y < end[1]; y++) {
            const uint8_t *row = given->values + z * given->layer_stride + y * given->row_stride;
            for (uint32_t x = corner[0]; x < end[0]; x++)
                bits |= row[x * given->stride] ? voxel_bit(x, y, z) : 0;
        }
    return bits;
}

static gn_status record_values(gn_context *context, const gn_voxels *given,
                               const gn_voxel_grid *grid, gn_edits *edits)
{
    uint32_t corner[3];
    for (corner[2] = 0; corner[2] < given->size[2]; corner[2] += GN_BLOCK_SIDE) {
        GN_TRY(gn_progress(context, "build", (double)corner[2] / given->size[2]));
        for (corner[1] = 0; corner[1] < given->size[1]; corner[1] += GN_BLOCK_SIDE)
            for (corner[0] = 0; corner[0] < given->size[0]; corner[0] += GN_BLOCK_SIDE) {
                uint64_t bits = read_brick(given, corner);
                if (bits)
                    GN_TRY(record(context, grid, edits, corner, bits, 0));
            }
    }
    return gn_progress(context, "build", 1);
}

static gn_voxels with_defaults(gn_voxels given)
{
    given.stride = given.stride ? given.stride : 1;
    given.row_stride = given.row_stride ? given.row_stride : given.stride * given.size[0];
    given.layer_stride = given.layer_stride ? given.layer_stride : given.row_stride * given.size[1];
    given.voxel_size = given.voxel_size != 0 ? given.voxel_size : 1;
    return given;
}

static gn_shape *create_shape(gn_context *context, const gn_voxels *given)
{
    const uint32_t *size = given->size;
    gn_vec3 low = given->origin, voxels = {size[0], size[1], size[2]};
    gn_vec3 zero =
        gn_bounds_local_origin((gn_bounds){low, gn_vec3_step(low, voxels, given->voxel_size)});
    gn_voxel_grid grid = {.size = {size[0], size[1], size[2]}};
    grid.rulers[0] = gn_ruler_make(low.x, given->voxel_size, size[0], &zero.x);
    grid.rulers[1] = gn_ruler_make(low.y, given->voxel_size, size[1], &zero.y);
    grid.rulers[2] = gn_ruler_make(low.z, given->voxel_size, size[2], &zero.z);
    return gn_voxel_shape_create(context, &grid, zero);
}

gn_status gn_scene_add_voxels(gn_scene *scene, const gn_voxels *voxels, uint32_t *id)
{
    gn_context *context = gn_scene_context(scene);
    if (!scene || !voxels)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the voxel grid is NULL");
    gn_voxels given = with_defaults(*voxels);
    GN_TRY(check(context, &given));
    gn_shape *shape = create_shape(context, &given);
    if (!shape)
        return GN_ERROR_MEMORY;

    gn_edits edits = {0};
    uint32_t mesh;
    gn_status status = given.values ? record_values(context, &given, shape->data, &edits) : GN_OK;
    if (status == GN_OK)
        status = gn_scene_add_shape(scene, shape, given.is_prototype, &mesh);
    else
        gn_shape_release(context, shape);
    if (status != GN_OK) {
        gn_release(context, edits.records);
        return status;
    }
    *gn_scene_edits(scene, mesh) = edits;
    if (id)
        *id = mesh;
    return GN_OK;
}

gn_status gn_scene_set_voxel(gn_scene *scene, uint32_t mesh, uint32_t x, uint32_t y, uint32_t z,
                             bool is_solid)
{
    gn_context *context = gn_scene_context(scene);
    const gn_shape *shape = gn_scene_shape(scene, mesh);
    if (!shape || shape->kind != GN_KIND_VOXELS)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "mesh %u is not a voxel grid", mesh);
    const gn_voxel_grid *grid = shape->data;
    if (x >= grid->size[0] || y >= grid->size[1] || z >= grid->size[2])
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "mesh %u: voxel (%u, %u, %u) is outside its grid of %u x %u x %u", mesh, x,
                       y, z, grid->size[0], grid->size[1], grid->size[2]);
    uint64_t bit = voxel_bit(x, y, z);
    return record(context, grid, gn_scene_edits(scene, mesh), (uint32_t[]){x, y, z},
                  is_solid ? bit : 0, is_solid ? 0 : bit);
}
