/* Proves every cell of the table of capabilities: a technique either casts the right shadow, or
 * refuses and names one that can. */
#include "support/oracle.h"

/* Every occluder hangs over the square from -1 to 1, at about this height above a ground. */
#define HEIGHT 2.0f

enum {
    SIDE = 41 /* pixels of a view 8 across, so that one lies on each axis */
};

static const gn_vec3 up = {0, 0, 1};
static const float square[] = {-1, -1, HEIGHT, 1, -1, HEIGHT, -1, 1, HEIGHT, 1, 1, HEIGHT};
static const uint32_t two_triangles[] = {0, 1, 3, 0, 3, 2};

static gn_mesh plate(void)
{
    return (gn_mesh){.positions = square,
                     .vertex_count = 4,
                     .indices = two_triangles,
                     .triangle_count = 2,
                     .is_prototype = true};
}

static gn_status add_plate(gn_scene *scene, uint32_t *id)
{
    gn_mesh mesh = plate();
    return gn_scene_add_mesh(scene, &mesh, id);
}

/* Solid in its middle third only. */
static gn_status add_cutout(gn_scene *scene, uint32_t *id)
{
    gn_mesh mesh = plate();
    mesh.uvs = (float[]){0, 0, 1, 0, 0, 1, 1, 1};
    gn_cutout cutout = {(uint8_t[]){0, 255, 0}, 3, 1, .cutoff = 0.5f, .nearest = true};
    GN_TRY(gn_scene_add_cutout(scene, &cutout, &mesh.cutout));
    return gn_scene_add_mesh(scene, &mesh, id);
}

static gn_status add_glass(gn_scene *scene, uint32_t *id)
{
    gn_mesh mesh = plate();
    memcpy(mesh.transmittance, (float[]){0.4f, 0.4f, 0.4f}, sizeof mesh.transmittance);
    return gn_scene_add_mesh(scene, &mesh, id);
}

static gn_status add_hair(gn_scene *scene, uint32_t *id)
{
    gn_hair hair = {(float[]){0, -1, HEIGHT, 0, 1, HEIGHT}, .point_count = 2, .strand_count = 1,
                    .radius = 0.4f, .is_prototype = true};
    return gn_scene_add_hair(scene, &hair, id);
}

static gn_status add_smoke(gn_scene *scene, uint32_t *id)
{
    gn_smoke smoke = {(float[]){2},
                      {1, 1, 1},
                      .origin = {-1, -1, HEIGHT},
                      .edges = {{2, 0, 0}, {0, 2, 0}, {0, 0, 0.5}},
                      .is_prototype = true};
    return gn_scene_add_smoke(scene, &smoke, id);
}

static gn_status add_voxels(gn_scene *scene, uint32_t *id)
{
    gn_voxels voxels = {
        {2, 2, 1}, (uint8_t[]){1, 1, 1, 1}, .origin = {-1, -1, HEIGHT}, .is_prototype = true};
    return gn_scene_add_voxels(scene, &voxels, id);
}

static gn_status add_sphere(gn_scene *scene, uint32_t *id)
{
    gn_points points = {(float[]){0, 0, HEIGHT}, .count = 1,           .radius = 0.5f,
                        .are_spheres = true,     .are_separate = true, .is_prototype = true};
    return gn_scene_add_points(scene, &points, id);
}

static gn_status add_patch(gn_scene *scene, uint32_t *id)
{
    gn_patches patches = {square, .point_count = 4, .degrees = (uint8_t[]){1, 1}, .patch_count = 1,
                          .is_prototype = true};
    return gn_scene_add_patches(scene, &patches, id);
}

static gn_status add_heights(gn_scene *scene, uint32_t *id)
{
    gn_heights heights = {2,
                          2,
                          (float[]){0, 0.1f, 0.1f, 0.3f},
                          .origin = {-2, -2, HEIGHT},
                          .column_step = 2,
                          .row_step = 2,
                          .is_prototype = true};
    return gn_scene_add_heights(scene, &heights, id);
}

typedef struct occluder {
    gn_capability capability;
    gn_status (*add)(gn_scene *scene, uint32_t *id);
    double under; /* V beneath its middle */
    double clear; /* a distance along x at which V is 1 */
} occluder;

static const occluder occluders[] = {
    {GN_CAN_CUT_OUT, add_cutout, 0, 0.8}, {GN_CAN_TRANSMIT, add_glass, 0.4, 1.6},
    {GN_CAN_HAIR, add_hair, 0, 0.8},      {GN_CAN_SMOKE, add_smoke, 0.36788, 1.6},
    {GN_CAN_VOXELS, add_voxels, 0, 1.6},  {GN_CAN_POINT_CLOUDS, add_sphere, 0, 0.8},
    {GN_CAN_PATCHES, add_patch, 0, 1.6},  {GN_CAN_HEIGHT_FIELDS, add_heights, 0, 1.6},
};

