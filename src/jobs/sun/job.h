/* What the parts of a sun job share. formats/sun/ fills it from files, and writes it out. */
#ifndef GN_JOBS_SUN_JOB_H
#define GN_JOBS_SUN_JOB_H

#include "jobs/solar/assumptions.h"
#include "jobs/study/history.h"
#include "jobs/sun/receivers/samples.h"

#define GN_MAX_SUN_LAYERS (3 * GN_MEASURE_COUNT)
#define GN_MAX_SUN_VIEWS 3
#define GN_MAX_SUN_FRAMES 80
#define GN_NO_MEASURE GN_MEASURE_COUNT
#define GN_LEAST_RISE 0.5 /* in metres; two surveys of the same ground may differ by less */

typedef enum gn_sun_target {
    GN_SUN_ON_CELLS,
    GN_SUN_ON_GROUND,
    GN_SUN_ON_SURFACES,
    GN_SUN_ON_POINTS
} gn_sun_target;

/* What a pixel of a view shows. */
typedef enum gn_sun_cover {
    GN_SUN_COVER_NOTHING,
    GN_SUN_COVER_OTHER, /* no receiver, such as a building in a study of the ground */
    GN_SUN_COVER_RECEIVER,
    GN_SUN_COVER_PROPOSED,
    GN_SUN_COVER_COUNT
} gn_sun_cover;

/* The site before or after, as a picture with its top row first. */
typedef struct gn_sun_scenery {
    uint8_t *cover;
    uint8_t *relief; /* a brightness that shows shapes */
    uint8_t *frames; /* pixel i is sunny in frame f if frames[f / 8 x pixels + i] has bit f % 8 */
} gn_sun_scenery;

typedef struct gn_sun_view {
    char name[32];
    size_t width, height;
    double pixel_width, pixel_height; /* in metres */
    gn_transform from_site;           /* to pixels from the top left corner */
    gn_vec3 toward_eye;
    gn_sun_scenery stages[2];
    float *values;  /* a picture for each layer in turn; NULL if no pixel shows values */
    bool *is_aside; /* if not NULL, the pixels on surfaces of a kind that is not studied */
    float *shown;   /* for each of the user's points: 0 if something hides it */

    /* A plan of a grid, in which a pixel stands for up to `reduction` cells each way. */
    size_t reduction;
    gn_cells cells;
    bool is_flipped;  /* the grid's first row is at the bottom */
    float (*sums)[2]; /* and counts, for each layer's row of pixels that is under way */
    float *heights;   /* of the receivers, or else of what stands there */
} gn_sun_view;

struct gn_sun_job {
    gn_context *context;
    gn_sun_options options;
    gn_sun_report report;
    bool has_run;

    gn_period *period;
    gn_loaded_site *sites[2];
    gn_plot plots[2];
    size_t stage_count;         /* of sites: 1, or 2 with a proposal */
    gn_bounds proposed_rasters; /* empty if there are none, and then both sites have one survey */
    gn_bounds proposed_models;  /* in the plan; may be empty */
    gn_raster_survey surveys[2];

    gn_sun_target target;
    unsigned face_kinds;
    gn_bounds area;         /* in the plan; empty if none was asked for */
    gn_study_options study; /* with the area of a raster's cells */
    gn_samples samples;

    gn_sun_layer layers[GN_MAX_SUN_LAYERS];
    gn_sun_layer unbuilt_layers[GN_MAX_SUN_LAYERS];
    size_t layers_per_measure;
    gn_measure judged;    /* what `require` is about, or GN_NO_MEASURE */
    bool lists_intervals; /* they were asked for by name */
    gn_sun_point *points;
    gn_sun_interval *intervals[2];
    float *values;

    /* What the outputs need. */
    bool wants_plan, wants_view, wants_all_views, wants_frames, wants_values;
    size_t shown_layer;
    double bearing; /* of the eye, in degrees from true north; NaN for a plan */
    gn_sun_view views[GN_MAX_SUN_VIEWS];
    size_t view_count;
    size_t first_view;                   /* the one that a map shows, and a page opens with */
    gn_moment frames[GN_MAX_SUN_FRAMES]; /* each with the sun of its `start` */
    size_t frame_count;

