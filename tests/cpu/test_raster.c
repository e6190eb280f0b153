/* The depth pass: its rule for edges, its depths, its clipping and culling, and that nothing but
 * the scene and the projection decides the result. */
#include "cpu/cpu.h"
#include "support/oracle.h"

enum {
    WIDTH = 301, /* more than one bin each way, and not whole blocks */
    HEIGHT = 263,
    ROW = WIDTH + 2,
    PIXELS = WIDTH * HEIGHT
};

#define EMPTY (-1e30f)
#define UNTOUCHED 12345.0f

/* x and y are pixels, and nearness is z. */
static const gn_projection plan = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

static const gn_world *world_of(const gn_scene *scene)
{
    gn_world *world;
    assert_ok(gn_scene_world(scene, &world));
    return world;
}

/* Packed, as a new array to free. */
static float *draw(const gn_scene *scene, gn_depth_pass pass)
{
    float *pixels = test_array(ROW * HEIGHT, sizeof *pixels);
    for (size_t i = 0; i < ROW * HEIGHT; i++)
        pixels[i] = UNTOUCHED;
    pass.world = world_of(scene);
    pass.background = pass.background ? pass.background : EMPTY;
    pass.nearness = pixels;
    pass.width = WIDTH;
    pass.height = HEIGHT;
    pass.row_length = ROW;
    assert_ok(gn_context_device(pass.world->context)->draw_depth(&pass));
    for (size_t y = 0; y < HEIGHT; y++) {
        assert_true(pixels[y * ROW + WIDTH] == UNTOUCHED);
        memmove(pixels + y * WIDTH, pixels + y * ROW, WIDTH * sizeof *pixels);
    }
    return pixels;
}

static gn_depth_pass pass_of(const gn_scene *scene, gn_camera camera)
{
    gn_lens lens = gn_view_lens(&(gn_view){camera, WIDTH, HEIGHT});
    lens.eye = gn_vec3_sub(lens.eye, world_of(scene)->origin);
    gn_vec3 f = lens.forward;
    return (gn_depth_pass){
        .projection = gn_lens_projection(&lens),
        .near_plane = {f.x, f.y, f.z, -gn_vec3_dot(f, lens.eye) - camera.near_plane}};
}

static double depth_of(const gn_camera *camera, float nearness)
{
    if (nearness == EMPTY)
        return INFINITY;
    return camera->ortho > 0 ? -nearness : 1 / nearness;
}

static size_t count_drawn(float *pixels)
{
    size_t count = 0;
    for (size_t i = 0; i < PIXELS; i++)
        count += pixels[i] != EMPTY;
    free(pixels);
    return count;
}

static void a_centre_on_an_edge_belongs_to_its_right_or_below(void **state)
{
    const double sides[] = {4, 40, 200};
    for (size_t i = 0; i < 2 * GN_COUNT(sides); i++) {
        double side = sides[i / 2], flip = i % 2 ? -1 : 1;
        test_shape shape = {0};
        test_add_quad(&shape, (gn_vec3){7.5 + side / 2, 9.5 + side / 2, 2},
                      (gn_vec3){flip * side, 0, 0}, (gn_vec3){0, side, 0});
        test_add_triangle(&shape, (gn_vec3){0}, (gn_vec3){0}, (gn_vec3){0}); /* holds the origin */
        gn_scene *scene = test_scene_build(*state, &shape);
        float *pixels = draw(scene, (gn_depth_pass){.projection = plan});
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                assert_true(pixels[y * WIDTH + x] ==
                            (x >= 7 && x < 7 + side && y >= 9 && y < 9 + side ? 2 : EMPTY));
        free(pixels);
        gn_scene_destroy(scene);
        test_shape_free(&shape);
    }
}

/* A flat sheet round the origin, dealt out at random. Its lines are ever wider apart, and many of
 * its vertices and edges fall on the plan's pixel centres. */
static void deal_sheet(test_random *random, test_shape hands[3])
{
    enum {
        LINES = 61
    };
    double at[LINES];
    for (int i = 0; i < LINES; i++)
        at[i] = copysign(floor(2 * abs(i - 30) + pow(1.5, abs(i - 30))) - 1, i - 30);
    gn_vec3(*grid)[LINES] = test_array(LINES, sizeof *grid);
    for (int y = 0; y < LINES; y++)
        for (int x = 0; x < LINES; x++) {
            double stray = test_uniform(random, 0, 1) < 0.5 ? 0 : 0.4;
            grid[y][x] = (gn_vec3){at[x] + 0.5 + test_uniform(random, -stray, stray),
                                   at[y] + 0.5 + test_uniform(random, -stray, stray), 0};
        }
    for (int y = 1; y < LINES; y++)
        for (int x = 1; x < LINES; x++)
            for (int half = 0; half < 2; half++)
                test_add_triangle(&hands[(int)test_uniform(random, 0, 3)], grid[y - 1][x - 1],
                                  grid[y][x], half ? grid[y - 1][x] : grid[y][x - 1]);
    free(grid);
}

