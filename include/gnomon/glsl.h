/* The filters of the technique `map` as GLSL, for an engine. The text is made from the source that
 * the library itself runs. */
#ifndef GNOMON_GLSL_H
#define GNOMON_GLSL_H

#include <gnomon/technique.h>

/* What the shader reads. */
typedef enum gn_glsl_maps {
    GN_GLSL_DEPTH_TEXTURE, /* an engine's own, with its matrix: nothing else of Gnomon is needed */
    GN_GLSL_GNOMON_MAPS    /* those of gn_gl_shadow_map, with gn_shadow_map_uniforms */
} gn_glsl_maps;

typedef struct gn_glsl {
    /* Defines gn_shadow, and any passes that make a prefiltered map from a depth texture. It goes
     * after the #version line of OpenGL 3.3, OpenGL ES 3.0, WebGL 2 or Vulkan, and opens with a
     * comment on its inputs. */
    const char *text;

    /* The floats in a texel of the prefiltered map; 0 if the filter reads depths. */
    uint32_t moment_count;
} gn_glsl;

/* `technique` must be `map`. Its filter and biases go into the text, and `auto` is taken as `pcf`.
 * Its size, cascades, fit, warp and faces do not: they say how maps are drawn. */
GN_API gn_status gn_glsl_create(gn_context *context, const gn_technique *technique,
                                gn_glsl_maps maps, gn_glsl **glsl);
GN_API void gn_glsl_destroy(gn_glsl *glsl);

#endif
