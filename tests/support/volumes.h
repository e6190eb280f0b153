/* Density volumes for tests, and what a plain sum says that they let through. */
#ifndef TEST_SUPPORT_VOLUMES_H
#define TEST_SUPPORT_VOLUMES_H

#include "support/test.h"

/* A few soft balls in an otherwise empty grid that fills the cube from -1 to 1. Free its densities.
 */
gn_smoke test_puffs(test_random *random, uint32_t x, uint32_t y, uint32_t z, double density);

/* By the midpoint rule, from `from` to `to`. The volume is packed, and has its edges. */
double test_optical_depth(const gn_smoke *smoke, gn_vec3 from, gn_vec3 to);

/* A committed scene of that one volume. */
gn_scene *test_smoke_scene(gn_context *context, const gn_smoke *smoke);

/* The red, green and blue of each receiver, from a new shadow; release them with free. */
float *test_colors(const gn_scene *scene, gn_light light, const char *spec,
                   const gn_receivers *receivers);

#endif
