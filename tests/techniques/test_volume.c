/* Shadow volumes against rays, in the views that are hard for them. */
#include "support/depth.h"

enum {
    WIDTH = 275, /* more than one bin, and odd, so that a column of centres is on the view's axis */
    HEIGHT = 151,
    PIXELS = WIDTH * HEIGHT
};

static const char *const counts[] = {"volume:count=zfail", "volume:count=zpass"};

typedef struct picture {
    gn_view view;
    gn_hit *hits;
    gn_receivers receivers;
} picture;

static void take_picture(picture *p, const gn_scene *scene, gn_camera camera)
{
    p->view = (gn_view){camera, WIDTH, HEIGHT};
    p->hits = test_array(PIXELS, sizeof *p->hits);
    assert_ok(gn_scene_view(scene, &p->view, p->hits));
    p->receivers = test_hits_receivers(p->hits, WIDTH, HEIGHT);
    p->receivers.camera = &p->view.camera;
}

/* Both counts differ from `ray` in at most `allowed` pixels. Gives the number in shadow. */
static size_t check_receivers(const gn_scene *scene, gn_light light, const gn_receivers *receivers,
                              size_t allowed)
{
    float *exact = test_query(scene, &light, "ray", receivers);
    size_t dark = 0;
    for (size_t count = 0; count < GN_COUNT(counts); count++) {
        float *result = test_query(scene, &light, counts[count], receivers);
        size_t wrong = 0;
        for (size_t i = 0; i < receivers->width * receivers->height; i++) {
            wrong += result[i] != exact[i];
            dark += count == 0 && exact[i] == 0;
        }
        assert_in_range(wrong, 0, allowed);
        free(result);
    }
    free(exact);
    return dark;
}

static size_t check_view(const gn_scene *scene, gn_light light, gn_camera camera, size_t allowed)
{
    picture p;
    take_picture(&p, scene, camera);
    size_t dark = check_receivers(scene, light, &p.receivers, allowed);
    free(p.hits);
    return dark;
}

/* Closed objects, loose triangles, and copies that are mirrored, sheared or squashed flat. */
static gn_scene *build_clutter(gn_context *context)
{
    test_random random = {3};
    test_shape shape = test_still_life(), ring = {0};
    test_add_soup(&shape, &random, 150, 3, 0.7);
    test_add_torus(&ring, (gn_vec3){0, 0, 0}, 1, 0.3, 8);
    gn_scene *scene = test_scene_build(context, &shape);
    gn_mesh mesh = test_shape_mesh(&ring);
    mesh.is_prototype = true;
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    for (int i = 0; i < 12; i++) {
        gn_transform placement = test_placement(&random, 0.5, test_point(&random, 4));
        for (int row = 0; row < 3; row++)
            placement.m[row][2] *= i % 3 - 1;
        assert_ok(gn_scene_add_instance(scene, 1, &placement, NULL));
    }
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&shape);
    test_shape_free(&ring);
    return scene;
}

/* Small bushes with so many silhouette edges that the scene is counted in prisms. */
static gn_scene *build_thicket(gn_context *context)
{
    test_random random = {4};
    test_shape bush = {0};
    test_add_soup(&bush, &random, 250, 1, 0.3);
    gn_scene *scene = build_clutter(context);
    gn_mesh mesh = test_shape_mesh(&bush);
    mesh.is_prototype = true;
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    for (int i = 0; i < 200; i++) {
        gn_transform placement = test_placement(&random, 0.08, test_point(&random, 4));
        assert_ok(gn_scene_add_instance(scene, 2, &placement, NULL));
    }
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&bush);
    return scene;
}

/* Gives the number of pixels in shadow. */
static size_t check_random_views(const gn_scene *scene, uint64_t step, size_t allowed)
{
    size_t dark = 0;
    for (uint64_t seed = 0; seed < 12; seed += step) {
        test_random random = {seed};
        gn_vec3 at = gn_vec3_add(test_point(&random, 3), (gn_vec3){0, 0, 3.5});
        const gn_light lights[] = {gn_light_sun(at, 0), gn_light_point(at, 0),
                                   gn_light_spot(at, (gn_vec3){0, 0, 0}, 90, 0)};
        gn_camera camera = {gn_vec3_add(test_point(&random, 3), (gn_vec3){0, 0, 3}),
                            test_point(&random, 1),
                            .fov = 90,
                            .ortho = seed % 2 ? 6 : 0,
                            .near_plane = seed % 4 < 2 ? 0 : 1.5,
                            .left_handed = seed > 8};
        dark += check_view(scene, lights[seed % 3], camera, allowed);
    }
    return dark;
}

static void random_views_and_lights_give_the_mask_of_rays(void **state)
{
    gn_scene *scene = build_clutter(*state);
    assert_in_range(check_random_views(scene, 1, PIXELS / 1000), 2 * PIXELS, 10 * PIXELS);
    gn_scene_destroy(scene);
}

