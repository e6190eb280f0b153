/* Right answers by brute force in doubles, with none of the library's geometry code. */
#ifndef TEST_SUPPORT_ORACLE_H
#define TEST_SUPPORT_ORACLE_H

#include "support/shapes.h"

/* A receiver, and what is known about it. */
typedef struct test_probe {
    gn_vec3 position; /* NaN for a hole */
    float normal[3];  /* zero for none */
    size_t triangle;  /* that it lies on, or SIZE_MAX */
    double depth;     /* along the ray that found it */
    double expected;  /* V, or NaN if unknown */
    double clearance; /* at most its distance from where the answer changes */
} test_probe;

typedef struct test_probes {
    test_probe *items;
    size_t width, height; /* a list has height 1 */
    gn_camera camera;     /* that saw them, unless they are a list */
} test_probes;

static inline size_t test_probe_count(const test_probes *probes)
{
    return probes->width * probes->height;
}

#define TEST_EACH_PROBE(probe, probes)                                                             \
    for (test_probe * (probe) = (probes)->items;                                                   \
         (probe) != (probes)->items + test_probe_count(probes); (probe)++)

/* Appends to a list, which starts out zeroed. */
test_probe *test_probes_add(test_probes *probes, gn_vec3 position, gn_vec3 normal);

/* Appends points spread over random triangles, from random sides. */
void test_probes_scatter(test_probes *probes, const test_shape *shape, test_random *random,
                         size_t count);

/* What a camera sees; its `up` must be given. */
test_probes test_probes_view(const test_shape *shape, gn_camera camera, size_t width,
                             size_t height);
void test_probes_free(test_probes *probes);

/* The probes in place as receivers: doubles, with normals. */
gn_receivers test_probes_receivers(const test_probes *probes);

/* Likewise for hits. */
gn_receivers test_hits_receivers(const gn_hit *hits, size_t width, size_t height);

/* The ray through a point of the picture, in pixels. Its parameter is depth. */
gn_ray test_camera_ray(const gn_camera *camera, size_t width, size_t height, double x, double y);

/* The first surface between two parameters of a ray. The clearance says how far the ray is from
 * finding another. */
test_probe test_first_hit(const test_shape *shape, gn_ray ray, double from, double to);

/* From a point to the light's centre; of unit length for a sun. */
gn_vec3 test_toward_light(const gn_light *light, gn_vec3 position);

/* Sets `expected` and `clearance` for a light that has no size. */
void test_solve_hard(test_probes *probes, const test_shape *shape, const gn_light *light);

/* V for a light that has a size, by the midpoint rule on `steps` x `steps` cells. */
double test_solve_soft(const test_probe *probe, const test_shape *shape, const gn_light *light,
                       int steps);

/* The share of a unit disc that lies below x. */
double test_disc_share(double x);

/* V by the technique `spec`, as a new array to free. */
float *test_query(const gn_scene *scene, const gn_light *light, const char *spec,
                  const gn_receivers *receivers);

/* Checks V at each probe whose clearance exceeds `margin`; they must be most of them. */
void test_check_probes(const test_probes *probes, const float *visibility, double margin);

/* Checks that `scene` casts the hard shadows of `shape` on the probes. */
void test_check_shadows(const gn_scene *scene, const test_shape *shape, const gn_light *light,
                        test_probes *probes);

#endif
