/* Surfaces that let light through, and with them the path that all probed kinds take. */
#include "cpu/cpu.h"
#include "support/oracle.h"

#include <stdlib.h>

static const gn_vec3 up = {0, 0, 1};

static void add_glass(gn_scene *scene, const test_shape *shape, float red, float green, float blue,
                      const gn_transform *placement)
{
    gn_mesh mesh = test_shape_mesh(shape);
    memcpy(mesh.transmittance, (float[]){red, green, blue}, sizeof mesh.transmittance);
    mesh.is_prototype = placement != NULL;
    uint32_t id;
    assert_ok(gn_scene_add_mesh(scene, &mesh, &id));
    if (placement)
        assert_ok(gn_scene_add_instance(scene, id, placement, NULL));
}

static void query_color(const gn_scene *scene, const gn_light *light, const char *spec,
                        gn_vec3 point, float color[3])
{
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    assert_ok(gn_shadow_create(scene, light, &technique, &shadow));
    gn_receivers one = {1, 1, .positions_double = &point.x};
    assert_ok(gn_shadow_query_into(shadow, &one, &(gn_output){color, .channels = 3}));
    gn_shadow_destroy(shadow);
}

static void panes_multiply_under_every_light(void **state)
{
    const gn_light lights[] = {
        gn_light_sun(up, 0),
        gn_light_sun(up, 5),
        gn_light_sun(up, 100),
        gn_light_point((gn_vec3){0, 0, 9}, 0),
        gn_light_point((gn_vec3){0, 0, 9}, 1),
        gn_light_rect((gn_vec3){0, 0, 9}, (gn_vec3){2, 0, 0}, (gn_vec3){0, 2, 0}),
    };
    test_shape low = {0}, high = {0}, beyond = {0};
    test_add_plate(&low, (gn_vec3){0, 0, 1}, 100);
    test_add_plate(&high, (gn_vec3){0, 0, 2}, 100);
    test_add_plate(&beyond, (gn_vec3){0, 0, -1}, 100);
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    add_glass(scene, &low, 0.9f, 0.2f, 0.2f, NULL);
    add_glass(scene, &high, 0.5f, 0.5f, 1, NULL);
    add_glass(scene, &beyond, 0.1f, 0.1f, 0.1f, NULL);
    assert_ok(gn_scene_commit(scene));

    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        float under[3], on_the_first[3];
        query_color(scene, &lights[i], "ray:samples=100", (gn_vec3){0, 0, 0}, under);
        query_color(scene, &lights[i], "ray", (gn_vec3){0.3, 0.1, 1}, on_the_first);
        for (int channel = 0; channel < 3; channel++) {
            assert_near(under[channel], ((double[]){0.45, 0.1, 0.2})[channel], 1e-5);
            assert_near(on_the_first[channel], ((double[]){0.5, 0.5, 1})[channel], 1e-5);
        }
    }
    gn_scene_destroy(scene);
    test_shape_free(&low);
    test_shape_free(&high);
    test_shape_free(&beyond);
}

static void edges_and_hubs_count_once(void **state)
{
    enum {
        SPOKES = 40
    };
    gn_vec3 hub = {0.25, 0.5, 1}, rim[SPOKES];
    test_shape fan = {0};
    for (int i = 0; i < SPOKES; i++)
        rim[i] =
            (gn_vec3){hub.x + cos(2 * GN_PI * i / SPOKES), hub.y + sin(2 * GN_PI * i / SPOKES), 1};
    for (int i = 0; i < SPOKES; i++)
        if (i % 3)
            test_add_triangle(&fan, hub, rim[i], rim[(i + 1) % SPOKES]);
        else
            test_add_triangle(&fan, rim[i], hub, rim[(i + 1) % SPOKES]);

    test_random random = {3};
    for (int round = 0; round < 12; round++) {
        gn_transform placement =
            round ? test_placement(&random, 1, test_point(&random, 3)) : gn_transform_identity();
        gn_scene *scene;
        assert_ok(gn_scene_create(*state, &scene));
        add_glass(scene, &fan, 0.5f, 0.5f, 0.5f, round % 2 ? &placement : NULL);
        assert_ok(gn_scene_commit(scene));
        if (round % 2 == 0)
            placement = gn_transform_identity();
        gn_light sun = test_place_light(gn_light_sun(up, 0), &placement);
        for (int i = 0; i <= SPOKES; i++) {
            gn_vec3 point =
                gn_vec3_step(hub, gn_vec3_sub(rim[i % SPOKES], hub), i == SPOKES ? 0 : 0.5);
            float color[3];
            query_color(scene, &sun, "ray", gn_transform_point(&placement, gn_vec3_sub(point, up)),
                        color);
            assert_near(color[0], 0.5, 0);
        }
        gn_scene_destroy(scene);
    }
    test_shape_free(&fan);
}

static void blended_alpha_is_coverage(void **state)
{
    test_shape pane = {0};
    test_add_plate(&pane, up, 2);
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    gn_cutout texture = {(uint8_t[]){0, 51, 204, 255}, 4, 1, .blends = true, .nearest = true};
    gn_mesh mesh = test_shape_mesh(&pane);
    mesh.uvs = (float[]){0, 0, 1, 0, 0, 1, 1, 1};
    mesh.transmittance[2] = 0.5f;
    assert_ok(gn_scene_add_cutout(scene, &texture, &mesh.cutout));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    gn_light sun = gn_light_sun(up, 1);
    for (int texel = 0; texel < 4; texel++) {
        float color[3];
        query_color(scene, &sun, "ray", (gn_vec3){texel / 2.0 - 0.75, 0.1, 0}, color);
        assert_near(color[0], 1 - texture.alpha[texel] / 255.0, 1e-5);
        assert_near(color[2], 1 - texture.alpha[texel] / 510.0, 1e-5);
    }
    mesh.transmittance[0] = 1.5f;
    assert_fails(gn_scene_add_mesh(scene, &mesh, NULL), GN_ERROR_ARGUMENT, "transmittance");
    gn_scene_destroy(scene);
    test_shape_free(&pane);
}

