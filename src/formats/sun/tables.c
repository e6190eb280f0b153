/* The outputs that hold a sun job's numbers, written as its bands arrive: GeoTIFF, NPY and CSV. */
#include "formats/sun/files.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    BUFFER_SIZE = 1 << 16
};

static gn_status begin_geotiff(const gn_sun_job *job, gn_sun_output *output)
{
    gn_geotiff_band bands[GN_MAX_SUN_LAYERS];
    for (size_t i = 0; i < job->report.layer_count; i++) {
        const char *unit = gn_measure_describe(job->layers[i].measure)->unit;
        bands[i] = (gn_geotiff_band){job->layers[i].name, *unit ? unit : NULL};
    }
    bool is_whole = job->target == GN_SUN_ON_CELLS && gn_bounds_is_empty(job->area);
    return gn_geotiff_writer_create(job->sites[0], is_whole ? NULL : &job->report.grid, bands,
                                    job->report.layer_count, output->path, &output->geotiff);
}

static gn_status take_geotiff(const gn_sun_job *job, gn_sun_output *output, const gn_sun_band *band)
{
    size_t columns = job->report.grid.columns;
    gn_cells cells = {0, band->first / columns, columns, band->count / columns};
    for (size_t i = 0; i < job->report.layer_count; i++)
        GN_TRY(gn_geotiff_writer_add(output->geotiff, i, cells, band->values + i * band->count));
    return GN_OK;
}

static gn_status finish_geotiff(const gn_sun_job *job, gn_sun_output *output)
{
    (void)job;
    return gn_geotiff_writer_finish(output->geotiff);
}

const gn_sun_format gn_sun_geotiff = {{"tif", "tiff"}, GN_SUN_NEEDS_GRID, gn_output_check,
                                      begin_geotiff,   take_geotiff,      finish_geotiff};

static gn_status open_file(const gn_sun_job *job, gn_sun_output *output)
{
    output->is_open = true;
    return gn_output_open(job->context, output->path, &output->file);
}

static gn_status commit_file(const gn_sun_job *job, gn_sun_output *output)
{
    (void)job;
    return gn_output_commit(&output->file);
}

static gn_status begin_npy(const gn_sun_job *job, gn_sun_output *output)
{
    GN_TRY(open_file(job, output));
    const gn_sun_report *report = &job->report;
    const gn_table *table = job->files->table;
    uint32_t channels = (uint32_t)report->layer_count;
    if (table)
        return gn_npy_write_header(&output->file, table->shape, table->axis_count, channels);
    if (report->grid.columns == 0)
        return gn_npy_write_header(&output->file, &report->count, 1, channels);
    return gn_npy_write_header(&output->file, (size_t[]){report->grid.rows, report->grid.columns},
                               2, channels);
}

static gn_status take_npy(const gn_sun_job *job, gn_sun_output *output, const gn_sun_band *band)
{
    size_t layers = job->report.layer_count;
    if (layers == 1)
        return gn_output_append(&output->file, band->values, band->count * sizeof(float));
    float block[BUFFER_SIZE / sizeof(float)];
    for (size_t i = 0; i < band->count;) {
        size_t filled = 0;
        for (; i < band->count && filled + layers <= GN_COUNT(block); i++)
            for (size_t layer = 0; layer < layers; layer++)
                block[filled++] = band->values[layer * band->count + i];
        GN_TRY(gn_output_append(&output->file, block, filled * sizeof(float)));
    }
    return GN_OK;
}

const gn_sun_format gn_sun_npy = {{"npy"}, 0, gn_output_check, begin_npy, take_npy, commit_file};

/* Every cell is followed by a comma, and the end of a row takes the place of the last. */
typedef struct printer {
    const gn_sun_job *job;
    gn_output_file *file;
    gn_status status; /* the first failure */
    double fineness;  /* the steps in a unit of the map that coordinates are rounded to */
    size_t size;
    char text[BUFFER_SIZE];
} printer;

static gn_status flush(printer *out)
{
    if (out->status == GN_OK)
        out->status = gn_output_append(out->file, out->text, out->size);
    out->size = 0;
    return out->status;
}

static void put(printer *out, char character)
{
    if (out->size == BUFFER_SIZE)
        flush(out);
    out->text[out->size++] = character;
}

static void put_text(printer *out, const char *text)
{
    for (; *text; text++)
        put(out, *text);
}

static void put_number(printer *out, double value, bool is_float)
{
    if (out->size + GN_NUMBER_SIZE >= BUFFER_SIZE)
        flush(out);
    out->size = (size_t)(gn_csv_print_number(out->text + out->size, value, is_float) - out->text);
}

/* A spreadsheet would run a cell that begins as a formula does, unless an apostrophe leads it. */
static void put_label(printer *out, const char *text)
{
    char *end;
    gn_number_parse(text, &end);
    bool is_formula = *end && strchr("=+-@\t\r", *text);
    bool is_quoted = strpbrk(text, ",;\"\r\n\t#") != NULL;
    put_text(out, is_quoted ? "\"" : "");
    put_text(out, is_formula ? "'" : "");
    for (; *text; text++)
        put_text(out, *text == '"' ? "\"\"" : (char[]){*text, '\0'});
    put_text(out, is_quoted ? "\"," : ",");
}

static bool has_normals(const gn_sun_job *job)
{
    return job->files->has_normals || job->target == GN_SUN_ON_SURFACES;
}

