/* Counting what a technique asks of a GPU, for when there is none to time. */
#ifndef GN_JOBS_ADVISE_WORK_H
#define GN_JOBS_ADVISE_WORK_H

#include "jobs/advise/counsel.h"

#define GN_TAPS_PER_RAY 16

/* Fills the zeros of `budget` with the platform's own. */
void gn_work_settle(gn_platform platform, gn_work *budget);

/* For the dearest light, which has `map_count` maps in focus if the technique is `map`. */
gn_work gn_work_count(const gn_subject *subject, const gn_technique *technique, size_t map_count);

/* Each part of `work`, as a share of the budget's. */
gn_work gn_work_shares(gn_work work, gn_work budget);

gn_words gn_work_words(gn_work work);

#endif
