/* gnomon advise: needs, and perhaps a scene, in; a spec and the reasons for it out. */
#include "flags.h"
#include "json.h"
#include "staging.h"
#include "terminal.h"

#include <math.h>
#include <string.h>

enum {
    WIDEST_SPEC = 33 /* that shares a line with its reason */
};

static gn_advise_options *options_of(const arguments *given)
{
    return given->settings;
}

static void reset_settings(void *settings)
{
    *(gn_advise_options *)settings = gn_advise_options_default();
}

static gn_status read_needs(gn_context *context, const char *text, arguments *given)
{
    return gn_needs_parse(context, text, &options_of(given)->needs);
}

static gn_status read_use(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "use", text, gn_advice_names()->uses, &index));
    options_of(given)->use = (gn_use)index;
    return GN_OK;
}

static gn_status read_platform(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "platform", text, gn_advice_names()->platforms, &index));
    options_of(given)->platform = (gn_platform)index;
    return GN_OK;
}

static gn_status read_renderer(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "renderer", text, gn_advice_names()->renderers, &index));
    options_of(given)->renderer = (gn_renderer)index;
    return GN_OK;
}

static gn_status read_memory(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_bytes("--memory", text, &options_of(given)->memory_bytes);
}

static gn_status read_budget(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    static const unit units[] = {{"ms", 1}, {"", 1}, {"s", 1e3}, {"us", 1e-3}, {NULL, 0}};
    if (read_quantity(text, units, &options_of(given)->budget_ms))
        return GN_OK;
    return FAIL(GN_ERROR_ARGUMENT, "--budget needs a time above 0, such as 16ms or 2s, not '%s'",
                text);
}

static gn_status read_max_error(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    double *error = &options_of(given)->max_error;
    if (read_numbers(text, ',', 0, 1, error, 1))
        *error = fmax(*error, GN_NO_ERROR);
    else if (!read_quantity(text, (const unit[]){{"%", 0.01}, {NULL, 0}}, error) || *error > 1)
        return FAIL(GN_ERROR_ARGUMENT,
                    "--max-error needs a mean error from 0 to 1, such as 0.002 or 0.2%%, not '%s'",
                    text);
    return GN_OK;
}

static gn_status read_work(gn_context *context, const char *text, arguments *given)
{
    return gn_options_parse(context, gn_work_options(), text, &options_of(given)->work);
}

static void print_advice(const gn_advice *advice)
{
    printf("%s\n\n    %s\n\nWhy:\n",
           advice->meets_all ? "Use this spec:" : "Nothing meets the limits. The nearest is:",
           advice->choice.spec);
    for (size_t i = 0; i < advice->reason_count; i++)
        print_wrapped(printf("%3zu. ", i + 1), advice->reasons[i]);

    int width = 0;
    for (size_t i = 0; i < advice->rejected_count; i++)
        width = (int)fmax(width, (double)strlen(advice->rejected[i].spec));
    puts("\nRejected:");
    for (size_t i = 0; i < advice->rejected_count; i++) {
        const gn_candidate *loser = &advice->rejected[i];
        if (width > WIDEST_SPEC)
            printf("  %s\n", loser->spec);
        print_wrapped(width > WIDEST_SPEC ? printf("      ")
                                          : printf("  %-*s  ", width, loser->spec),
                      loser->why);
    }

    if (advice->patent_count)
        puts("\nPatents known to touch this choice, as pointers and not as legal advice:");
    for (const gn_patent *each = advice->patents; each < advice->patents + advice->patent_count;
         each++)
        printf("  %s: %s. %s, %s.\n", each->number, each->subject, each->holder, each->status);
    printf("\nTo try it:\n\n    %s\n", advice->command);
}

static void describe_work(json *out, const char *key, gn_work work)
{
    json_open(out, key, '{');
    json_number(out, "texels", work.texels);
    json_number(out, "passes", work.passes);
    json_number(out, "taps", work.taps);
    json_close(out, '}');
}

static void describe_candidate(json *out, const gn_advice *advice, const gn_candidate *candidate)
{
    json_text(out, "spec", candidate->spec);
    if (*candidate->why)
        json_text(out, "reason", candidate->why);
    if (!candidate->is_measured)
        return;
    if (advice->basis == GN_ADVICE_TIMED)
        json_number(out, "time_ms", candidate->time_ms);
    else
        describe_work(out, "work", candidate->work);
    json_number(out, "mean_error", candidate->mean_error);
    json_number(out, "memory_bytes", (double)candidate->memory_bytes);
}

