/* Shadows on a GPU, through OpenGL 4.3: pkg-config gnomon-gl.
 *
 * A context is given one of the two devices below, and every other call stays the same:
 *
 *     gn_context_options options = gn_context_options_default();
 *     options.device = gn_gl_headless_device();
 *     gn_context_create(&options, &context);
 *
 * That fails, saying why, if there is no OpenGL 4.3. A scene is copied to the GPU by its first
 * query and stays there; after a commit, only the meshes that changed are copied again. What the
 * GPU lacks is refused: see gn_device_capabilities. This header needs none of OpenGL's. */
#ifndef GNOMON_GL_H
#define GNOMON_GL_H

#include <gnomon/map.h>

/* What a front end says where it was built without this library. */
#define GN_GL_NOT_BUILT "this build has no device 'gpu': install libepoxy-dev and build again"

/* Has an OpenGL context of its own, made through EGL with no display, on a hardware GPU if there is
 * one. Any thread that has no GLX context current may call, and calls take turns. */
GN_API const gn_device *gn_gl_headless_device(void);

/* Works in the OpenGL context that is current when gn_context_create is called. That one must be
 * current again for every call on a shadow, and for gn_context_destroy. Calls leave all of its
 * state as they found it, but for error flags, which they clear. */
GN_API const gn_device *gn_gl_current_device(void);

/* Receivers in textures: names of GL_TEXTURE_2D, whose level 0 has at least `width` x `height`
 * texels. Row 0 of each, and of the mask, is the same row of the picture. */
typedef struct gn_gl_receivers {
    size_t width, height;

    uint32_t depth;                 /* of a depth format, GL_R32F, or with a stencil; or */
    uint32_t positions;             /* x, y and z in floats; those that are not finite are holes */
    gn_depth_convention convention; /* of `depth`; zero is OpenGL's own */
    gn_vec3 origin;                 /* added to `positions` */

    /* Optional: geometric normals along the scene's axes. A format that has no sign, such as
     * GL_RGB10_A2, holds 0.5 n + 0.5. */
    uint32_t normals;

    const gn_camera *camera; /* these three as in gn_receivers; `depth` needs the camera */
    double tolerance;
    gn_window window;
} gn_gl_receivers;

/* Writes V to level 0 of the GL_TEXTURE_2D `mask`, with no copy through the CPU, and returns
 * without waiting for the GPU. Later commands in the context see the result. The mask has a format
 * such as GL_R8, GL_R16F or GL_R32F, or for coloured shadows GL_RGBA8, GL_RGBA16F or GL_RGBA32F. */
GN_API gn_status gn_gl_shadow_query(const gn_shadow *shadow, const gn_gl_receivers *receivers,
                                    uint32_t mask);

/* A map's texels, for a shading pass of your own. Each name is a GL_TEXTURE_2D_ARRAY of GL_R32F, or
 * 0 if the filter does not need it, and lasts until the next focus: ask again after it. */
typedef struct gn_gl_map {
    uint32_t depths;  /* one layer of nearness; -1e18 where there is no caster */
    uint32_t pyramid; /* for `contact` */
    uint32_t layers;  /* for the prefiltered maps */
} gn_gl_map;

/* Draws the map first if need be. gn_shadow_map and gn_shadow_map_uniforms say how to read it. */
GN_API gn_status gn_gl_shadow_map(const gn_shadow *shadow, size_t index, gn_gl_map *map);

#endif
