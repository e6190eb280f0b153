/* Sampled shading, bounces and fog, against closed forms and plain quadrature. */
#include "jobs/studio.h"
#include "support/host.h"

static const gn_vec3 up = {0, 0, 1}, origin = {0, 0, 0};

/* With no light but that of the lights. */
static studio open_dark(const gn_context_options *options, size_t side)
{
    studio set = studio_open(options);
    set.options.width = set.options.height = side;
    set.options.ambient = set.options.background = origin;
    return set;
}

static void add_plate(studio *set, gn_vec3 centre, double side)
{
    test_shape shape = {0};
    test_add_plate(&shape, centre, side);
    studio_add(set, &shape, NULL, NULL);
}

/* Gives the last mesh a material. */
static void paint(studio *set, gn_material material)
{
    material.texture = GN_NONE;
    assert_ok(gn_model_add_material(set->model, &material,
                                    &set->model->meshes[set->model->mesh_count - 1].material));
}

typedef struct arrived {
    float direct[3], indirect[3];
} arrived;

static arrived irradiance_at(const studio *set, const char *spec, gn_irradiance_options options,
                             gn_vec3 point, gn_vec3 normal)
{
    const gn_model *model = set->model;
    gn_scene *scene;
    gn_technique technique;
    gn_lighting *lighting = NULL;
    gn_irradiance *irradiance;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_technique_parse(set->context, spec, &technique));
    if (model->light_count)
        assert_ok(gn_lighting_create(set->context, scene, model->lights, model->light_count,
                                     &technique, &lighting));
    assert_ok(gn_irradiance_create(model, scene, lighting, &options, &irradiance));
    float facing[3];
    gn_vec3_to_floats(normal, facing);
    arrived light;
    assert_ok(gn_irradiance_query(
        irradiance, &(gn_receivers){1, 1, .positions_double = &point.x, .normals = facing},
        light.direct, light.indirect));
    gn_irradiance_destroy(irradiance);
    gn_lighting_destroy(lighting);
    gn_scene_destroy(scene);
    return light;
}

/* The irradiance at the origin, by the midpoint rule over the directions above a unit normal. */
static double integrate_light(const gn_light *light, gn_vec3 normal)
{
    enum {
        STEPS = 400
    };
    gn_vec3 u, v,
        flat = light->kind == GN_LIGHT_RECT ? gn_vec3_cross(light->u, light->v) : light->normal;
    gn_vec3_basis(normal, &u, &v);
    double sine = light->kind == GN_LIGHT_SUN ? sin(gn_radians(light->angle) / 2) : light->radius;
    double area = light->kind == GN_LIGHT_RECT ? gn_vec3_length(flat) : GN_PI * sine * sine;
    int met = 0;
    for (int i = 0; i < STEPS * STEPS; i++) {
        double share = (i + 0.5) / (STEPS * STEPS), angle = i * 2.399963229728653;
        gn_vec3 way =
            gn_vec3_step(gn_vec3_scale(normal, sqrt(1 - share)),
                         gn_vec3_step(gn_vec3_scale(u, cos(angle)), v, sin(angle)), sqrt(share));
        double t = light->kind == GN_LIGHT_POINT
                       ? gn_vec3_dot(light->position, way)
                       : gn_vec3_dot(light->position, flat) / gn_vec3_dot(way, flat);
        gn_vec3 aside = gn_vec3_sub(gn_vec3_scale(way, t), light->position);
        if (light->kind == GN_LIGHT_SUN)
            met += gn_vec3_dot(way, light->toward) > cos(gn_radians(light->angle) / 2);
        else if (light->kind == GN_LIGHT_RECT)
            met += t > 0 &&
                   fabs(gn_vec3_dot(aside, light->u)) < gn_vec3_dot(light->u, light->u) / 2 &&
                   fabs(gn_vec3_dot(aside, light->v)) < gn_vec3_dot(light->v, light->v) / 2;
        else
            met += t > 0 && gn_vec3_length(aside) < light->radius;
    }
    return GN_PI * met / (STEPS * STEPS) / area;
}

