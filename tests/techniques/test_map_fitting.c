/* Wherever the camera and the light go, the maps hold the receivers and all that can shade them. */
#include "techniques/maps.h"

static const gn_vec3 up = {0, 0, 1}, origin = {0, 0, 0};

static gn_scene *scene_of(void **state, test_shape *shape)
{
    gn_scene *scene = test_scene_build(*state, shape);
    test_shape_free(shape);
    return scene;
}

static void expect(test_probes *probes, double x, double y, double visibility)
{
    test_probes_add(probes, (gn_vec3){x, y, 0}, up)->expected = visibility;
}

/* The cascade that has all of each probe, or -1. */
static int *find_cascades(const gn_shadow *shadow, const test_probes *probes)
{
    int *cascades = test_array(probes->width, sizeof *cascades);
    memset(cascades, -1, probes->width * sizeof *cascades);
    for (size_t map = 0; map < gn_shadow_map_count(shadow); map++) {
        float *shares = map_shares(shadow, map, probes);
        for (size_t i = 0; i < probes->width; i++)
            cascades[i] = shares[i] == 1 ? (int)map : cascades[i];
        free(shares);
    }
    return cascades;
}

/* The most that V changes at a probe which stays in one cascade, over 60 small moves and turns. */
static double flicker(gn_shadow *shadow, const test_probes *probes, double step)
{
    test_random random = {21};
    gn_view view = map_view((gn_vec3){-3, -1.5, 1.6}, (gn_vec3){4, 0.5, 0}, 50);
    view.camera.near_plane = 0.5;
    map_focus_on_view(shadow, view);
    float *first = map_query(shadow, probes);
    int *first_cascades = find_cascades(shadow, probes);
    double most = 0;
    size_t compared = 0;
    for (int move = 0; move < 60; move++) {
        view.camera.eye = gn_vec3_add(view.camera.eye, test_point(&random, step));
        view.camera.target = gn_vec3_add(view.camera.target, test_point(&random, step));
        map_focus_on_view(shadow, view);
        float *now = map_query(shadow, probes);
        int *cascades = find_cascades(shadow, probes);
        for (size_t i = 0; i < probes->width; i++)
            if (cascades[i] >= 0 && cascades[i] == first_cascades[i]) {
                most = fmax(most, fabsf(now[i] - first[i]));
                compared++;
            }
        free(cascades);
        free(now);
    }
    assert_true(compared > 30 * probes->width);
    free(first_cascades);
    free(first);
    return most;
}

