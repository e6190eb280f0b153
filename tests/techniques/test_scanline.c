/* What `scanline` must do beyond the shared suite. */
#include "support/depth.h"
#include "support/oracle.h"

static void check_view(const gn_scene *scene, const gn_light *light, const test_probes *view,
                       gn_receivers receivers, double margin)
{
    receivers.camera = &view->camera;
    float *visibility = test_query(scene, light, "scanline", &receivers);
    test_check_probes(view, visibility, margin);
    free(visibility);
}

/* Triangles of all sizes pierce each other, pass the camera and reach behind the light. */
static void random_soups_match_brute_force(void **state)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        test_random random = {seed};
        test_shape shape = {0};
        test_add_soup(&shape, &random, 120, 2, 3);
        test_add_soup(&shape, &random, 2, 3, 30);
        gn_camera camera = {test_point(&random, 4),
                            test_point(&random, 0.5),
                            {0, 0, 1},
                            70,
                            .ortho = seed % 3 ? 0 : 5};
        gn_light light = seed % 2 ? gn_light_sun(test_direction(&random), 0)
                                  : gn_light_point(test_point(&random, 2), 0);
        test_probes view = test_probes_view(&shape, camera, 72, 20);
        test_solve_hard(&view, &shape, &light);
        gn_scene *scene = test_scene_build(*state, &shape);
        gn_receivers receivers = test_probes_receivers(&view);
        check_view(scene, &light, &view, receivers, 2e-4);
        receivers.normals = NULL;
        check_view(scene, &light, &view, receivers, 1e-2);
        gn_scene_destroy(scene);
        test_probes_free(&view);
        test_shape_free(&shape);
    }
}

/* The floor's pieces have more casters than pixels. */
static void a_dust_of_casters_matches_brute_force(void **state)
{
    test_random random = {8};
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, -1.1}, 3);
    test_add_soup(&shape, &random, 3000, 1, 0.12);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_camera camera = {{0.3, -2.5, -0.9}, {0, 0, -1.1}, {0, 0, 1}, 30};
    test_probes view = test_probes_view(&shape, camera, 14, 12);
    gn_light light = gn_light_sun((gn_vec3){0.1, 0.2, 1}, 0);
    test_solve_hard(&view, &shape, &light);
    check_view(scene, &light, &view, test_probes_receivers(&view), 1e-4);
    gn_scene_destroy(scene);
    test_probes_free(&view);
    test_shape_free(&shape);
}

static void instances_cast_and_receive(void **state)
{
    test_random random = {7};
    test_shape ring = {0}, all = {0};
    test_add_torus(&ring, (gn_vec3){0, 0, 0}, 1, 0.3, 6);
    gn_mesh mesh = test_shape_mesh(&ring);
    mesh.is_prototype = true;
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    for (int i = 0; i < 20; i++) {
        gn_transform place = test_placement(&random, i % 2 ? 0.8 : -0.6, test_point(&random, 2));
        assert_ok(gn_scene_add_instance(scene, 0, &place, NULL));
        test_add_placed(&all, &ring, &place);
    }
    assert_ok(gn_scene_commit(scene));
    gn_light light = gn_light_point((gn_vec3){3, -3, 4}, 0);
    test_probes view =
        test_probes_view(&all, (gn_camera){{1, -6, 2}, .up.z = 1, .fov = 45}, 40, 30);
    test_solve_hard(&view, &all, &light);
    check_view(scene, &light, &view, test_probes_receivers(&view), 1e-4);
    gn_scene_destroy(scene);
    test_probes_free(&view);
    test_shape_free(&all);
    test_shape_free(&ring);
}

static void receivers_off_the_surface_get_their_own_answer(void **state)
{
    test_random random = {3};
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    test_probes view = test_probes_view(&shape, test_still_life_camera(), 48, 36);
    TEST_EACH_PROBE (probe, &view) {
        double choice = test_uniform(&random, 0, 3);
        if (choice < 1) /* in the air on its pixel's ray */
            probe->position =
                gn_vec3_step(probe->position, gn_vec3_sub(view.camera.eye, probe->position),
                             test_uniform(&random, 0.02, 0.3));
        else if (choice < 2) /* anywhere at all */
            probe->position = test_point(&random, 3);
        probe->triangle = choice < 2 ? SIZE_MAX : probe->triangle;
    }
    gn_light light = gn_light_point((gn_vec3){0.2, -1.1, 3.6}, 0);
    test_solve_hard(&view, &shape, &light);
    check_view(scene, &light, &view, test_probes_receivers(&view), 1e-4);
    gn_scene_destroy(scene);
    test_probes_free(&view);
    test_shape_free(&shape);
}

