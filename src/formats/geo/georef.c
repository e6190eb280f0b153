/* How a map lies on the Earth is measured, not looked up: small steps along x and y are turned into
 * longitude and latitude, which gives true north and the scale in any projection and units. */
#include "formats/geo/georef.h"

#include "base/text.h"
#include "jobs/solar/assumptions.h"
#include "jobs/solar/sun.h"

#include <stdarg.h>
#include <string.h>

#define PROBE_METRES 10.0
#define MODEL_PROBE 128.0 /* in the units of a map */

/* A scale within this of 1, as in UTM and national grids, leaves heights as they are. */
#define LEAST_STRETCH 0.01

enum {
    PROBES = 3,
    TEXT_SIZE = 1024
};

gn_status gn_georef_assume(const gn_reader *reader, const char *format, ...)
{
    if (!reader->georef->assumptions)
        return GN_OK;
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    return gn_assumptions_add(reader->context, reader->georef->assumptions, "%s%s%s",
                              reader->path ? reader->path : "", reader->path ? ": " : "", text);
}

gn_status gn_georef_apply_keys(const gn_reader *reader, gn_crs *crs)
{
    if (reader->keys.epsg) {
        char code[GN_NUMBER_SIZE];
        double stated = crs->metres_per_height;
        snprintf(code, sizeof code, "EPSG:%u", reader->keys.epsg);
        GN_TRY(gn_gdal_parse_crs(reader, &reader->georef->gdal, code, crs));
        crs->metres_per_height = stated > 0 ? stated : crs->metres_per_height;
    }
    if (reader->keys.zunits)
        crs->metres_per_height = gn_unit_metres(reader->keys.zunits);
    return GN_OK;
}

/* The metres east and north from one longitude and latitude to another nearby. The way along the
 * parallel bends toward the pole, and beside a pole it may turn right round. */
static gn_vec3 metres_between(gn_vec3 from, gn_vec3 to)
{
    double radius = gn_degree_lengths(to.y).x / gn_radians(1), turn = gn_radians(to.x - from.x);
    double bend = 2 * radius * sin(turn / 2) * sin(turn / 2) * sin(gn_radians(from.y));
    return (gn_vec3){radius * sin(turn), (to.y - from.y) * gn_degree_lengths(from.y).y + bend, 0};
}

static bool fit_footing(const gn_georef *georef, const gn_vec3 probes[PROBES], double step,
                        gn_footing *footing)
{
    gn_vec3 along[2];
    for (int axis = 0; axis < 2; axis++) /* metres east and north in a unit */
        along[axis] = gn_vec3_scale(metres_between(probes[0], probes[axis + 1]), 1 / step);
    double area = gn_vec3_cross(along[0], along[1]).z;
    *footing = (gn_footing){{probes[0].y, remainder(probes[0].x, 360), 0},
                            {along[1].y / area, -along[0].y / area, 0},
                            {-along[1].x / area, along[0].x / area, 0},
                            {0, 0, gn_georef_z_per_metre(georef)}};
    return fabs(probes[0].y) <= 90 && gn_vec3_is_finite(footing->east) &&
           gn_vec3_is_finite(footing->north);
}

gn_status gn_georef_locate(const gn_reader *reader, const gn_vec3 *points, size_t count,
                           gn_footing *footings)
{
    gn_georef *georef = reader->georef;
    gn_vec3 *probes = gn_allocate(reader->context, count, PROBES * sizeof *probes);
    if (!probes)
        return GN_ERROR_MEMORY;
    double step = PROBE_METRES / georef->metres_per_unit;
    for (size_t i = 0; i < PROBES * count; i++) {
        gn_vec3 offset = {i % PROBES == 1 ? step : 0, i % PROBES == 2 ? step : 0, 0};
        probes[i] = gn_transform_point(&georef->to_map, gn_vec3_add(points[i / PROBES], offset));
    }
    gn_status status =
        gn_gdal_transform(reader, &georef->gdal, georef->crs.id, 0, probes, PROBES * count);
    for (size_t i = 0; status == GN_OK && i < count; i++)
        if (!fit_footing(georef, probes + PROBES * i, step, &footings[i])) {
            gn_vec3 at = gn_transform_point(&georef->to_map, points[i]);
            status = GN_DAMAGED(reader,
                                "%.10g,%.10g is no place on the Earth in %s; if that is the wrong "
                                "coordinate system, add :epsg= with the right one's code",
                                at.x, at.y, georef->crs.name);
        }
    gn_release(reader->context, probes);
    return status;
}

