/* Settles what is to be searched for and among what, and afterwards puts the result into words. */
#include "jobs/advise/verdict.h"

#include "jobs/advise/needs.h"
#include "jobs/advise/practice.h"
#include "jobs/advise/search.h"
#include "jobs/advise/work.h"

#include <math.h>
#include <string.h>

#define REALTIME_BUDGET_MS 16
#define OFFLINE_MAX_ERROR 0.0005

/* A loser's time is steadied by more runs only if they take less than this many of the winner's. */
#define WORTH_REPEATING 4

static void settle_limits(gn_counsel *counsel)
{
    gn_advise_options *options = counsel->options;
    gn_advice *advice = counsel->advice;
    gn_device_info device = gn_context_device_info(counsel->context);
    bool is_counted =
        options->platform != GN_PLATFORM_CPU && (!device.is_gpu || device.is_software);
    advice->basis = is_counted ? GN_ADVICE_COUNTED : GN_ADVICE_TIMED;
    if (options->budget_ms == 0 && options->max_error == 0 && options->use == GN_USE_OFFLINE)
        options->max_error = OFFLINE_MAX_ERROR;
    if (!is_counted) {
        if (options->budget_ms == 0 && options->max_error == 0)
            options->budget_ms = REALTIME_BUDGET_MS;
        options->work = (gn_work){0};
        gn_device_text(counsel->context, advice->device);
        return;
    }
    gn_work_settle(options->platform, &options->work);
    gn_counsel_say(counsel,
                   "There is no GPU to time (%s), and CPU times do not rank techniques for one. So "
                   "the ranking is by error, within a budget of %s for each light.",
                   device.is_gpu ? "this one is a software renderer" : "--device gpu chooses one",
                   gn_work_words(options->work).text);
    if (options->budget_ms > 0)
        gn_counsel_say(counsel, "The budget of %g ms was not checked: that takes a GPU.",
                       options->budget_ms);
    options->budget_ms = 0;
}

/* Texels, passes and taps say little about these, so the field's practice decides. */
static void drop_the_uncountable(gn_counsel *counsel, const gn_findings *found)
{
    gn_counsel_drop(counsel, GN_KIND_BIT(GN_TECHNIQUE_SCANLINE), "it has no form for a GPU");
    if (!found->suits_volumes)
        gn_counsel_drop(counsel, GN_KIND_BIT(GN_TECHNIQUE_VOLUME),
                        "it suits only hard shadows from a small set of well-formed polygons");
    if (counsel->options->renderer != GN_RENDERER_RAYTRACER &&
        counsel->options->use == GN_USE_REALTIME)
        gn_counsel_drop(counsel, GN_KIND_BIT(GN_TECHNIQUE_RAY),
                        "in real time it is ranked for a GPU only if the renderer is a ray tracer");
    if (gn_counsel_keeps(counsel, GN_TECHNIQUE_RAY))
        gn_counsel_say(counsel, "A ray counts as %d taps.", GN_TAPS_PER_RAY);
}

static gn_words limits_words(const gn_trials *trials)
{
    const gn_advise_options *limits = trials->limits;
    gn_words each[4];
    uint32_t count = 0;
    if (limits->max_error > 0)
        each[count++] =
            gn_words_of("an error of %g", limits->max_error > GN_NO_ERROR ? limits->max_error : 0);
    if (limits->budget_ms > 0)
        each[count++] = gn_words_of("%g ms", limits->budget_ms);
    if (!trials->are_timed)
        each[count++] = gn_words_of("the budget of work");
    if (limits->memory_bytes)
        each[count++] = gn_words_of("%.4g MB", (double)limits->memory_bytes / 1e6);
    gn_words words = {""};
    for (uint32_t i = 0; i < count; i++)
        words = gn_words_of("%s%s%s", words.text, i ? " and " : "", each[i].text);
    return words;
}

static gn_words cost_words(const gn_trials *trials, const gn_trial *trial)
{
    return trials->are_timed ? gn_words_of("%.1f ms", trial->ms) : gn_work_words(trial->work);
}

