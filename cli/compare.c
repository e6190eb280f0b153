/* gnomon compare: techniques measured on a scene, as a table, as JSON and as a report. */
#include "flags.h"
#include "json.h"
#include "staging.h"
#include "terminal.h"

#include <math.h>
#include <string.h>

typedef struct settings {
    gn_technique techniques[GN_MAX_COMPARED];
    gn_compare_options options;
} settings;

static void reset_settings(void *fresh)
{
    ((settings *)fresh)->options = gn_compare_options_default();
}

static gn_status read_technique(gn_context *context, const char *text, arguments *given)
{
    settings *own = given->settings;
    if (own->options.technique_count == GN_MAX_COMPARED)
        return FAIL(GN_ERROR_ARGUMENT, "at most %d techniques can be compared", GN_MAX_COMPARED);
    return gn_technique_parse(context, text, &own->techniques[own->options.technique_count++]);
}

static void print_error(double error)
{
    if (isnan(error))
        printf(" %10s", "-");
    else
        printf(" %10.6f", error);
}

static void print_table(const gn_comparison *comparison)
{
    const gn_measurement *first = comparison->measurements, *end = first + comparison->count;
    int width = (int)strlen("technique");
    for (const gn_measurement *entry = first; entry < end; entry++)
        width = (int)fmax(width, (double)strlen(entry->spec));
    printf("  %-*s %10s %10s %10s %10s %10s %10s %10s %10s\n", width, "technique", "prepare ms",
           "query ms", "memory MB", "mean error", "false lit", "false dark", "penumbra", "flicker");
    for (const gn_measurement *entry = first; entry < end; entry++) {
        if (*entry->refusal)
            continue;
        printf("%c %-*s %10.2f %10.2f %10.1f %10.6f %9.3f%% %9.3f%%",
               entry->is_on_front ? '*' : ' ', width, entry->spec, entry->prepare_ms,
               entry->query_ms, (double)entry->memory_bytes / 1e6, entry->errors.mean,
               100 * entry->errors.false_lit, 100 * entry->errors.false_dark);
        print_error(entry->errors.penumbra);
        print_error(entry->flicker);
        putchar('\n');
    }
    for (const gn_measurement *entry = first; entry < end; entry++)
        if (*entry->refusal)
            printf("  %-*s skipped: %s\n", width, entry->spec, entry->refusal);
    printf("\n* On the Pareto front: no other is both faster and nearer to the truth.\n"
           "Timed at %zux%zu on %s. The truth is %s, and took %.0f ms.\n",
           comparison->subject.width, comparison->subject.height, comparison->device,
           comparison->truth_spec, comparison->truth_ms);
}

static void describe_measurement(json *out, const gn_measurement *entry)
{
    json_open(out, NULL, '{');
    json_text(out, "spec", entry->spec);
    json_number(out, "prepare_ms", entry->prepare_ms);
    json_number(out, "query_ms", entry->query_ms);
    json_number(out, "runs", entry->runs);
    json_number(out, "memory_bytes", (double)entry->memory_bytes);
    json_number(out, "mean_error", entry->errors.mean);
    json_number(out, "false_lit", entry->errors.false_lit);
    json_number(out, "false_dark", entry->errors.false_dark);
    json_number(out, "penumbra_error", entry->errors.penumbra);
    json_number(out, "flicker", entry->flicker);
    json_bool(out, "pareto", entry->is_on_front);
    json_close(out, '}');
}

static void print_json(const gn_comparison *comparison)
{
    const gn_measurement *first = comparison->measurements, *end = first + comparison->count;
    json out = {0};
    json_open(&out, NULL, '{');
    json_text(&out, "scene", comparison->subject.name);
    json_number(&out, "width", (double)comparison->subject.width);
    json_number(&out, "height", (double)comparison->subject.height);
    json_text(&out, "device", comparison->device);
    json_text(&out, "truth_spec", comparison->truth_spec);
    json_number(&out, "truth_ms", comparison->truth_ms);
    json_open(&out, "techniques", '[');
    for (const gn_measurement *entry = first; entry < end; entry++)
        if (!*entry->refusal)
            describe_measurement(&out, entry);
    json_close(&out, ']');
    json_open(&out, "skipped", '[');
    for (const gn_measurement *entry = first; entry < end; entry++) {
        if (!*entry->refusal)
            continue;
        json_open(&out, NULL, '{');
        json_text(&out, "spec", entry->spec);
        json_text(&out, "reason", entry->refusal);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
}

static gn_status compare_in(gn_context *context, const arguments *given, world *loaded)
{
    const settings *own = given->settings;
    gn_compare_options options = own->options;
    options.techniques = own->techniques;
    options.keeps_pictures = given->output != NULL;
    gn_subject subject;
    TRY(world_load_subject(context, given, loaded, &subject));

    enter_phase("compare");
    gn_comparison *comparison;
    TRY(blame_input(gn_compare(context, &subject, &options, &comparison)));
    enter_phase("write");
    defer_interrupts();
    gn_status status = given->output ? gn_comparison_write(comparison, given->output) : GN_OK;
    if (status == GN_OK)
        (given->json ? print_json : print_table)(comparison);
    gn_comparison_destroy(comparison);
    return status;
}

static gn_status run_compare(gn_context *context, const arguments *given)
{
    if (given->output) {
        TRY(check_not_an_input(given, given->output));
        TRY(gn_comparison_check_path(context, given->output));
    }
    world loaded = {0};
    gn_status status = compare_in(context, given, &loaded);
    world_release(&loaded);
    return status;
}

static const flag *const flags[] = {
    &(const flag){"--output", "-o", "FILE", "a report: a page, .html, or a contact sheet, .png",
                  ARGUMENT(output)},
    &(const flag){"--technique", "-t", "SPEC",
                  "one to measure; repeat it for more [a set that suits the lights]",
                  .read = read_technique, .repeats = true},
    &size_flag,
    &light_flag,
    &camera_flag,
    &up_flag,
    &ground_flag,
    &time_flag,
    &clip_flag,
    &(const flag){"--runs", NULL, "N", "of each technique [5, or fewer of a slow one]",
                  SETTING(settings, options.runs), .low = 1, .high = GN_MAX_RUNS},
    &(const flag){"--truth-samples", NULL, "N", "rays to a light that has a size [1024 or more]",
                  SETTING(settings, options.truth_samples), .low = 1, .high = GN_MAX_TRUTH_SAMPLES},
    &json_flag,
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

const command compare_command = {
    .name = "compare",
    .summary = "measure techniques on a scene: time, memory and error",
    .usage = "SCENE... [-t SPEC]... [-o FILE] [FLAGS]",
    .details =
        "Runs each technique on one view, and measures it against converged 'ray': the median "
        "time to prepare and to query, memory, the mean error, the shares of pixels that are "
        "falsely lit or dark, the error in penumbras, and flicker as the camera pans. The camera, "
        "lights and ground are those that 'render' would use.",
    .examples = "  gnomon compare scene.glb -o report.html\n"
                "  gnomon compare scene.glb -t map -t map:filter=variance -t volume -o sheet.png\n"
                "  gnomon compare city.ply --light sun:toward=1,0,1:angle=0.53 --json\n",
    .flags = flags,
    .topics = TOPIC_PLACEMENT | TOPIC_LIGHTS | TOPIC_CAMERA | TOPIC_TECHNIQUES,
    .needs_scene = true,
    .settings_size = sizeof(settings),
    .reset = reset_settings,
    .run = run_compare,
};
