/* Runs a sun job. A raster's results go out in bands as the study finishes
 * them, each with the loss from what a first run kept. Other receivers make one band. */
#include "jobs/sun/figures.h"

#include "base/memory.h"

#include <string.h>

enum {
    LISTED_POINTS = 10000,
    TILE_ROWS = 512 /* the most that a study hands over at once */
};

typedef struct harvest {
    gn_sun_job *job;
    size_t stage;
    size_t count;
    float *values;
    size_t interval_count;
    size_t *first_intervals;       /* of each point */
    const gn_study_sink *timeline; /* or NULL */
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

static gn_status take_points(void *user, const gn_study_part *part)
{
    harvest *crop = user;
    const gn_sun_job *job = crop->job;
    for (size_t layer = crop->stage; layer < job->report.layer_count;
         layer += job->layers_per_measure) {
        const float *from = part->measures[job->layers[layer].measure];
        float *to = crop->values + layer * crop->count;
        for (size_t i = 0; i < part->count; i++)
            to[part->numbers[i]] = from[i];
    }
    for (size_t i = 0; crop->first_intervals && i < part->count; i++)
        GN_TRY(find_intervals(crop, part->timeline + i, part->count, part->numbers[i]));
    return crop->timeline ? crop->timeline->take(crop->timeline->user, part) : GN_OK;
}

/* The proposal's box in the site's coordinates, with room for rounding and for contacts. */
static gn_bounds bound_addition(const gn_sun_job *job)
{
    const gn_plot *plot = &job->plots[1];
    gn_bounds box = job->proposed_models;
    if (gn_bounds_is_empty(box))
        return box;
    double room = 0.01 * plot->metre + 2 * (plot->tolerance + job->samples.tolerance) +
                  1e-5 * gn_vec3_length(gn_bounds_size(job->sites[1]->bounds));
    gn_vec3 low = gn_plot_to_site(plot, gn_vec3_step(box.min, (gn_vec3){1, 1, 1}, -room));
    gn_vec3 high = gn_plot_to_site(plot, gn_vec3_step(box.max, (gn_vec3){1, 1, 1}, room));
    return gn_bounds_include((gn_bounds){low, low}, high);
}

gn_status gn_sun_study(gn_sun_job *job, size_t stage, const gn_period *period,
                       const gn_study_options *options, const gn_study_sink *sink)
{
    bool has_same_rasters = gn_bounds_is_empty(job->proposed_rasters);
    gn_study_history history = {&job->surveys[has_same_rasters ? 0 : stage], NULL};
    gn_bounds addition;
    if (stage == 1 && has_same_rasters && !job->options.timeline.take &&
        !job->report.has_intervals) {
        addition = bound_addition(job);
        history.addition = &addition;
    }
    return gn_study_rerun(job->context, &job->sites[stage]->site, &history, period, options, sink);
}

static gn_status run_stage(gn_sun_job *job, size_t stage, const gn_study_options *options,
                           size_t count, float *values, const gn_study_sink *timeline)
{
    harvest crop = {.job = job, .stage = stage, .count = count};
    crop.values = values;
    crop.timeline = timeline;
    gn_study_options study = *options;
    study.wants_timeline |= timeline != NULL;
    for (size_t layer = 0; stage == 1 && layer < job->report.layer_count; layer += 3)
        memcpy(values + (layer + 1) * count, values + layer * count, count * sizeof *values);
    if (options->wants_timeline)
        GN_TRY(GN_RESERVE(job->context, crop.first_intervals, count));
    gn_status status =
        gn_sun_study(job, stage, job->period, &study, &(gn_study_sink){take_points, &crop});
    for (size_t i = 0; status == GN_OK && crop.interval_count && i < count; i++)
        job->points[i].intervals[stage] = job->intervals[stage] + crop.first_intervals[i];
    gn_release(job->context, crop.first_intervals);
    return status;
}

gn_status gn_sun_run_stage(gn_sun_job *job, size_t stage, const gn_study_options *options,
                           size_t count, float *values)
{
    return run_stage(job, stage, options, count, values, NULL);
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

typedef struct runner {
    gn_sun_job *job;
    const gn_sun_sink *sink;
    gn_sun_figures figures;
    gn_cells sweep; /* the rows that are being studied */
    float *before;  /* of those, for each measure, if there is a proposal */
    float *values;  /* of a band */
} runner;

/* Copies a part into the full-width rows of an area that begin with `first_row`. */
static void place_part(const gn_study_part *part, gn_measure measure, gn_cells area,
                       size_t first_row, float *rows)
{
    gn_cells cells = part->cells;
    for (size_t row = 0; row < cells.rows; row++)
        memcpy(rows + (cells.row + row - first_row) * area.columns + cells.column - area.column,
               part->measures[measure] + row * cells.columns, cells.columns * sizeof *rows);
}

static float *kept_before(const runner *run, size_t layer)
{
    return run->before +
           layer / run->job->layers_per_measure * run->sweep.rows * run->sweep.columns;
}

static gn_status keep_before(void *user, const gn_study_part *part)
{
    const runner *run = user;
    const gn_sun_job *job = run->job;
    for (size_t layer = 0; layer < job->report.layer_count; layer += job->layers_per_measure)
        place_part(part, job->layers[layer].measure, run->sweep, run->sweep.row,
                   kept_before(run, layer));
    return GN_OK;
}

/* The part at the right edge completes a band. */
static gn_status take_cells(void *user, const gn_study_part *part)
{
    runner *run = user;
    const gn_sun_job *job = run->job;
    if (job->options.timeline.take)
        GN_TRY(job->options.timeline.take(job->options.timeline.user, part));
    gn_cells rows = {run->sweep.column, part->cells.row, run->sweep.columns, part->cells.rows};
    size_t count = rows.columns * rows.rows, layers = job->report.layer_count;
    GN_TRY(GN_RESERVE(job->context, run->values, count * layers));
    for (size_t layer = 0; layer < layers; layer += job->layers_per_measure) {
        if (run->before && part->cells.column == rows.column) /* a part may have no new results */
            for (size_t stage = 0; stage < 2; stage++)
                memcpy(run->values + (layer + stage) * count,
                       kept_before(run, layer) + (rows.row - run->sweep.row) * rows.columns,
                       count * sizeof(float));
        if (part->count)
            place_part(part, job->layers[layer].measure, rows, rows.row,
                       run->values + (layer + job->stage_count - 1) * count);
    }
    if (part->cells.column + part->cells.columns < rows.column + rows.columns)
        return GN_OK;

    gn_sun_subtract(job, count, run->values);
    gn_sun_band band = {(rows.row - job->study.area.row) * rows.columns, count, run->values};
    GN_TRY(gn_sun_figures_add_cells(&run->figures, &band, rows));
    return run->sink->take(run->sink->user, &band);
}

/* Each study reads its halo anew, so as few are run as the memory allows: one, unless results
 * from before must be kept, or there is no room for a band of whole tiles. */
static size_t choose_sweep_rows(const gn_sun_job *job, size_t *bytes)
{
    gn_cells area = job->study.area;
    size_t band_row = area.columns * job->report.layer_count * sizeof(float);
    size_t kept_row = job->stage_count == 2 ? band_row / job->layers_per_measure : 0;
    size_t room = job->study.memory / 2, rows = room / (band_row + kept_row + 1);
    if (rows >= TILE_ROWS)
        rows = kept_row ? (room - TILE_ROWS * band_row) / kept_row : area.rows;
    rows = gn_size_min(rows ? rows : 1, area.rows);
    *bytes = gn_size_min(rows, TILE_ROWS) * band_row + rows * kept_row;
    return rows;
}

static gn_status run_cells(runner *run)
{
    gn_sun_job *job = run->job;
    gn_study_options options = job->study;
    gn_cells area = options.area;
    size_t bytes, rows = choose_sweep_rows(job, &bytes), last = job->stage_count - 1;
    options.memory = gn_sun_memory_left(options.memory, bytes);
    if (last > 0)
        GN_TRY(GN_RESERVE(job->context, run->before,
                          rows * area.columns * job->report.layer_count / job->layers_per_measure));
    for (size_t row = 0; row < area.rows; row += rows) {
        if (rows < area.rows)
            GN_TRY(gn_progress(job->context, "rows", (double)row / (double)area.rows));
        options.area = run->sweep = (gn_cells){area.column, area.row + row, area.columns,
                                               gn_size_min(rows, area.rows - row)};
        for (size_t stage = 0; stage <= last; stage++) {
            options.wants_timeline = job->options.timeline.take && stage == last;
            GN_TRY(gn_sun_study(job, stage, job->period, &options,
                                &(gn_study_sink){stage < last ? keep_before : take_cells, run}));
        }
    }
    return gn_progress(job->context, "rows", 1);
}

static gn_status run_samples(runner *run)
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
    const gn_study_sink *timeline = &job->options.timeline;
    for (size_t stage = 0; stage < job->stage_count && band.count; stage++)
        GN_TRY(run_stage(job, stage, &options, band.count, run->values,
                         timeline->take && stage + 1 == job->stage_count ? timeline : NULL));
    gn_sun_subtract(job, band.count, run->values);
    GN_TRY(gn_sun_figures_add_samples(&run->figures, &band));
    job->report.values = job->values = run->values;
    run->values = NULL;
    return run->sink->take(run->sink->user, &band);
}

gn_status gn_sun_run_bands(gn_sun_job *job, const gn_sun_sink *sink)
{
    runner run = {.job = job, .sink = sink};
    gn_status status = gn_sun_figures_start(job, &run.figures);
    if (status == GN_OK)
        status = job->target == GN_SUN_ON_CELLS ? run_cells(&run) : run_samples(&run);
    gn_sun_figures_finish(&run.figures);
    gn_release(job->context, run.values);
    gn_release(job->context, run.before);
    return status;
}
