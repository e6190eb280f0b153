/* Models that are written as GLB files and read back, and bakes that are added to glTF files. */
#include "formats/gltf_draft.h"
#include "support/host.h"

#include <gnomon/tools.h>

#include <stdio.h>

#if GN_HAVE_JANSSON && GN_HAVE_PNG && GN_HAVE_ZLIB
#include <jansson.h>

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

/* One mesh: on two still nodes, on a node with two copies, and on an animated one. Its material
 * reads the second UV set, and it has a morph target and an attribute of its own. */
static void write_source(void)
{
    start_with_triangle();
    ADD_ARRAY(((float[]){0, 0, 1, 0, 0, 1}), 3, "VEC2", FLOAT);
    ADD_ARRAY(((float[]){0, 1}), 2, "SCALAR", FLOAT);
    ADD_ARRAY(((float[]){0, 0, 5, 0, 0, 6}), 2, "VEC3", FLOAT);
    write_png("red.png", (uint8_t[]){255, 0, 0, 255}, 1);
    test_write_text(
        "source.gltf",
        make_json(",'uri':'source.bin'",
                  "'extensionsUsed':['EXT_mesh_gpu_instancing'],'images':[{'uri':'red.png'}],'"
                  "textures':[{'source':0}],"
                  "'materials':[{'name':'brick','pbrMetallicRoughness':{'baseColorTexture':{'index'"
                  ":0,'texCoord':1}}}],"
                  "'meshes':[{'primitives':[{'material':0,'targets':[{'POSITION':0}],"
                  "'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':1,'_HEAT':0}}]}],"
                  "'nodes':[{'name':'a','mesh':0},{'name':'b','mesh':0,'translation':[0,0,1]},"
                  "{'name':'moves','mesh':0,'translation':[0,0,2]},"
                  "{'name':'many','mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'"
                  "TRANSLATION':3}}}}],"
                  "'animations':[{'name':'rise','samplers':[{'input':2,'output':3}],"
                  "'channels':[{'sampler':0,'target':{'node':2,'path':'translation'}}]}]"));
    test_write_bytes("source.bin", draft.bytes, draft.size);
}

/* The `request`th allocation of the writing is refused, unless that is 0. */
static gn_status bake_source(gn_bake_target target, gn_bake_slot slot, size_t request)
{
    test_heap heap = {0};
    gn_context *context = test_context_create(
        &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
    const char *source = "source.gltf";
    gn_model *model;
    gn_scene *scene;
    gn_bake *bake;
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    assert_ok(gn_model_load(context, &source, 1, NULL, &model));
    assert_ok(gn_model_add_light(model, &sun));
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_bake_create(model, &(gn_bake_layout){target, 24, 2, 0}, &bake));
    assert_int_equal(bake->part_count, 4);
    assert_ok(gn_bake_run(bake, scene, NULL));
    heap.refused_request = request ? heap.requests + request : 0;
    gn_status status = gn_bake_write(bake, "baked.glb", &(gn_bake_output){source, slot});
    gn_bake_destroy(bake);
    gn_scene_destroy(scene);
    gn_model_destroy(model);
    test_context_destroy(context);
    return status;
}

static json_t *read_document(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_int_equal(fseek(file, 20, SEEK_SET), 0);
    json_t *root = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
    fclose(file);
    assert_non_null(root);
    return root;
}

static json_t *element(const json_t *owner, const char *array, json_int_t index)
{
    return json_array_get(json_object_get(owner, array), (size_t)index);
}

static void a_baked_file_keeps_what_its_source_had(void **state)
{
    (void)state;
    write_source();
    assert_ok(bake_source(GN_BAKE_INTO_AUTO, GN_BAKE_SLOT_AUTO, 0));
    assert_int_equal(remove("red.png"), 0);
    const gn_model *read = load("baked.glb");
    assert_int_equal(read->instance_count, 5);
    assert_bounds(read, 0, 0, 0, 2, 1, 6);
    assert_string_equal(gn_model_clip(read, 0).name, "rise");
    assert_int_equal(read->textures[0].rgba[0], 255);

    json_t *root = read_document("baked.glb");
    assert_null(json_object_get(root, "extensionsUsed"));
    for (json_int_t node = 0; node < 3; node++) {
        const char *name, *material_name;
        json_int_t mesh, material, heat, target, base_set, bake_set = 0;
        assert_int_equal(
            json_unpack(element(root, "nodes", node), "{ss sI}", "name", &name, "mesh", &mesh), 0);
        assert_int_equal(json_unpack(element(element(root, "meshes", mesh), "primitives", 0),
                                     "{sI s{sI} s[{sI}]}", "material", &material, "attributes",
                                     "_HEAT", &heat, "targets", "POSITION", &target),
                         0);
        assert_int_equal(json_unpack(element(root, "materials", material), "{ss s{s{sI}} s?{sI}}",
                                     "name", &material_name, "pbrMetallicRoughness",
                                     "baseColorTexture", "texCoord", &base_set, "occlusionTexture",
                                     "texCoord", &bake_set),
                         0);
        assert_string_equal(name, ((const char *[]){"a", "b", "moves"})[node]);
        assert_string_equal(material_name, "brick");
        assert_int_equal(base_set, 1);
        assert_int_equal(bake_set, node == 2 ? 0 : 2);
    }
    json_decref(root);
}

