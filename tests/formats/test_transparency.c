/* Panes from files, and the light that gets through them, on every vector tier. */
#include "models.h"

#include <stdio.h>

#define GLASS "'KHR_materials_transmission':{'transmissionFactor':1}"
#define COLOR(rgba) "'pbrMetallicRoughness':{'baseColorFactor':[" rgba "]}"
#define TEXTURED(alpha)                                                                            \
    "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[1,1,1," alpha                  \
    "],'baseColorTexture':{'index':0}}"

/* Checks the light under (x, y) of the inputs, and gives what their scene needs. */
static uint32_t assert_passes(const char *first, const char *second, double x, double y,
                              gn_vec3 expected)
{
    uint32_t needs = 0;
    for (gn_simd tier = GN_SIMD_BASELINE; gn_simd_is_available(tier); tier = test_next_tier(tier)) {
        gn_context *context =
            test_context_create(&(gn_context_options){.threads = 1, .simd = tier});
        gn_model *model;
        gn_scene *scene;
        gn_shadow *shadow;
        gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
        float color[3];
        assert_ok(gn_model_load(context, (const char *[]){first, second}, second ? 2 : 1,
                                &(gn_load_options){.geometry_only = true}, &model));
        assert_ok(gn_model_build_scene(model, &scene));
        assert_ok(gn_shadow_create(scene, &sun, NULL, &shadow));
        gn_receivers point = {.width = 1, .height = 1, .positions_double = (double[]){x, y, -5}};
        assert_ok(gn_shadow_query_into(shadow, &point, &(gn_output){color, 3}));
        check_vector(gn_vec3_from_floats(color), expected, 1e-5, __FILE__, __LINE__);
        needs = gn_scene_needs(scene);
        gn_shadow_destroy(shadow);
        gn_scene_destroy(scene);
        gn_model_destroy(model);
        test_context_destroy(context);
    }
    return needs;
}

static gn_vec3 grey(double share)
{
    return (gn_vec3){share, share, share};
}

/* A unit square, as a fan round its middle. */
static const char *write_obj(const char *statements)
{
    char text[256];
    snprintf(text, sizeof text, "newmtl pane\n%s\n", statements);
    test_write_text("pane.mtl", text);
    return test_write_text("pane.obj", "mtllib pane.mtl\nusemtl pane\nv 0 0 0\nv 1 0 0\nv 1 1 0\n"
                                       "v 0 1 0\nv .5 .5 0\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n");
}

