/* Depth images in every format and convention give the shadows of the surfaces that they show. */
#include "support/depth.h"

enum {
    WIDTH = 56,
    HEIGHT = 42
};

/* A copy in the order in which the convention stores its rows. */
static test_probes in_stored_order(const test_probes *view, gn_depth_convention convention)
{
    test_probes stored = *view;
    stored.items = test_array(test_probe_count(view), sizeof(test_probe));
    for (size_t y = 0; y < HEIGHT; y++) {
        size_t row = test_depth_is_bottom_up(convention) ? HEIGHT - 1 - y : y;
        memcpy(&stored.items[row * WIDTH], &view->items[y * WIDTH], WIDTH * sizeof(test_probe));
    }
    return stored;
}

static void check_encoding(const gn_scene *scene, const gn_light *light, const test_probes *view,
                           gn_depth_format format, gn_depth_convention convention)
{
    /* A rasteriser's depth holds only near a pixel's centre, so shadows may move by 1/32 of a
     * pixel, which is 0.28 wide at the back of the ground. */
    const double margin = 0.28 / 32;
    test_probes stored = in_stored_order(view, convention);
    gn_receivers receivers = test_probes_receivers(&stored);
    receivers.positions_double = NULL;
    receivers.depth = test_depth_image(view, format, convention);
    receivers.camera = &view->camera;
    float *visibility = test_query(scene, light, "ray", &receivers);
    test_check_probes(&stored, visibility, margin);
    free(visibility);

    /* Without normals, only its own object's far side can darken a face that is turned away. */
    TEST_EACH_PROBE (probe, &stored) {
        if (probe->expected == 0 && isinf(probe->clearance))
            probe->clearance = 0;
    }
    receivers.normals = NULL;
    visibility = test_query(scene, light, "ray", &receivers);
    test_check_probes(&stored, visibility, margin);
    free(visibility);
    free((void *)receivers.depth.values);
    test_probes_free(&stored);
}

static void check_camera(gn_context *context, gn_camera camera, gn_vec3 move)
{
    gn_transform placement = gn_transform_translation(move);
    test_shape local = test_still_life(), shape = {0};
    test_add_placed(&shape, &local, &placement);
    gn_scene *scene = test_scene_build(context, &shape);
    test_probes view =
        test_probes_view(&shape, test_place_camera(camera, &placement), WIDTH, HEIGHT);
    const gn_light lights[] = {gn_light_sun((gn_vec3){0.9, -0.3, 0.5}, 0),
                               gn_light_point(gn_vec3_add(move, (gn_vec3){-1, -3, 4}), 0)};
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        test_solve_hard(&view, &shape, &lights[i]);
        for (gn_depth_convention convention = 0; convention < GN_DEPTH_LINEAR; convention++)
            for (gn_depth_format format = 0; format <= GN_DEPTH_FLOAT32_FROM_24; format++)
                check_encoding(scene, &lights[i], &view, format, convention);
        check_encoding(scene, &lights[i], &view, GN_DEPTH_FLOAT32, GN_DEPTH_LINEAR);
    }
    test_probes_free(&view);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    test_shape_free(&local);
}

static void in_perspective(void **state)
{
    check_camera(*state, test_still_life_camera(), (gn_vec3){0, 0, 0});
}

static void with_no_far_plane_at_map_coordinates(void **state)
{
    gn_camera camera = test_still_life_camera();
    camera.far_plane = 0;
    check_camera(*state, camera, (gn_vec3){500000.1, 6400000.2, 30});
}

static void in_an_orthographic_view(void **state)
{
    gn_camera camera = test_still_life_camera();
    camera.ortho = 7;
    camera.near_plane = 0;
    check_camera(*state, camera, (gn_vec3){0, 0, 0});
}

static void from_a_left_handed_camera_with_jitter(void **state)
{
    gn_camera camera = test_still_life_camera();
    camera.left_handed = true;
    camera.shift_x = 0.37;
    camera.shift_y = -2.21;
    check_camera(*state, camera, (gn_vec3){0, 0, 0});
}

static void corners_that_a_rasteriser_snapped_cause_no_acne(void **state)
{
    test_shape ground = {0};
    test_add_plate(&ground, (gn_vec3){0, 0, 0}, 12);
    gn_scene *scene = test_scene_build(*state, &ground);
    gn_camera camera = test_still_life_camera();
    camera.eye.z = 1;
    gn_light sun = gn_light_sun((gn_vec3){1, 0.3, 0.05}, 0);
    for (int side = -1; side <= 1; side += 2) {
        gn_camera snapped = camera;
        snapped.shift_y = side / 512.0; /* corners snap to a grid of 1/256 of a pixel */
        test_probes view = test_probes_view(&ground, snapped, WIDTH, HEIGHT);
        test_solve_hard(&view, &ground, &sun);
        view.camera = camera;
        check_encoding(scene, &sun, &view, GN_DEPTH_UNORM24, GN_DEPTH_OPENGL);
        test_probes_free(&view);
    }
    gn_scene_destroy(scene);
    test_shape_free(&ground);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(in_perspective),
        test_with_context(with_no_far_plane_at_map_coordinates),
        test_with_context(in_an_orthographic_view),
        test_with_context(from_a_left_handed_camera_with_jitter),
        test_with_context(corners_that_a_rasteriser_snapped_cause_no_acne),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
