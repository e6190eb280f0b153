/* What the techniques that average positions on a light have in common. */
#include "support/host.h"
#include "support/oracle.h"
#include "techniques/positions.h"

#include <stdio.h>

enum {
    WIDTH = 70, /* more than a cell of scan lines, and no multiple of a tile */
    HEIGHT = 37,
    PIXELS = WIDTH * HEIGHT
};

static const char *const names[] = {"planar", "scanline", "volume"};

typedef struct yard {
    test_shape shape;
    test_probes view;
    gn_receivers receivers;
} yard;

/* Only the ground is seen, since `planar` shades nothing else. */
static void yard_create(yard *y)
{
    y->shape = test_still_life();
    y->view = test_probes_view(&y->shape, test_still_life_camera(), WIDTH, HEIGHT);
    TEST_EACH_PROBE (probe, &y->view) {
        if (fabs(probe->position.z) > 1e-9)
            probe->position.x = NAN;
    }
    y->receivers = test_probes_receivers(&y->view);
    y->receivers.camera = &y->view.camera;
}

static void yard_free(yard *y)
{
    test_probes_free(&y->view);
    test_shape_free(&y->shape);
}

static float *query(const gn_scene *scene, const gn_light *light, const char *name, int samples,
                    const gn_receivers *receivers)
{
    char spec[64];
    snprintf(spec, sizeof spec, "%s:samples=%d", name, samples);
    return test_query(scene, light, spec, receivers);
}

static void penumbras_converge_on_those_of_rays(void **state)
{
    const gn_light lights[] = {
        gn_light_sun((gn_vec3){-0.8, 0.1, 0.9}, 20),
        gn_light_point((gn_vec3){0.2, -3.1, 6}, 0.7),
        gn_light_spot((gn_vec3){3, -2, 6}, (gn_vec3){0, 0, 0}, 50, 0.6),
        gn_light_rect((gn_vec3){1, 1, 6}, (gn_vec3){2, 0, 0}, (gn_vec3){0, 1, 0.3}),
        gn_light_disc((gn_vec3){-2, 0, 5}, (gn_vec3){0.3, 0, 1}, 0.8),
    };
    yard y;
    yard_create(&y);
    gn_scene *scene = test_scene_build(*state, &y.shape);
    for (size_t l = 0; l < GN_COUNT(lights); l++) {
        float *truth = query(scene, &lights[l], "ray", 1024, &y.receivers);
        for (size_t n = 0; n < GN_COUNT(names); n++) {
            float *v = query(scene, &lights[l], names[n], 128, &y.receivers);
            double squares = 0;
            size_t in_penumbra = 0;
            for (size_t i = 0; i < PIXELS; i++) {
                assert_near(v[i], truth[i], 0.06);
                squares += (v[i] - truth[i]) * (v[i] - truth[i]);
                in_penumbra += truth[i] > 0 && truth[i] < 1;
            }
            assert_true(in_penumbra > 40);
            assert_near(sqrt(squares / (double)in_penumbra), 0, 0.016);
            free(v);
        }
        free(truth);
    }
    gn_scene_destroy(scene);
    yard_free(&y);
}

static void one_position_is_the_centre_and_has_the_same_cone(void **state)
{
    yard y;
    yard_create(&y);
    gn_scene *scene = test_scene_build(*state, &y.shape);
    gn_light hard = gn_light_spot((gn_vec3){3, -2, 6}, (gn_vec3){0, 0, 0}, 50, 0), soft = hard;
    soft.radius = 1;
    for (size_t n = 0; n < GN_COUNT(names); n++) {
        float *a = query(scene, &hard, names[n], 9, &y.receivers);
        float *b = query(scene, &soft, names[n], 1, &y.receivers);
        assert_memory_equal(a, b, PIXELS * sizeof *a);
        free(a);
        free(b);
    }
    gn_scene_destroy(scene);
    yard_free(&y);
}

static gn_status prepare_greedily(const gn_shadow *shadow, const gn_emitter *position, void *state)
{
    /* Counted as held, with no need to hold it. */
    atomic_fetch_add(&shadow->context->bytes_held, (size_t)100 << 20);
    memcpy(state, position->centre, sizeof position->centre);
    return GN_OK;
}

static void release_greedily(gn_context *context, void *state)
{
    (void)state;
    atomic_fetch_sub(&context->bytes_held, (size_t)100 << 20);
}

/* V is the position's z. `data` keeps the most memory that was held. */
static gn_status report_height(const void *state, const gn_query *query, void *data)
{
    size_t *most = data, held = gn_context_memory(query->world->context);
    *most = held > *most ? held : *most;
    assert_memory_equal(state, query->emitter->centre, sizeof query->emitter->centre);
    *query->output.values = query->emitter->centre[2];
    return GN_OK;
}

static void memory_does_not_grow_with_the_positions(void **state)
{
    static const gn_hard_method greedy = {3 * sizeof(float), prepare_greedily, release_greedily,
                                          report_height};
    gn_scene *scene = test_scene_build(*state, &(test_shape){0});
    gn_light sky = gn_light_sun((gn_vec3){0, 0, 1}, 180);
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &sky, &(gn_technique){.samples = 1000}, &shadow));

    gn_positions positions = {0};
    gn_query query;
    float rgb[3];
    size_t most = 0;
    assert_ok(gn_positions_prepare(shadow, &greedy, &positions));
    assert_ok(gn_query_prepare(shadow->world, &shadow->emitter,
                               &(gn_receivers){1, 1, .positions = (float[3]){0}},
                               &(gn_output){rgb, 3}, &query));
    assert_ok(gn_positions_query(&positions, &query, &most));
    assert_in_range(most >> 20, 300, 401);
    for (int channel = 0; channel < 3; channel++) /* the mean height of a hemisphere */
        assert_near(rgb[channel], 0.5, 1e-3);
    gn_positions_release(&positions);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
}

