/* What staging chooses for models of each kind, at any scale. */
#include "jobs/studio.h"
#include "support/host.h"

static gn_status try_stage(studio *set, const gn_camera *camera, gn_ground ground, gn_stage *stage)
{
    gn_scene *scene;
    GN_TRY(gn_model_build_scene(set->model, &scene));
    gn_status status =
        gn_stage_prepare(set->model, scene, &(gn_stage_options){camera, 1, ground}, stage);
    gn_scene_destroy(scene);
    return status;
}

static gn_stage stage_for_render(studio *set, const gn_camera *camera, gn_ground ground)
{
    gn_stage stage = {0};
    assert_ok(try_stage(set, camera, ground, &stage));
    set->options.camera = stage.camera;
    set->options.exposure = stage.exposure;
    return stage;
}

static double share_of_shadow(studio *set)
{
    set->options.pass = GN_PASS_SHADOW;
    studio_render(set);
    double sum = 0, count = (double)(set->options.width * set->options.height);
    for (size_t i = 0; i < (size_t)count; i++)
        sum += 1 - set->pixels[i];
    return sum / count;
}

/* Four walls and a floor, 10 long, 4 wide and 5 high. */
static void add_yard(test_shape *shape, bool has_near_wall)
{
    const gn_vec3 x = {10, 0, 0}, y = {0, 4, 0}, z = {0, 0, 5};
    test_add_quad(shape, (gn_vec3){0, 0, 0}, x, y);
    test_add_quad(shape, (gn_vec3){0, 2, 2.5}, x, z);
    test_add_quad(shape, (gn_vec3){0, -2, 2.5}, x, z);
    test_add_quad(shape, (gn_vec3){5, 0, 2.5}, y, z);
    if (has_near_wall)
        test_add_quad(shape, (gn_vec3){-5, 0, 2.5}, y, z);
}

static void a_ground_lies_below_a_small_floor(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 1);
    studio_add_box(&set, (gn_vec3){20, 20, 5}, (gn_vec3){21, 21, 6});
    gn_camera plan = studio_plan(0, 0, 2);
    assert_true(stage_for_render(&set, &plan, GN_GROUND_AUTO).has_added_ground);
    assert_near(gn_model_bounds(set.model).min.z, -0.003, 0.001);
    studio_close(&set);
}

static void a_sun_from_below_and_an_empty_view_get_a_note(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 4);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, -1}, 0);
    assert_ok(gn_model_add_light(set.model, &sun));
    gn_camera camera = studio_plan(0, 0, 2);
    stage_for_render(&set, &camera, GN_GROUND_AUTO);
    assert_non_null(strstr(test_message(), "the sun is below the horizon"));
    camera = studio_plan(9, 0, 2);
    stage_for_render(&set, &camera, GN_GROUND_AUTO);
    assert_non_null(strstr(test_message(), "sees little or nothing"));
    studio_close(&set);
}

static void a_lone_object_is_framed_on_a_ground_in_the_sun(void **state)
{
    (void)state;
    for (int power = -3; power <= 3; power += 3) {
        double size = pow(10, power);
        studio set = studio_open(NULL);
        test_shape shape = {0};
        test_add_box(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){size, size, 2 * size});
        gn_transform far = gn_transform_translation((gn_vec3){5e5 * size, 0, 70 * size});
        studio_add(&set, &shape, NULL, &far);
        gn_stage stage = stage_for_render(&set, NULL, GN_GROUND_AUTO);
        assert_true(stage.has_added_ground && stage.has_added_sun && !stage.is_indoors);
        assert_near(stage.exposure, 1, 0);
        assert_near(gn_model_bounds(set.model).min.z, 70 * size, 1e-6 * size);
        assert_in_range(100 * share_of_shadow(&set), 3, 50);

        /* The box fills a good part of the picture, and leaves its border to the ground. */
        set.options.pass = GN_PASS_POSITION;
        studio_render(&set);
        size_t on_box = 0;
        for (size_t y = 0; y < 80; y++)
            for (size_t x = 0; x < 80; x++) {
                bool is_ground = fabs(studio_pixel(&set, x, y)[2] / size - 70) < 1e-3;
                assert_true(is_ground || (x % 79 && y % 79));
                on_box += !is_ground;
            }
        assert_in_range(on_box, 1200, 4000);
        studio_close(&set);
    }
}

