/* Scenes too large for brute force, against Embree. */
#include "support/oracle.h"

#include <embree3/rtcore.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    PIXELS = WIDTH * HEIGHT
};

/* A dense smooth mesh, foliage-like scraps and plain solids. */
static test_shape busy_shape(test_random *random)
{
    test_shape shape = test_still_life();
    test_add_torus(&shape, gn_vec3_add(test_point(random, 1), (gn_vec3){0, 0, 2}), 1.3, 0.5, 120);
    test_add_soup(&shape, random, 12000, 3, 0.15);
    return shape;
}

static RTCScene peer_build(const test_shape *shape)
{
    RTCDevice device = rtcNewDevice("threads=1");
    assert_non_null(device);
    RTCScene scene = rtcNewScene(device);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                              3 * sizeof(float), shape->vertex_count);
    for (size_t i = 0; i < shape->vertex_count; i++)
        gn_vec3_to_floats(shape->vertices[i], &vertices[3 * i]);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, shape->indices, 0,
                               3 * sizeof(uint32_t), shape->triangle_count);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene);
    assert_int_equal(rtcGetDeviceError(device), RTC_ERROR_NONE);
    rtcReleaseDevice(device);
    return scene;
}

/* The triangle that a ray meets first, or GN_NONE. */
static uint32_t peer_trace(RTCScene scene, gn_ray ray, double from, double to)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit query = {.ray = {.tnear = (float)from, .tfar = (float)to, .mask = UINT32_MAX},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    query.ray.org_x = (float)ray.origin.x;
    query.ray.org_y = (float)ray.origin.y;
    query.ray.org_z = (float)ray.origin.z;
    query.ray.dir_x = (float)ray.direction.x;
    query.ray.dir_y = (float)ray.direction.y;
    query.ray.dir_z = (float)ray.direction.z;
    rtcIntersect1(scene, &context, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? GN_NONE : query.hit.primID;
}

static float peer_visibility(RTCScene scene, const gn_hit *hit, const gn_light *light)
{
    const double epsilon = 1e-6;
    if (hit->mesh == GN_NONE)
        return 1;
    gn_vec3 normal = gn_vec3_from_floats(hit->normal);
    gn_vec3 position = {hit->position[0], hit->position[1], hit->position[2]};
    gn_ray ray = {gn_vec3_step(position, normal, epsilon), test_toward_light(light, position)};
    bool is_lit = gn_vec3_dot(normal, ray.direction) > 0 &&
                  peer_trace(scene, ray, 0, light->kind == GN_LIGHT_SUN ? INFINITY : 1) == GN_NONE;
    return is_lit ? 1 : 0;
}

static void check_view(RTCScene peer, const gn_camera *camera, const gn_hit *hits)
{
    size_t different = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, hits++) {
            gn_ray ray = test_camera_ray(camera, WIDTH, HEIGHT, x + 0.5, y + 0.5);
            different += peer_trace(peer, ray, camera->near_plane, camera->far_plane) !=
                         (hits->mesh == GN_NONE ? GN_NONE : hits->triangle);
        }
    assert_in_range(different, 0, PIXELS / 10000);
}

static void views_and_hard_shadows_agree_on_9999_in_10000(void **state)
{
    test_random random = {25};
    test_shape shape = busy_shape(&random);
    gn_scene *scene = test_scene_build(*state, &shape);
    RTCScene peer = peer_build(&shape);
    gn_view view = {test_still_life_camera(), WIDTH, .height = HEIGHT};
    gn_hit *hits = test_array(PIXELS, sizeof *hits);
    assert_ok(gn_scene_view(scene, &view, hits));
    check_view(peer, &view.camera, hits);

    gn_receivers receivers = test_hits_receivers(hits, WIDTH, HEIGHT);
    for (int l = 0; l < 6; l++) {
        gn_vec3 above = gn_vec3_add(test_point(&random, 2), (gn_vec3){0, -1, 2.5});
        gn_light light = l % 2 ? gn_light_point(above, 0) : gn_light_sun(above, 0);
        float *visibility = test_query(scene, &light, "ray", &receivers);
        size_t different = 0, dark = 0;
        for (size_t i = 0; i < PIXELS; i++) {
            different += visibility[i] != peer_visibility(peer, &hits[i], &light);
            dark += visibility[i] == 0;
        }
        assert_in_range(different, 0, PIXELS / 10000);
        assert_in_range(dark, PIXELS / 10, PIXELS - PIXELS / 10);
        free(visibility);
    }
    free(hits);
    rtcReleaseScene(peer);
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(views_and_hard_shadows_agree_on_9999_in_10000),
    };
    return test_run_on_every_tier(tests, GN_COUNT(tests));
}
