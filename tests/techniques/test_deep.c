/* Deep maps on what lets light through. The shared suite tries them on opaque surfaces. */
#include "support/host.h"
#include "support/shapes.h"
#include "support/volumes.h"

#include <stdio.h>

#define SMALL "deep:size=64"

static const gn_vec3 up = {0, 0, 1};

static gn_receivers list_of(const gn_vec3 *points, size_t count)
{
    return (gn_receivers){count, 1, .positions_double = &points->x};
}

/* A sun, a spot and a point light, all straight above the origin. */
static gn_light overhead(int kind)
{
    gn_vec3 position = {0, 0, 9};
    if (kind == 0)
        return gn_light_sun(up, 0);
    return kind == 1 ? gn_light_spot(position, (gn_vec3){0, 0, 0}, 60, 0)
                     : gn_light_point(position, 0);
}

static void add_shape(gn_scene *scene, test_shape *shape, float red, float green, float blue)
{
    gn_mesh mesh = test_shape_mesh(shape);
    memcpy(mesh.transmittance, (float[]){red, green, blue}, sizeof mesh.transmittance);
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    test_shape_free(shape);
}

static void add_pane(gn_scene *scene, gn_vec3 centre, double side, float red, float green,
                     float blue)
{
    test_shape pane = {0};
    test_add_plate(&pane, centre, side);
    add_shape(scene, &pane, red, green, blue);
}

static void panes_multiply_in_colour_and_do_not_shade_themselves(void **state)
{
    for (int order = 0; order < 2; order++) {
        gn_scene *scene;
        assert_ok(gn_scene_create(*state, &scene));
        add_pane(scene, (gn_vec3){0, 0, 1 + order}, 3, 0.9f, 0.2f, 0.2f);
        add_pane(scene, (gn_vec3){0, 0, 2 - order}, 3, 0.5f, 0.5f, 1);
        add_pane(scene, (gn_vec3){0, 0, 0}, 3, 0, 0, 0);
        const gn_vec3 points[] = {{0.2, 0.3, 0}, {0.2, 0.3, 1}, {0.2, 0.3, 2}, {0.2, 0.3, -1}};
        const double expected[][3] = {{0.45, 0.1, 0.2},
                                      {order ? 0.9 : 0.5, order ? 0.2 : 0.5, order ? 0.2 : 1},
                                      {1, 1, 1},
                                      {0}};
        gn_receivers receivers = list_of(points, GN_COUNT(points));
        for (int kind = 0; kind < 3; kind++) {
            float *colors = test_colors(scene, overhead(kind), SMALL, &receivers);
            for (size_t i = 0; i < 3 * GN_COUNT(points); i++)
                assert_near(colors[i], expected[i / 3][i % 3], 1e-5);
            free(colors);
        }
        gn_scene_destroy(scene);
    }
}

static void diagonals_and_hubs_count_once(void **state)
{
    test_shape fan = {0};
    test_add_plate(&fan, (gn_vec3){0, 0, 2}, 4);
    for (int i = 0; i < 8; i++)
        test_add_triangle(
            &fan, up, (gn_vec3){2 * cos(i * GN_PI / 4), 2 * sin(i * GN_PI / 4), 1},
            (gn_vec3){2 * cos((i + 1) % 8 * GN_PI / 4), 2 * sin((i + 1) % 8 * GN_PI / 4), 1});
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    add_shape(scene, &fan, 0.5f, 0.5f, 0.5f);
    gn_vec3 points[84];
    for (size_t i = 0; i < GN_COUNT(points); i++) {
        double along = (double)(i % 21) / 10 - 1;
        points[i] = (gn_vec3){along, i / 21 % 2 ? along : -along, i < 42 ? 1.5 : 0};
    }
    gn_receivers receivers = list_of(points, GN_COUNT(points));
    for (int kind = 0; kind < 3; kind++) {
        float *colors = test_colors(scene, overhead(kind), SMALL, &receivers);
        for (size_t i = 0; i < GN_COUNT(points); i++)
            assert_near(colors[3 * i], i < 42 ? 0.5 : 0.25, 1e-6);
        free(colors);
    }
    gn_scene_destroy(scene);
}

