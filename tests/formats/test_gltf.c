/* glTF, at rest. */
#include "gltf_draft.h"

#include "base/text.h"

#include <stdio.h>

#if GN_HAVE_MESHOPT
#include <meshoptimizer.h>
#endif

#if GN_HAVE_JANSSON
static void finds_its_buffer_anywhere_but_on_a_network(void **state)
{
    (void)state;
    start_with_triangle();
    assert_bounds(load_glb(MESH "," ONE_NODE), 0, 0, 0, 2, 1, 0);
    assert_int_equal(loaded()->up, GN_UP_Y);
    test_write_bytes("caf\xC3\xA9 1.bin", draft.bytes, draft.size);
    const char *const uris[] = {
        ",'uri':'caf%C3%A9%201.bin'", ",'uri':'caf\xC3\xA9 1.bin'",
        ",'uri':'data:a/b;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAgD8AAAAA'"};
    for (size_t i = 0; i < GN_COUNT(uris); i++) {
        assert_ok(try_gltf(uris[i], MESH "," ONE_NODE));
        assert_bounds(loaded(), 0, 0, 0, 2, 1, 0);
    }
    assert_fails(try_gltf(",'uri':'https://gnomon.invalid/a.bin'", MESH "," ONE_NODE),
                 GN_ERROR_UNSUPPORTED, "network");
    assert_fails(try_gltf(",'uri':'absent.bin'", MESH "," ONE_NODE), GN_ERROR_FILE,
                 "a.gltf: buffers[0]: cannot read absent.bin");
    assert_fails(try_gltf(",'uri':'data:;base64,AAAA'", MESH "," ONE_NODE), GN_ERROR_FORMAT,
                 "3 of its 36 bytes");
}

static void composes_nodes_and_shares_meshes(void **state)
{
    (void)state;
    start_with_triangle();
    const gn_model *model = load_glb(
        MESH
        ",'scene':1,'scenes':[{'nodes':[3]},{'nodes':[2]}],'nodes':["
        "{'mesh':0,'scale':[3,1,1],'rotation':[0,0,0.70710678,0.70710678],'translation':[0,0,1]},"
        "{'mesh':0,'children':[4]},"
        "{'children':[0,1],'matrix':[1,0,0,0,0,1,0,0,0,0,2,0,5400000.123,0,0,1]},"
        "{'mesh':0},{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}]");
    assert_int_equal(model->mesh_count, 1);
    assert_int_equal(model->instance_count, 2);
    assert_bounds(model, 5399999.123, 0, 0, 5400002.123, 6, 2);
    assert_int_equal(triangle_count(load_glb(MESH ",'scenes':[{}]," ONE_NODE)), 0);
}

