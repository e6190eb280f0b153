/* Ground becomes a height field with a skirt, and foliage a mesh of boxes. */
#include "jobs/study/terrain.h"

#include "base/memory.h"
#include "jobs/study/skirt.h"
#include "model/canopy.h"

#define BYTES_A_CELL 8 /* of a height field */
#define BYTES_A_TRIANGLE 80

/* Packs one plane of a relief, with NaN for holes. Within the region, where the receivers lie, it
 * stays as it is. That leaves what is far away a metre too high. */
static void copy_curved(const gn_grid *grid, const gn_relief *relief, const float *plane,
                        const gn_region *region, float *values)
{
    gn_transform axes = gn_footing_axes(&region->footing), to_metres = gn_transform_invert(&axes);
    gn_transform cells = gn_grid_axes(grid);
    for (int row = 0; row < 2; row++)
        cells.m[row][3] -= gn_vec3_get(region->centre, row);
    to_metres = gn_transform_compose(&to_metres, &cells);
    double curve = gn_footing_curve(&region->footing);
    gn_vec3 step = gn_transform_vector(&to_metres, (gn_vec3){1, 0, 0});
    for (size_t y = 0; y < relief->size[1]; y++, values += relief->size[0]) {
        gn_vec3 start =
            gn_transform_point(&to_metres, (gn_vec3){0, (double)(relief->first[1] + y), 0});
        const float *heights = plane + y * relief->line_length[0];
        for (int x = 0, first = (int)relief->first[0]; x < (int)relief->size[0]; x++) {
            gn_vec3 at = gn_vec3_step(start, step, first + x);
            double beyond = gn_vec3_dot(at, at) - GN_REGION_RADIUS * GN_REGION_RADIUS;
            float height = (float)(heights[x] - (beyond > 0 ? beyond : 0) * curve);
            values[x] = height > -INFINITY ? height : NAN;
        }
    }
}

static gn_cells cells_of(const gn_relief *relief)
{
    return (gn_cells){relief->first[0], relief->first[1], relief->size[0], relief->size[1]};
}

static gn_status add_ground(gn_context *context, gn_scene *scene, const gn_grid *grid,
                            const gn_relief *relief, const float *values)
{
    gn_grid part = gn_grid_part(grid, cells_of(relief));
    gn_heights field = {.values = values, .is_flat = relief->is_flat, .is_prototype = true};
    gn_transform placement = gn_grid_lay_out(&part, &field);
    double depth = fabs(field.column_step) * field.columns + fabs(field.row_step) * field.rows;
    uint32_t id;
    GN_TRY(gn_scene_add_skirt(context, scene, &field, (float)(relief->lowest - depth), &id));
    GN_TRY(gn_scene_add_instance(scene, id, &placement, NULL));
    if (!field.is_flat && (field.columns == 1 || field.rows == 1))
        return GN_OK;
    GN_TRY(gn_scene_add_heights(scene, &field, &id));
    return gn_scene_add_instance(scene, id, &placement, NULL);
}

static gn_status add_foliage(gn_context *context, gn_scene *scene, const gn_grid *grid,
                             const gn_relief *relief, const float *tops, size_t *bytes)
{
    gn_cells cells = cells_of(relief);
    gn_model_mesh boxes = {0};
    gn_status status = gn_canopy_mesh(context, grid, cells, tops + cells.columns * cells.rows, tops,
                                      cells.columns, &boxes);
    gn_mesh mesh = {.positions = boxes.positions,
                    .vertex_count = boxes.vertex_count,
                    .indices = boxes.indices,
                    .triangle_count = boxes.triangle_count,
                    .is_prototype = true};
    gn_transform placement = gn_transform_translation(boxes.origin);
    if (status == GN_OK)
        status = gn_scene_add_mesh(scene, &mesh, NULL);
    *bytes = boxes.triangle_count * BYTES_A_TRIANGLE;
    gn_model_mesh_release(context, &boxes);
    return status == GN_OK ? gn_scene_add_instance(scene, 0, &placement, NULL) : status;
}

gn_status gn_terrain_build(gn_context *context, const gn_grid *grid, const gn_relief *relief,
                           const gn_region *region, gn_scene **scene, size_t *bytes)
{
    size_t count = relief->size[0] * relief->size[1];
    *scene = NULL;
    *bytes = count * BYTES_A_CELL;
    float *values = gn_allocate(context, count, (relief->bottoms[0] ? 2 : 1) * sizeof *values);
    if (!values)
        return GN_ERROR_MEMORY;
    copy_curved(grid, relief, relief->tops[0], region, values);
    if (relief->bottoms[0])
        copy_curved(grid, relief, relief->bottoms[0], region, values + count);
    gn_status status = gn_scene_create(context, scene);
    if (status == GN_OK)
        status = relief->bottoms[0] ? add_foliage(context, *scene, grid, relief, values, bytes)
                                    : add_ground(context, *scene, grid, relief, values);
    gn_release(context, values);
    if (status == GN_OK)
        status = gn_scene_commit(*scene);
    if (status != GN_OK) {
        gn_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}
