/* Finding surfaces, along rays and through cameras, against brute force in doubles. */
#include "support/oracle.h"

enum {
    WIDTH = 45,
    HEIGHT = 34,
    PIXELS = WIDTH * HEIGHT,
    COPIES = 3
};

/* A mesh that stands where it is and mirrored instances of it, and the same as one shape. */
typedef struct stage {
    gn_scene *scene;
    test_shape flat;
    size_t mesh_triangles;
} stage;

static stage stage_create(gn_context *context, gn_vec3 move)
{
    gn_transform placement = gn_transform_translation(move);
    test_shape local = test_still_life();
    stage s = {.mesh_triangles = local.triangle_count};
    test_add_placed(&s.flat, &local, &placement);
    s.scene = test_scene_build(context, &s.flat);
    gn_transform back = gn_transform_translation(gn_vec3_scale(move, -1));
    test_random random = {22};
    for (int i = 1; i < COPIES; i++) {
        gn_vec3 at = gn_vec3_add(move, (gn_vec3){4 * i - 6, -2, 2});
        gn_transform copy = test_placement(&random, i % 2 ? 0.25 : -0.25, at);
        test_add_placed(&s.flat, &local, &copy);
        copy = gn_transform_compose(&copy, &back);
        assert_ok(gn_scene_add_instance(s.scene, 0, &copy, NULL));
    }
    assert_ok(gn_scene_commit(s.scene));
    test_shape_free(&local);
    return s;
}

static void stage_free(stage *s)
{
    gn_scene_destroy(s->scene);
    test_shape_free(&s->flat);
}

static double distance(gn_vec3 a, gn_vec3 b)
{
    return gn_vec3_length(gn_vec3_sub(a, b));
}

/* Gives whether the truth was a surface, and clear enough to be checked. */
static bool check_hit(const stage *s, const gn_hit *hit, const test_probe *truth, gn_ray ray)
{
    if (truth->clearance < 1e-4)
        return false;
    if (truth->triangle == SIZE_MAX) {
        assert_true(hit->mesh == GN_NONE && isnan(hit->position[0]));
        return false;
    }
    size_t copy = truth->triangle / s->mesh_triangles;
    assert_int_equal(hit->mesh, 0);
    assert_int_equal(hit->instance, copy ? copy - 1 : GN_NONE);
    assert_int_equal(hit->triangle, truth->triangle % s->mesh_triangles);

    /* Rounding the vertices to floats slides a hit along a ray that grazes its surface. */
    gn_vec3 normal = gn_vec3_from_floats(truth->normal);
    double within = 1e-5 / fabs(gn_vec3_dot(normal, gn_vec3_normalize(ray.direction)));
    gn_vec3 position = {hit->position[0], hit->position[1], hit->position[2]};
    gn_vec3 blend = test_corner(&s->flat, truth->triangle, 0), first = blend;
    blend =
        gn_vec3_step(blend, gn_vec3_sub(test_corner(&s->flat, truth->triangle, 1), first), hit->u);
    blend =
        gn_vec3_step(blend, gn_vec3_sub(test_corner(&s->flat, truth->triangle, 2), first), hit->v);
    assert_near(distance(position, truth->position), 0, within);
    assert_near(distance(blend, truth->position), 0, within);
    assert_near(hit->distance, truth->depth, within / gn_vec3_length(ray.direction));
    assert_near(distance(gn_vec3_from_floats(hit->normal), normal), 0, 1e-4);
    return true;
}

static void rays_find_the_first_surface_and_say_which(void **state)
{
    const gn_vec3 moves[] = {{0, 0, 0}, {400000.1, 6400000.2, 50}};
    test_random random = {23};
    for (size_t m = 0; m < GN_COUNT(moves); m++) {
        stage s = stage_create(*state, moves[m]);
        gn_ray rays[501];
        gn_hit hits[GN_COUNT(rays)];
        for (size_t i = 0; i < GN_COUNT(rays); i++) {
            gn_vec3 direction = i % 10 ? test_direction(&random) : (gn_vec3){0, 0, -1};
            rays[i].direction = gn_vec3_scale(direction, pow(10, test_uniform(&random, -6, 6)));
            rays[i].origin = gn_vec3_add(moves[m], test_point(&random, 4));
        }
        assert_ok(gn_scene_trace(s.scene, rays, GN_COUNT(rays), hits));
        size_t found = 0;
        for (size_t i = 0; i < GN_COUNT(rays); i++) {
            test_probe truth = test_first_hit(&s.flat, rays[i], 0, INFINITY);
            found += check_hit(&s, &hits[i], &truth, rays[i]);
        }
        assert_true(found > 100);
        stage_free(&s);
    }
}

static void check_view(gn_context *context, gn_camera camera)
{
    stage s = stage_create(context, (gn_vec3){0, 0, 0});
    test_probes truth = test_probes_view(&s.flat, camera, WIDTH, HEIGHT);
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    assert_ok(gn_scene_view(s.scene, &(gn_view){camera, WIDTH, .height = HEIGHT}, hits));
    size_t found = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        size_t x = i % WIDTH, y = i / WIDTH;
        gn_ray ray = test_camera_ray(&camera, WIDTH, HEIGHT, (double)x + 0.5, (double)y + 0.5);
        found += check_hit(&s, &hits[i], &truth.items[i], ray);
        if (camera.near_plane > 0)
            continue;
        gn_hit traced;
        assert_ok(gn_scene_trace(s.scene, &ray, 1, &traced));
        check_hit(&s, &traced, &truth.items[i], ray);
    }
    assert_true(found > PIXELS / 5);

    gn_hit part[7 * 5];
    assert_ok(gn_scene_view(s.scene, &(gn_view){camera, 7, 5, {19, 21, WIDTH, HEIGHT}}, part));
    for (size_t i = 0; i < GN_COUNT(part); i++)
        assert_memory_equal(part[i].position, hits[(21 + i / 7) * WIDTH + 19 + i % 7].position,
                            sizeof part->position);
    free(hits);
    test_probes_free(&truth);
    stage_free(&s);
}

