/* A light's geometry in a world's local frame. */
#ifndef GN_SCENE_EMITTER_H
#define GN_SCENE_EMITTER_H

#include "base/maths.h"

#include <gnomon/light.h>

typedef enum gn_emitter_shape {
    GN_EMITTER_POINT, /* no size: shadows are hard */
    GN_EMITTER_CAP,   /* a sun: a cap of directions */
    GN_EMITTER_SPHERE,
    GN_EMITTER_DISC,
    GN_EMITTER_RECT,
    GN_EMITTER_SKY /* distant, and `centre` is up */
} gn_emitter_shape;

typedef struct gn_emitter {
    gn_emitter_shape shape;
    bool is_distant; /* a sun: `centre` is the unit vector toward it, from any point */
    float centre[3];

    /* Half-axes about the centre, of a parallelogram for a rect and an ellipsoid otherwise. A cap
     * has those of the disc that it covers at distance 1. Axes that a shape lacks are zero. */
    float axes[3][3];
    float radius;     /* sphere and disc; for a cap, the tangent of half its angle */
    float cap_height; /* 1 - the cosine of half a cap's angle */
    float reach;      /* of a distant light: above 0, nothing further from a receiver hides it */
    float shift[2];   /* of a sky's directions, as shares of a step in height and of a turn */

    bool has_cone;
    float cone_apex[3], cone_axis[3];
    float cone_chord; /* between the axis and a unit vector on the cone */
} gn_emitter;

/* `light` has been checked. */
GN_SHARED gn_emitter gn_emitter_from_light(const gn_light *light, gn_vec3 origin);

/* The length of a distant light's shadow rays. */
static inline float gn_emitter_reach(const gn_emitter *emitter)
{
    return emitter->reach > 0 ? emitter->reach : INFINITY;
}

/* Of unit length. */
static inline gn_vec3 gn_sky_up(const gn_light *sky)
{
    return gn_vec3_length(sky->up) > 0 ? gn_vec3_normalize(sky->up) : (gn_vec3){0, 1, 0};
}

/* One of the directions that stand for a sky. All receivers share them. */
typedef struct gn_sky_sample {
    float direction[3];
    float weight; /* in proportion to the solid angle that it stands for */
} gn_sky_sample;

/* The directions that are traced for a technique's `samples`. Of those all round, half are over a
 * receiver's horizon. A sky that is far away is often seen through a small gap, and gets more. */
static inline uint32_t gn_sky_sample_count(const gn_emitter *sky, uint32_t samples)
{
    return (sky->reach > 0 ? 2 : 4) * samples;
}

GN_SHARED gn_sky_sample gn_sky_sample_at(const gn_emitter *sky, uint32_t index, uint32_t count);

/* V where nothing is in the way, for a normal of unit length. */
static inline float gn_sky_open_share(const gn_emitter *sky, const float normal[3])
{
    const float *up = sky->centre;
    float cosine = normal[0] * up[0] + normal[1] * up[1] + normal[2] * up[2];
    return sky->reach > 0 ? 1 : fminf(fmaxf((1 + cosine) / 2, 0), 1);
}

#endif
