#include "cpu/grids.h"

#include "support/host.h"

enum {
    WIDTH = 96,
    HEIGHT = 64,
    PIXELS = WIDTH * HEIGHT,
    MOST_DIFFERENT = PIXELS / 1000
};

static gn_hit *look(const gn_scene *scene, gn_camera camera)
{
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    assert_ok(gn_scene_view(scene, &(gn_view){camera, WIDTH, HEIGHT}, hits));
    return hits;
}

static void compare_hits(const gn_hit *ours, const gn_hit *theirs, double size)
{
    size_t different = 0, seen = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        double apart = 0, alike = 0;
        for (int axis = 0; axis < 3; axis++) {
            apart += fabs(ours[i].position[axis] - theirs[i].position[axis]);
            alike += ours[i].normal[axis] * theirs[i].normal[axis];
        }
        seen += theirs[i].mesh != GN_NONE;
        different += theirs[i].mesh == GN_NONE ? ours[i].mesh != GN_NONE
                                               : !(apart < 1e-4 * size && alike > 0.999);
    }
    assert_true(seen > PIXELS / 10);
    assert_in_range(different, 0, MOST_DIFFERENT);
}

static void compare_shadows(const gn_scene *scene, const gn_scene *triangles, const gn_light *light,
                            const gn_receivers *receivers)
{
    float *ours = test_query(scene, light, "ray:samples=16", receivers);
    float *theirs = test_query(triangles, light, "ray:samples=16", receivers);
    size_t different = 0;
    for (size_t i = 0; i < PIXELS; i++)
        different += !(fabsf(ours[i] - theirs[i]) < 0.1f); /* one sample of the light may differ */
    assert_in_range(different, 0, MOST_DIFFERENT);
    free(ours);
    free(theirs);
}

void check_against_triangles(gn_context *context, gn_scene *scene, const test_shape *shape,
                             const gn_transform *placement, test_random *random)
{
    test_shape placed = {0};
    test_add_placed(&placed, shape, placement);
    gn_scene *triangles = test_scene_build(context, &placed);
    assert_ok(gn_scene_add_instance(scene, 0, placement, NULL));
    assert_ok(gn_scene_commit(scene));

    gn_bounds bounds = gn_scene_bounds(triangles);
    gn_vec3 middle = gn_bounds_centre(bounds);
    gn_vec3 up = gn_vec3_normalize(gn_transform_vector(placement, (gn_vec3){0, 0, 1}));
    double size = gn_vec3_length(gn_bounds_size(bounds));
    gn_vec3 above[4];
    for (size_t i = 0; i < GN_COUNT(above); i++)
        above[i] = gn_vec3_normalize(gn_vec3_step(test_direction(random), up, 1.1));
    gn_camera camera = gn_camera_look_at(gn_vec3_step(middle, above[0], 0.7 * size), middle);
    gn_hit *ours = look(scene, camera), *theirs = look(triangles, camera);
    compare_hits(ours, theirs, size);

    const gn_light lights[] = {gn_light_sun(above[1], 0), gn_light_sun(above[2], 4),
                               gn_light_point(gn_vec3_step(middle, above[3], 0.4 * size), 0)};
    gn_receivers receivers = test_hits_receivers(ours, WIDTH, HEIGHT), bare = receivers;
    bare.normals = NULL;
    for (size_t i = 0; i < GN_COUNT(lights); i++)
        compare_shadows(scene, triangles, &lights[i], &receivers);
    compare_shadows(scene, triangles, &lights[0], &bare);

    /* With company, the grid is reached by way of the world's tree. */
    test_shape roof = {0};
    test_add_icosphere(&roof, gn_vec3_step(middle, above[1], size / 3), size / 10, 0);
    for (int i = 0; i < 2; i++) {
        gn_mesh mesh = test_shape_mesh(&roof);
        assert_ok(gn_scene_add_mesh(i ? scene : triangles, &mesh, NULL));
        assert_ok(gn_scene_commit(i ? scene : triangles));
    }
    compare_shadows(scene, triangles, &lights[0], &receivers);
    test_add_placed(&placed, &roof, (gn_transform[]){gn_transform_identity()});
    test_shape_free(&roof);

    test_probes probes = {0};
    test_probes_scatter(&probes, &placed, random, 30);
    test_check_shadows(scene, &placed, &lights[0], &probes);
    test_probes_free(&probes);
    free(ours);
    free(theirs);
    gn_scene_destroy(triangles);
    test_shape_free(&placed);
}

void check_all(const gn_scene *scene, gn_light light, const test_probes *probes, double expected)
{
    gn_receivers receivers = test_probes_receivers(probes);
    float *visibility = test_query(scene, &light, "ray", &receivers);
    assert_true(probes->width > 100);
    size_t wrong = 0;
    for (size_t i = 0; i < probes->width; i++) {
        gn_vec3 at = probes->items[i].position, toward = test_toward_light(&light, at);
        if (visibility[i] != expected && wrong++ < 4)
            print_error("V is %g at %.9g %.9g %.9g, toward %g %g %g\n", visibility[i], at.x, at.y,
                        at.z, toward.x, toward.y, toward.z);
    }
    assert_int_equal(wrong, 0);
    free(visibility);
}

float visibility_at(const gn_scene *scene, gn_light light, gn_vec3 point)
{
    gn_shadow *shadow;
    float visibility;
    assert_ok(gn_shadow_create(scene, &light, NULL, &shadow));
    assert_ok(
        gn_shadow_query(shadow, &(gn_receivers){1, 1, .positions_double = &point.x}, &visibility));
    gn_shadow_destroy(shadow);
    return visibility;
}

gn_hit trace_one(const gn_scene *scene, gn_vec3 origin, gn_vec3 direction)
{
    gn_hit hit;
    assert_ok(gn_scene_trace(scene, &(gn_ray){origin, direction}, 1, &hit));
    return hit;
}

void check_allocation_failures(gn_status (*step)(gn_scene *scene, int number), int step_count,
                               void (*check)(const gn_scene *scene))
{
    for (size_t turn = 1, failures = 1; failures; turn++) {
        test_heap heap = {0};
        gn_context *context = test_context_create(
            &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
        gn_scene *scene;
        assert_ok(gn_scene_create(context, &scene));
        heap.refused_request = heap.requests + turn;
        failures = 0;
        for (int number = 0; number < step_count; number++) {
            gn_status status = step(scene, number);
            if (status == GN_OK)
                continue;
            assert_fails(status, GN_ERROR_MEMORY, "out of memory");
            assert_ok(step(scene, number));
            failures++;
        }
        assert_true(failures || turn > 1);
        heap.refused_request = 0;
        check(scene);
        gn_scene_destroy(scene);
        test_context_destroy(context);
    }
}
