/* Vectors, boxes and affine maps in doubles: the maths outside the inner loops. */
#ifndef GN_BASE_MATHS_H
#define GN_BASE_MATHS_H

#include "base/context.h"

#include <math.h>

#define GN_PI 3.14159265358979323846

static inline double gn_radians(double degrees)
{
    return degrees * (GN_PI / 180);
}

static inline size_t gn_size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline double gn_vec3_get(gn_vec3 a, int axis)
{
    return (double[]){a.x, a.y, a.z}[axis];
}

static inline gn_vec3 gn_vec3_from_floats(const float xyz[3])
{
    return (gn_vec3){xyz[0], xyz[1], xyz[2]};
}

static inline void gn_vec3_to_floats(gn_vec3 a, float xyz[3])
{
    xyz[0] = (float)a.x;
    xyz[1] = (float)a.y;
    xyz[2] = (float)a.z;
}

static inline gn_vec3 gn_vec3_add(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline gn_vec3 gn_vec3_sub(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline gn_vec3 gn_vec3_scale(gn_vec3 a, double factor)
{
    return (gn_vec3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b t */
static inline gn_vec3 gn_vec3_step(gn_vec3 a, gn_vec3 b, double t)
{
    return gn_vec3_add(a, gn_vec3_scale(b, t));
}

static inline double gn_vec3_dot(gn_vec3 a, gn_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gn_vec3 gn_vec3_cross(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double gn_vec3_length(gn_vec3 a)
{
    return sqrt(gn_vec3_dot(a, a));
}

/* Zero stays zero. */
static inline gn_vec3 gn_vec3_normalize(gn_vec3 a)
{
    double length = gn_vec3_length(a);
    return length > 0 ? gn_vec3_scale(a, 1 / length) : a;
}

static inline bool gn_vec3_is_finite(gn_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

/* The axis of the component that is largest in magnitude. */
static inline int gn_vec3_major_axis(gn_vec3 a)
{
    if (fabs(a.z) >= fabs(a.x) && fabs(a.z) >= fabs(a.y))
        return 2;
    return fabs(a.y) >= fabs(a.x) ? 1 : 0;
}

static inline gn_bounds gn_bounds_empty(void)
{
    return (gn_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool gn_bounds_is_empty(gn_bounds box)
{
    return box.min.x > box.max.x;
}

static inline gn_bounds gn_bounds_union(gn_bounds a, gn_bounds b)
{
    return (gn_bounds){
        {a.min.x < b.min.x ? a.min.x : b.min.x, a.min.y < b.min.y ? a.min.y : b.min.y,
         a.min.z < b.min.z ? a.min.z : b.min.z},
        {a.max.x > b.max.x ? a.max.x : b.max.x, a.max.y > b.max.y ? a.max.y : b.max.y,
         a.max.z > b.max.z ? a.max.z : b.max.z}};
}

static inline gn_bounds gn_bounds_include(gn_bounds box, gn_vec3 point)
{
    return gn_bounds_union(box, (gn_bounds){point, point});
}

static inline gn_vec3 gn_bounds_nearest_point(gn_bounds box, gn_vec3 p)
{
    return (gn_vec3){fmin(fmax(p.x, box.min.x), box.max.x), fmin(fmax(p.y, box.min.y), box.max.y),
                     fmin(fmax(p.z, box.min.z), box.max.z)};
}

static inline gn_vec3 gn_bounds_centre(gn_bounds box)
{
    return gn_vec3_scale(gn_vec3_add(box.min, box.max), 0.5);
}

static inline gn_vec3 gn_bounds_size(gn_bounds box)
{
    return gn_vec3_sub(box.max, box.min);
}

/* Bits 0, 1 and 2 of `corner` choose the high side in x, y and z. */
static inline gn_vec3 gn_bounds_corner(gn_bounds box, int corner)
{
    return (gn_vec3){corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                     corner & 4 ? box.max.z : box.min.z};
}

static inline gn_vec3 gn_transform_vector(const gn_transform *t, gn_vec3 v)
{
    return (gn_vec3){t->m[0][0] * v.x + t->m[0][1] * v.y + t->m[0][2] * v.z,
                     t->m[1][0] * v.x + t->m[1][1] * v.y + t->m[1][2] * v.z,
                     t->m[2][0] * v.x + t->m[2][1] * v.y + t->m[2][2] * v.z};
}

static inline gn_vec3 gn_transform_point(const gn_transform *t, gn_vec3 p)
{
    return gn_vec3_add(gn_transform_vector(t, p), (gn_vec3){t->m[0][3], t->m[1][3], t->m[2][3]});
}

/* Applies `inner` first. */
GN_SHARED gn_transform gn_transform_compose(const gn_transform *outer, const gn_transform *inner);

/* Not finite if the map is singular. */
GN_SHARED gn_transform gn_transform_invert(const gn_transform *t);

/* Carries a normal through the map, keeping its side but not its length. */
GN_SHARED gn_vec3 gn_transform_normal(const gn_transform *t, gn_vec3 normal);

GN_SHARED gn_bounds gn_transform_bounds(const gn_transform *t, gn_bounds box);

/* Completes a unit vector to a right-handed orthonormal basis (u, v, axis). */
GN_SHARED void gn_vec3_basis(gn_vec3 axis, gn_vec3 *u, gn_vec3 *v);

/* An origin from which floats hold the points of `box` well. It is zero on each axis where that
 * is good enough, and otherwise a round number, so that subtracting it from a float is exact. */
GN_SHARED gn_vec3 gn_bounds_local_origin(gn_bounds box);

#endif
