/* The shaded and catcher passes against their formulas, on every vector tier. */
#include "jobs/studio.h"

#define GREY 0.8 /* a mesh without a material */

static int open_studio(void **state)
{
    *state = test_array(1, sizeof(studio));
    *(studio *)*state = studio_open(NULL);
    return 0;
}

static int close_studio(void **state)
{
    studio_close(*state);
    free(*state);
    return 0;
}

#define studio_test(test) cmocka_unit_test_setup_teardown(test, open_studio, close_studio)

/* Any rotation and move, at a scale from 0.001 to 1000. */
static gn_transform random_placement(test_random *random)
{
    double scale = pow(10, test_uniform(random, -3, 3));
    return test_placement(random, scale, test_point(random, 1000 * scale));
}

static void lights_add_up(void **state)
{
    studio *set = *state;
    studio_add_floor(set, 100);
    gn_light sun = gn_light_sun((gn_vec3){3, 0, 4}, 0),
             lamp = gn_light_point((gn_vec3){1, 1, 2}, 0);
    gn_light panel = gn_light_rect((gn_vec3){0, 0, 3}, (gn_vec3){0.1, 0, 0}, (gn_vec3){0, 0.1, 0});
    sun.color = (gn_vec3){1, 0.5, 0};
    lamp.intensity = 7;
    studio_add_light(set, sun);
    studio_add_light(set, lamp);
    studio_add_light(set, panel);
    set->options.exposure = 2;
    set->options.ambient = (gn_vec3){0.1, 0.2, 0.3};
    studio_render(set);
    for (int step = 0; step < 70; step++) {
        double x = -3.45 + 0.1 * step, y = 0.55;
        double to_lamp = pow(x - 1, 2) + pow(y - 1, 2) + 4, to_panel = x * x + y * y + 9;
        double white = 7 * 2 / pow(to_lamp, 1.5) + 9 / (to_panel * to_panel);
        const float *pixel = studio_plan_pixel(set, x, y);
        assert_near(pixel[0], GREY * (0.1 + 2 * (white + 0.8)), 1e-5);
        assert_near(pixel[1], GREY * (0.2 + 2 * (white + 0.4)), 1e-5);
        assert_near(pixel[2], GREY * (0.3 + 2 * white), 1e-5);
    }
}

static void a_spot_fades_between_its_cones(void **state)
{
    studio *set = *state;
    studio_add_floor(set, 100);
    gn_light spot = gn_light_spot((gn_vec3){0.05, 0.05, 2}, (gn_vec3){0.05, 0.05, 0}, 90, 0);
    spot.inner = 40;
    studio_add_light(set, spot);
    set->options.ambient = (gn_vec3){0, 0, 0};
    studio_render(set);
    for (int step = 0; step < 30; step++) {
        double cosine = 2 / hypot(0.1 * step, 2);
        double ramp = (cosine - sqrt(0.5)) / (cos(gn_radians(20)) - sqrt(0.5));
        double expected = GREY * pow(cosine, 3) / 4 * pow(fmin(fmax(ramp, 0), 1), 2);
        assert_near(studio_plan_pixel(set, 0.05 + 0.1 * step, 0.05)[0], expected, 1e-6);
    }
}

/* The camera sees only faces turned away, cast shadow, and the creases between them. */
static void shadow_is_one_ambient_colour(void **state)
{
    studio *set = *state;
    test_random random = {11};
    for (int round = 0; round < 6; round++) {
        gn_transform placement = gn_transform_identity();
        if (round)
            placement = random_placement(&random);
        test_shape shape = {0};
        test_add_plate(&shape, (gn_vec3){0, 0, 0}, 20);
        test_add_box(&shape, (gn_vec3){-1, -3, 0}, (gn_vec3){0, 3, 3});
        test_add_box(&shape, (gn_vec3){-0.5, -0.4, 0}, (gn_vec3){0.6, 0.4, 0.7});
        set->model->instance_count = set->model->light_count = 0;
        studio_add(set, &shape, NULL, &placement);
        studio_add_light(set,
                         test_place_light(gn_light_sun((gn_vec3){-1, 0.1, 0.7}, 0.53), &placement));

        gn_camera camera = gn_camera_look_at((gn_vec3){2.5, -1, 1.8}, (gn_vec3){0.2, 0, 0.4});
        camera.up = (gn_vec3){0, 0, 1};
        camera.fov = 35;
        set->options.camera = test_place_camera(camera, &placement);
        set->options.pixel_samples = 5;
        studio_render(set);
        const float *first = set->pixels;
        assert_near(first[2], GREY * set->options.ambient.z, 1e-7);
        for (size_t i = 0; i < set->options.width * set->options.height; i++)
            assert_memory_equal(first + 3 * i, first, sizeof(float[3]));
    }
}

