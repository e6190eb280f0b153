/* Sites from maps and models: where they lie, how their inputs combine, and GeoTIFF files. */
#include "formats/models.h"
#include "support/host.h"

#include <gnomon/geo.h>

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SIDE = 40,
    CELLS = SIDE * SIDE
};

static gn_loaded_site *site;
static float values[CELLS];

static gn_status try_site(gn_site_options options)
{
    gn_site_destroy(site);
    return gn_site_load(models_context(), &options, &site);
}

#define INPUTS(...)                                                                                \
    .inputs = (const char *[]){__VA_ARGS__},                                                       \
    .input_count = GN_COUNT(((const char *[]){__VA_ARGS__}))
#define TRY_SITE(...) try_site((gn_site_options){__VA_ARGS__})

static const char *write_cube(void)
{
    return test_write_text("cube.obj",
                           "v 0 0 0\nv 10 0 0\nv 10 10 0\nv 0 10 10\nf 1 2 3\nf 1 3 4\n");
}

static void a_model_needs_a_place_and_an_up_axis(void **state)
{
    (void)state;
    gn_place munich = {48.14, 11.57, 0};
    assert_fails(TRY_SITE(INPUTS(write_cube())), GN_ERROR_ARGUMENT, "add --at");
    assert_fails(TRY_SITE(INPUTS("cube.obj"), .place = &munich), GN_ERROR_ARGUMENT, "add --up");
    assert_ok(TRY_SITE(INPUTS("cube.obj:up=y:units=cm"), .place = &munich, .north = 90));
    assert_vector(site->site.footing.north, 100, 0, 0);
    assert_vector(site->site.footing.east, 0, 0, 100);
    assert_vector(site->site.footing.up, 0, 100, 0);
}

static void a_site_survives_allocation_failures(void **state)
{
    (void)state;
    gn_raster_input rasters[] = {
        {"ground", 4, 4, {0, 2, 0, 8, 0, -2}, .values = values},
        {"trees", 9, 9, {0, 2, 0, 8, 0, -2}, .values = values, .keys = "role=canopy"}};
    gn_site_options options = {INPUTS(write_cube()), rasters, 2, .place = &(gn_place){1, 2, 0}};
    gn_status status = GN_ERROR_MEMORY;
    for (size_t refused = 2; status == GN_ERROR_MEMORY; refused++) {
        test_heap heap = {.refused_request = refused};
        gn_context *context =
            test_context_create(&(gn_context_options){1, .allocator = test_heap_allocator(&heap)});
        gn_loaded_site *made;
        status = gn_site_load(context, &options, &made);
        gn_site_destroy(made);
        test_context_destroy(context);
    }
    assert_ok(status);
}

#if GN_HAVE_GDAL
static void fill(double base, double per_column)
{
    for (size_t i = 0; i < CELLS; i++)
        values[i] = (float)(base + per_column * ((double)(i % SIDE) + 0.5));
}

static void load_array(const char *crs, double x, double y, double step)
{
    gn_raster_input raster = {NULL, SIDE, SIDE, {x, step, 0, y, 0, -step}, crs, values};
    assert_ok(TRY_SITE(.rasters = &raster, .raster_count = 1));
}

static void save(const char *path)
{
    gn_geotiff_writer *writer;
    assert_ok(gn_geotiff_writer_create(site, NULL, &(gn_geotiff_band){"height"}, 1, path, &writer));
    assert_ok(gn_geotiff_writer_add(writer, 0, (gn_cells){0, 10, SIDE, SIDE - 10},
                                    values + (size_t)10 * SIDE));
    assert_ok(gn_geotiff_writer_add(writer, 0, (gn_cells){0, 0, SIDE, 10}, values));
    assert_int_not_equal(access(path, F_OK), 0);
    assert_ok(gn_geotiff_writer_finish(writer));
    gn_geotiff_writer_destroy(writer);
}

static float cell_of(gn_layer layer, size_t column, size_t row)
{
    float height;
    assert_ok(layer.read(layer.user, (gn_cells){column, row, 1, 1}, &height, 1));
    return height;
}

