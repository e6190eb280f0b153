/* A period is cut into windows, one a day, and each window into steps. A solar day runs for twelve
 * hours on each side of the moment when the sun crosses the meridian. */
#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "jobs/solar/assumptions.h"
#include "jobs/solar/calendar.h"
#include "jobs/solar/parse.h"
#include "jobs/solar/sun.h"
#include "jobs/solar/zone.h"

#include <stdio.h>
#include <string.h>

#define HALF_DAY (GN_DAY / 2)
#define DEFAULT_STEP "5m"
#define SLIVER 1e-3 /* a shorter step is rounding */

typedef struct gn_clock {
    gn_zone zone; /* for solar time, the mean solar time of the place */
    bool is_solar;
    gn_ephemeris ephemeris;
} gn_clock;

typedef struct plan {
    gn_period *period;
    gn_when when;
    bool has_zone, has_between, is_listed;
    double between[2];
    double from, to; /* times */
} plan;

gn_period_options gn_period_options_default(void)
{
    return (gn_period_options){.pressure = -1, .temperature = 12};
}

/* Of the date that starts at the reading `midnight`. */
static double noon_of(const gn_period *period, double midnight)
{
    const gn_clock *clock = period->clock;
    double reading = midnight + HALF_DAY;
    return gn_ephemeris_noon(&clock->ephemeris, period->place.longitude,
                             reading - gn_zone_offset(&clock->zone, reading));
}

static double reading_at(const gn_period *period, double time)
{
    double reading = time + gn_zone_offset(&period->clock->zone, time);
    if (!period->clock->is_solar)
        return reading;
    double midnight = gn_midnight_before(reading);
    return midnight + HALF_DAY + time - noon_of(period, midnight);
}

static void format_reading(double reading, char text[GN_TIME_SIZE])
{
    struct tm date = gn_date_of(round(reading));
    strftime(text, GN_TIME_SIZE, "%Y-%m-%dT%H:%M:%S", &date);
}

void gn_period_format_time(const gn_period *period, double time, char text[GN_TIME_SIZE])
{
    format_reading(period->clock ? reading_at(period, time) : time, text);
    char offset[16];
    gn_offset_format(period->clock ? gn_zone_offset(&period->clock->zone, time) : 0, offset);
    if (!period->clock || !period->clock->is_solar)
        gn_text_append(text, GN_TIME_SIZE, "%s", offset);
}

static gn_status time_at(const plan *p, const char *flag, double reading, double *time)
{
    const gn_period *period = p->period;
    if (!p->has_zone)
        return GN_FAIL(period->context, GN_ERROR_ARGUMENT,
                       "%s gives a time of day but no zone; add --tz, as in --tz Europe/Stockholm, "
                       "--tz +01:00 or --tz solar",
                       flag);
    if (period->clock->is_solar) {
        double midnight = gn_midnight_before(reading);
        *time = noon_of(period, midnight) + (reading - midnight - HALF_DAY);
        return GN_OK;
    }
    int offsets[2], count = gn_zone_resolve(&period->clock->zone, reading, offsets);
    *time = reading - offsets[0];
    if (count == 1)
        return GN_OK;
    char shown[GN_TIME_SIZE], before[16], after[16];
    format_reading(reading, shown);
    gn_offset_format(offsets[0], before);
    gn_offset_format(offsets[1], after);
    return GN_FAIL(period->context, GN_ERROR_ARGUMENT,
                   "%s: %s %s in %s, where the clocks go %s; give another time, or the offset %s "
                   "or %s",
                   flag, shown, count ? "happens twice" : "does not exist", period->clock_name,
                   count ? "back" : "forward", before, after);
}

static gn_status set_clock(plan *p, const char *name)
{
    gn_period *period = p->period;
    gn_clock *clock = period->clock;
    const gn_stamp *stated = p->when.first.has_offset ? &p->when.first : &p->when.last;
    int offset = stated->offset;
    period->clock_name = clock->zone.name;
    p->has_zone = name || stated->has_offset;
    clock->is_solar = name ? gn_text_matches(name, "solar") : !p->has_zone;
    if (clock->is_solar)
        clock->zone =
            (gn_zone){"solar time", (int)(period->place.longitude / 360 * GN_DAY), NULL, 0};
    else if (!name || gn_offset_parse(name, &offset))
        clock->zone = gn_zone_fixed(offset);
    else
        return gn_zone_load(period->context, name, &clock->zone);
    return GN_OK;
}

