/* Shadows with a shutter: against closed forms, and against the mean of sharp shadows of scenes
 * that are built anew for each instant. */
#include "base/rotation.h"
#include "support/host.h"
#include "support/shapes.h"

static const gn_vec3 up = {0, 0, 1}, east = {1, 0, 0}, north = {0, 1, 0};
static const gn_shutter one_second = {0, 1};
static const char *const blurring[] = {"ray", "map:size=256", "deep:size=64"};

static gn_technique technique_of(const char *spec)
{
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    return technique;
}

static uint32_t add_instance(gn_scene *scene, const test_shape *shape, gn_transform pose,
                             float passes)
{
    gn_mesh mesh = test_shape_mesh(shape);
    mesh.is_prototype = true;
    mesh.transmittance[0] = passes;
    uint32_t id;
    assert_ok(gn_scene_add_mesh(scene, &mesh, &id));
    assert_ok(gn_scene_add_instance(scene, id, &pose, &id));
    return id;
}

static void blur(const gn_scene *scene, gn_light light, const char *spec, gn_shutter shutter,
                 const gn_receivers *receivers, gn_output output)
{
    gn_technique technique = technique_of(spec);
    gn_shadow *shadow;
    assert_ok(gn_shadow_create_blurred(scene, &light, &technique, &shutter, &shadow));
    assert_ok(gn_shadow_query_into(shadow, receivers, &output));
    gn_shadow_destroy(shadow);
}

static float blur_at(const gn_scene *scene, gn_light light, const char *spec, gn_shutter shutter,
                     gn_vec3 point)
{
    float visibility;
    blur(scene, light, spec, shutter, &(gn_receivers){1, 1, .positions_double = &point.x},
         (gn_output){&visibility});
    return visibility;
}

typedef enum mover {
    BY_INSTANCE,
    BY_VERTICES,
    BY_LIGHT,
    MOVER_COUNT
} mover;

/* A plate of side 1 at height 1 over a floor, whose centre goes from x = -2 to 2. */
static gn_scene *plate_scene(gn_context *context, mover way, const gn_transform *placement,
                             float passes)
{
    test_shape floor = {0}, plates[3] = {{0}};
    test_add_plate(&floor, (gn_vec3){0, 0, 0}, 12);
    gn_transform_key path[2];
    gn_vertex_key shapes[2];
    for (int i = 0; i < 3; i++)
        test_add_plate(&plates[i], (gn_vec3){i == 2 ? 0 : 4 * i - 2, 0, 1}, 1);
    for (int i = 0; i < 2; i++) {
        gn_transform shift = gn_transform_translation(gn_vec3_scale(east, 4 * i - 2));
        path[i] = (gn_transform_key){i, gn_transform_compose(placement, &shift)};
        shapes[i] = (gn_vertex_key){i, .positions_double = &plates[i].vertices->x};
    }
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    add_instance(scene, &floor, *placement, 0);
    uint32_t plate = add_instance(scene, &plates[2], *placement, passes);
    assert_ok(gn_scene_set_instance_keys(scene, plate, path, way == BY_INSTANCE ? 2 : 0));
    assert_ok(gn_scene_set_vertex_keys(scene, plate, shapes, way == BY_VERTICES ? 2 : 0));
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&floor);
    for (int i = 0; i < 3; i++)
        test_shape_free(&plates[i]);
    return scene;
}

