/* A piece of a raster as a scene, for receivers that are traced. */
#ifndef GN_JOBS_STUDY_TERRAIN_H
#define GN_JOBS_STUDY_TERRAIN_H

#include "device/relief.h"
#include "jobs/study/region.h"

/* Foliage becomes opaque. Beyond the region, all falls away as the Earth curves. `bytes` is about
 * what the scene holds. It is NULL after a failure. */
gn_status gn_terrain_build(gn_context *context, const gn_grid *grid, const gn_relief *relief,
                           const gn_region *region, gn_scene **scene, size_t *bytes);

#endif
