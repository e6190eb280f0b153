/* A GLB file in the making: a JSON tree, and the bytes of its one buffer. The first failure is
 * reported and stays in `status`. Later calls then do nothing, so a writer can check once. */
#ifndef GN_FORMATS_GLB_GLB_H
#define GN_FORMATS_GLB_GLB_H

#include "formats/gltf/gltf.h"
#include "formats/image/image_writer.h"

#include <gnomon/glb.h>

#include <jansson.h>

typedef struct gn_glb {
    gn_context *context;
    const char *path; /* for messages */
    json_t *root;
    gn_output_file binary; /* in memory */
    gn_status status;
} gn_glb;

/* Takes `root`, or starts an empty document if that is NULL. Close it even after a failure. */
void gn_glb_open(gn_context *context, const char *path, json_t *root, gn_glb *glb);
void gn_glb_close(gn_glb *glb);

/* Both take `value`, for which NULL means that jansson ran out of memory. Appending makes the array
 * if there is none, and gives the index. */
void gn_glb_set(gn_glb *glb, json_t *object, const char *key, json_t *value);
json_int_t gn_glb_append(gn_glb *glb, json_t *object, const char *array, json_t *value);

/* The object at `key`, which is made if there is none. */
json_t *gn_glb_object(gn_glb *glb, json_t *object, const char *key);

/* Sets an extension of `object`, and lists it among those that the file uses. */
void gn_glb_extend(gn_glb *glb, json_t *object, const char *name, json_t *value);

/* A column-major matrix, or nothing for the identity, or a translation if that is all. */
void gn_glb_place(gn_glb *glb, json_t *node, const gn_transform *transform);

/* Stores bytes, and gives the JSON of their view, which is not yet in the document. */
json_t *gn_glb_store(gn_glb *glb, const void *bytes, size_t size);

/* The attribute's name decides how it is stored. */
void gn_glb_set_attribute(gn_glb *glb, json_t *attributes, const char *name, const float *values,
                          size_t count, size_t components);

/* glTF wants normals and tangents of unit length. A fourth component is left alone. */
void gn_glb_normalize(float *vectors, size_t count, size_t components);

/* Gives the new accessor's index. */
json_int_t gn_glb_add_indices(gn_glb *glb, const uint32_t *indices, size_t count,
                              size_t vertex_count);

/* Embeds the picture as a PNG, and gives the image's index. */
json_int_t gn_glb_add_image(gn_glb *glb, const gn_picture *picture);

/* A matt, two-sided material without its texture, which is not yet in the document. */
json_t *gn_glb_material(gn_glb *glb, const gn_material *material);

/* Fills an empty document. Each instance that has triangles becomes a node, in their order. */
gn_status gn_glb_add_model(gn_glb *glb, const gn_model *model, const gn_glb_options *options);

/* Appends the whole file to `file`. */
gn_status gn_glb_serialize(gn_glb *glb, gn_output_file *file);
gn_status gn_glb_save(gn_glb *glb);

#endif