    struct gn_sun_files *files;
};

/* Sums of steps are off by their rounding, which must not fail a receiver. */
static inline bool gn_sun_passes(const gn_sun_job *job, float hours)
{
    return hours >= job->report.required * (1 - 1e-5);
}

/* Whether `require` is about a layer. */
static inline bool gn_sun_is_judged(const gn_sun_job *job, const gn_sun_layer *layer)
{
    return layer->measure == job->judged && layer->stage != GN_SUN_LOSS;
}

/* Whether a layer holds times of day. */
static inline bool gn_sun_is_clock(const gn_sun_layer *layer)
{
    return layer->stage != GN_SUN_LOSS &&
           (layer->measure == GN_MEASURE_FIRST || layer->measure == GN_MEASURE_LAST);
}

/* What is left of `memory` for a study, once the job holds `bytes` of it. */
static inline size_t gn_sun_memory_left(size_t memory, size_t bytes)
{
    size_t least = memory / 2 > GN_LEAST_STUDY_MEMORY ? memory / 2 : GN_LEAST_STUDY_MEMORY;
    return memory > least + bytes ? memory - bytes : least;
}

/* settings.c: reads the measures, durations, receivers and view, before any file is opened. */
gn_status gn_sun_read_settings(gn_sun_job *job);

/* settings.c: names the layers, once the period is known. */
gn_status gn_sun_plan_layers(gn_sun_job *job);

/* layout.c: lays out any receivers but points. */
gn_status gn_sun_lay_receivers(gn_sun_job *job);

/* built.c: which receivers the proposal closes in or buries. */
gn_status gn_sun_find_built(const gn_sun_job *job, const gn_vec3 *points, size_t count,
                            bool *is_built);

/* bands.c: gn_study_run on the site of one stage. After a proposal, receivers that it cannot shade
 * may be passed over, as gn_study_history says: they keep their results from before. */
gn_status gn_sun_study(gn_sun_job *job, size_t stage, const gn_period *period,
                       const gn_study_options *options, const gn_study_sink *sink);

/* bands.c: runs one stage on `options->points` into `values`, which has `count` floats for each
 * layer. */
gn_status gn_sun_run_stage(gn_sun_job *job, size_t stage, const gn_study_options *options,
                           size_t count, float *values);

/* bands.c: fills the layers of loss from those before and after. */
void gn_sun_subtract(const gn_sun_job *job, size_t count, float *values);

/* bands.c: runs the study, and fills in the report's figures. */
gn_status gn_sun_run_bands(gn_sun_job *job, const gn_sun_sink *sink);

/* words.c: the summary. */
gn_status gn_sun_state_findings(gn_sun_job *job);

#define GN_SUN_ASSUME(job, ...)                                                                    \
    gn_assumptions_add((job)->context, &(job)->report.assumptions, __VA_ARGS__)
#define GN_PHRASE_SIZE 256
#define GN_SQUARED "\xc2\xb2"

/* words.c: "Hours of direct sun"; "21 March 2027, Europe/Oslo"; "48.14 N, 11.57 E"; "3.5 h". */
const char *gn_sun_measure_title(gn_measure measure, bool is_instant);
void gn_sun_phrase_period(const gn_sun_job *job, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_date(const gn_period *period, double time, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_clock(double hours, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_place(const gn_place *place, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_value(const gn_sun_layer *layer, double value, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_share(const gn_sun_job *job, double share, char text[GN_PHRASE_SIZE]);
void gn_sun_phrase_receivers(const gn_sun_job *job, char text[GN_PHRASE_SIZE]);

/* sky.c: where the sun stands highest and how long it is up; and the times that a film shows. */
gn_status gn_sun_survey_sky(gn_sun_job *job);
gn_status gn_sun_choose_frames(gn_sun_job *job);

#endif