static void maps_give_their_scale_and_north(void **state)
{
    (void)state;
    fill(30, 0);
    static const struct {
        const char *crs;
        double x, y, step, latitude, units_per_metre, metres_high, north;
    } maps[] = {{"EPSG:32633", 499980, 6651431, 1, 60, 0.9996, 30, 0},
                {"EPSG:3857", 0, 8399758, 1, 60, 1.9983, 30, 0},
                {"EPSG:4326", 15, 60.002, 1e-4, 60, 1, 30, 0},
                {"EPSG:2263", 984230, 194000, 1, 40.699, 3.2808, 9.144, 0},
                {"EPSG:2263+5703", 984230, 194000, 1, 40.699, 3.2808, 30, 0},
                {"25833", -32000, 6734000, 1, 60.39, 1.0031, 30, 8.43}};
    for (size_t i = 0; i < GN_COUNT(maps); i++) {
        load_array(maps[i].crs, maps[i].x, maps[i].y, maps[i].step);
        gn_footing f = site->site.footing;
        assert_near(f.place.latitude, maps[i].latitude, 0.005);
        assert_near(gn_vec3_length(f.north), maps[i].units_per_metre, 3e-4);
        assert_near(atan2(f.north.x, f.north.y) / gn_radians(1), maps[i].north, 0.02);
        assert_near(cell_of(site->site.surface, 3, 3) / f.up.z, maps[i].metres_high, 1e-3);

        gn_vec3 middle = {f.place.longitude, f.place.latitude, 7};
        assert_ok(gn_site_import_points(site, "EPSG:4326", &middle, NULL, 1));
        check_vector(middle, gn_vec3_step(gn_bounds_centre(site->bounds), f.up, 7), 4, __FILE__,
                     __LINE__);
    }
    assert_fails(gn_site_import_points(site, "4326", &(gn_vec3){60.39, 5.3, 0}, NULL, 1),
                 GN_ERROR_ARGUMENT, "longitude first");
}

static void rasters_combine_across_grids_and_systems(void **state)
{
    (void)state;
    /* Terrain that rises 1 m for each 0.0001 degrees east, which are 5.58 m. */
    fill(100, 1);
    load_array("EPSG:4326", 14.998, 60.002, 1e-4);
    save("terrain.tif");
    fill(0, 0);
    values[5 * SIDE + 20] = 12;
    values[0] = NAN;
    load_array("EPSG:32633", 499980, 6651431, 1);
    save("houses.tif");

    assert_ok(TRY_SITE(INPUTS("houses.tif")));
    assert_true(isnan(cell_of(site->site.surface, 0, 0)));
    assert_vector(site->site.grid.corner, 499980, 6651431, 0);
    assert_non_null(strstr(site->crs_name, "32633"));

    assert_ok(TRY_SITE(
        INPUTS("houses.tif:role=canopy:zunits=ft:gap=2", "houses.tif:role=above", "terrain.tif")));
    for (size_t column = 0; column < SIDE; column++)
        assert_near(cell_of(site->site.surface, column, 5),
                    120 + ((double)column - 19.5) / 5.5778 + (column == 20 ? 12 : 0), 2e-3);
    assert_near(cell_of(site->site.canopy_bottom, 20, 5), 122.09, 0.01);
    assert_near(cell_of(site->site.canopy_top, 20, 5), 120.09 + 12 * 0.3048, 0.01);
    assert_true(isnan(cell_of(site->site.canopy_top, 21, 5)));
    assert_int_equal(site->model->instance_count, 4); /* the terrain on each side of the grid */
    double height;
    assert_ok(gn_site_surface_heights(models_context(), &site->site,
                                      &(gn_vec3){500001, 6651425.5, 0}, 1, &height));
    assert_near(height, 126.18, 0.01);

    assert_ok(try_load_all(
        (const char *[]){"houses.tif:role=above", "terrain.tif", "houses.tif:role=canopy"}, 3,
        NULL));
    assert_int_equal(triangle_count(loaded()), 12);
    assert_near(surface_area(loaded()), 2 + 4 * 9, 1e-3);

    load_array("EPSG:32633", 499980 - SIDE, 6651431, 1);
    save("west.tif");
    assert_ok(TRY_SITE(INPUTS("houses.tif", "west.tif")));
    assert_int_equal(site->site.grid.columns, 2 * SIDE);
    assert_near(cell_of(site->site.surface, SIDE + 20, 5), 12, 0);
}

