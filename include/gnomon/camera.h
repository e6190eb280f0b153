/* Cameras. Pixel (0, 0) is at the top left, and its centre is at (0.5, 0.5). Pixels are square. */
#ifndef GNOMON_CAMERA_H
#define GNOMON_CAMERA_H

#include <gnomon/options.h>

typedef struct gn_camera {
    gn_vec3 eye, target;
    gn_vec3 up;              /* zero means +y; one along the view is replaced by another axis */
    double fov;              /* vertical, in degrees */
    double ortho;            /* if above 0, the view is orthographic and this high */
    double near_plane;       /* depth of the nearest thing seen; may be 0 without a depth image */
    double far_plane;        /* 0 is infinity */
    double shift_x, shift_y; /* moves the frame right and down, in pixels: jitter or lens shift */
    bool left_handed;        /* the picture's right is up x forward, as in most Direct3D engines */
} gn_camera;

/* A perspective camera with +y up and a field of view of 45 degrees. */
GN_API gn_camera gn_camera_look_at(gn_vec3 eye, gn_vec3 target);

/* Reads a spec such as "eye=0,2,5:target=0,0,0:fov=60". */
GN_API gn_status gn_camera_parse(gn_context *context, const char *spec, gn_camera *camera);
GN_API void gn_camera_format(const gn_camera *camera, char spec[GN_SPEC_SIZE]);

/* Fails if a field is out of range, or the eye is at the target. */
GN_API gn_status gn_camera_check(gn_context *context, const gn_camera *camera);

/* The keys of a camera's spec. */
GN_API const gn_option_table *gn_camera_options(void);

/* Where a rectangle of pixels or receivers lies in a larger whole. Zero means it is the whole. */
typedef struct gn_window {
    size_t x, y;                      /* of its first element */
    size_t whole_width, whole_height; /* a list that is cut into batches needs only x */
} gn_window;

#endif
