/* The site's GDAL process fills the hidden file of an output, which is then put in place. */
#include "formats/geo/site.h"
#include "formats/io/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_BANDS = 1024,
    CELLS_AT_ONCE = 1 << 20 /* GDAL's process holds a copy of what it is sent */
};

struct gn_geotiff_writer {
    gn_reader reader; /* for messages */
    gn_gdal *gdal;
    gn_output_file file;
    int dataset; /* 0 unless it is open */
    size_t columns, rows, band_count;
};

/* A raster's own numbers are kept to the last bit, so that tools see one grid. */
static gn_grid grid_on_map(const gn_loaded_site *site, const gn_grid *grid)
{
    const gn_sheet *lead = site->parts->stack.lead;
    gn_transform upright = gn_transform_upright(site->model->up, GN_UP_Z);
    gn_transform to_map = gn_transform_compose(&site->to_map, &upright);
    gn_grid found = gn_grid_transform(grid, &to_map);
    ptrdiff_t offset[2];
    if (!lead || !gn_grid_is_aligned(&found, &lead->own, offset))
        return found;
    return (gn_grid){grid->columns, grid->rows,
                     gn_grid_point(&lead->own, (double)offset[0], (double)offset[1]),
                     lead->own.column_step, lead->own.row_step};
}

static gn_status append_text(gn_context *context, gn_file *to, const char *text)
{
    text = text ? text : "";
    GN_TRY(GN_RESERVE(context, to->bytes, to->size + strlen(text) + 1));
    memcpy(to->bytes + to->size, text, strlen(text) + 1);
    to->size += strlen(text) + 1;
    return GN_OK;
}

static gn_status create(gn_geotiff_writer *writer, const gn_loaded_site *site, gn_grid grid,
                        const gn_geotiff_band *bands, gn_file *question)
{
    gn_gdal_geotiff heading = {"",
                               grid.columns,
                               grid.rows,
                               writer->band_count,
                               {grid.corner.x, grid.column_step.x, grid.row_step.x, grid.corner.y,
                                grid.column_step.y, grid.row_step.y}};
    if (!realpath(writer->file.temporary, heading.path) || strncmp(heading.path, "/vsi", 4) == 0)
        return GN_READ_FAIL(&writer->reader, GN_ERROR_FILE,
                            "GDAL would not take it for a local file");
    *question = (gn_file){gn_duplicate(site->context, &heading, 1, sizeof heading), sizeof heading};
    if (!question->bytes)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < writer->band_count; i++) {
        GN_TRY(append_text(site->context, question, bands[i].name));
        GN_TRY(append_text(site->context, question, bands[i].unit));
    }
    int crs = gn_site_is_mapped(site->parts) ? site->parts->georef.crs.id : 0;
    GN_TRY(gn_gdal_ask(&writer->reader, writer->gdal,
                       (gn_gdal_question){GN_GDAL_CREATE, crs, .size = question->size},
                       question->bytes));
    memcpy(&writer->dataset, writer->gdal->answer.bytes, sizeof writer->dataset);
    return GN_OK;
}

gn_status gn_geotiff_writer_create(const gn_loaded_site *site, const gn_grid *grid,
                                   const gn_geotiff_band *bands, size_t band_count,
                                   const char *path, gn_geotiff_writer **writer)
{
    gn_context *context = site->context;
    grid = grid ? grid : &site->site.grid;
    *writer = NULL;
    if (!path || !bands || band_count - 1 >= MOST_BANDS || grid->columns - 1 >= INT_MAX ||
        grid->rows - 1 >= INT_MAX)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a GeoTIFF needs a path, a grid with cells, and 1 to %d bands", MOST_BANDS);
    gn_geotiff_writer *made = gn_allocate(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = (gn_geotiff_writer){{.context = context, .path = made->file.path},
                                &site->parts->georef.gdal,
                                .columns = grid->columns,
                                .rows = grid->rows,
                                .band_count = band_count};
    gn_file question = {0};
    gn_status status = gn_output_open(context, path, &made->file);
    if (status == GN_OK)
        status = create(made, site, grid_on_map(site, grid), bands, &question);
    gn_release(context, question.bytes);
    if (status == GN_OK)
        *writer = made;
    else
        gn_geotiff_writer_destroy(made);
    return status;
}

gn_status gn_geotiff_writer_add(gn_geotiff_writer *writer, size_t band, gn_cells cells,
                                const float *values)
{
    if (!writer->dataset || !values || band >= writer->band_count ||
        cells.columns > writer->columns || cells.column > writer->columns - cells.columns ||
        cells.rows > writer->rows || cells.row > writer->rows - cells.rows)
        return GN_READ_FAIL(&writer->reader, GN_ERROR_ARGUMENT,
                            "it is finished, or has no such band or cells");
    size_t rows_at_once = CELLS_AT_ONCE / (cells.columns + 1) + 1;
    for (size_t row = 0; cells.columns && row < cells.rows; row += rows_at_once) {
        gn_cells part = {cells.column, cells.row + row, cells.columns,
                         gn_size_min(rows_at_once, cells.rows - row)};
        gn_gdal_question question = {GN_GDAL_WRITE, .dataset = writer->dataset, .band = (int)band,
                                     .cells = part,
                                     .size = part.columns * part.rows * sizeof *values};
        GN_TRY(gn_gdal_ask(&writer->reader, writer->gdal, question, values + row * cells.columns));
    }
    return GN_OK;
}

static gn_status close_dataset(gn_geotiff_writer *writer)
{
    gn_gdal_question question = {GN_GDAL_CLOSE, .dataset = writer->dataset};
    writer->dataset = 0;
    return gn_gdal_ask(&writer->reader, writer->gdal, question, NULL);
}

gn_status gn_geotiff_writer_finish(gn_geotiff_writer *writer)
{
    if (!writer->dataset)
        return GN_READ_FAIL(&writer->reader, GN_ERROR_ARGUMENT, "it is finished already");
    GN_TRY(close_dataset(writer));
    GN_TRY(gn_output_commit(&writer->file));

    /* An older file's statistics and overviews would be shown as this one's. GDAL's tools remove
     * them too. */
    static const char *const endings[] = {".aux.xml", ".ovr"};
    for (size_t i = 0; i < GN_COUNT(endings); i++) {
        char path[PATH_MAX + sizeof ".aux.xml"];
        snprintf(path, sizeof path, "%s%s", writer->file.path, endings[i]);
        unlink(path);
    }
    return GN_OK;
}

void gn_geotiff_writer_destroy(gn_geotiff_writer *writer)
{
    if (!writer)
        return;
    gn_context *context = writer->reader.context;
    gn_output_close(&writer->file);
    if (writer->dataset && !writer->gdal->child.has_ended)
        writer->gdal->abandoned = writer->dataset;
    gn_release(context, writer);
}
