/* The suns that a study must shade, and the order in which it goes through a period's moments. */
#ifndef GN_JOBS_STUDY_SCHEDULE_H
#define GN_JOBS_STUDY_SCHEDULE_H

#include "base/context.h"

#include <gnomon/solar.h>

/* One moment, or several of different days whose suns are close. */
typedef struct gn_scheduled_sun {
    gn_vec3 position; /* as in gn_moment */
    double seconds;   /* of all its moments; 1 for an instant */
    double energy;    /* their direct light, in kWh/m2 */
    uint32_t slot;    /* no later sun has the same until this one's last moment has been visited */
    uint32_t first_visit;
} gn_scheduled_sun;

typedef struct gn_visit_to_moment {
    uint32_t moment, sun;
    bool ends_spell; /* the next visit does not follow on from it */
    float start;     /* hours on the clock, which do not wrap within a day */
} gn_visit_to_moment;

/* Days are visited whole, in order of the sun's declination. Suns are in order of first use. */
typedef struct gn_schedule {
    gn_scheduled_sun *suns;
    size_t sun_count, slot_count;
    gn_visit_to_moment *visits;
    size_t visit_count;
} gn_schedule;

/* Release it whether or not this succeeds. */
gn_status gn_schedule_plan(gn_context *context, const gn_period *period, gn_schedule *schedule);
void gn_schedule_release(gn_context *context, gn_schedule *schedule);

#endif
