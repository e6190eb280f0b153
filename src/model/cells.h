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

#endif