static gn_status time_of(const plan *p, const gn_stamp *stamp, bool is_end, double *time)
{
    if (!gn_stamp_is_instant(stamp))
        *time = is_end ? noon_of(p->period, stamp->to - GN_DAY) + HALF_DAY
                       : noon_of(p->period, stamp->from) - HALF_DAY;
    else if (stamp->has_offset)
        *time = stamp->from - stamp->offset;
    else
        return time_at(p, "--when", stamp->from, time);
    return GN_OK;
}

static gn_status find_ends(plan *p, const char *text)
{
    gn_period *period = p->period;
    const gn_when *when = &p->when;
    GN_TRY(gn_ephemeris_create(period->context, fmin(when->first.from, when->last.to) - 4 * GN_DAY,
                               fmax(when->first.from, when->last.to) + 4 * GN_DAY,
                               &period->clock->ephemeris));
    GN_TRY(time_of(p, &when->first, false, &p->from));
    GN_TRY(time_of(p, &when->last, true, &p->to));
    period->is_instant = !when->is_range && gn_stamp_is_instant(&when->first);
    if (when->is_range && (p->to <= p->from || (!gn_stamp_is_instant(&when->last) &&
                                                when->last.to <= when->first.from)))
        return GN_FAIL(period->context, GN_ERROR_ARGUMENT,
                       "--when '%.80s' must end after it starts", text);
    period->spans_days = p->to - p->from > GN_DAY + GN_HOUR; /* a clock's day may have 25 hours */
    return GN_OK;
}

static gn_status refuse_steps(const gn_period *period)
{
    return GN_FAIL(period->context, GN_ERROR_LIMIT,
                   "the period has more than %u steps; give a longer --step", GN_MAX_MOMENTS);
}

static gn_status add_moment(gn_period *period, double start, double seconds, double clock)
{
    if (period->moment_count == GN_MAX_MOMENTS)
        return refuse_steps(period);
    GN_TRY(GN_RESERVE(period->context, period->moments, period->moment_count + 1));
    period->moments[period->moment_count++] =
        (gn_moment){.start = start,
                    .seconds = seconds,
                    .clock = clock / GN_HOUR,
                    .sun = gn_ephemeris_sun(&period->clock->ephemeris, start + seconds / 2),
                    .day = (uint32_t)period->day_count};
    return GN_OK;
}

/* Adds a day whose steps end at whole numbers of steps from `anchor`. */
static gn_status add_window(gn_period *period, double from, double to, double anchor,
                            double midnight)
{
    const gn_clock *clock = period->clock;
    if (to - from < SLIVER)
        return GN_OK;
    double zero = clock->is_solar ? noon_of(period, midnight) - HALF_DAY : midnight;
    for (int64_t step = (int64_t)floor((from + SLIVER / 2 - anchor) / period->step) + 1;
         to - from >= SLIVER; step++) {
        double end = fmin(anchor + (double)step * period->step, to);
        int offset = clock->is_solar ? 0 : gn_zone_offset(&clock->zone, from);
        GN_TRY(add_moment(period, from, end - from, from + offset - zero));
        from = end;
    }
    period->day_count++;
    return GN_OK;
}

/* The hours of one date that count. A lone solar day is moved by up to half a step, at midnight, so
 * that its steps start at round times of the clock. */
static gn_status find_window(const plan *p, double midnight, double window[2])
{
    const gn_period *period = p->period;
    if (p->has_between) {
        GN_TRY(time_at(p, "--between", midnight + p->between[0], &window[0]));
        return time_at(p, "--between", midnight + p->between[1], &window[1]);
    }
    window[0] = noon_of(period, midnight) - HALF_DAY;
    if (!period->spans_days && !period->clock->is_solar && period->step <= GN_HOUR)
        window[0] -= remainder(reading_at(period, window[0]) - midnight, period->step);
    window[1] = window[0] + GN_DAY;
    return GN_OK;
}

