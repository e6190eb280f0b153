/* Buffers and their views, which meshopt may have compressed. */
#include "formats/gltf/gltf.h"

#include <string.h>

#if GN_HAVE_MESHOPT
#include <meshoptimizer.h>
#endif

static gn_status read_external(gn_gltf *gltf, gn_json buffer, const char *uri, gn_bytes *bytes)
{
    char path[PATH_MAX];
    GN_TRY(gn_gltf_resolve_uri(gltf, buffer, uri, bytes, path));
    if (bytes->data)
        return GN_OK;
    if (!*path)
        return GN_JSON_FAIL(buffer, GN_ERROR_UNSUPPORTED,
                            "%s is on a network, which Gnomon never uses; download it and change "
                            "the 'uri'",
                            uri);
    const char *fault = gn_file_fault(path);
    if (fault)
        return GN_JSON_FAIL(buffer, GN_ERROR_FILE, "cannot read %s: %s", path, fault);
    gn_file file;
    GN_TRY(gn_allowance_count_file(gltf->reader, path));
    GN_TRY(gn_file_read(gltf->reader->context, path, &file));
    *bytes = (gn_bytes){(const uint8_t *)file.bytes, file.size};
    return gn_gltf_keep(gltf, file.bytes);
}

static gn_status read_buffer(gn_gltf *gltf, gn_json buffer, gn_bytes *bytes)
{
    const char *uri = gn_json_string(buffer, "uri", NULL);
    size_t size = gn_json_size(buffer, "byteLength", 0);
    GN_TRY(gltf->document.status);
    if (uri)
        GN_TRY(read_external(gltf, buffer, uri, bytes));
    else if (buffer.index == 0)
        *bytes = gltf->binary_chunk;
    if (!bytes->data)
        return GN_JSON_DAMAGED(buffer, "it has no 'uri', and is not a GLB file's binary chunk");
    if (bytes->size < size)
        return GN_JSON_DAMAGED(buffer, "it is truncated: it has %zu of its %zu bytes", bytes->size,
                               size);
    return GN_OK;
}

/* The bytes that `range` names with `buffer`, `byteOffset` and `byteLength`. */
static gn_status read_range(gn_gltf *gltf, gn_json range, gn_bytes *bytes)
{
    gn_json buffer = gn_gltf_follow(range, "buffer", "buffers");
    size_t offset = gn_json_size(range, "byteOffset", 0);
    size_t size = gn_json_size(range, "byteLength", 0);
    if (!buffer.value)
        return GN_JSON_DAMAGED(range, "'buffer' is missing");
    GN_TRY(gltf->document.status);
    gn_bytes *whole = &gltf->buffers[buffer.index];
    if (!whole->data)
        GN_TRY(read_buffer(gltf, buffer, whole));
    if (offset > whole->size || size > whole->size - offset)
        return GN_JSON_DAMAGED(range, "it ends at byte %zu, but its buffer has only %zu",
                               offset + size, whole->size);
    *bytes = (gn_bytes){whole->data + offset, size};
    return GN_OK;
}

#if GN_HAVE_MESHOPT
enum {
    MAX_EXPANSION = 1024, /* the codecs cannot pack more tightly */
    MAX_STRIDE = 256,
    VERTEX_CODEC_1 = 0xA1 /* the first byte of its streams */
};

static gn_status too_new(gn_json packing, const char *what, const char *version)
{
    return GN_JSON_FAIL(packing, GN_ERROR_UNSUPPORTED,
                        "KHR_meshopt_compression's %s needs a build with libmeshoptimizer-dev %s "
                        "or newer; or export with EXT_meshopt_compression",
                        what, version);
}

