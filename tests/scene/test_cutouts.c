/* Alpha-tested meshes: wrapping, filtering and layout, in shadows and in what rays hit. */
#include "support/oracle.h"

enum {
    COLUMNS = 3,
    ROWS = 2
};

static const uint8_t alphas[ROWS][COLUMNS] = {{255, 20, 200}, {0, 160, 90}};

static int wrap(double texel, int size, gn_wrap mode)
{
    int index = (int)floor(texel);
    if (mode == GN_WRAP_CLAMP)
        return (int)fmax(0, fmin(index, size - 1));
    int period = mode == GN_WRAP_MIRROR ? 2 * size : size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static double texel_at(const gn_cutout *cutout, double x, double y)
{
    return alphas[wrap(y, ROWS, cutout->wrap_v)][wrap(x, COLUMNS, cutout->wrap_u)] / 255.0;
}

static double alpha_at(const gn_cutout *cutout, double u, double v)
{
    if (cutout->nearest)
        return texel_at(cutout, u * COLUMNS, v * ROWS);
    double x = u * COLUMNS - 0.5, y = v * ROWS - 0.5, s = x - floor(x), t = y - floor(y);
    return (1 - t) * ((1 - s) * texel_at(cutout, x, y) + s * texel_at(cutout, x + 1, y)) +
           t * ((1 - s) * texel_at(cutout, x, y + 1) + s * texel_at(cutout, x + 1, y + 1));
}

/* A screen at z = 1 from -2 to 2, whose texture coordinates are its x and y. */
static gn_scene *screen_scene(gn_context *context, const gn_cutout *cutout)
{
    static const float corners[] = {-2, -2, 1, 2, -2, 1, -2, 2, 1, 2, 2, 1};
    gn_mesh mesh = {.positions = corners,
                    .vertex_count = 4,
                    .indices = (const uint32_t[]){0, 1, 3, 0, 3, 2},
                    .triangle_count = 2,
                    .uvs = corners,
                    .uv_stride = 3 * sizeof(float)};
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_cutout(scene, cutout, &mesh.cutout));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static void check_cutout(gn_context *context, const gn_cutout *cutout)
{
    gn_scene *scene = screen_scene(context, cutout);
    test_random random = {14};
    test_probes probes = {0};
    for (int i = 0; i < 400; i++) {
        gn_vec3 p = test_point(&random, 1.99);
        test_probe *probe = test_probes_add(&probes, (gn_vec3){p.x, p.y, 0}, (gn_vec3){0, 0, 1});
        double above = alpha_at(cutout, p.x, p.y) - cutout->cutoff;
        probe->expected = above >= 0 ? 0 : 1;
        probe->clearance = fabs(above);

        gn_hit hit;
        assert_ok(gn_scene_trace(scene, &(gn_ray){probe->position, {0, 0, 1}}, 1, &hit));
        assert_true(probe->clearance < 1e-4 || (hit.mesh == GN_NONE) == (above < 0));
    }
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_receivers receivers = test_probes_receivers(&probes);
    float *visibility = test_query(scene, &sun, "ray", &receivers);
    test_check_probes(&probes, visibility, 1e-4);
    free(visibility);
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void every_wrap_and_filter_follows_its_formula(void **state)
{
    gn_cutout cutout = {&alphas[0][0], COLUMNS, ROWS, .cutoff = 0.45f};
    for (int choice = 0; choice < 18; choice++) {
        cutout.wrap_u = (gn_wrap)(choice % 3);
        cutout.wrap_v = (gn_wrap)(choice / 3 % 3);
        cutout.nearest = choice >= 9;
        check_cutout(*state, &cutout);
    }
}

static void alpha_can_be_read_from_padded_rgba(void **state)
{
    uint8_t rgba[ROWS][COLUMNS + 2][4] = {0};
    for (size_t y = 0; y < ROWS; y++)
        for (size_t x = 0; x < COLUMNS; x++)
            rgba[y][x][3] = alphas[y][x];
    check_cutout(*state,
                 &(gn_cutout){&rgba[0][0][3], COLUMNS, ROWS, 4, sizeof rgba[0], .cutoff = 0.45f});
}

static void a_large_light_shines_through_in_proportion_to_the_holes(void **state)
{
    /* Three of the six texels are below the cutoff, and the light is seen through whole tiles. */
    gn_cutout cutout = {&alphas[0][0], COLUMNS, ROWS, .cutoff = 0.45f, .nearest = true};
    gn_scene *scene = screen_scene(*state, &cutout);
    gn_light panel = gn_light_rect((gn_vec3){0, 0, 2}, (gn_vec3){4, 0, 0}, (gn_vec3){0, 4, 0});
    gn_receivers point = {1, 1, .positions = (const float[]){0.1f, -0.2f, 0}};
    float *visibility = test_query(scene, &panel, "ray:samples=4000", &point);
    assert_near(*visibility, 0.5, 0.015);
    free(visibility);
    gn_scene_destroy(scene);
}

static void holes_move_with_their_vertices_while_an_older_shadow_lives(void **state)
{
    gn_cutout cutout = {&alphas[0][0], COLUMNS, ROWS, .cutoff = 0.45f, .nearest = true};
    gn_scene *scene = screen_scene(*state, &cutout);
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_shadow *older;
    assert_ok(gn_shadow_create(scene, &sun, NULL, &older));
    static const float moved[] = {8, -2, 1, 12, -2, 1, 8, 2, 1, 12, 2, 1};
    assert_ok(gn_scene_update_vertices(scene, 0, &(gn_mesh){moved, .vertex_count = 4}));
    assert_ok(gn_scene_commit(scene));

    static const float points[] = {0.1f, 0.2f, 0, 0.5f, 0.2f, 0, 10.1f, 0.2f, 0, 10.5f, 0.2f, 0};
    gn_receivers receivers = {4, 1, points};
    float before[4], *after = test_query(scene, &sun, "ray", &receivers);
    assert_ok(gn_shadow_query(older, &receivers, before));
    assert_memory_equal(before, ((float[]){0, 1, 1, 1}), sizeof before);
    assert_memory_equal(after, ((float[]){1, 1, 0, 1}), sizeof before);
    free(after);
    gn_shadow_destroy(older);
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(every_wrap_and_filter_follows_its_formula),
        test_with_context(alpha_can_be_read_from_padded_rgba),
        test_with_context(a_large_light_shines_through_in_proportion_to_the_holes),
        test_with_context(holes_move_with_their_vertices_while_an_older_shadow_lives),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
