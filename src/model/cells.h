/* Where the cells of a grid lie. */
#ifndef GN_MODEL_CELLS_H
#define GN_MODEL_CELLS_H

#include "base/maths.h"

#include <gnomon/heights.h>
#include <gnomon/site.h>

/* Columns and rows count from the first cell's outer corner. */
static inline gn_vec3 gn_grid_point(const gn_grid *grid, double column, double row)
{
    return gn_vec3_step(gn_vec3_step(grid->corner, grid->column_step, column), grid->row_step, row);
}

/* The middle of a cell, at a height of 0. */
static inline gn_vec3 gn_grid_centre(const gn_grid *grid, size_t column, size_t row)
{
    return gn_grid_point(grid, (double)column + 0.5, (double)row + 0.5);
}

static inline gn_cells gn_grid_cells(const gn_grid *grid)
{
    return (gn_cells){0, 0, grid->columns, grid->rows};
}

/* Some of the cells, as a grid of their own. */
static inline gn_grid gn_grid_part(const gn_grid *grid, gn_cells cells)
{
    return (gn_grid){cells.columns, cells.rows,
                     gn_grid_point(grid, (double)cells.column, (double)cells.row),
                     grid->column_step, grid->row_step};
}

/* A grid that is turned against the axes is a field that is not, and a placement. This sets the
 * field's size and steps, and gives that placement. */
static inline gn_transform gn_grid_lay_out(const gn_grid *grid, gn_heights *field)
{
    field->columns = (uint32_t)grid->columns;
    field->rows = (uint32_t)grid->rows;
    field->column_step = copysign(gn_vec3_length(grid->column_step), grid->column_step.x);
    field->row_step = copysign(gn_vec3_length(grid->row_step), grid->row_step.y);
    gn_transform placement = gn_transform_translation(grid->corner);
    for (int axis = 0; axis < 2; axis++) {
        placement.m[axis][0] = gn_vec3_get(grid->column_step, axis) / field->column_step;
        placement.m[axis][1] = gn_vec3_get(grid->row_step, axis) / field->row_step;
    }
    return placement;
}

/* The map from x and y to columns and rows, counted from the first cell's outer corner. */
gn_transform gn_grid_locator(const gn_grid *grid);
gn_grid gn_grid_transform(const gn_grid *grid, const gn_transform *transform);
gn_bounds gn_grid_bounds(const gn_grid *grid);

/* Whether the cells of `grid` are cells of `other`, or would be if that went on. If so, `offset`
 * gets the column and row of the first in `other`. */
bool gn_grid_is_aligned(const gn_grid *grid, const gn_grid *other, ptrdiff_t offset[2]);

/* Zeros stand for the whole grid. */
gn_cells gn_cells_or_all(gn_cells cells, const gn_grid *grid);

/* The cells of `within` whose centres are in a box of columns and rows. */
gn_cells gn_cells_in_box(gn_bounds box, gn_cells within);
gn_bounds gn_cells_box(gn_cells cells, double lowest, double highest);

/* The cells of `within` that lie under any part of a box of x and y. They may be none. */
gn_cells gn_cells_under(const gn_grid *grid, gn_bounds box, gn_cells within);

/* Along x and y only. */
static inline gn_bounds gn_bounds_widen(gn_bounds box, double by)
{
    gn_vec3 margin = {by, by, 0};
    return (gn_bounds){gn_vec3_sub(box.min, margin), gn_vec3_add(box.max, margin)};
}

static inline gn_bounds gn_bounds_move(gn_bounds box, gn_vec3 toward, double length)
{
    return (gn_bounds){gn_vec3_step(box.min, toward, length),
                       gn_vec3_step(box.max, toward, length)};
}

#endif
