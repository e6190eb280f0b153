#include "jobs/study/region.h"

#include "base/memory.h"

static gn_status check_footing(gn_context *context, const gn_footing *footing)
{
    gn_transform axes = gn_footing_axes(footing), inverse = gn_transform_invert(&axes);
    if (!gn_vec3_is_finite(gn_transform_vector(&inverse, (gn_vec3){1, 1, 1})))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the site has no east, north and up");
    if (!(fabs(footing->place.latitude) <= 90) || !isfinite(footing->place.longitude))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "part of the site is at latitude %g and longitude %g, which is no place",
                       footing->place.latitude, footing->place.longitude);
    return GN_OK;
}

gn_status gn_regions_locate(gn_context *context, const gn_site *site, gn_region *regions,
                            size_t count)
{
    gn_vec3 *centres = gn_allocate(context, count, sizeof *centres);
    gn_footing *footings = centres ? gn_allocate(context, count, sizeof *footings) : NULL;
    gn_status status = footings ? GN_OK : GN_ERROR_MEMORY;
    for (size_t i = 0; footings && i < count; i++) {
        centres[i] = regions[i].centre;
        footings[i] = site->footing;
    }
    if (status == GN_OK && site->locate)
        status = site->locate(site->user, centres, count, footings);
    for (size_t i = 0; status == GN_OK && i < count; i++) {
        regions[i].footing = footings[i];
        status = check_footing(context, &footings[i]);
    }
    gn_release(context, centres);
    gn_release(context, footings);
    return status;
}

static gn_transform from_columns(gn_vec3 x, gn_vec3 y, gn_vec3 z, gn_vec3 origin)
{
    return (gn_transform){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

gn_transform gn_footing_axes(const gn_footing *footing)
{
    return from_columns(footing->east, footing->north, footing->up, (gn_vec3){0});
}

gn_vec3 gn_footing_direction(const gn_footing *footing, double azimuth)
{
    gn_transform axes = gn_footing_axes(footing);
    gn_sun_position position = {.azimuth = azimuth};
    return gn_vec3_normalize(gn_transform_vector(&axes, gn_sun_direction(position, 0, false)));
}

gn_transform gn_grid_axes(const gn_grid *grid)
{
    gn_vec3 diagonal = gn_vec3_add(grid->column_step, grid->row_step);
    return from_columns(grid->column_step, grid->row_step, (gn_vec3){0, 0, 1},
                        gn_vec3_step(grid->corner, diagonal, 0.5));
}

size_t gn_grid_count_regions(const gn_site *site, int axis)
{
    gn_transform axes = gn_footing_axes(&site->footing), to_metres = gn_transform_invert(&axes);
    gn_vec3 step = axis ? site->grid.row_step : site->grid.column_step;
    double cells = (double)(axis ? site->grid.rows : site->grid.columns);
    double metres = cells * gn_vec3_length(gn_transform_vector(&to_metres, step));
    return (size_t)fmax(fmin(ceil(metres / GN_REGION_SIDE), cells), 1);
}

/* Traced rasters curve only beyond their region, which may lie wholly ahead of a ray. */
double gn_footing_reach(const gn_footing *footing, double slope, double relief)
{
    if (!(relief > 0))
        return 0;
    return fmin(relief / slope, sqrt(relief / gn_footing_curve(footing)) + 2 * GN_REGION_RADIUS);
}

gn_vec3 gn_grid_direction(const gn_grid *grid, const gn_footing *footing, gn_vec3 direction)
{
    const double least_lean = 1e-7; /* from the zenith, which has no bearing */
    if (hypot(direction.x, direction.y) < least_lean)
        direction.y = 2 * least_lean;
    gn_transform axes = gn_footing_axes(footing), cells = gn_grid_axes(grid);
    gn_transform to_cells = gn_transform_invert(&cells);
    return gn_vec3_scale(gn_transform_vector(&to_cells, gn_transform_vector(&axes, direction)),
                         1 / hypot(direction.x, direction.y));
}

bool gn_can_shade(gn_bounds receivers, gn_bounds casters, gn_vec3 toward, double length)
{
    double enter = 0, leave = length;
    for (int axis = 0; axis < 3; axis++) {
        double low = gn_vec3_get(casters.min, axis) - gn_vec3_get(receivers.max, axis);
        double high = gn_vec3_get(casters.max, axis) - gn_vec3_get(receivers.min, axis);
        double pace = gn_vec3_get(toward, axis);
        if (!(low <= high) || (pace == 0 && (low > 0 || high < 0)))
            return false;
        if (pace != 0) {
            enter = fmax(enter, (pace > 0 ? low : high) / pace);
            leave = fmin(leave, (pace > 0 ? high : low) / pace);
        }
    }
    return enter <= leave;
}
