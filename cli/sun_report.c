/* A sun job's report, as lines for people and as JSON. */
#include "sun_report.h"

#include "json.h"
#include "terminal.h"

#include <math.h>
#include <string.h>

enum {
    LISTED_POINTS = 50
};

static size_t count_stages(const gn_sun_options *options)
{
    return options->proposed_count ? 2 : 1;
}

static void print_point(const gn_sun_report *results, size_t stages, size_t i)
{
    const gn_sun_point *point = &results->points[i];
    if (results->label_count)
        print_plain(stdout, point->labels[0]);
    else
        printf("Point %zu", i + 1);
    for (size_t layer = 0; layer < results->layer_count; layer++)
        printf("%s %s %.4g", layer ? "," : ":", results->layers[layer].name,
               results->values[layer * results->count + i]);
    for (size_t stage = 0; results->has_intervals && stage < stages; stage++) {
        printf("; sunny%s", stages == 1 ? "" : (const char *[]){" before", " after"}[stage]);
        for (size_t j = 0; j < point->interval_counts[stage]; j++) {
            char text[GN_SUN_INTERVAL_SIZE];
            gn_sun_interval_format(results->period, point->intervals[stage][j], text);
            printf(" %s", text);
        }
        fputs(point->interval_counts[stage] ? "" : " never", stdout);
    }
    putchar('\n');
}

void print_sun_report(const gn_sun_report *results, const gn_sun_options *options)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        print_plain(stdout, results->findings.lines[i]);
        putchar('\n');
    }
    size_t count = results->points && options->output_count == 0 ? results->count : 0;
    for (size_t i = 0; i < count && i < LISTED_POINTS; i++)
        print_point(results, count_stages(options), i);
    if (count > LISTED_POINTS)
        printf("%zu more points: -o FILE.csv or --json gives them all\n", count - LISTED_POINTS);
}

static void json_time(json *out, const char *key, const gn_period *period, double time)
{
    char text[GN_TIME_SIZE];
    gn_period_format_time(period, time, text);
    json_text(out, key, text);
}

static void json_lines(json *out, const char *key, const char *const *lines, size_t count)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        json_text(out, NULL, lines[i]);
    json_close(out, ']');
}

static void json_layer(json *out, const gn_sun_layer *layer)
{
    json_open(out, layer->name, '{');
    json_text(out, "unit", gn_measure_describe(layer->measure)->unit);
    json_number(out, "mean", layer->mean);
    json_number(out, "min", layer->min);
    json_number(out, "max", layer->max);
    json_number(out, "nonzero", layer->nonzero);
    if (!isnan(layer->passing))
        json_number(out, "passing", layer->passing);
    json_close(out, '}');
}

static void json_layers(json *out, const char *key, const gn_sun_layer *layers, size_t count)
{
    json_open(out, key, '{');
    for (size_t i = 0; i < count; i++)
        json_layer(out, &layers[i]);
    json_close(out, '}');
}

static void json_point(json *out, const gn_sun_report *results, size_t stages, size_t i)
{
    static const char *const keys[] = {"intervals", "intervals_before", "intervals_after"};
    const gn_sun_point *point = &results->points[i];
    json_open(out, NULL, '{');
    json_vector(out, "position", point->position);
    json_open(out, "labels", '{');
    for (size_t label = 0; label < results->label_count; label++)
        json_text(out, results->label_names[label], point->labels[label]);
    json_close(out, '}');
    for (size_t layer = 0; layer < results->layer_count; layer++)
        json_number(out, results->layers[layer].name, results->values[layer * results->count + i]);
    for (size_t stage = 0; results->has_intervals && stage < stages; stage++) {
        json_open(out, keys[stages - 1 + stage], '[');
        for (size_t j = 0; j < point->interval_counts[stage]; j++) {
            json_open(out, NULL, '{');
            json_time(out, "start", results->period, point->intervals[stage][j].start);
            json_time(out, "end", results->period, point->intervals[stage][j].end);
            json_close(out, '}');
        }
        json_close(out, ']');
    }
    json_close(out, '}');
}

static void json_study(json *out, const gn_sun_report *results, const gn_sun_options *options)
{
    json_text(out, "crs", results->site->crs_name);
    json_open(out, "receivers", '{');
    json_text(out, "kind", results->receivers);
    json_number(out, "count", (double)results->counted);
    json_number(out, "area", results->area);
    json_close(out, '}');
    json_number(out, "required", results->required);
    json_layers(out, "layers", results->layers, results->layer_count);
    if (options->proposed_count)
        json_number(out, "built_over", results->built_over);
    if (results->unbuilt_layers)
        json_layers(out, "unbuilt_layers", results->unbuilt_layers, results->layer_count);
    json_lines(out, "outputs", options->outputs, options->output_count);
    if (!results->points || options->output_count)
        return;
    json_open(out, "points", '[');
    for (size_t i = 0; i < results->count; i++)
        json_point(out, results, count_stages(options), i);
    json_close(out, ']');
}

void print_sun_json(const gn_sun_report *results, const gn_sun_options *options)
{
    const gn_period *period = results->period;
    const gn_moment *last = &period->moments[period->moment_count - 1];
    json out = {0};
    json_open(&out, NULL, '{');
    json_number(&out, "latitude", period->place.latitude);
    json_number(&out, "longitude", period->place.longitude);
    json_time(&out, "time", period, results->sun_time);
    json_number(&out, "azimuth", results->sun.azimuth);
    json_number(&out, "elevation", results->sun.elevation);
    json_number(&out, "true_elevation", results->sun.true_elevation);
    json_bool(&out, "sun_is_up", results->sun.elevation > 0);
    if (!period->is_instant) {
        json_time(&out, "start", period, period->moments->start);
        json_time(&out, "end", period, last->start + last->seconds);
        json_number(&out, "step", period->step);
        json_number(&out, "daylight", results->daylight);
    }
    if (results->site)
        json_study(&out, results, options);
    json_lines(&out, "assumptions", (const char *const *)results->assumptions.lines,
               results->assumptions.count);
    json_lines(&out, "summary", (const char *const *)results->findings.lines,
               results->findings.count);
    json_close(&out, '}');
}
