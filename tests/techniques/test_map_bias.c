/* With no tuning, a map neither shadows a surface with itself nor lifts a shadow off its caster.
 * The keys for study bring both faults back. */
#include "techniques/maps.h"

static const gn_vec3 up = {0, 0, 1}, nowhere = {0, 0, 0};

static gn_light sun_at(double height, double bearing)
{
    double level = cos(gn_radians(height)), turn = gn_radians(bearing);
    return gn_light_sun((gn_vec3){level * cos(turn), level * sin(turn), sin(gn_radians(height))},
                        0);
}

/* All over a 100 x 100 quad, edges and corners too, with and without normals. */
static test_probes all_over_the_quad(void)
{
    test_probes probes = {0};
    for (int y = -6; y <= 6; y++)
        for (int x = -6; x <= 6; x++) {
            gn_vec3 position = {50 * sin(x * GN_PI / 12), 50 * sin(y * GN_PI / 12), 0};
            test_probes_add(&probes, position, up)->expected = 1;
            test_probes_add(&probes, position, nowhere)->expected = 1;
        }
    return probes;
}

static void a_quad_is_lit_all_over_with_every_filter_and_width(void **state)
{
    static const double heights[] = {2, 5, 30, 90};
    static const unsigned widths[] = {1, 2, 3, 8, 15};
    test_shape ground = {0};
    test_add_plate(&ground, nowhere, 100);
    gn_scene *scene = test_scene_build(*state, &ground);
    test_probes probes = all_over_the_quad();
    for (size_t f = 0; f < MAP_FILTER_COUNT; f++)
        for (size_t i = 0; i < GN_COUNT(heights) * GN_COUNT(widths); i++) {
            gn_light sun = sun_at(heights[i % 4], 3.75 * (double)(i - i % 4));
            sun.angle = i % 3 ? 0 : 0.53;
            gn_shadow *shadow = map_create(scene, sun, "size=150:filter=%s:width=%u",
                                           map_filters[f].name, widths[i / 4]);
            map_check(shadow, &probes, 0);
            gn_shadow_destroy(shadow);
        }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&ground);
}

static void so_it_is_with_every_projection(void **state)
{
    const struct {
        gn_light light;
        const char *keys;
    } setups[] = {
        {sun_at(5, 40), "cascades=3"},
        {sun_at(2, 200), "cascades=3:fit=stable"},
        {sun_at(30, 100), "cascades=1:warp=psm"},
        {sun_at(5, 300), "cascades=2:warp=lispsm"},
        {gn_light_spot((gn_vec3){-90, 20, 30}, nowhere, 110, 0), "warp=none"},
        {gn_light_spot((gn_vec3){10, -90, 80}, nowhere, 100, 0), "warp=lispsm"},
        {gn_light_point((gn_vec3){3, 5, 8}, 0), "warp=none"},
        {gn_light_point((gn_vec3){300, 500, 200}, 0), "warp=none"},
    };
    test_shape ground = {0};
    test_add_plate(&ground, nowhere, 100);
    gn_scene *scene = test_scene_build(*state, &ground);
    test_probes probes = all_over_the_quad();
    for (size_t f = 0; f < MAP_FILTER_COUNT; f++)
        for (size_t i = 0; i < GN_COUNT(setups); i++) {
            gn_shadow *shadow = map_create(scene, setups[i].light, "size=150:filter=%s:%s",
                                           map_filters[f].name, setups[i].keys);
            map_focus_on_view(shadow, map_view((gn_vec3){-75, -60, 25}, nowhere, 60));
            map_check(shadow, &probes, 0);
            gn_shadow_destroy(shadow);
        }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&ground);
}

/* The unit cube on the ground, under a sun from -x that is 30 degrees high. */
typedef struct cube_scene {
    gn_scene *scene;
    gn_light sun;
    test_probes lit, shaded;
} cube_scene;

static cube_scene cube_scene_make(gn_context *context)
{
    test_shape shape = {0};
    test_add_plate(&shape, nowhere, 6);
    test_add_box(&shape, nowhere, (gn_vec3){1, 1, 1});
    cube_scene cube = {test_scene_build(context, &shape), sun_at(30, 180)};
    for (int i = 0; i < 200; i++) {
        test_probes_add(&cube.lit, (gn_vec3){-2.5 + 0.0231 * i, -1 - 0.003 * i, 0}, up)->expected =
            1;
        test_probes_add(&cube.shaded, (gn_vec3){1.0001 + 0.006 * i, 0.5, 0}, up)->expected = 0;
    }
    test_shape_free(&shape);
    return cube;
}