static void put_stage_names(printer *out, const char *name)
{
    put_text(out, name);
    if (out->job->stage_count == 2) {
        put_text(out, "_before,");
        put_text(out, name);
        put_text(out, "_after");
    }
    put(out, ',');
}

static gn_status begin_csv(const gn_sun_job *job, gn_sun_output *output)
{
    GN_TRY(open_file(job, output));
    printer out = {.job = job, .file = &output->file};
    for (size_t i = 0; i < job->report.label_count; i++)
        put_label(&out, job->report.label_names[i]);
    put_text(&out, job->target == GN_SUN_ON_SURFACES ? "surface,area," : "");
    put_text(&out, job->files->labels.are_degrees ? "lon,lat,z," : "x,y,z,");
    put_text(&out, has_normals(job) ? "nx,ny,nz," : "");
    for (size_t i = 0; i < job->report.layer_count; i++)
        put_label(&out, job->layers[i].name);
    if (job->judged != GN_NO_MEASURE)
        put_stage_names(&out, "passes");
    if (job->lists_intervals)
        put_stage_names(&out, "intervals");
    out.text[out.size - 1] = '\n';
    return flush(&out);
}

static void put_position(printer *out, gn_vec3 position)
{
    gn_vec3 on_map = gn_transform_point(&out->job->sites[0]->to_map, position);
    put_number(out, round(on_map.x * out->fineness) / out->fineness, false);
    put_number(out, round(on_map.y * out->fineness) / out->fineness, false);
    put_number(out, round(on_map.z * 1e4) / 1e4, false);
}

/* Points are printed as they were given. */
static void put_sample(printer *out, size_t i)
{
    static const char *const kinds[] = {"ground,", "roof,", "wall,"};
    const gn_sun_job *job = out->job;
    const gn_table *table = job->files->table;
    for (size_t label = 0; job->points && label < job->report.label_count; label++)
        put_label(out, job->points[i].labels[label]);
    if (job->samples.facets) {
        put_text(out, kinds[job->samples.facets[i].kind]);
        put_number(out, job->samples.facets[i].area, true);
    }
    if (!job->points)
        put_position(out, job->samples.positions[i]);
    for (int axis = 0; job->points && axis < 3; axis++)
        put_number(out, gn_vec3_get(job->points[i].position, axis),
                   table && table->points.positions);
    for (int axis = 0; has_normals(job) && axis < 3; axis++)
        put_number(out, table ? table->points.normals[3 * i + axis] : job->samples.normals[i][axis],
                   true);
}

static void put_intervals(printer *out, const gn_sun_point *point, size_t stage)
{
    for (size_t i = 0; i < point->interval_counts[stage]; i++) {
        char text[GN_SUN_INTERVAL_SIZE];
        gn_sun_interval_format(out->job->period, point->intervals[stage][i], text);
        put_text(out, i ? " " : "");
        put_text(out, text);
    }
    put(out, ',');
}

static void put_results(printer *out, const gn_sun_band *band, size_t i)
{
    const gn_sun_job *job = out->job;
    for (size_t layer = 0; layer < job->report.layer_count; layer++)
        put_number(out, band->values[layer * band->count + i], true);
    for (size_t layer = 0; layer < job->report.layer_count; layer++) {
        float value = band->values[layer * band->count + i];
        if (gn_sun_is_judged(job, &job->layers[layer]))
            put_number(out, isnan(value) ? NAN : (double)gn_sun_passes(job, value), true);
    }
    for (size_t stage = 0; job->lists_intervals && stage < job->stage_count; stage++)
        put_intervals(out, &job->points[i], stage);
    out->text[out->size - 1] = '\n';
}

static gn_status put_cells(printer *out, const gn_sun_band *band, float *heights)
{
    const gn_sun_job *job = out->job;
    const gn_site *site = &job->sites[0]->site;
    gn_cells line = job->study.area;
    line.row += band->first / line.columns;
    line.rows = 1;
    for (size_t first = 0; first < band->count && out->status == GN_OK; line.row++) {
        GN_TRY(site->surface.read(site->surface.user, line, heights, line.columns));
        for (size_t column = 0; column < line.columns; column++, first++) {
            if (isnan(heights[column]))
                continue;
            gn_vec3 position = gn_grid_centre(&site->grid, line.column + column, line.row);
            position.z = heights[column] + job->options.height * job->plots[0].metre;
            put_position(out, position);
            put_results(out, band, first);
        }
    }
    return GN_OK;
}

/* Each of the user's points gets a row. The holes of a grid get none. */
static gn_status take_csv(const gn_sun_job *job, gn_sun_output *output, const gn_sun_band *band)
{
    bool is_in_degrees = fabs(job->sites[0]->to_map.m[1][1]) * job->plots[0].metre < 1e-4;
    printer out = {.job = job, .file = &output->file, .fineness = is_in_degrees ? 1e9 : 1e4};
    for (size_t i = 0; i < job->samples.count; i++)
        if (job->points || gn_vec3_is_finite(job->samples.positions[i])) {
            put_sample(&out, i);
            put_results(&out, band, i);
        }
    if (job->target == GN_SUN_ON_CELLS) {
        float *heights = gn_allocate(job->context, job->study.area.columns, sizeof *heights);
        gn_status status = heights ? put_cells(&out, band, heights) : GN_ERROR_MEMORY;
        gn_release(job->context, heights);
        GN_TRY(status);
    }
    return flush(&out);
}

const gn_sun_format gn_sun_csv = {{"csv"}, 0, gn_output_check, begin_csv, take_csv, commit_file};