/* A lamp at twice the plate's height that goes twice as far casts the same shadow on the middle. */
static void a_plate_that_moves_four_widths_leaves_three_quarters(void **state)
{
    test_random random = {19};
    for (size_t i = 0; i < MOVER_COUNT * GN_COUNT(blurring); i++) {
        mover way = (mover)(i % MOVER_COUNT);
        const char *spec = blurring[i / MOVER_COUNT];
        double scale = pow(10, test_uniform(&random, -3, 3));
        gn_transform placement = test_placement(&random, scale, test_point(&random, 1e4 * scale));
        gn_scene *scene = plate_scene(*state, way, &placement, 0);
        gn_light_key path[2];
        for (int k = 0; k < 2; k++) {
            gn_vec3 lamp = {8 * k - 4, 0, 2};
            path[k] = (gn_light_key){
                k,
                test_place_light(gn_light_spot(lamp, gn_vec3_sub(lamp, up), 140, 0), &placement)};
        }
        gn_light light =
            way == BY_LIGHT ? path[0].light : test_place_light(gn_light_sun(up, 0), &placement);
        gn_shutter shutter = {0, 1, .light_keys = path, .light_key_count = way == BY_LIGHT ? 2 : 0};
        const gn_vec3 points[] = {{0, 0, 0}, {0, 2, 0}, {2, 0, 0}};
        const double expected[] = {0.75, 1, 0.875};
        for (size_t p = 0; p < (way == BY_LIGHT ? 1 : GN_COUNT(points)); p++)
            assert_near(
                blur_at(scene, light, spec, shutter, gn_transform_point(&placement, points[p])),
                expected[p], i < MOVER_COUNT ? 1e-6 : 0.02);
        gn_scene_destroy(scene);
    }
}

static void clear_movers_tint_and_an_instant_is_sharp(void **state)
{
    gn_transform identity = gn_transform_identity();
    gn_scene *scene = plate_scene(*state, BY_VERTICES, &identity, 0.5f);
    gn_light sun = gn_light_sun(up, 0);
    for (int deep = 0; deep < 2; deep++) {
        float rgb[3];
        blur(scene, sun, blurring[2 * deep], one_second, &(gn_receivers){1, 1, (float[]){0, 0, 0}},
             (gn_output){rgb, 3});
        assert_near(rgb[0], 0.875, deep ? 0.02 : 1e-6);
        assert_near(rgb[2], 0.75, deep ? 0.02 : 1e-6);
    }
    assert_near(blur_at(scene, sun, "ray", (gn_shutter){0.75, 0.75}, east), 0.5 / 3, 1e-6);
    assert_near(blur_at(scene, sun, "ray", (gn_shutter){5, 6}, (gn_vec3){2, 0, 0}), 0.5 / 3, 1e-6);
    gn_scene_destroy(scene);
}

/* A still plate and a moving one each hide half of a panel from the origin. If it is the same
 * half, V is 0.5 and not their product; if it is the other, nothing is left. */
static void still_and_moving_penumbras_meet_sample_by_sample(void **state)
{
    for (int side = -1; side <= 1; side += 2) {
        test_shape fixed = {0}, moving = {0};
        test_add_plate(&fixed, (gn_vec3){4, 0, 1}, 8);
        test_add_plate(&moving, (gn_vec3){4 * side, 0, 2}, 8);
        gn_scene *scene = test_scene_build(*state, &fixed);
        gn_transform_key path[] = {{0, gn_transform_identity()},
                                   {1, gn_transform_translation(north)}};
        assert_ok(gn_scene_set_instance_keys(
            scene, add_instance(scene, &moving, path[0].transform, 0), path, 2));
        assert_ok(gn_scene_commit(scene));
        gn_light panel = gn_light_rect((gn_vec3){0, 0, 4}, east, north);
        assert_near(blur_at(scene, panel, "ray", one_second, (gn_vec3){0, 0, 0}),
                    side > 0 ? 0.5 : 0, 0.016);
        gn_scene_destroy(scene);
        test_shape_free(&fixed);
        test_shape_free(&moving);
    }
}

/* A blade of width 0.2 turns a quarter. A blend of its matrices would shrink it short of the point.
 */
