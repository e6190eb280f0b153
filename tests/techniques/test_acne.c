/* No surface may shadow itself, however its receivers were rounded. */
#include "techniques/suite.h"

static void expect_light_on_faces_toward(test_probes *probes, const gn_light *light)
{
    TEST_EACH_PROBE (probe, probes) {
        gn_vec3 toward = gn_vec3_normalize(test_toward_light(light, probe->position));
        if (gn_vec3_dot(gn_vec3_from_floats(probe->normal), toward) > 0.01) {
            probe->expected = 1;
            probe->clearance = INFINITY;
        }
    }
}

static void a_large_quad_is_lit_all_over_at_any_sun_height(void **state)
{
    static const double heights[] = {2, 5, 30, 90};
    test_shape ground = {0};
    test_add_plate(&ground, (gn_vec3){0, 0, 0}, 100);
    test_probes view = suite_view(&ground, (gn_vec3){7, -60, 90}, (gn_vec3){0, -9, 0}, 60);
    for (size_t i = 0; i < GN_COUNT(heights); i++) {
        double up = sin(gn_radians(heights[i])), level = cos(gn_radians(heights[i]));
        situation s = {&ground, gn_light_sun((gn_vec3){0.8 * level, 0.6 * level, up}, 0), &view};
        expect_light_on_faces_toward(&view, &s.light);
        suite_check(*state, &s);
        s.hides_normals = true;
        suite_check(*state, &s);
        s.light.angle = 0.53;
        s.variant = 1 + i;
        suite_check(*state, &s);
    }
    test_probes_free(&view);
    test_shape_free(&ground);
}

/* A face of about unit size is as wide, seen from the light, as its cosine. Nothing but a normal
 * can tell a map that a point on a narrower face is not just behind the outline. */
static void set_clearance_from_outline(test_probes *probes, const gn_light *light)
{
    TEST_EACH_PROBE (probe, probes) {
        gn_vec3 toward = gn_vec3_normalize(test_toward_light(light, probe->position));
        probe->clearance = gn_vec3_dot(gn_vec3_from_floats(probe->normal), toward);
    }
}

static void check_convex_mesh(gn_context *context, situation s)
{
    test_shape ball = {0}, shape = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 1);
    gn_transform tilt = {{{1.2, 0.3, 0.1, 0}, {-0.2, 0.9, 0.35, 0}, {0.15, -0.3, 0.8, 0}}};
    test_add_placed(&shape, &ball, &tilt);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.7, -0.3, 0.6}, 0),
                               gn_light_point((gn_vec3){-3, -2, 2.5}, 0)};
    for (size_t i = 0; i < 2 * GN_COUNT(lights); i++) {
        test_probes view = suite_view(&shape, (gn_vec3){0.4, -4, 1.3}, (gn_vec3){0, 0, 0.01}, 28);
        s.shape = &shape;
        s.light = lights[i / 2];
        s.probes = &view;
        s.is_off_ground = true;
        s.hides_normals = i % 2;
        expect_light_on_faces_toward(&view, &s.light);
        if (s.hides_normals)
            set_clearance_from_outline(&view, &s.light);
        suite_check(context, &s);
        test_probes_free(&view);
    }
    test_shape_free(&ball);
    test_shape_free(&shape);
}

static void a_convex_mesh_is_lit_on_every_face_toward_the_light(void **state)
{
    check_convex_mesh(*state, (situation){0});
}

static void so_are_its_points_when_rounded_to_a_millimetre(void **state)
{
    check_convex_mesh(*state, (situation){.rounding = 0.001});
}

static void so_is_its_24_bit_depth_image(void **state)
{
    check_convex_mesh(*state, (situation){.is_depth_image = true});
}

static void a_blocker_beyond_a_point_light_casts_nothing(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    test_add_box(&shape, (gn_vec3){-1, -1, 3.01}, (gn_vec3){1, 1, 4});
    test_probes view = suite_view(&shape, (gn_vec3){0.3, -4, 2.5}, (gn_vec3){0, -1, 0}, 60);
    situation s = {&shape, gn_light_point((gn_vec3){0, 0, 3}, 0), &view};
    expect_light_on_faces_toward(&view, &s.light);
    suite_check(*state, &s);
    s.light = gn_light_spot(s.light.position, (gn_vec3){0, 0, 0}, 150, 0);
    suite_check(*state, &s);
    test_probes_free(&view);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_large_quad_is_lit_all_over_at_any_sun_height),
        test_with_context(a_convex_mesh_is_lit_on_every_face_toward_the_light),
        test_with_context(so_are_its_points_when_rounded_to_a_millimetre),
        test_with_context(so_is_its_24_bit_depth_image),
        test_with_context(a_blocker_beyond_a_point_light_casts_nothing),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
