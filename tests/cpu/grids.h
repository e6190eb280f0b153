/* Checks that the tests of the kinds of geometry share. */
#ifndef TEST_CPU_GRIDS_H
#define TEST_CPU_GRIDS_H

#include "support/oracle.h"

/* Places prototype 0 of `scene`, which has no instance yet, commits it, and checks that it looks
 * and shades as `shape` does when placed likewise, under lights of every kind. */
void check_against_triangles(gn_context *context, gn_scene *scene, const test_shape *shape,
                             const gn_transform *placement, test_random *random);

/* Checks that V is `expected` at all the probes, of which there must be many. */
void check_all(const gn_scene *scene, gn_light light, const test_probes *probes, double expected);

/* V at one point by `ray`, with no normal. */
float visibility_at(const gn_scene *scene, gn_light light, gn_vec3 point);

gn_hit trace_one(const gn_scene *scene, gn_vec3 origin, gn_vec3 direction);

/* Runs `step` on an empty scene, with each allocation refused in turn. Where it fails, it is run
 * again and must then succeed, and `check` must pass with no memory lost. */
void check_allocation_failures(gn_status (*step)(gn_scene *scene, int number), int step_count,
                               void (*check)(const gn_scene *scene));

#endif
