/* Discs and spheres against known answers, and clouds against the surfaces that they sample. */
#include "cpu/grids.h"

enum {
    COUNT = 3000
};

static gn_scene *scene_of(gn_context *context, const gn_points *points)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_points(scene, points, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static double mean_visibility(const gn_scene *scene, gn_light light, gn_receivers receivers)
{
    gn_shadow *shadow;
    gn_technique ray = gn_technique_default(GN_TECHNIQUE_RAY);
    float *values = test_array(receivers.width, sizeof *values);
    receivers.height = 1;
    assert_ok(gn_shadow_create(scene, &light, &ray, &shadow));
    assert_ok(gn_shadow_query(shadow, &receivers, values));
    double sum = 0;
    for (size_t i = 0; i < receivers.width; i++)
        sum += values[i];
    gn_shadow_destroy(shadow);
    free(values);
    return sum / (double)receivers.width;
}

static gn_receivers list_of(const gn_vec3 *points, size_t count)
{
    return (gn_receivers){.positions_double = &points->x, .width = count};
}

static void a_tilted_disc_casts_an_ellipse(void **state)
{
    gn_scene *scene = scene_of(*state, &(gn_points){(float[]){0, 0, 0.9f}, .count = 1,
                                                    .normals = (float[]){3, 0, 4}, .radius = 1});
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    for (int i = 0; i < 64; i++)
        for (int outside = 0; outside < 2; outside++) {
            double r = outside ? 1.0001 : 0.9999;
            assert_near(visibility_at(scene, sun, (gn_vec3){0.8 * r * cos(i), r * sin(i), 0}),
                        outside, 0);
        }
    gn_scene_destroy(scene);
}

static void spheres_are_exact_at_any_size(void **state)
{
    test_random random = {3};
    for (int power = -6; power <= 9; power += 3) {
        double radius = pow(10, power);
        gn_vec3 centre = test_point(&random, 3 * radius);
        gn_scene *scene = scene_of(*state, &(gn_points){.positions_double = &centre.x,
                                                        .count = 1,
                                                        .radius = (float)radius,
                                                        .are_spheres = true,
                                                        .are_separate = true});
        for (int i = 0; i < 20; i++) {
            gn_vec3 toward = test_direction(&random), u, v;
            gn_vec3_basis(toward, &u, &v);
            gn_light sun = gn_light_sun(toward, 0);
            gn_vec3 behind = gn_vec3_step(centre, toward, -3 * radius);
            assert_near(visibility_at(scene, sun, gn_vec3_step(behind, u, 0.9999 * radius)), 0, 0);
            assert_near(visibility_at(scene, sun, gn_vec3_step(behind, u, 1.0001 * radius)), 1, 0);
            assert_near(visibility_at(scene, sun, centre), 0, 0);
            assert_near(visibility_at(scene, gn_light_point(centre, 0), behind), 0, 0);

            /* Its own surface is lit up to the terminator, even with no normals. */
            gn_vec3 normal = test_direction(&random);
            assert_near(visibility_at(scene, sun, gn_vec3_step(centre, normal, radius)),
                        gn_vec3_dot(normal, toward) > 0, 0);
            gn_hit hit = trace_one(scene, gn_vec3_step(behind, u, 0.6 * radius), toward);
            assert_near(hit.distance / radius, 2.2, 1e-5);
            assert_near(gn_vec3_dot(gn_vec3_from_floats(hit.normal), u), 0.6, 1e-5);
        }
        gn_scene_destroy(scene);
    }
}

static void a_grid_gets_the_radius_of_its_cells(void **state)
{
    gn_vec3 points[2 * 400];
    for (int i = 0; i < 2 * 400; i++) /* each point twice, as where scans overlap */
        points[i] = (gn_vec3){2 * (i % 20), 2 * floor(i % 400 / 20.0), 7};
    float radii[2 * 400], normals[2 * 400][3];
    assert_ok(gn_points_fit(*state, &(gn_points){.positions_double = &points->x, .count = 800},
                            radii, normals[0]));
    for (int i = 0; i < 2 * 400; i++) {
        assert_true(radii[i] > sqrt(2) && radii[i] < 3.1);
        assert_near(fabsf(normals[i][2]), 1, 1e-6);
    }
    assert_near(radii[210], 1.25 * sqrt(2), 1e-3);
}

/* Random points on a ball, or on a cube, with a lamp inside. */
static void clouds_close_their_surfaces(void **state)
{
    test_random random = {5};
    gn_vec3 *points = test_array(COUNT, sizeof *points),
            *around = test_array(COUNT, sizeof *around);
    for (int variant = 0; variant < 4; variant++) {
        for (int i = 0; i < COUNT; i++) {
            gn_vec3 p = test_direction(&random);
            double size = variant & 1 ? fabs(gn_vec3_get(p, gn_vec3_major_axis(p))) : 1;
            points[i] = gn_vec3_scale(p, 1 / size);
            around[i] = gn_vec3_scale(test_direction(&random), 3);
        }
        gn_scene *scene = scene_of(*state, &(gn_points){.positions_double = &points->x,
                                                        .count = COUNT,
                                                        .are_spheres = variant & 2});
        gn_light lamp = gn_light_point((gn_vec3){0.1, 0, 0.2}, 0);
        assert_near(mean_visibility(scene, lamp, list_of(around, COUNT)), 0, 0.002);
        gn_scene_destroy(scene);
    }
    free(around);
    free(points);
}

/* Uneven, noisy ground at map coordinates, under a sun 25 degrees high. */
static void a_cloud_does_not_shade_itself(void **state)
{
    test_random random = {9};
    gn_vec3 *points = test_array(COUNT, sizeof *points);
    gn_ray *rays = test_array(COUNT, sizeof *rays);
    gn_hit *hits = test_array(COUNT, sizeof *hits);
    for (int i = 0; i < COUNT; i++) {
        gn_vec3 p = test_point(&random, 25);
        points[i] = (gn_vec3){636000 + p.x, 849000 + p.y, 400 + p.z / 1000};
        rays[i] = (gn_ray){{636000 + 0.9 * p.z, 849000 + 0.9 * p.x, 500}, {0, 0, -1}};
    }
    gn_light sun = gn_light_sun((gn_vec3){0.8, 0.6, 0.466}, 0);
    for (int variant = 0; variant < 3; variant++) {
        gn_scene *scene = scene_of(*state, &(gn_points){.positions_double = &points->x,
                                                        .count = COUNT,
                                                        .radius = variant == 1 ? 3 : 0,
                                                        .are_spheres = variant == 2});
        assert_near(mean_visibility(scene, sun, list_of(points, COUNT)), 1, 0.002);
        assert_ok(gn_scene_trace(scene, rays, COUNT, hits));
        gn_receivers on_top = {
            .positions_double = hits->position, .position_stride = sizeof *hits, .width = COUNT};
        assert_near(mean_visibility(scene, sun, on_top), 1, 0.002);
        assert_near(visibility_at(scene, sun, (gn_vec3){636000, 849000, 394}), 0, 0);
        gn_scene_destroy(scene);
    }
    free(hits);
    free(rays);
    free(points);
}

static void lines_piles_and_strays_get_sound_splats(void **state)
{
    gn_vec3 *points = test_array(COUNT, sizeof *points);
    for (int i = 0; i < 100; i++)
        points[i] = (gn_vec3){i + 1, 0, 0};
    points[100] = (gn_vec3){0, 1e6, 0};
    float radii[COUNT], normals[COUNT][3];
    assert_ok(gn_points_fit(*state, &(gn_points){.positions_double = &points->x, .count = COUNT},
                            radii, normals[0]));
    for (int i = 0; i < COUNT; i++) {
        assert_true(radii[i] >= (i <= 100 ? 0.5 : 0) && radii[i] <= 4);
        assert_near(gn_vec3_length(gn_vec3_from_floats(normals[i])), 1, 1e-6);
    }
    free(points);
}

static const float pair[] = {0, 0, 1, 1, 0, 1};

static void bad_points_are_refused(void **state)
{
    gn_scene *scene = scene_of(*state, &(gn_points){0});
    assert_fails(gn_scene_add_points(scene, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    gn_points points = {pair, .count = 1};
    assert_fails(gn_scene_add_points(scene, &points, NULL), GN_ERROR_ARGUMENT,
                 "give them a radius");
    points.radius = -1;
    assert_fails(gn_scene_add_points(scene, &points, NULL), GN_ERROR_ARGUMENT, "radius of -1");
    points = (gn_points){pair, .count = 1, .normals = (float[]){0, NAN, 0}};
    assert_fails(gn_scene_add_points(scene, &points, NULL), GN_ERROR_ARGUMENT, "normal of point 0");
    points.count = SIZE_MAX;
    assert_fails(gn_scene_add_points(scene, &points, NULL), GN_ERROR_LIMIT, "limit");
    gn_scene_destroy(scene);
}

static gn_status add_then_commit(gn_scene *scene, int step)
{
    gn_points points = {pair, .count = 2, .normals = (float[]){0, 0, 1, 0, 0, 1}};
    return step ? gn_scene_commit(scene) : gn_scene_add_points(scene, &points, NULL);
}

static void check_shadow(const gn_scene *scene)
{
    assert_near(visibility_at(scene, gn_light_sun((gn_vec3){0, 0, 1}, 0), (gn_vec3){0.5, 0, 0}), 0,
                0);
}

static void allocations_may_fail(void **state)
{
    (void)state;
    check_allocation_failures(add_then_commit, 2, check_shadow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_tilted_disc_casts_an_ellipse),
        test_with_context(spheres_are_exact_at_any_size),
        test_with_context(a_grid_gets_the_radius_of_its_cells),
        test_with_context(clouds_close_their_surfaces),
        test_with_context(a_cloud_does_not_shade_itself),
        test_with_context(lines_piles_and_strays_get_sound_splats),
        test_with_context(bad_points_are_refused),
        cmocka_unit_test(allocations_may_fail),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
