/* Shadows lie where geometry says, and penumbras are as wide as the light makes them. */
#include "techniques/suite.h"

static const gn_vec3 up = {0, 0, 1};

/* The unit cube's shadow on the ground under a sun from -x, 30 degrees high, ends at 1 + sqrt 3. */
static void expect_cube_shadow(test_probes *probes)
{
    TEST_EACH_PROBE (probe, probes) {
        gn_vec3 p = probe->position;
        if (!(fabs(p.z) < 1e-9))
            continue;
        double inside = fmin(fmin(p.x, 1 + sqrt(3) - p.x), fmin(p.y, 1 - p.y));
        probe->expected = inside > 0 ? 0 : 1;
        probe->clearance = fabs(inside);
    }
}

static void check_cube(gn_context *context, const gn_transform *placement)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    test_probes view = suite_view(&shape, (gn_vec3){3.1, -2.2, 3.3}, (gn_vec3){1.5, 0.5, 0}, 40);
    test_probes edges = {0};
    for (int power = -4; power < 0; power++) {
        double gap = 2 * pow(10, power);
        test_probes_add(&edges, (gn_vec3){1 + gap, 0.5, 0}, up);
        test_probes_add(&edges, (gn_vec3){-gap, 0.5, 0}, up);
        for (int side = -1; side <= 1; side += 2) {
            test_probes_add(&edges, (gn_vec3){1 + sqrt(3) + side * gap, 0.5, 0}, up);
            test_probes_add(&edges, (gn_vec3){2, side * gap, 0}, up);
            test_probes_add(&edges, (gn_vec3){2, 1 + side * gap, 0}, up);
        }
    }
    expect_cube_shadow(&view);
    expect_cube_shadow(&edges);
    gn_light sun = gn_light_sun((gn_vec3){-sqrt(3), 0, 1}, 0);
    suite_check(context, &(situation){&shape, sun, &view, .placement = placement});
    suite_check(context, &(situation){&shape, sun, &edges, .placement = placement});
    test_probes_free(&view);
    test_probes_free(&edges);
    test_shape_free(&shape);
}

static void the_shadow_of_a_cube_runs_from_its_foot_to_the_right_length(void **state)
{
    check_cube(*state, NULL);
}

static void the_mask_is_the_same_at_map_coordinates(void **state)
{
    static const double distances[] = {35400, 6400000};
    for (size_t i = 0; i < GN_COUNT(distances); i++) {
        gn_transform move =
            gn_transform_translation((gn_vec3){distances[i], distances[i], distances[i]});
        check_cube(*state, &move);
    }
}

static void objects_shade_the_ground_and_each_other(void **state)
{
    const gn_light lights[] = {
        gn_light_sun((gn_vec3){-0.8, 0.1, 0.5}, 0),
        gn_light_point((gn_vec3){0.2, -1.1, 2.6}, 0),
        gn_light_spot((gn_vec3){3, -2, 5}, (gn_vec3){0, 0, 0}, 50, 0),
    };
    test_shape shape = test_still_life();
    test_probes view = test_probes_view(&shape, test_still_life_camera(), 48, 36);
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        test_solve_hard(&view, &shape, &lights[i]);
        suite_check(*state, &(situation){&shape, lights[i], &view, .is_off_ground = true});
    }
    test_probes_free(&view);
    test_shape_free(&shape);
}

/* A sheet that is large beside the light, from x = 0 to one side. */
static void add_half_plane(test_shape *shape, double side, double z)
{
    test_add_plate(shape, (gn_vec3){2 * side, 0, z}, 4);
}

/* Five rows of receivers on the ground, from x = -reach to reach. */
static test_probes across_the_edge(double reach)
{
    test_probes probes = {0};
    for (int row = -2; row <= 2; row++)
        for (int step = -15; step <= 15; step++)
            test_probes_add(&probes, (gn_vec3){reach * step / 15, 0.1 * row, 0}, up);
    return probes;
}

static void a_penumbra_is_as_wide_as_the_sun_makes_it(void **state)
{
    const double half_width = 0.0925 / 2;
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    add_half_plane(&shape, -1, 10);
    test_probes probes = across_the_edge(1.52 * half_width);
    TEST_EACH_PROBE (probe, &probes) {
        probe->expected = test_disc_share(probe->position.x / half_width);
    }
    suite_check(*state, &(situation){&shape, gn_light_sun(up, 0.53), &probes});
    test_probes_free(&probes);
    test_shape_free(&shape);
}

static gn_light unit_square_light(void)
{
    return gn_light_rect((gn_vec3){0, 0, 2}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 1, 0});
}

static void a_square_light_makes_a_straight_ramp(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    add_half_plane(&shape, -1, 1);
    test_probes probes = across_the_edge(0.76);
    TEST_EACH_PROBE (probe, &probes) {
        probe->expected = fmax(0, fmin(probe->position.x + 0.5, 1));
        if (fabs(probe->position.x) > 0.5)
            probe->clearance = fabs(probe->position.x) - 0.5;
    }
    suite_check(*state, &(situation){&shape, unit_square_light(), &probes});
    test_probes_free(&probes);
    test_shape_free(&shape);
}

static void blockers_that_each_hide_a_half_hide_the_whole(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    add_half_plane(&shape, -1, 1);
    add_half_plane(&shape, 1, 1.5);
    test_probes probes = {0};
    for (int i = -1; i <= 1; i++)
        test_probes_add(&probes, (gn_vec3){0, 0.2 * i, 0}, up)->expected = 0;
    suite_check(*state, &(situation){&shape, unit_square_light(), &probes});
    test_probes_free(&probes);
    test_shape_free(&shape);
}

static void an_alpha_checker_casts_a_checker_of_half_the_area(void **state)
{
    test_shape ground = {0}, screen = {0};
    test_add_plate(&ground, (gn_vec3){0, 0, 0}, 12);
    test_add_plate(&screen, (gn_vec3){0, 0, 3}, 2);
    test_probes view = suite_view(&ground, (gn_vec3){0.13, -0.9, 2.5}, (gn_vec3){0, 0.02, 0}, 60);
    gn_cutout cutout = {.alpha = (const uint8_t[]){255, 0, 0, 255},
                        .width = 2,
                        .height = 2,
                        .cutoff = 0.5f,
                        .wrap_u = GN_WRAP_CLAMP,
                        .wrap_v = GN_WRAP_CLAMP};
    TEST_EACH_PROBE (probe, &view) {
        gn_vec3 p = probe->position;
        double inside = 1 - fmax(fabs(p.x), fabs(p.y));
        probe->expected = inside > 0 && p.x * p.y > 0 ? 0 : 1;
        probe->clearance = fmin(fabs(inside), fmin(fabs(p.x), fabs(p.y)));
    }
    situation s = {&ground, gn_light_sun(up, 0), &view, .screen = &screen, .cutout = &cutout};
    suite_check(*state, &s);
    cutout.nearest = true;
    suite_check(*state, &s);
    test_probes_free(&view);
    test_shape_free(&screen);
    test_shape_free(&ground);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(the_shadow_of_a_cube_runs_from_its_foot_to_the_right_length),
        test_with_context(the_mask_is_the_same_at_map_coordinates),
        test_with_context(objects_shade_the_ground_and_each_other),
        test_with_context(a_penumbra_is_as_wide_as_the_sun_makes_it),
        test_with_context(a_square_light_makes_a_straight_ramp),
        test_with_context(blockers_that_each_hide_a_half_hide_the_whole),
        test_with_context(an_alpha_checker_casts_a_checker_of_half_the_area),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
