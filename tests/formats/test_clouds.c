/* Point clouds in PLY, text, LAS and LAZ. */
#include "formats/models.h"
#include "model/cloud.h"

#if GN_HAVE_LASZIP
#include "formats/reader/library.h"

#include <laszip/laszip_api.h>
#include <unistd.h>
#endif

static const gn_cloud_body *cloud(void)
{
    return loaded()->meshes->body;
}

static const gn_model_mesh *load_xyz(const char *text)
{
    return load(test_write_text("a.xyz", text))->meshes;
}

#define PLY                                                                                        \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float " \
    "z\n"

static void ply_without_faces_is_a_cloud(void **state)
{
    (void)state;
    const char *path = test_write_text(
        "a.ply", PLY "property float nx\nproperty float ny\nproperty float nz\nelement face 0\n"
                     "end_header\n0 0 0 0 0 1\nnan nan nan 0 0 0\n1 2 3 0 1 0\n");
    assert_ok(try_load_all(&path, 1, &(gn_load_options){.geometry_only = true}));
    assert_int_equal(cloud()->count, 2);
    assert_vector(gn_vec3_from_floats(loaded()->meshes->normals + 3), 0, 1, 0);
    assert_false(cloud()->are_spheres || cloud()->radii);
    load("a.ply:points=spheres");
    assert_true(cloud()->are_spheres && !cloud()->are_separate);

    test_write_text("a.ply", PLY "property float radius\nend_header\n0 0 0 1\n4 0 0 2\n0 1 0 0\n");
    assert_bounds(load("a.ply"), -1, -2, -2, 6, 2, 2);
    assert_true(cloud()->are_separate);
    assert_bounds(load("a.ply:radius=0.5"), -0.5, -0.5, -0.5, 4.5, 1.5, 0.5);
    assert_survives_damage("a.ply");
    assert_survives_allocation_failures("a.ply");
}

static void text_columns_are_recognised(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool has_normals, has_colors;
    } files[] = {
        {"0 0 0\n1 2 3\n"},
        {"\xEF\xBB\xBF"
         "0;0;0;7\r\n1,0;2;3;8\r\n"},
        {"0 0 0 1 0 0\n1 2 3 0 0.6 -0.8\n", true},
        {"0,0,0,9,9,9\n1,2,3,0,255,0\n", false, true},
        {"0 0 0 0.2 0.2 0.2\n1 2 3 0 1 0\n", false, true},
        {"2\n0 0 0 80 9 9 9\n1 2 3 90 0 255 0\n", false, true},
        {"0 0 0 9 9 9 255\n1 2 3 0 255 0 255\n", false, true},
        {"0 0 0 9 9 9 1 0 0\n1 2 3 0 255 0 0 0.6 -0.8\n", true, true},
        {"0 0 0 1 0 0 9 9 9\n1 2 3 0 0.6 -0.8 0 255 0\n", true, true},
        {"//X Y Z R G B Class Nx Ny Nz\n0 0 0 9 9 9 a 1 0 0\n1 2 3 0 255 0 b 0 0.6 -0.8\n", true,
         true},
    };
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        const gn_model_mesh *mesh = load_xyz(files[i].text);
        assert_bounds(loaded(), 0, 0, 0, 1, 2, 3);
        assert_int_equal(mesh->normals != NULL, files[i].has_normals);
        assert_int_equal(mesh->colors != NULL, files[i].has_colors);
        if (mesh->normals)
            assert_vector(gn_vec3_from_floats(mesh->normals + 3), 0, 0.6, -0.8);
        if (mesh->colors)
            assert_vector(gn_vec3_from_floats(mesh->colors + 3), 0, 1, 0);
    }
    assert_survives_damage("a.xyz");
    assert_survives_allocation_failures("a.xyz");
    load_xyz("x y z r\n5400000.125 0 0 2\n");
    assert_bounds(loaded(), 5399998.125, -2, -2, 5400002.125, 2, 2);
    assert_fails(try_load(test_write_text("a.xyz", "0 0 0\n1 a 3\n")), GN_ERROR_FORMAT, "a.xyz:2");
    assert_fails(try_load(test_write_text("a.xyz", "x y z\n")), GN_ERROR_FORMAT, "no points");
}

typedef struct las_plan {
    uint8_t version, format;
    uint32_t claimed; /* points; the file holds three, of which one is noise */
    uint16_t record_id, record_size;
    const void *record;
} las_plan;