static void set_map(gn_georef *georef, gn_transform from_map)
{
    georef->from_map = from_map;
    georef->to_map = gn_transform_invert(&from_map);
    georef->extent = gn_bounds_empty();
    georef->stretch = 1;
}

gn_status gn_georef_anchor(const gn_reader *reader)
{
    gn_georef *georef = reader->georef;
    char latitude[GN_NUMBER_SIZE], longitude[GN_NUMBER_SIZE], text[TEXT_SIZE];
    gn_number_format(georef->place.latitude, latitude);
    gn_number_format(georef->place.longitude, longitude);
    snprintf(text, sizeof text, "+proj=tmerc +lat_0=%s +lon_0=%s +datum=WGS84 +units=m", latitude,
             longitude);
    GN_TRY(gn_gdal_parse_crs(reader, &georef->gdal, text, &georef->crs));
    double c = cos(gn_radians(georef->north)) / georef->anchor_unit;
    double s = sin(gn_radians(georef->north)) / georef->anchor_unit;
    set_map(georef, (gn_transform){{{c, s, 0, 0}, {-s, c, 0, 0}, {0, 0, 1, 0}}});
    georef->extent = gn_bounds_include(georef->extent, (gn_vec3){0, 0, 0});
    georef->metres_per_unit = georef->anchor_unit;
    georef->is_anchored = true;
    return GN_OK;
}

static gn_status lay_flat(const gn_reader *reader, gn_vec3 middle)
{
    gn_georef *georef = reader->georef;
    double unit = georef->crs.degrees_per_unit;
    if (!(fabs(middle.y * unit) < 90 && fabs(middle.x * unit) <= 360))
        return GN_DAMAGED(reader,
                          "it is said to be in degrees, but lies at %.10g,%.10g; add :epsg= with "
                          "the code of its coordinate system",
                          middle.x, middle.y);
    gn_vec3 metres = gn_vec3_scale(gn_degree_lengths(middle.y * unit), unit);
    set_map(georef, (gn_transform){{{metres.x, 0, 0, -metres.x * middle.x},
                                    {0, metres.y, 0, -metres.y * middle.y},
                                    {0, 0, 1, 0}}});
    georef->metres_per_unit = 1;
    if (!georef->is_site)
        gn_reader_report(reader, GN_OK,
                         "it is in degrees, so x and y are metres east and north of its middle, at "
                         "longitude %.6f, latitude %.6f",
                         middle.x, middle.y);
    return GN_OK;
}

/* Outside a site, `zscale` is the user's own correction of the map's scale. */
static gn_status measure_stretch(const gn_reader *reader, gn_vec3 middle)
{
    gn_georef *georef = reader->georef;
    set_map(georef, gn_transform_identity());
    georef->metres_per_unit = georef->crs.metres_per_unit;
    if (!georef->is_site && reader->keys.zscale != GN_AUTO)
        return GN_OK;
    gn_footing footing;
    GN_TRY(gn_georef_locate(reader, &middle, 1, &footing));
    double scale =
        sqrt(fabs(gn_vec3_cross(footing.east, footing.north).z)) * georef->metres_per_unit;
    if (fabs(scale - 1) < LEAST_STRETCH)
        return GN_OK;
    georef->stretch = scale;
    if (!georef->is_site)
        gn_reader_report(reader, GN_OK,
                         "its map stretches the ground %.4f times, so heights are stretched alike, "
                         "also those of points, lights and the camera",
                         scale);
    return GN_OK;
}

