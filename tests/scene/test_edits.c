/* Instances and edits. After each commit, the scene must cast the shadows of its triangles
 * flattened into one shape. */
#include "support/oracle.h"

enum {
    INSTANCE_COUNT = 40
};

static void assert_casts_like(const gn_scene *scene, const test_shape *flat, test_random *random)
{
    test_probes probes = {0};
    test_probes_scatter(&probes, flat, random, 300);
    gn_vec3 centre = gn_bounds_centre(gn_scene_bounds(scene));
    gn_light sun = gn_light_sun(test_direction(random), 0);
    gn_light lamp = gn_light_point(gn_vec3_add(centre, test_point(random, 3)), 0);
    test_check_shadows(scene, flat, &sun, &probes);
    test_check_shadows(scene, flat, &lamp, &probes);
    test_probes_free(&probes);
}

typedef struct crowd {
    gn_scene *scene;
    test_shape prototypes[2];
    gn_transform transforms[INSTANCE_COUNT];
    bool is_hidden[INSTANCE_COUNT];
} crowd;

/* Any affine map: sheared, stretched, and mirrored half of the time. */
static gn_transform random_affine(test_random *random, gn_vec3 about)
{
    gn_transform outer = test_placement(random, 1, gn_vec3_add(about, test_point(random, 3)));
    gn_transform inner = test_placement(random, 1, (gn_vec3){0, 0, 0});
    gn_transform stretch = gn_transform_identity();
    for (int axis = 0; axis < 3; axis++)
        stretch.m[axis][axis] = test_uniform(random, 0.3, 1.5);
    stretch.m[0][0] *= test_uniform(random, -1, 1) < 0 ? -1 : 1;
    inner = gn_transform_compose(&stretch, &inner);
    return gn_transform_compose(&outer, &inner);
}

static crowd crowd_create(gn_context *context, test_random *random, gn_vec3 about)
{
    crowd c = {0};
    test_add_torus(&c.prototypes[0], (gn_vec3){0, 0, 0}, 0.7, 0.4, 5);
    test_add_box(&c.prototypes[1], (gn_vec3){0, 0, 0}, (gn_vec3){1, 0.5, 0.7});
    assert_ok(gn_scene_create(context, &c.scene));
    for (size_t i = 0; i < 2; i++) {
        gn_mesh mesh = test_shape_mesh(&c.prototypes[i]);
        mesh.is_prototype = true;
        assert_ok(gn_scene_add_mesh(c.scene, &mesh, NULL));
    }
    for (uint32_t i = 0; i < INSTANCE_COUNT; i++) {
        c.transforms[i] = random_affine(random, about);
        assert_ok(gn_scene_add_instance(c.scene, i % 2, &c.transforms[i], NULL));
    }
    return c;
}

static void crowd_free(crowd *c)
{
    gn_scene_destroy(c->scene);
    test_shape_free(&c->prototypes[0]);
    test_shape_free(&c->prototypes[1]);
}

static test_shape crowd_flatten(const crowd *c)
{
    test_shape flat = {0};
    for (size_t i = 0; i < INSTANCE_COUNT; i++)
        if (!c->is_hidden[i])
            test_add_placed(&flat, &c->prototypes[i % 2], &c->transforms[i]);
    return flat;
}

static void commit_and_check(const crowd *c, test_random *random)
{
    assert_ok(gn_scene_commit(c->scene));
    test_shape flat = crowd_flatten(c);
    assert_casts_like(c->scene, &flat, random);
    gn_bounds bounds = gn_scene_bounds(c->scene);
    for (size_t i = 0; i < flat.vertex_count; i++) {
        gn_bounds grown = gn_bounds_include(bounds, flat.vertices[i]);
        assert_near(gn_vec3_length(gn_bounds_size(grown)), gn_vec3_length(gn_bounds_size(bounds)),
                    1e-5);
    }
    test_shape_free(&flat);
}

static void instances_cast_like_copies_near_and_far_from_the_origin(void **state)
{
    const gn_vec3 places[] = {{0, 0, 0}, {400000.123, 6400000.456, 100}};
    test_random random = {5};
    for (size_t i = 0; i < GN_COUNT(places); i++) {
        crowd c = crowd_create(*state, &random, places[i]);
        commit_and_check(&c, &random);
        crowd_free(&c);
    }
}

