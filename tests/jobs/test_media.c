/* Density volumes in the shaded pass. */
#include "jobs/studio.h"
#include "support/host.h"

/* Stands over x and y from -2 to 2. */
static void add_slab(studio *set, double bottom, double top, float density, float albedo)
{
    gn_material material = {.color = {albedo, albedo, albedo, 1}, .texture = GN_NONE};
    gn_smoke slab = {&density,
                     {1, 1, 1},
                     .origin = {-2, -2, bottom},
                     .edges = {{4, 0, 0}, {0, 4, 0}, {0, 0, top - bottom}},
                     .extinction = {1, 2, 0}};
    uint32_t id;
    assert_ok(gn_model_add_material(set->model, &material, &id));
    assert_ok(gn_model_add_smoke(set->model, &slab, id, &id));
    assert_ok(gn_model_add_instance(set->model, id, NULL));
}

static studio open_under_sun(const gn_context_options *options)
{
    studio set = studio_open(options);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    assert_ok(gn_model_add_light(set.model, &sun));
    set.options.ambient = set.options.background = (gn_vec3){0, 0, 0};
    set.options.width = set.options.height = 24;
    return set;
}

static void soot_dims_light_on_both_its_ways_and_ends_at_surfaces(void **state)
{
    (void)state;
    studio set = open_under_sun(NULL);
    studio_add_floor(&set, 20);
    add_slab(&set, -3, 1, 0.3f, 0);
    add_slab(&set, 0.5, 1.5, 0.2f, 0);
    studio_render(&set);
    const float *clear = studio_plan_pixel(&set, 3, 3), *dim = studio_plan_pixel(&set, 0, 0);
    for (int channel = 0; channel < 3; channel++)
        assert_near(dim[channel] / clear[channel], exp(-2 * 0.5 * ((channel + 1) % 3)), 1e-3);
    studio_close(&set);
}

static void soot_is_seen_behind_and_between_panes(void **state)
{
    (void)state;
    studio set = open_under_sun(NULL);
    set.options.background = (gn_vec3){1, 1, 1};
    set.model->lights[0].toward = (gn_vec3){1, 0, 0};
    gn_material glass = {
        .color = {0, 0, 0, 1}, .texture = GN_NONE, .transmittance = {0.8f, 0.8f, 0.8f}};
    assert_ok(gn_model_add_material(set.model, &glass, NULL));
    studio_add_box(&set, (gn_vec3){-9, -9, 0}, (gn_vec3){9, 9, 1});
    set.model->meshes[0].material = 0;
    add_slab(&set, -1, 2, 0.2f, 0);
    studio_render(&set);
    const float *clear = studio_plan_pixel(&set, 3, 3), *dim = studio_plan_pixel(&set, 0, 0);
    for (int channel = 0; channel < 3; channel++) /* the panes' own sheen is dimmed by less */
        assert_near(dim[channel] / clear[channel], exp(-0.6 * ((channel + 1) % 3)), 0.04);
    studio_close(&set);
}

/* Lit and seen from above, a slab of optical depth d gives albedo x (1 - exp(-2 d)) / 2 by
 * scattering once. Later scattering adds a share of that which is under d, and is all that
 * reaches the shadow. */
static void thin_smoke_scatters_once_and_receives_shadows(void **state)
{
    (void)state;
    studio set = open_under_sun(NULL);
    add_slab(&set, 0, 1, 0.1f, 0.5f);
    studio_add_box(&set, (gn_vec3){-9, -9, 500}, (gn_vec3){0, 9, 501});
    set.options.camera.eye.z = 100;
    studio_render(&set);
    for (int channel = 0; channel < 3; channel++) {
        double depth = 0.1 * ((channel + 1) % 3), once = 0.5 * (1 - exp(-2 * depth)) / 2;
        assert_near(studio_plan_pixel(&set, 1, 0)[channel], once * (1 + depth / 2),
                    once * depth / 2 + 1e-6);
        assert_near(studio_plan_pixel(&set, -1, 0)[channel], 0, once * depth + 1e-6);
    }
    studio_close(&set);
}

static void failed_allocations_leak_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context_options options = gn_context_options_default();
    options.threads = 1;
    options.allocator = test_heap_allocator(&heap);
    studio set = open_under_sun(&options);
    set.options.width = set.options.height = 4;
    add_slab(&set, 0, 1, 0, 1);
    gn_status status = GN_ERROR_MEMORY;
    for (size_t refused = 1; status != GN_OK; refused++) {
        heap.refused_request = heap.requests + refused;
        status = studio_try_render(&set);
        assert_true(status == GN_ERROR_MEMORY || (status == GN_OK && refused > 10));
    }
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soot_dims_light_on_both_its_ways_and_ends_at_surfaces),
        cmocka_unit_test(soot_is_seen_behind_and_between_panes),
        cmocka_unit_test(thin_smoke_scatters_once_and_receives_shadows),
        cmocka_unit_test(failed_allocations_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
