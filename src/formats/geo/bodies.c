/* Sheets as parts of a model: height fields, and boxes of foliage. */
#include "formats/geo/stack.h"
#include "formats/raster/raster.h"
#include "model/canopy.h"
#include "model/grids.h"

/* A site holds so many cells of a raster that reaches beyond its grid. */
#define MOST_OUTER_CELLS ((size_t)1 << 26)

/* Whether all of `cells` lie in `cover`, at least `depth` cells of their own from its edge. */
static bool is_under(const gn_grid *grid, gn_cells cells, const gn_grid *cover,
                     const gn_transform *locator, double depth)
{
    bool is_inside = true;
    for (int corner = 0; corner < 4 && is_inside; corner++) {
        double column = corner & 1 ? (double)cells.columns - 0.5 + depth : 0.5 - depth;
        double row = corner & 2 ? (double)cells.rows - 0.5 + depth : 0.5 - depth;
        gn_vec3 at = gn_transform_point(
            locator, gn_grid_point(grid, (double)cells.column + column, (double)cells.row + row));
        is_inside =
            at.x >= 0 && at.y >= 0 && at.x <= (double)cover->columns && at.y <= (double)cover->rows;
    }
    return is_inside;
}

/* All but a rim of one cell, which makes no surface of its own. */
static bool is_hidden(const gn_grid *grid, const gn_grid *cover)
{
    gn_transform locator = gn_grid_locator(cover);
    return is_under(grid, gn_grid_cells(grid), cover, &locator, -1);
}

static void cut_out(const gn_grid *grid, const gn_grid *cover, double depth, float *heights)
{
    gn_transform locator = gn_grid_locator(cover);
    for (size_t i = 0; i < grid->columns * grid->rows; i++)
        if (is_under(grid, (gn_cells){i % grid->columns, i / grid->columns, 1, 1}, cover, &locator,
                     depth))
            heights[i] = NAN;
}

/* Whether the field that `upper` makes holds the other's heights where both lie. */
static bool replaces(const gn_sheet *upper, const gn_sheet *lower)
{
    if (upper->keys.role == GN_ROLE_ABOVE)
        return lower->keys.role < GN_ROLE_ABOVE;
    return upper->keys.role == GN_ROLE_SURFACE && lower->keys.role == GN_ROLE_TERRAIN;
}

static gn_status read_field(const gn_reader *reader, const gn_sheet *sheet, float *heights)
{
    const gn_stack *stack = reader->stack;
    gn_spots spots = gn_spots_of(&sheet->grid, gn_grid_cells(&sheet->grid));
    GN_TRY(sheet->keys.role == GN_ROLE_ABOVE
               ? gn_stack_surface(reader, &spots, heights)
               : gn_sheet_read(reader, sheet, spots.grid, spots.cells, heights));
    size_t holes = 0, too_high = 0;
    for (size_t i = 0; i < spots.count; i++) {
        holes += isnan(heights[i]) != 0;
        too_high += fabsf(heights[i]) > GN_MAX_COORDINATE;
    }
    if (too_high)
        return GN_DAMAGED(reader, "once scaled, a height " GN_NOT_A_COORDINATE);
    if (holes == spots.count)
        gn_reader_report(reader, GN_OK, "all its cells are nodata");
    if (stack->lead)
        cut_out(&sheet->grid, &stack->grid, 0, heights);
    for (size_t i = 0; !stack->lead && i < stack->sheet_count; i++)
        if (replaces(&stack->sheets[i], sheet))
            cut_out(&sheet->grid, &stack->sheets[i].grid, 1, heights);
    return GN_OK;
}

