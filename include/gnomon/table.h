/* Tables of points, and of their results: NPY or CSV, as the path's extension says.
 * Part of libgnomon-tools. */
#ifndef GNOMON_TABLE_H
#define GNOMON_TABLE_H

#include <gnomon/shadow.h>

#define GN_MAX_TABLE_AXES 4

typedef struct gn_table {
    gn_context *context;

    /* A list, ready to query, whose tolerance follows from the digits that a CSV file printed. */
    gn_receivers points;

    /* How an NPY array arranged its points, such as height x width. A CSV file has one axis. */
    size_t shape[GN_MAX_TABLE_AXES];
    size_t axis_count;
} gn_table;

/* Reads x,y,z or x,y,z,nx,ny,nz. In a CSV file with a header, the names say which is which. */
GN_API gn_status gn_table_read(gn_context *context, const char *path, gn_table **table);
GN_API void gn_table_destroy(gn_table *table);

/* Fails if no table could be written at `path`, and changes nothing. An extension of no known
 * format is GN_ERROR_ARGUMENT. */
GN_API gn_status gn_table_check_path(gn_context *context, const char *path);

/* Writes 1 or 3 packed results for each point, whole or not at all. An NPY file holds the results
 * alone, in the table's shape. A CSV file has a header, and each point followed by its results. */
GN_API gn_status gn_table_write(const gn_table *table, const float *results, uint32_t channels,
                                const char *path);

#endif