static void unrolls_strips_and_fans(void **state)
{
    (void)state;
    const float square[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    const uint8_t round_about[] = {0, 1, 3, 2};
    start();
    ADD_ARRAY(square, 4, "VEC3", FLOAT);
    ADD_ARRAY(round_about, 4, "SCALAR", UNSIGNED_BYTE);
    assert_vector(area_vector(load_glb(MESH_WITH(",'mode':5") "," ONE_NODE)), 0, 0, 1);
    assert_vector(area_vector(load_glb(MESH_WITH(",'mode':6,'indices':1") "," ONE_NODE)), 0, 0, 1);
    assert_fails(try_glb(MESH_WITH(",'mode':1") "," ONE_NODE), GN_ERROR_UNSUPPORTED,
                 "4 points but no faces");
}

static void takes_points_as_a_cloud_where_there_are_no_faces(void **state)
{
    (void)state;
    start_with_triangle();
    assert_bounds(load_glb(MESH_WITH(",'mode':0") ",'nodes':[{'mesh':0,'translation':[0,0,5]}]"), 0,
                  0, 5, 2, 1, 5);
    assert_non_null(loaded()->meshes->kind);
    assert_survives_allocation_failures("a.GLB");
    load_glb(ONE_NODE ",'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':0},"
                      "{'attributes':{'POSITION':0}}]}]");
    assert_int_equal(loaded()->mesh_count, 1);
    assert_null(loaded()->meshes->kind);
}

static void reads_json_as_it_is_written(void **state)
{
    (void)state;
    start_with_triangle();
    char keys[2048] =
        MESH ",'nodes':[{'m\\u0065sh':0,'name':'a\\u0000b','scale':[3,3,3],'scale':[1,1,1],"
             "'extras':[null,true,340282346638528859811704183484516925440,{},[]],"
             "'translation':[0.27781745930520227684092879831533,-0.0,1E+1]}]";
    for (int i = 0; i < 50; i++) /* so many are found by bisection */
        gn_text_append(keys, sizeof keys, ",'%c%d':0", 'z' - i % 26, i);
    assert_bounds(load_glb(keys), 0.2778175, 0, 10, 2.2778175, 1, 10);

    static const char *const damaged[] = {"} {",           "}}",
                                          "} 5",           ",}",
                                          ",\"a\":nul}",   ",\"a\":[1 2]}",
                                          ",\"a\":1e999}", ",\"a\":\"\xFF\"}",
                                          ",\"a\":[{]}}",  "} {}"};
    for (size_t i = 0; i < GN_COUNT(damaged); i++) {
        snprintf(keys, sizeof keys, "{\"asset\":\n{\"version\":\"2.0\"}%s", damaged[i]);
        assert_fails(try_load(test_write_text("b.gltf", keys)), GN_ERROR_FORMAT, "line 2, column");
    }
}

static void copies_only_the_vertices_in_use(void **state)
{
    (void)state;
    const float many[] = {NAN, 0, 0, 0, 1, 0, 9, 9, 9, 2, 0, 0, 0, 0, 0};
    const uint16_t corners[] = {4, 3, 1};
    start();
    ADD_ARRAY(many, 5, "VEC3", FLOAT);
    ADD_ARRAY(corners, 3, "SCALAR", UNSIGNED_SHORT);
    assert_vector(area_vector(load_glb(MESH_WITH(",'indices':1") "," ONE_NODE)), 0, 0, 1);
    assert_int_equal(loaded()->meshes->vertex_count, 3);
}

static void reads_quantised_and_sparse_accessors(void **state)
{
    (void)state;
    const int16_t padded[] = {-32768, 0, 0, 7, 32767, 0, 0, 7, 0, 0, 0, 7}, moved[] = {0, 32767, 0};
    start();
    add_view(padded, sizeof padded, ",'byteStride':8");
    add_view((uint8_t[]){2}, 1, "");
    add_view(moved, sizeof moved, "");
    add_accessor(0, 3, "VEC3", SHORT,
                 ",'normalized':true,'sparse':{'count':1,'values':{'bufferView':2},"
                 "'indices':{'bufferView':1,'componentType':5121}}");
    assert_bounds(load_glb("'extensionsRequired':['KHR_mesh_quantization']," MESH "," ONE_NODE), -1,
                  0, 0, 1, 1, 0);
    assert_survives_damage("a.GLB");
}

static void places_gpu_instances(void **state)
{
    (void)state;
    const float offsets[] = {0, 0, 0, 0, 0, 5};
    const int8_t turns[] = {0, 0, 0, 127, 0, 0, 90, 90};
    start_with_triangle();
    ADD_ARRAY(offsets, 2, "VEC3", FLOAT);
    add_accessor(add_view(turns, sizeof turns, ""), 2, "VEC4", BYTE, ",'normalized':true");
    const gn_model *model = load_glb(
        MESH ",'nodes':[{'mesh':0,'scale':[1,1,2],'extensions':"
             "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2}}}}]");
    assert_int_equal(model->mesh_count, 1);
    assert_bounds(model, -1, 0, 0, 2, 2, 10);
}

static void morphs_and_then_skins(void **state)
{
    (void)state;
    const float lift[] = {0, 0, 4, 0, 0, 4, 0, 0, 4};
    const uint8_t joints[] = {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0};
    const float weights[] = {1, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0};
    const float binds[2][16] = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                {[0] = 1, [5] = 1, [10] = 1, [12] = -2, [15] = 1}};
    start_with_triangle();
    ADD_ARRAY(lift, 3, "VEC3", FLOAT);
    ADD_ARRAY(joints, 3, "VEC4", UNSIGNED_BYTE);
    ADD_ARRAY(weights, 3, "VEC4", FLOAT);
    ADD_ARRAY(binds, 2, "MAT4", FLOAT);
#define RIGGED                                                                                     \
    "'meshes':[{'weights':[0.25],'primitives':[{'targets':[{'POSITION':1}],"                       \
    "'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3}}]}],"
    assert_bounds(load_glb(RIGGED "'nodes':[{'mesh':0},{'mesh':0,'weights':[1]}]"), 0, 0, 1, 2, 1,
                  4);
    assert_fails(try_glb(RIGGED "'skins':[{'joints':[0]}],'nodes':[{'mesh':0,'skin':0}]"),
                 GN_ERROR_FORMAT, "joint index 1 is out of range");
    const gn_model *model =
        load_glb(RIGGED "'skins':[{'joints':[1,2],'inverseBindMatrices':4}],"
                        "'nodes':[{'mesh':0,'skin':0,'translation':[0,0,99]},{'translation':[10,0,"
                        "0],'children':[2]},{'translation':[2,6,0]}]");
    assert_bounds(model, 10, 0, 1, 12, 6, 1);
    assert_vector(area_vector(model), 0, 0, 4);
    assert_survives_allocation_failures("a.GLB");
    assert_survives_damage("a.GLB");
}

