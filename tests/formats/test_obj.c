/* OBJ and MTL, as exporters and people write them. */
#include "models.h"

#include "base/text.h"

#include <sys/stat.h>

#define TRIANGLE "v 0 0 0\nv 2 0 0\nv 0 1 0\n"
#define MAPPED_TRIANGLE                                                                            \
    TRIANGLE "vt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\nusemtl leaf\nf 1/1/1 2/2/1 3/3/1\n"

static gn_status try_obj(const char *text)
{
    return try_load(test_write_text("a.obj", text));
}

static const gn_model *load_obj(const char *text)
{
    return load(test_write_text("a.obj", text));
}

static void reads_every_spelling_alike(void **state)
{
    (void)state;
    const char *const texts[] = {
        TRIANGLE "f 1 2 3",
        TRIANGLE "f -3 -2 -1\n",
        "f 1 2 3\n" TRIANGLE,
        "\xEF\xBB\xBFv 0 0 0\r\nv 2 0 0\r\n\r\nv 0 1 0\r\nf 1 2 3\r\n",
        "v 0 0 0\rv 2 0 0\rv 0 1 0\rf 1 2 3\r",
        "# C:\\models\\\nv 0 0 \\\n 0\nv 2 0 0\nv 0 1 0\nf 1 2\\\r\n3\n",
        "\n o a\n\tv\t0. -0 +0 1 # remark\nv 2E0 .0 0\nv 0 10e-1 0\ns off\nl 1 2\nf 1 2 3 #\n",
        TRIANGLE "vn -1.#IND00 nan 0\nvt 0\nf 1//1 2/1/1 3/1/\nf 1 2\n",
        TRIANGLE "f 1/1/1 2/2/2 3/3/3\n",
    };
    for (size_t i = 0; i < GN_COUNT(texts); i++) {
        const gn_model *model = load_obj(texts[i]);
        assert_int_equal(triangle_count(model), 1);
        assert_bounds(model, 0, 0, 0, 2, 1, 0);
        assert_vector(area_vector(model), 0, 0, 1);
    }
    const uint_least16_t wide[] = u"\uFEFF" TRIANGLE "f 1 2 3\n";
    assert_bounds(load(test_write_bytes("b.OBJ", wide, sizeof wide - 2)), 0, 0, 0, 2, 1, 0);
}

static void keeps_millimetres_on_a_map(void **state)
{
    (void)state;
    const gn_model *model = load_obj("v 0 0 0\nv 5400000.123 612345.678 10.001\n"
                                     "v 5400020.456 612345.678 10.001\n"
                                     "v 5400000.123 612355.999 10.001\nf 2 3 4\n");
    assert_bounds(model, 5400000.123, 612345.678, 10.001, 5400020.456, 612355.999, 10.001);
    assert_near(model->precision, 0.0005, 1e-12);
}

/* Stars are concave, and their area is known. Overlapping triangles would add to it. */
static void covers_concave_faces_exactly(void **state)
{
    (void)state;
    test_random random = {3};
    for (int round = 0; round < 200; round++) {
        int count = 4 + round % 60;
        gn_vec3 normal = test_direction(&random), u, v;
        gn_vec3_basis(normal, &u, &v);
        double radii[64], step = 2 * GN_PI / count, area = 0;
        char text[8192] = "", face[512] = "f";
        for (int i = 0; i < count; i++)
            radii[i] = test_uniform(&random, 0.1, 1);
        for (int i = 0; i < count; i++) {
            gn_vec3 p = gn_vec3_step(gn_vec3_scale(u, radii[i] * cos(i * step)), v,
                                     radii[i] * sin(i * step));
            gn_text_append(text, sizeof text, "v %.17g %.17g %.17g\n", p.x, p.y, p.z);
            gn_text_append(face, sizeof face, " %d", i + 1);
            area += radii[i] * radii[(i + 1) % count] * sin(step) / 2;
        }
        gn_text_append(text, sizeof text, "%s\n", face);
        const gn_model *model = load_obj(text);
        assert_int_equal(triangle_count(model), count - 2);
        assert_near(surface_area(model), area, 1e-5);
        assert_near(gn_vec3_dot(area_vector(model), normal), area, 1e-5);
    }
}

