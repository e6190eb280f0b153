/* Height fields: against their own triangles, and on the cases that sun studies depend on. */
#include "cpu/grids.h"

static const gn_vec3 down = {0, 0, -1};

static gn_vec3 point_of(const gn_heights *field, double column, double row, double height)
{
    return gn_vec3_add(field->origin,
                       (gn_vec3){column * field->column_step, row * field->row_step, height});
}

static gn_vec3 centre_of(const gn_heights *field, uint32_t column, uint32_t row)
{
    bool is_inside = column < field->columns && row < field->rows;
    return point_of(field, column + 0.5, row + 0.5,
                    is_inside ? field->values[row * field->columns + column] : NAN);
}

static void add_unless_hole(test_shape *shape, gn_vec3 a, gn_vec3 b, gn_vec3 c)
{
    if (!isnan(a.z + b.z + c.z))
        test_add_triangle(shape, a, b, c);
}

static void add_flat_cell(test_shape *shape, const gn_heights *field, uint32_t column, uint32_t row)
{
    gn_vec3 here = centre_of(field, column, row);
    const gn_vec3 edges[2] = {{field->column_step, 0, 0}, {0, field->row_step, 0}};
    if (!isnan(here.z))
        test_add_quad(shape, here, edges[0], edges[1]);
    for (int axis = 0; axis < 2; axis++) {
        gn_vec3 next = centre_of(field, column + !axis, row + axis);
        if (fabs(next.z - here.z) > 0)
            test_add_quad(shape, gn_vec3_scale(gn_vec3_add(here, next), 0.5), edges[!axis],
                          (gn_vec3){0, 0, next.z - here.z});
    }
}

static test_shape triangulate(const gn_heights *field)
{
    test_shape shape = {0};
    for (uint32_t y = 0; y < field->rows; y++)
        for (uint32_t x = 0; x < field->columns; x++) {
            gn_vec3 first = centre_of(field, x, y), last = centre_of(field, x + 1, y + 1);
            if (field->is_flat) {
                add_flat_cell(&shape, field, x, y);
                continue;
            }
            add_unless_hole(&shape, first, centre_of(field, x + 1, y), last);
            add_unless_hole(&shape, first, last, centre_of(field, x, y + 1));
        }
    return shape;
}

/* Rough hills with towers. Release the values with free. */
static gn_heights make_town(test_random *random, double hole_share)
{
    gn_heights field = {(uint32_t)test_uniform(random, 17, 40),
                        (uint32_t)test_uniform(random, 17, 40), .column_step = 1, .row_step = 1};
    float *values = test_array((size_t)field.columns * field.rows, sizeof *values);
    for (uint32_t y = 0; y < field.rows; y++)
        for (uint32_t x = 0; x < field.columns; x++) {
            double draw = test_uniform(random, 0, 1), hill = 3 * sin(0.3 * x) * cos(0.4 * y);
            values[y * field.columns + x] =
                draw < hole_share ? NAN : (float)(hill + draw / 2 + (draw > 0.97 ? 6 : 0));
        }
    field.values = values;
    return field;
}

