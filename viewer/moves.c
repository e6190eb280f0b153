/* Every result is rounded, to far less than a pixel, so that its spec is short and a copied command
 * line gives just the picture in the window. */
#include "moves.h"

#define TURN_A_DRAG (180 * DEGREE)
#define STEEPEST (89 * DEGREE)
#define ZOOM_A_NOTCH 0.87
#define GRAIN 3e-4 /* of the distance to the pivot */
#define GROWTH 1.5 /* of a light, in a notch */

typedef struct basis {
    gn_vec3 right, up, forward;
    double distance; /* to the pivot */
} basis;

static basis basis_of(const gn_camera *camera)
{
    gn_vec3 sight = between(camera->eye, camera->target), forward = unit(sight);
    gn_vec3 right = cross(forward, length(camera->up) > 0 ? unit(camera->up) : (gn_vec3){0, 1, 0});
    if (length(right) < 1e-6)
        right = cross(forward, fabs(forward.y) < 0.5 ? (gn_vec3){0, 1, 0} : (gn_vec3){0, 0, -1});
    right = unit(right);
    return (basis){camera->left_handed ? scaled(right, -1) : right, cross(right, forward), forward,
                   length(sight)};
}

/* The height that the window spans at a depth. */
static double span_at(const gn_camera *camera, double depth)
{
    return camera->ortho > 0 ? camera->ortho : 2 * depth * tan(camera->fov * DEGREE / 2);
}

static gn_vec3 across(const basis *axes, drag by, double span)
{
    return step(scaled(axes->right, by.x * span), axes->up, -by.y * span);
}

/* A file's far plane would cut the scene off as the camera backs away. */
static void place(gn_camera *camera, gn_vec3 eye, gn_vec3 target)
{
    double distance = length(between(eye, target));
    double farthest = fmax(length(eye), length(target));
    if (!(distance > farthest * 1e-9 && distance > 1e-9 && farthest < GN_MAX_COORDINATE))
        return;
    double grain = GRAIN * fmin(distance, span_at(camera, distance));
    camera->eye = rounded_vector(eye, grain);
    camera->target = rounded_vector(target, grain);
    camera->far_plane = 0;
}

/* Rodrigues' formula. */
static gn_vec3 rotated(gn_vec3 a, gn_vec3 axis, double angle)
{
    return step(step(scaled(a, cos(angle)), cross(axis, a), sin(angle)), axis,
                dot(axis, a) * (1 - cos(angle)));
}

void camera_turn(gn_camera *camera, gn_vec3 up, drag by, bool stays)
{
    basis axes = basis_of(camera);
    double rate = stays ? camera->fov * DEGREE * 1.5 : TURN_A_DRAG;
    double pitch = asin(clamp(dot(axes.forward, up), -1, 1));
    double lift = clamp(pitch - by.y * rate, -STEEPEST, STEEPEST) - pitch;
    gn_vec3 forward = rotated(axes.forward, cross(axes.forward, axes.up), lift);
    forward = rotated(forward, up, (camera->left_handed ? by.x : -by.x) * rate);
    camera->up = up;
    if (stays)
        place(camera, camera->eye, step(camera->eye, forward, axes.distance));
    else
        place(camera, step(camera->target, forward, -axes.distance), camera->target);
}

static void shift(gn_camera *camera, gn_vec3 by)
{
    place(camera, step(camera->eye, by, 1), step(camera->target, by, 1));
}

void camera_pan(gn_camera *camera, drag by)
{
    basis axes = basis_of(camera);
    shift(camera, across(&axes, by, -span_at(camera, axes.distance)));
}

void camera_zoom(gn_camera *camera, double notches)
{
    double factor = pow(ZOOM_A_NOTCH, notches);
    if (camera->ortho > 0)
        camera->ortho = clamp(rounded(camera->ortho * factor, camera->ortho * GRAIN), 1e-9, 1e9);
    else
        place(camera, step(camera->target, between(camera->target, camera->eye), factor),
              camera->target);
}

void camera_fly(gn_camera *camera, gn_vec3 up, gn_vec3 by)
{
    basis axes = basis_of(camera);
    gn_vec3 way = step(step(scaled(axes.right, by.x), up, by.y), axes.forward, by.z);
    shift(camera, scaled(way, axes.distance));
}

