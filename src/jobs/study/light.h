/* What a crowd sees of the sky in a batch of directions. */
#ifndef GN_JOBS_STUDY_LIGHT_H
#define GN_JOBS_STUDY_LIGHT_H

#include "jobs/study/crowd.h"

#define GN_GLANCES 48 /* in a batch */

typedef struct gn_glance {
    gn_vec3 direction; /* a unit vector east, north and up; above the horizon */

    /* What each cover lets by. NULL where nothing of it was in the way. */
    uint16_t *swept[GN_COVER_COUNT]; /* a bit for each cell */
    float *traced[GN_COVER_COUNT];
} gn_glance;

typedef struct gn_light_finder {
    gn_parcels *parcels;
    gn_glance glances[GN_GLANCES];
    size_t count;

    uint16_t *bits[GN_COVER_COUNT];
    float *values[GN_COVER_COUNT], *spare;
} gn_light_finder;

/* The bytes that it needs for each receiver of a crowd. */
size_t gn_light_finder_cost(const gn_site *site, bool is_swept);
void gn_light_finder_release(gn_light_finder *finder);

/* Fills in the glances, given their directions and count. */
gn_status gn_find_light(gn_light_finder *finder, const gn_crowd *crowd);

/* Gives V for `count` receivers of one span, from its start. It may be written to `room`, which
 * holds a whole number of groups. */
const float *gn_glance_read(const gn_light_finder *finder, const gn_glance *glance,
                            const gn_crowd *crowd, size_t span, size_t count, float *room);

#endif