static const occluder plain = {0, add_plate, 0, 1.6};

static gn_scene *create_ground(gn_context *context)
{
    test_shape ground = {0};
    test_add_plate(&ground, (gn_vec3){0, 0, 0}, 10);
    gn_scene *scene = test_scene_build(context, &ground);
    test_shape_free(&ground);
    return scene;
}

static void hang(gn_scene *scene, const occluder *thing, gn_transform placement)
{
    uint32_t id;
    assert_ok(thing->add(scene, &id));
    assert_ok(gn_scene_add_instance(scene, id, &placement, NULL));
    assert_ok(gn_scene_commit(scene));
}

/* V on the ground at (x, 0), which is the middle pixel of a view from beneath the occluder. */
static gn_status query_ground(const gn_scene *scene, const gn_light *light, gn_technique_kind kind,
                              double x, bool is_view, float *visibility)
{
    gn_view view = {gn_camera_look_at((gn_vec3){x, 0, 1}, (gn_vec3){x, 0, 0}), SIDE,
                    .height = SIDE};
    view.camera.ortho = 8;
    static gn_hit hits[SIDE * SIDE];
    static float values[SIDE * SIDE];
    GN_TRY(gn_scene_view(scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, SIDE, SIDE);
    receivers.camera = is_view ? &view.camera : NULL;

    gn_technique technique = gn_technique_default(kind);
    technique.size = 1024;
    technique.plane = (gn_plane){0, 0, 1, 0};
    gn_shadow *shadow;
    GN_TRY(gn_shadow_create(scene, light, &technique, &shadow));
    gn_status status = gn_shadow_focus(shadow, &(gn_focus){.view = &view});
    if (status == GN_OK)
        status = gn_shadow_query(shadow, &receivers, values);
    gn_shadow_destroy(shadow);
    *visibility = values[SIDE * SIDE / 2];
    return status;
}

static void check_ground(const gn_scene *scene, const gn_light *light, gn_technique_kind kind,
                         double x, bool is_view, double expected, double within)
{
    float visibility = NAN;
    assert_ok(query_ground(scene, light, kind, x, is_view, &visibility));
    assert_near(visibility, expected, within);
}

static bool can(gn_technique_kind kind, gn_capability capability)
{
    return gn_technique_describe(kind)->capabilities & capability;
}

static void check_cell(const gn_scene *scene, const gn_light *light, gn_technique_kind kind,
                       gn_capability capability, const occluder *thing)
{
    bool is_view = capability != GN_CAN_QUERY_POINTS;
    float unused;
    if (!can(kind, capability)) {
        assert_fails(query_ground(scene, light, kind, 0, is_view, &unused), GN_ERROR_UNSUPPORTED,
                     "use 'ray'");
        return;
    }
    check_ground(scene, light, kind, 0, is_view, thing->under, 0.01);
    check_ground(scene, light, kind, thing->clear, is_view, 1, 0.01);
}

static void each_occluder_is_handled_or_refused(void **state)
{
    gn_light sun = gn_light_sun(up, 0);
    for (size_t i = 0; i < GN_COUNT(occluders); i++) {
        gn_scene *scene = create_ground(*state);
        hang(scene, &occluders[i], gn_transform_identity());
        assert_int_equal(gn_scene_needs(scene), occluders[i].capability);
        for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
            check_cell(scene, &sun, kind, occluders[i].capability, &occluders[i]);
        gn_scene_destroy(scene);
    }
}

static void the_other_capabilities_hold(void **state)
{
    gn_scene *scene = create_ground(*state);
    hang(scene, &plain, gn_transform_identity());
    gn_light sun = gn_light_sun(up, 0), wide = gn_light_sun(up, 4);
    gn_light panel = gn_light_rect((gn_vec3){0, 0, 20}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 1, 0});
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        check_cell(scene, &sun, kind, GN_CAN_QUERY_POINTS, &plain);
        check_cell(scene, &panel, kind, GN_CAN_AREA_LIGHTS, &plain);
        for (int side = -1; side <= 1; side += 2) {
            if (can(kind, GN_CAN_BE_EXACT))
                check_ground(scene, &sun, kind, 1 + side * 2e-3, true, side > 0, 0);
            if (can(kind, GN_CAN_SOFTEN))
                check_ground(scene, &wide, kind, 1 + side * 0.5 * HEIGHT * tan(gn_radians(2)), true,
                             test_disc_share(side * 0.5), 0.1);
        }
    }
    gn_scene_destroy(scene);
}