static void instances_turn_evenly(void **state)
{
    test_shape blade = {0};
    test_add_quad(&blade, (gn_vec3){0.5, 0, 1}, east, gn_vec3_scale(north, 0.2));
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    gn_transform_key path[] = {{0, gn_transform_identity()},
                               {1, gn_rotation_matrix((gn_rotation){up, 1})}};
    assert_ok(gn_scene_set_instance_keys(scene, add_instance(scene, &blade, path[0].transform, 0),
                                         path, 2));
    assert_ok(gn_scene_commit(scene));
    assert_near(blur_at(scene, gn_light_sun(up, 0), "ray:samples=1000", one_second,
                        (gn_vec3){0.48, 0.64, 0}),
                1 - 2 * asin(0.1 / 0.8) / (GN_PI / 2), 0.001);
    gn_scene_destroy(scene);
    test_shape_free(&blade);
}

enum {
    WIDTH = 48,
    HEIGHT = 32,
    PIXELS = WIDTH * HEIGHT,
    STEPS = 8
};

/* The still life, a ring that is carried and turned, and a ring that is also bent. */
typedef struct dance {
    test_shape still, ring;
    gn_hit hits[PIXELS];
    gn_camera camera;
    gn_scene *scene;
} dance;

static gn_transform ring_place(int ring, double time)
{
    gn_transform place =
        gn_rotation_matrix((gn_rotation){gn_vec3_scale(east, sin(time / 2)), cos(time / 2)});
    place.m[0][3] = 3 * ring - 2 + time;
    place.m[1][3] = -2;
    place.m[2][3] = 2;
    return place;
}

static gn_vec3 bend(gn_vec3 p, int ring, double time)
{
    return gn_vec3_step(p, up, ring * time * p.x * p.x);
}

static test_shape ring_at(const dance *d, int ring, double time)
{
    test_shape bent = {0};
    gn_transform identity = gn_transform_identity();
    test_add_placed(&bent, &d->ring, &identity);
    for (size_t i = 0; i < bent.vertex_count; i++)
        bent.vertices[i] = bend(bent.vertices[i], ring, time);
    return bent;
}

static gn_scene *dance_at(gn_context *context, const dance *d, double time)
{
    gn_scene *scene = test_scene_build(context, &d->still);
    for (int ring = 0; ring < 2; ring++) {
        test_shape bent = ring_at(d, ring, time);
        add_instance(scene, &bent, ring_place(ring, time), 0);
        test_shape_free(&bent);
    }
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static dance *dance_create(gn_context *context)
{
    dance *d = test_array(1, sizeof *d);
    d->still = test_still_life();
    d->camera = test_still_life_camera();
    test_add_torus(&d->ring, (gn_vec3){0, 0, 0}, 1, 0.4, 12);
    d->scene = dance_at(context, d, 0.5);
    test_shape bent = ring_at(d, 1, 1);
    gn_vertex_key shapes[] = {{0, .positions_double = &d->ring.vertices->x},
                              {1, .positions_double = &bent.vertices->x}};
    assert_ok(gn_scene_set_vertex_keys(d->scene, 2, shapes, 2));
    for (int ring = 0; ring < 2; ring++)
        assert_ok(gn_scene_set_instance_keys(
            d->scene, (uint32_t)ring,
            (gn_transform_key[]){{0, ring_place(ring, 0)}, {1, ring_place(ring, 1)}}, 2));
    assert_ok(gn_scene_commit(d->scene));
    assert_ok(gn_scene_view(d->scene, &(gn_view){d->camera, WIDTH, HEIGHT}, d->hits));
    test_shape_free(&bent);
    return d;
}

static void dance_destroy(dance *d)
{
    gn_scene_destroy(d->scene);
    test_shape_free(&d->still);
    test_shape_free(&d->ring);
    free(d);
}

static gn_receivers receivers_of(const gn_hit *hits)
{
    return (gn_receivers){WIDTH,
                          HEIGHT,
                          .positions_double = hits->position,
                          .position_stride = sizeof *hits,
                          .normals = hits->normal,
                          .normal_stride = sizeof *hits,
                          .hits = hits};
}

/* Where the point of a ring that was hit is at another time. */
static gn_hit carry(const dance *d, gn_hit hit, double time)
{
    if (hit.mesh == GN_NONE || hit.instance == GN_NONE)
        return hit;
    int ring = (int)hit.instance;
    gn_transform place = ring_place(ring, time);
    gn_vec3 c[3];
    for (size_t i = 0; i < 3; i++)
        c[i] = gn_transform_point(&place, bend(test_corner(&d->ring, hit.triangle, i), ring, time));
    gn_vec3 u = gn_vec3_sub(c[1], c[0]), v = gn_vec3_sub(c[2], c[0]);
    gn_vec3 point = gn_vec3_step(gn_vec3_step(c[0], u, hit.u), v, hit.v);
    memcpy(hit.position, &point, sizeof point);
    gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_cross(u, v)), hit.normal);
    return hit;
}

