/* Results are the same to the bit, however the work is divided and wherever it runs. */
#include "support/depth.h"
#include "support/host.h"

#include <pthread.h>

enum {
    WIDTH = 150,
    HEIGHT = 101,
    PIXELS = WIDTH * HEIGHT,
    HARD_LIGHTS = 2,
    LIGHT_COUNT = 5
};

#define SPEC "ray:samples=24"

typedef struct fixture {
    gn_context *context;
    test_shape shape;
    gn_scene *scene;
    gn_view view;
    gn_hit *hits;
    gn_light lights[LIGHT_COUNT];
    float *expected[LIGHT_COUNT]; /* from one call, on one thread, on the baseline tier */
} fixture;

static gn_receivers receivers_of(const gn_hit *hits, size_t width, size_t height)
{
    gn_receivers receivers = test_hits_receivers(hits, width, height);
    receivers.position_row_stride = receivers.normal_row_stride = WIDTH * sizeof *hits;
    return receivers;
}

static int set_up(void **state)
{
    fixture *f = *state = test_array(1, sizeof *f);
    test_random random = {15};
    f->context = test_context_create(&(gn_context_options){.threads = 1, .simd = GN_SIMD_BASELINE});
    f->shape = test_still_life();
    test_add_torus(&f->shape, (gn_vec3){0, 1, 3}, 1.2, 0.3, 60);
    test_add_soup(&f->shape, &random, 3000, 3, 0.15);
    f->scene = test_scene_build(f->context, &f->shape);
    f->view = (gn_view){.camera = test_still_life_camera(), .width = WIDTH, .height = HEIGHT};
    f->hits = test_array(PIXELS, sizeof(gn_hit));
    assert_ok(gn_scene_view(f->scene, &f->view, f->hits));

    f->lights[0] = gn_light_sun((gn_vec3){0.5, -0.2, 0.7}, 0);
    f->lights[1] = gn_light_point((gn_vec3){0.1, -0.9, 2.2}, 0);
    f->lights[2] = gn_light_sun((gn_vec3){0.5, -0.2, 0.7}, 3);
    f->lights[3] = gn_light_spot((gn_vec3){-2, -2, 4}, (gn_vec3){0, 0, 0}, 80, 0.2);
    f->lights[4] = gn_light_rect((gn_vec3){1, 0, 5}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 0.4, 0.1});
    gn_receivers whole = receivers_of(f->hits, WIDTH, HEIGHT);
    for (size_t i = 0; i < LIGHT_COUNT; i++)
        f->expected[i] = test_query(f->scene, &f->lights[i], SPEC, &whole);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < LIGHT_COUNT; i++)
        free(f->expected[i]);
    free(f->hits);
    gn_scene_destroy(f->scene);
    test_shape_free(&f->shape);
    test_context_destroy(f->context);
    free(f);
    return 0;
}

static void assert_same_values(const float *a, const float *b, size_t count)
{
    size_t different = 0;
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i] && different++ == 0)
            print_error("value %zu is %g and not %g\n", i, a[i], b[i]);
    assert_int_equal(different, 0);
}

static void assert_same_with(const fixture *f, gn_context_options options)
{
    gn_context *context = test_context_create(&options);
    gn_scene *scene = test_scene_build(context, &f->shape);
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    assert_ok(gn_scene_view(scene, &f->view, hits));
    for (size_t i = 0; i < PIXELS; i++) {
        assert_int_equal(hits[i].triangle, f->hits[i].triangle);
        assert_memory_equal(hits[i].position, f->hits[i].position, sizeof hits->position);
    }
    gn_receivers whole = receivers_of(hits, WIDTH, HEIGHT);
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        float *visibility = test_query(scene, &f->lights[i], SPEC, &whole);
        assert_same_values(visibility, f->expected[i], PIXELS);
        free(visibility);
    }
    free(hits);
    gn_scene_destroy(scene);
    test_context_destroy(context);
}

