/* The metrics against sums done by hand, and comparisons of scenes whose faults are known. */
#include "support/host.h"
#include "support/shapes.h"

#include <gnomon/tools.h>

#include <stdio.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    MOST_SPECS = 8
};

static void the_metrics_are_those_found_by_hand(void **state)
{
    const float truth[] = {0, 0, 0, 0.5f, 0.25f, 1, 1, 1};
    const float mask[] = {0, 0.5f, 0.0625f, 0.75f, 0.25f, 0, 0.875f, 1};
    gn_errors errors;
    assert_ok(gn_mask_errors(*state, &(gn_mask_pair){truth, mask, 4, 2}, &errors));
    assert_near(errors.mean, (0.5 + 0.0625 + 0.25 + 1 + 0.125) / 8, 0);
    assert_near(errors.false_lit, 2.0 / 8, 0);
    assert_near(errors.false_dark, 2.0 / 8, 0);
    assert_near(errors.penumbra, (0.25 + 0) / 2, 0);

    const bool is_penumbra[8] = {[1] = true, [5] = true};
    assert_ok(gn_mask_errors(*state, &(gn_mask_pair){truth, mask, 8, 1, is_penumbra}, &errors));
    assert_near(errors.penumbra, (0.5 + 1) / 2, 0);
    assert_ok(gn_mask_errors(*state, &(gn_mask_pair){truth, mask, 3, 1}, &errors));
    assert_true(isnan(errors.penumbra));
    assert_fails(gn_mask_errors(*state, &(gn_mask_pair){truth, NULL, 3, 1}, &errors),
                 GN_ERROR_ARGUMENT, "two masks");
}

static void the_metrics_match_plain_sums_on_random_masks(void **state)
{
    test_random random = {6};
    for (int round = 0; round < 6; round++) {
        size_t width = (size_t)test_uniform(&random, 1, 700), count = width * 101;
        float *truth = test_array(2 * count, sizeof *truth), *mask = truth + count;
        double sum = 0, lit = 0;
        for (size_t i = 0; i < count; i++) {
            truth[i] = (float)test_uniform(&random, 0, 1);
            mask[i] = round ? (float)test_uniform(&random, 0, 1) : NAN;
            sum += round ? fabs((double)mask[i] - truth[i]) : 1;
            lit += mask[i] - truth[i] > 0.1f;
        }
        gn_errors errors, swapped;
        assert_ok(gn_mask_errors(*state, &(gn_mask_pair){truth, mask, width, 101}, &errors));
        assert_ok(gn_mask_errors(*state, &(gn_mask_pair){mask, truth, 101, width}, &swapped));
        assert_near(errors.mean, sum / (double)count, 1e-7);
        assert_near(errors.false_lit, lit / (double)count, 0);
        assert_near(swapped.mean, errors.mean, 0);
        assert_near(swapped.false_dark, errors.false_lit, 0);
        free(truth);
    }
}

/* Frees the shape. `specs` has spaces between. */
static gn_comparison *compare(gn_context *context, test_shape *shape, gn_subject subject,
                              const char *specs)
{
    gn_technique techniques[MOST_SPECS];
    gn_compare_options options = gn_compare_options_default();
    options.techniques = techniques;
    options.runs = 3;
    char spec[GN_SPEC_SIZE];
    for (int length; sscanf(specs, "%1000s%n", spec, &length) == 1; specs += length)
        assert_ok(gn_technique_parse(context, spec, &techniques[options.technique_count++]));

    gn_scene *scene = test_scene_build(context, shape);
    subject.scene = scene;
    subject.light_count += !subject.light_count;
    subject.width = WIDTH;
    subject.height = HEIGHT;
    gn_comparison *comparison;
    assert_ok(gn_compare(context, &subject, &options, &comparison));
    gn_scene_destroy(scene);
    test_shape_free(shape);
    return comparison;
}

static gn_camera plan(gn_vec3 eye, double height)
{
    gn_camera camera = gn_camera_look_at(eye, (gn_vec3){eye.x, eye.y, eye.z - 1});
    camera.ortho = height;
    return camera;
}