static void a_sheet_covers_each_pixel_just_once(void **state)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        test_random random = {seed};
        test_shape hands[3] = {{0}};
        deal_sheet(&random, hands);
        gn_vec3 eye = {test_uniform(&random, -90, 90), test_uniform(&random, -90, 90), 0};
        eye.z = gn_vec3_length(eye) * test_uniform(&random, 1, 3);
        gn_camera camera = {eye, {0, 0, 0}, {0, 0, 1}, .fov = seed < 6 ? 60 : 0.5};
        gn_projection centred = plan;
        centred.x[3] = centred.y[3] = 100 * (double)seed;

        unsigned char *covers = test_array(PIXELS, 1);
        for (size_t hand = 0; hand < 3; hand++) {
            gn_scene *scene = test_scene_build(*state, &hands[hand]);
            assert_true(gn_vec3_length(world_of(scene)->origin) == 0);
            float *pixels = draw(scene, seed < 3 ? (gn_depth_pass){.projection = centred}
                                                 : pass_of(scene, camera));
            for (size_t i = 0; i < PIXELS; i++)
                covers[i] += pixels[i] != EMPTY;
            free(pixels);
            gn_scene_destroy(scene);
            test_shape_free(&hands[hand]);
        }
        for (size_t i = 0; i < PIXELS; i++)
            assert_int_equal(covers[i], 1);
        free(covers);
    }
}

/* The still life, small copies of it, a cloud of triangles, and a screen with holes. */
static gn_scene *build_clutter(gn_context *context)
{
    test_random random = {7};
    test_shape shape = test_still_life(), soup = {0}, screen = {0};
    test_add_soup(&soup, &random, 2000, 3, 0.5);
    test_add_quad(&screen, (gn_vec3){0, 0, 2.5}, (gn_vec3){30, 0, 2}, (gn_vec3){0, 3, 1});
    gn_scene *scene = test_scene_build(context, &shape);
    gn_mesh mesh = test_shape_mesh(&soup);
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    mesh = test_shape_mesh(&screen);
    mesh.uvs = (const float[]){0, 0, 20, 0, 0, 2, 20, 2};
    gn_cutout checker = {(const uint8_t[]){255, 0, 0, 255}, 2, 2, .cutoff = 0.5f};
    assert_ok(gn_scene_add_cutout(scene, &checker, &mesh.cutout));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    for (int i = 0; i < 40; i++) {
        gn_transform small = test_placement(&random, 0.1, test_point(&random, 4));
        assert_ok(gn_scene_add_instance(scene, 0, &small, NULL));
    }
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&shape);
    test_shape_free(&soup);
    test_shape_free(&screen);
    return scene;
}

static gn_camera clutter_camera(uint64_t seed)
{
    test_random random = {seed};
    return (gn_camera){test_point(&random, 4), test_point(&random, 1), .fov = 80,
                       .ortho = seed % 3 ? 0 : 7, .near_plane = seed % 2 ? 1.5 : 0};
}

static void depths_are_those_that_rays_find(void **state)
{
    gn_scene *scene = build_clutter(*state);
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    for (uint64_t seed = 0; seed < 6; seed++) {
        gn_camera camera = clutter_camera(seed);
        assert_ok(gn_scene_view(scene, &(gn_view){camera, WIDTH, HEIGHT}, hits));
        float *pixels = draw(scene, pass_of(scene, camera));
        size_t seen = 0, wrong = 0;
        for (size_t i = 0; i < PIXELS; i++) {
            double depth = depth_of(&camera, pixels[i]);
            seen += hits[i].mesh != GN_NONE;
            wrong += hits[i].mesh == GN_NONE ? isfinite(depth)
                                             : !(fabs(depth - hits[i].distance) < 0.01);
        }
        assert_true(seen > PIXELS / 4);
        assert_in_range(wrong, 0, PIXELS / 1000); /* within 1/512 of a pixel of an edge */
        free(pixels);
    }
    free(hits);
    gn_scene_destroy(scene);
}