static void on_every_tier(void **state)
{
    for (gn_simd tier = GN_SIMD_BASELINE; gn_simd_is_available(tier); tier = test_next_tier(tier))
        assert_same_with(*state, (gn_context_options){.threads = 1, .simd = tier});
}

static void on_any_number_of_threads(void **state)
{
    assert_same_with(*state, (gn_context_options){.threads = 2});
    assert_same_with(*state, (gn_context_options){.threads = 7});
}

static void on_the_threads_and_memory_of_the_host(void **state)
{
    size_t jobs = 0;
    test_heap heap = {0};
    assert_same_with(*state, (gn_context_options){.threads = 5,
                                                  .scheduler = test_backward_scheduler(&jobs),
                                                  .allocator = test_heap_allocator(&heap)});
    assert_true(jobs > 0 && heap.requests > 0 && heap.live_blocks == 0);
}

static void assert_same_window(const float *part, const float *whole, const gn_receivers *r)
{
    for (size_t y = 0; y < r->height; y++)
        assert_same_values(&part[y * r->width], &whole[(r->window.y + y) * WIDTH + r->window.x],
                           r->width);
}

static void in_windows_of_a_grid(void **state)
{
    static const size_t windows[][4] = {{0, 0, 150, 33}, {37, 18, 71, 59}, {149, 0, 1, 101},
                                        {3, 70, 140, 1}, {80, 60, 1, 1},   {61, 45, 5, 3}};
    const fixture *f = *state;
    for (size_t i = 0; i < GN_COUNT(windows); i++) {
        const size_t *w = windows[i];
        gn_receivers part = receivers_of(&f->hits[w[1] * WIDTH + w[0]], w[2], w[3]);
        part.window = (gn_window){w[0], w[1], WIDTH, HEIGHT};
        for (size_t l = 0; l < LIGHT_COUNT; l++) {
            float *visibility = test_query(f->scene, &f->lights[l], SPEC, &part);
            assert_same_window(visibility, f->expected[l], &part);
            free(visibility);
        }
    }
}

static void in_windows_of_a_depth_image(void **state)
{
    const fixture *f = *state;
    test_probes view = {test_array(PIXELS, sizeof(test_probe)), WIDTH, HEIGHT, f->view.camera};
    for (size_t i = 0; i < PIXELS; i++) {
        view.items[i].position.x = f->hits[i].position[0];
        view.items[i].depth = f->hits[i].distance;
    }
    for (gn_depth_convention order = GN_DEPTH_OPENGL; order <= GN_DEPTH_DIRECT3D; order++) {
        gn_receivers whole = {WIDTH, HEIGHT, .camera = &view.camera};
        whole.depth = test_depth_image(&view, GN_DEPTH_FLOAT32, order);
        gn_receivers part = whole;
        part.width = 71;
        part.height = 59;
        part.window = (gn_window){37, 18, WIDTH, HEIGHT};
        part.depth.values = (const float *)whole.depth.values + 18 * WIDTH + 37;
        part.depth.row_stride = WIDTH * sizeof(float);
        float *expected = test_query(f->scene, &f->lights[2], SPEC, &whole);
        float *visibility = test_query(f->scene, &f->lights[2], SPEC, &part);
        assert_same_window(visibility, expected, &part);
        free(visibility);
        free(expected);
        free((void *)whole.depth.values);
    }
    test_probes_free(&view);
}

static void in_batches_of_a_list(void **state)
{
    const fixture *f = *state;
    gn_receivers list = receivers_of(f->hits, PIXELS, 1);
    for (size_t l = 0; l < LIGHT_COUNT; l++) {
        float *expected = test_query(f->scene, &f->lights[l], SPEC, &list);
        for (size_t first = 0, size = 1; first < PIXELS; first += size, size = size * 7 % 1013) {
            gn_receivers batch =
                receivers_of(&f->hits[first], gn_size_min(size, PIXELS - first), 1);
            batch.window.x = first;
            float *visibility = test_query(f->scene, &f->lights[l], SPEC, &batch);
            assert_same_values(visibility, &expected[first], batch.width);
            free(visibility);
        }
        free(expected);
    }
}

