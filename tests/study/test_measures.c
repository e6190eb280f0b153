/* Each measure against its closed form, and a study's failures. */
#include "jobs/study/schedule.h"
#include "study/field.h"
#include "support/host.h"
#include "support/shapes.h"

#define BIT(measure) (1u << GN_MEASURE_##measure)

static float value(const test_results *results, gn_measure measure, size_t receiver)
{
    return results->measures[measure][receiver];
}

/* A wall to the east of cell 0, and minutes in which the sun is either east or west. */
static void spells_are_counted_and_timed(void **state)
{
    test_field *field = test_field_create(3, 2, 1, false);
    field->surface.values[1] = field->surface.values[4] = 10;
    gn_vec3 suns[240];
    for (int minute = 0; minute < 240; minute++) {
        bool is_west =
            (minute >= 10 && minute < 13) || (minute >= 30 && minute < 80) || minute >= 170;
        suns[minute] = test_sky_direction(is_west ? 270 : 90, minute < 5 ? -3 : 30);
    }
    gn_period period = test_period(suns, 240, 60);
    gn_study_options options = {BIT(VISIBILITY) | BIT(HOURS) | BIT(LONGEST) | BIT(FIRST) |
                                BIT(LAST)};
    for (int has_least = 0; has_least < 2; has_least++) {
        options.min_spell = has_least ? 300 : 0;
        test_results results;
        assert_ok(test_study(*state, &field->site, &period, &options, &results));
        assert_near(value(&results, GN_MEASURE_VISIBILITY, 0), 123.0 / 235, 1e-6);
        assert_near(60 * value(&results, GN_MEASURE_HOURS, 0), has_least ? 120 : 123, 1e-4);
        assert_near(60 * value(&results, GN_MEASURE_LONGEST, 0), 70, 1e-4);
        assert_near(60 * value(&results, GN_MEASURE_FIRST, 0), has_least ? 30 : 10, 1e-3);
        assert_near(60 * value(&results, GN_MEASURE_LAST, 0), 240, 1e-3);
        assert_near(60 * value(&results, GN_MEASURE_LONGEST, 1), 235, 1e-4);
        test_results_free(&results);
    }
    options.min_elevation = 31;
    test_results results;
    assert_ok(test_study(*state, &field->site, &period, &options, &results));
    assert_true(value(&results, GN_MEASURE_HOURS, 1) == 0 &&
                isnan(value(&results, GN_MEASURE_FIRST, 1)));
    test_results_free(&results);
    free(period.moments);
    test_field_free(field);
}

static void a_street_sees_its_share_of_the_sky(void **state)
{
    enum {
        ACROSS = 15,
        ALONG = 301
    };
    test_field *field = test_field_create(ACROSS, ALONG, 2, false);
    field->site.is_flat = true;
    for (size_t i = 0; i < (size_t)ACROSS * ALONG; i++)
        field->surface.values[i] = i % ACROSS >= 5 && i % ACROSS < 10 ? 0 : 10;
    gn_period period = test_period(&(gn_vec3){0, 0, 1}, 1, 60);
    gn_study_options options = {BIT(SKY_VIEW), .area = {0, ALONG / 2, ACROSS, 1}};
    test_results results;
    assert_ok(test_study(*state, &field->site, &period, &options, &results));
    assert_near(value(&results, GN_MEASURE_SKY_VIEW, ALONG / 2 * ACROSS + 7), 1 / sqrt(5), 0.003);
    assert_near(value(&results, GN_MEASURE_SKY_VIEW, ALONG / 2 * ACROSS + 4), 1, 1e-6);
    test_results_free(&results);
    free(period.moments);
    test_field_free(field);
}

