/* Takes questions until the host hangs up, and decides which of GDAL's drivers may run. */
#include "formats/gdal/child/serve.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MESSAGE_SIZE = 1024,
    LONGEST_SECONDS = 6 * 3600 /* the host gives up far sooner, unless it is gone */
};

/* These drivers read local files, and follow no names in them. PNG is for a GeoPackage's tiles. */
static const char *const local_drivers[] = {
    "AAIGrid",     "BT",           "DTED",           "EHdr",       "ENVI",
    "GS7BG",       "GSAG",         "GSBG",           "GTiff",      "HFA",
    "JP2OpenJPEG", "RST",          "SAGA",           "SRTMHGT",    "Terragen",
    "USGSDEM",     "CSV",          "ESRI Shapefile", "FlatGeobuf", "GPKG",
    "KML",         "MapInfo File", "OpenFileGDB",    "PNG",        NULL};

/* These may, and so run only in a confined process. */
static const char *const linking_drivers[] = {"ESRIJSON", "GeoJSON",  "GeoJSONSeq", "GML",
                                              "JSONFG",   "LIBKML",   "OSM",        "Parquet",
                                              "SQLite",   "TopoJSON", "VRT",        NULL};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* Other drivers are removed, not just passed over, so that the files beside a raster, which GDAL
 * opens by itself, cannot reach them either. */
static void prune_drivers(const gn_gdal_server *server)
{
    const gn_gdal_calls *gdal = server->gdal;
    for (int i = gdal->GDALGetDriverCount(); i-- > 0;) {
        const char *name = gdal->GDALGetDriverShortName(gdal->GDALGetDriver(i));
        if (!is_among(name, local_drivers) &&
            !(server->is_confined && is_among(name, linking_drivers)))
            gdal->GDALDeregisterDriver(gdal->GDALGetDriver(i));
    }
}

/* Most runs need only GeoTIFF, and registering all drivers takes longer than reading one. */
GDALDatasetH gn_server_open(gn_gdal_server *server, const char *path, unsigned kind)
{
    const gn_gdal_calls *gdal = server->gdal;
    bool may_link = kind == GDAL_OF_VECTOR || gn_path_has_extension(path, "vrt");
    const char *const *allowed = may_link ? NULL : local_drivers;
    GDALDatasetH dataset = may_link ? NULL : gdal->GDALOpenEx(path, kind, allowed, NULL, NULL);
    if (dataset)
        return dataset;
    if (!server->has_all_drivers) {
        gdal->GDALAllRegister();
        prune_drivers(server);
        server->has_all_drivers = true;
    }
    return gdal->GDALOpenEx(path, kind | GDAL_OF_VERBOSE_ERROR, allowed, NULL, NULL);
}

/* The errno of a write that found no room, which GDAL's later messages do not repeat. It is set
 * only in the child, where GDAL's handler has nowhere else to put it. */
static int shortage;

static void note_error(CPLErr kind, CPLErrorNum number, const char *text)
{
    (void)kind, (void)number, (void)text;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        shortage = errno;
}

static void set_up(gn_gdal_server *server)
{
    static const char *const settings[][2] = {
        {"CPL_VSIL_CURL_ALLOWED_FILENAME", "none"},
        {"GDAL_DRIVER_PATH", "disable"},
        {"GDAL_NUM_THREADS", "1"},
        {"GDAL_PYTHON_DRIVER_PATH", "disable"},
        {"GDAL_VRT_ENABLE_PYTHON", "NO"},
        {"GML_DOWNLOAD_WFS_SCHEMA", "NO"},
        {"GTIFF_DIRECT_IO", "YES"},       /* what is not compressed passes the cache by */
        {"GTIFF_REPORT_COMPD_CS", "YES"}, /* for the unit of heights */
        {"OGR_GEOJSON_MAX_OBJ_SIZE", "0"},
    };
    server->is_confined = gn_process_confine();
    for (size_t i = 0; i < GN_COUNT(settings); i++)
        server->gdal->CPLSetConfigOption(settings[i][0], settings[i][1]);
    server->gdal->CPLSetErrorHandler(note_error);
    setenv("PROJ_NETWORK", "OFF", 1);
    prune_drivers(server); /* the host may have used GDAL itself */
    server->gdal->GDALRegister_GTiff();
}

