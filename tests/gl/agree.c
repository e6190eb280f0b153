#include "gl/agree.h"

#include <gnomon/heights.h>

#include <stdio.h>

enum {
    FIELD_SIDE = 37
};

twins *twins_create(const gn_device *device)
{
    twins *pair = test_array(1, sizeof *pair);
    pair->cpu = test_context_create(&(gn_context_options){.threads = 1});
    pair->gpu = test_context_create(&(gn_context_options){.threads = 2, .device = device});
    pair->view = (gn_view){test_still_life_camera(), WIDTH, HEIGHT};
    return pair;
}

void twins_destroy(twins *pair)
{
    gn_scene_destroy(pair->on_cpu);
    gn_scene_destroy(pair->on_gpu);
    gn_context_destroy(pair->cpu);
    gn_context_destroy(pair->gpu);
    free(pair);
}

static void add_field(gn_scene *scene, bool is_flat)
{
    test_random random = {7};
    float values[FIELD_SIDE * FIELD_SIDE];
    for (size_t i = 0; i < GN_COUNT(values); i++)
        values[i] = i % 53 ? (float)(0.7 + 0.5 * sin((double)(i % FIELD_SIDE) / 3) +
                                     test_uniform(&random, 0, 0.2))
                           : NAN;
    gn_heights field = {FIELD_SIDE,
                        FIELD_SIDE,
                        values,
                        .origin = {is_flat ? -4 : 1, -1, 0},
                        .column_step = 0.07,
                        .row_step = -0.06,
                        .is_flat = is_flat};
    assert_ok(gn_scene_add_heights(scene, &field, NULL));
}

static void add_screen(gn_scene *scene, bool is_glass)
{
    static const uint8_t alpha[] = {255, 0, 200, 30, 255, 0};
    static const float uvs[] = {-1, -1, 2, -1, -1, 2, 2, 2};
    test_shape quad = {0};
    test_add_quad(&quad, (gn_vec3){0.5, -1.5, 2.2}, (gn_vec3){3, 0.3, 0}, (gn_vec3){0, 2, 0.4});
    gn_mesh mesh = test_shape_mesh(&quad);
    if (is_glass) {
        memcpy(mesh.transmittance, (float[]){0.9f, 0.5f, 0.1f}, sizeof mesh.transmittance);
    } else {
        mesh.uvs = uvs;
        gn_cutout cutout = {alpha, 3, 2, .cutoff = 0.5f, .wrap_v = GN_WRAP_MIRROR};
        assert_ok(gn_scene_add_cutout(scene, &cutout, &mesh.cutout));
    }
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    test_shape_free(&quad);
}

static gn_scene *build(gn_context *context, unsigned extras)
{
    test_shape life = test_still_life(), ring = {0};
    test_add_torus(&ring, (gn_vec3){0, 0, 0}, 0.8, 0.2, 24);
    gn_scene *scene = test_scene_build(context, &life);
    gn_mesh mesh = test_shape_mesh(&ring);
    mesh.is_prototype = true;
    uint32_t id;
    assert_ok(gn_scene_add_mesh(scene, &mesh, &id));
    gn_transform mirrored = {{{-1, 0, 0, -1.5}, {0, 0.8, -0.6, -2}, {0, 0.6, 0.8, 1.4}}};
    assert_ok(gn_scene_add_instance(scene, id, &mirrored, NULL));
    if (extras & (WITH_CUTOUT | WITH_GLASS))
        add_screen(scene, extras & WITH_GLASS);
    if (extras & WITH_SLOPES)
        add_field(scene, false);
    if (extras & WITH_STEPS)
        add_field(scene, true);
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&life);
    test_shape_free(&ring);
    return scene;
}

void twins_build(twins *pair, unsigned extras)
{
    gn_scene_destroy(pair->on_cpu);
    gn_scene_destroy(pair->on_gpu);
    pair->on_cpu = build(pair->cpu, extras);
    pair->on_gpu = build(pair->gpu, extras);
    assert_ok(gn_scene_view(pair->on_cpu, &pair->view, pair->hits));
    pair->receivers = test_hits_receivers(pair->hits, WIDTH, HEIGHT);
    pair->receivers.camera = &pair->view.camera;
}

gn_shadow *twins_shadow(const twins *pair, const gn_scene *scene, const char *light,
                        const char *spec)
{
    gn_light parsed;
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_light_parse(pair->cpu, light, &parsed));
    assert_ok(gn_technique_parse(pair->cpu, spec, &technique));
    assert_ok(gn_shadow_create(scene, &parsed, &technique, &shadow));
    assert_ok(gn_shadow_focus(shadow, &(gn_focus){.view = &pair->view}));
    return shadow;
}

void check_agreement(const float *expected, const float *found, size_t count, const char *what)
{
    size_t wrong = 0, shaded = 0;
    for (size_t i = 0; i < count; i++) {
        wrong += !(fabsf(found[i] - expected[i]) <= 0.02f);
        shaded += expected[i] < 0.9f;
    }
    if (wrong > (count + 999) / 1000 || shaded < count / 100 || shaded == count)
        fail_msg("%s: %zu of %zu values differ, and %zu are shaded", what, wrong, count, shaded);
}

void twins_check(const twins *pair, const char *light, const char *spec, gn_output output)
{
    static float values[2][3 * PIXELS];
    for (size_t i = 0; i < 2; i++) {
        gn_shadow *shadow = twins_shadow(pair, i ? pair->on_gpu : pair->on_cpu, light, spec);
        output.values = values[i];
        assert_ok(gn_shadow_query_into(shadow, &pair->receivers, &output));
        gn_shadow_destroy(shadow);
    }
    char what[2 * GN_SPEC_SIZE];
    snprintf(what, sizeof what, "%s under %s", spec, light);
    check_agreement(values[0], values[1], output.channels == 3 ? 3 * PIXELS : PIXELS, what);
}
