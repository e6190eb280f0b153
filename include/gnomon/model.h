/* A model is what a file holds: meshes with their looks, where they stand, lights and cameras.
 * It is plain data, which jobs read and gn_model_build_scene turns into occluders. Any number of
 * threads may read it, while none changes it. Part of libgnomon-tools (pkg-config gnomon-tools). */
#ifndef GNOMON_MODEL_H
#define GNOMON_MODEL_H

#include <gnomon/gnomon.h>

typedef enum gn_up_axis {
    GN_UP_UNKNOWN, /* the format does not say */
    GN_UP_Y,
    GN_UP_Z
} gn_up_axis;

typedef struct gn_texture {
    uint8_t *rgba; /* sRGB colour and linear alpha, top row first */
    uint32_t width, height;
} gn_texture;

typedef struct gn_material {
    float color[4];   /* linear base colour and alpha; multiplies texture and vertex colours */
    uint32_t texture; /* the base colour texture, or GN_NONE */
    gn_wrap wrap_u, wrap_v;
    bool nearest;           /* the texture is not to be interpolated */
    float alpha_cutoff;     /* above 0: the surface exists only where alpha reaches it */
    bool blends;            /* with no cutoff: alpha is the share of the surface that exists */
    float transmittance[3]; /* the share of red, green and blue that passes what exists */

    /* Light that both sides give off, if there are bounces; but not one that lies against
     * another surface. 1 shows as white. */
    float emission[3];
    bool has_emission_texture; /* which multiplies it, and is laid out as `texture` is */
    uint32_t emission_texture;
} gn_material;

typedef struct gn_body_kind gn_body_kind;

/* Triangles; or, with a `kind`, a body: hair, voxels or anything else that is not made of them. A
 * body has no indices. Its positions are optional, lie on it, and serve to frame it tightly. */
typedef struct gn_model_mesh {
    gn_vec3 origin;   /* added to every position, so that floats can hold map coordinates */
    float *positions; /* 3 a vertex */
    float *normals;   /* 3 a vertex, or NULL */
    float *uvs;       /* 2 a vertex, with (0, 0) at the texture's top left; or NULL */
    float *colors;    /* 3 a vertex, linear; or NULL */
    size_t vertex_count;
    uint32_t *indices; /* 3 a triangle */
    size_t triangle_count;
    uint32_t material; /* or GN_NONE */

    const gn_body_kind *kind; /* NULL for triangles */
    void *body;               /* the kind's own */

    float *second_uvs; /* 2 a vertex, for a light map; or NULL */
    bool is_baked;     /* they lay out the bake that was loaded with the model */
} gn_model_mesh;

/* How a body looks at a point, in the mesh's coordinates. Vectors may have any length. */
typedef struct gn_body_look {
    float color[3];   /* linear; starts as the material's, or light grey */
    float normal[3];  /* for shading, on either side; left at zero, the hit's own is used */
    float tangent[3]; /* if set, the point is shaded as a fibre along it, lit from all sides */
    float width;      /* of that fibre */
} gn_body_look;

/* All that models and jobs know of a kind of body, in coordinates about the mesh's origin. */
struct gn_body_kind {
    const char *name; /* of what `count` counts, such as "strands" */
    bool is_ground;   /* terrain, which needs no floor under it */
    bool is_scan;     /* measured from outside, and so likely to be open underneath */
    size_t (*count)(const gn_model_mesh *mesh);
    gn_bounds (*bounds)(const gn_model_mesh *mesh);

    /* Adds exactly one prototype. */
    gn_status (*add_to_scene)(const gn_model_mesh *mesh, gn_scene *scene);

    /* Optional, and called from many threads. `point` is the hit's position on the mesh. */
    void (*look)(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point, gn_body_look *look);

    /* Frees `body`, which is one block from the context if this is NULL. */
    void (*release)(gn_context *context, void *body);
};

/* One appearance of a mesh: world = transform (origin + position). */
typedef struct gn_model_instance {
    uint32_t mesh;
    gn_transform transform;
} gn_model_instance;

typedef struct gn_model_camera {
    char *name;
    gn_camera camera;
} gn_model_camera;

/* How the coordinates of a model's first input, if that is a map, became the model's. */
typedef struct gn_model_map {
    double stretch; /* of heights, to match that of the ground, as in Web Mercator; 0 is none */
    bool is_in_degrees;
    gn_transform from_degrees; /* to metres east and north of its middle */
    gn_bounds extent;          /* in the model's x and y */
} gn_model_map;

