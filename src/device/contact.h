/* Decides, in doubles, the few blockers that lie too close to a receiver for floats to judge. */
#ifndef GN_DEVICE_CONTACT_H
#define GN_DEVICE_CONTACT_H

#include "scene/query.h"

/* A triangle of a world. */
typedef struct gn_triangle_ref {
    const gn_placement *placement;
    uint32_t leaf;
    int member;
} gn_triangle_ref;

/* A receiver's ray, in the local frame. */
typedef struct gn_shadow_ray {
    float origin[3];
    float normal[3];    /* zero if there is none */
    float direction[3]; /* ends on the light, unless that is distant */
} gn_shadow_ray;

/* Rays stop this share short of a light, which often sits on a wall or a ceiling. */
#define GN_SHORT_OF_LIGHT (1 - 0x1p-16f)

/* How far a receiver may be from its own surface through rounding that nobody declared, such as
 * that of eye + t direction. */
static inline float gn_contact_slack(const gn_world *world)
{
    return world->magnitude * 0x1p-18f;
}

/* How far a ray may run beneath its own surface before it comes out. */
static inline float gn_contact_range(const gn_query *query)
{
    return 128 * ((float)query->receivers.tolerance + gn_contact_slack(query->world) / 2);
}

/* The sign of (b - a) x (c - a) . (a - origin), which says on which side of the ray's origin the
 * triangle's plane lies; or 0 if the triangle is the receiver's own surface or holds the light. */
int gn_contact_side(const gn_query *query, const gn_shadow_ray *ray, gn_triangle_ref triangle);

/* The triangle nearest a point of the local frame, and its `distance`; or one with no placement if
 * there is none within the `distance` given. */
gn_triangle_ref gn_contact_nearest(const gn_world *world, gn_vec3 point, double *distance);

#endif