static void a_stable_fit_does_not_shimmer(void **state)
{
    test_shape fence = {0};
    test_probes probes = {0};
    test_add_plate(&fence, origin, 60);
    for (int i = 0; i < 30; i++)
        test_add_box(&fence, (gn_vec3){0.4 * i, 1, 0}, (gn_vec3){0.4 * i + 0.17, 1.03, 1.5});
    for (int i = 0; i < 300; i++)
        expect(&probes, 0.0313 * i, 0.5 - 0.001 * i, NAN);
    gn_scene *scene = scene_of(state, &fence);
    gn_light sun = gn_light_sun((gn_vec3){0.23, 0.8, 0.6}, 0);
    for (size_t f = 0; f < MAP_FILTER_COUNT; f++) {
        gn_shadow *shadow =
            map_create(scene, sun, "size=200:fit=stable:terms=2:filter=%s", map_filters[f].name);
        assert_near(flicker(shadow, &probes, 0.005), 0, 0.01);
        assert_near(flicker(shadow, &probes, 0.1), 0, 0.01); /* far enough for the maps to move */
        assert_true(map_describe(shadow, 1).draw_count > 1);
        gn_shadow_destroy(shadow);
    }
    gn_shadow *tight = map_create(scene, sun, "size=200:fit=tight");
    assert_true(flicker(tight, &probes, 0.1) > 0.1);
    gn_shadow_destroy(tight);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void a_long_rail_casts_one_unbroken_shadow(void **state)
{
    test_shape rail = {0};
    test_probes probes = {0};
    test_add_quad(&rail, (gn_vec3){100, 0, 0}, (gn_vec3){210, 0, 0}, (gn_vec3){0, 30, 0});
    test_add_box(&rail, (gn_vec3){0, -2, 8}, (gn_vec3){200, 2, 8.2});
    for (int i = 0; i < 390; i++) {
        double x = 4 * pow(1.01, i);
        expect(&probes, x, 0, 0);
        expect(&probes, x + 10, 6, 1);
    }
    gn_scene *scene = scene_of(state, &rail);
    for (size_t i = 0; i < 4 * MAP_FILTER_COUNT; i++) {
        const map_filter *filter = &map_filters[i / 4];
        gn_shadow *shadow = map_create(scene, gn_light_sun((gn_vec3){0.1, 0, 1}, 0),
                                       "size=400:terms=2:cascades=%zu:fit=%s:filter=%s", 1 + i % 4,
                                       (i + i / 4) % 2 ? "tight" : "stable", filter->name);
        map_focus_on_view(shadow, map_view((gn_vec3){0, 0, 1.7}, (gn_vec3){20, 0, 0}, 60));
        map_check(shadow, &probes, filter->leak);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void cascades_fade_into_each_other(void **state)
{
    test_shape ground = {0};
    test_probes probes = {0};
    test_add_plate(&ground, origin, 400);
    for (int i = 0; i < 2070; i++)
        expect(&probes, 3 * pow(1.002, i), 0, 1);
    gn_scene *scene = scene_of(state, &ground);
    gn_shadow *shadow = map_create(scene, gn_light_sun((gn_vec3){1, 2, 3}, 0), "size=64");
    map_focus_on_view(shadow, map_view((gn_vec3){0, 0, 1.7}, (gn_vec3){9, 0, 1.7}, 70));
    assert_int_equal(gn_shadow_map_count(shadow), 4);
    for (size_t index = 0; index < 3; index++) {
        gn_map map = map_describe(shadow, index);
        float *shares = map_shares(shadow, index, &probes);
        float *next = map_shares(shadow, index + 1, &probes);
        size_t fading = 0;
        TEST_EACH_PROBE (probe, &probes) {
            double t = (probe->position.x - map.fade_start) / (map.fade_end - map.fade_start);
            if (t < 0 || t > 1)
                continue;
            assert_near(shares[probe - probes.items], 1 - t, 1e-4);
            assert_near(next[probe - probes.items], t, 1e-4);
            fading++;
        }
        assert_true(fading > 20);
        free(shares);
        free(next);
    }
    gn_shadow_destroy(shadow);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void a_cube_has_no_seams(void **state)
{
    for (int has_shell = 0; has_shell < 2; has_shell++) {
        test_shape room = {0};
        test_probes probes = {0};
        test_add_box(&room, (gn_vec3){-3, -4, -5}, (gn_vec3){3, 4, 5});
        if (has_shell)
            test_add_icosphere(&room, origin, 0.5, 1);
        for (int i = 0; i < 9 * 21; i++) { /* the edges and corners of a cube, and between them */
            int side = i / 21 % 3, end = i / 63;
            double t = (i % 21 - 10) / 10.0;
            gn_vec3 d = side == 0 ? (gn_vec3){1, t, end - 1}
                                  : (gn_vec3){side == 1 ? 1 : t, end - 1, side == 1 ? t : 1};
            for (int sign = -1; sign <= 1; sign += 2) {
                double to_x = 3 / fabs(d.x), to_y = 4 / fabs(d.y), to_z = 5 / fabs(d.z);
                double reach = fmin(to_x, fmin(to_y, to_z));
                gn_vec3 inward = {reach == to_x ? -d.x : 0, reach == to_y ? -d.y : 0,
                                  reach == to_z ? -d.z : 0};
                test_probes_add(&probes, gn_vec3_scale(d, sign * reach),
                                gn_vec3_scale(inward, sign))
                    ->expected = !has_shell;
            }
        }
        gn_scene *scene = scene_of(state, &room);
        for (size_t f = 0; f < MAP_FILTER_COUNT; f++) {
            gn_shadow *shadow = map_create(scene, gn_light_point(origin, 0.1),
                                           "size=160:width=9:filter=%s", map_filters[f].name);
            assert_int_equal(map_describe(shadow, 5).kind, GN_MAP_CUBE_FACE);
            map_check(shadow, &probes, map_filters[f].leak);
            float *shares = map_shares(shadow, SIZE_MAX, &probes);
            for (size_t i = 0; i < probes.width; i++)
                assert_near(shares[i], 1, 0);
            free(shares);
            gn_shadow_destroy(shadow);
        }
        test_probes_free(&probes);
        gn_scene_destroy(scene);
    }
}

static const char *const fittings[] = {"fit=tight", "fit=stable", "cascades=1:warp=psm",
                                       "cascades=1:warp=lispsm"};

static void a_caster_far_out_of_view_always_casts(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, origin, 80);
    test_add_plate(&shape, (gn_vec3){60, 40, 200}, 16);
    gn_scene *scene = scene_of(state, &shape);
    for (size_t turn = 0; turn < 40; turn++) {
        gn_vec3 ahead = {cos(gn_radians(9) * (double)turn), sin(gn_radians(9) * (double)turn), 0};
        test_probes probes = {0};
        for (int i = 2; i < 6; i++) {
            expect(&probes, i * ahead.x, i * ahead.y, 0);
            expect(&probes, (14 + i) * ahead.x, (14 + i) * ahead.y, 1);
        }
        const map_filter *filter = &map_filters[turn / 4];
        gn_shadow *shadow =
            map_create(scene, gn_light_sun((gn_vec3){0.3, 0.2, 1}, 0),
                       "size=256:terms=2:filter=%s:%s", filter->name, fittings[turn % 4]);
        map_focus_on_view(shadow, map_view((gn_vec3){0, 0, 1.7}, gn_vec3_scale(ahead, 4), 60));
        map_check(shadow, &probes, filter->leak);
        gn_shadow_destroy(shadow);
        test_probes_free(&probes);
    }
    gn_scene_destroy(scene);
}

static gn_scene *beam_over_a_floor(void **state, int pieces)
{
    test_shape shape = {0};
    test_add_plate(&shape, origin, 640);
    for (int i = 0; i < pieces; i++)
        test_add_box(&shape, (gn_vec3){640.0 * i / pieces - 320, 0, 3},
                     (gn_vec3){640.0 * (i + 1) / pieces - 320, 1, 4});
    return scene_of(state, &shape);
}

static void a_long_beam_casts_what_its_pieces_do(void **state)
{
    gn_scene *whole = beam_over_a_floor(state, 1), *pieces = beam_over_a_floor(state, 320);
    gn_view view = map_view((gn_vec3){3, -6, 9}, (gn_vec3){5, 0, 0}, 40);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.2, 0.4, 1}, 0),
                               gn_light_spot((gn_vec3){2, 3, 12}, (gn_vec3){5, 0, 0}, 90, 0),
                               gn_light_point((gn_vec3){4, 2, 6}, 0)};
    for (size_t i = 0; i < GN_COUNT(fittings) + 2; i++) {
        gn_light light = lights[i < 4 ? 0 : i - 3];
        test_probes probes = map_truth(whole, light, view);
        gn_shadow *a = map_create(whole, light, "size=512:%s", fittings[i % 4]);
        gn_shadow *b = map_create(pieces, light, "size=512:%s", fittings[i % 4]);
        map_focus_on_view(a, view);
        map_focus_on_view(b, view);
        assert_near(map_error(a, &probes), 0, 0.03);
        float *visibility = map_query(a, &probes);
        TEST_EACH_PROBE (probe, &probes) {
            probe->expected = visibility[probe - probes.items];
        }
        assert_near(map_error(b, &probes), 0, 5e-4);
        free(visibility);
        gn_shadow_destroy(a);
        gn_shadow_destroy(b);
        test_probes_free(&probes);
    }
    gn_scene_destroy(whole);
    gn_scene_destroy(pieces);
}

