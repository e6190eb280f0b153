/* The measures of a crowd, added up a batch of glances at a time. */
#ifndef GN_JOBS_STUDY_TALLY_H
#define GN_JOBS_STUDY_TALLY_H

#include "jobs/study/light.h"
#include "jobs/study/schedule.h"

#define GN_LONGEST_SPAN 512

typedef enum gn_sum {
    GN_SUM_SUNLIT = GN_MEASURE_COUNT, /* V x seconds */
    GN_SUM_SPELL,                     /* the seconds of the spell that is under way */
    GN_SUM_OPEN_SKY,                  /* what the sky view would sum to with nothing in the way */
    GN_SUM_COUNT
} gn_sum;

typedef struct gn_tally {
    gn_context *context;
    const gn_period *period;
    const gn_study_options *options; /* with its measures filled in */
    const gn_schedule *schedule;
    bool counts_spells;

    const gn_crowd *crowd;
    float *sums[GN_SUM_COUNT]; /* a value for each receiver, by gn_measure and gn_sum; or NULL */
    uint32_t kept;             /* the set of those that there are */
    uint8_t *slots, *timeline; /* 255 V, by slot or moment and receiver */
    bool *is_up;               /* of each sun */
    double seconds_up;
} gn_tally;

gn_tally gn_tally_create(gn_context *context, const gn_period *period,
                         const gn_study_options *options, const gn_schedule *schedule);
void gn_tally_release(gn_tally *tally);

/* The bytes that it needs for each receiver. */
size_t gn_tally_cost(const gn_tally *tally);

static inline bool gn_tally_needs_sky(const gn_tally *tally)
{
    return tally->kept >> GN_MEASURE_SKY_VIEW & 1;
}

static inline bool gn_tally_needs_suns(const gn_tally *tally)
{
    return tally->options->wants_timeline || tally->options->measures != 1u << GN_MEASURE_SKY_VIEW;
}

gn_status gn_tally_start(gn_tally *tally, const gn_crowd *crowd);

/* Suns come in the schedule's order. The glances are those of the ones that are marked as up. */
gn_status gn_tally_add_suns(gn_tally *tally, const gn_light_finder *finder, size_t first,
                            size_t end);

/* The glances are spread evenly over the sky. */
gn_status gn_tally_add_sky(gn_tally *tally, const gn_light_finder *finder);

gn_study_part gn_tally_finish(gn_tally *tally);

#endif
