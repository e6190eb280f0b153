/* Sun jobs on rasters with known answers, through the C interface. */
#include "support/host.h"
#include "support/sandbox.h"

#include <gnomon/sun.h>

#include <stdio.h>

typedef struct study {
    gn_context *context;
    gn_raster_input rasters[2];
    gn_place place;
    gn_sun_options options;
    size_t columns, rows;
    float *heights, *results;
} study;

/* Flat ground with north up, at solar noon of the equinox. */
static study *begin(void **state, size_t columns, size_t rows, double cell)
{
    if (!GN_HAVE_ERFA)
        skip();
    study *made = test_sandbox_allocate(sizeof *made);
    *made = (study){*state, .options = gn_sun_options_default(), .columns = columns, .rows = rows};
    made->heights = test_sandbox_allocate(columns * rows * sizeof(float));
    made->results = test_sandbox_allocate(columns * rows * sizeof(float));
    made->rasters[0] = (gn_raster_input){.columns = columns,
                                         .rows = rows,
                                         .geotransform = {0, cell, 0, 0, 0, -cell},
                                         .values = made->heights,
                                         .keys = "cells=flat"};
    made->options.site.rasters = made->rasters;
    made->options.site.raster_count = 1;
    made->options.period.when = "2027-03-21T12:00";
    made->options.period.zone = "solar";
    return made;
}

/* With no map, at the latitude where that noon's sun is `elevation` degrees high. */
static void raise_sun(study *of, double elevation)
{
    of->place.latitude = 90.26 - elevation;
    of->options.site.place = &of->place;
    of->options.period.pressure = 0;
}

static void put_on_map(study *of, const char *crs, double x, double y, double across, double down)
{
    if (!GN_HAVE_GDAL)
        skip();
    of->rasters[0].crs = crs;
    memcpy(of->rasters[0].geotransform, (double[]){x, across, 0, y, 0, -down}, 6 * sizeof(double));
}

static void fill(const study *of, float *heights, gn_cells cells, float height)
{
    for (size_t row = cells.row; row < cells.row + cells.rows; row++)
        for (size_t column = cells.column; column < cells.column + cells.columns; column++)
            heights[row * of->columns + column] = height;
}

/* A second raster on the grid of the first, with heights of 0. */
static float *add_raster(study *to, const char *keys)
{
    float *heights = test_sandbox_allocate(to->columns * to->rows * sizeof *heights);
    to->rasters[1] = to->rasters[0];
    to->rasters[1].values = heights;
    to->rasters[1].keys = keys;
    to->options.site.raster_count = 2;
    return heights;
}

static gn_status keep_band(void *user, const gn_sun_band *band)
{
    memcpy((float *)user + band->first, band->values, band->count * sizeof(float));
    return GN_OK;
}

static gn_status try_to_run(const study *of)
{
    gn_sun_job *job;
    gn_status status = gn_sun_job_create(of->context, &of->options, &job);
    if (status == GN_OK)
        status = gn_sun_job_run(job, &(gn_sun_sink){keep_band, of->results});
    gn_sun_job_destroy(job);
    return status;
}

/* Runs the study, and counts the cells of a column that are not sunny, from a row to the north. */
static double shadow_length(const study *of, size_t column, size_t row)
{
    assert_ok(try_to_run(of));
    size_t length = 0;
    while (length <= row && !(of->results[(row - length) * of->columns + column] > 0.5f))
        length++;
    for (size_t beyond = 0; beyond + length <= row; beyond++)
        assert_near(of->results[beyond * of->columns + column], 1, 0);
    return (double)length;
}

