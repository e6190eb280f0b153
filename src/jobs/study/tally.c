/* Each thread takes a span of receivers through a whole batch, so its sums stay in the cache. */
#include "jobs/study/tally.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

#define BIT(sum) (1u << (sum))
#define SPELL_MEASURES (BIT(GN_MEASURE_LONGEST) | BIT(GN_MEASURE_FIRST) | BIT(GN_MEASURE_LAST))
#define SUNNY 128        /* of 255 */
#define SPELL_SLACK 0.05 /* seconds, for the rounding of sums */
#define HOUR 3600.0f

gn_tally gn_tally_create(gn_context *context, const gn_period *period,
                         const gn_study_options *options, const gn_schedule *schedule)
{
    uint32_t kept = options->measures | BIT(GN_SUM_SUNLIT);
    bool counts_spells =
        (kept & SPELL_MEASURES) || (options->min_spell > 0 && (kept & BIT(GN_MEASURE_HOURS)));
    if (counts_spells)
        kept |= SPELL_MEASURES | BIT(GN_MEASURE_HOURS) | BIT(GN_SUM_SPELL);
    if (kept & (BIT(GN_MEASURE_SKY_VIEW) | BIT(GN_MEASURE_IRRADIATION)))
        kept |= BIT(GN_MEASURE_SKY_VIEW) | BIT(GN_SUM_OPEN_SKY);
    return (gn_tally){context, period, options, schedule, counts_spells, .kept = kept};
}

void gn_tally_release(gn_tally *tally)
{
    for (int sum = 0; sum < GN_SUM_COUNT; sum++)
        gn_release(tally->context, tally->sums[sum]);
    gn_release(tally->context, tally->slots);
    gn_release(tally->context, tally->timeline);
    gn_release(tally->context, tally->is_up);
}

static bool visits_moments(const gn_tally *tally)
{
    return tally->counts_spells || tally->options->wants_timeline;
}

size_t gn_tally_cost(const gn_tally *tally)
{
    return (size_t)gn_bits_count(tally->kept) * sizeof(float) +
           (visits_moments(tally) ? tally->schedule->slot_count : 0) +
           (tally->options->wants_timeline ? tally->period->moment_count : 0);
}

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

gn_status gn_tally_start(gn_tally *tally, const gn_crowd *crowd)
{
    gn_context *context = tally->context;
    tally->crowd = crowd;
    tally->seconds_up = 0;
    GN_EACH_BIT (sum, tally->kept) {
        GN_TRY(GN_RESERVE(context, tally->sums[sum], crowd->count));
        fill(tally->sums[sum], crowd->count,
             sum == GN_MEASURE_FIRST  ? INFINITY
             : sum == GN_MEASURE_LAST ? -INFINITY
                                      : 0);
    }
    if (visits_moments(tally))
        GN_TRY(GN_RESERVE(context, tally->slots, tally->schedule->slot_count * crowd->count));
    if (tally->options->wants_timeline)
        GN_TRY(GN_RESERVE(context, tally->timeline, tally->period->moment_count * crowd->count));
    return GN_RESERVE(context, tally->is_up, tally->schedule->sun_count);
}

typedef struct batch {
    const gn_tally *tally;
    const gn_light_finder *finder;
    size_t first_sun, end_sun;
} batch;

/* A run of receivers. */
typedef struct span {
    size_t first, count;
} span;

static span span_at(const gn_crowd *crowd, size_t index)
{
    size_t first = index * crowd->span;
    return (span){first, gn_size_min(crowd->span, crowd->count - first)};
}

static void add_scaled(float *restrict sums, const float *restrict values, float factor,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i] * factor;
}

/* n.l for each receiver, or 0 from behind. */
static void find_cosines(const gn_crowd *crowd, span some, gn_vec3 direction,
                         float *restrict cosines)
{
    const float *east = crowd->normals[0] + some.first, *north = crowd->normals[1] + some.first;
    const float *up = crowd->normals[2] + some.first;
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z;
    for (size_t i = 0; i < some.count; i++) {
        float cosine = east[i] * x + north[i] * y + up[i] * z;
        cosines[i] = cosine > 0 ? cosine : 0;
    }
}

static void add_products(float *restrict sums, const float *restrict a, const float *restrict b,
                         float factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += a[i] * b[i] * factor;
}

