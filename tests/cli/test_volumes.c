/* gnomon with -t volume: its results, its picture of the volumes, and its refusals. */
#include "cli/run.h"

#include <unistd.h>

#define PLAN " --camera eye=2,0.5,9:target=2,0.5,0:ortho=3 --size 40x30"

static void both_counts_give_the_shadow_of_the_cube(void **state)
{
    (void)state;
    assert_run("render yard.obj -t volume --pass shadow -o a.npy" SUN PLAN, 0, "");
    assert_run("render yard.obj -t volume:count=zpass --pass shadow -o b.npy" SUN PLAN, 0, "");
    for (size_t i = 0; i < 2; i++) {
        const float *v = test_sandbox_get_npy(i ? "b.npy" : "a.npy", "(30, 40)");
        for (size_t x = 0; x < 40; x++)
            assert_near(v[15 * 40 + x], x < 10 || x >= 27, 0);
    }
}

static void the_volumes_pass_veils_just_what_lies_behind_a_side(void **state)
{
    (void)state;
    assert_run("render yard.obj -t volume --aa 1 -o plain.npy" SUN PLAN, 0, "");
    assert_run("render yard.obj -t volume --aa 1 --pass volumes -o veiled.npy" SUN PLAN, 0, "");
    float plain[40][3], veiled[40][3];
    memcpy(plain, test_sandbox_get_npy("plain.npy", "(30, 40, 3)") + 15 * 40 * 3, sizeof plain);
    memcpy(veiled, test_sandbox_get_npy("veiled.npy", "(30, 40, 3)") + 15 * 40 * 3, sizeof veiled);
    for (size_t x = 0; x < 40; x++)
        if (x < 10 || x >= 27)
            assert_memory_equal(plain[x], veiled[x], sizeof *plain);
        else
            assert_true(veiled[x][0] > plain[x][0] + 0.1 && veiled[x][2] < plain[x][2]);
}

static void what_it_cannot_do_is_refused(void **state)
{
    (void)state;
    assert_run("render yard.obj --pass volumes -o no.npy" SUN PLAN, 2, "'volume'");
    test_write_text("points.csv", "2,0.5,0\n");
    assert_run("query yard.obj -t volume --points points.csv -o no.npy" SUN, 1, "use 'ray'");
    assert_int_not_equal(access("no.npy", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(both_counts_give_the_shadow_of_the_cube),
        yard_test(the_volumes_pass_veils_just_what_lies_behind_a_side),
        yard_test(what_it_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
