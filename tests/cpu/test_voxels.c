/* Voxels: against their own triangles, for leaks, and under edits. */
#include "cpu/grids.h"

enum {
    X = 23,
    Y = 18,
    Z = 13
};

typedef struct blocks {
    uint8_t at[Z][Y][X];
} blocks;

static const gn_vec3 up = {0, 0, 1}, down = {0, 0, -1};

static bool is_solid(const blocks *world, int x, int y, int z)
{
    return x >= 0 && y >= 0 && z >= 0 && x < X && y < Y && z < Z && world->at[z][y][x];
}

static test_shape triangulate(const blocks *world, const gn_voxels *grid)
{
    double size = grid->voxel_size;
    const gn_vec3 edges[3] = {{size, 0, 0}, {0, size, 0}, {0, 0, size}};
    test_shape shape = {0};
    for (int i = 0; i < 3 * (X + 1) * (Y + 1) * (Z + 1); i++) {
        int axis = i % 3, x = i / 3 % (X + 1), y = i / 3 / (X + 1) % (Y + 1);
        int z = i / 3 / (X + 1) / (Y + 1);
        gn_vec3 middle = gn_vec3_step(grid->origin, (gn_vec3){x + 0.5, y + 0.5, z + 0.5}, size);
        if (is_solid(world, x, y, z) !=
            is_solid(world, x - (axis == 0), y - (axis == 1), z - (axis == 2)))
            test_add_quad(&shape, gn_vec3_step(middle, edges[axis], -0.5), edges[(axis + 1) % 3],
                          edges[(axis + 2) % 3]);
    }
    return shape;
}

/* A floor, a wall, a hill, and specks in the air. */
static blocks make_landscape(test_random *random)
{
    blocks world;
    for (int z = 0; z < Z; z++)
        for (int y = 0; y < Y; y++)
            for (int x = 0; x < X; x++)
                world.at[z][y][x] = z < 2 || (x == 5 && z < 9) ||
                                    hypot(hypot(x - 15, y - 8), z) < 7 ||
                                    (y > 9 && test_uniform(random, 0, 1) < 0.04);
    return world;
}

static gn_scene *build(gn_context *context, const gn_voxels *grid)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_voxels(scene, grid, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static void grids_match_their_triangles(void **state)
{
    test_random random = {8};
    for (int round = 0; round < 6; round++) {
        blocks world = make_landscape(&random);
        gn_voxels grid = {{X, Y, Z}, world.at[0][0], .is_prototype = true};
        grid.voxel_size = round ? test_uniform(&random, 0.1, 3) : 1;
        grid.origin = round == 1 ? (gn_vec3){35400, 6400000, -30} : test_point(&random, round);
        gn_transform placement =
            round < 3 ? gn_transform_identity()
                      : test_placement(&random, pow(1000, round - 4), test_point(&random, 1000));
        gn_scene *scene = build(*state, &grid);
        test_shape shape = triangulate(&world, &grid);
        check_against_triangles(*state, scene, &shape, &placement, &random);
        test_shape_free(&shape);
        gn_scene_destroy(scene);
    }
}

/* From the corners, edges and faces of the voxels near `middle`, along axes and diagonals. */
static void check_suns_from_inside(const gn_scene *scene, gn_vec3 middle, double size)
{
    test_probes probes = {0};
    for (int z = -1; z <= 3; z++)
        for (int y = -1; y <= 3; y++)
            for (int x = -1; x <= 3; x++)
                test_probes_add(&probes, gn_vec3_step(middle, (gn_vec3){x, y, z}, size / 2),
                                (gn_vec3){0, 0, 0});
    for (int i = 0; i < 4 * 4 * 4; i++) {
        int x = i % 4 - 1, y = i / 4 % 4 - 1, z = i / 16 - 2;
        if (x || y || z)
            check_all(scene, gn_light_sun((gn_vec3){x, y, z}, 0), &probes, 0);
    }
    test_probes_free(&probes);
}

/* No two of its voxels share a box, so its bricks have too many boxes to list. */
static void a_chequer_matches_its_triangles(void **state)
{
    blocks world;
    for (int i = 0; i < X * Y * Z; i++)
        world.at[i / X / Y][i / X % Y][i % X] =
            i / X / Y < 6 && (i % X + i / X % Y + i / X / Y) % 2;
    gn_voxels grid = {{X, Y, Z}, world.at[0][0], .voxel_size = 1, .is_prototype = true};
    gn_scene *scene = build(*state, &grid);
    test_shape shape = triangulate(&world, &grid);
    check_against_triangles(*state, scene, &shape, (gn_transform[]){gn_transform_identity()},
                            &(test_random){10});
    test_shape_free(&shape);
    gn_scene_destroy(scene);
}

/* The shell is |x| + |y| + |z| = 5, whose voxels share edges but no faces. The rays go through the
 * corners, and the middles of the edges and faces, of all the voxels near it. */
static void a_shell_joined_only_at_edges_keeps_light_in(void **state)
{
    enum {
        REACH = 8,
        SIDE = 2 * REACH + 1
    };
    for (int shift = 0; shift < 8; shift++) {
        double size = shift < 4 ? 1 : 0.37;
        int middle = 6 + shift % 4;
        gn_scene *scene = build(*state, &(gn_voxels){{16, 16, 16}, .voxel_size = size});
        for (int i = 0; i < 16 * 16 * 16; i++)
            if (abs(i % 16 - middle) + abs(i / 16 % 16 - middle) + abs(i / 256 - middle) == 5)
                assert_ok(gn_scene_set_voxel(scene, 0, i % 16, i / 16 % 16, i / 256, true));
        assert_ok(gn_scene_commit(scene));
        double place = (middle + (shift % 2 ? 0.5 : 0)) * size;
        gn_light lamp = gn_light_point((gn_vec3){place, place, place}, 0);
        test_probes probes = {0};
        for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
            int x = i % SIDE - REACH, y = i / SIDE % SIDE - REACH, z = i / SIDE / SIDE - REACH;
            if (x || y || z)
                test_probes_add(&probes, gn_vec3_step(lamp.position, (gn_vec3){x, y, z}, 8 * size),
                                (gn_vec3){0, 0, 0});
        }
        check_all(scene, lamp, &probes, 0);
        assert_near(visibility_at(scene, lamp, gn_vec3_step(lamp.position, up, 2 * size)), 1, 0);
        test_probes_free(&probes);
        check_suns_from_inside(scene, gn_vec3_scale((gn_vec3){1, 1, 1}, middle * size), size);
        gn_scene_destroy(scene);
    }
}

