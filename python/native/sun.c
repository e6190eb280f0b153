/* Sun jobs on files, on arrays and on scenes; and the sun's position. */
#include "call.h"
#include "handle.h"
#include "record.h"

#include <math.h>
#include <string.h>

#define PERIOD(member, kind) FIELD(gn_period_options, member, kind)
static const field period_fields[] = {
    PERIOD(when, TEXT),   PERIOD(zone, TEXT),        PERIOD(between, TEXT),
    PERIOD(step, TEXT),   PERIOD(pressure, DOUBLES), PERIOD(temperature, DOUBLES),
    PERIOD(times, ARRAY), PERIOD(time_count, SIZES), {0}};

#define OPTION(member, kind) FIELD(gn_sun_options, member, kind)
static const field option_fields[] = {
    OPTION(site.inputs, TEXTS), OPTION(site.load.up, WORDS), OPTION(site.north, DOUBLES),
    OPTION(canopy, TEXT),       OPTION(proposed, TEXTS),     OPTION(weather, TEXT),
    OPTION(receivers, TEXT),    OPTION(height, DOUBLES),     OPTION(spacing, DOUBLES),
    OPTION(level, DOUBLES),     OPTION(area, DOUBLES),       OPTION(points, TEXT),
    OPTION(positions, ARRAY),   OPTION(normals, ARRAY),      OPTION(position_count, SIZES),
    OPTION(points_crs, TEXT),   OPTION(measures, TEXT),      OPTION(min_elevation, DOUBLES),
    OPTION(min_spell, TEXT),    OPTION(require, TEXT),       OPTION(outputs, TEXTS),
    OPTION(view, TEXT),         OPTION(show, TEXT),          OPTION(memory, SIZES),
    OPTION(cells, SIZES),       OPTION(known, SIZES),        {0}};

#define RASTER(member, kind) FIELD(gn_raster_input, member, kind)
static const field raster_fields[] = {RASTER(name, TEXT),
                                      RASTER(columns, SIZES),
                                      RASTER(rows, SIZES),
                                      RASTER(geotransform, DOUBLES),
                                      RASTER(crs, TEXT),
                                      RASTER(keys, TEXT),
                                      {0}};

/* The part of a raster that this process holds. */
typedef struct block {
    const float *values;
    gn_cells cells;
} block;

static const field block_fields[] = {FIELD(block, values, ARRAY), FIELD(block, cells, SIZES), {0}};

static gn_status read_block(void *user, gn_cells wanted, float *heights, size_t row_length)
{
    const block *self = user;
    gn_cells held = self->cells;
    for (size_t y = 0; y < wanted.rows; y++, heights += row_length) {
        size_t row = wanted.row + y - held.row; /* before the block, both wrap to beyond it */
        for (size_t x = 0, column = wanted.column - held.column; x < wanted.columns; x++, column++)
            heights[x] = row < held.rows && column < held.columns
                             ? self->values[row * held.columns + column]
                             : NAN;
    }
    return GN_OK;
}

static bool read_rasters(PyObject *list, gn_site_options *site, PyObject *kept)
{
    gn_raster_input *rasters =
        records_read(list, raster_fields, sizeof *rasters, &site->raster_count, kept);
    block *blocks =
        rasters ? records_read(list, block_fields, sizeof *blocks, &site->raster_count, kept)
                : NULL;
    for (size_t i = 0; blocks && i < site->raster_count; i++)
        rasters[i].layer = (gn_layer){read_block, &blocks[i]};
    site->rasters = rasters;
    return blocks;
}

/* A Python function that fills a site's model through a world. */
typedef struct filler {
    const handle *job;
    PyObject *function;
    gn_model *model;
} filler;

/* The world only borrows the model, and hands what its bodies point into over to the job. */
static bool call_filler(void *user)
{
    const filler *self = user;
    handle *world = handle_create(self->job->parent);
    if (!world)
        return false;
    world->model = self->model;
    PyObject *result = PyObject_CallFunctionObjArgs(self->function, world->capsule, NULL);
    world->model = NULL;
    bool is_filled = result && PyList_Append(self->job->kept, world->kept) == 0;
    Py_XDECREF(result);
    Py_DECREF(world->capsule);
    return is_filled;
}

static gn_status fill_model(void *user, gn_model *model)
{
    ((filler *)user)->model = model;
    return call_python(call_filler, user);
}

static bool read_source(PyObject *function, const handle *job, gn_site_options *site)
{
    if (function == Py_None)
        return true;
    filler *made = kept_memory(job->kept, 1, sizeof *made);
    if (!made || PyList_Append(job->kept, function) != 0)
        return false;
    *made = (filler){.job = job, .function = function};
    site->source = (gn_model_source){fill_model, made};
    return true;
}

