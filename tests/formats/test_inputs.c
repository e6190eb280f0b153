/* Several inputs in one model: placements, and the scene file that holds them. */
#include "models.h"

#include <stdio.h>
#include <sys/stat.h>

/* It reaches 1 along x, 2 along y and 3 along z. */
#define WEDGE "v 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 2 3\n"

static gn_status try_two(const char *first, const char *second)
{
    return try_load_all((const char *[]){first, second}, 2, NULL);
}

static gn_vec3 placed(size_t instance, gn_vec3 point)
{
    return gn_transform_point(&loaded()->instances[instance].transform, point);
}

static void places_an_input(void **state)
{
    (void)state;
    test_write_text("a.obj", WEDGE);
    assert_bounds(load("a.obj:at=10,20,30:scale=2"), 10, 20, 30, 12, 24, 36);
    assert_bounds(load("a.obj:up=y:rotate=90"), 0, 0, -1, 3, 2, 0);
    assert_bounds(load("a.obj:up=z:rotate=90"), -2, 0, 0, 0, 1, 3);
    assert_true(placed(0, (gn_vec3){1, 0, 0}).x == 0);
    assert_bounds(load("a.obj:up=Z:rotate=30"), -1, 0, 0, sqrt(0.75), sqrt(3), 3);
}

static void keeps_the_first_inputs_coordinates(void **state)
{
    (void)state;
    test_write_text("a.obj", WEDGE);
    assert_ok(try_two("a.obj:up=z:units=cm", "a.obj:up=y:units=m:at=5,0,0"));
    assert_int_equal(loaded()->up, GN_UP_Z);
    assert_near(loaded()->metres_per_unit, 0.01, 0);
    assert_int_equal(loaded()->mesh_count, 1);
    assert_vector(placed(0, (gn_vec3){1, 2, 3}), 1, 2, 3);
    assert_vector(placed(1, (gn_vec3){1, 2, 3}), 105, -300, 200);

    assert_fails(try_two("a.obj", "a.obj:up=z:units=mm"), GN_OK, "y is assumed");
    assert_vector(placed(1, (gn_vec3){1000, 2000, 3000}), 1, 3, -2);

    assert_ok(try_load_all((const char *[]){"a.obj", "a.obj:up=y"}, 2,
                           &(gn_load_options){.up = GN_UP_Z}));
    assert_vector(placed(1, (gn_vec3){0, 1, 0}), 0, 0, 1);
}

static void guesses_the_first_inputs_up_axis_if_asked(void **state)
{
    (void)state;
    const gn_load_options guess = {.guesses_up = true};
    test_write_text("floor.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n");
    test_write_text("a.obj", WEDGE);
    assert_ok(try_load_all((const char *[]){"floor.obj", "a.obj:up=y"}, 2, &guess));
    assert_true(loaded()->up == GN_UP_Z && loaded()->is_up_guessed);
    assert_vector(placed(1, (gn_vec3){0, 1, 0}), 0, 0, 1);
    assert_ok(try_load_all((const char *[]){"floor.obj:up=y", "a.obj"}, 2, &guess));
    assert_true(loaded()->up == GN_UP_Y && !loaded()->is_up_guessed);
}

static void takes_any_path(void **state)
{
    (void)state;
    test_write_text("plan 12:30:at=h\xC3\xB4tel.Obj", WEDGE);
    assert_bounds(load("plan 12:30:at=h\xC3\xB4tel.Obj"), 0, 0, 0, 1, 2, 3);
    assert_bounds(load("plan 12:30:at=h\xC3\xB4tel.Obj:at=1,0,0"), 1, 0, 0, 2, 2, 3);
}