/* Two hours of 800 W/m2 from the south, 30 degrees high, and 0.2 kWh/m2 from the sky. */
static void irradiation_follows_the_surface(void **state)
{
    gn_vec3 sun = test_sky_direction(180, 30);
    gn_period period = test_period(&sun, 1, 7200);
    period.moments->direct_irradiance = 800;
    period.has_weather = true;
    period.diffuse_irradiation = 0.2;
    gn_study_options options = {BIT(IRRADIATION) | BIT(SKY_VIEW)};
    test_results results;

    test_field *slope = test_field_create(9, 9, 1, false);
    slope->site.footing.up.z = 1 / 0.3048;
    for (size_t row = 0; row < 9; row++)
        for (size_t column = 0; column < 9; column++)
            slope->surface.values[9 * row + column] =
                (float)(-tan(gn_radians(20)) * (double)row / 0.3048);
    assert_ok(test_study(*state, &slope->site, &period, &options, &results));
    double view = (1 + cos(gn_radians(20))) / 2;
    assert_near(value(&results, GN_MEASURE_SKY_VIEW, 40), view, 1e-3);
    assert_near(value(&results, GN_MEASURE_IRRADIATION, 40), 1.6 * sin(gn_radians(50)) + 0.2 * view,
                1e-3);
    test_results_free(&results);
    test_field_free(slope);

    /* With y up and nothing in the way: a south wall, a north wall, no normal, and a hole. */
    gn_site empty = {.footing = {.east = {1, 0, 0}, .north = {0, 0, -1}, .up = {0, 1, 0}}};
    float positions[12] = {[9] = NAN}, normals[12] = {0, 0, 2, 0, 0, -1};
    options.points = &(gn_receivers){4, 1, positions, .normals = normals};
    assert_ok(test_study(*state, &empty, &period, &options, &results));
    assert_near(value(&results, GN_MEASURE_IRRADIATION, 0), 1.6 * cos(gn_radians(30)) + 0.1, 1e-4);
    assert_near(value(&results, GN_MEASURE_IRRADIATION, 1), 0.1, 1e-4);
    assert_near(value(&results, GN_MEASURE_IRRADIATION, 2), 0.8 + 0.2, 1e-4);
    assert_true(isnan(value(&results, GN_MEASURE_IRRADIATION, 3)));
    test_results_free(&results);
    free(period.moments);
}

static gn_scene *build_tower(gn_context *context, gn_vec3 foot)
{
    test_shape tower = {0};
    test_add_box(&tower, gn_vec3_add(foot, (gn_vec3){-2, -2, -1}),
                 gn_vec3_add(foot, (gn_vec3){2, 2, 10}));
    gn_scene *scene = test_scene_build(context, &tower);
    test_shape_free(&tower);
    return scene;
}

static void a_mesh_shades_cells_and_many_points(void **state)
{
    const size_t side = 100, count = side * side;
    test_field *field = test_field_create(side, side, 1, false);
    gn_scene *tower =
        build_tower(*state, gn_vec3_add(field->site.grid.corner, (gn_vec3){50, -50, 0}));
    field->site.scene = tower;
    gn_vec3 sun = test_sky_direction(90, 45), *centres = test_array(count, sizeof *centres);
    for (size_t i = 0; i < count; i++)
        centres[i] = test_field_centre(field, i % side, i / side);
    gn_period period = test_period(&sun, 1, 3600);
    gn_receivers points = {count, 1, .positions_double = &centres->x};
    for (int has_points = 0; has_points < 2; has_points++) {
        test_results results;
        assert_ok(test_study(*state, &field->site, &period,
                             &(gn_study_options){.points = has_points ? &points : NULL}, &results));
        for (size_t i = 0; i < count; i++) {
            bool is_shaded = i / side >= 48 && i / side < 52 && i % side >= 38 && i % side < 52;
            assert_true(value(&results, GN_MEASURE_HOURS, i) == (float)!is_shaded);
        }
        test_results_free(&results);
    }
    free(period.moments);
    free(centres);
    gn_scene_destroy(tower);
    test_field_free(field);
}

static gn_period *create_year(gn_context *context, const gn_place *place)
{
    gn_period_options options = gn_period_options_default();
    options.when = "2027";
    options.step = "30m";
    gn_period *year;
    if (!GN_HAVE_ERFA)
        skip();
    assert_ok(gn_period_create(context, place, &options, &year));
    return year;
}

static void a_year_has_the_suns_of_under_a_hundred_days(void **state)
{
    gn_period *year = create_year(*state, &(gn_place){48, 11, 0});
    gn_schedule schedule;
    assert_ok(gn_schedule_plan(*state, year, &schedule));
    assert_in_range(schedule.sun_count, 1, 95 * 48);
    assert_int_equal(schedule.visit_count, year->moment_count);
    for (size_t i = 0; i < schedule.visit_count; i++) {
        gn_vec3 exact = gn_vec3_normalize(year->moments[schedule.visits[i].moment].sun);
        gn_vec3 merged = gn_vec3_normalize(schedule.suns[schedule.visits[i].sun].position);
        assert_true(gn_vec3_length(gn_vec3_sub(exact, merged)) <= gn_radians(0.25));
    }
    gn_schedule_release(*state, &schedule);
    gn_period_destroy(year);
}

