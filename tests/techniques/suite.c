#include "techniques/suite.h"

#include "support/depth.h"

enum {
    PLACEMENT_COUNT = 8,
    SOFTWARE_TURNS = 4 /* a software renderer is slow, and takes one trial in this many */
};

/* In a penumbra, 64 stratified samples stay within these; random ones have twice the RMS. */
#define PENUMBRA_ERROR 0.1
#define PENUMBRA_RMS 0.03

static size_t situation_count; /* so far */

/* One situation, placed in the world. */
typedef struct trial {
    const situation *situation;
    gn_context *context;
    size_t number;
    gn_transform placement;
    double scale;
    gn_scene *scene;
    gn_light light;
    test_probes probes;
} trial;

test_probes suite_view(const test_shape *shape, gn_vec3 eye, gn_vec3 target, double fov)
{
    double distance = gn_vec3_length(gn_vec3_sub(target, eye));
    gn_camera camera = {.eye = eye, .target = target, .up = {0, 0, 1}, .fov = fov};
    camera.near_plane = distance / 100;
    camera.far_plane = distance * 100;
    return test_probes_view(shape, camera, 40, 30);
}

static gn_transform choose_placement(size_t number, size_t seed)
{
    test_random random = {1000 * seed + number};
    double scale = pow(10, test_uniform(&random, -3, 3));
    gn_vec3 away = test_direction(&random);
    switch (number) {
    case 0:
        return gn_transform_identity();
    case 1:
        return test_placement(&random, 0.001, (gn_vec3){0, 0, 0});
    case 2:
        return test_placement(&random, 1000, (gn_vec3){0, 0, 0});
    case 3:
        return test_placement(&random, 1, gn_vec3_scale(away, 35400));
    case 4:
        return test_placement(&random, 1, gn_vec3_scale(away, 6400000));
    default:
        return test_placement(&random, scale,
                              gn_vec3_scale(away, scale * pow(10, (double)number - 5)));
    }
}

static void add_placed_mesh(const trial *t, const test_shape *shape, const gn_cutout *cutout)
{
    test_shape placed = {0};
    test_add_placed(&placed, shape, &t->placement);
    gn_mesh mesh = test_shape_mesh(&placed);
    static const float corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
    if (cutout) {
        mesh.uvs = corners;
        assert_ok(gn_scene_add_cutout(t->scene, cutout, &mesh.cutout));
    }
    assert_ok(gn_scene_add_mesh(t->scene, &mesh, NULL));
    test_shape_free(&placed);
}

static gn_vec3 round_to(gn_vec3 v, double step)
{
    return (gn_vec3){step * round(v.x / step), step * round(v.y / step), step * round(v.z / step)};
}

static test_probes place_probes(const trial *t)
{
    const situation *s = t->situation;
    test_probes placed = *s->probes;
    placed.items = test_array(test_probe_count(&placed), sizeof(test_probe));
    placed.camera = test_place_camera(placed.camera, &t->placement);
    TEST_EACH_PROBE (probe, &placed) {
        *probe = s->probes->items[probe - placed.items];
        probe->position = gn_transform_point(&t->placement, probe->position);
        if (s->rounding > 0)
            probe->position = round_to(probe->position, s->rounding * t->scale);
        gn_vec3 normal = gn_transform_vector(&t->placement, gn_vec3_from_floats(probe->normal));
        gn_vec3_to_floats(gn_vec3_normalize(normal), probe->normal);
        probe->depth *= t->scale;
    }
    return placed;
}

static trial trial_start(gn_context *context, const situation *s, size_t number)
{
    trial t = {.situation = s, .context = context, .number = number};
    t.placement = s->placement ? *s->placement : choose_placement(number, s->variant);
    t.scale = test_placement_scale(&t.placement);
    t.light = test_place_light(s->light, &t.placement);
    t.probes = place_probes(&t);
    assert_ok(gn_scene_create(context, &t.scene));
    add_placed_mesh(&t, s->shape, NULL);
    if (s->screen)
        add_placed_mesh(&t, s->screen, s->cutout);
    assert_ok(gn_scene_commit(t.scene));
    return t;
}

