/* Lights (KHR_lights_punctual) and cameras. */
#include "formats/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

static double degrees(double radians)
{
    return radians / gn_radians(1);
}

gn_status gn_gltf_read_light(gn_gltf *gltf, gn_json node, const gn_transform *world)
{
    gn_json json = gn_json_follow(gn_gltf_extension(node, "KHR_lights_punctual"), "light",
                                  gn_gltf_extension(gltf->root, "KHR_lights_punctual"), "lights");
    if (!json.value)
        return gltf->document.status;
    const char *type = gn_json_string(json, "type", "");
    const gn_vec3 zero = {0, 0, 0};
    gn_light light = gn_light_point(zero, 0);
    if (strcmp(type, "directional") == 0) {
        light = gn_light_sun(zero, 0);
    } else if (strcmp(type, "spot") == 0) {
        gn_json spot = gn_json_object(json, "spot"); /* its angles are half widths */
        double cone = 2 * degrees(gn_json_number(spot, "outerConeAngle", GN_PI / 4));
        light = gn_light_spot(zero, zero, cone, 0);
        light.inner = 2 * degrees(gn_json_number(spot, "innerConeAngle", 0));
    } else if (strcmp(type, "point") != 0) {
        return GN_JSON_DAMAGED(json, "'%s' is no type of light", type);
    }
    gn_light_follow(&light, world);
    double color[3] = {1, 1, 1};
    gn_json_numbers(json, "color", color, 3);
    light.color = (gn_vec3){color[0], color[1], color[2]};
    light.intensity = gn_json_number(json, "intensity", 1);
    GN_TRY(gltf->document.status);
    gn_relay relay;
    if (gn_light_check(gn_relay_open(&relay, gltf->reader, "nodes[%zu]", node.index), &light))
        return GN_ERROR_FORMAT;
    return gn_model_add_light(gltf->reader->model, &light);
}

gn_status gn_gltf_read_camera(gn_gltf *gltf, gn_json node, const gn_transform *world)
{
    gn_json json = gn_gltf_follow(node, "camera", "cameras");
    if (!json.value)
        return gltf->document.status;
    gn_camera camera = gn_camera_look_at((gn_vec3){0, 0, 0}, (gn_vec3){0, 0, -1});
    gn_camera_follow(&camera, world);
    bool is_flat = strcmp(gn_json_string(json, "type", ""), "orthographic") == 0;
    gn_json lens = gn_json_object(json, is_flat ? "orthographic" : "perspective");
    if (is_flat)
        camera.ortho = 2 * fabs(gn_json_number(lens, "ymag", 1));
    else
        camera.fov = degrees(gn_json_number(lens, "yfov", gn_radians(camera.fov)));
    camera.near_plane = gn_json_number(lens, "znear", 0);
    camera.far_plane = gn_json_number(lens, "zfar", 0);

    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "camera%zu", gltf->reader->model->camera_count + 1);
    const char *name = gn_json_string(json, "name", gn_json_string(node, "name", unnamed));
    GN_TRY(gltf->document.status);
    GN_TRY(gn_allowance_spend(gltf->reader, strlen(name), 1));
    if (gn_camera_check(NULL, &camera) == GN_OK)
        return gn_model_add_camera(gltf->reader->model, name, &camera);
    gn_json_report(json, GN_OK, "going on without this camera, whose numbers are out of range");
    return GN_OK;
}
