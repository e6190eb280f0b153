/* Lights with a size, against closed forms. The receiver is at the origin unless a test says so. */
#include "support/oracle.h"

#include <stdio.h>

static const gn_vec3 origin = {0, 0, 0}, up = {0, 0, 1};

/* Stratified samples leave an error only in the cells that an edge crosses, so it falls as n^-3/4.
 * At 1000 samples this bound is a third of what random samples would leave. */
static double stratified_error(uint32_t samples)
{
    return 0.9 * pow(samples, -0.75);
}

/* Queries one point many times over, so that it gets many sets of samples. */
static void assert_converges(gn_context *context, const test_shape *shape, gn_light light,
                             gn_vec3 normal, double expected)
{
    static const uint32_t counts[] = {1, 7, 64, 100, 1000};
    const size_t repeats = 256;
    test_probes probes = {0};
    for (size_t i = 0; i < repeats; i++)
        test_probes_add(&probes, origin, normal);
    gn_receivers receivers = test_probes_receivers(&probes);
    gn_scene *scene = test_scene_build(context, shape);
    for (size_t c = 0; c < GN_COUNT(counts); c++) {
        char spec[GN_SPEC_SIZE];
        snprintf(spec, sizeof spec, "ray:samples=%u", counts[c]);
        float *visibility = test_query(scene, &light, spec, &receivers);
        double bias = 0, rms = 0;
        for (size_t i = 0; i < repeats; i++) {
            bias += (visibility[i] - expected) / (double)repeats;
            rms = hypot(rms, (visibility[i] - expected) / sqrt((double)repeats));
        }
        free(visibility);
        double allowed = expected > 0 && expected < 1 ? stratified_error(counts[c]) : 0;
        if (!(rms <= allowed && fabs(bias) <= allowed / 3)) {
            gn_light_format(&light, spec);
            fail_msg("%s, %u samples: about %g, the bias is %g and the RMS error %g; %g is allowed",
                     spec, counts[c], expected, bias, rms, allowed);
        }
    }
    gn_scene_destroy(scene);
    test_probes_free(&probes);
}

/* A square plate over the receiver, wholly in front of the light. */
static void check_plate(gn_context *context, gn_light light, double side, double height,
                        double hidden)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, height}, side);
    assert_converges(context, &shape, light, up, 1 - hidden);
    test_shape_free(&shape);
}

static double plate_solid_angle(double side, double height)
{
    return 4 * asin(side * side / (side * side + 4 * height * height));
}

static double cone_solid_angle(double half_angle)
{
    return 2 * GN_PI * (1 - cos(half_angle));
}

static void a_sun_of_any_width_is_shared_out_by_solid_angle(void **state)
{
    static const double angles[] = {0.05, 0.53, 4, 60, 150, 180};
    for (size_t i = 0; i < GN_COUNT(angles); i++) {
        double half = gn_radians(angles[i] / 2),
               side = 2 * tan(half / 2) * (angles[i] > 90 ? 1.5 : 1);
        check_plate(*state, gn_light_sun(up, angles[i]), side, 1,
                    plate_solid_angle(side, 1) / cone_solid_angle(half));
    }
}

static void so_is_a_sphere_however_near(void **state)
{
    static const double distances[] = {1000, 10, 2, 1.1, 1.001};
    for (size_t i = 0; i < GN_COUNT(distances); i++) {
        double half = asin(1 / distances[i]), height = (distances[i] - 1) / 2;
        double side = 2 * height * tan(half / 2);
        double hidden = plate_solid_angle(side, height) / cone_solid_angle(half);
        gn_vec3 centre = {0, 0, distances[i]};
        check_plate(*state, gn_light_point(centre, 1), side, height, hidden);
        check_plate(*state, gn_light_spot(centre, origin, 1, 1), side, height, hidden);
    }
}

static void a_rect_or_a_disc_is_shared_out_by_area_from_both_sides(void **state)
{
    /* Halfway to the light, a plate of side 0.5 hides a unit square of it. */
    static const double heights[] = {100, 2, 0.01};
    for (size_t i = 0; i < 2 * GN_COUNT(heights); i++) {
        double height = heights[i / 2], side = i % 2 ? -1 : 1;
        gn_vec3 centre = {0.2, -0.1, height};
        gn_light rect = gn_light_rect(centre, (gn_vec3){2 * side, 0, 0}, (gn_vec3){0.3, 1.5, 0});
        check_plate(*state, rect, 0.5, height / 2, 1 / 3.0);
        check_plate(*state, gn_light_disc(centre, (gn_vec3){0, 0, 7 * side}, 1), 0.5, height / 2,
                    1 / GN_PI);
    }
}

static void the_horizon_hides_what_is_below_it(void **state)
{
    const test_shape nothing = {0};
    const gn_vec3 east = {1, 0, 0}, north = {0, 1, 0}, low = {3, 0, 0.25};
    assert_converges(*state, &nothing, gn_light_sun(east, 10), up, 0.5);
    assert_converges(*state, &nothing, gn_light_point(east, 0.9), up, 0.5);
    assert_converges(*state, &nothing, gn_light_rect(low, north, up), up, 0.75);
    assert_converges(*state, &nothing, gn_light_disc(low, east, 0.5), up, test_disc_share(0.5));
    /* Two hemispheres that are 60 degrees apart share two thirds. */
    assert_converges(*state, &nothing, gn_light_sun((gn_vec3){sqrt(3), 0, 1}, 180), up, 2 / 3.0);
    assert_converges(*state, &nothing, gn_light_sun((gn_vec3){sqrt(3), 0, -1}, 180), up, 1 / 3.0);
    assert_converges(*state, &nothing, gn_light_sun((gn_vec3){1, 0, -0.2}, 10), up, 0);
    assert_converges(*state, &nothing, gn_light_sun((gn_vec3){1, 0, -0.2}, 10), origin, 1);
}

