/* Each filter against its formula, worked in doubles from the texels and the matrix of its map. */
#include "kernels/map/prefiltered.h"
#include "techniques/map/atlas.h"
#include "techniques/maps.h"

enum {
    SIZE = 96,
    TERMS = 5
};

static const gn_vec3 up = {0, 0, 1}, origin = {0, 0, 0};

/* One receiver in one map. Distances are scaled as the prefiltered maps scale them. */
typedef struct reading {
    const float *nearness, *distances;
    gn_vec3 point;
    double distance;
    int width;
} reading;

typedef double texel_function(const reading *r, size_t texel, double parameter);

static double bilinear(const reading *r, texel_function *f, double parameter, double x, double y)
{
    double column = floor(x - 0.5), row = floor(y - 0.5), s = x - 0.5 - column, t = y - 0.5 - row;
    size_t at = (size_t)row * SIZE + (size_t)column;
    return (1 - t) * ((1 - s) * f(r, at, parameter) + s * f(r, at + 1, parameter)) +
           t * ((1 - s) * f(r, at + SIZE, parameter) + s * f(r, at + SIZE + 1, parameter));
}

/* Over width x width bilinear taps, a texel apart. */
static double mean_of(const reading *r, texel_function *f, double parameter)
{
    double sum = 0, x = round(256 * r->point.x) / 256, y = round(256 * r->point.y) / 256;
    for (int j = 0; j < r->width; j++)
        for (int i = 0; i < r->width; i++)
            sum += bilinear(r, f, parameter, x + i - (r->width - 1) / 2.0,
                            y + j - (r->width - 1) / 2.0);
    return sum / (r->width * r->width);
}

static double is_lit(const reading *r, size_t texel, double unused)
{
    (void)unused;
    return r->nearness[texel] <= r->point.z;
}

static double power(const reading *r, size_t texel, double exponent)
{
    return pow(r->distances[texel], exponent);
}

static double exponential(const reading *r, size_t texel, double rate)
{
    return exp2(rate * (r->distances[texel] - r->distance));
}

static double wave(const reading *r, size_t texel, double k)
{
    return sin(2 * GN_PI * k *
               (GN_FOURIER_RATE * (r->distances[texel] - r->distance) + 0.16 / TERMS));
}

static double nearest(const reading *r)
{
    return is_lit(r, (size_t)r->point.y * SIZE + (size_t)r->point.x, 0);
}

static double pcf(const reading *r)
{
    return mean_of(r, is_lit, 0);
}

/* The share of a disc, `width` across, that is lit. */
static double poisson(const reading *r)
{
    const int steps = 40;
    double lit = 0, count = 0;
    for (int j = 0; j < steps; j++)
        for (int i = 0; i < steps; i++) {
            double x = (i + 0.5) / steps - 0.5, y = (j + 0.5) / steps - 0.5;
            reading tap = *r;
            tap.point = gn_vec3_step(r->point, (gn_vec3){x, y, 0}, r->width);
            count += hypot(x, y) < 0.5;
            lit += hypot(x, y) < 0.5 ? nearest(&tap) : 0;
        }
    return lit / count;
}

static double chebyshev(double mean, double square, double t)
{
    double variance = fmax(square - mean * mean, 0);
    return t <= mean ? 1 : variance / (variance + (t - mean) * (t - mean));
}

static double variance(const reading *r)
{
    return chebyshev(mean_of(r, power, 1), mean_of(r, power, 2), r->distance);
}

static double esm(const reading *r)
{
    return fmin(mean_of(r, exponential, GN_EXPONENTIAL_RATE), 1);
}

static double evsm(const reading *r)
{
    double rising = GN_RISING_WARP_RATE, falling = -GN_FALLING_WARP_RATE;
    return fmin(
        chebyshev(mean_of(r, exponential, rising), mean_of(r, exponential, 2 * rising), 1),
        chebyshev(-mean_of(r, exponential, falling), mean_of(r, exponential, 2 * falling), -1));
}

static double convolution(const reading *r)
{
    double sum = 0.5;
    for (int k = 1; k < 2 * TERMS; k += 2)
        sum += 2 / (GN_PI * k) * mean_of(r, wave, k);
    return fmax(0, fmin(sum / 0.94, 1));
}

static double determinant(gn_vec3 a, gn_vec3 b, gn_vec3 c)
{
    return gn_vec3_dot(a, gn_vec3_cross(b, c));
}

/* Cramer's rule, for a matrix given by its columns. */
static gn_vec3 solve(gn_vec3 a, gn_vec3 b, gn_vec3 c, gn_vec3 right)
{
    gn_vec3 solution = {determinant(right, b, c), determinant(a, right, c),
                        determinant(a, b, right)};
    return gn_vec3_scale(solution, 1 / determinant(a, b, c));
}