/* An end that is a date limits the days, and one that is a time of day cuts their windows. */
static gn_status add_days(const plan *p)
{
    gn_period *period = p->period;
    bool cuts_start = gn_stamp_is_instant(&p->when.first);
    bool cuts_end = gn_stamp_is_instant(&p->when.last);
    if (!period->spans_days && !p->has_between && (cuts_start || cuts_end))
        return add_window(period, p->from, p->to, p->from,
                          gn_midnight_before(reading_at(period, p->from)));

    double spare = p->has_between ? 0 : HALF_DAY; /* a solar day may reach into the next date */
    double first =
        cuts_start ? gn_midnight_before(reading_at(period, p->from) - spare) : p->when.first.from;
    double end = cuts_end ? reading_at(period, p->to) + spare : p->when.last.to;
    for (int day = 0; first + day * GN_DAY < end; day++) {
        double midnight = first + day * GN_DAY, window[2];
        GN_TRY(find_window(p, midnight, window));
        double from = cuts_start ? fmax(window[0], p->from) : window[0];
        GN_TRY(add_window(period, from, cuts_end ? fmin(window[1], p->to) : window[1],
                          period->spans_days ? noon_of(period, midnight) : from, midnight));
    }
    return GN_OK;
}

static gn_status read_step(gn_context *context, const char *text, double *step)
{
    GN_TRY(gn_duration_parse(context, "--step", text ? text : DEFAULT_STEP, step));
    if (*step < 1 || *step > GN_DAY)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "--step must be from 1s to 24h");
    return GN_OK;
}

static gn_status settle_listed_step(gn_period *period, const gn_period_options *options)
{
    gn_context *context = period->context;
    if (options->when || options->between || options->time_count == 0)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a list of times needs at least one, and takes no --when or --between");
    double gap = INFINITY;
    for (size_t i = 0; i < options->time_count; i++) {
        GN_TRY(gn_time_check(context, options->times[i]));
        gap = i ? fmin(gap, options->times[i] - options->times[i - 1]) : gap;
        if (gap <= 0)
            return GN_FAIL(context, GN_ERROR_ARGUMENT, "time %zu is not later than the one before",
                           i + 1);
    }
    if (options->step || options->time_count == 1)
        return read_step(context, options->step, &period->step);
    period->step = gap;
    if (gap > GN_DAY)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the times are days apart; give --step, the time that each stands for");
    return GN_OK;
}

/* Days end at mean solar midnight, so that no zone cuts a spell of sun in two. */
static gn_status add_listed(plan *p, const gn_period_options *options)
{
    gn_period *period = p->period;
    GN_TRY(settle_listed_step(period, options));
    const double *first = options->times, *last = first + options->time_count - 1;
    GN_TRY(gn_ephemeris_create(period->context, *first - 4 * GN_DAY, *last + 4 * GN_DAY,
                               &period->clock->ephemeris));
    double ahead = period->place.longitude / 360 * GN_DAY, half = period->step / 2;
    for (const double *time = first; time <= last; time++) {
        double reading = reading_at(period, *time);
        GN_TRY(add_moment(period, *time - half, period->step,
                          reading - half - gn_midnight_before(reading)));
        period->day_count += time == last || gn_midnight_before(time[1] + ahead) > *time + ahead;
    }
    return GN_OK;
}

static gn_status add_moments(plan *p, const gn_period_options *options)
{
    gn_period *period = p->period;
    gn_context *context = period->context;
    double step, reading = reading_at(period, p->from);
    GN_TRY(read_step(context, options->step, &step));
    p->has_between = options->between;
    if (period->is_instant) {
        if (p->has_between)
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "--between needs days, but --when is an instant; leave out its time");
        GN_TRY(add_moment(period, p->from, 0, reading - gn_midnight_before(reading)));
        period->day_count = 1;
        return GN_OK;
    }
    if (p->has_between)
        GN_TRY(gn_between_parse(context, options->between, p->between));
    double share = p->has_between ? (p->between[1] - p->between[0]) / GN_DAY : 1;
    if ((p->to - p->from) * share / step > GN_MAX_MOMENTS)
        return refuse_steps(period);
    period->step = step;
    GN_TRY(add_days(p));
    if (period->moment_count == 0)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "no part of --when lies in the hours of --between");
    return GN_OK;
}

