/* The headless device against the CPU, and what only a GPU has: residency, limits and refusals. */
#include "gl/agree.h"
#include "support/host.h"

#include <gnomon/volume.h>

#include <pthread.h>
#include <stdio.h>

#define PANEL "rect:at=0.4,-1.7,3.1:u=1.5,0,0.3:v=0,1,0"

static const gn_output plain = {0};

static void rays_agree_under_every_light(void **state)
{
    static const char *const lights[] = {SUN,
                                         SUN ":angle=6",
                                         LAMP,
                                         LAMP ":radius=0.4",
                                         PANEL,
                                         "sun:toward=0,0,1:angle=170",
                                         "spot:at=0,-2,4:target=0,0,0:cone=70:radius=0.1",
                                         "disc:at=0,-2,0.4:normal=0,1,1:radius=1.5"};
    twins_build(*state, WITH_CUTOUT);
    for (size_t i = 0; i < (IS_BRIEF ? 1 : GN_COUNT(lights)); i++)
        twins_check(*state, lights[i], "ray:samples=16", plain);
    twins_check(*state, SUN ":angle=6", IS_BRIEF ? "ray:samples=65" : "ray:samples=150", plain);
    if (!IS_BRIEF)
        twins_check(*state, PANEL, "ray:samples=70",
                    (gn_output){.channels = 3, .is_weighted = true});
}

static void so_do_the_sky_and_ambient_occlusion(void **state)
{
    twins *pair = *state;
    twins_build(pair, 0);
    twins_check(pair, "sky:up=0,0,1", "ray:samples=4", plain);
    twins_check(pair, "sky:up=0,0,1:distance=0.8", "ray:samples=8", plain);
    pair->receivers.normals = NULL;
    twins_check(pair, "sky:up=0,0,1", "ray:samples=2", plain);
}

static void height_fields_are_traced_and_drawn(void **state)
{
    twins_build(*state, WITH_SLOPES | WITH_STEPS);
    twins_check(*state, SUN, "ray", plain);
    twins_check(*state, LAMP, "ray", plain);
    twins_check(*state, SUN, "map:size=256", plain);
    if (!IS_BRIEF)
        twins_check(*state, SUN ":angle=6", "ray:samples=8", plain);
}

static void maps_agree_with_every_filter_and_projection(void **state)
{
    static const char *const keys[] = {"filter=variance",     "filter=pcf",
                                       "filter=nearest",      "filter=bilinear",
                                       "filter=pcf:width=6",  "filter=poisson",
                                       "filter=exponential",  "filter=evsm",
                                       "filter=moment",       "filter=convolution:terms=3",
                                       "cascades=1:warp=psm", "cascades=2:warp=lispsm",
                                       "fit=stable",          "faces=back",
                                       "faces=front"};
    twins_build(*state, WITH_CUTOUT);
    for (size_t i = 0; i < (IS_BRIEF ? 2 : GN_COUNT(keys)); i++) {
        char spec[GN_SPEC_SIZE];
        snprintf(spec, sizeof spec, "map:size=250:%s", keys[i]);
        twins_check(*state, SUN, spec, plain);
    }
    twins_check(*state, LAMP, "map:size=256:faces=back", plain);
    if (!IS_BRIEF)
        twins_check(*state, SUN ":angle=4", "map:size=250", plain);
}