/* The still life, placed, as opaque triangles and as an instance of glass that passes almost
 * nothing. */
typedef struct twins {
    gn_scene *scenes[2];
    gn_transform placement;
    gn_view view;
} twins;

static twins twins_create(gn_context *context, test_random *random)
{
    twins pair = {.placement = test_placement(random, 3, test_point(random, 20))};
    test_shape shape = test_still_life(), placed = {0};
    test_add_placed(&placed, &shape, &pair.placement);
    pair.scenes[0] = test_scene_build(context, &placed);
    assert_ok(gn_scene_create(context, &pair.scenes[1]));
    add_glass(pair.scenes[1], &shape, 1e-6f, 0, 0, &pair.placement);
    assert_ok(gn_scene_commit(pair.scenes[1]));
    pair.view =
        (gn_view){test_place_camera(test_still_life_camera(), &pair.placement), 70, .height = 45};
    test_shape_free(&shape);
    test_shape_free(&placed);
    return pair;
}

static size_t count_differences(const float *a, const float *b, size_t count, double within)
{
    size_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences += a[i] != b[i] && !(fabsf(a[i] - b[i]) <= within);
    return differences;
}

static void probes_see_and_shade_as_triangles_do(void **state)
{
    test_random random = {8};
    twins pair = twins_create(*state, &random);
    size_t count = pair.view.width * pair.view.height;
    gn_hit *hits[2];
    for (int i = 0; i < 2; i++) {
        hits[i] = test_array(count, sizeof(gn_hit));
        assert_ok(gn_scene_view(pair.scenes[i], &pair.view, hits[i]));
    }
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(hits[0][i].triangle, hits[1][i].triangle);
        for (int axis = 0; axis < 3 && hits[0][i].mesh != GN_NONE; axis++) {
            assert_near(hits[1][i].position[axis], hits[0][i].position[axis], 1e-3);
            assert_near(hits[1][i].normal[axis], hits[0][i].normal[axis], 1e-4);
        }
        gn_hit single;
        size_t row = i / pair.view.width;
        gn_ray ray = test_camera_ray(&pair.view.camera, pair.view.width, pair.view.height,
                                     (double)(i % pair.view.width) + 0.5, (double)row + 0.5);
        assert_ok(gn_scene_trace(pair.scenes[1], &ray, 1, &single));
        assert_int_equal(single.triangle, hits[0][i].triangle);
    }

    const gn_light lights[] = {
        gn_light_sun((gn_vec3){1, 0.4, 0.8}, 0), gn_light_sun((gn_vec3){1, 0.4, 0.8}, 8),
        gn_light_point((gn_vec3){0.2, -2, 3}, 0), gn_light_point((gn_vec3){0.2, -2, 3}, 0.4)};
    gn_receivers receivers = test_hits_receivers(hits[1], pair.view.width, pair.view.height);
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        gn_light light = test_place_light(lights[i], &pair.placement);
        float *solid = test_query(pair.scenes[0], &light, "ray", &receivers);
        float *probed = test_query(pair.scenes[1], &light, "ray", &receivers);
        assert_in_range(count_differences(solid, probed, count, 0.02), 0, 2);
        free(solid);
        free(probed);
    }
    for (int i = 0; i < 2; i++) {
        free(hits[i]);
        gn_scene_destroy(pair.scenes[i]);
    }
}

static void the_depth_pass_traces_what_it_cannot_draw(void **state)
{
    test_random random = {21};
    twins pair = twins_create(*state, &random);
    size_t count = pair.view.width * pair.view.height;
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        pair.view.camera.ortho = is_parallel * 25;
        float *nearness[2];
        for (int i = 0; i < 2; i++) {
            gn_world *world;
            assert_ok(gn_scene_world(pair.scenes[i], &world));
            gn_lens lens = gn_view_lens(&pair.view);
            lens.eye = gn_vec3_sub(lens.eye, world->origin);
            nearness[i] = test_array(count, sizeof(float));
            assert_ok(gn_context_device(*state)->draw_depth(
                &(gn_depth_pass){world, gn_lens_projection(&lens), .background = -INFINITY,
                                 .nearness = nearness[i], .width = pair.view.width,
                                 .height = pair.view.height, .row_length = pair.view.width}));
        }
        /* The rasteriser snaps corners, which moves a few outlines and tilts steep faces. */
        assert_in_range(
            count_differences(nearness[0], nearness[1], count, is_parallel ? 0.02 : 2e-5), 0,
            count / 200);
        free(nearness[0]);
        free(nearness[1]);
    }
    gn_scene_destroy(pair.scenes[0]);
    gn_scene_destroy(pair.scenes[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(panes_multiply_under_every_light, test_setup,
                                        test_teardown),
        cmocka_unit_test_setup_teardown(edges_and_hubs_count_once, test_setup, test_teardown),
        cmocka_unit_test_setup_teardown(blended_alpha_is_coverage, test_setup, test_teardown),
        cmocka_unit_test_setup_teardown(probes_see_and_shade_as_triangles_do, test_setup,
                                        test_teardown),
        cmocka_unit_test_setup_teardown(the_depth_pass_traces_what_it_cannot_draw, test_setup,
                                        test_teardown),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
