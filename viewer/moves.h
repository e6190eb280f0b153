/* Moving the camera and the lights. The camera's target is the pivot that it orbits. A drag is in
 * heights of the window, to the right and down, and `up` is the scene's axis. */
#ifndef VIEWER_MOVES_H
#define VIEWER_MOVES_H

#include "basics.h"

typedef struct drag {
    double x, y;
} drag;

/* About the pivot, or if the camera `stays` about its own eye. */
void camera_turn(gn_camera *camera, gn_vec3 up, drag by, bool stays);
void camera_pan(gn_camera *camera, drag by);
void camera_zoom(gn_camera *camera, double notches);

/* To the right, up and forward, in distances of the pivot. */
void camera_fly(gn_camera *camera, gn_vec3 up, gn_vec3 by);

/* Turns to the surface at a drag from the window's middle, and makes it the pivot. Gives whether
 * there is one. */
bool camera_aim(gn_camera *camera, const gn_scene *scene, drag at);

/* Puts the pivot on what the camera looks at, and leaves its picture as it is. */
void camera_find_pivot(gn_camera *camera, const gn_scene *scene);

/* Where a point appears, as a drag from the window's middle. Gives whether it is in front. */
bool camera_project(const gn_camera *camera, gn_vec3 point, drag *at);

/* A sun moves over the sky as if seen from above, and a lamp follows the pointer. */
void light_drag(gn_light *light, const gn_camera *camera, gn_vec3 up, drag by);
void light_resize(gn_light *light, const gn_camera *camera, int direction);

#endif
