/* gnomon query, from files to files. */
#include "cli/run.h"

#include <stdio.h>

static void each_point_gets_a_row(void **state)
{
    (void)state;
    test_write_text("p.csv", "Name;X;Y;Z\r\nfoot;1,01;0,5;0\r\ntip;2,73;0,5;0\r\n"
                             "beyond;2,74;0,5;0\r\nhole;nan;0;0\r\n");
    assert_run("query yard.obj --points p.csv -o v.csv" SUN, 0, "");
    assert_string_equal(test_sandbox_get("v.csv", NULL),
                        "x,y,z,V\n1.01,0.5,0,0\n2.73,0.5,0,0\n2.74,0.5,0,1\nnan,0,0,1\n");
    assert_run("query yard.obj --points=p.csv -o v.npy" SUN, 0, "");
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(4,)"), ((float[]){0, 0, 1, 1}), 16);
    assert_run("query yard.obj --color --points p.csv -o v.npy" SUN, 0, "");
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(4, 3)") + 3, ((float[]){0, 0, 0, 1, 1, 1}),
                        24);

    test_write_text("none.csv", "x,y,z\n");
    assert_run("query yard.obj --points none.csv -o v.csv" SUN SUN, 0, "");
    assert_string_equal(test_sandbox_get("v.csv", NULL), "x,y,z,V\n");
}

static void lights_are_blended_and_no_ground_is_added(void **state)
{
    (void)state;
    test_write_text("fin.obj", "v -1 1 -1\nv 1 1 -1\nv 0 1 1\nf 1 2 3\n");
    test_write_text("p.csv", "0,0,0\n9,-5,0\n");
    assert_run("query fin.obj --points p.csv -o v.npy --light sun:toward=0,1,0:intensity=3 "
               "--light sun:toward=0,-1,0",
               0, "");
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(2,)"), ((float[]){0.25f, 1}), 8);
}

/* Half of the points lie under the slope, by up to half a millimetre. */
static void rounded_points_in_map_coordinates_are_lit(void **state)
{
    (void)state;
    test_write_text("slope.obj", "v 500000 5400000 0\nv 500010 5400000 3\nv 500010 5400010 5\n"
                                 "v 500000 5400010 2\nf 1 2 3 4\n");
    FILE *file = fopen("p.csv", "w");
    test_random random = {9};
    for (int i = 0; i < 500; i++) {
        double x = test_uniform(&random, 1, 9), y = test_uniform(&random, 1, 9);
        fprintf(file, "%.3f,%.3f,%.3f\n", 500000 + x, 5400000 + y, 0.3 * x + 0.2 * y);
    }
    fputs("500005.000,5400005.000,2.490\n", file); /* a centimetre under it */
    fclose(file);
    assert_run("query slope.obj --points p.csv -o v.npy --light sun:toward=0.2,-0.1,1", 0, "");
    const float *v = test_sandbox_get_npy("v.npy", "(501,)");
    for (int i = 0; i <= 500; i++)
        assert_near(v[i], i < 500, 0);
}

static void the_position_pass_can_be_queried(void **state)
{
    (void)state;
    assert_run("render yard.obj --pass position --size 40x30 -o p.npy", 0, "");
    assert_run("query yard.obj --points p.npy -o v.npy --light sun:toward=0,0,1", 0, "");
    const float *positions = test_sandbox_get_npy("p.npy", "(30, 40, 3)");
    const float *v = test_sandbox_get_npy("v.npy", "(30, 40)");
    size_t level = 0;
    for (size_t i = 0; i < 30 * 40; i++)
        if (fabsf(positions[3 * i + 2] - 0.5f) > 0.4999f) {
            assert_near(v[i], 1, 0);
            level++;
        }
    assert_true(level > 600);
}

static void a_further_scene_is_turned_to_the_guessed_up_axis(void **state)
{
    (void)state;
    test_write_text("roof.obj", "v -1 2 -1\nv 1 2 -1\nv 0 2 1\nf 1 2 3\n");
    test_write_text("p.csv", "-3,-3,0\n3,3,0\n");
    assert_run("query yard.obj roof.obj:up=y:at=-3,-3,0 --points p.csv -o v.npy "
               "--light sun:toward=0,0,1",
               0, "z is assumed");
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(2,)"), ((float[]){0, 1}), 8);
}

static void a_failure_changes_no_file(void **state)
{
    (void)state;
    test_write_text("p.csv", "0,0,0\n");
    test_write_text("bad.csv", "0,0,0\n1,one,1\n");
    test_write_text("v.csv", "older");
    assert_run("query yard.obj --points bad.csv -o v.csv" SUN, 1, "bad.csv:2");
    assert_run("query yard.obj --points missing.csv -o v.csv" SUN, 1, "missing.csv");
    assert_run("query yard.obj --points p.csv -o v.csv", 2, "no lights");
    assert_run("query yard.obj --points p.csv -o ./p.csv" SUN, 2, "is an input");
    assert_run("query yard.obj --points p.csv -o v.txt" SUN, 2, ".csv or .npy");
    assert_string_equal(test_sandbox_get("v.csv", NULL), "older");
    assert_string_equal(test_sandbox_get("p.csv", NULL), "0,0,0\n");
    assert_int_equal(test_sandbox_count(), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(each_point_gets_a_row),
        yard_test(lights_are_blended_and_no_ground_is_added),
        yard_test(rounded_points_in_map_coordinates_are_lit),
        yard_test(the_position_pass_can_be_queried),
        yard_test(a_further_scene_is_turned_to_the_guessed_up_axis),
        yard_test(a_failure_changes_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
