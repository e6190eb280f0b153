/* Triangles far finer than the gaps between rays, which then leave the beam. The meshes are balls,
 * so that the answers are known. */
#include "support/oracle.h"

enum {
    BALLS = 400,
    WIDTH = 64,
    HEIGHT = 48
};

/* The faces of a ball of radius 1 are all further than this from its centre. */
#define INNER_RADIUS 0.99

static gn_scene *scene_of_balls(gn_context *context, const gn_vec3 *centres, size_t count)
{
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 3);
    gn_mesh mesh = test_shape_mesh(&ball);
    mesh.is_prototype = true;
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    test_random random = {1};
    for (size_t i = 0; i < count; i++) {
        gn_transform placement = test_placement(&random, 1, centres[i]);
        assert_ok(gn_scene_add_instance(scene, 0, &placement, NULL));
    }
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&ball);
    return scene;
}

static gn_scene *scatter_balls(gn_context *context, gn_vec3 centres[BALLS])
{
    test_random random = {2};
    for (size_t i = 0; i < BALLS; i++)
        centres[i] = test_point(&random, 15);
    return scene_of_balls(context, centres, BALLS);
}

/* The parameter at which a ray from outside them enters the first ball; or infinity. */
static double first_entry(const gn_vec3 centres[BALLS], double radius, gn_ray ray)
{
    double first = INFINITY, square = gn_vec3_dot(ray.direction, ray.direction);
    for (size_t i = 0; i < BALLS; i++) {
        gn_vec3 offset = gn_vec3_sub(centres[i], ray.origin);
        double along = gn_vec3_dot(offset, ray.direction) / square;
        gn_vec3 aside = gn_vec3_step(offset, ray.direction, -along);
        double cover = radius * radius - gn_vec3_dot(aside, aside);
        if (along > 0 && cover > 0)
            first = fmin(first, along - sqrt(cover / square));
    }
    return first;
}

static void a_view_finds_the_nearest_of_many_small_balls(void **state)
{
    gn_vec3 centres[BALLS];
    gn_scene *scene = scatter_balls(*state, centres);
    gn_view view = {{{40, -50, 30}, .up = {0, 0, 1}, .fov = 40}, WIDTH, HEIGHT, .window = {0}};
    gn_hit *hits = test_array(WIDTH * HEIGHT, sizeof *hits);
    assert_ok(gn_scene_view(scene, &view, hits));
    size_t seen = 0;
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) {
            gn_ray ray =
                test_camera_ray(&view.camera, WIDTH, HEIGHT, (double)x + 0.5, (double)y + 0.5);
            double depth = hits[y * WIDTH + x].distance;
            assert_true(depth >= first_entry(centres, 1.001, ray));
            assert_true(depth <= first_entry(centres, INNER_RADIUS, ray));
            seen += isfinite(depth);
        }
    assert_true(seen > WIDTH * HEIGHT / 8);
    free(hits);
    gn_scene_destroy(scene);
}

static void many_small_balls_cast_hard_shadows(void **state)
{
    gn_vec3 centres[BALLS];
    gn_scene *scene = scatter_balls(*state, centres);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.3, -0.4, 1}, 0),
                               gn_light_sun((gn_vec3){-1, 0.2, 0.6}, 0),
                               gn_light_point((gn_vec3){5, 10, 60}, 0)};
    test_random random = {3};
    test_probes probes = {0};
    for (int i = 0; i < 1000; i++) {
        gn_vec3 p = test_point(&random, 30);
        test_probes_add(&probes, (gn_vec3){p.x, p.y, -17}, (gn_vec3){0, 0, 1});
    }
    for (const gn_light *light = lights; light < lights + GN_COUNT(lights); light++) {
        gn_receivers receivers = test_probes_receivers(&probes);
        float *visibility = test_query(scene, light, "ray", &receivers);
        size_t dark = 0;
        TEST_EACH_PROBE (probe, &probes) {
            gn_ray ray = {probe->position, test_toward_light(light, probe->position)};
            float value = visibility[probe - probes.items];
            assert_true(value >= (float)!isfinite(first_entry(centres, 1.001, ray)));
            assert_true(value <= (float)!isfinite(first_entry(centres, INNER_RADIUS, ray)));
            dark += value == 0;
        }
        assert_true(dark > 50);
        free(visibility);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

/* The ball lies wholly in front of the sun, and hides its own solid angle. */
static void a_wide_sun_is_dimmed_by_a_ball_whoever_shares_the_tile(void **state)
{
    gn_scene *scene = scene_of_balls(*state, &(gn_vec3){0, 0, 3}, 1);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 70);
    test_random random = {4};
    test_probes probes = {0};
    for (int i = 0; i < 256; i++)
        test_probes_add(&probes, test_point(&random, 0.3), (gn_vec3){0, 0, 0});
    gn_receivers all = test_probes_receivers(&probes);
    float *together = test_query(scene, &sun, "ray:samples=64", &all);
    double bias = 0;
    for (size_t i = 0; i < probes.width; i++) {
        double sine = 1 / gn_vec3_length(gn_vec3_sub((gn_vec3){0, 0, 3}, probes.items[i].position));
        double expected = 1 - (1 - sqrt(1 - sine * sine)) / (1 - cos(gn_radians(35)));
        assert_near(together[i], expected, 0.06);
        bias += (together[i] - expected) / (double)probes.width;

        gn_receivers one = test_probes_receivers(&(test_probes){&probes.items[i], 1, .height = 1});
        one.window = (gn_window){.x = i, .whole_width = probes.width};
        float *alone = test_query(scene, &sun, "ray:samples=64", &one);
        assert_near(*alone, together[i], 0);
        free(alone);
    }
    assert_near(bias, 0, 0.005);
    free(together);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_view_finds_the_nearest_of_many_small_balls),
        test_with_context(many_small_balls_cast_hard_shadows),
        test_with_context(a_wide_sun_is_dimmed_by_a_ball_whoever_shares_the_tile),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
