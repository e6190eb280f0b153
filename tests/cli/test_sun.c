/* gnomon sun on models and small rasters, from files to files. */
#include "cli/run.h"

#include <stdio.h>

#if GN_HAVE_ERFA
#if GN_HAVE_WEBP
#include <webp/decode.h>
#endif
#if GN_HAVE_PNG
#include <png.h>
#endif

/* At noon the sun stands due south, 45 degrees high. */
#define PLACE " --up z --at 45.24,0 --pressure 0"
#define NOON " --when 2027-03-21T12:00 --tz solar"
#define DAY " --when 2027-03-21"

static const char *succeed(const char *line)
{
    outcome result = gnomon(line);
    check_outcome(result, 0, "", __FILE__, __LINE__);
    return result.output;
}

/* The number after the keys of a path such as "layers/hours/mean". */
static double figure(const char *json, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        char key[64];
        length = strcspn(path, "/");
        snprintf(key, sizeof key, "\"%.*s\": ", (int)length, path);
        json = strstr(json, key);
        assert_non_null(json);
        json += strlen(key);
    }
    return strtod(json, NULL);
}

/* Appends a box with no floor, whose faces are wound this way and that. */
static void add_box(const char *path, gn_vec3 low, gn_vec3 high)
{
    FILE *file = fopen(path, "a");
    for (int corner = 0; corner < 8; corner++) {
        gn_vec3 p = gn_bounds_corner((gn_bounds){low, high}, corner);
        fprintf(file, "v %g %g %g\n", p.x, p.y, p.z);
    }
    fputs("f -4 -2 -1 -3\nf -8 -7 -3 -4\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -5 -1 -3\n", file);
    fclose(file);
}

static void with_no_input_it_finds_the_sun(void **state)
{
    (void)state;
    const char *json =
        succeed("sun --when 2003-10-17T12:30:30-07:00 --pressure 820 --temperature 11 "
                "--at 39.742476,-105.1786,1830.14 --json");
    assert_near(figure(json, "azimuth"), 194.3402, 0.001);
    assert_near(90 - figure(json, "elevation"), 50.1116, 0.001);
    assert_near(90 - figure(json, "true_elevation"), 50.1280, 0.001);
    json = succeed("sun --at 59.91,10.75 --when 2020-05-24T12:00 --tz Europe/Oslo --json");
    assert_near(figure(json, "azimuth"), 153.28, 0.01);
    assert_near(figure(json, "true_elevation"), 48.83, 0.01);
}

/* A spire 10 m high, and points a little within and beyond the tip of its shadow. */
static void check_spire(const char *flags, double azimuth, double length, double within)
{
    test_write_text("spire.obj",
                    "v 0 0 10\nv 2 0 0\nv -1 2 0\nv -1 -2 0\nf 1 2 3\nf 1 3 4\nf 1 4 2\n");
    char text[256];
    snprintf(text, sizeof text, "sun %s --json", flags);
    double found = figure(succeed(text), "azimuth");
    assert_near(remainder(found - azimuth, 360), 0, 2);
    double x = -sin(gn_radians(found)), y = -cos(gn_radians(found));
    snprintf(text, sizeof text, "%.9f,%.9f,0\n%.9f,%.9f,0\n", x * (length - within),
             y * (length - within), x * (length + within), y * (length + within));
    test_write_text("tip.csv", text);
    snprintf(text, sizeof text, "sun spire.obj --up z %s --points tip.csv -o v.npy", flags);
    succeed(text);
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(2,)"), ((float[]){0, 1}), 8);
}

static void shadows_have_their_length_north_and_south(void **state)
{
    (void)state;
    check_spire("--at 28.61,77.21 --when 2026-03-21T09:00+05:30 --pressure 0", 110, 15.55, 0.01);
    check_spire("--at -33.87,151.21 --when 2026-06-21T12:00+10:00", 0, 15.6, 0.06);
}

static void the_midnight_sun_and_the_polar_night(void **state)
{
    (void)state;
    test_write_text("flat.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n");
#define FLAT "sun flat.obj --up z --at 68.86,20 --spacing 3"
    assert_near(figure(succeed(FLAT " --when 2027-06-21 --json"), "hours/min"), 24, 0.01);
    assert_near(figure(succeed(FLAT " --when 2027-12-21 --json"), "hours/max"), 0, 0);
    assert_non_null(strstr(succeed(FLAT " --when 2027-03-21T23:00Z"), "sun is down"));
    assert_near(figure(succeed(FLAT DAY " --measure sky-view --json"), "sky-view/mean"), 1, 0.001);
}

