/* Sun studies: how much sun the cells of a raster, or any points, get in a period.
 *
 * The sun is a point at its refracted position. A site is cut into regions up to 5 km across, each
 * with the sun, north and map scale of its middle, and rays rise over rasters as the Earth curves
 * away. Results do not depend on threads, `memory` or `area`. Part of libgnomon-tools. */
#ifndef GNOMON_STUDY_H
#define GNOMON_STUDY_H

#include <gnomon/shadow.h>
#include <gnomon/site.h>

/* A receiver is sunny while V is at least a half. A spell is a run of sunny steps in one day. */
typedef enum gn_measure {
    GN_MEASURE_VISIBILITY,  /* V at an instant; of a period, its mean while the sun is up */
    GN_MEASURE_HOURS,       /* V x time; with a `min_spell`, the sum of the spells that reach it */
    GN_MEASURE_LONGEST,     /* spell, in hours */
    GN_MEASURE_FIRST,       /* the earliest start of a spell, in hours on the period's clock */
    GN_MEASURE_LAST,        /* the latest end of one; both are NaN where there is none */
    GN_MEASURE_SKY_VIEW,    /* cosine-weighted: 1 for open, level ground, 0.5 for an open wall */
    GN_MEASURE_IRRADIATION, /* direct sun and an even sky, in kWh/m2; the period needs weather */
    GN_MEASURE_COUNT
} gn_measure;

typedef struct gn_measure_info {
    const char *name, *unit, *help;
} gn_measure_info;

/* NULL past the last measure. */
GN_API const gn_measure_info *gn_measure_describe(gn_measure measure);

typedef struct gn_study_options {
    uint32_t measures; /* a set of 1 << gn_measure; 0 is visibility for an instant, else hours */
    bool wants_timeline;

    double min_elevation; /* a lower sun does not count */
    double min_spell;     /* in seconds; a shorter spell counts for nothing */

    /* The receivers: a list of positions, with optional normals; or, if that is NULL, the cells of
     * the site's surface within `area`, `height` metres above it. For sky view and irradiation, a
     * cell on the surface takes its slope, and other receivers with no normal are level. */
    const gn_receivers *points;
    gn_cells area; /* may be zeros */
    double height;

    size_t memory; /* about the most bytes to hold, beside the scene and the points */
} gn_study_options;

/* Every cell, in 1 GB. */
GN_API gn_study_options gn_study_options_default(void);

/* The results for some receivers, in packed arrays. A hole gets NaN, and 0 in the timeline. */
typedef struct gn_study_part {
    size_t count;
    gn_cells cells;          /* in the site's grid, row by row; or */
    const uint32_t *numbers; /* the place of each among the points */

    const float *measures[GN_MEASURE_COUNT]; /* NULL where not asked for */
    const uint8_t *timeline;                 /* 255 V of receiver i at moment m: [m x count + i] */
} gn_study_part;

/* Takes each receiver once, on the thread that runs the study. Rectangles of cells come in bands
 * from the first row on, and within a band from the first column on. */
typedef struct gn_study_sink {
    gn_status (*take)(void *user, const gn_study_part *part);
    void *user;
} gn_study_sink;

GN_API gn_status gn_study_run(gn_context *context, const gn_site *site, const gn_period *period,
                              const gn_study_options *options, const gn_study_sink *sink);

/* The cells that can shade `options->area` if no two heights differ by more than `relief`: all that
 * must be `known` for a study of that area to equal one of the whole. No layer is read. */
GN_API gn_status gn_study_halo(gn_context *context, const gn_site *site, const gn_period *period,
                               const gn_study_options *options, double relief, gn_cells *cells);

#endif