static void cube_scene_free(cube_scene *cube)
{
    test_probes_free(&cube->lit);
    test_probes_free(&cube->shaded);
    gn_scene_destroy(cube->scene);
}

/* The shares of lit ground that are dark, and of the shadow that is lit. */
static void measure_faults(const cube_scene *cube, const char *keys, double *acne, double *gap)
{
    gn_shadow *shadow = map_create(cube->scene, cube->sun, "size=256:%s", keys);
    *acne = map_error(shadow, &cube->lit);
    *gap = map_error(shadow, &cube->shaded);
    gn_shadow_destroy(shadow);
}

static void no_bias_gives_acne_which_each_kind_of_bias_cures(void **state)
{
    static const char *const cures[] = {"bias=auto", "bias=0.1", "bias=0:slope=2.1",
                                        "bias=0:normal=3", "bias=0:faces=back"};
    cube_scene cube = cube_scene_make(*state);
    double acne, gap;
    measure_faults(&cube, "bias=0", &acne, &gap);
    assert_near(acne, 0.5, 0.2);
    measure_faults(&cube, "bias=0:faces=front", &acne, &gap);
    assert_near(acne, 0.5, 0.2);
    for (size_t i = 0; i < GN_COUNT(cures); i++) {
        measure_faults(&cube, cures[i], &acne, &gap);
        assert_near(acne, 0, 0);
        assert_near(gap, 0, i == 4 ? 0.02 : 0); /* back faces meet the ground at the contact */
    }
    cube_scene_free(&cube);
}

/* A ray to the shadow at x = 1 + d enters the cube 2 / sqrt 3 (1 + d) before it, up to 2. */
static void a_large_bias_lifts_the_shadow_off_by_its_length(void **state)
{
    cube_scene cube = cube_scene_make(*state);
    double acne, gap;
    measure_faults(&cube, "bias=1.5", &acne, &gap);
    assert_near(gap, (1.5 * sqrt(3) / 2 - 1) / 1.2, 0.01);
    cube_scene_free(&cube);
}

