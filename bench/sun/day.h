/* What the rows of the sun benchmark share: a day of suns, as Gnomon and as Embree work it out. */
#ifndef BENCH_SUN_DAY_H
#define BENCH_SUN_DAY_H

#include "embree/peer.h"

#include <gnomon/tools.h>

#define SUN_DAY "2027-03-21"
#define SUN_DAY_NUMBER "80"
#define SUN_STEP "10m"

/* A study on one thread, and its result for each cell or point. */
typedef struct sun_study {
    gn_context *context;
    const gn_site *site;
    gn_period *period;
    gn_study_options options;
    size_t count;
    float *hours;
    uint8_t *timeline; /* if the options want one */
} sun_study;

/* `points` may be NULL for the site's cells. */
sun_study sun_study_create(gn_context *context, const gn_site *site, const char *when,
                           const gn_receivers *points);
void sun_study_free(sun_study *study);
double sun_study_time(sun_study *study, double seconds);

typedef struct embree_day {
    double tracing,
        building; /* seconds: for all suns in its best tree, and for its quickest tree */
    size_t suns;
    double agreement, worst_agreement; /* with the study, over all suns and for the worst one */
    char mode[80];
} embree_day;

/* Traces the study's suns from the same receivers, in the same order, as packed floats. */
embree_day embree_day_time(sun_study *study, const bench_scene *triangles,
                           const gn_receivers *receivers, double seconds);

/* Each prints its rows, and gives whether their results were right. */
bool bench_points(const bench_options *options);
bool bench_rasters(const bench_options *options);

static inline const char *mark_target(bool is_met)
{
    return is_met ? "" : " (below target)";
}

static inline const char *mark_check(bool passed)
{
    return passed ? "" : " FAILED";
}

#endif