/* The light passes over the camera, from straight behind it to straight ahead. The ground is
 * tilted toward the light, so that it is lit at both ends. */
static void a_warp_holds_at_every_angle_to_the_view(void **state)
{
    static const double angles[] = {0, 1e-6, 0.5, 5, 30, 45, 60, 90, 120, 150, 175, 179.9, 180};
    for (size_t i = 0; i < 4 * GN_COUNT(angles); i++) {
        double angle = gn_radians(angles[i / 4]);
        gn_vec3 toward = {-cos(angle), 0, sin(angle)}, normal = {cos(angle) < 0 ? 1 : -1, 0, 2};
        normal = gn_vec3_normalize(normal);
        gn_vec3 across = {0, 1, 0}, along = gn_vec3_cross(across, normal), centre = {12, 0, 0};
        test_shape shape = {0};
        test_probes probes = {0};
        test_add_quad(&shape, centre, gn_vec3_scale(along, 22), gn_vec3_scale(across, 20));
        test_add_icosphere(&shape, gn_vec3_step(centre, toward, 7), 1, 1);
        test_probes_add(&probes, centre, normal)->expected = 0;
        test_probes_add(&probes, gn_vec3_step(centre, across, 4), normal)->expected = 1;
        gn_scene *scene = scene_of(state, &shape);
        gn_light light = gn_light_sun(toward, 0);
        if (i % 4 >= 2)
            light = gn_light_spot(gn_vec3_step(centre, toward, 40), centre, 60, 0);
        const map_filter *filter = &map_filters[i % (MAP_FILTER_COUNT - 1)];
        gn_shadow *shadow = map_create(scene, light, "size=400:cascades=1:warp=%s:filter=%s",
                                       i % 2 ? "psm" : "lispsm", filter->name);
        map_focus_on_view(shadow, map_view(origin, centre, 60));
        map_check(shadow, &probes, filter->leak);
        gn_shadow_destroy(shadow);
        test_probes_free(&probes);
        gn_scene_destroy(scene);
    }
}

