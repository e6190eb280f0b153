/* How much light arrives at a point when nothing is in the way. A light with a size is taken to
 * shine from its centre, since V accounts for its extent, unless it is sampled. */
#ifndef GN_JOBS_SOURCE_H
#define GN_JOBS_SOURCE_H

#include "base/maths.h"

#include <gnomon/light.h>

#define GN_LUMINANCE_WEIGHTS ((gn_vec3){0.2126, 0.7152, 0.0722}) /* Rec. 709 */

#define GN_OUTLINE_CORNERS 16 /* stand for a disc */

typedef struct gn_source {
    gn_light_kind kind;
    gn_vec3 position;
    gn_vec3 axis;     /* of unit length: up, toward a sun, along a spot, square to a rect or disc */
    gn_vec3 color;    /* times the intensity */
    double luminance; /* of that */
    double radius;    /* of a disc of equal area; for a sun, the sine of its angular radius */
    double cos_outer, cos_inner;
    double reach;                        /* a sky's `distance` */
    double extent;                       /* like `radius`, but to its farthest point */
    gn_vec3 corners[GN_OUTLINE_CORNERS]; /* of a rect or disc that has an area, from its centre */
    size_t corner_count;

    bool is_sampled;  /* its irradiance is the integral over it */
    bool is_weighted; /* and its V should be weighted to match */
} gn_source;

typedef struct gn_arrival {
    gn_vec3 direction; /* toward the light, of unit length */
    double falloff;    /* 1 for a sun, else 1 / distance^2, which levels off within the radius */
    double spread;     /* about the sine of the light's angular radius */
    double distance;
} gn_arrival;

gn_source gn_source_of(const gn_light *light);

static inline bool gn_source_is_distant(const gn_source *emitter)
{
    return emitter->kind == GN_LIGHT_SUN || emitter->kind == GN_LIGHT_SKY;
}

static inline gn_arrival gn_source_arrival(const gn_source *emitter, gn_vec3 point)
{
    if (gn_source_is_distant(emitter))
        return (gn_arrival){emitter->axis, 1, emitter->radius, INFINITY};
    gn_vec3 offset = gn_vec3_sub(emitter->position, point);
    double distance = gn_vec3_length(offset);
    if (!(distance > 0))
        return (gn_arrival){emitter->axis, 0, 0, 0};
    double inverse = 1 / distance, spread = emitter->radius * inverse;
    double reach = spread > 1 ? 1 / emitter->radius : inverse;
    return (gn_arrival){gn_vec3_scale(offset, inverse), reach * reach, spread, distance};
}

/* The share of its intensity that the light sends back along `direction`. */
static inline double gn_source_beam(const gn_source *emitter, gn_vec3 direction)
{
    if (gn_source_is_distant(emitter) || emitter->kind == GN_LIGHT_POINT)
        return 1;
    double cosine = -gn_vec3_dot(direction, emitter->axis);
    if (emitter->kind != GN_LIGHT_SPOT)
        return fabs(cosine);
    if (cosine < emitter->cos_outer || cosine >= emitter->cos_inner)
        return cosine >= emitter->cos_outer;
    double ramp = (cosine - emitter->cos_outer) / (emitter->cos_inner - emitter->cos_outer);
    return ramp * ramp; /* as KHR_lights_punctual recommends */
}

/* gn_source_irradiance for a light that is sampled. */
double gn_source_integral(const gn_source *emitter, gn_vec3 point, gn_vec3 normal);

/* The irradiance on a surface of unit normal, as a multiple of the emitter's colour. */
static inline double gn_source_irradiance(const gn_source *emitter, gn_vec3 point, gn_vec3 normal)
{
    if (emitter->kind == GN_LIGHT_SKY) /* its V holds the cosine */
        return 1;
    if (emitter->is_sampled)
        return gn_source_integral(emitter, point, normal);
    gn_arrival arrival = gn_source_arrival(emitter, point);
    double cosine = gn_vec3_dot(normal, arrival.direction);
    return cosine > 0 ? cosine * arrival.falloff * gn_source_beam(emitter, arrival.direction) : 0;
}

/* A ray to one point of a light. The mean `irradiance` of those above 0 is the light's integral. */
typedef struct gn_light_sample {
    gn_vec3 direction; /* of unit length */
    double distance, irradiance;
} gn_light_sample;

/* Maps the unit square on to the light. */
gn_light_sample gn_source_sample(const gn_source *emitter, gn_vec3 point, gn_vec3 normal, double a,
                                 double b);

/* The unit vector at this cosine from a unit axis, and this share of a turn about it. */
static inline gn_vec3 gn_vec3_around(gn_vec3 axis, double cosine, double turn)
{
    gn_vec3 u, v;
    gn_vec3_basis(axis, &u, &v);
    float angle = (float)(2 * GN_PI * turn);
    gn_vec3 aside = gn_vec3_step(gn_vec3_scale(u, cosf(angle)), v, sinf(angle));
    return gn_vec3_step(gn_vec3_scale(axis, cosine), aside, sqrt(1 - cosine * cosine));
}

#endif
