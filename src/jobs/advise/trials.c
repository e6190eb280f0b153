/* A spec is measured once, and run again only where its time could decide the result. */
#include "jobs/advise/trials.h"

#include "base/memory.h"
#include "jobs/advise/work.h"

#include <math.h>
#include <string.h>

enum {
    MOST_RUNS = 3
};

/* Of specs that all miss a limit, those within this ratio of the nearest count as equally near. */
#define AS_NEAR 1.15

gn_status gn_trials_prepare(gn_counsel *counsel, const gn_subject *subject, gn_trials *trials)
{
    *trials = (gn_trials){.counsel = counsel,
                          .limits = counsel->options,
                          .are_timed = counsel->advice->basis == GN_ADVICE_TIMED};
    GN_TRY(gn_rig_prepare(counsel->context, subject, 1, gn_subject_truth_samples(subject),
                          &trials->rig));
    trials->rig.stays_on_cpu = !trials->are_timed;
    GN_TRY(gn_rig_allocate_mask(&trials->rig, &trials->mask));
    return GN_RESERVE(counsel->context, trials->list, GN_MAX_TRIALS);
}

void gn_trials_release(gn_trials *trials)
{
    gn_rig_release(&trials->rig);
    gn_release(trials->counsel->context, trials->mask);
    gn_release(trials->counsel->context, trials->list);
}

static gn_status run_once(gn_trials *trials, gn_trial *trial)
{
    gn_run run;
    GN_TRY(gn_rig_run(&trials->rig, &trial->technique, 0, trials->mask, &run));
    if (*run.refusal) {
        trials->refusals[trial->technique.kind] = gn_words_of("%s", run.refusal);
        trial->runs = 0;
        return GN_OK;
    }
    trial->runs++;
    trial->ms = fmin(trial->ms, run.prepare_ms + run.query_ms);
    trial->memory_bytes = run.memory_bytes;
    trial->work = gn_work_count(&trials->rig.subject, &trial->technique, run.most_maps);
    trials->spent_ms += run.prepare_ms + run.query_ms;
    return GN_OK;
}

gn_status gn_trials_try(gn_trials *trials, const gn_technique *technique, gn_trial **trial)
{
    gn_words spec = gn_technique_spell(technique, trials->counsel->lights);
    for (*trial = trials->list; *trial < trials->list + trials->count; ++*trial)
        if (strcmp((*trial)->spec.text, spec.text) == 0)
            return GN_OK;

    gn_trial *fresh = *trial;
    *fresh = (gn_trial){.spec = spec, .ms = INFINITY};
    trials->count++;
    GN_TRY(gn_technique_parse(trials->rig.context, spec.text, &fresh->technique));
    GN_TRY(run_once(trials, fresh));
    if (trials->are_timed && fresh->runs && gn_context_device_info(trials->rig.context).is_gpu)
        GN_TRY(run_once(trials, fresh)); /* the first run may have compiled shaders */
    gn_errors errors = {0};
    if (fresh->runs)
        GN_TRY(gn_rig_errors(&trials->rig, trials->mask, &errors));
    fresh->error = errors.mean;
    return GN_OK;
}

gn_status gn_trials_repeat(gn_trials *trials, gn_trial *trial, double enough_ms)
{
    while (trials->are_timed && trial->runs && trial->runs < MOST_RUNS && trial->ms > enough_ms)
        GN_TRY(run_once(trials, trial));
    return GN_OK;
}

double gn_trial_cost(const gn_trials *trials, const gn_trial *trial)
{
    if (trials->are_timed)
        return trial->ms;
    gn_work shares = gn_work_shares(trial->work, trials->limits->work);
    return (shares.texels + shares.passes + shares.taps) / 3;
}

static double share_of(double value, double limit)
{
    return limit > 0 ? value / limit : 0;
}

double gn_trial_load(const gn_trials *trials, const gn_trial *trial)
{
    const gn_advise_options *limits = trials->limits;
    double load = share_of((double)trial->memory_bytes, (double)limits->memory_bytes);
    if (trials->are_timed)
        return fmax(load, share_of(trial->ms, limits->budget_ms));
    gn_work shares = gn_work_shares(trial->work, limits->work);
    return fmax(fmax(load, shares.texels), fmax(shares.passes, shares.taps));
}

double gn_trial_strain(const gn_trials *trials, const gn_trial *trial)
{
    return fmax(gn_trial_load(trials, trial), share_of(trial->error, trials->limits->max_error));
}

static bool is_admitted(const gn_trial *trial, gn_trial_filter filter)
{
    return trial->runs && filter.kinds & GN_KIND_BIT(trial->technique.kind) &&
           (!filter.admits || filter.admits(trial, filter.other));
}

static bool is_better(const gn_trials *trials, const gn_trial *a, const gn_trial *b, bool by_cost)
{
    if (by_cost || a->error == b->error)
        return gn_trial_cost(trials, a) < gn_trial_cost(trials, b);
    return a->error < b->error;
}

gn_trial *gn_trials_best_where(const gn_trials *trials, gn_trial_filter filter)
{
    gn_trial *end = trials->list + trials->count, *best = NULL;
    double least = INFINITY;
    for (const gn_trial *trial = trials->list; trial < end; trial++)
        if (is_admitted(trial, filter))
            least = fmin(least, gn_trial_strain(trials, trial));

    double most = least <= 1 ? 1 : AS_NEAR * least;
    bool by_cost = least <= 1 && trials->limits->max_error > 0;
    for (gn_trial *trial = trials->list; trial < end; trial++)
        if (is_admitted(trial, filter) && gn_trial_strain(trials, trial) <= most &&
            (!best || is_better(trials, trial, best, by_cost)))
            best = trial;
    return best;
}
