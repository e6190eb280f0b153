/* The triangles that a program without voxels or height fields would trace in their place. */
#ifndef BENCH_EMBREE_TRIANGULATE_H
#define BENCH_EMBREE_TRIANGULATE_H

#include "harness/scenes.h"

#include <gnomon/model.h>

/* Sets the scene's geometry and bounds to those of a voxel model or a height field, moved by
 * `shift`: two triangles for each face that shows, and vertices shared. */
void bench_triangulate(const gn_model_mesh *mesh, gn_vec3 shift, bench_scene *scene);
void bench_triangulate_heights(const gn_heights *field, gn_vec3 shift, bench_scene *scene);

#endif