static gn_scene *build(gn_context *context, const gn_heights *field)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_heights(scene, field, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static void fields_match_their_triangles(void **state)
{
    test_random random = {5};
    for (int round = 0; round < 8; round++) {
        gn_heights field = make_town(&random, round % 3 ? 0.03 : 0);
        field.is_flat = round % 2;
        field.is_prototype = true;
        field.column_step = test_uniform(&random, 0.7, 2) * (round == 2 ? -1 : 1);
        field.row_step = test_uniform(&random, 0.7, 2) * (round % 4 < 2 ? -1 : 1);
        field.origin = round < 4 ? (gn_vec3){499400.25, 6398780.5, 1200} : test_point(&random, 20);
        gn_transform placement =
            round < 4 ? gn_transform_identity()
                      : test_placement(&random, pow(100, round - 5.5), test_point(&random, 1000));
        gn_scene *scene = build(*state, &field);
        test_shape shape = triangulate(&field);
        check_against_triangles(*state, scene, &shape, &placement, &random);
        test_shape_free(&shape);
        gn_scene_destroy(scene);
        free((float *)field.values);
    }
}

/* Through every corner and the middle of every edge, by rays that go from under the field to over
 * it within its border. */
static void check_seams(const gn_scene *scene, const gn_heights *field, gn_light light)
{
    test_shape shape = triangulate(field);
    test_probes probes = {0};
    for (size_t i = 0; i < 6 * shape.triangle_count; i++) {
        gn_vec3 a = test_corner(&shape, i / 6, i % 3), b = test_corner(&shape, i / 6, (i + 1) % 3);
        gn_vec3 aim = i % 6 < 3 ? a : gn_vec3_scale(gn_vec3_add(a, b), 0.5);
        gn_vec3 toward = test_toward_light(&light, aim);
        gn_vec3 under = gn_vec3_step(aim, toward, -(aim.z + 4) / toward.z);
        gn_vec3 over = gn_vec3_step(aim, toward, (10 - aim.z) / toward.z);
        double west = fmin(under.x, over.x) / field->column_step;
        double east = fmax(under.x, over.x) / field->column_step;
        if (west > 1 && east < field->columns - 1 && fmin(under.y, over.y) > 1 &&
            fmax(under.y, over.y) < field->rows - 1)
            test_probes_add(&probes, under, (gn_vec3){0, 0, 0});
    }
    check_all(scene, light, &probes, 0);
    test_probes_free(&probes);
    test_shape_free(&shape);
}

static void no_light_comes_through_corners_or_edges(void **state)
{
    const gn_vec3 suns[] = {{0, 0, 1}, {1, 0, 4},  {0, -1, 2},
                            {1, 1, 4}, {-1, 1, 4}, {0.013, 0.7, 1}};
    test_random random = {6};
    for (int round = 0; round < 12; round++) {
        gn_heights field = make_town(&random, 0);
        field.is_flat = round % 2;
        field.column_step = round < 8 ? 1 : 0.3;
        gn_scene *scene = build(*state, &field);
        gn_vec3 lamp = point_of(&field, 8, round % 3 ? 8.5 : 8, round % 4 < 2 ? 64 : 12);
        if (round >= 8)
            lamp = gn_vec3_add(lamp, test_point(&random, 1));
        check_seams(scene, &field, gn_light_point(lamp, 0));
        check_seams(scene, &field, gn_light_sun(suns[round / 2], 0));
        gn_scene_destroy(scene);
        free((float *)field.values);
    }
}

static void a_slope_does_not_shade_itself(void **state)
{
    enum {
        SIDE = 200,
        POINTS = 2000
    };
    static float values[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            values[y][x] = 2000 + 0.25f * (float)x;
    gn_heights field = {SIDE, SIDE, values[0], .origin = {557805, 5122005, 0}, 2, -3};
    gn_scene *scene = build(*state, &field);
    test_random random = {7};
    test_probes probes = {0};
    for (int i = 0; i < POINTS; i++) {
        double x = test_uniform(&random, 0, SIDE - 1), y = test_uniform(&random, 0, SIDE - 1);
        x = i % 2 ? round(x) : x;
        y = i % 3 ? round(y) : y;
        test_probes_add(&probes, point_of(&field, x + 0.5, y + 0.5, 2000 + x / 4),
                        (gn_vec3){-1, 0, 8});
    }
    gn_receivers receivers = test_probes_receivers(&probes);
    const gn_vec3 suns[] = {{1, 0, 0.16}, {0, 1, 0.035}, {-1, 1, -0.08}, {0, 0, 1}};
    for (size_t i = 0; i < 2 * GN_COUNT(suns); i++) {
        gn_light sun = gn_light_sun(suns[i % GN_COUNT(suns)], 0);
        receivers.normals = i < GN_COUNT(suns) ? receivers.normals : NULL;
        float *visibility = test_query(scene, &sun, "ray", &receivers);
        for (size_t point = 0; point < POINTS; point++)
            assert_near(visibility[point], 1, 0);
        free(visibility);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
}

static void a_pole_of_one_cell_casts_an_unbroken_shadow(void **state)
{
    enum {
        SIDE = 101
    };
    static float values[SIDE][SIDE];
    values[90][60] = 30;
    double azimuth = gn_radians(153), length = 30 / tan(gn_radians(20));
    gn_vec3 away = {-sin(azimuth), -cos(azimuth), 0};
    gn_light sun = gn_light_sun((gn_vec3){-away.x, -away.y, tan(gn_radians(20))}, 0);
    for (int is_flat = 0; is_flat < 2; is_flat++) {
        gn_heights field = {SIDE, SIDE, values[0], .origin = {147720, 6398780, 0}, 1, -1, is_flat};
        gn_scene *scene = build(*state, &field);
        gn_vec3 foot = point_of(&field, 60.5, 90.5, 0);
        /* A flat cell's far edge stands 0.56 beyond its middle; a peak's shadow ends in a point. */
        double end = length + (is_flat ? 0.5 / -cos(azimuth) : 0);
        for (int step = 6; step < 4 * end - 0.2; step++)
            assert_near(visibility_at(scene, sun, gn_vec3_step(foot, away, step / 4.0)), 0, 0);
        assert_near(visibility_at(scene, sun, gn_vec3_step(foot, away, end + 0.05)), 1, 0);
        gn_vec3 beside =
            gn_vec3_step(gn_vec3_step(foot, away, 40), (gn_vec3){away.y, -away.x, 0}, 0.8);
        assert_near(visibility_at(scene, sun, beside), 1, 0);
        gn_scene_destroy(scene);
    }
}

static void hits_name_their_square_and_holes_let_rays_through(void **state)
{
    const float padded[3][4][2] = {{{1}, {1}, {1}}, {{1}, {3}, {NAN}}, {{1}, {1}, {1}}};
    gn_heights field = {3, 3, padded[0][0], sizeof padded[0][0], sizeof padded[0], {10, 20, 5},
                        2, -4};
    gn_scene *scene = build(*state, &field);
    gn_hit hit = trace_one(scene, point_of(&field, 1.25, 1.75, 9), down);
    assert_int_equal(hit.triangle, 3);
    assert_near(hit.u, 0.75, 1e-6);
    assert_near(hit.v, 0.25, 1e-6);
    assert_near(hit.position[2], 5 + 2, 1e-6);
    assert_int_equal(trace_one(scene, point_of(&field, 2.2, 1.5, 9), down).mesh, GN_NONE);
    assert_int_equal(trace_one(scene, point_of(&field, 1.6, 2.4, 9), down).triangle, 4);
    assert_near(gn_scene_bounds(scene).min.x, 11, 0);
    assert_near(gn_scene_bounds(scene).min.y, 10, 0);
    gn_scene_destroy(scene);

    field.is_flat = true;
    scene = build(*state, &field);
    assert_near(trace_one(scene, point_of(&field, 1.1, 1.9, 9), down).position[2], 8, 0);
    assert_int_equal(trace_one(scene, point_of(&field, 2.5, 1.5, 9), down).mesh, GN_NONE);
    hit = trace_one(scene, point_of(&field, -1, 1.5, 2), (gn_vec3){1, 0, 0});
    assert_near(hit.position[0], 12, 0);
    assert_near(hit.normal[0], -1, 0);
    gn_scene_destroy(scene);
}

static void empty_fields_are_ordinary_and_bad_ones_refused(void **state)
{
    const float holes[] = {NAN, NAN, NAN, NAN}, wild[] = {0, 0, 0, INFINITY};
    const gn_heights empty[] = {{0}, {0, 7}, {2, 2, holes}, {3, 1, wild}};
    for (size_t i = 0; i < GN_COUNT(empty); i++) {
        gn_scene *scene = build(*state, &empty[i]);
        assert_true(gn_bounds_is_empty(gn_scene_bounds(scene)));
        gn_scene_destroy(scene);
    }
    gn_scene *scene = build(*state, &empty[0]);
    assert_fails(gn_scene_add_heights(scene, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    assert_fails(gn_scene_add_heights(scene, &(gn_heights){2, 2}, NULL), GN_ERROR_ARGUMENT, "NULL");
    assert_fails(gn_scene_add_heights(scene, &(gn_heights){2, 2, wild}, NULL), GN_ERROR_ARGUMENT,
                 "column 1 of row 1");
    assert_fails(gn_scene_add_heights(scene, &(gn_heights){2, 2, holes, .row_step = NAN}, NULL),
                 GN_ERROR_ARGUMENT, "steps");
    assert_fails(gn_scene_add_heights(scene, &(gn_heights){40000, 40000, holes}, NULL),
                 GN_ERROR_LIMIT, "limit");
    gn_scene_destroy(scene);
}

static gn_status add_and_commit(gn_scene *scene, int step)
{
    return step ? gn_scene_commit(scene)
                : gn_scene_add_heights(scene, &(gn_heights){2, 2, (float[]){4, 4, 4, 4}}, NULL);
}

static void check_level(const gn_scene *scene)
{
    gn_hit hit = trace_one(scene, (gn_vec3){1, 1.2, 9}, down);
    assert_int_equal(hit.mesh, 0);
    assert_near(hit.position[2], 4, 1e-6);
}

static void running_out_of_memory_loses_nothing(void **state)
{
    (void)state;
    check_allocation_failures(add_and_commit, 2, check_level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(fields_match_their_triangles),
        test_with_context(no_light_comes_through_corners_or_edges),
        test_with_context(a_slope_does_not_shade_itself),
        test_with_context(a_pole_of_one_cell_casts_an_unbroken_shadow),
        test_with_context(hits_name_their_square_and_holes_let_rays_through),
        test_with_context(empty_fields_are_ordinary_and_bad_ones_refused),
        cmocka_unit_test(running_out_of_memory_loses_nothing),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
