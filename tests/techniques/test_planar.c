/* What `planar` must do beyond the shared suite: find planes, clip, and give its polygons. */
#include "techniques/suite.h"

static const gn_vec3 up = {0, 0, 1};

static gn_shadow *create(const gn_scene *scene, gn_light light, const char *spec)
{
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    assert_ok(gn_shadow_create(scene, &light, &technique, &shadow));
    return shadow;
}

static float visibility_at(const gn_shadow *shadow, gn_vec3 point, const float *normal)
{
    float visibility;
    gn_receivers receivers = {1, 1, .positions_double = &point.x, .normals = normal};
    assert_ok(gn_shadow_query(shadow, &receivers, &visibility));
    return visibility;
}

static test_probes scatter_on_ground(test_random *random, size_t count, double reach)
{
    test_probes probes = {0};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 p = test_point(random, reach);
        test_probes_add(&probes, (gn_vec3){p.x, p.y, 0}, up);
    }
    return probes;
}

/* A ring over a floor, with one box above the lamp and one under the floor. */
static test_shape ring_scene(void)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 8);
    test_add_torus(&shape, (gn_vec3){1.5, 0, 1.5}, 1, 0.3, 10);
    test_add_box(&shape, (gn_vec3){-1, -1, 4.5}, (gn_vec3){0.5, 0.5, 5});
    test_add_box(&shape, (gn_vec3){-2, -2, -1}, (gn_vec3){-1, -1, -0.2});
    return shape;
}

static void only_what_is_between_the_plane_and_the_light_casts(void **state)
{
    test_shape shape = ring_scene();
    test_probes probes = suite_view(&shape, (gn_vec3){1.1, -7.3, 9}, (gn_vec3){0.3, 0, 0}, 50);
    situation s = {&shape, gn_light_point((gn_vec3){0, 0, 4}, 0), &probes};
    test_solve_hard(&probes, &shape, &s.light);
    TEST_EACH_PROBE (probe, &probes) {
        probe->expected = fabs(probe->position.z) < 1e-9 ? probe->expected : NAN;
    }
    suite_check(*state, &s);
    test_probes_free(&probes);
    test_shape_free(&shape);
}

/* Polygons are checked as they come, and darken the probes that they hold. */
typedef struct painter {
    const test_probes *probes;
    float *visibility;
    double area;
} painter;

static gn_status paint(void *user, const gn_vec3 *corners, size_t count)
{
    painter *p = user;
    assert_in_range(count, 3, GN_MAX_POLYGON_CORNERS);
    for (size_t i = 0; i < count; i++) {
        assert_near(corners[i].z, 0, 1e-6);
        p->area += gn_vec3_cross(corners[i], corners[(i + 1) % count]).z / 2;
    }
    TEST_EACH_PROBE (probe, p->probes) {
        bool is_inside = true;
        for (size_t i = 0; i < count; i++)
            is_inside &= gn_vec3_cross(gn_vec3_sub(corners[i], probe->position),
                                       gn_vec3_sub(corners[(i + 1) % count], probe->position))
                             .z >= 0;
        if (is_inside)
            p->visibility[probe - p->probes->items] = 0;
    }
    return GN_OK;
}

static void check_polygons(const gn_shadow *shadow, const test_probes *probes)
{
    painter p = {probes, test_array(probes->width, sizeof(float))};
    for (size_t i = 0; i < probes->width; i++)
        p.visibility[i] = 1;
    gn_bounds within = {{-4, -4, 0}, {4, 4, 0}};
    assert_ok(gn_planar_polygons(shadow, 0, &within, &(gn_polygon_sink){paint, &p}));
    test_check_probes(probes, p.visibility, 1e-3);
    free(p.visibility);
}

