/* gnomon with -t map: its results, and the two ways to look at its maps. */
#include "cli/run.h"
#include "support/read_png.h"

#include <unistd.h>

#define PLAN " --camera eye=2,0.5,9:target=2,0.5,0:ortho=3 --size 40x30"
#define LOW " --camera eye=-5,0.5,1.5:target=0,0.5,0:up=0,0,1 --size 40x30"

static void plain_map_gives_the_shadow_of_the_cube(void **state)
{
    (void)state;
    assert_run("render yard.obj -t map --pass shadow -o v.npy" SUN PLAN, 0, "");
    const float *v = test_sandbox_get_npy("v.npy", "(30, 40)");
    for (size_t x = 0; x < 40; x++)
        assert_near(v[15 * 40 + x], x < 10 || x >= 27, 0);

    test_write_text("points.csv", "1.001,0.5,0\n2.7,0.5,0\n2.76,0.5,0\n-6,-6,0\n");
    assert_run("query yard.obj -t map --points points.csv -o p.npy" SUN, 0, "");
    assert_memory_equal(test_sandbox_get_npy("p.npy", "(4,)"), ((float[]){0, 0, 1, 1}), 16);
}

static void the_cascades_pass_runs_from_red_to_green_to_blue(void **state)
{
    (void)state;
    assert_run("render yard.obj -t map:size=64:cascades=3 --pass cascades -o c.npy" SUN LOW, 0, "");
    const float *pixels = test_sandbox_get_npy("c.npy", "(30, 40, 3)");
    size_t strongest = 0, row = 30;
    while (row-- > 0 && pixels[3 * 40 * row] > 0) {
        const float *rgb = pixels + 3 * 40 * row;
        size_t channel = rgb[1] > rgb[0];
        channel = rgb[2] > rgb[channel] ? 2 : channel;
        assert_in_range(channel, strongest, row == 29 ? 0 : strongest + 1);
        strongest = channel;
    }
    assert_int_equal(strongest, 2);
    assert_memory_equal(pixels, ((float[]){0, 0, 0}), 3 * sizeof(float));
    assert_run("render yard.obj --pass cascades -o no.npy" SUN LOW, 2, "technique 'map'");
    assert_int_not_equal(access("no.npy", F_OK), 0);
}

static void maps_are_dumped_as_pictures(void **state)
{
    (void)state;
    test_skip_without_png_writer();
    assert_run("render yard.obj -t map:size=50:cascades=2 --dump-maps . -o a.npy" SUN LOW
               " --light point:at=0.5,0.5,3",
               0, "");
    test_sandbox_get_png("light0-map1.png", 50, 50, 1);
    const uint8_t *down = test_sandbox_get_png("light1-face-nz.png", 50, 50, 1);
    assert_int_equal(down[25 * 50 + 25], 0); /* the cube's top, then the floor */
    assert_in_range(down[25 * 50 + 5], 229, 230);
    assert_int_equal(test_sandbox_get_png("light1-face-pz.png", 50, 50, 1)[25 * 50 + 25], 255);

    assert_run("render yard.obj --dump-maps maps" SUN LOW, 2, "needs -t map");
    assert_run("render yard.obj -t map --dump-maps maps --pass depth" LOW, 2, "has shadows");
    assert_run("render yard.obj -t map --dump-maps yard.obj" SUN LOW, 1, "yard.obj");
    assert_run("render yard.obj -t map:warp=psm --light point:at=0,0,3" LOW, 1, "cube map");

    assert_run("render missing.obj -t map --dump-maps maps -o a.npy", 1, "missing.obj");
    assert_int_not_equal(access("maps", F_OK), 0);
    assert_run("render yard.obj -t map:size=50 --dump-maps maps -o a.npy" SUN LOW, 0, "");
    assert_int_equal(access("maps/light0-map0.png", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(plain_map_gives_the_shadow_of_the_cube),
        yard_test(the_cascades_pass_runs_from_red_to_green_to_blue),
        yard_test(maps_are_dumped_as_pictures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
