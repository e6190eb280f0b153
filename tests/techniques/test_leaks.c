/* No light may pass a closed surface, not even exactly along its edges and corners. */
#include "techniques/suite.h"

static void expect_dark(test_probes *probes)
{
    TEST_EACH_PROBE (probe, probes) {
        probe->expected = 0;
        probe->clearance = INFINITY;
    }
}

/* Light would first show along the box's edges, and for a point in the air, along its walls. */
static void expect_dark_in_box(test_probes *probes)
{
    expect_dark(probes);
    TEST_EACH_PROBE (probe, probes) {
        gn_vec3 p = probe->position;
        double x = 1 - fabs(p.x), y = 1 - fabs(p.y), z = 1 - fabs(p.z);
        double to_wall = fmin(x, fmin(y, z)), to_edge = fmax(fmin(x, y), fmin(fmax(x, y), z));
        probe->clearance = fmax(to_wall > 1e-6 ? to_wall : to_edge, 0.001);
    }
}

/* The 27 points of {-1, 0, 1}^3. */
static gn_vec3 lattice_point(size_t index)
{
    size_t x = index % 3, y = index / 3 % 3, z = index / 9;
    return (gn_vec3){(double)x - 1, (double)y - 1, (double)z - 1};
}

static void check_box_from_26_directions(gn_context *context, double wall)
{
    test_shape box = {0};
    test_add_box(&box, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
    if (wall > 0)
        test_add_box(&box, (gn_vec3){-1 - wall, -1 - wall, -1 - wall},
                     (gn_vec3){1 + wall, 1 + wall, 1 + wall});

    /* From the points in mid air, many of the rays run through edges and corners. */
    test_probes air = {0};
    for (size_t i = 0; i < 27; i++) {
        test_probes_add(&air, gn_vec3_scale(lattice_point(i), 0.5), (gn_vec3){0, 0, 0});
        test_probes_add(&air, gn_vec3_scale(lattice_point(i), 0.999), (gn_vec3){0, 0, 0});
    }
    expect_dark_in_box(&air);

    for (size_t i = 0; i < 27; i++) {
        gn_vec3 toward = lattice_point(i);
        if (gn_vec3_length(toward) == 0)
            continue;
        gn_vec3 away = gn_vec3_sub((gn_vec3){0.11, 0.07, 0.03}, toward);
        test_probes walls = suite_view(&box, gn_vec3_scale(toward, 0.8), away, 120);
        expect_dark_in_box(&walls);
        const gn_light lights[] = {gn_light_sun(toward, 0),
                                   gn_light_point(gn_vec3_scale(toward, 3), 0)};
        for (size_t l = 0; l < GN_COUNT(lights); l++) {
            situation s = {&box, lights[l], &walls, .is_off_ground = true, .variant = 1 + i + l};
            suite_check(context, &s);
            s.probes = &air;
            suite_check(context, &s);
        }
        test_probes_free(&walls);
    }
    test_probes_free(&air);
    test_shape_free(&box);
}

static void a_box_with_thin_walls_is_dark_inside(void **state)
{
    check_box_from_26_directions(*state, 0.01);
}

static void so_is_one_whose_walls_have_no_thickness(void **state)
{
    check_box_from_26_directions(*state, 0);
}

/* Adds a receiver beyond `through` as seen from the light, on a small tile that faces the light. */
static void add_in_line(test_shape *tiles, test_probes *probes, gn_vec3 light, gn_vec3 through)
{
    gn_vec3 outward = gn_vec3_sub(through, light), position = gn_vec3_step(light, outward, 4);
    TEST_EACH_PROBE (probe, probes) {
        if (gn_vec3_length(gn_vec3_sub(probe->position, position)) < 1e-9)
            return;
    }
    gn_vec3 normal = gn_vec3_normalize(gn_vec3_scale(outward, -1)), u, v;
    gn_vec3_basis(normal, &u, &v);
    test_add_quad(tiles, position, gn_vec3_scale(u, 0.1), gn_vec3_scale(v, 0.1));
    test_probes_add(probes, position, normal);
}

static void no_light_escapes_a_sphere_through_its_corners_or_edges(void **state)
{
    const gn_vec3 lights[] = {{0, 0, 0}, {0.3, -0.2, 0.4}};
    for (size_t l = 0; l < GN_COUNT(lights); l++) {
        test_shape shape = {0};
        test_probes probes = {0};
        test_add_icosphere(&shape, (gn_vec3){0, 0, 0}, 1, 1);
        for (size_t i = 0, corners = 3 * shape.triangle_count; i < corners; i++) {
            gn_vec3 a = test_corner(&shape, i / 3, i % 3);
            gn_vec3 b = test_corner(&shape, i / 3, (i + 1) % 3);
            add_in_line(&shape, &probes, lights[l], a);
            add_in_line(&shape, &probes, lights[l], gn_vec3_scale(gn_vec3_add(a, b), 0.5));
        }
        assert_int_equal(probes.width, 42 + 120);
        expect_dark(&probes);
        suite_check(*state, &(situation){&shape, gn_light_point(lights[l], 0), &probes,
                                         .is_off_ground = true});
        test_probes_free(&probes);
        test_shape_free(&shape);
    }
}

static void the_crease_between_two_boxes_has_no_bright_line(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    test_add_box(&shape, (gn_vec3){-1, -2, 0}, (gn_vec3){0, 2, 2});
    test_add_box(&shape, (gn_vec3){-0.5, -0.5, 0}, (gn_vec3){1.5, 0.5, 1});
    gn_light sun = gn_light_sun((gn_vec3){-1, -0.2, 1}, 0);

    /* The low box's top and side face the sun, right up to where they enter the tall box. */
    test_probes crease = {0};
    for (int power = -4; power < 0; power++)
        for (int i = 1; i < 10; i++) {
            double x = pow(10, power), along = i / 10.0;
            test_probes_add(&crease, (gn_vec3){x, along - 0.5, 1}, (gn_vec3){0, 0, 1});
            test_probes_add(&crease, (gn_vec3){x, -0.5, along}, (gn_vec3){0, -1, 0});
            test_probes_add(&crease, (gn_vec3){0, along - 0.5, 1 + x}, (gn_vec3){1, 0, 0});
        }
    expect_dark(&crease);
    suite_check(*state, &(situation){&shape, sun, &crease, .is_off_ground = true});

    test_probes view = suite_view(&shape, (gn_vec3){4.1, -3.2, 3.3}, (gn_vec3){0.2, 0, 0.7}, 40);
    test_solve_hard(&view, &shape, &sun);
    suite_check(*state, &(situation){&shape, sun, &view, .is_off_ground = true});
    test_probes_free(&view);
    test_probes_free(&crease);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_box_with_thin_walls_is_dark_inside),
        test_with_context(so_is_one_whose_walls_have_no_thickness),
        test_with_context(no_light_escapes_a_sphere_through_its_corners_or_edges),
        test_with_context(the_crease_between_two_boxes_has_no_bright_line),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
