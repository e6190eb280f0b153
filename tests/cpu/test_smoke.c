/* Density volumes under `ray`, against Beer and Lambert's law and a plain sum. */
#include "device/contact.h"
#include "support/host.h"
#include "support/shapes.h"
#include "support/volumes.h"

static const gn_vec3 up = {0, 0, 1};

static double red_at(const gn_scene *scene, gn_light light, gn_vec3 point)
{
    float *color =
        test_colors(scene, light, "ray", &(gn_receivers){1, 1, .positions_double = &point.x});
    double red = color[0];
    free(color);
    return red;
}

static void a_uniform_grid_is_a_slab_out_to_its_faces(void **state)
{
    static const uint32_t sides[] = {1, 2, 7, 8, 9, 16};
    static float densities[16 * 16 * 16];
    test_random random = {1};
    for (size_t i = 0; i < 4 * GN_COUNT(sides); i++) {
        uint32_t side = sides[i % GN_COUNT(sides)];
        double scale = pow(10, test_uniform(&random, -3, 3));
        gn_transform place = i < GN_COUNT(sides)
                                 ? gn_transform_identity()
                                 : test_placement(&random, scale, test_point(&random, 6.4e6));
        for (size_t cell = 0; cell < GN_COUNT(densities); cell++)
            densities[cell] = (float)(0.7 / test_placement_scale(&place));
        gn_smoke slab = {densities, {side, side, side}, .origin = gn_transform_point(&place, up)};
        slab.edges[0] = gn_transform_vector(&place, (gn_vec3){4.0 / side, 0, 0});
        slab.edges[1] = gn_transform_vector(&place, (gn_vec3){0, 4.0 / side, 0});
        slab.edges[2] = gn_transform_vector(&place, (gn_vec3){0, 0, 2.0 / side});
        gn_scene *scene = test_smoke_scene(*state, &slab);
        gn_light sun = test_place_light(gn_light_sun(up, 0), &place);
        gn_light lamp = test_place_light(gn_light_point((gn_vec3){2, 2, 1.5}, 0), &place);
        static const struct {
            gn_vec3 point;
            double thickness;
        } probes[] = {{{2, 2, 0}, 2},     {{0.001, 3.999, -5}, 2}, {{-0.001, 2, 0}, 0},
                      {{2, 4.001, 0}, 0}, {{1, 1, 2.5}, 0.5},      {{1, 1, 3.5}, 0}};
        for (size_t k = 0; k < GN_COUNT(probes); k++)
            assert_near(red_at(scene, sun, gn_transform_point(&place, probes[k].point)),
                        exp(-0.7 * probes[k].thickness), 1e-5);
        assert_near(red_at(scene, lamp, gn_transform_point(&place, probes[0].point)),
                    exp(-0.35 + 0.7 * 1.5 * (1 - GN_SHORT_OF_LIGHT)), 1e-5);
        gn_scene_destroy(scene);
    }
}

static void sparse_sheared_grids_match_a_plain_sum(void **state)
{
    test_random random = {2};
    for (int round = 0; round < 6; round++) {
        gn_smoke smoke = test_puffs(&random, round % 2 ? 64 : 23, 40, round == 5 ? 1 : 47, 6);
        if (round > 1)
            smoke.edges[1] = gn_vec3_step(gn_vec3_scale(smoke.edges[1], round == 3 ? -1 : 1),
                                          smoke.edges[0], 0.4);
        memcpy(smoke.extinction, (float[]){1, 0.5f, 0}, sizeof smoke.extinction);
        gn_scene *scene = test_smoke_scene(*state, &smoke);
        gn_vec3 points[100], aim = round ? test_direction(&random) : (gn_vec3){-1, 0, 0};
        for (size_t i = 0; i < GN_COUNT(points); i++)
            points[i] = test_point(&random, 1.2);
        gn_light light =
            round % 2 ? gn_light_point(gn_vec3_scale(aim, 0.8), 0) : gn_light_sun(aim, 0);
        float *colors =
            test_colors(scene, light, "ray",
                        &(gn_receivers){GN_COUNT(points), 1, .positions_double = &points->x});
        double deepest = 0;
        for (size_t i = 0; i < GN_COUNT(points); i++) {
            gn_vec3 end = round % 2 ? light.position : gn_vec3_step(points[i], aim, 10);
            double depth = test_optical_depth(&smoke, points[i], end);
            for (int channel = 0; channel < 3; channel++)
                assert_near(colors[3 * i + channel], exp(-depth * smoke.extinction[channel]), 5e-5);
            deepest = fmax(deepest, depth);
        }
        assert_true(deepest > 0.3);
        free(colors);
        free((float *)smoke.densities);
        gn_scene_destroy(scene);
    }
}

