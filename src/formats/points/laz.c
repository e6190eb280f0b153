/* Compressed points, through LASzip. It prints, and trusts its input, so it runs in a process of
 * its own. That sends points as it decodes them, so a false count takes no memory. */
#include "formats/points/las.h"

#if GN_HAVE_LASZIP

#include "formats/reader/isolate.h"
#include "formats/reader/library.h"

#include <laszip/laszip_api.h>

#define BASE_SECONDS 30.0
#define SECONDS_PER_POINT 2e-5
#define MEMORY ((size_t)2 << 30)

#define FUNCTIONS(X)                                                                               \
    X(laszip_create) X(laszip_open_reader) X(laszip_get_point_pointer) X(laszip_read_point)

typedef struct request {
    const char *path;
    size_t count;
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FUNCTIONS(DECLARE)
} request;

static void send_points(const void *data, FILE *output)
{
    const request *job = data;
    laszip_POINTER decoder;
    laszip_BOOL is_compressed;
    laszip_point_struct *point;
    if (job->laszip_create(&decoder) != 0 ||
        job->laszip_open_reader(decoder, job->path, &is_compressed) != 0 ||
        job->laszip_get_point_pointer(decoder, &point) != 0)
        return;
    for (size_t i = 0; i < job->count && job->laszip_read_point(decoder) == 0; i++) {
        gn_las_point plain = {{point->X, point->Y, point->Z},
                              {point->rgb[0], point->rgb[1], point->rgb[2]},
                              point->extended_point_type ? point->extended_classification
                                                         : point->classification,
                              point->withheld_flag};
        fwrite(&plain, sizeof plain, 1, output);
    }
}

gn_status gn_laz_decode(const gn_reader *reader, size_t count, gn_file *points)
{
    request job = {reader->path, .count = count};
#define ENTRY(name) {#name, &job.name},
    const gn_symbol symbols[] = {FUNCTIONS(ENTRY)};
    GN_TRY(gn_library_load(reader, GN_LASZIP_LIBRARY, "LASzip", symbols, GN_COUNT(symbols)));
    GN_TRY(gn_isolate(reader,
                      &(gn_isolated_job){send_points, &job, "LASzip",
                                         BASE_SECONDS + SECONDS_PER_POINT * (double)count, MEMORY},
                      points));
    if (points->size != count * sizeof(gn_las_point))
        return GN_DAMAGED(
            reader, "the file is truncated or damaged: only %zu of its %zu points can be read",
            points->size / sizeof(gn_las_point), count);
    return GN_OK;
}

#else

gn_status gn_laz_decode(const gn_reader *reader, size_t count, gn_file *points)
{
    (void)count;
    (void)points;
    return GN_FAIL_WITHOUT(reader->context, reader->path, "LAZ, which is compressed LAS",
                           "LASzip (liblaszip-dev, or laszip from conda-forge)");
}

#endif
