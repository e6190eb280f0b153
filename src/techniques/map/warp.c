/* Whatever space a warped map is derived in, each of its texels is a ray of the light. So a warp is
 * just a projective map of the light's plane, and is settled by the line that it sends to infinity.
 * Taken that way, casters behind the camera and lights beyond infinity need no special cases.
 *
 * No warp helps when the camera looks along the light, so both kinds fade out with the sine of the
 * angle between the two. */
#include "techniques/map/warp.h"

/* Past this, the far end of a perspective shadow map has too few texels to hold a shadow. Limiting
 * it is what moving the virtual camera back does. */
#define STRONGEST_RATIO 32.0

/* A point of the plane, in the scene. */
static gn_vec3 point_at(const gn_light_space *space, gn_vec2 place)
{
    gn_vec3 centre = gn_vec3_step(space->origin, space->axis, space->is_perspective ? 1 : 0);
    return gn_vec3_step(gn_vec3_step(centre, space->u, place.x), space->v, place.y);
}

static gn_warp warp_along(gn_vec2 gradient, double ratio)
{
    double length = hypot(gradient.x, gradient.y);
    if (!(length > 0 && ratio > 1))
        return (gn_warp){{0, 1}, 1};
    return (gn_warp){{gradient.x / length, gradient.y / length}, ratio};
}

/* Light space perspective shadow maps (Wimmer, Scherzer and Purgathofer, 2004) put the centre of
 * projection (near + sqrt(near far)) / sine before the receivers, which evens out the error. */
static gn_warp light_space_warp(const gn_light_space *space, const gn_viewer *viewer,
                                gn_vec3 middle, double sine)
{
    gn_vec3 p = gn_light_space_locate(space, middle);
    gn_vec3 step = gn_light_space_locate(space, gn_vec3_add(space->origin, viewer->forward));
    gn_vec2 gradient = {step.x, step.y};
    if (space->is_perspective)
        gradient = (gn_vec2){step.x * p.z - p.x * step.z, step.y * p.z - p.y * step.z};
    double distance = viewer->near + sqrt(viewer->near * viewer->far);
    return warp_along(gradient, 1 + (viewer->far - viewer->near) * sine / distance);
}

typedef struct clip_point {
    gn_vec3 xyz;
    double w;
} clip_point;

/* The camera's perspective, of a point (w = 1) or a direction (w = 0). */
static clip_point to_clip_space(const gn_viewer *viewer, gn_vec3 p, double w)
{
    gn_vec3 d = gn_vec3_step(p, viewer->eye, -w);
    double depth = gn_vec3_dot(viewer->forward, d), near = viewer->near, far = viewer->far;
    return (clip_point){{gn_vec3_dot(viewer->right, d), gn_vec3_dot(viewer->down, d),
                         ((far + near) * depth - 2 * far * near * w) / (far - near)},
                        depth};
}

/* The height above the plane through the light that faces the middle of clip space. */
static double clip_space_divisor(const gn_light_space *space, const gn_viewer *viewer,
                                 gn_vec2 place)
{
    clip_point light = space->is_perspective ? to_clip_space(viewer, space->origin, 1)
                                             : to_clip_space(viewer, space->axis, 0);
    clip_point p = to_clip_space(viewer, point_at(space, place), 1);
    return gn_vec3_dot(light.xyz, light.xyz) * p.w - light.w * gn_vec3_dot(light.xyz, p.xyz);
}

/* Perspective shadow maps (Stamminger and Drettakis, 2002): the light looks at the scene after the
 * camera's perspective has made a cube of the view. */
static gn_warp perspective_warp(const gn_light_space *space, const gn_viewer *viewer,
                                const gn_outline *outline, double sine)
{
    double at_zero = clip_space_divisor(space, viewer, (gn_vec2){0, 0});
    gn_vec2 gradient = {clip_space_divisor(space, viewer, (gn_vec2){1, 0}) - at_zero,
                        clip_space_divisor(space, viewer, (gn_vec2){0, 1}) - at_zero};
    gn_span span = gn_outline_span(outline, gradient);
    double least = at_zero + span.low, most = at_zero + span.high;
    double limit = 1 + (fmin(viewer->far / viewer->near, STRONGEST_RATIO) - 1) * sine * sine;
    return warp_along(gradient, least * limit > most ? most / least : limit);
}

gn_warp gn_warp_choose(gn_map_warp kind, const gn_light_space *space, const gn_viewer *viewer,
                       const gn_outline *outline)
{
    gn_vec3 middle = gn_vec3_step(viewer->eye, viewer->forward, sqrt(viewer->near * viewer->far));
    gn_vec3 ray =
        space->is_perspective ? gn_vec3_normalize(gn_vec3_sub(middle, space->origin)) : space->axis;
    double sine = gn_vec3_length(gn_vec3_cross(ray, viewer->forward));
    return kind == GN_WARP_PSM ? perspective_warp(space, viewer, outline, sine)
                               : light_space_warp(space, viewer, middle, sine);
}
