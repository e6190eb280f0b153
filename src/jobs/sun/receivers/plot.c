/* Models come with a ground or without, with floors in their buildings or without, and with faces
 * wound either way. So nothing here trusts a mesh: every question is put to rays. */
#include "jobs/sun/receivers/plot.h"

#include "base/memory.h"
#include "device/bundle.h"
#include "jobs/study/crowd.h"

enum {
    BATCH = 16384,
    SKY_DIRECTIONS = 40,
    WALL_DIRECTIONS = 8,
    SURVEY_SIDE = 96
};

#define STOREY 2.0     /* in metres: the least room under a roof */
#define UPRIGHT 0.1    /* the most that a wall's unit normal rises */
#define LEVEL 0.95     /* the least that the normal of paving rises */
#define PAVING 0.5     /* in metres: the most that a road or a terrace lies over the ground */
#define CLEARANCE 0.01 /* in metres */
#define WIDEST_BUILDING 300.0 /* in metres */
#define GOLDEN_ANGLE 2.399963229728653

/* The rays of one batch, each with the point that it is about. */
typedef struct probes {
    size_t count;
    uint32_t owners[BATCH];
    gn_ray rays[BATCH];
    gn_hit hits[BATCH];
} probes;

double gn_plot_round_up(double length)
{
    static const double steps[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    double power = pow(10, floor(log10(length)));
    size_t i = 0;
    while (i + 1 < GN_COUNT(steps) && steps[i] * power < length * (1 - 1e-9))
        i++;
    return steps[i] * power;
}

gn_bounds gn_plot_bounds_to_plan(const gn_plot *plot, gn_bounds box)
{
    if (gn_bounds_is_empty(box))
        return box;
    gn_vec3 corner = gn_plot_to_plan(plot, box.min);
    return gn_bounds_include((gn_bounds){corner, corner}, gn_plot_to_plan(plot, box.max));
}

static double hit_height(const gn_plot *plot, const gn_hit *hit)
{
    return hit->position[plot->is_y_up ? 1 : 2];
}

static gn_status trace(const gn_plot *plot, probes *batch)
{
    return batch->count ? gn_scene_trace(plot->site->scene, batch->rays, batch->count, batch->hits)
                        : GN_OK;
}

/* Sends a ray through the model at each point: up if `rise` is 1, and down if it is -1. */
static gn_status plumb(const gn_plot *plot, const gn_vec3 *points, size_t count, double rise,
                       probes *batch)
{
    gn_bounds box = plot->bounds;
    double start = (rise > 0 ? box.min.z : box.max.z) - rise * plot->metre;
    batch->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!gn_plan_is_within(gn_plot_to_plan(plot, points[i]), box))
            continue;
        batch->owners[batch->count] = i;
        batch->rays[batch->count++] = (gn_ray){gn_plot_with_height(plot, points[i], start),
                                               gn_plot_to_site(plot, (gn_vec3){0, 0, rise})};
    }
    return trace(plot, batch);
}

gn_status gn_plot_find_tops(const gn_plot *plot, const gn_vec3 *points, size_t count, double *tops)
{
    for (size_t i = 0; i < count; i++)
        tops[i] = NAN;
    if (gn_bounds_is_empty(plot->bounds))
        return GN_OK;
    probes *batch = gn_allocate(plot->context, 1, sizeof *batch);
    gn_status status = batch ? GN_OK : GN_ERROR_MEMORY;
    for (size_t first = 0; first < count && status == GN_OK; first += BATCH) {
        status = plumb(plot, points + first, gn_size_min(count - first, BATCH), -1, batch);
        for (size_t i = 0; i < batch->count && status == GN_OK; i++)
            tops[first + batch->owners[i]] = hit_height(plot, &batch->hits[i]);
    }
    gn_release(plot->context, batch);
    return status;
}

/* The lowest surface of a building with no floor is its roof, and under it stand walls on all
 * sides. Under the ground, some ray meets a slope or nothing. */