static const char *write_las(las_plan plan)
{
    static const uint16_t sizes[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    static const uint8_t colors[] = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
    uint16_t header = plan.version < 4 ? 227 : 375, size = sizes[plan.format & 15] + 3;
    uint32_t start = header + 54u + plan.record_size;
    char bytes[1024] = "LASF";
    memcpy(bytes + 24, (uint8_t[]){1, plan.version}, 2);
    memcpy(bytes + 94, &header, 2);
    memcpy(bytes + 96, (uint32_t[]){start, 1}, 8);
    bytes[104] = (char)plan.format;
    memcpy(bytes + 105, &size, 2);
    memcpy(bytes + (plan.version < 4 ? 107 : 247), &plan.claimed, 4);
    memcpy(bytes + 131, (double[]){0.001, 0.001, 0.01, 500000, 6400000, 0}, 48);
    memcpy(bytes + header + 2, "LASF_Projection", 16);
    memcpy(bytes + header + 18, (uint16_t[]){plan.record_id, plan.record_size}, 4);
    if (plan.record)
        memcpy(bytes + header + 54, plan.record, plan.record_size);
    memcpy(bytes + start + size, (int32_t[]){1001, -2000, 300}, 12);
    if (colors[plan.format & 15])
        memcpy(bytes + start + size + colors[plan.format & 15], (uint16_t[]){0, 65535, 0}, 6);
    memcpy(bytes + start + 2 * size, (int32_t[]){0, 0, 99999}, 12);
    bytes[start + 2 * size + ((plan.format & 15) < 6 ? 15 : 16)] = 7;
    return test_write_bytes("a.las", bytes, start + 3u * size);
}

static void las_has_eleven_formats(void **state)
{
    (void)state;
    for (uint8_t format = 0; format <= 10; format++) {
        const gn_model *model = load(write_las((las_plan){format < 6 ? format / 2 : 4, format, 3}));
        assert_bounds(model, 500000, 6399998, 0, 500001.001, 6400000, 3);
        assert_int_equal(model->up, GN_UP_Z);
        const float *colors = model->meshes->colors;
        assert_int_equal(colors != NULL, 0x5ac >> format & 1);
        if (colors)
            assert_vector(gn_vec3_from_floats(colors + 3), 0, 1, 0);
    }
    assert_survives_allocation_failures("a.las");
    assert_fails(try_load(write_las((las_plan){2, 0, 4000000000})), GN_ERROR_FORMAT, "holds 3");
    assert_fails(try_load(write_las((las_plan){2, 128, 3})),
                 GN_HAVE_LASZIP ? GN_ERROR_FORMAT : GN_ERROR_UNSUPPORTED,
                 GN_HAVE_LASZIP ? "damaged" : "install LASzip");
}

static void las_states_its_units(void **state)
{
    (void)state;
    uint16_t keys[] = {1, 1, 0, 2, 1024, 0, 1, 1, 3076, 0, 1, 9002};
    las_plan plan = {2, 0, 3, 34735, sizeof keys, keys};
    assert_near(load(write_las(plan))->metres_per_unit, 0.3048, 0);
    keys[7] = 2;
    assert_fails(try_load(write_las(plan)), GN_HAVE_GDAL ? GN_ERROR_FORMAT : GN_ERROR_UNSUPPORTED,
                 "degrees");

    const char text[] = "COMPD_CS[\"a\",PROJCS[\"b\",GEOGCS[\"c\",UNIT[\"degree\",0.01745]],"
                        "UNIT[\"metre\",1]],VERT_CS[\"d\",UNIT[\"foot\",0.3048]]]";
    const gn_model *model = load(write_las((las_plan){4, 6, 3, 2112, sizeof text, text}));
    assert_near(model->metres_per_unit, 1, 0);
    assert_near(gn_model_bounds(model).max.z, 3 * 0.3048, 1e-6);
    assert_survives_damage("a.las");
}

#if GN_HAVE_LASZIP
#define WRITER_FUNCTIONS(X)                                                                        \
    X(laszip_create)                                                                               \
    X(laszip_get_header_pointer)                                                                   \
    X(laszip_open_writer)                                                                          \
    X(laszip_get_point_pointer)                                                                    \
    X(laszip_write_point) X(laszip_update_inventory) X(laszip_close_writer) X(laszip_destroy)
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define ENTRY(name) {#name, &zip.name},

static void laz_comes_from_laszip(void **state)
{
    (void)state;
    struct {
        WRITER_FUNCTIONS(DECLARE)
    } zip;
    const gn_symbol symbols[] = {WRITER_FUNCTIONS(ENTRY)};
    assert_ok(gn_library_load(&(gn_reader){models_context()}, GN_LASZIP_LIBRARY, "LASzip", symbols,
                              GN_COUNT(symbols)));
    laszip_POINTER writer;
    laszip_header_struct *header;
    laszip_point_struct *point;
    assert_false(zip.laszip_create(&writer));
    assert_false(zip.laszip_get_header_pointer(writer, &header));
    header->point_data_format = 2;
    header->point_data_record_length = 26;
    assert_false(zip.laszip_open_writer(writer, "a.laz", true));
    assert_false(zip.laszip_get_point_pointer(writer, &point));
    for (int i = 0; i <= 1000; i++) { /* in LASzip's default scale of 0.01 */
        point->X = i;
        point->Z = i * i % 101;
        point->rgb[0] = 255;
        assert_false(zip.laszip_write_point(writer) || zip.laszip_update_inventory(writer));
    }
    assert_false(zip.laszip_close_writer(writer) || zip.laszip_destroy(writer));
    assert_bounds(load("a.laz"), 0, 0, 0, 10, 0, 1);
    assert_vector(gn_vec3_from_floats(loaded()->meshes->colors), 1, 0, 0);
    assert_int_equal(truncate("a.laz", 600), 0);
    assert_fails(try_load("a.laz"), GN_ERROR_FORMAT, "of its 1001 points");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ply_without_faces_is_a_cloud),
        cmocka_unit_test(text_columns_are_recognised),
        cmocka_unit_test(las_has_eleven_formats),
        cmocka_unit_test(las_states_its_units),
#if GN_HAVE_LASZIP
        cmocka_unit_test(laz_comes_from_laszip),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
