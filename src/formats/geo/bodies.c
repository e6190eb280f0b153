/* Sheets as parts of a model: height fields, and boxes of foliage. */
#include "formats/geo/stack.h"
#include "formats/raster/raster.h"
#include "model/canopy.h"
#include "model/grids.h"

/* A site holds so many of the cells of a raster that lie beyond its grid. */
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

static gn_status read_field(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                            float *heights)
{
    const gn_stack *stack = reader->stack;
    gn_spots spots = gn_spots_of(grid, gn_grid_cells(grid));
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
    if (holes == spots.count && !stack->lead)
        gn_reader_report(reader, GN_OK, "all its cells are nodata");
    if (stack->lead)
        cut_out(grid, &stack->grid, 0, heights);
    for (size_t i = 0; !stack->lead && i < stack->sheet_count; i++)
        if (replaces(&stack->sheets[i], sheet))
            cut_out(grid, &stack->sheets[i].grid, 1, heights);
    return GN_OK;
}

/* A raster that is turned against the map's axes is a field that is not, placed by a transform. */
static gn_status add_field(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                           const gn_transform *to_model)
{
    GN_TRY(gn_raster_check_size(reader, grid->columns, grid->rows));
    float *heights = gn_allocate(reader->context, grid->columns * grid->rows, sizeof *heights);
    gn_status status = heights ? read_field(reader, sheet, grid, heights) : GN_ERROR_MEMORY;
    if (status != GN_OK) {
        gn_release(reader->context, heights);
        return status;
    }
    gn_heights field = {.values = heights, .is_flat = sheet->keys.cells == GN_CELLS_FLAT};
    gn_transform transform = gn_grid_lay_out(grid, &field);
    transform = gn_transform_compose(to_model, &transform);
    uint32_t id;
    GN_TRY(gn_model_take_heights(reader->model, &field, heights, &id));
    return gn_model_add_instance(reader->model, id, &transform);
}

/* A ray crosses two faces of a crown, so each passes the square root of its transmittance. */
static gn_status add_foliage(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                             const gn_transform *to_model)
{
    float passes = sqrtf((float)sheet->keys.transmittance);
    gn_material leaves = {.color = {0.16f, 0.32f, 0.1f, 1},
                          .texture = GN_NONE,
                          .transmittance = {passes, passes, passes}};
    uint32_t material, id;
    GN_TRY(gn_raster_check_size(reader, grid->columns, grid->rows));
    GN_TRY(gn_model_add_material(reader->model, &leaves, &material));

    gn_spots spots = gn_spots_of(grid, gn_grid_cells(grid));
    float *bottoms = gn_allocate(reader->context, spots.count, 2 * sizeof *bottoms);
    gn_status status = bottoms
                           ? gn_stack_canopy(reader, sheet, &spots, bottoms, bottoms + spots.count)
                           : GN_ERROR_MEMORY;
    if (status == GN_OK && reader->stack->lead)
        cut_out(grid, &reader->stack->grid, 0, bottoms);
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

static gn_status add_cells(const gn_reader *reader, const gn_sheet *sheet, gn_cells cells,
                           const gn_transform *to_model)
{
    gn_grid grid = gn_grid_part(&sheet->grid, cells);
    return (gn_sheet_is_solid(sheet) ? add_field : add_foliage)(reader, sheet, &grid, to_model);
}

/* The cells of `grid` whose centres lie in the bounds of `cover`, widened by `margin`. */
static gn_cells cells_about(const gn_grid *grid, const gn_grid *cover, double margin)
{
    gn_transform locator = gn_grid_locator(grid);
    gn_grid seen = gn_grid_transform(cover, &locator);
    gn_bounds box = gn_grid_bounds(&seen);
    gn_vec3 more = {margin / gn_vec3_length(grid->column_step),
                    margin / gn_vec3_length(grid->row_step), 0};
    box = (gn_bounds){gn_vec3_sub(box.min, more), gn_vec3_add(box.max, more)};
    return gn_cells_in_box(gn_bounds_move(box, (gn_vec3){1, 1, 0}, -0.5), gn_grid_cells(grid));
}

/* Cuts what lies outside `cover` into up to four strips. They share `seam` lines of cells, so that
 * a smooth surface has no gap. The strips of a grid that is turned against the cover would meet it
 * at an angle, so that is kept whole. */
static size_t cut_strips(const gn_grid *grid, const gn_grid *cover, gn_cells all, size_t seam,
                         gn_cells strips[4])
{
    gn_transform locator = gn_grid_locator(cover);
    gn_cells in = cells_about(grid, cover, 0);
    strips[0] = all;
    if (in.columns <= seam || in.rows <= seam || !is_under(grid, in, cover, &locator, 0))
        return all.columns > seam && all.rows > seam;
    size_t above = in.row - all.row, below = all.rows - above - in.rows;
    size_t left = in.column - all.column, right = all.columns - left - in.columns, count = 0;
    if (above)
        strips[count++] = (gn_cells){all.column, all.row, all.columns, above + seam};
    if (below)
        strips[count++] =
            (gn_cells){all.column, in.row + in.rows - seam, all.columns, below + seam};
    if (left)
        strips[count++] = (gn_cells){all.column, in.row, left + seam, in.rows};
    if (right)
        strips[count++] = (gn_cells){in.column + in.columns - seam, in.row, right + seam, in.rows};
    return count;
}

static gn_status add_surroundings(const gn_reader *reader, const gn_sheet *sheet,
                                  const gn_transform *to_model)
{
    const gn_stack *stack = reader->stack;
    double reach = sheet->keys.reach;
    gn_cells near = gn_grid_cells(&sheet->grid), strips[4];
    if (reach != GN_AUTO)
        near = cells_about(&sheet->grid, &stack->grid, reach * stack->z_per_metre);
    size_t count = cut_strips(&sheet->grid, &stack->grid, near, gn_sheet_is_solid(sheet), strips);
    size_t cells = 0;
    for (size_t i = 0; i < count; i++)
        cells += strips[i].columns * strips[i].rows;
    if (cells > MOST_OUTER_CELLS)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "%zu of its cells lie beyond the grid of %s, and the limit is %zu; say "
                            "how many metres from that grid it may cast shade, as in :reach=1000, "
                            "or make it coarser",
                            cells, stack->lead->name, MOST_OUTER_CELLS);
    GN_TRY(reach == GN_AUTO
               ? gn_georef_assume(reader, "its part beyond the grid casts shade too")
               : gn_georef_assume(reader, "it casts shade from up to %g m beyond the grid", reach));
    for (size_t i = 0; i < count; i++)
        GN_TRY(add_cells(reader, sheet, strips[i], to_model));
    return GN_OK;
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
    return stack->lead ? add_surroundings(reader, sheet, to_model)
                       : add_cells(reader, sheet, gn_grid_cells(&sheet->grid), to_model);
}
