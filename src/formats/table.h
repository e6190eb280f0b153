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

/* A reader fills an empty table with packed arrays, which the table owns even after a failure. */
gn_status gn_npy_read_table(const char *path, const gn_file *file, gn_table *table);
gn_status gn_csv_read_table(const char *path, const gn_file *file, gn_table *table);

gn_status gn_npy_write_table(gn_output_file *file, const gn_table_results *results);
gn_status gn_csv_write_table(gn_output_file *file, const gn_table_results *results);

#endif
