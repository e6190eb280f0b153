/* Files of Bezier patches, and the body that they become. */
#include "models.h"

#define SQUARE "1 1\n0 0 1\n0 1 1\n1 0 1\n1 1 1\n"
#define RIDGE "2 1\n2 0 0\n2 1 0\n3 0 2\n3 1 2\n4 0 0\n4 1 0\n"

static gn_hit hit_from_above(const gn_model *model, double x, double y)
{
    gn_scene *scene;
    gn_hit hit;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_scene_trace(scene, &(gn_ray){{x, y, 9}, {0, 0, -1}}, 1, &hit));
    gn_scene_destroy(scene);
    return hit;
}

static void reads_patches_of_mixed_degrees(void **state)
{
    (void)state;
    const gn_model *model = load(test_write_text("a.bpt", "2\n" SQUARE RIDGE));
    assert_string_equal(model->meshes[0].kind->name, "patches");
    assert_int_equal(model->meshes[0].kind->count(&model->meshes[0]), 2);
    assert_bounds(model, 0, 0, 0, 4, 1, 2);
    gn_hit hit = hit_from_above(model, 2.5, 0.125);
    assert_int_equal(hit.triangle, 1);
    assert_vector(((gn_vec3){hit.u, hit.v, hit.position[2]}), 0.25, 0.125, 0.75);
    assert_survives_allocation_failures("a.bpt");
    assert_survives_damage("a.bpt");
}

static void reads_files_as_people_save_them(void **state)
{
    (void)state;
    test_write_text("b.BPT", "\xEF\xBB\xBF# a roof\r\n1\r\n\r\n1\t1\r\n5400000.001, 0, 1\r\n"
                             "5400000.001 1 1 5400001 0 1e0\r\n5400001 1 1 # the end");
    const gn_model *model = load("b.BPT:at=0,0,1");
    assert_bounds(model, 5400000.001, 0, 2, 5400001, 1, 2);
    assert_near(hit_from_above(model, 5400000.002, 0.5).position[2], 2, 1e-5);
    assert_int_equal(hit_from_above(model, 5400000, 0.5).mesh, GN_NONE);
    assert_true(gn_bounds_is_empty(gn_model_bounds(load(test_write_text("none.bpt", "0\n")))));
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"4000000\n" SQUARE, "claims 4000000 patches"},
        {"2\n" SQUARE "2 1\n2 0 0\n2 1 0\n3 0 2\n3 1", "after 1 of 2 patches"},
        {"1\n" SQUARE RIDGE, "line 7: more follows"},
        {"1\n16 " SQUARE, "line 2: a patch's degree is 16"},
        {"1\n1 1\n0 0 1\n0 nan 1\n1 0 1\n1 1 1\n", "line 4: a coordinate is NaN"},
        {"teapot\n", "line 1: the number of patches should be a number"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_fails(try_load(test_write_text("c.bpt", faults[i][0])), GN_ERROR_FORMAT,
                     faults[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_patches_of_mixed_degrees),
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
