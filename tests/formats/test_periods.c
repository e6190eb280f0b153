/* The sun's position, times as people type them, zones and weather. */
#include "formats/models.h"

#include <gnomon/solar.h>

#include <stdio.h>
#include <time.h>

#if GN_HAVE_ERFA
static gn_period *period;

static gn_status try_period(const char *at, gn_period_options texts)
{
    gn_place place;
    assert_ok(gn_place_parse(models_context(), at, &place));
    gn_period_destroy(period);
    if (texts.pressure == 0) {
        texts.pressure = gn_period_options_default().pressure;
        texts.temperature = gn_period_options_default().temperature;
    }
    return gn_period_create(models_context(), &place, &texts, &period);
}

#define TRY_PERIOD(at, ...) try_period((at), (gn_period_options){__VA_ARGS__})
#define OSLO "59.91,10.75"

static gn_sun_position sun_at(size_t moment)
{
    return gn_sun_seen_from(period->moments[moment].sun, &period->place, &period->air);
}

static double hours_above(double elevation)
{
    double seconds = 0;
    for (size_t i = 0; i < period->moment_count; i++)
        seconds += sun_at(i).elevation > elevation ? period->moments[i].seconds : 0;
    return seconds / 3600;
}

static void assert_starts(size_t moment, const char *expected)
{
    char text[GN_TIME_SIZE];
    gn_period_format_time(period, period->moments[moment].start, text);
    assert_string_equal(text, expected);
}

static void the_sun_stands_where_it_is_known_to(void **state)
{
    (void)state;
    /* The example in Reda and Andreas, "Solar Position Algorithm for Solar Radiation Applications".
     */
    assert_ok(TRY_PERIOD("39.742476,-105.1786,1830.14", "2003-10-17 12:30:30-07:00",
                         .pressure = 820, .temperature = 11));
    assert_near(sun_at(0).azimuth, 194.3402, 3e-4);
    assert_near(90 - sun_at(0).true_elevation, 50.1280, 3e-4);
    assert_near(90 - sun_at(0).elevation, 50.1116, 3e-4);

    assert_ok(TRY_PERIOD(OSLO, "2020-05-24 12:00", "Europe/Oslo"));
    assert_near(sun_at(0).azimuth, 153.28, 0.006);
    assert_near(sun_at(0).true_elevation, 48.83, 0.006);
    assert_ok(TRY_PERIOD("28.61,77.21", "2026-03-21T09:00+05:30"));
    assert_near(10 / tan(gn_radians(sun_at(0).true_elevation)), 15.55, 0.01);
    assert_ok(TRY_PERIOD("33\u00b052'S 151.21E", "2026-06-21T12:00", "UTC+10"));
    assert_near(10 / tan(gn_radians(sun_at(0).true_elevation)), 15.6, 0.05);
    assert_true(cos(gn_radians(sun_at(0).azimuth)) > 0.99);

    assert_ok(TRY_PERIOD("68.86,16", "2027-06-21"));
    assert_near(hours_above(0), 24, 1e-6);
    assert_ok(TRY_PERIOD("68.86,16", "2027-12-21", "Europe/Oslo"));
    assert_near(hours_above(0), 0, 0);
}

static void a_position_becomes_a_direction_in_a_models_axes(void **state)
{
    (void)state;
    gn_sun_position east = {.azimuth = 90, .elevation = 30};
    assert_vector(gn_sun_direction(east, 0, false), sqrt(0.75), 0, 0.5);
    assert_vector(gn_sun_direction(east, 90, false), 0, -sqrt(0.75), 0.5);
    assert_vector(gn_sun_direction(east, 90, true), 0, 0.5, sqrt(0.75));
}

static void one_instant_has_many_spellings(void **state)
{
    (void)state;
    static const char *const spellings[][2] = {{"2027-03-21T13:00Z"},
                                               {"20270321T140000+0100"},
                                               {" 2027-3-21 2pm ", "europe/stockholm"},
                                               {"2027-03-21t18:30:00.0 +05:30", "Asia/Tokyo"},
                                               {"2027-03-21 9:00", "America/New York"},
                                               {"2027-03-21T06", "-7"},
                                               {"2027-03-21 13:00 UTC"},
                                               {"2027/03/21 13:00Z"},
                                               {"2027.3.21T13:00Z"},
                                               {"2027-03-21T15:00", "GMT+2"}};
    for (size_t i = 0; i < GN_COUNT(spellings); i++) {
        assert_ok(TRY_PERIOD(OSLO, spellings[i][0], spellings[i][1]));
        assert_true(period->is_instant);
        assert_near(period->moments[0].start, 1805634000, 0);
    }
    double seconds;
    assert_ok(gn_duration_parse(models_context(), "x", "1h 30 min", &seconds));
    assert_near(seconds, 5400, 0);
}