static void a_map_reads_back_as_the_cpu_draws_it(void **state)
{
    enum {
        SIZE = 100
    };
    twins *pair = *state;
    twins_build(pair, WITH_STEPS);
    static float texels[2][SIZE * SIZE], shares[2][PIXELS];
    gn_map_uniforms uniforms[2];
    for (size_t i = 0; i < 2; i++) {
        gn_shadow *shadow =
            twins_shadow(pair, i ? pair->on_gpu : pair->on_cpu, SUN, "map:size=100:filter=contact");
        assert_ok(gn_shadow_map_read(shadow, 1, GN_MAP_DISTANCE, texels[i]));
        assert_ok(gn_shadow_map_share(shadow, 1, &pair->receivers, shares[i]));
        assert_ok(gn_shadow_map_uniforms(shadow, 1, &uniforms[i]));
        gn_shadow_destroy(shadow);
    }
    size_t wrong = 0, full = 0;
    for (size_t i = 0; i < GN_COUNT(*texels); i++) {
        wrong += texels[0][i] != texels[1][i] && !(fabsf(texels[0][i] - texels[1][i]) < 0.01f);
        full += isfinite(texels[1][i]);
    }
    assert_in_range(wrong, 0, SIZE * SIZE / 1000);
    assert_in_range(full, SIZE * SIZE / 4, SIZE * SIZE);
    check_agreement(shares[0], shares[1], PIXELS, "shares");
    float nearest[2];
    for (size_t i = 0; i < 2; i++)
        memcpy(&nearest[i], &uniforms[i].block[71], sizeof *nearest);
    assert_near(nearest[1], nearest[0], 0.01);
}

static void volumes_and_planes_agree(void **state)
{
    twins *pair = *state;
    twins_build(pair, 0);
    twins_check(pair, SUN, "volume", plain);
    twins_check(pair, LAMP, "volume:count=zpass", plain);
    twins_check(pair, PANEL, "volume:samples=3", plain);
    twins_check(pair, LAMP, "planar", plain);

    static float layers[2][PIXELS];
    for (size_t i = 0; i < 2; i++) {
        gn_shadow *shadow = twins_shadow(pair, i ? pair->on_gpu : pair->on_cpu, SUN, "volume");
        assert_ok(gn_volume_layers(shadow, &pair->receivers, layers[i]));
        gn_shadow_destroy(shadow);
    }
    check_agreement(layers[0], layers[1], PIXELS, "layers");
}

/* An 8-bit stencil would take this count for none. */
static void volumes_count_past_255_layers(void **state)
{
    twins *pair = *state;
    test_shape stack = {0};
    test_add_plate(&stack, (gn_vec3){0, 0, 0}, 12);
    for (int i = 0; i < 256; i++)
        test_add_triangle(&stack, (gn_vec3){-3, -3, 1 + i / 512.0}, (gn_vec3){3, -3, 1 + i / 512.0},
                          (gn_vec3){0, 3, 1 + i / 512.0});
    twins_build(pair, 0);
    gn_scene_destroy(pair->on_cpu);
    gn_scene_destroy(pair->on_gpu);
    pair->on_cpu = test_scene_build(pair->cpu, &stack);
    pair->on_gpu = test_scene_build(pair->gpu, &stack);
    test_shape_free(&stack);
    assert_ok(gn_scene_view(pair->on_cpu, &pair->view, pair->hits));
    for (gn_hit *hit = pair->hits; hit < pair->hits + PIXELS; hit++)
        hit->position[0] = hit->position[2] > 0.5 ? NAN : hit->position[0];
    twins_check(pair, "sun:toward=0.5,0.9,0.4", "volume", plain);
    twins_check(pair, "sun:toward=0.5,0.9,0.4", "volume:count=zpass", plain);
}

static void deep_maps_keep_their_colours_and_say_what_the_cpu_traced(void **state)
{
    twins *pair = *state;
    twins_build(pair, WITH_GLASS);
    twins_check(pair, SUN, "deep:size=128", (gn_output){.channels = 3});

    static float values[2][PIXELS];
    for (size_t i = 0; i < 2; i++) {
        gn_shadow *shadow =
            twins_shadow(pair, i ? pair->on_gpu : pair->on_cpu, SUN, "deep:size=64");
        assert_ok(
            gn_shadow_focus(shadow, &(gn_focus){.bounds = &(gn_bounds){{0, 0, 0}, {1, 1, 0}}}));
        assert_ok(gn_shadow_query(shadow, &pair->receivers, values[i]));
        gn_shadow_destroy(shadow);
    }
    assert_non_null(strstr(test_message(), "traced on the CPU"));
    check_agreement(values[0], values[1], PIXELS, "strays");
}