static void large_lights_are_integrated(void **state)
{
    (void)state;
    test_random random = {5};
    for (int turn = 0; turn < 12; turn++) {
        gn_vec3 at = test_direction(&random), facing = test_direction(&random), u, v;
        gn_vec3_basis(facing, &u, &v);
        gn_vec3 normal = gn_vec3_normalize(gn_vec3_step(test_direction(&random), at, 0.5));
        const gn_light lights[] = {gn_light_rect(at, u, gn_vec3_scale(v, 1.5)),
                                   gn_light_disc(at, facing, 0.7), gn_light_point(at, 0.8),
                                   gn_light_sun(at, 130)};
        studio set = open_dark(NULL, 1);
        studio_add_light(&set, lights[turn % 4]);
        gn_irradiance_options options = {GN_SHADING_SAMPLED};
        double expected = integrate_light(&lights[turn % 4], normal);
        assert_near(irradiance_at(&set, "ray:samples=1024", options, origin, normal).direct[1],
                    expected, 0.01 * expected + 5e-4);
        studio_close(&set);
    }
}

/* The view factor of a level rectangle that has a corner at height 1 over a level receiver. */
static double corner_factor(double a, double b)
{
    return (a / hypot(1, a) * atan(b / hypot(1, a)) + b / hypot(1, b) * atan(a / hypot(1, b))) /
           (2 * GN_PI);
}

/* A panel from x = 0 to 4, whose near half is hidden: V is 0.5, but far less than half arrives. */
static void each_part_of_a_light_counts_by_what_it_gives(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 9);
    studio_add_floor(&set, 20);
    add_plate(&set, (gn_vec3){-1, 0, 0.5}, 4);
    studio_add_light(&set,
                     gn_light_rect((gn_vec3){2, 0, 1}, (gn_vec3){4, 0, 0}, (gn_vec3){0, 2, 0}));
    set.options.camera = gn_camera_look_at((gn_vec3){0, 0, 0.4}, origin);
    double expected = 0.8 * GN_PI / 8 * 2 * (corner_factor(4, 1) - corner_factor(2, 1));
    for (set.technique = 0; set.technique < GN_TECHNIQUE_KIND_COUNT; set.technique++) {
        if (!(gn_technique_describe(set.technique)->capabilities & GN_CAN_WEIGH_LIGHT))
            continue;
        studio_render(&set);
        assert_near(*studio_pixel(&set, 4, 4), expected, 0.2 * expected);
    }
    gn_irradiance_options options = gn_irradiance_options_default();
    assert_near(0.8 * irradiance_at(&set, "ray:samples=4096", options, origin, up).direct[0],
                expected, 0.01 * expected);
    options.shading = GN_SHADING_CENTRE;
    assert_near(irradiance_at(&set, "ray:samples=4096", options, origin, up).direct[0], 0.5 / 25,
                1e-4);
    studio_close(&set);
}

static studio open_furnace(const gn_context_options *options, size_t side)
{
    studio set = open_dark(options, side);
    studio_add_box(&set, (gn_vec3){-2, -1, -1}, (gn_vec3){2, 1, 3});
    paint(&set, (gn_material){{0.5f, 0.9f, 0, 1}, .emission = {1, 0.1f, 2}});
    set.options.camera = gn_camera_look_at((gn_vec3){0, 0, 1}, (gn_vec3){2, 0.5, 0});
    return set;
}

/* Walls that emit e and scatter a show e (1 + a + a^2 + ...), and a white thing there vanishes. */
static void a_furnace_conserves_energy(void **state)
{
    (void)state;
    studio set = open_furnace(NULL, 8);
    for (set.options.bounces = 1; set.options.bounces < 4; set.options.bounces += 2) {
        studio_render(&set);
        double red = 0, green = 0, terms = set.options.bounces + 2;
        for (size_t pixel = 0; pixel < 64; pixel++) {
            red += set.pixels[3 * pixel] / 64;
            green += set.pixels[3 * pixel + 1] / 64;
            assert_near(set.pixels[3 * pixel + 2], 2, 0);
        }
        assert_near(red, (1 - pow(0.5, terms)) / 0.5, 0.01);
        assert_near(green, 1 - pow(0.9, terms), 0.004);
    }
    studio_close(&set);

    set = open_furnace(NULL, 1);
    studio_add_box(&set, (gn_vec3){-1, -0.5, -0.5}, (gn_vec3){0, 0.5, 0});
    paint(&set, (gn_material){{1, 1, 1, 1}});
    gn_irradiance_options options = {.bounces = GN_MAX_BOUNCES, .paths = 8192};
    arrived light = irradiance_at(&set, "ray", options, (gn_vec3){0, 0, -0.2}, (gn_vec3){1, 0, 0});
    for (int channel = 0; channel < 3; channel++)
        assert_near((light.direct[channel] + light.indirect[channel]) / (channel == 1 ? 1 : 2), 1,
                    0.02);
    studio_close(&set);
}

