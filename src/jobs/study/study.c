/* Runs a sun study: each crowd of receivers looks toward every sun, and then over the sky. */
#include "base/memory.h"
#include "jobs/study/tally.h"

#include <gnomon/heights.h>

#define SKY_DIRECTIONS 987 /* and the Fibonacci number before it: */
#define SKY_STRIDE 610
#define SKY_RINGS 4
#define BYTES_TO_GATHER 48 /* for each receiver: its position, normal and the like */

static const gn_measure_info measures[GN_MEASURE_COUNT] = {
    {"visibility", "", "the share of the sun that is seen: 1 in sun and 0 in shade"},
    {"hours", "h", "hours of direct sun"},
    {"longest", "h", "the longest unbroken spell of sun"},
    {"first", "h", "the time of day of the first sun"},
    {"last", "h", "the time of day of the last sun"},
    {"sky-view", "", "the sky view factor: 1 on open, level ground"},
    {"irradiation", "kWh/m2", "the energy from the sun and the sky"},
};

const gn_measure_info *gn_measure_describe(gn_measure measure)
{
    return (size_t)measure < GN_MEASURE_COUNT ? &measures[measure] : NULL;
}

gn_study_options gn_study_options_default(void)
{
    return (gn_study_options){.memory = (size_t)1 << 30};
}

static gn_status check_cells(gn_context *context, const char *name, gn_cells cells,
                             const gn_grid *grid)
{
    cells = gn_cells_or_all(cells, grid);
    if (cells.column >= grid->columns || cells.columns - 1 >= grid->columns - cells.column ||
        cells.row >= grid->rows || cells.rows - 1 >= grid->rows - cells.row)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s is empty, or not within the %zu x %zu cells",
                       name, grid->columns, grid->rows);
    return GN_OK;
}

static gn_status check_site(gn_context *context, const gn_site *site)
{
    const gn_grid *grid = &site->grid;
    if (!site->surface.read && !site->canopy_top.read)
        return GN_OK;
    if (grid->columns > GN_MAX_HEIGHTS_ACROSS || grid->rows > GN_MAX_HEIGHTS_ACROSS)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "the grid has %zu x %zu cells; the limit is %u a side", grid->columns,
                       grid->rows, GN_MAX_HEIGHTS_ACROSS);
    if (!isnormal(gn_vec3_cross(grid->column_step, grid->row_step).z) || !(site->footing.up.z > 0))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the grid's cells have no area, or z is not up");
    if (site->canopy_top.read && (!site->canopy_bottom.read || !(site->canopy_transmittance >= 0) ||
                                  site->canopy_transmittance > 1))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a canopy needs a bottom, and a transmittance from 0 to 1");
    return check_cells(context, "what is known of the site", site->known, grid);
}

static gn_status check_measures(gn_context *context, const gn_period *period, uint32_t chosen)
{
    if (chosen >> GN_MEASURE_COUNT)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a measure is of no known kind");
    uint32_t timed = chosen & ~(1u << GN_MEASURE_VISIBILITY | 1u << GN_MEASURE_SKY_VIEW);
    if (period->is_instant && timed)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the measure '%s' needs a period, not an instant",
                       measures[gn_bits_first(timed)].name);
    if (chosen >> GN_MEASURE_IRRADIATION & 1 && !period->has_weather)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the measure 'irradiation' needs weather");
    return GN_OK;
}

/* Checks all but the points, and fills in the defaults. */
static gn_status settle(gn_context *context, const gn_site *site, const gn_period *period,
                        const gn_study_options *given, gn_study_options *options)
{
    if (!context || !site || !period)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a study needs a site and a period");
    *options = given ? *given : gn_study_options_default();
    if (!options->measures)
        options->measures = 1u << (period->is_instant ? GN_MEASURE_VISIBILITY : GN_MEASURE_HOURS);
    if (!options->memory)
        options->memory = gn_study_options_default().memory;
    GN_TRY(check_measures(context, period, options->measures));
    GN_TRY(check_site(context, site));
    if (!(options->min_elevation >= 0 && options->min_elevation <= 90))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the least elevation must be from 0 to 90 degrees");
    if (!(options->min_spell >= 0) || !(options->height >= 0 && options->height < GN_EARTH_RADIUS))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the least spell and the height must be 0 or more");
    if (options->memory < GN_LEAST_STUDY_MEMORY)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a study needs at least 1 MB of memory");
    if (options->points)
        return GN_OK;
    if (!site->surface.read)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a site with no surface raster needs points");
    return check_cells(context, "the area", options->area, &site->grid);
}

typedef struct study {
    gn_context *context;
    const gn_site *site;
    gn_study_options options;
    gn_schedule schedule;
    gn_vec3 sky[SKY_DIRECTIONS];
    gn_parcels parcels;
    gn_light_finder finder;
    gn_tally tally;
    const gn_study_sink *sink;
    double receivers, receivers_done;

    const gn_bounds *addition; /* see gn_study_history */
    gn_vec3 *towards;          /* all the directions that count, in the site's coordinates, */
    size_t toward_count;
    gn_vec3 towards_from; /* from the region with this centre */
} study;

