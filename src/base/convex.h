/* Small convex polygons in doubles. */
#ifndef GN_BASE_CONVEX_H
#define GN_BASE_CONVEX_H

#include "base/maths.h"

typedef struct gn_convex {
    gn_vec3 corners[32];
    size_t count;
} gn_convex;

/* Keeps the part where normal . p + offset >= 0 (Sutherland and Hodgman, 1974), which has one more
 * corner at most. Polygons that share an edge are cut at just the same point of it. */
GN_SHARED void gn_convex_clip(gn_convex *polygon, gn_vec3 normal, double offset);

/* Makes the corners run counter-clockwise round `normal`. Fails if the polygon has no area. */
GN_SHARED bool gn_convex_orient(gn_convex *polygon, gn_vec3 normal);

#endif