/* A point that looks down on an endless floor gets the floor's colour times the floor's light. */
static void a_lit_floor_lights_what_is_over_it(void **state)
{
    (void)state;
    const gn_light lights[] = {gn_light_sun((gn_vec3){0, 3, 4}, 20), gn_light_sky(up, 0)};
    studio set = open_dark(NULL, 1);
    studio_add_floor(&set, 2000);
    paint(&set, (gn_material){{0.6f, 0.2f, 0, 1}});
    gn_irradiance_options options = {.bounces = 2, .paths = 4096};
    gn_vec3 point = {0, 0, 2}, down = {0, 0, -1};
    for (int count = 1; count <= 12; count++) {
        studio_add_light(&set, lights[count == 2]);
        double floor = count == 1 ? 0.8 : 0.8 * (count - 1) + 1;
        arrived light = irradiance_at(&set, "ray:samples=1", options, point, down);
        assert_near(light.indirect[0] / floor, 0.6, 0.006);
        assert_near(light.indirect[1] / floor, 0.2, 0.002);
        assert_near(light.direct[0] + light.indirect[2], 0, 0);
    }
    studio_close(&set);
}

static void an_emissive_panel_shines_through_glass(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 1);
    add_plate(&set, (gn_vec3){0, 0, 1}, 2);
    paint(&set, (gn_material){{0, 0, 0, 1}, .emission = {3, 3, 3}});
    add_plate(&set, (gn_vec3){0, 0, 0.5}, 9);
    paint(&set, (gn_material){{0, 0, 0, 1}, .transmittance = {1, 0.5f, 0}});
    gn_irradiance_options options = {.bounces = 1, .paths = 2048};
    arrived light = irradiance_at(&set, "ray", options, origin, up);
    for (int channel = 0; channel < 3; channel++)
        assert_near(light.direct[channel], 12 * corner_factor(1, 1) * (1 - channel / 2.0), 0.01);

    gn_vec3 above = {0, 0, 1.01}, down = {0, 0, -1};
    assert_near(irradiance_at(&set, "ray", options, above, down).direct[0], 3, 0.03);
    add_plate(&set, above, 9); /* now it is mounted on a ceiling */
    assert_near(irradiance_at(&set, "ray", options, above, down).direct[0], 0, 0);
    studio_close(&set);
}

static void no_light_bounces_into_a_sealed_room(void **state)
{
    (void)state;
    test_random random = {20};
    for (int turn = 0; turn < 7; turn++) {
        gn_transform placement =
            test_placement(&random, pow(10, turn - 3), test_point(&random, turn > 2 ? 6.4e6 : 0));
        studio set = open_dark(NULL, 1);
        test_shape room = {0};
        test_add_box(&room, (gn_vec3){-1, -1, 0}, (gn_vec3){1, 1, 1});
        studio_add(&set, &room, NULL, &placement);
        studio_add_light(&set, gn_light_sun(test_direction(&random), 0));
        studio_add_light(&set, gn_light_sky(up, 0));
        arrived light =
            irradiance_at(&set, "ray", (gn_irradiance_options){.bounces = 4, .paths = 512},
                          gn_transform_point(&placement, (gn_vec3){0.99, 0.99, 0}),
                          gn_transform_vector(&placement, up));
        assert_near(light.direct[0] + light.indirect[0], 0, 0);
        studio_close(&set);
    }
}

static double phase(double g, double cosine)
{
    return (1 - g * g) / pow(1 + g * g - 2 * g * cosine, 1.5);
}

/* The plan looks down through 20 units of fog. A roof at z = 30 shades all of it for x < 0. */
static void fog_meets_its_closed_form(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 24);
    studio_add_floor(&set, 20);
    add_plate(&set, (gn_vec3){-10, 0, 30}, 20);
    studio_add_light(&set, gn_light_sun(up, 0));
    set.options.fog = 0.03;
    set.options.anisotropy = -0.3;
    double clear = exp(-0.6);
    for (set.technique = 0; set.technique < GN_TECHNIQUE_KIND_COUNT; set.technique++) {
        if (!(gn_technique_describe(set.technique)->capabilities & GN_CAN_FOG)) {
            assert_fails(studio_try_render(&set), GN_ERROR_UNSUPPORTED,
                         "cannot shade fog; use 'ray'");
            continue;
        }
        studio_render(&set);
        assert_near(*studio_plan_pixel(&set, 2, 1), 0.8 * clear + (1 - clear) * phase(-0.3, -1) / 4,
                    1e-4);
        assert_near(*studio_plan_pixel(&set, -2, 1), 0, 1e-6);
    }
    set.options.anisotropy = 1;
    set.technique = GN_TECHNIQUE_RAY;
    assert_fails(studio_try_render(&set), GN_ERROR_ARGUMENT, "anisotropy");
    studio_close(&set);
}

