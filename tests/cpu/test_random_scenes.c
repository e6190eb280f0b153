/* Seeded random scenes and lights, against brute force in doubles. */
#include "support/oracle.h"

/* Loose triangles and a few solids within the cube from -2 to 2, then placed at random. */
static test_shape random_shape(test_random *random, size_t triangles, gn_transform *placement)
{
    test_shape local = {0}, shape = {0};
    test_add_soup(&local, random, triangles, 1.5, 8 / sqrt((double)triangles + 15));
    if (triangles >= 100) {
        test_add_box(&local, (gn_vec3){-1, -1, -1}, (gn_vec3){0, -0.5, 0.5});
        test_add_icosphere(&local, test_point(random, 1), 0.6, 1);
    }
    double scale = pow(10, test_uniform(random, -3, 3));
    *placement = test_placement(random, scale, test_point(random, 100 * scale));
    test_add_placed(&shape, &local, placement);
    test_shape_free(&local);
    return shape;
}

static gn_light random_hard_light(test_random *random, size_t choice)
{
    gn_vec3 direction = test_direction(random), position = test_point(random, 2);
    switch (choice % 4) {
    case 0:
        return gn_light_sun(direction, 0);
    case 1:
        return gn_light_point(position, 0);
    case 2:
        return gn_light_point(gn_vec3_scale(direction, pow(10, test_uniform(random, 1, 6))), 0);
    default:
        return gn_light_spot(position, direction, test_uniform(random, 20, 340), 0);
    }
}

static void hard_shadows_fall_on_surfaces_and_on_points_in_the_air(void **state)
{
    static const size_t sizes[] = {1, 2, 15, 16, 17, 100, 257, 1500};
    test_random random = {17};
    for (size_t i = 0; i < GN_COUNT(sizes); i++) {
        gn_transform placement;
        test_shape shape = random_shape(&random, sizes[i], &placement);
        gn_scene *scene = test_scene_build(*state, &shape);
        test_probes probes = {0};
        test_probes_scatter(&probes, &shape, &random, 200);
        for (int j = 0; j < 201; j++)
            test_probes_add(&probes, gn_transform_point(&placement, test_point(&random, 2.5)),
                            j % 2 ? test_direction(&random) : (gn_vec3){0, 0, 0});
        for (size_t choice = 0; choice < 4; choice++) {
            gn_light light = test_place_light(random_hard_light(&random, choice), &placement);
            test_check_shadows(scene, &shape, &light, &probes);
        }
        test_probes_free(&probes);
        gn_scene_destroy(scene);
        test_shape_free(&shape);
    }
}

static void hard_shadows_fall_on_views(void **state)
{
    test_random random = {18};
    for (size_t choice = 0; choice < 4; choice++) {
        gn_transform placement;
        test_shape shape = random_shape(&random, 150, &placement);
        gn_scene *scene = test_scene_build(*state, &shape);
        gn_camera camera = {{0, -3, 0}, .up = {0, 0, 1}, .fov = 50};
        test_probes view = test_probes_view(&shape, test_place_camera(camera, &placement), 67, 45);
        gn_light light = test_place_light(random_hard_light(&random, choice), &placement);
        test_check_shadows(scene, &shape, &light, &view);
        test_probes_free(&view);
        gn_scene_destroy(scene);
        test_shape_free(&shape);
    }
}