/* Without the lift, facets that have turned away are black where the sphere would have up to 0.3.
 */
static void a_coarse_sphere_has_a_smooth_terminator(void **state)
{
    studio *set = *state;
    test_random random = {5};
    const gn_vec3 centre = {0, 0, 0};
    set->options.width = set->options.height = 120;
    set->options.ambient = set->options.background = (gn_vec3){0, 0, 0};
    for (int round = 0; round < 8; round++) {
        gn_transform placement = random_placement(&random);
        gn_vec3 toward = test_direction(&random), eye, up;
        gn_vec3_basis(toward, &eye, &up);
        test_shape shape = {0};
        test_add_icosphere(&shape, centre, 1, 1);
        set->model->instance_count = set->model->light_count = 0;
        studio_add(set, &shape, &centre, &placement);
        studio_add_light(set, test_place_light(gn_light_sun(toward, 0), &placement));

        gn_camera camera = gn_camera_look_at(gn_vec3_scale(eye, 5), centre);
        camera.up = toward;
        camera.ortho = 2.4;
        set->options.camera = test_place_camera(camera, &placement);
        studio_render(set);
        for (size_t y = 0; y < 120; y++)
            for (size_t x = 0; x < 120; x++) {
                double right = ((double)x - 59.5) / 50, above = (59.5 - (double)y) / 50;
                if (hypot(right, above) > 0.9)
                    continue;
                assert_near(studio_pixel(set, x, y)[0], GREY * fmax(above, 0), 0.06);
                if (above < 0.5) /* on a true sphere, each row is 0.016 darker than the last */
                    assert_near(studio_pixel(set, x, y)[0], studio_pixel(set, x, y + 1)[0], 0.03);
            }
    }
}

static void catcher_alpha_is_the_share_of_light_hidden(void **state)
{
    studio *set = *state;
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 2}, 1, 3);
    studio_add(set, &ball, NULL, NULL);
    studio_add_floor(set, 7);
    /* The shadows are centred on (-0.5, -2) and (0.5, -2). */
    gn_light left = gn_light_sun((gn_vec3){0.25, 1, 1}, 0);
    gn_light right = gn_light_sun((gn_vec3){-0.25, 1, 1}, 0);
    studio_add_light(set, left);
    studio_add_light(set, right);
    set->options.pass = GN_PASS_CATCHER;
    set->options.pixel_samples = 5;
    studio_render(set);
    assert_near(*studio_plan_pixel(set, 3, -2), 0, 0);
    assert_near(*studio_plan_pixel(set, 1.1, -2.2), 0.5, 1e-6);
    assert_near(*studio_plan_pixel(set, -1.1, -2.2), 0.5, 1e-6);
    assert_near(*studio_plan_pixel(set, 0, -2), 1, 0);
    assert_near(*studio_plan_pixel(set, 3.9, 3.9), 0, 0); /* the background */

    /* Straight overhead, a sun gives 1 where the others give 1 / |(0.25, 1, 1)|. */
    studio_add_light(set, gn_light_sun((gn_vec3){0, 0, 1}, 0));
    studio_render(set);
    double slanted = 1 / sqrt(2.0625);
    assert_near(*studio_plan_pixel(set, 1.1, -2.2), slanted / (1 + 2 * slanted), 1e-6);
}

/* The top of a slab, and the shadow of another, each cover part of a column of pixels. */
static void edges_get_their_coverage(void **state)
{
    studio *set = *state;
    studio_add_floor(set, 100);
    studio_add_light(set, gn_light_sun((gn_vec3){0, 1, 1}, 0));
    set->options.ambient = (gn_vec3){0, 0, 0};
    const double lit = GREY * sqrt(0.5);
    for (uint32_t samples = 2; samples <= 9; samples++) {
        set->model->instance_count = 1;
        double covered = (samples - 1.0) / samples, edge = 1 + 0.1 * covered;
        studio_add_box(set, (gn_vec3){-9, 0, 2}, (gn_vec3){edge, 9, 2.01});
        set->options.pixel_samples = samples;
        studio_render(set);
        assert_near(studio_plan_pixel(set, 1.05, -1)[0], lit * (1 - covered), 1e-6);
        assert_near(studio_plan_pixel(set, 0.95, -1)[0], 0, 0);
        assert_near(studio_plan_pixel(set, 1.15, -1)[0], lit, 1e-6);
    }
}

/* It lies between the pixels' centres, which therefore show no contrast. */
static void a_wire_thinner_than_a_pixel_shows(void **state)
{
    studio *set = *state;
    studio_add_box(set, (gn_vec3){0.0125, -9, 0}, (gn_vec3){0.025, 9, 0.01});
    studio_add_light(set, gn_light_sun((gn_vec3){0, 0, 1}, 0));
    set->options.ambient = set->options.background = (gn_vec3){0, 0, 0};
    set->options.pixel_samples = 8;
    studio_render(set);
    assert_near(studio_plan_pixel(set, 0.05, 1)[0], GREY / 8, 1e-6);
}

