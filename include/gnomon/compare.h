/* Measures techniques on a view of a scene: their time, their memory, and how far their shadows are
 * from converged `ray`, which is called the truth. Times and memory are right only while the
 * context does no other work. Part of libgnomon-tools. */
#ifndef GNOMON_COMPARE_H
#define GNOMON_COMPARE_H

#include <gnomon/shadow.h>

/* A pixel is falsely lit or dark if its V is off by more than this. */
#define GN_FALSE_BEYOND 0.1

/* How a mask of V differs from the truth. Shares are of all pixels, and run from 0 to 1. */
typedef struct gn_errors {
    double mean;       /* of |V - truth| over all pixels */
    double false_lit;  /* the share that is too bright: leaks, and detached shadows */
    double false_dark; /* the share that is too dark: acne */
    double penumbra;   /* the mean of |V - truth| in penumbras; NaN if there are none */
} gn_errors;

/* Packed floats from 0 to 1. */
typedef struct gn_mask_pair {
    const float *truth, *mask;
    size_t width, height;
    const bool *is_penumbra; /* NULL: where the truth is neither 0 nor 1 */
} gn_mask_pair;

GN_API gn_status gn_mask_errors(gn_context *context, const gn_mask_pair *pair, gn_errors *errors);

/* The sRGB colour of V - truth in an error map: orange if too bright, blue if too dark. */
GN_API void gn_error_color(double difference, uint8_t rgb[3]);

#define GN_MAX_MEASURED_PIXELS 67108864 /* 2^26: twice an 8K picture */
#define GN_MAX_COMPARED 64
#define GN_MAX_RUNS 100
#define GN_MAX_TRUTH_SAMPLES 1048576

/* What techniques are measured on. With several lights, V is that of gn_lighting_query. */
typedef struct gn_subject {
    const gn_scene *scene; /* committed, and of the same context as the job */
    const gn_light *lights;
    size_t light_count;
    gn_camera camera;
    size_t width, height;
    const char *name;       /* for reports; may be NULL */
    double metres_per_unit; /* 0 if unknown */
} gn_subject;

typedef struct gn_compare_options {
    const gn_technique *techniques; /* with none, a set that suits the lights */
    size_t technique_count;
    uint32_t runs;          /* of each technique; 0 is five, or fewer of a slow one */
    uint32_t truth_samples; /* 0 is 1024 (256 for a sky), or four times those of any `ray` here */
    bool keeps_pictures;    /* which gn_comparison_write needs: a byte a pixel for each technique */
} gn_compare_options;

GN_API gn_compare_options gn_compare_options_default(void);

typedef struct gn_crop {
    size_t x, y, width, height; /* in pixels, from the top left */
} gn_crop;

typedef struct gn_measurement {
    gn_technique technique;
    char spec[GN_SPEC_SIZE];
    char refusal[GN_SPEC_SIZE]; /* why it was skipped, and all below is zero; or else empty */

    uint32_t runs;
    double prepare_ms;   /* the median time to create and focus the shadows of all lights */
    double query_ms;     /* the median time to query the view */
    size_t memory_bytes; /* the most that a run holds at once, beyond the scene and the view */
    gn_errors errors;

    /* The camera pans by whole pixels between runs. This is the mean change in V, from one run to
     * the next, at the same points of the scene; NaN with a single run. */
    double flicker;
    bool is_on_front; /* no other is both as fast and as accurate, and better in one of the two */

    uint8_t *mask; /* with `keeps_pictures`: 255 V, from the top row down */
    gn_crop worst; /* likewise: where the error is densest */
} gn_measurement;

#define GN_DEVICE_TEXT_SIZE 256

typedef struct gn_comparison {
    gn_context *context;
    gn_subject subject; /* with its own copies of the name and lights, and no scene */
    char device[GN_DEVICE_TEXT_SIZE];

    gn_measurement *measurements; /* in the order that was asked for */
    size_t count;

    char truth_spec[GN_SPEC_SIZE];
    double truth_ms;
    uint8_t *truth;  /* with `keeps_pictures`: like a mask */
    uint8_t *relief; /* likewise: a shading that shows the shapes, and 0 on the background */
} gn_comparison;

/* `options` may be NULL. A technique that refuses the scene is skipped, and is no failure. */
GN_API gn_status gn_compare(gn_context *context, const gn_subject *subject,
                            const gn_compare_options *options, gn_comparison **comparison);
GN_API void gn_comparison_destroy(gn_comparison *comparison);

/* Fails if no report could be written at `path`, and changes nothing. */
GN_API gn_status gn_comparison_check_path(gn_context *context, const char *path);

/* Writes a self-contained page if the path ends in .html, or a contact sheet if in .png. */
GN_API gn_status gn_comparison_write(const gn_comparison *comparison, const char *path);

#endif
