/* Runs a situation that has a known answer on every technique in subjects.c, and again under
 * seeded rotations, scales from 0.001 to 1000, and moves out to map coordinates. */
#ifndef TEST_TECHNIQUES_SUITE_H
#define TEST_TECHNIQUES_SUITE_H

#include "support/oracle.h"

/* How a technique is handed its receivers. */
typedef enum presentation {
    AS_DOUBLES,
    AS_FLOATS, /* about an origin */
    AS_VIEW    /* with their camera; each point of a list gets a one-pixel view of its own */
} presentation;

/* Lengths are in the situations' own unit, in which casters are about 1 across. */
typedef struct subject {
    const char *spec;
    presentation presentation;
    bool is_ground_only; /* it shades only receivers on a large flat surface */
    bool is_hard;        /* with these keys, penumbras do not follow the light's size */
    double margin;       /* receivers nearer than this to a shadow's edge are not checked */
    double within;       /* how far V may be from 0 or 1 */
    size_t turns;        /* if above 0, it takes one trial in this many, to keep the suite quick */
} subject;

/* Ends with a NULL spec. */
extern const subject subjects[];

typedef struct situation {
    const test_shape *shape;
    gn_light light;
    const test_probes *probes; /* those whose `expected` is NaN are not checked */
    bool is_off_ground;        /* some receivers are not on a large flat surface */

    const test_shape *screen; /* optional: a quad that `cutout` covers once */
    const gn_cutout *cutout;

    bool hides_normals;
    double rounding;     /* if above 0, positions are rounded to multiples of it */
    bool is_depth_image; /* a view is handed over as 24-bit depths */

    /* If above 0, this is the nth of many like situations, which share the placements out. */
    size_t variant;
    const gn_transform *placement; /* optional: the only one to try */
} situation;

/* Techniques that lack something the situation needs must refuse it. Lights with a size are tried
 * only on techniques whose penumbras follow it. */
void suite_check(gn_context *context, const situation *s);

/* A 40 x 30 view, with z up. */
test_probes suite_view(const test_shape *shape, gn_vec3 eye, gn_vec3 target, double fov);

#endif
