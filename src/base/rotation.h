/* Rotations as quaternions, and turning evenly from one to another. */
#ifndef GN_BASE_ROTATION_H
#define GN_BASE_ROTATION_H

#include "base/maths.h"

/* Of any length. Zero turns nothing. */
typedef struct gn_rotation {
    gn_vec3 vector;
    double scalar;
} gn_rotation;

GN_SHARED gn_transform gn_rotation_matrix(gn_rotation rotation);

/* A `share` of the shorter way from one to the other. */
GN_SHARED gn_rotation gn_rotation_blend(gn_rotation from, gn_rotation to, double share);

/* Turns a vector evenly toward another, while its length changes linearly. */
gn_vec3 gn_vec3_swing(gn_vec3 from, gn_vec3 to, double share);

/* Blends the rotations of two maps evenly, and the rest of them linearly. */
gn_transform gn_transform_blend(const gn_transform *from, const gn_transform *to, double share);

#endif