static void ranges_and_places_have_many_spellings(void **state)
{
    (void)state;
    static const char *const ranges[] = {"2027-12-30..2028", "2027/12/30/2028", "2027.12.30..2028",
                                         "2027-12-30 to 2028-12", "2027-12-30\u20132028"};
    for (size_t i = 0; i < GN_COUNT(ranges); i++) {
        assert_ok(TRY_PERIOD("S33.87 W 70.5", ranges[i], .step = "12h"));
        assert_int_equal(period->day_count, 368);
    }
    assert_near(period->place.latitude, -33.87, 0);
    assert_near(period->place.longitude, -70.5, 0);
    assert_ok(TRY_PERIOD(OSLO, "2027/2028", .step = "12h"));
    assert_int_equal(period->day_count, 731);
}

static void unclear_times_are_refused(void **state)
{
    (void)state;
    static const struct {
        gn_period_options texts;
        const char *words;
    } cases[] = {{{"2027-03-21T14:00"}, "add --tz"},
                 {{"2027-03-21", NULL, "09:00..15:00"}, "add --tz"},
                 {{"2027-03-28T02:30", "Europe/Oslo"}, "does not exist"},
                 {{"2127-10-26T02:30", "Europe/Oslo"}, "happens twice"},
                 {{"2027-02-29"}, "no such date"},
                 {{"21/03/2027"}, "starts with its year"},
                 {{"2027-03-21T25:00Z"}, "no such time"},
                 {{"2027-03-22..2027-03-21"}, "must end after"},
                 {{"2027", "Europe/Olso"}, "unknown zone"},
                 {{"2027", "../../../etc/passwd"}, "unknown zone"},
                 {{"2027", "Europe"}, "not a time zone"},
                 {{"2027", "UTC", "15:00..09:00"}, "must end after"},
                 {{"2027", .step = "5"}, "its unit"},
                 {{"2027", .step = "0s"}, "from 1s"}};
    for (size_t i = 0; i < GN_COUNT(cases); i++)
        assert_fails(try_period(OSLO, cases[i].texts), GN_ERROR_ARGUMENT, cases[i].words);
    assert_fails(TRY_PERIOD(OSLO, "2027", .step = "1s"), GN_ERROR_LIMIT, "longer --step");
    gn_place place;
    assert_fails(gn_place_parse(models_context(), "139.7,35.5", &place), GN_ERROR_ARGUMENT,
                 "latitude comes first");
}

static void zones_agree_with_the_c_library(void **state)
{
    (void)state;
    static const char *const zones[] = {"Europe/Dublin",       "America/Santiago",
                                        "Australia/Lord_Howe", "Africa/Casablanca",
                                        "America/Nuuk",        "Asia/Kathmandu"};
    test_random random = {7};
    for (size_t i = 0; i < GN_COUNT(zones); i++) {
        assert_ok(TRY_PERIOD(OSLO, "2027-01-01T00:00Z", zones[i]));
        setenv("TZ", zones[i], 1);
        tzset();
        for (int turn = 0; turn < 2000; turn++) {
            time_t time = (time_t)test_uniform(&random, 0, 4e9);
            char ours[GN_TIME_SIZE], theirs[GN_TIME_SIZE];
            gn_period_format_time(period, (double)time, ours);
            strftime(theirs, sizeof theirs, "%FT%T", localtime_r(&time, &(struct tm){0}));
            assert_memory_equal(ours, theirs, strlen(theirs));
        }
    }
}

static void steps_fill_their_hours(void **state)
{
    (void)state;
    assert_ok(TRY_PERIOD(OSLO, "2027-03-21T09:00..10:05", "Europe/Oslo", NULL, "30m"));
    assert_int_equal(period->moment_count, 3);
    assert_near(period->moments[2].seconds, 300, 0);
    assert_near(period->moments[2].clock, 10, 0);

    assert_ok(TRY_PERIOD(OSLO, "2027-03-27..2027-03-28", "Europe/Oslo", "9:00..15:00"));
    assert_true(period->spans_days);
    assert_near(hours_above(-90), 12, 1e-6);
    assert_starts(period->moment_count / 2, "2027-03-28T09:00:00+02:00");

    assert_ok(TRY_PERIOD(OSLO, "2027-03-21T12:00", "solar"));
    assert_near(sun_at(0).azimuth, 180, 1e-3);
    assert_starts(0, "2027-03-21T12:00:00");

    /* Samoa's clock is a whole day ahead of its longitude. */
    assert_ok(TRY_PERIOD("-13.8,-171.8", "2027-03-21", "Pacific/Apia", NULL, "1h"));
    assert_starts(11, "2027-03-21T12:00:00+13:00");

    assert_ok(TRY_PERIOD(OSLO, "2028", .step = "1h"));
    assert_int_equal(period->day_count, 366);
    for (size_t day = 0; day < 366; day++) /* the steps lie alike about noon */
        assert_near(sun_at(24 * day + 11).azimuth + sun_at(24 * day + 12).azimuth, 360, 0.02);
}

