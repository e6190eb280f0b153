/* The data passes, several lights as one V, and what no picture may depend on. */
#include "base/watch.h"
#include "jobs/lighting.h"
#include "jobs/studio.h"
#include "support/host.h"

#include <stdlib.h>

static void add_still_life(studio *set)
{
    test_shape shape = test_still_life();
    studio_add(set, &shape, NULL, NULL);
    gn_light sun = gn_light_sun((gn_vec3){1, 0.4, 0.8}, 4);
    gn_light lamp = gn_light_point((gn_vec3){-2, -1, 5}, 0.3);
    assert_ok(gn_model_add_light(set->model, &sun));
    assert_ok(gn_model_add_light(set->model, &lamp));
    set->options.camera = test_still_life_camera();
    set->options.width = 61;
    set->options.height = 43;
    set->options.pixel_samples = 4;
}

static void data_passes_describe_each_pixels_centre(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 7);
    studio_add_box(&set, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    set.options.pixel_samples = 5;

    set.options.pass = GN_PASS_DEPTH;
    studio_render(&set);
    assert_near(*studio_plan_pixel(&set, 0.5, 0.5), 19, 1e-5);
    assert_true(*studio_pixel(&set, 0, 0) == INFINITY);

    set.options.pass = GN_PASS_POSITION;
    studio_render(&set);
    for (int axis = 0; axis < 3; axis++)
        assert_near(studio_pixel(&set, 42, 31)[axis], ((double[]){0.25, 0.85, 1})[axis], 1e-5);
    assert_true(isnan(studio_pixel(&set, 0, 0)[0]));

    set.options.pass = GN_PASS_NORMAL;
    studio_render(&set);
    assert_near(studio_plan_pixel(&set, -2, 1)[2], 1, 1e-6);
    assert_memory_equal(studio_pixel(&set, 0, 0), (float[3]){0}, sizeof(float[3]));

    set.options.pass = GN_PASS_SHADOW;
    assert_fails(studio_try_render(&set), GN_ERROR_ARGUMENT, "lights");
    gn_light sun = gn_light_sun((gn_vec3){-sqrt(3), 0, 1}, 0);
    assert_ok(gn_model_add_light(set.model, &sun));
    studio_render(&set);
    for (int step = 0; step < 80; step++) {
        double x = -3.95 + 0.1 * step;
        assert_near(*studio_plan_pixel(&set, x, 0.55), x < 1 || x > 1 + sqrt(3), 0);
    }
    studio_close(&set);
}

static void several_lights_are_weighted_by_brightness(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_box(&set, (gn_vec3){-1, -1, 1}, (gn_vec3){1, 1, 1.1});
    gn_scene *scene;
    assert_ok(gn_model_build_scene(set.model, &scene));
    gn_light lights[] = {gn_light_sun((gn_vec3){0, 0, 1}, 0),
                         gn_light_point((gn_vec3){4, 0, 0}, 0)};
    lights[1].intensity = 48; /* 3 at the origin */
    gn_lighting *lighting;
    assert_ok(gn_lighting_create(set.context, scene, lights, 2, NULL, &lighting));

    const float positions[][4] = {{0, 0, -7}, {9, 0, -7}, {NAN, 0, 0}, {0, 0, -5.95f}};
    gn_receivers points = {.width = 4,
                           .height = 1,
                           .positions = positions[0],
                           .position_stride = sizeof *positions,
                           .origin = {0, 0, 7}};
    assert_ok(gn_lighting_focus_on_points(lighting, &points, NULL));
    float grey[4], color[4][3];
    assert_ok(gn_lighting_query(lighting, &points, 1, grey));
    assert_ok(gn_lighting_query(lighting, &points, 3, color[0]));
    assert_memory_equal(grey, ((float[]){0.75f, 1, 1, 0}), sizeof grey);
    for (size_t i = 0; i < 12; i++)
        assert_near(color[i / 3][i % 3], grey[i / 3], 0);
    assert_non_null(gn_lighting_shadow(lighting, 1));
    assert_null(gn_lighting_shadow(lighting, 2));
    gn_lighting_destroy(lighting);
    gn_scene_destroy(scene);
    studio_close(&set);
}

