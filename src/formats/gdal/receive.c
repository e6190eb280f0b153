/* The host's side: takes a raster from the child, and gives its heights the unit of its map. */
#include "formats/gdal/records.h"
#include "formats/isolate.h"
#include "formats/library.h"
#include "formats/raster/raster.h"

#include <stdlib.h>

#define BASE_SECONDS 60.0
#define SECONDS_PER_BYTE 1e-6
#define CHILD_MEMORY ((size_t)8 << 30) /* a file may be one compressed block */

/* How far the width of a cell may be off, anywhere in a raster in degrees. */
#define MOST_STRETCH 0.05

static gn_vec3 middle_of(const gn_raster *raster)
{
    return gn_vec3_step(gn_vec3_step(raster->corner, raster->steps[0], (double)raster->columns / 2),
                        raster->steps[1], (double)raster->rows / 2);
}

/* Scales longitude and latitude by the ellipsoid's radii of curvature at the raster's middle. */
static gn_status flatten(const gn_reader *reader, const gn_gdal_header *header, gn_raster *raster)
{
    gn_vec3 middle = middle_of(raster);
    double unit = header->radians_per_unit, latitude = middle.y * unit;
    double reach = (fabs(raster->steps[0].y) * (double)raster->columns +
                    fabs(raster->steps[1].y) * (double)raster->rows) *
                   unit / 2;
    double edge = fabs(latitude) + reach, stretch = cos(latitude) / cos(edge) - 1;
    if (!(edge < M_PI / 2 && stretch <= MOST_STRETCH))
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "it is in degrees, and spans too many of latitude to be laid flat; "
                            "project it with gdalwarp, or add :cell= with one size for all cells");
    double ratio = header->polar_radius / header->equator_radius;
    double w = hypot(cos(latitude), ratio * sin(latitude));
    double east = header->equator_radius / w * cos(latitude) * unit;
    double north = header->equator_radius * ratio * ratio / (w * w * w) * unit;
    raster->corner = gn_vec3_sub(raster->corner, middle);
    gn_vec3 *scaled[] = {&raster->corner, &raster->steps[0], &raster->steps[1]};
    for (size_t i = 0; i < GN_COUNT(scaled); i++)
        *scaled[i] = (gn_vec3){scaled[i]->x * east, scaled[i]->y * north, 0};
    gn_reader_report(reader, GN_OK,
                     "it is in degrees, so x and y are metres east and north of its middle, at "
                     "longitude %.6f, latitude %.6f; widths are true within %.2g%%",
                     middle.x, middle.y, 100 * stretch);
    return GN_OK;
}

/* On the Earth's range of coordinates, and with more relief than width. */
static bool seems_in_degrees(const gn_raster *raster)
{
    gn_vec3 middle = middle_of(raster);
    double step = gn_vec3_length(raster->steps[0]);
    if (!(step > 0 && step < 0.1 && fabs(middle.x) <= 360 && fabs(middle.y) <= 90))
        return false;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < raster->columns * raster->rows; i++) {
        low = fminf(low, raster->values[i]);
        high = fmaxf(high, raster->values[i]);
    }
    return high - low > 2 * step * (double)(raster->columns + raster->rows);
}

static gn_status locate(const gn_reader *reader, const gn_gdal_header *header, gn_raster *raster)
{
    const double *map = header->geotransform;
    raster->corner = (gn_vec3){map[0], map[3], 0};
    raster->steps[0] = (gn_vec3){map[1], map[4], 0};
    raster->steps[1] = (gn_vec3){map[2], map[5], 0};
    double metres = header->radians_per_unit > 0 ? 1 : header->metres_per_unit;
    reader->model->metres_per_unit = metres;
    raster->scale =
        metres > 0 && header->metres_per_value > 0 ? header->metres_per_value / metres : 1;
    if (reader->keys.cell != GN_AUTO)
        return GN_OK;
    if (header->radians_per_unit > 0)
        return flatten(reader, header, raster);
    if (reader->keys.zscale != GN_AUTO)
        return GN_OK;
    if (metres == 0 && seems_in_degrees(raster))
        return GN_READ_FAIL(
            reader, GN_ERROR_UNSUPPORTED,
            "it names no coordinate system, and seems to be in degrees; give it one "
            "with gdal_translate -a_srs, add :cell= with a cell's size, or add "
            ":zscale=1 to take it as it is");
    if (header->is_web_mercator)
        gn_reader_report(reader, GN_OK,
                         "Web Mercator stretches the ground but not the heights; add :zscale=%.4f "
                         "for true slopes and shadows",
                         raster->scale * cosh(middle_of(raster).y / header->equator_radius));
    return GN_OK;
}

static gn_status receive(const gn_reader *reader, const gn_file *records, gn_raster *raster)
{
    gn_gdal_header header;
    gn_gdal_ending ending = {"GDAL stopped before it had read the file"};
    if (records->size >= sizeof ending)
        memcpy(&ending, records->bytes + records->size - sizeof ending, sizeof ending);
    if (ending.fault[0] || records->size < sizeof header + sizeof ending)
        return GN_DAMAGED(reader, "%.*s", (int)sizeof ending.fault, ending.fault);
    memcpy(&header, records->bytes, sizeof header);
    GN_TRY(gn_raster_check_size(reader, header.columns, header.rows));
    if (records->size !=
        sizeof header + header.columns * header.rows * sizeof(float) + sizeof ending)
        return GN_DAMAGED(reader, "GDAL stopped in the middle of the file");
    *raster = (gn_raster){header.columns, header.rows, (float *)(records->bytes + sizeof header),
                          .block = records->bytes};
    return locate(reader, &header, raster);
}

static gn_status load_library(const gn_reader *reader, gn_gdal_request *request)
{
#define SYMBOL(name) {#name, &request->name},
    const gn_symbol symbols[] = {GN_GDAL_FUNCTIONS(SYMBOL)};
    return gn_library_load(reader, GN_GDAL_LIBRARY, "libgdal-dev", symbols, GN_COUNT(symbols));
}

gn_status gn_gdal_read(gn_reader *reader)
{
    char path[PATH_MAX];
    gn_gdal_request request = {.path = realpath(reader->path, path)};
    if (!request.path || strncmp(path, "/vsi", 4) == 0)
        return GN_READ_FAIL(reader, GN_ERROR_FILE, "GDAL would not take it for a local file");
    size_t size = 0;
    GN_TRY(gn_file_measure(reader->context, reader->path, &size));
    GN_TRY(load_library(reader, &request));

    gn_isolated_job job = {gn_gdal_send, &request, "GDAL",
                           BASE_SECONDS + SECONDS_PER_BYTE * (double)size, CHILD_MEMORY};
    gn_file records;
    gn_raster raster;
    gn_status status = gn_isolate(reader, &job, &records);
    if (status == GN_OK)
        status = receive(reader, &records, &raster);
    if (status == GN_OK)
        return gn_raster_take(reader, &raster);
    gn_release(reader->context, records.bytes);
    return status;
}
