/* ERFA gives the sun's apparent place against the equator of the date (the celestial intermediate
 * system) every fourth day. It moves so smoothly there that a cubic through four such nodes is good
 * to 0.00005 degrees, which leaves only the Earth's turn to work out for each moment.
 * UT1 is taken as UTC: they differ by under 0.9 s, and not in a way that is known ahead. */
#include "jobs/solar/sun.h"

#include "base/maths.h"
#include "base/memory.h"
#include "jobs/solar/calendar.h"

#if GN_HAVE_ERFA
#include <erfa.h>
#include <erfam.h>
#endif

#define NODE_SECONDS (4 * GN_DAY)
#define EPOCH_JULIAN_DATE 2440587.5

#define EQUATOR_RADIUS 6378137.0
#define ECCENTRICITY_SQUARED 6.69437999014e-3

/* The true elevation at which the top of the sun's disc is seen to set. */
#define SUNSET (-0.8333)

#if GN_HAVE_ERFA
/* TT - UTC, in seconds. Leap seconds give it from 1960. Before, it is within 15 s of a line that
 * falls to 0 in 1900, and the sun takes 88 s to move 0.001 degrees along its path. */
static double terrestrial_lead(double time)
{
    struct tm date = gn_date_of(time);
    double leaps = 0;
    if (date.tm_year < 60)
        return fmax(0, date.tm_year * 0.55);
    eraDat(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, 0, &leaps);
    return ERFA_TTMTAI + leaps;
}

static gn_vec3 apparent_sun(double time)
{
    double days = (time + terrestrial_lead(time)) / GN_DAY;
    double from_sun[2][3], from_barycentre[2][3], toward[3], velocity[3], seen[3], distance;
    eraEpv00(EPOCH_JULIAN_DATE, days, from_sun, from_barycentre);
    eraPn(from_sun[0], &distance, toward);
    eraSxp(-1, toward, toward);
    eraSxp(1 / ERFA_DC, from_barycentre[1], velocity);
    eraAb(toward, velocity, distance, sqrt(1 - eraPdp(velocity, velocity)), seen);

    double to_equator[3][3];
    eraC2i00b(EPOCH_JULIAN_DATE, days, to_equator);
    eraRxp(to_equator, seen, seen);
    return gn_vec3_scale((gn_vec3){seen[0], seen[1], seen[2]}, distance * ERFA_DAU);
}

gn_status gn_ephemeris_create(gn_context *context, double from, double to, gn_ephemeris *ephemeris)
{
    double first = (floor(from / NODE_SECONDS) - 1) * NODE_SECONDS;
    size_t count = (size_t)((to - first) / NODE_SECONDS) + 3;
    *ephemeris = (gn_ephemeris){gn_allocate(context, count, sizeof(gn_vec3)), count, first};
    if (!ephemeris->nodes)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        ephemeris->nodes[i] = apparent_sun(first + (double)i * NODE_SECONDS);
    return GN_OK;
}

static double earth_angle(double time)
{
    return eraEra00(EPOCH_JULIAN_DATE, time / GN_DAY);
}
#else
gn_status gn_ephemeris_create(gn_context *context, double from, double to, gn_ephemeris *ephemeris)
{
    (void)from, (void)to;
    *ephemeris = (gn_ephemeris){0};
    return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                   "this build cannot find the sun; install liberfa-dev and build again");
}

static double earth_angle(double time)
{
    (void)time;
    return NAN;
}
#endif

gn_vec3 gn_ephemeris_sun(const gn_ephemeris *ephemeris, double time)
{
    double at = (time - ephemeris->first_time) / NODE_SECONDS;
    double second = fmin(fmax(floor(at), 1), (double)ephemeris->count - 3), t = at - second;
    const gn_vec3 *nodes = ephemeris->nodes + (size_t)second - 1;
    gn_vec3 sun = gn_vec3_scale(nodes[0], -t * (t - 1) * (t - 2) / 6);
    sun = gn_vec3_step(sun, nodes[1], (t + 1) * (t - 1) * (t - 2) / 2);
    sun = gn_vec3_step(sun, nodes[2], -(t + 1) * t * (t - 2) / 2);
    sun = gn_vec3_step(sun, nodes[3], (t + 1) * t * (t - 1) / 6);
    double angle = earth_angle(time), c = cos(angle), s = sin(angle);
    return (gn_vec3){c * sun.x + s * sun.y, c * sun.y - s * sun.x, sun.z};
}