/* Boxes on a lattice put many faces, edges and rays exactly along the axes. */
static void lights_along_the_axes_meet_faces_edge_on(void **state)
{
    test_random random = {19};
    test_shape shape = {0};
    for (int i = 0; i < 40; i++) {
        gn_vec3 p = test_point(&random, 4), min = {floor(p.x), floor(p.y), floor(p.z)};
        test_add_box(&shape, min, gn_vec3_add(min, (gn_vec3){0.75, 0.5, 0.75}));
    }
    gn_scene *scene = test_scene_build(*state, &shape);
    test_probes probes = {0};
    for (int i = 0; i < 400; i++)
        test_probes_add(&probes, test_point(&random, 4), (gn_vec3){0, 0, 0});
    const gn_vec3 axes[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {1, 1, 0}, {-1, 1, -1}};
    for (size_t i = 0; i < GN_COUNT(axes); i++) {
        gn_light sun = gn_light_sun(axes[i], 0),
                 lamp = gn_light_point(gn_vec3_scale(axes[i], 6), 0);
        test_check_shadows(scene, &shape, &sun, &probes);
        test_check_shadows(scene, &shape, &lamp, &probes);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void a_spot_lights_its_cone_and_nothing_else(void **state)
{
    static const double cones[] = {0.01, 1, 45, 179, 180, 270, 359};
    const test_shape nothing = {0};
    gn_scene *scene = test_scene_build(*state, &nothing);
    test_random random = {20};
    for (size_t i = 0; i < 2 * GN_COUNT(cones); i++) {
        gn_transform placement = test_placement(&random, 1, test_point(&random, 10));
        double half = gn_radians(cones[i / 2] / 2), radius = i % 2 ? 0.5 : 0;
        gn_light spot = test_place_light(
            gn_light_spot((gn_vec3){0, 0, 0}, (gn_vec3){0, 0, 3}, cones[i / 2], radius),
            &placement);
        test_probes probes = {0};
        for (int j = 0; j < 64; j++) {
            double angle = half + (j % 2 ? 0.02 : -0.02) * fmin(half, GN_PI - half);
            gn_vec3 local = {sin(angle) * cos(j), sin(angle) * sin(j), cos(angle)};
            gn_vec3 position = gn_transform_point(&placement, gn_vec3_scale(local, 20 + j));
            test_probes_add(&probes, position, (gn_vec3){0, 0, 0})->expected = j % 2 ? 0 : 1;
        }
        gn_receivers receivers = test_probes_receivers(&probes);
        float *visibility = test_query(scene, &spot, "ray", &receivers);
        test_check_probes(&probes, visibility, 0);
        free(visibility);
        test_probes_free(&probes);
    }
    gn_scene_destroy(scene);
}

static gn_light random_soft_light(test_random *random, size_t choice)
{
    gn_vec3 direction = test_direction(random), u = test_direction(random);
    gn_vec3 position = gn_vec3_scale(test_direction(random), choice < 4 ? 6 : 1.5);
    double size = choice < 4 ? 0.5 : 1.2;
    switch (choice % 4) {
    case 0:
        return gn_light_sun(direction, choice < 4 ? 8 : 100);
    case 1:
        return gn_light_point(position, size);
    case 2:
        return gn_light_rect(position, gn_vec3_scale(u, size), gn_vec3_scale(direction, 2 * size));
    default:
        return gn_light_disc(position, direction, size);
    }
}

static void soft_shadows_converge_under_far_lights_and_lights_amid_the_scene(void **state)
{
    test_random random = {21};
    for (size_t choice = 0; choice < 8; choice++) {
        gn_transform placement;
        test_shape shape = random_shape(&random, 40, &placement);
        gn_scene *scene = test_scene_build(*state, &shape);
        gn_light light = test_place_light(random_soft_light(&random, choice), &placement);
        test_probes probes = {0};
        test_probes_scatter(&probes, &shape, &random, 24);
        gn_receivers receivers = test_probes_receivers(&probes);
        float *visibility = test_query(scene, &light, "ray:samples=2000", &receivers);
        TEST_EACH_PROBE (probe, &probes) {
            bool is_within =
                light.kind == GN_LIGHT_POINT &&
                gn_vec3_length(test_toward_light(&light, probe->position)) < light.radius;
            if (!is_within)
                assert_near(visibility[probe - probes.items],
                            test_solve_soft(probe, &shape, &light, 48), 0.02);
        }
        free(visibility);
        test_probes_free(&probes);
        gn_scene_destroy(scene);
        test_shape_free(&shape);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(hard_shadows_fall_on_surfaces_and_on_points_in_the_air),
        test_with_context(hard_shadows_fall_on_views),
        test_with_context(lights_along_the_axes_meet_faces_edge_on),
        test_with_context(a_spot_lights_its_cone_and_nothing_else),
        test_with_context(soft_shadows_converge_under_far_lights_and_lights_amid_the_scene),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
