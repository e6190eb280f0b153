/* Changing a glTF file into a GLB that has all that it had. Everything keeps its index, so names,
 * animations and extensions that Gnomon knows nothing of stay valid. */
#ifndef GN_FORMATS_GLB_EDIT_H
#define GN_FORMATS_GLB_EDIT_H

#include "formats/glb/glb.h"

#include <gnomon/bake.h>

#define GN_GLB_NAME_SIZE 32 /* of a standard attribute */

typedef struct gn_glb_edit {
    gn_glb glb; /* starts as a copy of the source's JSON, with no bytes */
    gn_gltf source;
    gn_reader reader; /* whose model is the source's, without its looks */
    size_t view_count, accessor_count, image_count; /* those that came from the source */
    uint8_t *uses; /* of each accessor and then each view: what referred to it at first */
} gn_glb_edit;

/* `file` must outlive the edit. Close the edit even if this fails. */
gn_status gn_glb_edit_open(gn_context *context, const char *source_path, const gn_file *file,
                           const char *path, gn_glb_edit *edit);

/* Copies the data that is still in use, embeds the images, and writes the file. */
gn_status gn_glb_edit_save(gn_glb_edit *edit);
void gn_glb_edit_close(gn_glb_edit *edit);

/* The steps of adding a bake. `primitives` gets the primitive of each part, with the UV set that
 * holds the bake; the document owns them. */
typedef struct gn_baked_primitive {
    json_t *json;
    size_t uv_set;
} gn_baked_primitive;

void gn_glb_remove_bake(gn_glb_edit *edit);
gn_status gn_glb_bake_meshes(gn_glb_edit *edit, const gn_bake *bake,
                             gn_baked_primitive *primitives);
gn_status gn_glb_bake_materials(gn_glb_edit *edit, const gn_bake *bake, gn_bake_slot slot,
                                const gn_baked_primitive *primitives);

/* All of them, on the source or on a document that is made from the model. */
gn_status gn_glb_write_bake(const gn_bake *bake, const char *path, const gn_bake_output *output);

/* The element of a top-level array whose index is `index`, or NULL. */
static inline json_t *gn_glb_element(const gn_glb *glb, const char *array, const json_t *index)
{
    double number = json_is_number(index) ? json_number_value(index) : -1;
    json_t *list = json_object_get(glb->root, array);
    return number >= 0 && number < (double)json_array_size(list)
               ? json_array_get(list, (size_t)number)
               : NULL;
}

static inline json_t *gn_glb_extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* Removes an extension from one object. */
void gn_glb_retract(json_t *object, const char *name);

#endif
