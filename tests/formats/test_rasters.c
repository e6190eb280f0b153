/* Height fields from NPY arrays, PNG images and GDAL's formats. */
#include "formats/models.h"

#include <stdio.h>

#if GN_HAVE_PNG
#include <png.h>
#endif

/* NaN over a hole. */
static double height_at(const gn_model *model, double x, double y)
{
    gn_scene *scene;
    gn_hit hit;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_scene_trace(scene, &(gn_ray){{x, y, 1e5}, {0, 0, -1}}, 1, &hit));
    gn_scene_destroy(scene);
    return hit.position[2];
}

static const char *write_array(const char *order, const char *shape, const int16_t values[6])
{
    char file[128 + 12] = "\x93NUMPY\x01\x00\x76";
    snprintf(file + 10, 118, "{'descr': '<i2', 'fortran_order': %s, 'shape': (%s), }", order,
             shape);
    memcpy(file + 128, values, 12);
    return test_write_bytes("ground.npy", file, sizeof file);
}

static void an_array_lies_north_up(void **state)
{
    (void)state;
    const gn_model *model = load(write_array("False", "2, 3", (int16_t[]){1, 2, 3, 4, 5, -9999}));
    assert_int_equal(model->up, GN_UP_Z);
    assert_bounds(model, 0.5, 0.5, -9999, 2.5, 1.5, 5);
    model = load("ground.npy:cells=flat:cell=10:zscale=2:nodata=-9999");
    assert_bounds(model, 0, 0, 2, 30, 20, 10);
    assert_near(height_at(model, 25, 15), 6, 0);
    assert_near(height_at(model, 5, 5), 8, 0);
    assert_true(isnan(height_at(model, 25, 5)));
    assert_survives_allocation_failures("ground.npy");
    assert_survives_damage("ground.npy");

    write_array("True", "2, 3", (int16_t[]){1, 4, 2, 5, 3, 6});
    assert_near(height_at(load("ground.npy"), 1, 1), 3, 1e-5);
    assert_near(height_at(load("ground.npy:cells=flat"), 2.5, 1.5), 3, 0);
    assert_fails(try_load(write_array("False", "1, 6", (int16_t[6]){0})), GN_ERROR_UNSUPPORTED,
                 ":cells=flat");
    assert_fails(try_load(write_array("False", "30000, 30000", (int16_t[6]){0})), GN_ERROR_FORMAT,
                 "ground.npy");
}

