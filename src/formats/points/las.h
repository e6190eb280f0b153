/* The ASPRS's LAS format for lidar, versions 1.0 to 1.4: a header, records that describe the
 * coordinate system, then points as whole numbers with a scale and an offset. LAZ is the same with
 * its points compressed. */
#ifndef GN_FORMATS_POINTS_LAS_H
#define GN_FORMATS_POINTS_LAS_H

#include "formats/geo/georef.h"

/* Metres to a unit; 0 where the file does not say. */
typedef struct gn_las_units {
    double across, up;
    bool is_in_degrees;

    /* The records themselves: GeoTIFF's keys, their numbers and their texts; and WKT. */
    struct {
        const char *bytes;
        size_t size;
    } keys[3], text;
} gn_las_units;

/* Takes in what one record of the user "LASF_Projection" says. */
void gn_las_read_units(unsigned id, const char *record, size_t size, gn_las_units *units);

/* The whole system, if GDAL knows it, and in any case the units. */
gn_status gn_las_find_system(const gn_reader *reader, const gn_las_units *units, gn_crs *crs);

/* What is used of a point, in any format. */
typedef struct gn_las_point {
    int32_t xyz[3];
    uint16_t color[3];
    uint8_t category; /* its classification */
    bool is_withheld;
} gn_las_point;

/* Gives `count` gn_las_point of the reader's file. The caller releases them, also on failure. */
gn_status gn_laz_decode(const gn_reader *reader, size_t count, gn_file *points);

#endif
