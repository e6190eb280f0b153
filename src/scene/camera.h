/* A camera's picture as a family of rays. */
#ifndef GN_SCENE_CAMERA_H
#define GN_SCENE_CAMERA_H

#include "base/maths.h"

#include <gnomon/trace.h>

#define GN_MAX_VIEW_SIDE ((size_t)1 << 20)

/* The point (x, y) of a view's window, in pixels, looks through
 *
 *     offset(x, y) = whole_corner + (left + x) across + (top + y) down
 *
 * which is square to `forward`. At depth z it sees eye + z (forward + offset) in perspective, and
 * eye + offset + z forward otherwise. */
typedef struct gn_lens {
    gn_vec3 eye, forward; /* forward has unit length */
    gn_vec3 whole_corner, across, down;
    double left, top; /* kept apart, so that a pixel gets the same ray in whatever window it lies */
    double near_plane, far_plane; /* the far plane may be infinite */
    bool is_perspective;
} gn_lens;

/* Fails if the camera is invalid or the window is not within the whole. */
GN_SHARED gn_status gn_view_check(gn_context *context, const gn_view *view);

GN_SHARED gn_lens gn_view_lens(const gn_view *view);

static inline gn_vec3 gn_lens_offset(const gn_lens *lens, double x, double y)
{
    gn_vec3 offset = gn_vec3_step(lens->whole_corner, lens->across, lens->left + x);
    return gn_vec3_step(offset, lens->down, lens->top + y);
}

/* The ray through (x, y), whose parameter is depth. */
static inline gn_ray gn_lens_ray(const gn_lens *lens, double x, double y)
{
    gn_vec3 offset = gn_lens_offset(lens, x, y);
    double spreads = lens->is_perspective;
    return (gn_ray){gn_vec3_step(lens->eye, offset, 1 - spreads),
                    gn_vec3_step(lens->forward, offset, spreads)};
}

#endif