/* The triangles pierce the plane, which has no surface, and reach past the light. */
static void queries_and_polygons_of_random_soups_match_brute_force(void **state)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        test_random random = {seed};
        test_shape shape = {0};
        test_add_soup(&shape, &random, 100, 3, 3);
        gn_vec3 lamp = test_point(&random, 2);
        lamp.z = fabs(lamp.z) + 0.3;
        const gn_light lights[] = {
            gn_light_sun(lamp, 0), gn_light_point(lamp, 0),
            gn_light_spot(lamp, test_point(&random, 1), 25.0 * (double)seed, 0)};
        gn_light light = lights[seed % 3];
        test_probes probes = scatter_on_ground(&random, 500, 4);
        test_solve_hard(&probes, &shape, &light);
        gn_scene *scene = test_scene_build(*state, &shape);
        gn_shadow *shadow =
            create(scene, light, seed % 2 ? "planar:plane=0,0,1,0" : "planar:plane=0,0,-3,0");
        gn_receivers receivers = test_probes_receivers(&probes);
        receivers.normals = seed % 4 < 2 ? receivers.normals : NULL;
        float visibility[500];
        assert_ok(gn_shadow_query(shadow, &receivers, visibility));
        test_check_probes(&probes, visibility, 1e-4);
        check_polygons(shadow, &probes);
        gn_shadow_destroy(shadow);
        gn_scene_destroy(scene);
        test_probes_free(&probes);
        test_shape_free(&shape);
    }
}

static void the_surface_and_a_shadow_have_their_true_areas(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 8);
    test_add_plate(&shape, (gn_vec3){0.5, 0, 3}, 1);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_shadow *shadow = create(scene, gn_light_point((gn_vec3){0, 0, 4}, 0), "planar");
    test_probe unused;
    painter floor = {&(test_probes){&unused}}, whole = floor, cut = floor;
    assert_ok(gn_planar_surface(shadow, 0, &(gn_polygon_sink){paint, &floor}));
    assert_ok(gn_planar_polygons(shadow, 0, NULL, &(gn_polygon_sink){paint, &whole}));
    assert_ok(gn_planar_polygons(shadow, 0, &(gn_bounds){{1, -1, 0}, {9, 1, 0}},
                                 &(gn_polygon_sink){paint, &cut}));
    assert_near(floor.area, 64, 1e-9);
    assert_near(whole.area, 16, 1e-9);
    assert_near(cut.area, 6, 1e-9);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void the_matrix_takes_points_along_their_rays_to_the_plane(void **state)
{
    test_random random = {5};
    for (int i = 0; i < 100; i++) {
        gn_vec3 n = test_point(&random, 2), at = test_point(&random, 5), p = test_point(&random, 5);
        gn_plane plane = {n.x, n.y, n.z, test_uniform(&random, -3, 3)};
        gn_light light = i % 2 ? gn_light_sun(at, 1) : gn_light_point(at, 1);
        double m[4][4], r[4];
        assert_ok(gn_planar_matrix(*state, &light, plane, m));
        for (int row = 0; row < 4; row++)
            r[row] = m[row][0] * p.x + m[row][1] * p.y + m[row][2] * p.z + m[row][3];
        gn_vec3 toward = test_toward_light(&light, p);
        double t = -(gn_vec3_dot(n, p) + plane.d) / gn_vec3_dot(n, toward);
        gn_vec3 miss = gn_vec3_step((gn_vec3){r[0], r[1], r[2]}, gn_vec3_step(p, toward, t), -r[3]);
        assert_near(gn_vec3_length(miss), 0, 1e-8);
        assert_int_equal(r[3] > 0, i % 2 || t < 1);
    }
    double m[4][4];
    gn_light level = gn_light_sun((gn_vec3){1, 0, 0}, 0);
    assert_fails(gn_planar_matrix(*state, &level, (gn_plane){0, 0, 1, 0}, m), GN_ERROR_ARGUMENT,
                 "lies in the plane");
}

