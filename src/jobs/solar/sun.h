/* The sun's path over a stretch of time, and the shape of the Earth. */
#ifndef GN_JOBS_SOLAR_SUN_H
#define GN_JOBS_SOLAR_SUN_H

#include "base/context.h"

#include <gnomon/solar.h>

typedef struct gn_ephemeris {
    gn_vec3 *nodes; /* the caller releases them */
    size_t count;
    double first_time;
} gn_ephemeris;

gn_status gn_ephemeris_create(gn_context *context, double from, double to, gn_ephemeris *ephemeris);

/* A moment's `sun`. */
gn_vec3 gn_ephemeris_sun(const gn_ephemeris *ephemeris, double time);

/* When the sun crosses a longitude, within half a day of `time`. */
double gn_ephemeris_noon(const gn_ephemeris *ephemeris, double longitude, double time);

/* The metres in a degree of longitude (x) and of latitude (y) on the WGS 84 ellipsoid. */
gn_vec3 gn_degree_lengths(double latitude);

/* In metres, through the Earth: the same as over it, for places that are near. */
double gn_place_distance(const gn_place *a, const gn_place *b);

gn_status gn_time_check(gn_context *context, double time);
gn_status gn_place_check(gn_context *context, const gn_place *place);

#endif
