/* The sky and ambient occlusion, against view factors that have closed forms. */
#include "support/oracle.h"

static const gn_vec3 up = {0, 0, 1};

/* V at one point of a shape, with everything placed. */
static double sky_at(gn_context *context, const test_shape *shape, const gn_transform *placement,
                     double distance, gn_vec3 point, gn_vec3 normal, const char *technique)
{
    test_shape placed = {0};
    test_add_placed(&placed, shape, placement);
    gn_scene *scene = test_scene_build(context, &placed);
    gn_light sky = gn_light_sky(gn_transform_vector(placement, up),
                                distance * test_placement_scale(placement));
    test_probes probes = {0};
    test_probes_add(&probes, gn_transform_point(placement, point),
                    gn_vec3_normalize(gn_transform_vector(placement, normal)));
    gn_receivers receivers = test_probes_receivers(&probes);
    float *visibility = test_query(scene, &sky, technique, &receivers), value = *visibility;
    free(visibility);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&placed);
    return value;
}

/* As deep as it is wide, along y. */
static test_shape street(void)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 400);
    test_add_box(&shape, (gn_vec3){-3, -200, 0}, (gn_vec3){-1, 200, 2});
    test_add_box(&shape, (gn_vec3){1, -200, 0}, (gn_vec3){3, 200, 2});
    return shape;
}

static void a_street_has_its_view_factors(void **state)
{
    test_shape shape = street();
    test_random random = {41};
    gn_transform placement = gn_transform_identity();
    gn_vec3 middle = {0, 0, 0}, wall = {1, 0, 1}, roof = {2, 0, 2}, none = {0, 0, 0};
    assert_near(sky_at(*state, &shape, &placement, 0, middle, up, "ray"), 1 / sqrt(5), 0.01);
    for (int turn = 0; turn < 7; turn++) {
        placement =
            test_placement(&random, pow(10, turn - 3), test_point(&random, turn > 2 ? 35400 : 0));
        assert_near(sky_at(*state, &shape, &placement, 0, roof, up, "ray"), 1, 1e-6);
        assert_near(sky_at(*state, &shape, &placement, 0, middle, up, "ray"), 1 / sqrt(5), 0.02);
        assert_near(sky_at(*state, &shape, &placement, 0, middle, none, "ray:samples=1000"),
                    1 / sqrt(5), 0.003);
        assert_near(
            sky_at(*state, &shape, &placement, 0, wall, (gn_vec3){-1, 0, 0}, "ray:samples=1000"),
            (1 - 1 / sqrt(5)) / 2, 0.003);
    }
    test_shape_free(&shape);
}

static void an_open_slope_sees_its_share_of_the_sky(void **state)
{
    test_random random = {7};
    gn_transform identity = gn_transform_identity();
    for (int turn = 0; turn < 12; turn++) {
        gn_vec3 normal = test_direction(&random), u, v, centre = {0, 0, 0};
        gn_vec3_basis(normal, &u, &v);
        test_shape slope = {0};
        test_add_quad(&slope, centre, u, v);
        gn_vec3 point = gn_vec3_scale(u, 0.1);
        if (turn % 2)
            assert_near(sky_at(*state, &slope, &identity, 0.3, point, normal, "ray"), 1, 0);
        assert_near(
            sky_at(*state, &slope, &identity, 0, point, normal, turn % 2 ? "ray" : "map:size=64"),
            (1 + normal.z) / 2, turn % 2 ? 1e-6 : 0.02);
        test_shape_free(&slope);
    }
}

/* A parallel plane at h hides the directions within acos(h / d) of the normal: 1 - (h / d)^2. */
static void occlusion_reaches_as_far_as_its_distance(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 40);
    test_add_plate(&shape, (gn_vec3){0, 0, 1}, 40);
    test_random random = {3};
    for (int turn = 0; turn < 7; turn++) {
        gn_transform placement = test_placement(&random, pow(10, turn - 3), (gn_vec3){0, 0, 0});
        double distance = 0.7 + 0.5 * turn, open = fmin(1 / (distance * distance), 1);
        gn_vec3 floor = {0.3, 0.1, 0}, ceiling = {0.3, 0.1, 1};
        assert_near(sky_at(*state, &shape, &placement, distance, floor, up, "ray:samples=2000"),
                    open, 0.005);
        assert_near(
            sky_at(*state, &shape, &placement, distance, ceiling, (gn_vec3){0, 0, -1}, "ray"), open,
            0.04);
    }
    test_shape_free(&shape);
}

static void a_view_gets_the_same_in_any_order(void **state)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    test_probes probes = test_probes_view(&shape, test_still_life_camera(), 40, 24);
    gn_receivers view = test_probes_receivers(&probes), one = view;
    one.width = one.height = 1;
    for (int distance = 0; distance < 2; distance++) {
        gn_light sky = gn_light_sky(up, distance);
        float *whole = test_query(scene, &sky, "ray:samples=8", &view);
        for (size_t i = 0; i < test_probe_count(&probes); i += 7) {
            one.positions_double = &probes.items[i].position.x;
            one.normals = probes.items[i].normal;
            float *alone = test_query(scene, &sky, "ray:samples=8", &one);
            assert_near(*alone, whole[i], 0);
            assert_true(!isnan(probes.items[i].position.x) || *alone == 1);
            free(alone);
        }
        free(whole);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_street_has_its_view_factors),
        test_with_context(an_open_slope_sees_its_share_of_the_sky),
        test_with_context(occlusion_reaches_as_far_as_its_distance),
        test_with_context(a_view_gets_the_same_in_any_order),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
