/* glTF 2.0. The reader starts from the scene's nodes and reads only what they lead to, each thing
 * once. Every file of this folder handles one layer: bytes, accessors, materials, meshes, nodes. */
#ifndef GN_FORMATS_GLTF_GLTF_H
#define GN_FORMATS_GLTF_GLTF_H

#include "formats/reader/allowance.h"
#include "formats/reader/json.h"
#include "model/animation/animation.h"

typedef struct gn_bytes {
    const uint8_t *data; /* NULL until it is read */
    size_t size;
} gn_bytes;

typedef enum gn_gltf_type {
    GN_GLTF_INT8 = 5120,
    GN_GLTF_UINT8,
    GN_GLTF_INT16,
    GN_GLTF_UINT16,
    GN_GLTF_UINT32 = 5125,
    GN_GLTF_FLOAT
} gn_gltf_type;

/* The values of a sampler. */
enum {
    GN_GLTF_NEAREST = 9728,
    GN_GLTF_LINEAR = 9729,
    GN_GLTF_REPEAT = 10497,
    GN_GLTF_CLAMP_TO_EDGE = 33071,
    GN_GLTF_MIRRORED_REPEAT = 33648
};

/* Elements that all lie within their buffer, with any sparse ones filled in. */
typedef struct gn_gltf_accessor {
    const uint8_t *data; /* NULL if there is no such accessor */
    size_t count, stride, components;
    gn_gltf_type type;
    bool normalized;
} gn_gltf_accessor;

typedef struct gn_gltf_material {
    bool is_read;
    uint32_t id;
    size_t uv_set;
    double uv_map[2][3];  /* KHR_texture_transform, by rows */
    float attenuation[3]; /* KHR_materials_volume: what is left of light after a depth of 1 */
    size_t bake_uv_set;   /* 0 unless it shows the bake that is being kept apart */
    double depth;         /* of each surface, before nodes scale it */
} gn_gltf_material;

/* The model's meshes that a glTF mesh became. */
typedef struct gn_gltf_mesh {
    bool is_read;
    size_t first, count;
} gn_gltf_mesh;

static const double gn_gltf_no_change[GN_TRS_SIZE] = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1};

/* The vertices of a primitive that its triangles use. */
typedef struct gn_gltf_vertices {
    gn_json primitive;
    size_t stored_count, count;
    const uint32_t *chosen; /* their indices among the stored ones, or NULL for all */
    struct gn_draco *draco; /* where they are stored, if they are compressed */
} gn_gltf_vertices;

/* Where an instance of the model comes from. */
typedef struct gn_gltf_origin {
    size_t node, copy; /* a node has several copies by EXT_mesh_gpu_instancing */
    bool is_last_copy;
    gn_transform within_node;
} gn_gltf_origin;

typedef struct gn_gltf {
    gn_reader *reader;
    gn_json_document document;
    gn_json root;
    gn_bytes binary_chunk;
    gn_bytes *buffers, *views, *images;
    gn_gltf_accessor *accessors;
    gn_gltf_material *materials;
    gn_gltf_mesh *meshes;
    gn_armature *armature; /* the model keeps it only if the file has animations */
    uint32_t *slots;       /* scratch for choosing vertices */
    size_t slot_count;
    void **blocks;
    size_t block_count;
    bool has_faces;               /* if no primitive has, those of points are clouds */
    const struct gn_baked *baked; /* if the file's bake is being kept apart */

    /* A file that is read to be edited gets no looks, but says where everything came from. */
    bool is_edited;
    gn_gltf_origin *origins;   /* of each instance */
    size_t *primitive_numbers; /* of each mesh of the model, within its glTF mesh */
} gn_gltf;

/* Reads the file into the reader's model, and stays able to read more of it. Only `reader` and
 * `is_edited` are set at first. Close it even if this fails. */
gn_status gn_gltf_open(gn_gltf *gltf, const gn_file *file);
void gn_gltf_close(gn_gltf *gltf);

