/* A plan of a grid. A large one is reduced as its bands arrive: values by their mean, and the rest
 * by the cell in the middle of each pixel. */
#include "jobs/sun/views/views.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SIDE = 1600,
    SHORTEST_SIDE = 400 /* that a lack of memory may force */
};

typedef struct drafter {
    gn_sun_job *job;
    gn_sun_view *view;
    const gn_grid *grid;
    gn_samples spots; /* the receiver that each pixel is sampled at */
    double *tops[2];  /* the height of all that stands there */
    float *row;
} drafter;

static size_t bytes_per_pixel(const gn_sun_job *job)
{
    return sizeof(float) * (job->report.layer_count + 1) +
           job->stage_count * (2 + gn_divide_up(job->frame_count, 8));
}

static void frame(const drafter *draft, gn_cells cells)
{
    gn_sun_job *job = draft->job;
    gn_sun_view *view = draft->view;
    double affordable = sqrt((double)job->study.memory / 8 / (double)bytes_per_pixel(job));
    size_t side = (size_t)fmin(fmax(affordable, SHORTEST_SIDE), LONGEST_SIDE);
    view->cells = cells;
    view->reduction = gn_divide_up(cells.columns > cells.rows ? cells.columns : cells.rows, side);
    view->width = gn_divide_up(cells.columns, view->reduction);
    view->height = gn_divide_up(cells.rows, view->reduction);
    snprintf(view->name, sizeof view->name, "Plan");
    job->study.memory =
        gn_sun_memory_left(job->study.memory, view->width * view->height * bytes_per_pixel(job));

    const gn_grid *grid = draft->grid;
    view->is_flipped = gn_vec3_cross(grid->column_step, grid->row_step).z > 0;
    gn_vec3 right = gn_vec3_scale(grid->column_step, (double)view->reduction);
    gn_vec3 down = gn_vec3_scale(grid->row_step, (double)view->reduction);
    gn_vec3 corner = gn_grid_part(grid, cells).corner;
    if (view->is_flipped) {
        corner = gn_vec3_step(corner, down, (double)view->height);
        down = gn_vec3_scale(down, -1);
    }
    const gn_plot *plot = &job->plots[0];
    gn_vec3 x = gn_plot_to_site(plot, right), y = gn_plot_to_site(plot, down);
    gn_vec3 z = gn_plot_to_site(plot, (gn_vec3){0, 0, 1}), o = gn_plot_to_site(plot, corner);
    gn_transform to_site = {{{x.x, y.x, z.x, o.x}, {x.y, y.y, z.y, o.y}, {x.z, y.z, z.z, o.z}}};
    view->from_site = gn_transform_invert(&to_site);
    view->toward_eye = z;
    view->pixel_width = gn_vec3_length(right) / plot->metre;
    view->pixel_height = gn_vec3_length(down) / plot->metre;
}

/* Sets each pixel's receiver. One that is a hole keeps its place in the plan. */
static gn_status sample(drafter *draft, size_t stage)
{
    const gn_sun_view *view = draft->view;
    const gn_samples *ground = &draft->job->samples;
    const gn_layer *surface = &draft->job->sites[stage]->site.surface;
    gn_cells cells = view->cells;
    bool is_ground = draft->job->target == GN_SUN_ON_GROUND;
    for (size_t y = 0; y < view->height; y++) {
        size_t row = gn_sun_view_cell(view, y, cells.rows);
        gn_cells line = {cells.column, cells.row + row, cells.columns, 1};
        if (!is_ground)
            GN_TRY(surface->read(surface->user, line, draft->row, cells.columns));
        gn_vec3 *spots = draft->spots.positions + gn_sun_view_row(view, row);
        for (size_t x = 0; x < view->width; x++) {
            size_t column = gn_sun_view_cell(view, x, cells.columns);
            if (is_ground) {
                spots[x] = ground->positions[row * cells.columns + column];
                continue;
            }
            spots[x] = gn_grid_centre(draft->grid, cells.column + column, line.row);
            spots[x].z = draft->row[column];
        }
    }
    return GN_OK;
}

/* Trees show in the relief, though the receivers lie under them. */
static gn_status add_canopy(const drafter *draft, size_t stage, double *tops)
{
    const gn_sun_view *view = draft->view;
    const gn_layer *canopy = &draft->job->sites[stage]->site.canopy_top;
    gn_cells cells = view->cells;
    for (size_t y = 0; canopy->read && y < view->height; y++) {
        size_t row = gn_sun_view_cell(view, y, cells.rows);
        gn_cells line = {cells.column, cells.row + row, cells.columns, 1};
        GN_TRY(canopy->read(canopy->user, line, draft->row, cells.columns));
        double *pixels = tops + gn_sun_view_row(view, row);
        for (size_t x = 0; x < view->width; x++)
            pixels[x] = fmax(pixels[x], draft->row[gn_sun_view_cell(view, x, cells.columns)]);
    }
    return GN_OK;
}

/* Steps catch a light from the top left, and darken a little whichever way they face. */
static void shade_relief(const drafter *draft, const double *tops, uint8_t *relief)
{
    const gn_sun_view *view = draft->view;
    double metre = draft->job->plots[0].metre;
    for (size_t y = 0, i = 0; y < view->height; y++)
        for (size_t x = 0; x < view->width; x++, i++) {
            double across = x ? (tops[i] - tops[i - 1]) / (view->pixel_width * metre) : 0;
            double down = y ? (tops[i] - tops[i - view->width]) / (view->pixel_height * metre) : 0;
            double steepness = sqrt(across * across + down * down);
            double shade = (0.2 * steepness - 0.07 * (across + down)) / (1 + steepness);
            if (isnan(shade)) /* at the rim of what there is */
                shade = isnan(tops[i]) ? 0 : 0.12;
            relief[i] = (uint8_t)(255 - 5 * lround(51 * shade));
        }
}