/* Floor plans: columns of random heights above and below a corridor. Many corners lie in line. */
static void covers_stepped_faces_exactly(void **state)
{
    (void)state;
    test_random random = {4};
    for (int round = 0; round < 500; round++) {
        int columns = 2 + round % 12, count = 4 * columns, area = 0;
        double angle = round % 5 ? test_uniform(&random, 0, 1) : 0, c = cos(angle), s = sin(angle);
        char text[4096] = "";
        for (int i = 0; i < 2 * columns; i++) {
            int height = (int)test_uniform(&random, 1, 4), side = i < columns ? -1 : 1;
            int x = i < columns ? i : 2 * columns - i;
            for (int end = 0; end < 2; end++, x -= side)
                gn_text_append(text, sizeof text, "v %.17g %.17g 0\n", c * x - s * side * height,
                               s * x + c * side * height);
            area += height;
        }
        gn_text_append(text, sizeof text, "f");
        for (int i = 0; i < count; i++)
            gn_text_append(text, sizeof text, " %d", (i + round) % count + 1);
        assert_near(surface_area(load_obj(text)), area, 1e-4);
    }
    /* Unit squares, turned and rounded so that only exact arithmetic orders their corners. */
    const char *turned =
        "v 0.391684 -0.920100 0\nv 0.000000 0.000000 0\nv 0.920100 0.391684 0\n"
        "v 1.311784 -0.528415 0\nv 2.231884 -0.136731 0\nv 1.840199 0.783369 0\n"
        "v 2.760299 1.175053 0\nv 2.368614 2.095153 0\nv 1.448515 1.703469 0\n"
        "v 0.528415 1.311784 0\nv -0.391684 0.920100 0\nv -1.311784 0.528415 0\n"
        "v -0.920100 -0.391684 0\nv -0.528415 -1.311784 0\nv -0.136731 -2.231884 0\n"
        "v 0.783369 -1.840199 0\nf 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n";
    assert_near(surface_area(load_obj(turned)), 7, 1e-4);
}

static void leaves_a_window_open(void **state)
{
    (void)state;
    const gn_model *wall =
        load_obj("v 0 0 0\nv 2 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\n"
                 "v 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\nf 1 2 3 4 5 1 6 7 8 9 6\n");
    assert_near(surface_area(wall), 12, 1e-9);
}

static void takes_nothing_as_ordinary(void **state)
{
    (void)state;
    assert_int_equal(triangle_count(load_obj("# nothing yet\no empty\n")), 0);
    assert_int_equal(triangle_count(load_obj(TRIANGLE "f 1 1 1\nf 1 2 2 1\n")), 3);
}

static void names_the_line_and_the_cause(void **state)
{
    (void)state;
    assert_fails(try_obj(TRIANGLE "f 1 2 4\n"), GN_ERROR_FORMAT,
                 "a.obj: line 4: vertex index 4 is out of range");
    assert_fails(try_obj(TRIANGLE "f 1 2 4294967297\n"), GN_ERROR_FORMAT, "out of range");
    assert_fails(try_obj(TRIANGLE "f 0 1 2\n"), GN_ERROR_FORMAT, "index 0 is out of range");
    assert_fails(try_obj(TRIANGLE "f -4 1 2\n"), GN_ERROR_FORMAT, "index -4 is out of range");
    assert_fails(try_obj(TRIANGLE "vn 0 0 1\nf 1//2 2//1 3//1\n"), GN_ERROR_FORMAT,
                 "normal index 2");
    assert_fails(try_obj("v 0 0 0\nv 1 nan 0\n"), GN_ERROR_FORMAT, "line 2: vertex 2 is NaN");
    assert_fails(try_obj("v 0,5 1,5 0\n"), GN_ERROR_FORMAT, "no commas");
    assert_fails(try_obj(TRIANGLE "f 1 2"), GN_ERROR_FORMAT, "the file ends");
    assert_fails(try_obj("v 1 2\n"), GN_ERROR_FORMAT, "line 1: expected a number");
    assert_fails(try_obj("<html>\n"), GN_ERROR_FORMAT, "not '<html>'");
    assert_fails(try_obj(TRIANGLE "l 1 2 3\n"), GN_ERROR_UNSUPPORTED, "3 points but no faces");
    assert_fails(try_obj(TRIANGLE "surf 0 1 0 1 1 2 3\n"), GN_ERROR_UNSUPPORTED, "free-form");
    assert_fails(try_obj(TRIANGLE "V 1 1 1\nf 1 2 3\n"), GN_OK, "line 4: passing over 'V'");
}

static void takes_vertices_alone_as_a_cloud(void **state)
{
    (void)state;
    assert_fails(try_obj(TRIANGLE), GN_OK, "3 vertices are taken as a point cloud");
    assert_bounds(loaded(), 0, 0, 0, 2, 1, 0);
    assert_non_null(loaded()->meshes->kind);
    assert_survives_allocation_failures("a.obj");
    assert_fails(try_obj(TRIANGLE "v 1 1 0.2"), GN_ERROR_UNSUPPORTED, "no faces"); /* cut short */
    assert_bounds(load("a.obj:radius=1"), -1, -1, -1, 3, 2, 1.2);
}

