/* glTF animation against values worked out from the specification, and animated WebP against
 * libwebp's own reader. */
#include "gltf_draft.h"
#include "support/host.h"

#include <gnomon/tools.h>

#include <stdio.h>
#include <unistd.h>

#if GN_HAVE_JANSSON
#define CLIP(name, node, path, mode)                                                               \
    "{'name':'" name "','channels':[{'sampler':0,'target':{'node':" #node ",'path':'" path "'}}]," \
    "'samplers':[{'input':1,'output':2,'interpolation':'" mode "'}]}"
#define ONE_CLIP(path, mode) "'animations':[" CLIP("a", 0, path, mode) "]"

static const float two_seconds[] = {1, 3}, slide[] = {0, 0, 0, 8, 0, 0};

static void start_with_keys(const float *keys, size_t count, size_t width)
{
    start_with_triangle();
    ADD_ARRAY(two_seconds, 2, "SCALAR", FLOAT);
    add_accessor(add_view(keys, count * width * sizeof *keys, ""), count,
                 width == 1   ? "SCALAR"
                 : width == 3 ? "VEC3"
                              : "VEC4",
                 FLOAT, "");
}

static const gn_model *play(const char *clip, double time)
{
    assert_ok(gn_model_pose((gn_model *)loaded(), NULL, &(gn_playback){clip, time}));
    return loaded();
}

static gn_vec3 vertex_at(const char *clip, double time, size_t instance, size_t vertex)
{
    const gn_model_instance *placed = &play(clip, time)->instances[instance];
    const float *xyz = loaded()->meshes[placed->mesh].positions + 3 * vertex;
    return gn_transform_point(&placed->transform, gn_vec3_from_floats(xyz));
}

static void all_three_modes_interpolate(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    load_glb(MESH ",'nodes':[{'mesh':0,'translation':[0,5,0]}]," ONE_CLIP("translation", "LINEAR"));
    assert_bounds(loaded(), 0, 5, 0, 2, 6, 0);
    assert_vector(vertex_at(NULL, 1.5, 0, 0), 2, 0, 0);
    assert_vector(vertex_at(NULL, -4, 0, 0), 0, 0, 0);
    assert_vector(vertex_at(NULL, 9, 0, 0), 8, 0, 0);

    load_glb(MESH "," ONE_NODE "," ONE_CLIP("translation", "STEP"));
    assert_vector(vertex_at(NULL, 2.99, 0, 0), 0, 0, 0);
    assert_vector(vertex_at(NULL, 3, 0, 0), 8, 0, 0);

    /* From 1 to 3 s: x = (t - 1)^3, and y = t - 1 - (t - 1)^2 / 2. */
    start_with_keys((float[]){7, 7, 7, 0, 0, 0, 0, 1, 0, 12, -1, 0, 8, 0, 0, 7, 7, 7}, 6, 3);
    load_glb(MESH "," ONE_NODE "," ONE_CLIP("translation", "CUBICSPLINE"));
    assert_vector(vertex_at(NULL, 1.5, 0, 0), 0.125, 0.375, 0);
    assert_vector(vertex_at(NULL, 4, 0, 0), 8, 0, 0);
}

/* The second key is a third of a turn about z, with its sign flipped. */
static void rotations_turn_evenly_the_shorter_way(void **state)
{
    (void)state;
    start_with_keys((float[]){0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f}, 2, 4);
    load_glb(MESH ",'nodes':[{'children':[1]},{'mesh':0,'translation':[1,0,0]}]," ONE_CLIP(
        "rotation", "LINEAR"));
    assert_vector(vertex_at(NULL, 1.5, 0, 1), 3 * sqrt(0.75), 1.5, 0);
}