static void reads_lights_and_cameras(void **state)
{
    (void)state;
    start_with_triangle();
    const gn_model *model = load_glb(
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':3},"
        "{'type':'spot','color':[1,0,0],'spot':{'outerConeAngle':0.5235987756}}]}},"
        "'cameras':[{'name':'eye','type':'perspective','perspective':{'yfov':1.0471975512,'znear':"
        "0.1}},"
        "{'type':'orthographic','orthographic':{'xmag':1,'ymag':4,'znear':0,'zfar':9}}],"
        "'nodes':[{'rotation':[-0.70710678,0,0,0.70710678],'translation':[0,5,0],'scale':[2,2,2],"
        "'camera':0,'children':[1,2],'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'camera':1,'extensions':{'KHR_lights_punctual':{'light':1}}},"
        "{'translation':[1,0,0],'extensions':{'KHR_lights_punctual':{'light':1}}}]");
    assert_int_equal(model->light_count, 3);
    assert_vector(model->lights[0].toward, 0, 1, 0);
    assert_near(model->lights[0].intensity, 3, 0);
    assert_vector(model->lights[2].position, 2, 5, 0);
    assert_vector(model->lights[2].target, 2, 4, 0);
    assert_near(model->lights[2].cone, 60, 1e-6);
    assert_string_equal(model->cameras[0].name, "eye");
    assert_vector(model->cameras[0].camera.target, 0, 4, 0);
    assert_vector(model->cameras[0].camera.up, 0, 0, -1);
    assert_near(model->cameras[0].camera.fov, 60, 1e-6);
    assert_string_equal(model->cameras[1].name, "camera2");
    assert_near(model->cameras[1].camera.ortho, 8, 0);
}

#if GN_HAVE_PNG
#define LEAF(image, mode)                                                                          \
    ONE_NODE                                                                                       \
    ",'images':[{'uri':'" image "'}],'textures':[{'source':0,'sampler':0}],"                       \
    "'samplers':[{'wrapS':33648,'magFilter':9728}],'materials':[{'alphaMode':'" mode "',"          \
    "'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[1,0.5,0,0.75],"         \
    "'diffuseTexture':{'index':0,'texCoord':1,'extensions':{'KHR_texture_transform':"              \
    "{'offset':[0,1],'rotation':1.5707963268,'scale':[0.5,2]}}}}}}],'meshes':[{'primitives':"      \
    "[{'material':0,'attributes':{'POSITION':0,'COLOR_0':0,'TEXCOORD_0':0,'TEXCOORD_1':1}}]}]"

static void reads_an_alpha_tested_material(void **state)
{
    (void)state;
    const float uvs[] = {0, 0, 1, 0, 0, 1}, expected[] = {0, 1, 0, 0.5f, 2, 1};
    start_with_triangle();
    ADD_ARRAY(uvs, 3, "VEC2", FLOAT);
    write_png("leaf.png", (const uint8_t[]){1, 2, 3, 4}, 1);
    const gn_model *model = load_glb(LEAF("leaf.png", "MASK"));
    assert_memory_equal(model->materials->color, ((const float[]){1, 0.5f, 0, 0.75f}), 16);
    assert_near(model->materials->alpha_cutoff, 0.5, 0);
    assert_int_equal(model->materials->wrap_u, GN_WRAP_MIRROR);
    assert_true(model->materials->nearest);
    assert_memory_equal(model->textures->rgba, "\1\2\3\4", 4);
    assert_memory_equal(model->meshes->colors, triangle, sizeof triangle);
    for (size_t i = 0; i < GN_COUNT(expected); i++)
        assert_near(model->meshes->uvs[i], expected[i], 1e-6);
    assert_survives_allocation_failures("a.GLB");

    const gn_load_options lean = {.geometry_only = true};
    assert_ok(try_load_all((const char *[]){"a.GLB"}, 1, &lean));
    assert_true(loaded()->texture_count == 1 && loaded()->meshes->uvs && !loaded()->meshes->colors);
    load_glb(LEAF("leaf.png", "OPAQUE"));
    assert_ok(try_load_all((const char *[]){"a.GLB"}, 1, &lean));
    assert_int_equal(loaded()->texture_count, 0);

    assert_fails(try_glb(LEAF("absent.png", "OPAQUE")), GN_OK, "without the texture absent.png");
    assert_fails(try_glb(LEAF("absent.png", "MASK")), GN_ERROR_FILE, "absent.png");
}
#endif

