/* Normals for meshes that came without. */
#ifndef GN_JOBS_SMOOTH_H
#define GN_JOBS_SMOOTH_H

#include "base/maths.h"

#include <gnomon/model.h>

/* Normals that lean further from their facet than this cosine were averaged across a sharp edge.
 * The surface that they describe would bulge far from the mesh, and let light into creases. */
#define GN_LEAST_CURVED_COSINE 0.75f

/* Whether the sum of a triangle's unit normals clearly points away from `cross`, its own. */
static inline bool gn_normals_oppose(gn_vec3 sum, gn_vec3 cross)
{
    double agreement = gn_vec3_dot(sum, cross);
    return agreement < 0 && 4 * agreement * agreement > gn_vec3_dot(cross, cross);
}

/* Gives three floats a vertex, to be released: a unit normal, or zero on a crease. A mesh that is
 * meant to look faceted gets NULL. */
gn_status gn_smooth_normals(gn_context *context, const gn_model_mesh *mesh, float **normals);

#endif
