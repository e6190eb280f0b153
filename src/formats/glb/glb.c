/* The parts of a glTF document that hold data, and the GLB container round them. */
#include "formats/glb/glb.h"

#include <string.h>

enum {
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
    CHUNK_JSON = 0x4E4F534A,
    CHUNK_BINARY = 0x004E4942,
    MAGIC = 0x46546C67
};

static void keep_first_failure(gn_glb *glb, gn_status status)
{
    if (glb->status == GN_OK)
        glb->status = status;
}

static void check_json(gn_glb *glb, bool has_failed)
{
    if (has_failed && glb->status == GN_OK)
        glb->status =
            GN_FAIL(glb->context, GN_ERROR_MEMORY, "out of memory while writing %s", glb->path);
}

void gn_glb_open(gn_context *context, const char *path, json_t *root, gn_glb *glb)
{
    *glb = (gn_glb){context, path, root ? root : json_object(), .status = GN_OK};
    glb->binary = (gn_output_file){.context = context, .is_in_memory = true};
    json_t *asset = gn_glb_object(glb, glb->root, "asset");
    gn_glb_set(glb, asset, "version", json_string("2.0"));
    gn_glb_set(glb, asset, "generator", json_string("Gnomon " GN_VERSION));
}

void gn_glb_close(gn_glb *glb)
{
    json_decref(glb->root);
    gn_release(glb->context, glb->binary.memory);
}

void gn_glb_set(gn_glb *glb, json_t *object, const char *key, json_t *value)
{
    check_json(glb, json_object_set_new(object, key, value) != 0);
}

json_int_t gn_glb_append(gn_glb *glb, json_t *object, const char *array, json_t *value)
{
    if (!json_is_array(json_object_get(object, array)))
        gn_glb_set(glb, object, array, json_array());
    json_t *list = json_object_get(object, array);
    check_json(glb, json_array_append_new(list, value) != 0);
    return (json_int_t)json_array_size(list) - 1;
}

json_t *gn_glb_object(gn_glb *glb, json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        gn_glb_set(glb, object, key, json_object());
    return json_object_get(object, key);
}

void gn_glb_extend(gn_glb *glb, json_t *object, const char *name, json_t *value)
{
    gn_glb_set(glb, gn_glb_object(glb, object, "extensions"), name, value);
    json_t *used = json_object_get(glb->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *listed = json_string_value(json_array_get(used, i));
        if (listed && strcmp(listed, name) == 0)
            return;
    }
    gn_glb_append(glb, glb->root, "extensionsUsed", json_string(name));
}

void gn_glb_place(gn_glb *glb, json_t *node, const gn_transform *transform)
{
    const double(*m)[4] = transform->m;
    bool only_moves = true;
    for (int i = 0; i < 9; i++)
        only_moves &= m[i / 3][i % 3] == (i / 3 == i % 3);
    if (!only_moves)
        for (int i = 0; i < 16; i++)
            gn_glb_append(glb, node, "matrix", json_real(i % 4 < 3 ? m[i % 4][i / 4] : i == 15));
    else if (m[0][3] != 0 || m[1][3] != 0 || m[2][3] != 0)
        gn_glb_set(glb, node, "translation", json_pack("[fff]", m[0][3], m[1][3], m[2][3]));
}

static size_t padding_of(uint64_t size)
{
    return (4 - size % 4) % 4;
}

json_t *gn_glb_store(gn_glb *glb, const void *bytes, size_t size)
{
    uint64_t start = glb->binary.size;
    if (glb->status == GN_OK)
        glb->status = gn_output_append(&glb->binary, bytes, size);
    if (glb->status == GN_OK)
        glb->status = gn_output_append(&glb->binary, "\0\0", padding_of(size));
    return json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)start, "byteLength",
                     (json_int_t)size);
}

