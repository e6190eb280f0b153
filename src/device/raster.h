/* What the rasteriser is asked to draw. */
#ifndef GN_DEVICE_RASTER_H
#define GN_DEVICE_RASTER_H

#include "scene/camera.h"
#include "scene/world.h"

/* Four rows (a, b, c, d), each of which gives a x + b y + c z + d for a point of the local frame.
 *
 * A point with w > 0 falls at (x / w, y / w), in pixels: pixel (i, j) has its centre at
 * (i + 0.5, j + 0.5). Its nearness is z / w, and is greater for nearer points. It may have any
 * sign and range. With z = (0, 0, 0, 1) a perspective keeps 1 / w, whose precision is the same at
 * every distance; with w = (0, 0, 0, 1) the projection is orthographic. */
typedef struct gn_projection {
    double x[4], y[4], z[4], w[4];
} gn_projection;

static inline gn_vec3 gn_row_direction(const double row[4])
{
    return (gn_vec3){row[0], row[1], row[2]};
}

static inline double gn_row_apply(const double row[4], gn_vec3 p)
{
    return row[0] * p.x + row[1] * p.y + row[2] * p.z + row[3];
}

typedef struct gn_row_range {
    double middle, half;
} gn_row_range;

/* What a row gives over a box in a placement's shape. */
static inline gn_row_range gn_row_over_box(const double row[4], const gn_placement *placement,
                                           gn_box box)
{
    gn_row_range range = {row[3], 0};
    const float(*m)[4] = placement->to_local;
    for (int axis = 0; axis < 4; axis++) {
        double rate = row[0] * m[0][axis] + row[1] * m[1][axis] + row[2] * m[2][axis];
        range.middle += axis < 3 ? rate * ((double)box.low[axis] + box.high[axis]) / 2 : rate;
        range.half += axis < 3 ? fabs(rate) * ((double)box.high[axis] - box.low[axis]) / 2 : 0;
    }
    return range;
}

/* What a lens in the local frame sees. Nearness is 1 / depth in perspective, and else -depth. */
gn_projection gn_lens_projection(const gn_lens *lens);

/* Positive if front faces run from +x toward +y in the picture. */
GN_SHARED double gn_projection_determinant(const gn_projection *p);

/* A front face has its corners counter-clockwise in its mesh, as the projection's eye sees it. A
 * mirror in the projection or in an instance makes no difference. */
typedef enum gn_raster_faces {
    GN_RASTER_BOTH,
    GN_RASTER_FRONT,
    GN_RASTER_BACK
} gn_raster_faces;

/* Keeps, in each pixel, the greatest nearness of the world's surfaces at its centre. Corners are
 * snapped to 1/256 of a pixel, and a centre on an edge belongs to just one side. */
typedef struct gn_depth_pass {
    const gn_world *world;
    gn_projection projection;
    double near_plane[4]; /* a row: what it makes negative is cut off. Zeros cut nothing. */
    gn_raster_faces faces;
    float background; /* what an empty pixel gets, and so the far plane; may be -INFINITY */

    float *nearness; /* every pixel is written */
    size_t width, height;
    size_t row_length; /* in floats; best a multiple of 16, from a pointer aligned likewise */
} gn_depth_pass;

#endif
