/* The sun over the middle of the site: how high it gets, how long it is up, and which of its
 * positions a film or a slider shows. */
#include "jobs/sun/job.h"

enum {
    SHOWN_DAYS = 3
};

static gn_sun_position locate(const gn_period *period, gn_vec3 sun)
{
    return gn_sun_seen_from(sun, &period->place, &period->air);
}

static bool is_up(const gn_sun_job *job, const gn_moment *moment)
{
    return locate(job->period, moment->sun).elevation > job->options.min_elevation;
}

gn_status gn_sun_survey_sky(gn_sun_job *job)
{
    const gn_period *period = job->period;
    gn_sun_report *report = &job->report;
    if (period->moment_count == 0)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "--when and --between leave no time");
    const gn_moment *highest = period->moments;
    double seconds = 0, most = -INFINITY;
    for (const gn_moment *moment = highest; moment < period->moments + period->moment_count;
         moment++) {
        double elevation = locate(period, moment->sun).elevation;
        seconds += elevation > job->options.min_elevation ? moment->seconds : 0;
        highest = elevation > most ? moment : highest;
        most = fmax(most, elevation);
    }
    report->daylight = seconds / 3600;

    /* Within that step, the sun is highest when it is nearest to the meridian. */
    gn_vec3 sun = highest->sun;
    double half = highest->seconds / 2;
    double to_go = remainder(atan2(sun.y, sun.x) - gn_radians(period->place.longitude), 2 * GN_PI);
    report->sun_time = highest->start + half + fmax(fmin(to_go * 43200 / GN_PI, half), -half);
    if (!period->is_instant)
        GN_TRY(gn_sun_at(job->context, report->sun_time, &sun));
    report->sun = locate(period, sun);
    return GN_OK;
}

/* The moments of one day, and the highest that its sun gets. */
typedef struct day {
    size_t first, end;
    double elevation;
} day;

static day find_day(const gn_period *period, size_t first)
{
    day found = {first, first, -INFINITY};
    for (; found.end < period->moment_count; found.end++) {
        const gn_moment *moment = &period->moments[found.end];
        if (moment->day != period->moments[first].day)
            break;
        found.elevation = fmax(found.elevation, locate(period, moment->sun).elevation);
    }
    return found;
}

static day find_nearest_day(const gn_period *period, double elevation)
{
    day best = find_day(period, 0);
    for (day next = best; next.end < period->moment_count;) {
        next = find_day(period, next.end);
        if (fabs(next.elevation - elevation) < fabs(best.elevation - elevation))
            best = next;
    }
    return best;
}

/* The days of the lowest, the highest and a middling sun: in a year, the solstices and an equinox.
 * A period in which the sun hardly changes has one. */
static size_t choose_days(const gn_period *period, day days[SHOWN_DAYS])
{
    days[0] = (day){0, period->moment_count, 0};
    if (!period->spans_days)
        return 1;
    day low = find_nearest_day(period, -90), high = find_nearest_day(period, 90);
    days[0] = high;
    if (high.elevation - low.elevation < 3)
        return 1;
    days[1] = find_nearest_day(period, (low.elevation + high.elevation) / 2);
    days[2] = low;
    for (size_t turn = 0; turn < SHOWN_DAYS; turn++) {
        size_t i = turn % 2;
        day earlier = days[i + 1], later = days[i];
        if (earlier.first < later.first) {
            days[i] = earlier;
            days[i + 1] = later;
        }
    }
    return SHOWN_DAYS;
}

/* Puts a frame at each whole multiple of `minutes` on the clock, while the sun is up. Fails if
 * there are too many. */
static bool place_frames(gn_sun_job *job, const day *days, size_t day_count, double minutes)
{
    job->frame_count = 0;
    for (size_t d = 0; d < day_count; d++)
        for (size_t i = days[d].first; i < days[d].end; i++) {
            const gn_moment *moment = &job->period->moments[i];
            if ((d > 0 && days[d].first == days[d - 1].first) || !is_up(job, moment))
                continue;
            double from = 60 * moment->clock - 1e-6, to = from + moment->seconds / 60;
            for (int tick = (int)ceil(from / minutes); tick * minutes < to; tick++) {
                double clock = tick * minutes / 60;
                gn_moment frame = {.start = moment->start + 3600 * (clock - moment->clock),
                                   .seconds = 60 * minutes,
                                   .clock = clock,
                                   .day = (uint32_t)d};
                if (job->frame_count && frame.start < job->frames[job->frame_count - 1].start + 30)
                    continue;
                if (job->frame_count == GN_MAX_SUN_FRAMES)
                    return false;
                job->frames[job->frame_count++] = frame;
            }
        }
    return true;
}

gn_status gn_sun_choose_frames(gn_sun_job *job)
{
    static const double minutes[] = {1, 2, 5, 10, 15, 20, 30, 60, 120};
    day days[SHOWN_DAYS];
    size_t day_count = choose_days(job->period, days);
    for (size_t i = 0; i < GN_COUNT(minutes); i++)
        if (place_frames(job, days, day_count, minutes[i]))
            break;
    if (job->frame_count == 0) /* an instant, or a night */
        job->frames[job->frame_count++] = job->period->moments[job->period->moment_count / 2];
    for (size_t i = 0; i < job->frame_count; i++)
        GN_TRY(gn_sun_at(job->context, job->frames[i].start, &job->frames[i].sun));
    return GN_OK;
}
