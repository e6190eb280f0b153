/* The clock is the user's own, so a week on it is the same time of day, summer time or not. */
#include "sundial.h"

#define AN_EQUINOX "2025-03-20T14:00"
#define CLOCK_FORMAT "%Y-%m-%dT%H:%M:%S"
#define HOUR 3600.0
#define DAY 86400

static gn_status find_period(const sundial *day, const char *when, gn_period **period)
{
    gn_period_options options = gn_period_options_default();
    options.when = when;
    options.zone = day->calendar.zone;
    if (!options.zone && (!day->calendar.when || (day->has_started && !*day->offset)))
        options.zone = "solar";
    return gn_period_create(day->model->context, &day->calendar.place, &options, period);
}

/* A `when` that is not an instant stands for the middle of its first day. */
static gn_status start(sundial *day)
{
    gn_period *period;
    TRY(find_period(day, day->calendar.when ? day->calendar.when : AN_EQUINOX, &period));
    size_t middle = period->moment_count / (2 * (period->day_count + !period->day_count));
    gn_period_format_time(period, period->moments[middle].start, day->text);
    gn_period_destroy(period);
    struct tm parts = {0};
    const char *offset = strptime(day->text, CLOCK_FORMAT, &parts);
    if (offset && !day->calendar.zone)
        snprintf(day->offset, sizeof day->offset, "%s", offset);
    day->clock = timegm(&parts);
    day->has_started = true;
    return GN_OK;
}

gn_status sundial_advance(sundial *day, double seconds, gn_light *sun)
{
    if (!day->has_started)
        TRY(start(day));
    day->clock += (time_t)seconds; /* even to a time that summer time skips, and so on past it */
    strftime(day->text, sizeof day->text, CLOCK_FORMAT, gmtime_r(&day->clock, &(struct tm){0}));
    char when[2 * GN_TIME_SIZE];
    snprintf(when, sizeof when, "%s%s", day->text, day->offset);
    gn_period *period;
    TRY(find_period(day, when, &period));
    day->position = gn_sun_seen_from(period->moments->sun, &period->place, &period->air);
    gn_period_destroy(period);

    if (!day->leads)
        day->intensity = sun->intensity;
    day->leads = true;
    gn_vec3 toward =
        gn_sun_direction(day->position, day->calendar.north, day->model->up != GN_UP_Z);
    sun->toward = rounded_vector(toward, 1e-5);
    sun->intensity = day->position.elevation > 0 ? day->intensity : 0;
    return GN_OK;
}

double sundial_hours(const sundial *day)
{
    return (double)((day->clock % DAY + DAY) % DAY) / HOUR;
}

gn_status sundial_set_hours(sundial *day, double hours, gn_light *sun)
{
    if (!day->has_started)
        TRY(start(day));
    double minutes = clamp(round(60 * hours), 0, 24 * 60 - 1);
    return sundial_advance(day, round(60 * minutes - HOUR * sundial_hours(day)), sun);
}

void sundial_let_go(sundial *day, gn_light *sun)
{
    if (day->leads)
        sun->intensity = day->intensity;
    day->leads = false;
}
