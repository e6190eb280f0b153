/* Height fields: a raster of heights along z, such as terrain or a city's roofs.
 *
 * The surface joins the centres of the cells. Each square of four centres is two triangles, split
 * from (column, row) to (column + 1, row + 1), and a triangle with a hole at a corner is left out.
 * With `is_flat`, each cell is instead a level rectangle, and upright walls join it to those of its
 * four neighbours that are not holes. Either surface is a sheet, which casts from both sides.
 *
 * In a gn_hit, `triangle` is column + row x columns of the square's first corner, or of the flat
 * cell, and `u` and `v` run from 0 to 1 across it, toward the next column and the next row. */
#ifndef GNOMON_HEIGHTS_H
#define GNOMON_HEIGHTS_H

#include <gnomon/scene.h>

#define GN_MAX_HEIGHTS_ACROSS 1048576u
#define GN_MAX_HEIGHTS 1073741824u /* 2^30 */

typedef struct gn_heights {
    uint32_t columns, rows;
    const float *values; /* row by row; NaN is a hole */
    size_t stride, row_stride;

    gn_vec3 origin; /* the outer corner of the first cell; its z is added to every height */

    /* From one column to the next along x, and from one row to the next along y. Either may be
     * negative: `row_step` is, for a map whose first row is in the north. 0 means 1. */
    double column_step, row_step;

    bool is_flat;
    bool is_prototype; /* appears only where instances place it */
} gn_heights;

/* The field takes the next mesh id. */
GN_API gn_status gn_scene_add_heights(gn_scene *scene, const gn_heights *heights, uint32_t *id);

#endif