/* With a sun overhead, a column's foot is lit exactly when the column is empty. */
static void check_columns(const gn_shadow *shadow, const blocks *world)
{
    gn_vec3 feet[Y][X];
    float visibility[Y][X];
    for (int y = 0; y < Y; y++)
        for (int x = 0; x < X; x++)
            feet[y][x] = (gn_vec3){x + 0.5, y + 0.5, -1};
    assert_ok(gn_shadow_query(shadow, &(gn_receivers){X, Y, .positions_double = &feet[0][0].x},
                              visibility[0]));
    for (int y = 0; y < Y; y++)
        for (int x = 0; x < X; x++) {
            bool is_empty = true;
            for (int z = 0; z < Z; z++)
                is_empty &= !world->at[z][y][x];
            assert_near(visibility[y][x], is_empty, 0);
        }
}

static void edits_wait_for_a_commit_and_spare_older_shadows(void **state)
{
    enum {
        COMMITS = 60
    };
    static blocks history[COMMITS];
    gn_shadow *shadows[COMMITS];
    blocks world = {0};
    gn_scene *scene = build(*state, &(gn_voxels){{X, Y, Z}});
    gn_light sun = gn_light_sun(up, 0);
    test_random random = {9};
    for (int commit = 0; commit < COMMITS; commit++) {
        history[commit] = world;
        for (int left = commit % 10 ? commit % 4 : 300; left > 0; left--) {
            uint32_t x = (uint32_t)test_uniform(&random, 0, X),
                     y = (uint32_t)test_uniform(&random, 0, Y);
            uint32_t z = (x + 2 * y) % Z; /* one voxel a column, so that every edit shows */
            for (int again = left % 3; again >= 0; again--) {
                world.at[z][y][x] = test_uniform(&random, 0, 1) < 0.5;
                assert_ok(gn_scene_set_voxel(scene, 0, x, y, z, world.at[z][y][x]));
            }
        }
        assert_ok(gn_shadow_create(scene, &sun, NULL, &shadows[commit]));
        assert_ok(gn_scene_commit(scene));
    }
    for (int i = 0; i < X * Y * Z; i++)
        assert_ok(gn_scene_set_voxel(scene, 0, i % X, i / X % Y, i / X / Y, false));
    assert_ok(gn_scene_commit(scene));
    assert_true(gn_bounds_is_empty(gn_scene_bounds(scene)));
    assert_ok(gn_scene_set_voxel(scene, 0, 3, 4, 5, true));
    assert_ok(gn_scene_commit(scene));
    assert_near(gn_scene_bounds(scene).max.z, 6, 0);
    gn_scene_destroy(scene);
    for (int commit = 0; commit < COMMITS; commit++) {
        check_columns(shadows[commit], &history[commit]);
        gn_shadow_destroy(shadows[commit]);
    }
}

