/* What a table format provides. */
#ifndef GN_FORMATS_TABLE_TABLE_H
#define GN_FORMATS_TABLE_TABLE_H

#include "formats/io/file.h"
#include "formats/io/output.h"

#include <gnomon/table.h>

typedef struct gn_table_results {
    const gn_table *table;
    const float *values;
    uint32_t channels;
} gn_table_results;

#define GN_EXTRA_COLUMNS 7

/* Columns beside the points: those that a header gives these names, or else all that follow z. */
typedef struct gn_extra_columns {
    const char *const *names; /* in small letters */
    bool has_header, is_named[GN_EXTRA_COLUMNS];
    size_t column_count;             /* in use; with none there are no rows */
    float (*rows)[GN_EXTRA_COLUMNS]; /* NaN where there is no number; the caller releases them */
} gn_extra_columns;

/* Places are points that may lack y or z, which is then NaN, and may be named lon and lat. These
 * are the other columns of a CSV file of them. The caller releases `text`. */
typedef struct gn_place_labels {
    bool are_degrees; /* the header says so */
    size_t column_count;
    char *text; /* the header's cells and then each row's, with a zero after each */
    size_t size;
} gn_place_labels;

/* Like gn_table_read; with `labels`, which start as zeros, it reads places. */
gn_status gn_table_read_places(gn_context *context, const char *path, gn_place_labels *labels,
                               gn_table **table);

/* A reader fills an empty table with packed arrays, which the table owns even after a failure. */
gn_status gn_npy_read_table(const char *path, const gn_file *file, bool are_places,
                            gn_table *table);
gn_status gn_csv_read_table(const char *path, const gn_file *file,
                            gn_extra_columns *extras /* or NULL */,
                            gn_place_labels *labels /* or NULL */, gn_table *table);

/* Writes the header for floats; a pixel or point of one channel has no axis for it. */
gn_status gn_npy_write_header(gn_output_file *file, const size_t *shape, size_t axis_count,
                              uint32_t channels);

/* Prints the fewest decimals that give `value` back, as a float if `is_float`, then a comma. It
 * takes up to GN_NUMBER_SIZE bytes, and returns their end. */
char *gn_csv_print_number(char *text, double value, bool is_float);

gn_status gn_npy_write_table(gn_output_file *file, const gn_table_results *results);
gn_status gn_csv_write_table(gn_output_file *file, const gn_table_results *results);

#endif