static json_int_t add_accessor(gn_glb *glb, const void *values, size_t count, size_t components,
                               gn_gltf_type type, int target)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    json_t *view = gn_glb_store(glb, values, count * components * (type == GN_GLTF_UINT16 ? 2 : 4));
    gn_glb_set(glb, view, "target", json_integer(target));
    json_int_t index = gn_glb_append(glb, glb->root, "bufferViews", view);
    return gn_glb_append(glb, glb->root, "accessors",
                         json_pack("{sI si sI ss}", "bufferView", index, "componentType", (int)type,
                                   "count", (json_int_t)count, "type", shapes[components - 1]));
}

static void *allocate(gn_glb *glb, size_t count, size_t size)
{
    void *block = glb->status == GN_OK ? gn_allocate(glb->context, count, size) : NULL;
    keep_first_failure(glb, block ? GN_OK : GN_ERROR_MEMORY);
    return block;
}

static void state_range(gn_glb *glb, json_int_t index, const float *values, size_t count,
                        size_t components)
{
    json_t *accessor = json_array_get(json_object_get(glb->root, "accessors"), (size_t)index);
    for (size_t axis = 0; axis < components; axis++) {
        float low = values[axis], high = low;
        for (size_t i = axis; i < count * components; i += components) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
        gn_glb_append(glb, accessor, "min", json_real(low));
        gn_glb_append(glb, accessor, "max", json_real(high));
    }
}

static json_int_t add_attribute(gn_glb *glb, const char *name, const float *values, size_t count,
                                size_t components)
{
    if (strncmp(name, "JOINTS_", strlen("JOINTS_")) != 0) {
        json_int_t index =
            add_accessor(glb, values, count, components, GN_GLTF_FLOAT, ARRAY_BUFFER);
        if (strcmp(name, "POSITION") == 0)
            state_range(glb, index, values, count, components);
        return index;
    }
    uint16_t *joints = allocate(glb, count * components, sizeof *joints);
    for (size_t i = 0; joints && i < count * components; i++)
        joints[i] = (uint16_t)fminf(fmaxf(values[i], 0), UINT16_MAX);
    json_int_t index = add_accessor(glb, joints, count, components, GN_GLTF_UINT16, ARRAY_BUFFER);
    gn_release(glb->context, joints);
    return index;
}

void gn_glb_set_attribute(gn_glb *glb, json_t *attributes, const char *name, const float *values,
                          size_t count, size_t components)
{
    gn_glb_set(glb, attributes, name,
               json_integer(add_attribute(glb, name, values, count, components)));
}

void gn_glb_normalize(float *vectors, size_t count, size_t components)
{
    for (float *v = vectors; components >= 3 && v < vectors + count * components; v += components) {
        gn_vec3 unit = gn_vec3_normalize(gn_vec3_from_floats(v));
        gn_vec3_to_floats(gn_vec3_dot(unit, unit) > 0 ? unit : (gn_vec3){0, 1, 0}, v);
    }
}

/* The greatest number of a type is no index: it would restart a strip. */
json_int_t gn_glb_add_indices(gn_glb *glb, const uint32_t *indices, size_t count,
                              size_t vertex_count)
{
    if (vertex_count > UINT16_MAX)
        return add_accessor(glb, indices, count, 1, GN_GLTF_UINT32, ELEMENT_ARRAY_BUFFER);
    uint16_t *narrow = allocate(glb, count, sizeof *narrow);
    for (size_t i = 0; narrow && i < count; i++)
        narrow[i] = (uint16_t)indices[i];
    json_int_t index = add_accessor(glb, narrow, count, 1, GN_GLTF_UINT16, ELEMENT_ARRAY_BUFFER);
    gn_release(glb->context, narrow);
    return index;
}

json_int_t gn_glb_add_image(gn_glb *glb, const gn_picture *picture)
{
    gn_file png = {0};
    if (glb->status == GN_OK)
        glb->status = gn_png_encode(glb->context, picture, &png);
    json_int_t view =
        gn_glb_append(glb, glb->root, "bufferViews", gn_glb_store(glb, png.bytes, png.size));
    gn_release(glb->context, png.bytes);
    return gn_glb_append(glb, glb->root, "images",
                         json_pack("{sI ss}", "bufferView", view, "mimeType", "image/png"));
}

