/* Swept cells against a search through every edge and box in doubles, against traced points, and
 * against themselves when the work is cut up differently. */
#include "study/field.h"
#include "support/host.h"

#define EARTH_RADIUS 6371000.0
#define TOO_CLOSE_TO_CALL 1e-3 /* metres */
#define SUNS 28

/* A ray in columns, rows and metres up, for each metre along the ground. */
typedef struct ray {
    gn_vec3 start, step;
} ray;

static double height_of(const ray *r, double metres)
{
    return r->start.z + r->step.z * metres + metres * metres / (2 * EARTH_RADIUS);
}

static double depth_under_edge(const test_field *field, const ray *r, size_t x, size_t y,
                               size_t across, size_t down)
{
    const gn_grid *grid = &field->site.grid;
    if (x + across >= grid->columns || y + down >= grid->rows)
        return -INFINITY;
    gn_vec3 edge = {(double)across, (double)down, 0};
    gn_vec3 offset = {(double)x - r->start.x, (double)y - r->start.y, 0};
    double area = gn_vec3_cross(r->step, edge).z;
    double metres = gn_vec3_cross(offset, edge).z / area,
           share = gn_vec3_cross(offset, r->step).z / area;
    if (!(fabs(area) > 1e-9 && metres > 1e-6 && share > -1e-9 && share < 1 + 1e-9))
        return -INFINITY;
    const float *from = field->surface.values + y * grid->columns + x;
    double a = *from, b = from[down * grid->columns + across];
    return (share < 1e-9 ? a : share > 1 - 1e-9 ? b : a + share * (b - a)) - height_of(r, metres);
}

