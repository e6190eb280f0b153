/* What a table format provides. */
#ifndef GN_FORMATS_TABLE_H
#define GN_FORMATS_TABLE_H

#include "formats/file.h"
#include "formats/output.h"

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

/* A reader fills an empty table with packed arrays, which the table owns even after a failure. */
gn_status gn_npy_read_table(const char *path, const gn_file *file, gn_table *table);
gn_status gn_csv_read_table(const char *path, const gn_file *file,
                            gn_extra_columns *extras /* or NULL */, gn_table *table);

gn_status gn_npy_write_table(gn_output_file *file, const gn_table_results *results);
gn_status gn_csv_write_table(gn_output_file *file, const gn_table_results *results);

#endif
