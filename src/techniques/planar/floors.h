/* A scene's large flat surfaces. */
#ifndef GN_TECHNIQUES_PLANAR_FLOORS_H
#define GN_TECHNIQUES_PLANAR_FLOORS_H

#include "techniques/charted.h"

typedef struct gn_planar {
    gn_charted charted;
    gn_floor floors[GN_MAX_PLANES];
    size_t floor_count;
} gn_planar;

/* Finds the planes that hold a good share of the scene's area, largest first. */
gn_status gn_floors_find(const gn_world *world, gn_planar *planar);

/* Sets a floor's thickness from the triangles that lie in it. */
void gn_floor_measure(const gn_world *world, gn_floor *floor);

static inline double gn_floor_height(const gn_floor *floor, gn_vec3 point)
{
    return gn_vec3_dot(floor->normal, point) + floor->offset;
}

/* Whether a triangle is part of the floor's own surface. */
bool gn_floor_holds(const gn_floor *floor, const gn_vec3 corners[3]);

#endif
