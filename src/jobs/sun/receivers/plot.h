/* A plot is a site as one stands on it: which way is up, where the ground is, and what is indoors.
 * Its plan has x to the right, y ahead and z up, whichever axis is the site's up. */
#ifndef GN_JOBS_SUN_RECEIVERS_PLOT_H
#define GN_JOBS_SUN_RECEIVERS_PLOT_H

#include "base/maths.h"
#include "jobs/lighting.h"
#include "model/cells.h"

#include <gnomon/geo.h>

/* As gn_site_surface_heights. */
typedef gn_status gn_height_finder(gn_context *context, const gn_site *site, const gn_vec3 *points,
                                   size_t count, double *heights);

typedef struct gn_plot {
    gn_context *context;
    const gn_site *site;
    const gn_model *model;
    gn_height_finder *find_heights;
    bool is_y_up;
    double metre;     /* in the site's unit */
    double tolerance; /* of points that are laid on the model */
    gn_bounds bounds; /* of the model, in the plan; may be empty */

    /* The ground is the site's raster; or the model's lowest surface; or else a plane. */
    bool has_raster, is_on_plane;
    bool is_slab; /* that lowest surface is the underside of a solid ground */
    double level;
} gn_plot;

/* `level` is the height of a plane that serves as the ground; if NaN, the ground is looked for. */
gn_status gn_plot_survey(const gn_loaded_site *site, gn_height_finder *find_heights, double level,
                         gn_plot *plot);

static inline gn_vec3 gn_plot_to_plan(const gn_plot *plot, gn_vec3 p)
{
    return plot->is_y_up ? (gn_vec3){p.x, -p.z, p.y} : p;
}

static inline gn_vec3 gn_plot_to_site(const gn_plot *plot, gn_vec3 p)
{
    return plot->is_y_up ? (gn_vec3){p.x, p.z, -p.y} : p;
}

static inline gn_vec3 gn_plot_with_height(const gn_plot *plot, gn_vec3 p, double height)
{
    return plot->is_y_up ? (gn_vec3){p.x, height, p.z} : (gn_vec3){p.x, p.y, height};
}

/* By x and y alone. */
static inline bool gn_plan_is_within(gn_vec3 p, gn_bounds box)
{
    return p.x >= box.min.x && p.x <= box.max.x && p.y >= box.min.y && p.y <= box.max.y;
}

gn_bounds gn_plot_bounds_to_plan(const gn_plot *plot, gn_bounds box);

/* Where a triangle of an instance stands. */
static inline void gn_sun_triangle_corners(const gn_model *model, const gn_model_instance *placed,
                                           size_t triangle, gn_vec3 corners[3])
{
    const gn_model_mesh *mesh = &model->meshes[placed->mesh];
    for (size_t i = 0; i < 3; i++) {
        const float *vertex = mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + i];
        corners[i] = gn_transform_point(&placed->transform,
                                        gn_vec3_add(mesh->origin, gn_vec3_from_floats(vertex)));
    }
}

/* The least of 1, 1.5, 2, 2.5, 3, 4, 5, 6 or 8 times a power of ten that reaches `length`. */
double gn_plot_round_up(double length);

/* All points below are in the site's coordinates, and one that is not finite is passed over. */

/* The height of the model's top over or under each point; NaN where there is none. */
gn_status gn_plot_find_tops(const gn_plot *plot, const gn_vec3 *points, size_t count, double *tops);

/* Moves each point up or down onto the ground; its height becomes NaN where there is none.
 * `normals` may be NULL, and are left as they are unless the ground is the model's. */
gn_status gn_plot_find_ground(const gn_plot *plot, gn_vec3 *points, size_t count,
                              float (*normals)[3]);

/* How much sky the front and the back of each point see; 0 is none at all. Glass hides it too, so
 * that rooms count as closed. */
gn_status gn_plot_find_sky(const gn_plot *plot, const gn_vec3 *points, const float (*normals)[3],
                           size_t count, float (*sky)[2]);

/* Points that stand on a ground or a roof, or over one, are quicker to trace. */
typedef enum gn_stance {
    GN_STANDING,
    GN_PERHAPS_ON_WALLS
} gn_stance;

/* Makes a hole of each point that the model closes in. */
gn_status gn_plot_drop_enclosed(const gn_plot *plot, gn_stance stance, gn_vec3 *points,
                                size_t count);

#endif