static void as_a_flattened_image(void **state)
{
    fixture *f = *state;
    gn_receivers list = receivers_of(f->hits, PIXELS, 1);
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        float *values = test_query(f->scene, &f->lights[i], SPEC, &list);
        assert_same_values(values, f->expected[i], PIXELS);
        free(values);
    }
}

static void in_shuffled_order_for_hard_shadows(void **state)
{
    const size_t step = 7919; /* a prime, so its multiples reach every pixel */
    const fixture *f = *state;
    gn_hit *shuffled = test_array(PIXELS, sizeof *shuffled);
    for (size_t i = 0; i < PIXELS; i++)
        shuffled[i] = f->hits[i * step % PIXELS];
    gn_receivers list = receivers_of(shuffled, PIXELS, 1);
    for (size_t l = 0; l < HARD_LIGHTS; l++) {
        float *visibility = test_query(f->scene, &f->lights[l], SPEC, &list);
        for (size_t i = 0; i < PIXELS; i++)
            assert_true(visibility[i] == f->expected[l][i * step % PIXELS]);
        free(visibility);
    }
    free(shuffled);
}

typedef struct caller {
    pthread_t thread;
    const gn_shadow *shadow;
    gn_receivers receivers;
    gn_status status;
    float visibility[PIXELS];
} caller;

static void *call(void *argument)
{
    caller *c = argument;
    c->status = gn_shadow_query(c->shadow, &c->receivers, c->visibility);
    return NULL;
}

static void from_several_threads_at_once_while_the_scene_changes(void **state)
{
    enum {
        CALLERS = 4
    };
    const fixture *f = *state;
    gn_context *context = test_context_create(&(gn_context_options){.threads = 3});
    caller *callers = test_array(CALLERS, sizeof *callers);
    gn_technique technique;
    assert_ok(gn_technique_parse(context, SPEC, &technique));
    for (size_t l = 0; l < LIGHT_COUNT; l++) {
        gn_scene *scene = test_scene_build(context, &f->shape);
        gn_shadow *shadow;
        assert_ok(gn_shadow_create(scene, &f->lights[l], &technique, &shadow));
        for (caller *c = callers; c < callers + CALLERS; c++) {
            c->shadow = shadow;
            c->receivers = receivers_of(f->hits, WIDTH, HEIGHT);
            assert_int_equal(pthread_create(&c->thread, NULL, call, c), 0);
        }
        gn_mesh collapsed = {.positions = test_array(3 * f->shape.vertex_count, sizeof(float)),
                             .vertex_count = f->shape.vertex_count};
        assert_ok(gn_scene_update_vertices(scene, 0, &collapsed));
        assert_ok(gn_scene_commit(scene));
        gn_scene_destroy(scene);
        free((void *)collapsed.positions);
        for (caller *c = callers; c < callers + CALLERS; c++)
            pthread_join(c->thread, NULL);
        for (caller *c = callers; c < callers + CALLERS; c++) {
            assert_ok(c->status);
            assert_same_values(c->visibility, f->expected[l], PIXELS);
        }
        gn_shadow_destroy(shadow);
    }
    free(callers);
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_every_tier),
        cmocka_unit_test(on_any_number_of_threads),
        cmocka_unit_test(on_the_threads_and_memory_of_the_host),
        cmocka_unit_test(in_windows_of_a_grid),
        cmocka_unit_test(in_windows_of_a_depth_image),
        cmocka_unit_test(in_batches_of_a_list),
        cmocka_unit_test(as_a_flattened_image),
        cmocka_unit_test(in_shuffled_order_for_hard_shadows),
        cmocka_unit_test(from_several_threads_at_once_while_the_scene_changes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
