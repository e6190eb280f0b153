/* Advice by measurement on a scene. */
#ifndef GN_JOBS_ADVISE_VERDICT_H
#define GN_JOBS_ADVISE_VERDICT_H

#include "jobs/advise/counsel.h"

/* Sets the advice's technique and its figures, and says how it got there. */
gn_status gn_counsel_measure(gn_counsel *counsel, const gn_subject *subject);

#endif
