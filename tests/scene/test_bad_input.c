/* Bad input is refused with a reason and changes nothing. Odd input is ordinary. */
#include "support/oracle.h"

static const float roof[] = {-1, -1, 1, 3, -1, 1, -1, 3, 1};
static const float under_and_beside[] = {0, 0, 0, 5, 5, 0};
static const gn_receivers two_points = {.positions = under_and_beside, .width = 2, .height = 1};
static const gn_mesh roof_mesh = {.positions = roof, .vertex_count = 3, .triangle_count = 1};

static gn_light overhead(void)
{
    return gn_light_sun((gn_vec3){0, 0, 1}, 0);
}

static gn_scene *roof_scene(gn_context *context)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_mesh(scene, &roof_mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static void assert_shadows(gn_scene *scene, float under)
{
    const gn_light lights[] = {overhead(), gn_light_point((gn_vec3){0, 0, 9}, 0),
                               gn_light_sun((gn_vec3){0, 0, 1}, 5),
                               gn_light_point((gn_vec3){0, 0, 9}, 1)};
    assert_ok(gn_scene_commit(scene));
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        float *visibility = test_query(scene, &lights[i], "ray", &two_points);
        assert_true(visibility[0] == under && visibility[1] == 1);
        free(visibility);
    }
}

/* The call fails for its arguments, or for a limit, and says why. */
#define assert_refused(call) assert_fails((call), GN_ERROR_ARGUMENT, " ")
#define assert_past_limit(call) assert_fails((call), GN_ERROR_LIMIT, " ")

static void bad_meshes_are_refused_and_take_no_id(void **state)
{
    gn_scene *scene = roof_scene(*state);
    gn_mesh mesh = roof_mesh;
    mesh.indices = (const uint32_t[]){0, 1, 37};
    assert_fails(gn_scene_add_mesh(scene, &mesh, NULL), GN_ERROR_ARGUMENT, "37");
    mesh = roof_mesh;
    mesh.positions = (const float[]){0, 0, 0, 1, 1, 1, 2, NAN, 2};
    assert_fails(gn_scene_add_mesh(scene, &mesh, NULL), GN_ERROR_ARGUMENT, "vertex 2");
    mesh.positions = (const float[]){0, 0, 0, 1, -INFINITY, 1, 2, 0, 2};
    assert_fails(gn_scene_add_mesh(scene, &mesh, NULL), GN_ERROR_ARGUMENT, "vertex 1");
    mesh.positions = (const float[]){0, 0, 0, 1, 1e30f, 1, 2, 0, 2};
    assert_int_not_equal(gn_scene_add_mesh(scene, &mesh, NULL), GN_OK);
    mesh.positions = NULL;
    assert_refused(gn_scene_add_mesh(scene, &mesh, NULL));
    mesh = roof_mesh;
    mesh.triangle_count = 2;
    assert_refused(gn_scene_add_mesh(scene, &mesh, NULL));
    mesh.triangle_count = (size_t)GN_MAX_MESH_TRIANGLES + 1;
    mesh.indices = (const uint32_t[]){0, 1, 2};
    assert_past_limit(gn_scene_add_mesh(scene, &mesh, NULL));
    mesh = roof_mesh;
    mesh.uvs = (const float[]){0, 0, 1, 0, 0, 1};
    assert_fails(gn_scene_add_mesh(scene, &mesh, NULL), GN_ERROR_ARGUMENT, "cutout");
    assert_refused(gn_scene_add_mesh(scene, NULL, NULL));

    uint32_t id;
    assert_ok(gn_scene_add_mesh(scene, &(gn_mesh){0}, &id));
    assert_int_equal(id, 1);
    assert_shadows(scene, 0);
    gn_scene_destroy(scene);
}

static void bad_edits_are_refused_and_change_nothing(void **state)
{
    gn_scene *scene = roof_scene(*state);
    gn_transform away = gn_transform_translation((gn_vec3){-50, 0, 0}), broken = away;
    broken.m[1][2] = NAN;
    assert_fails(gn_scene_add_instance(scene, 7, &away, NULL), GN_ERROR_ARGUMENT, "7");
    assert_refused(gn_scene_add_instance(scene, 0, &broken, NULL));
    assert_refused(gn_scene_move_instance(scene, 0, &away));
    assert_refused(gn_scene_show_instance(scene, 0, false));
    assert_ok(gn_scene_add_instance(scene, 0, &away, NULL));
    assert_refused(gn_scene_move_instance(scene, 0, &broken));

    gn_mesh vertices = {.positions = (const float[]){9, 9, 9, 8, 8, 8, 7, 7, NAN},
                        .vertex_count = 3};
    assert_fails(gn_scene_update_vertices(scene, 0, &vertices), GN_ERROR_ARGUMENT, "vertex 2");
    vertices.vertex_count = 2;
    assert_refused(gn_scene_update_vertices(scene, 0, &vertices));
    assert_refused(gn_scene_update_vertices(scene, 1, &roof_mesh));

    assert_refused(gn_scene_add_cutout(scene, &(gn_cutout){.width = 1, .height = 1}, NULL));
    assert_refused(gn_scene_add_cutout(scene, &(gn_cutout){.alpha = (const uint8_t[]){1}}, NULL));
    assert_shadows(scene, 0);
    gn_scene_destroy(scene);
}