/* An 8 x 8 floor with the texture repeated, in white ambient light alone. */
static void render_texture(studio *set, gn_texture texture, gn_material material, float repeats)
{
    float positions[] = {-4, 4, 0, 4, 4, 0, -4, -4, 0, 4, -4, 0};
    float uvs[] = {0, 0, repeats, 0, 0, repeats, repeats, repeats};
    gn_model_mesh mesh = {.positions = positions,
                          .uvs = uvs,
                          .vertex_count = 4,
                          .indices = (uint32_t[]){0, 1, 2, 1, 3, 2},
                          .triangle_count = 2};
    uint32_t id;
    set->model->instance_count = set->model->light_count = 0;
    assert_ok(gn_model_add_texture(set->model, &texture, &material.texture));
    assert_ok(gn_model_add_material(set->model, &material, &mesh.material));
    assert_ok(gn_model_add_mesh(set->model, &mesh, &id));
    assert_ok(gn_model_add_instance(set->model, id, NULL));
    studio_add_light(set, gn_light_sun((gn_vec3){0, 0, -1}, 0));
    set->options.ambient = (gn_vec3){1, 1, 1};
    studio_render(set);
}

static void textures_are_filtered_in_linear_light(void **state)
{
    studio *set = *state;
    uint8_t texels[] = {255, 0, 128, 255, 0, 0, 128, 255, 0, 255, 128, 255, 255, 255, 128, 255};
    gn_texture checker = {texels, 2, 2};
    gn_material material = {.color = {1, 0.5f, 1, 1}, .nearest = true};
    render_texture(set, checker, material, 1);
    assert_memory_equal(studio_plan_pixel(set, -2, 2), ((float[]){1, 0}), sizeof(float[2]));
    assert_memory_equal(studio_plan_pixel(set, -2, -2), ((float[]){0, 0.5f}), sizeof(float[2]));
    assert_near(studio_plan_pixel(set, 2, 2)[2], 0.21586, 1e-5);

    material.nearest = false;
    material.wrap_u = material.wrap_v = GN_WRAP_CLAMP;
    render_texture(set, checker, material, 1);
    assert_near(studio_plan_pixel(set, -0.95, 3.95)[0], 1 - 1.05 / 4, 1e-5);
    assert_near(studio_plan_pixel(set, -3.95, 3.95)[0], 1, 1e-6);

    material.wrap_u = material.wrap_v = GN_WRAP_MIRROR;
    render_texture(set, checker, material, 2);
    assert_near(studio_plan_pixel(set, 3.5, 3.5)[0], 1, 1e-6);

    material.wrap_u = material.wrap_v = GN_WRAP_REPEAT;
    render_texture(set, checker, material, 333);
    for (size_t i = 0; i < set->options.width * set->options.height; i++)
        assert_near(set->pixels[3 * i], 0.5, 0.004);
}

/* A ring lying level, lit from above, with no normals: the largest step between pixels on its top.
 */
static double largest_step_on_ring(studio *set, uint32_t segments)
{
    test_shape ring = {0};
    test_add_torus(&ring, (gn_vec3){0, 0, 0}, 2, 2, segments);
    set->model->instance_count = 0;
    studio_add(set, &ring, NULL, NULL);
    set->options.camera = studio_plan(2, 0.01, 1.2);
    studio_render(set);
    double largest = 0;
    for (size_t x = 0; x + 1 < set->options.width; x++)
        largest =
            fmax(largest, fabsf(studio_pixel(set, x, 40)[0] - studio_pixel(set, x + 1, 40)[0]));
    return largest;
}

static void meshes_without_normals_are_smooth_unless_faceted(void **state)
{
    studio *set = *state;
    studio_add_light(set, gn_light_sun((gn_vec3){0, 0, 1}, 0));
    assert_true(largest_step_on_ring(set, 24) < 0.025); /* a facet would step by 0.13 */
    assert_true(largest_step_on_ring(set, 6) > 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(lights_add_up),
        studio_test(a_spot_fades_between_its_cones),
        studio_test(shadow_is_one_ambient_colour),
        studio_test(a_coarse_sphere_has_a_smooth_terminator),
        studio_test(catcher_alpha_is_the_share_of_light_hidden),
        studio_test(edges_get_their_coverage),
        studio_test(a_wire_thinner_than_a_pixel_shows),
        studio_test(textures_are_filtered_in_linear_light),
        studio_test(meshes_without_normals_are_smooth_unless_faceted),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
