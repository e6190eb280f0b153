/* Runs a sun job a band of rows at a time: before, after, their difference, then the figures. A
 * band takes a share of the memory, and the study the rest. Other receivers make one band. */
#include "jobs/study/job.h"

#include "base/memory.h"

#include <string.h>

enum {
    LISTED_POINTS = 10000,
    SCALE_KNOTS = 17,
    CHUNK_CELLS = 1 << 18
};

typedef struct harvest {
    gn_sun_job *job;
    size_t stage;
    const gn_study_options *options;
    size_t count;
    float *values;
    size_t interval_count;
    size_t *first_intervals; /* of each point */
} harvest;

/* A spell ends at shade, at a gap between steps, and with its day. */
static gn_status find_intervals(harvest *crop, const uint8_t *timeline, size_t stride, size_t point)
{
    gn_sun_job *job = crop->job;
    const gn_moment *moments = job->period->moments;
    size_t count = job->period->moment_count;
    crop->first_intervals[point] = crop->interval_count;
    for (size_t m = 0; m < count;) {
        if (timeline[m++ * stride] < 128)
            continue;
        gn_sun_interval spell = {moments[m - 1].start,
                                 moments[m - 1].start + moments[m - 1].seconds};
        for (; m < count && timeline[m * stride] >= 128 && moments[m].day == moments[m - 1].day &&
               moments[m].start < spell.end + 1e-3;
             m++)
            spell.end = moments[m].start + moments[m].seconds;
        if (spell.end - spell.start < job->study.min_spell - 1e-3)
            continue;
        GN_TRY(GN_RESERVE(job->context, job->intervals[crop->stage], crop->interval_count + 1));
        job->intervals[crop->stage][crop->interval_count++] = spell;
        job->points[point].interval_counts[crop->stage]++;
    }
    return GN_OK;
}

static gn_status take_part(void *user, const gn_study_part *part)
{
    harvest *crop = user;
    const gn_sun_job *job = crop->job;
    gn_cells area = crop->options->area, cells = part->cells;
    for (size_t layer = crop->stage; layer < job->report.layer_count;
         layer += job->layers_per_measure) {
        const float *from = part->measures[job->layers[layer].measure];
        float *to = crop->values + layer * crop->count;
        for (size_t i = 0; crop->options->points && i < part->count; i++)
            to[part->numbers[i]] = from[i];
        for (size_t row = 0; !crop->options->points && row < cells.rows; row++)
            memcpy(to + (cells.row + row - area.row) * area.columns + cells.column - area.column,
                   from + row * cells.columns, cells.columns * sizeof *to);
    }
    for (size_t i = 0; crop->first_intervals && i < part->count; i++)
        GN_TRY(find_intervals(crop, part->timeline + i, part->count, part->numbers[i]));
    return GN_OK;
}

gn_status gn_sun_run_stage(gn_sun_job *job, size_t stage, const gn_study_options *options,
                           size_t count, float *values)
{
    harvest crop = {.job = job, .stage = stage, .options = options, .count = count};
    crop.values = values;
    if (options->wants_timeline)
        GN_TRY(GN_RESERVE(job->context, crop.first_intervals, count));
    gn_status status = gn_study_run(job->context, &job->sites[stage]->site, job->period, options,
                                    &(gn_study_sink){take_part, &crop});
    for (size_t i = 0; status == GN_OK && crop.interval_count && i < count; i++)
        job->points[i].intervals[stage] = job->intervals[stage] + crop.first_intervals[i];
    gn_release(job->context, crop.first_intervals);
    return status;
}

void gn_sun_subtract(const gn_sun_job *job, size_t count, float *values)
{
    for (size_t layer = 0; job->stage_count == 2 && layer < job->report.layer_count; layer += 3) {
        float *before = values + layer * count, *after = before + count, *loss = after + count;
        bool is_first = job->layers[layer].measure == GN_MEASURE_FIRST;
        for (size_t i = 0; i < count; i++)
            loss[i] = is_first ? after[i] - before[i] : before[i] - after[i];
    }
}

/* Sums of weights, and of values times weights. */
typedef struct tally {
    double weight, sum, passing, nonzero;
    float min, max;
} tally;

typedef struct runner {
    gn_sun_job *job;
    tally tallies[GN_MAX_SUN_LAYERS];
    double cell_areas[SCALE_KNOTS]; /* in square metres, from the first row to the last */
    float *values;
    float *heights;  /* of a chunk of cells, */
    gn_vec3 *points; /* if a model may close some in */
} runner;