/* A wall hides the lamp from the part of the ray that is below z = 4. */
static void a_lamp_makes_a_shaft(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 9);
    studio_add_floor(&set, 20);
    studio_add_box(&set, (gn_vec3){1, -5, 0}, (gn_vec3){1.0001, 5, 5});
    studio_add_light(&set, gn_light_point((gn_vec3){2, 0, 6}, 0));
    set.options.camera.ortho = 0.01;
    set.options.fog = 0.05;
    studio_render(&set);
    double expected = 0;
    for (int step = 0; step < 1600; step++) {
        double t = (step + 0.5) / 100, distance = hypot(2, 14 - t);
        expected += 0.05 * exp(-0.05 * (t + distance)) * phase(0.4, (14 - t) / distance) /
                    (4 * distance * distance) / 100;
    }
    assert_near(*studio_pixel(&set, 4, 4), expected, 0.005 * expected);
    studio_close(&set);
}

static void smoke_scatters_forward(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 8);
    gn_smoke smoke = {(float[]){1e-4f},
                      {1, 1, 1},
                      .origin = {-9, -9, 0},
                      .edges = {{18, 0, 0}, {0, 18, 0}, {0, 0, 1}}};
    uint32_t id;
    assert_ok(gn_model_add_smoke(set.model, &smoke, GN_NONE, &id));
    assert_ok(gn_model_add_instance(set.model, id, NULL));
    studio_add_light(&set, gn_light_sun((gn_vec3){3, 0, -4}, 0));
    studio_render(&set);
    double even = *studio_pixel(&set, 4, 4);
    set.options.anisotropy = 0.6;
    studio_render(&set);
    assert_near(*studio_pixel(&set, 4, 4) / even, phase(0.6, 0.8), 0.01);
    studio_close(&set);
}

/* A block, and over it a rail that the pixels' centres miss, so that it can borrow from none. */
static studio render_block_under_sky(size_t side, uint32_t pixel_samples)
{
    const double step = 1.0 / 48; /* a pixel of the finer picture, which is thus exact at edges */
    studio set = open_dark(NULL, side);
    studio_add_floor(&set, 8);
    studio_add_box(&set, (gn_vec3){-50 * step, -46 * step, 0}, (gn_vec3){26 * step, 49 * step, 1});
    studio_add_box(&set, (gn_vec3){28 * step, -3, 2}, (gn_vec3){32 * step, 3, 2.01});
    studio_add_light(&set, gn_light_sky(up, 0));
    set.options.camera = studio_plan(0, 0, 4);
    set.options.pixel_samples = pixel_samples;
    studio_render(&set);
    return set;
}

static void samples_that_borrow_the_sky_match_a_finer_picture(void **state)
{
    (void)state;
    const size_t side = 32, finer = 6;
    studio coarse = render_block_under_sky(side, 32),
           fine = render_block_under_sky(side * finer, 1);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++) {
            double sum = 0;
            for (size_t i = 0; i < finer * finer; i++)
                sum += *studio_pixel(&fine, x * finer + i % finer, y * finer + i / finer);
            assert_near(*studio_pixel(&coarse, x, y), sum / (double)(finer * finer), 0.04);
        }
    studio_close(&coarse);
    studio_close(&fine);
}

/* The floor of a deep street, whose sky view factor has a closed form, seen from within. */
static void a_sky_through_a_gap_makes_no_bands(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 128);
    studio_add_floor(&set, 2000);
    studio_add_box(&set, (gn_vec3){-2, -1000, 0}, (gn_vec3){-1, 1000, 12});
    studio_add_box(&set, (gn_vec3){1, -1000, 0}, (gn_vec3){2, 1000, 12});
    studio_add_light(&set, gn_light_sky(up, 0));
    set.options.camera = studio_plan(0, 0, 1.9);
    studio_render(&set);
    for (size_t x = 2; x < 126; x++) {
        double across = ((double)x - 63.5) * 1.9 / 128;
        double open =
            ((1 - across) / hypot(1 - across, 12) + (1 + across) / hypot(1 + across, 12)) / 2;
        assert_near(*studio_pixel(&set, x, 64) / (0.8 * open), 1, 0.05);
    }
    float *whole = set.pixels;
    set.pixels = NULL;
    set.options.band_rows = 51;
    studio_render(&set);
    assert_memory_equal(whole, set.pixels, sizeof(float[128][128][3]));
    free(whole);
    studio_close(&set);
}

