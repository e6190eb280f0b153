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
    double clock;   /* `start` on the period's clock, in hours since its day's midnight; a solar day
                     * may begin before 0 or end after 24 */

    /* From the Earth's centre to the sun, in metres, as it appears in the middle of the step. The
     * axes turn with the Earth: x is at longitude 0, and z at the north pole. */
    gn_vec3 sun;

    uint32_t day;             /* counts the period's days from 0 */
    double direct_irradiance; /* facing the sun, in W/m2; 0 without weather */
} gn_moment;

/* What was assumed where the input did not say, in sentences for the user. */
typedef struct gn_assumptions {
    char **lines;
    size_t count;
} gn_assumptions;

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

    /* The rest describes a period that gn_period_create made. Studies do not need it. */
    gn_place place;
    double step; /* in seconds; 0 for an instant */
    size_t day_count;
    const char *clock_name; /* such as "Europe/Oslo", "UTC+05:30" or "solar time" */
    struct gn_clock *clock;
    gn_assumptions assumptions;
} gn_period;

/* The texts are as people type them, and all but `when` may be NULL. Messages name them as the
 * command does: --when, --tz, --between and --step. Years run from 1800 to 2200. */
typedef struct gn_period_options {
    /* An instant, "2027-03-21T14:00" or "2027-03-21T14:00+01:00"; a local solar day, "2027-03-21";
     * a month or a year of such days; or a range "A..B", which includes a last day. */
    const char *when;

    /* The period's clock: "Europe/Oslo", "+05:30", "UTC" or "solar". By default it is the offset in
     * `when`; without either it is solar time, and times of day are refused. */
    const char *zone;

    const char *between; /* the hours of each day that count: "09:00..15:00" */
    const char *step;    /* a duration; by default "5m" */

    double pressure;    /* in millibars; if negative, the standard one at the place's altitude */
    double temperature; /* in degrees Celsius */

    /* In place of `when`: rising times, each the middle of a step and with a sun of its own. By
     * default the step is the least gap between them, and the clock is UTC. */
    const double *times;
    size_t time_count;
} gn_period_options;

/* Standard pressure, and 12 degrees. */
GN_API gn_period_options gn_period_options_default(void);

#define GN_MAX_MOMENTS 16777216u

/* An instant is a period of one moment. Steps at night are kept. Bad text is GN_ERROR_ARGUMENT. */
GN_API gn_status gn_period_create(gn_context *context, const gn_place *place,
                                  const gn_period_options *options, gn_period **period);
GN_API void gn_period_destroy(gn_period *period);

/* Takes the direct and diffuse light of the period's dates and hours from an EPW file. */
GN_API gn_status gn_period_read_weather(gn_period *period, const char *path);

#define GN_TIME_SIZE 32

/* Writes a time on the period's clock, to the second: "2027-03-21T14:00:00+01:00". Solar time has
 * no offset. The date is always the first 10 characters, and hours and minutes are 11 to 15. */
GN_API void gn_period_format_time(const gn_period *period, double time, char text[GN_TIME_SIZE]);

/* Reads "30s", "10m", "10 min", "1.5h", "1h30m" or "PT10M". `what` names it in messages. */
GN_API gn_status gn_duration_parse(gn_context *context, const char *what, const char *text,
                                   double *seconds);

/* Reads "LAT,LON" or "LAT,LON,METRES": "48.14,11.57", "33.87S 151.21E". */
GN_API gn_status gn_place_parse(gn_context *context, const char *text, gn_place *place);

/* A moment's `sun` for any time. This takes 0.2 ms; a period is far quicker for many times. */
GN_API gn_status gn_sun_at(gn_context *context, double time, gn_vec3 *sun);

/* Where a moment's `sun` stands in the sky of a place. This takes well under a microsecond. */
GN_API gn_sun_position gn_sun_seen_from(gn_vec3 sun, const gn_place *place, const gn_air *air);

/* The unit vector toward the sun as it is seen, with z up, or else y. True north is `north` degrees
 * clockwise from y, or from -z if y is up. */
GN_API gn_vec3 gn_sun_direction(gn_sun_position position, double north, bool is_y_up);

#endif
