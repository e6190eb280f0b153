/* However the caller's arrays are laid out, the results are the same. */
#include "support/depth.h"

enum {
    WIDTH = 53,
    HEIGHT = 37,
    PIXELS = WIDTH * HEIGHT,
    PADDING = 12
};

/* Copies a packed grid into one with gaps full of NaN. It ends with its last element, so that
 * reading past that is caught. */
static void *spread(const void *packed, size_t size, size_t width, size_t height, size_t *stride,
                    size_t *row_stride)
{
    *stride = size + (size % 8 ? PADDING : 2 * PADDING);
    *row_stride = (width + 3) * *stride;
    size_t bytes = (height - 1) * *row_stride + (width - 1) * *stride + size;
    char *wide = memset(test_array(bytes, 1), 0xff, bytes);
    for (size_t i = 0; i < width * height; i++)
        memcpy(wide + i / width * *row_stride + i % width * *stride,
               (const char *)packed + i * size, size);
    return wide;
}

typedef struct fixture {
    gn_context *context;
    test_shape shape;
    gn_scene *scene;
    gn_light light;
    test_probes view;
    float positions[3 * PIXELS], normals[3 * PIXELS];
    gn_receivers packed;
    float *expected;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = test_array(1, sizeof *f);
    f->context = test_context_create(NULL);
    f->shape = test_still_life();
    for (size_t i = 0; i < f->shape.vertex_count; i++) { /* so that floats lose nothing */
        float xyz[3];
        gn_vec3_to_floats(f->shape.vertices[i], xyz);
        f->shape.vertices[i] = gn_vec3_from_floats(xyz);
    }
    f->scene = test_scene_build(f->context, &f->shape);
    f->light = gn_light_point((gn_vec3){-1, -3, 5}, 0);
    f->view = test_probes_view(&f->shape, test_still_life_camera(), WIDTH, HEIGHT);
    test_solve_hard(&f->view, &f->shape, &f->light);
    for (size_t i = 0; i < PIXELS; i++) {
        gn_vec3_to_floats(f->view.items[i].position, &f->positions[3 * i]);
        memcpy(&f->normals[3 * i], f->view.items[i].normal, 3 * sizeof(float));
    }
    f->packed = (gn_receivers){WIDTH, HEIGHT, f->positions, .normals = f->normals};
    f->expected = test_query(f->scene, &f->light, "ray", &f->packed);
    test_check_probes(&f->view, f->expected, 1e-4);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    free(f->expected);
    test_probes_free(&f->view);
    gn_scene_destroy(f->scene);
    test_shape_free(&f->shape);
    test_context_destroy(f->context);
    free(f);
    return 0;
}

static void assert_same_result(const fixture *f, const gn_scene *scene, const gn_receivers *r)
{
    float *visibility = test_query(scene, &f->light, "ray", r);
    assert_memory_equal(visibility, f->expected, PIXELS * sizeof(float));
    free(visibility);
}

/* The mesh's arrays are overwritten and released before the commit. */
static void assert_same_mesh(const fixture *f, gn_mesh mesh, void *positions, void *indices)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(f->context, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    memset(positions, 0, mesh.vertex_count * 3 * sizeof(float));
    free(positions);
    free(indices);
    assert_ok(gn_scene_commit(scene));
    assert_same_result(f, scene, &f->packed);
    gn_scene_destroy(scene);
}

static void meshes_may_be_strided_floats_or_doubles_or_have_no_indices(void **state)
{
    const fixture *f = *state;
    size_t corners = 3 * f->shape.triangle_count, unused;
    gn_mesh mesh = test_shape_mesh(&f->shape);
    void *positions = spread(f->shape.vertices, sizeof(gn_vec3), mesh.vertex_count, 1,
                             &mesh.position_stride, &unused);
    void *indices = spread(mesh.indices, 3 * sizeof(uint32_t), mesh.triangle_count, 1,
                           &mesh.index_stride, &unused);
    mesh.positions_double = positions;
    mesh.indices = indices;
    assert_same_mesh(f, mesh, positions, indices);

    float *soup = test_array(3 * corners, sizeof *soup);
    for (size_t i = 0; i < corners; i++)
        gn_vec3_to_floats(test_corner(&f->shape, i / 3, i % 3), &soup[3 * i]);
    mesh = (gn_mesh){.vertex_count = corners, .triangle_count = corners / 3};
    mesh.positions = positions =
        spread(soup, 3 * sizeof(float), corners, 1, &mesh.position_stride, &unused);
    assert_same_mesh(f, mesh, positions, NULL);
    mesh.positions = soup;
    mesh.position_stride = 0;
    assert_same_mesh(f, mesh, soup, NULL);
}

