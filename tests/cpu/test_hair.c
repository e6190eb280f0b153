/* Hair against known answers, and against a search along each strand in doubles. */
#include "cpu/grids.h"

enum {
    STRANDS = 12,
    KNOTS = 6,
    RAYS = 300
};

static const gn_vec3 overhead = {0, 0, 1};

static gn_scene *scene_of(gn_context *context, const gn_hair *hair)
{
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_hair(scene, hair, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static float under_sun(const gn_scene *scene, gn_vec3 point)
{
    return visibility_at(scene, gn_light_sun(overhead, 0), point);
}

static void each_strand_has_its_radius_and_opacity(void **state)
{
    const float positions[] = {-1, 0, 1, 1, 0, 1, 0, -1, 2, 0, 1, 2};
    gn_scene *scene = scene_of(*state, &(gn_hair){positions, .point_count = 4, .strand_count = 2,
                                                  .radii = (float[]){0.1f, 0.2f},
                                                  .transmittances = (float[]){0.5f, 0.8f}});
    assert_near(under_sun(scene, (gn_vec3){0.5, 0.099, 0}), 0.5, 1e-6);
    assert_near(under_sun(scene, (gn_vec3){0.5, 0.101, 0}), 1, 0);
    assert_near(under_sun(scene, (gn_vec3){0.199, 0.5, 0}), 0.8, 1e-6);
    assert_near(under_sun(scene, (gn_vec3){0, 0, 0}), 0.4, 1e-6);
    assert_near(under_sun(scene, (gn_vec3){1.09, 0, 0}), 0.5, 1e-6); /* the round end */
    assert_near(under_sun(scene, (gn_vec3){0, 0, 1}), 0.8, 1e-6);
    gn_scene_destroy(scene);
}

/* Its segments are shorter than it is thick, so every ray meets several. */
static void a_strand_counts_once_and_spares_itself(void **state)
{
    float positions[41][3];
    for (int i = 0; i <= 40; i++)
        memcpy(positions[i], (float[]){0.05f * (float)i, 0, 1 + 0.01f * (float)(i % 2)}, 12);
    gn_scene *scene =
        scene_of(*state, &(gn_hair){positions[0], .point_count = 41, .strand_count = 1,
                                    .radius = 0.1f, .transmittance = 0.5f});
    for (int i = 0; i <= 160; i++) {
        assert_near(under_sun(scene, (gn_vec3){i / 80.0, 0.03, 0}), 0.5, 1e-6);
        for (int side = -1; side <= 1; side += 2)
            assert_near(visibility_at(scene, gn_light_sun((gn_vec3){side, 0, 0.05}, 0),
                                      (gn_vec3){i / 80.0, 0, 1}),
                        1, 0);
    }
    gn_scene_destroy(scene);
}

static void a_strand_that_curls_is_met_again(void **state)
{
    const float hook[] = {-1, 0, 1, 1, 0, 1, 1, 0, 2, -1, 0, 2};
    gn_scene *scene = scene_of(*state, &(gn_hair){hook, .point_count = 4, .strand_count = 1,
                                                  .radius = 0.01f, .transmittance = 0.5f});
    assert_near(under_sun(scene, (gn_vec3){0, 0, 0}), 0.25, 1e-6);
    assert_near(under_sun(scene, (gn_vec3){0, 0, 1}), 0.5, 1e-6);
    assert_near(under_sun(scene, (gn_vec3){1, 0, 0}), 0.5, 1e-6); /* along the upright part */
    assert_near(trace_one(scene, (gn_vec3){1, 0, 5}, (gn_vec3){0, 0, -1}).position[2], 2.01, 1e-6);
    gn_scene_destroy(scene);
}

/* Under a unit square of light twice as high, a strand of width w hides 2w of it. */
static void soft_shadows_hide_the_strands_share(void **state)
{
    const float positions[] = {-6, 0, 0, -0.3f, 0, 0, 0.1f, 0, 0, 6, 0, 0};
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_ok(gn_scene_add_hair(scene,
                                &(gn_hair){positions, .point_count = 4, .strand_count = 1,
                                           .radius = 0.025f, .is_prototype = true},
                                NULL));
    gn_transform turned = {{{0, -2, 0, 0}, {2, 0, 0, 0}, {0, 0, 2, 10}}};
    assert_ok(gn_scene_add_instance(scene, 0, &turned, NULL));
    assert_ok(gn_scene_commit(scene));
    gn_light light = gn_light_rect((gn_vec3){0, 0, 20}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 1, 0});
    double sum = 0;
    for (int i = 0; i < 50; i++)
        sum += visibility_at(scene, light, (gn_vec3){0.012 * (i - 25), 0.1 * i - 2, 0});
    assert_near(sum / 50, 0.8, 0.01);
    gn_scene_destroy(scene);
}

typedef struct tangle {
    gn_vec3 points[STRANDS][KNOTS];
    float radii[STRANDS][KNOTS];
} tangle;

typedef struct crossings {
    int count;
    double nearest;
    bool is_close_call;
} crossings;

/* Steps a ball along each strand, and counts the stretches over which it covers the ray. */
static crossings search(const tangle *hair, gn_vec3 origin, gn_vec3 unit)
{
    enum {
        STEPS = 200
    };
    crossings found = {.nearest = INFINITY};
    for (int strand = 0; strand < STRANDS; strand++) {
        double before = INFINITY, last = INFINITY;
        for (int step = 0; step <= STEPS * (KNOTS - 1); step++) {
            int knot = step ? (step - 1) / STEPS : 0;
            double s = (double)step / STEPS - knot;
            const gn_vec3 *points = hair->points[strand] + knot;
            const float *radii = hair->radii[strand] + knot;
            gn_vec3 offset =
                gn_vec3_sub(gn_vec3_step(points[0], gn_vec3_sub(points[1], points[0]), s), origin);
            double radius = radii[0] + (radii[1] - radii[0]) * s, t = gn_vec3_dot(offset, unit);
            double aside = gn_vec3_length(gn_vec3_step(offset, unit, -t)), gap = aside - radius;
            found.count += gap < 0 && last >= 0;
            found.is_close_call |= (gap - last) * (last - before) <= 0 && fabs(last) < 2e-3;
            found.is_close_call |= step % STEPS == 0 && fabs(gap) < 2e-3;
            if (gap < 0)
                found.nearest = fmin(found.nearest, t - sqrt(radius * radius - aside * aside));
            before = last;
            last = gap;
        }
    }
    return found;
}

static void tapered_tangles_match_a_search(void **state)
{
    test_random random = {7};
    const gn_vec3 far = {500000, 6400000, 30};
    tangle hair;
    gn_vec3 moved[STRANDS][KNOTS];
    for (int strand = 0; strand < STRANDS; strand++)
        for (int knot = 0; knot < KNOTS; knot++) {
            gn_vec3 from = knot ? hair.points[strand][knot - 1] : test_point(&random, 0.5);
            hair.points[strand][knot] = gn_vec3_add(from, test_point(&random, 0.3));
            hair.radii[strand][knot] = (float)test_uniform(&random, 0.01, 0.12);
            moved[strand][knot] = gn_vec3_add(hair.points[strand][knot], far);
        }
    gn_scene *scene = scene_of(*state, &(gn_hair){.positions_double = &moved[0][0].x,
                                                  .point_count = (size_t)STRANDS * KNOTS,
                                                  .strand_count = STRANDS,
                                                  .radii = hair.radii[0],
                                                  .transmittance = 0.75f,
                                                  .varies_along = true});
    int hits = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        gn_vec3 unit = test_direction(&random);
        gn_vec3 origin = gn_vec3_step(test_point(&random, 0.6), unit, -6);
        crossings truth = search(&hair, origin, unit);
        if (truth.is_close_call)
            continue;
        origin = gn_vec3_add(origin, far);
        assert_near(visibility_at(scene, gn_light_sun(unit, 0), origin), pow(0.75, truth.count),
                    1e-5);
        gn_hit hit = trace_one(scene, origin, unit);
        assert_int_equal(hit.mesh == GN_NONE, truth.count == 0);
        if (truth.count)
            assert_near(hit.distance, truth.nearest, 3e-4);
        hits += truth.count > 0;
    }
    assert_true(hits > RAYS / 4);
    gn_scene_destroy(scene);
}

