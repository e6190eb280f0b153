/* Checks the options, hands over to reasoning or to measuring, and adds what goes with any choice:
 * a command that uses it, and the patents that touch it. */
#include "base/options.h"
#include "base/text.h"
#include "jobs/advise/needs.h"
#include "jobs/advise/practice.h"
#include "jobs/advise/verdict.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const gn_advice_words *gn_advice_names(void)
{
    static const gn_advice_words words = {.uses = {"realtime", "offline"},
                                          .platforms = {"auto", "desktop", "mobile", "cpu"},
                                          .renderers = {"any", "raster", "raytracer"},
                                          .bases = {"reasoned", "timed", "counted"}};
    return &words;
}

gn_advise_options gn_advise_options_default(void)
{
    return (gn_advise_options){0};
}

static gn_status check_options(gn_context *context, const gn_advise_options *options)
{
    if (options->needs >> GN_NEED_COUNT || (unsigned)options->use > GN_USE_OFFLINE ||
        (unsigned)options->platform > GN_PLATFORM_CPU ||
        (unsigned)options->renderer > GN_RENDERER_RAYTRACER)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a need, the use, the platform or the renderer is of no known kind");
    if (!(options->budget_ms >= 0 && isfinite(options->budget_ms)))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the budget must be a finite time, 0 or more");
    if (!(options->max_error >= 0 && options->max_error <= 1))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the greatest error must be from 0 to 1");
    return gn_options_check(context, gn_work_options(), &options->work);
}

static gn_status settle_platform(gn_counsel *counsel, bool has_scene)
{
    gn_advise_options *options = counsel->options;
    bool is_gpu = gn_context_device_info(counsel->context).is_gpu;
    if (has_scene && is_gpu && options->platform == GN_PLATFORM_CPU)
        return GN_FAIL(counsel->context, GN_ERROR_ARGUMENT,
                       "the platform 'cpu' cannot be timed on the device 'gpu'");
    if (options->platform == GN_PLATFORM_AUTO)
        options->platform = has_scene && !is_gpu ? GN_PLATFORM_CPU : GN_PLATFORM_DESKTOP;
    return GN_OK;
}

static void restate(gn_counsel *counsel)
{
    static const char *const platforms[] = {[GN_PLATFORM_DESKTOP] = "a desktop GPU",
                                            [GN_PLATFORM_MOBILE] = "a mobile GPU",
                                            [GN_PLATFORM_CPU] = "a CPU"};
    const gn_advise_options *options = counsel->options;
    gn_counsel_say(counsel, "The shadows are for use %s on %s%s%s.",
                   options->use == GN_USE_OFFLINE ? "offline" : "in real time",
                   platforms[options->platform], options->needs ? ", and the needs are: " : "",
                   gn_needs_words(options->needs).text);
}

/* The needs that a technique alone does not meet, but a job that uses it. */
static void write_command(gn_counsel *counsel, uint32_t needs)
{
    static const struct {
        gn_need need;
        const char *flag, *use;
    } effects[] = {
        {GN_NEED_ATMOSPHERE, "--fog 0.02",
         "shades the air with the same shadows, for shafts of light"},
        {GN_NEED_MOTION_BLUR, "--shutter 0.02", "blurs the shadows over that many seconds"},
        {GN_NEED_GLOBAL_ILLUMINATION, "--bounces 2", "adds bounced light, and the shadows in it"},
    };
    gn_advice *advice = counsel->advice;
    bool bakes = gn_needs_can_be_baked(counsel->options->needs);
    if (bakes && advice->basis != GN_ADVICE_REASONED)
        gn_counsel_say(counsel, "Nothing moves, so 'gnomon bake' can find the shadows once, with "
                                "rays, and leave a frame nothing to do.");
    else if (!bakes && needs & GN_NEED_STATIC)
        gn_counsel_say(counsel,
                       "A bake holds only still light on triangles. 'gnomon bake' can still "
                       "take that part, and 'gnomon render --baked' adds the rest.");

    if (bakes)
        snprintf(advice->command, sizeof advice->command, "gnomon bake SCENE -t %s -o baked.glb",
                 advice->basis == GN_ADVICE_REASONED ? advice->choice.spec : "ray");
    else
        snprintf(advice->command, sizeof advice->command, "gnomon render SCENE -t %s",
                 advice->choice.spec);
    for (size_t i = 0; i < GN_COUNT(effects); i++) {
        if (!(needs & effects[i].need))
            continue;
        gn_counsel_say(counsel, "For %s, %s %s.", gn_need_name(effects[i].need), effects[i].flag,
                       effects[i].use);
        gn_text_append(advice->command, sizeof advice->command, " %s", effects[i].flag);
    }
}

/* docs/advise.md names the source of each. */
static void list_patents(const gn_counsel *counsel)
{
    gn_advice *advice = counsel->advice;
    const gn_technique *chosen = &advice->technique;
    bool is_map = chosen->kind == GN_TECHNIQUE_MAP;
    const struct {
        bool touches;
        gn_patent patent;
    } known[GN_MAX_PATENTS] = {
        {chosen->kind == GN_TECHNIQUE_VOLUME,
         {"US 6,384,822", "depth-fail shadow volumes (count=zfail)", "Creative Technology",
          "filed 1999; listed as expired"}},
        {chosen->kind == GN_TECHNIQUE_DEEP,
         {"US 6,760,024", "deep shadow maps", "Pixar", "priority from 2000; status unknown"}},
        {is_map && chosen->filter == GN_FILTER_CONTACT,
         {"US 8,462,156", "contact-hardening filtering (filter=contact)", "Nvidia",
          "filed 2005; status unknown"}},
        {is_map && chosen->cascades > 1 && counsel->lights.has_sun,
         {"US 9,111,395", "cascades fitted to the view's samples (fit=tight)", "Intel",
          "filed 2009; status unknown"}},
    };
    for (size_t i = 0; i < GN_COUNT(known); i++)
        if (known[i].touches)
            advice->patents[advice->patent_count++] = known[i].patent;
}

gn_status gn_advise(gn_context *context, const gn_subject *subject,
                    const gn_advise_options *options, gn_advice *advice)
{
    if (!context || !advice)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_advise: `context` or `advice` is NULL");
    gn_advise_options given = options ? *options : gn_advise_options_default();
    memset(advice, 0, sizeof *advice);
    advice->settled = given;
    GN_TRY(check_options(context, &given));
    if (subject)
        GN_TRY(gn_subject_check(context, subject));

    gn_counsel counsel = {context, advice, &advice->settled, .running = GN_ALL_KINDS};
    GN_TRY(settle_platform(&counsel, subject != NULL));
    restate(&counsel);
    if (subject)
        GN_TRY(gn_counsel_measure(&counsel, subject));
    else
        gn_counsel_reason(&counsel);

    gn_words spec = gn_technique_spell(&advice->technique, counsel.lights);
    memcpy(advice->choice.spec, spec.text, sizeof spec.text);
    write_command(&counsel, given.needs);
    list_patents(&counsel);
    return gn_technique_parse(context, spec.text, &advice->technique);
}