static void a_tower_casts_the_same_shadow_on_every_map(void **state)
{
    static const struct {
        const char *crs;
        double x, y, across, down, metre; /* cells are half a metre on the ground */
    } maps[] = {
        {"EPSG:32633", 500000, 6651411, 0.5, 0.5, 1},
        {"EPSG:3857", 1669792, 8399738, 1, 1, 1},
        {"EPSG:4326", 15, 60, 0.5 / 55800, 0.5 / 111412, 1},
        {"+proj=utm +zone=33 +datum=WGS84 +units=ft", 1640420, 21822215, 1.6404, 1.6404, 3.28084},
    };
    for (size_t i = 0; i < GN_COUNT(maps); i++) {
        study *tower = begin(state, 21, 100, 1);
        put_on_map(tower, maps[i].crs, maps[i].x, maps[i].y, maps[i].across, maps[i].down);
        fill(tower, tower->heights, (gn_cells){5, 90, 11, 5}, (float)(20 * maps[i].metre));
        assert_near(0.5 * shadow_length(tower, 10, 89), 34.5, 0.5);
    }
}

static void nodata_and_low_ground_leave_a_shadow_as_it_is(void **state)
{
    for (int ground = 0; ground >= -30; ground -= 30) {
        study *tower = begin(state, 21, 100, 1);
        put_on_map(tower, "EPSG:32633", 500000, 6651411, 0.5, 0.5);
        fill(tower, tower->heights, (gn_cells){0, 0, 21, 100}, (float)ground);
        fill(tower, tower->heights, (gn_cells){5, 90, 11, 5}, (float)ground + 20);
        fill(tower, tower->heights, (gn_cells){0, 60, 21, 4}, NAN);
        assert_near(0.5 * shadow_length(tower, 10, 89), 34.5, 0.5);
        for (size_t i = 0; i < 21 * 100; i++)
            assert_int_equal(isnan(tower->results[i]) != 0, isnan(tower->heights[i]) != 0);
    }
}

static void a_noon_shadow_in_bergen_points_to_true_north(void **state)
{
    study *mast = begin(state, 41, 130, 1);
    put_on_map(mast, "EPSG:25833", -32250, 6734100, 1, 1);
    fill(mast, mast->heights, (gn_cells){9, 124, 3, 3}, 65);
    assert_ok(try_to_run(mast));
    double east = 0, north = 0;
    for (size_t row = 0; row < 120; row++)
        for (size_t column = 0; column < 41; column++) {
            east += (1 - mast->results[row * 41 + column]) * ((double)column - 10);
            north += (1 - mast->results[row * 41 + column]) * (125 - (double)row);
        }
    assert_near(atan2(east, north) / gn_radians(1), 8.4, 0.15);
}

static void a_pole_one_cell_wide_casts_an_unbroken_shadow(void **state)
{
    study *pole = begin(state, 50, 90, 1);
    raise_sun(pole, 20);
    pole->options.site.north = 153 - 180;
    pole->heights[85 * 50 + 45] = 30;
    assert_ok(try_to_run(pole));
    double length = 0;
    size_t last_row = 85;
    for (size_t row = 85; row-- > 0;)
        for (size_t column = 0; column < 50; column++)
            if (pole->results[row * 50 + column] == 0) {
                assert_in_range(last_row - row, 0, 1);
                last_row = row;
                length = fmax(length, hypot(85 - (double)row, 45 - (double)column));
            }
    assert_near(length, 82, 1.2);
}

static void light_falls_under_the_sunward_edge_of_a_canopy(void **state)
{
    study *tree = begin(state, 9, 60, 0.25);
    raise_sun(tree, 45);
    fill(tree, add_raster(tree, "role=canopy:gap=2"), (gn_cells){0, 30, 9, 20}, 3);
    assert_ok(try_to_run(tree));
    for (size_t row = 0; row < 60; row++)
        assert_near(tree->results[row * 9 + 4], row < 30 - 12 || row >= 50 - 8, 0);
}

static void a_ridge_shades_five_kilometres(void **state)
{
    study *ridge = begin(state, 9, 230, 25);
    raise_sun(ridge, 18.8);
    ridge->rasters[0].keys = NULL;
    fill(ridge, ridge->heights, (gn_cells){0, 220, 9, 1}, 1702);
    assert_near(25 * shadow_length(ridge, 4, 219), 5000, 50);
}

