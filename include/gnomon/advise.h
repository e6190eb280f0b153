/* Chooses a technique and its keys, and says why. From needs alone it follows common practice.
 * Given a scene, it finds the needs itself, and searches by measurement, which is right only while
 * the context does no other work. Part of libgnomon-tools. */
#ifndef GNOMON_ADVISE_H
#define GNOMON_ADVISE_H

#include <gnomon/compare.h>

typedef enum gn_need {
    GN_NEED_HARD = 1 << 0,
    GN_NEED_SOFT = 1 << 1,
    GN_NEED_TRANSPARENT = 1 << 2,
    GN_NEED_HAIR = 1 << 3,
    GN_NEED_ATMOSPHERE = 1 << 4,
    GN_NEED_MOTION_BLUR = 1 << 5,
    GN_NEED_GLOBAL_ILLUMINATION = 1 << 6,
    GN_NEED_VOXELS = 1 << 7,
    GN_NEED_POINTS = 1 << 8,
    GN_NEED_PATCHES = 1 << 9,
    GN_NEED_HEIGHT_FIELD = 1 << 10,
    GN_NEED_LARGE_WORLD = 1 << 11,
    GN_NEED_PLANAR_ONLY = 1 << 12, /* only a few planes receive shadows */
    GN_NEED_STATIC = 1 << 13       /* neither the scene nor its lights move */
} gn_need;

#define GN_NEED_COUNT 14

/* A word for one need, such as "large-world". */
GN_API const char *gn_need_name(gn_need need);

/* Reads such words, with commas between, and adds them to the set `needs`. */
GN_API gn_status gn_needs_parse(gn_context *context, const char *text, uint32_t *needs);

typedef enum gn_use {
    GN_USE_REALTIME,
    GN_USE_OFFLINE
} gn_use;

typedef enum gn_platform {
    GN_PLATFORM_AUTO, /* with a scene, the context's device; without one, a desktop */
    GN_PLATFORM_DESKTOP,
    GN_PLATFORM_MOBILE, /* like the desktop, a GPU */
    GN_PLATFORM_CPU
} gn_platform;

typedef enum gn_renderer {
    GN_RENDERER_UNSTATED,
    GN_RENDERER_RASTER,
    GN_RENDERER_RAYTRACER
} gn_renderer;

/* What one light asks of a GPU in a frame. It stands in for time where there is no GPU to time. */
typedef struct gn_work {
    double texels; /* floats that are drawn and kept */
    double passes; /* over the scene's geometry */
    double taps;   /* texture reads for each pixel */
} gn_work;

/* The keys of a gn_work, for gn_options_parse. */
GN_API const gn_option_table *gn_work_options(void);

/* A `max_error` that asks for the truth itself, since 0 asks for nothing. */
#define GN_NO_ERROR 1e-15

typedef struct gn_advise_options {
    uint32_t needs; /* a set of gn_need, beside those that a scene shows */
    gn_use use;
    gn_platform platform;
    gn_renderer renderer;
    size_t memory_bytes; /* the most that the shadows may take; 0 is no limit */

    /* For a scene. With a budget alone, the search is for the least error within it. With an error,
     * it is for the least time. With neither: 16 ms in real time, and offline an error of
     * 0.0005. */
    double budget_ms; /* to prepare and query all lights */
    double max_error; /* the mean, as in gn_errors */
    gn_work work;     /* the budget for a GPU that is not there; a 0 is the platform's own */
} gn_advise_options;

GN_API gn_advise_options gn_advise_options_default(void);

typedef enum gn_advice_basis {
    GN_ADVICE_REASONED, /* there was no scene */
    GN_ADVICE_TIMED,
    GN_ADVICE_COUNTED /* the platform is a GPU and the device is not, so work stood in for time */
} gn_advice_basis;

/* The words for the four enums above, in their order and ending with NULL. */
typedef struct gn_advice_words {
    const char *uses[3], *platforms[5], *renderers[4], *bases[4];
} gn_advice_words;

GN_API const gn_advice_words *gn_advice_names(void);

#define GN_ADVICE_TEXT_SIZE 400
#define GN_MAX_REASONS 40
#define GN_MAX_REJECTED 16
#define GN_MAX_PATENTS 4

typedef struct gn_candidate {
    char spec[GN_ADVICE_TEXT_SIZE]; /* with the keys that matter spelled out */
    char why[GN_ADVICE_TEXT_SIZE];  /* it lost; empty for the choice */

    bool is_measured; /* if not, all below is zero */
    double time_ms;   /* the least of its runs; NaN unless the basis is GN_ADVICE_TIMED */
    double mean_error;
    size_t memory_bytes;
    gn_work work;
} gn_candidate;

/* A pointer to follow up, and no legal advice. The texts are constants. */
typedef struct gn_patent {
    const char *number, *subject, *holder, *status;
} gn_patent;

typedef struct gn_advice {
    gn_technique technique;
    gn_candidate choice;
    bool meets_all; /* false: nothing meets the needs and limits, and the choice is the nearest */
    char command[2 * GN_ADVICE_TEXT_SIZE]; /* one that uses the choice, with SCENE for the scene */

    gn_advice_basis basis;
    gn_advise_options settled; /* with the needs that were found, and the limits that were used */
    char device[GN_DEVICE_TEXT_SIZE]; /* that was timed; empty if none was */
    size_t trial_count;

    char reasons[GN_MAX_REASONS][GN_ADVICE_TEXT_SIZE]; /* sentences, in the order of the steps */
    size_t reason_count;
    gn_candidate rejected[GN_MAX_REJECTED];
    size_t rejected_count;
    gn_patent patents[GN_MAX_PATENTS];
    size_t patent_count;
} gn_advice;

/* `subject` may be NULL, to reason from needs alone, and `options` for the defaults. That nothing
 * meets the limits is no failure. The advice is plain data, with nothing to release. */
GN_API gn_status gn_advise(gn_context *context, const gn_subject *subject,
                           const gn_advise_options *options, gn_advice *advice);

#endif
