/* Maps as a program uses them: when they are drawn, what it can read of them, what is refused, and
 * that the results depend on nothing but the inputs. */
#include "support/host.h"
#include "techniques/maps.h"

#include <pthread.h>

static const gn_vec3 origin = {0, 0, 0};

static gn_light the_sun(void)
{
    return gn_light_sun((gn_vec3){0.5, -0.2, 0.7}, 0);
}

static gn_light the_lamp(void)
{
    return gn_light_point((gn_vec3){0.1, -0.9, 2.2}, 0);
}

static gn_view the_view(void)
{
    return (gn_view){test_still_life_camera(), 75, 51};
}

static gn_scene *still_life(gn_context *context)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(context, &shape);
    test_shape_free(&shape);
    return scene;
}

static uint64_t draw_count(const gn_shadow *shadow)
{
    uint64_t count = 0;
    for (size_t i = 0; i < gn_shadow_map_count(shadow); i++)
        count += map_describe(shadow, i).draw_count;
    return count;
}

static void maps_are_drawn_only_when_they_move(void **state)
{
    gn_scene *scene = still_life(*state);
    gn_view view = the_view(), moved = view;
    moved.camera.eye.x += 1e-3;
    test_probes probes = map_truth(scene, the_sun(), view);
    size_t before = gn_context_memory(*state);
    gn_shadow *shadow = map_create(scene, the_sun(), "size=256:cascades=3");
    assert_true(gn_context_memory(*state) - before < 256 * 256);
    map_focus_on_view(shadow, view);
    free(map_query(shadow, &probes));
    map_focus_on_view(shadow, view);
    assert_int_equal(draw_count(shadow), 3);
    map_focus_on_view(shadow, moved);
    assert_int_equal(draw_count(shadow), 6);
    gn_shadow_destroy(shadow);

    for (int is_lamp = 0; is_lamp < 2; is_lamp++) {
        shadow = map_create(scene, is_lamp ? the_lamp() : the_sun(), "size=256:fit=%s",
                            is_lamp ? "tight" : "stable");
        map_focus_on_view(shadow, view);
        uint64_t first = draw_count(shadow);
        map_focus_on_view(shadow, moved);
        assert_true(first > 0);
        assert_int_equal(draw_count(shadow), first);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

/* Maps of this size are large enough for the context to keep. */
static void a_map_drawn_into_reused_memory_is_the_same(void **state)
{
    gn_scene *scene = still_life(*state);
    test_probes probes = map_truth(scene, the_sun(), the_view());
    size_t before = gn_context_memory(*state);
    double errors[4];
    for (size_t i = 0; i < GN_COUNT(errors); i++) {
        gn_shadow *shadow =
            map_create(scene, i == 1 ? the_lamp() : the_sun(), "size=%d", i == 3 ? 1500 : 750);
        errors[i] = map_error(shadow, &probes);
        assert_true(gn_context_memory(*state) - before > sizeof(float[750][750]));
        gn_shadow_destroy(shadow);
        assert_int_equal(gn_context_memory(*state), before);
    }
    assert_near(errors[2], errors[0], 0);
    assert_true(errors[3] < errors[0]);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

typedef struct caller {
    const gn_shadow *shadow;
    gn_receivers receivers;
    float *visibility;
    gn_status status;
} caller;

static void *call(void *data)
{
    caller *c = data;
    c->status = gn_shadow_query(c->shadow, &c->receivers, c->visibility);
    return NULL;
}

static void with_no_focus_the_first_of_many_queries_draws_the_scene(void **state)
{
    gn_scene *scene = still_life(*state);
    test_probes probes = map_truth(scene, the_sun(), the_view());
    gn_shadow *shadow = map_create(scene, the_sun(), "size=1024");
    gn_scene_destroy(scene);
    size_t count = test_probe_count(&probes);
    caller callers[4];
    pthread_t threads[GN_COUNT(callers)];
    for (size_t i = 0; i < GN_COUNT(callers); i++) {
        callers[i] =
            (caller){shadow, test_probes_receivers(&probes), test_array(count, sizeof(float))};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < GN_COUNT(callers); i++)
        pthread_join(threads[i], NULL);
    float *expected = map_query(shadow, &probes), *shares = map_shares(shadow, 0, &probes);
    for (size_t i = 0; i < GN_COUNT(callers); i++) {
        assert_ok(callers[i].status);
        assert_memory_equal(callers[i].visibility, expected, count * sizeof(float));
        free(callers[i].visibility);
    }
    for (size_t i = 0; i < count; i++)
        assert_near(shares[i], 1, 0);
    assert_int_equal(draw_count(shadow), 1);
    assert_near(map_error(shadow, &probes), 0, 0.01);
    free(expected);
    free(shares);
    gn_shadow_destroy(shadow);
    test_probes_free(&probes);
}

/* Far from the origin, so that the matrix must hold the caller's coordinates. */
static void the_matrix_finds_a_caster_in_its_map(void **state)
{
    const gn_vec3 centre = {6.4e6, -2e5, 300};
    const gn_vec3 lamp = gn_vec3_add(centre, (gn_vec3){0.1, 0.2, 3});
    const struct {
        gn_light light;
        gn_map_kind kind;
        size_t count, index;
        double distance;
    } setups[] = {
        {gn_light_sun((gn_vec3){0, 0, 1}, 0), GN_MAP_ORTHOGRAPHIC, 1, 0, 1},
        {gn_light_spot(lamp, gn_vec3_add(lamp, (gn_vec3){0, 0, -1}), 100, 0), GN_MAP_PERSPECTIVE, 1,
         0, 3},
        {gn_light_spot(lamp, centre, 200, 0), GN_MAP_CUBE_FACE, 6, 5, 3},
        {gn_light_point(lamp, 0), GN_MAP_CUBE_FACE, 6, 5, 3},
    };
    test_shape shape = {0};
    test_add_plate(&shape, centre, 5);
    test_add_plate(&shape, gn_vec3_add(centre, (gn_vec3){2, 2, 1}), 0.5);
    gn_scene *scene = test_scene_build(*state, &shape);
    static float texels[100 * 100];
    for (size_t i = 0; i < GN_COUNT(setups); i++) {
        gn_shadow *shadow = map_create(scene, setups[i].light, "size=100");
        assert_int_equal(gn_shadow_map_count(shadow), setups[i].count);
        gn_map map = map_describe(shadow, setups[i].index);
        assert_int_equal(map.kind, setups[i].kind);
        gn_vec3 point = map_project(&map, gn_vec3_add(centre, (gn_vec3){-1, 0.5, 0}));
        size_t texel = (size_t)point.y * map.size + (size_t)point.x;
        assert_ok(gn_shadow_map_read(shadow, setups[i].index, GN_MAP_NEARNESS, texels));
        assert_near(texels[texel], point.z, 1e-5);
        assert_true(texels[0] == -INFINITY);
        assert_ok(gn_shadow_map_read(shadow, setups[i].index, GN_MAP_DISTANCE, texels));
        assert_near(texels[texel], setups[i].distance, 1e-5);
        assert_fails(gn_shadow_map(shadow, setups[i].count, &map), GN_ERROR_ARGUMENT, "no map");
        assert_fails(gn_shadow_map_read(shadow, 0, GN_MAP_DISTANCE, NULL), GN_ERROR_ARGUMENT,
                     "nowhere");
        gn_shadow_destroy(shadow);
    }
    gn_shadow *traced;
    assert_ok(gn_shadow_create(scene, &setups[0].light, NULL, &traced));
    assert_int_equal(gn_shadow_map_count(traced), 0);
    assert_fails(gn_shadow_map_read(traced, 0, GN_MAP_DISTANCE, texels), GN_ERROR_ARGUMENT,
                 "'ray'");
    gn_shadow_destroy(traced);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static gn_status try_to_create(const gn_scene *scene, gn_light light, const char *spec)
{
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    gn_shadow *shadow;
    gn_status status = gn_shadow_create(scene, &light, &technique, &shadow);
    gn_shadow_destroy(shadow);
    return status;
}

static void what_cannot_work_is_refused_with_the_reason(void **state)
{
    gn_scene *scene = still_life(*state);
    gn_light flood = gn_light_spot(the_lamp().position, origin, 150, 0);
    assert_fails(try_to_create(scene, the_lamp(), "map:warp=psm"), GN_ERROR_UNSUPPORTED, "cube");
    assert_fails(try_to_create(scene, flood, "map:warp=lispsm"), GN_ERROR_UNSUPPORTED,
                 "120 degrees");
    assert_fails(try_to_create(scene, the_sun(), "map:warp=psm:fit=stable"), GN_ERROR_UNSUPPORTED,
                 "fit=stable");
    assert_fails(try_to_create(scene, the_sun(), "map:size=16:width=9"), GN_ERROR_UNSUPPORTED,
                 "22 or more");
    assert_fails(try_to_create(scene, the_lamp(), "map:size=32768:filter=convolution:terms=64"),
                 GN_ERROR_LIMIT, "GB of memory");
    gn_scene_destroy(scene);
}

/* The least sizes and odd ones; scenes with nothing in them, and lights in awkward places. */
static void odd_maps_still_give_a_share(void **state)
{
    const gn_light lights[] = {
        gn_light_sun((gn_vec3){1, 0, 0}, 180),
        gn_light_point(origin, 0),
        gn_light_point((gn_vec3){0, 0, 1e9}, 1e3),
        gn_light_spot((gn_vec3){0, 0, 9}, (gn_vec3){0, 0, 10}, 30, 0),
        gn_light_spot((gn_vec3){0, 0, 9}, origin, 0, 0),
        gn_light_rect((gn_vec3){0, 0, 3}, (gn_vec3){40, 0, 0}, origin),
        gn_light_disc((gn_vec3){0, 0, 3}, (gn_vec3){1, 0, 0}, 1),
    };
    static const char *const sizes[] = {"size=10", "size=37:fit=stable", "size=17:cascades=8"};
    test_shape nothing = {0};
    gn_scene *scenes[] = {still_life(*state), test_scene_build(*state, &nothing)};
    test_probes probes =
        map_truth(scenes[0], the_sun(), (gn_view){test_still_life_camera(), 12, 9});
    probes.items[0].position = (gn_vec3){1e14, 0, -1e14};
    probes.items[1].position = lights[3].position;
    for (size_t i = 0; i < GN_COUNT(lights) * MAP_FILTER_COUNT * 6; i++) {
        gn_shadow *shadow =
            map_create(scenes[i % 2], lights[i / 6 % GN_COUNT(lights)], "%s:filter=%s",
                       sizes[i % 3], map_filters[i / 6 / GN_COUNT(lights)].name);
        gn_view view = the_view();
        view.camera.ortho = i % 5 ? 0 : 8;
        if (i % 7 == 0)
            map_focus_on_probes(shadow, &probes);
        else
            map_focus_on_view(shadow, view);
        float *visibility = map_query(shadow, &probes);
        for (size_t k = 0; k < test_probe_count(&probes); k++)
            assert_near(visibility[k], 0.5, 0.5);
        free(visibility);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scenes[0]);
    gn_scene_destroy(scenes[1]);
}

/* The view is queried in bands of `rows`. The results of a sun and a lamp follow each other. */
static float *results_with(gn_context_options options, const char *filter, size_t rows)
{
    gn_context *context = test_context_create(&options);
    gn_scene *scene = still_life(context);
    gn_view view = the_view();
    test_probes probes = map_truth(scene, the_sun(), view);
    size_t count = test_probe_count(&probes);
    for (size_t i = 0; i < count; i += 5)
        memset(probes.items[i].normal, 0, sizeof probes.items[i].normal);
    float *results = test_array(2 * count, sizeof *results);
    for (size_t is_lamp = 0; is_lamp < 2; is_lamp++) {
        gn_light light = is_lamp ? the_lamp() : the_sun();
        *(is_lamp ? &light.radius : &light.angle) = is_lamp ? 0.2 : 5;
        gn_shadow *shadow = map_create(scene, light, "size=131:terms=3:filter=%s", filter);
        map_focus_on_view(shadow, view);
        for (size_t y = 0; y < view.height; y += rows) {
            test_probes band = {probes.items + y * view.width, view.width,
                                gn_size_min(rows, view.height - y)};
            gn_receivers receivers = test_probes_receivers(&band);
            receivers.window = (gn_window){0, y, view.width, view.height};
            assert_ok(
                gn_shadow_query(shadow, &receivers, results + is_lamp * count + y * view.width));
        }
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_context_destroy(context);
    return results;
}

static void results_are_the_same_on_any_tier_threads_and_bands(void **state)
{
    (void)state;
    static const size_t rows[] = {
        [GN_SIMD_BASELINE] = 7, [GN_SIMD_AVX2] = 1, [GN_SIMD_AVX512] = 18};
    gn_view view = the_view();
    for (size_t f = 0; f < MAP_FILTER_COUNT; f++) {
        const char *filter = map_filters[f].name;
        float *expected =
            results_with((gn_context_options){1, GN_SIMD_BASELINE}, filter, view.height);
        for (gn_simd tier = GN_SIMD_BASELINE; gn_simd_is_available(tier);
             tier = test_next_tier(tier)) {
            test_heap heap = {0};
            gn_context_options options = {3, tier, test_heap_allocator(&heap)};
            float *results = results_with(options, filter, rows[tier]);
            for (size_t i = 0; i < 2 * view.width * view.height; i++)
                assert_near(results[i], expected[i], 0);
            free(results);
        }
        free(expected);
    }
}

typedef struct host {
    test_heap heap;
    size_t reports, cancelled_report, failures;
} host;

static bool on_progress(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    host *h = user;
    return ++h->reports != h->cancelled_report;
}

/* Fails at the nth allocation or report after the scene is built, if n is above 0. The call that
 * fails is made again. */
static double error_after_failure(host *h, const char *spec, size_t request, size_t report)
{
    gn_context_options options = {1, .allocator = test_heap_allocator(&h->heap)};
    options.on_progress = on_progress;
    options.user = h;
    gn_context *context;
    assert_ok(gn_context_create(&options, &context));
    gn_scene *scene = still_life(context);
    gn_view view = {test_still_life_camera(), 20, 15};
    gn_light light = gn_light_sun((gn_vec3){0.5, -0.2, 0.7}, 2);
    test_probes probes = map_truth(scene, light, view);
    gn_receivers receivers = test_probes_receivers(&probes);
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    h->heap.refused_request = request ? h->heap.requests + request : 0;
    h->cancelled_report = report ? h->reports + report : 0;

    gn_shadow *shadow;
    float visibility[20 * 15];
    while (gn_shadow_create(scene, &light, &technique, &shadow) != GN_OK)
        h->failures++;
    while (gn_shadow_query(shadow, &receivers, visibility) != GN_OK)
        h->failures++;
    while (gn_shadow_focus(shadow, &(gn_focus){.view = &view}) != GN_OK)
        h->failures++;
    h->heap.refused_request = h->cancelled_report = 0;
    double error = map_error(shadow, &probes);
    gn_shadow_destroy(shadow);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    assert_int_equal(h->heap.live_blocks, 0);
    return error;
}

static void any_allocation_may_fail_and_any_report_cancel(void **state)
{
    (void)state;
    static const char *const specs[] = {"map:size=48:cascades=2",
                                        "map:size=48:cascades=2:filter=evsm"};
    for (size_t i = 0; i < 2 * GN_COUNT(specs); i++) {
        double expected = error_after_failure(&(host){0}, specs[i / 2], 0, 0);
        size_t n = 1;
        for (;; n++) {
            host h = {0};
            assert_near(error_after_failure(&h, specs[i / 2], i % 2 ? n : 0, i % 2 ? 0 : n),
                        expected, 0);
            if (!h.failures)
                break;
            assert_int_equal(h.failures, 1);
        }
        assert_true(n > 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(maps_are_drawn_only_when_they_move),
        test_with_context(a_map_drawn_into_reused_memory_is_the_same),
        test_with_context(with_no_focus_the_first_of_many_queries_draws_the_scene),
        test_with_context(the_matrix_finds_a_caster_in_its_map),
        test_with_context(what_cannot_work_is_refused_with_the_reason),
        test_with_context(odd_maps_still_give_a_share),
        cmocka_unit_test(results_are_the_same_on_any_tier_threads_and_bands),
        cmocka_unit_test(any_allocation_may_fail_and_any_report_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
