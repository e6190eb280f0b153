/* Advice from needs alone. */
#ifndef GN_JOBS_ADVISE_PRACTICE_H
#define GN_JOBS_ADVISE_PRACTICE_H

#include "jobs/advise/counsel.h"

/* Sets the advice's technique, and says how it got there. */
void gn_counsel_reason(gn_counsel *counsel);

/* Drops volumes if the use is offline. */
void gn_counsel_heed_use(gn_counsel *counsel);

/* Whether a bake can meet all the needs. */
bool gn_needs_can_be_baked(uint32_t needs);

#endif