/* On the equator the sun of the equinox rises straight up, past the gaps in a vault. */
static void short_spells_count_for_nothing(void **state)
{
    (void)state;
    static const double shaded[][2] = {{5, 9}, {9.05, 10}, {10 + 5 / 6.0, 13}, {14 + 1 / 6.0, 19}};
    FILE *file = fopen("vault.obj", "w");
    for (size_t i = 0; i < GN_COUNT(shaded); i++) {
        for (int corner = 0; corner < 4; corner++) {
            double angle = gn_radians(15 * (shaded[i][corner / 2] - 12));
            fprintf(file, "v %.9f %d %.9f\n", -10 * sin(angle), corner % 2 ? 5 : -5,
                    10 * cos(angle));
        }
        fputs("f -4 -3 -1 -2\n", file);
    }
    fclose(file);
    test_write_text("p.csv", "x,y,z\n0,0,0\n");
#define VAULT "sun vault.obj --up z --at 0,0 --pressure 0 --points p.csv --step 1m" DAY
    const char *json = succeed(VAULT " --min-spell 5m --measure hours,longest,first,last --json");
    assert_near(60 * figure(json, "points/hours"), 120, 0.1);
    assert_near(60 * figure(json, "points/longest"), 70, 0.1);
    assert_near(figure(json, "points/first"), 10, 0.01);
    assert_near(figure(json, "points/last"), 14 + 1 / 6.0, 0.01);
    assert_non_null(strstr(succeed(VAULT), "sunny 09:00-09:03 10:00-10:50 13:00-14:10\n"));
    succeed(VAULT " --min-spell 5m --measure intervals --require 2h -o v.csv");
    assert_string_equal(test_sandbox_get("v.csv", NULL),
                        "x,y,z,hours,passes,intervals\n0,0,0,2,1,10:00-10:50 13:00-14:10\n");
    json = succeed(VAULT " --measure longest --require 2h --json");
    assert_near(figure(json, "longest/passing"), 0, 0);
}

static void a_street_as_deep_as_it_is_wide_sees_under_half_the_sky(void **state)
{
    (void)state;
    add_box("street.obj", (gn_vec3){-9000, 5, 0}, (gn_vec3){9000, 9, 10});
    add_box("street.obj", (gn_vec3){-9000, -9, 0}, (gn_vec3){9000, -5, 10});
    test_write_text("p.csv", "0,0\n");
    const char *json = succeed("sun street.obj --points p.csv --measure sky-view --json" PLACE DAY);
    assert_near(figure(json, "points/sky-view"), 0.447, 0.005);
}

/* Two houses share a wall, and a third box is buried in one of them. */
static void only_what_is_outside_counts_and_by_its_area(void **state)
{
    (void)state;
    add_box("row.obj", (gn_vec3){0, 0, 0}, (gn_vec3){4, 4, 3});
    add_box("row.obj", (gn_vec3){4, 0, 0}, (gn_vec3){10, 4, 6});
    add_box("row.obj", (gn_vec3){5, 1, 0}, (gn_vec3){6, 2, 1});
#define ROW "sun row.obj --json --spacing 0.5 --when 2027-03-21T11:00 --tz solar" PLACE
    const char *json = succeed(ROW " --receivers walls");
    double south = 12 + 36, east = 24, west = 12 + 12;
    assert_near(figure(json, "receivers/area"), 2 * south + east + west, 1e-3);
    assert_near(figure(json, "visibility/mean"), (south + east) / (2 * south + east + west), 1e-6);
    assert_near(figure(succeed(ROW " --receivers roofs"), "receivers/area"), 40, 1e-3);
    assert_near(figure(succeed(ROW " --area -5,-5,15,15"), "receivers/area"), 400 - 40, 1e-3);

    /* On a sloping ground of its own, the floorless houses are still no part of that. */
    FILE *file = fopen("row.obj", "a");
    fputs("v -5 -5 -4\nv 15 -5 -4\nv 15 0 0\nv -5 0 0\nv 15 15 0\nv -5 15 0\nv 0 0 0\nv 0 15 0\n"
          "v 10 0 0\nv 10 15 0\nv 0 4 0\nv 10 4 0\nf -12 -11 -10 -9\nf -9 -6 -5 -7\n"
          "f -4 -10 -8 -3\nf -2 -1 -3 -5\n",
          file);
    fclose(file);
    assert_near(figure(succeed(ROW), "receivers/area"), 400 - 40, 1e-3);
}