static void proposals_keep_their_true_size(void **state)
{
    (void)state;
    fill(30, 0);
    load_array("EPSG:3857", 1000, 8399758, 1);
    write_cube();
    gn_loaded_site *proposal;
    assert_fails(gn_site_propose(site, (const char *[]){"cube.obj:at=40,-25,0"}, 1, &proposal),
                 GN_ERROR_ARGUMENT, "whose middle is 1020,8399738");
    assert_ok(gn_site_propose(site, (const char *[]){"cube.obj:at=1005,8399730,1:base=ground"}, 1,
                              &proposal));
    gn_bounds box = gn_model_bounds(proposal->model);
    gn_footing f = site->site.footing;
    check_vector(box.min, (gn_vec3){1005, 8399730, 31 * f.up.z}, 1e-3, __FILE__, __LINE__);
    check_vector(gn_bounds_size(box), (gn_vec3){10 * f.east.x, 10 * f.north.y, 10 * f.up.z}, 1e-3,
                 __FILE__, __LINE__);
    gn_site_destroy(proposal);
}

/* A square of 20 with two courtyards of 4, and a triangle. */
static const char *write_footprints(const char *first, const char *second)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"type\":\"FeatureCollection\",\"crs\":{\"type\":\"name\",\"properties\":{\"name\":"
             "\"EPSG:32633\"}},"
             "\"features\":[{\"type\":\"Feature\",\"properties\":{%s},\"geometry\":{\"type\":"
             "\"Polygon\",\"coordinates\":["
             "[[500000,0],[500000,20],[500020,20],[500020,0],[500000,0]],"
             "[[500002,2],[500006,2],[500006,6],[500002,6],[500002,2]],"
             "[[500010,2],[500010,6],[500014,6],[500014,2],[500010,2]]]}},"
             "{\"type\":\"Feature\",\"properties\":{%s},\"geometry\":{\"type\":\"MultiPolygon\","
             "\"coordinates\":"
             "[[[[500030,0],[500033,0],[500030,4],[500030,0]]]]}}]}",
             first, second);
    return test_write_text("plan.geojson", text);
}

static void footprints_become_closed_prisms(void **state)
{
    (void)state;
    load(write_footprints("\"height\":\"32'9.7\\\"\"", "\"building:levels\":2"));
    assert_near(surface_area(loaded()), 2 * (368 + 6) + 112 * 10 + 12 * 6, 0.01);
    load(write_footprints("\"height\":\"1000 centimetres\"", "\"height\":\"6000mm\""));
    assert_near(surface_area(loaded()), 2 * (368 + 6) + 112 * 10 + 12 * 6, 0.01);
    assert_near(gn_vec3_length(area_vector(loaded())), 0, 1e-3);

    write_footprints("\"roof\":\"12,5 m\"", "\"roof\":\"tall\"");
    assert_fails(try_load("plan.geojson"), GN_ERROR_UNSUPPORTED, "fields: roof");
    assert_fails(try_load("plan.geojson:height=roof"), GN_ERROR_UNSUPPORTED,
                 "footprint 2 has 'tall'");
    fill(100, 1);
    load_array("EPSG:32633", 499995, 30, 1);
    save("slope.tif");
    assert_ok(TRY_SITE(INPUTS("plan.geojson:height=roof:missing=0", "slope.tif")));
    assert_bounds(site->model, 500000, 0, 105, 500020, 20, 115 + 12.5);

    /* A model that comes first keeps its axes: here north is along x, and east along -y. */
    assert_ok(TRY_SITE(INPUTS(write_cube(), "plan.geojson:height=40ft"), .load.up = GN_UP_Z,
                       .place = &(gn_place){0, 15, 0}, .north = 90));
    assert_near(site->bounds.max.x, 20 / 0.9996, 1e-3);
    assert_near(site->bounds.min.y, -33 / 0.9996, 1e-3);
    assert_near(site->bounds.max.z, 12.192, 1e-4);
}

