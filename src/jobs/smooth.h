/* Normals for meshes that came without. */
#ifndef GN_JOBS_SMOOTH_H
#define GN_JOBS_SMOOTH_H

#include <gnomon/model.h>

/* Gives three floats a vertex, to be released: a unit normal, or zero on a crease. A mesh that is
 * meant to look faceted gets NULL. */
gn_status gn_smooth_normals(gn_context *context, const gn_model_mesh *mesh, float **normals);

#endif
