/* Reads the texts of a sun job's options, and refuses those that do not go together. */
#include "jobs/sun/job.h"

#include <stdio.h>
#include <string.h>

#define WORD_SIZE 64

gn_sun_options gn_sun_options_default(void)
{
    return (gn_sun_options){.site = gn_site_options_default(),
                            .period = gn_period_options_default(),
                            .level = NAN,
                            .memory = gn_study_options_default().memory};
}

/* Takes the first word off a list. */
static gn_status take_word(gn_context *context, const char *what, const char **list,
                           const char *const *names, size_t *index)
{
    size_t length = strcspn(*list, ",");
    const char *start = *list + strspn(*list, " ");
    char word[WORD_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)(length - (size_t)(start - *list)), start);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return gn_name_find(context, what, word, names, index);
}

/* Until the layers are planned, each measure has one, in the order that they were named. */
static void add_measure(gn_sun_job *job, gn_measure measure)
{
    if (job->study.measures >> measure & 1)
        return;
    job->study.measures |= 1u << measure;
    job->layers[job->report.layer_count++].measure = measure;
}

static gn_status read_measures(gn_sun_job *job)
{
    const char *names[GN_MEASURE_COUNT + 2] = {[GN_MEASURE_COUNT] = "intervals"};
    for (gn_measure measure = 0; measure < GN_MEASURE_COUNT; measure++)
        names[measure] = gn_measure_describe(measure)->name;
    for (const char *list = job->options.measures; list;) {
        size_t index;
        GN_TRY(take_word(job->context, "measure", &list, names, &index));
        if (index == GN_MEASURE_COUNT)
            job->lists_intervals = true;
        else
            add_measure(job, (gn_measure)index);
    }
    bool wants_weather = job->study.measures >> GN_MEASURE_IRRADIATION & 1;
    if (wants_weather && !job->options.weather)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "irradiation needs a year of weather; add --weather FILE.epw");
    if (job->options.weather && job->options.measures && !wants_weather)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "--weather serves only irradiation; add that to --measure");
    if (job->options.weather)
        add_measure(job, GN_MEASURE_IRRADIATION);
    return GN_OK;
}

static gn_status read_receivers(gn_sun_job *job)
{
    enum {
        SURFACES = GN_FACE_KIND_COUNT,
        CELLS
    };
    static const char *const names[] = {"ground", "roofs", "walls", "surfaces", "cells", NULL};
    const gn_sun_options *options = &job->options;
    bool has_points = options->points || options->positions;
    if (has_points && options->receivers)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "give --points or --receivers, not both");
    if (!has_points && (options->points_crs || job->lists_intervals))
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "%s needs --points",
                       options->points_crs ? "--points-crs" : "--measure intervals");
    unsigned named = 0;
    for (const char *list = options->receivers; list;) {
        size_t index;
        GN_TRY(take_word(job->context, "kind of receivers", &list, names, &index));
        named |= index == SURFACES ? GN_ALL_FACE_KINDS : 1u << index;
    }
    if (named > 1u << CELLS)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "--receivers cannot mix a raster's cells with other kinds");
    job->face_kinds = named;
    if (has_points)
        job->target = GN_SUN_ON_POINTS;
    else if (named && named != 1u << CELLS)
        job->target = named == 1u << GN_FACE_GROUND ? GN_SUN_ON_GROUND : GN_SUN_ON_SURFACES;
    return GN_OK;
}

static gn_status read_view(gn_sun_job *job)
{
    static const char *const names[] = {"n", "ne", "e", "se", "s", "sw", "w", "nw", "plan", NULL};
    size_t index = 8;
    if (job->options.view)
        GN_TRY(gn_name_find(job->context, "view", job->options.view, names, &index));
    job->bearing = index < 8 ? 45.0 * (double)index : NAN;
    return GN_OK;
}

static gn_status check_range(gn_context *context, const char *flag, double value, double low,
                             double high)
{
    if (value >= low && value <= high)
        return GN_OK;
    return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s must be from %g to %g, not %g", flag, low, high,
                   value);
}

