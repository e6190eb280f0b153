/* Chooses a table format by extension. */
#include "formats/table/table.h"

#include "base/memory.h"

typedef gn_status table_writer(gn_output_file *file, const gn_table_results *results);

/* Text goes by many names (.csv, .tsv, .txt, .xyz), so whatever is not .npy is read as text. */
gn_status gn_table_read_places(gn_context *context, const char *path, gn_place_labels *labels,
                               gn_table **table)
{
    *table = NULL;
    gn_file file;
    bool is_array = gn_path_has_extension(path, "npy");
    GN_TRY((is_array ? gn_file_read : gn_file_read_text)(context, path, &file));
    gn_status status = GN_ERROR_MEMORY;
    gn_table *made = gn_allocate_zeroed(context, 1, sizeof *made);
    if (made) {
        made->context = context;
        made->points.height = 1;
        status = is_array ? gn_npy_read_table(path, &file, labels != NULL, made)
                          : gn_csv_read_table(path, &file, NULL, labels, made);
    }
    gn_release(context, file.bytes);
    if (status == GN_OK)
        *table = made;
    else
        gn_table_destroy(made);
    return status;
}

gn_status gn_table_read(gn_context *context, const char *path, gn_table **table)
{
    return gn_table_read_places(context, path, NULL, table);
}

void gn_table_destroy(gn_table *table)
{
    if (!table)
        return;
    gn_release(table->context, (void *)table->points.positions);
    gn_release(table->context, (void *)table->points.positions_double);
    gn_release(table->context, (void *)table->points.normals);
    gn_release(table->context, table);
}

static gn_status find_writer(gn_context *context, const char *path, table_writer **writer)
{
    if (!path)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the table's path is NULL");
    *writer = gn_path_has_extension(path, "npy") ? gn_npy_write_table : gn_csv_write_table;
    if (!gn_path_has_extension(path, "npy csv"))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: a table's name must end in .csv or .npy",
                       path);
    return GN_OK;
}

gn_status gn_table_check_path(gn_context *context, const char *path)
{
    table_writer *writer;
    GN_TRY(find_writer(context, path, &writer));
    return gn_output_check(context, path);
}

gn_status gn_table_write(const gn_table *table, const float *results, uint32_t channels,
                         const char *path)
{
    table_writer *writer;
    GN_TRY(find_writer(table->context, path, &writer));
    if (channels != 1 && channels != 3)
        return GN_FAIL(table->context, GN_ERROR_ARGUMENT, "a table has 1 or 3 results a point");
    gn_output_file file;
    gn_status status = gn_output_open(table->context, path, &file);
    if (status == GN_OK)
        status = writer(&file, &(gn_table_results){table, results, channels});
    if (status == GN_OK)
        status = gn_output_commit(&file);
    gn_output_close(&file);
    return status;
}