/* Direct light is 100 x the hour that a record ends, and diffuse light is the day of the month. */
static const char *write_weather(char separator, int days)
{
    FILE *file = fopen("year.epw", "w");
    char text[200];
    for (int line = -2; line < 24 * days; line++) {
        time_t time = 3600 * (time_t)line;
        struct tm t = *gmtime(&time);
        snprintf(text, sizeof text, "%d,%d,%d,%d,60,A7,0,0,0,0,0,0,0,0,%d,%d,0\r\n",
                 1990 + t.tm_mon, t.tm_mon + 1, t.tm_mday, t.tm_hour + 1,
                 line == 24 * 9 + 11 ? 9999 : 100 * (t.tm_hour + 1), t.tm_mday);
        if (line < 0)
            snprintf(text, sizeof text, "%s",
                     line == -2
                         ? "\xef\xbb\xbfLOCATION,Athens, Attica,-,GRC,x,1,38.0,23.75,2.0,175\r\n"
                         : "DATA PERIODS,1,1,Data,Sunday, 1/ 1,12/31\r\n");
        for (const char *c = text; *c; c++)
            fputc(*c == ',' ? separator : *c == '.' && separator == ';' ? ',' : *c, file);
    }
    fclose(file);
    return "year.epw";
}

static void weather_is_matched_by_date_and_hour(void **state)
{
    (void)state;
    for (const char *separator = ",;"; *separator; separator++) {
        /* In summer the clock is an hour ahead of the file's. */
        assert_ok(TRY_PERIOD("38,23.7", "2027-07-05T11:30..13:30", "Europe/Athens", NULL, "1h"));
        assert_ok(gn_period_read_weather(period, write_weather(*separator, 365)));
        assert_near(period->moments[0].direct_irradiance, 1150, 1e-6);
        assert_near(period->diffuse_irradiation, 0.01, 1e-9);
    }
    assert_ok(TRY_PERIOD("48,23.7", "2028-02-29T11:00..12:00+02:00"));
    assert_ok(gn_period_read_weather(period, "year.epw"));
    assert_near(period->diffuse_irradiation, 0.028, 1e-9);
    assert_non_null(strstr(test_message(), "km from the site"));

    assert_ok(TRY_PERIOD("38,23.7", "2027-01-10T11:30+02:00"));
    assert_ok(gn_period_read_weather(period, "year.epw"));
    assert_near(period->moments[0].direct_irradiance, 1200, 1);
    assert_fails(gn_period_read_weather(period, write_weather(',', 5)), GN_ERROR_FORMAT,
                 "month 1, day 10");
    assert_fails(gn_period_read_weather(period, test_write_text("x.epw", "a,b")), GN_ERROR_FORMAT,
                 "LOCATION");
}

static int tear_down(void **state)
{
    gn_period_destroy(period);
    return models_tear_down(state);
}
#else
static void a_build_without_erfa_says_what_to_install(void **state)
{
    (void)state;
    assert_fails(gn_sun_at(models_context(), 0, &(gn_vec3){0}), GN_ERROR_UNSUPPORTED,
                 "liberfa-dev");
}
#define tear_down models_tear_down
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#if GN_HAVE_ERFA
        cmocka_unit_test(the_sun_stands_where_it_is_known_to),
        cmocka_unit_test(a_position_becomes_a_direction_in_a_models_axes),
        cmocka_unit_test(one_instant_has_many_spellings),
        cmocka_unit_test(ranges_and_places_have_many_spellings),
        cmocka_unit_test(unclear_times_are_refused),
        cmocka_unit_test(zones_agree_with_the_c_library),
        cmocka_unit_test(steps_fill_their_hours),
        cmocka_unit_test(weather_is_matched_by_date_and_hour),
#else
        cmocka_unit_test(a_build_without_erfa_says_what_to_install),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, tear_down);
}