static void instances_soften_like_copies(void **state)
{
    test_random random = {6};
    crowd c = crowd_create(*state, &random, (gn_vec3){0, 0, 0});
    assert_ok(gn_scene_commit(c.scene));
    test_shape flat = crowd_flatten(&c);
    gn_scene *copies = test_scene_build(*state, &flat);
    test_probes probes = {0};
    test_probes_scatter(&probes, &flat, &random, 1000);
    gn_receivers receivers = test_probes_receivers(&probes);
    const gn_light lights[] = {gn_light_sun((gn_vec3){1, 2, 3}, 10),
                               gn_light_point((gn_vec3){1, 0, 6}, 1)};
    for (size_t l = 0; l < GN_COUNT(lights); l++) {
        float *instanced = test_query(c.scene, &lights[l], "ray", &receivers);
        float *copied = test_query(copies, &lights[l], "ray", &receivers);
        double flipped = 0; /* samples that rounding puts on the other side of an edge */
        for (size_t i = 0; i < probes.width; i++)
            flipped += 64 * fabsf(instanced[i] - copied[i]);
        assert_near(flipped, 0, 1e-4 * 64 * (double)probes.width);
        free(instanced);
        free(copied);
    }
    test_probes_free(&probes);
    gn_scene_destroy(copies);
    test_shape_free(&flat);
    crowd_free(&c);
}

static void instances_can_be_moved_hidden_and_shown(void **state)
{
    test_random random = {7};
    crowd c = crowd_create(*state, &random, (gn_vec3){0, 0, 0});
    for (uint32_t frame = 0; frame < 4; frame++) {
        assert_ok(gn_scene_commit(c.scene));
        for (uint32_t i = frame; i < INSTANCE_COUNT; i += 3) {
            c.transforms[i] = random_affine(&random, (gn_vec3){frame, 0, 0});
            c.is_hidden[i] = test_uniform(&random, 0, 1) < 0.3;
            assert_ok(gn_scene_move_instance(c.scene, i, &c.transforms[i]));
            assert_ok(gn_scene_show_instance(c.scene, i, !c.is_hidden[i]));
        }
        commit_and_check(&c, &random);
    }
    crowd_free(&c);
}

static void an_instance_that_is_squashed_flat_still_casts(void **state)
{
    test_shape box = {0}, flat = {0};
    test_add_box(&box, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
    gn_transform squash = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 3}}}, vanish = {0};
    gn_scene *scene = test_scene_build(*state, &box);
    assert_ok(gn_scene_add_instance(scene, 0, &squash, NULL));
    assert_ok(gn_scene_add_instance(scene, 0, &vanish, NULL));
    assert_ok(gn_scene_commit(scene));
    test_add_placed(&flat, &box, &squash);
    test_add_box(&flat, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});

    test_random random = {8};
    test_probes probes = {0};
    for (int i = 0; i < 500; i++)
        test_probes_add(&probes, test_point(&random, 2.5), (gn_vec3){0, 0, 0});
    gn_light sun = gn_light_sun((gn_vec3){0.2, 0.1, 1}, 0);
    test_check_shadows(scene, &flat, &sun, &probes);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&flat);
    test_shape_free(&box);
}

static void shake(gn_scene *scene, test_shape *shape, test_random *random, double reach,
                  gn_vec3 move)
{
    for (size_t i = 0; i < shape->vertex_count; i++)
        shape->vertices[i] =
            gn_vec3_add(gn_vec3_add(shape->vertices[i], move), test_point(random, reach));
    gn_mesh vertices = {.positions_double = &shape->vertices->x,
                        .vertex_count = shape->vertex_count};
    assert_ok(gn_scene_update_vertices(scene, 0, &vertices));
}