static void a_depth_image_of_any_precision_finds_its_polygons(void **state)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_camera camera = test_still_life_camera();
    camera.near_plane = 1;
    camera.far_plane = 50;
    test_probes view = test_probes_view(&shape, camera, 48, 36);
    gn_light light = gn_light_sun((gn_vec3){-0.8, 0.1, 0.5}, 0);
    test_solve_hard(&view, &shape, &light);
    for (gn_depth_format format = 0; format <= GN_DEPTH_FLOAT32_FROM_24; format++) {
        gn_receivers image = {48, 36, .depth = test_depth_image(&view, format, GN_DEPTH_REVERSED)};
        check_view(scene, &light, &view, image, 0.02);
        free((void *)image.depth.values);
    }
    gn_scene_destroy(scene);
    test_probes_free(&view);
    test_shape_free(&shape);
}

typedef struct gauge {
    gn_context *context;
    size_t most;
} gauge;

static bool note_memory(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    gauge *g = user;
    g->most = gn_context_memory(g->context) > g->most ? gn_context_memory(g->context) : g->most;
    return true;
}

/* Tiles that each hang over the ground. The memory is that of the shadow and its query. */
static size_t memory_for_tiles(int side)
{
    gauge g = {0};
    g.context =
        test_context_create(&(gn_context_options){1, .on_progress = note_memory, .user = &g});
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 2);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            test_add_plate(&shape, (gn_vec3){(x + 0.5) / side - 0.5, (y + 0.5) / side - 0.5, 0.1},
                           0.5 / side);
    gn_scene *scene = test_scene_build(g.context, &shape);
    gn_view view = {{.eye = {0, 0, 2}, .ortho = 1}, 64, 64};
    gn_hit *hits = test_array(64 * 64, sizeof *hits);
    assert_ok(gn_scene_view(scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, 64, 64);
    receivers.camera = &view.camera;
    gn_light light = gn_light_sun((gn_vec3){0.3, 0.2, 1}, 0);
    size_t before = g.most = gn_context_memory(g.context);
    free(test_query(scene, &light, "scanline", &receivers));
    free(hits);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    test_context_destroy(g.context);
    return g.most - before;
}

/* A bit for each pair of these 45,000 triangles would take 253 MB. */
static void memory_follows_the_pairs_that_overlap(void **state)
{
    (void)state;
    assert_in_range(memory_for_tiles(150), 1, 2 << 20);
}

static void loose_points_are_refused_with_a_technique_that_can(void **state)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_light light = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_SCANLINE);
    gn_shadow *shadow;
    float visibility;
    assert_ok(gn_shadow_create(scene, &light, &technique, &shadow));
    assert_fails(gn_shadow_query(shadow, &(gn_receivers){1, 1, (float[3]){0}}, &visibility),
                 GN_ERROR_UNSUPPORTED, "needs a camera's view; use 'ray'");
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void an_empty_scene_casts_nothing(void **state)
{
    gn_scene *scene = test_scene_build(*state, &(test_shape){0});
    gn_light light = gn_light_point((gn_vec3){0, 0, 1}, 0);
    gn_camera camera = gn_camera_look_at((gn_vec3){0, 0, 5}, (gn_vec3){0, 0, 0});
    gn_receivers point = {1, 1, (float[3]){0}, .camera = &camera};
    for (int i = 0; i < 2; i++) {
        float *visibility = test_query(scene, &light, i ? "scanline" : "planar", &point);
        assert_true(*visibility == 1);
        free(visibility);
    }
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(random_soups_match_brute_force),
        test_with_context(a_dust_of_casters_matches_brute_force),
        test_with_context(instances_cast_and_receive),
        test_with_context(receivers_off_the_surface_get_their_own_answer),
        test_with_context(a_depth_image_of_any_precision_finds_its_polygons),
        test_with_context(memory_follows_the_pairs_that_overlap),
        test_with_context(loose_points_are_refused_with_a_technique_that_can),
        test_with_context(an_empty_scene_casts_nothing),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
