/* Runs each technique on a rig a few times. The repeats that steady its time are also the frames of
 * the camera's move, so nothing is run that is not reported. */
#include "base/maths.h"
#include "base/memory.h"
#include "base/options.h"
#include "jobs/compare/pictures.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_RUNS = 5,
    RUNS_WHEN_SLOW = 3,
    SLOW_MS = 500,
    ONE_RUN_MS = 10000,
    FEW_LIGHTS = 4,   /* beyond these, prefiltered maps take too long */
    MANY_LIGHTS = 16, /* likewise maps of the usual size */
    LEAST_SIZE = 32,  /* of the maps of very many */
    TRUTH_LEAD = 4    /* times the samples of any `ray` that is judged */
};

/* Techniques that pay a whole pass for each position on a light get few of them. */
static const struct {
    const char *spec;
    enum {
        ALWAYS,
        IF_HARD,
        IF_SOFT,
        IF_SUN,
        IF_WARPS,
        IF_FEW_LIGHTS,
        IF_NO_MAPS
    } when;
} usual_set[] = {
    {"ray", ALWAYS},
    {"ray:samples=8", IF_SOFT},
    {"map", ALWAYS},
    {"map:size=1024", ALWAYS},
    {"map:cascades=1", IF_SUN},
    {"map:cascades=1:warp=lispsm", IF_WARPS},
    {"map:fit=stable", ALWAYS},
    {"map:filter=nearest", IF_HARD},
    {"map:filter=pcf", IF_SOFT},
    {"map:filter=variance", IF_FEW_LIGHTS},
    {"map:filter=moment", IF_FEW_LIGHTS},
    {"deep", ALWAYS},
    {"deep:size=1024", IF_NO_MAPS},
    {"deep:size=512:samples=1", IF_NO_MAPS},
    {"volume", IF_HARD},
    {"volume:samples=4", IF_SOFT},
    {"scanline", IF_HARD},
    {"scanline:samples=4", IF_SOFT},
    {"planar", IF_HARD},
    {"planar:samples=16", IF_SOFT},
};

typedef struct session {
    const gn_compare_options *options;
    gn_comparison *comparison;
    gn_rig rig;
    uint32_t most_runs;
    float *masks[2]; /* of even and odd frames */
} session;

gn_compare_options gn_compare_options_default(void)
{
    return (gn_compare_options){.keeps_pictures = true};
}

static void enter(gn_comparison *comparison, const gn_technique *technique)
{
    gn_measurement *entry = &comparison->measurements[comparison->count++];
    *entry = (gn_measurement){.technique = *technique};
    gn_technique_format(technique, entry->spec);
}

static bool is_able(const gn_context *context, gn_technique_kind kind, uint32_t needs)
{
    uint32_t held = gn_context_capabilities(context, kind);
    return held && (held & needs) == needs;
}

/* A technique that is going to refuse is entered once, for its reason. */
static gn_status enter_usual_set(gn_comparison *comparison, const gn_subject *subject)
{
    gn_context *context = comparison->context;
    gn_light_traits lights = gn_subject_traits(subject);
    uint32_t needs = gn_subject_needs(subject), entered = 0;
    const bool holds[] = {[ALWAYS] = true,
                          [IF_HARD] = !lights.has_size,
                          [IF_SOFT] = lights.has_size,
                          [IF_SUN] = lights.has_sun,
                          [IF_WARPS] = lights.can_warp,
                          [IF_FEW_LIGHTS] = subject->light_count <= FEW_LIGHTS,
                          [IF_NO_MAPS] = !is_able(context, GN_TECHNIQUE_MAP, needs)};
    GN_TRY(GN_RESERVE(context, comparison->measurements, GN_COUNT(usual_set)));
    for (size_t i = 0; i < GN_COUNT(usual_set); i++) {
        gn_technique technique;
        GN_TRY(gn_technique_parse(context, usual_set[i].spec, &technique));
        uint32_t kind = 1u << technique.kind;
        if (!holds[usual_set[i].when] ||
            (entered & kind && !is_able(context, technique.kind, needs)))
            continue;
        for (size_t room = MANY_LIGHTS; room < subject->light_count && technique.size > LEAST_SIZE;
             room *= 4)
            technique.size /= 2;
        enter(comparison, &technique);
        entered |= kind;
    }
    return GN_OK;
}

