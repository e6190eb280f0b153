/* Help, bad usage, `info` and `techniques`. */
#include "cli/run.h"

#include <stdio.h>

#if GN_HAVE_JANSSON
#include <jansson.h>
#endif

static void help_has_examples_and_keys(void **state)
{
    (void)state;
    static const char *const names[] = {"render", "query", "info", "techniques"};
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        char line[64], example[64];
        snprintf(line, sizeof line, "%s --help", names[i]);
        snprintf(example, sizeof example, "Examples:\n  gnomon %s", names[i]);
        outcome help = gnomon(line);
        assert_int_equal(help.status, 0);
        assert_non_null(strstr(help.output, example));
        assert_non_null(strstr(gnomon("--help").output, names[i]));
    }
    const char *text = gnomon("help render").output;
    assert_true(strstr(text, "toward=X,Y,Z") && strstr(text, "fov=X") && strstr(text, "samples=N"));
    assert_string_equal(gnomon("--version").output, "gnomon " GN_VERSION "\n");
}

static void bad_usage_exits_with_2_and_writes_nothing(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"", "Usage"},
        {"rendr yard.obj", "did you mean 'render'?"},
        {"render", "needs a scene"},
        {"render yard.obj --ligth sun", "did you mean '--light'?"},
        {"render yard.obj --sampels 4", "'--sampels'; choose from"},
        {"render yard.obj --pass=shadwo", "did you mean 'shadow'?"},
        {"render yard.obj --light sun:towrd=1,1,1", "did you mean 'toward'?"},
        {"render yard.obj --light sun:toward=0,0,0", "no direction"},
        {"render yard.obj -t rey", "did you mean 'ray'?"},
        {"render yard.obj -t ray:samples=0", "samples"},
        {"render yard.obj:rotat=3 -o a.npy", "did you mean 'rotate'?"},
        {"render yard.obj --camera eye=1,1,1", "'target' is missing"},
        {"render yard.obj --camera top -o a.npy", "no cameras"},
        {"render yard.obj --size 0x10", "--size"},
        {"render yard.obj --size 100000x100000", "65536"},
        {"render yard.obj --size 10x10 --size 20x20", "twice"},
        {"render yard.obj --aa 2.5", "whole number"},
        {"render yard.obj --ambient 1,2", "R,G,B"},
        {"render yard.obj --exposure -1", "a factor from 0"},
        {"render yard.obj --up x", "up axis"},
        {"render yard.obj -o", "needs a value"},
        {"render yard.obj -o --stats", "needs a value"},
        {"render yard.obj --stats=yes", "takes no value"},
        {"render missing.obj -o a.jpg", ".png, .exr or .npy"},
        {"render yard.obj -o a.jpg", ".webp for an animation"},
        {"render yard.obj -o a.svg --fps 30", "--fps needs --frames"},
        {"render yard.obj -o a.svg --dump-maps maps", "has no maps"},
        {"render yard.obj --samples 4", "write -t ray:samples=VALUE"},
        {"render yard.obj --fov=30", "write --camera ...:fov=VALUE"},
        {"render yard.obj --angle 3", "write --light sun:angle=VALUE"},
        {"bake yard.obj --scale 2", "write SCENE:scale=VALUE"},
        {"render yard.obj --width 9", "write --size WxH"},
        {"render yard.obj --json", "render takes no --json"},
        {u8"render yard.obj \u2014stats", "long dash"},
        {"query yard.obj -o a.csv", "--points"},
        {"query yard.obj --points p.csv", "-o"},
        {"techniques ray", "no argument"},
    };
    for (size_t i = 0; i < GN_COUNT(faults); i++)
        assert_run(faults[i][0], 2, faults[i][1]);
    assert_int_equal(test_sandbox_count(), 1);
}

static void bad_input_exits_with_1(void **state)
{
    (void)state;
    test_write_text("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n");
    test_write_text("range.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n");
    assert_run("render missing.obj -o a.npy", 1, "missing.obj");
    assert_run("compare yard.obj a.html", 1, "put -o before it");
    assert_run("render nan.obj -o a.npy", 1, "nan.obj");
    assert_run("info range.obj", 1, "range.obj");
    assert_run("render missing.obj -o no/a.npy", 1, "folder does not exist");
    assert_run("render yard.obj --device gpu -t scanline -o a.npy", 1, "'gpu'");
    assert_run("info \033[2J.obj", 1, "?[2J.obj");
    assert_int_equal(test_sandbox_count(), 3);
}