static gn_status drop_roofs(const gn_plot *plot, gn_vec3 *points, size_t count, probes *batch)
{
    double depth = 0.75 * STOREY * plot->metre;
    batch->count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (gn_plot_to_plan(plot, points[i]).z - depth > plot->bounds.min.z)
            batch->owners[batch->count++] = i;
    for (int turn = 0; turn < WALL_DIRECTIONS; turn++) {
        gn_vec3 along = {cos(turn * GOLDEN_ANGLE + 1), sin(turn * GOLDEN_ANGLE + 1), 0};
        for (size_t i = 0; i < batch->count; i++) {
            gn_vec3 start = gn_plot_to_plan(plot, points[batch->owners[i]]);
            start.z -= depth;
            batch->rays[i] = (gn_ray){gn_plot_to_site(plot, start), gn_plot_to_site(plot, along)};
        }
        GN_TRY(trace(plot, batch));
        size_t kept = 0;
        for (size_t i = 0; i < batch->count; i++) {
            const gn_hit *hit = &batch->hits[i];
            double rise = gn_plot_to_plan(plot, gn_vec3_from_floats(hit->normal)).z;
            bool is_near = hit->distance < 5 * STOREY * plot->metre; /* as a pitched roof is */
            if (hit->mesh != GN_NONE && (fabs(rise) < UPRIGHT || (is_near && rise > -0.9)))
                batch->owners[kept++] = batch->owners[i];
        }
        batch->count = kept;
    }
    for (size_t i = 0; i < batch->count; i++)
        points[batch->owners[i]] = gn_plot_with_height(plot, points[batch->owners[i]], NAN);
    return GN_OK;
}

/* Traces on from `start` metres above each hit: up if `rise` is 1, and down if it is -1. */
static gn_status step(const gn_plot *plot, double start, double rise, probes *batch)
{
    size_t kept = 0;
    gn_vec3 up = gn_plot_to_site(plot, (gn_vec3){0, 0, 1});
    for (size_t i = 0; i < batch->count; i++)
        if (batch->hits[i].mesh != GN_NONE) {
            gn_vec3 origin =
                gn_vec3_step(gn_hit_position(&batch->hits[i]), up, start * plot->metre);
            batch->owners[kept] = batch->owners[i];
            batch->rays[kept++] = (gn_ray){origin, gn_vec3_scale(up, rise)};
        }
    batch->count = kept;
    return trace(plot, batch);
}

/* Moves the points to those of their hits whose normals rise by at least `least_rise`. */
static void settle(const gn_plot *plot, const probes *batch, double least_rise, gn_vec3 *points,
                   float (*normals)[3])
{
    for (size_t i = 0; i < batch->count; i++) {
        const gn_hit *hit = &batch->hits[i];
        gn_vec3 normal = gn_vec3_from_floats(hit->normal);
        double rise = gn_plot_to_plan(plot, normal).z;
        if (hit->mesh == GN_NONE || fabs(rise) < least_rise)
            continue;
        points[batch->owners[i]] = gn_hit_position(hit);
        if (normals)
            gn_vec3_to_floats(gn_vec3_scale(normal, rise < 0 ? -1 : 1), normals[batch->owners[i]]);
    }
}

static gn_status find_lowest(const gn_plot *plot, gn_vec3 *points, size_t count,
                             float (*normals)[3], probes *batch)
{
    GN_TRY(plumb(plot, points, count, 1, batch));
    if (plot->is_slab)
        GN_TRY(step(plot, 0.005, 1, batch));
    for (size_t i = 0; i < count; i++)
        points[i] = gn_plot_with_height(plot, points[i], NAN);
    settle(plot, batch, 0, points, normals);
    GN_TRY(step(plot, PAVING, -1, batch));
    settle(plot, batch, LEVEL, points, normals);
    return plot->is_slab ? GN_OK : drop_roofs(plot, points, count, batch);
}

static gn_status stand_on_raster(const gn_plot *plot, gn_vec3 *points, size_t count)
{
    double *heights = gn_allocate(plot->context, count, sizeof *heights);
    if (!heights)
        return GN_ERROR_MEMORY;
    gn_status status = plot->find_heights(plot->context, plot->site, points, count, heights);
    for (size_t i = 0; i < count && status == GN_OK; i++)
        points[i].z = heights[i];
    gn_release(plot->context, heights);
    return status;
}

gn_status gn_plot_find_ground(const gn_plot *plot, gn_vec3 *points, size_t count,
                              float (*normals)[3])
{
    if (plot->is_on_plane) {
        for (size_t i = 0; i < count; i++)
            points[i] = gn_plot_with_height(plot, points[i], plot->level);
        return GN_OK;
    }
    if (plot->has_raster)
        return stand_on_raster(plot, points, count);
    probes *batch = gn_allocate(plot->context, 1, sizeof *batch);
    gn_status status = batch ? GN_OK : GN_ERROR_MEMORY;
    for (size_t first = 0; first < count && status == GN_OK; first += BATCH)
        status = find_lowest(plot, points + first, gn_size_min(count - first, BATCH),
                             normals ? normals + first : NULL, batch);
    gn_release(plot->context, batch);
    return status;
}

/* A spiral down from the zenith, densest at the top, where narrow yards see their sky. */
static gn_vec3 sky_direction(const gn_plot *plot, int index)
{
    double zenith = GN_PI / 2 * (index + 0.5) / SKY_DIRECTIONS, turn = (index + 1) * GOLDEN_ANGLE;
    return gn_plot_to_site(
        plot, (gn_vec3){sin(zenith) * cos(turn), sin(zenith) * sin(turn), cos(zenith)});
}

