/* Accessors: typed arrays in buffer views. Each is checked against its view when it is first
 * used, so the conversions need no checks of their own. */
#include "formats/gltf/gltf.h"

#include <string.h>

enum {
    MAX_UNSTORED_ELEMENTS = 1 << 24 /* no bytes of the file vouch for their count */
};

static size_t size_of(gn_gltf_type type)
{
    if (type >= GN_GLTF_UINT32)
        return 4;
    return type >= GN_GLTF_INT16 ? 2 : 1;
}

static gn_status read_type(gn_json owner, gn_gltf_type *type)
{
    size_t code = gn_json_size(owner, "componentType", 0);
    *type = (gn_gltf_type)code;
    if (code < GN_GLTF_INT8 || code > GN_GLTF_FLOAT || code == GN_GLTF_UINT32 - 1)
        return GN_JSON_DAMAGED(owner, "%zu is no 'componentType'", code);
    return GN_OK;
}

static gn_status read_shape(gn_json json, gn_gltf_accessor *accessor)
{
    static const struct {
        const char *name;
        size_t components;
    } shapes[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const char *name = gn_json_string(json, "type", "");
    accessor->count = gn_json_size(json, "count", 0);
    accessor->normalized = gn_json_flag(json, "normalized", false);
    for (size_t i = 0; i < GN_COUNT(shapes); i++)
        if (strcmp(name, shapes[i].name) == 0)
            accessor->components = shapes[i].components;
    if (!accessor->components)
        return GN_JSON_DAMAGED(json, "its 'type' cannot be '%s' here", name);
    return read_type(json, &accessor->type);
}

/* Points an accessor whose count and types are set at the view that `owner` names. */
static gn_status attach(gn_gltf *gltf, gn_json owner, gn_gltf_accessor *accessor)
{
    size_t size = accessor->components * size_of(accessor->type);
    size_t stride =
        gn_json_size(gn_gltf_follow(owner, "bufferView", "bufferViews"), "byteStride", 0);
    gn_bytes bytes = {0};
    GN_TRY(gn_gltf_view(gltf, owner, &bytes));
    accessor->stride = stride ? stride : size;
    if (accessor->stride < size)
        return GN_JSON_DAMAGED(owner, "its elements of %zu bytes overlap at a stride of %zu", size,
                               stride);
    size_t room = bytes.size < size ? 0 : (bytes.size - size) / accessor->stride + 1;
    if (accessor->count > room)
        return GN_JSON_DAMAGED(owner, "it has %zu elements, but its view has room for only %zu",
                               accessor->count, room);
    accessor->data = bytes.data;
    return GN_OK;
}

static uint32_t unsigned_at(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static gn_status fill_in_sparse(gn_gltf *gltf, gn_json sparse, gn_gltf_accessor *accessor)
{
    gn_gltf_accessor values = *accessor, indices = {.components = 1};
    values.count = indices.count = gn_json_size(sparse, "count", 0);
    GN_TRY(read_type(gn_json_object(sparse, "indices"), &indices.type));
    GN_TRY(attach(gltf, gn_json_object(sparse, "indices"), &indices));
    GN_TRY(attach(gltf, gn_json_object(sparse, "values"), &values));

    size_t size = accessor->components * size_of(accessor->type);
    GN_TRY(gn_allowance_spend(gltf->reader, accessor->count, size));
    uint8_t *dense = gn_gltf_allocate(gltf, accessor->count, size);
    if (!dense)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; accessor->stride && i < accessor->count; i++)
        memcpy(dense + i * size, accessor->data + i * accessor->stride, size);
    for (size_t i = 0; i < values.count; i++) {
        size_t index = unsigned_at(indices.data + i * indices.stride, size_of(indices.type));
        if (index >= accessor->count)
            return GN_JSON_DAMAGED(sparse,
                                   "the sparse index %zu is out of range: it has %zu elements",
                                   index, accessor->count);
        memcpy(dense + index * size, values.data + i * values.stride, size);
    }
    accessor->data = dense;
    accessor->stride = size;
    return GN_OK;
}

static gn_status read_accessor(gn_gltf *gltf, gn_json json, gn_gltf_accessor *accessor)
{
    static const uint8_t zeros[sizeof(float[16])] = {0};
    GN_TRY(read_shape(json, accessor));
    if (gn_json_has(json, "bufferView"))
        GN_TRY(attach(gltf, json, accessor));
    else if (accessor->count <= MAX_UNSTORED_ELEMENTS)
        accessor->data = zeros;
    else
        return GN_JSON_FAIL(json, GN_ERROR_LIMIT,
                            "it has %zu elements and no 'bufferView'; the limit is %d",
                            accessor->count, MAX_UNSTORED_ELEMENTS);
    gn_json sparse = gn_json_object(json, "sparse");
    return sparse.value ? fill_in_sparse(gltf, sparse, accessor) : GN_OK;
}

gn_status gn_gltf_accessor_at(gn_gltf *gltf, gn_json owner, const char *key, size_t components,
                              gn_gltf_accessor *accessor)
{
    *accessor = (gn_gltf_accessor){0};
    gn_json json = gn_gltf_follow(owner, key, "accessors");
    if (!json.value)
        return gltf->document.status;
    gn_gltf_accessor *known = &gltf->accessors[json.index];
    if (!known->data)
        GN_TRY(read_accessor(gltf, json, known));
    if (known->components < components)
        return GN_JSON_DAMAGED(json, "it has %zu components, but %s needs %zu", known->components,
                               key, components);
    *accessor = *known;
    return gltf->document.status;
}

static inline float number_at(const uint8_t *bytes, gn_gltf_type type, bool normalized)
{
    float value, full;
    switch (type) {
    case GN_GLTF_INT8:
        value = (int8_t)*bytes;
        full = INT8_MAX;
        break;
    case GN_GLTF_UINT8:
        value = *bytes;
        full = UINT8_MAX;
        break;
    case GN_GLTF_INT16:
        value = (int16_t)unsigned_at(bytes, 2);
        full = INT16_MAX;
        break;
    case GN_GLTF_UINT16:
        value = (float)unsigned_at(bytes, 2);
        full = UINT16_MAX;
        break;
    case GN_GLTF_UINT32:
        return (float)unsigned_at(bytes, 4);
    default:
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    if (!normalized)
        return value;
    return value < -full ? -1 : value / full;
}

void gn_gltf_floats(const gn_gltf_accessor *accessor, const uint32_t *chosen, size_t count,
                    size_t components, float *floats)
{
    gn_gltf_accessor from = *accessor;
    if (!chosen && from.type == GN_GLTF_FLOAT && from.stride == components * sizeof(float)) {
        memcpy(floats, from.data, count * from.stride);
        return;
    }
    if (!chosen && from.type == GN_GLTF_FLOAT && components == 3) { /* interleaved vertices */
        for (size_t i = 0; i < count; i++)
            memcpy(floats + 3 * i, from.data + i * from.stride, sizeof(float[3]));
        return;
    }
    size_t size = size_of(from.type);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *element = from.data + (chosen ? chosen[i] : i) * from.stride;
        for (size_t j = 0; j < components; j++)
            *floats++ = number_at(element + j * size, from.type, from.normalized);
    }
}

static inline void widen(gn_gltf_accessor from, size_t size, uint32_t *indices)
{
    for (size_t i = 0; i < from.count; i++)
        indices[i] = unsigned_at(from.data + i * from.stride, size);
}

gn_status gn_gltf_indices(gn_json owner, const gn_gltf_accessor *accessor, uint32_t *indices)
{
    if (accessor->type == GN_GLTF_UINT32)
        widen(*accessor, 4, indices);
    else if (accessor->type == GN_GLTF_UINT16)
        widen(*accessor, 2, indices);
    else if (accessor->type == GN_GLTF_UINT8)
        widen(*accessor, 1, indices);
    else
        return GN_JSON_DAMAGED(owner, "its indices must be unsigned whole numbers");
    return GN_OK;
}