static float *mean_of_instants(gn_context *context, const dance *d, gn_light light,
                               bool is_weighted, int steps)
{
    static gn_hit carried[PIXELS];
    float *mean = test_array(PIXELS, sizeof *mean), sharp[PIXELS];
    for (int step = 0; step < steps; step++) {
        double time = (step + 0.5) / steps;
        gn_scene *scene = dance_at(context, d, time);
        for (size_t i = 0; i < PIXELS; i++)
            carried[i] = carry(d, d->hits[i], time);
        gn_receivers receivers = receivers_of(carried);
        gn_shadow *shadow;
        assert_ok(gn_shadow_create(scene, &light, &(gn_technique){.samples = 256}, &shadow));
        assert_ok(gn_shadow_query_into(shadow, &receivers,
                                       &(gn_output){sharp, .is_weighted = is_weighted}));
        for (size_t i = 0; i < PIXELS; i++)
            mean[i] += sharp[i] / (float)steps;
        gn_shadow_destroy(shadow);
        gn_scene_destroy(scene);
    }
    return mean;
}

/* The mean differences: of the receivers on the rings, and of all others. */
static void assert_close(const dance *d, const float *a, const float *b, double on_rings,
                         double elsewhere)
{
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < PIXELS; i++) {
        bool rides = d->hits[i].mesh != GN_NONE && d->hits[i].instance != GN_NONE;
        sums[rides] += fabsf(a[i] - b[i]);
        counts[rides]++;
    }
    assert_true(counts[1] > 100);
    assert_near(sums[1] / counts[1], 0, on_rings);
    assert_near(sums[0] / counts[0], 0, elsewhere);
}

static void receivers_ride_and_the_blur_is_the_mean_of_instants(void **state)
{
    dance *d = dance_create(*state);
    const gn_vec3 lamp = {1, -4, 7};
    const struct {
        gn_light light;
        const char *spec;
        double on_rings, elsewhere;
        bool is_weighted, has_last_light;
    } cases[] = {
        {gn_light_sun(lamp, 0), "ray", 1e-6, 1e-6},
        {gn_light_spot(lamp, east, 50, 0), "ray", 1e-6, 1e-6},
        {gn_light_sun(lamp, 8), "ray:samples=512", 0.002, 0.002},
        {gn_light_point(lamp, 1), "ray:samples=512", 0.003, 0.005},
        {gn_light_sky(up, 1), "ray:samples=128", 0.01, 0.003},
        {gn_light_sun(lamp, 0), "map:size=512", 0.005, 0.01},
        {gn_light_sun(lamp, 0), "deep:size=128", 0.005, 0.012, .has_last_light = true},
        /* Where light is weighted, a rider's instants count by the light that they could get, so
         * its V is only near their plain mean. */
        {gn_light_rect(lamp, gn_vec3_scale(east, 6), north), "ray:samples=512", 0.05, 0.004, true},
        {gn_light_sky(up, 0), "ray:samples=512", 0.02, 0.004},
        {gn_light_sky(up, 0), "map:size=128", 0.03, 0.02, .has_last_light = true},
    };
    float *expected = NULL, found[PIXELS];
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        if (!cases[i].has_last_light) {
            free(expected);
            expected = mean_of_instants(*state, d, cases[i].light, cases[i].is_weighted, STEPS);
        }
        gn_receivers receivers = receivers_of(d->hits);
        for (int has_hits = 0; has_hits < (i < 2 ? 2 : 1); has_hits++) {
            receivers.hits = has_hits || i >= 2 ? d->hits : NULL;
            blur(d->scene, cases[i].light, cases[i].spec, (gn_shutter){0, 1, STEPS}, &receivers,
                 (gn_output){found, .is_weighted = cases[i].is_weighted});
            assert_close(d, found, expected, cases[i].on_rings, cases[i].elsewhere);
        }
    }
    free(expected);
    dance_destroy(d);
}

