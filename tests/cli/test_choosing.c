/* gnomon compare and gnomon advise: what they print and write, and what they refuse. */
#include "cli/run.h"
#include "support/read_png.h"

#define VIEW " --camera eye=2,0.5,9:target=2,0.5,0:ortho=3 --size 40x30"

/* Each of the words, which end with NULL, comes after the one before. */
static void assert_in_order(const char *text, const char *const *words)
{
    for (; *words && strstr(text, *words); words++)
        text = strstr(text, *words);
    if (*words)
        fail_msg("'%s' is missing or out of order", *words);
}

static void compare_prints_a_table_or_json(void **state)
{
    (void)state;
    outcome result = gnomon("compare yard.obj -t volume -t map:size=2 -t ray --json" SUN VIEW);
    assert_int_equal(result.status, 0);
    assert_null(strstr(result.errors, "error"));
    assert_in_order(result.output,
                    (const char *[]){"\"techniques\"", "\"spec\": \"volume\"", "\"prepare_ms\"",
                                     "\"query_ms\"", "\"memory_bytes\"", "\"mean_error\": 0,",
                                     "\"spec\": \"ray\"", "\"skipped\"", "\"map:size=2\"",
                                     "no room for the filter", NULL});

    result = gnomon("compare yard.obj -t ray -t map:size=64:filter=nearest --runs 1" SUN VIEW);
    const char *second = strchr(result.output, '\n') + 1, *third = strchr(second, '\n') + 1;
    assert_int_equal(second - result.output, third - second);
    assert_int_equal(second - result.output, strchr(third, '\n') + 1 - third);
}

static void compare_writes_a_contact_sheet(void **state)
{
    (void)state;
    test_skip_without_png_writer();
    if (!GN_HAVE_CAIRO)
        skip();
    assert_run("compare yard.obj -t map:size=64:bias=9 -o sheet.png" SUN VIEW, 0, "");
    const size_t width = 1072, height = 675;
    const uint8_t *pixel = test_sandbox_get_png("sheet.png", width, height, 4);
    size_t too_bright = 0;
    for (size_t i = 0; i < width * height; i++, pixel += 4)
        too_bright += pixel[0] > 240 && abs(pixel[1] - 150) < 10 && pixel[2] < 50;
    assert_true(too_bright > 1000); /* the whole shadow, in the error map */
}

static void advise_explains_itself(void **state)
{
    (void)state;
    assert_in_order(gnomon("advise --need hair --need large-world --memory 0.5GiB").output,
                    (const char *[]){"deep:size=", "Why:", "rules out volume",
                                     "Rejected:", "not as legal advice", "US 6,760,024", NULL});
    assert_in_order(gnomon("advise yard.obj --budget 0.001us --json" SUN VIEW).output,
                    (const char *[]){"\"spec\"", "\"meets_all\": false", "\"device\": \"cpu",
                                     "\"budget_ms\": 1e-06", "\"reasons\"", "\"rejected\"", NULL});
}

static void a_software_renderer_is_no_gpu_to_rank_by(void **state)
{
    (void)state;
    outcome result = gnomon("compare yard.obj -t ray --runs 1 --device gpu --json" SUN VIEW);
    if (!strstr(result.output, "in software"))
        skip();
    assert_in_order(result.output,
                    (const char *[]){"\"device\": \"gpu", "\"mean_error\": 0,", NULL});
    result = gnomon("advise yard.obj --device gpu --work texels=16384 --json" SUN VIEW);
    assert_in_order(result.output,
                    (const char *[]){"\"counted\"", "\"device\": null", "software renderer", NULL});
}

static void bad_usage_is_named(void **state)
{
    (void)state;
    size_t files = test_sandbox_count();
    assert_run("compare", 2, "needs a scene");
    assert_run("compare yard.obj -o report.pdf", 2, "must end in .html or .png");
    assert_run("compare yard.obj -o nowhere/report.html", 1, "nowhere/report.html");
    assert_run("compare yard.obj --size 60000x60000 --json", 1, "limit of 67108864 pixels");
    assert_run("advise --need sotf", 2, "did you mean 'soft'");
    assert_run("advise --budget 16fps", 2, "such as 16ms");
    assert_run("advise --budget -1ms", 2, "above 0");
    assert_run("advise --memory 64", 2, "such as 64MB");
    assert_run("advise --max-error 2", 2, "from 0 to 1");
    assert_run("advise" SUN, 2, "need a scene");
    assert_int_equal(test_sandbox_count(), files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(compare_prints_a_table_or_json),
        yard_test(compare_writes_a_contact_sheet),
        yard_test(advise_explains_itself),
        yard_test(a_software_renderer_is_no_gpu_to_rank_by),
        yard_test(bad_usage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
