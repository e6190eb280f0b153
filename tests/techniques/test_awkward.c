/* Meshes and lights that break techniques which reason about edges: open, non-manifold, unwelded,
 * wound both ways, or seen edge-on. A streak would be a run of wrong pixels far from any shadow. */
#include "techniques/suite.h"

static void check(gn_context *context, test_shape *shape, gn_vec3 eye, const gn_light lights[2])
{
    test_add_plate(shape, (gn_vec3){0, 0, 0}, 12);
    test_probes view = suite_view(shape, eye, (gn_vec3){0.4, 0.3, 0.2}, 55);
    for (size_t i = 0; i < 2; i++) {
        test_solve_hard(&view, shape, &lights[i]);
        suite_check(context, &(situation){shape, lights[i], &view, .is_off_ground = true,
                                          .variant = 1 + i + shape->triangle_count});
        TEST_EACH_PROBE (probe, &view) {
            probe->expected = fabs(probe->position.z) < 1e-9 ? probe->expected : NAN;
        }
        suite_check(context, &(situation){shape, lights[i], &view, .variant = 4 + i});
    }
    test_probes_free(&view);
    test_shape_free(shape);
}

static void check_from_outside(gn_context *context, test_shape *shape)
{
    const gn_light lights[] = {gn_light_sun((gn_vec3){-0.7, 0.3, 0.8}, 0),
                               gn_light_point((gn_vec3){-1.3, 1.1, 3.4}, 0)};
    check(context, shape, (gn_vec3){3.3, -3.1, 3.2}, lights);
}

static void add_loose_cube(test_shape *shape, gn_vec3 min, gn_vec3 max, size_t flipped_face)
{
    test_shape cube = {0};
    test_add_box(&cube, min, max);
    for (size_t i = 0; i < cube.triangle_count; i++) {
        size_t second = i / 2 == flipped_face ? 2 : 1;
        test_add_triangle(shape, test_corner(&cube, i, 0), test_corner(&cube, i, second),
                          test_corner(&cube, i, 3 - second));
    }
    test_shape_free(&cube);
}

static void a_lone_triangle(void **state)
{
    test_shape shape = {0};
    test_add_triangle(&shape, (gn_vec3){-1, -1, 1}, (gn_vec3){1, -0.5, 1.4},
                      (gn_vec3){0, 1.2, 0.8});
    check_from_outside(*state, &shape);
}

static void three_fins_on_one_edge(void **state)
{
    test_shape shape = {0};
    const gn_vec3 tips[] = {{1.3, 0, 1.2}, {-1.1, 0.2, 1.5}, {0.1, -0.1, 0.2}};
    for (size_t i = 0; i < GN_COUNT(tips); i++)
        test_add_triangle(&shape, (gn_vec3){0, -1, 1}, (gn_vec3){0, 1, 1}, tips[i]);
    check_from_outside(*state, &shape);
}

static void an_unwelded_cube_with_any_face_flipped(void **state)
{
    for (size_t face = 0; face <= 6; face += 2) {
        test_shape shape = {0};
        add_loose_cube(&shape, (gn_vec3){-0.5, -0.5, 0.3}, (gn_vec3){0.5, 0.5, 1.3}, face);
        check_from_outside(*state, &shape);
    }
}

static void faces_of_no_area(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){-0.5, -0.5, 0}, (gn_vec3){0.5, 0.5, 1});
    gn_vec3 a = {-0.5, -0.5, 1}, b = {0.5, -0.5, 1};
    test_add_triangle(&shape, a, b, (gn_vec3){0.125, -0.5, 1});
    test_add_triangle(&shape, a, a, (gn_vec3){2, 1, 2});
    test_add_triangle(&shape, b, b, b);
    check_from_outside(*state, &shape);
}

static void a_light_in_the_plane_of_a_face(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    const gn_light lights[] = {gn_light_sun((gn_vec3){-1, 0, 1}, 0),
                               gn_light_point((gn_vec3){-2, 1, 1}, 0)};
    check(*state, &shape, (gn_vec3){3.3, -3.1, 3.2}, lights);
}

static void a_camera_in_shadow(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){0.8, -2.4, 2}, (gn_vec3){3, -0.2, 2.3});
    test_add_plate(&shape, (gn_vec3){2, -1.5, 2.8}, 2);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.1, -0.05, 1}, 0),
                               gn_light_point((gn_vec3){2.1, -1.4, 6}, 0)};
    check(*state, &shape, (gn_vec3){2, -1.5, 1.5}, lights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_lone_triangle),
        test_with_context(three_fins_on_one_edge),
        test_with_context(an_unwelded_cube_with_any_face_flipped),
        test_with_context(faces_of_no_area),
        test_with_context(a_light_in_the_plane_of_a_face),
        test_with_context(a_camera_in_shadow),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