static void reads_mtl_as_exporters_write_it(void **state)
{
    (void)state;
    static const struct {
        const char *statements;
        gn_vec3 passes;
    } cases[] = {
        {"d 0.25", {0.75, 0.75, 0.75}},
        {"d -halo 0.25", {0.75, 0.75, 0.75}},
        {"Tr 0.25", {0.25, 0.25, 0.25}},
        {"d 0.3\nTr 0.7\nTf 0.3 0.3 0.3", {0.7, 0.7, 0.7}},
        {"d 0.5\nTf 0 0 0", {0.5, 0.5, 0.5}},
        {"d 0.5\nTf 1 0.5 0", {0.5, 0.25, 0}},
        {"Tf 0.9 0.2 0.2", {0.9, 0.2, 0.2}},
        {"d 0\nTf 0.9 0.2 0.2", {0.9, 0.2, 0.2}},
        {"d 1\nTf 0.4\nillum 7", {0.4, 0.4, 0.4}},
        {"d 1\nTr 0\nTf 1 1 1\nillum 2", {0, 0, 0}},
        {"illum 4\nTf 1.00 1.00 1.00", {0, 0, 0}},
        {"Tr 1\nd 1", {0, 0, 0}},
        {"Tf 0.9 0.2 0.2\nillum 2", {0, 0, 0}},
        {"Tf spectral glass.rfl", {0, 0, 0}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t needs =
            assert_passes(write_obj(cases[i].statements), NULL, 0.3, 0.1, cases[i].passes);
        assert_int_equal(needs, cases[i].passes.x > 0 ? GN_CAN_TRANSMIT : 0);
    }
}

static void a_pane_counts_once_on_its_edges_and_hub(void **state)
{
    (void)state;
    for (int i = 1; i < 8; i++)
        assert_passes(write_obj("d 0.5"), NULL, i / 8.0, i / 8.0, grey(0.5));
}

#if GN_HAVE_JANSSON
/* A unit square whose texture coordinates are x and y. Single quotes become double ones. */
static const char *write_gltf(const char *path, const char *material, double scale)
{
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    test_write_bytes("square.bin", corners, sizeof corners);
    char json[2048];
    snprintf(json, sizeof json,
             "{'asset':{'version':'2.0'},'buffers':[{'uri':'square.bin','byteLength':48}],"
             "'bufferViews':[{'buffer':0,'byteLength':48,'byteStride':12}],'accessors':["
             "{'bufferView':0,'count':4,'type':'VEC3','componentType':5126},"
             "{'bufferView':0,'count':4,'type':'VEC2','componentType':5126}],"
             "'images':[{'uri':'alpha.png'}],'textures':[{'source':0}],'materials':[{%s}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'mode':5,"
             "'material':0}]}],'nodes':[{'mesh':0,'scale':[%g,%g,%g]}]}",
             material, scale, scale, scale);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return test_write_text(path, json);
}

static void tinted_panes_multiply_in_either_order(void **state)
{
    (void)state;
    write_gltf("red.gltf", COLOR("0.9,0.2,0.2,1") ",'extensions':{" GLASS "}", 1);
    write_gltf("blue.gltf", COLOR("0.5,0.5,1,1") ",'extensions':{" GLASS "}", 1);
    assert_passes("red.gltf", "blue.gltf:at=0,0,1", 0.5, 0.5, (gn_vec3){0.45, 0.1, 0.2});
    assert_passes("red.gltf", "blue.gltf:at=0,0,-1", 0.3, 0.5, (gn_vec3){0.45, 0.1, 0.2});
}

static uint32_t assert_gltf_passes(const char *material, double x, gn_vec3 expected)
{
    return assert_passes(write_gltf("a.gltf", material, 1), NULL, x, 0.5, expected);
}

static void reads_gltf_alpha_metal_and_volume(void **state)
{
    (void)state;
    assert_gltf_passes("'alphaMode':'BLEND'," COLOR("1,0,0,0.3"), 0.5, grey(0.7));
    assert_gltf_passes("'alphaMode':'BLEND'," COLOR("1,0,0,0.5") ",'extensions':{" GLASS "}", 0.5,
                       (gn_vec3){1, 0.5, 0.5});
    assert_int_equal(assert_gltf_passes("'alphaMode':'BLEND'," COLOR("1,1,1,0"), 0.5, grey(1)), 0);
    assert_int_equal(assert_gltf_passes("'alphaMode':'BLEND'", 0.5, grey(0)), 0);
    assert_int_equal(assert_gltf_passes(COLOR("1,1,1,0.3"), 0.5, grey(0)), 0);
    assert_gltf_passes("'pbrMetallicRoughness':{'metallicFactor':0.75},'extensions':{" GLASS "}",
                       0.5, grey(0.25));

    /* One side of a slab that is four attenuation distances thick, once it is scaled. */
    write_gltf("a.gltf",
               "'extensions':{" GLASS ",'KHR_materials_volume':{'thicknessFactor':1,"
               "'attenuationDistance':0.5,'attenuationColor':[1,0.5,0]}}",
               2);
    assert_passes("a.gltf", NULL, 0.5, 0.5, (gn_vec3){0.96, 0.96 * 0.25, 0});
}

#if GN_HAVE_PNG
static void blends_by_texture_unless_it_is_opaque(void **state)
{
    (void)state;
    write_png("alpha.png", (const uint8_t[]){9, 9, 9, 255, 9, 9, 9, 51}, 2);
    assert_gltf_passes(TEXTURED("1"), 0.25, grey(0));
    assert_gltf_passes(TEXTURED("1"), 0.75, grey(0.8));
    assert_gltf_passes(TEXTURED("0.5"), 0.75, grey(0.9));
    write_png("alpha.png", (const uint8_t[]){9, 9, 9, 255}, 1);
    assert_int_equal(assert_gltf_passes(TEXTURED("1"), 0.5, grey(0)), 0);
}
#endif
#endif

#if GN_HAVE_ASSIMP
static void reads_opacity_through_assimp(void **state)
{
    (void)state;
    test_write_text(
        "pane.x3d",
        "<?xml version=\"1.0\"?>\n<X3D><Scene><Shape><Appearance>"
        "<Material transparency=\"0.25\"/></Appearance>"
        "<IndexedFaceSet coordIndex=\"0 1 2 -1\"><Coordinate point=\"0 0 0 1 0 0 0 1 0\"/>"
        "</IndexedFaceSet></Shape></Scene></X3D>\n");
    assert_passes("pane.x3d", NULL, 0.25, 0.25, grey(0.25));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_mtl_as_exporters_write_it),
        cmocka_unit_test(a_pane_counts_once_on_its_edges_and_hub),
#if GN_HAVE_JANSSON
        cmocka_unit_test(tinted_panes_multiply_in_either_order),
        cmocka_unit_test(reads_gltf_alpha_metal_and_volume),
#if GN_HAVE_PNG
        cmocka_unit_test(blends_by_texture_unless_it_is_opaque),
#endif
#endif
#if GN_HAVE_ASSIMP
        cmocka_unit_test(reads_opacity_through_assimp),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
