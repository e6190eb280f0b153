/* The model: what it accepts, its bounds, and the shadows of the scene that it builds. */
#include "support/test.h"

#include <gnomon/model.h>

static float corners[] = {0, 0, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1};
static float uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
static uint32_t indices[] = {0, 1, 2, 0, 2, 3};

/* A unit square at z = 1. */
static gn_model_mesh square(uint32_t material)
{
    return (gn_model_mesh){.positions = corners,
                           .uvs = uvs,
                           .vertex_count = 4,
                           .indices = indices,
                           .triangle_count = 2,
                           .material = material};
}

static int create_model(void **state)
{
    return (int)gn_model_create(test_context_create(NULL), (gn_model **)state);
}

static int destroy_model(void **state)
{
    gn_context *context = ((gn_model *)*state)->context;
    gn_model_destroy(*state);
    test_context_destroy(context);
    return 0;
}

static void refuses_what_it_cannot_hold(void **state)
{
    gn_model *model = *state;
    gn_model_mesh mesh = square(0);
    assert_fails(gn_model_add_mesh(model, &mesh, NULL), GN_ERROR_ARGUMENT, "material 0");
    mesh = square(GN_NONE);
    mesh.vertex_count = 3;
    assert_fails(gn_model_add_mesh(model, &mesh, NULL), GN_ERROR_ARGUMENT,
                 "triangle 1 uses vertex 3");
    mesh.triangle_count = 1;
    mesh.positions = (float[9]){[4] = NAN};
    assert_fails(gn_model_add_mesh(model, &mesh, NULL), GN_ERROR_ARGUMENT, "vertex 1 is NaN");
    assert_fails(gn_model_add_instance(model, 0, NULL), GN_ERROR_ARGUMENT, "mesh 0");
    assert_fails(gn_model_add_material(model, &(gn_material){0}, NULL), GN_ERROR_ARGUMENT,
                 "texture 0");
    assert_fails(gn_model_add_light(model, &(gn_light){0}), GN_ERROR_ARGUMENT, "no direction");
    assert_fails(gn_model_add_camera(model, "a", &(gn_camera){0}), GN_ERROR_ARGUMENT,
                 "no direction");
    assert_true(gn_bounds_is_empty(gn_model_bounds(model)));
}

static void bounds_turned_instances_tightly(void **state)
{
    gn_model *model = *state;
    gn_model_mesh mesh = square(GN_NONE);
    mesh.triangle_count = 1;
    mesh.origin = (gn_vec3){3, -2, 1};
    assert_ok(gn_model_add_mesh(model, &mesh, NULL));
    test_random random = {5};
    gn_bounds expected = gn_bounds_empty();
    for (int i = 0; i < 100; i++) {
        gn_transform transform;
        for (int j = 0; j < 12; j++)
            transform.m[j / 4][j % 4] = test_uniform(&random, -1, 1);
        assert_ok(gn_model_add_instance(model, 0, &transform));
        for (size_t j = 0; j < 3; j++) {
            gn_vec3 corner = gn_vec3_add(mesh.origin, gn_vec3_from_floats(corners + 3 * j));
            expected = gn_bounds_include(expected, gn_transform_point(&transform, corner));
        }
        gn_bounds bounds = gn_model_bounds(model);
        assert_near(gn_vec3_length(gn_vec3_sub(bounds.min, expected.min)), 0, 1e-12);
        assert_near(gn_vec3_length(gn_vec3_sub(bounds.max, expected.max)), 0, 1e-12);
    }
}

/* Under a sun straight above. */
static float visibility_at(const gn_scene *scene, gn_context *context, float x)
{
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_technique technique;
    gn_shadow *shadow;
    float visibility = -1;
    assert_ok(gn_technique_parse(context, "ray", &technique));
    assert_ok(gn_shadow_create(scene, &sun, &technique, &shadow));
    gn_receivers point = {.positions = (float[]){x, 0.4f, 0}, .width = 1, .height = 1};
    assert_ok(gn_shadow_query(shadow, &point, &visibility));
    gn_shadow_destroy(shadow);
    return visibility;
}

static void casts_cut_out_shadows(void **state)
{
    gn_model *model = *state;
    uint8_t texels[] = {0, 0, 0, 160, 0, 0, 0, 255};
    assert_ok(gn_model_add_texture(model, &(gn_texture){texels, 2, 1}, NULL));
    const struct {
        uint32_t texture;
        float alpha, cutoff, left, right;
    } cases[] = {
        {0, 1, 0.7f, 1, 0},          {0, 1, 0.5f, 0, 0}, {0, 0.6f, 0.5f, 1, 0},
        {0, 0.4f, 0.5f, 1, 1},       {0, 0.1f, 0, 0, 0}, {GN_NONE, 0.4f, 0.5f, 1, 1},
        {GN_NONE, 0.5f, 0.5f, 0, 0},
    };
    for (uint32_t i = 0; i < GN_COUNT(cases); i++) {
        gn_material material = {.color[3] = cases[i].alpha,
                                .texture = cases[i].texture,
                                .nearest = true,
                                .alpha_cutoff = cases[i].cutoff};
        gn_model_mesh mesh = square(i);
        mesh.origin.x = i;
        gn_transform further = gn_transform_translation((gn_vec3){i, 0, 0});
        assert_ok(gn_model_add_material(model, &material, NULL));
        assert_ok(gn_model_add_mesh(model, &mesh, NULL));
        assert_ok(gn_model_add_instance(model, i, &further));
    }
    gn_scene *scene;
    assert_ok(gn_model_build_scene(model, &scene));
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        assert_near(visibility_at(scene, model->context, 2 * (float)i + 0.25f), cases[i].left, 0);
        assert_near(visibility_at(scene, model->context, 2 * (float)i + 0.75f), cases[i].right, 0);
        assert_near(visibility_at(scene, model->context, 2 * (float)i + 1.5f), 1, 0);
    }
    gn_scene_destroy(scene);
}

/* Animations hide things by scaling them to nothing. */
static void takes_an_instance_of_no_size(void **state)
{
    gn_model *model = *state;
    gn_model_mesh mesh = square(GN_NONE);
    assert_ok(gn_model_add_mesh(model, &mesh, NULL));
    assert_ok(gn_model_add_instance(model, 0, &(gn_transform){{{0}}}));
    assert_ok(gn_model_add_instance(model, 0,
                                    &(gn_transform){{{1, 0, 0, 2}, {0, 1, 0, 0}, {0, 0, 0, 1}}}));
    gn_scene *scene;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_near(visibility_at(scene, model->context, 0.5f), 1, 0);
    assert_near(visibility_at(scene, model->context, 2.5f), 0, 0);
    gn_scene_destroy(scene);
}

static void builds_an_empty_scene(void **state)
{
    gn_model *model = *state;
    gn_scene *scene;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_near(visibility_at(scene, model->context, 0), 1, 0);
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(refuses_what_it_cannot_hold, create_model, destroy_model),
        cmocka_unit_test_setup_teardown(bounds_turned_instances_tightly, create_model,
                                        destroy_model),
        cmocka_unit_test_setup_teardown(casts_cut_out_shadows, create_model, destroy_model),
        cmocka_unit_test_setup_teardown(takes_an_instance_of_no_size, create_model, destroy_model),
        cmocka_unit_test_setup_teardown(builds_an_empty_scene, create_model, destroy_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