/* A half-plane at depth 1 and a plane at 9 hide all of a floor at 10. Under the edge the mean depth
 * is 5 and its variance 16, so Chebyshev's bound is 16 / (16 + 25). */
static void variance_maps_leak_under_an_edge(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 20);
    test_add_plate(&shape, (gn_vec3){0, 0, 1}, 20);
    test_add_quad(&shape, (gn_vec3){-5, 0, 9}, (gn_vec3){10, 0, 0}, (gn_vec3){0, 20, 0});
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_comparison *result = compare(
        *state, &shape, (gn_subject){.lights = &sun, .camera = plan((gn_vec3){0, 0, 0.5}, 2)},
        "map:size=128:cascades=1:width=16:filter=variance:bleed=0 "
        "map:size=128:cascades=1:width=16");
    const gn_measurement *variance = &result->measurements[0], *pcf = &result->measurements[1];
    const uint8_t *middle = variance->mask + HEIGHT / 2 * WIDTH + WIDTH / 2;
    assert_near((middle[-1] + middle[0]) / (2 * 255.0), 16.0 / 41, 0.04);
    assert_true(variance->errors.false_lit > 0.05);
    assert_near(variance->errors.false_dark, 0, 0);
    assert_true(variance->worst.x < WIDTH / 2 &&
                variance->worst.x + variance->worst.width > WIDTH / 2);
    assert_near(pcf->errors.mean, 0, 0);
    gn_comparison_destroy(result);
}

/* The cube [0, 1]^3 on a floor, from above, under a sun 30 degrees high: 6 x 4 is in view. */
static gn_comparison *compare_yard(gn_context *context, gn_vec3 place, gn_subject lights,
                                   const char *specs)
{
    test_shape shape = {0};
    test_add_plate(&shape, place, 12);
    test_add_box(&shape, place, gn_vec3_add(place, (gn_vec3){1, 1, 1}));
    lights.camera = plan(gn_vec3_add(place, (gn_vec3){1, 0.5, 5}), 4);
    return compare(context, &shape, lights, specs);
}

static void a_bias_of_nothing_gives_acne_and_a_huge_one_detaches(void **state)
{
    gn_light sun = gn_light_sun((gn_vec3){-sqrt(3), 0, 1}, 0);
    for (int is_far = 0; is_far < 2; is_far++) {
        gn_comparison *result = compare_yard(
            *state, (gn_vec3){is_far * 640000, is_far * 5400000, 0}, (gn_subject){.lights = &sun},
            "map:size=512:cascades=1 map:size=512:cascades=1:bias=0 "
            "map:size=512:cascades=1:bias=1.8 ray");
        const gn_measurement *all = result->measurements;
        assert_true(all[0].errors.false_dark < 0.005 && all[0].errors.false_lit < 0.005);
        assert_true(all[1].errors.false_dark > 0.2 && all[1].errors.false_lit < 0.005);

        /* From x = 1 to 1.8 cos 30 degrees, the floor is moved out through the sunny face. */
        assert_near(all[2].errors.false_lit, (1.8 * cos(gn_radians(30)) - 1) / 24, 0.003);
        assert_true(all[2].errors.false_dark < 0.005);

        assert_true(all[3].errors.mean == 0 && all[3].flicker == 0 && all[3].is_on_front);
        assert_true(isnan(all[3].errors.penumbra));
        assert_in_range(all[0].memory_bytes, 4 * 512 * 512, 8 * 512 * 512);
        assert_in_range(all[3].memory_bytes, 0, 512 * 512);
        gn_comparison_destroy(result);
    }
}

static void penumbras_are_those_of_single_lights(void **state)
{
    gn_light suns[] = {gn_light_sun((gn_vec3){-1, 0, 1}, 0), gn_light_sun((gn_vec3){1, 0, 1}, 0)};
    for (int is_soft = 0; is_soft < 2; is_soft++) {
        suns[1].angle = 10 * is_soft;
        gn_comparison *result =
            compare_yard(*state, (gn_vec3){0, 0, 0}, (gn_subject){.lights = suns, .light_count = 2},
                         "ray:samples=2 ray:samples=512");
        const gn_measurement *few = &result->measurements[0], *many = &result->measurements[1];
        assert_string_equal(result->truth_spec, is_soft ? "ray:samples=2048" : "ray");
        assert_int_equal(isnan(few->errors.penumbra), !is_soft);
        if (is_soft)
            assert_true(few->errors.penumbra > 10 * many->errors.penumbra &&
                        few->errors.penumbra > 10 * few->errors.mean &&
                        few->flicker > 10 * many->flicker && many->flicker > 0);
        gn_comparison_destroy(result);
    }
}

