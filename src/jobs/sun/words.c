/* A sun job in words, for the terminal, maps and pages alike. */
#include "jobs/sun/job.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const char *gn_sun_measure_title(gn_measure measure, bool is_instant)
{
    static const char *const titles[GN_MEASURE_COUNT] = {
        [GN_MEASURE_VISIBILITY] = "Share of daylight in the sun",
        [GN_MEASURE_HOURS] = "Hours of direct sun",
        [GN_MEASURE_LONGEST] = "Longest sunny spell",
        [GN_MEASURE_FIRST] = "First sun",
        [GN_MEASURE_LAST] = "Last sun",
        [GN_MEASURE_SKY_VIEW] = "Sky view factor",
        [GN_MEASURE_IRRADIATION] = "Irradiation"};
    return measure == GN_MEASURE_VISIBILITY && is_instant ? "Sun and shade" : titles[measure];
}

void gn_sun_phrase_date(const gn_period *period, double time, char text[GN_PHRASE_SIZE])
{
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    char iso[GN_TIME_SIZE];
    gn_period_format_time(period, time, iso);
    int month = 10 * (iso[5] - '0') + iso[6] - '0', day = 10 * (iso[8] - '0') + iso[9] - '0';
    snprintf(text, GN_PHRASE_SIZE, "%d %s %.4s", day, months[month - 1], iso);
}

void gn_sun_phrase_clock(double hours, char text[GN_PHRASE_SIZE])
{
    long minutes = lround(60 * hours);
    minutes = minutes == 24 * 60 ? minutes : (minutes + 24 * 60) % (24 * 60);
    snprintf(text, GN_PHRASE_SIZE, "%02ld:%02ld", minutes / 60, minutes % 60);
}

void gn_sun_phrase_period(const gn_sun_job *job, char text[GN_PHRASE_SIZE])
{
    const gn_period *period = job->period;
    const gn_moment *first = period->moments, *last = first + period->moment_count - 1;
    char start[GN_TIME_SIZE], end[GN_TIME_SIZE], date[GN_PHRASE_SIZE];
    gn_period_format_time(period, first->start, start);
    gn_period_format_time(period, last->start + last->seconds, end);

    /* A solar day may begin on the clock's day before, so its noon names it. */
    gn_sun_phrase_date(period, first->start + 3600 * (12 - first->clock), text);
    gn_sun_phrase_date(period, last->start + 3600 * (12 - last->clock), date);
    bool is_one_day = strcmp(text, date) == 0;
    if (!is_one_day)
        gn_text_append(text, GN_PHRASE_SIZE, " to %s", date);
    double seconds = last->start + last->seconds - first->start;
    if (period->is_instant)
        gn_text_append(text, GN_PHRASE_SIZE, ", %.*s", strncmp(start + 17, "00", 2) ? 8 : 5,
                       start + 11);
    else if (job->options.period.between && !is_one_day)
        gn_text_append(text, GN_PHRASE_SIZE, ", %s", job->options.period.between);
    else if (seconds < 22 * 3600)
        gn_text_append(text, GN_PHRASE_SIZE, ", %.5s to %.5s", start + 11, end + 11);
    gn_text_append(text, GN_PHRASE_SIZE, " (%s)", period->clock_name);
}

void gn_sun_phrase_place(const gn_place *place, char text[GN_PHRASE_SIZE])
{
    gn_text_format(text, GN_PHRASE_SIZE, "%.4f %c, %.4f %c", fabs(place->latitude),
                   place->latitude < 0 ? 'S' : 'N', fabs(place->longitude),
                   place->longitude < 0 ? 'W' : 'E');
}

void gn_sun_phrase_value(const gn_sun_layer *layer, double value, char text[GN_PHRASE_SIZE])
{
    gn_measure measure = layer->measure;
    int decimals = fabs(value) < 100 ? 2 : 0;
    if (value > 5e-5 && value < 5e-3) /* such as one tower's mean loss to a town, which is not 0 */
        decimals = 4;
    if (isnan(value))
        snprintf(text, GN_PHRASE_SIZE, "none");
    else if (gn_sun_is_clock(layer))
        gn_sun_phrase_clock(value, text);
    else if (measure == GN_MEASURE_VISIBILITY)
        gn_text_format(text, GN_PHRASE_SIZE, "%.1f%%", 100 * value);
    else if (measure == GN_MEASURE_SKY_VIEW)
        gn_text_format(text, GN_PHRASE_SIZE, "%.3f", value);
    else
        gn_text_format(text, GN_PHRASE_SIZE, "%.*f %s", decimals, value,
                       measure == GN_MEASURE_IRRADIATION ? "kWh/m" GN_SQUARED : "h");
}