#if GN_HAVE_MESHOPT
static void add_packed_view(const void *packed, size_t size, const char *keys)
{
    gn_text_append(draft.views, sizeof draft.views,
                   ",{'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':%zu,'"
                   "byteLength':%zu,'count':3,%s}}}",
                   add_bytes(packed, size), size, keys);
}

static void decodes_meshopt(void **state)
{
    (void)state;
    const int32_t halves[] = {0, 0, 0, 4, 0, 0, 0, 2, 0};
    uint32_t filtered[9];
    for (size_t i = 0; i < 9; i++)
        filtered[i] = 0xFF000000 | (uint32_t)halves[i]; /* the top byte is a power of two: -1 */
    uint8_t packed[512];
    start();
    add_packed_view(packed, meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 3, 12),
                    "'mode':'ATTRIBUTES','byteStride':12,'filter':'EXPONENTIAL'");
    add_packed_view(packed,
                    meshopt_encodeIndexBuffer(packed, sizeof packed, (unsigned[]){0, 2, 1}, 3),
                    "'mode':'TRIANGLES','byteStride':2");
    add_accessor(0, 3, "VEC3", FLOAT, "");
    add_accessor(1, 3, "SCALAR", UNSIGNED_SHORT, "");
    assert_bounds(load_glb(MESH_WITH(",'indices':1") "," ONE_NODE), 0, 0, 0, 2, 1, 0);
    assert_vector(area_vector(loaded()), 0, 0, -1);
    assert_survives_damage("a.GLB");
}
#endif

static gn_status try_draco(const void *packed, size_t size)
{
    start();
    add_view(packed, size, "");
    strncat(draft.accessors, ",{'count':4},{'normalized':true}", sizeof draft.accessors - 1);
    return try_glb(ONE_NODE
                   ",'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1},"
                   "'extensions':{'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{"
                   "'POSITION':0,'COLOR_0':1}}}}]}]");
}

static void decodes_draco(void **state)
{
    (void)state;
    /* From Draco's encoder: the tetrahedron 0, x, 2y, 3z, with every corner coloured 255, 51, 0. */
    static const uint8_t packed[] = {
        68, 82,  65,  67, 79,  2,  2,   1,   1,   0,   0, 0, 4, 4, 1,   3, 0,  0,   1,  47, 1,
        1,  16,  255, 2,  102, 64, 2,   255, 0,   0,   0, 0, 0, 1, 0,   9, 3,  0,   0,  0,  1,
        2,  2,   3,   0,  1,   1,  0,   0,   0,   0,   0, 0, 0, 0, 0,   0, 64, 64,  0,  0,  0,
        0,  0,   0,   0,  64,  0,  0,   0,   0,   0,   0, 0, 0, 0, 0,   0, 0,  0,   0,  0,  0,
        0,  0,   128, 63, 0,   0,  0,   0,   0,   0,   0, 0, 1, 1, 1,   1, 1,  103, 89, 53, 85,
        5,  255, 143, 85, 5,   4,  187, 200, 141, 128, 0, 0, 0, 0, 255, 0, 0,  0};
    gn_status status = try_draco(packed, sizeof packed);
    if (!GN_HAVE_DRACO) {
        assert_fails(status, GN_ERROR_UNSUPPORTED, "libdraco-dev");
        return;
    }
    assert_ok(status);
    assert_bounds(loaded(), 0, 0, 0, 1, 2, 3);
    assert_near(surface_area(loaded()), 9, 1e-6);
    assert_vector(gn_vec3_from_floats(loaded()->meshes->colors + 9), 1, 0.2, 0);
    assert_survives_allocation_failures("a.GLB");

    /* A header alone, which claims 2^28 points and as many faces. */
    static const char claim[] =
        "DRACO\2\2\1\1\0\0\0\x80\x80\x80\x80\1\x80\x80\x80\x80\1\0\x80\x80\x80\x80\1";
    assert_fails(try_draco(claim, sizeof claim), GN_ERROR_LIMIT, "expand to 16.0 GiB");

    /* 1000 faces, 3000 points and 512 attributes, each of 255 doubles. */
    static char wide[10000] = "DRACO\2\2\1\0\0\0\xE8\7\xB8\x17\1";
    char *attributes = wide + 16 + sizeof(uint16_t[3000]);
    memcpy(attributes, (uint8_t[]){1, 0x80, 4}, 3);
    for (size_t i = 0; i < 512; i++)
        memcpy(attributes + 3 + 5 * i, (uint8_t[]){4, 10, 255}, 3);
    assert_fails(try_draco(wide, sizeof wide), GN_ERROR_LIMIT, "expand to 2.9 GiB");
}