/* A road lies a little over a solid ground, which shades its own underside. */
static void the_ground_is_the_top_of_a_slab_and_of_its_paving(void **state)
{
    (void)state;
    test_write_text("plot.obj", "v 0 0 9\nv 20 0 9\nv 20 20 9\nv 0 20 9\nf 1 2 3 4\n");
    add_box("plot.obj", (gn_vec3){0, 0, 9}, (gn_vec3){20, 20, 10});
    add_box("plot.obj", (gn_vec3){0, 0, 10}, (gn_vec3){20, 4, 10.1});
    add_box("plot.obj", (gn_vec3){8, 8, 10}, (gn_vec3){12, 12, 13});
    const char *json = succeed("sun plot.obj --spacing 1 --memory 1MB --json" PLACE NOON);
    assert_near(figure(json, "receivers/area"), 400 - 16, 1e-6);
    assert_near(figure(json, "visibility/mean"), (400 - 16 - 12.0) / (400 - 16), 1e-6);
}

/* The yard's cube shades a square metre, and a wall 2 m high and 3 m long adds 6 and its own 3. */
static void a_proposal_gives_before_after_and_loss(void **state)
{
    (void)state;
    add_box("wall.obj", (gn_vec3){0, 0, 0}, (gn_vec3){3, 1, 2});
    const char *json = succeed("sun yard.obj --proposed wall.obj:at=-5,-4,0 --spacing 0.25 --json "
                               "-o v.npy" PLACE NOON);
    assert_near(figure(json, "receivers/area"), 143, 1e-6);
    assert_near(143 * figure(json, "visibility_before/mean"), 142, 1e-3);
    assert_near(143 * figure(json, "visibility_after/mean"), 133, 1e-3);
    assert_near(143 * figure(json, "visibility_loss/mean"), 9, 1e-3);
    assert_near(143 * figure(json, "built_over"), 3, 1e-3);
    assert_near(140 * figure(json, "unbuilt_layers/visibility_loss/mean"), 6, 1e-3);
    assert_non_null(strstr(json, "In the sun, loss on the rest: 4.3%"));
    const float *v = test_sandbox_get_npy("v.npy", "(48, 48, 3)");
    assert_memory_equal(v + 3 * (32 * 48 + 8), ((float[]){1, 0, 1}), 12); /* at -3.9, -2.1 */
    assert_true(isnan(v[3 * (22 * 48 + 25)]));                            /* within the cube */
}

static void a_point_cloud_is_said_to_have_no_walls_of_its_own(void **state)
{
    (void)state;
    test_write_text("roof.xyz", "0 0 9\n1 0 9\n0 1 9\n1 1 9\n");
    assert_run("sun roof.xyz --level 0 --spacing 1" PLACE NOON, 0, "walls were not scanned");
}

static void north_and_up_turn_the_site(void **state)
{
    (void)state;
    test_write_text("p.csv", "1.5,0.5\n0.5,1.5\n");
    succeed("sun yard.obj --north 90 --points p.csv -o v.npy" PLACE NOON);
    assert_memory_equal(test_sandbox_get_npy("v.npy", "(2,)"), ((float[]){0, 1}), 8);

    test_write_text("roof.obj", "v -1 2 -1\nv 1 2 -1\nv 1 2 1\nv -1 2 1\nf 1 2 3 4\n"
                                "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 5 6 7 8\n");
    test_write_text("q.csv", "x,z\n0,-2\n0,0\n");
    succeed("sun roof.obj --up y --at 45.24,0 --points q.csv -o v.csv" NOON);
    assert_string_equal(test_sandbox_get("v.csv", NULL), "x,y,z,visibility\n0,0,-2,0\n0,0,0,1\n");
    assert_run("sun roof.obj --up y --at 45.24,0 --points p.csv" NOON, 1, "x and z");
}

static void points_keep_their_names_and_stand_on_what_is_there(void **state)
{
    (void)state;
    test_write_text("p.csv", "\xef\xbb\xbfName;X;Y;Z;Floor\r\n\"Door, \"\"A\"\"\";0,5;1,5;;-1\r\n"
                             "=cmd();0,5;0,5;;2\r\nmast;0,5;1,5;4;\r\n");
    assert_run("sun yard.obj --points p.csv --height 0.25 -o v.csv" PLACE NOON, 0, "stand 0.25 m");
    assert_string_equal(test_sandbox_get("v.csv", NULL),
                        "Name,Floor,x,y,z,visibility\n\"Door, \"\"A\"\"\",-1,0.5,1.5,0.25,0\n"
                        "'=cmd(),2,0.5,0.5,1.25,1\nmast,,0.5,1.5,4,1\n");
    test_write_text("in.csv", "0.5,0.5,0.5\n0.5,0,0.5\n");
    assert_run("sun yard.obj --points in.csv" PLACE NOON, 0, "1 of the points lie indoors");
    test_write_text("far.csv", "500000,5400000\n");
    assert_run("sun yard.obj --points far.csv" PLACE NOON, 1, "--points-crs");
}