static void phrase_area(double square_metres, char text[GN_PHRASE_SIZE])
{
    bool is_wide = square_metres >= 1e6;
    double area = is_wide ? square_metres / 1e6 : square_metres;
    gn_text_format(text, GN_PHRASE_SIZE, "%.*f %sm" GN_SQUARED, area < 100 ? 2 : 0, area,
                   is_wide ? "k" : "");
}

void gn_sun_phrase_receivers(const gn_sun_job *job, char text[GN_PHRASE_SIZE])
{
    static const char *const faces[] = {
        "",      "ground",           "roofs",           "roofs and ground",
        "walls", "walls and ground", "roofs and walls", "roofs, walls and ground"};
    const gn_sun_report *report = &job->report;
    if (job->target == GN_SUN_ON_POINTS) {
        snprintf(text, GN_PHRASE_SIZE, "%zu point%s", report->counted,
                 report->counted == 1 ? "" : "s");
        return;
    }
    phrase_area(report->area, text);
    gn_text_append(text, GN_PHRASE_SIZE, " of %s, in %zu %s",
                   job->target == GN_SUN_ON_CELLS ? "surface" : faces[job->face_kinds],
                   report->counted, job->target == GN_SUN_ON_SURFACES ? "pieces" : "cells");
}

/* A share of a `part` of the receivers. */
static void phrase_share_of(const gn_sun_job *job, double part, double share,
                            char text[GN_PHRASE_SIZE])
{
    const gn_sun_report *report = &job->report;
    share = isnan(share) ? 0 : share;
    if (job->target == GN_SUN_ON_POINTS)
        gn_text_format(text, GN_PHRASE_SIZE, "%.0f of %.0f", share * part * (double)report->counted,
                       part * (double)report->counted);
    else
        phrase_area(share * part * report->area, text);
    gn_text_append(text, GN_PHRASE_SIZE, " (%.1f%%)", 100 * share);
}

void gn_sun_phrase_share(const gn_sun_job *job, double share, char text[GN_PHRASE_SIZE])
{
    phrase_share_of(job, 1, share, text);
}

void gn_sun_interval_format(const gn_period *period, gn_sun_interval interval,
                            char text[GN_SUN_INTERVAL_SIZE])
{
    bool has_seconds = fmod(period->step, 60) != 0;
    double rounding = has_seconds ? 0 : 30;
    char start[GN_TIME_SIZE], end[GN_TIME_SIZE];
    gn_period_format_time(period, interval.start + rounding, start);
    gn_period_format_time(period, interval.end + rounding, end);
    int date = period->spans_days ? 11 : 0, clock = has_seconds ? 8 : 5;
    start[10] = ' ';
    snprintf(text, GN_SUN_INTERVAL_SIZE, "%.*s%.*s-%.*s", date, start, clock, start + 11, clock,
             end + 11);
}

#define FIND(job, ...) gn_assumptions_add((job)->context, &(job)->report.findings, __VA_ARGS__)

static gn_status state_sun(gn_sun_job *job)
{
    const gn_sun_report *report = &job->report;
    double elevation = report->sun.elevation;
    if (job->period->is_instant) {
        GN_TRY(FIND(job, "Sun: azimuth %.4f, elevation %.4f degrees (%.4f without refraction)",
                    report->sun.azimuth, elevation, report->sun.true_elevation));
        if (elevation > job->options.min_elevation)
            return GN_OK;
        /* That is at the middle, and a wide map may still have sun at one end. */
        return FIND(job, "%s%s",
                    elevation > 0 ? "The sun is under --min-elevation" : "The sun is down",
                    report->site && job->layers[0].max == 0 ? ", so all is in shade" : "");
    }
    if (elevation <= 0)
        return FIND(job, "The sun is down all the time");
    char time[GN_TIME_SIZE];
    gn_period_format_time(job->period, report->sun_time + 30, time);
    return FIND(job, "Sun: %s for %.2f h, and highest at %.1f degrees, at %.5s",
                job->options.min_elevation > 0 ? "high enough" : "up", report->daylight, elevation,
                time + 11);
}