static void skins_and_morphs_follow_their_keys(void **state)
{
    (void)state;
    static const uint8_t joints[] = {0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0};
    static const float weights[] = {1, 0, 0, 0, 0.5f, 0.5f, 0, 0, 1, 0, 0, 0};
    start_with_keys(slide, 2, 3);
    ADD_ARRAY(joints, 3, "VEC4", UNSIGNED_BYTE);
    ADD_ARRAY(weights, 3, "VEC4", FLOAT);
    load_glb(
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':3,'WEIGHTS_0':4}}]}],"
        "'nodes':[{'children':[2]},{},{'mesh':0,'skin':0}],'skins':[{'joints':[1,0]}]," ONE_CLIP(
            "translation", "LINEAR"));
    assert_vector(vertex_at(NULL, 2, 0, 0), 0, 0, 0);
    assert_vector(vertex_at(NULL, 2, 0, 1), 4, 0, 0);
    assert_vector(vertex_at(NULL, 2, 0, 2), 4, 1, 0);
    assert_survives_allocation_failures("a.GLB");

    start_with_keys((float[]){0, 1, 1, 0}, 4, 1);
    ADD_ARRAY(((float[]){0, 0, 4, 0, 0, 0, 0, 0, 0}), 3, "VEC3", FLOAT);
    load_glb(
        MESH_WITH(",'targets':[{'POSITION':3},{'POSITION':0}]") ",'nodes':[{'mesh':0},{'mesh':0}]"
                                                                "," ONE_CLIP("weights", "LINEAR"));
    assert_vector(vertex_at(NULL, 1.5, 0, 0), 0, 0, 1);
    assert_vector(vertex_at(NULL, 1.5, 0, 1), 3.5, 0, 0);
    assert_vector(vertex_at(NULL, 1.5, 1, 1), 2, 0, 0);
    bool can_move[2];
    gn_model_find_movers(loaded(), can_move);
    assert_true(can_move[0] && !can_move[1]);
    assert_survives_damage("a.GLB");
}

#define STUDIO                                                                                     \
    MESH ",'nodes':[{'mesh':0,'children':[1]},{'camera':0,'translation':[0,0,4],'extensions':"     \
         "{'KHR_lights_punctual':{'light':0}}}],'cameras':[{'type':'perspective'}],'extensions':"  \
         "{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}}," ONE_CLIP("translation", "LINEAR")

static void lights_cameras_and_placed_copies_follow(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    load_glb(STUDIO);
    assert_ok(try_load_all((const char *[]){"a.GLB", "a.GLB:at=0,10,0:rotate=90"}, 2, NULL));
    assert_vector(vertex_at(NULL, 2, 1, 0), 0, 10, -4);
    assert_vector(loaded()->cameras[0].camera.eye, 4, 0, 4);
    assert_vector(loaded()->lights[0].target, 4, 0, 3);
    assert_vector(loaded()->lights[1].position, 4, 10, -4);
    assert_int_equal(gn_model_clip_count(loaded()), 1);

    gn_model *model = (gn_model *)loaded();
    gn_light lamp = gn_light_point((gn_vec3){1, 2, 3}, 0);
    gn_model_remove_lights(model);
    assert_ok(gn_model_add_light(model, &lamp));
    assert_vector(play(NULL, 3)->lights[0].position, 1, 2, 3);
    gn_bounds sweep;
    assert_ok(gn_model_sweep(model, &(gn_playback){.time = 1}, 1, &sweep));
    assert_vector(sweep.max, 6, 11, 0);
}

static void a_scene_file_keeps_its_own_lights_and_cameras_still(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    load_glb(STUDIO);
    load(test_write_text("s.json",
                         "{\"gnomon\":1,\"inputs\":[\"a.GLB\"],\"lights\":[\"point:at=1,2,3\"],"
                         "\"cameras\":{\"own\":\"eye=7,7,7:target=0,0,0\"}}"));
    assert_vector(play(NULL, 2)->lights[0].position, 1, 2, 3);
    assert_vector(loaded()->cameras[0].camera.eye, 7, 7, 7);
    assert_vector(loaded()->cameras[1].camera.eye, 4, 0, 4);
}

static void clips_play_together_unless_they_clash(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    load_glb(MESH ",'nodes':[{'mesh':0},{'mesh':0}],'animations':[" CLIP(
        "walk", 0, "translation", "LINEAR") "," CLIP("hop", 0, "translation",
                                                     "STEP") "," CLIP("", 1, "translation",
                                                                      "LINEAR") "]");
    assert_string_equal(gn_model_clip(loaded(), 2).name, "clip3");
    assert_near(gn_model_clip(loaded(), 1).end, 3, 0);
    assert_vector(vertex_at(NULL, 2, 0, 0), 4, 0, 0);
    assert_vector(vertex_at(NULL, 2, 1, 0), 4, 0, 0);
    assert_vector(vertex_at("hop", 2, 0, 0), 0, 0, 0);
    assert_vector(vertex_at("hop", 2, 1, 0), 0, 0, 0);
    gn_clip playing;
    assert_fails(gn_model_playing(loaded(), "wakl", &playing), GN_ERROR_ARGUMENT, "walk");
}

