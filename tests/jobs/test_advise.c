/* Advice from needs against the field's practice, and from scenes against what `compare` measures.
 * Budgets of time are either endless or impossible, so nothing here depends on a clock. */
#include "scene/census.h"
#include "support/shapes.h"

#include <gnomon/tools.h>

#include <stdio.h>

static gn_advice advice;

static bool says(const char *words)
{
    for (size_t i = 0; i < advice.reason_count; i++)
        if (strstr(advice.reasons[i], words))
            return true;
    return false;
}

static void needs_lead_to_the_usual_choice(void **state)
{
    static const struct {
        const char *needs, *spec, *patent;
        gn_advise_options options;
    } cases[] = {
        {"", "map:size=2048:cascades=1:filter=pcf:width=3"},
        {"hard", "volume:count=zfail", "US 6,384,822"},
        {"hard,planar-only", "planar"},
        {"hard, Large-World", "map:size=2048:cascades=4:fit=stable", "US 9,111,395"},
        {"hard,motion-blur", "map"},
        {"hard,voxels", "map"},
        {"soft", "map:size=2048:cascades=1:filter=contact", "US 8,462,156"},
        {"hair", "deep", "US 6,760,024"},
        {"transparent,soft", "ray", NULL, {.renderer = GN_RENDERER_RASTER}},
        {"hard", "ray", NULL, {.renderer = GN_RENDERER_RAYTRACER}},
        {"hard", "ray", NULL, {.use = GN_USE_OFFLINE}},
        {"hard", "map", NULL, {.use = GN_USE_OFFLINE, .renderer = GN_RENDERER_RASTER}},
        {"large-world", "ray", NULL, {.use = GN_USE_OFFLINE, .renderer = GN_RENDERER_RASTER}},
        {"", "map:size=1024", NULL, {.platform = GN_PLATFORM_MOBILE}},
        {"", "map:size=512", NULL, {.memory_bytes = 2000000}},
        {"transparent", "ray", NULL, {.memory_bytes = 1000000}},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        gn_advise_options options = cases[i].options;
        assert_ok(gn_needs_parse(*state, cases[i].needs, &options.needs));
        assert_ok(gn_advise(*state, NULL, &options, &advice));
        assert_memory_equal(advice.choice.spec, cases[i].spec, strlen(cases[i].spec));
        assert_int_equal(advice.patent_count, cases[i].patent != NULL);
        if (cases[i].patent)
            assert_string_equal(advice.patents[0].number, cases[i].patent);
    }
    assert_fails(gn_needs_parse(*state, "soft,hiar", &(uint32_t){0}), GN_ERROR_ARGUMENT, "'hair'?");
    assert_fails(gn_advise(*state, NULL, &(gn_advise_options){.budget_ms = NAN}, &advice),
                 GN_ERROR_ARGUMENT, "budget");
}

static void effects_come_with_their_command(void **state)
{
    gn_advise_options options = {GN_NEED_STATIC | GN_NEED_GLOBAL_ILLUMINATION};
    assert_ok(gn_advise(*state, NULL, &options, &advice));
    assert_string_equal(advice.command, "gnomon bake SCENE -t ray -o baked.glb --bounces 2");
    options.needs = GN_NEED_STATIC | GN_NEED_ATMOSPHERE | GN_NEED_MOTION_BLUR;
    assert_ok(gn_advise(*state, NULL, &options, &advice));
    assert_non_null(strstr(advice.command, "gnomon render SCENE -t map"));
    assert_non_null(strstr(advice.command, " --fog "));
    assert_non_null(strstr(advice.command, " --shutter "));
    assert_true(says("--baked"));
}

/* Most needs have the name of the capability that they call for. */
static void check_able(uint32_t needs)
{
    uint32_t held = gn_technique_describe(advice.technique.kind)->capabilities;
    for (uint32_t need = 1; need <= needs; need <<= 1)
        for (uint32_t capability = 1; capability < 1u << GN_CAPABILITY_COUNT; capability <<= 1)
            if (needs & need && strcmp(gn_need_name(need), gn_capability_name(capability)) == 0)
                assert_true(held & capability);
    assert_true(held & GN_CAN_FOG || !(needs & GN_NEED_ATMOSPHERE));
    assert_true(held & GN_CAN_CAST_ANYWHERE || needs & GN_NEED_PLANAR_ONLY);
}

static void any_needs_get_an_able_technique(void **state)
{
    test_random random = {7};
    for (int round = 0; round < 1000; round++) {
        gn_advise_options options = {.use = round % 2,
                                     .platform = round / 2 % 4,
                                     .renderer = round % 3,
                                     .memory_bytes = round % 5 ? 0 : 1u << (10 + round % 21)};
        for (int need = 0; need < GN_NEED_COUNT; need++)
            options.needs |= (uint32_t)(test_uniform(&random, 0, 1) < 0.2) << need;
        assert_ok(gn_advise(*state, NULL, &options, &advice));
        check_able(options.needs);
        assert_false(options.use == GN_USE_OFFLINE && advice.technique.kind == GN_TECHNIQUE_VOLUME);
        assert_int_equal(advice.rejected_count, GN_TECHNIQUE_KIND_COUNT - 1);
        assert_in_range(advice.reason_count, 3, GN_MAX_REASONS - 1);
    }
}