/* Ends the spells of receivers that are not sunny, or of all if `shares` is NULL. */
GN_INLINE void end_spells(const gn_tally *tally, span some, const uint8_t *restrict shares,
                          float clock, float seconds)
{
    float *restrict spells = tally->sums[GN_SUM_SPELL] + some.first;
    float *restrict totals = tally->sums[GN_MEASURE_HOURS] + some.first;
    float *restrict longest = tally->sums[GN_MEASURE_LONGEST] + some.first;
    float *restrict first = tally->sums[GN_MEASURE_FIRST] + some.first;
    float *restrict last = tally->sums[GN_MEASURE_LAST] + some.first;
    float shortest = (float)fmax(tally->options->min_spell - SPELL_SLACK, SPELL_SLACK);
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (size_t i = 0; i < some.count; i++) {
        bool is_sunny = shares && shares[i] >= SUNNY;
        float ended = is_sunny ? 0 : spells[i];
        spells[i] = is_sunny ? spells[i] + seconds : 0;
        bool counts = ended >= shortest;
        float length = counts ? ended : 0;
        float start = counts ? clock - ended / HOUR : INFINITY, end = counts ? clock : -INFINITY;
        totals[i] += length;
        longest[i] = length > longest[i] ? length : longest[i];
        first[i] = start < first[i] ? start : first[i];
        last[i] = end > last[i] ? end : last[i];
    }
}

static void visit_moment(const gn_tally *tally, span some, const gn_visit_to_moment *visit)
{
    const gn_schedule *schedule = tally->schedule;
    size_t count = tally->crowd->count;
    bool is_up = tally->is_up[visit->sun];
    const uint8_t *shares = tally->slots + schedule->suns[visit->sun].slot * count + some.first;
    if (tally->options->wants_timeline) {
        uint8_t *row = tally->timeline + visit->moment * count + some.first;
        if (is_up)
            memcpy(row, shares, some.count);
        else
            memset(row, 0, some.count);
    }
    if (!tally->counts_spells)
        return;
    float seconds = (float)tally->period->moments[visit->moment].seconds;
    if (is_up)
        end_spells(tally, some, shares, visit->start, seconds);
    else if (visit > schedule->visits && tally->is_up[visit[-1].sun])
        end_spells(tally, some, NULL, visit->start, 0);
    if (is_up && visit->ends_spell)
        end_spells(tally, some, NULL, visit->start + seconds / HOUR, 0);
}

static void add_sun(const gn_tally *tally, span some, const gn_scheduled_sun *sun,
                    gn_vec3 direction, const float *restrict visibility)
{
    add_scaled(tally->sums[GN_SUM_SUNLIT] + some.first, visibility, (float)sun->seconds,
               some.count);
    if (tally->sums[GN_MEASURE_IRRADIATION]) {
        float cosines[GN_LONGEST_SPAN];
        find_cosines(tally->crowd, some, direction, cosines);
        add_products(tally->sums[GN_MEASURE_IRRADIATION] + some.first, visibility, cosines,
                     (float)sun->energy, some.count);
    }
    if (visits_moments(tally)) {
        uint8_t *restrict shares = tally->slots + sun->slot * tally->crowd->count + some.first;
        for (size_t i = 0; i < some.count; i++)
            shares[i] = (uint8_t)(int32_t)(visibility[i] * 255 + 0.5f);
    }
}

static void add_suns(void *data, size_t index, void *scratch)
{
    const batch *self = data;
    const gn_tally *tally = self->tally;
    const gn_schedule *schedule = tally->schedule;
    const gn_glance *glance = self->finder->glances;
    span some = span_at(tally->crowd, index);
    for (size_t i = self->first_sun; i < self->end_sun; i++) {
        const gn_scheduled_sun *sun = &schedule->suns[i];
        if (tally->is_up[i]) {
            add_sun(tally, some, sun, glance->direction,
                    gn_glance_read(self->finder, glance, tally->crowd, index, some.count, scratch));
            glance++;
        }
        size_t end = i + 1 < schedule->sun_count ? sun[1].first_visit : schedule->visit_count;
        for (size_t visit = sun->first_visit; visits_moments(tally) && visit < end; visit++)
            visit_moment(tally, some, &schedule->visits[visit]);
    }
}

