/* A receiver weighs its area on the ground, or 1 if it is a point. Those that a proposal builds
 * over are summed apart, so that the report can also tell of the neighbours alone. */
#include "jobs/sun/figures.h"

#include "base/memory.h"
#include "jobs/study/region.h"

enum {
    CHUNK_CELLS = 1 << 18
};

/* Adds receivers that weigh alike, and gives how many of them have a value. */
static size_t add_values(const gn_sun_job *job, const float *values, size_t count, double weight,
                         gn_sun_sums *total)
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
    *total = (gn_sun_sums){total->weight + weight * (double)known,
                           total->sum + weight * sum,
                           total->passing + weight * (double)passing,
                           total->nonzero + weight * (double)nonzero,
                           min,
                           max};
    return known;
}

static void count_run(gn_sun_figures *figures, const gn_sun_band *band, size_t first, size_t count,
                      double weight, bool is_built)
{
    gn_sun_report *report = &figures->job->report;
    size_t most = 0;
    for (size_t layer = 0; layer < report->layer_count; layer++) {
        size_t known = add_values(figures->job, band->values + layer * band->count + first, count,
                                  weight, &figures->sums[is_built][layer]);
        most = known > most ? known : most;
    }
    report->counted += most;
    figures->weights[is_built] += weight * (double)most;
}

gn_status gn_sun_figures_add_samples(gn_sun_figures *figures, const gn_sun_band *band)
{
    const gn_samples *samples = &figures->job->samples;
    GN_TRY(GN_RESERVE(figures->job->context, figures->is_built, band->count + 1));
    GN_TRY(gn_sun_find_built(figures->job, samples->positions, band->count, figures->is_built));
    double weight =
        figures->job->target == GN_SUN_ON_GROUND ? samples->spacing * samples->spacing : 1;
    for (size_t start = 0, end = 1; start < band->count; start = end++) {
        while (!samples->facets && end < band->count &&
               figures->is_built[end] == figures->is_built[start])
            end++;
        count_run(figures, band, start, end - start,
                  samples->facets ? samples->facets[start].area : weight, figures->is_built[start]);
    }
    return GN_OK;
}

/* On a map in degrees or in Web Mercator, cells shrink toward the pole. */
static gn_status measure_cells(gn_sun_figures *figures)
{
    const gn_sun_job *job = figures->job;
    const gn_grid *grid = &job->report.grid;
    gn_region knots[GN_SCALE_KNOTS];
    for (size_t i = 0; i < GN_SCALE_KNOTS; i++)
        knots[i].centre =
            gn_grid_centre(grid, grid->columns / 2, i * (grid->rows - 1) / (GN_SCALE_KNOTS - 1));
    GN_TRY(gn_regions_locate(job->context, &job->sites[0]->site, knots, GN_SCALE_KNOTS));
    for (size_t i = 0; i < GN_SCALE_KNOTS; i++)
        figures->cell_areas[i] =
            fabs(gn_vec3_cross(grid->column_step, grid->row_step).z /
                 gn_vec3_cross(knots[i].footing.east, knots[i].footing.north).z);
    return GN_OK;
}

static double cell_area(const gn_sun_figures *figures, size_t row)
{
    double along =
        ((double)row + 0.5) / (double)figures->job->report.grid.rows * (GN_SCALE_KNOTS - 1);
    size_t knot = (size_t)along;
    const double *areas = figures->cell_areas + knot;
    return areas[0] + (along - (double)knot) * (areas[1] - areas[0]);
}

static gn_status find_open_cells(gn_sun_figures *figures, gn_cells cells)
{
    const gn_plot *plot = &figures->job->plots[0];
    size_t count = cells.columns * cells.rows;
    GN_TRY(GN_RESERVE(plot->context, figures->heights, count));
    GN_TRY(GN_RESERVE(plot->context, figures->points, count));
    const gn_layer *surface = &plot->site->surface;
    GN_TRY(surface->read(surface->user, cells, figures->heights, cells.columns));
    for (size_t i = 0; i < count; i++) {
        figures->points[i] = gn_grid_centre(&plot->site->grid, cells.column + i % cells.columns,
                                            cells.row + i / cells.columns);
        figures->points[i].z = figures->heights[i] + figures->job->options.height * plot->metre;
    }
    if (!gn_bounds_is_empty(plot->bounds))
        GN_TRY(gn_plot_drop_enclosed(plot, GN_STANDING, figures->points, count));
    GN_TRY(GN_RESERVE(plot->context, figures->is_built, count));
    return gn_sun_find_built(figures->job, figures->points, count, figures->is_built);
}