/* Adds receivers that weigh alike, and gives how many of them have a value. */
static size_t add_values(const gn_sun_job *job, const float *values, size_t count, double weight,
                         tally *total)
{
    size_t known = 0, passing = 0, nonzero = 0;
    double sum = 0;
    float min = total->min, max = total->max;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        if (isnan(value))
            continue;
        known++;
        sum += value;
        passing += gn_sun_passes(job, value);
        nonzero += value > 1e-6f;
        min = value < min ? value : min;
        max = value > max ? value : max;
    }
    *total = (tally){total->weight + weight * (double)known,
                     total->sum + weight * sum,
                     total->passing + weight * (double)passing,
                     total->nonzero + weight * (double)nonzero,
                     min,
                     max};
    return known;
}

static void count_run(runner *run, const gn_sun_band *band, size_t first, size_t count,
                      double weight)
{
    gn_sun_report *report = &run->job->report;
    size_t most = 0;
    for (size_t layer = 0; layer < report->layer_count; layer++) {
        size_t known = add_values(run->job, band->values + layer * band->count + first, count,
                                  weight, &run->tallies[layer]);
        most = known > most ? known : most;
    }
    report->counted += most;
    report->area += weight * (double)most;
}

static void count_samples(runner *run, const gn_sun_band *band)
{
    const gn_samples *samples = &run->job->samples;
    for (size_t i = 0; samples->facets && i < band->count; i++)
        count_run(run, band, i, 1, samples->facets[i].area);
    bool is_grid = run->job->target == GN_SUN_ON_GROUND;
    if (!samples->facets)
        count_run(run, band, 0, band->count, is_grid ? samples->spacing * samples->spacing : 1);
    if (!samples->facets && !is_grid)
        run->job->report.area = NAN;
}

/* On a map in degrees or in Web Mercator, cells shrink toward the pole. */
static gn_status measure_cells(runner *run)
{
    const gn_site *site = &run->job->sites[0]->site;
    const gn_grid *grid = &run->job->report.grid;
    gn_vec3 points[SCALE_KNOTS];
    gn_footing footings[SCALE_KNOTS];
    for (size_t i = 0; i < SCALE_KNOTS; i++) {
        points[i] =
            gn_grid_centre(grid, grid->columns / 2, i * (grid->rows - 1) / (SCALE_KNOTS - 1));
        footings[i] = site->footing;
    }
    if (site->locate)
        GN_TRY(site->locate(site->user, points, SCALE_KNOTS, footings));
    for (size_t i = 0; i < SCALE_KNOTS; i++)
        run->cell_areas[i] = fabs(gn_vec3_cross(grid->column_step, grid->row_step).z /
                                  gn_vec3_cross(footings[i].east, footings[i].north).z);
    return GN_OK;
}

static double cell_area(const runner *run, size_t row)
{
    double along = ((double)row + 0.5) / (double)run->job->report.grid.rows * (SCALE_KNOTS - 1);
    size_t knot = (size_t)along;
    const double *areas = run->cell_areas + knot;
    return areas[0] + (along - (double)knot) * (areas[1] - areas[0]);
}

static gn_status find_open_cells(runner *run, gn_cells cells)
{
    const gn_plot *plot = &run->job->plots[0];
    size_t count = cells.columns * cells.rows;
    GN_TRY(GN_RESERVE(plot->context, run->heights, count));
    GN_TRY(GN_RESERVE(plot->context, run->points, count));
    const gn_layer *surface = &plot->site->surface;
    GN_TRY(surface->read(surface->user, cells, run->heights, cells.columns));
    for (size_t i = 0; i < count; i++) {
        run->points[i] = gn_grid_centre(&plot->site->grid, cells.column + i % cells.columns,
                                        cells.row + i / cells.columns);
        run->points[i].z = run->heights[i] + run->job->options.height * plot->metre;
    }
    return gn_plot_drop_enclosed(plot, run->points, count);
}