static void names_the_place_and_the_cause(void **state)
{
    (void)state;
    const uint8_t corners[] = {0, 1, 3};
    start_with_triangle();
    ADD_ARRAY(corners, 3, "SCALAR", UNSIGNED_BYTE);
    add_accessor(0, 3000000000, "VEC3", FLOAT, "");
    assert_ok(try_glb("'extensionsRequired':['KHR_materials_sheen']"));
    assert_fails(try_glb("'extensionsRequired':['ACME_warp']"), GN_ERROR_UNSUPPORTED,
                 "a.GLB: it requires the extension ACME_warp");
    assert_fails(try_glb(MESH_WITH(",'indices':1") "," ONE_NODE), GN_ERROR_FORMAT,
                 "meshes[0]: primitive 0: triangle 0 has the vertex index 3");
    assert_fails(try_glb(MESH_WITH(",'indices':2") "," ONE_NODE), GN_ERROR_FORMAT,
                 "accessors[2]: it has 3000000000 elements");
    assert_fails(try_glb(MESH ",'nodes':[{'mesh':1}]"), GN_ERROR_FORMAT,
                 "nodes[0]: the index 1 in 'mesh' is out of range");
    assert_fails(try_glb("'nodes':[{'children':[1]},{'children':[0]}]"), GN_ERROR_FORMAT, "cycle");
    assert_fails(try_glb("'nodes':[{'children':[1]},{'children':[1]}]"), GN_ERROR_FORMAT, "cycle");
    assert_fails(try_glb("'nodes':[{'scale':[1,2]}]"), GN_ERROR_FORMAT,
                 "'scale' must be 3 numbers");
    assert_fails(try_glb(MESH ",'nodes':[{'mesh':0,'scale':[1,1e300,1]}]"), GN_ERROR_FORMAT,
                 "transform");
    memcpy(draft.bytes + 16, &(float){NAN}, sizeof(float));
    assert_fails(try_glb(MESH "," ONE_NODE), GN_ERROR_FORMAT, "vertex 1 is NaN");
    assert_fails(try_load(test_write_bytes("b.glb", "glTF\2\0\0\0\x64\0\0\0", 12)), GN_ERROR_FORMAT,
                 "truncated: it has 12 of its 100 bytes");
    assert_fails(try_load(test_write_text("b.gltf", "{\"asset\": {")), GN_ERROR_FORMAT,
                 "truncated");
    assert_fails(try_load(test_write_text("b.gltf", "{\"asset\": {\"version\": \"1.0\"}}")),
                 GN_ERROR_UNSUPPORTED, "version 1.0");
}
#else
static void names_the_missing_package(void **state)
{
    (void)state;
    assert_fails(try_load(test_write_text("a.gltf", "{}")), GN_ERROR_UNSUPPORTED, "libjansson-dev");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#if GN_HAVE_JANSSON
        cmocka_unit_test(finds_its_buffer_anywhere_but_on_a_network),
        cmocka_unit_test(composes_nodes_and_shares_meshes),
        cmocka_unit_test(unrolls_strips_and_fans),
        cmocka_unit_test(takes_points_as_a_cloud_where_there_are_no_faces),
        cmocka_unit_test(reads_json_as_it_is_written),
        cmocka_unit_test(copies_only_the_vertices_in_use),
        cmocka_unit_test(reads_quantised_and_sparse_accessors),
        cmocka_unit_test(places_gpu_instances),
        cmocka_unit_test(morphs_and_then_skins),
        cmocka_unit_test(reads_lights_and_cameras),
#if GN_HAVE_PNG
        cmocka_unit_test(reads_an_alpha_tested_material),
#endif
#if GN_HAVE_MESHOPT
        cmocka_unit_test(decodes_meshopt),
#endif
        cmocka_unit_test(decodes_draco),
        cmocka_unit_test(names_the_place_and_the_cause),
#else
        cmocka_unit_test(names_the_missing_package),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