/* One thick cell is a single layer, and 700 thin ones are more than a ray's list holds. */
static void a_slab_is_within_tolerance_at_every_depth(void **state)
{
    static float densities[700];
    for (size_t i = 0; i < GN_COUNT(densities); i++)
        densities[i] = 1.5f;
    gn_vec3 points[200];
    for (size_t i = 0; i < GN_COUNT(points); i++)
        points[i] = (gn_vec3){0, 0, -0.5 + 0.015 * (double)i};
    gn_receivers receivers = list_of(points, GN_COUNT(points));
    const double tolerances[] = {0.1, 0.02, 0.001};
    for (uint32_t cells = 1; cells <= 700; cells += 699) {
        gn_smoke slab = {densities,
                         {1, 1, cells},
                         .origin = {-2, -2, 0},
                         .edges = {{4, 0, 0}, {0, 4, 0}, {0, 0, 2.0 / cells}},
                         .extinction = {1, 4, 0.2f}};
        gn_scene *scene = test_smoke_scene(*state, &slab);
        for (int trial = 0; trial < 3; trial++) {
            char spec[64];
            snprintf(spec, sizeof spec, "deep:size=32:samples=%d:tolerance=%g", 16 >> 2 * trial,
                     tolerances[trial]);
            float *colors = test_colors(scene, overhead(2 - trial), spec, &receivers);
            for (size_t i = 0; i < 3 * GN_COUNT(points); i++) {
                double thickness = fmin(fmax(2 - points[i / 3].z, 0), 2);
                bool is_exact =
                    trial == 2 && (thickness == 0 || thickness == 2); /* a sun, outside */
                assert_near(colors[i], exp(-1.5 * slab.extinction[i % 3] * thickness),
                            is_exact ? 1e-4 : tolerances[trial]);
            }
            free(colors);
        }
        gn_scene_destroy(scene);
    }
}

static void more_panes_than_a_list_holds_still_multiply(void **state)
{
    test_shape stack = {0};
    for (int i = 0; i < 600; i++)
        test_add_plate(&stack, (gn_vec3){0, 0, 0.01 * (i * 7 % 600)}, 0.05);
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    add_shape(scene, &stack, 0.997f, 0.997f, 0.997f);
    const gn_vec3 points[] = {{0, 0, -1}, {0, 0, 2.995}};
    gn_receivers receivers = list_of(points, 2);
    float *colors = test_colors(scene, overhead(0), "deep:size=16:samples=1", &receivers);
    assert_near(colors[0], pow(0.997, 600), 1e-4);
    assert_near(colors[3], pow(0.997, 300), 0.02);
    free(colors);
    gn_scene_destroy(scene);
}

/* Two overlapping volumes, a ball of glass and an opaque plate. */
static gn_scene *medley(gn_context *context)
{
    test_random random = {5};
    gn_smoke first = test_puffs(&random, 24, 24, 24, 9), second = test_puffs(&random, 9, 20, 14, 4);
    memcpy(second.extinction, (float[]){1, 0.3f, 2}, sizeof second.extinction);
    gn_scene *scene = test_smoke_scene(context, &first);
    assert_ok(gn_scene_add_smoke(scene, &second, NULL));
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0.4, 0, 0.5}, 0.4, 1);
    add_shape(scene, &ball, 0.9f, 0.6f, 0.3f);
    add_pane(scene, (gn_vec3){-0.5, 0.4, 0.3}, 0.6, 0, 0, 0);
    free((float *)first.densities);
    free((float *)second.densities);
    return scene;
}

static gn_receivers scatter(gn_vec3 *points, size_t count)
{
    test_random random = {6};
    for (size_t i = 0; i < count; i++)
        points[i] = test_point(&random, 1.3);
    return list_of(points, count);
}

static void a_medley_is_close_to_rays_under_every_light(void **state)
{
    gn_scene *scene = medley(*state);
    gn_vec3 points[2000];
    gn_receivers receivers = scatter(points, GN_COUNT(points));
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.3, -0.5, 1}, 0), overhead(1),
                               gn_light_point((gn_vec3){0.1, -0.2, 0}, 0)};
    for (size_t k = 0; k < GN_COUNT(lights); k++) {
        float *exact = test_colors(scene, lights[k], "ray", &receivers);
        float *deep = test_colors(scene, lights[k], "deep:size=128", &receivers);
        double error = 0, shade = 0, count = 3.0 * (double)receivers.width;
        for (size_t i = 0; i < 3 * GN_COUNT(points); i++) {
            error += fabsf(exact[i] - deep[i]) / count;
            shade += (1 - exact[i]) / count;
            assert_true(deep[i] >= 0 && deep[i] <= 1);
        }
        assert_true(shade > 0.1);
        assert_near(error, 0, 0.01);
        free(exact);
        free(deep);
    }
    gn_scene_destroy(scene);
}