static void tiles_and_areas_give_what_one_run_gives(void **state)
{
    size_t side = 400;
    study *town = begin(state, side, side, 2);
    raise_sun(town, 30);
    town->options.period.when = "2027-03-21";
    town->options.period.step = "1h";
    test_random random = {7};
    for (int i = 0; i < 150; i++) {
        gn_cells tower = {(size_t)test_uniform(&random, 0, 395),
                          (size_t)test_uniform(&random, 0, 395), 3, 4};
        fill(town, town->heights, tower, (float)test_uniform(&random, 5, 90));
    }
    assert_ok(try_to_run(town));
    const float *whole = town->results;
    town->results = test_sandbox_allocate(side * side * sizeof(float));
    town->options.memory = 1000000;
    assert_ok(try_to_run(town));
    assert_memory_equal(town->results, whole, side * side * sizeof(float));

    memcpy(town->options.area, (double[]){100, -160, 180, -100}, sizeof town->options.area);
    assert_ok(try_to_run(town));
    for (size_t row = 0; row < 30; row++)
        assert_memory_equal(town->results + row * 40, whole + (50 + row) * side + 50,
                            40 * sizeof(float));
}

static gn_status keep_loss(void *user, const gn_sun_band *band)
{
    return keep_band(user,
                     &(gn_sun_band){band->first, band->count, band->values + 2 * band->count});
}

static void a_loss_is_the_difference_of_two_studies_in_any_memory(void **state)
{
    size_t count = 300 * 300;
    study *town = begin(state, 300, 300, 1);
    raise_sun(town, 15);
    fill(town, town->heights, (gn_cells){100, 150, 30, 4}, 25);
    assert_ok(try_to_run(town));
    const float *before = town->results;
    test_write_text("fin.obj", "v 90 -280 0\nv 190 -280 0\nv 120 -280 70\nf 1 2 3\n");
    const char *fin[] = {"fin.obj:up=z"};
    town->results = test_sandbox_allocate(count * sizeof(float));
    town->options.site.inputs = town->options.proposed = fin;
    town->options.site.input_count = 1;
    assert_ok(try_to_run(town));

    float *loss = test_sandbox_allocate(count * sizeof *loss), lost = 0;
    town->options.site.input_count = 0;
    town->options.proposed_count = 1;
    town->options.memory = 1000000;
    gn_sun_job *job;
    assert_ok(gn_sun_job_create(town->context, &town->options, &job));
    assert_ok(gn_sun_job_run(job, &(gn_sun_sink){keep_loss, loss}));
    for (size_t i = 0; i < count; lost += loss[i++])
        assert_near(loss[i], before[i] - town->results[i], 0);
    assert_true(lost > 9000);
    assert_near(gn_sun_job_report(job)->layers[2].mean, lost / (double)count, 1e-6);
    gn_sun_job_destroy(job);
}

/* Most of these receivers lie where the fin's shadow never comes, and are not studied again. */
static void a_proposal_gives_what_a_study_of_the_new_site_gives(void **state)
{
    size_t count = 120 * 120;
    study *town = begin(state, 120, 120, 1);
    raise_sun(town, 35);
    fill(town, town->heights, (gn_cells){30, 50, 30, 4}, 9);
    test_write_text("fin.obj", "v 70 -60 0\nv 80 -64 0\nv 75 -60 12\nf 1 2 3\n");
    const char *fin[] = {"fin.obj:up=z"};
    town->options.site.inputs = town->options.proposed = fin;
    town->options.period = (gn_period_options){"2027-03-21", .step = "2h"};
    town->options.receivers = "ground";
    town->options.spacing = 1;
    town->options.memory = 1000000;
    town->options.site.input_count = 1;
    assert_ok(try_to_run(town));

    town->options.site.input_count = 0;
    town->options.proposed_count = 1;
    gn_sun_job *job;
    assert_ok(gn_sun_job_create(town->context, &town->options, &job));
    assert_ok(gn_sun_job_run(job, NULL));
    assert_memory_equal(gn_sun_job_report(job)->values + count, town->results,
                        count * sizeof(float));
    assert_true(gn_sun_job_report(job)->layers[GN_SUN_LOSS].nonzero > 0.01);
    gn_sun_job_destroy(job);
}

