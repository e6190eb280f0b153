/* What the tests of shadow maps share. */
#ifndef TEST_TECHNIQUES_MAPS_H
#define TEST_TECHNIQUES_MAPS_H

#include "support/oracle.h"

typedef struct map_filter {
    const char *name;
    double leak; /* how far V may be from 0 in a shadow; `convolution` promises nothing */
} map_filter;

#define MAP_FILTER_COUNT 10
#define MAP_COMPARING_FILTER_COUNT 5

/* Those that compare depths come first. */
extern const map_filter map_filters[MAP_FILTER_COUNT];

/* A shadow whose spec is "map:" and then the formatted keys. */
gn_shadow *map_create(const gn_scene *scene, gn_light light, const char *keys, ...)
    __attribute__((format(printf, 3, 4)));

/* A 160 x 120 view with z up. */
gn_view map_view(gn_vec3 eye, gn_vec3 target, double fov);

void map_focus_on_view(gn_shadow *shadow, gn_view view);
void map_focus_on_probes(gn_shadow *shadow, const test_probes *probes);

/* V at each probe, as a new array to free. */
float *map_query(const gn_shadow *shadow, const test_probes *probes);

/* The same for the share of one map, or of all for SIZE_MAX. */
float *map_shares(const gn_shadow *shadow, size_t index, const test_probes *probes);

/* Checks `expected` where it is known: exactly in the light, within `leak` in shadow. At least half
 * of those probes must get their answer from a map, and not from a ray. */
void map_check(const gn_shadow *shadow, const test_probes *probes, double leak);

/* What a view of a scene sees, with `expected` from `ray`. */
test_probes map_truth(const gn_scene *scene, gn_light light, gn_view view);

/* The mean absolute difference from `expected`. */
double map_error(const gn_shadow *shadow, const test_probes *probes);

gn_map map_describe(const gn_shadow *shadow, size_t index);

/* Column, row and nearness. */
gn_vec3 map_project(const gn_map *map, gn_vec3 position);

#endif