static void a_light_is_not_hidden_by_the_ceiling_that_it_lies_in(void **state)
{
    test_random random = {16};
    test_shape level = {0};
    test_add_plate(&level, (gn_vec3){0.3, 0.1, 2.7}, 9);
    gn_vec3 centre = {1.1, 0.4, 2.7};
    for (int i = 0; i < 4; i++) {
        gn_transform turn = i ? test_placement(&random, 1, origin) : gn_transform_identity();
        test_shape ceiling = {0};
        test_add_placed(&ceiling, &level, &turn);
        gn_light light = i % 2 ? gn_light_disc(centre, up, 0.8)
                               : gn_light_rect(centre, (gn_vec3){1, 0, 0}, (gn_vec3){0, 2, 0});
        assert_converges(*state, &ceiling, test_place_light(light, &turn), origin, 1);
        test_shape_free(&ceiling);
    }
    test_shape_free(&level);
}

static void only_what_is_in_front_of_a_light_hides_it(void **state)
{
    check_plate(*state, gn_light_point((gn_vec3){0, 0, 3}, 1), 1, 3, 0);

    /* A wall that pierces a square light hides the part beyond it. */
    test_shape wall = {0};
    test_add_quad(&wall, (gn_vec3){0.5, 0, 2}, (gn_vec3){0, 9, 0}, (gn_vec3){0, 0, 9});
    gn_light panel = gn_light_rect((gn_vec3){0, 0, 2}, (gn_vec3){4, 0, 0}, (gn_vec3){0, 4, 0});
    assert_converges(*state, &wall, panel, up, 0.625);
    test_shape_free(&wall);
}

static void a_fine_mesh_hides_as_much_as_one_plate_and_has_no_pinholes(void **state)
{
    test_shape tiles = {0};
    for (int y = -12; y < 12; y++)
        for (int x = -12; x < 12; x++)
            test_add_plate(&tiles, (gn_vec3){(x + 0.5) / 32, (y + 0.5) / 32, 1}, 1.0 / 32);
    assert_converges(*state, &tiles, gn_light_disc((gn_vec3){0, 0, 2}, up, 1.5), up, 1 - 1 / GN_PI);
    assert_converges(*state, &tiles, gn_light_sun((gn_vec3){0.01, 0.02, 1}, 30), up, 0);
    assert_converges(*state, &tiles, gn_light_point((gn_vec3){0.1, 0, 4}, 1), up, 0);
    test_shape_free(&tiles);
}

enum {
    SIDE = 128
};

/* The error of V over a grid across the penumbra of a straight edge, which runs along its columns.
 */
static double *penumbra_errors(gn_context *context)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){-5, 0, 1}, 10);
    gn_light disc = gn_light_disc((gn_vec3){0, 0, 2}, up, 1);
    test_probes grid = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            test_probes_add(&grid, (gn_vec3){1.0 * x / SIDE - 0.5, 1.0 * y / SIDE, 0}, up);
    grid.width = grid.height = SIDE;
    gn_receivers receivers = test_probes_receivers(&grid);
    gn_scene *scene = test_scene_build(context, &shape);
    float *visibility = test_query(scene, &disc, "ray", &receivers);
    double *errors = test_array((size_t)SIDE * SIDE, sizeof *errors);
    for (int i = 0; i < SIDE * SIDE; i++)
        errors[i] = visibility[i] - test_disc_share(grid.items[i].position.x);
    free(visibility);
    gn_scene_destroy(scene);
    test_probes_free(&grid);
    test_shape_free(&shape);
    return errors;
}

/* The RMS of the errors' means over blocks of the given size. */
static double blurred_error(const double *errors, int width, int height)
{
    double rms = 0, blocks = (double)SIDE * SIDE / (width * height);
    for (int top = 0; top < SIDE; top += height)
        for (int left = 0; left < SIDE; left += width) {
            double sum = 0;
            for (int i = 0; i < width * height; i++)
                sum += errors[(top + i / width) * SIDE + left + i % width];
            rms = hypot(rms, sum / (width * height) / sqrt(blocks));
        }
    return rms;
}

/* One set of samples for all receivers would leave each column's error whole. Independent sets
 * leave a quarter of the error in a block of 4 x 4, and clumps leave more. */
static void penumbras_have_neither_bands_nor_clumps(void **state)
{
    double *errors = penumbra_errors(*state), pixel = blurred_error(errors, 1, 1);
    assert_near(pixel, 0, 0.025);
    assert_near(blurred_error(errors, 1, SIDE), 0, 0.35 * pixel);
    assert_near(blurred_error(errors, 4, 4), 0, 0.3 * pixel);
    free(errors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_sun_of_any_width_is_shared_out_by_solid_angle),
        test_with_context(so_is_a_sphere_however_near),
        test_with_context(a_rect_or_a_disc_is_shared_out_by_area_from_both_sides),
        test_with_context(the_horizon_hides_what_is_below_it),
        test_with_context(a_light_is_not_hidden_by_the_ceiling_that_it_lies_in),
        test_with_context(only_what_is_in_front_of_a_light_hides_it),
        test_with_context(a_fine_mesh_hides_as_much_as_one_plate_and_has_no_pinholes),
        test_with_context(penumbras_have_neither_bands_nor_clumps),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