static void what_it_lacks_is_refused_by_name(void **state)
{
    twins *pair = *state;
    twins_build(pair, WITH_GLASS);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_shadow *shadow;
    assert_fails(gn_shadow_create(pair->on_gpu, &sun, NULL, &shadow), GN_ERROR_UNSUPPORTED,
                 "let light through on device 'gpu'; use 'deep', or device 'cpu'");
    twins_build(pair, 0);
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_SCANLINE);
    assert_fails(gn_shadow_create(pair->on_gpu, &sun, &technique, &shadow), GN_ERROR_UNSUPPORTED,
                 "'scanline' cannot run on device 'gpu'");
    assert_int_equal(gn_context_capabilities(pair->gpu, GN_TECHNIQUE_SCANLINE), 0);
    assert_false(gn_context_capabilities(pair->gpu, GN_TECHNIQUE_RAY) & GN_CAN_BLUR_MOTION);

    shadow = twins_shadow(pair, pair->on_gpu, SUN, "ray");
    assert_fails(gn_gl_shadow_query(shadow, &(gn_gl_receivers){0}, 1), GN_ERROR_ARGUMENT,
                 "gn_gl_current_device");
    gn_shadow_destroy(shadow);
    gn_context *context;
    gn_context_options options = {.device = gn_gl_current_device()};
    assert_int_equal(gn_context_create(&options, &context), GN_ERROR_ARGUMENT);
    assert_null(context);
}

/* A list that is longer than a batch, of points on the ground along a spiral. */
static void batches_and_windows_change_nothing(void **state)
{
    enum {
        COUNT = 70000,
        PART = 300,
        FIRST = 65400
    };
    twins *pair = *state;
    twins_build(pair, 0);
    float(*points)[3] = test_array(COUNT, sizeof *points);
    for (size_t i = 0; i < COUNT; i++)
        gn_vec3_to_floats(gn_vec3_scale((gn_vec3){cos((double)i), sin((double)i), 0},
                                        1 + 3.0 * (double)(i % 97) / 97),
                          points[i]);
    gn_receivers list = {COUNT, 1, *points};
    gn_light sun = gn_light_sun((gn_vec3){0.5, -0.3, 0.6}, 5);
    float *expected = test_query(pair->on_cpu, &sun, "ray:samples=8", &list);
    float *whole = test_query(pair->on_gpu, &sun, "ray:samples=8", &list);
    check_agreement(expected, whole, COUNT, "a list");
    list = (gn_receivers){PART, 1, points[FIRST], .window.x = FIRST};
    float *part = test_query(pair->on_gpu, &sun, "ray:samples=8", &list);
    assert_memory_equal(part, whole + FIRST, PART * sizeof *part);
    free(points);
    free(expected);
    free(whole);
    free(part);
}

typedef struct worker {
    const twins *pair;
    const gn_shadow *shadow;
    gn_status status;
    float values[PIXELS];
} worker;

static void *query_on_thread(void *data)
{
    worker *self = data;
    self->status = gn_shadow_query(self->shadow, &self->pair->receivers, self->values);
    return NULL;
}

/* Other scenes come and go, which moves this one's blocks, and then threads take turns. */
static void a_shadow_survives_the_pool_and_many_threads(void **state)
{
    twins *pair = *state;
    twins_build(pair, WITH_CUTOUT);
    gn_shadow *shadow = twins_shadow(pair, pair->on_gpu, SUN, "ray");
    static worker workers[4];
    for (size_t i = 0; i < GN_COUNT(workers); i++)
        workers[i] = (worker){pair, shadow};
    query_on_thread(&workers[0]);
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 5);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    for (int i = 0; i < 3; i++) {
        gn_scene *other = test_scene_build(pair->gpu, &ball);
        float *value = test_query(other, &sun, "ray", &(gn_receivers){1, 1, (float[]){0, 0, -2}});
        assert_true(*value == 0);
        free(value);
        gn_scene_destroy(other);
        test_add_icosphere(&ball, (gn_vec3){3.0 * (i + 1), 0, 0}, 1, 5);
    }
    pthread_t threads[GN_COUNT(workers)];
    for (size_t i = 1; i < GN_COUNT(workers); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, query_on_thread, &workers[i]), 0);
    for (size_t i = 1; i < GN_COUNT(workers); i++) {
        pthread_join(threads[i], NULL);
        assert_ok(workers[i].status);
        assert_memory_equal(workers[i].values, workers[0].values, sizeof workers->values);
    }
    gn_shadow_destroy(shadow);
    test_shape_free(&ball);
}

