/* The coordinates into which a load brings all inputs that have a coordinate system. The first of
 * them sets these: z is up, and x and y are its own, or for degrees metres from its middle. Heights
 * are in the unit of x and y, and stretched as the map stretches the ground. */
#ifndef GN_FORMATS_GEO_GEOREF_H
#define GN_FORMATS_GEO_GEOREF_H

#include "formats/gdal/gdal.h"
#include "formats/load/placement.h"

typedef struct gn_georef {
    gn_gdal gdal;
    size_t adoptions; /* counts the files that had a system */

    gn_crs crs;                    /* its id is 0 until one is adopted */
    gn_transform to_map, from_map; /* these leave z as it is */
    double metres_per_unit, stretch;
    double metres_per_height; /* in the first file */
    gn_bounds extent;         /* of all those files, at z = 0 */

    /* For a site only. */
    bool is_site, has_place;
    gn_place place;
    double north;
    double anchor_unit; /* above 0: the first input has no system, and so many metres to a unit */
    bool is_anchored;   /* `crs` is one made for that input, about `place` */
    gn_assumptions *assumptions; /* NULL while none are wanted */
} gn_georef;

static inline double gn_georef_z_per_metre(const gn_georef *georef)
{
    return georef->stretch / georef->metres_per_unit;
}

/* Adds "path: text" to a site's assumptions. */
gn_status gn_georef_assume(const gn_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Lets the keys `epsg` and `zunits` override what the reader's file says. */
gn_status gn_georef_apply_keys(const gn_reader *reader, gn_crs *crs);

/* Takes note of the reader's file, whose `crs` has an id, and which fills `box` in it. */
gn_status gn_georef_adopt(const gn_reader *reader, const gn_crs *crs, gn_bounds box);

/* Gives the site a system about its `place`. */
gn_status gn_georef_anchor(const gn_reader *reader);

/* Converts points, with their heights. Those that the map cannot show become NaN. */
gn_status gn_georef_import(const gn_reader *reader, const gn_crs *crs, gn_vec3 *points,
                           size_t count);

/* For all of a file's points: adopts and imports if `crs` has an id, and sets the model's up axis
 * and unit. */
gn_status gn_georef_take(const gn_reader *reader, const gn_crs *crs, gn_vec3 *points, size_t count);

/* Puts the reader's model on the map that its key `epsg` names, for formats that can name none. */
gn_status gn_georef_take_model(const gn_reader *reader);

gn_status gn_georef_locate(const gn_reader *reader, const gn_vec3 *points, size_t count,
                           gn_footing *footings);

/* What a model in these coordinates tells its users. */
gn_model_map gn_georef_describe(const gn_georef *georef);

/* Like gn_placement_transform, for an input with no system in a model that has this one. */
gn_status gn_georef_place(const gn_reader *reader, const gn_placement *placement, gn_frame own,
                          gn_transform *transform);

/* How far a box lies from all the files, in metres. */
double gn_georef_distance(const gn_georef *georef, gn_bounds box);

/* What lies farther than this from the rest was not meant to. */
#define GN_ASTRAY_METRES 50e3

#endif
