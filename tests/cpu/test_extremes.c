/* Scenes that strain a tree or a float: far apart in size, very many, very thin, very near. */
#include "support/oracle.h"

static const gn_vec3 none = {0, 0, 0}, up = {0, 0, 1};

static void check(const gn_scene *scene, gn_light light, const test_probes *probes, double margin)
{
    gn_receivers receivers = test_probes_receivers(probes);
    float *visibility = test_query(scene, &light, "ray", &receivers);
    test_check_probes(probes, visibility, margin);
    free(visibility);
}

static void a_5_cm_cube_on_a_1_km_floor_has_a_sharp_shadow(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, none, 1000);
    test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){0.05, 0.05, 0.05});
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_camera camera = {{0.16, -0.2, 0.17}, {0.05, 0.02, 0.01}, up, .fov = 30};
    test_probes view = test_probes_view(&shape, camera, 96, 72);
    const gn_light lights[] = {gn_light_sun((gn_vec3){-1, 0.3, 0.6}, 0),
                               gn_light_point((gn_vec3){-0.1, -0.05, 0.15}, 0)};
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        test_solve_hard(&view, &shape, &lights[i]);
        check(scene, lights[i], &view, 0.0005);
    }
    test_probes_free(&view);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

/* Splitting by area peels such plates off one at a time, which makes the deepest tree. */
static void plates_that_double_in_size_each_cast(void **state)
{
    test_shape shape = {0};
    test_probes probes = {0};
    for (int power = -100; power <= 30; power++) {
        double size = ldexp(1, power);
        for (int copy = 0; copy < 10; copy++)
            test_add_plate(&shape, (gn_vec3){size, 0, size * (1 + copy / 64.0)}, size / 4);
        for (int beside = 0; power > 18 && beside < 2; beside++)
            test_probes_add(&probes, (gn_vec3){size, beside * size, 0}, up)->expected = beside;
    }
    test_probes_add(&probes, (gn_vec3){0, 0, -1e6}, none);
    probes.items[probes.width - 1].clearance = 0; /* its rays pass through every level */
    gn_scene *scene = test_scene_build(*state, &shape);
    check(scene, gn_light_sun(up, 0), &probes, 0);
    check(scene, gn_light_sun(up, 2), &probes, 0);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void a_hundred_thousand_instances_each_cast(void **state)
{
    const int side = 317;
    test_shape cube = {0};
    test_add_box(&cube, (gn_vec3){-0.25, -0.25, 1}, (gn_vec3){0.25, 0.25, 1.5});
    gn_mesh mesh = test_shape_mesh(&cube);
    mesh.is_prototype = true;
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    test_probes probes = {0};
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            gn_transform move = gn_transform_translation((gn_vec3){x, y, 0});
            assert_ok(gn_scene_add_instance(scene, 0, &move, NULL));
            if ((x + y) % 7 == 0)
                test_probes_add(&probes, (gn_vec3){x, y + 0.5 * (x % 2), 0}, up)->expected = x % 2;
        }
    assert_ok(gn_scene_commit(scene));
    check(scene, gn_light_sun(up, 0), &probes, 0);
    check(scene, gn_light_point((gn_vec3){100, 100, 1e4}, 100), &probes, 0);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&cube);
}

static void a_fan_of_slivers_lets_no_light_through(void **state)
{
    const int slivers = 3000;
    test_random random = {26};
    gn_transform turn = test_placement(&random, 1, none);
    test_shape level = {0}, fan = {0};
    test_probes probes = {0};
    for (int i = 0; i < slivers; i++) {
        double a = 2 * GN_PI * i / slivers, b = 2 * GN_PI * ((i + 1) % slivers) / slivers;
        test_add_triangle(&level, up, (gn_vec3){cos(a), sin(a), 1}, (gn_vec3){cos(b), sin(b), 1});
        double out = i % 3 ? pow(10, test_uniform(&random, -8, -0.2)) : 0;
        gn_vec3 under_an_edge = {out * cos(a), out * sin(a), 0};
        if (i % 10 == 0)
            test_probes_add(&probes, gn_transform_point(&turn, under_an_edge), none)->expected = 0;
    }
    test_add_placed(&fan, &level, &turn);
    gn_scene *scene = test_scene_build(*state, &fan);
    const gn_light lights[] = {gn_light_sun(up, 0), gn_light_sun(up, 1e-4), gn_light_sun(up, 4),
                               gn_light_point((gn_vec3){0, 0, 3}, 0),
                               gn_light_point((gn_vec3){0, 0, 3}, 1e-5)};
    for (size_t i = 0; i < GN_COUNT(lights); i++)
        check(scene, test_place_light(lights[i], &turn), &probes, 0);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&fan);
    test_shape_free(&level);
}