static bool read_place(const char *text, const handle *job, gn_site_options *site)
{
    if (!text)
        return true;
    gn_place *place = kept_memory(job->kept, 1, sizeof *place);
    site->place = place;
    return place && CALL(gn_place_parse(plain_context(), text, place));
}

/* Gathers V at each moment, for each receiver in turn. */
typedef struct timeline {
    const gn_sun_report *report;
    gn_cells area;
    float *values;
} timeline;

static gn_status take_timeline(void *user, const gn_study_part *part)
{
    const timeline *self = user;
    gn_cells cells = part->cells, area = self->area;
    for (size_t moment = 0; moment < self->report->period->moment_count; moment++) {
        const uint8_t *from = part->timeline + moment * part->count;
        float *to = self->values + moment * self->report->count;
        for (size_t i = 0; part->numbers && i < part->count; i++)
            to[part->numbers[i]] = (float)from[i] / 255;
        for (size_t y = 0; !part->numbers && y < cells.rows; y++) {
            float *row =
                to + (cells.row + y - area.row) * area.columns + cells.column - area.column;
            for (size_t x = 0; x < cells.columns; x++)
                row[x] = (float)*from++ / 255;
        }
    }
    return GN_OK;
}

FUNCTION(create_sun_job)
{
    handle *context;
    PyObject *given, *rasters, *source, *progress;
    const char *place;
    int wants_timeline;
    if (!PyArg_ParseTuple(args, "O&OOOzpO", handle_from, &context, &given, &rasters, &source,
                          &place, &wants_timeline, &progress))
        return NULL;
    gn_sun_options options = gn_sun_options_default();
    handle *made = handle_create(context);
    if (!made || !record_read(given, option_fields, &options, made->kept) ||
        !record_read(given, period_fields, &options.period, made->kept) ||
        !read_rasters(rasters, &options.site, made->kept) ||
        !read_source(source, made, &options.site) || !read_place(place, made, &options.site))
        return handle_finish(made, false);
    made->timeline = kept_memory(made->kept, 1, sizeof *made->timeline);
    options.timeline = (gn_study_sink){wants_timeline ? take_timeline : NULL, made->timeline};
    return handle_finish(
        made, made->timeline &&
                  CALL_REPORTING(progress, gn_sun_job_create(made->context, &options, &made->job)));
}

typedef struct harvest {
    const gn_sun_report *report;
    float *values;
} harvest;

static gn_status take_band(void *user, const gn_sun_band *band)
{
    const harvest *self = user;
    for (size_t layer = 0; band->count && layer < self->report->layer_count; layer++)
        memcpy(self->values + layer * self->report->count + band->first,
               band->values + layer * band->count, band->count * sizeof(float));
    return GN_OK;
}

