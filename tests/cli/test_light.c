/* The sky, bounces and fog from the command line, and emission from files. */
#include "cli/run.h"

#define PLAN " --camera eye=-3,0,9:target=-3,0,0:ortho=1 --size 4x4 --ground off"

static void the_sky_takes_the_scenes_up_axis(void **state)
{
    (void)state;
    test_write_text("points.csv", "0.5,0.5,1,0,0,1\n0,0.5,0.9,-1,0,0\n");
    assert_run("query yard.obj --light sky --points points.csv -o v.npy", 0, "z is assumed");
    const float *v = test_sandbox_get_npy("v.npy", "(2,)");
    assert_near(v[0], 1, 0);
    assert_near(v[1], 0.5, 1e-6);
    assert_run("query yard.obj --light sky:distance=0.5 --points points.csv -o v.npy", 0, "");
    assert_near(test_sandbox_get_npy("v.npy", "(2,)")[1], 1, 0);
    assert_run("query yard.obj --light sky:distance=1 -t map --points points.csv -o v.npy", 1,
               "use 'ray'");
}

static void check_picture(const char *line, gn_vec3 expected, double within)
{
    assert_run(line, 0, "");
    const float *pixel = test_sandbox_get_npy("a.npy", "(4, 4, 3)") + 3 * 5;
    for (int channel = 0; channel < 3; channel++)
        assert_near(pixel[channel], gn_vec3_get(expected, channel), within);
}

/* A black lid at z = 10 fills the floor's sky, so the floor shows its colour times the emission. */
static void materials_of_files_emit(void **state)
{
    (void)state;
    test_write_text("lid.mtl", "newmtl glow\nKd 0 0 0\nKe 2 1 0\n");
    test_write_text(
        "lid.obj",
        "mtllib lid.mtl\nusemtl glow\nv -900 -900 10\nv 900 -900 10\nv 0 900 10\nf 1 2 3\n");
    check_picture("render yard.obj lid.obj --up z --bounces 1 -o a.npy" PLAN,
                  (gn_vec3){1.6, 0.8, 0}, 0.03);
#if GN_HAVE_JANSSON
    test_write_bytes("lid.bin", (float[]){-900, 10, 900, 900, 10, 900, 0, 10, -900},
                     sizeof(float[9]));
    test_write_text(
        "lid.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorFactor\":[0,0,0,1]},"
        "\"emissiveFactor\":[0,0.25,0.5],"
        "\"extensions\":{\"KHR_materials_emissive_strength\":{\"emissiveStrength\":4}}}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"buffers\":[{\"uri\":\"lid.bin\",\"byteLength\":36}]}");
    check_picture("render yard.obj lid.gltf --up z --bounces 1 -o a.npy" PLAN,
                  (gn_vec3){0, 0.8, 1.6}, 0.03);
#endif
}

static void fog_takes_its_flags(void **state)
{
    (void)state;
    double clear = exp(-0.9), grey = 0.8 * 0.5 * clear + (1 - clear) / 4;
    check_picture("render yard.obj --fog 0.1 --anisotropy 0 --ambient 0 --fill 0 -o a.npy" SUN PLAN,
                  (gn_vec3){grey, grey, grey}, 1e-5);
    assert_run("render yard.obj --fog 0.1 --size 16x9 -o a.npy", 0, "--light sun");
    assert_run("render yard.obj --fog 0.1 -t volume -o a.npy" SUN PLAN, 1, "use 'ray'");
    assert_run("render yard.obj --fog -1 -o a.npy", 2, "--fog needs a density");
    assert_run("render yard.obj --bounces 65 -o a.npy", 2, "from 0 to 64");
    assert_run("render yard.obj --shading sample -o a.npy", 2, "'sampled'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(the_sky_takes_the_scenes_up_axis),
        yard_test(materials_of_files_emit),
        yard_test(fog_takes_its_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
