/* Carries a glTF file's data over into the one buffer of a GLB. Views that meshopt compressed are
 * stored plain. Accessors and views that the edit has put out of use are emptied, not removed, and
 * those that only unknown extensions refer to are kept. */
#include "formats/glb/edit.h"

#include <string.h>

enum {
    USED_BEFORE = 1,
    USED_NOW = 2
};

/* Those that an edit may have taken the last use of. */
static const char *const retractable[] = {"EXT_meshopt_compression", "KHR_meshopt_compression",
                                          "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing",
                                          "KHR_materials_unlit"};

typedef struct census {
    gn_glb_edit *edit;
    uint8_t mark;
} census;

static void mark_index(const json_t *index, uint8_t *uses, size_t count, uint8_t mark)
{
    double number = json_is_number(index) ? json_number_value(index) : -1;
    if (number >= 0 && number < (double)count)
        uses[(size_t)number] |= mark;
}

/* `value` is an accessor's index, or holds nothing but such indices. */
static void mark_accessors(census c, json_t *value)
{
    mark_index(value, c.edit->uses, c.edit->accessor_count, c.mark);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        mark_accessors(c, json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(value); i++)
        mark_accessors(c, json_array_get(value, i));
}

static bool is_one_of(const char *key, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Goes by the names of keys, at any depth, which also serves most extensions. */
static void mark_uses(census c, json_t *value)
{
    static const char *const accessor_keys[] = {"attributes", "indices", "targets",
                                                "input",      "output",  "inverseBindMatrices"};
    const gn_glb_edit *edit = c.edit;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        json_t *inner = json_object_iter_value(at);
        bool is_draco = strcmp(key, "KHR_draco_mesh_compression") == 0; /* its attributes are ids */
        if (is_draco || strcmp(key, "bufferView") == 0)
            mark_index(is_draco ? json_object_get(inner, "bufferView") : inner,
                       edit->uses + edit->accessor_count, edit->view_count, c.mark);
        else if (is_one_of(key, accessor_keys, GN_COUNT(accessor_keys)) &&
                 !json_object_get(inner, "bufferView"))
            mark_accessors(c, inner);
        else
            mark_uses(c, inner);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        mark_uses(c, json_array_get(value, i));
}

gn_status gn_glb_edit_open(gn_context *context, const char *source_path, const gn_file *file,
                           const char *path, gn_glb_edit *edit)
{
    *edit =
        (gn_glb_edit){.glb.context = context,
                      .reader = {.context = context, .path = source_path, .geometry_only = true}};
    edit->source = (gn_gltf){.reader = &edit->reader, .is_edited = true};
    GN_TRY(gn_model_create(context, &edit->reader.model));
    GN_TRY(gn_gltf_open(&edit->source, file));
    json_t *copy = gn_json_copy(edit->source.document.root);
    if (!copy)
        return GN_FAIL(context, GN_ERROR_MEMORY, "out of memory while copying %s", source_path);
    gn_glb_open(context, path, copy, &edit->glb);
    edit->view_count = gn_json_count(edit->source.root, "bufferViews");
    edit->accessor_count = gn_json_count(edit->source.root, "accessors");
    edit->image_count = gn_json_count(edit->source.root, "images");
    edit->uses = gn_allocate_zeroed(context, edit->accessor_count + edit->view_count, 1);
    if (!edit->uses)
        return GN_ERROR_MEMORY;
    mark_uses((census){edit, USED_BEFORE}, copy);
    return edit->glb.status;
}

void gn_glb_edit_close(gn_glb_edit *edit)
{
    gn_release(edit->reader.context, edit->uses);
    gn_glb_close(&edit->glb);
    gn_gltf_close(&edit->source);
    gn_model_destroy(edit->reader.model);
}

void gn_glb_retract(json_t *object, const char *name)
{
    json_t *extensions = json_object_get(object, "extensions");
    json_object_del(extensions, name);
    if (!json_object_size(extensions))
        json_object_del(object, "extensions");
}

/* An accessor without a view is all zeros. */
static void empty_accessors(gn_glb_edit *edit)
{
    gn_glb *glb = &edit->glb;
    mark_uses((census){edit, USED_NOW}, glb->root);
    for (size_t i = 0; i < edit->accessor_count; i++) {
        json_t *accessor = json_array_get(json_object_get(glb->root, "accessors"), i);
        if (edit->uses[i] != USED_BEFORE || json_object_clear(accessor) != 0)
            continue;
        gn_glb_set(glb, accessor, "componentType", json_integer(GN_GLTF_FLOAT));
        gn_glb_set(glb, accessor, "count", json_integer(1));
        gn_glb_set(glb, accessor, "type", json_string("SCALAR"));
    }
    for (size_t i = 0; i < edit->view_count; i++)
        edit->uses[edit->accessor_count + i] &= USED_BEFORE;
    mark_uses((census){edit, USED_NOW}, glb->root);
}

static gn_status carry_view(gn_glb_edit *edit, size_t index)
{
    gn_glb *glb = &edit->glb;
    json_t *view = json_array_get(json_object_get(glb->root, "bufferViews"), index);
    gn_bytes bytes = {(const uint8_t *)"\0\0\0", 4};
    if (edit->uses[edit->accessor_count + index] == USED_BEFORE)
        json_object_clear(view);
    else
        GN_TRY(gn_gltf_whole_view(
            &edit->source, gn_json_element(edit->source.root, "bufferViews", index), &bytes));
    gn_glb_retract(view, retractable[0]);
    gn_glb_retract(view, retractable[1]);
    json_t *stored = gn_glb_store(glb, bytes.data, bytes.size);
    const char *const keys[] = {"buffer", "byteOffset", "byteLength"};
    for (size_t i = 0; i < GN_COUNT(keys); i++)
        gn_glb_set(glb, view, keys[i], json_incref(json_object_get(stored, keys[i])));
    json_decref(stored);
    return glb->status;
}

static const char *media_type(gn_bytes image)
{
    static const struct {
        const char *signature, *type;
    } types[] = {{"\x89PNG", "image/png"},
                 {"\xFF\xD8\xFF", "image/jpeg"},
                 {"RIFF", "image/webp"},
                 {"\xABKTX", "image/ktx2"}};
    for (size_t i = 0; image.size >= 4 && i < GN_COUNT(types); i++)
        if (memcmp(image.data, types[i].signature, strlen(types[i].signature)) == 0)
            return types[i].type;
    return NULL;
}

/* One that cannot be had keeps its URI. Only pictures are taken in, whatever else a URI names. */
static gn_status embed_image(gn_glb_edit *edit, size_t index)
{
    gn_glb *glb = &edit->glb;
    gn_json original = gn_json_element(edit->source.root, "images", index);
    json_t *image = json_array_get(json_object_get(glb->root, "images"), index);
    const char *uri = json_string_value(json_object_get(image, "uri"));
    if (!uri)
        return GN_OK;
    char path[PATH_MAX];
    gn_bytes bytes;
    gn_file file = {0};
    GN_TRY(gn_gltf_resolve_uri(&edit->source, original, uri, &bytes, path));
    if (*path && !gn_file_fault(path)) {
        GN_TRY(gn_file_read(glb->context, path, &file));
        bytes = (gn_bytes){(const uint8_t *)file.bytes, file.size};
    }
    if (media_type(bytes)) {
        json_t *view = gn_glb_store(glb, bytes.data, bytes.size);
        gn_glb_set(glb, image, "bufferView",
                   json_integer(gn_glb_append(glb, glb->root, "bufferViews", view)));
        gn_glb_set(glb, image, "mimeType", json_string(media_type(bytes)));
        json_object_del(image, "uri");
    }
    gn_release(glb->context, file.bytes);
    return glb->status;
}

static bool has_extension(json_t *value, const char *name)
{
    bool found = gn_glb_extension(value, name) != NULL;
    for (void *at = json_object_iter(value); at && !found; at = json_object_iter_next(value, at))
        found = has_extension(json_object_iter_value(at), name);
    for (size_t i = 0; i < json_array_size(value) && !found; i++)
        found = has_extension(json_array_get(value, i), name);
    return found;
}

static void unlist_unused(json_t *root, const char *key)
{
    json_t *list = json_object_get(root, key);
    for (size_t i = json_array_size(list); i--;) {
        const char *name = json_string_value(json_array_get(list, i));
        if (name && is_one_of(name, retractable, GN_COUNT(retractable)) &&
            !has_extension(root, name))
            json_array_remove(list, i);
    }
    if (!json_array_size(list))
        json_object_del(root, key);
}

gn_status gn_glb_edit_save(gn_glb_edit *edit)
{
    gn_glb *glb = &edit->glb;
    empty_accessors(edit);
    for (size_t i = 0; i < edit->view_count; i++)
        GN_TRY(carry_view(edit, i));
    for (size_t i = 0; i < edit->image_count; i++)
        GN_TRY(embed_image(edit, i));
    json_object_del(glb->root, "buffers");
    unlist_unused(glb->root, "extensionsUsed");
    unlist_unused(glb->root, "extensionsRequired");
    return gn_glb_save(glb);
}
