/* The host's side of the talk with GDAL. */
#include "formats/gdal/gdal.h"

#if GN_HAVE_GDAL
#include "formats/gdal/child/serve.h"
#include "formats/reader/library.h"
#endif

#include <stdlib.h>
#include <string.h>

#define BASE_SECONDS 60.0
#define SECONDS_PER_BYTE 1e-6
#define CHILD_MEMORY ((size_t)8 << 30) /* a file may be one compressed block */

enum {
    POINTS_AT_ONCE = 1 << 16,
    LEAST_CACHE = 4 << 20,
    DEFAULT_CACHE = 128 << 20 /* a row of tiles of any likely raster */
};

static gn_status start(const gn_reader *reader, gn_gdal *gdal)
{
#if GN_HAVE_GDAL
    gn_gdal_calls calls;
#define SYMBOL(name) {#name, &calls.name},
    const gn_symbol symbols[] = {GN_GDAL_FUNCTIONS(SYMBOL)};
    GN_TRY(gn_library_load(reader, GN_GDAL_LIBRARY, "libgdal32", symbols, GN_COUNT(symbols)));
    gdal->job = (gn_isolated_job){gn_gdal_serve, &calls, "GDAL", BASE_SECONDS + gdal->job.seconds,
                                  CHILD_MEMORY};
    gn_status status = gn_child_start(reader, &gdal->job, &gdal->child);
    gdal->job.data = NULL;
    return status;
#else
    (void)gdal;
    return GN_FAIL_WITHOUT(reader->context, reader->path ? reader->path : "maps",
                           "GeoTIFF, GIS files and coordinate systems", "libgdal-dev");
#endif
}

gn_status gn_gdal_ask(const gn_reader *reader, gn_gdal *gdal, gn_gdal_question question,
                      const void *data)
{
    if (!gdal->child.id)
        GN_TRY(start(reader, gdal));
    gn_gdal_answer answer;
    question.abandoned = gdal->abandoned;
    question.cache_memory = gdal->cache_memory ? gdal->cache_memory : DEFAULT_CACHE;
    question.cache_memory =
        question.cache_memory > LEAST_CACHE ? question.cache_memory : LEAST_CACHE;
    gdal->abandoned = 0;
    GN_TRY(gn_child_send(reader, &gdal->job, &gdal->child, &question, sizeof question));
    GN_TRY(gn_child_send(reader, &gdal->job, &gdal->child, data, question.size));
    GN_TRY(gn_child_receive(reader, &gdal->job, &gdal->child, &answer, sizeof answer));
    gdal->answer.size = answer.size;
    if (GN_RESERVE(reader->context, gdal->answer.bytes, answer.size + 1) != GN_OK) {
        /* Pass over the answer, or it would be taken for the next one. */
        char piece[4096];
        for (size_t left = answer.size; left; left -= gn_size_min(left, sizeof piece))
            GN_TRY(gn_child_receive(reader, &gdal->job, &gdal->child, piece,
                                    gn_size_min(left, sizeof piece)));
        return GN_ERROR_MEMORY;
    }
    GN_TRY(gn_child_receive(reader, &gdal->job, &gdal->child, gdal->answer.bytes, answer.size));
    gdal->answer.bytes[answer.size] = '\0';
    return answer.status ? GN_READ_FAIL(reader, answer.status, "%s", gdal->answer.bytes) : GN_OK;
}

void gn_gdal_release(gn_context *context, gn_gdal *gdal)
{
    gn_child_stop(&gdal->child);
    gn_release(context, gdal->answer.bytes);
    *gdal = (gn_gdal){0};
}

gn_status gn_gdal_admit(const gn_reader *reader, gn_gdal *gdal, char path[PATH_MAX])
{
    if (!realpath(reader->path, path) || strncmp(path, "/vsi", 4) == 0)
        return GN_READ_FAIL(reader, GN_ERROR_FILE, "GDAL would not take it for a local file");
    size_t size = 0;
    GN_TRY(gn_file_measure(reader->context, reader->path, &size));
    gdal->job.seconds += SECONDS_PER_BYTE * (double)size;
    return GN_OK;
}

gn_status gn_gdal_parse_crs(const gn_reader *reader, gn_gdal *gdal, const char *text, gn_crs *crs)
{
    GN_TRY(gn_gdal_ask(reader, gdal,
                       (gn_gdal_question){.verb = GN_GDAL_PARSE_CRS, .size = strlen(text) + 1},
                       text));
    memcpy(crs, gdal->answer.bytes, sizeof *crs);
    return GN_OK;
}

gn_status gn_gdal_transform(const gn_reader *reader, gn_gdal *gdal, int from, int to,
                            gn_vec3 *points, size_t count)
{
    for (size_t first = 0; from != to && first < count; first += POINTS_AT_ONCE) {
        gn_gdal_question question = {GN_GDAL_TRANSFORM, from, to,
                                     .size = gn_size_min(count - first, POINTS_AT_ONCE) *
                                             sizeof *points};
        GN_TRY(gn_gdal_ask(reader, gdal, question, points + first));
        memcpy(points + first, gdal->answer.bytes, question.size);
    }
    return GN_OK;
}
