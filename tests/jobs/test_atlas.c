/* The charts that a bake cuts and packs where a model has no second UVs. */
#include "jobs/studio.h"

static void add_spiral_ramp(test_shape *shape)
{
    gn_vec3 last[2] = {{0}};
    for (int step = 0; step <= 3 * 16; step++) {
        double angle = step * GN_PI / 8;
        gn_vec3 inner = {cos(angle), sin(angle), 0.02 * step},
                outer = {2 * inner.x, 2 * inner.y, inner.z};
        if (step) {
            test_add_triangle(shape, last[0], last[1], outer);
            test_add_triangle(shape, last[0], outer, inner);
        }
        last[0] = inner;
        last[1] = outer;
    }
}

/* Puts each part's vertices and UVs in a model of their own. */
static void add_as_mapped(const studio *to, const gn_bake *from)
{
    for (const gn_bake_part *part = from->parts; part < from->parts + from->part_count; part++) {
        const gn_model_instance *instance = &from->model->instances[part->instance];
        gn_model_mesh mesh = from->model->meshes[instance->mesh];
        float *positions = test_array(part->vertex_count, sizeof(float[3]));
        for (size_t i = 0; i < part->vertex_count; i++)
            memcpy(positions + 3 * i, mesh.positions + 3 * (size_t)part->sources[i],
                   sizeof(float[3]));
        for (size_t i = 0; i < 3 * mesh.triangle_count; i++)
            assert_int_equal(part->sources[part->indices[i]], mesh.indices[i]);
        mesh.positions = positions;
        mesh.vertex_count = part->vertex_count;
        mesh.indices = (uint32_t *)part->indices;
        mesh.second_uvs = (float *)part->uvs;
        uint32_t id;
        assert_ok(gn_model_add_mesh(to->model, &mesh, &id));
        assert_ok(gn_model_add_instance(to->model, id, &instance->transform));
        free(positions);
    }
}

static void check_distortion(const gn_model *mapped)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < mapped->instance_count; i++) {
        const gn_model_mesh *mesh = &mapped->meshes[i];
        for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
            size_t a = mesh->indices[corner],
                   b = mesh->indices[corner % 3 == 2 ? corner - 2 : corner + 1];
            gn_vec3 edge = gn_vec3_sub(gn_vec3_from_floats(mesh->positions + 3 * a),
                                       gn_vec3_from_floats(mesh->positions + 3 * b));
            const float *uvs = mesh->second_uvs;
            double stretch =
                hypotf(uvs[2 * a] - uvs[2 * b], uvs[2 * a + 1] - uvs[2 * b + 1]) /
                gn_vec3_length(gn_transform_vector(&mapped->instances[i].transform, edge));
            least = fmin(least, stretch);
            most = fmax(most, stretch);
        }
    }
    assert_true(least > 0.35 * most);
}

static void an_atlas_is_tight_and_has_no_overlaps(void **state)
{
    (void)state;
    test_random random = {8};
    for (int trial = 0; trial < 4; trial++) {
        studio set = studio_open(NULL), mapped = studio_open(NULL);
        test_shape shape = {0};
        add_spiral_ramp(&shape);
        test_add_torus(&shape, (gn_vec3){5, 0, 0}, 1, 0.4, 20);
        test_add_icosphere(&shape, (gn_vec3){0, 5, 0}, 1, 2);
        test_add_soup(&shape, &random, 60, 4, 1);
        gn_transform placement = test_placement(&random, 1, (gn_vec3){0, 0, 0});
        studio_add(&set, &shape, NULL, trial ? &placement : NULL);
        assert_ok(gn_model_add_instance(
            set.model, 0, &(gn_transform){{{-2, 0, 0, 20}, {0, 1, 0, 0}, {0, 0, 0.5, 0}}}));
        gn_bake *made, *again;
        assert_ok(
            gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_AUTO, 400, 2, 0}, &made));
        assert_true(made->coverage > 0.55);
        add_as_mapped(&mapped, made);
        check_distortion(mapped.model);
        assert_ok(
            gn_bake_create(mapped.model, &(gn_bake_layout){GN_BAKE_INTO_UV2, 700, 2, 0}, &again));
        assert_int_equal(again->overlap_count, 0);
        gn_bake_destroy(again);
        gn_bake_destroy(made);
        assert_fails(
            gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_AUTO, 16, 2, 0}, &made),
            GN_ERROR_LIMIT, "do not fit in 16 x 16");
        studio_close(&mapped);
        studio_close(&set);
    }
}

static void a_vast_ground_leaves_texels_for_the_rest(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 1000);
    studio_add_box(&set, (gn_vec3){0, 0, 0}, (gn_vec3){1, 1, 1});
    gn_bake *made;
    assert_ok(gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_AUTO, 128, 2, 0}, &made));
    const gn_bake_part *box = &made->parts[1];
    const float *a = box->uvs + 2 * (size_t)box->indices[0],
                *b = box->uvs + 2 * (size_t)box->indices[1];
    assert_true(128 * hypotf(a[0] - b[0], a[1] - b[1]) > 15);
    gn_bake_destroy(made);
    studio_close(&set);
}

/* The kerb is not quite twice as long as a square of all the charts. */
static void a_long_strip_leaves_no_atlas_empty(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    test_shape shape = {0};
    for (int i = 0; i < 100; i++)
        test_add_plate(&shape, (gn_vec3){2 * i, 0, 0}, 1);
    test_add_quad(&shape, (gn_vec3){0, 5, 0}, (gn_vec3){19, 0, 0}, (gn_vec3){0, 0.1, 0});
    studio_add(&set, &shape, NULL, NULL);
    gn_bake *made;
    assert_ok(gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_AUTO, 256, 2, 0}, &made));
    assert_true(made->coverage > 0.6);
    gn_bake_destroy(made);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_atlas_is_tight_and_has_no_overlaps),
        cmocka_unit_test(a_vast_ground_leaves_texels_for_the_rest),
        cmocka_unit_test(a_long_strip_leaves_no_atlas_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