static gn_receivers receivers_at(const gn_plot *plot, const gn_vec3 *points, size_t count)
{
    return (gn_receivers){.width = count,
                          .height = 1,
                          .positions_double = (const double *)points,
                          .tolerance = plot->tolerance};
}

static gn_status look(const gn_plot *plot, const gn_receivers *points, gn_vec3 toward, float *seen)
{
    return gn_scene_query_suns(plot->site->scene, points, &toward, &seen, 1);
}

typedef struct skygazer {
    const gn_plot *plot;
    const float (*normals)[3]; /* if NULL, all counts for the front */
    float (*sky)[2];
    float *seen;
} skygazer;

static gn_status gaze(void *user, const gn_crowd *crowd)
{
    skygazer *self = user;
    GN_TRY(GN_RESERVE(self->plot->context, self->seen, crowd->count));
    for (int index = 0; index < SKY_DIRECTIONS; index++) {
        gn_vec3 toward = sky_direction(self->plot, index);
        GN_TRY(look(self->plot, &crowd->points, toward, self->seen));
        for (size_t i = 0; i < crowd->count; i++) {
            if (self->seen[i] < 1)
                continue;
            uint32_t point = crowd->part.numbers[i];
            double facing =
                self->normals ? gn_vec3_dot(gn_vec3_from_floats(self->normals[point]), toward) : 1;
            self->sky[point][facing < 0] += (float)fabs(facing);
        }
    }
    return GN_OK;
}

/* In crowds, the points are sorted once for all directions. */
static gn_status survey_sky(skygazer self, const gn_receivers *points)
{
    if (points->width == 0)
        return GN_OK;
    for (size_t i = 0; i < points->width; i++)
        self.sky[i][0] = self.sky[i][1] = 0;
    gn_site site = {.footing = self.plot->site->footing, .scene = self.plot->site->scene};
    gn_crowd_sink sink = {.take = gaze, .user = &self, .most_receivers = points->width};
    gn_status status = gn_gather_points(self.plot->context, &site, points, &sink);
    gn_release(self.plot->context, self.seen);
    return status;
}

gn_status gn_plot_find_sky(const gn_plot *plot, const gn_vec3 *points, const float (*normals)[3],
                           size_t count, float (*sky)[2])
{
    gn_receivers receivers = receivers_at(plot, points, count);
    return survey_sky((skygazer){plot, normals, sky, NULL}, &receivers);
}

/* The points that may yet be closed in. */
typedef struct covered {
    uint32_t owners[4 * BATCH];
    gn_vec3 points[4 * BATCH];
    float ups[4 * BATCH][3], zenith[4 * BATCH], sky[4 * BATCH][2];
} covered;

/* Only a point with something over it can be. Each is raised clear of any floor that it lies on. */
static gn_status drop_covered(const gn_plot *plot, gn_stance stance, gn_vec3 *points, size_t count,
                              covered *some)
{
    gn_vec3 up = gn_plot_to_site(plot, (gn_vec3){0, 0, 1});
    size_t within = 0, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        gn_vec3 p = gn_plot_to_plan(plot, points[i]);
        if (gn_plan_is_within(p, plot->bounds) && p.z < plot->bounds.max.z) {
            gn_vec3_to_floats(up, some->ups[within]);
            some->owners[within] = i;
            some->points[within++] = gn_vec3_step(points[i], up, CLEARANCE * plot->metre);
        }
    }
    gn_receivers receivers = receivers_at(plot, some->points, within);
    receivers.normals = stance == GN_STANDING ? some->ups[0] : NULL;
    if (within)
        GN_TRY(look(plot, &receivers, up, some->zenith));
    for (size_t i = 0; i < within; i++)
        if (some->zenith[i] < 1) {
            some->owners[kept] = some->owners[i];
            some->points[kept++] = some->points[i];
        }
    receivers.width = kept;
    GN_TRY(survey_sky((skygazer){plot, NULL, some->sky, NULL}, &receivers));
    for (size_t i = 0; i < kept; i++)
        if (some->sky[i][0] == 0)
            points[some->owners[i]] = gn_plot_with_height(plot, some->points[i], NAN);
    return GN_OK;
}

gn_status gn_plot_drop_enclosed(const gn_plot *plot, gn_stance stance, gn_vec3 *points,
                                size_t count)
{
    covered *some = gn_allocate(plot->context, 1, sizeof *some);
    gn_status status = some ? GN_OK : GN_ERROR_MEMORY;
    size_t room = GN_COUNT(some->owners);
    for (size_t first = 0; first < count && status == GN_OK; first += room)
        status = drop_covered(plot, stance, points + first, gn_size_min(count - first, room), some);
    gn_release(plot->context, some);
    return status;
}

