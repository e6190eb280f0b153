/* Runs a sun job, and sums up its figures. A raster's results go out in bands as the study finishes
 * them, each with the loss from what a first run kept. Other receivers make one band. */
#include "jobs/sun/job.h"

#include "base/memory.h"

#include <string.h>

enum {
    LISTED_POINTS = 10000,
    SCALE_KNOTS = 17,
    CHUNK_CELLS = 1 << 18,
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

gn_status gn_sun_study(gn_sun_job *job, size_t stage, const gn_period *period,
                       const gn_study_options *options, const gn_study_sink *sink)
{
    gn_raster_survey *survey = &job->surveys[gn_bounds_is_empty(job->proposed_rasters) ? 0 : stage];
    return gn_study_run_surveyed(job->context, &job->sites[stage]->site, survey, period, options,
                                 sink);
}

static gn_status run_stage(gn_sun_job *job, size_t stage, const gn_study_options *options,
                           size_t count, float *values, const gn_study_sink *timeline)
{
    harvest crop = {.job = job, .stage = stage, .count = count};
    crop.values = values;
    crop.timeline = timeline;
    gn_study_options study = *options;
    study.wants_timeline |= timeline != NULL;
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

/* Sums of weights, and of values times weights. */
typedef struct tally {
    double weight, sum, passing, nonzero;
    float min, max;
} tally;

typedef struct runner {
    gn_sun_job *job;
    tally tallies[2][GN_MAX_SUN_LAYERS]; /* of what is not built over, and of what is */
    double weights[2];
    double cell_areas[SCALE_KNOTS]; /* in square metres, from the first row to the last */
    const gn_sun_sink *sink;
    float *values;   /* of a band */
    gn_cells sweep;  /* the rows that are being studied */
    float *before;   /* of those, for each measure, if there is a proposal */
    float *heights;  /* of a chunk of cells, */
    gn_vec3 *points; /* if a model may close some in */
    bool *is_built;  /* of those, or of all samples */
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
                      double weight, bool is_built)
{
    gn_sun_report *report = &run->job->report;
    size_t most = 0;
    for (size_t layer = 0; layer < report->layer_count; layer++) {
        size_t known = add_values(run->job, band->values + layer * band->count + first, count,
                                  weight, &run->tallies[is_built][layer]);
        most = known > most ? known : most;
    }
    report->counted += most;
    run->weights[is_built] += weight * (double)most;
}

static gn_status count_samples(runner *run, const gn_sun_band *band)
{
    const gn_samples *samples = &run->job->samples;
    GN_TRY(GN_RESERVE(run->job->context, run->is_built, band->count + 1));
    GN_TRY(gn_sun_find_built(run->job, samples->positions, band->count, run->is_built));
    double weight = run->job->target == GN_SUN_ON_GROUND ? samples->spacing * samples->spacing : 1;
    for (size_t start = 0, end = 1; start < band->count; start = end++) {
        while (!samples->facets && end < band->count && run->is_built[end] == run->is_built[start])
            end++;
        count_run(run, band, start, end - start,
                  samples->facets ? samples->facets[start].area : weight, run->is_built[start]);
    }
    return GN_OK;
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
    if (!gn_bounds_is_empty(plot->bounds))
        GN_TRY(gn_plot_drop_enclosed(plot, run->points, count));
    GN_TRY(GN_RESERVE(plot->context, run->is_built, count));
    return gn_sun_find_built(run->job, run->points, count, run->is_built);
}

/* Whether a model or a proposal may cover some of the cells. */
static bool may_be_covered(const gn_sun_job *job, gn_cells cells)
{
    gn_bounds covers =
        gn_bounds_union(job->plots[job->stage_count - 1].bounds, job->proposed_rasters);
    if (gn_bounds_is_empty(covers))
        return false;
    gn_cells under = gn_sun_cells_within(&job->sites[0]->site.grid, covers);
    return under.row < cells.row + cells.rows && cells.row < under.row + under.rows;
}

/* A cell under a building of the model keeps its value of no sun, but is not counted. */
static gn_status count_cells(runner *run, const gn_sun_band *band, gn_cells cells)
{
    bool has_cover = may_be_covered(run->job, cells);
    size_t columns = cells.columns, chunk_rows = CHUNK_CELLS / (columns + 1) + 1;
    for (size_t row = 0; row < cells.rows; row++) {
        double weight = cell_area(run, cells.row + row - run->job->study.area.row);
        if (!has_cover) {
            count_run(run, band, row * columns, columns, weight, false);
            continue;
        }
        if (row % chunk_rows == 0)
            GN_TRY(find_open_cells(run, (gn_cells){cells.column, cells.row + row, columns,
                                                   gn_size_min(chunk_rows, cells.rows - row)}));
        const gn_vec3 *points = run->points + row % chunk_rows * columns;
        const bool *is_built = run->is_built + row % chunk_rows * columns;
        for (size_t start = 0, end = 1; start < columns; start = end++) {
            if (isnan(points[start].z))
                continue;
            while (end < columns && !isnan(points[end].z) && is_built[end] == is_built[start])
                end++;
            count_run(run, band, row * columns + start, end - start, weight, is_built[start]);
        }
    }
    return GN_OK;
}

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
    for (size_t layer = job->stage_count - 1; layer < layers; layer += job->layers_per_measure)
        place_part(part, job->layers[layer].measure, rows, rows.row, run->values + layer * count);
    if (part->cells.column + part->cells.columns < rows.column + rows.columns)
        return GN_OK;

    for (size_t layer = 0; run->before && layer < layers; layer += job->layers_per_measure)
        memcpy(run->values + layer * count,
               kept_before(run, layer) + (rows.row - run->sweep.row) * rows.columns,
               count * sizeof(float));
    gn_sun_subtract(job, count, run->values);
    gn_sun_band band = {(rows.row - job->study.area.row) * rows.columns, count, run->values};
    GN_TRY(count_cells(run, &band, rows));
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
    GN_TRY(measure_cells(run));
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
    GN_TRY(count_samples(run, &band));
    job->report.values = job->values = run->values;
    run->values = NULL;
    return run->sink->take(run->sink->user, &band);
}

static void set_figures(const gn_sun_job *job, tally total, gn_sun_layer *layer)
{
    bool is_judged = layer->measure == job->judged && layer->stage != GN_SUN_LOSS;
    layer->mean = total.sum / total.weight;
    layer->min = total.weight > 0 ? total.min : NAN;
    layer->max = total.weight > 0 ? total.max : NAN;
    layer->passing = is_judged ? total.passing / total.weight : NAN;
    layer->nonzero = total.nonzero / total.weight;
}

static void sum_up(const runner *run)
{
    gn_sun_job *job = run->job;
    for (size_t i = 0; i < job->report.layer_count; i++) {
        tally a = run->tallies[0][i], b = run->tallies[1][i];
        job->unbuilt_layers[i] = job->layers[i];
        set_figures(job, a, &job->unbuilt_layers[i]);
        set_figures(job,
                    (tally){a.weight + b.weight, a.sum + b.sum, a.passing + b.passing,
                            a.nonzero + b.nonzero, fminf(a.min, b.min), fmaxf(a.max, b.max)},
                    &job->layers[i]);
    }
    double whole = run->weights[0] + run->weights[1];
    job->report.area = job->target == GN_SUN_ON_POINTS ? NAN : whole;
    if (run->weights[1] > 0) {
        job->report.built_over = run->weights[1] / whole;
        job->report.unbuilt_layers = job->unbuilt_layers;
    }
}

gn_status gn_sun_run_bands(gn_sun_job *job, const gn_sun_sink *sink)
{
    runner run = {.job = job, .sink = sink};
    for (size_t i = 0; i < job->report.layer_count; i++)
        run.tallies[0][i] = run.tallies[1][i] = (tally){.min = INFINITY, .max = -INFINITY};
    gn_status status = job->target == GN_SUN_ON_CELLS ? run_cells(&run) : run_samples(&run);
    sum_up(&run);
    gn_release(job->context, run.is_built);
    gn_release(job->context, run.values);
    gn_release(job->context, run.before);
    gn_release(job->context, run.heights);
    gn_release(job->context, run.points);
    return status;
}
