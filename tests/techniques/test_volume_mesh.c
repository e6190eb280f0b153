/* The volume as geometry, its layers, and a host that runs out of memory or cancels. */
#include "support/host.h"
#include "support/oracle.h"

static size_t triangle_count(const gn_volume_mesh *mesh)
{
    return mesh->side_count + mesh->near_cap_count + mesh->far_cap_count;
}

static gn_volume_mesh *mesh_of(gn_context *context, test_shape *shape, gn_light light)
{
    gn_scene *scene = test_scene_build(context, shape);
    gn_volume_mesh *mesh;
    assert_ok(gn_volume_mesh_create(scene, &light, &mesh));
    gn_scene_destroy(scene);
    for (size_t i = 0; i < 3 * triangle_count(mesh); i++)
        assert_in_range(mesh->indices[i], 0, mesh->vertex_count - 1);
    return mesh;
}

static void check_counts(gn_context *context, test_shape *shape, size_t edges, size_t caps)
{
    gn_vec3 toward = {30, 20, 50};
    gn_volume_mesh *sun = mesh_of(context, shape, gn_light_sun(toward, 0));
    gn_volume_mesh *lamp = mesh_of(context, shape, gn_light_point(toward, 0));
    assert_int_equal(sun->side_count, edges);
    assert_int_equal(sun->near_cap_count, caps);
    assert_int_equal(sun->far_cap_count, 0);
    assert_int_equal(lamp->side_count, 2 * edges);
    assert_int_equal(lamp->near_cap_count, caps);
    assert_int_equal(lamp->far_cap_count, caps);
    gn_volume_mesh_destroy(sun);
    gn_volume_mesh_destroy(lamp);
    test_shape_free(shape);
    *shape = (test_shape){0};
}

static void only_silhouettes_become_sides(void **state)
{
    test_shape shape = {0}, box = {0};
    check_counts(*state, &shape, 0, 0);
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 1);
    check_counts(*state, &shape, 4, 2);

    /* Unwelded, with one face flipped and one of no area. Its six outline edges count twice. */
    test_add_box(&box, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    for (size_t i = 0; i < box.triangle_count; i++)
        test_add_triangle(&shape, test_corner(&box, i, i == 3), test_corner(&box, i, i != 3),
                          test_corner(&box, i, 2));
    test_add_triangle(&shape, box.vertices[0], box.vertices[0], box.vertices[1]);
    check_counts(*state, &shape, 12, 12);
    test_shape_free(&box);

    /* Three fins on an edge: two cast to one side of it, and one to the other. */
    for (int fin = 0; fin < 3; fin++)
        test_add_triangle(&shape, (gn_vec3){0, 0, 0}, (gn_vec3){0, 1, 0},
                          (gn_vec3){fin ? 1 : -1, 0.5, 0.3 * fin});
    check_counts(*state, &shape, 7, 3);
}

/* The triangles' solid angles add up to a whole sphere for each time that they enclose the point
 * (Van Oosterom and Strackee, 1983). */
static double winding_number(const gn_volume_mesh *mesh, gn_vec3 point)
{
    double sum = 0;
    for (size_t i = 0; i < triangle_count(mesh); i++) {
        gn_vec3 v[3];
        for (size_t corner = 0; corner < 3; corner++) {
            const float *xyzw = mesh->vertices + 4 * mesh->indices[3 * i + corner];
            v[corner] = gn_vec3_normalize(
                gn_vec3_step(gn_vec3_from_floats(xyzw), gn_vec3_sub(mesh->origin, point), xyzw[3]));
        }
        sum += 2 * atan2(gn_vec3_dot(v[0], gn_vec3_cross(v[1], v[2])), 1 + gn_vec3_dot(v[0], v[1]) +
                                                                           gn_vec3_dot(v[1], v[2]) +
                                                                           gn_vec3_dot(v[2], v[0]));
    }
    return sum / (4 * GN_PI);
}

static void the_mesh_encloses_just_what_is_in_shadow(void **state)
{
    test_random random = {11};
    gn_vec3 middle = {400000, 5400000, 20};
    gn_transform far_away = gn_transform_translation(middle);
    test_shape near = {0}, shape = {0};
    test_add_soup(&near, &random, 40, 2, 2);
    test_add_torus(&near, (gn_vec3){0, 0, 1}, 1.2, 0.5, 6);
    test_add_placed(&shape, &near, &far_away);
    const gn_light lights[] = {gn_light_sun((gn_vec3){1, 2, 3}, 0), gn_light_point(middle, 0)};
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        gn_volume_mesh *mesh = mesh_of(*state, &shape, lights[i]);
        test_probes probes = {0};
        for (int n = 0; n < 200; n++)
            test_probes_add(&probes, gn_vec3_add(middle, test_point(&random, 2.5)), (gn_vec3){0});
        test_solve_hard(&probes, &shape, &lights[i]);
        float visibility[200];
        size_t dark = 0;
        for (size_t n = 0; n < 200; n++) {
            double winding = winding_number(mesh, probes.items[n].position);
            assert_near(winding, fabs(round(winding)), 1e-6);
            visibility[n] = winding < 0.5 ? 1 : 0;
            dark += winding > 0.5;
        }
        assert_in_range(dark, 10, 190);
        test_check_probes(&probes, visibility, 1e-4);
        test_probes_free(&probes);
        gn_volume_mesh_destroy(mesh);
    }
    test_shape_free(&near);
    test_shape_free(&shape);
}