static void a_view_sees_what_its_rays_do(void **state)
{
    gn_camera camera = test_still_life_camera();
    camera.near_plane = camera.far_plane = 0;
    check_view(*state, camera);
    camera.ortho = 8;
    check_view(*state, camera);
    camera.ortho = 0;
    camera.eye = (gn_vec3){0.1, -1.1, 0.6};
    camera.fov = 170;
    camera.left_handed = true;
    camera.shift_x = 3.3;
    camera.shift_y = -0.4;
    check_view(*state, camera);
}

static void a_view_is_cut_at_its_near_and_far_planes(void **state)
{
    gn_camera camera = test_still_life_camera();
    camera.near_plane = 6;
    camera.far_plane = 9;
    check_view(*state, camera);
    camera.ortho = 6;
    check_view(*state, camera);
}

static void no_ray_slips_out_of_a_closed_mesh(void **state)
{
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0.1, 0.2, 0.3}, 1, 3);
    gn_scene *scene = test_scene_build(*state, &ball);
    size_t count = 6 * ball.triangle_count;
    gn_ray *rays = test_array(count, sizeof *rays);
    gn_hit *hits = test_array(count, sizeof *hits);
    test_random random = {24};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 a = test_corner(&ball, i / 6, i % 3), b = test_corner(&ball, i / 6, (i + 1) % 3);
        gn_vec3 on_edge =
            gn_vec3_step(a, gn_vec3_sub(b, a), i % 2 ? test_uniform(&random, 0, 1) : 0);
        rays[i].origin = test_point(&random, 0.3);
        rays[i].direction = gn_vec3_sub(on_edge, rays[i].origin);
    }
    assert_ok(gn_scene_trace(scene, rays, count, hits));
    for (size_t i = 0; i < count; i++)
        assert_near(hits[i].distance, 1, 1e-5);
    free(rays);
    free(hits);
    gn_scene_destroy(scene);
    test_shape_free(&ball);
}

static void hits_can_be_queried_where_they_lie(void **state)
{
    /* Lit from the camera, everything that it sees is lit. */
    const size_t width = 320, height = 240;
    stage s = stage_create(*state, (gn_vec3){0, 0, 0});
    gn_view view = {test_still_life_camera(), width, .height = height};
    view.camera.near_plane = 0;
    gn_hit *hits = test_array(width * height, sizeof *hits);
    assert_ok(gn_scene_view(s.scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, width, height);
    gn_light lamp = gn_light_point(view.camera.eye, 0);
    float *visibility = test_query(s.scene, &lamp, "ray", &receivers);
    size_t dark = 0;
    for (size_t i = 0; i < width * height; i++)
        dark += visibility[i] != 1;
    assert_in_range(dark, 0, width * height / 10000); /* a pixel's centre may lie on a silhouette */
    free(visibility);
    free(hits);
    stage_free(&s);
}

static void bad_views_are_refused(void **state)
{
    stage s = stage_create(*state, (gn_vec3){0, 0, 0});
    gn_hit hits[4];
    gn_view view = {test_still_life_camera(), 2, 2, {3, 0, 4, 4}};
    assert_fails(gn_scene_view(s.scene, &view, hits), GN_ERROR_ARGUMENT, "window");
    view.window = (gn_window){0};
    assert_fails(gn_scene_view(s.scene, &view, NULL), GN_ERROR_ARGUMENT, "NULL");
    view.width = (size_t)1 << 40;
    assert_fails(gn_scene_view(s.scene, &view, hits), GN_ERROR_LIMIT, "limit");
    view.width = 2;
    view.camera.target = view.camera.eye;
    assert_fails(gn_scene_view(s.scene, &view, hits), GN_ERROR_ARGUMENT, "direction");
    stage_free(&s);
}

static void rays_that_are_not_rays_hit_nothing_or_are_refused(void **state)
{
    const gn_ray rays[] = {
        {{0, 0, 1}, {0, 0, 0}}, {{NAN, 0, 1}, {0, 0, -1}}, {{0, 0, 1}, {0, NAN, -INFINITY}}};
    stage s = stage_create(*state, (gn_vec3){0, 0, 0});
    for (size_t i = 0; i < GN_COUNT(rays); i++) {
        gn_hit hit;
        gn_status status = gn_scene_trace(s.scene, &rays[i], 1, &hit);
        assert_true(status == GN_ERROR_ARGUMENT || (status == GN_OK && hit.mesh == GN_NONE));
    }
    stage_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(rays_find_the_first_surface_and_say_which),
        test_with_context(a_view_sees_what_its_rays_do),
        test_with_context(a_view_is_cut_at_its_near_and_far_planes),
        test_with_context(no_ray_slips_out_of_a_closed_mesh),
        test_with_context(hits_can_be_queried_where_they_lie),
        test_with_context(bad_views_are_refused),
        test_with_context(rays_that_are_not_rays_hit_nothing_or_are_refused),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
