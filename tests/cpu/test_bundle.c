/* Suns that are traced in bundles against the same suns one by one. */
#include "device/bundle.h"
#include "support/shapes.h"

enum {
    SUNS = 40,
    WIDTH = 50,
    HEIGHT = 36,
    COUNT = WIDTH * HEIGHT
};

/* A path across the sky, or a patch of it. Some are below the horizon, and two are the same. */
static void choose_suns(test_random *random, bool is_path, gn_vec3 suns[SUNS])
{
    gn_vec3 axis = test_direction(random), u, v;
    gn_vec3_basis(axis, &u, &v);
    double lean = test_uniform(random, -0.4, 0.4), step = test_uniform(random, 0.005, 0.08);
    for (int i = 0; i < SUNS; i++) {
        gn_vec3 round = gn_vec3_step(gn_vec3_scale(u, cos(step * i)), v, sin(step * i));
        suns[i] = is_path ? gn_vec3_step(round, axis, lean)
                          : gn_vec3_step((gn_vec3){0.4, 0.2, 1}, test_direction(random), 0.3);
    }
    suns[5] = suns[4];
}

/* Gives the number of results that differ. */
static size_t compare(const gn_scene *scene, const gn_receivers *receivers, const gn_vec3 *suns)
{
    float *together = test_array((size_t)SUNS * COUNT, sizeof *together), *outputs[SUNS],
          alone[COUNT];
    for (size_t i = 0; i < SUNS; i++)
        outputs[i] = together + i * COUNT;
    assert_ok(gn_scene_query_suns(scene, receivers, suns, outputs, SUNS));
    size_t differing = 0;
    for (size_t i = 0; i < SUNS; i++) {
        gn_light sun = gn_light_sun(suns[i], 0);
        gn_shadow *shadow;
        assert_ok(gn_shadow_create(scene, &sun, NULL, &shadow));
        assert_ok(gn_shadow_query(shadow, receivers, alone));
        gn_shadow_destroy(shadow);
        for (size_t j = 0; j < COUNT; j++)
            differing += outputs[i][j] != alone[j];
    }
    free(together);
    return differing;
}

static gn_scene *build_scene(gn_context *context, test_random *random,
                             const gn_transform *placement)
{
    test_shape life = test_still_life(), pane = {0};
    test_add_soup(&life, random, 150, 4, 1.5);
    test_add_plate(&pane, (gn_vec3){1, 1, 3}, 2);
    gn_mesh meshes[] = {test_shape_mesh(&life), test_shape_mesh(&pane)};
    meshes[1].transmittance[0] = meshes[1].transmittance[1] = meshes[1].transmittance[2] = 0.5f;
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    for (uint32_t i = 0; i < 2; i++) {
        meshes[i].is_prototype = true;
        assert_ok(gn_scene_add_mesh(scene, &meshes[i], NULL));
        assert_ok(gn_scene_add_instance(scene, i, placement, NULL));
    }
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&life);
    test_shape_free(&pane);
    return scene;
}

static void bundles_give_what_single_suns_do(void **state)
{
    test_random random = {21};
    gn_hit *hits = test_array(COUNT, sizeof *hits);
    for (int trial = 0; trial < 6; trial++) {
        double scale = pow(10, trial % 3 * 3 - 3);
        gn_transform placement = test_placement(&random, scale, test_point(&random, 100 * scale));
        gn_scene *scene = build_scene(*state, &random, &placement);
        gn_view view = {test_place_camera(test_still_life_camera(), &placement), WIDTH, HEIGHT};
        assert_ok(gn_scene_view(scene, &view, hits));
        gn_receivers receivers = {trial % 2 ? COUNT : WIDTH,
                                  trial % 2 ? 1 : HEIGHT,
                                  .positions_double = hits->position,
                                  .position_stride = sizeof *hits,
                                  .normals = hits->normal,
                                  .normal_stride = sizeof *hits};
        gn_vec3 suns[SUNS];
        choose_suns(&random, trial < 4, suns);
        assert_int_equal(compare(scene, &receivers, suns), 0);

        /* These are moved by a few roundings, and may cross a shadow's edge. */
        receivers.normals = NULL;
        assert_in_range(compare(scene, &receivers, suns), 0, SUNS * COUNT / 2000);
        gn_scene_destroy(scene);
    }
    free(hits);
}

/* Receivers are in line with the corners and edges of the boxes, and lie in their walls' planes. */
static void suns_along_edges_and_walls_do_not_leak(void **state)
{
    test_shape town = {0};
    test_add_plate(&town, (gn_vec3){0}, 100);
    for (int i = 0; i < 9; i++) {
        gn_vec3 corner = {i % 3 * 6 - 8, (i - i % 3) * 2 - 8, 0};
        test_add_box(&town, corner, gn_vec3_add(corner, (gn_vec3){4, 4, 2 + i % 2}));
    }
    gn_scene *scene = test_scene_build(*state, &town);
    float positions[COUNT][3] = {0}, normals[COUNT][3] = {0};
    for (int i = 0; i < COUNT; i++) {
        int row = i / WIDTH;
        positions[i][0] = (float)(i % WIDTH) / 2 - 12;
        positions[i][1] = (float)row / 2 - 9;
        normals[i][2] = 1;
    }
    gn_vec3 suns[SUNS];
    for (int i = 0; i < SUNS; i++)
        suns[i] = (gn_vec3){(i - 20) / 8.0, 1, 1};
    gn_receivers receivers = {WIDTH, HEIGHT, *positions, .normals = *normals};
    assert_int_equal(compare(scene, &receivers, suns), 0);
    gn_scene_destroy(scene);
    test_shape_free(&town);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(bundles_give_what_single_suns_do),
        test_with_context(suns_along_edges_and_walls_do_not_leak),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
