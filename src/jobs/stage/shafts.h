/* Judging how well a light would show as shafts in fog. */
#ifndef GN_JOBS_SHAFTS_H
#define GN_JOBS_SHAFTS_H

#include "jobs/stage/survey.h"

/* Gives how much the lit share of the air differs between neighbours in the survey's thumbnail. */
gn_status gn_shafts_judge(const gn_survey *survey, const gn_light *light, double *contrast);

#endif
