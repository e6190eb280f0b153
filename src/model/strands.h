/* Hair as a body of a model. */
#ifndef GN_MODEL_STRANDS_H
#define GN_MODEL_STRANDS_H

#include "model/model.h"

/* The mesh has the points, and their colours if they differ. */
typedef struct gn_hair_body {
    uint32_t *strand_sizes;
    size_t strand_count;
    float *radii, *transmittances; /* of each point */
    float color[3];
} gn_hair_body;

extern const gn_body_kind gn_hair_kind;

#endif
