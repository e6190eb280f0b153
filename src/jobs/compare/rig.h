/* A rig holds a view and its truth, and runs techniques on them under a clock. Comparing and
 * advising both measure through it.
 *
 * Its frames pan to the right by whole pixels, as a lens shifts. So they are parts of one wider
 * picture, and see exactly the same points: a change in V between frames is the technique's own,
 * and no frame needs a truth or a trace of its own. */
#ifndef GN_JOBS_COMPARE_RIG_H
#define GN_JOBS_COMPARE_RIG_H

#include "base/context.h"

#include <gnomon/compare.h>

typedef struct gn_rig {
    gn_context *context;
    gn_subject subject;
    bool stays_on_cpu; /* whatever the context's device, as it does to find the truth */
    size_t pan;        /* pixels from one frame to the next */

    /* The wide picture, in packed floats as a renderer holds it, which are the fastest to read. */
    size_t row_length;
    float (*positions)[3], (*normals)[3]; /* a position is NaN on the background */
    gn_vec3 origin;

    gn_technique truth_technique;
    double truth_ms;
    float *truth;      /* of the first frame */
    bool *is_penumbra; /* NULL where the truth alone tells */
} gn_rig;

typedef struct gn_run {
    double prepare_ms, query_ms;
    size_t memory_bytes;
    size_t most_maps;           /* that any one light has in focus */
    char refusal[GN_SPEC_SIZE]; /* empty if it ran */
} gn_run;

gn_status gn_subject_check(gn_context *context, const gn_subject *subject);

/* What a subject's lights are like. */
typedef struct gn_light_traits {
    bool has_sun, has_sky;
    bool has_size;   /* some light casts penumbras */
    bool needs_cube; /* some light shines too widely for one map */
    bool can_warp;   /* every light takes a warped map */
} gn_light_traits;

gn_light_traits gn_subject_traits(const gn_subject *subject);

/* The set of gn_capability without which a technique refuses the scene or its lights. */
uint32_t gn_subject_needs(const gn_subject *subject);

/* Enough for the truth to be converged. */
uint32_t gn_subject_truth_samples(const gn_subject *subject);

/* Traces the view and finds the truth. Release the rig whether or not this succeeds. */
gn_status gn_rig_prepare(gn_context *context, const gn_subject *subject, size_t frame_count,
                         uint32_t truth_samples, gn_rig *rig);
void gn_rig_release(gn_rig *rig);

/* Its pages are touched, so that no run pays for that. */
gn_status gn_rig_allocate_mask(const gn_rig *rig, float **mask);

/* Makes, focuses and queries the shadows of all lights, from nothing. A refusal is no failure. */
gn_status gn_rig_run(const gn_rig *rig, const gn_technique *technique, size_t frame, float *mask,
                     gn_run *run);

/* Of a mask of the first frame. */
gn_status gn_rig_errors(const gn_rig *rig, const float *mask, gn_errors *errors);

/* The mean change between the masks of one frame and the next, at the points that both see. */
gn_status gn_rig_change(const gn_rig *rig, const float *before, const float *after, double *change);

/* Such as "cpu (avx2, 8 threads)". */
void gn_device_text(const gn_context *context, char text[GN_DEVICE_TEXT_SIZE]);

#endif
