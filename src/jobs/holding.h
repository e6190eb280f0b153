/* A lighting holds the shadows of as many lights as fit in a budget. The others are made again when
 * they are needed, and give the same bits, so what is held changes time and memory but no result.
 */
#ifndef GN_JOBS_HOLDING_H
#define GN_JOBS_HOLDING_H

#include "jobs/lighting.h"

/* Holds a group of lights from `first` up to `*end`, which is at least one, and lets go of the
 * rest. Like focusing, it changes the lighting. */
gn_status gn_lighting_hold(gn_lighting *lighting, size_t first, size_t *end);

/* While a job goes through the lights, however often it queries them, none is kept for that. */
void gn_lighting_set_thrifty(gn_lighting *lighting, bool is_thrifty);

bool gn_lighting_holds_all(const gn_lighting *lighting);

typedef struct gn_lease {
    const gn_shadow *shadow;
    gn_shadow *own; /* the same if it was made for this lease, else NULL; destroy it when done */
} gn_lease;

/* One light's shadow, in focus. Any thread may ask. */
gn_status gn_lighting_lease(const gn_lighting *lighting, size_t light, gn_lease *lease);

/* gn_shadow_query_into, on a lease. */
gn_status gn_lighting_query_shadow(const gn_lighting *lighting, size_t light,
                                   const gn_receivers *receivers, const gn_output *output);

#endif