/* False if the sun is too low to count. */
static bool find_sun(const study *self, const gn_region *region, size_t index, gn_vec3 *direction)
{
    gn_sun_position seen = gn_sun_seen_from(self->schedule.suns[index].position,
                                            &region->footing.place, &self->tally.period->air);
    *direction = gn_sun_direction(seen, 0, false);
    return seen.elevation > 0 && seen.elevation >= self->options.min_elevation;
}

/* A Fibonacci lattice, in which each direction has the same solid angle. It is listed ring by ring
 * round the horizon, since neighbours are traced together. */
static void spread_over_sky(gn_vec3 directions[SKY_DIRECTIONS])
{
    for (int ring = 0; ring < SKY_RINGS; ring++)
        for (int i = 0; i < SKY_DIRECTIONS; i++) {
            double up = (i * SKY_STRIDE % SKY_DIRECTIONS + 0.5) / SKY_DIRECTIONS;
            double azimuth = 2 * GN_PI * (i + 0.5) / SKY_DIRECTIONS, level = sqrt(1 - up * up);
            if ((int)(up * SKY_RINGS) == ring)
                *directions++ = (gn_vec3){level * sin(azimuth), level * cos(azimuth), up};
        }
}

static size_t count_suns(const study *self)
{
    return gn_tally_needs_suns(&self->tally) ? self->schedule.sun_count : 0;
}

static size_t count_sky(const study *self)
{
    return gn_tally_needs_sky(&self->tally) ? SKY_DIRECTIONS : 0;
}

/* The directions are the suns, and then those of the sky. False for one that does not count. */
static bool find_direction(const study *self, const gn_region *region, size_t index,
                           gn_vec3 *direction)
{
    if (index < count_suns(self))
        return find_sun(self, region, index, direction);
    *direction = self->sky[index - count_suns(self)];
    return true;
}

static void list_towards(study *self, const gn_region *region)
{
    gn_transform axes = gn_footing_axes(&region->footing);
    self->towards_from = region->centre;
    self->toward_count = 0;
    gn_vec3 direction;
    for (size_t i = 0; i < count_suns(self) + count_sky(self); i++)
        if (find_direction(self, region, i, &direction))
            self->towards[self->toward_count++] = gn_transform_vector(&axes, direction);
}

/* Whether some receiver in a box may lie on what was added, or in its shade. */
static bool may_change(void *user, const gn_region *region, gn_bounds box)
{
    study *self = user;
    if (gn_vec3_length(gn_vec3_sub(self->towards_from, region->centre)) != 0)
        list_towards(self, region);
    bool is_reached = gn_can_shade(box, *self->addition, (gn_vec3){0}, 0);
    for (size_t i = 0; i < self->toward_count && !is_reached; i++)
        is_reached = gn_can_shade(box, *self->addition, self->towards[i], INFINITY);
    return is_reached;
}

static gn_status look(study *self, const gn_crowd *crowd, size_t directions_done)
{
    double share = (double)directions_done / (double)(count_suns(self) + count_sky(self));
    GN_TRY(gn_progress(self->context, "sun",
                       (self->receivers_done + share * (double)crowd->count) / self->receivers));
    return gn_find_light(&self->finder, crowd);
}

static gn_status study_crowd(void *user, const gn_crowd *crowd)
{
    study *self = user;
    gn_light_finder *finder = &self->finder;
    gn_tally *tally = &self->tally;
    if (self->addition && !self->options.points &&
        !may_change(self, &crowd->region, crowd->bounds)) {
        self->receivers_done += (double)crowd->count;
        return self->sink->take(self->sink->user, &crowd->part);
    }
    GN_TRY(gn_tally_start(tally, crowd));
    for (size_t first = 0, end = 0; first < count_suns(self); first = end) {
        for (finder->count = 0; end < count_suns(self) && finder->count < GN_GLANCES; end++) {
            tally->is_up[end] =
                find_sun(self, &crowd->region, end, &finder->glances[finder->count].direction);
            finder->count += tally->is_up[end];
        }
        GN_TRY(look(self, crowd, first));
        GN_TRY(gn_tally_add_suns(tally, finder, first, end));
    }
    for (size_t first = 0; first < count_sky(self); first += finder->count) {
        finder->count = gn_size_min(GN_GLANCES, SKY_DIRECTIONS - first);
        for (size_t i = 0; i < finder->count; i++)
            finder->glances[i].direction = self->sky[first + i];
        GN_TRY(look(self, crowd, count_suns(self) + first));
        GN_TRY(gn_tally_add_sky(tally, finder));
    }
    self->receivers_done += (double)crowd->count;
    gn_study_part part = gn_tally_finish(tally);
    return self->sink->take(self->sink->user, &part);
}