/* The limit that the trial is furthest beyond, or else how the winner is better. */
static gn_words why_it_lost(const gn_trials *trials, const gn_trial *trial, const gn_trial *winner)
{
    const gn_advise_options *limits = trials->limits;
    double strain = gn_trial_strain(trials, trial), load = gn_trial_load(trials, trial);
    gn_words cost = cost_words(trials, trial);
    if (strain > 1 && strain > load)
        return gn_words_of("its error of %.3g is over the limit, at %s", trial->error, cost.text);
    if (limits->memory_bytes && trial->memory_bytes > limits->memory_bytes)
        return gn_words_of("its %.3g MB are over the memory", (double)trial->memory_bytes / 1e6);
    if (strain > 1)
        return gn_words_of("at %s it is over the budget, with an error of %.3g", cost.text,
                           trial->error);
    if (limits->max_error > 0 || trial->error == winner->error)
        return gn_words_of("it costs more: %s, for an error of %.3g", cost.text, trial->error);
    return gn_words_of("it has more error: %.3g, at %s", trial->error, cost.text);
}

static void fill_candidate(const gn_trials *trials, const gn_trial *trial, gn_candidate *candidate)
{
    candidate->is_measured = true;
    candidate->time_ms = trials->are_timed ? trial->ms : NAN;
    candidate->mean_error = trial->error;
    candidate->memory_bytes = trial->memory_bytes;
    candidate->work = trial->work;
}

static void reject_trial(const gn_trials *trials, const gn_trial *trial, const gn_trial *winner)
{
    gn_advice *advice = trials->counsel->advice;
    if (!trial || trial == winner)
        return;
    for (size_t i = 0; i < advice->rejected_count; i++)
        if (strcmp(advice->rejected[i].spec, trial->spec.text) == 0)
            return;
    gn_words why = why_it_lost(trials, trial, winner);
    fill_candidate(trials, trial, gn_counsel_reject(trials->counsel, trial->spec.text, why.text));
}

static bool has_less_error(const gn_trial *trial, const gn_trial *other)
{
    return trial->error < other->error;
}

static bool has_another_filter(const gn_trial *trial, const gn_trial *other)
{
    return trial->technique.filter != other->technique.filter;
}

static bool has_other_cascades(const gn_trial *trial, const gn_trial *other)
{
    return trial->technique.cascades != other->technique.cascades;
}

/* The runners-up are the winner's nearest kin, and the best of every other technique, best first.
 */
static void list_losers(const gn_trials *trials, const gn_trial *winner)
{
    bool (*const kin[])(const gn_trial *, const gn_trial *) = {has_less_error, has_another_filter,
                                                               has_other_cascades};
    uint32_t own_kind = GN_KIND_BIT(winner->technique.kind);
    for (size_t i = 0; i < GN_COUNT(kin); i++)
        reject_trial(trials,
                     gn_trials_best_where(trials, (gn_trial_filter){own_kind, kin[i], winner}),
                     winner);

    uint32_t rest = trials->counsel->running & ~own_kind;
    for (const gn_trial *next; (next = gn_trials_best(trials, rest));) {
        reject_trial(trials, next, winner);
        rest &= ~GN_KIND_BIT(next->technique.kind);
    }
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        gn_counsel_drop(trials->counsel, rest & GN_KIND_BIT(kind), trials->refusals[kind].text);
}

static void add_cautions(const gn_trials *trials, const gn_trial *winner)
{
    gn_counsel *counsel = trials->counsel;
    const gn_advise_options *options = counsel->options;
    const gn_technique *technique = &winner->technique;
    uint32_t kin = gn_renderer_kin(options->renderer);
    const gn_trial *best_kin = gn_trials_best(trials, kin);
    if (technique->kind == GN_TECHNIQUE_RAY && counsel->lights.has_size &&
        technique->samples == trials->rig.truth_technique.samples)
        gn_counsel_say(counsel,
                       "That is the truth itself, so its own slight noise is not counted.");
    if (trials->are_timed && gn_context_device_info(counsel->context).is_gpu)
        gn_counsel_say(counsel,
                       "Each time includes copying the view to the GPU and the result back, "
                       "which an engine would not pay.");
    if (best_kin && !(kin & GN_KIND_BIT(technique->kind)))
        gn_counsel_say(counsel, "It shares no code with the renderer. The best that does is %s.",
                       best_kin->spec.text);
    if (!(gn_technique_describe(technique->kind)->capabilities & GN_CAN_CAST_ANYWHERE))
        gn_counsel_say(counsel, "It casts only on a few planes. Its error counts the shadows that "
                                "this view loses by that, and another view may lose more.");
    if (technique->kind == GN_TECHNIQUE_MAP && technique->fit == GN_FIT_TIGHT &&
        options->use == GN_USE_REALTIME)
        gn_counsel_say(counsel,
                       "Its maps follow the view. Under a moving camera, fit=stable and no "
                       "warp give up some sharpness to stop the shimmer.");
    if (options->needs & (GN_NEED_MOTION_BLUR | GN_NEED_GLOBAL_ILLUMINATION | GN_NEED_ATMOSPHERE))
        gn_counsel_say(counsel,
                       "The figures are for the direct light on surfaces at one instant. A "
                       "shutter, fog or bounces add to them.");
}

