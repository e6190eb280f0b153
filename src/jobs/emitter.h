/* How much light arrives at a point when nothing is in the way. A light with a size is taken to
 * shine from its centre, since V accounts for its extent. */
#ifndef GN_JOBS_EMITTER_H
#define GN_JOBS_EMITTER_H

#include "base/maths.h"

#include <gnomon/light.h>

#define GN_LUMINANCE_WEIGHTS ((gn_vec3){0.2126, 0.7152, 0.0722}) /* Rec. 709 */

typedef struct gn_emitter {
    gn_light_kind kind;
    gn_vec3 position;
    gn_vec3 axis;     /* of unit length: up, toward a sun, along a spot, square to a rect or disc */
    gn_vec3 color;    /* times the intensity */
    double luminance; /* of that */
    double radius;    /* of a disc of equal area; for a sun, the sine of its angular radius */
    double cos_outer, cos_inner;
} gn_emitter;

typedef struct gn_arrival {
    gn_vec3 direction; /* toward the light, of unit length */
    double falloff;    /* 1 for a sun, else 1 / distance^2, which levels off within the radius */
    double spread;     /* about the sine of the light's angular radius */
} gn_arrival;

gn_emitter gn_emitter_of(const gn_light *light);

static inline bool gn_emitter_is_distant(const gn_emitter *emitter)
{
    return emitter->kind == GN_LIGHT_SUN || emitter->kind == GN_LIGHT_SKY;
}

static inline gn_arrival gn_emitter_arrival(const gn_emitter *emitter, gn_vec3 point)
{
    if (gn_emitter_is_distant(emitter))
        return (gn_arrival){emitter->axis, 1, emitter->radius};
    gn_vec3 offset = gn_vec3_sub(emitter->position, point);
    double distance = gn_vec3_length(offset);
    if (!(distance > 0))
        return (gn_arrival){emitter->axis, 0, 0};
    double inverse = 1 / distance, spread = emitter->radius * inverse;
    double reach = spread > 1 ? 1 / emitter->radius : inverse;
    return (gn_arrival){gn_vec3_scale(offset, inverse), reach * reach, spread};
}

/* The share of its intensity that the light sends back along `direction`. */
static inline double gn_emitter_beam(const gn_emitter *emitter, gn_vec3 direction)
{
    if (gn_emitter_is_distant(emitter) || emitter->kind == GN_LIGHT_POINT)
        return 1;
    double cosine = -gn_vec3_dot(direction, emitter->axis);
    if (emitter->kind != GN_LIGHT_SPOT)
        return fabs(cosine);
    if (cosine < emitter->cos_outer || cosine >= emitter->cos_inner)
        return cosine >= emitter->cos_outer;
    double ramp = (cosine - emitter->cos_outer) / (emitter->cos_inner - emitter->cos_outer);
    return ramp * ramp; /* as KHR_lights_punctual recommends */
}

/* The irradiance on a surface of unit normal, as a multiple of the emitter's colour. */
static inline double gn_emitter_irradiance(const gn_emitter *emitter, gn_vec3 point, gn_vec3 normal)
{
    if (emitter->kind == GN_LIGHT_SKY) /* its V holds the cosine */
        return 1;
    gn_arrival arrival = gn_emitter_arrival(emitter, point);
    double cosine = gn_vec3_dot(normal, arrival.direction);
    return cosine > 0 ? cosine * arrival.falloff * gn_emitter_beam(emitter, arrival.direction) : 0;
}

#endif
