/* Models that are written as GLB files and read back. */
#include "formats/models.h"

#include <gnomon/glb.h>

#if GN_HAVE_JANSSON && GN_HAVE_PNG && GN_HAVE_ZLIB

/* A textured, coloured triangle far from the origin, twice; z is up and the unit is a foot. */
static gn_model *far_triangles(void)
{
    gn_model *model;
    assert_ok(gn_model_create(models_context(), &model));
    model->up = GN_UP_Z;
    model->metres_per_unit = 0.3048;
    uint8_t rgba[] = {255, 0, 0, 255, 0, 128, 255, 7};
    assert_ok(gn_model_add_texture(model, &(gn_texture){rgba, 2, 1}, NULL));
    gn_material material = {{0.5f, 0.25f, 1, 1}, 0, GN_WRAP_MIRROR, GN_WRAP_CLAMP, true, 0.25f};
    assert_ok(gn_model_add_material(model, &material, NULL));
    gn_model_mesh mesh = {.origin = {500000.125, 5400000.125, 30},
                          .positions = (float[]){0, 0, 0, 1, 0, 0, 0, 2, 3},
                          .normals = (float[]){0, 0, 2, 0, 0, 0, 0, 0, 1},
                          .uvs = (float[]){0, 0, 1, 0, 0, 1},
                          .colors = (float[]){1, 0, 0, 0, 7, 0, 0, 0, 0.5f},
                          .vertex_count = 3,
                          .indices = (uint32_t[]){0, 1, 2},
                          .triangle_count = 1};
    assert_ok(gn_model_add_mesh(model, &mesh, NULL));
    gn_transform raised = gn_transform_translation((gn_vec3){0, 0, 10});
    assert_ok(gn_model_add_instance(model, 0, NULL));
    assert_ok(gn_model_add_instance(model, 0, &raised));
    gn_light sun = gn_light_sun((gn_vec3){0, 0.6, 0.8}, 0);
    assert_ok(gn_model_add_light(model, &sun));
    gn_camera camera = gn_camera_look_at((gn_vec3){0, 0, 10}, (gn_vec3){0, 5, 10});
    assert_ok(gn_model_add_camera(model, "north", &camera));
    return model;
}

static void a_model_comes_back_upright_and_in_metres(void **state)
{
    (void)state;
    gn_model *model = far_triangles();
    assert_ok(gn_glb_write(model, "far.glb", &(gn_glb_options){.is_unlit = true}));
    gn_model_destroy(model);

    const gn_model *read = load("far.glb");
    const double foot = 0.3048;
    assert_bounds(read, 500000.125 * foot, 30 * foot, -5400002.125 * foot, 500001.125 * foot,
                  43 * foot, -5400000.125 * foot);
    assert_int_equal(read->mesh_count, 1);
    assert_int_equal(read->instance_count, 2);
    assert_near(read->meshes[0].normals[2], 1, 0);
    assert_near(read->meshes[0].colors[4], 1, 0);
    assert_near(read->meshes[0].uvs[5], 1, 0);
    const gn_material *material = &read->materials[0];
    assert_true(material->nearest && material->wrap_u == GN_WRAP_MIRROR);
    assert_near(material->alpha_cutoff, 0.25, 0);
    assert_near(material->color[1], 0.25, 0);
    assert_memory_equal(read->textures[0].rgba, ((uint8_t[]){255, 0, 0, 255, 0, 128, 255, 7}), 8);
    assert_vector(read->lights[0].toward, 0, 0.8, -0.6);
    assert_string_equal(read->cameras[0].name, "north");
    assert_vector(read->cameras[0].camera.eye, 0, 10 * foot, 0);
}

static void bad_paths_are_refused(void **state)
{
    (void)state;
    gn_model *model = far_triangles();
    assert_fails(gn_glb_write(model, "far.gltf", NULL), GN_ERROR_ARGUMENT, "must end in .glb");
    assert_fails(gn_glb_write(model, "no/far.glb", NULL), GN_ERROR_FILE, "folder does not exist");
    gn_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_comes_back_upright_and_in_metres),
        cmocka_unit_test(bad_paths_are_refused),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
#else
int main(void)
{
    return 0;
}
#endif
