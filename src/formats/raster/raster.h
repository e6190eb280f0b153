/* What all readers of height fields share: the input's keys, holes, and where a raster stands. */
#ifndef GN_FORMATS_RASTER_RASTER_H
#define GN_FORMATS_RASTER_RASTER_H

#include "formats/gdal/gdal.h"
#include "formats/io/array.h"

#include <gnomon/geo.h>

typedef struct gn_raster {
    size_t columns, rows;
    float *values; /* row by row; NaN is a hole */
    void *block;   /* holds them */
    double scale;  /* from values to the units of x and y, unless the user gives `zscale` */

    /* The first cell's outer corner, and the steps to the next column and row. If these are zero,
     * or the user gives `cell`, the raster lies north up with its south-west corner at 0, 0. */
    gn_vec3 corner, steps[2];
    gn_crs crs;

    /* Without `values`, one of these gives them. */
    int dataset;
    gn_layer layer;
} gn_raster;

/* Fails unless a raster of this size can be a height field. */
gn_status gn_raster_check_size(const gn_reader *reader, size_t columns, size_t rows);

/* Checks the size, and makes room for the values. */
gn_status gn_raster_reserve(const gn_reader *reader, size_t columns, size_t rows,
                            gn_raster *raster);

/* Adds the raster to the reader's stack, which owns its block from now on, also after a failure. */
gn_status gn_raster_take(const gn_reader *reader, gn_raster *raster);

/* An array of two axes: rows, from north to south, and columns. */
gn_status gn_raster_read_array(const gn_reader *reader, const gn_array *array);

gn_status gn_raster_read_input(const gn_reader *reader, const gn_raster_input *input);

#endif
