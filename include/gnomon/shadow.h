/* A shadow is one light, prepared against one commit of a scene by one technique.
 * Any number of threads may query it at once. Only gn_shadow_focus changes it. */
#ifndef GNOMON_SHADOW_H
#define GNOMON_SHADOW_H

#include <gnomon/camera.h>
#include <gnomon/light.h>
#include <gnomon/scene.h>
#include <gnomon/technique.h>
#include <gnomon/trace.h>

typedef struct gn_shadow gn_shadow;

typedef enum gn_depth_format {
    GN_DEPTH_FLOAT32,
    GN_DEPTH_UNORM16,
    GN_DEPTH_UNORM24,         /* the low bits of 32, as in DXGI_FORMAT_D24_UNORM_S8_UINT */
    GN_DEPTH_UNORM24_HIGH,    /* the high bits of 32, as in GL_UNSIGNED_INT_24_8 */
    GN_DEPTH_FLOAT32_FROM_24, /* floats that were read back from a 24-bit buffer */
} gn_depth_format;

/* How stored values map to depth. A value at the far plane is background, and gets V = 1. */
typedef enum gn_depth_convention {
    GN_DEPTH_OPENGL,          /* 0 near, 1 far; bottom row first, as glReadPixels gives it */
    GN_DEPTH_DIRECT3D,        /* 0 near, 1 far; top row first, also in Vulkan and Metal */
    GN_DEPTH_REVERSED,        /* 1 near, 0 far; top row first */
    GN_DEPTH_OPENGL_REVERSED, /* 1 near, 0 far; bottom row first */
    GN_DEPTH_LINEAR           /* floats along the view's axis, top row first; 0 or inf is empty */
} gn_depth_convention;

/* Normals and results have their rows in the same order as the depth image. Each point is taken at
 * the near end of what its value may stand for, and 1/32 of a pixel's width nearer still, which
 * covers the way that rasterisers snap corners. */
typedef struct gn_depth_image {
    const void *values;
    size_t stride, row_stride;
    gn_depth_format format;
    gn_depth_convention convention;
} gn_depth_image;

/* The points to shade: a list (height 1), a grid, or a depth image with its camera. Pass points on
 * the surface, with no offset. A position that is not finite is a hole, and gets V = 1. */
typedef struct gn_receivers {
    size_t width, height;

    const float *positions;         /* x, y, z of each; or */
    const double *positions_double; /* the same in doubles; or */
    gn_depth_image depth;           /* a depth image, which needs `camera` */
    size_t position_stride, position_row_stride;
    gn_vec3 origin; /* added to every position, so that floats can hold map coordinates */

    /* Optional, of any length; a zero one stands for none. Light from below the horizon that a
     * normal defines counts as hidden. */
    const float *normals;
    size_t normal_stride, normal_row_stride;

    /* If given, the receivers are what this camera sees at its pixels' centres. A technique that
     * can take loose points needs only that the camera can see them. */
    const gn_camera *camera;

    /* How far a point may lie from the surface that it stands for, beyond the rounding of its
     * number format: 0.00087 for coordinates that were printed to the millimetre. */
    double tolerance;

    /* Samples are seeded by a receiver's place in the whole set, so a set that is queried in parts
     * gives the same result as in one call. */
    gn_window window;

    /* Says that neighbours in the grid are close in space, which is otherwise found by sampling it.
     * This affects only speed. */
    bool is_picture;

    /* Optional, packed row by row: what each receiver lies on. A shadow with a shutter reads their
     * ids, to carry receivers along with what moves. Without them it searches for the surface. */
    const gn_hit *hits;
} gn_receivers;

/* Where results go: `channels` floats for each receiver, row by row. */
typedef struct gn_output {
    float *values;
    uint32_t channels; /* 3 for red, green and blue; 1, or 0, for their mean */
    size_t stride, row_stride;

    /* Weighs each part of a light by the irradiance that it would give, so that the result is the
     * share of the light's whole irradiance that arrives. It needs positions and normals. */
    bool is_weighted;
} gn_output;

/* What is going to be queried. Techniques that have a resolution spend it there. */
typedef struct gn_focus {
    const gn_view *view;     /* optional */
    const gn_bounds *bounds; /* optional: where the receivers lie */
} gn_focus;

/* The set of gn_capability that a technique must have for a light. */
GN_API uint32_t gn_light_needs(const gn_light *light);

/* `technique` may be NULL for `ray`. */
GN_API gn_status gn_shadow_create(const gn_scene *scene, const gn_light *light,
                                  const gn_technique *technique, gn_shadow **shadow);
GN_API void gn_shadow_destroy(gn_shadow *shadow);

/* Fits and draws a technique's maps for what is going to be queried. Receivers outside the focus
 * still get their shadows. It does nothing for a technique that has no resolution. */
GN_API gn_status gn_shadow_focus(gn_shadow *shadow, const gn_focus *focus);

/* Writes V for each receiver: width x height floats, row by row. */
GN_API gn_status gn_shadow_query(const gn_shadow *shadow, const gn_receivers *receivers,
                                 float *visibility);

/* The same in colour, with strides, or weighted. */
GN_API gn_status gn_shadow_query_into(const gn_shadow *shadow, const gn_receivers *receivers,
                                      const gn_output *output);

#endif