static void announce(const gn_trials *trials, const gn_trial *winner)
{
    gn_counsel *counsel = trials->counsel;
    gn_advice *advice = counsel->advice;
    const gn_subject *subject = &trials->rig.subject;
    advice->technique = winner->technique;
    advice->meets_all = gn_trial_strain(trials, winner) <= 1;
    advice->trial_count = trials->count;
    fill_candidate(trials, winner, &advice->choice);

    char truth[GN_SPEC_SIZE];
    gn_technique_format(&trials->rig.truth_technique, truth);
    gn_counsel_say(counsel, "%zu specs were measured at %zu x %zu against %s%s%s.", trials->count,
                   subject->width, subject->height, truth,
                   trials->are_timed ? ", and timed on " : "", advice->device);
    gn_words figures =
        gn_words_of("an error of %.3g, at %s, in %.3g MB", winner->error,
                    cost_words(trials, winner).text, (double)winner->memory_bytes / 1e6);
    if (!advice->meets_all)
        gn_counsel_say(counsel, "Nothing keeps within %s. The nearest is %s: %s.",
                       limits_words(trials).text, winner->spec.text, figures.text);
    else
        gn_counsel_say(counsel, "Within %s, %s has the least %s: %s.", limits_words(trials).text,
                       winner->spec.text, trials->limits->max_error > 0 ? "cost" : "error",
                       figures.text);
}

/* More runs only lower a time, and may so change who wins. */
static gn_status steady_times(gn_trials *trials, double winner_ms)
{
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        gn_trial *best = gn_trials_best(trials, GN_KIND_BIT(kind));
        if (best && best->ms <= WORTH_REPEATING * winner_ms)
            GN_TRY(gn_trials_repeat(trials, best, 0));
    }
    return GN_OK;
}

static gn_status decide(gn_trials *trials, bool keeps_soft)
{
    GN_TRY(gn_trials_search(trials, keeps_soft));
    const gn_trial *winner = gn_trials_best(trials, GN_ALL_KINDS);
    if (winner)
        GN_TRY(steady_times(trials, winner->ms));
    winner = gn_trials_best(trials, GN_ALL_KINDS);
    if (!winner)
        return GN_FAIL(trials->rig.context, GN_ERROR_UNSUPPORTED,
                       "no technique that meets the needs can run: %s",
                       trials->refusals[__builtin_ctz(trials->counsel->running)].text);
    announce(trials, winner);
    add_cautions(trials, winner);
    list_losers(trials, winner);
    return GN_OK;
}

/* What the user needs is required. Of what the scene shows, only what would be refused is: a
 * technique that merely does it badly, as `deep` does soft lights, loses by its error. */
gn_status gn_counsel_measure(gn_counsel *counsel, const gn_subject *subject)
{
    gn_advise_options *options = counsel->options;
    counsel->lights = gn_subject_traits(subject);
    gn_findings found;
    GN_TRY(gn_counsel_examine(counsel, subject, &found));
    bool keeps_soft = options->needs & GN_NEED_SOFT && counsel->lights.has_size;
    if (options->needs & GN_NEED_SOFT && !keeps_soft)
        gn_counsel_say(counsel, "No light has a size, so the shadows that are measured are hard. "
                                "Give a light an angle or a radius to measure soft ones.");
    gn_counsel_require(counsel, gn_needs_capabilities(options->needs) | gn_subject_needs(subject));
    options->needs |= found.needs;
    gn_counsel_heed_use(counsel);
    settle_limits(counsel);
    if (counsel->advice->basis == GN_ADVICE_COUNTED)
        drop_the_uncountable(counsel, &found);

    gn_trials trials;
    gn_status status = gn_trials_prepare(counsel, subject, &trials);
    if (status == GN_OK)
        status = decide(&trials, keeps_soft);
    gn_trials_release(&trials);
    return status;
}