static gn_vec3 powers_of(double z)
{
    return (gn_vec3){1, z, z * z};
}

/* Peters and Klein's algorithm as they state it: a Hankel system, a quadratic, a Vandermonde one.
 */
static double moment(const reading *r)
{
    double m[5] = {1}, t = r->distance, trace = 8 * GN_MOMENT_ROUNDING;
    for (int k = 1; k <= 4; k++)
        m[k] = (1 - trace) * mean_of(r, power, k) + (k % 2 ? 0 : 0.375 * trace);
    gn_vec3 low = {m[0], m[1], m[2]};
    gn_vec3 c = solve(low, (gn_vec3){m[1], m[2], m[3]}, (gn_vec3){m[2], m[3], m[4]}, powers_of(t));
    double root = sqrt(c.y * c.y - 4 * c.x * c.z);
    double a = (-c.y - root) / (2 * c.z), b = (-c.y + root) / (2 * c.z);
    gn_vec3 weights = solve(powers_of(t), powers_of(a), powers_of(b), low);
    return 1 - (a < t ? weights.y : 0) - (b < t ? weights.z : 0);
}

static double scaled_distance(const gn_shadow *shadow, size_t index, gn_vec3 position)
{
    gn_row row = ((const gn_atlas *)shadow->state)->pages[index].map.frame.distance;
    position = gn_vec3_sub(position, shadow->world->origin);
    return gn_row_apply((double[]){row.x, row.y, row.z, row.w}, position);
}

/* Turns the public distances into scaled ones, by way of a point at each. */
static void scale_distances(const gn_shadow *shadow, size_t index, float *distances)
{
    const gn_map_plan *plan = &((const gn_atlas *)shadow->state)->plans.maps[index];
    const double *row = plan->fit.distance;
    double start = plan->kind == GN_MAP_ORTHOGRAPHIC ? plan->distances.low : 0;
    gn_vec3 axis = {row[0], row[1], row[2]};
    for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
        gn_vec3 point = gn_vec3_step(shadow->world->origin, axis, distances[i] + start - row[3]);
        double scaled = isinf(distances[i]) ? 1 : scaled_distance(shadow, index, point);
        distances[i] = (float)fmax(-1, fmin(scaled, 1));
    }
}

typedef struct formula {
    const char *name;
    double (*value)(const reading *r);
    double within;
} formula;

typedef struct tally {
    size_t checked, partial, wrong;
} tally;

static void check_map(const gn_shadow *shadow, size_t index, const test_probes *probes,
                      const formula *f, int width, tally *count)
{
    static float nearness[SIZE * SIZE], distances[SIZE * SIZE];
    assert_ok(gn_shadow_map_read(shadow, index, GN_MAP_NEARNESS, nearness));
    assert_ok(gn_shadow_map_read(shadow, index, GN_MAP_DISTANCE, distances));
    scale_distances(shadow, index, distances);
    gn_map map = map_describe(shadow, index);
    float *visibility = map_query(shadow, probes), *shares = map_shares(shadow, index, probes);
    TEST_EACH_PROBE (probe, probes) {
        if (shares[probe - probes->items] != 1)
            continue;
        reading r = {nearness, distances, map_project(&map, probe->position),
                     scaled_distance(shadow, index, probe->position), width};
        double expected = f->value(&r);
        count->checked++;
        count->partial += expected > 0.02 && expected < 0.98;
        count->wrong += !(fabs(visibility[probe - probes->items] - expected) <= f->within);
    }
    free(visibility);
    free(shares);
}

/* The receivers hang in the air among scattered triangles, so that they need no bias. One in 200
 * may differ: a tie between depths, or between texels, can round either way. */