/* Whether a model or a proposal may cover some of the cells. */
static bool may_be_covered(const gn_sun_job *job, gn_cells cells)
{
    gn_bounds covers =
        gn_bounds_union(job->plots[job->stage_count - 1].bounds, job->proposed_rasters);
    return gn_cells_under(&job->sites[0]->site.grid, covers, cells).columns > 0;
}

/* A cell under a building of the model keeps its value of no sun, but is not counted. */
gn_status gn_sun_figures_add_cells(gn_sun_figures *figures, const gn_sun_band *band, gn_cells cells)
{
    bool has_cover = may_be_covered(figures->job, cells);
    size_t columns = cells.columns, chunk_rows = CHUNK_CELLS / (columns + 1) + 1;
    for (size_t row = 0; row < cells.rows; row++) {
        double weight = cell_area(figures, cells.row + row - figures->job->study.area.row);
        if (!has_cover) {
            count_run(figures, band, row * columns, columns, weight, false);
            continue;
        }
        if (row % chunk_rows == 0)
            GN_TRY(find_open_cells(figures, (gn_cells){cells.column, cells.row + row, columns,
                                                       gn_size_min(chunk_rows, cells.rows - row)}));
        const gn_vec3 *points = figures->points + row % chunk_rows * columns;
        const bool *is_built = figures->is_built + row % chunk_rows * columns;
        for (size_t start = 0, end = 1; start < columns; start = end++) {
            if (isnan(points[start].z))
                continue;
            while (end < columns && !isnan(points[end].z) && is_built[end] == is_built[start])
                end++;
            count_run(figures, band, row * columns + start, end - start, weight, is_built[start]);
        }
    }
    return GN_OK;
}

static void set_figures(const gn_sun_job *job, gn_sun_sums total, gn_sun_layer *layer)
{
    layer->mean = total.sum / total.weight;
    layer->min = total.weight > 0 ? total.min : NAN;
    layer->max = total.weight > 0 ? total.max : NAN;
    layer->passing = gn_sun_is_judged(job, layer) ? total.passing / total.weight : NAN;
    layer->nonzero = total.nonzero / total.weight;
}

static void sum_up(const gn_sun_figures *figures)
{
    gn_sun_job *job = figures->job;
    for (size_t i = 0; i < job->report.layer_count; i++) {
        gn_sun_sums a = figures->sums[0][i], b = figures->sums[1][i];
        job->unbuilt_layers[i] = job->layers[i];
        set_figures(job, a, &job->unbuilt_layers[i]);
        set_figures(job,
                    (gn_sun_sums){a.weight + b.weight, a.sum + b.sum, a.passing + b.passing,
                                  a.nonzero + b.nonzero, fminf(a.min, b.min), fmaxf(a.max, b.max)},
                    &job->layers[i]);
    }
    double whole = figures->weights[0] + figures->weights[1];
    job->report.area = job->target == GN_SUN_ON_POINTS ? NAN : whole;
    if (figures->weights[1] > 0) {
        job->report.built_over = figures->weights[1] / whole;
        job->report.unbuilt_layers = job->unbuilt_layers;
    }
}

gn_status gn_sun_figures_start(gn_sun_job *job, gn_sun_figures *figures)
{
    *figures = (gn_sun_figures){.job = job};
    for (size_t i = 0; i < job->report.layer_count; i++)
        figures->sums[0][i] = figures->sums[1][i] =
            (gn_sun_sums){.min = INFINITY, .max = -INFINITY};
    return job->target == GN_SUN_ON_CELLS ? measure_cells(figures) : GN_OK;
}

void gn_sun_figures_finish(gn_sun_figures *figures)
{
    sum_up(figures);
    gn_release(figures->job->context, figures->is_built);
    gn_release(figures->job->context, figures->heights);
    gn_release(figures->job->context, figures->points);
}