#if GN_HAVE_PNG
/* Two pixels a side, with a gamma that must not be applied. */
static void write_image(int depth, int type, int interlace, const uint8_t *samples)
{
    FILE *file = fopen("map.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 2, depth, type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.45455);
    png_set_rows(
        png, info,
        (png_bytep[]){(png_bytep)samples, (png_bytep)samples + png_get_rowbytes(png, info)});
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void an_image_keeps_its_samples(void **state)
{
    (void)state;
    for (int interlace = 0; interlace < 2; interlace++) {
        write_image(16, PNG_COLOR_TYPE_GRAY, interlace, (uint8_t[]){0, 0, 1, 2, 128, 1, 255, 255});
        const gn_model *model = load("map.png:cells=flat:zscale=1");
        assert_near(height_at(model, 1.5, 1.5), 258, 0);
        assert_near(height_at(model, 0.5, 0.5), 32769, 0);
    }
    assert_bounds(load("map.png:cell=50"), 25, 25, 0, 75, 75, 10);
    assert_non_null(strstr(test_message(), ":zscale="));
    assert_survives_allocation_failures("map.png:zscale=1");
    assert_survives_damage("map.png");

    write_image(8, PNG_COLOR_TYPE_GRAY_ALPHA, 0, (uint8_t[]){7, 255, 9, 0, 100, 255, 200, 255});
    const gn_model *model = load("map.png:cells=flat:zscale=1");
    assert_near(height_at(model, 0.5, 0.5), 100, 0);
    assert_true(isnan(height_at(model, 1.5, 1.5)));
    write_image(8, PNG_COLOR_TYPE_RGB, 0, (uint8_t[12]){5, 5, 5});
    assert_near(height_at(load("map.png:cells=flat:zscale=1"), 0.5, 1.5), 5, 0);
    write_image(8, PNG_COLOR_TYPE_RGB, 0, (uint8_t[12]){5, 5, 5, 9, 0, 0});
    assert_fails(try_load("map.png"), GN_ERROR_FORMAT, "column 1 of row 0 has a colour");
}
#endif

#if GN_HAVE_GDAL
typedef struct __attribute__((packed)) tiff_tag {
    uint16_t name, type;
    uint32_t count, value;
} tiff_tag;

typedef struct __attribute__((packed)) geotiff {
    char signature[8];
    uint16_t tag_count;
    tiff_tag tags[11];
    uint32_t next_image;
    double matrix[4][4];
    uint16_t keys[4][4];
    char nodata[6];
    int16_t heights[2][3];
} geotiff;

/* 3 x 2 cells in an EPSG system, with heights in an EPSG unit. */
static geotiff make_geotiff(uint16_t system, uint16_t unit, gn_vec3 corner, gn_vec3 across,
                            gn_vec3 down)
{
    enum {
        TEXT = 2,
        SHORT = 3,
        LONG = 4,
        DOUBLE = 12
    };
    bool is_geographic = system == 4326;
    return (geotiff){
        "II*\0\10\0\0",
        11,
        {{256, LONG, 1, 3},
         {257, LONG, 1, 2},
         {258, SHORT, 1, 16},
         {262, SHORT, 1, 1},
         {273, LONG, 1, offsetof(geotiff, heights)},
         {278, LONG, 1, 2},
         {279, LONG, 1, 12},
         {339, SHORT, 1, 2},
         {34264, DOUBLE, 16, offsetof(geotiff, matrix)},
         {34735, SHORT, unit ? 16 : 12, offsetof(geotiff, keys)},
         {42113, TEXT, 6, offsetof(geotiff, nodata)}},
        0,
        {{across.x, down.x, 0, corner.x}, {across.y, down.y, 0, corner.y}, {0}, {0, 0, 0, 1}},
        {{1, 1, 0, unit ? 3 : 2},
         {1024, 0, 1, is_geographic ? 2 : 1},
         {is_geographic ? 2048 : 3072, 0, 1, system},
         {4099, 0, 1, unit}},
        "-9999",
        {{10, 20, 30}, {40, 50, -9999}}};
}

static const char *write_geotiff(geotiff file)
{
    return test_write_bytes("dem.tif", &file, sizeof file);
}

static void a_geotiff_stands_in_its_own_coordinates(void **state)
{
    (void)state;
    gn_vec3 corner = {499400.125, 4797200.25, 0}, east = {2, 0, 0}, south = {0, -3, 0};
    const gn_model *model = load(write_geotiff(make_geotiff(25830, 0, corner, east, south)));
    assert_bounds(model, 499401.125, 4797195.75, 10, 499405.125, 4797198.75, 50);
    assert_near(model->metres_per_unit, 1, 0);
    model = load("dem.tif:cells=flat");
    assert_near(height_at(model, corner.x + 5, corner.y - 1), 30, 0);
    assert_true(isnan(height_at(model, corner.x + 5, corner.y - 4)));
    assert_survives_allocation_failures("dem.tif");

    write_geotiff(make_geotiff(25830, 0, corner, (gn_vec3){0, 2, 0}, (gn_vec3){3, 0, 0}));
    assert_near(height_at(load("dem.tif:cells=flat"), corner.x + 4, corner.y + 3), 50, 1e-5);

    /* New York's state plane is in survey feet, and so are its heights unless they say otherwise.
     */
    gn_vec3 brooklyn = {984230, 194000, 0};
    model = load(write_geotiff(make_geotiff(2263, 0, brooklyn, east, south)));
    assert_near(model->metres_per_unit, 1200.0 / 3937, 1e-12);
    assert_near(gn_model_bounds(model).max.z, 50, 0);
    model = load(write_geotiff(make_geotiff(2263, 9001, brooklyn, east, south)));
    assert_near(gn_model_bounds(model).max.z, 50 * 3937 / 1200.0, 1e-4);
    model = load(write_geotiff(make_geotiff(25830, 9002, corner, east, south)));
    assert_near(gn_model_bounds(model).max.z, 15.24, 1e-5);

    /* At 60 degrees north, Web Mercator doubles the ground. */
    model = load(write_geotiff(make_geotiff(3857, 0, (gn_vec3){0, 8399738, 0}, east, south)));
    assert_near(gn_model_bounds(model).max.z, 100, 0.3);
    assert_near(gn_model_bounds(load("dem.tif:zscale=2")).max.z, 100, 0);
}

static void degrees_become_metres_or_are_refused(void **state)
{
    (void)state;
    write_geotiff(make_geotiff(4326, 0, (gn_vec3){10, 60.001, 0}, (gn_vec3){0.001, 0, 0},
                               (gn_vec3){0, -0.001, 0}));
    gn_bounds flat = gn_model_bounds(load("dem.tif:cells=flat"));
    assert_non_null(strstr(test_message(), "latitude 60.000000"));
    assert_near(flat.max.x, 1.5 * 55.800, 0.002); /* a degree is 55,800 m wide there */
    assert_near(flat.min.y, -111.412, 0.002);     /* and 111,412 m long */
    assert_near(flat.max.z, 50, 0);

    write_geotiff(
        make_geotiff(4326, 0, (gn_vec3){10, 70, 0}, (gn_vec3){9, 0, 0}, (gn_vec3){0, -9, 0}));
    assert_fails(try_load("dem.tif"), GN_ERROR_UNSUPPORTED, ":cell=");
    assert_bounds(load("dem.tif:cell=100"), 50, 50, 10, 250, 150, 50);

    test_write_text("dem.asc", "ncols 2\nnrows 2\nxllcorner 6\nyllcorner 50\ncellsize 0.001\n"
                               "300 310\n320 330\n");
    assert_fails(try_load("dem.asc"), GN_ERROR_UNSUPPORTED, "seems to be in degrees");
    assert_bounds(load("dem.asc:cell=90"), 45, 45, 300, 135, 135, 330);
}

static void an_ascii_grid_and_its_system_may_have_byte_order_marks(void **state)
{
    (void)state;
    static const char grid[] = "\xEF\xBB\xBFncols 2\r\nnrows 2\r\nxllcorner 500000\r\n"
                               "yllcorner 9000\r\ncellsize 2\r\n1 2\r\n3 4\r\n";
    assert_bounds(load(test_write_text("marked.asc", grid)), 500001, 9001, 1, 500003, 9003, 4);
    test_write_text("marked.prj", "\xEF\xBB\xBFProjection UTM\r\nZone 32\r\nDatum WGS84\r\n");
    assert_near(load("marked.asc")->metres_per_unit, 1, 0);
    assert_near(load(test_write_text("marked.asc", grid + 3))->metres_per_unit, 1, 0);
}

static void damaged_and_indirect_rasters_are_refused(void **state)
{
    (void)state;
    geotiff file = make_geotiff(25830, 0, (gn_vec3){0}, (gn_vec3){1, 0, 0}, (gn_vec3){0, -1, 0});
    assert_fails(try_load(test_write_bytes("cut.tif", &file, sizeof file - 3)), GN_ERROR_FORMAT,
                 "cut.tif: the file is truncated");
    assert_fails(try_load(test_write_bytes("cut.tif", &file, 30)), GN_ERROR_FORMAT, "cut.tif");

    /* A VRT can name any address, so none is read, whatever it is called and whatever it names. */
    write_geotiff(file);
    test_write_text("list.tif", "<VRTDataset rasterXSize='3' rasterYSize='2'><VRTRasterBand>"
                                "<SimpleSource><SourceFilename>dem.tif</SourceFilename>"
                                "</SimpleSource></VRTRasterBand></VRTDataset>");
    assert_fails(try_load("list.tif"), GN_ERROR_FORMAT, "cannot be opened as a raster");

    file.tags[0].value = file.tags[1].value = 30000;
    assert_fails(try_load(write_geotiff(file)), GN_ERROR_FORMAT, "dem.tif");
    file.tags[0].value = file.tags[1].value = file.tags[5].value = 100000;
    assert_fails(try_load(write_geotiff(file)), GN_ERROR_LIMIT, "100000 x 100000");
}
#else
static void a_build_without_gdal_says_what_to_install(void **state)
{
    (void)state;
    assert_fails(try_load(test_write_text("dem.tif", "II*")), GN_ERROR_UNSUPPORTED, "libgdal-dev");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_lies_north_up),
#if GN_HAVE_PNG
        cmocka_unit_test(an_image_keeps_its_samples),
#endif
#if GN_HAVE_GDAL
        cmocka_unit_test(a_geotiff_stands_in_its_own_coordinates),
        cmocka_unit_test(degrees_become_metres_or_are_refused),
        cmocka_unit_test(an_ascii_grid_and_its_system_may_have_byte_order_marks),
        cmocka_unit_test(damaged_and_indirect_rasters_are_refused),
#else
        cmocka_unit_test(a_build_without_gdal_says_what_to_install),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