static void a_shadow_needs_a_commit_a_light_and_a_technique(void **state)
{
    gn_scene *scene;
    gn_shadow *shadow;
    gn_light light = overhead();
    assert_ok(gn_scene_create(*state, &scene));
    assert_fails(gn_shadow_create(scene, &light, NULL, &shadow), GN_ERROR_ARGUMENT, "commit");
    assert_ok(gn_scene_commit(scene));
    assert_refused(gn_shadow_create(scene, NULL, NULL, &shadow));
    assert_refused(gn_shadow_create(scene, &light, NULL, NULL));
    assert_fails(gn_shadow_create(scene, &light, &(gn_technique){.samples = 0}, &shadow),
                 GN_ERROR_ARGUMENT, "samples");
    gn_technique unknown = {.kind = GN_TECHNIQUE_KIND_COUNT, .samples = 1};
    assert_refused(gn_shadow_create(scene, &light, &unknown, &shadow));
    light.toward.z = NAN;
    assert_fails(gn_shadow_create(scene, &light, NULL, &shadow), GN_ERROR_ARGUMENT, "toward");
    light.toward.z = 0;
    assert_fails(gn_shadow_create(scene, &light, NULL, &shadow), GN_ERROR_ARGUMENT, "direction");
    assert_null(shadow);
    gn_scene_destroy(scene);
}

static void null_objects_are_refused_or_ignored(void **state)
{
    gn_scene *scene;
    gn_shadow *shadow;
    gn_light light = overhead();
    float visibility[2];
    assert_int_equal(gn_scene_create(NULL, &scene), GN_ERROR_ARGUMENT);
    assert_int_equal(gn_scene_create(*state, NULL), GN_ERROR_ARGUMENT);
    assert_int_equal(gn_scene_add_mesh(NULL, &roof_mesh, NULL), GN_ERROR_ARGUMENT);
    assert_int_equal(gn_scene_commit(NULL), GN_ERROR_ARGUMENT);
    assert_int_equal(gn_shadow_create(NULL, &light, NULL, &shadow), GN_ERROR_ARGUMENT);
    assert_int_equal(gn_shadow_query(NULL, &two_points, visibility), GN_ERROR_ARGUMENT);
    gn_scene_destroy(NULL);
    gn_shadow_destroy(NULL);
}

static void bad_receivers_are_refused(void **state)
{
    gn_scene *scene = roof_scene(*state);
    gn_light light = overhead();
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &light, NULL, &shadow));
    float visibility[6];
    assert_refused(gn_shadow_query(shadow, NULL, visibility));
    assert_refused(gn_shadow_query(shadow, &two_points, NULL));
    assert_refused(gn_shadow_query(shadow, &(gn_receivers){.width = 2, .height = 1}, visibility));
    assert_refused(
        gn_shadow_query_into(shadow, &two_points, &(gn_output){visibility, .channels = 2}));

    gn_receivers bad = two_points;
    bad.tolerance = -1;
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "tolerance");
    bad.tolerance = NAN;
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "tolerance");
    bad = two_points;
    bad.origin.y = NAN;
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "origin");
    bad = two_points;
    bad.width = bad.height = SIZE_MAX / 2;
    assert_int_not_equal(gn_shadow_query(shadow, &bad, visibility), GN_OK);

    bad = (gn_receivers){.width = 2, .height = 1, .depth.values = (const float[]){0.5f, 0.5f}};
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "camera");
    gn_camera camera = gn_camera_look_at((gn_vec3){0, 0, 5}, (gn_vec3){0, 0, 0});
    bad.camera = &camera;
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "near");
    camera.near_plane = 1;
    bad.depth.format = (gn_depth_format)99;
    assert_refused(gn_shadow_query(shadow, &bad, visibility));
    bad.depth.format = GN_DEPTH_FLOAT32;
    bad.window = (gn_window){.x = 3, .whole_width = 4, .whole_height = 1};
    assert_fails(gn_shadow_query(shadow, &bad, visibility), GN_ERROR_ARGUMENT, "window");
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
}

