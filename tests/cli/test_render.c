/* gnomon render, from files to files. */
#include "cli/run.h"
#include "support/read_png.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Pixel (x, 15) is centred on (x / 10 + 0.05, 0.45). */
#define PLAN " --camera eye=2,0.5,9:target=2,0.5,0:ortho=3 --size 40x30"

static size_t pixel_at(size_t x)
{
    return 15 * 40 + x;
}

static void the_shadow_pass_is_v_in_every_format(void **state)
{
    (void)state;
    assert_run("render yard.obj --pass shadow -o v.npy" SUN PLAN, 0, "z is assumed");
    const float *v = test_sandbox_get_npy("v.npy", "(30, 40)");
    for (size_t x = 0; x < 40; x++)
        assert_near(v[pixel_at(x)], x < 10 || x >= 27, 0);

    test_skip_without_png_writer();
    assert_run("render yard.obj --pass=shadow -o v.png --threads=1" SUN PLAN, 0, "");
    assert_run("render yard.obj --pass catcher --aa 1 -o alpha.png" SUN PLAN, 0, "");
    const uint8_t *grey = test_sandbox_get_png("v.png", 40, 30, 1);
    const uint8_t *alpha = test_sandbox_get_png("alpha.png", 40, 30, 4);
    for (size_t i = 0; i < 40 * 30; i++) {
        assert_near(grey[i], 255 * v[i], 0);
        assert_memory_equal(alpha + 4 * i, ((uint8_t[]){0, 0, 0, 255 - grey[i]}), 4);
    }
}

static void linear_files_keep_the_lights_units_and_png_is_metered(void **state)
{
    (void)state;
    assert_run("render yard.obj -o a.npy --ambient 0.25" PLAN SUN ":intensity=1000", 0, "");
    const float *linear = test_sandbox_get_npy("a.npy", "(30, 40, 3)");
    assert_near(linear[3 * pixel_at(35)], 0.8 * (0.25 + 500), 1e-3);
    assert_near(linear[3 * pixel_at(20)], 0.8 * 0.25, 1e-7);
    assert_run("render yard.obj -o a.npy --ambient=0 --exposure 3" PLAN SUN, 0, "");
    assert_near(test_sandbox_get_npy("a.npy", "(30, 40, 3)")[3 * pixel_at(35)], 1.2, 1e-6);

    test_skip_without_png_writer();
    assert_run("render yard.obj -o a.png --ambient 0.25" PLAN SUN ":intensity=1000", 0,
               "--exposure 0.001\n");
    assert_int_equal(test_sandbox_get_png("a.png", 40, 30, 3)[3 * pixel_at(35)], 203); /* 0.6 */
}

static void what_is_chosen_can_be_pasted_back(void **state)
{
    (void)state;
    test_write_text("fin.obj", "v 0 0 0\nv 1 0 0.3\nv 0 1.234567 0\nf 1 2 3\n");
    outcome first = gnomon("render fin.obj --size 48x32 -o first.npy");
    assert_true(strstr(first.errors, ": --camera eye=") && strstr(first.errors, ": --light sun:"));

    char line[1024] = "render fin.obj --size 48x32 -o second.npy";
    for (const char *note = first.errors; (note = strstr(note, "gnomon: --")); note++)
        strncat(line, note + 7, strcspn(note + 7, "\n"));
    assert_run(line, 0, "");
    assert_memory_equal(test_sandbox_get_npy("first.npy", "(32, 48, 3)"),
                        test_sandbox_get_npy("second.npy", "(32, 48, 3)"),
                        sizeof(float[32][48][3]));
}

static void the_default_output_replaces_no_file(void **state)
{
    (void)state;
    test_skip_without_png_writer();
    assert_run("render ./yard.obj:at=0,0,0 --size 16x9", 0, "wrote yard.png");
    test_write_text("yard.png", "a texture");
    assert_run("render yard.obj --size 16x9", 0, "wrote yard-2.png");
    assert_string_equal(test_sandbox_get("yard.png", NULL), "a texture");
    test_sandbox_get_png("yard-2.png", 16, 9, 3);
}

static void empty_and_flat_scenes_are_ordinary(void **state)
{
    (void)state;
    static const char *const scenes[] = {"# nothing\n", "v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n",
                                         "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n"};
    for (size_t i = 0; i < GN_COUNT(scenes); i++) {
        test_write_text("thin.obj", scenes[i]);
        assert_run("render thin.obj --size 3x2 --ground off --background 0.5 -o a.npy", 0, "");
        for (size_t k = 0; k < 18; k++)
            assert_near(test_sandbox_get_npy("a.npy", "(2, 3, 3)")[k], 0.5, 0);
    }
}

static void only_stats_and_notes_go_to_a_file_of_errors(void **state)
{
    (void)state;
    outcome quiet = gnomon("render yard.obj --up z -o a.npy" SUN PLAN);
    assert_true(quiet.status == 0 && !*quiet.output && !*quiet.errors);
    outcome timed = gnomon("render yard.obj --stats -o a.npy" SUN PLAN);
    assert_true(strstr(timed.errors, "\nrender ") && strstr(timed.errors, "\npeak memory "));
    assert_string_equal(timed.output, "");
}

/* The render would take hours. It is interrupted once a terminal shows that it is under way. */
static void an_interrupt_leaves_only_the_older_file(void **state)
{
    (void)state;
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0 || grantpt(master) != 0 || unlockpt(master) != 0)
        skip();
    int terminal = open(ptsname(master), O_WRONLY | O_NOCTTY);
    test_write_text("a.npy", "older");
    pid_t child = gnomon_start("render yard.obj -o a.npy --size 4000x60000 --aa 64" SUN ":angle=9",
                               terminal, terminal);
    close(terminal);
    char shown[4096] = "";
    for (size_t size = 0; !strstr(shown, "\rrender [");) {
        ssize_t count = read(master, shown + size, sizeof shown - 1 - size);
        assert_true(count > 0);
        size += (size_t)count;
    }
    size_t files_meanwhile = test_sandbox_count();
    kill(child, SIGINT);
    assert_int_equal(gnomon_wait(child), 128 + SIGINT);
    close(master);
    assert_int_equal(files_meanwhile, 3);
    assert_int_equal(test_sandbox_count(), 2);
    assert_string_equal(test_sandbox_get("a.npy", NULL), "older");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(the_shadow_pass_is_v_in_every_format),
        yard_test(linear_files_keep_the_lights_units_and_png_is_metered),
        yard_test(what_is_chosen_can_be_pasted_back),
        yard_test(the_default_output_replaces_no_file),
        yard_test(empty_and_flat_scenes_are_ordinary),
        yard_test(only_stats_and_notes_go_to_a_file_of_errors),
        yard_test(an_interrupt_leaves_only_the_older_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