static void info_and_techniques_print_text(void **state)
{
    (void)state;
    const char *text = gnomon("info yard.obj").output;
    assert_true(strstr(text, " 12\n") && strstr(text, "-6,-6,0 to 6,6,1") &&
                strstr(text, "z (guessed)"));
    assert_non_null(strstr(gnomon("info yard.obj --up=y").output, " y\n"));
    assert_non_null(strstr(gnomon("info --threads 3").output, " 3\n"));
    assert_non_null(strstr(gnomon("techniques").output, "samples=N"));
}

#if GN_HAVE_JANSSON
static json_t *run_for_json(const char *line)
{
    outcome result = gnomon(line);
    assert_int_equal(result.status, 0);
    json_t *root = json_loads(result.output, 0, NULL);
    assert_true(json_is_object(root));
    return root;
}

static void json_is_valid_whatever_the_names(void **state)
{
    (void)state;
    const char *name, *spec, *file, *key;
    int triangles;
    test_write_text("b\xe4\"d\xed\xa0\x80\xf4\x90\x80\x80.json",
                    "{\"gnomon\": 1, \"inputs\": [\"yard.obj\"], \"cameras\": "
                    "{\"a\\\"\\\\\\n\xc3\xa9\": \"eye=1,2,3:target=0,0,0\"}}");
    json_t *root = run_for_json("info b\xe4\"d\xed\xa0\x80\xf4\x90\x80\x80.json --json");
    assert_int_equal(json_unpack(root, "{s:i, s:[s], s:[{s:s, s:s}]}", "triangles", &triangles,
                                 "files", &file, "cameras", "name", &name, "spec", &spec),
                     0);
    assert_int_equal(triangles, 12);
    assert_string_equal(name, "a\"\\\n\xc3\xa9");
    assert_memory_equal(file, "b\xef\xbf\xbd\"d", 6);
    assert_memory_equal(spec, "eye=1,2,3:", 10);
    json_decref(root);

    test_write_text("empty.obj", "# nothing\n");
    root = run_for_json("info empty.obj --json");
    assert_true(json_is_null(json_object_get(root, "bounds")));
    json_decref(root);

    root = run_for_json("techniques --json");
    assert_int_equal(json_unpack(root, "{s:[{s:s, s:[{s:s}]}]}", "techniques", "name", &name,
                                 "keys", "key", &key),
                     0);
    assert_string_equal(name, "ray");
    assert_string_equal(key, "samples");
    json_decref(root);

    root = run_for_json("info --json");
    assert_string_equal(json_string_value(json_object_get(root, "version")), GN_VERSION);
    json_decref(root);
}

static void a_scene_file_gives_cameras_and_bad_specs_in_it_are_bad_input(void **state)
{
    (void)state;
    test_write_text("s.json", "{\"gnomon\": 1, \"inputs\": [\"yard.obj\"], \"cameras\": "
                              "{\"side\": \"eye=9,0,3:target=0,0,0\", "
                              "\"plan\": \"eye=0,0,9:target=0,0,0\"}}");
    assert_run("render s.json --size 8x8 -o a.npy", 0, "--camera eye=9,0,3:");
    assert_run("render s.json --size 8x8 -o a.npy --camera plan", 0, "--camera eye=0,0,9:");
    assert_run("render s.json -o a.npy --camera plna", 2, "did you mean 'plan'?");
    test_write_text("s.json", "{\"gnomon\": 1, \"inputs\": [], \"lights\": [\"sun:towrd=1,1,1\"]}");
    assert_run("info s.json", 1, "toward");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(help_has_examples_and_keys),
        yard_test(bad_usage_exits_with_2_and_writes_nothing),
        yard_test(bad_input_exits_with_1),
        yard_test(info_and_techniques_print_text),
#if GN_HAVE_JANSSON
        yard_test(json_is_valid_whatever_the_names),
        yard_test(a_scene_file_gives_cameras_and_bad_specs_in_it_are_bad_input),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