/* The International Standard Atmosphere gives the pressure at an altitude. */
static gn_status set_air(gn_period *period, const gn_period_options *options)
{
    if (!(options->pressure <= 2000 && fabs(options->temperature) <= 100))
        return GN_FAIL(period->context, GN_ERROR_ARGUMENT,
                       "the air's pressure must be at most 2000 millibars, and its temperature "
                       "from -100 to 100 degrees Celsius");
    double standard = 1013.25 * pow(1 - 2.25577e-5 * period->place.altitude, 5.25588);
    period->air =
        (gn_air){options->pressure < 0 ? standard : options->pressure, options->temperature};
    return GN_OK;
}

static gn_status describe(const plan *p)
{
    gn_period *period = p->period;
    gn_context *context = period->context;
    gn_assumptions *list = &period->assumptions;
    const gn_moment *last = &period->moments[period->moment_count - 1];
    char from[GN_TIME_SIZE], to[GN_TIME_SIZE];
    gn_period_format_time(period, period->moments[0].start, from);
    gn_period_format_time(period, last->start + last->seconds, to);
    bool is_solar_day = !p->is_listed && !p->has_between && !gn_stamp_is_instant(&p->when.first);
    if (is_solar_day && period->clock->is_solar) { /* it is some seconds off 24 hours long */
        format_reading(p->when.first.from, from);
        if (!gn_stamp_is_instant(&p->when.last))
            format_reading(p->when.last.to, to);
    }
    if (period->is_instant)
        GN_TRY(gn_assumptions_add(context, list, "the time is %s (%s)", from, period->clock_name));
    else
        GN_TRY(gn_assumptions_add(
            context, list, "%zu %sday%s from %s to %s (%s), in steps of %g %s", period->day_count,
            is_solar_day ? "solar " : "", period->day_count == 1 ? "" : "s", from, to,
            period->clock_name, period->step < 60 ? period->step : period->step / 60,
            period->step < 60 ? "s" : "min"));
    if (period->air.pressure == 0)
        return gn_assumptions_add(context, list, "the sun's light is not refracted");
    return gn_assumptions_add(context, list,
                              "the sun's light is refracted by air at %.0f mbar and %g C",
                              period->air.pressure, period->air.temperature);
}

static gn_status fill(gn_period *period, const gn_period_options *options)
{
    plan p = {.period = period, .is_listed = options->times};
    period->clock = gn_allocate_zeroed(period->context, 1, sizeof *period->clock);
    if (!period->clock)
        return GN_ERROR_MEMORY;
    GN_TRY(set_air(period, options));
    if (p.is_listed) {
        GN_TRY(set_clock(&p, options->zone ? options->zone : "+00:00"));
        GN_TRY(add_listed(&p, options));
        return describe(&p);
    }
    GN_TRY(gn_when_parse(period->context, options->when, &p.when));
    GN_TRY(set_clock(&p, options->zone));
    GN_TRY(find_ends(&p, options->when));
    GN_TRY(add_moments(&p, options));
    return describe(&p);
}

gn_status gn_period_create(gn_context *context, const gn_place *place,
                           const gn_period_options *options, gn_period **period)
{
    *period = NULL;
    if (!place || !options || !(options->when || options->times))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a period needs a place and --when");
    GN_TRY(gn_place_check(context, place));
    gn_period *made = gn_allocate(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = (gn_period){.context = context, .place = *place};
    made->place.longitude = remainder(place->longitude, 360);
    gn_status status = fill(made, options);
    if (status == GN_OK)
        *period = made;
    else
        gn_period_destroy(made);
    return status;
}

void gn_period_destroy(gn_period *period)
{
    if (!period)
        return;
    gn_context *context = period->context;
    if (period->clock) {
        gn_release(context, period->clock->zone.changes);
        gn_release(context, period->clock->ephemeris.nodes);
    }
    gn_release(context, period->clock);
    gn_release(context, period->moments);
    gn_assumptions_release(context, &period->assumptions);
    gn_release(context, period);
}