static void query_in_windows(const gn_scene *scene, const gn_light *light, const char *name,
                             const yard *y, float *result)
{
    static const size_t columns[] = {0, 1, 29, WIDTH}, rows[] = {0, 19, HEIGHT};
    for (size_t i = 0; i < 6; i++) {
        size_t left = columns[i % 3], top = rows[i / 3];
        const test_probe *first = &y->view.items[top * WIDTH + left];
        gn_receivers part = y->receivers;
        part.width = columns[i % 3 + 1] - left;
        part.height = rows[i / 3 + 1] - top;
        part.positions_double = &first->position.x;
        part.normals = first->normal;
        part.position_row_stride = part.normal_row_stride = WIDTH * sizeof *first;
        part.window = (gn_window){left, top, WIDTH, HEIGHT};
        float *v = query(scene, light, name, 5, &part);
        for (size_t row = 0; row < part.height; row++)
            memcpy(result + (top + row) * WIDTH + left, v + row * part.width,
                   part.width * sizeof *v);
        free(v);
    }
}

static void results_do_not_depend_on_threads_tiers_or_windows(void **state)
{
    yard y;
    yard_create(&y);
    gn_context *plain =
        test_context_create(&(gn_context_options){.threads = 1, .simd = GN_SIMD_BASELINE});
    gn_scene *scenes[] = {test_scene_build(plain, &y.shape), test_scene_build(*state, &y.shape)};
    gn_light light = gn_light_point((gn_vec3){0.2, -3.1, 4}, 0.5);
    float *joined = test_array(PIXELS, sizeof *joined);
    for (size_t n = 0; n < GN_COUNT(names); n++) {
        float *whole = query(scenes[0], &light, names[n], 5, &y.receivers);
        query_in_windows(scenes[1], &light, names[n], &y, joined);
        assert_memory_equal(whole, joined, PIXELS * sizeof *whole);
        free(whole);
    }
    free(joined);
    gn_scene_destroy(scenes[0]);
    gn_scene_destroy(scenes[1]);
    test_context_destroy(plain);
    yard_free(&y);
}

typedef struct host {
    test_heap heap;
    size_t reports, cancelled_report;
} host;

static bool on_progress(void *user, const char *phase, double done)
{
    host *h = user;
    assert_true(*phase && done >= 0 && done <= 1);
    return ++h->reports != h->cancelled_report;
}

static gn_status try_shadow(const gn_scene *scene, const char *name, const yard *y)
{
    gn_light light = gn_light_sun((gn_vec3){-0.8, 0.1, 0.9}, 5);
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, name, &technique));
    technique.samples = 2;
    gn_shadow *shadow;
    static float visibility[PIXELS];
    gn_status status = gn_shadow_create(scene, &light, &technique, &shadow);
    if (status == GN_OK)
        status = gn_shadow_query(shadow, &y->receivers, visibility);
    gn_shadow_destroy(shadow);
    return status;
}

static void any_allocation_may_fail_and_any_report_may_cancel(void **state)
{
    (void)state;
    yard y;
    yard_create(&y);
    host h = {0};
    gn_context *context = test_context_create(&(gn_context_options){
        1, .allocator = test_heap_allocator(&h.heap), .on_progress = on_progress, .user = &h});
    gn_scene *scene = test_scene_build(context, &y.shape);
    for (size_t n = 0; n < GN_COUNT(names); n++) {
        assert_ok(try_shadow(scene, names[n], &y));
        size_t blocks = h.heap.live_blocks;
        h.heap.requests = h.reports = 0;
        assert_ok(try_shadow(scene, names[n], &y));
        size_t requests = h.heap.requests, reports = h.reports;
        assert_true(requests > 5 && reports > 5);
        for (size_t i = 1; i <= requests + reports; i++) {
            bool cancels = i > requests;
            h.heap.requests = h.reports = 0;
            h.heap.refused_request = cancels ? 0 : i;
            h.cancelled_report = cancels ? i - requests : 0;
            assert_fails(try_shadow(scene, names[n], &y),
                         cancels ? GN_ERROR_CANCELLED : GN_ERROR_MEMORY, "");
            assert_int_equal(h.heap.live_blocks, blocks);
        }
        h.cancelled_report = 0;
    }
    gn_scene_destroy(scene);
    test_context_destroy(context);
    yard_free(&y);
}

static void volumes_that_would_take_hours_are_refused(void **state)
{
    test_shape leaves = {0};
    test_add_soup(&leaves, &(test_random){3}, 1000, 1, 0.1);
    gn_scene *scene = test_scene_build(*state, &leaves);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 2);
    gn_technique volume = gn_technique_default(GN_TECHNIQUE_VOLUME);
    volume.samples = 65536;
    gn_shadow *shadow;
    assert_fails(gn_shadow_create(scene, &sun, &volume, &shadow), GN_ERROR_LIMIT,
                 "lower 'samples'");
    gn_scene_destroy(scene);
    test_shape_free(&leaves);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(penumbras_converge_on_those_of_rays),
        test_with_context(one_position_is_the_centre_and_has_the_same_cone),
        test_with_context(memory_does_not_grow_with_the_positions),
        test_with_context(results_do_not_depend_on_threads_tiers_or_windows),
        test_with_context(volumes_that_would_take_hours_are_refused),
        cmocka_unit_test(any_allocation_may_fail_and_any_report_may_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