static gn_status read_ramp(void *user, gn_cells cells, float *heights, size_t row_length)
{
    *(size_t *)user += 1;
    for (size_t row = 0; row < cells.rows; row++)
        for (size_t column = 0; column < cells.columns; column++)
            heights[row * row_length + column] =
                (float)(cells.column + column + 3 * (cells.row + row));
    return GN_OK;
}

static void points_in_no_order_are_stood_on_a_large_raster_in_few_reads(void **state)
{
    enum {
        COUNT = 4000
    };
    size_t reads = 0;
    gn_site site = {.grid = {50000, 50000, {-0.5, -0.5, 0}, {1, 0, 0}, {0, 1, 0}},
                    .surface = {read_ramp, &reads}};
    gn_vec3 *points = test_sandbox_allocate(COUNT * sizeof *points);
    double *heights = test_sandbox_allocate(COUNT * sizeof *heights);
    test_random random = {3};
    for (size_t i = 0; i < COUNT; i++) /* in four far clusters, by turns */
        points[i] = (gn_vec3){test_uniform(&random, 0, 300) + (i & 1 ? 40000 : 0),
                              test_uniform(&random, 0, 200) + (i & 2 ? 40000 : 0), 0};
    assert_ok(gn_site_surface_heights(*state, &site, points, COUNT, heights));
    assert_int_equal(reads, 4);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(heights[i], points[i].x + 3 * points[i].y, 0.05);
}

static void heights_above_the_ground_are_not_taken_for_a_surface(void **state)
{
    study *town = begin(state, 21, 100, 1);
    raise_sun(town, 45);
    fill(town, town->heights, (gn_cells){0, 0, 21, 100}, 300);
    fill(town, add_raster(town, "cells=flat"), (gn_cells){5, 90, 11, 5}, 20);
    assert_fails(try_to_run(town), GN_ERROR_FORMAT, ":role=above");
    town->rasters[1].keys = "cells=flat:role=above";
    assert_near(shadow_length(town, 10, 89), 20, 0);
}

static void the_usual_marks_are_nodata_though_the_file_does_not_say_so(void **state)
{
    study *field = begin(state, 4, 1, 1);
    raise_sun(field, 45);
    memcpy(field->heights, (float[]){-9999, -32768, -99999, -430}, 4 * sizeof(float));
    assert_ok(try_to_run(field));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(isnan(field->results[i]) != 0, i < 3);
}

static gn_status read_ridge(void *user, gn_cells cells, float *heights, size_t row_length)
{
    const size_t *ridge_row = user;
    for (size_t row = 0; row < cells.rows; row++)
        for (size_t column = 0; column < cells.columns; column++)
            heights[row * row_length + column] = cells.row + row == *ridge_row ? 50 : 0;
    return GN_OK;
}

static void terrain_beyond_the_grid_casts_shade_or_is_refused(void **state)
{
    study *plot = begin(state, 21, 100, 1);
    raise_sun(plot, 45);
    size_t ridge_row = 5000 + 100 + 30;
    plot->rasters[1] = (gn_raster_input){.columns = 10000,
                                         .rows = 10000,
                                         .geotransform = {-5000, 1, 0, 5000, 0, -1},
                                         .layer = {read_ridge, &ridge_row},
                                         .keys = "role=terrain"};
    plot->options.site.raster_count = 2;
    assert_fails(try_to_run(plot), GN_ERROR_LIMIT, ":reach=");
    plot->rasters[1].keys = "role=terrain:reach=40";
    assert_near(shadow_length(plot, 10, 99), 19.5, 0.5);
    plot->rasters[1].keys = "role=terrain:reach=1";
    assert_near(shadow_length(plot, 10, 99), 0, 0);
}