static void bands_and_threads_change_nothing(void **state)
{
    (void)state;
    studio whole = studio_open(&(gn_context_options){.threads = 1});
    studio banded = studio_open(&(gn_context_options){.threads = 3});
    add_still_life(&whole);
    add_still_life(&banded);
    for (gn_pass pass = 0; pass < GN_PASS_COUNT; pass++) {
        whole.options.pass = banded.options.pass = pass;
        studio_render(&whole);
        for (size_t rows = 1; rows < 20; rows += 16) {
            banded.options.band_rows = rows;
            studio_render(&banded);
            assert_int_equal(banded.largest_band, rows);
            assert_memory_equal(whole.pixels, banded.pixels, sizeof(float[43][61][3]));
        }
    }
    studio_close(&whole);
    studio_close(&banded);
}

/* With glass, fog and a sky, whose samples all take further ways through the lights. */
static void lights_in_groups_give_the_same_pixels(void **state)
{
    (void)state;
    static const struct {
        gn_pass pass;
        uint32_t pixel_samples;
    } cases[] = {{GN_PASS_SHADED, 1},
                 {GN_PASS_SHADED, 3},
                 {GN_PASS_SHADED, 8},
                 {GN_PASS_CATCHER, 3},
                 {GN_PASS_SHADOW, 1}};
    studio set = studio_open(NULL);
    add_still_life(&set);
    gn_light sky = gn_light_sky((gn_vec3){0, 0, 1}, 2);
    assert_ok(gn_model_add_light(set.model, &sky));
    studio_add_box(&set, (gn_vec3){0, -3, 1}, (gn_vec3){2, -2.9, 3});
    gn_material glass = {{1, 1, 1, 1}, GN_NONE, .transmittance = {0.8f, 0.5f, 0.5f}};
    assert_ok(gn_model_add_material(set.model, &glass, &set.model->meshes[1].material));
    set.options.width = set.options.height = 12;
    set.options.band_rows = 7;
    set.options.fog = 0.01;
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        set.options.pass = cases[i].pass;
        set.options.pixel_samples = cases[i].pixel_samples;
        set.budget = 0;
        studio_render(&set);
        float *together = set.pixels;
        set.pixels = NULL;
        set.budget = 1;
        studio_render(&set);
        assert_memory_equal(together, set.pixels, sizeof(float[12][12][3]));
        free(together);
    }
    studio_close(&set);
}

static void maps_past_the_budget_come_and_go_until_asked_for_again(void **state)
{
    (void)state;
    enum {
        LIGHTS = 12,
        MAP_BYTES = 4 * 256 * 256
    };
    studio set = studio_open(NULL);
    studio_add_box(&set, (gn_vec3){-1, -1, 1}, (gn_vec3){1, 1, 1.1});
    studio_add_floor(&set, 4);
    gn_light suns[LIGHTS];
    for (int i = 0; i < LIGHTS; i++)
        suns[i] = gn_light_sun((gn_vec3){i < 3 ? 0.1 * i : 2, 0, 1}, 0);
    gn_technique map;
    gn_scene *scene;
    gn_lighting *lighting;
    assert_ok(gn_technique_parse(set.context, "map:size=256", &map));
    assert_ok(gn_model_build_scene(set.model, &scene));
    assert_ok(gn_lighting_create(set.context, scene, suns, LIGHTS, &map, &lighting));
    gn_scene_destroy(scene); /* the lighting keeps the commit */
    lighting->budget = 1.5 * MAP_BYTES;

    gn_receivers points = {2, 1, .positions = (float[]){0, 0, 0, 1.9f, 1.9f, 0}};
    float first[2], again[2];
    gn_watch_begin(set.context, (char[GN_SPEC_SIZE]){0}, GN_SPEC_SIZE);
    assert_ok(gn_lighting_focus_on_points(lighting, &points, NULL));
    assert_ok(gn_lighting_query(lighting, &points, 1, first));
    assert_in_range(gn_watch_end(set.context), MAP_BYTES, 6 * MAP_BYTES);
    assert_near(first[0], 1 - 3.0 / LIGHTS, 1e-6);
    assert_ok(gn_lighting_query(lighting, &points, 1, again));
    assert_memory_equal(first, again, sizeof first);
    assert_true(gn_context_memory(set.context) > LIGHTS * MAP_BYTES);
    gn_lighting_destroy(lighting);
    studio_close(&set);
}