static void add_sky(void *data, size_t index, void *scratch)
{
    const batch *self = data;
    const gn_tally *tally = self->tally;
    span some = span_at(tally->crowd, index);
    for (size_t i = 0; i < self->finder->count; i++) {
        const gn_glance *glance = &self->finder->glances[i];
        float cosines[GN_LONGEST_SPAN];
        find_cosines(tally->crowd, some, glance->direction, cosines);
        add_scaled(tally->sums[GN_SUM_OPEN_SKY] + some.first, cosines, 1, some.count);
        add_products(tally->sums[GN_MEASURE_SKY_VIEW] + some.first, cosines,
                     gn_glance_read(self->finder, glance, tally->crowd, index, some.count, scratch),
                     1, some.count);
    }
}

static gn_status each_span(batch *work, void (*body)(void *, size_t, void *))
{
    const gn_crowd *crowd = work->tally->crowd;
    gn_loop loop = {body, work, gn_divide_up(crowd->count, crowd->span),
                    .scratch_size = GN_LONGEST_SPAN * sizeof(float)};
    return gn_parallel_for(work->tally->context, &loop);
}

gn_status gn_tally_add_suns(gn_tally *tally, const gn_light_finder *finder, size_t first,
                            size_t end)
{
    for (size_t i = first; i < end; i++)
        tally->seconds_up += tally->is_up[i] ? tally->schedule->suns[i].seconds : 0;
    return each_span(&(batch){tally, finder, first, end}, add_suns);
}

gn_status gn_tally_add_sky(gn_tally *tally, const gn_light_finder *finder)
{
    return each_span(&(batch){.tally = tally, .finder = finder}, add_sky);
}

static void divide(float *results, const float *sums, size_t count, float divisor)
{
    for (size_t i = 0; i < count; i++)
        results[i] = sums[i] / divisor;
}

/* A surface that is tilted by t faces (1 + cos t) / 2 of the sky. */
static void finish_sky(const gn_tally *tally)
{
    float *views = tally->sums[GN_MEASURE_SKY_VIEW];
    for (size_t i = 0; i < tally->crowd->count; i++) {
        float open = tally->sums[GN_SUM_OPEN_SKY][i];
        views[i] = open > 0 ? views[i] / open * (1 + tally->crowd->normals[2][i]) / 2 : 0;
    }
    if (tally->sums[GN_MEASURE_IRRADIATION])
        add_scaled(tally->sums[GN_MEASURE_IRRADIATION], views,
                   (float)tally->period->diffuse_irradiation, tally->crowd->count);
}

static void mark_holes(const gn_tally *tally, const gn_study_part *part)
{
    const bool *is_hole = tally->crowd->is_hole;
    GN_EACH_BIT (measure, tally->options->measures) {
        float *restrict values = tally->sums[measure];
        for (size_t i = 0; i < part->count; i++)
            values[i] = (is_hole[i] | (fabsf(values[i]) == INFINITY)) ? NAN : values[i];
    }
    for (size_t moment = 0; part->timeline && moment < tally->period->moment_count; moment++) {
        uint8_t *restrict shares = tally->timeline + moment * part->count;
        for (size_t i = 0; i < part->count; i++)
            shares[i] = is_hole[i] ? 0 : shares[i];
    }
}

gn_study_part gn_tally_finish(gn_tally *tally)
{
    gn_study_part part = tally->crowd->part;
    float **sums = tally->sums;
    part.count = tally->crowd->count;
    part.timeline = tally->timeline;
    if (sums[GN_MEASURE_VISIBILITY] && tally->seconds_up > 0)
        divide(sums[GN_MEASURE_VISIBILITY], sums[GN_SUM_SUNLIT], part.count,
               (float)tally->seconds_up);
    if (sums[GN_MEASURE_HOURS])
        divide(sums[GN_MEASURE_HOURS],
               sums[tally->options->min_spell > 0 ? GN_MEASURE_HOURS : (int)GN_SUM_SUNLIT],
               part.count, HOUR);
    if (tally->counts_spells)
        divide(sums[GN_MEASURE_LONGEST], sums[GN_MEASURE_LONGEST], part.count, HOUR);
    if (gn_tally_needs_sky(tally))
        finish_sky(tally);
    mark_holes(tally, &part);
    GN_EACH_BIT (measure, tally->options->measures)
        part.measures[measure] = sums[measure];
    return part;
}