static void finds_files_as_windows_does(void **state)
{
    (void)state;
    assert_int_equal(mkdir("[old] *", 0700) | mkdir("[old] */Looks", 0700), 0);
    test_write_text("[old] */Looks/r\u00e9d[1].MTL", "newmtl a\nKd 0.25 0 0\n");
    test_write_text("[old] */near.mtl", "newmtl a\nKd 0.5 0 0\n");
    test_write_text("[old] */a.obj", "mtllib looks\\R\u00e9d[1].mtl\nusemtl a\n" WEDGE);
    assert_near(load("[old] */a.obj")->materials[0].color[0], 0.25, 0);
    test_write_text("[old] */b.obj", "mtllib C:\\work\\NEAR.MTL\nusemtl a\n" WEDGE);
    assert_near(load("[old] */b.obj")->materials[0].color[0], 0.5, 0);
}

static void refuses_what_is_no_file(void **state)
{
    (void)state;
    assert_fails(try_load("no:such.obj:at=1,2,3"), GN_ERROR_FILE,
                 "cannot read no:such.obj: No such");
    assert_int_equal(mkdir("folder.obj", 0700), 0);
    assert_fails(try_load("folder.obj"), GN_ERROR_FILE, "folder");
    assert_int_equal(mkfifo("pipe.obj", 0600), 0);
    assert_fails(try_load("pipe.obj"), GN_ERROR_FILE, "pipe or a device");
    assert_fails(try_load(test_write_text("void.ply", "")), GN_ERROR_FORMAT,
                 "void.ply: the file is empty");
    assert_fails(try_load(""), GN_ERROR_ARGUMENT, "empty");
    test_write_text("a.obj", WEDGE);
    assert_fails(try_load("a.obj:rotaet=3"), GN_ERROR_ARGUMENT,
                 "a.obj: unknown placement key 'rotaet'; did you mean 'rotate'");
    assert_fails(try_load("a.obj:scale=0"), GN_ERROR_ARGUMENT, "'scale' must be");
    assert_null(loaded());
}

#if GN_HAVE_JANSSON
static gn_status try_scene(const char *text)
{
    return try_load(test_write_text("scene.json", text));
}

/* Users keep such files. This text must never change, and must always load. */
static const char version_1[] =
    "{\n"
    "  \"gnomon\": 1,\n"
    "  \"comment\": \"two towers\",\n"
    "  \"up\": \"z\",\n"
    "  \"units\": \"m\",\n"
    "  \"inputs\": [\"parts/tower.obj\",\n"
    "             \"parts/tower.obj:at=40,0,25:rotate=90:scale=2:up=y:units=km\"],\n"
    "  \"lights\": [\"sun:toward=0.3,0.2,1:angle=0.53\", \"point:at=1,2,3:radius=0.5\"],\n"
    "  \"cameras\": {\"street\": \"eye=0,-9,2:target=0,0,2:fov=60\",\n"
    "              \"plan\": \"eye=0,0,50:target=0,0,0:ortho=30\"}\n"
    "}\n";

static void write_site(void)
{
    mkdir("site", 0700);
    mkdir("site/parts", 0700);
    test_write_text("site/parts/tower.obj", WEDGE);
    test_write_text("site/site.JSON", version_1);
}

static void reads_version_1(void **state)
{
    (void)state;
    write_site();
    const gn_model *model = load("site/site.JSON");
    assert_int_equal(model->up, GN_UP_Z);
    assert_near(model->metres_per_unit, 1, 0);
    assert_int_equal(model->mesh_count, 1);
    assert_bounds(model, 0, 0, 0, 6040, 2000, 4025);
    assert_int_equal(model->light_count, 2);
    assert_near(model->lights[0].angle, 0.53, 0);
    assert_vector(model->lights[1].position, 1, 2, 3);
    assert_int_equal(model->camera_count, 2);
    assert_string_equal(model->cameras[0].name, "street");
    assert_near(model->cameras[1].camera.ortho, 30, 0);
}