/* At 12:00 UTC the sun stands over the meridian of Greenwich, which runs up this map. */
static void a_map_may_have_the_pole_in_its_middle(void **state)
{
    study *camp = begin(state, 21, 100, 1);
    put_on_map(camp, "EPSG:3031", -10.5, -50, 1, -1);
    camp->options.period.when = "2027-12-25T12:00";
    camp->options.period.zone = "UTC";
    fill(camp, camp->heights, (gn_cells){5, 90, 11, 5}, 20);
    assert_near(shadow_length(camp, 10, 89), 0.9728 * 20 / tan(gn_radians(23.43)), 1);
}

static void a_model_lies_on_the_map_that_its_key_names(void **state)
{
    study *site = begin(state, 2, 1, 1);
    if (!GN_HAVE_GDAL)
        skip();
    test_write_text("fin.obj", "v 1669772 8399738 0\nv 1669812 8399738 0\n"
                               "v 1669812 8399738 20\nv 1669772 8399738 20\nf 1 2 3 4\n");
    site->options.site = (gn_site_options){(const char *[]){"fin.obj:epsg=3857"}, .input_count = 1};
    site->options.points = test_write_text("p.csv", "lat,lon,z\n60.00030,15,0\n60.00032,15,0\n");
    assert_ok(try_to_run(site));
    assert_memory_equal(site->results, ((float[]){0, 1}), 8); /* 33.4 and 35.7 m away */
    site->options.site.inputs = (const char *[]){"fin.obj:epsg=4326"};
    assert_fails(try_to_run(site), GN_ERROR_UNSUPPORTED, "projected");
}

static gn_status count_reads(void *user, gn_cells cells, float *heights, size_t row_length)
{
    size_t *reads_of_last_row = user, ridge_row = 0;
    *reads_of_last_row += cells.row + cells.rows == 2000 && cells.column == 0;
    return read_ridge(&ridge_row, cells, heights, row_length);
}

static void a_proposal_surveys_the_raster_once_and_overwrites_no_input(void **state)
{
    study *strip = begin(state, 200, 2000, 1);
    raise_sun(strip, 45);
    size_t reads = 0;
    strip->rasters[0].values = NULL;
    strip->rasters[0].layer = (gn_layer){count_reads, &reads};
    test_write_text("fin.csv", "0,-9,1\n");
    test_write_text("fin.obj", "v 9 -80 0\nv 19 -80 0\nv 12 -80 7\nf 1 2 3\n");
    strip->options.proposed = (const char *[]){"fin.obj:up=z"};
    strip->options.proposed_count = 1;
    strip->options.memory = 1000000;
    memcpy(strip->options.area, (double[]){0, 0, 200, -1000}, sizeof strip->options.area);
    assert_ok(try_to_run(strip));
    assert_int_equal(reads, 1);

    strip->options.points = "fin.csv";
    strip->options.outputs = (const char *[]){"./fin.csv"};
    strip->options.output_count = 1;
    assert_fails(try_to_run(strip), GN_ERROR_ARGUMENT, "is an input");
}

static void cells_that_a_raster_raises_count_as_built_over(void **state)
{
    study *lot = begin(state, 4, 5, 1);
    raise_sun(lot, 45);
    put_on_map(lot, NULL, 0, 0, 1, 1);
    lot->options.proposed = (const char *[]){"new.asc:role=above"};
    lot->options.proposed_count = 1;
    test_write_text("new.asc", "ncols 4\nnrows 5\nxllcorner 0\nyllcorner -5\ncellsize 1\n"
                               "0 0 0 0\n0 0 0 0\n0 0 0 0\n0 2 2 0\n0 0 0 0\n");
    gn_sun_job *job;
    assert_ok(gn_sun_job_create(lot->context, &lot->options, &job));
    assert_ok(gn_sun_job_run(job, NULL));
    assert_near(gn_sun_job_report(job)->built_over, 2 / 20.0, 1e-6);
    assert_near(gn_sun_job_report(job)->unbuilt_layers[GN_SUN_LOSS].mean, 4 / 18.0, 1e-6);
    gn_sun_job_destroy(job);
}