double gn_ephemeris_noon(const gn_ephemeris *ephemeris, double longitude, double time)
{
    for (int turn = 0; turn < 2; turn++) {
        gn_vec3 sun = gn_ephemeris_sun(ephemeris, time);
        double to_go = remainder(atan2(sun.y, sun.x) - gn_radians(longitude), 2 * GN_PI);
        time += to_go / (2 * GN_PI) * GN_DAY;
    }
    return time;
}

gn_status gn_time_check(gn_context *context, double time)
{
    if (!(time >= gn_midnight_of(GN_FIRST_YEAR, 1, 1) &&
          time <= gn_midnight_of(GN_LAST_YEAR + 1, 1, 1)))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a time must lie in the years %d to %d",
                       GN_FIRST_YEAR, GN_LAST_YEAR);
    return GN_OK;
}

gn_status gn_sun_at(gn_context *context, double time, gn_vec3 *sun)
{
    GN_TRY(gn_time_check(context, time));
    gn_ephemeris ephemeris;
    GN_TRY(gn_ephemeris_create(context, time, time, &ephemeris));
    *sun = gn_ephemeris_sun(&ephemeris, time);
    gn_release(context, ephemeris.nodes);
    return GN_OK;
}

/* The radius of curvature square to the meridian. */
static double prime_radius(double sine_of_latitude)
{
    return EQUATOR_RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sine_of_latitude * sine_of_latitude);
}

gn_vec3 gn_degree_lengths(double latitude)
{
    double prime = prime_radius(sin(gn_radians(latitude))), ratio = prime / EQUATOR_RADIUS;
    return (gn_vec3){gn_radians(prime * cos(gn_radians(latitude))),
                     gn_radians(prime * ratio * ratio * (1 - ECCENTRICITY_SQUARED)), 0};
}

/* A place from the Earth's centre, and its axes. */
typedef struct station {
    gn_vec3 position, east, up;
} station;

static station station_at(const gn_place *place)
{
    double latitude = gn_radians(place->latitude), longitude = gn_radians(place->longitude);
    station s = {.east = {-sin(longitude), cos(longitude), 0}};
    s.up = (gn_vec3){cos(latitude) * s.east.y, -cos(latitude) * s.east.x, sin(latitude)};
    double prime = prime_radius(s.up.z);
    s.position = gn_vec3_scale(s.up, prime + place->altitude);
    s.position.z -= ECCENTRICITY_SQUARED * prime * s.up.z;
    return s;
}

double gn_place_distance(const gn_place *a, const gn_place *b)
{
    return gn_vec3_length(gn_vec3_sub(station_at(a).position, station_at(b).position));
}

/* Saemundsson's formula (1986), for air at 1010 millibars and 283 K, scaled by its density. */
static double refraction(double true_elevation, const gn_air *air)
{
    if (!air || true_elevation < SUNSET)
        return 0;
    double minutes = 1.02 / tan(gn_radians(true_elevation + 10.3 / (true_elevation + 5.11)));
    return fmax(minutes, 0) / 60 * (air->pressure / 1010) * (283 / (273 + air->temperature));
}

gn_sun_position gn_sun_seen_from(gn_vec3 sun, const gn_place *place, const gn_air *air)
{
    station here = station_at(place);
    gn_vec3 toward = gn_vec3_sub(sun, here.position);
    double east = gn_vec3_dot(toward, here.east);
    double north = gn_vec3_dot(toward, gn_vec3_cross(here.up, here.east));
    double elevation =
        atan2(gn_vec3_dot(toward, here.up), sqrt(east * east + north * north)) / gn_radians(1);
    return (gn_sun_position){180 + atan2(-east, -north) / gn_radians(1),
                             elevation + refraction(elevation, air), elevation};
}

gn_vec3 gn_sun_direction(gn_sun_position position, double north, bool is_y_up)
{
    double bearing = gn_radians(position.azimuth + north),
           elevation = gn_radians(position.elevation);
    double right = cos(elevation) * sin(bearing), ahead = cos(elevation) * cos(bearing);
    return is_y_up ? (gn_vec3){right, sin(elevation), -ahead}
                   : (gn_vec3){right, ahead, sin(elevation)};
}

gn_status gn_place_check(gn_context *context, const gn_place *place)
{
    if (!(fabs(place->latitude) <= 90 && fabs(place->longitude) <= 360))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--at: %g,%g is no place; the latitude comes first, from -90 to 90, then "
                       "the longitude, from -180 to 180",
                       place->latitude, place->longitude);
    if (!(place->altitude >= -1000 && place->altitude <= 40000))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--at: the altitude must be from -1000 to 40000 metres, not %g",
                       place->altitude);
    return GN_OK;
}
