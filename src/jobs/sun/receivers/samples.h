/* Receivers that are not a raster's cells: a grid on the ground, pieces of roofs and walls, or the
 * user's own points. */
#ifndef GN_JOBS_SUN_RECEIVERS_SAMPLES_H
#define GN_JOBS_SUN_RECEIVERS_SAMPLES_H

#include "jobs/sun/receivers/plot.h"

#include <gnomon/sun.h>

typedef enum gn_face_kind {
    GN_FACE_GROUND,
    GN_FACE_ROOF,
    GN_FACE_WALL,
    GN_FACE_KIND_COUNT
} gn_face_kind;

#define GN_ALL_FACE_KINDS ((1u << GN_FACE_KIND_COUNT) - 1)

/* Where to look for a point's `ground`; NaN if its kind does not depend on that. */
gn_vec3 gn_face_plumb_point(const gn_plot *plot, gn_vec3 point, gn_vec3 normal);

/* Gives GN_FACE_KIND_COUNT for a point that faces down or lies under its `ground`. */
gn_face_kind gn_face_classify(const gn_plot *plot, gn_vec3 point, gn_vec3 normal, gn_vec3 ground);

/* A convex piece of a triangle. */
typedef struct gn_facet {
    float area;            /* in square metres */
    uint32_t first_corner; /* they run counter-clockwise round its normal, unless it is turned */
    uint8_t corner_count;
    uint8_t kind;
    bool is_turned;
} gn_facet;

/* In the site's coordinates. A position that is not finite is a hole. */
typedef struct gn_samples {
    size_t count;
    gn_vec3 *positions;
    float (*normals)[3]; /* may be NULL */
    double tolerance;
    double spacing; /* in metres */

    gn_facet *facets; /* of surfaces only */
    gn_vec3 origin;   /* of the corners */
    float (*corners)[3];
} gn_samples;

typedef struct gn_sampling {
    gn_bounds area; /* in the plan */
    double spacing; /* in metres; 0 gives about `budget` samples */
    size_t budget;
    double height;  /* of a grid above the ground, in metres */
    unsigned kinds; /* of surfaces: a set of 1 << gn_face_kind */
} gn_sampling;

/* `samples` must be zero at first. Release them whether or not these succeed. */

/* The grid is in the plan, with its first row ahead. What is indoors is a hole. */
gn_status gn_samples_lay_on_ground(const gn_plot *plot, const gn_sampling *sampling, gn_grid *grid,
                                   gn_samples *samples);

/* Each faces the side that is open to the sky. What is open on neither side is left out. */
gn_status gn_samples_lay_on_surfaces(const gn_plot *plot, const gn_sampling *sampling,
                                     gn_samples *samples);

/* Stands each position that has no height on the ground, or on the roof if that is indoors, and
 * raises it by `height` metres. */
gn_status gn_samples_stand(const gn_plot *plot, double height, gn_samples *samples);

/* Chooses the spacing for a surface of `area`, in the site's units, and checks the count. */
gn_status gn_samples_space(const gn_plot *plot, const gn_sampling *sampling, double area,
                           gn_samples *samples);

gn_receivers gn_samples_as_receivers(const gn_samples *samples);
void gn_samples_release(gn_context *context, gn_samples *samples);

#endif
