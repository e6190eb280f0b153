/* Option tables: reading, checking and printing specs. */
#include "support/test.h"

#include <stdio.h>

typedef struct settings {
    gn_vec3 at;
    uint32_t count;
    double gain, bias;
    uint32_t mode;
} settings;

static const char *const modes[] = {"nearest", "bilinear", NULL};

static const gn_option options[] = {
    {"at", GN_OPTION_VECTOR, offsetof(settings, at), NULL, -1e9, 1e9, NULL, "where it is"},
    {"count", GN_OPTION_INTEGER, offsetof(settings, count), "4", 1, 100, NULL, "how many"},
    {"gain", GN_OPTION_NUMBER, offsetof(settings, gain), "0.5", 0, 1, NULL, "how strong"},
    {"bias", GN_OPTION_AUTO, offsetof(settings, bias), "auto", 0, 10, NULL, "how far"},
    {"mode", GN_OPTION_CHOICE, offsetof(settings, mode), "nearest", 0, 0, modes, "which way"},
};

static const gn_option_table table = {"thing", "a thing", options, GN_COUNT(options)};

static void assert_same(const settings *a, const settings *b)
{
    assert_true(a->at.x == b->at.x && a->at.y == b->at.y && a->at.z == b->at.z);
    assert_true(a->count == b->count && a->mode == b->mode);
    assert_true(a->gain == b->gain && a->bias == b->bias);
}

static void keys_that_are_left_out_get_their_defaults(void **state)
{
    settings parsed;
    assert_ok(gn_options_parse(*state, &table, "at=1,-2.5,3e2", &parsed));
    assert_same(&parsed, &(settings){{1, -2.5, 300}, 4, 0.5, GN_AUTO, 0});

    char text[GN_SPEC_SIZE];
    gn_options_format(&table, &parsed, text);
    assert_string_equal(text, "at=1,-2.5,300");
}

static void case_spaces_and_stray_colons_do_not_matter(void **state)
{
    settings parsed;
    assert_ok(gn_options_parse(*state, &table,
                               " :Mode = BILINEAR:: AT= +1 , .5,\t2. :bias=Auto:", &parsed));
    assert_same(&parsed, &(settings){{1, 0.5, 2}, 4, 0.5, GN_AUTO, 1});
}

static void what_is_printed_reads_back_exactly(void **state)
{
    test_random random = {1};
    for (uint32_t i = 0; i < 500; i++) {
        settings original = {.count = 1 + i % 100, .mode = i % 2}, parsed;
        original.at = test_point(&random, pow(10, test_uniform(&random, -30, 9)));
        original.gain = test_uniform(&random, 0, 1);
        original.bias = i % 3 ? test_uniform(&random, 0, 10) : GN_AUTO;
        char text[GN_SPEC_SIZE];
        gn_options_format(&table, &original, text);
        assert_ok(gn_options_parse(*state, &table, text, &parsed));
        assert_same(&parsed, &original);
    }
}

static void each_mistake_is_named(void **state)
{
    static const char *const mistakes[][2] = {
        {"", "'at' is missing (where it is)"},
        {"at=1,2", "'at' needs three numbers"},
        {"at=1,2,3,4", "'at' needs three numbers"},
        {"at=1,nan,3", "'at' must be from"},
        {"at=1,2,3:cuont=2", "did you mean 'count'?"},
        {"at=1,2,3:wavelength=2", "choose from: at, count, gain, bias, mode"},
        {"at=1,2,3:count", "'count' needs '=' and a value"},
        {"at=1,2,3:count=", "'count' needs a whole number"},
        {"at=1,2,3:count=2.5", "'count' needs a whole number"},
        {"at=1,2,3:count=0", "from 1 to 100, not 0"},
        {"at=1,2,3:count=4294967300", "from 1 to 100"},
        {"at=1,2,3:count=2:count=3", "'count' is given twice"},
        {"at=1,2,3:gain=0,5", "'gain' needs a number"},
        {"at=1,2,3:gain=auto", "'gain' needs a number"},
        {"at=1,2,3:gain=inf", "'gain' must be from"},
        {"at=1,2,3:bias=-2", "'bias' must be from"},
        {"at=1,2,3:mode=bilnear", "did you mean 'bilinear'?"},
    };
    settings parsed;
    for (size_t i = 0; i < GN_COUNT(mistakes); i++)
        assert_fails(gn_options_parse(*state, &table, mistakes[i][0], &parsed), GN_ERROR_ARGUMENT,
                     mistakes[i][1]);
    assert_fails(gn_options_parse(*state, &table, NULL, &parsed), GN_ERROR_ARGUMENT, "text");
}

static void a_value_too_long_to_hold_is_refused_and_not_cut_short(void **state)
{
    char text[5000];
    snprintf(text, sizeof text, "at=1,2,3:count=%04000d", 7);
    settings parsed;
    assert_fails(gn_options_parse(*state, &table, text, &parsed), GN_ERROR_ARGUMENT, "too long");
}

static void damaged_text_is_refused_or_gives_values_in_range(void **state)
{
    static const char original[] = "at=1,2,3:count=12:gain=0.25:bias=auto:mode=bilinear";
    static const char letters[] = "=:,.-e019 ax%\xff";
    test_random random = {2};
    size_t accepted = 0;
    for (int i = 0; i < 3000; i++) {
        char text[sizeof original];
        memcpy(text, original, sizeof text);
        for (int change = 0; change <= i % 3; change++) {
            size_t place = (size_t)test_uniform(&random, 0, sizeof text - 1);
            text[place] = letters[(size_t)test_uniform(&random, 0, sizeof letters)];
        }
        settings parsed;
        if (gn_options_parse(*state, &table, text, &parsed) != GN_OK)
            continue;
        accepted++;
        assert_in_range(parsed.count, 1, 100);
        assert_true(parsed.gain >= 0 && parsed.gain <= 1 && parsed.mode < 2);
    }
    assert_in_range(accepted, 1, 2999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(keys_that_are_left_out_get_their_defaults),
        test_with_context(case_spaces_and_stray_colons_do_not_matter),
        test_with_context(what_is_printed_reads_back_exactly),
        test_with_context(each_mistake_is_named),
        test_with_context(a_value_too_long_to_hold_is_refused_and_not_cut_short),
        test_with_context(damaged_text_is_refused_or_gives_values_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