/* Turns a user's positions into a model's, in place. Heights are stretched. On a map in degrees,
 * positions are longitude, latitude and height if half or more then lie near it, else metres. */
GN_API void gn_model_map_import(const gn_model_map *map, gn_vec3 *positions, size_t count);

/* The same for a light and a camera; and whether any position would change. */
GN_API gn_light gn_model_map_import_light(const gn_model_map *map, gn_light light);
GN_API gn_camera gn_model_map_import_camera(const gn_model_map *map, gn_camera camera);
GN_API bool gn_model_map_moves_points(const gn_model_map *map);

typedef struct gn_model {
    gn_context *context;
    gn_up_axis up;
    double metres_per_unit; /* 0 if the format does not say */
    double precision; /* how far printed digits may have moved a vertex; 0 for binary numbers */

    gn_model_mesh *meshes;
    size_t mesh_count;
    gn_model_instance *instances;
    size_t instance_count;
    gn_material *materials;
    size_t material_count;
    gn_texture *textures;
    size_t texture_count;
    gn_light *lights;
    size_t light_count;
    gn_model_camera *cameras;
    size_t camera_count;
    struct gn_animation *animation; /* the library's own; see gnomon/animation.h */

    gn_model_map map;
    struct gn_baked *baked; /* the library's own, if a bake was loaded: see gnomon/bake.h */
    bool is_up_guessed;     /* by gn_model_load, with `guesses_up` */
} gn_model;

/* An empty model, to fill from arrays. */
GN_API gn_status gn_model_create(gn_context *context, gn_model **model);
GN_API void gn_model_destroy(gn_model *model);

/* Each appends a copy, and gives its index in `id` unless that is NULL. A NULL transform is the
 * identity. A mesh's `body` is not copied: the model owns it once the call has succeeded. */
GN_API gn_status gn_model_add_mesh(gn_model *model, const gn_model_mesh *mesh, uint32_t *id);
GN_API gn_status gn_model_add_texture(gn_model *model, const gn_texture *texture, uint32_t *id);
GN_API gn_status gn_model_add_material(gn_model *model, const gn_material *material, uint32_t *id);
GN_API gn_status gn_model_add_instance(gn_model *model, uint32_t mesh,
                                       const gn_transform *transform);
GN_API gn_status gn_model_add_light(gn_model *model, const gn_light *light);
GN_API gn_status gn_model_add_camera(gn_model *model, const char *name, const gn_camera *camera);

/* Also gives that axis to each sky that has none, as adding a sky does once the axis is known. */
GN_API void gn_model_set_up(gn_model *model, gn_up_axis up);

/* Appends a copy of a density volume as a body. Its material's colour is the share of the light
 * that it stops which it scatters; with GN_NONE it is white. */
GN_API gn_status gn_model_add_smoke(gn_model *model, const gn_smoke *smoke, uint32_t material,
                                    uint32_t *id);

/* A mesh's volume, relative to its origin and with every default filled in; or NULL. */
GN_API const gn_smoke *gn_model_mesh_smoke(const gn_model_mesh *mesh);

/* The bounds of all instances. */
GN_API gn_bounds gn_model_bounds(const gn_model *model);

/* The tolerance of a user's receivers, widened for the model's printed digits and for its map. */
GN_API double gn_model_tolerance(const gn_model *model, double tolerance);

/* Makes a committed scene whose mesh and instance ids are the model's indices. */
GN_API gn_status gn_model_build_scene(const gn_model *model, gn_scene **scene);

typedef struct gn_load_options {
    gn_up_axis up;      /* overrides the first input's up axis */
    bool geometry_only; /* skip what casts no shadow: normals, colours and opaque textures */

    /* If the first file is from gn_bake_write, its materials load as they were before, its lights
     * are those that were baked, and the bake is kept apart for gn_lighting_use_bake. */
    bool separates_bake;

    /* Further inputs are turned to the first one's up axis. If that is unknown, it is guessed from
     * the first alone, as by gn_stage_guess_up, and not taken to be y. */
    bool guesses_up;
} gn_load_options;

/* Loads files into one model, in the coordinates of the first. An input is a path, which may be
 * followed by a placement: "tower.glb:at=40,0,25:rotate=90:up=y:units=mm".
 * `options` may be NULL. */
GN_API gn_status gn_model_load(gn_context *context, const char *const *inputs, size_t count,
                               const gn_load_options *options, gn_model **model);

/* The keys of a placement, for help texts. */
GN_API const gn_option_table *gn_placement_options(void);

#endif
