/* The files that a sun job reads its points from, and writes its results to. */
#ifndef GN_FORMATS_SUN_FILES_H
#define GN_FORMATS_SUN_FILES_H

#include "formats/table/table.h"
#include "jobs/sun/job.h"

typedef struct gn_sun_output {
    const struct gn_sun_format *format;
    const char *path;
    gn_output_file file;
    bool is_open;
    gn_geotiff_writer *geotiff;
} gn_sun_output;

typedef enum gn_sun_need {
    GN_SUN_NEEDS_GRID = 1 << 0,
    GN_SUN_NEEDS_MESH = 1 << 1,
    GN_SUN_NEEDS_VIEW = 1 << 2,
    GN_SUN_NEEDS_ALL_VIEWS = 1 << 3,
    GN_SUN_NEEDS_FRAMES = 1 << 4,
    GN_SUN_NEEDS_VALUES = 1 << 5 /* in its views */
} gn_sun_need;

typedef struct gn_sun_format {
    const char *extensions[2];
    unsigned needs;

    /* Fails if nothing could be written at `path`, and changes nothing. */
    gn_status (*check)(gn_context *context, const char *path);

    /* Formats that stream have these two. */
    gn_status (*begin)(const gn_sun_job *job, gn_sun_output *output);
    gn_status (*take)(const gn_sun_job *job, gn_sun_output *output, const gn_sun_band *band);

    gn_status (*finish)(const gn_sun_job *job, gn_sun_output *output);
} gn_sun_format;

extern const gn_sun_format gn_sun_geotiff, gn_sun_csv, gn_sun_npy, gn_sun_glb, gn_sun_png,
    gn_sun_webp, gn_sun_html;

typedef struct gn_sun_files {
    gn_sun_output *outputs;
    size_t output_count;

    gn_table *table; /* of points; NULL if the caller gave their positions */
    gn_place_labels labels;
    const char **label_cells; /* the header's, then each row's */
    bool has_normals;
} gn_sun_files;

/* Makes the job's samples and points from those that its options give. */
gn_status gn_sun_import_points(gn_sun_job *job);

/* The first input's file name, without its folder and keys. */
void gn_sun_name_site(const gn_sun_job *job, char text[GN_PHRASE_SIZE]);

#endif