static bool is_whole(const json_t *value)
{
    double number = json_real_value(value);
    return json_is_real(value) && fabs(number) < 0x1p53 && number == floor(number);
}

/* Documents are read with all numbers as reals, but an index must not be printed as "1.0". */
static void make_integers(gn_glb *glb, json_t *parent)
{
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        json_t *value = json_object_iter_value(at);
        if (is_whole(value))
            check_json(glb, json_object_iter_set_new(
                                parent, at, json_integer((json_int_t)json_real_value(value))));
        else
            make_integers(glb, value);
    }
    for (size_t i = 0; i < json_array_size(parent); i++) {
        json_t *value = json_array_get(parent, i);
        if (is_whole(value))
            check_json(glb, json_array_set_new(parent, i,
                                               json_integer((json_int_t)json_real_value(value))));
        else
            make_integers(glb, value);
    }
}

typedef struct dump {
    gn_glb *glb;
    gn_output_file text;
} dump;

/* A failure has to be remembered: Jansson goes on after one in a key, and would leave that out. */
static int take_text(const char *text, size_t size, void *data)
{
    dump *to = data;
    if (to->glb->status == GN_OK)
        to->glb->status = gn_output_append(&to->text, text, size);
    return to->glb->status == GN_OK ? 0 : -1;
}

static gn_status write_chunks(const gn_glb *glb, gn_output_file *text, gn_output_file *file)
{
    GN_TRY(gn_output_append(text, "   ", padding_of(text->size)));
    const gn_output_file *binary = &glb->binary;
    uint64_t size = 20 + text->size + (binary->size ? 8 + binary->size : 0);
    if (size > UINT32_MAX)
        return GN_FAIL(glb->context, GN_ERROR_LIMIT,
                       "cannot write %s: it would take %.1f GB, and a GLB file holds 4.2",
                       glb->path, (double)size / 1e9);
    const uint32_t head[] = {MAGIC, 2, (uint32_t)size, (uint32_t)text->size, CHUNK_JSON};
    GN_TRY(gn_output_append(file, head, sizeof head));
    GN_TRY(gn_output_append(file, text->memory, text->size));
    if (!binary->size)
        return GN_OK;
    const uint32_t binary_head[] = {(uint32_t)binary->size, CHUNK_BINARY};
    GN_TRY(gn_output_append(file, binary_head, sizeof binary_head));
    return gn_output_append(file, binary->memory, binary->size);
}

/* Keys are sorted because assimp refuses a TEXCOORD_1 that comes before TEXCOORD_0. */
gn_status gn_glb_serialize(gn_glb *glb, gn_output_file *file)
{
    json_object_del(glb->root, "buffers");
    if (glb->binary.size)
        gn_glb_append(glb, glb->root, "buffers",
                      json_pack("{sI}", "byteLength", (json_int_t)glb->binary.size));
    make_integers(glb, glb->root);
    GN_TRY(glb->status);
    dump json = {glb, {.context = glb->context, .is_in_memory = true}};
    check_json(glb,
               json_dump_callback(glb->root, take_text, &json, JSON_COMPACT | JSON_SORT_KEYS) != 0);
    if (glb->status == GN_OK)
        glb->status = write_chunks(glb, &json.text, file);
    gn_release(glb->context, json.text.memory);
    return glb->status;
}

gn_status gn_glb_save(gn_glb *glb)
{
    GN_TRY(glb->status);
    gn_output_file file;
    gn_status status = gn_output_open(glb->context, glb->path, &file);
    if (status == GN_OK)
        status = gn_glb_serialize(glb, &file);
    if (status == GN_OK)
        status = gn_output_commit(&file);
    gn_output_close(&file);
    return status;
}