/* A cell under a building of the model keeps its value of no sun, but is not counted. */
static gn_status count_cells(runner *run, const gn_sun_band *band, gn_cells cells)
{
    bool has_model = !gn_bounds_is_empty(run->job->plots[0].bounds);
    size_t columns = cells.columns, chunk_rows = CHUNK_CELLS / columns + 1;
    for (size_t row = 0; row < cells.rows; row++) {
        double weight = cell_area(run, band->first / columns + row);
        if (!has_model) {
            count_run(run, band, row * columns, columns, weight);
            continue;
        }
        if (row % chunk_rows == 0)
            GN_TRY(find_open_cells(run, (gn_cells){cells.column, cells.row + row, columns,
                                                   gn_size_min(chunk_rows, cells.rows - row)}));
        const gn_vec3 *points = run->points + row % chunk_rows * columns;
        for (size_t start = 0, end = 0; start < columns; start = ++end) {
            while (end < columns && !isnan(points[end].z))
                end++;
            count_run(run, band, row * columns + start, end - start, weight);
        }
    }
    return GN_OK;
}

static gn_status run_band(runner *run, const gn_study_options *options, const gn_sun_band *band)
{
    for (size_t stage = 0; stage < run->job->stage_count && band->count; stage++)
        GN_TRY(gn_sun_run_stage(run->job, stage, options, band->count, run->values));
    gn_sun_subtract(run->job, band->count, run->values);
    return GN_OK;
}

static gn_status run_cells(runner *run, const gn_sun_sink *sink)
{
    gn_sun_job *job = run->job;
    gn_study_options options = job->study;
    gn_cells area = options.area;
    size_t row_floats = area.columns * job->report.layer_count;
    size_t unit = job->view_count && job->views[0].reduction ? job->views[0].reduction : 1;
    size_t band_rows = options.memory / 4 / sizeof(float) / row_floats / unit * unit;
    band_rows = gn_size_min(band_rows ? band_rows : unit, area.rows);
    options.memory = gn_sun_memory_left(options.memory, band_rows * row_floats * sizeof(float));
    GN_TRY(GN_RESERVE(job->context, run->values, band_rows * row_floats));
    GN_TRY(measure_cells(run));
    for (size_t row = 0; row < area.rows; row += band_rows) {
        GN_TRY(band_rows < area.rows
                   ? gn_progress(job->context, "bands", (double)row / (double)area.rows)
                   : GN_OK);
        options.area.row = area.row + row;
        options.area.rows = gn_size_min(band_rows, area.rows - row);
        gn_sun_band band = {row * area.columns, options.area.rows * area.columns, run->values};
        GN_TRY(run_band(run, &options, &band));
        GN_TRY(count_cells(run, &band, options.area));
        GN_TRY(sink->take(sink->user, &band));
    }
    return gn_progress(job->context, "bands", 1);
}

static gn_status run_samples(runner *run, const gn_sun_sink *sink)
{
    gn_sun_job *job = run->job;
    gn_receivers receivers = gn_samples_as_receivers(&job->samples);
    gn_study_options options = job->study;
    options.points = &receivers;
    options.height = 0;
    bool is_short = !job->period->is_instant && !job->period->spans_days;
    options.wants_timeline = job->report.has_intervals =
        job->lists_intervals || (job->points && is_short && receivers.width <= LISTED_POINTS);
    GN_TRY(GN_RESERVE(job->context, run->values, receivers.width * job->report.layer_count + 1));
    gn_sun_band band = {0, receivers.width, run->values};
    GN_TRY(run_band(run, &options, &band));
    count_samples(run, &band);
    job->report.values = job->values = run->values;
    run->values = NULL;
    return sink->take(sink->user, &band);
}

gn_status gn_sun_run_bands(gn_sun_job *job, const gn_sun_sink *sink)
{
    runner run = {.job = job};
    for (size_t i = 0; i < job->report.layer_count; i++)
        run.tallies[i] = (tally){.min = INFINITY, .max = -INFINITY};
    gn_status status =
        job->target == GN_SUN_ON_CELLS ? run_cells(&run, sink) : run_samples(&run, sink);
    for (size_t i = 0; i < job->report.layer_count; i++) {
        gn_sun_layer *layer = &job->layers[i];
        const tally *total = &run.tallies[i];
        bool is_judged = layer->measure == job->judged && layer->stage != GN_SUN_LOSS;
        layer->mean = total->sum / total->weight;
        layer->min = total->weight > 0 ? total->min : NAN;
        layer->max = total->weight > 0 ? total->max : NAN;
        layer->passing = is_judged ? total->passing / total->weight : NAN;
        layer->nonzero = total->nonzero / total->weight;
    }
    gn_release(job->context, run.values);
    gn_release(job->context, run.heights);
    gn_release(job->context, run.points);
    return status;
}