static void an_empty_scene_hides_nothing(void **state)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_true(gn_bounds_is_empty(gn_scene_bounds(scene)));
    assert_shadows(scene, 1);

    gn_transform identity = gn_transform_identity();
    assert_ok(gn_scene_add_mesh(scene, &(gn_mesh){0}, NULL));
    assert_ok(gn_scene_add_instance(scene, 0, &identity, NULL));
    assert_shadows(scene, 1);
    assert_true(gn_bounds_is_empty(gn_scene_bounds(scene)));

    gn_hit hit;
    assert_ok(gn_scene_trace(scene, &(gn_ray){{0, 0, 0}, {0, 0, 1}}, 1, &hit));
    assert_int_equal(hit.mesh, GN_NONE);
    gn_scene_destroy(scene);
}

static void no_receivers_are_no_work(void **state)
{
    gn_scene *scene = roof_scene(*state);
    gn_light light = overhead();
    free(test_query(scene, &light, "ray", &(gn_receivers){.positions = roof, .height = 1}));
    free(test_query(scene, &light, "ray", &(gn_receivers){0}));
    assert_ok(gn_scene_trace(scene, NULL, 0, NULL));
    gn_scene_destroy(scene);
}

static void triangles_without_area_cast_nothing(void **state)
{
    test_shape shape = {0};
    for (int i = 0; i < 100; i++) {
        gn_vec3 above = {0, 0, 1}, left = {-1, 0, 1}, right = {1, 0, 1};
        test_add_triangle(&shape, above, above, above);
        test_add_triangle(&shape, left, above, right);
        test_add_triangle(&shape, left, left, right);
    }
    gn_scene *scene = test_scene_build(*state, &shape);
    assert_shadows(scene, 1);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void thousands_of_equal_triangles_cast_one_shadow(void **state)
{
    test_shape shape = {0};
    for (int i = 0; i < 5000; i++)
        test_add_triangle(&shape, gn_vec3_from_floats(&roof[0]), gn_vec3_from_floats(&roof[3]),
                          gn_vec3_from_floats(&roof[6]));
    gn_scene *scene = test_scene_build(*state, &shape);
    assert_shadows(scene, 0);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void holes_are_lit_and_do_not_disturb_their_neighbours(void **state)
{
    const double odd[] = {NAN, INFINITY, -INFINITY};
    const gn_light lights[] = {overhead(), gn_light_point((gn_vec3){0, 0, 9}, 0),
                               gn_light_spot((gn_vec3){0, 0, 9}, (gn_vec3){0, 0, 0}, 30, 1)};
    gn_scene *scene = roof_scene(*state);
    test_probes probes = {0};
    for (size_t i = 0; i < 900; i++) {
        double xyz[3] = {0, 0, 0};
        if (i % 2)
            xyz[i % 3] = odd[i / 3 % 3];
        test_probes_add(&probes, (gn_vec3){xyz[0], xyz[1], xyz[2]}, (gn_vec3){0, 0, i % 4 ? 1 : -1})
            ->expected = (double)(i % 2);
    }
    gn_receivers receivers = test_probes_receivers(&probes);
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        float *visibility = test_query(scene, &lights[i], "ray", &receivers);
        test_check_probes(&probes, visibility, 0);
        free(visibility);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void random_bits_as_receivers_give_values_from_0_to_1(void **state)
{
    enum {
        COUNT = 2000
    };
    test_random random = {4};
    uint32_t bits[6 * COUNT];
    for (size_t i = 0; i < GN_COUNT(bits); i++)
        bits[i] = (uint32_t)test_uniform(&random, 0, 0x1p32);
    float numbers[6 * COUNT];
    memcpy(numbers, bits, sizeof numbers);
    gn_receivers receivers = {COUNT, 1, numbers, .normals = numbers + 3 * COUNT};

    const gn_light lights[] = {overhead(), gn_light_sun((gn_vec3){1, 1, 1}, 20),
                               gn_light_point((gn_vec3){0, 0, 0}, 0),
                               gn_light_point((gn_vec3){0, 0, 0}, 0.5),
                               gn_light_disc((gn_vec3){0, 0, 0}, (gn_vec3){0, 0, 1}, 1)};
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    for (size_t l = 0; l < GN_COUNT(lights); l++) {
        float *visibility = test_query(scene, &lights[l], "ray:samples=8", &receivers);
        for (size_t i = 0; i < COUNT; i++)
            assert_near(visibility[i], 0.5, 0.5);
        free(visibility);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(bad_meshes_are_refused_and_take_no_id),
        test_with_context(bad_edits_are_refused_and_change_nothing),
        test_with_context(a_shadow_needs_a_commit_a_light_and_a_technique),
        test_with_context(null_objects_are_refused_or_ignored),
        test_with_context(bad_receivers_are_refused),
        test_with_context(an_empty_scene_hides_nothing),
        test_with_context(no_receivers_are_no_work),
        test_with_context(triangles_without_area_cast_nothing),
        test_with_context(thousands_of_equal_triangles_cast_one_shadow),
        test_with_context(holes_are_lit_and_do_not_disturb_their_neighbours),
        test_with_context(random_bits_as_receivers_give_values_from_0_to_1),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