static void a_kilometre_of_floor_is_exact_under_a_tiny_view(void **state)
{
    test_shape shape = {0};
    test_add_quad(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1024, 0, 256}, (gn_vec3){0, 1024, -128});
    gn_scene *scene = test_scene_build(*state, &shape);
    for (int is_ortho = 0; is_ortho < 2; is_ortho++) {
        gn_camera camera = {{0.01, -0.02, 0.03}, {0, 0, 0}, {0, 0, 1}, 20, is_ortho * 0.01};
        float *pixels = draw(scene, pass_of(scene, camera));
        for (size_t y = 0; y < HEIGHT; y += 7)
            for (size_t x = 0; x < WIDTH; x += 5) {
                gn_ray ray =
                    test_camera_ray(&camera, WIDTH, HEIGHT, (double)x + 0.5, (double)y + 0.5);
                gn_vec3 normal = {-0.25, 0.125, 1};
                assert_near(depth_of(&camera, pixels[y * WIDTH + x]),
                            -gn_vec3_dot(normal, ray.origin) / gn_vec3_dot(normal, ray.direction),
                            2e-7);
            }
        free(pixels);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void faces_keep_their_sides_in_any_mirror(void **state)
{
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
    gn_mesh mesh = test_shape_mesh(&shape);
    mesh.is_prototype = true;
    for (int variant = 0; variant < 8; variant++) {
        gn_transform placement = gn_transform_identity();
        placement.m[0][0] = variant & 1 ? -1 : 1;
        gn_camera camera = {{0, 0, 5},
                            {0, 0, 0},
                            .fov = 45,
                            .ortho = variant & 2 ? 4 : 0,
                            .left_handed = variant & 4};
        gn_scene *scene;
        assert_ok(gn_scene_create(*state, &scene));
        assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
        assert_ok(gn_scene_add_instance(scene, 0, &placement, NULL));
        assert_ok(gn_scene_commit(scene));
        gn_depth_pass pass = pass_of(scene, camera);
        for (pass.faces = GN_RASTER_BOTH; pass.faces <= GN_RASTER_BACK; pass.faces++) {
            float *pixels = draw(scene, pass);
            assert_near(depth_of(&camera, pixels[PIXELS / 2]), pass.faces == GN_RASTER_BACK ? 6 : 4,
                        1e-5);
            free(pixels);
        }
        gn_scene_destroy(scene);
    }
    test_shape_free(&shape);
}

static void the_near_plane_and_the_background_cut_a_ramp(void **state)
{
    test_shape shape = {0};
    gn_scene *scene = test_scene_build(*state, &shape);
    assert_int_equal(count_drawn(draw(scene, (gn_depth_pass){.projection = plan})), 0);
    gn_scene_destroy(scene);

    test_add_quad(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){1e5, 0, 1e5}, (gn_vec3){0, 1e5, 0});
    scene = test_scene_build(*state, &shape);
    float *pixels =
        draw(scene,
             (gn_depth_pass){.projection = plan, .near_plane = {0, 0, -1, 280}, .background = 100});
    for (size_t i = 0; i < PIXELS; i++) {
        double x = (double)(i % WIDTH) + 0.5;
        assert_near(pixels[i], x > 100 && x < 280 ? x : 100, 1e-3);
    }
    free(pixels);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void every_tier_and_thread_count_draws_the_same(void **state)
{
    gn_context *plain =
        test_context_create(&(gn_context_options){.threads = 1, .simd = GN_SIMD_BASELINE});
    gn_scene *scenes[] = {build_clutter(*state), build_clutter(plain)};
    for (uint64_t seed = 0; seed < 3; seed++) {
        gn_depth_pass pass = pass_of(scenes[0], clutter_camera(seed));
        float *ours = draw(scenes[0], pass), *reference = draw(scenes[1], pass);
        assert_memory_equal(ours, reference, PIXELS * sizeof *ours);
        free(ours);
        free(reference);
    }
    gn_scene_destroy(scenes[0]);
    gn_scene_destroy(scenes[1]);
    test_context_destroy(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_centre_on_an_edge_belongs_to_its_right_or_below),
        test_with_context(a_sheet_covers_each_pixel_just_once),
        test_with_context(depths_are_those_that_rays_find),
        test_with_context(a_kilometre_of_floor_is_exact_under_a_tiny_view),
        test_with_context(faces_keep_their_sides_in_any_mirror),
        test_with_context(the_near_plane_and_the_background_cut_a_ramp),
        test_with_context(every_tier_and_thread_count_draws_the_same),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
