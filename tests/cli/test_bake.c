/* gnomon bake, and rendering with what it wrote. */
#include "cli/run.h"

#include <stdio.h>

#define PLAN " --camera eye=2,20,0:target=2,0,0:up=0,0,-1:ortho=8 --size 80x80 --ground off --aa 1"

static void outputs_are_chosen_and_reported(void **state)
{
    (void)state;
    assert_run("bake yard.obj --up z --size 32 -o ao.npy", 0, "--pass ao --into atlas --size 32");
    assert_non_null(test_sandbox_get_npy("ao.npy", "(32, 32)"));
    outcome two =
        gnomon("bake yard.obj --up z --size 32 -o v.npy --json --light point:at=0,0,3" SUN);
    assert_non_null(strstr(two.output, "\"pass\": \"shadow\""));
    assert_non_null(test_sandbox_get_npy("v-2.npy", "(32, 32)"));
    assert_run("bake yard.obj --up z --size 32 --pass light -o e.npy" SUN, 0, "white is");
    assert_non_null(test_sandbox_get_npy("e.npy", "(32, 32, 3)"));

    size_t files = test_sandbox_count();
    assert_run("bake yard.obj -o x.jpg", 2, "must end in .glb, .png, .exr or .npy");
    assert_run("bake yard.obj --into vertices -o x.npy", 2, "only a .glb");
    assert_run("bake yard.obj --size 64x32 -o x.npy", 2, "a square");
    assert_run("bake yard.obj --size 32 --pass shadow -o x.npy", 2, "needs a light");
    assert_run("bake yard.obj --into uv2 -o x.npy", 1, "no second UV set");
    assert_run("bake yard.obj --size 32 -t volume -o x.npy" SUN, 1, "ray");
    assert_run("render yard.obj --baked -o x.npy", 1, "holds no baked texture");
    assert_int_equal(test_sandbox_count(), files);
}

#if GN_HAVE_JANSSON && GN_HAVE_PNG && GN_HAVE_ZLIB
/* The red at (x, y) of the yard. */
static double red_at(const char *picture, double x, double y)
{
    const float *pixels = test_sandbox_get_npy(picture, "(80, 80, 3)");
    return pixels[3 * ((size_t)(40 - 10 * y) * 80 + (size_t)(20 + 10 * x))];
}

/* The roof's shadow runs from x = 2 to 4, and so over the end of the cube's. */
static void live_shadows_join_baked_ones_without_doubling(void **state)
{
    (void)state;
    test_write_text("roof.obj",
                    "v -3.196 3 0\nv -1.196 3 0\nv -1.196 3 -1\nv -3.196 3 -1\nf 1 2 3 4\n");
    assert_run("bake yard.obj --up z --size 256 -o shadow.glb" SUN, 0, "--pass shadow");
    assert_run("bake yard.obj --up z --size 256 --pass light -o light.glb" SUN, 0, "--pass light");
    assert_run("bake light.glb --size 256 --pass shadow -o again.glb", 0, "--into uv2");
    const char *const bakes[] = {"shadow", "light", "again"};
    for (size_t i = 0; i < 3; i++) {
        char line[256], picture[32];
        snprintf(picture, sizeof picture, "%s.npy", bakes[i]);
        snprintf(line, sizeof line,
                 "render %s.glb roof.obj --baked --ambient 0.25 --fill 0 -o %s" PLAN, bakes[i],
                 picture);
        assert_run(line, 0, "");
        assert_near(red_at(picture, 5, 0.5), 0.8 * 0.75, 0.005);
        assert_near(red_at(picture, 1.5, 0.5), 0.8 * 0.25, 0.005); /* baked */
        assert_near(red_at(picture, 2.4, 0.5), 0.8 * 0.25, 0.005); /* both */
        assert_near(red_at(picture, 3.5, 0.5), 0.8 * 0.25, 0.005); /* live */
    }
    assert_run("render shadow.glb --baked --light sun:toward=0,1,0 -o x.npy", 2,
               "the bake's light 1");

    /* Without --baked it is a model like any other, whose base colour holds the shadow. */
    assert_run("render shadow.glb --ambient 1 --fill 0 --exposure 0 -o plain.npy" PLAN, 0, "");
    assert_near(red_at("plain.npy", 5, 0.5), 0.8, 0.005);
    assert_near(red_at("plain.npy", 1.8, 0.5), 0, 0.005);

    assert_run("bake yard.obj --up z --size 128 -o ao.glb", 0, "--pass ao");
    assert_run("render ao.glb --baked --ambient 1 --fill 0 --exposure 0 -o ao.npy" PLAN, 0, "");
    assert_near(red_at("ao.npy", 5, 0.5), 0.8, 0.005);
    assert_near(red_at("ao.npy", 1.15, 0.5), 0.8 * 0.62, 0.06);
}

/* A black panel of 2 x 2 that emits 1, at a height of 1, gives 0.554 under its middle. */
static void a_light_map_of_an_emitter_needs_no_sun(void **state)
{
    (void)state;
    test_write_text("lamp.mtl", "newmtl floor\nKd 1 1 1\nnewmtl lamp\nKd 0 0 0\nKe 1 1 1\n");
    test_write_text("lamp.obj", "mtllib lamp.mtl\nv -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\n"
                                "v -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\n"
                                "usemtl floor\nf 1 2 3 4\nusemtl lamp\nf 5 6 7 8\n");
    assert_run("bake lamp.obj --up y --pass light -o lamp.glb", 2, "shine only with bounces");
    assert_run("bake lamp.obj --up y --size 24 --bounces 1 --paths 256 -o lamp.glb", 0, "white is");
    for (int looks_up = 0; looks_up < 2; looks_up++) {
        char line[256];
        snprintf(line, sizeof line,
                 "render lamp.glb --baked --ambient 0 --size 1x1 --aa 1 -o lamp.npy "
                 "--camera eye=0.01,0.5,0:target=0.01,%d,0:up=0,0,1:ortho=0.1",
                 looks_up);
        assert_run(line, 0, "");
        assert_near(*test_sandbox_get_npy("lamp.npy", "(1, 1, 3)"), looks_up ? 1 : 0.554, 0.04);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(outputs_are_chosen_and_reported),
#if GN_HAVE_JANSSON && GN_HAVE_PNG && GN_HAVE_ZLIB
        yard_test(live_shadows_join_baked_ones_without_doubling),
        yard_test(a_light_map_of_an_emitter_needs_no_sun),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
