/* Where the sun stands, and when. A time is in seconds since 1970-01-01T00:00 UTC, without leap
 * seconds, and an angle is in degrees. Part of libgnomon-tools. */
#ifndef GNOMON_SOLAR_H
#define GNOMON_SOLAR_H

#include <gnomon/context.h>

typedef struct gn_place {
    double latitude, longitude; /* WGS 84, positive to the north and east */
    double altitude;            /* in metres */
} gn_place;

/* What bends the sun's light. */
typedef struct gn_air {
    double pressure;    /* in millibars; 0 is no refraction */
    double temperature; /* in degrees Celsius */
} gn_air;

typedef struct gn_sun_position {
    double azimuth;        /* clockwise from true north */
    double elevation;      /* as it is seen, with refraction */
    double true_elevation; /* without */
} gn_sun_position;

/* One step of a period, which stands for `seconds` of it. */
typedef struct gn_moment {
    double start;   /* a time */
    double seconds; /* 0 for an instant */
    double clock;   /* `start` in hours since midnight, on the period's clock */

    /* From the Earth's centre to the sun, in metres, as it appears in the middle of the step. The
     * axes turn with the Earth: x is at longitude 0, and z at the north pole. */
    gn_vec3 sun;

    uint32_t day;             /* counts the period's days from 0 */
    double direct_irradiance; /* square to the sun, in W/m2; 0 without weather */
} gn_moment;

/* An instant, or steps in the order of time. In a period of more than a day, the steps of all days
 * lie alike about solar noon, and those at the ends of a day's hours are cut short. */
typedef struct gn_period {
    gn_context *context;
    gn_moment *moments;
    size_t moment_count;
    bool is_instant;
    bool spans_days; /* it is longer than a day, so a study may merge sun positions */

    gn_air air;
    bool has_weather;
    double diffuse_irradiation; /* of open, level ground over the whole period, in kWh/m2 */
} gn_period;

/* Where a moment's `sun` stands in the sky of a place. This takes well under a microsecond. */
GN_API gn_sun_position gn_sun_seen_from(gn_vec3 sun, const gn_place *place, const gn_air *air);

#endif