/* A convex thing never shades itself, so its V is the share of the time that it faces the sun,
 * whether or not the receivers have normals. */
static void a_fast_ball_has_no_acne(void **state)
{
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 2);
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    gn_transform_key path[] = {{0, gn_transform_translation((gn_vec3){-3, 1, -40})},
                               {1, gn_transform_translation((gn_vec3){3, 0, 40})}};
    assert_ok(gn_scene_set_instance_keys(
        scene, add_instance(scene, &ball, gn_transform_identity(), 0), path, 2));
    assert_ok(gn_scene_commit(scene));
    static gn_hit hits[PIXELS];
    gn_view view = {gn_camera_look_at((gn_vec3){2, 1, 2}, (gn_vec3){0, 0, 0}), WIDTH, HEIGHT};
    assert_ok(gn_scene_view(scene, &view, hits));
    float depths[PIXELS], found[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        depths[i] = hits[i].mesh == GN_NONE ? 0 : hits[i].distance;
    gn_receivers ways[] = {
        receivers_of(hits),
        receivers_of(hits),
        {WIDTH, HEIGHT, .depth = {depths, .convention = GN_DEPTH_LINEAR}, .camera = &view.camera}};
    ways[1].normals = NULL;
    ways[1].hits = NULL;
    for (size_t way = 0; way < GN_COUNT(ways); way++) {
        blur(scene, gn_light_sun(up, 0), "ray:samples=16", one_second, &ways[way],
             (gn_output){found});
        for (size_t i = 0; i < PIXELS; i++)
            if (hits[i].mesh != GN_NONE && fabsf(hits[i].normal[2]) > 0.2f)
                assert_near(found[i], hits[i].normal[2] > 0, 0);
    }
    gn_scene_destroy(scene);
    test_shape_free(&ball);
}

static void results_do_not_depend_on_threads_tiers_or_batches(void **state)
{
    (void)state;
    static const char *const specs[] = {"ray:samples=16", "map:size=128"};
    float first[GN_COUNT(specs)][PIXELS], found[PIXELS];
    gn_light light = gn_light_sun((gn_vec3){1, -1, 2}, 5);
    gn_shutter shutter = {0, 1, STEPS};
    for (gn_simd tier = GN_SIMD_BASELINE; gn_simd_is_available(tier); tier = test_next_tier(tier)) {
        gn_context *context =
            test_context_create(&(gn_context_options){.threads = tier, .simd = tier});
        dance *d = dance_create(context);
        size_t batch = tier == GN_SIMD_BASELINE ? PIXELS : (size_t)WIDTH * 4 * (tier - 1);
        for (size_t s = 0; s < GN_COUNT(specs); s++) {
            gn_technique technique = technique_of(specs[s]);
            gn_shadow *shadow;
            assert_ok(gn_shadow_create_blurred(d->scene, &light, &technique, &shutter, &shadow));
            for (size_t start = 0; start < PIXELS; start += batch) {
                gn_receivers list = receivers_of(d->hits + start);
                list.width = batch;
                list.height = 1;
                list.window.x = start;
                assert_ok(gn_shadow_query(shadow, &list, found + start));
            }
            gn_shadow_destroy(shadow);
            if (tier == GN_SIMD_BASELINE)
                memcpy(first[s], found, sizeof found);
            assert_memory_equal(found, first[s], sizeof found);
        }
        dance_destroy(d);
        test_context_destroy(context);
    }
}

