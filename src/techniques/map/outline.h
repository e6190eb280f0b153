/* Receivers as the light sees them: a convex outline on a plane square to the light's axis. */
#ifndef GN_TECHNIQUES_MAP_OUTLINE_H
#define GN_TECHNIQUES_MAP_OUTLINE_H

#include "base/convex.h"
#include "techniques/map/survey.h"

/* A point p lies at (u . d, v . d) on the plane, where d = p - origin; in perspective that is
 * divided by axis . d. The three vectors are orthonormal and right-handed. */
typedef struct gn_light_space {
    gn_vec3 origin;
    gn_vec3 u, v, axis; /* light travels along the axis */
    bool is_perspective;
} gn_light_space;

gn_light_space gn_light_space_make(gn_vec3 origin, gn_vec3 axis, bool is_perspective);

/* A point's place along u, v and the axis. */
gn_vec3 gn_light_space_locate(const gn_light_space *space, gn_vec3 point);

typedef struct gn_vec2 {
    double x, y;
} gn_vec2;

/* The same space, turned about its axis so that v runs along `direction`, a unit vector. */
gn_light_space gn_light_space_turn(const gn_light_space *space, gn_vec2 direction);

#define GN_OUTLINE_SIDES 32

/* How far a shape reaches in evenly spaced directions, of which the first is +x. */
typedef struct gn_reaches {
    double toward[GN_OUTLINE_SIDES];
} gn_reaches;

/* They are infinite if some of the body lies behind a lamp. */
gn_reaches gn_reaches_of(const gn_light_space *space, gn_body body);

/* Its corners have z = 0, and there are none if nothing is left. */
typedef gn_convex gn_outline;

/* The polygon within finite reaches. */
gn_outline gn_outline_within(const gn_reaches *reaches);

typedef struct gn_span {
    double low, high;
} gn_span;

static inline gn_span gn_span_empty(void)
{
    return (gn_span){INFINITY, -INFINITY};
}

static inline gn_span gn_span_include(gn_span span, double value)
{
    return (gn_span){value < span.low ? value : span.low, value > span.high ? value : span.high};
}

static inline double gn_span_length(gn_span span)
{
    return span.high - span.low;
}

gn_span gn_outline_span(const gn_outline *outline, gn_vec2 direction);

/* The outline in the space that gn_light_space_turn makes. */
gn_outline gn_outline_turn(const gn_outline *outline, gn_vec2 direction);

/* The direction for v that gives about the smallest rectangle around the outline. */
gn_vec2 gn_outline_best_turn(const gn_outline *outline);

#endif