static void describe_question(json *out, const gn_advice *advice)
{
    const gn_advise_options *settled = &advice->settled;
    json_text(out, "basis", gn_advice_names()->bases[advice->basis]);
    json_text(out, "device", *advice->device ? advice->device : NULL);
    json_text(out, "use", gn_advice_names()->uses[settled->use]);
    json_text(out, "platform", gn_advice_names()->platforms[settled->platform]);
    json_open(out, "needs", '[');
    for (uint32_t rest = settled->needs; rest; rest &= rest - 1)
        json_text(out, NULL, gn_need_name((gn_need)(rest & -rest)));
    json_close(out, ']');
    if (settled->budget_ms > 0)
        json_number(out, "budget_ms", settled->budget_ms);
    if (settled->max_error > 0)
        json_number(out, "max_error", settled->max_error);
    if (advice->basis == GN_ADVICE_COUNTED)
        describe_work(out, "work_budget", settled->work);
}

static void print_json(const gn_advice *advice)
{
    json out = {0};
    json_open(&out, NULL, '{');
    describe_candidate(&out, advice, &advice->choice);
    json_bool(&out, "meets_all", advice->meets_all);
    json_text(&out, "command", advice->command);
    describe_question(&out, advice);
    json_open(&out, "reasons", '[');
    for (size_t i = 0; i < advice->reason_count; i++)
        json_text(&out, NULL, advice->reasons[i]);
    json_close(&out, ']');
    json_open(&out, "rejected", '[');
    for (size_t i = 0; i < advice->rejected_count; i++) {
        json_open(&out, NULL, '{');
        describe_candidate(&out, advice, &advice->rejected[i]);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_open(&out, "patents", '[');
    for (size_t i = 0; i < advice->patent_count; i++) {
        json_open(&out, NULL, '{');
        json_text(&out, "number", advice->patents[i].number);
        json_text(&out, "subject", advice->patents[i].subject);
        json_text(&out, "holder", advice->patents[i].holder);
        json_text(&out, "status", advice->patents[i].status);
        json_text(&out, "note", "a pointer, not legal advice");
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
}

static gn_status advise_in(gn_context *context, const arguments *given, world *loaded)
{
    gn_subject subject;
    if (given->scene_count)
        TRY(world_load_subject(context, given, loaded, &subject));
    else if (given->light_count || given->has_camera || given->camera_name)
        return FAIL(GN_ERROR_ARGUMENT, "--light and --camera need a scene file");
    enter_phase("advise");
    gn_advice advice;
    TRY(gn_advise(context, given->scene_count ? &subject : NULL, options_of(given), &advice));
    (given->json ? print_json : print_advice)(&advice);
    return GN_OK;
}

static gn_status run_advise(gn_context *context, const arguments *given)
{
    world loaded = {0};
    gn_status status = advise_in(context, given, &loaded);
    world_release(&loaded);
    return status;
}

static const flag *const flags[] = {
    &(const flag){"--need", NULL, "A,B", "what the shadows must do; see above", .read = read_needs,
                  .repeats = true},
    &(const flag){"--use", NULL, "realtime|offline", "how the shadows are used [realtime]",
                  .read = read_use},
    &(const flag){"--platform", NULL, "desktop|mobile|cpu",
                  "where they will run [desktop; with a scene, the device]", .read = read_platform},
    &(const flag){"--renderer", NULL, "raster|raytracer", "what they can share code with [any]",
                  .read = read_renderer},
    &(const flag){"--memory", NULL, "SIZE", "the most that they may take, such as 64MB",
                  .read = read_memory},
    &(const flag){"--budget", NULL, "TIME", "find the least error within this [16ms in real time]",
                  .read = read_budget},
    &(const flag){"--max-error", NULL, "X", "find the least time within this [0.0005 offline]",
                  .read = read_max_error},
    &(const flag){"--work", NULL, "texels=N:passes=N:taps=N",
                  "a light's budget if there is no GPU to time [the platform's]",
                  .read = read_work},
    &size_flag,
    &light_flag,
    &camera_flag,
    &up_flag,
    &ground_flag,
    &time_flag,
    &clip_flag,
    &json_flag,
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

const command advise_command = {
    .name = "advise",
    .summary = "choose a technique and its keys, from needs or by measuring a scene",
    .usage = "[SCENE...] [--need A,B] [--budget TIME] [FLAGS]",
    .details =
        "Prints a spec to paste, the reasons for it, and why the others lost. With no scene it "
        "reasons from the needs. With one it finds the needs itself, and searches techniques and "
        "their keys by measurement. The needs are: hard, soft, transparent, hair, atmosphere, "
        "motion-blur, global-illumination, voxels, points, patches, heightfield, large-world, "
        "planar-only and static.",
    .examples = "  gnomon advise --need soft,large-world --platform mobile --renderer raster\n"
                "  gnomon advise scene.glb --budget 8ms\n"
                "  gnomon advise scene.glb --max-error 0.001 --json\n",
    .flags = flags,
    .topics = TOPIC_PLACEMENT | TOPIC_LIGHTS | TOPIC_CAMERA,
    .settings_size = sizeof(gn_advise_options),
    .reset = reset_settings,
    .run = run_advise,
};