static void receivers_may_have_strides_and_padded_rows(void **state)
{
    const fixture *f = *state;
    gn_receivers r = f->packed;
    r.positions = spread(f->positions, 3 * sizeof(float), WIDTH, HEIGHT, &r.position_stride,
                         &r.position_row_stride);
    assert_same_result(f, f->scene, &r);
    r.normals = spread(f->normals, 3 * sizeof(float), WIDTH, HEIGHT, &r.normal_stride,
                       &r.normal_row_stride);
    assert_same_result(f, f->scene, &r);
    free((void *)r.positions);
    free((void *)r.normals);
}

static void depth_images_may_too(void **state)
{
    const fixture *f = *state;
    for (gn_depth_format format = GN_DEPTH_FLOAT32; format <= GN_DEPTH_UNORM24; format++) {
        gn_receivers r = {WIDTH, HEIGHT, .camera = &f->view.camera};
        gn_depth_image packed = r.depth = test_depth_image(&f->view, format, GN_DEPTH_OPENGL);
        float *expected = test_query(f->scene, &f->light, "ray", &r);
        r.depth.values = spread(packed.values, format == GN_DEPTH_UNORM16 ? 2 : 4, WIDTH, HEIGHT,
                                &r.depth.stride, &r.depth.row_stride);
        float *visibility = test_query(f->scene, &f->light, "ray", &r);
        assert_memory_equal(visibility, expected, PIXELS * sizeof(float));
        free(visibility);
        free(expected);
        free((void *)r.depth.values);
        free((void *)packed.values);
    }
}

static void normals_may_have_any_length(void **state)
{
    fixture *f = *state;
    static const float lengths[] = {1e-12f, 1e-3f, 7, 1e12f};
    for (size_t i = 0; i < GN_COUNT(f->normals); i++)
        f->normals[i] *= lengths[i / 3 % GN_COUNT(lengths)];
    assert_same_result(f, f->scene, &f->packed);
}

static void zero_normals_stand_for_none(void **state)
{
    fixture *f = *state;
    free(f->expected);
    f->expected = test_query(f->scene, &f->light, "ray",
                             &(gn_receivers){WIDTH, HEIGHT, .positions = f->positions});
    memset(f->normals, 0, sizeof f->normals);
    assert_same_result(f, f->scene, &f->packed);
}

static void an_origin_is_added_to_floats_and_to_doubles(void **state)
{
    fixture *f = *state;
    gn_receivers receivers[] = {f->packed, test_probes_receivers(&f->view)};
    gn_vec3 origin = {2.5, -7.25, 11};
    TEST_EACH_PROBE (probe, &f->view) {
        probe->position = gn_vec3_sub(probe->position, origin);
        gn_vec3_to_floats(probe->position, &f->positions[3 * (probe - f->view.items)]);
    }
    for (size_t i = 0; i < GN_COUNT(receivers); i++) {
        receivers[i].origin = origin;
        float *visibility = test_query(f->scene, &f->light, "ray", &receivers[i]);
        test_check_probes(&f->view, visibility, 1e-4);
        free(visibility);
    }
}

static void output_goes_to_its_own_floats_and_no_others(void **state)
{
    const fixture *f = *state;
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(f->scene, &f->light, NULL, &shadow));
    for (uint32_t channels = 1; channels <= 3; channels += 2) {
        size_t size = channels * sizeof(float), count = (size_t)channels * PIXELS;
        float *packed = test_array(count, sizeof *packed);
        gn_output output = {.channels = channels};
        output.values = spread(packed, size, WIDTH, HEIGHT, &output.stride, &output.row_stride);
        assert_ok(gn_shadow_query_into(shadow, &f->packed, &output));
        assert_ok(
            gn_shadow_query_into(shadow, &f->packed, &(gn_output){packed, .channels = channels}));
        for (size_t i = 0; i < count; i++)
            assert_true(packed[i] == f->expected[i / channels]);
        void *wanted = spread(packed, size, WIDTH, HEIGHT, &output.stride, &output.row_stride);
        assert_memory_equal(output.values, wanted,
                            (HEIGHT - 1) * output.row_stride + (WIDTH - 1) * output.stride + size);
        free(wanted);
        free(output.values);
        free(packed);
    }
    gn_shadow_destroy(shadow);
}

#define test_with_fixture(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_fixture(meshes_may_be_strided_floats_or_doubles_or_have_no_indices),
        test_with_fixture(receivers_may_have_strides_and_padded_rows),
        test_with_fixture(depth_images_may_too),
        test_with_fixture(normals_may_have_any_length),
        test_with_fixture(zero_normals_stand_for_none),
        test_with_fixture(an_origin_is_added_to_floats_and_to_doubles),
        test_with_fixture(output_goes_to_its_own_floats_and_no_others),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
