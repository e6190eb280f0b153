/* gnomon with --device gpu: its results, what it says of the GPU, and machines that have none. */
#include "cli/run.h"

#include <unistd.h>

#define PLAN " --camera eye=2,0.5,9:target=2,0.5,0:ortho=3 --size 40x30 --pass shadow --device gpu"

static void it_renders_the_shadow_of_the_cube(void **state)
{
    (void)state;
    assert_run("render yard.obj -o a.npy" SUN PLAN, 0, "");
    const float *v = test_sandbox_get_npy("a.npy", "(30, 40)");
    for (size_t x = 0; x < 40; x++)
        assert_near(v[15 * 40 + x], x < 10 || x >= 27, 0);
}

static void info_and_techniques_describe_it(void **state)
{
    (void)state;
    const char *text = gnomon("info").output;
    assert_non_null(strstr(text, "cpu gpu\n"));
    assert_int_equal(!strstr(text, "llvmpipe"), !strstr(text, "this is software"));
    assert_non_null(strstr(gnomon("info --json").output, "\"renderer\""));
    text = gnomon("techniques").output;
    assert_non_null(strstr(text, "the gpu lacks: transparent, hair"));
    assert_non_null(strstr(text, "devices: cpu only"));
}

/* The limits are llvmpipe's, and the variables those of Mesa and of the loader of drivers. */
static void what_the_machine_lacks_is_named(void **state)
{
    (void)state;
    if (!strstr(gnomon("info").output, "llvmpipe"))
        skip();
    assert_run("render yard.obj -t map:size=16400:cascades=1 -o no.npy" SUN PLAN, 1,
               "16384 a side");

    setenv("MESA_GL_VERSION_OVERRIDE", "3.3", 1);
    assert_run("render yard.obj -o no.npy" SUN PLAN, 1, "needs OpenGL 4.3");
    unsetenv("MESA_GL_VERSION_OVERRIDE");

    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json", 1);
    assert_run("render yard.obj -o no.npy" SUN PLAN, 1, "found no GPU");
    assert_non_null(strstr(gnomon("info").output, "none: "));
    assert_run("render yard.obj --size 8x8 -o cpu.npy", 0, "");
    unsetenv("__EGL_VENDOR_LIBRARY_FILENAMES");
    assert_int_not_equal(access("no.npy", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(it_renders_the_shadow_of_the_cube),
        yard_test(info_and_techniques_describe_it),
        yard_test(what_the_machine_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
