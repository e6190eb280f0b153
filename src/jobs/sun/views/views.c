/* Chooses the views of a sun job, and finds the sun and shade of their frames. */
#include "jobs/sun/views/views.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

gn_status gn_sun_view_allocate(const gn_sun_job *job, gn_sun_view *view)
{
    size_t pixels = view->width * view->height;
    for (gn_sun_scenery *stage = view->stages; stage < view->stages + job->stage_count; stage++) {
        GN_TRY(GN_RESERVE(job->context, stage->cover, pixels));
        GN_TRY(GN_RESERVE(job->context, stage->relief, pixels));
        stage->frames = gn_allocate_zeroed(job->context, pixels, gn_divide_up(job->frame_count, 8));
        if (!stage->frames)
            return GN_ERROR_MEMORY;
    }
    if (job->target == GN_SUN_ON_POINTS || !job->wants_values)
        return GN_OK;
    return GN_RESERVE(job->context, view->values, pixels * job->report.layer_count);
}

void gn_sun_views_release(gn_sun_job *job)
{
    for (gn_sun_view *view = job->views; view < job->views + job->view_count; view++) {
        for (size_t stage = 0; stage < 2; stage++) {
            gn_release(job->context, view->stages[stage].cover);
            gn_release(job->context, view->stages[stage].relief);
            gn_release(job->context, view->stages[stage].frames);
        }
        gn_release(job->context, view->values);
        gn_release(job->context, view->is_aside);
        gn_release(job->context, view->shown);
        gn_release(job->context, view->sums);
        gn_release(job->context, view->heights);
    }
    job->view_count = 0;
}

typedef struct reel {
    const gn_sun_job *job;
    const gn_sun_view *view;
    uint8_t *frames, *packed;
} reel;

/* Gives each of a part's receivers a byte, with a bit for each frame from `first` on. */
static void pack_frames(const reel *film, const gn_study_part *part, size_t first)
{
    uint8_t *restrict bytes = memset(film->packed, 0, part->count);
    for (size_t bit = 0; bit < 8 && first + bit < film->job->frame_count; bit++) {
        const uint8_t *restrict shares = part->timeline + (first + bit) * part->count;
        uint8_t mask = (uint8_t)(1 << bit);
        for (size_t i = 0, count = part->count; i < count; i++)
            bytes[i] |= shares[i] >= 128 ? mask : 0;
    }
}

/* Each pixel takes the one cell that it is sampled at. */
static void film_cells(const gn_sun_view *view, gn_cells part, const uint8_t *bytes, uint8_t *plane)
{
    size_t left = part.column - view->cells.column, top = part.row - view->cells.row;
    for (size_t row = top; row < top + part.rows; row++) {
        if (gn_sun_view_cell(view, row / view->reduction, view->cells.rows) != row)
            continue;
        uint8_t *pixels = plane + gn_sun_view_row(view, row);
        const uint8_t *cells = bytes + (row - top) * part.columns;
        for (size_t x = left / view->reduction; x < view->width; x++) {
            size_t column = gn_sun_view_cell(view, x, view->cells.columns);
            if (column >= left + part.columns)
                break;
            if (column >= left)
                pixels[x] = cells[column - left];
        }
    }
}

static gn_status film_part(void *user, const gn_study_part *part)
{
    reel *film = user;
    if (part->count == 0)
        return GN_OK;
    GN_TRY(GN_RESERVE(film->job->context, film->packed, part->count));
    for (size_t first = 0; first < film->job->frame_count; first += 8) {
        uint8_t *plane = film->frames + first / 8 * film->view->width * film->view->height;
        pack_frames(film, part, first);
        if (!part->numbers)
            film_cells(film->view, part->cells, film->packed, plane);
        for (size_t i = 0; part->numbers && i < part->count; i++)
            plane[part->numbers[i]] = film->packed[i];
    }
    return GN_OK;
}

gn_status gn_sun_view_film(gn_sun_job *job, size_t stage, const gn_receivers *points,
                           gn_sun_view *view)
{
    if (job->frame_count == 0)
        return GN_OK;
    gn_period period = {.context = job->context,
                        .moments = (gn_moment *)job->frames,
                        .moment_count = job->frame_count,
                        .is_instant = job->period->is_instant,
                        .air = job->period->air};
    gn_study_options options = {.wants_timeline = true,
                                .min_elevation = job->study.min_elevation,
                                .points = points,
                                .area = points ? (gn_cells){0} : view->cells,
                                .height = points ? 0 : job->study.height,
                                .memory = job->study.memory};
    reel film = {job, view, view->stages[stage].frames, NULL};
    if (stage == 1)
        memcpy(film.frames, view->stages[0].frames,
               view->width * view->height * gn_divide_up(job->frame_count, 8));
    gn_status status =
        gn_sun_study(job, stage, &period, &options, &(gn_study_sink){film_part, &film});
    gn_release(job->context, film.packed);
    return status;
}

