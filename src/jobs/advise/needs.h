/* What needs ask of a technique, and what needs a scene has. */
#ifndef GN_JOBS_ADVISE_NEEDS_H
#define GN_JOBS_ADVISE_NEEDS_H

#include "jobs/advise/counsel.h"

/* Geometry that is not triangles. */
#define GN_NEEDS_OF_BODIES                                                                         \
    (GN_NEED_HAIR | GN_NEED_VOXELS | GN_NEED_POINTS | GN_NEED_PATCHES | GN_NEED_HEIGHT_FIELD)

gn_words gn_needs_words(uint32_t needs);

/* The set of gn_capability that the needs call for. */
uint32_t gn_needs_capabilities(uint32_t needs);

/* Drops each technique whose row in the table lacks one of `capabilities`, and says so. */
void gn_counsel_require(gn_counsel *counsel, uint32_t capabilities);

typedef struct gn_findings {
    uint32_t needs;
    bool suits_volumes; /* it is a small set of well-formed polygons, under hard lights */
} gn_findings;

/* Looks the scene over, and says what it finds. */
gn_status gn_counsel_examine(gn_counsel *counsel, const gn_subject *subject, gn_findings *found);

#endif