static void so_do_they_in_a_thicket_whose_sides_are_not_kept(void **state)
{
    gn_scene *scene = build_thicket(*state);
    /* Its many edges pass within a snap of more pixels' centres. */
    assert_in_range(check_random_views(scene, 5, PIXELS / 400), PIXELS / 2, 3 * PIXELS);

    size_t before = gn_context_memory(*state);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_technique volume = gn_technique_default(GN_TECHNIQUE_VOLUME);
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &sun, &volume, &shadow));
    assert_in_range(gn_context_memory(*state) - before, 0, 1 << 16);
    gn_camera camera = {{9, 0.3, -1}, {0, 0, -1}, {0, 0, 1}, 1};
    float hole[] = {NAN, NAN, NAN}, layers;
    assert_ok(gn_volume_layers(shadow, &(gn_receivers){1, 1, hole, .camera = &camera}, &layers));
    assert_in_range(layers, 50, 200);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
}

/* An awning at z = 2 over a floor. From above, its volume's sides are x = +-1 and y = +-1. */
static gn_scene *build_awning(gn_context *context)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 16);
    test_add_plate(&shape, (gn_vec3){0, 0, 2}, 2);
    gn_scene *scene = test_scene_build(context, &shape);
    test_shape_free(&shape);
    return scene;
}

static void the_eye_may_be_in_on_or_at_any_part_of_the_volume(void **state)
{
    gn_scene *scene = build_awning(*state);
    const gn_vec3 eyes[] = {{0.2, 0.1, 1}, {1, 0.3, 1},   {1, 1, 1},        {1, 1, 2}, {1, 0.5, 2},
                            {1.5, 0.1, 1}, {1.5, 1.5, 1}, {1 + 1e-6, 0, 1}, {3, 0, 2}, {0, 0, 4}};
    const gn_light lights[] = {gn_light_sun((gn_vec3){0, 0, 1}, 0),
                               gn_light_point((gn_vec3){0, 0, 4}, 0)};
    for (size_t i = 0; i < 2 * GN_COUNT(eyes); i++) {
        gn_camera camera = {eyes[i / 2], {0.31, -0.73, 0}, {0, 0, 1}, 100, .near_plane = 0.25};
        size_t dark = check_view(scene, lights[i % 2], camera, 4);
        assert_true(dark > 500 || eyes[i / 2].z > 2);
    }
    gn_scene_destroy(scene);
}

static void an_orthographic_view_may_run_along_or_against_the_light(void **state)
{
    gn_scene *scene = build_awning(*state);
    for (int i = 0; i < 12; i++) {
        gn_camera camera = {{0.1, 0.2, i % 2 ? 1 : 500}, {0.1, 0.2, 0}, .ortho = 5.03};
        const gn_light lights[] = {
            gn_light_sun((gn_vec3){0, 0, 1}, 0),       gn_light_sun((gn_vec3){0, 0, -1}, 0),
            gn_light_sun((gn_vec3){1e-7, 0, 1}, 0),    gn_light_sun((gn_vec3){1, 0, 0}, 0),
            gn_light_point((gn_vec3){0.1, 0.2, 5}, 0), gn_light_point((gn_vec3){3, 1, 2}, 0)};
        check_view(scene, lights[i / 2], camera, 4);
    }
    gn_scene_destroy(scene);
}

static void a_floor_of_loose_tiles_is_clean_at_grazing_angles(void **state)
{
    test_random random = {5};
    test_shape tiles = {0}, floor = {0};
    for (int y = -10; y < 10; y++)
        for (int x = -10; x < 10; x++)
            test_add_plate(&tiles, (gn_vec3){x + 0.13 * y, y, 0}, 1);
    gn_transform placement = test_placement(&random, 1, (gn_vec3){0, 0, 0});
    test_add_placed(&floor, &tiles, &placement);
    gn_scene *scene = test_scene_build(*state, &floor);
    gn_light sun = test_place_light(gn_light_sun((gn_vec3){1, 0.3, 0.035}, 0), &placement);
    gn_camera camera = {{-7, -6, 0.1}, {0, 0, 0}, {0, 0, 1}, 10};
    picture p;
    take_picture(&p, scene, test_place_camera(camera, &placement));
    for (size_t i = 0; i < 4; i++) {
        p.receivers.normals = i < 2 ? p.receivers.normals : NULL;
        float *result = test_query(scene, &sun, counts[i % 2], &p.receivers);
        for (size_t pixel = 0; pixel < PIXELS; pixel++)
            assert_true(result[pixel] == 1);
        free(result);
    }
    free(p.hits);
    gn_scene_destroy(scene);
    test_shape_free(&tiles);
    test_shape_free(&floor);
}

