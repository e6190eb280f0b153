/* Pictures of a model and its shadows. A picture is made in bands of rows and handed to a sink, so
 * memory does not grow with its height. It is the same for any bands and any number of threads.
 * Part of libgnomon-tools. */
#ifndef GNOMON_RENDER_H
#define GNOMON_RENDER_H

#include <gnomon/image.h>
#include <gnomon/irradiance.h>

typedef enum gn_pass {
    GN_PASS_SHADED,   /* base colour x (ambient + exposure x the sum of light x (n.l) x V) */
    GN_PASS_SHADOW,   /* gn_lighting_query at each pixel's centre; 1 on the background */
    GN_PASS_CATCHER,  /* the share of a surface's direct light that shadows take away */
    GN_PASS_DEPTH,    /* along the view's axis; infinite on the background */
    GN_PASS_POSITION, /* NaN on the background */
    GN_PASS_NORMAL,   /* geometric, on the camera's side; zero on the background */
    GN_PASS_CASCADES, /* a tint for each of a light's maps, darker in shadow; black background */
    GN_PASS_VOLUMES,  /* the shaded pass, veiled in amber by the sides of shadow volumes */
    GN_PASS_COUNT
} gn_pass;

typedef struct gn_pass_info {
    const char *name, *help;
    gn_image_content content;
    bool needs_lights;
    bool needs_looks; /* normals, colours and textures */
} gn_pass_info;

/* NULL past the last pass. */
GN_API const gn_pass_info *gn_pass_describe(gn_pass pass);

/* What shading derives from a model: smaller copies of its textures, and normals where it has none.
 * Each picture makes them anew, unless its options bring them. The model must outlive them, and
 * keep its meshes and textures. */
typedef struct gn_looks gn_looks;

GN_API gn_status gn_looks_create(const gn_model *model, gn_looks **looks);
GN_API void gn_looks_destroy(gn_looks *looks);

/* After gn_model_pose: makes anew only what depends on the vertices that clips move. */
GN_API gn_status gn_looks_follow_pose(gn_looks *looks);

#define GN_MAX_PIXEL_SAMPLES 64
#define GN_MAX_FOG 1e12
#define GN_MAX_ANISOTROPY 0.95

typedef struct gn_render_options {
    gn_camera camera;
    size_t width, height;
    gn_pass pass;
    uint32_t pixel_samples; /* anti-aliasing of the shaded and catcher passes; 1 is none */
    size_t band_rows;       /* the most rows that the sink gets at once; 0 chooses */

    /* For the shaded pass. Colours are linear. */
    double exposure; /* multiplies the lights */
    gn_vec3 ambient;
    gn_vec3 fill; /* a light from the camera, which gives shape to what is in shadow */
    gn_vec3 background;

    const gn_looks *looks; /* optional: the model's, to save time on many pictures */

    /* For the shaded pass; see gnomon/irradiance.h. The catcher pass takes `shading` too. Paths
     * start from the pixels of a small picture, or from fewer points of a large one. */
    gn_shading shading;
    uint32_t bounces, paths;

    /* The share of light that fog scatters in a unit of length. It dims all that is seen, and the
     * light of lamps, but not that of suns and skies. The background lies behind as much of it as
     * the farthest corner of the scene's bounds. */
    double fog;

    /* The Henyey-Greenstein g of fog and smoke: above 0 they are brightest toward a light. GN_AUTO
     * is 0.4 for fog and 0 for smoke. */
    double anisotropy;
} gn_render_options;

/* The shaded pass at 1920 x 1080. The camera is left for the caller. */
GN_API gn_render_options gn_render_options_default(void);

/* Takes packed rows from the top down, on the thread that called gn_render. */
typedef struct gn_row_sink {
    gn_status (*append)(void *user, const float *rows, size_t count);
    void *user;
} gn_row_sink;

/* Describes the picture that gn_render will make, with the range of the values in view. */
GN_API gn_status gn_render_layout(const gn_model *model, const gn_scene *scene,
                                  const gn_render_options *options, gn_image_layout *layout);

/* `scene` is the model's, from gn_model_build_scene. The call focuses `lighting` on the view; it
 * may be NULL for a pass that needs no lights, or with bounces of what materials emit. */
GN_API gn_status gn_render(const gn_model *model, const gn_scene *scene, gn_lighting *lighting,
                           const gn_render_options *options, const gn_row_sink *sink);

#endif
