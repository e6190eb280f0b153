/* The specs that have been measured on a scene, and how they rank. */
#ifndef GN_JOBS_ADVISE_TRIALS_H
#define GN_JOBS_ADVISE_TRIALS_H

#include "jobs/advise/counsel.h"

#define GN_MAX_TRIALS 1024

typedef struct gn_trial {
    gn_technique technique;
    gn_words spec;
    uint32_t runs; /* 0 if it was refused */
    double ms;     /* the least of its runs: other work on the machine only ever adds time */
    double error;
    size_t memory_bytes;
    gn_work work;
} gn_trial;

typedef struct gn_trials {
    gn_counsel *counsel;
    const gn_advise_options *limits;
    bool are_timed; /* if not, work stands in for time */
    gn_rig rig;
    float *mask;
    gn_trial *list;
    size_t count;
    double spent_ms;
    gn_words refusals[GN_TECHNIQUE_KIND_COUNT]; /* the last of each kind */
} gn_trials;

/* Release them whether or not this succeeds. */
gn_status gn_trials_prepare(gn_counsel *counsel, const gn_subject *subject, gn_trials *trials);
void gn_trials_release(gn_trials *trials);

/* Measures the technique's spelled spec, unless that has been done. The list must have room. */
gn_status gn_trials_try(gn_trials *trials, const gn_technique *technique, gn_trial **trial);

/* Runs a trial again, until it has had a few runs or its time is within `enough_ms`. */
gn_status gn_trials_repeat(gn_trials *trials, gn_trial *trial, double enough_ms);

/* Its time or, if that does not count, its mean share of the budget of work. */
double gn_trial_cost(const gn_trials *trials, const gn_trial *trial);

/* Its largest share of the time, memory or work that is allowed. */
double gn_trial_load(const gn_trials *trials, const gn_trial *trial);

/* The same, with its share of the error that is allowed. Up to 1, it meets all limits. */
double gn_trial_strain(const gn_trials *trials, const gn_trial *trial);

typedef struct gn_trial_filter {
    uint32_t kinds;
    bool (*admits)(const gn_trial *trial, const gn_trial *other); /* optional */
    const gn_trial *other;
} gn_trial_filter;

/* The best of those that meet all limits or, if none does, of those that come nearest; or NULL. */
gn_trial *gn_trials_best_where(const gn_trials *trials, gn_trial_filter filter);

static inline gn_trial *gn_trials_best(const gn_trials *trials, uint32_t kinds)
{
    return gn_trials_best_where(trials, (gn_trial_filter){.kinds = kinds});
}

#endif
