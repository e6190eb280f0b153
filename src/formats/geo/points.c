/* Users' points on a site. */
#include "formats/geo/site.h"
#include "jobs/solar/sun.h"

static gn_status find_system(gn_site_parts *parts, const char *text, gn_crs *crs)
{
    gn_reader reader = parts->reader;
    reader.path = "--points-crs";
    GN_TRY(gn_gdal_parse_crs(&reader, &parts->georef.gdal, text, crs));
    if (!crs->id)
        return GN_READ_FAIL(&reader, GN_ERROR_ARGUMENT, "%s is no map of the Earth", crs->name);
    return parts->georef.crs.id ? GN_OK : gn_georef_anchor(&reader);
}

/* A point a metre or so from `position`, toward where its normal leans. */
static gn_vec3 step_along(const gn_crs *crs, gn_vec3 position, gn_vec3 normal)
{
    gn_vec3 way = gn_vec3_normalize((gn_vec3){normal.x, normal.y, 0});
    if (crs->degrees_per_unit > 0) {
        gn_vec3 metres = gn_degree_lengths(position.y * crs->degrees_per_unit);
        way = (gn_vec3){way.x / metres.x, way.y / metres.y, 0};
    }
    return gn_vec3_add(position, way);
}

static gn_status convert(const gn_loaded_site *site, const gn_crs *crs, gn_vec3 *positions,
                         gn_vec3 *normals, gn_vec3 *tips, size_t count)
{
    const gn_reader *reader = &site->parts->reader;
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        unknown += !gn_vec3_is_finite(positions[i]);
        if (tips)
            tips[i] = step_along(crs, positions[i], normals[i]);
    }
    GN_TRY(gn_georef_import(reader, crs, positions, count));
    if (tips)
        GN_TRY(gn_georef_import(reader, crs, tips, count));
    gn_transform upright = gn_transform_upright(GN_UP_Z, site->model->up);
    size_t lost = 0, astray = 0;
    for (size_t i = 0; i < count; i++) {
        lost += !gn_vec3_is_finite(positions[i]);
        astray += gn_georef_distance(reader->georef, (gn_bounds){positions[i], positions[i]}) >
                  GN_ASTRAY_METRES;
        if (tips && gn_vec3_is_finite(tips[i])) {
            gn_vec3 way = gn_vec3_normalize(gn_vec3_sub(tips[i], positions[i]));
            way =
                gn_vec3_step((gn_vec3){0, 0, normals[i].z}, way, hypot(normals[i].x, normals[i].y));
            normals[i] = gn_transform_vector(&upright, way);
        }
        positions[i] = gn_transform_point(&upright, positions[i]);
    }
    if (lost > unknown || (astray && astray + unknown >= count))
        return GN_FAIL(site->context, GN_ERROR_ARGUMENT,
                       "the points do not lie near the site if they are in %s; name their system "
                       "with --points-crs, and give the easting or the longitude first",
                       crs->name);
    return GN_OK;
}

gn_status gn_site_import_points(const gn_loaded_site *site, const char *crs, gn_vec3 *positions,
                                gn_vec3 *normals, size_t count)
{
    gn_site_parts *parts = site->parts;
    if (!crs && !gn_site_is_mapped(parts))
        return GN_OK;
    gn_crs system = parts->georef.crs;
    system.metres_per_height = parts->georef.metres_per_height;
    if (crs)
        GN_TRY(find_system(parts, crs, &system));
    gn_vec3 *tips = NULL;
    if (normals && system.id != parts->georef.crs.id)
        GN_TRY(GN_RESERVE(site->context, tips, count));
    gn_status status = convert(site, &system, positions, normals, tips, count);
    gn_release(site->context, tips);
    return status;
}

gn_status gn_site_surface_heights(gn_context *context, const gn_site *site,
                                  const gn_vec3 *positions, size_t count, double *heights)
{
    gn_sheet sheet = {
        .keys = {.cells = site->is_flat ? GN_CELLS_FLAT : GN_CELLS_INTERPOLATED, .nodata = NAN},
        .layer = site->surface,
        .own = site->grid,
        .grid = site->grid,
        .scale = 1};
    gn_georef none = {0};
    gn_reader reader = {.context = context, .georef = &none};
    float *found = gn_allocate(context, count, sizeof *found);
    gn_status status = found ? GN_OK : GN_ERROR_MEMORY;
    if (found && site->surface.read)
        status = gn_sheet_sample(&reader, &sheet, positions, count, found);
    for (size_t i = 0; status == GN_OK && i < count; i++)
        heights[i] = site->surface.read ? found[i] : NAN;
    gn_release(context, found);
    return status;
}
