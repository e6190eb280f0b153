/* The receivers that a proposal builds over. They lose all their sun, or on a raster move up onto
 * the new roof, and either would hide what happens to the neighbours. */
#include "jobs/sun/job.h"

#include "base/memory.h"

#include <string.h>

/* The receivers that lie in the plan of the proposal. */
typedef struct suspects {
    size_t count;
    size_t *numbers;
    gn_vec3 *points[2]; /* a copy for each stage */
    double *heights[2];
} suspects;

static gn_status gather(const gn_sun_job *job, const gn_vec3 *points, size_t count, suspects *some)
{
    gn_bounds box = gn_bounds_union(job->proposed_models, job->proposed_rasters);
    for (size_t i = 0; i < count; i++) {
        gn_vec3 p = gn_plot_to_plan(&job->plots[0], points[i]);
        if (!gn_plan_is_within(p, box) || isnan(p.z))
            continue;
        GN_TRY(GN_RESERVE(job->context, some->numbers, some->count + 1));
        some->numbers[some->count++] = i;
    }
    return GN_OK;
}

static gn_status inspect(const gn_sun_job *job, const gn_vec3 *points, size_t stage, suspects *some)
{
    const gn_plot *plot = &job->plots[stage];
    GN_TRY(GN_RESERVE(job->context, some->points[stage], some->count));
    for (size_t i = 0; i < some->count; i++)
        some->points[stage][i] = points[some->numbers[i]];
    if (plot->has_raster && !gn_bounds_is_empty(job->proposed_rasters)) {
        GN_TRY(GN_RESERVE(job->context, some->heights[stage], some->count));
        GN_TRY(plot->find_heights(job->context, plot->site, some->points[stage], some->count,
                                  some->heights[stage]));
    }
    if (gn_bounds_is_empty(plot->bounds))
        return GN_OK;
    return gn_plot_drop_enclosed(plot, GN_PERHAPS_ON_WALLS, some->points[stage], some->count);
}

static bool is_newly_covered(const gn_sun_job *job, const suspects *some, size_t i, double z)
{
    if (gn_vec3_is_finite(some->points[0][i]) && !gn_vec3_is_finite(some->points[1][i]))
        return true;
    return some->heights[0] && some->heights[1] && some->heights[1][i] > z &&
           some->heights[1][i] > some->heights[0][i] + GN_LEAST_RISE * job->plots[0].metre;
}

gn_status gn_sun_find_built(const gn_sun_job *job, const gn_vec3 *points, size_t count,
                            bool *is_built)
{
    memset(is_built, 0, count * sizeof *is_built);
    suspects some = {0};
    gn_status status = job->stage_count == 2 ? gather(job, points, count, &some) : GN_OK;
    for (size_t stage = 0; status == GN_OK && some.count && stage < 2; stage++)
        status = inspect(job, points, stage, &some);
    for (size_t i = 0; status == GN_OK && i < some.count; i++)
        is_built[some.numbers[i]] = is_newly_covered(job, &some, i, points[some.numbers[i]].z);
    gn_release(job->context, some.numbers);
    for (size_t stage = 0; stage < 2; stage++) {
        gn_release(job->context, some.points[stage]);
        gn_release(job->context, some.heights[stage]);
    }
    return status;
}