static void points_in_degrees_stand_on_the_raster(void **state)
{
    study *tower = begin(state, 21, 100, 1);
    put_on_map(tower, "EPSG:32633", 499994.75, 6651461.19, 0.5, 0.5);
    fill(tower, tower->heights, (gn_cells){0, 0, 21, 100}, 7);
    fill(tower, tower->heights, (gn_cells){5, 90, 11, 5}, 27);
    tower->options.points = test_write_text("p.csv", "name,Latitude,Longitude\nnear,60.0002,15\n"
                                                     "far,60.0004,15\noff,60.1,15\n");
    gn_sun_job *job;
    assert_ok(gn_sun_job_create(tower->context, &tower->options, &job));
    assert_ok(gn_sun_job_run(job, NULL));
    const gn_sun_report *report = gn_sun_job_report(job);
    assert_memory_equal(report->values, ((float[]){0, 1}), 8);
    assert_true(isnan(report->values[2]));
    assert_string_equal(report->points[1].labels[0], "far");
    assert_near(report->points[1].position.z, 7, 1e-3);
    assert_near(report->layers[0].mean, 0.5, 0);
    assert_fails(gn_sun_job_run(job, NULL), GN_ERROR_ARGUMENT, "once");
    gn_sun_job_destroy(job);
}

/* Tries a spread of the job's allocations. */
static void a_refused_allocation_leaks_nothing_and_leaves_no_file(void **state)
{
    study *yard = begin(state, 12, 12, 1);
    raise_sun(yard, 40);
    yard->heights[70] = 3;
    test_write_text("shed.obj", "v 2 -9 0\nv 5 -9 0\nv 3 -8 3\nf 1 2 3\n");
    yard->options.proposed = (const char *[]){"shed.obj:up=z"};
    yard->options.proposed_count = 1;
    yard->options.outputs = (const char *[]){"a.npy", GN_HAVE_ZLIB ? "a.html" : "a.csv"};
    yard->options.output_count = 2;
    test_heap heap = {0};
    gn_context_options options = {.threads = 1, .allocator = test_heap_allocator(&heap)};
    yard->context = test_context_create(&options);
    size_t held = heap.live_blocks, failures = 0;
    for (size_t turn = 1;; turn += 3, failures++) {
        heap.refused_request = heap.requests + turn;
        gn_status status = try_to_run(yard);
        assert_int_equal(heap.live_blocks, held);
        if (status == GN_OK)
            break;
        assert_int_equal(status, GN_ERROR_MEMORY);
        remove("a.npy"); /* which may be whole by then */
        assert_int_equal(test_sandbox_count(), 1);
    }
    assert_true(failures > 20);
    test_context_destroy(yard->context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_tower_casts_the_same_shadow_on_every_map),
        sandboxed_test(nodata_and_low_ground_leave_a_shadow_as_it_is),
        sandboxed_test(a_noon_shadow_in_bergen_points_to_true_north),
        sandboxed_test(a_pole_one_cell_wide_casts_an_unbroken_shadow),
        sandboxed_test(light_falls_under_the_sunward_edge_of_a_canopy),
        sandboxed_test(a_ridge_shades_five_kilometres),
        sandboxed_test(tiles_and_areas_give_what_one_run_gives),
        sandboxed_test(a_loss_is_the_difference_of_two_studies_in_any_memory),
        sandboxed_test(a_proposal_gives_what_a_study_of_the_new_site_gives),
        sandboxed_test(points_in_no_order_are_stood_on_a_large_raster_in_few_reads),
        sandboxed_test(heights_above_the_ground_are_not_taken_for_a_surface),
        sandboxed_test(the_usual_marks_are_nodata_though_the_file_does_not_say_so),
        sandboxed_test(terrain_beyond_the_grid_casts_shade_or_is_refused),
        sandboxed_test(a_map_may_have_the_pole_in_its_middle),
        sandboxed_test(a_model_lies_on_the_map_that_its_key_names),
        sandboxed_test(a_proposal_surveys_the_raster_once_and_overwrites_no_input),
        sandboxed_test(cells_that_a_raster_raises_count_as_built_over),
        sandboxed_test(points_in_degrees_stand_on_the_raster),
        sandboxed_test(a_refused_allocation_leaks_nothing_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