#if GN_HAVE_JANSSON
static void cityjson_gives_its_finest_geometry(void **state)
{
    (void)state;
    test_write_text(
        "town.city.json",
        "{\"type\":\"CityJSON\",\"transform\":{\"scale\":[0.5,0.5,0.5],\"translate\":[85000,447000,"
        "0]},"
        "\"metadata\":{\"referenceSystem\":\"https://www.opengis.net/def/crs/EPSG/0/7415\"},"
        "\"vertices\":[[0,0,0],[8,0,0],[8,0,8],[0,0,8],[2,0,2],[4,0,2],[4,0,4],[2,0,4]],"
        "\"geometry-templates\":{\"vertices-templates\":[[0,0,0],[1,0,0],[0,1,0]],"
        "\"templates\":[{\"type\":\"MultiSurface\",\"boundaries\":[[[0,1,2]]]}]},"
        "\"CityObjects\":{\"a\":{\"type\":\"Building\",\"geometry\":["
        "{\"type\":\"MultiSurface\",\"lod\":\"1.2\",\"boundaries\":[[[0,1,2]]]},"
        "{\"type\":\"Solid\",\"lod\":\"2.2\",\"boundaries\":[[[[0,1,2,3],[4,5,6,7]]]]}]},"
        "\"b\":{\"type\":\"CityFurniture\",\"geometry\":[{\"type\":\"GeometryInstance\","
        "\"template\":0,"
        "\"boundaries\":[2],\"transformationMatrix\":[2,0,0,0,0,2,0,0,0,0,2,0,0,0,0,1]}]}}}");
    assert_ok(TRY_SITE(INPUTS("town.city.json")));
    assert_near(surface_area(site->model), 15 + 2, 1e-4);
    assert_bounds(site->model, 85000, 447000, 0, 85006, 447002, 4);
    assert_near(site->site.footing.place.latitude, 52.007, 0.005);
}
#endif

static void files_cannot_reach_the_network(void **state)
{
    (void)state;
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 4), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    static const char *const prefixes[] = {"/vsicurl/", "/vsicurl_streaming/", ""};
    for (size_t i = 0; i < GN_COUNT(prefixes); i++) {
        char text[400];
        snprintf(text, sizeof text,
                 "<VRTDataset rasterXSize='3' "
                 "rasterYSize='2'><VRTRasterBand><SimpleSource><SourceFilename>"
                 "%shttp://127.0.0.1:%d/a.tif</SourceFilename></SimpleSource></VRTRasterBand></"
                 "VRTDataset>",
                 prefixes[i], ntohs(address.sin_port));
        assert_fails(try_load(test_write_text("far.vrt", text)), GN_ERROR_FORMAT, "far.vrt");
    }
    assert_int_equal(accept(listener, NULL, NULL), -1);
    close(listener);
}
#endif

static int tear_down(void **state)
{
    gn_site_destroy(site);
    return models_tear_down(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_needs_a_place_and_an_up_axis),
        cmocka_unit_test(a_site_survives_allocation_failures),
#if GN_HAVE_GDAL
        cmocka_unit_test(maps_give_their_scale_and_north),
        cmocka_unit_test(rasters_combine_across_grids_and_systems),
        cmocka_unit_test(proposals_keep_their_true_size),
        cmocka_unit_test(footprints_become_closed_prisms),
#if GN_HAVE_JANSSON
        cmocka_unit_test(cityjson_gives_its_finest_geometry),
#endif
        cmocka_unit_test(files_cannot_reach_the_network),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, tear_down);
}
