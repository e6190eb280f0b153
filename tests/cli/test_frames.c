/* --time, --clip, --shutter and --frames, from files to files. */
#include "cli/run.h"

#include <stdio.h>
#include <unistd.h>

#if GN_HAVE_JANSSON
#define ABOVE " --light sun:toward=0,1,0"
#define SMALL " --size 32x24 --pass shadow --camera eye=0,3,6:target=0,0,0 --ground off" ABOVE

/* A plate of side 1 at height 1, whose centre goes from x = -2 to 2 in a second, over a floor. */
static void write_plate(void)
{
    static const float numbers[] = {-0.5f, 0,    -0.5f, 0.5f, 0,  -0.5f, -0.5f, 0, 0.5f, 0.5f,
                                    0,     0.5f, 0,     1,    -2, 1,     0,     2, 1,    0};
    test_write_bytes("plate.bin", numbers, sizeof numbers);
    char json[] = "{'asset':{'version':'2.0'},'buffers':[{'uri':'plate.bin','byteLength':80}],"
                  "'bufferViews':[{'buffer':0,'byteLength':80}],'accessors':["
                  "{'bufferView':0,'count':4,'type':'VEC3','componentType':5126},"
                  "{'bufferView':0,'byteOffset':48,'count':2,'type':'SCALAR','componentType':5126},"
                  "{'bufferView':0,'byteOffset':56,'count':2,'type':'VEC3','componentType':5126}],"
                  "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5}]}],"
                  "'nodes':[{'mesh':0,'translation':[0,1,9]},{'mesh':0,'scale':[8,1,8]}],"
                  "'animations':[{'name':'Slide','samplers':[{'input':1,'output':2}],"
                  "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]}";
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write_text("plate.gltf", json);
}

static void assert_query(const char *flags, float middle, float end)
{
    char line[256];
    snprintf(line, sizeof line, "query plate.gltf --points p.csv -o v.npy" ABOVE "%s", flags);
    assert_run(line, 0, "");
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(2,)"), ((float[]){middle, end}), 8);
}

static void time_and_shutter_reach_a_query(void **state)
{
    (void)state;
    write_plate();
    test_write_text("p.csv", "0,0,0\n2,0,0\n");
    assert_query("", 1, 1);
    assert_query(" --time 0.5", 0, 1);
    assert_query(" --clip Slide --time 1", 1, 0);
    assert_query(" --shutter 1", 0.75f, 0.875f);
    assert_query(" --time 1 --shutter 1/2", 1, 0.25f);
    assert_non_null(strstr(gnomon("info plate.gltf").output, "'Slide' 0 to 1 s"));
    assert_non_null(strstr(gnomon("info plate.gltf --json").output, "\"clips\""));

    assert_run("info plate.gltf --clip Slid", 2, "Slide");
    assert_run("info plate.gltf --time 1/0", 2, "--time needs");
    assert_run("info plate.gltf --time 7", 0, "ends at 1 s");
    assert_run("info yard.obj --time 7", 0, "no animation");
    assert_run("render plate.gltf --shutter -1", 2, "0 or more");
    assert_run("render plate.gltf --shutter 1 -t volume -o a.npy" SMALL, 1, "'volume' cannot blur");
}

static void each_frame_is_the_picture_of_its_time(void **state)
{
    (void)state;
    write_plate();
    assert_run("render plate.gltf --frames 1..3 --fps 4 --shutter 0.1 -o f.npy" SMALL, 0,
               "wrote f-0003.npy");
    assert_run("render plate.gltf --time 0.75 --shutter 0.1 -o one.npy" SMALL, 0, "");
    const float *alone = test_sandbox_get_npy("one.npy", "(24, 32)");
    assert_memory_equal(test_sandbox_get_npy("f-0003.npy", "(24, 32)"), alone,
                        sizeof(float[24][32]));
    assert_memory_not_equal(test_sandbox_get_npy("f-0001.npy", "(24, 32)"), alone,
                            sizeof(float[24][32]));
    assert_int_not_equal(access("f-0000.npy", F_OK), 0);

    assert_run("render plate.gltf --frames 7..7 -o a##b.npy" SMALL, 0, "wrote a07b.npy");
    assert_run("render plate.gltf --frames 7..7 -o a%03d.npy" SMALL, 0, "wrote a007.npy");
    assert_run("render plate.gltf --frames 3..1", 2, "--frames needs");
    assert_run("render plate.gltf --frames 0..1 -o a.svg", 2, "no --frames");
#if GN_HAVE_WEBP && GN_HAVE_WEBPMUX
    assert_run("render plate.gltf --frames all --fps 5 --size 32x24", 0, "--frames 0..4");
    size_t size, frames = 0;
    const char *film = test_sandbox_get("plate.webp", &size);
    for (size_t i = 0; i + 4 < size; i++)
        frames += memcmp(film + i, "ANMF", 4) == 0;
    assert_int_equal(frames, 5);
#endif
}
#endif

static void a_rate_needs_frames(void **state)
{
    (void)state;
    assert_run("render yard.obj --fps 30 -o a.npy", 2, "--fps needs --frames");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#if GN_HAVE_JANSSON
        yard_test(time_and_shutter_reach_a_query),
        yard_test(each_frame_is_the_picture_of_its_time),
#endif
        yard_test(a_rate_needs_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