static bool go_on(void *user, const char *phase, double done)
{
    (void)done;
    return !*(bool *)user || strcmp(phase, "shadows") != 0;
}

static void any_allocation_may_fail_and_a_query_be_cancelled(void **state)
{
    twins *pair = *state;
    twins_build(pair, 0);
    test_heap heap = {0};
    bool cancels = false;
    gn_context *context =
        test_context_create(&(gn_context_options){.threads = 1,
                                                  .allocator = test_heap_allocator(&heap),
                                                  .on_progress = go_on,
                                                  .user = &cancels,
                                                  .device = gn_gl_headless_device()});
    test_shape life = test_still_life();
    gn_light sun = gn_light_sun((gn_vec3){0.5, -0.3, 0.6}, 0);
    static float values[PIXELS];
    static const char *const specs[] = {"ray", "map:size=32:filter=variance", "volume",
                                        "deep:size=32"};
    for (size_t i = 0; i < GN_COUNT(specs); i++) {
        gn_technique technique;
        assert_ok(gn_technique_parse(context, specs[i], &technique));
        gn_scene *scene = test_scene_build(context, &life);
        gn_shadow *shadow;
        assert_ok(gn_shadow_create(scene, &sun, &technique, &shadow));
        gn_status status = GN_ERROR_MEMORY;
        for (size_t nth = 1; status == GN_ERROR_MEMORY; nth++) {
            heap.refused_request = heap.requests + nth;
            status = gn_shadow_query(shadow, &pair->receivers, values);
        }
        assert_ok(status);
        heap.refused_request = 0;
        float *expected = test_query(scene, &sun, specs[i], &pair->receivers);
        assert_memory_equal(values, expected, sizeof values);
        free(expected);
        cancels = true;
        assert_fails(gn_shadow_query(shadow, &pair->receivers, values), GN_ERROR_CANCELLED,
                     "cancelled");
        cancels = false;
        gn_shadow_destroy(shadow);
        gn_scene_destroy(scene);
    }
    gn_context_destroy(context);
    assert_int_equal(heap.live_blocks, 0);
    test_shape_free(&life);
}

static int set_up(void **state)
{
    *state = twins_create(gn_gl_headless_device());
    return 0;
}

static int tear_down(void **state)
{
    twins_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_under_every_light),
        cmocka_unit_test(height_fields_are_traced_and_drawn),
        cmocka_unit_test(maps_agree_with_every_filter_and_projection),
        cmocka_unit_test(a_map_reads_back_as_the_cpu_draws_it),
        cmocka_unit_test(deep_maps_keep_their_colours_and_say_what_the_cpu_traced),
        cmocka_unit_test(what_it_lacks_is_refused_by_name),
        cmocka_unit_test(a_shadow_survives_the_pool_and_many_threads),
        cmocka_unit_test(any_allocation_may_fail_and_a_query_be_cancelled),
        cmocka_unit_test(so_do_the_sky_and_ambient_occlusion),
        cmocka_unit_test(volumes_and_planes_agree),
        cmocka_unit_test(volumes_count_past_255_layers),
        cmocka_unit_test(batches_and_windows_change_nothing),
    };
    return _cmocka_run_group_tests("tests", tests, GN_COUNT(tests) - (IS_BRIEF ? 4 : 0), set_up,
                                   tear_down);
}