static void a_tall_picture_comes_in_bands(void **state)
{
    (void)state;
    studio set = studio_open(&(gn_context_options){.threads = 2});
    set.options.pass = GN_PASS_DEPTH;
    set.options.width = 256;
    set.options.height = 4096;
    studio_render(&set);
    assert_in_range(set.largest_band, 16, 1024);
    studio_close(&set);
}

static bool stop_halfway(void *user, const char *phase, double done)
{
    (void)user;
    return strcmp(phase, "render") != 0 || done < 0.5;
}

static void a_render_can_be_cancelled(void **state)
{
    (void)state;
    studio set = studio_open(&(gn_context_options){.on_progress = stop_halfway});
    add_still_life(&set);
    set.options.band_rows = 8;
    assert_fails(studio_try_render(&set), GN_ERROR_CANCELLED, "render");
    assert_int_equal(set.rows_done, 24);
    studio_close(&set);
}

static void a_failed_allocation_leaks_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    studio set = studio_open(&(gn_context_options){.allocator = test_heap_allocator(&heap)});
    studio_add_box(&set, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    gn_light sun = gn_light_sun((gn_vec3){1, 1, 1}, 0);
    assert_ok(gn_model_add_light(set.model, &sun));
    assert_ok(gn_model_add_light(set.model, &sun));
    assert_ok(gn_model_add_texture(set.model, &(gn_texture){(uint8_t[36]){0}, 3, 3}, NULL));
    set.options.width = set.options.height = 8;
    set.options.pixel_samples = 2;
    for (set.options.pass = 0; set.options.pass < GN_PASS_COUNT; set.options.pass++) {
        gn_status status = GN_ERROR_MEMORY;
        for (size_t request = 1, held = heap.live_blocks; status != GN_OK; request++) {
            assert_int_equal(status, GN_ERROR_MEMORY);
            heap.refused_request = heap.requests + request;
            status = studio_try_render(&set);
            assert_int_equal(heap.live_blocks, held);
        }
    }
    heap.refused_request = 0;
    studio_close(&set);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    set.options.pass = GN_PASS_DEPTH;
    const gn_render_options good = set.options;
    set.options.pixel_samples = 0;
    assert_fails(studio_try_render(&set), GN_ERROR_ARGUMENT, "1 to 64");
    set.options = good;
    set.options.exposure = NAN;
    assert_fails(studio_try_render(&set), GN_ERROR_ARGUMENT, "exposure");
    set.options = good;
    set.options.width = GN_MAX_IMAGE_SIDE + 1;
    assert_fails(studio_try_render(&set), GN_ERROR_LIMIT, "65536");
    set.options = good;
    set.options.camera.target = good.camera.eye;
    assert_fails(studio_try_render(&set), GN_ERROR_ARGUMENT, "camera");
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_passes_describe_each_pixels_centre),
        cmocka_unit_test(several_lights_are_weighted_by_brightness),
        cmocka_unit_test(bands_and_threads_change_nothing),
        cmocka_unit_test(lights_in_groups_give_the_same_pixels),
        cmocka_unit_test(maps_past_the_budget_come_and_go_until_asked_for_again),
        cmocka_unit_test(a_tall_picture_comes_in_bands),
        cmocka_unit_test(a_render_can_be_cancelled),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
