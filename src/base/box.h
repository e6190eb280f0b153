/* Boxes in floats, with a corner in each of two vectors. The fourth lane is ignored. */
#ifndef GN_BASE_BOX_H
#define GN_BASE_BOX_H

#include "base/lanes.h"

#include <gnomon/types.h>

typedef struct gn_box {
    quad low, high;
} gn_box;

GN_INLINE quad quad_from_vec3(gn_vec3 a)
{
    return (quad){(float)a.x, (float)a.y, (float)a.z, 0};
}

GN_INLINE gn_box gn_box_empty(void)
{
    quad far = {INFINITY, INFINITY, INFINITY, INFINITY};
    return (gn_box){far, -far};
}

GN_INLINE gn_box gn_box_union(gn_box a, gn_box b)
{
    return (gn_box){quad_min(a.low, b.low), quad_max(a.high, b.high)};
}

GN_INLINE gn_box gn_box_include(gn_box box, quad point)
{
    return gn_box_union(box, (gn_box){point, point});
}

GN_INLINE float gn_box_half_area(gn_box box)
{
    quad side = box.high - box.low;
    return side[0] * side[1] + (side[0] + side[1]) * side[2];
}

/* The largest magnitude among x, y and z. */
GN_INLINE float gn_quad_magnitude(quad a)
{
    a = quad_abs(a);
    return quad_max(quad_max(a, __builtin_shufflevector(a, a, 1, 1, 1, 1)),
                    __builtin_shufflevector(a, a, 2, 2, 2, 2))[0];
}

#endif
