/* The whole job of `gnomon sun`: inputs and settings in, results and files out.
 *
 *     gn_sun_options options = gn_sun_options_default();
 *     options.site.inputs = (const char *[]){"dsm.tif"};
 *     options.site.input_count = 1;
 *     options.period.when = "2027-03-21";
 *     options.outputs = (const char *[]){"hours.tif"};
 *     options.output_count = 1;
 *
 *     gn_sun_job *job;
 *     gn_sun_job_create(context, &options, &job);
 *     gn_sun_job_run(job, NULL);
 *     puts(gn_sun_job_report(job)->findings.lines[0]);
 *     gn_sun_job_destroy(job);
 *
 * Texts are as people type them, and messages name them by the command's flags. Use a job on one
 * thread at a time. Part of libgnomon-tools. */
#ifndef GNOMON_SUN_H
#define GNOMON_SUN_H

#include <gnomon/geo.h>
#include <gnomon/study.h>

/* Of a ground grid, or of samples on roofs and walls. A raster may have any number of cells. */
#define GN_MAX_SUN_SAMPLES 33554432u

/* Any text may be NULL, but for `period.when`. All that this points to must outlive the job. */
typedef struct gn_sun_options {
    gn_site_options site; /* with a place and no inputs, the job only finds the sun */
    const char *canopy;   /* a raster of the heights of trees above ground, with any keys */
    const char *const *proposed;
    size_t proposed_count;

    gn_period_options period;
    const char *weather; /* an EPW file */

    /* "cells"; "ground", a grid; or a list of "roofs", "walls" and "ground", which "surfaces" is
     * short for. By default: the points, else a raster's cells, else the ground of a model, or all
     * its surfaces if the outputs have a GLB file and no GeoTIFF. */
    const char *receivers;
    double height;  /* in metres above the cells, the ground, or a point that has no z */
    double spacing; /* of a ground grid or of samples on surfaces, in metres; 0 chooses */
    double level;   /* if not NaN, the ground is a plane at this height, in the input's unit */
    double area[4]; /* two corners x, y, x, y in the first input's coordinates; zeros are all */

    /* A CSV or NPY file; or positions, with optional normals. One with no z (NaN) stands on the
     * ground. They are in `points_crs`, or else in the first input's coordinates. */
    const char *points;
    const gn_vec3 *positions, *normals;
    size_t position_count;
    const char *points_crs;

    const char *measures; /* names of gn_measure with commas between; for points also "intervals" */
    double min_elevation; /* in degrees */
    const char *min_spell, *require; /* durations */

    /* Named .tif, .csv, .npy, .glb, .png, .webp or .html. Each appears whole or not at all, and
     * none may be an input. */
    const char *const *outputs;
    size_t output_count;
    const char *view; /* of a model in pictures: "plan", or where it is seen from, such as "sw" */
    const char *show; /* the layer that a PNG or GLB file shows, such as "hours_loss" */

    size_t memory; /* about the most bytes to hold, beside a model and its receivers */

    /* For one part of a study that is shared out: these cells of the raster in place of `area`, and
     * the site's `known`. Either may be zeros. The results equal those of the whole study. */
    gn_cells cells, known;

    /* Optional: gets V at each moment, after any proposal. A ground grid counts as points. */
    gn_study_sink timeline;
} gn_sun_options;

GN_API gn_sun_options gn_sun_options_default(void);

typedef enum gn_sun_stage {
    GN_SUN_BEFORE, /* the only one, with no proposal */
    GN_SUN_AFTER,
    GN_SUN_LOSS /* before - after; for the first sun, how much later it comes */
} gn_sun_stage;

/* One number for each receiver. Means and shares go by area, or by count for points. They leave out
 * holes, and receivers that lie inside a building. */
typedef struct gn_sun_layer {
    char name[32]; /* the measure's, with "_before", "_after" or "_loss" if there is a proposal */
    gn_measure measure;
    gn_sun_stage stage;
    double mean, min, max;
    double passing; /* the share that meets `require`; NaN if that is not about this layer */
    double nonzero; /* the share above 0 */
} gn_sun_layer;

/* From one time to another. */
typedef struct gn_sun_interval {
    double start, end;
} gn_sun_interval;

typedef struct gn_sun_point {
    gn_vec3 position;          /* as it was given, with any missing z filled in */
    const char *const *labels; /* the other cells of its row in a CSV file */

    /* When it is sunny, before and after a proposal. These are found if the measures name them, or
     * for up to 10,000 points over one day. */
    const gn_sun_interval *intervals[2];
    size_t interval_counts[2];
} gn_sun_point;

typedef struct gn_sun_report {
    const gn_period *period;
    gn_assumptions assumptions; /* the site's, the period's and the job's */
    gn_sun_position sun;        /* at the instant, or else where it stands highest */
    double sun_time;
    double daylight; /* the hours that the sun is above `min_elevation` */
    double required; /* in hours; NaN for none */

    const gn_loaded_site *site; /* NULL with no input, and then there are no receivers */
    const char *receivers;      /* "cells", "ground", "surfaces" or "points" */
    size_t count;
    gn_grid grid; /* of cells or the ground, in the site's coordinates; with y up, x and -z */
    const gn_sun_point *points;
    const char *const *label_names;
    size_t label_count;
    bool has_intervals;

    const gn_sun_layer *layers;
    size_t layer_count;

    /* The rest, and the figures of layers and points, are known once the job has run. */
    size_t counted;          /* the receivers that the figures are about */
    double area;             /* theirs, in square metres; NaN for points */
    const float *values;     /* `count` for each layer in turn; NULL for a raster's cells */
    gn_assumptions findings; /* a summary in sentences */

    gn_cells cells; /* where `grid` lies in the site's raster, if the receivers are its cells */

    /* The share of the counted receivers that a proposal builds over. If there are any, these are
     * the `layers` again with the figures of the rest alone; otherwise NULL. */
    double built_over;
    const gn_sun_layer *unbuilt_layers;
} gn_sun_report;

/* The results of `count` receivers from the `first` on, with NaN for a hole. Bands come in order,
 * and those of a grid are whole rows. */
typedef struct gn_sun_band {
    size_t first, count;
    const float *values; /* `count` for each layer in turn */
} gn_sun_band;

typedef struct gn_sun_sink {
    gn_status (*take)(void *user, const gn_sun_band *band);
    void *user;
} gn_sun_sink;

typedef struct gn_sun_job gn_sun_job;

/* Checks the settings, loads the site and lays out the receivers. It writes nothing. */
GN_API gn_status gn_sun_job_create(gn_context *context, const gn_sun_options *options,
                                   gn_sun_job **job);
GN_API void gn_sun_job_destroy(gn_sun_job *job);

/* Runs the study and writes the outputs. A job runs once. `sink` may be NULL. */
GN_API gn_status gn_sun_job_run(gn_sun_job *job, const gn_sun_sink *sink);

/* gn_study_halo for some of a raster's cells, with the job's period, measures and height. */
GN_API gn_status gn_sun_job_halo(const gn_sun_job *job, gn_cells cells, double relief,
                                 gn_cells *halo);

/* It lasts as long as the job. */
GN_API const gn_sun_report *gn_sun_job_report(const gn_sun_job *job);

#define GN_SUN_INTERVAL_SIZE 64

/* Writes an interval on the period's clock: "09:05-11:30", after its date if there are several. */
GN_API void gn_sun_interval_format(const gn_period *period, gn_sun_interval interval,
                                   char text[GN_SUN_INTERVAL_SIZE]);

#endif
