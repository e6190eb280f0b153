/* Painted voxels in a model. They are kept as a list and a hash table, so that memory follows their
 * number and not the size of their grid. */
#include "model/grids.h"

#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

#define MOST_LANDMARKS 8192

/* One block. */
typedef struct painted_grid {
    float palette[GN_PALETTE_SIZE][3];
    gn_bounds bounds;
    size_t count;
    int table_bits;
    gn_painted_voxel *table; /* at most half full, and searched from a hash of the place on */
    gn_painted_voxel list[];
} painted_grid;

static gn_painted_voxel *find_slot(const painted_grid *grid, const uint8_t at[3])
{
    uint32_t key = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16;
    size_t slot = key * 0x9e3779b9u >> (32 - grid->table_bits); /* Knuth's golden ratio */
    while (grid->table[slot].paint && memcmp(grid->table[slot].at, at, 3) != 0)
        slot = (slot + 1) & (((size_t)1 << grid->table_bits) - 1);
    return &grid->table[slot];
}

uint8_t gn_model_mesh_paint(const gn_model_mesh *mesh, int x, int y, int z)
{
    bool is_inside = (unsigned)(x | y | z) <= UINT8_MAX;
    return is_inside ? find_slot(mesh->body, (uint8_t[]){x, y, z})->paint : 0;
}

static size_t count_voxels(const gn_model_mesh *mesh)
{
    return ((const painted_grid *)mesh->body)->count;
}

static gn_bounds bound(const gn_model_mesh *mesh)
{
    return ((const painted_grid *)mesh->body)->bounds;
}

static gn_status add_to_scene(const gn_model_mesh *mesh, gn_scene *scene)
{
    const painted_grid *grid = mesh->body;
    gn_voxels empty = {.is_prototype = true};
    for (int axis = 0; grid->count && axis < 3; axis++)
        empty.size[axis] = (uint32_t)gn_vec3_get(grid->bounds.max, axis);
    uint32_t id;
    GN_TRY(gn_scene_add_voxels(scene, &empty, &id));
    for (const gn_painted_voxel *voxel = grid->list; voxel < grid->list + grid->count; voxel++)
        GN_TRY(gn_scene_set_voxel(scene, id, voxel->at[0], voxel->at[1], voxel->at[2], true));
    return GN_OK;
}

static void look_at(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point, gn_body_look *look)
{
    (void)point;
    const painted_grid *grid = mesh->body;
    uint8_t paint = gn_model_mesh_paint(mesh, (int)hit->u, (int)hit->v, (int)hit->triangle);
    memcpy(look->color, grid->palette[paint], sizeof look->color);
}

static const gn_body_kind kind = {.name = "voxels",
                                  .count = count_voxels,
                                  .bounds = bound,
                                  .add_to_scene = add_to_scene,
                                  .look = look_at};

static gn_vec3 corner_of(gn_painted_voxel voxel, size_t corner)
{
    return (gn_vec3){voxel.at[0] + (double)(corner & 1), voxel.at[1] + (double)(corner >> 1 & 1),
                     voxel.at[2] + (double)(corner >> 2 & 1)};
}

static painted_grid *create_grid(gn_context *context, const gn_painted_voxel *voxels, size_t count)
{
    size_t most = gn_size_min(count, 1 << 24); /* that can be in different places */
    int table_bits = 1;
    while ((size_t)1 << table_bits < 2 * most)
        table_bits++;
    size_t entries = most + ((size_t)1 << table_bits);
    painted_grid *grid = gn_allocate_zeroed(context, 1, sizeof *grid + entries * sizeof *voxels);
    if (!grid)
        return NULL;
    grid->bounds = gn_bounds_empty();
    grid->table_bits = table_bits;
    grid->table = grid->list + most;
    for (const gn_painted_voxel *voxel = voxels; voxel < voxels + count; voxel++) {
        if (!voxel->paint)
            continue;
        gn_painted_voxel *slot = find_slot(grid, voxel->at);
        if (!slot->paint)
            grid->list[grid->count++] = *voxel;
        *slot = *voxel;
        grid->bounds =
            gn_bounds_union(grid->bounds, (gn_bounds){corner_of(*voxel, 0), corner_of(*voxel, 7)});
    }
    return grid;
}

gn_status gn_model_add_painted_voxels(gn_model *model, const gn_painted_voxel *voxels, size_t count,
                                      const float (*palette)[3], uint32_t *id)
{
    painted_grid *grid = create_grid(model->context, voxels, count);
    if (!grid)
        return GN_ERROR_MEMORY;
    memcpy(grid->palette, palette, sizeof grid->palette);
    gn_model_mesh mesh = {.vertex_count = gn_size_min(8 * grid->count, MOST_LANDMARKS),
                          .material = GN_NONE,
                          .kind = &kind,
                          .body = grid};
    gn_status status = gn_model_mesh_allocate(model->context, &mesh, false, false, false);
    if (status != GN_OK) {
        gn_model_mesh_release(model->context, &mesh);
        return status;
    }
    for (size_t i = 0; i < mesh.vertex_count; i++)
        gn_vec3_to_floats(corner_of(grid->list[i * grid->count / mesh.vertex_count], i),
                          mesh.positions + 3 * i);
    return gn_model_take_mesh(model, &mesh, id);
}