static void each_wall_of_a_room_receives_and_nothing_else_does(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){-4, -4, 0}, (gn_vec3){4, 4, 6});
    test_add_icosphere(&shape, (gn_vec3){2, 0, 3}, 0.5, 1);
    test_add_icosphere(&shape, (gn_vec3){0, 0, 2}, 0.5, 1);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_light lamp = gn_light_point((gn_vec3){0, 0, 3}, 0);
    gn_shadow *shadow = create(scene, lamp, "planar");
    gn_plane planes[GN_MAX_PLANES];
    size_t count;
    assert_ok(gn_planar_planes(shadow, planes, &count));
    assert_int_equal(count, 6);
    for (size_t i = 0; i < count; i++) /* the lamp's distance: floor and ceiling come first */
        assert_near(planes[i].c * 3 + planes[i].d, i < 2 ? 3 : 4, 1e-6);
    assert_true(visibility_at(shadow, (gn_vec3){4, 0, 3}, NULL) == 0);
    assert_true(visibility_at(shadow, (gn_vec3){-4, 0, 3}, NULL) == 1);
    assert_true(visibility_at(shadow, (gn_vec3){0, 0, 0}, NULL) == 0);
    assert_true(visibility_at(shadow, (gn_vec3){0, 0, 0.01}, NULL) == 1);
    assert_true(visibility_at(shadow, (gn_vec3){0, 0, 0.01}, (float[]){0, 0, -1}) == 0);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void check_floor(const gn_scene *scene, const test_shape *all, const char *spec,
                        size_t floor_triangles, double margin)
{
    test_random random = {2};
    test_shape floor = *all;
    floor.triangle_count = floor_triangles;
    test_probes probes = {0};
    test_probes_scatter(&probes, &floor, &random, 300);
    TEST_EACH_PROBE (probe, &probes) {
        gn_vec3_to_floats(up, probe->normal);
    }
    gn_light sun = gn_light_sun((gn_vec3){0.4, 0.3, 1}, 0);
    test_solve_hard(&probes, all, &sun);
    gn_receivers receivers = test_probes_receivers(&probes);
    float *visibility = test_query(scene, &sun, spec, &receivers);
    test_check_probes(&probes, visibility, margin);
    free(visibility);
    test_probes_free(&probes);
}

static void an_uneven_floor_is_found_or_fitted_to_a_given_plane(void **state)
{
    enum {
        SIDE = 24
    };
    test_random random = {9};
    gn_vec3 grid[SIDE + 1][SIDE + 1];
    for (int y = 0; y <= SIDE; y++)
        for (int x = 0; x <= SIDE; x++)
            grid[y][x] =
                (gn_vec3){x * 0.25 - 3, y * 0.25 - 3, test_uniform(&random, -0.004, 0.004)};
    test_shape shape = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            test_add_triangle(&shape, grid[y][x], grid[y][x + 1], grid[y + 1][x]);
            test_add_triangle(&shape, grid[y + 1][x + 1], grid[y][x + 1], grid[y + 1][x]);
        }
    test_add_icosphere(&shape, (gn_vec3){0.5, 0, 2}, 1.5, 1);
    gn_scene *scene = test_scene_build(*state, &shape);
    check_floor(scene, &shape, "planar", 2 * SIDE * SIDE, 1e-4);
    check_floor(scene, &shape, "planar:plane=0,0,1,0.002", 2 * SIDE * SIDE, 1e-4);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void a_floor_of_instances_is_one_plane(void **state)
{
    test_shape tile = {0}, all = {0};
    test_add_plate(&tile, (gn_vec3){0, 0, 0}, 1);
    gn_mesh mesh = test_shape_mesh(&tile);
    mesh.is_prototype = true;
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    for (int i = 0; i <= 400; i++) {
        int row = i / 20;
        gn_transform place = {
            {{0.3, 0, 0, 0.3 * (i % 20)}, {0, 0.3, 0, 0.3 * row}, {0, 0, 1, 0.7}}};
        if (i == 400)
            place = (gn_transform){{{3, 0, 0, 3}, {0, 2, 0, 3}, {1, 0, 1, 2}}};
        assert_ok(gn_scene_add_instance(scene, 0, &place, NULL));
        test_add_placed(&all, &tile, &place);
    }
    assert_ok(gn_scene_commit(scene));
    check_floor(scene, &all, "planar", 800, 1e-4);
    gn_scene_destroy(scene);
    test_shape_free(&all);
    test_shape_free(&tile);
}