static void a_tiny_cube_on_a_vast_floor_has_a_sharp_shadow(void **state)
{
    test_shape shape = {0};
    test_probes probes = {0};
    test_add_plate(&shape, origin, 1000);
    test_add_box(&shape, origin, (gn_vec3){0.05, 0.05, 0.05});
    for (int i = 0; i < 20; i++) { /* 6 mm to each side of the shadow's two long edges */
        double x = 0.06 + 0.002 * i;
        for (int side = -1; side <= 1; side += 2) {
            expect(&probes, x, 0.025 + side * 0.019, 0);
            expect(&probes, x, 0.025 + side * 0.031, 1);
        }
        expect(&probes, 0.01 * i, pow(1.5, i) / 10, 1);
    }
    gn_scene *scene = scene_of(state, &shape);
    for (size_t i = 0; i < 2; i++) { /* looking down, and with the horizon in view */
        gn_shadow *shadow =
            map_create(scene, gn_light_sun((gn_vec3){-sqrt(3), 0, 1}, 0), "fit=tight");
        gn_vec3 eye = i ? (gn_vec3){0.07, -0.27, 0.08} : (gn_vec3){0.07, -0.18, 0.22};
        map_focus_on_view(shadow, map_view(eye, (gn_vec3){0.07, 0.02, 0}, 45));
        map_check(shadow, &probes, 0);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static gn_scene *town(void **state)
{
    test_shape shape = {0};
    test_random random = {3};
    test_add_plate(&shape, origin, 1000);
    for (int y = -12; y < 12; y++)
        for (int x = -12; x < 12; x++) {
            gn_vec3 corner = {40 * x + test_uniform(&random, 6, 12), 40 * y + 8, 0};
            gn_vec3 size = {20, test_uniform(&random, 10, 24), test_uniform(&random, 5, 25)};
            test_add_box(&shape, corner, gn_vec3_add(corner, size));
            test_add_icosphere(&shape, (gn_vec3){40 * x + 3, 40 * y + 4, 5}, 2, 0);
        }
    return scene_of(state, &shape);
}

static void at_street_level_warps_and_cascades_beat_one_plain_map(void **state)
{
    static const char *const keys[] = {"size=512:cascades=1", "size=512:cascades=1:warp=psm",
                                       "size=512:cascades=1:warp=lispsm", "size=256:cascades=4"};
    gn_scene *scene = town(state);
    gn_light sun = gn_light_sun((gn_vec3){0.3, 0.5, 0.9}, 0);
    gn_view view = map_view((gn_vec3){-14, 0, 1.7}, (gn_vec3){30, 2, 1}, 60);
    test_probes probes = map_truth(scene, sun, view);
    double errors[GN_COUNT(keys)];
    for (size_t i = 0; i < GN_COUNT(keys); i++) {
        gn_shadow *shadow = map_create(scene, sun, "%s", keys[i]);
        map_focus_on_view(shadow, view);
        errors[i] = map_error(shadow, &probes);
        assert_true(i == 0 || errors[i] < 0.6 * errors[0]);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void receivers_outside_the_focus_get_the_exact_answer(void **state)
{
    gn_scene *scene = town(state);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.3, 0.5, 0.9}, 0),
                               gn_light_sun((gn_vec3){0.3, 0.5, 0.9}, 2),
                               gn_light_point((gn_vec3){0, 0, 90}, 0)};
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        test_probes probes =
            map_truth(scene, lights[i], map_view((gn_vec3){-80, 0, 60}, (gn_vec3){-100, 0, 0}, 60));
        gn_shadow *shadow = map_create(scene, lights[i], "size=64:samples=64");
        map_focus_on_view(shadow, map_view((gn_vec3){200, 0, 40}, (gn_vec3){201, 0, 0}, 20));
        assert_near(map_error(shadow, &probes), 0, 0);
        gn_shadow_destroy(shadow);
        test_probes_free(&probes);
    }
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_stable_fit_does_not_shimmer),
        test_with_context(a_long_rail_casts_one_unbroken_shadow),
        test_with_context(cascades_fade_into_each_other),
        test_with_context(a_cube_has_no_seams),
        test_with_context(a_caster_far_out_of_view_always_casts),
        test_with_context(a_long_beam_casts_what_its_pieces_do),
        test_with_context(a_warp_holds_at_every_angle_to_the_view),
        test_with_context(a_tiny_cube_on_a_vast_floor_has_a_sharp_shadow),
        test_with_context(at_street_level_warps_and_cascades_beat_one_plain_map),
        test_with_context(receivers_outside_the_focus_get_the_exact_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