static gn_status enter_techniques(gn_comparison *comparison, const gn_compare_options *options)
{
    GN_TRY(GN_RESERVE(comparison->context, comparison->measurements, options->technique_count));
    for (size_t i = 0; i < options->technique_count; i++) {
        const gn_technique *technique = &options->techniques[i];
        const gn_technique_info *info = gn_technique_describe(technique->kind);
        if (!info)
            return GN_FAIL(comparison->context, GN_ERROR_ARGUMENT,
                           "technique %zu is of no known kind", i);
        GN_TRY(gn_options_check(comparison->context, &info->table, technique));
        enter(comparison, technique);
    }
    return GN_OK;
}

static uint32_t choose_truth_samples(const gn_comparison *comparison)
{
    uint32_t samples = gn_subject_truth_samples(&comparison->subject);
    for (size_t i = 0; i < comparison->count; i++) {
        const gn_technique *technique = &comparison->measurements[i].technique;
        if (technique->kind == GN_TECHNIQUE_RAY && TRUTH_LEAD * technique->samples > samples)
            samples = TRUTH_LEAD * technique->samples;
    }
    return (uint32_t)gn_size_min(samples, GN_MAX_TRUTH_SAMPLES);
}

static gn_status judge(session *s, const float *mask, gn_measurement *entry)
{
    GN_TRY(gn_rig_errors(&s->rig, mask, &entry->errors));
    if (!s->options->keeps_pictures)
        return GN_OK;
    GN_TRY(gn_rig_quantize(&s->rig, mask, &entry->mask));
    return gn_comparison_find_worst(s->comparison, entry->mask, &entry->worst);
}

static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void skip(gn_context *context, const char *refusal, gn_measurement *entry)
{
    gn_release(context, entry->mask);
    *entry = (gn_measurement){.technique = entry->technique};
    gn_technique_format(&entry->technique, entry->spec);
    memcpy(entry->refusal, refusal, sizeof entry->refusal);
}

static gn_status measure(session *s, size_t index)
{
    gn_context *context = s->rig.context;
    gn_measurement *entry = &s->comparison->measurements[index];
    double prepare_ms[GN_MAX_RUNS], query_ms[GN_MAX_RUNS], changes = 0;
    uint32_t runs = s->most_runs;
    for (uint32_t frame = 0; frame < runs; frame++) {
        double done = ((double)index + (double)frame / runs) / (double)s->comparison->count;
        GN_TRY(gn_progress(context, "compare", done));
        float *mask = s->masks[frame % 2];
        gn_run run;
        GN_TRY(gn_rig_run(&s->rig, &entry->technique, frame, mask, &run));
        if (*run.refusal) {
            skip(context, run.refusal, entry);
            return GN_OK;
        }
        double change = 0;
        GN_TRY(frame ? gn_rig_change(&s->rig, s->masks[(frame + 1) % 2], mask, &change)
                     : judge(s, mask, entry));
        changes += change;
        prepare_ms[frame] = run.prepare_ms;
        query_ms[frame] = run.query_ms;
        entry->memory_bytes = run.memory_bytes; /* a first run may add to the scene for good */
        if (frame == 0 && !s->options->runs && run.prepare_ms + run.query_ms > ONE_RUN_MS)
            runs = 1;
        if (frame == 1 && !s->options->runs && run.prepare_ms + run.query_ms > SLOW_MS)
            runs = RUNS_WHEN_SLOW;
    }
    entry->runs = runs;
    entry->prepare_ms = median(prepare_ms, runs);
    entry->query_ms = median(query_ms, runs);
    entry->flicker = runs > 1 ? changes / (runs - 1) : NAN;
    return GN_OK;
}

static bool beats(const gn_measurement *a, const gn_measurement *b)
{
    double sooner = b->prepare_ms + b->query_ms - (a->prepare_ms + a->query_ms);
    double nearer = b->errors.mean - a->errors.mean;
    return a->runs && sooner >= 0 && nearer >= 0 && sooner + nearer > 0;
}

