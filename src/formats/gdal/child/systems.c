/* Coordinate systems. x is always the easting or the longitude, whatever order a system's
 * authority gives its axes. */
#include "formats/gdal/child/serve.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void name_system(const gn_gdal_calls *gdal, OGRSpatialReferenceH system, gn_crs *crs)
{
    const char *name = gdal->OSRGetName(system), *code = gdal->OSRGetAuthorityCode(system, NULL);
    if (code)
        snprintf(crs->name, sizeof crs->name, "%.120s (%s:%s)", name,
                 gdal->OSRGetAuthorityName(system, NULL), code);
    else
        snprintf(crs->name, sizeof crs->name, "%s", name ? name : "unnamed");
}

gn_status gn_server_describe(gn_gdal_server *server, OGRSpatialReferenceH system, gn_crs *crs)
{
    const gn_gdal_calls *gdal = server->gdal;
    memset(crs, 0, sizeof *crs);
    if (!system)
        return GN_OK;
    OGRSpatialReferenceH plane = gdal->OSRClone(system);
    if (gdal->OSRIsCompound(system))
        crs->metres_per_height = gdal->OSRGetTargetLinearUnits(system, "VERT_CS", NULL);
    if (gdal->OSRGetAxesCount(system) > 2)
        gdal->OSRDemoteTo2D(plane, NULL);
    gdal->OSRSetAxisMappingStrategy(plane, OAMS_TRADITIONAL_GIS_ORDER);
    name_system(gdal, plane, crs);

    /* GeoPackage has a system of this name for data that has none. */
    if (strncmp(crs->name, "Undefined ", strlen("Undefined ")) == 0)
        return GN_OK;
    if (gdal->OSRIsGeographic(plane))
        crs->degrees_per_unit = gdal->OSRGetAngularUnits(plane, NULL) / gn_radians(1);
    else
        crs->metres_per_unit = gdal->OSRGetLinearUnits(plane, NULL);
    if (!gdal->OSRIsGeographic(plane) && !gdal->OSRIsProjected(plane))
        return GN_OK;
    for (crs->id = 1; crs->id < GN_MAX_SYSTEMS; crs->id++) {
        if (!server->systems[crs->id])
            server->systems[crs->id] = plane;
        if (server->systems[crs->id] == plane || gdal->OSRIsSame(server->systems[crs->id], plane))
            return GN_OK;
    }
    return gn_server_refuse(server, GN_ERROR_LIMIT, "the inputs have over %d coordinate systems",
                            GN_MAX_SYSTEMS - 1);
}

gn_status gn_server_parse_crs(gn_gdal_server *server)
{
    const char *text = server->data + strspn(server->data, " \t\r\n");
    char code[32];
    if (isdigit((unsigned char)*text)) {
        snprintf(code, sizeof code, "EPSG:%s", text);
        text = code;
    }
    OGRSpatialReferenceH system = server->gdal->OSRNewSpatialReference(NULL);
    bool is_address = gn_text_starts_with(text, "http") && !server->is_confined;
    if (is_address || server->gdal->OSRSetFromUserInput(system, text) != OGRERR_NONE)
        return gn_server_refuse(server, GN_ERROR_ARGUMENT,
                                "'%.80s' is no known coordinate system; give a code such as "
                                "EPSG:4326, WKT or a PROJ string",
                                text);
    return gn_server_describe(server, system, gn_server_extend(server, sizeof(gn_crs)));
}

gn_status gn_server_decode_crs(gn_gdal_server *server)
{
    const gn_gdal_calls *gdal = server->gdal;
    const char *path = "/vsimem/keys.tif";
    gdal->VSIFCloseL(
        gdal->VSIFileFromMemBuffer(path, (GByte *)server->data, server->question.size, FALSE));
    GDALDatasetH dataset = gn_server_open(server, path, GDAL_OF_RASTER);
    gn_status status = gn_server_describe(server, dataset ? gdal->GDALGetSpatialRef(dataset) : NULL,
                                          gn_server_extend(server, sizeof(gn_crs)));
    if (dataset)
        gdal->GDALClose(dataset);
    return status;
}

gn_status gn_server_decode_wkt(gn_gdal_server *server)
{
    OGRSpatialReferenceH system = server->gdal->OSRNewSpatialReference(server->data);
    return gn_server_describe(server, system, gn_server_extend(server, sizeof(gn_crs)));
}

gn_status gn_server_print_crs(gn_gdal_server *server)
{
    char *text = NULL;
    if (server->gdal->OSRExportToWktEx(server->systems[server->question.crs], &text,
                                       (const char *const[]){"FORMAT=WKT2_2019", NULL}) !=
        OGRERR_NONE)
        return gn_server_blame(server, GN_ERROR_FORMAT, "its coordinate system has no WKT");
    gn_server_append(server, text, strlen(text));
    return GN_OK;
}

/* For the sun's sake a system's own datum will do: it lies within some hundred metres of WGS 84,
 * which is a few thousandths of a degree, and spares a search of PROJ's database. */
gn_status gn_server_transform(gn_gdal_server *server)
{
    const gn_gdal_calls *gdal = server->gdal;
    int from = server->question.crs, to = server->question.to_crs;
    OGRSpatialReferenceH source = server->systems[from];
    OGRCoordinateTransformationH *way = &server->transformations[from][to];
    if (!*way) {
        OGRSpatialReferenceH target = to ? server->systems[to] : gdal->OSRCloneGeogCS(source);
        if (target) {
            gdal->OSRSetAxisMappingStrategy(target, OAMS_TRADITIONAL_GIS_ORDER);
            *way = gdal->OCTNewCoordinateTransformation(source, target);
        }
    }
    if (!*way)
        return gn_server_blame(server, GN_ERROR_UNSUPPORTED, "its coordinates cannot be converted");

    double unit = to ? 1 : gdal->OSRGetAngularUnits(source, NULL) / gn_radians(1);
    double meridian = to ? 0 : gdal->OSRGetPrimeMeridian(source, NULL);
    size_t count = server->question.size / sizeof(gn_vec3);
    gn_vec3 *given = (gn_vec3 *)server->data;
    gn_vec3 *found = gn_server_extend(server, server->question.size);
    double *x = (double *)found, *y = x + count; /* GDAL wants an array for each axis */
    int *is_done = (int *)(y + count);
    for (size_t i = 0; i < count; i++) {
        x[i] = given[i].x;
        y[i] = given[i].y;
        is_done[i] = 0;
    }
    gdal->OCTTransformEx(*way, (int)count, x, y, NULL, is_done);
    for (size_t i = 0; i < count; i++) {
        bool is_sound = is_done[i] && isfinite(x[i] + y[i]);
        given[i].x = is_sound ? x[i] * unit + meridian : NAN;
        given[i].y = is_sound ? y[i] * unit : NAN;
    }
    memcpy(found, given, server->question.size);
    return GN_OK;
}
