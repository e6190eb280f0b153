/* The number scanner must give exactly what strtod does. */
#include "formats/io/scan.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

static void assert_like_strtod(const char *text)
{
    char *expected_end;
    double value, expected = strtod(text, &expected_end);
    const char *end = gn_scan_number(text, &value, NULL);
    if (end != expected_end || value != expected || signbit(value) != signbit(expected))
        fail_msg("'%s' gave %.17g", text, value);
}

static void reads_awkward_numbers(void **state)
{
    (void)state;
    const char *const texts[] = {"0",
                                 "-0",
                                 "+1",
                                 ".5",
                                 "5.",
                                 "-.5e1",
                                 "1e",
                                 "1e+",
                                 "1E-3,",
                                 "007.50",
                                 "1e22",
                                 "1e23",
                                 "1e400",
                                 "1e-400",
                                 "4.9e-324",
                                 "-inf",
                                 "9007199254740993",
                                 "9007199254740993.0000000001",
                                 "9007199254740995",
                                 "18446744073709551616",
                                 "0.000000000000000000000000000001",
                                 "1e99999999999999999999",
                                 "5400000.123"};
    for (size_t i = 0; i < GN_COUNT(texts); i++)
        assert_like_strtod(texts[i]);
    double value;
    assert_non_null(gn_scan_number("NaN", &value, NULL));
    assert_true(isnan(value));
    const char *const others[] = {"", "-", ".", "e5", " 1", "+-1", "x"};
    for (size_t i = 0; i < GN_COUNT(others); i++)
        assert_null(gn_scan_number(others[i], &value, NULL));
}

static void rounds_random_numbers_correctly(void **state)
{
    (void)state;
    test_random random = {7};
    for (int i = 0; i < 100000; i++) {
        char text[96];
        double value = test_uniform(&random, -1, 1) * pow(10, test_uniform(&random, -12, 24));
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", i / 2 % 21, value);
        assert_like_strtod(text);
        /* Nearly halfway between two doubles, where rounding twice would go wrong. */
        snprintf(text, sizeof text, "%.19Lg", ((long double)value + nextafter(value, 0)) / 2);
        assert_like_strtod(text);
    }
}

static double precision_of(const char *text)
{
    gn_digits digits = {0};
    for (double value; *text;)
        text = gn_scan_blanks(gn_scan_number(text, &value, &digits));
    return gn_digits_precision(digits);
}

static void finds_the_printed_precision(void **state)
{
    (void)state;
    assert_near(precision_of("0.000000 12.345600 -3.000001"), 5e-7, 1e-20);
    assert_near(precision_of("0.00123457 123.457 1"), 5e-4, 1e-18);
    assert_near(precision_of("1000 0.5 0.333333"), 5e-7, 1e-20);
    assert_near(precision_of("1.2345e1"), 5e-4, 1e-18);
    assert_near(precision_of("1 0.25 548.8"), 0, 0);
}

static void reads_integers_and_counts_lines(void **state)
{
    (void)state;
    int64_t value = 0;
    assert_string_equal(gn_scan_integer("-42/7", &value), "/7");
    assert_int_equal(value, -42);
    assert_null(gn_scan_integer("-", &value));
    assert_null(gn_scan_integer("18446744073709551617", &value));
    const char *text = "a\r\nb\rc\nd";
    assert_int_equal(gn_scan_line_number(text, strchr(text, 'd')), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_awkward_numbers),
        cmocka_unit_test(rounds_random_numbers_correctly),
        cmocka_unit_test(finds_the_printed_precision),
        cmocka_unit_test(reads_integers_and_counts_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
