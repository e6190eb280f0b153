#include "sun/day.h"

#include <stdlib.h>
#include <string.h>

sun_study sun_study_create(gn_context *context, const gn_site *site, const char *when,
                           const gn_receivers *points)
{
    sun_study study = {context, site, .options = gn_study_options_default()};
    gn_period_options times = gn_period_options_default();
    times.when = when;
    times.step = SUN_STEP;
    bench_require(gn_period_create(context, &site->footing.place, &times, &study.period));
    study.options.points = points;
    study.count = points ? points->width * points->height : site->grid.columns * site->grid.rows;
    study.hours = bench_allocate(study.count, sizeof *study.hours);
    return study;
}

void sun_study_free(sun_study *study)
{
    gn_period_destroy(study->period);
    free(study->hours);
    free(study->timeline);
}

static size_t place_of(const sun_study *study, const gn_study_part *part, size_t i)
{
    const gn_cells *cells = &part->cells;
    if (part->numbers)
        return part->numbers[i];
    return (cells->row + i / cells->columns) * study->site->grid.columns + cells->column +
           i % cells->columns;
}

static gn_status take(void *user, const gn_study_part *part)
{
    sun_study *study = user;
    for (size_t i = 0; i < part->count; i++)
        study->hours[place_of(study, part, i)] = part->measures[GN_MEASURE_HOURS][i];
    for (size_t moment = 0; part->timeline && moment < study->period->moment_count; moment++)
        for (size_t i = 0; i < part->count; i++)
            study->timeline[moment * study->count + place_of(study, part, i)] =
                part->timeline[moment * part->count + i];
    return GN_OK;
}

static void run(void *data, size_t index)
{
    (void)index;
    sun_study *study = data;
    bench_require(gn_study_run(study->context, study->site, study->period, &study->options,
                               &(gn_study_sink){take, study}));
}

double sun_study_time(sun_study *study, double seconds)
{
    return bench_time(&(bench_task){NULL, run, study, 1}, seconds);
}

/* False if the sun is down. */
static bool find_sun(const sun_study *study, size_t moment, gn_light *sun)
{
    const gn_footing *footing = &study->site->footing;
    gn_sun_position seen =
        gn_sun_seen_from(study->period->moments[moment].sun, &footing->place, &study->period->air);
    gn_vec3 way = gn_sun_direction(seen, 0, false), toward = gn_vec3_scale(footing->up, way.z);
    toward = gn_vec3_step(gn_vec3_step(toward, footing->east, way.x), footing->north, way.y);
    *sun = gn_light_sun(gn_vec3_normalize(toward), 0);
    return seen.elevation > 0;
}

static double agreement_at(const sun_study *study, size_t moment, const float *visibility)
{
    size_t same = 0, solid = 0;
    for (size_t i = 0; i < study->count; i++) {
        bool is_solid = !isnan(study->hours[i]);
        solid += is_solid;
        same += is_solid && (study->timeline[moment * study->count + i] > 0) == (visibility[i] > 0);
    }
    return (double)same / (double)solid;
}

/* Embree chooses its mode afresh for every few suns. */
#define SUNS_AT_ONCE 4

embree_day embree_day_time(sun_study *study, const bench_scene *triangles,
                           const gn_receivers *receivers, double seconds)
{
    size_t moment_count = study->period->moment_count, moments[SUNS_AT_ONCE] = {0};
    study->timeline = bench_allocate(study->count, moment_count);
    study->options.wants_timeline = true;
    run(study, 0);
    study->options.wants_timeline = false;

    embree_peer *peer = embree_peer_create(study->context, triangles);
    float *visibility = bench_allocate(SUNS_AT_ONCE * study->count, sizeof *visibility);
    workload work = {.scene = triangles, .samples = 1};
    embree_day day = {.worst_agreement = 1};
    for (size_t next = 0; next < moment_count;) {
        for (work.frame_count = 0; next < moment_count && work.frame_count < SUNS_AT_ONCE; next++) {
            moments[work.frame_count] = next;
            work.frames[work.frame_count].receivers = *receivers;
            work.frame_count += find_sun(study, next, &work.frames[work.frame_count].light);
        }
        if (work.frame_count == 0)
            break;
        embree_timing timing = embree_peer_time(peer, &work, seconds / 10, visibility);
        day.tracing += timing.seconds * (double)work.frame_count;
        day.suns += work.frame_count;
        memcpy(day.mode, timing.mode, sizeof day.mode);
        for (size_t i = 0; i < work.frame_count; i++) {
            double share = agreement_at(study, moments[i], visibility + i * study->count);
            day.agreement += share;
            day.worst_agreement = fmin(day.worst_agreement, share);
        }
    }
    day.agreement /= (double)day.suns;

    work = (workload){
        triangles, TREE_BUILT, 1, {{gn_light_sun((gn_vec3){0, 0, 1}, 0), *receivers, NULL}}, 1};
    work.frames->receivers.width = 16;
    work.frames->receivers.height = 1;
    day.building = embree_peer_time(peer, &work, 0, visibility).seconds;
    free(visibility);
    embree_peer_destroy(peer);
    return day;
}
