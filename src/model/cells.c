/* Grids against each other, and against boxes. */
#include "model/cells.h"

#include <limits.h>

#define ALIGNED_WITHIN 1e-3 /* of a cell */
#define TOUCH_SLACK 1e-6    /* of a cell: a box that ends on a line of the grid does not cross it */

gn_transform gn_grid_locator(const gn_grid *grid)
{
    gn_transform from_cells = {{{grid->column_step.x, grid->row_step.x, 0, grid->corner.x},
                                {grid->column_step.y, grid->row_step.y, 0, grid->corner.y},
                                {0, 0, 1, 0}}};
    return gn_transform_invert(&from_cells);
}

gn_grid gn_grid_transform(const gn_grid *grid, const gn_transform *transform)
{
    gn_grid moved = {grid->columns, grid->rows, gn_transform_point(transform, grid->corner),
                     gn_transform_vector(transform, grid->column_step),
                     gn_transform_vector(transform, grid->row_step)};
    moved.corner.z = moved.column_step.z = moved.row_step.z = 0;
    return moved;
}

gn_bounds gn_grid_bounds(const gn_grid *grid)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < 4; i++)
        box = gn_bounds_include(box, gn_grid_point(grid, i & 1 ? (double)grid->columns : 0,
                                                   i & 2 ? (double)grid->rows : 0));
    return box;
}

bool gn_grid_is_aligned(const gn_grid *grid, const gn_grid *other, ptrdiff_t offset[2])
{
    gn_transform locator = gn_grid_locator(other);
    gn_grid seen = gn_grid_transform(grid, &locator);
    gn_vec3 whole = {round(seen.corner.x), round(seen.corner.y), 0};
    double error =
        gn_vec3_length(gn_vec3_sub(seen.corner, whole)) +
        gn_vec3_length(gn_vec3_sub(seen.column_step, (gn_vec3){1, 0, 0})) * (double)grid->columns +
        gn_vec3_length(gn_vec3_sub(seen.row_step, (gn_vec3){0, 1, 0})) * (double)grid->rows;
    if (!(error < ALIGNED_WITHIN && gn_vec3_length(whole) < INT_MAX))
        return false;
    offset[0] = (ptrdiff_t)whole.x;
    offset[1] = (ptrdiff_t)whole.y;
    return true;
}

gn_cells gn_cells_or_all(gn_cells cells, const gn_grid *grid)
{
    bool is_all = !(cells.column | cells.row | cells.columns | cells.rows);
    return is_all ? gn_grid_cells(grid) : cells;
}

gn_cells gn_cells_in_box(gn_bounds box, gn_cells within)
{
    gn_bounds all = gn_cells_box(within, 0, 0);
    double left = fmax(ceil(box.min.x), all.min.x), right = fmin(floor(box.max.x), all.max.x);
    double top = fmax(ceil(box.min.y), all.min.y), bottom = fmin(floor(box.max.y), all.max.y);
    if (left > right || top > bottom)
        return (gn_cells){0};
    return (gn_cells){(size_t)left, (size_t)top, (size_t)(right - left) + 1,
                      (size_t)(bottom - top) + 1};
}

gn_bounds gn_cells_box(gn_cells cells, double lowest, double highest)
{
    return (gn_bounds){{(double)cells.column, (double)cells.row, lowest},
                       {(double)(cells.column + cells.columns) - 1,
                        (double)(cells.row + cells.rows) - 1, highest}};
}

gn_cells gn_cells_under(const gn_grid *grid, gn_bounds box, gn_cells within)
{
    if (gn_bounds_is_empty(box))
        return (gn_cells){0};
    gn_transform locator = gn_grid_locator(grid);
    box.min.z = box.max.z = 0;
    box = gn_bounds_move(gn_transform_bounds(&locator, box), (gn_vec3){1, 1, 0}, -0.5);
    return gn_cells_in_box(gn_bounds_widen(box, 0.5 - TOUCH_SLACK), within);
}