static void the_census_finds_open_and_tangled_edges(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    test_add_triangle(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1, 0, 0}, (gn_vec3){0, -1, -1});
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_census census;
    assert_ok(gn_scene_census(scene, &census));
    assert_memory_equal(&census, (&(gn_census){13, 20, 2, 1}), sizeof census);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static gn_subject still_life(gn_context *context, const gn_light *light)
{
    test_shape shape = test_still_life();
    gn_subject subject = {test_scene_build(context, &shape), light, 1,
                          test_still_life_camera(),          64,    40};
    test_shape_free(&shape);
    return subject;
}

static double error_of(gn_context *context, const gn_subject *subject, const char *spec)
{
    gn_technique technique;
    gn_comparison *comparison;
    assert_ok(gn_technique_parse(context, spec, &technique));
    assert_ok(gn_compare(context, subject, &(gn_compare_options){&technique, 1, 1}, &comparison));
    double error = comparison->measurements[0].errors.mean;
    gn_comparison_destroy(comparison);
    return error;
}

static void a_scene_is_timed_within_its_limits(void **state)
{
    gn_light sun = gn_light_sun((gn_vec3){-1, 0.3, 1}, 0);
    gn_subject subject = still_life(*state, &sun);
    assert_ok(gn_advise(*state, &subject,
                        &(gn_advise_options){.budget_ms = 1e9, .memory_bytes = 3000000}, &advice));
    assert_true(advice.meets_all && advice.basis == GN_ADVICE_TIMED);
    assert_near(advice.choice.mean_error, 0, 0);
    assert_int_equal(advice.settled.needs, GN_NEED_HARD);
    assert_non_null(strstr(advice.device, "2 threads"));
    assert_true(says("is well formed") && advice.rejected_count >= GN_TECHNIQUE_KIND_COUNT - 1);

    subject.metres_per_unit = 100;
    assert_ok(gn_advise(*state, &subject, &(gn_advise_options){.budget_ms = 1e-9}, &advice));
    assert_true(!advice.meets_all && says("Nothing keeps within 1e-09 ms"));
    assert_int_equal(advice.settled.needs, GN_NEED_HARD | GN_NEED_LARGE_WORLD);

    sun.angle = 5;
    assert_ok(gn_advise(*state, &subject,
                        &(gn_advise_options){.max_error = 0.001, .memory_bytes = 3000000},
                        &advice));
    assert_true(advice.meets_all && advice.choice.mean_error <= 0.001);
    assert_near(error_of(*state, &subject, advice.choice.spec), advice.choice.mean_error, 0);

    /* One sample would be one instant, and so no blur at all. */
    assert_ok(gn_advise(*state, &subject,
                        &(gn_advise_options){.needs = GN_NEED_MOTION_BLUR,
                                             .max_error = 0.5,
                                             .memory_bytes = 3000000},
                        &advice));
    assert_true(advice.technique.kind != GN_TECHNIQUE_RAY || advice.technique.samples >= 16);
    assert_ok(gn_advise(*state, NULL,
                        &(gn_advise_options){.needs = GN_NEED_MOTION_BLUR | GN_NEED_SOFT,
                                             .platform = GN_PLATFORM_MOBILE,
                                             .renderer = GN_RENDERER_RAYTRACER},
                        &advice));
    assert_string_equal(advice.choice.spec, "ray:samples=16");
    gn_scene_destroy((gn_scene *)subject.scene);
}

static void without_a_gpu_work_stands_in_for_time(void **state)
{
    gn_light sun = gn_light_sun((gn_vec3){-1, 0.3, 1}, 5);
    gn_subject subject = still_life(*state, &sun);
    gn_advise_options options = {
        .platform = GN_PLATFORM_MOBILE, .budget_ms = 1e-9, .work = {.texels = 256 * 256}};
    assert_ok(gn_advise(*state, &subject, &options, &advice));
    assert_true(advice.meets_all && advice.basis == GN_ADVICE_COUNTED && !*advice.device);
    assert_true(isnan(advice.choice.time_ms) && says("no GPU to time") && says("was not checked"));
    assert_non_null(strstr(advice.choice.spec, ":cascades="));
    assert_true(advice.technique.cascades * pow(advice.technique.size, 2) <= 256 * 256);
    assert_true(advice.choice.work.taps <= 16 && advice.choice.work.passes <= 6);

    static const char *const filters[] = {"bilinear", "pcf", "poisson:samples=16",
                                          "contact:samples=8", "contact:samples=8:width=1"};
    for (size_t i = 0; i < 2 * GN_COUNT(filters); i++) {
        char spec[GN_SPEC_SIZE];
        snprintf(spec, sizeof spec, "map:%s:filter=%s",
                 i % 2 ? "size=256:cascades=1" : "size=176:cascades=2", filters[i / 2]);
        assert_true(error_of(*state, &subject, spec) > 0.9 * advice.choice.mean_error);
    }

    options.needs = GN_NEED_SOFT;
    options.work = (gn_work){128 * 128, 1, 8};
    assert_ok(gn_advise(*state, &subject, &options, &advice));
    assert_true(advice.meets_all && advice.technique.filter == GN_FILTER_CONTACT);
    assert_memory_equal(&advice.choice.work, &options.work, sizeof options.work);
    gn_scene_destroy((gn_scene *)subject.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(needs_lead_to_the_usual_choice),
        test_with_context(effects_come_with_their_command),
        test_with_context(any_needs_get_an_able_technique),
        test_with_context(the_census_finds_open_and_tangled_edges),
        test_with_context(a_scene_is_timed_within_its_limits),
        test_with_context(without_a_gpu_work_stands_in_for_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
