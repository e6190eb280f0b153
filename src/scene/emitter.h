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
    GN_EMITTER_RECT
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

    bool has_cone;
    float cone_apex[3], cone_axis[3];
    float cone_chord; /* between the axis and a unit vector on the cone */
} gn_emitter;

/* `light` has been checked. */
gn_emitter gn_emitter_from_light(const gn_light *light, gn_vec3 origin);

#endif
