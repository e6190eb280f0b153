/* Reads windows of a raster's first band, and writes GeoTIFF files. */
#include "base/text.h"
#include "formats/gdal/child/serve.h"
#include "formats/geo/height_text.h"

#include <gnomon/geo.h>

#include <string.h>
#include <sys/stat.h>

enum {
    WINDOWS_HELD = 4, /* with one for the output */
    MOST_STRIP_BYTES = 128 << 20,
    TILE_SIDE = 256 /* GDAL's default */
};

static gn_status keep(gn_gdal_server *server, GDALDatasetH dataset, int *id)
{
    for (*id = 1; *id < GN_MAX_DATASETS; ++*id)
        if (!server->datasets[*id]) {
            server->datasets[*id] = dataset;
            return GN_OK;
        }
    return gn_server_refuse(server, GN_ERROR_LIMIT,
                            "over %d rasters are open; join them with gdalbuildvrt",
                            GN_MAX_DATASETS - 1);
}

/* A VRT's sources are opened only when they are read, and a pipe would then wait for ever. */
static gn_status check_sources(gn_gdal_server *server, GDALDatasetH dataset)
{
    char **paths = server->gdal->GDALGetFileList(dataset);
    gn_status status = GN_OK;
    for (char **path = paths; status == GN_OK && path && *path; path++) {
        struct stat about;
        if (stat(*path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))
            status = gn_server_refuse(server, GN_ERROR_FILE, "cannot read %s: %s", *path,
                                      gn_file_fault(*path));
    }
    server->gdal->CSLDestroy(paths);
    return status;
}

/* The bytes of a UTF-8 byte-order mark at the start of a file: 3 or 0. */
static int mark_length(const char *path)
{
    char start[4] = "";
    FILE *file = gn_file_fault(path) ? NULL : fopen(path, "rb");
    if (!file)
        return 0;
    gn_file head = {start, fread(start, 1, 3, file)};
    fclose(file);
    return (int)(gn_file_text(&head) - start);
}

/* GDAL takes an ASCII grid with a byte-order mark for no raster, and passes over such a .prj file.
 * Gives `path`, or else `copy`, which then names the two in memory, without their marks. */
static const char *without_marks(const gn_gdal_calls *gdal, const char *path, char copy[PATH_MAX])
{
    if (!gn_path_has_extension(path, "asc"))
        return path;
    char system[PATH_MAX];
    int stem = (int)(gn_path_extension(path) - path);
    snprintf(system, sizeof system, "%.*sprj", stem, path);
    if (!gn_file_exists(system))
        snprintf(system, sizeof system, "%.*sPRJ", stem, path);
    if (!mark_length(path) && !mark_length(system))
        return path;
    const char *const files[] = {system, path};
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        char rest[PATH_MAX];
        gn_text_format(rest, sizeof rest, "/vsisubfile/%d,%s", mark_length(files[i]), files[i]);
        gn_text_format(copy, PATH_MAX, "/vsimem/%s", files[i]);
        if (!gn_file_fault(files[i]))
            gdal->CPLCopyFile(copy, rest);
    }
    return copy;
}

gn_status gn_server_open_raster(gn_gdal_server *server)
{
    const gn_gdal_calls *gdal = server->gdal;
    char copy[PATH_MAX];
    GDALDatasetH dataset =
        gn_server_open(server, without_marks(gdal, server->data, copy), GDAL_OF_RASTER);
    GDALRasterBandH band = dataset ? gdal->GDALGetRasterBand(dataset, 1) : NULL;
    if (!band)
        return gn_server_blame(server, GN_ERROR_FORMAT, "it cannot be opened as a raster");
    GN_TRY(check_sources(server, dataset));
    GDALColorInterp meaning = gdal->GDALGetRasterColorInterpretation(band);
    if (meaning != GCI_Undefined && meaning != GCI_GrayIndex)
        return gn_server_refuse(server, GN_ERROR_FORMAT,
                                "it is a colour picture, not a raster of heights");
    gn_gdal_raster raster = {.columns = (size_t)gdal->GDALGetRasterXSize(dataset),
                             .rows = (size_t)gdal->GDALGetRasterYSize(dataset),
                             .band_count = (size_t)gdal->GDALGetRasterCount(dataset)};
    if (gdal->GDALGetGeoTransform(dataset, raster.geotransform) != CE_None)
        memset(raster.geotransform, 0, sizeof raster.geotransform);
    GN_TRY(keep(server, dataset, &raster.dataset));
    GN_TRY(gn_server_describe(server, gdal->GDALGetSpatialRef(dataset), &raster.crs));
    double unit = gn_unit_name_metres(gdal->GDALGetRasterUnitType(band));
    if (unit > 0)
        raster.crs.metres_per_height = unit;
    gn_server_append(server, &raster, sizeof raster);
    return GN_OK;
}

static bool transfer(const gn_gdal_server *server, GDALRasterBandH band, GDALRWFlag way,
                     GDALDataType type, void *values)
{
    gn_cells c = server->question.cells;
    return server->gdal->GDALRasterIO(band, way, (int)c.column, (int)c.row, (int)c.columns,
                                      (int)c.rows, values, (int)c.columns, (int)c.rows, type, 0,
                                      0) == CE_None;
}

void gn_server_size_cache(const gn_gdal_server *server)
{
    size_t strips = gn_size_min(server->all_strip_bytes, MOST_STRIP_BYTES);
    size_t asked = server->question.cache_memory;
    server->gdal->GDALSetCacheMax64((GIntBig)(asked > strips ? asked : strips));
}

