/* The kernels' own functions, against the C library's. */
#include "kernels/maths.h"
#include "support/test.h"

static void powers_and_logarithms_are_good_to_a_few_roundings(void **state)
{
    (void)state;
    test_random random = {1};
    for (int i = 0; i < 20000; i++) {
        float a = (float)test_uniform(&random, -120, 120), b = exp2f(a / 16);
        assert_near(lanes_exp2(lanes_splat(a))[0] / exp2((double)a), 1, 3e-7);
        assert_near(lanes_log2(lanes_splat(b))[0], log2((double)b), 6e-7);
    }
    assert_near(lanes_exp2(lanes_splat(0))[0], 1, 0);
    assert_near(lanes_log2(lanes_splat(1))[0], 0, 0);
    assert_near(lanes_exp2(lanes_splat(INFINITY))[0], 0x1p120, 0);
    assert_near(lanes_exp2(lanes_splat(NAN))[0], 0x1p-120, 0);
}

static void sines_are_good_to_five_places(void **state)
{
    (void)state;
    for (int i = 0; i < 4096; i++) {
        float turns = (float)i / 1024;
        assert_near(lanes_sine(lanes_splat(turns))[0], sin(2 * GN_PI * turns), 4e-6);
        assert_near(lanes_cosine(lanes_splat(turns))[0], cos(2 * GN_PI * turns), 4e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_and_logarithms_are_good_to_a_few_roundings),
        cmocka_unit_test(sines_are_good_to_five_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
