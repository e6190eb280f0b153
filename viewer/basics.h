/* Vectors, time and messages, as every part of the viewer needs them. */
#ifndef VIEWER_BASICS_H
#define VIEWER_BASICS_H

#include "viewer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        gn_status tried = (call);                                                                  \
        if (tried != GN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Each thread keeps the last message that it was given, by the library or by FAIL. */
const char *last_message(void);
void set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define FAIL(status, ...) (set_message(__VA_ARGS__), (status))

/* Seconds on CLOCK_MONOTONIC. */
double now(void);

#define DEGREE (M_PI / 180)

static inline double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* a + b t */
static inline gn_vec3 step(gn_vec3 a, gn_vec3 b, double t)
{
    return (gn_vec3){a.x + b.x * t, a.y + b.y * t, a.z + b.z * t};
}

static inline gn_vec3 scaled(gn_vec3 a, double factor)
{
    return step((gn_vec3){0}, a, factor);
}

static inline gn_vec3 between(gn_vec3 from, gn_vec3 to)
{
    return step(to, from, -1);
}

static inline double dot(gn_vec3 a, gn_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gn_vec3 cross(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length(gn_vec3 a)
{
    return sqrt(dot(a, a));
}

/* Zero stays zero. */
static inline gn_vec3 unit(gn_vec3 a)
{
    return scaled(a, 1 / fmax(length(a), 1e-300));
}

/* To a whole power of ten below `grain`, so that specs stay short. */
double rounded(double value, double grain);
gn_vec3 rounded_vector(gn_vec3 a, double grain);

#endif