static void a_ground_is_added_only_where_it_helps(void **state)
{
    (void)state;
    static const struct {
        gn_ground choice;
        bool has_floor;
        int8_t eye_height, sun_height;
        bool is_added;
    } cases[] = {
        {GN_GROUND_AUTO, false, 3, 1, true},   {GN_GROUND_AUTO, true, 3, 1, false},
        {GN_GROUND_AUTO, false, -3, 1, false}, {GN_GROUND_AUTO, false, 3, -1, false},
        {GN_GROUND_OFF, false, 3, 1, false},   {GN_GROUND_ON, true, 3, 1, true},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        studio set = studio_open(NULL);
        studio_add_box(&set, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
        if (cases[i].has_floor)
            studio_add_floor(&set, 6);
        gn_light sun = gn_light_sun((gn_vec3){1, 0, cases[i].sun_height}, 0);
        assert_ok(gn_model_add_light(set.model, &sun));
        gn_camera camera = gn_camera_look_at((gn_vec3){5, 4, cases[i].eye_height}, (gn_vec3){0});
        gn_stage stage = stage_for_render(&set, &camera, cases[i].choice);
        assert_int_equal(stage.has_added_ground, cases[i].is_added);
        assert_int_equal(set.model->instance_count, 1 + cases[i].has_floor + cases[i].is_added);
        assert_true(!stage.has_added_sun && stage.camera.eye.x == 5 && stage.camera.up.z == 1);
        studio_close(&set);
    }
}

static void a_room_is_seen_from_its_open_side(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    test_shape shape = {0};
    add_yard(&shape, false);
    test_add_quad(&shape, (gn_vec3){0, 0, 5}, (gn_vec3){10, 0, 0}, (gn_vec3){0, 4, 0});
    studio_add(&set, &shape, NULL, NULL);
    gn_stage stage = stage_for_render(&set, NULL, GN_GROUND_AUTO);
    assert_false(stage.has_added_ground);
    assert_true(stage.camera.eye.x < -5);
    assert_near(stage.camera.eye.y, 0, 0.05);
    assert_in_range(100 * share_of_shadow(&set), 5, 80);
    studio_close(&set);
}

static void a_courtyard_is_seen_from_inside_if_there_is_more_to_see(void **state)
{
    (void)state;
    for (int ornaments = 0; ornaments <= 24; ornaments += 24) {
        studio set = studio_open(NULL);
        test_shape shape = {0};
        add_yard(&shape, true);
        for (int i = 0; i < ornaments; i++)
            test_add_icosphere(&shape, (gn_vec3){-4.4 + 0.38 * i, i % 2 ? 1.4 : -1.4, 0.6 + i % 3},
                               0.55, 2);
        studio_add(&set, &shape, NULL, NULL);
        gn_stage stage = stage_for_render(&set, NULL, GN_GROUND_AUTO);
        bool is_inside = fabs(stage.camera.eye.x) < 5 && fabs(stage.camera.eye.y) < 2;
        assert_int_equal(is_inside, ornaments > 0);
        assert_int_equal(stage.fill.x > 0, is_inside);
        assert_false(stage.has_added_ground);
        studio_close(&set);
    }
}

static void the_up_axis_is_the_one_that_a_model_stands_on(void **state)
{
    (void)state;
    const gn_transform z_to_y = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
    for (int i = 0; i < 6; i++) {
        studio set = studio_open(NULL);
        test_shape shape = {0};
        if (i / 2 == 0)
            shape = test_still_life();
        else if (i / 2 == 1)
            add_yard(&shape, false);
        else
            test_add_icosphere(&shape, (gn_vec3){0, 0, 1}, 1, 2);
        studio_add(&set, &shape, NULL, i % 2 ? &z_to_y : NULL);
        set.model->up = GN_UP_UNKNOWN;
        stage_for_render(&set, NULL, GN_GROUND_OFF);
        assert_int_equal(set.model->up, i % 2 ? GN_UP_Y : GN_UP_Z);
        studio_close(&set);
    }
}

static void lights_of_any_strength_are_exposed_alike(void **state)
{
    (void)state;
    for (int power = -3; power <= 3; power += 3) {
        double size = pow(10, power);
        studio set = studio_open(NULL);
        studio_add_floor(&set, 4 * size);
        gn_light lamp = gn_light_point((gn_vec3){0, 0, 3 * size}, 0);
        lamp.intensity = 50 / size;
        assert_ok(gn_model_add_light(set.model, &lamp));
        stage_for_render(&set, NULL, GN_GROUND_AUTO);
        studio_render(&set);
        float brightest = 0;
        for (size_t i = 0; i < 80 * 80; i++)
            brightest = fmaxf(brightest, set.pixels[3 * i]);
        assert_in_range(100 * brightest, 80, 99);
        studio_close(&set);
    }
}

static void an_empty_model_is_staged_and_a_failed_allocation_leaks_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_status status = GN_ERROR_MEMORY;
    for (size_t request = 1; status != GN_OK; request++) {
        assert_int_equal(status, GN_ERROR_MEMORY);
        studio set = studio_open(
            &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
        heap.refused_request = heap.requests + request;
        gn_stage stage;
        status = try_stage(&set, NULL, GN_GROUND_ON, &stage);
        heap.refused_request = 0;
        if (status == GN_OK)
            assert_ok(gn_camera_check(set.context, &stage.camera));
        studio_close(&set);
    }
}

/* A body of one patch: a red saddle over the square from -1 to 1, whose blue rises with x. */
static size_t count_saddles(const gn_model_mesh *mesh)
{
    (void)mesh;
    return 1;
}

static gn_bounds bound_saddle(const gn_model_mesh *mesh)
{
    (void)mesh;
    return (gn_bounds){{-1, -1, 0}, {1, 1, 2}};
}

static gn_status add_saddle(const gn_model_mesh *mesh, gn_scene *scene)
{
    (void)mesh;
    gn_patches saddle = {.positions = (const float[]){-1, -1, 0, -1, 1, 2, 1, -1, 2, 1, 1, 0},
                         .point_count = 4,
                         .degrees = (const uint8_t[]){1, 1},
                         .patch_count = 1,
                         .is_prototype = true};
    return gn_scene_add_patches(scene, &saddle, NULL);
}

static void color_saddle(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point,
                         gn_body_look *look)
{
    (void)mesh;
    (void)hit;
    gn_vec3_to_floats((gn_vec3){1, 0, (point.x + 1) / 2}, look->color);
}

static void a_body_is_staged_and_coloured_through_its_kind(void **state)
{
    (void)state;
    gn_body_kind kind = {"saddles", .count = count_saddles, bound_saddle, add_saddle, color_saddle};
    for (int is_ground = 0; is_ground < 2; is_ground++) {
        studio set = studio_open(NULL);
        kind.is_ground = is_ground;
        gn_model_mesh mesh = {.origin = {5, 0, 0}, .material = GN_NONE, .kind = &kind};
        gn_transform turned = {{{0, -2, 0, 0}, {2, 0, 0, -10}, {0, 0, 2, 0}}};
        assert_ok(gn_model_add_mesh(set.model, &mesh, NULL));
        assert_ok(gn_model_add_instance(set.model, 0, &turned));
        assert_near(gn_model_bounds(set.model).max.y, 2, 0);
        assert_int_equal(stage_for_render(&set, NULL, GN_GROUND_AUTO).has_added_ground, !is_ground);
        studio_render(&set);
        assert_near(studio_pixel(&set, 40, 40)[1], 0, 0);

        set.options.camera = studio_plan(0, 0, 8);
        set.options.exposure = 0;
        set.options.ambient = (gn_vec3){1, 1, 1};
        studio_render(&set);
        assert_near(studio_plan_pixel(&set, -0.55, 1.05)[2], (1.05 / 2 + 1) / 2, 1e-4);

        kind.bounds = NULL;
        assert_fails(gn_model_add_mesh(set.model, &mesh, NULL), GN_ERROR_ARGUMENT, "a body");
        kind.bounds = bound_saddle;
        studio_close(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ground_lies_below_a_small_floor),
        cmocka_unit_test(a_sun_from_below_and_an_empty_view_get_a_note),
        cmocka_unit_test(a_lone_object_is_framed_on_a_ground_in_the_sun),
        cmocka_unit_test(a_ground_is_added_only_where_it_helps),
        cmocka_unit_test(a_room_is_seen_from_its_open_side),
        cmocka_unit_test(a_courtyard_is_seen_from_inside_if_there_is_more_to_see),
        cmocka_unit_test(the_up_axis_is_the_one_that_a_model_stands_on),
        cmocka_unit_test(a_body_is_staged_and_coloured_through_its_kind),
        cmocka_unit_test(lights_of_any_strength_are_exposed_alike),
        cmocka_unit_test(an_empty_model_is_staged_and_a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