/* Release the study whether or not this succeeds. */
static gn_status prepare(study *self, const gn_period *period, const gn_study_options *options)
{
    self->parcels.context = self->context;
    self->finder.parcels = &self->parcels;
    GN_TRY(settle(self->context, self->site, period, options, &self->options));
    self->tally = gn_tally_create(self->context, period, &self->options, &self->schedule);
    if (gn_tally_needs_sky(&self->tally))
        spread_over_sky(self->sky);
    return gn_schedule_plan(self->context, period, &self->schedule);
}

static void release(study *self)
{
    gn_release(self->context, self->towards);
    gn_tally_release(&self->tally);
    gn_light_finder_release(&self->finder);
    gn_parcels_release(&self->parcels);
    gn_schedule_release(self->context, &self->schedule);
}

/* A crowd may take a quarter of the memory, and as much again while its arrays grow. */
static gn_status run(study *self, gn_raster_survey *survey)
{
    const gn_study_options *options = &self->options;
    const gn_receivers *points = options->points;
    if (!self->sink || !self->sink->take)
        return GN_FAIL(self->context, GN_ERROR_ARGUMENT, "a study needs a sink for its results");
    GN_TRY(
        gn_parcels_survey(self->context, self->site, options->memory / 2, survey, &self->parcels));

    bool is_swept = !points && gn_relief_can_sweep(self->context);
    size_t cost =
        BYTES_TO_GATHER + gn_tally_cost(&self->tally) + gn_light_finder_cost(self->site, is_swept);
    gn_crowd_sink sink = {study_crowd, self, options->memory / 4 / cost + 1,
                          gn_tally_needs_sky(&self->tally), self->addition ? may_change : NULL};
    if (self->addition)
        GN_TRY(GN_RESERVE(self->context, self->towards, count_suns(self) + count_sky(self) + 1));
    gn_cells area = gn_cells_or_all(options->area, &self->site->grid);
    self->receivers = (double)(points ? points->width * points->height : area.columns * area.rows);
    GN_TRY(points ? gn_gather_points(self->context, self->site, points, &sink)
                  : gn_gather_cells(self->context, self->site, options, &sink));
    return gn_progress(self->context, "sun", 1);
}

gn_status gn_study_rerun(gn_context *context, const gn_site *site, const gn_study_history *history,
                         const gn_period *period, const gn_study_options *options,
                         const gn_study_sink *sink)
{
    study self = {.context = context,
                  .site = site,
                  .sink = sink,
                  .addition = history->addition,
                  .towards_from.x = NAN};
    gn_status status = prepare(&self, period, options);
    if (status == GN_OK)
        status = run(&self, history->survey);
    release(&self);
    return status;
}

gn_status gn_study_run(gn_context *context, const gn_site *site, const gn_period *period,
                       const gn_study_options *options, const gn_study_sink *sink)
{
    gn_raster_survey survey = {0};
    gn_status status =
        gn_study_rerun(context, site, &(gn_study_history){&survey, NULL}, period, options, sink);
    gn_release(context, survey.highest);
    return status;
}

typedef struct halo {
    const study *of;
    double relief;
    gn_bounds box;
} halo;

static gn_status widen_halo(void *user, gn_cells tile, const gn_region *region)
{
    halo *self = user;
    const study *of = self->of;
    gn_bounds starts = gn_cells_box(tile, 0, 0);
    self->box = gn_bounds_union(self->box, starts);
    for (size_t i = 0; i < count_suns(of) + count_sky(of); i++) {
        gn_vec3 direction;
        if (!find_direction(of, region, i, &direction))
            continue;
        gn_vec3 toward = gn_grid_direction(&of->site->grid, &region->footing, direction);
        self->box = gn_bounds_union(
            self->box, gn_bounds_move(starts, toward,
                                      gn_footing_reach(&region->footing, toward.z, self->relief)));
    }
    return GN_OK;
}

gn_status gn_study_halo(gn_context *context, const gn_site *site, const gn_period *period,
                        const gn_study_options *options, double relief, gn_cells *cells)
{
    study self = {.context = context, .site = site};
    halo found = {&self, relief, gn_bounds_empty()};
    gn_status status = prepare(&self, period, options);
    if (status == GN_OK && (self.options.points || !cells || !(relief >= 0)))
        status =
            GN_FAIL(context, GN_ERROR_ARGUMENT, "a halo needs cells, and a relief of 0 or more");
    if (status == GN_OK)
        status = gn_visit_tiles(context, site, gn_cells_or_all(self.options.area, &site->grid),
                                SIZE_MAX, widen_halo, &found);
    if (status == GN_OK) /* the edges that a ray crosses end a little way from it */
        *cells = gn_cells_in_box(gn_bounds_widen(found.box, 3), gn_grid_cells(&site->grid));
    release(&self);
    return status;
}