static void a_lamp_a_millimetre_from_a_wall_lights_only_its_own_side(void **state)
{
    test_random random = {27};
    test_shape level = {0};
    test_add_plate(&level, none, 20);
    for (int i = 0; i < 6; i++) {
        gn_transform turn = test_placement(&random, 1, test_point(&random, 10));
        test_shape wall = {0};
        test_add_placed(&wall, &level, &turn);
        gn_scene *scene = test_scene_build(*state, &wall);
        test_probes probes = {0};
        for (int j = 0; j < 300; j++) {
            gn_vec3 p = gn_vec3_scale(test_direction(&random), test_uniform(&random, 0.01, 5));
            test_probe *probe = test_probes_add(&probes, gn_transform_point(&turn, p), none);
            probe->expected = p.z > 0;
            probe->clearance = fabs(p.z);
        }
        gn_light lamp = gn_light_point((gn_vec3){0, 0, 0.001}, i % 2 ? 0.0005 : 0);
        check(scene, test_place_light(lamp, &turn), &probes, 0.001);
        test_probes_free(&probes);
        gn_scene_destroy(scene);
        test_shape_free(&wall);
    }
    test_shape_free(&level);
}

static void a_closed_room_is_dark_under_wide_lights_right_into_its_corners(void **state)
{
    test_random random = {28};
    test_shape box = {0}, room = {0};
    test_add_box(&box, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
    gn_transform turn = test_placement(&random, 1, none);
    test_add_placed(&room, &box, &turn);
    gn_scene *scene = test_scene_build(*state, &room);
    test_probes floor = {0};
    for (int i = 0; i < 500; i++) {
        double x = 1 - pow(10, test_uniform(&random, -5, 0));
        gn_vec3 p = {x, pow(10, test_uniform(&random, -5, 0)) - 1, -1};
        test_probes_add(&floor, gn_transform_point(&turn, p), gn_transform_vector(&turn, up))
            ->expected = 0;
    }
    const gn_light lights[] = {gn_light_sun((gn_vec3){1, -1, 0.1}, 10), gn_light_sun(up, 180),
                               gn_light_point((gn_vec3){2, -2, -1}, 1.4),
                               gn_light_disc((gn_vec3){1.01, 0, 0}, (gn_vec3){1, 0, 0}, 5)};
    for (size_t i = 0; i < GN_COUNT(lights); i++)
        check(scene, test_place_light(lights[i], &turn), &floor, 0);
    test_probes_free(&floor);
    gn_scene_destroy(scene);
    test_shape_free(&room);
    test_shape_free(&box);
}

static void a_long_list_in_no_order_keeps_each_answer_in_its_place(void **state)
{
    const size_t count = 1100000;
    test_shape roof = {0};
    test_add_plate(&roof, (gn_vec3){-2, 0, 2}, 4);
    gn_scene *scene = test_scene_build(*state, &roof);
    float *positions = test_array(3 * count, sizeof *positions);
    test_random random = {29};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 p = test_point(&random, 1);
        p.x = i % 1000 ? p.x + copysign(0.01, p.x) : NAN;
        gn_vec3_to_floats(p, &positions[3 * i]);
    }
    gn_light sun = gn_light_sun(up, 0);
    float *visibility = test_query(scene, &sun, "ray", &(gn_receivers){count, 1, positions});
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += visibility[i] != (positions[3 * i] < 0 ? 0.0f : 1.0f);
    assert_int_equal(wrong, 0);
    free(visibility);
    free(positions);
    gn_scene_destroy(scene);
    test_shape_free(&roof);
}

int main(void)
{
    const struct CMUnitTest on_every_tier[] = {
        test_with_context(a_5_cm_cube_on_a_1_km_floor_has_a_sharp_shadow),
        test_with_context(plates_that_double_in_size_each_cast),
        test_with_context(a_fan_of_slivers_lets_no_light_through),
        test_with_context(a_lamp_a_millimetre_from_a_wall_lights_only_its_own_side),
        test_with_context(a_closed_room_is_dark_under_wide_lights_right_into_its_corners),
    };
    const struct CMUnitTest large[] = {
        test_with_context(a_hundred_thousand_instances_each_cast),
        test_with_context(a_long_list_in_no_order_keeps_each_answer_in_its_place),
    };
    int failures = cmocka_run_group_tests(large, NULL, NULL);
    return failures + test_run_on_every_tier(on_every_tier, GN_COUNT(on_every_tier));
}