static void groups_faces_by_material(void **state)
{
    (void)state;
    test_write_text("my colours.mtl", "newmtl dark red\r\nKd 0.5 0 0\r\nnewmtl grey\r\nkd 0.25\r\n"
                                      "newmtl unused\r\nmap_d absent.png\r\n");
    const gn_model *model = load_obj("mtllib my colours.mtl\n" TRIANGLE "usemtl grey\nf 1 2 3\n"
                                     "usemtl dark red \nf 1 2 3\nusemtl grey\nf 3 2 1\n");
    assert_int_equal(model->mesh_count, 2);
    assert_int_equal(model->meshes[0].triangle_count, 2);
    assert_int_equal(model->meshes[0].vertex_count, 3);
    assert_vector(gn_vec3_from_floats(model->materials[model->meshes[0].material].color), 0.25,
                  0.25, 0.25);
    assert_vector(gn_vec3_from_floats(model->materials[model->meshes[1].material].color), 0.5, 0,
                  0);
}

static void reads_vertex_colours(void **state)
{
    (void)state;
    const gn_model *model = load_obj("v 0 0 0\nv 1 0 0 1 0.5 0\nv 0 1 0\nf 1 2 3\n");
    assert_vector(gn_vec3_from_floats(model->meshes->colors + 3), 1, 0.214041, 0);
    assert_vector(gn_vec3_from_floats(model->meshes->colors + 6), 1, 1, 1);
}

static void fails_only_where_a_shadow_would_change(void **state)
{
    (void)state;
    assert_fails(try_obj("mtllib absent.mtl\n" MAPPED_TRIANGLE), GN_OK, "absent.mtl");
    test_write_text("a.mtl", "newmtl leaf\nmap_Kd absent.png\n");
    assert_fails(try_obj("mtllib a.mtl\n" MAPPED_TRIANGLE), GN_OK,
                 "without the texture absent.png");
    test_write_text("a.mtl", "newmtl leaf\nmap_d absent.png\n");
    assert_fails(try_load("a.obj"), GN_ERROR_FILE, "absent.png, whose holes shape the shadows");
}

#if GN_HAVE_PNG
static void merges_colour_and_opacity(void **state)
{
    (void)state;
    assert_int_equal(mkdir("maps", 0700), 0);
    write_png("maps/leaf colour.png", (const uint8_t[]){10, 20, 30, 255}, 1);
    write_png("mask.png", (const uint8_t[]){0, 0, 0, 255, 200, 200, 200, 255}, 2);
    test_write_text("a.mtl", "newmtl leaf\nmap_Kd -bm 1 maps\\leaf colour.png\n"
                             "map_d -s 2 3 1 -o 0.5 -clamp on C:\\Users\\me\\mask.png\n");
    const gn_model *model = load_obj("mtllib a.mtl\n" MAPPED_TRIANGLE);
    const gn_material *material = model->materials;
    assert_near(material->alpha_cutoff, 0.5, 0);
    assert_int_equal(material->wrap_u, GN_WRAP_CLAMP);
    assert_memory_equal(model->textures[material->texture].rgba,
                        ((const uint8_t[]){10, 20, 30, 0, 10, 20, 30, 200}), 8);
    assert_memory_equal(model->meshes->uvs, ((const float[]){0.5f, 1, 2.5f, 1, 0.5f, -2}), 24);

    assert_ok(
        try_load_all((const char *[]){"a.obj"}, 1, &(gn_load_options){.geometry_only = true}));
    assert_null(loaded()->meshes->normals);
    assert_int_equal(loaded()->textures[loaded()->materials->texture].rgba[7], 200);
    assert_survives_allocation_failures("a.obj");

    test_write_text("a.mtl", "newmtl leaf\nmap_Kd mask.png\nmap_d mask.png\n");
    model = load("a.obj");
    assert_int_equal(model->textures[model->materials->texture].rgba[3], 255);
}
#endif

static void survives_damage(void **state)
{
    (void)state;
    load_obj(MAPPED_TRIANGLE "v 0.2 0.2 0 1 0 0\nf 1 2 4 -2 \\\n1\n");
    assert_survives_damage("a.obj");
    assert_survives_allocation_failures("a.obj");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_spelling_alike),
        cmocka_unit_test(keeps_millimetres_on_a_map),
        cmocka_unit_test(covers_concave_faces_exactly),
        cmocka_unit_test(covers_stepped_faces_exactly),
        cmocka_unit_test(leaves_a_window_open),
        cmocka_unit_test(takes_nothing_as_ordinary),
        cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(takes_vertices_alone_as_a_cloud),
        cmocka_unit_test(groups_faces_by_material),
        cmocka_unit_test(reads_vertex_colours),
        cmocka_unit_test(fails_only_where_a_shadow_would_change),
#if GN_HAVE_PNG
        cmocka_unit_test(merges_colour_and_opacity),
#endif
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
