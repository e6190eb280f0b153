/* Baking stores shadows, ambient occlusion or light on the surfaces of a model that stand still.
 *
 *     gn_bake_create(model, &layout, &bake);       lays the surfaces out in a texture
 *     gn_bake_run(bake, scene, &options);          fills it; may be called again
 *     gn_bake_write(bake, "baked.glb", &output);
 *
 * The front of each triangle is baked: the side of its normals, or else the one from which its
 * corners run anticlockwise. Triangles that plainly face the wrong way are turned over first: those
 * against their neighbours, and a ground that faces down. A room keeps its inward faces. Bodies
 * cast shadows but receive none, and instances that a clip can move do neither. Use a bake on one
 * thread at a time; its results do not depend on the context's threads. Part of libgnomon-tools. */
#ifndef GNOMON_BAKE_H
#define GNOMON_BAKE_H

#include <gnomon/lighting.h>

#define GN_MIN_BAKE_SIZE 8
#define GN_MAX_BAKE_SIZE 16384
#define GN_MAX_BAKE_MARGIN 64 /* spacing or padding */
#define GN_MAX_TEXEL_SAMPLES 64

typedef enum gn_bake_target {
    GN_BAKE_INTO_AUTO,  /* second UVs if they give every instance a place of its own; else atlas */
    GN_BAKE_INTO_UV2,   /* the meshes' `second_uvs`, as they are */
    GN_BAKE_INTO_ATLAS, /* charts that are cut and packed for the purpose */
    GN_BAKE_INTO_VERTICES
} gn_bake_target;

typedef struct gn_bake_layout {
    gn_bake_target target;
    uint32_t size;    /* texels a side; 0 chooses 1024 or more, by the number of triangles */
    uint32_t spacing; /* texels between the charts of an atlas, from 2 up */
    uint32_t padding; /* rings of unused texels round each chart that repeat its rim */
    bool keeps_sides; /* no triangle is turned over */
} gn_bake_layout;

GN_API gn_bake_layout gn_bake_layout_default(void);

typedef enum gn_bake_pass {
    GN_BAKE_AUTO,      /* light if there are bounces, else shadow if there are lights, else AO */
    GN_BAKE_OCCLUSION, /* ambient occlusion: 1 in the open */
    GN_BAKE_SHADOW,    /* V */
    GN_BAKE_LIGHT      /* irradiance, in red, green and blue, which multiplies the base colour */
} gn_bake_pass;

typedef struct gn_bake_options {
    gn_bake_pass pass;
    gn_technique technique;  /* one that can query points */
    double distance;         /* the reach of ambient occlusion; 0 is a tenth of the model's size */
    uint32_t bounces, paths; /* of light: see gn_irradiance_options */
    uint32_t texel_samples;  /* anti-aliasing of the texels on a shadow's edge; 1 is none */

    /* Nobody looks into a closed shape from behind its faces, however roomy it is. The ground in
     * it then takes the light from outside, and no dark rim appears round its foot. */
    bool has_solid_shapes;
    bool is_raw; /* each texel keeps its own sample: no anti-aliasing, wall guards or stitching */
} gn_bake_options;

GN_API gn_bake_options gn_bake_options_default(void);

/* The names of targets, passes and slots, in the order of their enums and ending with NULL. */
GN_API const char *const *gn_bake_slot_names(void);
GN_API const char *const *gn_bake_target_names(void);
GN_API const char *const *gn_bake_pass_names(void);

/* One baked instance. An atlas splits the vertices where charts meet, and keeps the triangles and
 * their corners in order. */
typedef struct gn_bake_part {
    uint32_t instance;
    size_t vertex_count;
    const uint32_t *sources; /* each vertex's index in the mesh; NULL if they are the mesh's own */
    const uint32_t *indices; /* 3 a triangle */
    const float *uvs;        /* 2 a vertex, with (0, 0) at the top left; NULL for vertices */
    size_t first_value;      /* for vertices: where its own start in each layer */
} gn_bake_part;

typedef struct gn_bake_layer {
    float *values;     /* of each texel, top row first and 0 where unused; or of each vertex */
    uint32_t channels; /* 1 or 3 */
    double white;      /* the value that 8 bits should show as white: 1, but for light */
} gn_bake_layer;