/* Seen from the side, a plate's volume under an overhead light has two sides, one behind the other,
 * and a wall through its middle hides the farther. */
static void layers_are_the_sides_in_front(void **state)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 2);
    test_add_quad(&shape, (gn_vec3){0, 0, -3}, (gn_vec3){8, 0, 0}, (gn_vec3){0, 0, 2});
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_view view = {{{0, -9, 0}, {0, 0, 0}, {0, 0, 1}, .ortho = 8}, 8, 8};
    gn_hit hits[64];
    assert_ok(gn_scene_view(scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, 8, 8);
    receivers.camera = &view.camera;

    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_technique volume = gn_technique_default(GN_TECHNIQUE_VOLUME);
    gn_shadow *shadow;
    float layers[8][8];
    assert_ok(gn_shadow_create(scene, &sun, &volume, &shadow));
    assert_ok(gn_volume_layers(shadow, &receivers, layers[0]));
    for (size_t y = 0; y < 8; y++)
        for (size_t x = 0; x < 8; x++)
            assert_near(layers[y][x], (x == 3 || x == 4) * ((y >= 4) + (y == 4 || y == 5)), 0);
    gn_shadow_destroy(shadow);

    assert_ok(gn_shadow_create(scene, &sun, NULL, &shadow));
    assert_fails(gn_volume_layers(shadow, &receivers, layers[0]), GN_ERROR_ARGUMENT, "'volume'");
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void a_mesh_with_holes_cut_in_it_is_refused(void **state)
{
    gn_scene *scene;
    gn_mesh mesh = {(const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, .vertex_count = 3,
                    .triangle_count = 1, .uvs = (const float[6]){0}};
    assert_ok(gn_scene_create(*state, &scene));
    assert_ok(gn_scene_add_cutout(scene, &(gn_cutout){(const uint8_t[]){0}, 1, 1, .cutoff = 0.5f},
                                  &mesh.cutout));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    gn_light sun = gn_light_sun((gn_vec3){0, 0, 1}, 0);
    gn_volume_mesh *volume;
    assert_fails(gn_volume_mesh_create(scene, &sun, &volume), GN_ERROR_UNSUPPORTED, "alpha");
    assert_null(volume);
    gn_scene_destroy(scene);
}

typedef struct host {
    test_heap heap;
    size_t reports, cancelled_report;
} host;

static bool on_progress(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    host *h = user;
    return ++h->reports != h->cancelled_report;
}

static gn_status use_volumes(const gn_scene *scene, const gn_receivers *receivers, float *result)
{
    gn_light lamp = gn_light_point((gn_vec3){1, -2, 6}, 0.2);
    gn_volume_mesh *mesh;
    GN_TRY(gn_volume_mesh_create(scene, &lamp, &mesh));
    gn_volume_mesh_destroy(mesh);
    gn_technique volume = gn_technique_default(GN_TECHNIQUE_VOLUME);
    volume.samples = 2;
    gn_shadow *shadow;
    GN_TRY(gn_shadow_create(scene, &lamp, &volume, &shadow));
    gn_status status = gn_shadow_query(shadow, receivers, result);
    gn_shadow_destroy(shadow);
    return status;
}

/* Fails the nth allocation or report after the scene is made, and gives what the calls return. */
static gn_status try_volumes(size_t n, bool cancels)
{
    host h = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.threads = 1,
                                                  .allocator = test_heap_allocator(&h.heap),
                                                  .on_progress = on_progress,
                                                  .user = &h});
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(context, &shape);
    gn_view view = {test_still_life_camera(), 20, 15};
    gn_hit hits[300];
    assert_ok(gn_scene_view(scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, 20, 15);
    receivers.camera = &view.camera;

    h.cancelled_report = cancels ? h.reports + n : 0;
    h.heap.refused_request = cancels ? 0 : h.heap.requests + n;
    float result[300];
    gn_status status = use_volumes(scene, &receivers, result);
    h.cancelled_report = h.heap.refused_request = 0;
    assert_ok(use_volumes(scene, &receivers, result));
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    test_context_destroy(context);
    return status;
}

static void any_allocation_may_fail_and_any_report_may_cancel(void **state)
{
    (void)state;
    for (int cancels = 0; cancels < 2; cancels++) {
        size_t n = 1;
        for (gn_status status; (status = try_volumes(n, cancels)) != GN_OK; n++)
            assert_int_equal(status, cancels ? GN_ERROR_CANCELLED : GN_ERROR_MEMORY);
        assert_true(n > 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(only_silhouettes_become_sides),
        test_with_context(the_mesh_encloses_just_what_is_in_shadow),
        test_with_context(layers_are_the_sides_in_front),
        test_with_context(a_mesh_with_holes_cut_in_it_is_refused),
        cmocka_unit_test(any_allocation_may_fail_and_any_report_may_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