static void check_formula(void **state, formula f, int width)
{
    const struct {
        gn_light light;
        const char *keys;
    } setups[] = {{gn_light_sun((gn_vec3){0.3, -0.2, 1}, 0), "cascades=2"},
                  {gn_light_sun((gn_vec3){-0.3, 0.4, 1}, 0), "cascades=1:warp=psm"},
                  {gn_light_spot((gn_vec3){1, 2, 9}, origin, 70, 0), "warp=lispsm"},
                  {gn_light_point((gn_vec3){0.2, 0.1, 2}, 0), "warp=none"}};
    test_random random = {(uint64_t)width};
    test_shape shape = {0};
    test_probes probes = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, -3}, 9);
    test_add_soup(&shape, &random, 500, 2.5, 1.2);
    for (int i = 0; i < 400; i++)
        test_probes_add(&probes, test_point(&random, 2.9), origin);
    gn_scene *scene = test_scene_build(*state, &shape);
    for (size_t i = 0; i < GN_COUNT(setups); i++) {
        gn_shadow *shadow =
            map_create(scene, setups[i].light,
                       "size=%d:bias=0:bleed=0:samples=512:terms=%d:filter=%s:width=%d:%s", SIZE,
                       TERMS, f.name, width, setups[i].keys);
        map_focus_on_view(shadow, map_view((gn_vec3){-7, -2, 3}, origin, 60));
        tally count = {0};
        for (size_t index = 0; index < gn_shadow_map_count(shadow); index++)
            check_map(shadow, index, &probes, &f, width, &count);
        if (count.checked < 200 || (width > 1 && count.partial < 10) ||
            count.wrong > count.checked / 200)
            fail_msg("%s, width %d, %s: %zu of %zu are wrong, and %zu partly lit", f.name, width,
                     setups[i].keys, count.wrong, count.checked, count.partial);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void filters_that_compare_match_their_formulas(void **state)
{
    check_formula(state, (formula){"nearest", nearest, 0}, 1);
    check_formula(state, (formula){"bilinear", pcf, 0.004}, 1);
    for (int width = 2; width <= 8; width++)
        check_formula(state, (formula){"pcf", pcf, 0.002}, width);
    check_formula(state, (formula){"contact", pcf, 0.002}, 3); /* for a light of no size */
    check_formula(state, (formula){"poisson", poisson, 0.03}, 6);
}

static void prefiltered_maps_match_their_formulas(void **state)
{
    for (int width = 3; width <= 4; width++) {
        check_formula(state, (formula){"variance", variance, 0.005}, width);
        check_formula(state, (formula){"evsm", evsm, 0.005}, width);
        check_formula(state, (formula){"convolution", convolution, 0.005}, width);
        check_formula(state, (formula){"moment", moment, 0.02}, width);
    }
}

/* Casters just in front of the receivers, where the exponential is neither 0 nor 1. */
static void an_exponential_map_matches_its_formula(void **state)
{
    test_shape shape = {0};
    test_probes probes = {0};
    test_random random = {5};
    test_add_quad(&shape, origin, (gn_vec3){4, 0, 0.3}, (gn_vec3){0, 4, 0.2});
    for (int i = 0; i < 300; i++) {
        gn_vec3 p = test_point(&random, 1.5);
        p.z = 0.075 * p.x + 0.05 * p.y - test_uniform(&random, 0, 0.03);
        test_probes_add(&probes, p, origin);
    }
    gn_scene *scene = test_scene_build(*state, &shape);
    const gn_light lights[] = {gn_light_sun(up, 0), gn_light_point((gn_vec3){0, 0, 5}, 0)};
    for (size_t i = 0; i < 2 * GN_COUNT(lights); i++) {
        int width = i % 2 ? 3 : 6;
        gn_shadow *shadow =
            map_create(scene, lights[i / 2], "size=%d:bias=0:bleed=0:filter=exponential:width=%d",
                       SIZE, width);
        tally count = {0};
        check_map(shadow, 0, &probes, &(formula){"", esm, 0.003}, width, &count);
        assert_true(count.partial > 50);
        assert_int_equal(count.wrong, 0);
        gn_shadow_destroy(shadow);
    }
    test_probes_free(&probes);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
    check_formula(state, (formula){"exponential", esm, 0.005}, 1);
}

static float value_at(const gn_scene *scene, gn_light light, const char *keys, gn_vec3 position,
                      bool is_focused)
{
    test_probes probes = {0};
    test_probes_add(&probes, position, up);
    gn_shadow *shadow = map_create(scene, light, "size=256:%s", keys);
    if (is_focused)
        map_focus_on_probes(shadow, &probes);
    float *values = map_query(shadow, &probes), value = values[0];
    free(values);
    gn_shadow_destroy(shadow);
    test_probes_free(&probes);
    return value;
}

/* Depths 1 and 9 have a mean of 5 and a variance of 16, so at depth 10, V = 16 / (16 + 25). */
static void variance_leaks_16_parts_in_41_under_an_edge(void **state)
{
    test_shape shape = {0};
    test_add_quad(&shape, (gn_vec3){-1, 0, 9}, (gn_vec3){2, 0, 0}, (gn_vec3){0, 4, 0});
    test_add_plate(&shape, (gn_vec3){0, 0, 1}, 4);
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_light sun = gn_light_sun(up, 0);
    const double leak = 16.0 / 41;
    for (int is_focused = 0; is_focused < 2; is_focused++) {
        assert_near(value_at(scene, sun, "filter=variance:bleed=0", origin, is_focused), leak,
                    0.003);
        assert_near(value_at(scene, sun, "filter=variance:bleed=0.25", origin, is_focused),
                    (leak - 0.25) / 0.75, 0.003);
        assert_near(value_at(scene, sun, "filter=variance:bleed=0.4", origin, is_focused), 0, 0);
        assert_near(value_at(scene, sun, "filter=moment:bleed=0", origin, is_focused), 0, 0.01);
        assert_near(value_at(scene, sun, "filter=evsm:bleed=0", origin, is_focused), 0, 0.01);
        assert_near(value_at(scene, sun, "filter=pcf", origin, is_focused), 0, 0);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

/* Under an edge at height h, a sun of angle a has a penumbra 2 h tan(a / 2) wide, and a ball of
 * radius r at height H one of about 2 r h / (H - h). */
static void a_contact_penumbra_follows_the_light_and_the_height(void **state)
{
    static const double heights[] = {2, 10};
    for (size_t i = 0; i < 2 * GN_COUNT(heights); i++) {
        double h = heights[i / 2];
        gn_light light = i % 2 ? gn_light_point((gn_vec3){0, 0, 20}, 0.3) : gn_light_sun(up, 0.53);
        double half = i % 2 ? 0.3 * h / (20 - h) : h * tan(gn_radians(0.53 / 2));
        test_shape shape = {0};
        test_add_plate(&shape, origin, 12);
        test_add_plate(&shape, (gn_vec3){-2, 0, h}, 4);
        gn_scene *scene = test_scene_build(*state, &shape);
        assert_near(value_at(scene, light, "filter=contact", origin, true), 0.5, 0);
        for (int step = -6; step <= 6; step++) {
            gn_vec3 position = {half * step / 5, 0, 0};
            assert_near(value_at(scene, light, "filter=contact:samples=256", position, true),
                        test_disc_share(step / 5.0), abs(step) == 6 ? 0 : 0.025);
        }
        gn_scene_destroy(scene);
        test_shape_free(&shape);
    }
}

static void contact_is_right_in_a_room_with_a_panel_under_its_ceiling(void **state)
{
    test_shape room = {0};
    test_add_box(&room, (gn_vec3){-3, -3, 0}, (gn_vec3){3, 3, 5});
    test_add_box(&room, (gn_vec3){0.1, -1, 0}, (gn_vec3){1.5, 1, 2});
    gn_scene *scene = test_scene_build(*state, &room);
    const gn_light lights[] = {
        gn_light_rect((gn_vec3){-1, 0, 4.99}, (gn_vec3){1.3, 0, 0}, (gn_vec3){0, 1, 0}),
        gn_light_disc((gn_vec3){-0.1, 0, 4.99}, up, 0.5),
        gn_light_point((gn_vec3){-0.1, 0, 4.4}, 0.4)};
    gn_view view = map_view((gn_vec3){-2.8, -2.8, 3}, (gn_vec3){1, 1, 2}, 70);
    for (size_t i = 0; i < GN_COUNT(lights); i++) {
        test_probes probes = map_truth(scene, lights[i], view);
        gn_shadow *shadow = map_create(scene, lights[i], "size=256");
        assert_near(map_error(shadow, &probes), 0, 0.015);
        gn_shadow_destroy(shadow);
        test_probes_free(&probes);
    }
    gn_scene_destroy(scene);
    test_shape_free(&room);
}

static void filters_that_compare_approach_ray_as_the_map_grows(void **state)
{
    const gn_light lights[] = {gn_light_sun((gn_vec3){-0.8, 0.1, 0.5}, 0),
                               gn_light_spot((gn_vec3){3, -2, 5}, origin, 90, 0),
                               gn_light_point((gn_vec3){0.2, -1.1, 2.6}, 0)};
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(*state, &shape);
    gn_view view = {test_still_life_camera(), 120, 90};
    for (size_t l = 0; l < GN_COUNT(lights); l++) {
        test_probes probes = map_truth(scene, lights[l], view);
        for (size_t f = 0; f < MAP_COMPARING_FILTER_COUNT; f++) {
            double last = INFINITY;
            for (int size = 64; size <= 1024; size *= 4) {
                gn_shadow *shadow = map_create(scene, lights[l], "size=%d:cascades=1:filter=%s",
                                               size, map_filters[f].name);
                map_focus_on_view(shadow, view);
                double error = map_error(shadow, &probes);
                assert_near(error, 0, last / 2.5);
                last = error;
                gn_shadow_destroy(shadow);
            }
            assert_near(last, 0, 0.005);
        }
        test_probes_free(&probes);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(filters_that_compare_match_their_formulas),
        test_with_context(prefiltered_maps_match_their_formulas),
        test_with_context(an_exponential_map_matches_its_formula),
        test_with_context(variance_leaks_16_parts_in_41_under_an_edge),
        test_with_context(a_contact_penumbra_follows_the_light_and_the_height),
        test_with_context(contact_is_right_in_a_room_with_a_panel_under_its_ceiling),
        test_with_context(filters_that_compare_approach_ray_as_the_map_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