/* Fills an array for the layers, and one for the timeline if the job was made to have it. */
FUNCTION(run_sun_job)
{
    handle *made;
    Py_buffer layers, moments;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&w*w*O", handle_from, &made, &layers, &moments, &progress))
        return NULL;
    const gn_sun_report *report = gn_sun_job_report(made->job);
    *made->timeline = (timeline){report, report->cells, moments.buf};
    gn_sun_sink sink = {take_band, &(harvest){report, layers.buf}};
    bool is_done = CALL_REPORTING(progress, gn_sun_job_run(made->job, &sink));
    PyBuffer_Release(&layers);
    PyBuffer_Release(&moments);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(sun_halo)
{
    static const field each_cells[] = {{"", SIZES, 0, sizeof(gn_cells)}, {0}};
    handle *made;
    PyObject *given;
    double relief;
    gn_cells cells, halo;
    if (!PyArg_ParseTuple(args, "O&Od", handle_from, &made, &given, &relief) ||
        !record_read(given, each_cells, &cells, NULL) ||
        !CALL(gn_sun_job_halo(made->job, cells, relief, &halo)))
        return NULL;
    return record_write(each_cells, &halo);
}

#define REPORT(member, kind) FIELD(gn_sun_report, member, kind)
static const field report_fields[] = {REPORT(assumptions, TEXTS),
                                      REPORT(findings, TEXTS),
                                      REPORT(receivers, TEXT),
                                      REPORT(count, SIZES),
                                      REPORT(cells, SIZES),
                                      REPORT(grid.columns, SIZES),
                                      REPORT(grid.rows, SIZES),
                                      REPORT(grid.corner, DOUBLES),
                                      REPORT(grid.column_step, DOUBLES),
                                      REPORT(grid.row_step, DOUBLES),
                                      {0}};

static const field site_fields[] = {FIELD(gn_loaded_site, crs, TEXT),
                                    FIELD(gn_loaded_site, to_map, DOUBLES),

                                    {0}};

#define LAYER(member, kind) FIELD(gn_sun_layer, member, kind)
static const field layer_fields[] = {LAYER(name, LETTERS),
                                     LAYER(measure, WORDS),
                                     LAYER(mean, DOUBLES),
                                     LAYER(min, DOUBLES),
                                     LAYER(max, DOUBLES),
                                     LAYER(passing, DOUBLES),
                                     {0}};

/* For each point, its sunny spells before and after any proposal. */
static PyObject *write_intervals(const gn_sun_report *report)
{
    static const field each_interval[] = {{"", DOUBLES, 0, sizeof(gn_sun_interval)}, {0}};
    if (!report->has_intervals)
        return Py_NewRef(Py_None);
    PyObject *list = PyList_New(0);
    for (const gn_sun_point *point = report->points; list && point < report->points + report->count;
         point++) {
        PyObject *stages = PyList_New(0);
        for (int stage = 0; stage < 2; stage++)
            stages = list_add(stages, records_write(each_interval, point->intervals[stage],
                                                    sizeof(gn_sun_interval),
                                                    point->interval_counts[stage]));
        list = list_add(list, stages);
    }
    return list;
}

/* For each of a period's days, the time of its middle step. */
static PyObject *write_days(const gn_period *period)
{
    PyObject *days = PyList_New(0);
    const gn_moment *moments = period->moments;
    for (size_t first = 0, end = 0; days && first < period->moment_count; first = end) {
        while (end < period->moment_count && moments[end].day == moments[first].day)
            end++;
        char text[GN_TIME_SIZE];
        gn_period_format_time(period, moments[(first + end) / 2].start, text);
        days = list_add(days, PyUnicode_FromString(text));
    }
    return days;
}

FUNCTION(sun_report)
{
    handle *made;
    if (!PyArg_ParseTuple(args, "O&", handle_from, &made))
        return NULL;
    const gn_sun_report *report = gn_sun_job_report(made->job);
    PyObject *record = record_write(report_fields, report);
    record = record_add(record, "site", record_write(site_fields, report->site));
    record = record_add(
        record, "layers",
        records_write(layer_fields, report->layers, sizeof(gn_sun_layer), report->layer_count));
    record = record_add(record, "intervals", write_intervals(report));
    return record_add(record, "days", write_days(report->period));
}

typedef struct sighting {
    double time;
    gn_sun_position position;
} sighting;

static gn_status create_period(const char *text, const gn_period_options *options,
                               gn_period **period)
{
    gn_place place;
    TRY(gn_place_parse(plain_context(), text, &place));
    return gn_period_create(plain_context(), &place, options, period);
}

/* Four doubles for each moment of a period: its middle, and a gn_sun_position. */
FUNCTION(sun_positions)
{
    const char *place;
    PyObject *given;
    if (!PyArg_ParseTuple(args, "sO", &place, &given))
        return NULL;
    gn_period_options options = gn_period_options_default();
    gn_period *period = NULL;
    PyObject *kept = PyList_New(0), *result = NULL;
    if (kept && record_read(given, period_fields, &options, kept) &&
        CALL(create_period(place, &options, &period)) && period)
        result = PyByteArray_FromStringAndSize(
            NULL, (Py_ssize_t)(period->moment_count * sizeof(sighting)));
    sighting *sightings = result ? (void *)PyByteArray_AsString(result) : NULL;
    for (size_t i = 0; sightings && i < period->moment_count; i++) {
        const gn_moment *moment = &period->moments[i];
        sightings[i] = (sighting){moment->start + moment->seconds / 2,
                                  gn_sun_seen_from(moment->sun, &period->place, &period->air)};
    }
    gn_period_destroy(period);
    Py_XDECREF(kept);
    return result;
}

/* A gn_vec3 for each three doubles: an azimuth, an elevation, and the way to north. */
FUNCTION(sun_directions)
{
    const char *angles;
    Py_ssize_t size;
    int is_y_up;
    if (!PyArg_ParseTuple(args, "y#p", &angles, &size, &is_y_up))
        return NULL;
    PyObject *result = PyByteArray_FromStringAndSize(angles, size);
    gn_vec3 *rows = result ? (void *)PyByteArray_AsString(result) : NULL;
    for (size_t i = 0; rows && i < (size_t)size / sizeof *rows; i++) {
        gn_sun_position position = {.azimuth = rows[i].x, .elevation = rows[i].y};
        rows[i] = gn_sun_direction(position, rows[i].z, is_y_up);
    }
    return result;
}

PyMethodDef sun_functions[] = {ENTRY(create_sun_job),
                               ENTRY(run_sun_job),
                               ENTRY(sun_halo),
                               ENTRY(sun_report),
                               ENTRY(sun_positions),
                               ENTRY(sun_directions),
                               {0}};