/* The ground is the one plane that `planar` is given, and the receivers lie on a shelf above it. */
static void casting_off_the_planes_is_as_the_table_says(void **state)
{
    gn_scene *scene = create_ground(*state);
    hang(scene, &plain, gn_transform_identity());
    hang(scene, &plain, (gn_transform){{{0.3, 0, 0, 0}, {0, 0.3, 0, 0}, {0, 0, 0.25, 0}}});
    gn_light sun = gn_light_sun(up, 0);
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        check_ground(scene, &sun, kind, 0, true, !can(kind, GN_CAN_CAST_ANYWHERE), 0.01);
    gn_scene_destroy(scene);
}

/* The plate fills 0.2395 of the sky beneath its middle, and none of it is nearer than HEIGHT. */
static void skies_are_handled_or_refused(void **state)
{
    gn_scene *scene = create_ground(*state);
    hang(scene, &plain, gn_transform_identity());
    gn_light sky = gn_light_sky(up, 0), near = gn_light_sky(up, 0.99 * HEIGHT);
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        assert_true(can(kind, GN_CAN_SKY));
        check_ground(scene, &sky, kind, 0, true, 1 - 0.2395,
                     kind == GN_TECHNIQUE_RAY ? 0.01 : 0.05);
        check_cell(scene, &near, kind, GN_CAN_AMBIENT_OCCLUSION, &(occluder){.under = 1});
    }
    gn_scene_destroy(scene);
}

/* On level ground, ambient occlusion that reaches everything is the sky view factor. */
static void each_occluder_hides_the_sky_within_its_distance(void **state)
{
    gn_receivers point = {1, 1, (float[]){0.1f, 0.2f, 0}, .normals = (float[]){0, 0, 1}};
    gn_light sky = gn_light_sky(up, 0), far = gn_light_sky(up, 100), near = gn_light_sky(up, 1.4);
    for (size_t i = 0; i < GN_COUNT(occluders); i++) {
        gn_scene *scene = create_ground(*state);
        hang(scene, &occluders[i], gn_transform_identity());
        float *values[] = {test_query(scene, &sky, "ray:samples=256", &point),
                           test_query(scene, &far, "ray:samples=1024", &point),
                           test_query(scene, &near, "ray", &point)};
        assert_true(*values[0] < 0.97f);
        assert_near(*values[1], *values[0], 0.01);
        assert_near(*values[2], 1, 0);
        for (size_t k = 0; k < GN_COUNT(values); k++)
            free(values[k]);
        gn_scene_destroy(scene);
    }
}

/* Weighted light, fog and bounces are proved in tests/jobs/test_light.c. */
static void every_capability_is_proved(void **state)
{
    (void)state;
    uint32_t proved = GN_CAN_CAST_ANYWHERE | GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_QUERY_POINTS |
                      GN_CAN_AREA_LIGHTS | GN_CAN_BLUR_MOTION | GN_CAN_SKY |
                      GN_CAN_AMBIENT_OCCLUSION | GN_CAN_WEIGH_LIGHT | GN_CAN_FOG | GN_CAN_BOUNCE;
    for (size_t i = 0; i < GN_COUNT(occluders); i++)
        proved |= occluders[i].capability;
    assert_int_equal(proved, (1u << GN_CAPABILITY_COUNT) - 1);
}

/* In a row along x, each shrunk, mirrored and turned a quarter. */
static void all_kinds_mix_in_one_scene(void **state)
{
    gn_scene *scene = create_ground(*state);
    for (size_t i = 0; i < GN_COUNT(occluders); i++)
        hang(scene, &occluders[i],
             (gn_transform){{{0, 0.3, 0, (double)i - 3.5}, {0.6, 0, 0, 0}, {0, 0, 1, 0}}});
    const gn_light suns[] = {gn_light_sun(up, 0), gn_light_sun(up, 1)};
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        if (gn_scene_needs(scene) & ~gn_technique_describe(kind)->capabilities)
            continue;
        for (size_t i = 0; i < GN_COUNT(occluders); i++) {
            const gn_light *sun = &suns[kind == GN_TECHNIQUE_RAY ? i % 2 : 0];
            check_ground(scene, sun, kind, (double)i - 3.5, true, occluders[i].under, 0.01);
            check_ground(scene, sun, kind, (double)i - 3, true, 1, 0.01);
        }
    }
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_capability_is_proved),
        test_with_context(skies_are_handled_or_refused),
        test_with_context(each_occluder_hides_the_sky_within_its_distance),
        test_with_context(casting_off_the_planes_is_as_the_table_says),
        test_with_context(each_occluder_is_handled_or_refused),
        test_with_context(the_other_capabilities_hold),
        test_with_context(all_kinds_mix_in_one_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
