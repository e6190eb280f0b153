/* The ASPRS's LAS format for lidar, versions 1.0 to 1.4: a header, records that describe the
 * coordinate system, then points as whole numbers with a scale and an offset. LAZ is the same with
 * its points compressed. */
#ifndef GN_FORMATS_POINTS_LAS_H
#define GN_FORMATS_POINTS_LAS_H

#include "formats/reader.h"

/* Metres to a unit; 0 where the file does not say. */
typedef struct gn_las_units {
    double across, up;
    bool is_in_degrees;
} gn_las_units;

/* Takes in what one record of the user "LASF_Projection" says. */
void gn_las_read_units(unsigned id, const char *record, size_t size, gn_las_units *units);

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