static void only_maps_that_follow_the_camera_flicker(void **state)
{
    gn_light sun = gn_light_sun((gn_vec3){-1, 0.3, 1}, 0);
    test_shape shape = test_still_life();
    gn_comparison *result =
        compare(*state, &shape, (gn_subject){.lights = &sun, .camera = test_still_life_camera()},
                "map:size=128:cascades=1 map:size=128:cascades=1:fit=stable ray scanline volume");
    assert_true(result->measurements[0].flicker > 1e-4);
    assert_true(result->measurements[1].flicker < 0.1 * result->measurements[0].flicker);
    for (size_t i = 2; i < result->count; i++)
        assert_true(result->measurements[i].flicker < 1e-6);
    gn_comparison_destroy(result);
}

static void a_technique_that_refuses_is_skipped_quietly(void **state)
{
    gn_light panel = gn_light_rect((gn_vec3){0, 0, 9}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 1, 0});
    assert_fails(gn_compare(*state, NULL, NULL, &(gn_comparison *){NULL}), GN_ERROR_ARGUMENT,
                 "needs a scene");
    gn_comparison *result = compare_yard(*state, (gn_vec3){0, 0, 0}, (gn_subject){.lights = &panel},
                                         "deep ray map:size=2");
    assert_non_null(strstr(test_message(), "needs a scene"));
    assert_non_null(strstr(result->measurements[0].refusal, "cannot handle rect and disc"));
    assert_non_null(strstr(result->measurements[2].refusal, "no room for the filter"));
    assert_string_equal(result->measurements[2].spec, "map:size=2");
    assert_false(result->measurements[0].is_on_front);
    assert_true(result->measurements[1].is_on_front);
    gn_comparison_destroy(result);
}

static bool count_down(void *user, const char *phase, double done)
{
    (void)phase;
    assert_true(done >= 0 && done <= 1);
    return --*(int *)user != 0;
}

/* Each allocation fails in turn, and then each report of progress cancels. */
static void a_job_that_is_cut_short_leaks_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    int reports_left = 0;
    gn_context *context =
        test_context_create(&(gn_context_options){.threads = 1,
                                                  .allocator = test_heap_allocator(&heap),
                                                  .on_progress = count_down,
                                                  .user = &reports_left});
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 4);
    gn_scene *scene = test_scene_build(context, &shape);
    gn_light sun = gn_light_sun((gn_vec3){0, 1, 1}, 0);
    gn_subject subject = {scene, &sun, 1, plan((gn_vec3){0, 0, 1}, 2), 1, 3};
    gn_technique ray = gn_technique_default(GN_TECHNIQUE_RAY);
    for (int cancels = 0; cancels < 2; cancels++) {
        gn_comparison *result = NULL;
        for (size_t turn = 1, held = heap.live_blocks; !result; turn++) {
            assert_int_equal(heap.live_blocks, held);
            heap.refused_request = cancels ? 0 : heap.requests + turn;
            reports_left = cancels * (int)turn;
            gn_status status =
                gn_compare(context, &subject, &(gn_compare_options){&ray, 1, 2, 0, true}, &result);
            assert_true(result || status == (cancels ? GN_ERROR_CANCELLED : GN_ERROR_MEMORY));
        }
        gn_comparison_destroy(result);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(the_metrics_are_those_found_by_hand),
        test_with_context(the_metrics_match_plain_sums_on_random_masks),
        test_with_context(variance_maps_leak_under_an_edge),
        test_with_context(a_bias_of_nothing_gives_acne_and_a_huge_one_detaches),
        test_with_context(penumbras_are_those_of_single_lights),
        test_with_context(only_maps_that_follow_the_camera_flicker),
        test_with_context(a_technique_that_refuses_is_skipped_quietly),
        cmocka_unit_test(a_job_that_is_cut_short_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