/* It loads with a note, and fails only when it is played. */
static void assert_clip_is_damaged(const char *json, const char *cause)
{
    assert_ok(try_glb(json));
    assert_non_null(strstr(test_message(), cause));
    assert_int_equal(loaded()->instance_count, 1);
    assert_fails(gn_model_pose((gn_model *)loaded(), NULL, &(gn_playback){.time = 1}),
                 GN_ERROR_FORMAT, cause);
}

static void damaged_animations_are_named(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    assert_clip_is_damaged(
        MESH "," ONE_NODE "," ONE_CLIP("rotation", "LINEAR"),
        "a.GLB: animations[0]: a sampler's 'output' has 6 numbers; its 2 keys need 8");
    assert_clip_is_damaged(MESH "," ONE_NODE "," ONE_CLIP("scale", "SMOOTH"), "'SMOOTH'");
    assert_clip_is_damaged(MESH "," ONE_NODE ",'animations':[7]", "must be");
    memcpy(draft.bytes + sizeof triangle, &(float){5}, sizeof(float));
    assert_clip_is_damaged(MESH "," ONE_NODE "," ONE_CLIP("scale", "STEP"),
                           "times fall from 5 to 3");
}

/* The lamp moves with the triangle. */
static gn_status shade_under_studio(gn_context *context, double time, float *visibility)
{
    gn_model *model = NULL;
    gn_scene *scene = NULL;
    gn_lighting *lighting = NULL;
    gn_technique few = {GN_TECHNIQUE_RAY, .samples = 8};
    gn_status status = gn_model_load(context, (const char *[]){"a.GLB"}, 1, NULL, &model);
    if (status == GN_OK)
        status = gn_model_build_scene(model, &scene);
    if (status == GN_OK)
        status = gn_model_pose(model, scene, &(gn_playback){NULL, time, 1, &few});
    if (status == GN_OK)
        status = gn_lighting_create_for_model(model, scene, &few, &lighting);
    if (status == GN_OK)
        status = gn_lighting_query(lighting, &(gn_receivers){1, 1, (float[]){2.5f, 0.5f, -4}}, 1,
                                   visibility);
    gn_lighting_destroy(lighting);
    gn_scene_destroy(scene);
    gn_model_destroy(model);
    return status;
}