static void instances_keep_their_darkness_and_mix_with_meshes(void **state)
{
    gn_scene *scene;
    uint32_t id;
    assert_ok(gn_scene_create(*state, &scene));
    const float cells[] = {0.25f, 9, 0.75f, 9};
    assert_ok(gn_scene_add_smoke(
        scene, &(gn_smoke){cells, {1, 1, 2}, {4, 4, 8}, .is_prototype = true}, &id));
    assert_ok(gn_scene_add_instance(
        scene, id, &(gn_transform){{{5, 0, 0, 0}, {0, 5, 0, 0}, {0, 0, 3, 1}}}, NULL));
    assert_ok(gn_scene_add_instance(
        scene, id, &(gn_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}}}, NULL));
    test_shape plate = {0};
    test_add_plate(&plate, (gn_vec3){4, 4, 3}, 1);
    gn_mesh mesh = test_shape_mesh(&plate);
    assert_ok(gn_scene_add_mesh(scene, &mesh, &id));
    assert_ok(gn_scene_commit(scene));
    for (int angle = 0; angle < 2; angle++) {
        gn_light sun = gn_light_sun(up, angle);
        assert_near(red_at(scene, sun, (gn_vec3){2, 2, 0}), exp(-1), 1e-4);
        assert_near(red_at(scene, sun, (gn_vec3){0.5, 0.5, 0}), exp(-2), 1e-4);
        assert_near(red_at(scene, sun, (gn_vec3){4, 4, 0}), 0, 0);
    }
    gn_hit hits[2];
    const gn_ray rays[] = {{{4, 4, 0}, up}, {{2, 2, 0}, up}};
    assert_ok(gn_scene_trace(scene, rays, 2, hits));
    assert_int_equal(hits[0].mesh, id);
    assert_int_equal(hits[1].mesh, GN_NONE);
    gn_scene_destroy(scene);
    test_shape_free(&plate);
}

static void empty_space_takes_no_memory(void **state)
{
    const size_t side = 128, count = side * side * side;
    float *densities = test_array(count, sizeof *densities);
    size_t before = gn_context_memory(*state);
    for (int filled = 0; filled < 2; filled++) {
        densities[(70 * side + 60) * side + 50] = (float)filled;
        gn_scene *scene = test_smoke_scene(*state, &(gn_smoke){densities, {128, 128, 128}});
        assert_true(gn_context_memory(*state) - before < count * sizeof(float) / 100);
        assert_near(red_at(scene, gn_light_sun(up, 0), (gn_vec3){50.5, 60.5, -9}), exp(-filled),
                    1e-5);
        gn_scene_destroy(scene);
    }
    free(densities);
}

static void bad_volumes_are_refused(void **state)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    const float one = 1;
    const struct {
        gn_smoke smoke;
        const char *words;
    } faults[] = {
        {{NULL, {1, 1, 1}}, "NULL"},
        {{&one, {1, 0, 1}}, "no cells"},
        {{(float[]){1, 1, 1, -2}, {2, 1, 2}}, "cell 1, 0, 1 is -2"},
        {{(float[]){NAN}, {1, 1, 1}}, "finite"},
        {{&one, {1, 1, 1}, .edges = {{1, 0, 0}, {0, 1, 0}, {1, 1, 0}}}, "flat"},
        {{&one, {1, 1, 1}, .origin = {0, NAN, 0}}, "corner"},
        {{&one, {1, 1, 1}, .extinction = {1, -1, 1}}, "extinction"},
        {{&one, {1, 1, 1}, {3}}, "strides"},
    };
    for (size_t i = 0; i < GN_COUNT(faults); i++)
        assert_fails(gn_scene_add_smoke(scene, &faults[i].smoke, NULL), GN_ERROR_ARGUMENT,
                     faults[i].words);
    assert_fails(gn_scene_add_smoke(scene, &(gn_smoke){&one, {2048, 2048, 2048}}, NULL),
                 GN_ERROR_LIMIT, "2048 x 2048 x 2048");
    gn_scene_destroy(scene);
}

static void failed_allocations_leak_nothing(void **state)
{
    (void)state;
    gn_status status = GN_ERROR_MEMORY;
    for (size_t refused = 1; status != GN_OK; refused++) {
        test_heap heap = {0};
        gn_context_options options = gn_context_options_default();
        options.threads = 1;
        options.allocator = test_heap_allocator(&heap);
        gn_context *context = test_context_create(&options);
        gn_scene *scene;
        assert_ok(gn_scene_create(context, &scene));
        heap.refused_request = heap.requests + refused;
        status = gn_scene_add_smoke(scene, &(gn_smoke){(float[]){1}, {1, 1, 1}}, NULL);
        assert_true(status == GN_ERROR_MEMORY || (status == GN_OK && refused > 3));
        gn_scene_destroy(scene);
        test_context_destroy(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_uniform_grid_is_a_slab_out_to_its_faces),
        test_with_context(sparse_sheared_grids_match_a_plain_sum),
        test_with_context(instances_keep_their_darkness_and_mix_with_meshes),
        test_with_context(empty_space_takes_no_memory),
        test_with_context(bad_volumes_are_refused),
        cmocka_unit_test(failed_allocations_leak_nothing),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
