/* Runs the programs of examples/opengl, and reads V back from the red of their windows. It must be
 * what rays on the CPU find. */
#include "../../examples/opengl/yard.h"
#include "support/oracle.h"
#include "windows/desktop.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WIDTH = 640,
    HEIGHT = 360,
    PIXELS = WIDTH * HEIGHT
};

static pid_t program;

static int leave(void **state)
{
    if (program && kill(program, SIGKILL) == 0)
        waitpid(program, NULL, 0);
    WAIT_UNTIL (screen_is_black(0, 0))
        ;
    return test_teardown(state);
}

/* Of the pixels that face the sun, the share whose V is wrong by more than a half. */
static double false_share(const gn_hit *hits, const float *truth)
{
    double count = 0, shaded = 0, wrong = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        gn_vec3 normal = gn_vec3_from_floats(hits[i].normal);
        double direct = gn_vec3_dot(normal, yard_sun().toward);
        if (hits[i].mesh == GN_NONE || direct <= 0)
            continue;
        uint8_t rgb[3];
        screen_pixel(i % WIDTH, i / WIDTH, rgb);
        double shown = (rgb[0] / 255.0 - 0.2 - 0.06 * (normal.y + normal.z)) / direct;
        count++;
        shaded += truth[i] < 0.5;
        wrong += fabs(shown - truth[i]) > 0.5;
    }
    assert_true(shaded > 0.08 * count);
    return wrong / count;
}

static void check_example(gn_context *context, char *const *words, double leeway)
{
    assert_int_equal(posix_spawn(&program, words[0], NULL, NULL, words, environ), 0);
    gn_scene *scene;
    assert_ok(yard_scene(context, &scene));
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    assert_ok(gn_scene_view(scene, &(gn_view){yard_camera(0), WIDTH, HEIGHT}, hits));
    gn_light sun = yard_sun();
    gn_receivers receivers = test_hits_receivers(hits, WIDTH, HEIGHT);
    float *truth = test_query(scene, &sun, "ray", &receivers);
    gn_scene_destroy(scene);

    WAIT_UNTIL (!screen_is_black(0, 0) && !screen_is_black(WIDTH - 1, HEIGHT - 1))
        ;
    assert_near(false_share(hits, truth), 0, leeway);
    shell("xdotool mousemove 100 100 keydown Right sleep 0.1 keyup Right");
    WAIT_UNTIL (false_share(hits, truth) > 0.02)
        ;
    free(hits);
    free(truth);

    shell("xdotool key Escape");
    int status;
    assert_int_equal(waitpid(program, &status, 0), program);
    program = 0;
    assert_int_equal(status, 0);
}

static void a_mask_comes_from_the_engines_depth(void **state)
{
    check_example(*state, (char *[]){MASK, NULL}, 0.0005);
}

static void any_technique_makes_the_mask(void **state)
{
    check_example(*state, (char *[]){MASK, "map:size=1024:filter=pcf", NULL}, 0.003);
}

static void the_engine_draws_its_own_casters(void **state)
{
    check_example(*state, (char *[]){OWN_CASTERS, NULL}, 0.003);
}

static void the_engine_reads_gnomons_maps(void **state)
{
    check_example(*state, (char *[]){BOUND_MAPS, NULL}, 0.003);
}

#define example_test(function) cmocka_unit_test_setup_teardown(function, test_setup, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        example_test(a_mask_comes_from_the_engines_depth),
        example_test(any_technique_makes_the_mask),
        example_test(the_engine_draws_its_own_casters),
        example_test(the_engine_reads_gnomons_maps),
    };
    return cmocka_run_group_tests(tests, desktop_open, desktop_close);
}