static void a_surface_that_the_light_grazes_stays_in_shadow(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 3}, 6);
    test_add_quad(&shape, nowhere, (gn_vec3){0.002, 0, -1}, (gn_vec3){0, 1, 0});
    gn_scene *scene = test_scene_build(*state, &shape);
    test_probes probes = {0};
    for (int i = -9; i <= 9; i++)
        test_probes_add(&probes, (gn_vec3){0.0001 * i, 0.03 * i, -0.05 * i}, (gn_vec3){1, 0, 0.002})
            ->expected = 0;
    for (size_t f = 0; f < MAP_FILTER_COUNT; f++) {
        gn_shadow *shadow =
            map_create(scene, gn_light_sun(up, 0), "size=256:filter=%s", map_filters[f].name);
        map_check(shadow, &probes, map_filters[f].leak);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

/* A texel is about 0.03 across, and the probes lie within four of the wall. */
static void no_light_passes_under_a_wall_of_no_thickness(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, nowhere, 6);
    test_add_quad(&shape, (gn_vec3){0, 0, 1}, (gn_vec3){0, 6, 0}, (gn_vec3){0, 0, 2});
    gn_scene *scene = test_scene_build(*state, &shape);
    test_probes probes = {0};
    for (int i = 0; i < 200; i++)
        test_probes_add(&probes, (gn_vec3){0.001 + 0.0006 * i, 0.37 * (i % 7) / 7, 0}, up)
            ->expected = 0;
    const gn_light lights[] = {sun_at(15, 170), sun_at(45, 215), sun_at(70, 150),
                               gn_light_sun((gn_vec3){-1, 0.3, 0.6}, 2),
                               gn_light_point((gn_vec3){-2, 0.7, 1.5}, 0)};
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        gn_shadow *shadow = map_create(scene, lights[i], "size=256");
        map_check(shadow, &probes, 0);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

/* An offset along the normal, though too small to move anything, has every receiver filtered. */
static void check_against_filtering_all(const gn_scene *scene, gn_light light, gn_view view,
                                        const test_probes *probes, const char *keys)
{
    float *values[2];
    for (int i = 0; i < 2; i++) {
        gn_shadow *shadow = map_create(scene, light, "size=192:%s:normal=%g", keys, i * 1e-20);
        map_focus_on_view(shadow, view);
        values[i] = map_query(shadow, probes);
        gn_shadow_destroy(shadow);
    }
    assert_memory_equal(values[0], values[1], test_probe_count(probes) * sizeof(float));
    free(values[0]);
    free(values[1]);
}

static void a_tile_that_is_settled_at_once_gets_what_its_filter_would_give(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, nowhere, 14);
    test_add_plate(&shape, (gn_vec3){-2, 1, 2}, 3);
    test_add_quad(&shape, (gn_vec3){2, 1, 0.5}, (gn_vec3){0.5, 2, 0}, (gn_vec3){0, 0, 1});
    test_add_box(&shape, (gn_vec3){-1, -2, 0}, (gn_vec3){0, -1, 0.15});
    test_add_quad(&shape, (gn_vec3){-2.5, -2, 0}, (gn_vec3){0.3, 2, 0}, (gn_vec3){0, 0, 0.12});
    test_add_icosphere(&shape, (gn_vec3){1, -2, -0.5}, 1, 2);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_view view = map_view((gn_vec3){1, -7, 5}, nowhere, 45);
    const gn_light lights[] = {gn_light_sun((gn_vec3){-1, 0.3, 0.9}, 16), sun_at(12, 20),
                               gn_light_point((gn_vec3){-1, 2, 4}, 0.4)};
    const char *const keys[] = {"filter=nearest", "filter=pcf", "filter=pcf:width=6",
                                "filter=poisson:samples=4", "filter=contact:samples=8"};
    test_probes probes = map_truth(scene, lights[1], view);
    for (size_t i = 0; i < GN_COUNT(lights) * GN_COUNT(keys); i++)
        check_against_filtering_all(scene, lights[i / GN_COUNT(keys)], view, &probes,
                                    keys[i % GN_COUNT(keys)]);
    check_against_filtering_all(scene, lights[0], view, &probes, "cascades=1:warp=psm");
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

/* The noise is a fifth of the spacing, and several texels. */
static void a_noisy_cloud_does_not_speckle(void **state)
{
    test_random random = {11};
    float xyz[12 * 12][3];
    for (int i = 0; i < 12 * 12; i++) {
        int row = i / 12;
        gn_vec3_to_floats(gn_vec3_add((gn_vec3){i % 12, row, 0}, test_point(&random, 0.1)), xyz[i]);
    }
    for (int are_spheres = 0; are_spheres < 2; are_spheres++) {
        gn_scene *scene;
        assert_ok(gn_scene_create(*state, &scene));
        gn_points cloud = {.positions = *xyz, .count = GN_COUNT(xyz), .are_spheres = are_spheres};
        assert_ok(gn_scene_add_points(scene, &cloud, NULL));
        assert_ok(gn_scene_commit(scene));
        gn_view view = map_view((gn_vec3){5.5, 5, 9}, (gn_vec3){5.5, 5.5, 0}, 35);
        test_probes probes = map_truth(scene, sun_at(35, 20), view);
        gn_shadow *shadow = map_create(scene, sun_at(35, 20), "size=512:cascades=1");
        map_focus_on_view(shadow, view);
        assert_near(map_error(shadow, &probes), 0, 0.001);
        gn_shadow_destroy(shadow);
        test_probes_free(&probes);
        gn_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_quad_is_lit_all_over_with_every_filter_and_width),
        test_with_context(so_it_is_with_every_projection),
        test_with_context(no_bias_gives_acne_which_each_kind_of_bias_cures),
        test_with_context(a_large_bias_lifts_the_shadow_off_by_its_length),
        test_with_context(a_surface_that_the_light_grazes_stays_in_shadow),
        test_with_context(no_light_passes_under_a_wall_of_no_thickness),
        test_with_context(a_tile_that_is_settled_at_once_gets_what_its_filter_would_give),
        test_with_context(a_noisy_cloud_does_not_speckle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
