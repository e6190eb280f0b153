/* A region is a part of a site that is small enough to have one sun, one north and one scale. */
#ifndef GN_JOBS_STUDY_REGION_H
#define GN_JOBS_STUDY_REGION_H

#include "model/cells.h"

#define GN_REGION_SIDE 5000.0   /* metres, at most */
#define GN_REGION_RADIUS 3600.0 /* from its centre, which covers its corners */
#define GN_EARTH_RADIUS 6371000.0

typedef struct gn_region {
    gn_vec3 centre;
    gn_footing footing;
} gn_region;

/* Sets the footings of regions from their centres. */
gn_status gn_regions_locate(gn_context *context, const gn_site *site, gn_region *regions,
                            size_t count);

/* From metres east, north and up to the site's coordinates. Only vectors may be carried by it. */
gn_transform gn_footing_axes(const gn_footing *footing);

/* The level unit vector toward an azimuth, in the site's coordinates. */
gn_vec3 gn_footing_direction(const gn_footing *footing, double azimuth);

/* From a cell's column and row, and a height, to the site's coordinates of its centre. */
gn_transform gn_grid_axes(const gn_grid *grid);

/* How many regions lie side by side along an axis of the grid. */
size_t gn_grid_count_regions(const gn_site *site, int axis);

/* The site's z by which the ground falls away from a straight line, for the square of a metre. */
static inline double gn_footing_curve(const gn_footing *footing)
{
    return footing->up.z / (2 * GN_EARTH_RADIUS);
}

/* No ray that rises `slope` for each metre stays within `relief` of its start for more metres. */
double gn_footing_reach(const gn_footing *footing, double slope, double relief);

/* A unit vector east, north and up as columns, rows and z for each metre along the ground. */
gn_vec3 gn_grid_direction(const gn_grid *grid, const gn_footing *footing, gn_vec3 direction);

/* Whether a ray from anywhere in one box can meet the other within `length` times `toward`. */
bool gn_can_shade(gn_bounds receivers, gn_bounds casters, gn_vec3 toward, double length);

#endif
