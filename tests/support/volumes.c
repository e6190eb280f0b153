#include "support/volumes.h"

enum {
    BALLS = 5,
    STEPS = 2000
};

gn_smoke test_puffs(test_random *random, uint32_t x, uint32_t y, uint32_t z, double density)
{
    size_t count = (size_t)x * y * z;
    float *densities = test_array(count, sizeof *densities);
    for (int ball = 0; ball < BALLS; ball++) {
        gn_vec3 centre = test_point(random, 0.9);
        double radius = test_uniform(random, 0.2, 0.5);
        for (size_t i = 0; i < count; i++) {
            size_t row = i / x, slice = row / y;
            gn_vec3 cell = {(double)(2 * (i % x) + 1) / x - 1, (double)(2 * (row % y) + 1) / y - 1,
                            (double)(2 * slice + 1) / z - 1};
            double distance = gn_vec3_length(gn_vec3_sub(cell, centre));
            densities[i] += (float)(density * fmax(1 - distance / radius, 0));
        }
    }
    return (gn_smoke){densities,
                      {x, y, z},
                      .origin = {-1, -1, -1},
                      .edges = {{2.0 / x, 0, 0}, {0, 2.0 / y, 0}, {0, 0, 2.0 / z}}};
}

static double density_at(const gn_smoke *smoke, const double place[3])
{
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            double cell = floor(place[axis] - 0.5) + (corner >> axis & 1);
            weight *= 1 - fabs(place[axis] - 0.5 - cell);
            index = index * smoke->size[axis] + (size_t)fmin(fmax(cell, 0), smoke->size[axis] - 1);
        }
        sum += weight * smoke->densities[index];
    }
    return sum;
}

double test_optical_depth(const gn_smoke *smoke, gn_vec3 from, gn_vec3 to)
{
    double start[3], way[3], enter = 0, leave = 1, sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        gn_vec3 across = gn_vec3_cross(smoke->edges[(axis + 1) % 3], smoke->edges[(axis + 2) % 3]);
        across = gn_vec3_scale(across, 1 / gn_vec3_dot(across, smoke->edges[axis]));
        start[axis] = gn_vec3_dot(across, gn_vec3_sub(from, smoke->origin));
        way[axis] = gn_vec3_dot(across, gn_vec3_sub(to, from));
        double low = -start[axis] / way[axis], high = (smoke->size[axis] - start[axis]) / way[axis];
        enter = fmax(enter, fmin(low, high));
        leave = fmin(leave, fmax(low, high));
    }
    if (enter >= leave)
        return 0;
    for (int i = 0; i < STEPS; i++) {
        double t = enter + (leave - enter) * (i + 0.5) / STEPS;
        sum += density_at(
            smoke, (double[]){start[0] + t * way[0], start[1] + t * way[1], start[2] + t * way[2]});
    }
    return sum / STEPS * (leave - enter) * gn_vec3_length(gn_vec3_sub(to, from));
}

gn_scene *test_smoke_scene(gn_context *context, const gn_smoke *smoke)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_smoke(scene, smoke, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

float *test_colors(const gn_scene *scene, gn_light light, const char *spec,
                   const gn_receivers *receivers)
{
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    assert_ok(gn_shadow_create(scene, &light, &technique, &shadow));
    float *colors = test_array(receivers->width * receivers->height, 3 * sizeof *colors);
    assert_ok(gn_shadow_query_into(shadow, receivers, &(gn_output){colors, .channels = 3}));
    gn_shadow_destroy(shadow);
    return colors;
}