static gn_receivers receivers_of(const trial *t, const test_probes *probes)
{
    gn_receivers receivers = test_probes_receivers(probes);
    receivers.tolerance = t->situation->rounding * t->scale * sqrt(3) / 2;
    if (t->situation->hides_normals)
        receivers.normals = NULL;
    return receivers;
}

static void query_view(const trial *t, gn_shadow *shadow, const test_probes *view, float *result)
{
    gn_receivers receivers = receivers_of(t, view);
    receivers.camera = &view->camera;
    if (t->situation->is_depth_image) {
        receivers.positions_double = NULL;
        receivers.depth = test_depth_image(view, GN_DEPTH_UNORM24, GN_DEPTH_DIRECT3D);
    }
    gn_view focus = {.camera = view->camera, .width = view->width, .height = view->height};
    assert_ok(gn_shadow_focus(shadow, &(gn_focus){.view = &focus}));
    assert_ok(gn_shadow_query(shadow, &receivers, result));
    free((void *)receivers.depth.values);
}

static void query_pixel_by_pixel(const trial *t, gn_shadow *shadow, float *result)
{
    TEST_EACH_PROBE (probe, &t->probes) {
        gn_vec3 normal = gn_vec3_from_floats(probe->normal);
        gn_camera camera = gn_camera_look_at(gn_vec3_step(probe->position, normal, 0.05 * t->scale),
                                             probe->position);
        camera.near_plane = 0.01 * t->scale;
        query_view(t, shadow, &(test_probes){probe, 1, 1, camera}, result++);
    }
}

static void query_points(const trial *t, gn_shadow *shadow, bool as_floats, float *result)
{
    gn_receivers receivers = receivers_of(t, &t->probes);
    float *floats = test_array(3 * test_probe_count(&t->probes), sizeof *floats);
    gn_vec3 origin = gn_transform_point(&t->placement, (gn_vec3){0, 0, 0});
    gn_bounds bounds = gn_bounds_empty();
    TEST_EACH_PROBE (probe, &t->probes) {
        gn_vec3_to_floats(gn_vec3_sub(probe->position, origin),
                          &floats[3 * (probe - t->probes.items)]);
        if (gn_vec3_is_finite(probe->position))
            bounds = gn_bounds_include(bounds, probe->position);
    }
    if (as_floats) {
        receivers.positions = floats;
        receivers.positions_double = NULL;
        receivers.position_stride = 0;
        receivers.origin = origin;
    }
    assert_ok(gn_shadow_focus(shadow, &(gn_focus){.bounds = &bounds}));
    assert_ok(gn_shadow_query(shadow, &receivers, result));
    free(floats);
}

static void check_result(const trial *t, const subject *who, const float *result)
{
    size_t checked = 0, wrong = 0, in_penumbra = 0;
    double squared_error = 0;
    const test_probes *probes = t->situation->probes;
    TEST_EACH_PROBE (probe, probes) {
        if (isnan(probe->expected) || probe->clearance < who->margin)
            continue;
        float value = result[probe - probes->items];
        double error = fabs(value - probe->expected), allowed = who->within;
        checked += gn_vec3_is_finite(probe->position);
        if (probe->expected > 0 && probe->expected < 1) {
            allowed += PENUMBRA_ERROR;
            squared_error += error * error;
            in_penumbra++;
        }
        if (!(error <= allowed) && wrong++ == 0)
            print_error("at %.7g %.7g %.7g, V is %g and not %g\n", probe->position.x,
                        probe->position.y, probe->position.z, value, probe->expected);
    }
    double rms = in_penumbra ? sqrt(squared_error / (double)in_penumbra) : 0;
    if (wrong || !checked || rms > PENUMBRA_RMS + who->within)
        fail_msg("subject %td (%s), variant %zu, placement %zu: %zu of %zu wrong, penumbra RMS %g",
                 who - subjects, who->spec, t->situation->variant, t->number, wrong, checked, rms);
}

