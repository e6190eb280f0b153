/* GDAL runs in a child process, which keeps its global state, its messages and its crashes out of
 * the host. The child writes a header and the heights, as far as it gets, and always an ending. */
#ifndef GN_FORMATS_GDAL_RECORDS_H
#define GN_FORMATS_GDAL_RECORDS_H

#include "base/context.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include <stdio.h>

typedef struct gn_gdal_header {
    size_t columns, rows;
    double geotransform[6];  /* GDAL's; zeros if there is none */
    double metres_per_unit;  /* of x and y in a projection; otherwise 0 */
    double radians_per_unit; /* of longitude and latitude; otherwise 0 */
    double metres_per_value; /* 0 if the file does not say */
    double equator_radius, polar_radius;
    bool is_web_mercator;
} gn_gdal_header;

typedef struct gn_gdal_ending {
    char fault[512]; /* empty if all went well */
} gn_gdal_ending;

/* clang-format off */
#define GN_GDAL_FUNCTIONS(EACH)                                                                    \
    EACH(CPLGetLastErrorMsg) EACH(CPLSetConfigOption) EACH(GDALAllRegister)                        \
    EACH(GDALDeregisterDriver) EACH(GDALGetDriverShortName)                                        \
    EACH(GDALGetDriver) EACH(GDALGetDriverCount) EACH(GDALGetGeoTransform) EACH(GDALGetMaskBand)   \
    EACH(GDALGetMaskFlags) EACH(GDALGetRasterBand) EACH(GDALGetRasterColorInterpretation)          \
    EACH(GDALGetRasterOffset) EACH(GDALGetRasterScale) EACH(GDALGetRasterUnitType)                 \
    EACH(GDALGetRasterXSize) EACH(GDALGetRasterYSize) EACH(GDALGetSpatialRef) EACH(GDALOpenEx)     \
    EACH(GDALRasterIO) EACH(OSRGetAngularUnits) EACH(OSRGetAuthorityCode) EACH(OSRGetLinearUnits)  \
    EACH(OSRGetSemiMajor) EACH(OSRGetSemiMinor) EACH(OSRIsGeographic)
/* clang-format on */

typedef struct gn_gdal_request {
    const char *path; /* absolute, so that no driver takes it for anything but a file */
#define DECLARE(name) __typeof__(name) *(name);
    GN_GDAL_FUNCTIONS(DECLARE)
#undef DECLARE
} gn_gdal_request;

/* The job for gn_isolate; `data` is a gn_gdal_request. */
void gn_gdal_send(const void *data, FILE *output);

#endif