static double gap(double low, double high, double other_low, double other_high)
{
    return fmax(0, fmax(low - other_high, other_low - high));
}

double gn_georef_distance(const gn_georef *georef, gn_bounds box)
{
    gn_bounds all = georef->extent;
    return hypot(gap(all.min.x, all.max.x, box.min.x, box.max.x),
                 gap(all.min.y, all.max.y, box.min.y, box.max.y)) /
           gn_georef_z_per_metre(georef);
}

gn_status gn_georef_adopt(const gn_reader *reader, const gn_crs *crs, gn_bounds box)
{
    gn_georef *georef = reader->georef;
    georef->adoptions++;
    if (!georef->crs.id && georef->anchor_unit > 0)
        GN_TRY(gn_georef_anchor(reader));
    bool is_first = !georef->crs.id;
    if (is_first) {
        georef->crs = *crs;
        georef->metres_per_height = gn_crs_height_unit(crs);
        GN_TRY((crs->degrees_per_unit > 0 ? lay_flat : measure_stretch)(reader,
                                                                        gn_bounds_centre(box)));
    } else if (crs->id != georef->crs.id) {
        GN_TRY(gn_georef_assume(reader, "converted from %s; heights keep their datum", crs->name));
    }
    reader->model->metres_per_unit = georef->metres_per_unit;

    gn_vec3 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = (gn_vec3){gn_bounds_corner(box, i).x, gn_bounds_corner(box, i).y, 0};
    GN_TRY(gn_georef_import(reader, crs, corners, 4));
    gn_bounds own = gn_bounds_empty();
    for (int i = 0; i < 4; i++)
        own = gn_vec3_is_finite(corners[i]) ? gn_bounds_include(own, corners[i]) : own;
    if (gn_bounds_is_empty(own))
        return GN_DAMAGED(reader,
                          "it lies outside the map of the first input; if %s is the wrong "
                          "coordinate system for it, add :epsg= with the right one's code",
                          crs->name);
    if (!is_first && gn_georef_distance(georef, own) > GN_ASTRAY_METRES)
        gn_reader_report(reader, GN_OK, "it lies %.0f km from the other inputs",
                         gn_georef_distance(georef, own) / 1000);
    georef->extent = gn_bounds_union(georef->extent, own);
    return GN_OK;
}

gn_status gn_georef_import(const gn_reader *reader, const gn_crs *crs, gn_vec3 *points,
                           size_t count)
{
    gn_georef *georef = reader->georef;
    GN_TRY(gn_gdal_transform(reader, &georef->gdal, crs->id, georef->crs.id, points, count));
    gn_transform from_map = georef->from_map;
    from_map.m[2][2] = gn_crs_height_unit(crs) * georef->stretch / georef->metres_per_unit;
    for (size_t i = 0; i < count; i++)
        points[i] = gn_transform_point(&from_map, points[i]);
    return GN_OK;
}

gn_status gn_georef_take(const gn_reader *reader, const gn_crs *crs, gn_vec3 *points, size_t count)
{
    reader->model->up = GN_UP_Z;
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        if (!gn_is_coordinate(gn_vec3_length(points[i])))
            return GN_DAMAGED(reader, "point %zu " GN_NOT_A_COORDINATE, i + 1);
        box = gn_bounds_include(box, points[i]);
    }
    if (!crs->id || count == 0) {
        reader->model->metres_per_unit = crs->metres_per_unit;
        double across = crs->metres_per_unit > 0 ? crs->metres_per_unit : 1;
        for (size_t i = 0; crs->metres_per_height > 0 && i < count; i++)
            points[i].z *= crs->metres_per_height / across;
        return GN_OK;
    }
    GN_TRY(gn_georef_adopt(reader, crs, box));
    GN_TRY(gn_georef_import(reader, crs, points, count));
    for (size_t i = 0; i < count; i++)
        if (!gn_is_coordinate(gn_vec3_length(points[i])))
            return GN_DAMAGED(reader, "point %zu lies outside the map of the first input", i + 1);
    return GN_OK;
}

