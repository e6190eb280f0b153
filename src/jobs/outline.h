/* Convex polygons of a scene as one outline in a camera's picture. Edges that two polygons share
 * cancel, so what is left is short and has no seams. Fill it by the nonzero rule. */
#ifndef GN_JOBS_OUTLINE_H
#define GN_JOBS_OUTLINE_H

#include "base/convex.h"
#include "scene/camera.h"

#define GN_STEPS_PER_PIXEL 100

/* From the picture's top left corner, in steps. */
typedef struct gn_dot {
    int32_t x, y;
} gn_dot;

typedef struct gn_stroke {
    gn_dot from, to;
} gn_stroke;

typedef struct gn_outline {
    gn_context *context;
    gn_lens lens;
    size_t width, height;
    gn_stroke *strokes; /* release it when done */
    size_t count;
} gn_outline;

static inline bool gn_dot_equals(gn_dot a, gn_dot b)
{
    return a.x == b.x && a.y == b.y;
}

/* The part of a polygon, of at most GN_MAX_POLYGON_CORNERS, that is in the picture. */
void gn_outline_crop(const gn_outline *outline, const gn_vec3 *corners, size_t count,
                     gn_convex *cropped);

/* All polygons of one outline must run the same way round. */
gn_status gn_outline_add(gn_outline *outline, const gn_convex *cropped);

/* Cancels shared edges, and puts the rest in order: one closed loop after another. */
gn_status gn_outline_join(gn_outline *outline);

#endif
