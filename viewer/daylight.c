#include "daylight.h"

#define AN_EQUINOX "2025-03-20T14:00"
#define HOUR 3600.0

static gn_status start(daylight *day)
{
    gn_period_options options = gn_period_options_default();
    options.when = day->calendar.when ? day->calendar.when : AN_EQUINOX;
    options.zone = day->calendar.when || day->calendar.zone ? day->calendar.zone : "solar";
    TRY(gn_period_create(day->model->context, &day->calendar.place, &options, &day->period));
    const gn_period *period = day->period;
    size_t noon = period->moment_count / (2 * (period->day_count + !period->day_count));
    day->time = period->moments[noon].start;
    return GN_OK;
}

static gn_vec3 toward_sun(const daylight *day)
{
    double bearing = (day->position.azimuth + day->calendar.north) * DEGREE;
    double elevation = day->position.elevation * DEGREE;
    double east = sin(bearing) * cos(elevation), north = cos(bearing) * cos(elevation);
    return day->model->up == GN_UP_Z ? (gn_vec3){east, north, sin(elevation)}
                                     : (gn_vec3){east, sin(elevation), -north};
}

gn_status daylight_advance(daylight *day, double seconds, gn_light *sun)
{
    if (!day->period)
        TRY(start(day));
    gn_vec3 from_earth;
    TRY(gn_sun_at(day->model->context, day->time + seconds, &from_earth));
    day->time += seconds;
    day->position = gn_sun_seen_from(from_earth, &day->calendar.place, &day->period->air);
    gn_period_format_time(day->period, day->time, day->text);

    if (!day->leads)
        day->intensity = sun->intensity;
    day->leads = true;
    sun->toward = rounded_vector(toward_sun(day), 1e-5);
    sun->intensity = day->position.elevation > 0 ? day->intensity : 0;
    return GN_OK;
}

double daylight_hours(const daylight *day)
{
    return strtod(day->text + 11, NULL) + strtod(day->text + 14, NULL) / 60 +
           strtod(day->text + 17, NULL) / HOUR;
}

gn_status daylight_set_hours(daylight *day, double hours, gn_light *sun)
{
    if (!day->leads)
        TRY(daylight_advance(day, 0, sun));
    double minutes = clamp(round(60 * hours), 0, 24 * 60 - 1);
    return daylight_advance(day, 60 * minutes - HOUR * daylight_hours(day), sun);
}

void daylight_let_go(daylight *day, gn_light *sun)
{
    if (day->leads)
        sun->intensity = day->intensity;
    day->leads = false;
}

void daylight_release(daylight *day)
{
    gn_period_destroy(day->period);
}