static void what_says_too_little_is_refused_with_its_flag(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"sun yard.obj" PLACE, "--when"},
        {"sun" DAY, "--at"},
        {"sun yard.obj --up z" DAY, "--at"},
        {"sun yard.obj --when 2027-03-21T12:00" PLACE, "--tz"},
        {"sun yard.obj --measure irradiation" PLACE DAY, "--weather"},
        {"sun yard.obj --measure huors" PLACE DAY, "hours"},
        {"sun yard.obj --measure intervals" PLACE DAY, "--points"},
        {"sun yard.obj --require 2h" PLACE NOON, "needs a period"},
        {"sun yard.obj --receivers cells" PLACE DAY, "--receivers ground"},
        {"sun yard.obj -o study.pdf" PLACE DAY, ".html"},
        {"sun yard.obj --points p.csv -o p.csv" PLACE DAY, "is an input"},
        {"sun yard.obj cells=flat" PLACE DAY, "dsm.tif:cells=flat"},
        {"sun yard.obj --epw a.epw" PLACE DAY, "--weather"},
        {"sun -o a.png" PLACE DAY, "needs an input"},
    };
    test_write_text("p.csv", "0,0\n");
    for (size_t i = 0; i < GN_COUNT(refusals); i++)
        assert_run(refusals[i][0], 2, refusals[i][1]);
    assert_run("sun yard.obj --spacing 0.001" PLACE DAY, 1, "larger --spacing");
    assert_run("sun yard.obj --points p.gpkg" PLACE DAY, 1, "ogr2ogr");
    if (GN_HAVE_GDAL)
        assert_run("sun yard.obj --receivers walls -o a.tif" PLACE DAY, 2, "holds a grid");
    assert_int_equal(test_sandbox_count(), 2);
}

static void a_low_sun_and_the_weather_count_as_they_are_told(void **state)
{
    (void)state;
    test_write_text("mast.csv", "0,0,9\n");
#define MAST "sun yard.obj --up z --at 0,0 --pressure 0 --points mast.csv --step 1m --json" DAY
    assert_near(figure(succeed(MAST " --min-elevation 30"), "hours/mean"), 8, 0.02);

    /* 1 kW/m2 from a sun that passes overhead, and a tenth of that from the sky from 6 to 18. */
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    FILE *file = fopen("even.epw", "w");
    fputs("LOCATION,Even,-,-,-,0,0,0,0,0\nDESIGN CONDITIONS,0\nTYPICAL/EXTREME PERIODS,0\n"
          "GROUND TEMPERATURES,0\nHOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0\nCOMMENTS 1,\nCOMMENTS 2,\n"
          "DATA PERIODS,1,1,Data,Sunday,1/1,12/31\n",
          file);
    for (int month = 0; month < 12; month++)
        for (int hour = 0; hour < 24 * days[month]; hour++)
            fprintf(file, "2001,%d,%d,%d,0,?,9,9,9,101325,0,0,0,0,1000,%d,0\n", month + 1,
                    hour / 24 + 1, hour % 24 + 1, (hour + 18) % 24 < 12 ? 100 : 0);
    fclose(file);
    assert_near(figure(succeed(MAST " --weather even.epw"), "irradiation/mean"), 24 / GN_PI + 1.2,
                0.02);
}

#if GN_HAVE_GDAL
/* Points that stand on the results, opened as a surface, have those for their heights. */
static void a_geotiff_of_the_shade_of_trees_lies_on_the_inputs_map(void **state)
{
    (void)state;
#define GRID "ncols 3\nnrows 4\nxllcorner 499985\nyllcorner 6651400\ncellsize 10\n"
    test_write_text("dsm.asc", GRID "0 0 0\n0 0 0\n0 0 0\n0 0 0\n");
    test_write_text("trees.asc", GRID "0 0 0\n0 0 0\n0 0 0\n0 12 0\n");
    succeed(
        "sun dsm.asc:epsg=32633 --canopy trees.asc:epsg=32633:transmittance=0.25 -o v.tif" NOON);
    test_write_text("p.csv", "15,60.00013\n15,60.00022\n");
    succeed("sun v.tif:cells=flat --points p.csv --points-crs EPSG:4326 -o v.csv" NOON);
    assert_non_null(strstr(test_sandbox_get("v.csv", NULL), "15,60.00013,0.25,"));
    assert_non_null(strstr(test_sandbox_get("v.csv", NULL), "15,60.00022,1,"));
}
#endif