/* The lamp goes from x = 0 to 4. The point's ray meets the triangle until the lamp is at 2.5. */
static void a_shutter_gives_the_scene_and_the_lights_keys(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    load_glb(STUDIO);
    float visibility = -1;
    test_heap heap = {0};
    size_t attempt = 0;
    for (gn_status status = GN_ERROR_MEMORY; status != GN_OK;) {
        heap.refused_request = 0;
        gn_context *context = test_context_create(
            &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
        heap.refused_request = heap.requests + ++attempt;
        status = shade_under_studio(context, 1.5, &visibility);
        assert_true(status == GN_OK || status == GN_ERROR_MEMORY);
        test_context_destroy(context);
    }
    assert_near(visibility, 0.375, 1e-6);
}

static void a_pose_that_repeats_changes_nothing(void **state)
{
    (void)state;
    start_with_keys(slide, 2, 3);
    gn_model *model = (gn_model *)load_glb(STUDIO);
    gn_scene *scene;
    assert_ok(gn_model_build_scene(model, &scene));
    static const struct {
        double time;
        bool changes;
    } frames[] = {{2, true}, {2.75, true}, {5, true}, {6, false}, {0, true}};
    for (size_t i = 0; i < GN_COUNT(frames); i++) {
        assert_ok(gn_model_pose(model, scene, &(gn_playback){NULL, frames[i].time, 0.5}));
        assert_int_equal(gn_model_shadows_changed(model), frames[i].changes);
        assert_near(gn_scene_bounds(scene).min.x, fmin(fmax(4 * (frames[i].time - 1), 0), 8), 1e-6);
    }
    gn_scene_destroy(scene);
}
#endif

#if GN_HAVE_WEBP && GN_HAVE_WEBPMUX
#include <webp/decode.h>
#include <webp/mux.h>

enum {
    SIDE = 21,
    FRAMES = 9
};

/* Noise, in which a rectangle changes from frame to frame; in one frame nothing does. Then it turns
 * opaque, and in the last frame only its diagonal changes. */
static void paint(uint8_t rgba[SIDE][SIDE][4], int frame)
{
    test_random random = {(uint64_t)frame + 1};
    int left = 3 * frame, end = frame == 0 ? SIDE : frame == 4 || left >= SIDE ? 0 : left + 3;
    for (int i = 0; left >= SIDE && i < SIDE * SIDE; i++) {
        rgba[i / SIDE][i % SIDE][0] ^= i / SIDE == i % SIDE;
        rgba[i / SIDE][i % SIDE][3] = 255;
    }
    for (int y = frame; y < SIDE - frame; y++)
        for (int i = 4 * left; i < 4 * end; i++)
            rgba[y][i / 4][i % 4] = (uint8_t)test_uniform(&random, 0, 256);
}

static void a_film_has_exactly_its_frames(void **state)
{
    (void)state;
    uint8_t rgba[SIDE][SIDE][4], shown[SIDE][SIDE][4];
    gn_film_writer *writer;
    assert_ok(gn_film_writer_create(models_context(), "a.webp", &(gn_film_options){{SIDE, SIDE}},
                                    &writer));
    assert_fails(gn_film_writer_finish(writer), GN_ERROR_ARGUMENT, "lacks a frame");
    for (int frame = 0; frame < FRAMES; frame++) {
        paint(rgba, frame);
        assert_ok(gn_film_writer_add_rgba(writer, (uint8_t *)rgba, 1.0 / FRAMES));
    }
    assert_fails(gn_film_writer_add_rgba(writer, (uint8_t *)rgba, 0), GN_ERROR_ARGUMENT,
                 "must last");
    assert_int_not_equal(access("a.webp", F_OK), 0);
    assert_ok(gn_film_writer_finish(writer));
    gn_film_writer_destroy(writer);

    static uint8_t bytes[1 << 14];
    FILE *file = fopen("a.webp", "rb");
    WebPMux *mux = WebPMuxCreate(&(WebPData){bytes, fread(bytes, 1, sizeof bytes, file)}, 0);
    fclose(file);
    int milliseconds = 0;
    WebPMuxFrameInfo info;
    for (int frame = 0; frame < FRAMES; frame++) {
        assert_int_equal(WebPMuxGetFrame(mux, (uint32_t)frame + 1, &info), WEBP_MUX_OK);
        assert_int_equal(info.blend_method == WEBP_MUX_BLEND, frame == FRAMES - 1);
        int width, height;
        uint8_t *part = WebPDecodeRGBA(info.bitstream.bytes, info.bitstream.size, &width, &height);
        assert_non_null(part);
        for (int i = 0; i < width * height; i++)
            if (info.blend_method == WEBP_MUX_NO_BLEND || part[4 * i + 3])
                memcpy(shown[info.y_offset + i / width][info.x_offset + i % width],
                       part + (ptrdiff_t)4 * i, 4);
        WebPFree(part);
        WebPDataClear(&info.bitstream);
        paint(rgba, frame);
        assert_memory_equal(shown, rgba, sizeof rgba);
        milliseconds += info.duration;
    }
    assert_int_equal(milliseconds, 1000);
    assert_int_equal(WebPMuxGetFrame(mux, FRAMES + 1, &info), WEBP_MUX_NOT_FOUND);
    WebPMuxDelete(mux);
}
#endif

static void only_webp_is_a_film(void **state)
{
    (void)state;
    assert_true(gn_film_is_path("a.WebP"));
    assert_fails(gn_film_check_path(models_context(), "a.gif"), GN_ERROR_ARGUMENT, ".webp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#if GN_HAVE_JANSSON
        cmocka_unit_test(all_three_modes_interpolate),
        cmocka_unit_test(rotations_turn_evenly_the_shorter_way),
        cmocka_unit_test(skins_and_morphs_follow_their_keys),
        cmocka_unit_test(lights_cameras_and_placed_copies_follow),
        cmocka_unit_test(a_scene_file_keeps_its_own_lights_and_cameras_still),
        cmocka_unit_test(clips_play_together_unless_they_clash),
        cmocka_unit_test(damaged_animations_are_named),
        cmocka_unit_test(a_shutter_gives_the_scene_and_the_lights_keys),
        cmocka_unit_test(a_pose_that_repeats_changes_nothing),
#endif
#if GN_HAVE_WEBP && GN_HAVE_WEBPMUX
        cmocka_unit_test(a_film_has_exactly_its_frames),
#endif
        cmocka_unit_test(only_webp_is_a_film),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