static void a_small_cube_is_no_part_of_a_huge_floor(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 1000);
    test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){0.05, 0.05, 0.05});
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_shadow *shadow = create(scene, gn_light_sun((gn_vec3){-1, 0, 1}, 0), "planar");
    assert_true(visibility_at(shadow, (gn_vec3){0.051, 0.02, 0}, NULL) == 0);
    assert_true(visibility_at(shadow, (gn_vec3){0.0999, 0.02, 0}, NULL) == 0);
    assert_true(visibility_at(shadow, (gn_vec3){0.1001, 0.02, 0}, NULL) == 1);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void a_stage_is_found_on_a_ground_that_dwarfs_it(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 1000);
    test_add_box(&shape, (gn_vec3){-2, -2, 0}, (gn_vec3){2, 2, 0.5});
    test_add_icosphere(&shape, (gn_vec3){0, 0, 2}, 1.4, 2);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_shadow *shadow = create(scene, gn_light_sun(up, 0), "planar");
    gn_plane planes[GN_MAX_PLANES];
    size_t count;
    assert_ok(gn_planar_planes(shadow, planes, &count));
    assert_int_equal(count, 2);
    assert_true(visibility_at(shadow, (gn_vec3){1.3, 0, 0.5}, NULL) == 0);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void rounded_points_and_depth_images_are_still_on_the_plane(void **state)
{
    test_shape shape = ring_scene();
    test_probes view = suite_view(&shape, (gn_vec3){4.1, -4.2, 1.1}, (gn_vec3){2, 0, 0}, 40);
    situation s = {&shape, gn_light_point((gn_vec3){0, 0, 4}, 0), &view, .variant = 2};
    test_solve_hard(&view, &shape, &s.light);
    TEST_EACH_PROBE (probe, &view) {
        bool is_checked = fabs(probe->position.z) < 1e-9 && probe->clearance > 0.03;
        probe->expected = is_checked ? probe->expected : NAN;
    }
    for (int i = 0; i < 4; i++) {
        s.hides_normals = i % 2;
        s.is_depth_image = i < 2;
        s.rounding = i < 2 ? 0 : 0.001;
        suite_check(*state, &s);
    }
    test_probes_free(&view);
    test_shape_free(&shape);
}

static void bad_requests_are_refused(void **state)
{
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 3);
    gn_scene *scene = test_scene_build(*state, &ball);
    gn_light sun = gn_light_sun(up, 0);
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_PLANAR);
    gn_shadow *shadow;
    assert_fails(gn_shadow_create(scene, &sun, &technique, &shadow), GN_ERROR_UNSUPPORTED,
                 "no large flat surface");
    technique.plane.d = 1;
    assert_fails(gn_shadow_create(scene, &sun, &technique, &shadow), GN_ERROR_ARGUMENT,
                 "no normal");
    assert_fails(gn_technique_parse(*state, "planar:plane=0,1,0", &technique), GN_ERROR_ARGUMENT,
                 "four numbers");

    gn_polygon_sink sink = {paint};
    shadow = create(scene, sun, "ray");
    assert_fails(gn_planar_surface(shadow, 0, &sink), GN_ERROR_UNSUPPORTED, "use 'planar'");
    gn_shadow_destroy(shadow);
    shadow = create(scene, sun, "planar:plane=0,0,1,2");
    assert_fails(gn_planar_polygons(shadow, 1, NULL, &sink), GN_ERROR_ARGUMENT, "no plane 1");
    assert_fails(gn_planar_polygons(shadow, 0, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(only_what_is_between_the_plane_and_the_light_casts),
        test_with_context(queries_and_polygons_of_random_soups_match_brute_force),
        test_with_context(the_surface_and_a_shadow_have_their_true_areas),
        test_with_context(the_matrix_takes_points_along_their_rays_to_the_plane),
        test_with_context(each_wall_of_a_room_receives_and_nothing_else_does),
        test_with_context(an_uneven_floor_is_found_or_fitted_to_a_given_plane),
        test_with_context(a_floor_of_instances_is_one_plane),
        test_with_context(a_small_cube_is_no_part_of_a_huge_floor),
        test_with_context(a_stage_is_found_on_a_ground_that_dwarfs_it),
        test_with_context(rounded_points_and_depth_images_are_still_on_the_plane),
        test_with_context(bad_requests_are_refused),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