/* Memory that lasts until the file is read. NULL means failure. */
void *gn_gltf_allocate(gn_gltf *gltf, size_t count, size_t size);
gn_status gn_gltf_keep(gn_gltf *gltf, void *block);

static inline gn_json gn_gltf_extension(gn_json object, const char *name)
{
    return gn_json_object(gn_json_object(object, "extensions"), name);
}

static inline gn_json gn_gltf_follow(gn_json object, const char *key, const char *array)
{
    return gn_json_follow(object, key, gn_json_root(object.document), array);
}

/* Gives the bytes of a data URI, or else the path of a file. Other schemes are never fetched:
 * they leave both empty. */
gn_status gn_gltf_resolve_uri(gn_gltf *gltf, gn_json owner, const char *uri, gn_bytes *bytes,
                              char path[PATH_MAX]);

/* The decompressed bytes of a view. */
gn_status gn_gltf_whole_view(gn_gltf *gltf, gn_json view, gn_bytes *bytes);

/* Those of the view that `owner` names, from its `byteOffset` on. */
gn_status gn_gltf_view(gn_gltf *gltf, gn_json owner, gn_bytes *bytes);

/* Finds the accessor whose index stands at `key`, if any. It must have at least `components`. */
gn_status gn_gltf_accessor_at(gn_gltf *gltf, gn_json owner, const char *key, size_t components,
                              gn_gltf_accessor *accessor);

/* Converts the first `components` of `count` elements: the `chosen` ones, or else the first. */
void gn_gltf_floats(const gn_gltf_accessor *accessor, const uint32_t *chosen, size_t count,
                    size_t components, float *floats);
gn_status gn_gltf_indices(gn_json owner, const gn_gltf_accessor *accessor, uint32_t *indices);

/* Reads `name` of `attributes` into a new array, which stays NULL if there is none. */
gn_status gn_gltf_attribute(gn_gltf *gltf, const gn_gltf_vertices *vertices, gn_json attributes,
                            const char *name, size_t components, float **floats);

/* Calls `visit` with the vertices that a primitive's mesh in the model has. */
gn_status gn_gltf_visit_vertices(gn_gltf *gltf, gn_json primitive,
                                 gn_status (*visit)(void *data, const gn_gltf_vertices *vertices),
                                 void *data);

/* The key in `extras` under which a bake describes itself, and what stands there. */
#define GN_GLTF_RECORD "gnomon"
gn_json gn_gltf_record(gn_json owner);
gn_status gn_gltf_read_bake(gn_gltf *gltf);

/* Sets the material's texture and how it is sampled. */
gn_status gn_gltf_read_texture(gn_gltf *gltf, gn_json reference, gn_material *material);
gn_status gn_gltf_read_material(gn_gltf *gltf, gn_json primitive, gn_gltf_material *material);

/* Darkens the materials of volumes, once the scene has placed and scaled them. */
gn_status gn_gltf_attenuate(gn_gltf *gltf, size_t first_material);

bool gn_gltf_has_faces(gn_json root);
gn_status gn_gltf_read_mesh(gn_gltf *gltf, gn_json mesh, const gn_puppet *puppet,
                            gn_gltf_mesh *made);
gn_status gn_gltf_deform(gn_gltf *gltf, const gn_gltf_vertices *vertices, const gn_puppet *puppet,
                         gn_model_mesh *mesh);
gn_status gn_gltf_read_light(gn_gltf *gltf, gn_json node, const gn_transform *world);
gn_status gn_gltf_read_camera(gn_gltf *gltf, gn_json node, const gn_transform *world);

/* A node's own numbers at rest. The weights last as long as the armature. */
void gn_gltf_read_trs(gn_json node, double trs[GN_TRS_SIZE]);
gn_status gn_gltf_read_weights(gn_gltf *gltf, gn_json node, gn_pose *pose);

/* Once the armature has its nodes. */
gn_status gn_gltf_read_clips(gn_gltf *gltf);
gn_status gn_gltf_read_scene(gn_gltf *gltf);

#endif