static void mark_front(gn_comparison *comparison)
{
    gn_measurement *all = comparison->measurements;
    for (size_t i = 0; i < comparison->count; i++) {
        all[i].is_on_front = all[i].runs > 0;
        for (size_t other = 0; other < comparison->count; other++)
            all[i].is_on_front &= !beats(&all[other], &all[i]);
    }
}

static gn_status copy_subject(const gn_subject *subject, gn_comparison *comparison)
{
    gn_context *context = comparison->context;
    gn_subject *copy = &comparison->subject;
    const char *name = subject->name ? subject->name : "A scene";
    *copy = *subject;
    copy->scene = NULL;
    copy->name = gn_duplicate(context, name, strlen(name) + 1, 1);
    copy->lights = copy->name ? gn_duplicate(context, subject->lights, subject->light_count,
                                             sizeof *subject->lights)
                              : NULL;
    return copy->lights ? GN_OK : GN_ERROR_MEMORY;
}

static gn_status compare(session *s, const gn_subject *subject)
{
    gn_comparison *comparison = s->comparison;
    gn_context *context = comparison->context;
    GN_TRY(copy_subject(subject, comparison));
    GN_TRY(s->options->technique_count ? enter_techniques(comparison, s->options)
                                       : enter_usual_set(comparison, subject));
    gn_device_text(context, comparison->device);

    GN_TRY(gn_progress(context, "compare", 0));
    uint32_t samples = s->options->truth_samples;
    GN_TRY(gn_rig_prepare(context, subject, s->most_runs,
                          samples ? samples : choose_truth_samples(comparison), &s->rig));
    gn_technique_format(&s->rig.truth_technique, comparison->truth_spec);
    comparison->truth_ms = s->rig.truth_ms;
    if (s->options->keeps_pictures) {
        GN_TRY(gn_rig_quantize(&s->rig, s->rig.truth, &comparison->truth));
        GN_TRY(gn_rig_relief(&s->rig, &comparison->relief));
    }

    for (size_t i = 0; i < GN_COUNT(s->masks); i++)
        GN_TRY(gn_rig_allocate_mask(&s->rig, &s->masks[i]));
    for (size_t i = 0; i < comparison->count; i++)
        GN_TRY(measure(s, i));
    mark_front(comparison);
    return gn_progress(context, "compare", 1);
}

static gn_status check_options(gn_context *context, const gn_compare_options *options)
{
    if (options->technique_count && !options->techniques)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the techniques to compare are NULL");
    if (options->technique_count > GN_MAX_COMPARED || options->runs > GN_MAX_RUNS ||
        options->truth_samples > GN_MAX_TRUTH_SAMPLES)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a comparison takes at most %d techniques, %d runs and %d samples",
                       GN_MAX_COMPARED, GN_MAX_RUNS, GN_MAX_TRUTH_SAMPLES);
    return GN_OK;
}

gn_status gn_compare(gn_context *context, const gn_subject *subject,
                     const gn_compare_options *options, gn_comparison **comparison)
{
    if (!comparison)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_compare: `comparison` is NULL");
    *comparison = NULL;
    gn_compare_options chosen = options ? *options : gn_compare_options_default();
    GN_TRY(gn_subject_check(context, subject));
    GN_TRY(check_options(context, &chosen));

    session s = {.options = &chosen,
                 .comparison = gn_allocate_zeroed(context, 1, sizeof *s.comparison),
                 .most_runs = chosen.runs ? chosen.runs : USUAL_RUNS};
    if (!s.comparison)
        return GN_ERROR_MEMORY;
    s.comparison->context = context;
    gn_status status = compare(&s, subject);
    gn_rig_release(&s.rig);
    gn_release(context, s.masks[0]);
    gn_release(context, s.masks[1]);
    if (status == GN_OK)
        *comparison = s.comparison;
    else
        gn_comparison_destroy(s.comparison);
    return status;
}

void gn_comparison_destroy(gn_comparison *comparison)
{
    if (!comparison)
        return;
    gn_context *context = comparison->context;
    for (size_t i = 0; i < comparison->count; i++)
        gn_release(context, comparison->measurements[i].mask);
    gn_release(context, comparison->measurements);
    gn_release(context, comparison->truth);
    gn_release(context, comparison->relief);
    gn_release(context, (void *)comparison->subject.name);
    gn_release(context, (void *)comparison->subject.lights);
    gn_release(context, comparison);
}