/* Between two projections, the way about the model's middle serves for all of it. */
gn_status gn_georef_take_model(const gn_reader *reader)
{
    gn_model *model = reader->model;
    gn_crs crs = {0};
    GN_TRY(gn_georef_apply_keys(reader, &crs));
    if (!crs.id || !(crs.metres_per_unit > 0))
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "its :epsg= must name a projected system, such as UTM; for a model "
                            "with an origin of its own, give --at LAT,LON instead");
    gn_frame own = {model->up    ? model->up
                    : reader->up ? reader->up
                                 : GN_UP_Z,
                    model->metres_per_unit};
    gn_transform upright = gn_placement_transform(&(gn_placement){.scale = 1}, own,
                                                  (gn_frame){GN_UP_Z, crs.metres_per_unit});
    gn_bounds box = gn_transform_bounds(&upright, gn_model_bounds(model));
    GN_TRY(gn_georef_adopt(reader, &crs, box));

    gn_vec3 middle = gn_bounds_centre(box), probes[4] = {middle, middle, middle, middle};
    probes[0].x += MODEL_PROBE;
    probes[1].y += MODEL_PROBE;
    probes[2].z += MODEL_PROBE;
    GN_TRY(gn_georef_import(reader, &crs, probes, GN_COUNT(probes)));
    gn_transform to_site = gn_transform_translation(probes[3]);
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++) {
            to_site.m[row][axis] =
                gn_vec3_get(gn_vec3_sub(probes[axis], probes[3]), row) / MODEL_PROBE;
            to_site.m[row][3] -= to_site.m[row][axis] * gn_vec3_get(middle, axis);
        }
    to_site = gn_transform_compose(&to_site, &upright);
    for (size_t i = 0; i < model->instance_count; i++)
        model->instances[i].transform =
            gn_transform_compose(&to_site, &model->instances[i].transform);
    model->up = GN_UP_Z;
    return GN_OK;
}

gn_model_map gn_georef_describe(const gn_georef *georef)
{
    return (gn_model_map){georef->stretch, georef->crs.degrees_per_unit > 0, georef->from_map,
                          georef->extent};
}

/* A model that is put somewhere on the map keeps its true size there, with its y axis along the
 * map's. One that is not is in the map's coordinates already, and only its heights change. */
gn_status gn_georef_place(const gn_reader *reader, const gn_placement *placement, gn_frame own,
                          gn_transform *transform)
{
    gn_georef *georef = reader->georef;
    gn_placement unmoved = *placement;
    unmoved.at = (gn_vec3){0, 0, 0};
    gn_transform turn =
        gn_placement_transform(&unmoved, own, (gn_frame){GN_UP_Z, georef->metres_per_unit});
    gn_vec3 at = placement->at;
    gn_model_map map = gn_georef_describe(georef);
    gn_model_map_import(&map, &at, 1);
    gn_transform local = gn_transform_translation(at);
    local.m[2][2] = georef->stretch;

    bool is_put = placement->at.x != 0 || placement->at.y != 0;
    if (is_put && (georef->is_site || georef->stretch != 1) &&
        gn_georef_distance(georef, (gn_bounds){at, at}) < GN_ASTRAY_METRES) {
        gn_footing f;
        GN_TRY(gn_georef_locate(reader, &at, 1, &f));
        gn_vec3 bearing = gn_vec3_normalize((gn_vec3){-f.north.x, f.east.x, 0}); /* of the y axis */
        bearing = gn_vec3_scale(bearing, georef->metres_per_unit);
        gn_vec3 x = gn_vec3_step(gn_vec3_scale(f.east, bearing.y), f.north, -bearing.x);
        gn_vec3 y = gn_vec3_step(gn_vec3_scale(f.east, bearing.x), f.north, bearing.y);
        local = (gn_transform){
            {{x.x, y.x, 0, at.x}, {x.y, y.y, 0, at.y}, {0, 0, georef->stretch, at.z}}};
    }
    *transform = gn_transform_compose(&local, &turn);
    return GN_OK;
}