static void nests_scenes_with_their_lights_and_cameras(void **state)
{
    (void)state;
    write_site();
    assert_ok(
        try_scene("\xEF\xBB\xBF{\"gnomon\": 1, \"up\": \"y\", \"units\": \"cm\", \"inputs\": "
                  "[\"site\\\\site.JSON\", \"site/site.JSON:at=7,0,0\", \"site/parts/tower.obj\"],"
                  "\"cameras\": {\"own\": \"eye=1,1,1:target=0,0,0\"}}"));
    const gn_model *model = loaded();
    assert_int_equal(model->mesh_count, 1);
    assert_int_equal(model->instance_count, 5);
    assert_int_equal(model->light_count, 4);
    assert_vector(model->lights[0].toward, 0.3, 1, -0.2);
    assert_vector(model->lights[3].position, 107, 300, -200);
    assert_near(model->lights[3].radius, 50, 1e-9);
    assert_near(model->lights[3].intensity, 1e4, 1e-6);
    assert_int_equal(model->camera_count, 3);
    assert_string_equal(model->cameras[0].name, "own");
    assert_vector(model->cameras[1].camera.eye, 0, 200, 900);
    assert_near(model->cameras[2].camera.ortho, 3000, 1e-9);
    assert_survives_allocation_failures("scene.json");

    assert_ok(try_scene("{\"gnomon\": 1, \"inputs\": [\"site/site.JSON\"], \"lights\": []}"));
    assert_int_equal(loaded()->light_count, 0);
    assert_int_equal(loaded()->up, GN_UP_Z);
    assert_ok(try_scene("{\"gnomon\": 1}"));
    assert_int_equal(triangle_count(loaded()), 0);
}

static void names_the_fault_in_a_scene(void **state)
{
    (void)state;
    assert_fails(try_scene("{\"gnomon\": 1, \"ligths\": []}"), GN_ERROR_ARGUMENT,
                 "scene.json: unknown key 'ligths'; did you mean 'lights'?");
    assert_fails(try_scene("{\"gnomon\": 1, \"Up\": \"z\"}"), GN_ERROR_FORMAT, "did you mean 'up'");
    assert_fails(try_scene("{\"fog\": 1, \"gnomon\": 2}"), GN_ERROR_UNSUPPORTED,
                 "version 2, and needs a newer");
    assert_fails(try_scene("{\"type\": \"Other\"}"), GN_ERROR_UNSUPPORTED, "not a Gnomon scene");
    assert_fails(try_scene("{\"gnomon\": 1,\n\"up\": z}"), GN_ERROR_FORMAT, "line 2");
    assert_fails(try_scene("{\"gnomon\": 1, \"gnomon\": 1}"), GN_ERROR_FORMAT, "duplicate");
    assert_fails(try_scene("{\"gnomon\": 1, \"inputs\": \"a.obj\"}"), GN_ERROR_FORMAT,
                 "must be an array");
    assert_fails(try_scene("{\"gnomon\": 1, \"inputs\": [3]}"), GN_ERROR_FORMAT,
                 "inputs[0] must be a string");
    assert_fails(try_scene("{\"gnomon\": 1, \"inputs\": [\"b.obj\"]}"), GN_ERROR_FILE,
                 "scene.json: cannot read b.obj");
    assert_fails(try_scene("{\"gnomon\": 1, \"lights\": [\"sun:toward=0,0,0\"]}"),
                 GN_ERROR_ARGUMENT, "scene.json: lights[0]: sun: 'toward' is zero");
    test_write_text("other.json", "{\"gnomon\": 1, \"inputs\": [\"./scene.json\"]}");
    assert_fails(try_scene("{\"gnomon\": 1, \"inputs\": [\"other.json\"]}"), GN_ERROR_FORMAT,
                 "includes itself");
}

static void limits_nesting(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        char name[32], text[96];
        snprintf(name, sizeof name, "%d.json", i);
        snprintf(text, sizeof text, "{\"gnomon\": 1, \"inputs\": [\"%d.json\"]}", i + 1);
        test_write_text(name, text);
    }
    assert_fails(try_load("0.json"), GN_ERROR_LIMIT, "nested more than 16 deep");
}

