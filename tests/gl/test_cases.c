/* Runs the cases that the CPU is tested with on the GPU. CMakeLists.txt turns each of those
 * programs into a function, whose tests come here to be run. They share one context, since a
 * software renderer takes longer to compile its shaders than to run them.
 *
 * usage: gl_cases [PROGRAM...] */
#include "support/test.h"

#include <gnomon/gl.h>

#define PROGRAM(name) int cases_##name(void);
#include "programs.inc"
#undef PROGRAM

static const struct {
    const char *name;
    int (*run)(void);
} programs[] = {
#define PROGRAM(name) {#name, cases_##name},
#include "programs.inc"
};

/* Tests with these words in their names are about the CPU itself, or about casters that only it
 * takes. */
static const char *const about_the_cpu[] = {
    "tiers", "hits_name", "a_medley", "outside_the_focus_are", "a_thicket", "a_noisy_cloud"};

static gn_context *gpu;

static int lend_context(void **state)
{
    *state = gpu;
    return 0;
}

static bool suits_gpu(const struct CMUnitTest *test)
{
    for (size_t i = 0; i < GN_COUNT(about_the_cpu); i++)
        if (strstr(test->name, about_the_cpu[i]))
            return false;
    return test->setup_func == test_setup;
}

int test_run_on_gpu(const struct CMUnitTest *tests, size_t count);
int test_run_on_gpu(const struct CMUnitTest *tests, size_t count)
{
    struct CMUnitTest *chosen = test_array(count, sizeof *chosen);
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++)
        if (suits_gpu(&tests[i]))
            chosen[chosen_count++] =
                (struct CMUnitTest){tests[i].name, tests[i].test_func, lend_context};
    int failures =
        chosen_count ? _cmocka_run_group_tests("gpu", chosen, chosen_count, NULL, NULL) : 0;
    free(chosen);
    return failures;
}

int test_run_group_on_gpu(const char *name, const struct CMUnitTest *tests, size_t count,
                          CMFixtureFunction setup, CMFixtureFunction teardown);
int test_run_group_on_gpu(const char *name, const struct CMUnitTest *tests, size_t count,
                          CMFixtureFunction setup, CMFixtureFunction teardown)
{
    (void)name;
    return setup || teardown ? 0 : test_run_on_gpu(tests, count);
}

int main(int count, char **words)
{
    gpu =
        test_context_create(&(gn_context_options){.threads = 1, .device = gn_gl_headless_device()});
    print_message("On %s:\n", gn_context_device_info(gpu).renderer);
    int failures = 0;
    for (size_t i = 0; i < GN_COUNT(programs); i++) {
        bool is_chosen = count == 1;
        for (int word = 1; word < count; word++)
            is_chosen |= strcmp(words[word], programs[i].name) == 0;
        failures += is_chosen ? programs[i].run() : 0;
    }
    gn_context_destroy(gpu);
    return failures != 0;
}