/* These two are about a `part` of the receivers: all, or those that are not built over. */
static gn_status state_layer(gn_sun_job *job, const gn_sun_layer *layer, double part)
{
    static const char *const stages[] = {", before", ", after", ", loss"};
    const char *stage = job->stage_count == 2 ? stages[layer->stage] : "";
    stage = part < 1 ? ", loss on the rest" : stage;
    const char *title = gn_sun_measure_title(layer->measure, job->period->is_instant);
    char mean[GN_PHRASE_SIZE], min[GN_PHRASE_SIZE], max[GN_PHRASE_SIZE];
    gn_sun_phrase_value(layer, layer->mean, mean);
    gn_sun_phrase_value(layer, layer->min, min);
    gn_sun_phrase_value(layer, layer->max, max);
    if (isnan(layer->mean))
        return FIND(job, "%s%s: none", title, stage);
    if (layer->measure == GN_MEASURE_VISIBILITY && job->period->is_instant)
        return FIND(job, "In the sun%s: %s", stage, mean);
    if (layer->stage != GN_SUN_LOSS)
        return FIND(job, "%s%s: mean %s, from %s to %s", title, stage, mean, min, max);
    char share[GN_PHRASE_SIZE];
    phrase_share_of(job, part, layer->nonzero, share);
    return FIND(job, "%s%s: mean %s, at most %s; some loss on %s", title, stage, mean, max, share);
}

static gn_status state_rule(gn_sun_job *job, const gn_sun_layer *layer, double part)
{
    const char *sum = job->period->spans_days ? "of sun, all days together" : "of sun";
    const char *what = layer->measure == GN_MEASURE_LONGEST ? "in one spell" : sum;
    char shares[2][GN_PHRASE_SIZE];
    for (size_t stage = 0; stage < job->stage_count; stage++)
        phrase_share_of(job, part, layer[stage].passing, shares[stage]);
    if (job->stage_count == 1)
        return FIND(job, "At least %g h %s: %s pass", job->report.required, what, shares[0]);
    return FIND(job, "At least %g h %s%s: %s pass before, and %s after", job->report.required, what,
                part < 1 ? ", on the rest" : "", shares[0], shares[1]);
}

static gn_status state_figures(gn_sun_job *job, const gn_sun_layer *layers, double part)
{
    for (size_t i = 0; i < job->report.layer_count; i++)
        if (part == 1 || layers[i].stage == GN_SUN_LOSS)
            GN_TRY(state_layer(job, &layers[i], part));
    for (size_t i = 0; i < job->report.layer_count; i += job->layers_per_measure)
        if (!isnan(layers[i].passing))
            GN_TRY(state_rule(job, &layers[i], part));
    return GN_OK;
}

gn_status gn_sun_state_findings(gn_sun_job *job)
{
    char when[GN_PHRASE_SIZE], where[GN_PHRASE_SIZE], receivers[GN_PHRASE_SIZE];
    gn_sun_phrase_period(job, when);
    gn_sun_phrase_place(&job->period->place, where);
    GN_TRY(FIND(job, "%s at %s", when, where));
    GN_TRY(state_sun(job));
    if (!job->report.site)
        return GN_OK;
    gn_sun_phrase_receivers(job, receivers);
    GN_TRY(FIND(job, "Receivers: %s", receivers));
    GN_TRY(state_figures(job, job->layers, 1));
    if (!job->report.unbuilt_layers)
        return GN_OK;
    char share[GN_PHRASE_SIZE];
    gn_sun_phrase_share(job, job->report.built_over, share);
    GN_TRY(FIND(job, "Built over: %s, which the figures above include", share));
    double rest = 1 - job->report.built_over;
    return rest > 0 ? state_figures(job, job->unbuilt_layers, rest) : GN_OK;
}
