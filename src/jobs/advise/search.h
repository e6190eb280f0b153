/* The search of techniques and their keys. */
#ifndef GN_JOBS_ADVISE_SEARCH_H
#define GN_JOBS_ADVISE_SEARCH_H

#include "jobs/advise/trials.h"

/* Tries the techniques that are in the running. With `keeps_soft`, maps must use `contact`. */
gn_status gn_trials_search(gn_trials *trials, bool keeps_soft);

#endif