/* Shares of what the model covers, for one guess at its ground. */
typedef struct census {
    double open;  /* has a ground that is outdoors */
    double low;   /* has that near the model's bottom */
    double built; /* has something over its ground */
    double depth; /* the mean height of the open ground over the model's bottom */
    double cover; /* the share of its bounds that the model covers */
} census;

static gn_status take_census(const gn_plot *plot, gn_vec3 *points, double *tops, census *found)
{
    size_t count = SURVEY_SIDE * SURVEY_SIDE;
    gn_vec3 cell = gn_vec3_scale(gn_bounds_size(plot->bounds), 1.0 / SURVEY_SIDE);
    gn_grid grid = {.corner = plot->bounds.min, .column_step.x = cell.x, .row_step.y = cell.y};
    for (size_t i = 0; i < count; i++)
        points[i] = gn_plot_to_site(plot, gn_grid_centre(&grid, i % SURVEY_SIDE, i / SURVEY_SIDE));
    GN_TRY(gn_plot_find_tops(plot, points, count, tops));
    GN_TRY(gn_plot_find_ground(plot, points, count, NULL));
    census sums = {0};
    for (size_t i = 0; i < count; i++)
        sums.built += tops[i] > gn_plot_to_plan(plot, points[i]).z + STOREY * plot->metre;
    GN_TRY(gn_plot_drop_enclosed(plot, GN_STANDING, points, count));
    for (size_t i = 0; i < count; i++) {
        double height = gn_plot_to_plan(plot, points[i]).z - plot->bounds.min.z;
        sums.cover += !isnan(tops[i]);
        sums.open += !isnan(height);
        sums.low += height < STOREY * plot->metre;
        sums.depth += isnan(height) ? 0 : height;
    }
    *found = (census){sums.open / sums.cover, sums.low / sums.cover, sums.built / sums.cover,
                      sums.depth / sums.open, sums.cover / (double)count};
    return GN_OK;
}

/* Without a ground, all that lies lowest and outdoors is eaves and balconies: little, and high. A
 * solid ground differs from a building in that it is thin, and bears something or is very wide. */
static gn_status look_for_ground(gn_plot *plot, gn_vec3 *points, double *tops)
{
    census found;
    GN_TRY(take_census(plot, points, tops, &found));
    if (found.open > 0.5 || found.low > 0.05)
        return GN_OK;
    plot->is_slab = true;
    GN_TRY(take_census(plot, points, tops, &found));
    gn_vec3 size = gn_bounds_size(plot->bounds);
    double width = fmin(size.x, size.y);
    plot->is_slab = found.cover > 0.7 && found.open > 0.3 && found.depth < 0.15 * width &&
                    (found.built > 0.01 || width > WIDEST_BUILDING * plot->metre);
    plot->is_on_plane = !plot->is_slab;
    return GN_OK;
}

gn_status gn_plot_survey(const gn_loaded_site *site, gn_height_finder *find_heights, double level,
                         gn_plot *plot)
{
    gn_vec3 up = site->site.footing.up;
    *plot = (gn_plot){.context = site->context,
                      .site = &site->site,
                      .model = site->model,
                      .find_heights = find_heights,
                      .is_y_up = gn_vec3_major_axis(up) == 1,
                      .metre = gn_vec3_length(up),
                      .bounds = gn_bounds_empty(),
                      .has_raster = site->site.surface.read != NULL,
                      .level = level};
    plot->tolerance = sqrt(3) * site->model->precision + 1e-4 * plot->metre;
    if (site->site.scene)
        plot->bounds = gn_plot_bounds_to_plan(plot, gn_scene_bounds(site->site.scene));
    bool is_empty = gn_bounds_is_empty(plot->bounds);
    plot->is_on_plane = !isnan(level) || (is_empty && !plot->has_raster);
    if (isnan(level)) /* what reaches under 0 is a cellar */
        plot->level =
            is_empty || (plot->bounds.min.z < 0 && plot->bounds.max.z > 0) ? 0 : plot->bounds.min.z;
    if (plot->is_on_plane || plot->has_raster)
        return GN_OK;

    gn_vec3 *points = gn_allocate(plot->context, SURVEY_SIDE * SURVEY_SIDE, sizeof *points);
    double *tops = gn_allocate(plot->context, SURVEY_SIDE * SURVEY_SIDE, sizeof *tops);
    gn_status status = points && tops ? look_for_ground(plot, points, tops) : GN_ERROR_MEMORY;
    gn_release(plot->context, points);
    gn_release(plot->context, tops);
    return status;
}
