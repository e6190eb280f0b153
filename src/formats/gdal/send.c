/* The child's side: opens a raster with GDAL, and sends its first band row by row. */
#include "formats/gdal/records.h"

#include <gnomon/heights.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* These drivers read local files, and follow no names in them as VRT and WMS do. */
static bool is_local_driver(const char *name)
{
    static const char *const names[] = {
        "AAIGrid", "BT",  "DTED",        "EHdr", "ENVI", "GS7BG",   "GSAG",     "GSBG",
        "GTiff",   "HFA", "JP2OpenJPEG", "RST",  "SAGA", "SRTMHGT", "Terragen", "USGSDEM"};
    for (size_t i = 0; i < GN_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Other drivers are removed, not just passed over, so that the files beside a raster, which GDAL
 * opens by itself, cannot lead it to the network either. */
static void register_drivers(const gn_gdal_request *gdal)
{
    gdal->GDALAllRegister();
    for (int i = gdal->GDALGetDriverCount(); i-- > 0;)
        if (!is_local_driver(gdal->GDALGetDriverShortName(gdal->GDALGetDriver(i))))
            gdal->GDALDeregisterDriver(gdal->GDALGetDriver(i));
    gdal->CPLSetConfigOption("CPL_VSIL_CURL_ALLOWED_FILENAME", "none");
    gdal->CPLSetConfigOption("GDAL_CACHEMAX", "512"); /* MB: a row of tiles of any likely raster */
    gdal->CPLSetConfigOption("GDAL_NUM_THREADS", "1");
    gdal->CPLSetConfigOption("GTIFF_REPORT_COMPD_CS", "YES"); /* for the unit of heights */
}

static double metres_in(const char *unit)
{
    if (strcasestr(unit, "foot") || strcasestr(unit, "feet") || strcasestr(unit, "ft"))
        return strcasestr(unit, "us") ? 1200.0 / 3937 : 0.3048;
    return strcasecmp(unit, "m") == 0 || strncasecmp(unit, "met", 3) == 0;
}

static void describe(const gn_gdal_request *gdal, GDALDatasetH dataset, GDALRasterBandH band,
                     gn_gdal_header *header)
{
    header->columns = (size_t)gdal->GDALGetRasterXSize(dataset);
    header->rows = (size_t)gdal->GDALGetRasterYSize(dataset);
    if (gdal->GDALGetGeoTransform(dataset, header->geotransform) != CE_None)
        memset(header->geotransform, 0, sizeof header->geotransform);
    header->metres_per_value = metres_in(gdal->GDALGetRasterUnitType(band));

    OGRSpatialReferenceH system = gdal->GDALGetSpatialRef(dataset);
    if (!system)
        return;
    if (gdal->OSRIsGeographic(system))
        header->radians_per_unit = gdal->OSRGetAngularUnits(system, NULL);
    else
        header->metres_per_unit = gdal->OSRGetLinearUnits(system, NULL);
    header->equator_radius = gdal->OSRGetSemiMajor(system, NULL);
    header->polar_radius = gdal->OSRGetSemiMinor(system, NULL);
    const char *code = gdal->OSRGetAuthorityCode(system, "PROJCS");
    header->is_web_mercator = code && strcmp(code, "3857") == 0;
}

static bool read_row(const gn_gdal_request *gdal, GDALRasterBandH band, size_t row, size_t columns,
                     float *values)
{
    return gdal->GDALRasterIO(band, GF_Read, 0, (int)row, (int)columns, 1, values, (int)columns, 1,
                              GDT_Float32, 0, 0) == CE_None;
}

/* The mask is 0 at nodata, by whichever of its several ways the file says so. */
static bool send_rows(const gn_gdal_request *gdal, GDALRasterBandH band,
                      const gn_gdal_header *header, FILE *output)
{
    size_t columns = header->columns;
    double scale = gdal->GDALGetRasterScale(band, NULL);
    double offset = gdal->GDALGetRasterOffset(band, NULL);
    GDALRasterBandH mask =
        gdal->GDALGetMaskFlags(band) & GMF_ALL_VALID ? NULL : gdal->GDALGetMaskBand(band);
    float *values = malloc(2 * columns * sizeof *values);
    size_t row = 0;
    for (; values && row < header->rows; row++) {
        float *is_valid = values + columns;
        if (!read_row(gdal, band, row, columns, values) ||
            (mask && !read_row(gdal, mask, row, columns, is_valid)))
            break;
        for (size_t i = 0; i < columns; i++)
            values[i] = mask && is_valid[i] == 0 ? NAN : (float)(values[i] * scale + offset);
        fwrite(values, sizeof *values, columns, output);
    }
    free(values);
    return row == header->rows;
}

static void blame(const gn_gdal_request *gdal, const char *what, gn_gdal_ending *ending)
{
    snprintf(ending->fault, sizeof ending->fault, "%s (GDAL: %s)", what,
             gdal->CPLGetLastErrorMsg());
}

static void send_raster(const gn_gdal_request *gdal, FILE *output, gn_gdal_ending *ending)
{
    GDALDatasetH dataset =
        gdal->GDALOpenEx(gdal->path, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    GDALRasterBandH band = dataset ? gdal->GDALGetRasterBand(dataset, 1) : NULL;
    if (!band) {
        blame(gdal, "it cannot be opened as a raster", ending);
        return;
    }
    GDALColorInterp meaning = gdal->GDALGetRasterColorInterpretation(band);
    if (meaning != GCI_Undefined && meaning != GCI_GrayIndex) {
        strcpy(ending->fault, "it is a colour picture, not a raster of heights");
        return;
    }
    gn_gdal_header header;
    memset(&header, 0, sizeof header);
    describe(gdal, dataset, band, &header);
    fwrite(&header, sizeof header, 1, output);
    bool fits = header.columns <= GN_MAX_HEIGHTS_ACROSS && header.rows <= GN_MAX_HEIGHTS_ACROSS &&
                header.columns * header.rows <= GN_MAX_HEIGHTS;
    if (fits && !send_rows(gdal, band, &header, output))
        blame(gdal, "the file is truncated or damaged", ending);
}

void gn_gdal_send(const void *data, FILE *output)
{
    gn_gdal_ending ending = {""};
    register_drivers(data);
    send_raster(data, output, &ending);
    fwrite(&ending, sizeof ending, 1, output);
}
