/* GDAL runs in a child process, which keeps its global state, its messages and its crashes out of
 * the host. The child starts with the first question, and stays for the rest. */
#ifndef GN_FORMATS_GDAL_GDAL_H
#define GN_FORMATS_GDAL_GDAL_H

#include "formats/reader/isolate.h"

#include <gnomon/site.h>

#define GN_METRES_PER_FOOT 0.3048
#define GN_NAME_SIZE 160

/* A coordinate system. Equal ones have the same id, whatever they say of heights. */
typedef struct gn_crs {
    int id;                   /* 0: there is none, or it is not tied to the Earth */
    double metres_per_unit;   /* of x and y; 0 for angles, or if unknown */
    double degrees_per_unit;  /* of longitude and latitude; otherwise 0 */
    double metres_per_height; /* 0 if it does not say */
    char name[GN_NAME_SIZE];
} gn_crs;

/* What the question holds, and what the answer does. Texts end with a zero byte. */
typedef enum gn_gdal_verb {
    GN_GDAL_PARSE_CRS,  /* a text; a gn_crs */
    GN_GDAL_DECODE_CRS, /* the bytes of a GeoTIFF file; a gn_crs */
    GN_GDAL_DECODE_WKT, /* a text; a gn_crs, with no id if the text is unsound */
    GN_GDAL_PRINT_CRS,  /* nothing; `crs` as WKT */
    GN_GDAL_TRANSFORM,  /* gn_vec3 in `crs`; the same in `to_crs`, or NaN. If that is 0, they
                         * become degrees of longitude and latitude. z is kept. */
    GN_GDAL_OPEN,       /* a path; a gn_gdal_raster */
    GN_GDAL_READ,       /* nothing; the floats in `cells` of `dataset`, with NaN for nodata */
    GN_GDAL_FOOTPRINTS, /* a gn_gdal_vector; gn_gdal_footprint records, then a gn_gdal_layer;
                         * or nothing, if the file has only a raster */
    GN_GDAL_CREATE,     /* a gn_gdal_geotiff, then each band's name and unit; a dataset's int */
    GN_GDAL_WRITE,      /* the floats for `cells` of `band` of `dataset`; nothing */
    GN_GDAL_CLOSE       /* nothing; nothing */
} gn_gdal_verb;

typedef struct gn_gdal_question {
    gn_gdal_verb verb;
    int crs, to_crs, dataset, band, abandoned;
    gn_cells cells;
    size_t size; /* of what follows */
    size_t cache_memory;
} gn_gdal_question;

typedef struct gn_gdal_answer {
    gn_status status; /* a failure is followed by its message */
    size_t size;
} gn_gdal_answer;

typedef struct gn_gdal_raster {
    int dataset;
    size_t columns, rows, band_count;
    double geotransform[6]; /* zeros if there is none */
    gn_crs crs;
} gn_gdal_raster;

typedef struct gn_gdal_vector {
    char path[PATH_MAX];
    gn_read_keys keys;
    double metres_per_height; /* of bare numbers; 0 if the user did not say */
} gn_gdal_vector;

/* One ring of a polygon. Its corners follow, as gn_vec3, without the first again at the end. */
typedef struct gn_gdal_footprint {
    size_t corner_count;
    size_t hole_count;  /* so many of the next rings are holes in this one */
    double bottom, top; /* in metres above the ground */
} gn_gdal_footprint;

typedef struct gn_gdal_layer {
    gn_crs crs;
    char heights[2 * GN_NAME_SIZE]; /* where they came from, in words */
} gn_gdal_layer;

typedef struct gn_gdal_geotiff {
    char path[PATH_MAX];
    size_t columns, rows, band_count;
    double geotransform[6];
} gn_gdal_geotiff;

/* Starts as zeros. */
typedef struct gn_gdal {
    gn_child child;
    gn_isolated_job job;
    gn_file answer;      /* to the last question */
    int abandoned;       /* a dataset that the next question closes in passing; or 0 */
    size_t cache_memory; /* in bytes, or 0 for the default */
} gn_gdal;

gn_status gn_gdal_ask(const gn_reader *reader, gn_gdal *gdal, gn_gdal_question question,
                      const void *data);
void gn_gdal_release(gn_context *context, gn_gdal *gdal);

/* Fails unless GDAL will take the reader's path for a file, and gives it in that form. */
gn_status gn_gdal_admit(const gn_reader *reader, gn_gdal *gdal, char path[PATH_MAX]);

gn_status gn_gdal_parse_crs(const gn_reader *reader, gn_gdal *gdal, const char *text, gn_crs *crs);
gn_status gn_gdal_transform(const gn_reader *reader, gn_gdal *gdal, int from, int to,
                            gn_vec3 *points, size_t count);

/* Heights are in metres, unless a system says otherwise or is itself in feet. */
static inline double gn_crs_height_unit(const gn_crs *crs)
{
    if (crs->metres_per_height > 0)
        return crs->metres_per_height;
    return fabs(crs->metres_per_unit - GN_METRES_PER_FOOT) < 1e-3 ? crs->metres_per_unit : 1;
}

#endif