/* The base colour texture in the middle of an instance's triangle, as a viewer reads it. */
static const uint8_t *shown_color(const gn_model *model, size_t instance)
{
    const gn_model_mesh *mesh = &model->meshes[model->instances[instance].mesh];
    const gn_texture *texture = &model->textures[model->materials[mesh->material].texture];
    float u = (mesh->uvs[0] + mesh->uvs[2] + mesh->uvs[4]) / 3,
          v = (mesh->uvs[1] + mesh->uvs[3] + mesh->uvs[5]) / 3;
    return texture->rgba + 4 * ((size_t)(v * (float)texture->height) * texture->width +
                                (size_t)(u * (float)texture->width));
}

/* The highest copy is in the sun, and the animated one, at 2, keeps its texture. */
static void textures_are_repainted_on_request(void **state)
{
    (void)state;
    write_source();
    assert_ok(bake_source(GN_BAKE_INTO_AUTO, GN_BAKE_SLOT_AUTO, 0));
    assert_non_null(strstr(test_message(), "the slot 'color'"));
    assert_ok(bake_source(GN_BAKE_INTO_AUTO, GN_BAKE_SLOT_COLOR, 0));
    const gn_model *read = load("baked.glb");
    for (size_t i = 0; i < read->instance_count; i++) {
        double height = read->instances[i].transform.m[2][3];
        uint8_t red = height == 6 || height == 2 ? 255 : 0;
        assert_memory_equal(shown_color(read, i), ((uint8_t[]){red, 0, 0}), 3);
    }
}

/* As exporters leave them: with first UVs that no texture reads. */
static void a_plain_material_shows_the_bake_as_its_color(void **state)
{
    (void)state;
    start_with_triangle();
    ADD_ARRAY(((float[]){0, 0, 0, 0, 0, 0}), 3, "VEC2", FLOAT);
    test_write_text(
        "source.gltf",
        make_json(",'uri':'source.bin'",
                  "'materials':[{}],'meshes':[{'primitives':[{'material':0,"
                  "'attributes':{'POSITION':0,'TEXCOORD_0':1}}]}],"
                  "'nodes':[{'mesh':0},{'mesh':0,'translation':[0,0,1]},"
                  "{'mesh':0,'translation':[0,0,2]},{'mesh':0,'translation':[0,0,3]}]"));
    test_write_bytes("source.bin", draft.bytes, draft.size);
    assert_ok(bake_source(GN_BAKE_INTO_AUTO, GN_BAKE_SLOT_AUTO, 0));
    const gn_model *read = load("baked.glb");
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(shown_color(read, i)[1], i == 3 ? 255 : 0);
}

static void a_new_document_says_that_it_has_no_animation(void **state)
{
    (void)state;
    write_source();
    const gn_model *model = load("source.gltf");
    gn_scene *scene;
    gn_bake *bake;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_bake_create(model, &(gn_bake_layout){GN_BAKE_INTO_VERTICES, 0, 2, 0}, &bake));
    assert_ok(gn_bake_run(bake, scene, NULL));
    assert_ok(gn_bake_write(bake, "new.glb", NULL));
    assert_non_null(strstr(test_message(), "only a lone glTF input keeps its animation"));
    gn_bake_destroy(bake);
    gn_scene_destroy(scene);
}

static void emission_and_its_texture_come_back(void **state)
{
    (void)state;
    gn_model *model = far_triangles();
    gn_material *lamp = model->materials;
    memcpy(lamp->emission, (float[]){8, 2, 0}, sizeof lamp->emission);
    assert_ok(gn_model_add_texture(model, &(gn_texture){(uint8_t[]){9, 8, 7, 255}, 1, 1},
                                   &lamp->emission_texture));
    lamp->has_emission_texture = true;
    assert_ok(gn_glb_write(model, "lamp.glb", NULL));
    gn_model_destroy(model);

    const gn_model *read = load("lamp.glb");
    assert_vector(((gn_vec3){read->materials->emission[0], read->materials->emission[1],
                             read->materials->emission[2]}),
                  8, 2, 0);
    assert_true(read->materials->has_emission_texture);
    assert_memory_equal(read->textures[read->materials->emission_texture].rgba,
                        ((uint8_t[]){9, 8, 7}), 3);
}

static void writing_a_bake_survives_allocation_failures(void **state)
{
    (void)state;
    write_source();
    size_t request = 1;
    gn_status status;
    while ((status = bake_source(GN_BAKE_INTO_AUTO, GN_BAKE_SLOT_COLOR, request)) ==
           GN_ERROR_MEMORY)
        request++;
    assert_ok(status);
    assert_true(request > 10);
}

/* Only the highest copy is in the sun. */
static void each_instance_gets_its_own_vertex_colours(void **state)
{
    (void)state;
    write_source();
    assert_ok(bake_source(GN_BAKE_INTO_VERTICES, GN_BAKE_SLOT_AUTO, 0));
    const gn_model *read = load("baked.glb");
    for (size_t i = 0; i < read->instance_count; i++) {
        const float *colors = read->meshes[read->instances[i].mesh].colors;
        double height = read->instances[i].transform.m[2][3];
        assert_true((colors == NULL) == (height == 2));
        assert_near(colors ? colors[4] : 0, height == 6, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_comes_back_upright_and_in_metres),
        cmocka_unit_test(bad_paths_are_refused),
        cmocka_unit_test(a_baked_file_keeps_what_its_source_had),
        cmocka_unit_test(textures_are_repainted_on_request),
        cmocka_unit_test(a_plain_material_shows_the_bake_as_its_color),
        cmocka_unit_test(a_new_document_says_that_it_has_no_animation),
        cmocka_unit_test(emission_and_its_texture_come_back),
        cmocka_unit_test(writing_a_bake_survives_allocation_failures),
        cmocka_unit_test(each_instance_gets_its_own_vertex_colours),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
#else
int main(void)
{
    return 0;
}
#endif