static gn_status draft_stage(drafter *draft, size_t stage)
{
    const gn_plot *plot = &draft->job->plots[stage];
    gn_sun_view *view = draft->view;
    gn_sun_scenery *scenery = &view->stages[stage];
    size_t pixels = draft->spots.count;
    gn_vec3 *spots = draft->spots.positions;
    GN_TRY(GN_RESERVE(plot->context, draft->tops[stage], pixels));
    double *tops = draft->tops[stage];
    GN_TRY(sample(draft, stage));
    GN_TRY(gn_plot_find_tops(plot, spots, pixels, tops));
    for (size_t i = 0; i < pixels; i++)
        tops[i] = fmax(tops[i], gn_plot_to_plan(plot, spots[i]).z);
    bool is_ground = draft->job->target == GN_SUN_ON_GROUND;
    if (!is_ground)
        GN_TRY(add_canopy(draft, stage, tops));

    gn_receivers receivers = gn_samples_as_receivers(&draft->spots);
    GN_TRY(gn_sun_view_film(draft->job, stage, is_ground ? &receivers : NULL, view));
    if (!is_ground && stage == 0 && !gn_bounds_is_empty(plot->bounds))
        GN_TRY(gn_plot_drop_enclosed(plot, GN_STANDING, spots, pixels));
    for (size_t i = 0; i < pixels && stage == 0; i++) {
        double height = gn_plot_to_plan(plot, spots[i]).z;
        gn_sun_cover built = isnan(tops[i]) ? GN_SUN_COVER_NOTHING : GN_SUN_COVER_OTHER;
        scenery->cover[i] = (uint8_t)(isnan(height) ? built : GN_SUN_COVER_RECEIVER);
        view->heights[i] = (float)(isnan(height) ? tops[i] : height);
    }
    double rise = gn_bounds_is_empty(draft->job->proposed_rasters) ? 0.01 : GN_LEAST_RISE;
    for (size_t i = 0; i < pixels && stage == 1; i++) {
        bool is_new = !isnan(tops[i]) && !(tops[i] < draft->tops[0][i] + rise * plot->metre);
        scenery->cover[i] = is_new ? GN_SUN_COVER_PROPOSED : view->stages[0].cover[i];
    }
    shade_relief(draft, tops, scenery->relief);
    return GN_OK;
}

static gn_status draft_plan(drafter *draft)
{
    gn_sun_job *job = draft->job;
    size_t pixels = draft->spots.count = draft->view->width * draft->view->height;
    draft->spots.tolerance = job->samples.tolerance;
    GN_TRY(gn_sun_view_allocate(job, draft->view));
    draft->view->sums = gn_allocate_zeroed(
        job->context, draft->view->width * job->report.layer_count, sizeof *draft->view->sums);
    if (!draft->view->sums)
        return GN_ERROR_MEMORY;
    GN_TRY(GN_RESERVE(job->context, draft->view->heights, pixels));
    GN_TRY(GN_RESERVE(job->context, draft->spots.positions, pixels));
    GN_TRY(GN_RESERVE(job->context, draft->row, draft->view->cells.columns));
    for (size_t stage = 0; stage < job->stage_count; stage++)
        GN_TRY(draft_stage(draft, stage));
    return GN_OK;
}

gn_status gn_sun_view_make_plan(gn_sun_job *job, gn_cells cells, gn_sun_view *view)
{
    bool is_ground = job->target == GN_SUN_ON_GROUND;
    drafter draft = {.job = job,
                     .view = view,
                     .grid = is_ground ? &job->report.grid : &job->sites[0]->site.grid};
    frame(&draft, cells);
    gn_status status = draft_plan(&draft);
    gn_samples_release(job->context, &draft.spots);
    gn_release(job->context, draft.tops[0]);
    gn_release(job->context, draft.tops[1]);
    gn_release(job->context, draft.row);
    return status;
}

static void add_row(const gn_sun_view *view, const float *cells, float (*sums)[2])
{
    for (size_t x = 0, column = 0; x < view->width; x++) {
        size_t end = gn_size_min(column + view->reduction, view->cells.columns);
        for (; column < end; column++) {
            sums[x][0] += isnan(cells[column]) ? 0 : cells[column];
            sums[x][1] += isnan(cells[column]) ? 0 : 1;
        }
    }
}

void gn_sun_views_take(gn_sun_job *job, const gn_sun_band *band)
{
    gn_sun_view *view = &job->views[0];
    if (job->view_count == 0 || view->reduction == 0 || !view->values)
        return;
    size_t columns = view->cells.columns;
    for (size_t layer = 0; layer < job->report.layer_count; layer++)
        for (size_t first = 0; first < band->count; first += columns) {
            size_t row = (band->first + first) / columns;
            float(*sums)[2] = view->sums + layer * view->width;
            add_row(view, band->values + layer * band->count + first, sums);
            if ((row + 1) % view->reduction && row + 1 < view->cells.rows)
                continue;
            float *pixels =
                view->values + layer * view->width * view->height + gn_sun_view_row(view, row);
            for (size_t x = 0; x < view->width; x++)
                pixels[x] = sums[x][0] / sums[x][1];
            memset(sums, 0, view->width * sizeof *sums);
        }
}
