/* Points as a body of a model. */
#ifndef GN_MODEL_CLOUD_H
#define GN_MODEL_CLOUD_H

#include "model/model.h"

/* The mesh has the normals and colours. It has the positions too, unless the points are so large
 * that they would frame it badly: then they are `centres`. */
typedef struct gn_cloud_body {
    size_t count;
    float *centres;
    float *radii; /* NULL: from the points' spacing */
    bool are_spheres, are_separate;
    gn_bounds bounds;
} gn_cloud_body;

/* They differ in `is_ground`. */
extern const gn_body_kind gn_cloud_kind, gn_survey_kind;

#endif