/* A compressed strip is decoded across the file's whole width. Unless those of a window, and of the
 * windows above and below it, stay in the cache, each window beside it decodes them all again. */
static void make_room_for_strips(gn_gdal_server *server, GDALRasterBandH band)
{
    const gn_gdal_calls *gdal = server->gdal;
    int width, height;
    gdal->GDALGetBlockSize(band, &width, &height);
    size_t row =
        (size_t)width * (size_t)gdal->GDALGetDataTypeSizeBytes(gdal->GDALGetRasterDataType(band));
    size_t bytes = WINDOWS_HELD * (server->question.cells.rows + (size_t)height) * row;
    size_t *held = &server->strip_bytes[server->question.dataset];
    if (width < gdal->GDALGetRasterBandXSize(band) || bytes <= *held)
        return;
    server->all_strip_bytes += bytes - *held;
    *held = bytes;
    gn_server_size_cache(server);
}

/* The mask is 0 at nodata, by whichever of its several ways the file says so. */
gn_status gn_server_read(gn_gdal_server *server)
{
    const gn_gdal_calls *gdal = server->gdal;
    GDALRasterBandH band = gdal->GDALGetRasterBand(server->datasets[server->question.dataset], 1);
    make_room_for_strips(server, band);
    GDALRasterBandH mask =
        gdal->GDALGetMaskFlags(band) & GMF_ALL_VALID ? NULL : gdal->GDALGetMaskBand(band);
    size_t count = server->question.cells.columns * server->question.cells.rows;
    float *values = gn_server_extend(server, count * (sizeof *values + 1));
    uint8_t *is_valid = memset(values + count, 1, count);
    if (!transfer(server, band, GF_Read, GDT_Float32, values) ||
        (mask && !transfer(server, mask, GF_Read, GDT_Byte, is_valid)) ||
        gdal->CPLGetLastErrorType() == CE_Failure) /* a VRT only reports a source that is gone */
        return gn_server_blame(server, GN_ERROR_FORMAT, "the file is truncated or damaged");
    double scale = gdal->GDALGetRasterScale(band, NULL);
    double offset = gdal->GDALGetRasterOffset(band, NULL);
    for (size_t i = 0; i < count; i++)
        values[i] = is_valid[i] ? (float)(values[i] * scale + offset) : NAN;
    server->answer_size = count * sizeof *values;
    return GN_OK;
}

/* Tiles are not compressed: that would take longer than most studies. */
gn_status gn_server_create(gn_gdal_server *server)
{
    static const char *const options[] = {"TILED=YES", "INTERLEAVE=BAND", "BIGTIFF=IF_NEEDED",
                                          NULL};
    const gn_gdal_calls *gdal = server->gdal;
    gn_gdal_geotiff *file = (gn_gdal_geotiff *)server->data;
    GDALDatasetH dataset =
        gdal->GDALCreate(gdal->GDALGetDriverByName("GTiff"), file->path, (int)file->columns,
                         (int)file->rows, (int)file->band_count, GDT_Float32, (char **)options);
    if (!dataset)
        return gn_server_blame(server, GN_ERROR_FILE, "it cannot be written");
    gdal->GDALSetGeoTransform(dataset, file->geotransform);
    if (server->question.crs)
        gdal->GDALSetSpatialRef(dataset, server->systems[server->question.crs]);
    const char *name = (const char *)(file + 1);
    for (int i = 1; i <= (int)file->band_count; i++) {
        GDALRasterBandH band = gdal->GDALGetRasterBand(dataset, i);
        const char *unit = name + strlen(name) + 1;
        gdal->GDALSetDescription(band, name);
        gdal->GDALSetRasterUnitType(band, unit);
        gdal->GDALSetRasterNoDataValue(band, GN_GEOTIFF_NODATA);
        name = unit + strlen(unit) + 1;
    }
    return keep(server, dataset, gn_server_extend(server, sizeof(int)));
}

gn_status gn_server_write(gn_gdal_server *server)
{
    float *values = (float *)server->data;
    for (size_t i = 0; i < server->question.size / sizeof *values; i++)
        values[i] = isnan(values[i]) ? (float)GN_GEOTIFF_NODATA : values[i];
    GDALRasterBandH band = server->gdal->GDALGetRasterBand(
        server->datasets[server->question.dataset], server->question.band + 1);
    bool is_written = transfer(server, band, GF_Write, GDT_Float32, values);

    /* A finished row of tiles leaves GDAL's cache to the inputs. */
    gn_cells c = server->question.cells;
    if (c.column + c.columns == (size_t)server->gdal->GDALGetRasterBandXSize(band) &&
        (c.row + c.rows) / TILE_SIDE > c.row / TILE_SIDE)
        is_written &= server->gdal->GDALFlushRasterCache(band) == CE_None;
    return is_written ? GN_OK : gn_server_blame(server, GN_ERROR_FILE, "it cannot be written");
}

gn_status gn_server_close(gn_gdal_server *server)
{
    server->gdal->GDALClose(server->datasets[server->question.dataset]);
    server->datasets[server->question.dataset] = NULL;
    return server->gdal->CPLGetLastErrorType() == CE_Failure
               ? gn_server_blame(server, GN_ERROR_FILE, "it cannot be written")
               : GN_OK;
}