/* A raster that is turned against the map's axes is a field that is not, placed by a transform. */
static gn_status add_field(const gn_reader *reader, const gn_sheet *sheet,
                           const gn_transform *to_model)
{
    const gn_grid *grid = &sheet->grid;
    GN_TRY(gn_raster_check_size(reader, grid->columns, grid->rows));
    float *heights = gn_allocate(reader->context, grid->columns * grid->rows, sizeof *heights);
    gn_status status = heights ? read_field(reader, sheet, heights) : GN_ERROR_MEMORY;
    if (status != GN_OK) {
        gn_release(reader->context, heights);
        return status;
    }
    gn_heights field = {.columns = (uint32_t)grid->columns,
                        .rows = (uint32_t)grid->rows,
                        .values = heights,
                        .column_step =
                            copysign(gn_vec3_length(grid->column_step), grid->column_step.x),
                        .row_step = copysign(gn_vec3_length(grid->row_step), grid->row_step.y),
                        .is_flat = sheet->keys.cells == GN_CELLS_FLAT};
    gn_transform transform = gn_transform_translation(grid->corner);
    for (int axis = 0; axis < 2; axis++) {
        transform.m[axis][0] = gn_vec3_get(grid->column_step, axis) / field.column_step;
        transform.m[axis][1] = gn_vec3_get(grid->row_step, axis) / field.row_step;
    }
    transform = gn_transform_compose(to_model, &transform);
    uint32_t id;
    GN_TRY(gn_model_take_heights(reader->model, &field, heights, &id));
    return gn_model_add_instance(reader->model, id, &transform);
}

/* A ray crosses two faces of a crown, so each passes the square root of its transmittance. */
static gn_status add_foliage(const gn_reader *reader, const gn_sheet *sheet,
                             const gn_transform *to_model)
{
    float passes = sqrtf((float)sheet->keys.transmittance);
    gn_material leaves = {.color = {0.16f, 0.32f, 0.1f, 1},
                          .texture = GN_NONE,
                          .transmittance = {passes, passes, passes}};
    uint32_t material, id;
    GN_TRY(gn_raster_check_size(reader, sheet->grid.columns, sheet->grid.rows));
    GN_TRY(gn_model_add_material(reader->model, &leaves, &material));

    gn_spots spots = gn_spots_of(&sheet->grid, gn_grid_cells(&sheet->grid));
    float *bottoms = gn_allocate(reader->context, spots.count, 2 * sizeof *bottoms);
    gn_status status = bottoms
                           ? gn_stack_canopy(reader, sheet, &spots, bottoms, bottoms + spots.count)
                           : GN_ERROR_MEMORY;
    if (status == GN_OK && reader->stack->lead)
        cut_out(&sheet->grid, &reader->stack->grid, 0, bottoms);
    gn_model_mesh mesh;
    if (status == GN_OK)
        status = gn_canopy_mesh(reader->context, spots.grid, spots.cells, bottoms,
                                bottoms + spots.count, spots.cells.columns, &mesh);
    gn_release(reader->context, bottoms);
    GN_TRY(status);
    mesh.material = material;
    GN_TRY(gn_model_take_mesh(reader->model, &mesh, &id));
    return gn_model_add_instance(reader->model, id, to_model);
}

gn_status gn_sheet_build(const gn_reader *reader, const gn_sheet *sheet,
                         const gn_transform *to_model)
{
    const gn_stack *stack = reader->stack;
    if (sheet->keys.role == GN_ROLE_TRUNKS ||
        (stack->lead && is_hidden(&sheet->grid, &stack->grid)))
        return GN_OK;
    for (size_t i = 0; !stack->lead && i < stack->sheet_count; i++)
        if (replaces(&stack->sheets[i], sheet) && is_hidden(&sheet->grid, &stack->sheets[i].grid))
            return GN_OK;
    if (stack->lead && sheet->grid.columns * sheet->grid.rows > MOST_OUTER_CELLS) {
        gn_reader_report(reader, GN_OK,
                         "it is too large to hold, so its part beyond the grid of %s casts no "
                         "shade; crop or coarsen it if that part matters",
                         stack->lead->name);
        return GN_OK;
    }
    if (stack->lead)
        GN_TRY(gn_georef_assume(reader, "its part beyond the grid casts shade too"));
    return (gn_sheet_is_solid(sheet) ? add_field : add_foliage)(reader, sheet, to_model);
}