#if GN_HAVE_JANSSON
static void a_coloured_model_opens_again(void **state)
{
    (void)state;
    assert_run("sun yard.obj --spacing 0.5 -o sun.glb" PLACE NOON, 0, "show visibility");
    const char *json = succeed("sun sun.glb --at 45,0 --receivers walls --spacing 1 --json" NOON);
    assert_near(figure(json, "receivers/area"), 4, 0.05);
    assert_non_null(strstr(test_sandbox_get("sun.glb", NULL) + 20, "COLOR_0"));
}
#endif

#if GN_HAVE_CAIRO && GN_HAVE_PNG && GN_HAVE_ZLIB && GN_HAVE_WEBP && GN_HAVE_WEBPMUX
static void a_map_and_a_film_show_the_shadow(void **state)
{
    (void)state;
    succeed("sun yard.obj --spacing 0.25 -o map.png" PLACE NOON);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "map.png"));
    image.format = PNG_FORMAT_RGB;
    uint8_t *pixels = test_sandbox_allocate((size_t)PNG_IMAGE_SIZE(image));
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    double sunny = 0, shaded = 0;
    const uint8_t *legend = pixels + 3 * (size_t)image.width * (image.height - 160);
    for (const uint8_t *p = pixels; p < legend; p += 3) {
        sunny += p[0] > p[2] + 40;
        shaded += p[2] > p[0] + 40;
    }
    assert_near(143 * shaded / (sunny + shaded), 1, 0.02);

    /* The page's other view sees a wall that loses far more than the ground. */
    add_box("screen.obj", (gn_vec3){-1, -1, 0}, (gn_vec3){2, -0.9, 3});
#define SCREEN "sun yard.obj --proposed screen.obj --area -5,3,5,5 --spacing 1 --step 2h" PLACE DAY
    succeed(SCREEN " -o alone.png");
    succeed(SCREEN " -o both.png -o both.html");
    size_t size;
    const char *alone = test_sandbox_get("alone.png", &size);
    assert_memory_equal(test_sandbox_get("both.png", NULL), alone, size);

    succeed("sun yard.obj --spacing 0.25 --between 11:58..12:02 --tz solar -o day.webp" PLACE DAY);
    const char *film = test_sandbox_get("day.webp", &size);
    WebPBitstreamFeatures features;
    assert_int_equal(WebPGetFeatures((const uint8_t *)film, size, &features), VP8_STATUS_OK);
    assert_true(features.has_animation);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(with_no_input_it_finds_the_sun),
        sandboxed_test(shadows_have_their_length_north_and_south),
        sandboxed_test(the_midnight_sun_and_the_polar_night),
        sandboxed_test(short_spells_count_for_nothing),
        sandboxed_test(a_street_as_deep_as_it_is_wide_sees_under_half_the_sky),
        sandboxed_test(only_what_is_outside_counts_and_by_its_area),
        sandboxed_test(the_ground_is_the_top_of_a_slab_and_of_its_paving),
        yard_test(a_proposal_gives_before_after_and_loss),
        sandboxed_test(a_point_cloud_is_said_to_have_no_walls_of_its_own),
        yard_test(north_and_up_turn_the_site),
        yard_test(points_keep_their_names_and_stand_on_what_is_there),
        yard_test(what_says_too_little_is_refused_with_its_flag),
        yard_test(a_low_sun_and_the_weather_count_as_they_are_told),
#if GN_HAVE_GDAL
        sandboxed_test(a_geotiff_of_the_shade_of_trees_lies_on_the_inputs_map),
#endif
#if GN_HAVE_JANSSON
        yard_test(a_coloured_model_opens_again),
#endif
#if GN_HAVE_CAIRO && GN_HAVE_PNG && GN_HAVE_ZLIB && GN_HAVE_WEBP && GN_HAVE_WEBPMUX
        yard_test(a_map_and_a_film_show_the_shadow),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
static void the_missing_package_is_named(void **state)
{
    (void)state;
    assert_run("sun --at 0,0 --when 2027-03-21", 1, "liberfa-dev");
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandboxed_test(the_missing_package_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