/* The library asserts its rules on counts and strides, so they are checked here. */
static gn_status decode(gn_json packing, gn_bytes packed, size_t count, size_t stride, void *data)
{
    const char *mode = gn_json_string(packing, "mode", "");
    bool holds_indices = stride == 2 || stride == 4;
    int fault;
    if (strcmp(mode, "ATTRIBUTES") == 0 && stride % 4 == 0) {
        if (MESHOPTIMIZER_VERSION < 230 && packed.size && *packed.data == VERTEX_CODEC_1)
            return too_new(packing, "newer vertex codec", "0.23");
        fault = meshopt_decodeVertexBuffer(data, count, stride, packed.data, packed.size);
    } else if (strcmp(mode, "TRIANGLES") == 0 && holds_indices && count % 3 == 0) {
        fault = meshopt_decodeIndexBuffer(data, count, stride, packed.data, packed.size);
    } else if (strcmp(mode, "INDICES") == 0 && holds_indices) {
        fault = meshopt_decodeIndexSequence(data, count, stride, packed.data, packed.size);
    } else {
        return GN_JSON_DAMAGED(packing, "meshopt has no mode '%s' for %zu elements of %zu bytes",
                               mode, count, stride);
    }
    return fault ? GN_JSON_DAMAGED(packing, "its meshopt data is damaged") : GN_OK;
}

static gn_status unfilter(gn_json packing, size_t count, size_t stride, void *data)
{
    const char *filter = gn_json_string(packing, "filter", "NONE");
    bool four_components = stride == 4 || stride == 8;
    if (strcmp(filter, "OCTAHEDRAL") == 0 && four_components)
        meshopt_decodeFilterOct(data, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0 && stride % 4 == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else if (strcmp(filter, "COLOR") == 0 && four_components)
#if MESHOPTIMIZER_VERSION >= 250
        meshopt_decodeFilterColor(data, count, stride);
#else
        return too_new(packing, "colour filter", "0.25");
#endif
    else if (strcmp(filter, "NONE") != 0)
        return GN_JSON_DAMAGED(packing, "meshopt has no filter '%s' for elements of %zu bytes",
                               filter, stride);
    return GN_OK;
}

static gn_status unpack(gn_gltf *gltf, gn_json packing, gn_bytes *bytes)
{
    size_t count = gn_json_size(packing, "count", 0);
    size_t stride = gn_json_size(packing, "byteStride", 0);
    gn_bytes packed = {0};
    GN_TRY(read_range(gltf, packing, &packed));
    if (!stride || stride > MAX_STRIDE || count * stride / MAX_EXPANSION > packed.size)
        return GN_JSON_DAMAGED(packing, "%zu bytes of meshopt data cannot hold %zu elements of %zu",
                               packed.size, count, stride);
    GN_TRY(gn_allowance_spend(gltf->reader, count, stride));
    uint8_t *data = gn_gltf_allocate(gltf, count, stride);
    if (!data)
        return GN_ERROR_MEMORY;
    *bytes = (gn_bytes){data, count * stride};
    GN_TRY(decode(packing, packed, count, stride, data));
    return unfilter(packing, count, stride, data);
}
#else
static gn_status unpack(gn_gltf *gltf, gn_json packing, gn_bytes *bytes)
{
    (void)packing;
    (void)bytes;
    return GN_FAIL_WITHOUT(gltf->reader->context, gltf->reader->path, "meshopt compression",
                           "libmeshoptimizer-dev");
}
#endif

gn_status gn_gltf_whole_view(gn_gltf *gltf, gn_json view, gn_bytes *bytes)
{
    gn_bytes *whole = &gltf->views[view.index];
    if (!whole->data) {
        gn_json packing = gn_gltf_extension(view, "EXT_meshopt_compression");
        if (!packing.value)
            packing = gn_gltf_extension(view, "KHR_meshopt_compression");
        GN_TRY(gltf->document.status);
        GN_TRY(packing.value ? unpack(gltf, packing, whole) : read_range(gltf, view, whole));
    }
    *bytes = *whole;
    return GN_OK;
}

gn_status gn_gltf_view(gn_gltf *gltf, gn_json owner, gn_bytes *bytes)
{
    gn_json view = gn_gltf_follow(owner, "bufferView", "bufferViews");
    size_t offset = gn_json_size(owner, "byteOffset", 0);
    if (!view.value)
        return GN_JSON_DAMAGED(owner, "'bufferView' is missing");
    gn_bytes whole;
    GN_TRY(gn_gltf_whole_view(gltf, view, &whole));
    if (offset > whole.size)
        return GN_JSON_DAMAGED(owner, "it starts at byte %zu, but its view has only %zu", offset,
                               whole.size);
    *bytes = (gn_bytes){whole.data + offset, whole.size - offset};
    return gltf->document.status;
}