static void vertices_can_be_nudged_scrambled_and_carried_far_away(void **state)
{
    test_random random = {9};
    test_shape shape = {0};
    test_add_torus(&shape, (gn_vec3){0, 0, 0}, 2, 1.5, 20);
    gn_scene *scene = test_scene_build(*state, &shape);
    const double reaches[] = {0.01, 0.05, 0, 1, 0.01};
    for (size_t frame = 0; frame < GN_COUNT(reaches); frame++) {
        shake(scene, &shape, &random, reaches[frame], (gn_vec3){frame == 2 ? 6400000 : 0, 0, 0});
        assert_ok(gn_scene_commit(scene));
        assert_casts_like(scene, &shape, &random);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void triangles_that_start_with_no_area_can_gain_it(void **state)
{
    test_random random = {10};
    test_shape shape = {0};
    test_add_soup(&shape, &random, 300, 2, 0);
    gn_scene *scene = test_scene_build(*state, &shape);
    shake(scene, &shape, &random, 0.5, (gn_vec3){0, 0, 0});
    assert_ok(gn_scene_commit(scene));
    assert_casts_like(scene, &shape, &random);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void new_vertices_reach_every_instance(void **state)
{
    test_random random = {11};
    crowd c = crowd_create(*state, &random, (gn_vec3){0, 0, 0});
    assert_ok(gn_scene_commit(c.scene));
    shake(c.scene, &c.prototypes[0], &random, 0.1, (gn_vec3){1, 0, 0});
    commit_and_check(&c, &random);
    crowd_free(&c);
}

static void assert_still_gives(const gn_shadow *shadow, const test_probes *probes)
{
    gn_receivers receivers = test_probes_receivers(probes);
    float *visibility = test_array(test_probe_count(probes), sizeof *visibility);
    assert_ok(gn_shadow_query(shadow, &receivers, visibility));
    test_check_probes(probes, visibility, 1e-4);
    free(visibility);
}

static void a_shadow_keeps_its_commit_through_edits_and_outlives_its_scene(void **state)
{
    test_random random = {12};
    crowd c = crowd_create(*state, &random, (gn_vec3){0, 0, 0});
    assert_ok(gn_scene_commit(c.scene));
    test_shape flat = crowd_flatten(&c);
    test_probes probes = {0};
    test_probes_scatter(&probes, &flat, &random, 500);
    gn_light sun = gn_light_sun((gn_vec3){1, 2, 3}, 0);
    test_solve_hard(&probes, &flat, &sun);

    gn_shadow *early, *after_edits;
    assert_ok(gn_shadow_create(c.scene, &sun, NULL, &early));
    shake(c.scene, &c.prototypes[0], &random, 0.05, (gn_vec3){0.5, 0, 0});
    c.is_hidden[1] = true;
    assert_ok(gn_scene_show_instance(c.scene, 1, false));
    assert_ok(gn_shadow_create(c.scene, &sun, NULL, &after_edits));
    assert_still_gives(after_edits, &probes);
    gn_shadow_destroy(after_edits);

    commit_and_check(&c, &random);
    assert_still_gives(early, &probes);
    crowd_free(&c);
    assert_still_gives(early, &probes);
    gn_shadow_destroy(early);
    test_probes_free(&probes);
    test_shape_free(&flat);
}

static void memory_does_not_grow_with_frames_nor_with_copies_of_triangles(void **state)
{
    test_random random = {13};
    test_shape shape = {0};
    test_add_torus(&shape, (gn_vec3){0, 0, 0}, 2, 1, 50);
    gn_scene *scene = test_scene_build(*state, &shape);
    size_t one_mesh = gn_context_memory(*state);
    for (int i = 0; i < 200; i++) {
        gn_transform transform = random_affine(&random, test_point(&random, 50));
        assert_ok(gn_scene_add_instance(scene, 0, &transform, NULL));
    }
    for (int frame = 0; frame < 20; frame++) {
        shake(scene, &shape, &random, 0.001, (gn_vec3){0, 0, 0});
        assert_ok(gn_scene_commit(scene));
    }
    assert_in_range(gn_context_memory(*state), one_mesh, 3 * one_mesh);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(instances_cast_like_copies_near_and_far_from_the_origin),
        test_with_context(instances_soften_like_copies),
        test_with_context(instances_can_be_moved_hidden_and_shown),
        test_with_context(an_instance_that_is_squashed_flat_still_casts),
        test_with_context(vertices_can_be_nudged_scrambled_and_carried_far_away),
        test_with_context(triangles_that_start_with_no_area_can_gain_it),
        test_with_context(new_vertices_reach_every_instance),
        test_with_context(a_shadow_keeps_its_commit_through_edits_and_outlives_its_scene),
        test_with_context(memory_does_not_grow_with_frames_nor_with_copies_of_triangles),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