static bool has_loose_points(const test_probes *probes)
{
    TEST_EACH_PROBE (probe, probes) {
        if (probes->height == 1 && gn_vec3_length(gn_vec3_from_floats(probe->normal)) == 0)
            return true;
    }
    return false;
}

static bool applies(const situation *s, const subject *who, uint32_t capabilities)
{
    bool has_size = s->light.angle > 0 || s->light.radius > 0 || s->light.kind == GN_LIGHT_RECT;
    return !(s->is_off_ground && who->is_ground_only) &&
           !(has_size && !(capabilities & GN_CAN_SOFTEN)) &&
           !(who->presentation == AS_VIEW && has_loose_points(s->probes));
}

/* Those that take turns are costly to prepare. They run on the best tier only, and are not given a
 * view for each point of a list. */
static bool has_turn(const trial *t, const subject *who)
{
    const situation *s = t->situation;
    size_t turn = t->number + s->variant + (size_t)(who - subjects);
    if (gn_context_device_info(t->context).is_software && !s->placement &&
        (situation_count + (who->turns ? (size_t)(who - subjects) : turn)) % SOFTWARE_TURNS)
        return false;
    if (!who->turns)
        return true;
    if (gn_simd_is_available(test_next_tier(gn_context_simd(t->context))) ||
        (who->presentation == AS_VIEW && s->probes->height == 1))
        return false;
    return s->placement || turn % who->turns == 0;
}

static void check_subject(const trial *t, const subject *who)
{
    const situation *s = t->situation;
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, who->spec, &technique));
    uint32_t capabilities = gn_context_capabilities(t->context, technique.kind);
    capabilities &= who->is_hard ? ~(uint32_t)GN_CAN_SOFTEN : ~0u;
    bool needs_cube =
        s->light.kind != GN_LIGHT_SUN && (s->light.kind != GN_LIGHT_SPOT || s->light.cone > 120);
    if (!applies(s, who, capabilities) || (technique.warp != GN_WARP_NONE && needs_cube))
        return;

    bool is_area = s->light.kind == GN_LIGHT_RECT || s->light.kind == GN_LIGHT_DISC;
    uint32_t needs = (is_area ? GN_CAN_AREA_LIGHTS : 0) | (s->screen ? GN_CAN_CUT_OUT : 0);
    gn_shadow *shadow;
    gn_status status = gn_shadow_create(t->scene, &t->light, &technique, &shadow);
    if (!capabilities || needs & ~capabilities) {
        assert_fails(status, GN_ERROR_UNSUPPORTED, "ray");
        return;
    }
    assert_ok(status);

    float *result = test_array(test_probe_count(&t->probes), sizeof *result);
    if (who->presentation != AS_VIEW && !s->is_depth_image)
        query_points(t, shadow, who->presentation == AS_FLOATS, result);
    else if (t->probes.height > 1)
        query_view(t, shadow, &t->probes, result);
    else
        query_pixel_by_pixel(t, shadow, result);
    gn_shadow_destroy(shadow);
    check_result(t, who, result);
    free(result);
}

void suite_check(gn_context *context, const situation *s)
{
    situation_count++;
    for (size_t number = 0; number < (s->placement ? 1 : PLACEMENT_COUNT); number++) {
        if (s->variant && number != 0 && number != 1 + s->variant % (PLACEMENT_COUNT - 1))
            continue;
        trial t = trial_start(context, s, number);
        for (const subject *who = subjects; who->spec; who++)
            if (has_turn(&t, who))
                check_subject(&t, who);
        test_probes_free(&t.probes);
        gn_scene_destroy(t.scene);
    }
}