static void techniques_blur_or_refuse_by_name(void **state)
{
    gn_transform identity = gn_transform_identity();
    gn_scene *scene = plate_scene(*state, BY_INSTANCE, &identity, 0);
    gn_light sun = gn_light_sun(up, 0);
    gn_shadow *shadow;
    size_t able = 0;
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        gn_technique technique = gn_technique_default(kind);
        if (gn_technique_describe(kind)->capabilities & GN_CAN_BLUR_MOTION)
            able++;
        else
            assert_fails(gn_shadow_create_blurred(scene, &sun, &technique, &one_second, &shadow),
                         GN_ERROR_UNSUPPORTED,
                         "cannot blur shadows over a shutter; use 'ray' or 'map' or 'deep'");
    }
    assert_int_equal(able, GN_COUNT(blurring));

    gn_light_key lamp = {0, gn_light_point(up, 0)};
    assert_fails(gn_shadow_create_blurred(scene, &sun, NULL, &(gn_shutter){1, 0}, &shadow),
                 GN_ERROR_ARGUMENT, "open at 1 and close at 0");
    assert_fails(gn_shadow_create_blurred(scene, &sun, NULL, &(gn_shutter){0, 1, 5000}, &shadow),
                 GN_ERROR_LIMIT, "4096");
    assert_fails(
        gn_shadow_create_blurred(scene, &sun, NULL, &(gn_shutter){0, 1, 0, &lamp, 1}, &shadow),
        GN_ERROR_ARGUMENT, "another kind");
    assert_fails(
        gn_scene_set_instance_keys(scene, 1, (gn_transform_key[]){{1, identity}, {1, identity}}, 2),
        GN_ERROR_ARGUMENT, "instance 1: key 1 has the time 1");
    assert_fails(gn_scene_set_vertex_keys(scene, 1, &(gn_vertex_key){0}, 1), GN_ERROR_ARGUMENT,
                 "mesh 1");
    gn_scene_destroy(scene);
}

/* Each allocation fails in turn. The shadow that is made in the end outlives its scene. */
static void failed_allocations_leak_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context *context = test_context_create(
        &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
    gn_transform identity = gn_transform_identity();
    gn_light sun = gn_light_sun(up, 1);
    for (int map = 0; map < 2; map++) {
        gn_scene *scene = plate_scene(context, BY_VERTICES, &identity, 0);
        gn_technique technique = technique_of(map ? "map:size=32:filter=pcf" : "ray:samples=4");
        gn_shadow *shadow = NULL;
        gn_receivers point = {1, 1, (float[]){0.5f, 0, 0}};
        float visibility = -1;
        for (size_t attempt = 1; visibility < 0; attempt++) {
            gn_shadow_destroy(shadow);
            shadow = NULL;
            heap.refused_request = heap.requests + attempt;
            if (gn_scene_commit(scene) == GN_OK &&
                gn_shadow_create_blurred(scene, &sun, &technique, &(gn_shutter){0, 1, 4},
                                         &shadow) == GN_OK)
                gn_shadow_query(shadow, &point, &visibility);
        }
        heap.refused_request = 0;
        gn_scene_destroy(scene);
        assert_ok(gn_shadow_query(shadow, &point, &visibility));
        assert_near(visibility, 0.75, 1e-6);
        gn_shadow_destroy(shadow);
    }
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_plate_that_moves_four_widths_leaves_three_quarters),
        test_with_context(clear_movers_tint_and_an_instant_is_sharp),
        test_with_context(still_and_moving_penumbras_meet_sample_by_sample),
        test_with_context(instances_turn_evenly),
        test_with_context(receivers_ride_and_the_blur_is_the_mean_of_instants),
        test_with_context(a_fast_ball_has_no_acne),
        cmocka_unit_test(results_do_not_depend_on_threads_tiers_or_batches),
        test_with_context(techniques_blur_or_refuse_by_name),
        cmocka_unit_test(failed_allocations_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