static void depth_images_of_every_convention_are_views(void **state)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_light lamp = gn_light_point((gn_vec3){2, -1, 6}, 0);
    for (int is_ortho = 0; is_ortho < 2; is_ortho++) {
        gn_camera camera = test_still_life_camera();
        camera.ortho = is_ortho * 7;
        camera.near_plane = 0.5;
        camera.far_plane = 50;
        test_probes view = test_probes_view(&shape, camera, 96, 64);
        for (gn_depth_convention c = GN_DEPTH_OPENGL; c <= GN_DEPTH_LINEAR; c++) {
            gn_receivers r = {96, 64, .depth = test_depth_image(&view, GN_DEPTH_FLOAT32, c),
                              .camera = &camera};
            assert_true(check_receivers(scene, lamp, &r, 96 * 64 / 1000) > 200);
            free((void *)r.depth.values);
        }
        test_probes_free(&view);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void check_windows(gn_context *context, gn_scene *(*build)(gn_context *), const char *spec)
{
    gn_context *plain =
        test_context_create(&(gn_context_options){.threads = 1, .simd = GN_SIMD_BASELINE});
    gn_scene *scene = build(context), *reference = build(plain);
    gn_light lamp = gn_light_point((gn_vec3){1, -2, 5}, 0);
    picture p;
    take_picture(&p, scene, test_still_life_camera());
    const size_t xs[] = {0, 1, 130, 259, WIDTH}, ys[] = {0, 37, 38, HEIGHT};
    float *whole = test_query(reference, &lamp, spec, &p.receivers);
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(context, spec, &technique));
    assert_ok(gn_shadow_create(scene, &lamp, &technique, &shadow));
    float *pieced = test_array(PIXELS, sizeof *pieced);
    for (size_t i = 0; i < 12; i++) {
        size_t x = xs[i % 4], y = ys[i / 4];
        gn_receivers r =
            test_hits_receivers(p.hits + y * WIDTH + x, xs[i % 4 + 1] - x, ys[i / 4 + 1] - y);
        r.position_row_stride = r.normal_row_stride = WIDTH * sizeof(gn_hit);
        r.camera = &p.view.camera;
        r.window = (gn_window){x, y, WIDTH, HEIGHT};
        gn_output part = {pieced + y * WIDTH + x, .row_stride = WIDTH * sizeof *pieced};
        assert_ok(gn_shadow_query_into(shadow, &r, &part));
    }
    assert_memory_equal(pieced, whole, PIXELS * sizeof *whole);
    gn_shadow_destroy(shadow);
    free(pieced);
    free(whole);
    free(p.hits);
    gn_scene_destroy(scene);
    gn_scene_destroy(reference);
    test_context_destroy(plain);
}

static void windows_tiers_and_threads_change_nothing(void **state)
{
    for (size_t count = 0; count < GN_COUNT(counts); count++)
        check_windows(*state, build_clutter, counts[count]);
    check_windows(*state, build_thicket, "volume");
}

static void vertices_that_part_are_no_longer_welded(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 16);
    test_add_plate(&shape, (gn_vec3){0, 0, 2}, 1);
    test_add_plate(&shape, (gn_vec3){1, 0, 2}, 1);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_light sun = gn_light_sun((gn_vec3){0.3, 0.7, 1}, 0);
    gn_camera camera = {{1, -6, 3}, {0, 0, 0}, {0, 0, 1}, 50};
    assert_true(check_view(scene, sun, camera, 4) > 500);
    for (size_t i = 8; i < 12; i++)
        shape.vertices[i].x += 0.5;
    gn_mesh moved = test_shape_mesh(&shape);
    assert_ok(gn_scene_update_vertices(scene, 0, &moved));
    assert_ok(gn_scene_commit(scene));
    assert_true(check_view(scene, sun, camera, 4) > 500);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void receivers_that_are_not_the_view_are_refused(void **state)
{
    gn_scene *scene = build_awning(*state);
    picture p;
    take_picture(&p, scene, (gn_camera){{1, -6, 3}, {0, 0, 0}, {0, 0, 1}, 50});
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_technique volume = gn_technique_default(GN_TECHNIQUE_VOLUME);
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &sun, &volume, &shadow));
    float *result = test_array(PIXELS, sizeof *result);
    p.view.camera.left_handed = true;
    assert_fails(gn_shadow_query(shadow, &p.receivers, result), GN_ERROR_ARGUMENT, "`camera` sees");
    p.receivers.camera = NULL;
    assert_fails(gn_shadow_query(shadow, &p.receivers, result), GN_ERROR_UNSUPPORTED, "'ray'");
    assert_fails(gn_volume_layers(shadow, &p.receivers, result), GN_ERROR_ARGUMENT, "`camera`");
    free(result);
    free(p.hits);
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(random_views_and_lights_give_the_mask_of_rays),
        test_with_context(so_do_they_in_a_thicket_whose_sides_are_not_kept),
        test_with_context(the_eye_may_be_in_on_or_at_any_part_of_the_volume),
        test_with_context(an_orthographic_view_may_run_along_or_against_the_light),
        test_with_context(a_floor_of_loose_tiles_is_clean_at_grazing_angles),
        test_with_context(depth_images_of_every_convention_are_views),
        test_with_context(windows_tiers_and_threads_change_nothing),
        test_with_context(vertices_that_part_are_no_longer_welded),
        test_with_context(receivers_that_are_not_the_view_are_refused),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
