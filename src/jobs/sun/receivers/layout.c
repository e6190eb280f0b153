/* Lays out the receivers of a sun job, and says what it chose. */
#include "jobs/sun/job.h"

enum {
    GROUND_BUDGET = 1000000,
    SURFACE_BUDGET = 500000,
    LONG_PERIOD_SAVING = 4 /* a year takes many more suns than a day */
};

static gn_status lay_cells(gn_sun_job *job)
{
    const gn_grid *whole = &job->sites[0]->site.grid;
    if (!job->plots[0].has_raster)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "no input is a raster, so there are no cells; try --receivers ground");
    if (job->options.spacing > 0 || !isnan(job->options.level))
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "a raster's cells have their own spacing and heights; for a grid of your "
                       "own, add --receivers ground");
    gn_cells cells = gn_grid_cells(whole);
    if (!gn_bounds_is_empty(job->area))
        cells = gn_cells_under(whole, job->area, cells);
    if (job->options.cells.columns)
        cells = job->options.cells;
    if (cells.columns == 0 || cells.rows == 0 || cells.column + cells.columns > whole->columns ||
        cells.row + cells.rows > whole->rows)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "--area lies outside the raster; give it in the raster's own coordinates");
    job->report.cells = job->study.area = cells;
    job->report.grid = gn_grid_part(whole, cells);
    job->report.count = cells.columns * cells.rows;
    return GN_SUN_ASSUME(job, "the receivers are the raster's cells, %g m above its surface",
                         job->options.height);
}

/* A plane reaches as far as the shadows of a sun 27 degrees high. */
static gn_bounds default_area(const gn_sun_job *job)
{
    const gn_plot *plot = &job->plots[0];
    if (job->target == GN_SUN_ON_SURFACES)
        return plot->bounds;
    if (plot->has_raster)
        return job->sites[0]->bounds;
    if (!plot->is_on_plane)
        return plot->bounds;
    gn_bounds box = job->plots[job->stage_count - 1].bounds;
    return gn_bounds_widen(box, 2 * fmax(box.max.z - plot->level, plot->metre));
}

static gn_status lay_ground(gn_sun_job *job, const gn_sampling *sampling)
{
    const gn_plot *plot = &job->plots[0];
    GN_TRY(gn_samples_lay_on_ground(plot, sampling, &job->report.grid, &job->samples));
    if (plot->is_on_plane && isnan(job->options.level))
        GN_TRY(GN_SUN_ASSUME(job,
                             "the model has no ground of its own, so the ground is level at a "
                             "height of %g; --level overrides that",
                             plot->level));
    return GN_SUN_ASSUME(job,
                         "the receivers are a grid of %g m, %g m above the ground and outside "
                         "buildings; --receivers and --spacing choose others",
                         job->samples.spacing, sampling->height);
}

static gn_status lay_surfaces(gn_sun_job *job, const gn_sampling *sampling)
{
    if (job->options.height > 0)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "receivers on roofs and walls lie on them; leave out --height");
    if (!gn_bounds_is_empty(sampling->area))
        GN_TRY(gn_samples_lay_on_surfaces(&job->plots[0], sampling, &job->samples));
    if (job->samples.count == 0)
        return GN_FAIL(job->context, GN_ERROR_FORMAT,
                       "the inputs have no triangles of that kind under the open sky; try "
                       "--receivers %s",
                       job->plots[0].has_raster ? "cells" : "ground");
    return GN_SUN_ASSUME(job,
                         "the receivers are pieces of %g m of the surfaces that are open to the "
                         "sky; a wall is steeper than 70 degrees",
                         job->samples.spacing);
}

gn_status gn_sun_lay_receivers(gn_sun_job *job)
{
    if (job->target == GN_SUN_ON_CELLS)
        return lay_cells(job);
    bool is_ground = job->target == GN_SUN_ON_GROUND;
    size_t budget = is_ground ? GROUND_BUDGET : SURFACE_BUDGET;
    gn_sampling sampling = {.area = gn_bounds_is_empty(job->area) ? default_area(job) : job->area,
                            .spacing = job->options.spacing,
                            .budget =
                                job->period->spans_days ? budget / LONG_PERIOD_SAVING : budget,
                            .height = job->options.height,
                            .kinds = job->face_kinds};
    if (is_ground && gn_bounds_is_empty(sampling.area))
        return GN_FAIL(job->context, GN_ERROR_FORMAT, "the inputs hold nothing to study");
    GN_TRY(is_ground ? lay_ground(job, &sampling) : lay_surfaces(job, &sampling));
    job->report.count = job->samples.count;
    return GN_OK;
}