static void an_edit_does_not_copy_the_grid(void **state)
{
    enum {
        SIDE = 512
    };
    uint8_t *floor = memset(test_array(SIDE, SIDE), 1, (size_t)SIDE * SIDE);
    gn_scene *scene = build(*state, &(gn_voxels){{SIDE, SIDE, 1}, floor});
    free(floor);
    gn_shadow *held;
    assert_ok(gn_shadow_create(scene, (gn_light[]){gn_light_sun(up, 0)}, NULL, &held));
    size_t before = gn_context_memory(*state);
    for (uint32_t i = 0; i < 2000; i++) {
        assert_ok(gn_scene_set_voxel(scene, 0, i * 7 % SIDE, i / 4, 0, false));
        assert_ok(gn_scene_commit(scene));
        /* Later the tree moves to new memory now and then, but what is spent never piles up. */
        assert_in_range(gn_context_memory(*state), before, i < 20 ? before + 4096 : 2.1 * before);
    }
    gn_shadow_destroy(held);
    gn_scene_destroy(scene);
}

static void the_largest_grid_costs_only_what_it_holds(void **state)
{
    const uint32_t side = GN_MAX_VOXELS_ACROSS;
    size_t before = gn_context_memory(*state);
    gn_scene *scene = build(*state, &(gn_voxels){{side, side, side}});
    assert_ok(gn_scene_set_voxel(scene, 0, side - 1, side - 2, side - 3, true));
    assert_ok(gn_scene_set_voxel(scene, 0, 0, 0, 0, true));
    assert_ok(gn_scene_commit(scene));
    assert_in_range(gn_context_memory(*state) - before, 0, 20000);
    gn_hit hit = trace_one(scene, (gn_vec3){side - 0.5, side - 1.5, side + 9}, down);
    assert_near(hit.u, side - 1, 0);
    assert_near(hit.v, side - 2, 0);
    assert_int_equal(hit.triangle, side - 3);
    assert_near(hit.position[2], side - 2, 0);
    gn_scene_destroy(scene);
}

static void strides_are_followed_and_bad_input_is_refused(void **state)
{
    const uint8_t z_fastest[2][2][2] = {[1][0][1] = 7};
    gn_scene *scene = build(*state, &(gn_voxels){{2, 2, 2}, z_fastest[0][0], 4, 2, 1});
    gn_bounds bounds = gn_scene_bounds(scene);
    assert_memory_equal(&bounds, (&(gn_bounds){{1, 0, 1}, {2, 1, 2}}), sizeof bounds);

    assert_fails(gn_scene_set_voxel(scene, 0, 0, 2, 0, true), GN_ERROR_ARGUMENT, "outside");
    assert_ok(gn_scene_add_mesh(scene, &(gn_mesh){0}, NULL));
    assert_fails(gn_scene_set_voxel(scene, 1, 0, 0, 0, true), GN_ERROR_ARGUMENT,
                 "not a voxel grid");
    assert_fails(gn_scene_set_voxel(scene, 2, 0, 0, 0, true), GN_ERROR_ARGUMENT,
                 "not a voxel grid");
    assert_fails(gn_scene_add_voxels(scene, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    assert_fails(gn_scene_add_voxels(scene, &(gn_voxels){{1, 70000, 1}}, NULL), GN_ERROR_LIMIT,
                 "limit");
    assert_fails(gn_scene_add_voxels(scene, &(gn_voxels){.voxel_size = -1}, NULL),
                 GN_ERROR_ARGUMENT, "voxel_size");
    assert_fails(gn_scene_add_voxels(scene, &(gn_voxels){.origin.y = NAN}, NULL), GN_ERROR_ARGUMENT,
                 "origin");
    gn_scene_destroy(scene);
}

static gn_status add_edit_and_commit(gn_scene *scene, int step)
{
    if (step == 0)
        return gn_scene_add_voxels(scene, &(gn_voxels){{1, 1, 9}, (uint8_t[9]){1}}, NULL);
    return step % 2 ? gn_scene_commit(scene) : gn_scene_set_voxel(scene, 0, 0, 0, step, true);
}

static void check_tower(const gn_scene *scene)
{
    for (int z = 0; z < 9; z++)
        assert_int_equal(trace_one(scene, (gn_vec3){-1, 0.5, z + 0.5}, (gn_vec3){1, 0, 0}).mesh,
                         z % 2 || z == 8 ? GN_NONE : 0);
}

static void running_out_of_memory_loses_no_edit(void **state)
{
    (void)state;
    check_allocation_failures(add_edit_and_commit, 8, check_tower);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(grids_match_their_triangles),
        test_with_context(a_chequer_matches_its_triangles),
        test_with_context(a_shell_joined_only_at_edges_keeps_light_in),
        test_with_context(edits_wait_for_a_commit_and_spare_older_shadows),
        test_with_context(an_edit_does_not_copy_the_grid),
        test_with_context(the_largest_grid_costs_only_what_it_holds),
        test_with_context(strides_are_followed_and_bad_input_is_refused),
        cmocka_unit_test(running_out_of_memory_loses_no_edit),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