/* A ray that only clips the box's corner is too close to call. */
static double depth_in_box(const ray *r, size_t x, size_t y, double bottom, double top)
{
    double enter = 0, leave = 1e9, centre[] = {(double)x, (double)y};
    for (int axis = 0; axis < 2; axis++) {
        double offset = centre[axis] - gn_vec3_get(r->start, axis),
               pace = gn_vec3_get(r->step, axis);
        double a = (offset - 0.5) / pace, b = (offset + 0.5) / pace;
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    if (!(bottom < top) || (enter == 0 && top == r->start.z))
        return -INFINITY;
    return fmin(leave - enter, fmin(top - height_of(r, enter), height_of(r, leave) - bottom));
}

/* 255 V, or -1 if it is too close to call. */
static int search(const test_field *field, const ray *r)
{
    const gn_grid *grid = &field->site.grid;
    double solid = -INFINITY, foliage = -INFINITY;
    for (size_t y = 0, i = 0; y < grid->rows; y++)
        for (size_t x = 0; x < grid->columns; x++, i++) {
            gn_vec3 offset = {(double)x - r->start.x, (double)y - r->start.y, 0};
            if (fabs(gn_vec3_cross(offset, r->step).z) > 2 * (fabs(r->step.x) + fabs(r->step.y)))
                continue;
            if (field->site.is_flat)
                solid = fmax(solid, depth_in_box(r, x, y, -1e9, field->surface.values[i]));
            for (size_t edge = 1; edge <= 3 && !field->site.is_flat; edge++)
                solid = fmax(solid, depth_under_edge(field, r, x, y, edge & 1, edge >> 1));
            if (field->top.values)
                foliage = fmax(
                    foliage, depth_in_box(r, x, y, field->bottom.values[i], field->top.values[i]));
        }
    if (solid > TOO_CLOSE_TO_CALL)
        return 0;
    if (solid > -TOO_CLOSE_TO_CALL || fabs(foliage) < TOO_CLOSE_TO_CALL)
        return -1;
    return foliage > 0 ? 51 : 255;
}

/* Suns along the axes and diagonals, near the horizon and the zenith, and at random. */
static gn_period choose_suns(test_random *random, gn_vec3 suns[SUNS])
{
    for (int i = 0; i < SUNS; i++)
        suns[i] = test_sky_direction(i < 8 ? 45.0 * i : test_uniform(random, 0, 360),
                                     i == 8   ? 0.2
                                     : i == 9 ? 89.9
                                              : test_uniform(random, 2, 50));
    return test_period(suns, SUNS, 600);
}

static void check_against_search(gn_context *context, const test_field *field, double height,
                                 test_random *random)
{
    gn_vec3 suns[SUNS];
    gn_period period = choose_suns(random, suns);
    gn_study_options options = {.wants_timeline = true, .height = height, .memory = 1 << 20};
    test_results results;
    assert_ok(test_study(context, &field->site, &period, &options, &results));
    assert_int_equal(results.taken, results.count);

    const gn_grid *grid = &field->site.grid;
    size_t decided = 0, tried = 0;
    for (size_t i = 0; i < SUNS * results.count; i += 1 + (size_t)test_uniform(random, 0, 160)) {
        size_t cell = i % results.count, column = cell % grid->columns, row = cell / grid->columns;
        if (isnan(field->surface.values[cell])) {
            assert_true(isnan(results.measures[GN_MEASURE_HOURS][cell]));
            continue;
        }
        gn_vec3 sun = suns[i / results.count];
        sun = gn_vec3_scale(sun, 1 / hypot(sun.x, sun.y));
        ray r = {{(double)column, (double)row, field->surface.values[cell] + height},
                 {sun.x / grid->column_step.x, sun.y / grid->row_step.y, sun.z}};
        int expected = search(field, &r);
        tried++;
        decided += expected >= 0;
        if (expected >= 0)
            assert_int_equal(results.timeline[i], expected);
    }
    assert_true(decided >= tried * 9 / 10);
    test_results_free(&results);
    free(period.moments);
}

static void cells_get_the_exact_answer(void **state)
{
    test_random random = {7};
    for (int trial = 0; trial < 8; trial++) {
        test_field *field =
            test_field_create(trial == 7 ? 1 : 75 + trial, 83 - 9 * trial, 1.5, trial & 2);
        field->site.is_flat = trial & 1;
        field->site.grid.row_step.y *= trial & 4 ? -1.7 : 1;
        test_field_fill(field, &random, trial % 3 ? 0.03 : 0);
        check_against_search(*state, field, trial == 4 ? 1.5 : 0, &random);
        test_field_free(field);
    }
}

/* A sweep that blurs from line to line loses this shadow within a few cells. */
static void a_thin_pole_casts_all_the_way(void **state)
{
    enum {
        SIDE = 700,
        FOOT = 690
    };
    test_field *field = test_field_create(SIDE, SIDE, 1, false);
    field->site.is_flat = true;
    field->surface.values[FOOT * SIDE + FOOT] = 30;
    gn_vec3 sun = test_sky_direction(153, 2.5);
    gn_period period = test_period(&sun, 1, 3600);
    test_results results;
    assert_ok(test_study(*state, &field->site, &period, &(gn_study_options){0}, &results));
    double slope = tan(gn_radians(2.5));
    double length = EARTH_RADIUS * (sqrt(slope * slope + 2 * 30 / EARTH_RADIUS) - slope);
    for (size_t row = 0; row < FOOT; row++) {
        size_t shaded = 0;
        for (size_t column = 0; column < SIDE; column++)
            shaded += results.measures[GN_MEASURE_HOURS][row * SIDE + column] == 0;
        double metres = (double)(FOOT - row) / -cos(gn_radians(153));
        if (fabs(metres - length) > 1)
            assert_int_equal(shaded > 0, metres < length);
        assert_true(shaded <= 2);
    }
    test_results_free(&results);
    free(period.moments);
    test_field_free(field);
}

static gn_vec3 *list_centres(const test_field *field, size_t count)
{
    gn_vec3 *centres = test_array(count, sizeof *centres);
    for (size_t i = 0; i < count; i++)
        centres[i] =
            test_field_centre(field, i % field->site.grid.columns, i / field->site.grid.columns);
    return centres;
}

/* The map is turned and stretched, so this checks the way from the sky to the grid as well. */
static void traced_points_agree_with_cells(void **state)
{
    test_random random = {3};
    for (int is_flat = 0; is_flat < 2; is_flat++) {
        test_field *field = test_field_create(90, 70, 2, true);
        field->site.is_flat = is_flat;
        field->site.grid.column_step = (gn_vec3){1.6, 1.2, 0};
        field->site.grid.row_step = (gn_vec3){1.8, -2.4, 0};
        field->site.footing =
            (gn_footing){.east = {2, 0.3, 0}, .north = {-0.3, 2, 0}, .up = {0, 0, 1.5}};
        test_field_fill(field, &random, 0.02);
        gn_vec3 suns[SUNS], *centres = list_centres(field, (size_t)90 * 70);
        gn_period period = choose_suns(&random, suns);
        gn_receivers points = {(size_t)90 * 70, 1, .positions_double = &centres->x};
        gn_study_options options = {.wants_timeline = true, .memory = is_flat ? 1 << 20 : 0};
        test_results swept, traced;
        assert_ok(test_study(*state, &field->site, &period, &options, &swept));
        options.points = &points;
        assert_ok(test_study(*state, &field->site, &period, &options, &traced));
        assert_int_equal(traced.taken, traced.count);
        size_t differing = 0;
        for (size_t i = 0; i < SUNS * swept.count; i++)
            differing += swept.timeline[i] != traced.timeline[i];
        assert_in_range(differing, 0, SUNS * swept.count / 1000);
        test_results_free(&swept);
        test_results_free(&traced);
        free(period.moments);
        free(centres);
        test_field_free(field);
    }
}

/* A peak of 1,000 m shades the sea for 88 km under a sun 0.25 degrees high, not for 229 km. */
static void the_earth_curves_away(void **state)
{
    enum {
        LENGTH = 1200
    };
    test_field *field = test_field_create(LENGTH, 3, 200, false);
    for (size_t row = 0; row < 3; row++)
        field->surface.values[row * LENGTH] = 1000;
    gn_vec3 sun = test_sky_direction(270, 0.25);
    gn_period period = test_period(&sun, 1, 3600);
    test_results results;
    assert_ok(test_study(*state, &field->site, &period, &(gn_study_options){0}, &results));
    double slope = tan(gn_radians(0.25)), shaded = 0;
    for (size_t column = 0; column < LENGTH; column++)
        shaded += results.measures[GN_MEASURE_HOURS][LENGTH + column] == 0;
    double length = EARTH_RADIUS * (sqrt(slope * slope + 2 * 1000 / EARTH_RADIUS) - slope);
    assert_near(200 * shaded, length, 200);
    test_results_free(&results);

    /* A point's region may be centred 2.5 km from it. */
    gn_vec3 ends[] = {test_field_centre(field, (size_t)(length - 2500) / 200, 1),
                      test_field_centre(field, (size_t)(length + 2500) / 200, 1)};
    gn_receivers points = {2, 1, .positions_double = &ends->x};
    assert_ok(test_study(*state, &field->site, &period, &(gn_study_options){.points = &points},
                         &results));
    assert_true(results.measures[GN_MEASURE_HOURS][0] == 0 &&
                results.measures[GN_MEASURE_HOURS][1] == 1);
    test_results_free(&results);
    free(period.moments);
    test_field_free(field);
}

static void assert_same_in(const test_results *a, const test_results *b, gn_cells area)
{
    for (int measure = 0; measure < GN_MEASURE_COUNT; measure++)
        for (size_t row = area.row; row < area.row + area.rows; row++)
            assert_memory_equal(a->measures[measure] + row * a->columns + area.column,
                                b->measures[measure] + row * a->columns + area.column,
                                area.columns * sizeof(float));
}

static void results_do_not_depend_on_memory_threads_or_area(void **state)
{
    test_random random = {11};
    test_field *field = test_field_create(530, 150, 12, true);
    test_field_fill(field, &random, 0.01);
    gn_vec3 suns[SUNS];
    gn_period period = choose_suns(&random, suns);
    gn_study_options options = {1 << GN_MEASURE_HOURS | 1 << GN_MEASURE_LONGEST,
                                .min_elevation = 2};
    test_results whole, pieces;
    assert_ok(test_study(*state, &field->site, &period, &options, &whole));

    size_t jobs = 0;
    gn_context *other = test_context_create(&(gn_context_options){
        .threads = 5, .simd = GN_SIMD_BASELINE, .scheduler = test_backward_scheduler(&jobs)});
    options.memory = 1 << 20;
    assert_ok(test_study(other, &field->site, &period, &options, &pieces));
    assert_same_in(&whole, &pieces, (gn_cells){0, 0, 530, 150});
    test_results_free(&pieces);

    options.area = (gn_cells){251, 40, 33, 17};
    assert_ok(gn_study_halo(other, &field->site, &period, &options, 55, &field->site.known));
    assert_in_range(field->site.known.columns, 34, 300);
    assert_ok(test_study(other, &field->site, &period, &options, &pieces));
    assert_int_equal(pieces.taken, 33 * 17);
    assert_same_in(&whole, &pieces, options.area);
    test_results_free(&pieces);
    test_results_free(&whole);
    test_context_destroy(other);
    free(period.moments);
    test_field_free(field);
}

int main(void)
{
    const struct CMUnitTest on_every_tier[] = {test_with_context(cells_get_the_exact_answer)};
    const struct CMUnitTest tests[] = {
        test_with_context(a_thin_pole_casts_all_the_way),
        test_with_context(traced_points_agree_with_cells),
        test_with_context(the_earth_curves_away),
        test_with_context(results_do_not_depend_on_memory_threads_or_area),
    };
    return test_run_on_every_tier(on_every_tier, GN_COUNT(on_every_tier)) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
