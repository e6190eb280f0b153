/* The child's side of the talk with GDAL. It has no context, and frees little: it ends soon. */
#ifndef GN_FORMATS_GDAL_CHILD_SERVE_H
#define GN_FORMATS_GDAL_CHILD_SERVE_H

#include "formats/gdal/gdal.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

/* clang-format off */
#define GN_GDAL_FUNCTIONS(EACH)                                                                    \
    EACH(CPLCopyFile) EACH(CPLErrorReset) EACH(CPLGetLastErrorMsg) EACH(CPLGetLastErrorType)       \
    EACH(CPLSetConfigOption) EACH(CPLSetErrorHandler) EACH(CSLDestroy) EACH(GDALAllRegister)       \
    EACH(GDALClose) EACH(GDALCreate) EACH(GDALDatasetGetLayer) EACH(GDALDatasetGetLayerCount)      \
    EACH(GDALDeregisterDriver) EACH(GDALFlushRasterCache) EACH(GDALGetBlockSize)                   \
    EACH(GDALGetDataTypeSizeBytes) EACH(GDALGetDriver) EACH(GDALGetDriverByName)                   \
    EACH(GDALGetDriverCount) EACH(GDALGetDriverShortName) EACH(GDALGetFileList)                    \
    EACH(GDALGetGeoTransform) EACH(GDALGetMaskBand) EACH(GDALGetMaskFlags) EACH(GDALGetRasterBand) \
    EACH(GDALGetRasterBandXSize) EACH(GDALGetRasterColorInterpretation) EACH(GDALGetRasterCount)   \
    EACH(GDALGetRasterDataType) EACH(GDALGetRasterOffset) EACH(GDALGetRasterScale)                 \
    EACH(GDALGetRasterUnitType) EACH(GDALGetRasterXSize) EACH(GDALGetRasterYSize)                  \
    EACH(GDALGetSpatialRef) EACH(GDALOpenEx) EACH(GDALRasterIO) EACH(GDALRegister_GTiff)           \
    EACH(GDALSetCacheMax64) EACH(GDALSetDescription) EACH(GDALSetGeoTransform)                     \
    EACH(GDALSetRasterNoDataValue) EACH(GDALSetRasterUnitType) EACH(GDALSetSpatialRef)             \
    EACH(OCTNewCoordinateTransformation) EACH(OCTTransformEx) EACH(OGR_FD_GetFieldCount)           \
    EACH(OGR_FD_GetFieldDefn) EACH(OGR_F_Destroy) EACH(OGR_F_GetFieldAsString)                     \
    EACH(OGR_F_GetGeometryRef) EACH(OGR_Fld_GetNameRef) EACH(OGR_GT_IsSubClassOf)                  \
    EACH(OGR_GT_IsSurface) EACH(OGR_G_DestroyGeometry) EACH(OGR_G_GetGeometryCount)                \
    EACH(OGR_G_GetGeometryRef) EACH(OGR_G_GetGeometryType) EACH(OGR_G_GetLinearGeometry)           \
    EACH(OGR_G_GetPointCount) EACH(OGR_G_GetPoints) EACH(OGR_L_GetGeomType)                        \
    EACH(OGR_L_GetLayerDefn) EACH(OGR_L_GetName) EACH(OGR_L_GetNextFeature)                        \
    EACH(OGR_L_GetSpatialRef) EACH(OSRClone) EACH(OSRCloneGeogCS) EACH(OSRDemoteTo2D)              \
    EACH(OSRExportToWktEx) EACH(OSRGetAngularUnits) EACH(OSRGetAuthorityCode)                      \
    EACH(OSRGetAuthorityName) EACH(OSRGetAxesCount) EACH(OSRGetLinearUnits) EACH(OSRGetName)       \
    EACH(OSRGetPrimeMeridian) EACH(OSRGetTargetLinearUnits) EACH(OSRImportFromEPSG)                \
    EACH(OSRIsCompound) EACH(OSRIsGeographic) EACH(OSRIsProjected) EACH(OSRIsSame)                 \
    EACH(OSRNewSpatialReference) EACH(OSRSetAxisMappingStrategy) EACH(OSRSetFromUserInput)         \
    EACH(VSIFCloseL) EACH(VSIFileFromMemBuffer)
/* clang-format on */

typedef struct gn_gdal_calls {
#define DECLARE(name) __typeof__(name) *(name);
    GN_GDAL_FUNCTIONS(DECLARE)
#undef DECLARE
} gn_gdal_calls;

#define GN_MAX_SYSTEMS 64
#define GN_MAX_DATASETS 4096

typedef struct gn_gdal_server {
    const gn_gdal_calls *gdal;
    bool is_confined, has_all_drivers;

    /* By id; 0 is not used. */
    OGRSpatialReferenceH systems[GN_MAX_SYSTEMS];
    OGRCoordinateTransformationH transformations[GN_MAX_SYSTEMS][GN_MAX_SYSTEMS];
    GDALDatasetH datasets[GN_MAX_DATASETS];
    size_t strip_bytes[GN_MAX_DATASETS], all_strip_bytes; /* that the cache must have room for */

    gn_gdal_question question;
    char *data;
    char *answer;
    size_t answer_size, answer_room;
} gn_gdal_server;

/* The job for gn_child_start; `data` is a gn_gdal_calls. */
void gn_gdal_serve(const void *data, FILE *output);

/* Whether this process can now open no socket and start no program. */
bool gn_process_confine(void);

/* Gives room at the answer's end, which the next call may move. */
void *gn_server_extend(gn_gdal_server *server, size_t size);
void gn_server_append(gn_gdal_server *server, const void *bytes, size_t size);

/* Each replaces the answer with a message. The second adds GDAL's own. */
gn_status gn_server_refuse(gn_gdal_server *server, gn_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
gn_status gn_server_blame(gn_gdal_server *server, gn_status status, const char *what);

/* `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. NULL on failure. */
GDALDatasetH gn_server_open(gn_gdal_server *server, const char *path, unsigned kind);

/* `system` may be NULL. */
gn_status gn_server_describe(gn_gdal_server *server, OGRSpatialReferenceH system, gn_crs *crs);

/* One for each verb. */
gn_status gn_server_parse_crs(gn_gdal_server *server);
gn_status gn_server_decode_crs(gn_gdal_server *server);
gn_status gn_server_decode_wkt(gn_gdal_server *server);
gn_status gn_server_print_crs(gn_gdal_server *server);
gn_status gn_server_transform(gn_gdal_server *server);
gn_status gn_server_open_raster(gn_gdal_server *server);
void gn_server_size_cache(const gn_gdal_server *server);
gn_status gn_server_read(gn_gdal_server *server);
gn_status gn_server_read_footprints(gn_gdal_server *server);
gn_status gn_server_create(gn_gdal_server *server);
gn_status gn_server_write(gn_gdal_server *server);
gn_status gn_server_close(gn_gdal_server *server);

#endif