static void receivers_outside_the_focus_are_traced(void **state)
{
    gn_scene *scene = medley(*state);
    gn_light sun = overhead(0);
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(*state, SMALL, &technique));
    assert_ok(gn_shadow_create(scene, &sun, &technique, &shadow));
    assert_ok(gn_shadow_focus(shadow,
                              &(gn_focus){.bounds = &(gn_bounds){{-1, -1, -1}, {-0.8, -0.8, 1}}}));
    const gn_vec3 points[] = {{0.4, 0.01, -1}, {-0.5, 0.4, -1}, {0.7, 0.7, -0.5}};
    gn_receivers receivers = list_of(points, GN_COUNT(points));
    float deep[9], *exact = test_colors(scene, sun, "ray", &receivers);
    assert_ok(gn_shadow_query_into(shadow, &receivers, &(gn_output){deep, .channels = 3}));
    assert_memory_equal(deep, exact, sizeof deep);
    free(exact);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
}

static void threads_and_tiers_change_nothing(void **state)
{
    gn_context_options options = gn_context_options_default();
    options.threads = 1;
    options.simd = GN_SIMD_BASELINE;
    gn_context *contexts[] = {*state, test_context_create(&options)};
    gn_vec3 points[500];
    gn_receivers receivers = scatter(points, GN_COUNT(points));
    float *colors[2];
    for (int i = 0; i < 2; i++) {
        gn_scene *scene = medley(contexts[i]);
        colors[i] = test_colors(scene, overhead(1), SMALL ":tolerance=0.002", &receivers);
        gn_scene_destroy(scene);
    }
    assert_memory_equal(colors[0], colors[1], GN_COUNT(points) * 3 * sizeof(float));
    free(colors[0]);
    free(colors[1]);
    test_context_destroy(contexts[1]);
}

static bool stop_once(void *user, const char *phase, double done)
{
    (void)done;
    bool *is_armed = user, stops = *is_armed && strcmp(phase, "deep map") == 0;
    *is_armed &= !stops;
    return !stops;
}

static void a_query_can_be_repeated_after_any_failure(void **state)
{
    (void)state;
    test_heap heap = {0};
    bool is_armed = false;
    gn_context_options options = gn_context_options_default();
    options.threads = 1;
    options.allocator = test_heap_allocator(&heap);
    options.on_progress = stop_once;
    options.user = &is_armed;
    gn_context *context = test_context_create(&options);
    gn_scene *scene = medley(context);
    gn_light sun = overhead(0);
    gn_vec3 points[50];
    gn_receivers receivers = scatter(points, GN_COUNT(points));
    const char *spec = "deep:size=24:tolerance=0.002";
    float *expected = test_colors(scene, sun, spec, &receivers), colors[GN_COUNT(points)][3];
    gn_output output = {colors[0], .channels = 3};
    gn_technique technique;
    assert_ok(gn_technique_parse(context, spec, &technique));
    gn_status status = GN_ERROR_MEMORY;
    for (size_t refused = 0; status != GN_OK; refused++) {
        gn_shadow *shadow;
        assert_ok(gn_shadow_create(scene, &sun, &technique, &shadow));
        is_armed = !refused;
        heap.refused_request = heap.requests + refused;
        status = gn_shadow_query_into(shadow, &receivers, &output);
        assert_true(refused ? status == GN_ERROR_MEMORY || (status == GN_OK && refused > 5)
                            : status == GN_ERROR_CANCELLED);
        heap.refused_request = 0;
        assert_ok(gn_shadow_query_into(shadow, &receivers, &output));
        assert_memory_equal(colors, expected, sizeof colors);
        gn_shadow_destroy(shadow);
    }
    free(expected);
    gn_scene_destroy(scene);
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(panes_multiply_in_colour_and_do_not_shade_themselves),
        test_with_context(diagonals_and_hubs_count_once),
        test_with_context(a_slab_is_within_tolerance_at_every_depth),
        test_with_context(more_panes_than_a_list_holds_still_multiply),
        test_with_context(a_medley_is_close_to_rays_under_every_light),
        test_with_context(receivers_outside_the_focus_are_traced),
        test_with_context(threads_and_tiers_change_nothing),
        cmocka_unit_test(a_query_can_be_repeated_after_any_failure),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