static bool pick(const gn_camera *camera, const gn_scene *scene, drag at, gn_vec3 *point)
{
    basis axes = basis_of(camera);
    gn_vec3 offset = across(&axes, at, span_at(camera, 1));
    gn_ray ray = {camera->eye, step(axes.forward, offset, 1)};
    if (camera->ortho > 0)
        ray = (gn_ray){step(camera->eye, offset, 1), axes.forward};
    ray.origin = step(ray.origin, ray.direction, camera->near_plane);
    gn_hit hit;
    if (gn_scene_trace(scene, &ray, 1, &hit) != GN_OK || hit.mesh == GN_NONE)
        return false;
    *point = (gn_vec3){hit.position[0], hit.position[1], hit.position[2]};
    return true;
}

bool camera_aim(gn_camera *camera, const gn_scene *scene, drag at)
{
    gn_vec3 point;
    if (!pick(camera, scene, at, &point))
        return false;
    gn_vec3 eye = camera->eye;
    if (camera->ortho > 0)
        eye = step(point, between(camera->target, eye), 1);
    place(camera, eye, point);
    return true;
}

/* Many files put a camera's target one unit ahead, which says nothing of what it looks at. */
void camera_find_pivot(gn_camera *camera, const gn_scene *scene)
{
    basis axes = basis_of(camera);
    gn_bounds bounds = gn_scene_bounds(scene);
    gn_vec3 point = scaled(step(bounds.min, bounds.max, 1), 0.5);
    pick(camera, scene, (drag){0, 0}, &point);
    double depth = dot(between(camera->eye, point), axes.forward);
    if (depth > 0 && (fabs(axes.distance - 1) < 1e-3 || axes.distance < depth / 4))
        place(camera, camera->eye, step(camera->eye, axes.forward, depth));
}

bool camera_project(const gn_camera *camera, gn_vec3 point, drag *at)
{
    basis axes = basis_of(camera);
    gn_vec3 offset = between(camera->eye, point);
    double depth = dot(offset, axes.forward), span = span_at(camera, depth);
    *at = (drag){dot(offset, axes.right) / span, -dot(offset, axes.up) / span};
    return depth > 0;
}

/* The sky is a disc, with the zenith in its middle and angles from there as distances. */
static gn_vec3 drag_sun(gn_vec3 toward, const basis *axes, gn_vec3 up, drag by)
{
    double height = dot(toward, up);
    gn_vec3 spot = scaled(unit(step(toward, up, -height)), acos(clamp(height, -1, 1)));
    gn_vec3 ahead = step(axes->forward, axes->up, -dot(axes->forward, up));
    ahead = unit(step(ahead, up, -dot(ahead, up)));
    spot = step(step(spot, axes->right, by.x * TURN_A_DRAG), ahead, -by.y * TURN_A_DRAG);
    double angle = fmin(length(spot), STEEPEST);
    return step(scaled(up, cos(angle)), unit(spot), sin(angle));
}

void light_drag(gn_light *light, const gn_camera *camera, gn_vec3 up, drag by)
{
    basis axes = basis_of(camera);
    if (light->kind == GN_LIGHT_SUN) {
        light->toward = rounded_vector(drag_sun(unit(light->toward), &axes, up, by), GRAIN);
    } else if (light->kind != GN_LIGHT_SKY) {
        double depth = dot(between(camera->eye, light->position), axes.forward);
        double span = span_at(camera, depth > axes.distance / 10 ? depth : axes.distance);
        light->position =
            rounded_vector(step(light->position, across(&axes, by, span), 1), span * GRAIN);
    }
}

/* Below `least` comes 0. */
static double resized(double size, int direction, double least)
{
    double next = direction > 0 ? fmax(size * GROWTH, least) : size / GROWTH;
    return next < 0.8 * least ? 0 : rounded(next, next / 20);
}

void light_resize(gn_light *light, const gn_camera *camera, int direction)
{
    if (light->kind == GN_LIGHT_SUN) {
        light->angle = fmin(resized(light->angle, direction, 0.25), 180);
    } else if (light->kind == GN_LIGHT_RECT) {
        double factor = pow(GROWTH, direction);
        light->u = rounded_vector(scaled(light->u, factor), length(light->u) * GRAIN);
        light->v = rounded_vector(scaled(light->v, factor), length(light->v) * GRAIN);
    } else if (light->kind == GN_LIGHT_SKY) {
        light->distance = resized(light->distance, direction, basis_of(camera).distance / 100);
    } else {
        light->radius = resized(light->radius, direction, basis_of(camera).distance / 500);
    }
}