/* Plain data, for reading only. */
typedef struct gn_bake {
    const gn_model *model;
    gn_bake_target target; /* never GN_BAKE_INTO_AUTO */
    size_t size;           /* texels a side; 0 for vertices */
    gn_bake_part *parts;   /* in the order of the instances */
    size_t part_count;
    size_t point_count;   /* the texels that some surface reads, or the vertices */
    size_t chart_count;   /* of an atlas */
    size_t overlap_count; /* texels whose centres lie in more than one triangle */
    double coverage;      /* the share of the texels whose centres lie in any */
    double texel_length;  /* in the model's units, on average */

    /* From the last run. */
    gn_bake_pass pass; /* never GN_BAKE_AUTO */
    gn_light *lights;  /* for ambient occlusion, the sky that gave it */
    size_t light_count;
    gn_bake_layer result; /* of several lights, V is their mean as in gn_lighting_query */
    gn_bake_layer *masks; /* each light's own V, unless that is the result; else NULL */
    bool has_dark_rims;   /* round closed shapes, which `has_solid_shapes` would remove */
} gn_bake;

/* The model must outlive the bake, and its meshes and instances stay as they are. `layout` may be
 * NULL. UVs that overlap, or that are passed over, get a note. */
GN_API gn_status gn_bake_create(const gn_model *model, const gn_bake_layout *layout,
                                gn_bake **bake);
GN_API void gn_bake_destroy(gn_bake *bake);

/* Bakes the model's lights. `scene` is the model's, from gn_model_build_scene. `options` may be
 * NULL. After a failure the bake has no result. */
GN_API gn_status gn_bake_run(gn_bake *bake, const gn_scene *scene, const gn_bake_options *options);

/* The points that a run shades, for shading them in another way. Each array may be NULL, or has
 * room for `point_count` points: three floats, three floats, and each one's place in a layer. */
GN_API gn_status gn_bake_points(const gn_bake *bake, gn_vec3 *origin, float *positions,
                                float *normals, uint32_t *places);

typedef enum gn_bake_slot {
    GN_BAKE_SLOT_AUTO,      /* the base colour texture where that is free, else occlusion */
    GN_BAKE_SLOT_OCCLUSION, /* always the occlusion texture, which dims only a viewer's ambient */
    GN_BAKE_SLOT_COLOR /* base colour textures are repainted with the bake, at its resolution */
} gn_bake_slot;

typedef struct gn_bake_output {
    /* The input that the model was loaded from, if there was only one. If it is a glTF file, a GLB
     * is that document with the bake added. Otherwise it is made as by gn_glb_write. */
    const char *source;
    gn_bake_slot slot;
} gn_bake_output;

/* Fails if a bake into `target` could not be written at `path`, and changes nothing. */
GN_API gn_status gn_bake_check_path(gn_context *context, const char *path, gn_bake_target target);

/* Writes a .glb file; or the result as a .png, .exr or .npy image, with the masks of a shadow bake
 * beside it. `output` may be NULL. */
GN_API gn_status gn_bake_write(const gn_bake *bake, const char *path, const gn_bake_output *output);

#define GN_BAKE_PATH_SIZE 4096

/* The name of a light's mask beside `path`: NAME-1.png and so on. False if none is written. */
GN_API bool gn_bake_mask_path(const gn_bake *bake, const char *path, size_t light,
                              char name[GN_BAKE_PATH_SIZE]);

/* Rendering with a bake. Load its GLB file first, with `separates_bake`. The model's first lights
 * are then the baked ones; this gives how many, which is 0 for ambient occlusion. */
GN_API size_t gn_model_baked_lights(const gn_model *model);

/* From now on, baked surfaces take the shadows of each other from the bake, and only those of other
 * things live. That holds in gn_render's shaded, shadow and catcher passes, and for all receivers
 * that come with `hits`. The lighting is from gn_lighting_create_for_model, with this scene, which
 * is committed again but left as it was. The model must outlive the lighting. */
GN_API gn_status gn_lighting_use_bake(gn_lighting *lighting, const gn_model *model,
                                      gn_scene *scene);

#endif
