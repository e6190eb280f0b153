/* PLY in its three encodings. */
#include "models.h"

#include <stdio.h>

#define ASCII "ply\nformat ascii 1.0\n"
#define VERTICES(count)                                                                            \
    "element vertex " #count "\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define TRIANGLE ASCII VERTICES(3) FACES(1) "end_header\n0 0 0\n2 0 0\n"

static gn_status try_ply(const char *text)
{
    return try_load(test_write_text("a.ply", text));
}

static void put(FILE *file, const void *value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        fputc(((const char *)value)[big_endian ? size - 1 - i : i], file);
}

/* A concave quadrilateral of area 4, on a map, among properties that mean nothing to us. */
static const char *write_binary(bool big_endian)
{
    const double corners[4][2] = {{0, 0}, {4, 0}, {1, 1}, {0, 4}};
    FILE *file = fopen("b.PLY", "wb");
    fprintf(file,
            "ply\r\nformat binary_%s_endian 1.0\r\nelement vertex 4\r\nproperty double x\r\n"
            "property float32 y\r\nproperty list uchar short junk\r\nproperty int16 z\r\n"
            "element face 1\r\nproperty list ushort uint vertex_index\r\nproperty char flag\r\n"
            "end_header\r\n",
            big_endian ? "big" : "little");
    for (size_t i = 0; i < 4; i++) {
        put(file, &(double){5400000.123 + corners[i][0]}, 8, big_endian);
        put(file, &(float){(float)corners[i][1]}, 4, big_endian);
        fputs("\1ab", file);
        put(file, &(int16_t){-300}, 2, big_endian);
    }
    put(file, &(uint16_t){4}, 2, big_endian);
    for (uint32_t i = 1; i <= 4; i++)
        put(file, &(uint32_t){i % 4}, 4, big_endian);
    fputc(0, file);
    assert_int_equal(fclose(file), 0);
    return "b.PLY";
}

static void reads_both_byte_orders(void **state)
{
    (void)state;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        const gn_model *model = load(write_binary(big_endian));
        assert_bounds(model, 5400000.123, 0, -300, 5400004.123, 4, -300);
        assert_near(surface_area(model), 4, 1e-5);
        assert_near(model->precision, 0, 0);
    }
}

static void reads_text_with_normals_and_colours(void **state)
{
    (void)state;
    assert_ok(try_ply("\xEF\xBB\xBF" ASCII "comment made by hand\n" VERTICES(
        3) "property float nx\nproperty float ny\nproperty float nz\n"
           "property uchar red\nproperty uchar green\nproperty uchar blue\n" FACES(
               1) "end_header\n5400000.123 0 0 0 0 1 255 128 0 \r\n\r\n"
                  "5400002.123 0 0 0 0 1 0 0 0\n5400000.123 1 0 nan 0 1 0 0 0\n3 0 1 2"));
    const gn_model_mesh *mesh = loaded()->meshes;
    assert_bounds(loaded(), 5400000.123, 0, 0, 5400002.123, 1, 0);
    assert_near(loaded()->precision, 0.0005, 1e-12);
    assert_vector(gn_vec3_from_floats(mesh->colors), 1, 0.21586, 0);
    assert_vector(gn_vec3_from_floats(mesh->normals + 6), 0, 0, 1);
}

static void reads_strips_and_faces_that_come_first(void **state)
{
    (void)state;
    assert_ok(try_ply(ASCII "element tristrips 1\nproperty list int int vertex_indices\n" VERTICES(
        4) "end_header\n8 0 1 2 3 -1 0 1 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n"));
    assert_int_equal(triangle_count(loaded()), 3);
    assert_vector(area_vector(loaded()), 0, 0, 1.5);
}

static void takes_nothing_as_ordinary(void **state)
{
    (void)state;
    assert_ok(try_ply(ASCII VERTICES(0) FACES(0) "end_header\n"));
    assert_int_equal(triangle_count(loaded()), 0);
}

static void names_the_place_and_the_cause(void **state)
{
    (void)state;
    assert_fails(try_ply(TRIANGLE "0 1 0\n3 0 1 3\n"), GN_ERROR_FORMAT,
                 "a.ply: line 13: face 0 has the vertex index 3, which is out of range");
    assert_fails(try_ply(TRIANGLE "0 1 0\n3 0 1 -1\n"), GN_ERROR_FORMAT, "out of range");
    assert_fails(try_ply(TRIANGLE "0 nan 0\n3 0 1 2\n"), GN_ERROR_FORMAT, "vertex 2 is NaN");
    assert_fails(try_ply(TRIANGLE "0 1,5 0\n3 0 1 2\n"), GN_ERROR_FORMAT, "decimal point");
    assert_fails(try_ply(TRIANGLE "0 1\n3 0 1 2\n"), GN_ERROR_FORMAT, "as many values");
    assert_fails(try_ply(TRIANGLE "0 1 0\n3 0 1"), GN_ERROR_FORMAT, "truncated: it ends in face 0");
    assert_fails(try_ply(ASCII VERTICES(4000000000) "end_header\n0 0 0\n"), GN_ERROR_FORMAT,
                 "promises 4000000000");
    assert_fails(try_ply(ASCII VERTICES(1)), GN_ERROR_FORMAT, "no 'end_header'");
    assert_fails(try_ply(ASCII "element vertex 1\nproperty real x\n"), GN_ERROR_FORMAT, "line 4");
    assert_fails(try_ply(ASCII "element vertex 1\nend_header\n"), GN_ERROR_FORMAT, "x, y and z");
    assert_fails(try_ply("solid\n"), GN_ERROR_FORMAT, "not a PLY file");
    assert_fails(try_ply(ASCII VERTICES(1) "end_header\n0 0 0\n"), GN_ERROR_FORMAT, ":radius=");
}

static void survives_damage(void **state)
{
    (void)state;
    assert_survives_damage(write_binary(true));
    assert_survives_allocation_failures("b.PLY");
    assert_survives_damage(test_write_text("a.ply", TRIANGLE "0 1 0\n4 0 1 2 2\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_both_byte_orders),
        cmocka_unit_test(reads_text_with_normals_and_colours),
        cmocka_unit_test(reads_strips_and_faces_that_come_first),
        cmocka_unit_test(takes_nothing_as_ordinary),
        cmocka_unit_test(names_the_place_and_the_cause),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