static void merged_suns_give_what_all_of_them_do(void **state)
{
    test_field *field = test_field_create(16, 16, 3, false);
    test_field_fill(field, &(test_random){5}, 0);
    field->site.footing.place = (gn_place){48, 11, 0};
    gn_period *year = create_year(*state, &field->site.footing.place);
    gn_study_options options = {BIT(HOURS) | BIT(LONGEST), .min_spell = 3600,
                                .wants_timeline = true};
    test_results merged, exact;
    assert_ok(test_study(*state, &field->site, year, &options, &merged));
    year->spans_days = false;
    assert_ok(test_study(*state, &field->site, year, &options, &exact));
    size_t differing = 0;
    for (size_t i = 0; i < merged.count * merged.moments; i++)
        differing += merged.timeline[i] != exact.timeline[i];
    assert_in_range(differing, 1, merged.count * merged.moments / 500);
    for (size_t i = 0; i < merged.count; i++) {
        assert_near(value(&merged, GN_MEASURE_HOURS, i), value(&exact, GN_MEASURE_HOURS, i), 25);
        double spell = 0, longest = 0;
        for (size_t m = 0; m < merged.moments; m++) {
            spell = merged.timeline[m * merged.count + i] ? spell + year->moments[m].seconds : 0;
            longest = fmax(longest, spell >= options.min_spell ? spell / 3600 : 0);
        }
        assert_near(value(&merged, GN_MEASURE_LONGEST, i), longest, 1e-4);
    }
    test_results_free(&merged);
    test_results_free(&exact);
    gn_period_destroy(year);
    test_field_free(field);
}

static gn_status try_study(gn_context *context, const gn_site *site, const gn_period *period,
                           gn_study_options options)
{
    test_results results;
    gn_status status = test_study(context, site, period, &options, &results);
    test_results_free(&results);
    return status;
}

static void bad_settings_are_named(void **state)
{
    test_field *field = test_field_create(4, 4, 1, false);
    gn_site *site = &field->site;
    gn_period period = test_period(&(gn_vec3){0, 0, 1}, 1, 0);
    assert_fails(try_study(*state, site, &period, (gn_study_options){BIT(IRRADIATION)}),
                 GN_ERROR_ARGUMENT, "weather");
    period.is_instant = true;
    assert_fails(try_study(*state, site, &period, (gn_study_options){BIT(LONGEST)}),
                 GN_ERROR_ARGUMENT, "'longest' needs a period");
    assert_fails(try_study(*state, site, &period, (gn_study_options){.area = {2, 2, 3, 1}}),
                 GN_ERROR_ARGUMENT, "the area");
    assert_fails(try_study(*state, site, &period, (gn_study_options){.height = NAN}),
                 GN_ERROR_ARGUMENT, "height");
    site->footing.north = site->footing.east;
    assert_fails(try_study(*state, site, &period, (gn_study_options){0}), GN_ERROR_ARGUMENT,
                 "east, north and up");
    site->surface.read = NULL;
    assert_fails(try_study(*state, site, &period, (gn_study_options){0}), GN_ERROR_ARGUMENT,
                 "needs points");
    free(period.moments);
    test_field_free(field);
}

static bool cancel(void *user, const char *phase, double done)
{
    (void)user;
    (void)done;
    return strcmp(phase, "sun") != 0;
}

static void failures_leave_nothing_behind(void **state)
{
    (void)state;
    test_field *field = test_field_create(20, 12, 1, true);
    test_field_fill(field, &(test_random){2}, 0);
    gn_vec3 sun = test_sky_direction(100, 20), point = test_field_centre(field, 3, 3);
    gn_period period = test_period(&sun, 1, 60);
    period.spans_days = true;
    gn_receivers points = {1, 1, .positions_double = &point.x};
    test_heap heap = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){1, .allocator = test_heap_allocator(&heap)});
    size_t held = gn_context_memory(context);
    for (int has_points = 0; has_points < 2; has_points++) {
        gn_study_options options = {BIT(LONGEST), true, .points = has_points ? &points : NULL};
        gn_status status = GN_ERROR_MEMORY;
        for (size_t request = 1; status == GN_ERROR_MEMORY; request++) {
            heap.refused_request = heap.requests + request;
            status = try_study(context, &field->site, &period, options);
            assert_int_equal(gn_context_memory(context), held);
        }
        assert_ok(status);
    }
    test_context_destroy(context);

    context = test_context_create(&(gn_context_options){.on_progress = cancel});
    assert_fails(try_study(context, &field->site, &period, (gn_study_options){0}),
                 GN_ERROR_CANCELLED, "sun");
    test_context_destroy(context);
    free(period.moments);
    test_field_free(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(spells_are_counted_and_timed),
        test_with_context(a_street_sees_its_share_of_the_sky),
        test_with_context(irradiation_follows_the_surface),
        test_with_context(a_mesh_shades_cells_and_many_points),
        test_with_context(a_year_has_the_suns_of_under_a_hundred_days),
        test_with_context(merged_suns_give_what_all_of_them_do),
        test_with_context(bad_settings_are_named),
        cmocka_unit_test(failures_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