static gn_bounds sample_bounds(const gn_sun_job *job)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < job->samples.count; i++)
        if (gn_vec3_is_finite(job->samples.positions[i]))
            box = gn_bounds_include(box, job->samples.positions[i]);
    box = gn_plot_bounds_to_plan(&job->plots[0], box);
    if (gn_bounds_is_empty(box) || job->target == GN_SUN_ON_CELLS)
        return gn_plot_bounds_to_plan(&job->plots[0], job->sites[job->stage_count - 1]->bounds);
    if (job->target != GN_SUN_ON_POINTS)
        return box;

    /* Points are shown with what stands around them. */
    gn_vec3 size = gn_bounds_size(box), site = gn_bounds_size(job->plots[0].bounds);
    double cell = gn_vec3_length(job->sites[0]->site.grid.column_step);
    double near = job->plots[0].has_raster
                      ? 60 * cell
                      : fmin(60 * job->plots[0].metre, fmax(site.x, site.y) / 2);
    return gn_bounds_widen(box, fmax(fmax(size.x, size.y) / 4, fmax(near, job->plots[0].metre)));
}

/* What a proposal shades for most of the day, as far as the receivers reach. */
static gn_bounds close_in(gn_bounds whole, gn_bounds proposal)
{
    gn_bounds near = gn_bounds_widen(proposal, 2.5 * gn_bounds_size(proposal).z);
    gn_bounds shared = {gn_bounds_nearest_point(whole, near.min),
                        gn_bounds_nearest_point(whole, near.max)};
    return gn_bounds_union(shared, proposal);
}

static gn_status add_plan(gn_sun_job *job, gn_bounds focus)
{
    gn_sun_view *view = &job->views[job->view_count++];
    if (job->target == GN_SUN_ON_CELLS)
        return gn_sun_view_make_plan(job, job->study.area, view);
    const gn_grid *grid = &job->report.grid;
    if (job->target == GN_SUN_ON_GROUND)
        return gn_sun_view_make_plan(job, gn_grid_cells(grid), view);
    if (job->target == GN_SUN_ON_SURFACES || !job->plots[0].has_raster)
        return gn_sun_view_trace(job, focus, NAN, view);
    grid = &job->sites[0]->site.grid;
    gn_cells cells = gn_cells_under(grid, focus, gn_grid_cells(grid));
    return gn_sun_view_make_plan(job, cells.columns ? cells : gn_grid_cells(grid), view);
}

gn_status gn_sun_views_make(gn_sun_job *job)
{
    bool is_on_surfaces = job->target == GN_SUN_ON_SURFACES;
    bool is_model = is_on_surfaces || !job->plots[0].has_raster;
    if (!job->wants_view && !job->wants_plan)
        return GN_OK;
    if (job->wants_frames)
        GN_TRY(gn_sun_choose_frames(job));

    /* The sunny side is toward the equator. */
    bool is_south = job->period->place.latitude < 0;
    double morning = is_south ? 45 : 135, evening = is_south ? 315 : 225;
    if (is_on_surfaces && !job->options.view)
        job->bearing = morning;
    bool is_oblique = !isnan(job->bearing) && job->wants_view;

    gn_bounds proposal = job->proposed_models,
              focus = gn_bounds_union(sample_bounds(job), proposal);
    if (!is_oblique || job->wants_plan || job->wants_all_views)
        GN_TRY(add_plan(job, focus));
    if (!gn_bounds_is_empty(proposal) && job->target != GN_SUN_ON_POINTS)
        focus = close_in(focus, proposal);
    job->first_view = is_oblique ? job->view_count : 0;
    double bearing = is_oblique ? job->bearing : morning;
    if (is_oblique || (is_model && job->wants_all_views))
        GN_TRY(gn_sun_view_trace(job, focus, bearing, &job->views[job->view_count++]));
    if (is_on_surfaces && job->wants_all_views)
        GN_TRY(gn_sun_view_trace(job, focus, bearing == evening ? morning : evening,
                                 &job->views[job->view_count++]));
    return GN_OK;
}
