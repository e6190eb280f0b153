/* One walk through the whole interface, on a host that watches it, runs out of memory at every
 * allocation in turn, or cancels at every report. A call that fails is made again, and the walk
 * must end with the same results and no memory held. */
#include "support/host.h"
#include "support/oracle.h"

enum {
    WIDTH = 40,
    HEIGHT = 30,
    PIXELS = WIDTH * HEIGHT,
    LIGHT_COUNT = 3
};

typedef struct walk {
    test_heap heap;
    gn_scheduler scheduler;
    size_t reports, cancelled_report;
    bool has_bad_report;
    size_t failures;
    gn_status failure, reported;
    float results[LIGHT_COUNT][PIXELS];
} walk;

static void on_message(void *user, gn_status status, const char *text)
{
    (void)text;
    ((walk *)user)->reported = status;
}

static bool on_progress(void *user, const char *phase, double done)
{
    walk *w = user;
    w->has_bad_report |= !phase || !*phase || !(done >= 0 && done <= 1);
    return ++w->reports != w->cancelled_report;
}

static bool has_failed(walk *w, gn_status status)
{
    if (status == GN_OK)
        return false;
    assert_int_equal(status, w->reported);
    assert_int_equal(w->failures++, 0);
    w->failure = status;
    return true;
}

#define RETRY(w, call)                                                                             \
    do {                                                                                           \
    } while (has_failed((w), (call)))

static void fill_scene(walk *w, gn_scene *scene, const test_shape *shape)
{
    static const float quad[] = {-3, -3, 4, 3, -3, 4, -3, 3, 4}, uvs[] = {0, 0, 3, 0, 0, 3};
    gn_cutout cutout = {(const uint8_t[]){255, 0, 0, 255}, 2, 2, .cutoff = 0.5f};
    gn_mesh mesh = test_shape_mesh(shape);
    gn_mesh screen = {quad, .vertex_count = 3, .triangle_count = 1, .uvs = uvs};
    uint32_t id;
    RETRY(w, gn_scene_add_mesh(scene, &mesh, NULL));
    RETRY(w, gn_scene_add_cutout(scene, &cutout, &screen.cutout));
    RETRY(w, gn_scene_add_mesh(scene, &screen, &id));
    assert_int_equal(id, 1);
    for (uint32_t i = 0; i < 20; i++) {
        gn_transform small = {{{0.05, 0, 0, 0.3 * i - 3}, {0, 0.05, 0, -2}, {0, 0, 0.05, 1}}};
        RETRY(w, gn_scene_add_instance(scene, 0, &small, &id));
        assert_int_equal(id, i);
    }
    RETRY(w, gn_scene_commit(scene));
}

static void edit_scene(walk *w, gn_scene *scene, const test_shape *shape)
{
    gn_transform lift = gn_transform_translation((gn_vec3){0.25, 0, 0.125});
    gn_transform shrink = {{{0.2, 0, 0, 1}, {0, 0.2, 0, -1}, {0, 0, 0.2, 2.5}}};
    test_shape moved = {0};
    test_add_placed(&moved, shape, &lift);
    gn_mesh vertices = test_shape_mesh(&moved);
    RETRY(w, gn_scene_update_vertices(scene, 0, &vertices));
    RETRY(w, gn_scene_move_instance(scene, 3, &shrink));
    RETRY(w, gn_scene_show_instance(scene, 9, false));
    RETRY(w, gn_scene_commit(scene));
    test_shape_free(&moved);
}

static void take_walk(walk *w)
{
    gn_context_options options = {.threads = 2,
                                  .allocator = test_heap_allocator(&w->heap),
                                  .scheduler = w->scheduler,
                                  .on_message = on_message,
                                  .on_progress = on_progress,
                                  .user = w};
    const gn_light lights[LIGHT_COUNT] = {
        gn_light_sun((gn_vec3){1, 2, 3}, 0), gn_light_point((gn_vec3){0, -2, 6}, 0),
        gn_light_disc((gn_vec3){2, 0, 6}, (gn_vec3){0, 0, 1}, 0.3)};
    test_shape shape = test_still_life();
    gn_context *context;
    gn_scene *scene;
    RETRY(w, gn_context_create(&options, &context));
    RETRY(w, gn_scene_create(context, &scene));
    fill_scene(w, scene, &shape);

    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    gn_view view = {.camera = test_still_life_camera(), .width = WIDTH, .height = HEIGHT};
    gn_receivers receivers = test_hits_receivers(hits, WIDTH, HEIGHT);
    gn_shadow *shadows[LIGHT_COUNT];
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        if (i == 1)
            edit_scene(w, scene, &shape);
        RETRY(w, gn_scene_view(scene, &view, hits));
        RETRY(w, gn_scene_trace(scene, &(gn_ray){{0, 0, 9}, {0.1, 0.2, -1}}, 1, hits));
        RETRY(w, gn_shadow_create(scene, &lights[i], NULL, &shadows[i]));
        RETRY(w, gn_shadow_focus(shadows[i], &(gn_focus){.view = &view}));
        RETRY(w, gn_shadow_query(shadows[i], &receivers, w->results[i]));
    }
    gn_scene_destroy(scene);
    for (size_t i = 0; i < LIGHT_COUNT; i++)
        gn_shadow_destroy(shadows[i]);
    gn_context_destroy(context);
    free(hits);
    test_shape_free(&shape);
    assert_int_equal(w->heap.live_blocks, 0);
    assert_false(w->has_bad_report);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    walk smooth = {0};
    take_walk(&smooth);
    assert_true(smooth.heap.requests > 10);
    for (size_t request = 1; request <= smooth.heap.requests; request++) {
        walk w = {.heap.refused_request = request};
        take_walk(&w);
        assert_int_equal(w.failure, GN_ERROR_MEMORY);
        assert_memory_equal(w.results, smooth.results, sizeof w.results);
    }
}

static void any_report_may_cancel(void **state)
{
    (void)state;
    size_t jobs = 0; /* with the host's scheduler, every walk reports equally often */
    walk smooth = {.scheduler = test_backward_scheduler(&jobs)};
    take_walk(&smooth);
    assert_true(smooth.reports >= LIGHT_COUNT);
    for (size_t report = 1; report <= smooth.reports; report++) {
        walk w = {.scheduler = smooth.scheduler, .cancelled_report = report};
        take_walk(&w);
        assert_int_equal(w.failure, GN_ERROR_CANCELLED);
        assert_memory_equal(w.results, smooth.results, sizeof w.results);
    }
}

typedef struct watcher {
    size_t reports;
    double last;
    bool went_back;
} watcher;

static bool watch(void *user, const char *phase, double done)
{
    (void)phase;
    watcher *w = user;
    w->went_back |= done < w->last && w->last < 1;
    w->last = done;
    w->reports++;
    return true;
}

static void a_long_query_reports_rising_progress_to_the_end(void **state)
{
    (void)state;
    watcher w = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.threads = 3, .on_progress = watch, .user = &w});
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(context, &shape);
    gn_light sun = gn_light_sun((gn_vec3){1, 2, 3}, 0);
    float *positions = test_array(3 * 640 * 480, sizeof *positions);
    w = (watcher){0};
    free(test_query(scene, &sun, "ray", &(gn_receivers){640, 480, .positions = positions}));
    assert_true(w.reports > 3 && w.last == 1 && !w.went_back);
    free(positions);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_report_may_cancel),
        cmocka_unit_test(a_long_query_reports_rising_progress_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