/* A scene file that names one input `count` times. */
static void write_repeats(const char *path, const char *input, int count)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("{\"gnomon\": 1, \"inputs\": [", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s\"%s\"", i ? "," : "", input);
    fputs("]}", file);
    assert_int_equal(fclose(file), 0);
}

static void reads_each_of_many_files_once(void **state)
{
    (void)state;
    enum {
        FILES = 70
    };
    char names[2 * FILES][16];
    const char *inputs[2 * FILES];
    for (size_t i = 0; i < GN_COUNT(inputs); i++) {
        snprintf(names[i], sizeof names[i], "%s%zu.obj", i < FILES ? "" : "./", i % FILES);
        inputs[i] = i < FILES ? test_write_text(names[i], WEDGE) : names[i];
    }
    assert_ok(try_load_all(inputs, GN_COUNT(inputs), NULL));
    assert_int_equal(loaded()->mesh_count, FILES);
    for (size_t i = 0; i < GN_COUNT(inputs); i++)
        assert_int_equal(loaded()->instances[i].mesh, i % FILES);
}

static void limits_what_small_files_expand_to(void **state)
{
    (void)state;
    test_write_text("a.obj", WEDGE);
    write_repeats("tens.json", "a.obj", 100);
    write_repeats("thousands.json", "tens.json", 100);
    assert_int_equal(load("thousands.json")->instance_count, 10000);
    write_repeats("millions.json", "thousands.json", 10000);
    assert_fails(try_load("millions.json"), GN_ERROR_LIMIT, "2 GiB plus 1024 times");

    test_write_text(
        "copies.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"accessors\": ["
        "{\"componentType\": 5126, \"type\": \"VEC3\", \"count\": 3},"
        "{\"componentType\": 5126, \"type\": \"VEC3\", \"count\": 16000000}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}},"
        "{\"attributes\": {\"POSITION\": 0}}]}], \"nodes\": [{\"mesh\": 0, \"extensions\":"
        "{\"EXT_mesh_gpu_instancing\": {\"attributes\": {\"SCALE\": 1}}}}]}");
    assert_fails(try_load("copies.gltf"), GN_ERROR_LIMIT, "2 GiB plus 1024 times");
}

static void reads_no_pipe_that_a_file_names(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("endless", 0600), 0);
#if GN_HAVE_GDAL
    test_write_text(
        "piped.vrt",
        "<VRTDataset rasterXSize='2' rasterYSize='2'><VRTRasterBand dataType='Float32'>"
        "<SimpleSource><SourceFilename relativeToVRT='1'>endless</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>");
    assert_fails(try_load("piped.vrt"), GN_ERROR_FILE, "pipe or a device");
#endif
    write_repeats("piped.json", "endless", 1);
    assert_fails(try_load("piped.json"), GN_ERROR_FILE, "pipe or a device");
    test_write_text(
        "piped.nhdr",
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1 1 1\nencoding: raw\ndata file: endless\n");
    assert_fails(try_load("piped.nhdr"), GN_ERROR_FILE, "pipe or a device");
    assert_fails(try_load(test_write_text("piped.obj", "mtllib endless\n" WEDGE)), GN_OK,
                 "pipe or a device");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_an_input),
        cmocka_unit_test(keeps_the_first_inputs_coordinates),
        cmocka_unit_test(guesses_the_first_inputs_up_axis_if_asked),
        cmocka_unit_test(takes_any_path),
        cmocka_unit_test(finds_files_as_windows_does),
        cmocka_unit_test(refuses_what_is_no_file),
#if GN_HAVE_JANSSON
        cmocka_unit_test(reads_version_1),
        cmocka_unit_test(nests_scenes_with_their_lights_and_cameras),
        cmocka_unit_test(names_the_fault_in_a_scene),
        cmocka_unit_test(limits_nesting),
        cmocka_unit_test(reads_each_of_many_files_once),
        cmocka_unit_test(limits_what_small_files_expand_to),
        cmocka_unit_test(reads_no_pipe_that_a_file_names),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