static void *resize(void *block, size_t size)
{
    block = realloc(block, size);
    if (!block)
        _exit(EXIT_FAILURE);
    return block;
}

void *gn_server_extend(gn_gdal_server *server, size_t size)
{
    if (server->answer_size + size >= server->answer_room) {
        server->answer_room = 2 * server->answer_size + size + 1;
        server->answer = resize(server->answer, server->answer_room);
    }
    server->answer_size += size;
    return server->answer + server->answer_size - size;
}

void gn_server_append(gn_gdal_server *server, const void *bytes, size_t size)
{
    memcpy(gn_server_extend(server, size), bytes, size);
}

gn_status gn_server_refuse(gn_gdal_server *server, gn_status status, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    server->answer_size = 0;
    gn_server_append(server, text, strlen(text));
    return status;
}

gn_status gn_server_blame(gn_gdal_server *server, gn_status status, const char *what)
{
    if (shortage)
        return gn_server_refuse(server, status, "%s: %s", what, strerror(shortage));
    const char *cause = server->gdal->CPLGetLastErrorMsg();
    return gn_server_refuse(server, status, *cause ? "%s (GDAL: %s)" : "%s%s", what, cause);
}

static bool receive(FILE *host, void *bytes, size_t size)
{
    return size == 0 || recv(fileno(host), bytes, size, MSG_WAITALL) == (ssize_t)size;
}

void gn_gdal_serve(const void *data, FILE *output)
{
    static gn_status (*const verbs[])(gn_gdal_server *) = {
        [GN_GDAL_PARSE_CRS] = gn_server_parse_crs,
        [GN_GDAL_DECODE_CRS] = gn_server_decode_crs,
        [GN_GDAL_DECODE_WKT] = gn_server_decode_wkt,
        [GN_GDAL_PRINT_CRS] = gn_server_print_crs,
        [GN_GDAL_TRANSFORM] = gn_server_transform,
        [GN_GDAL_OPEN] = gn_server_open_raster,
        [GN_GDAL_READ] = gn_server_read,
        [GN_GDAL_FOOTPRINTS] = gn_server_read_footprints,
        [GN_GDAL_CREATE] = gn_server_create,
        [GN_GDAL_WRITE] = gn_server_write,
        [GN_GDAL_CLOSE] = gn_server_close};
    gn_gdal_server *server = resize(NULL, sizeof *server);
    *server = (gn_gdal_server){.gdal = data};
    set_up(server);
    for (alarm(0); receive(output, &server->question, sizeof server->question); alarm(0)) {
        server->data = resize(server->data, server->question.size + 1);
        if (!receive(output, server->data, server->question.size))
            break;
        alarm(LONGEST_SECONDS);
        server->answer_size = 0;
        gn_server_size_cache(server);
        if (server->question.abandoned) {
            server->gdal->GDALClose(server->datasets[server->question.abandoned]);
            server->datasets[server->question.abandoned] = NULL;
        }
        /* An output is one file, with no .aux.xml beside it; inputs may need theirs. */
        server->gdal->CPLSetConfigOption("GDAL_PAM_ENABLED",
                                         server->question.verb >= GN_GDAL_CREATE ? "NO" : "YES");
        server->gdal->CPLErrorReset();
        errno = shortage = 0;
        gn_gdal_answer answer = {.status = verbs[server->question.verb](server)};
        answer.size = server->answer_size;
        fwrite(&answer, sizeof answer, 1, output);
        if (answer.size)
            fwrite(server->answer, 1, answer.size, output);
        fflush(output);
    }
    free(server->data);
    free(server->answer);
    free(server);
}