gn_status gn_sun_read_settings(gn_sun_job *job)
{
    const gn_sun_options *options = &job->options;
    gn_context *context = job->context;
    if (!options->period.when && !options->period.times)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "say when: --when 2027-03-21 is a day, --when 2027-03-21T14:00+01:00 an "
                       "instant, and --when 2027 a year");
    GN_TRY(check_range(context, "--min-elevation", options->min_elevation, 0, 90));
    GN_TRY(check_range(context, "--height", options->height, 0, 1e5));
    GN_TRY(check_range(context, "--spacing", options->spacing, 0, 1e6));
    job->study = gn_study_options_default();
    job->study.min_elevation = options->min_elevation;
    job->study.height = options->height;
    job->study.memory = options->memory ? options->memory : job->study.memory;
    if (job->study.memory < GN_LEAST_STUDY_MEMORY)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "--memory must be at least 1MB");
    if (options->min_spell)
        GN_TRY(
            gn_duration_parse(context, "--min-spell", options->min_spell, &job->study.min_spell));
    double seconds = NAN;
    if (options->require)
        GN_TRY(gn_duration_parse(context, "--require", options->require, &seconds));
    job->report.required = seconds / 3600;
    GN_TRY(read_measures(job));
    GN_TRY(read_receivers(job));
    return read_view(job);
}

/* The first setting that means nothing at an instant, or NULL. */
static const char *find_lasting_setting(const gn_sun_job *job)
{
    if (job->options.require || job->options.min_spell)
        return job->options.require ? "--require" : "--min-spell";
    for (size_t i = 0; i < job->report.layer_count; i++) {
        gn_measure measure = job->layers[i].measure;
        if (measure != GN_MEASURE_VISIBILITY && measure != GN_MEASURE_SKY_VIEW)
            return gn_measure_describe(measure)->name;
    }
    return job->lists_intervals ? "intervals" : NULL;
}

static gn_status choose_shown_layer(gn_sun_job *job)
{
    job->shown_layer = job->stage_count - 1;
    if (!job->options.show)
        return GN_OK;
    const char *names[GN_MAX_SUN_LAYERS + 1] = {NULL};
    for (size_t i = 0; i < job->report.layer_count; i++)
        names[i] = job->layers[i].name;
    return gn_name_find(job->context, "layer", job->options.show, names, &job->shown_layer);
}

gn_status gn_sun_plan_layers(gn_sun_job *job)
{
    gn_sun_report *report = &job->report;
    bool is_instant = job->period->is_instant;
    if (is_instant && find_lasting_setting(job))
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "'%s' needs a period, and --when is an instant; give a day, such as "
                       "--when 2027-03-21",
                       find_lasting_setting(job));
    if (report->layer_count == 0)
        add_measure(job, is_instant ? GN_MEASURE_VISIBILITY : GN_MEASURE_HOURS);

    job->judged = GN_NO_MEASURE;
    if (job->options.require) {
        uint32_t spells = job->study.measures & (1u << GN_MEASURE_LONGEST | 1u << GN_MEASURE_HOURS);
        job->judged = spells == 1u << GN_MEASURE_LONGEST ? GN_MEASURE_LONGEST : GN_MEASURE_HOURS;
        add_measure(job, job->judged);
    }

    static const char *const endings[] = {"_before", "_after", "_loss"};
    size_t each = job->layers_per_measure = job->stage_count == 2 ? 3 : 1;
    report->layer_count *= each;
    for (size_t i = report->layer_count; i-- > 0;) {
        gn_sun_layer layer = {.measure = job->layers[i / each].measure,
                              .stage = (gn_sun_stage)(i % each)};
        snprintf(layer.name, sizeof layer.name, "%s%s", gn_measure_describe(layer.measure)->name,
                 each == 1 ? "" : endings[layer.stage]);
        job->layers[i] = layer;
    }
    report->layers = job->layers;
    return choose_shown_layer(job);
}