/* A picture this large has its paths end in the cache. */
static void cached_bounces_conserve_energy(void **state)
{
    (void)state;
    studio set = open_furnace(NULL, 92);
    set.options.bounces = 2;
    set.options.paths = 16;
    studio_render(&set);
    double red = 0;
    for (size_t pixel = 0; pixel < 92 * 92; pixel++)
        red += set.pixels[3 * pixel] / (92 * 92);
    assert_near(red, 1 + 0.5 + 0.25 + 0.125, 0.005);
    studio_close(&set);
}

/* A view from within looks down on two sealed rooms at once. One floor runs on under their wall. */
static void cached_light_crosses_no_wall(void **state)
{
    (void)state;
    studio set = open_dark(NULL, 92);
    studio_add_box(&set, (gn_vec3){-1, -1, 0}, (gn_vec3){1, 1, 2});
    test_shape wall = {0};
    test_add_quad(&wall, (gn_vec3){0, 0, 1}, (gn_vec3){0, 3, 0}, (gn_vec3){0, 0, 3});
    studio_add(&set, &wall, NULL, NULL);
    studio_add_light(&set, gn_light_point((gn_vec3){0.3, 0, 1.5}, 0));
    set.options.camera = studio_plan(0, 0, 1.9);
    set.options.camera.eye.z = 1.9;
    set.options.bounces = 2;
    set.options.paths = 32;
    studio_render(&set);
    assert_true(*studio_pixel(&set, 70, 46) > 0.1);
    for (size_t y = 0; y < 92; y++)
        for (size_t x = 0; x < 38; x++)
            assert_near(*studio_pixel(&set, x, y), 0, 0);
    studio_close(&set);
}

static studio open_everything(const gn_context_options *options, size_t side)
{
    studio set = open_furnace(options, side);
    studio_add_box(&set, (gn_vec3){1, 0, 0}, (gn_vec3){1.05, 0.3, 2});
    studio_add_light(&set, gn_light_disc((gn_vec3){0, 0, 2}, up, 0.5));
    studio_add_light(&set, gn_light_sky(up, 0.5));
    set.options.bounces = set.options.paths = set.options.pixel_samples = 2;
    set.options.fog = 0.1;
    return set;
}

static void pictures_are_the_same_on_any_threads_and_bands(void **state)
{
    (void)state;
    gn_context_options options = gn_context_options_default();
    options.threads = 1;
    studio first = open_everything(&options, 20);
    options.threads = 3;
    studio second = open_everything(&options, 20);
    second.options.band_rows = 3;
    studio_render(&first);
    studio_render(&second);
    assert_memory_equal(first.pixels, second.pixels, sizeof(float[20][20][3]));
    studio_close(&first);
    studio_close(&second);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context_options options = gn_context_options_default();
    options.threads = 1;
    options.allocator = test_heap_allocator(&heap);
    studio set = open_everything(&options, 2);
    gn_status status = GN_ERROR_MEMORY;
    for (size_t turn = 1; status == GN_ERROR_MEMORY; turn++) {
        heap.refused_request = heap.requests + turn;
        status = studio_try_render(&set);
    }
    assert_ok(status);
    assert_true(heap.requests < heap.refused_request);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_lights_are_integrated),
        cmocka_unit_test(each_part_of_a_light_counts_by_what_it_gives),
        cmocka_unit_test(a_furnace_conserves_energy),
        cmocka_unit_test(a_lit_floor_lights_what_is_over_it),
        cmocka_unit_test(an_emissive_panel_shines_through_glass),
        cmocka_unit_test(no_light_bounces_into_a_sealed_room),
        cmocka_unit_test(fog_meets_its_closed_form),
        cmocka_unit_test(a_lamp_makes_a_shaft),
        cmocka_unit_test(smoke_scatters_forward),
        cmocka_unit_test(samples_that_borrow_the_sky_match_a_finer_picture),
        cmocka_unit_test(a_sky_through_a_gap_makes_no_bands),
        cmocka_unit_test(cached_bounces_conserve_energy),
        cmocka_unit_test(cached_light_crosses_no_wall),
        cmocka_unit_test(pictures_are_the_same_on_any_threads_and_bands),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