static const float pair[] = {-1, 0, 1, 1, 0, 1};

static void only_opaque_hair_suits_maps(void **state)
{
    gn_light sun = gn_light_sun(overhead, 0);
    gn_technique map = gn_technique_default(GN_TECHNIQUE_MAP);
    gn_hair hair = {pair, .point_count = 2, .strand_count = 1, .radius = 0.1f,
                    .transmittances = (float[]){0}};
    gn_scene *scene = scene_of(*state, &hair);
    gn_shadow *shadow;
    float v[2];
    assert_ok(gn_shadow_create(scene, &sun, &map, &shadow));
    assert_ok(gn_shadow_query(
        shadow,
        &(gn_receivers){.positions = (float[]){0, 0, 0, 0, 0.2f, 0}, .width = 2, .height = 1}, v));
    assert_true(v[0] == 0 && v[1] == 1);
    gn_shadow_destroy(shadow);

    hair.transmittances = (float[]){0.5f};
    assert_ok(gn_scene_add_hair(scene, &hair, NULL));
    assert_ok(gn_scene_commit(scene));
    assert_fails(gn_shadow_create(scene, &sun, &map, &shadow), GN_ERROR_UNSUPPORTED, "ray");
    gn_scene_destroy(scene);
}

static void bad_hair_is_refused(void **state)
{
    gn_scene *scene = scene_of(*state, &(gn_hair){0});
    gn_hair hair = {pair, .point_count = 2, .strand_count = 1};
    assert_fails(gn_scene_add_hair(scene, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    assert_fails(gn_scene_add_hair(scene, &hair, NULL), GN_ERROR_ARGUMENT, "mesh 1: give the hair");
    hair.radius = NAN;
    assert_fails(gn_scene_add_hair(scene, &hair, NULL), GN_ERROR_ARGUMENT, "radius of");
    hair.radius = hair.transmittance = 2;
    assert_fails(gn_scene_add_hair(scene, &hair, NULL), GN_ERROR_ARGUMENT, "transmittance of 2");
    hair.strand_sizes = (uint32_t[]){3};
    assert_fails(gn_scene_add_hair(scene, &hair, NULL), GN_ERROR_ARGUMENT, "hold 3 points");
    hair.point_count = SIZE_MAX;
    assert_fails(gn_scene_add_hair(scene, &hair, NULL), GN_ERROR_LIMIT, "limit");
    gn_scene_destroy(scene);
}

static gn_status add_then_commit(gn_scene *scene, int step)
{
    gn_hair hair = {pair, .point_count = 2, .strand_count = 1, .radius = 0.1f};
    return step ? gn_scene_commit(scene) : gn_scene_add_hair(scene, &hair, NULL);
}

static void check_shadow(const gn_scene *scene)
{
    assert_near(under_sun(scene, (gn_vec3){0, 0, 0}), 0, 0);
}

static void allocations_may_fail(void **state)
{
    (void)state;
    check_allocation_failures(add_then_commit, 2, check_shadow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(each_strand_has_its_radius_and_opacity),
        test_with_context(a_strand_counts_once_and_spares_itself),
        test_with_context(a_strand_that_curls_is_met_again),
        test_with_context(soft_shadows_hide_the_strands_share),
        test_with_context(tapered_tangles_match_a_search),
        test_with_context(only_opaque_hair_suits_maps),
        test_with_context(bad_hair_is_refused),
        cmocka_unit_test(allocations_may_fail),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
