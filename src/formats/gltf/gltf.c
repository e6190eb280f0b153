/* The outside of a glTF file: its GLB container, its version and the extensions it requires. */
#include "formats/gltf/gltf.h"

#include "formats/io/bytes.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are read in place");

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8
};

/* Each stands for all names that start with it. */
static const char *const known_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    /* These change only looks or behaviour that no picture of ours shows. */
    "EXT_lights_image_based",
    "EXT_texture_avif",
    "KHR_materials_",
    "KHR_technique",
    "KHR_texture_basisu",
    "KHR_xmp",
    "MSFT_texture_dds",
};

gn_status gn_gltf_keep(gn_gltf *gltf, void *block)
{
    gn_context *context = gltf->reader->context;
    if (block && GN_RESERVE(context, gltf->blocks, gltf->block_count + 1) == GN_OK) {
        gltf->blocks[gltf->block_count++] = block;
        return GN_OK;
    }
    gn_release(context, block);
    return GN_ERROR_MEMORY;
}

void *gn_gltf_allocate(gn_gltf *gltf, size_t count, size_t size)
{
    void *block = gn_allocate_zeroed(gltf->reader->context, count, size);
    return gn_gltf_keep(gltf, block) == GN_OK ? block : NULL;
}

static gn_status open_container(gn_gltf *gltf, const gn_file *file, gn_bytes *json)
{
    const gn_reader *reader = gltf->reader;
    if (file->size < GLB_HEADER_SIZE)
        return GN_DAMAGED(reader, "the file is truncated: it ends in its header");
    size_t version = gn_load_u32(file->bytes + 4), size = gn_load_u32(file->bytes + 8);
    if (version != 2)
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "this is GLB version %zu; only version 2 is supported", version);
    if (size > file->size)
        return GN_DAMAGED(reader, "the file is truncated: it has %zu of its %zu bytes", file->size,
                          size);
    *json = (gn_bytes){0};
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        const char *header = file->bytes + at;
        gn_bytes chunk = {(const uint8_t *)header + CHUNK_HEADER_SIZE, gn_load_u32(header)};
        if (chunk.size > size - at - CHUNK_HEADER_SIZE)
            return GN_DAMAGED(reader, "the chunk at byte %zu is truncated", at);
        if (!json->data && memcmp(header + 4, "JSON", 4) == 0)
            *json = chunk;
        if (!gltf->binary_chunk.data && memcmp(header + 4, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    while (json->size && json->data[json->size - 1] == 0) /* padding that should be spaces */
        json->size--;
    return json->data ? GN_OK : GN_DAMAGED(reader, "it has no JSON chunk");
}

static gn_status check_version(gn_json root)
{
    const char *version = gn_json_string(gn_json_object(root, "asset"), "version", NULL);
    GN_TRY(root.document->status);
    if (!version)
        return GN_JSON_DAMAGED(root, "this is not a glTF file: it has no 'asset' with a 'version'");
    if (strncmp(version, "2.", 2) != 0 && strcmp(version, "2") != 0)
        return GN_JSON_FAIL(root, GN_ERROR_UNSUPPORTED,
                            "this is glTF version %s; only version 2 is supported", version);
    return GN_OK;
}

static gn_status check_extensions(gn_json root)
{
    for (size_t i = 0; i < gn_json_count(root, "extensionsRequired"); i++) {
        const char *name = gn_json_string_or(
            gn_json_item(gn_json_find(root.value, "extensionsRequired"), i), NULL);
        if (!name)
            return GN_JSON_DAMAGED(root, "'extensionsRequired' must hold strings");
        bool known = false;
        for (size_t j = 0; j < GN_COUNT(known_extensions); j++)
            known |= strncmp(name, known_extensions[j], strlen(known_extensions[j])) == 0;
        if (!known)
            return GN_JSON_FAIL(root, GN_ERROR_UNSUPPORTED,
                                "it requires the extension %s, which is not supported", name);
    }
    return root.document->status;
}

/* Nothing here reads these values, but one of the wrong type shows a file that is not sound. Some
 * exporters write null for no name. */
static gn_status check_unused(gn_json root)
{
    static const char *const named[] = {"scenes",    "nodes",    "meshes", "skins",
                                        "materials", "textures", "images"};
    for (size_t i = 0; i < GN_COUNT(named); i++)
        for (size_t j = 0; j < gn_json_count(root, named[i]); j++) {
            gn_json element = gn_json_element(root, named[i], j);
            if (!gn_json_is(gn_json_find(element.value, "name"), GN_JSON_NULL))
                gn_json_string(element, "name", NULL);
        }
    for (size_t i = 0; i < gn_json_count(root, "materials"); i++) {
        gn_json material = gn_json_element(root, "materials", i);
        gn_json_number(gn_json_object(material, "normalTexture"), "scale", 0);
        gn_json_number(gn_json_object(material, "occlusionTexture"), "strength", 0);
        gn_json_number(gn_json_object(material, "pbrMetallicRoughness"), "roughnessFactor", 0);
    }
    return root.document->status;
}

static gn_status make_table(gn_gltf *gltf, const char *array, void *table, size_t size)
{
    size_t count = gn_json_count(gltf->root, array);
    GN_TRY(gltf->document.status);
    void *block = gn_gltf_allocate(gltf, count, size);
    memcpy(table, &block, sizeof block);
    return block ? GN_OK : GN_ERROR_MEMORY;
}

gn_status gn_gltf_open(gn_gltf *gltf, const gn_file *file)
{
    const char *text = gn_file_text(file);
    gn_bytes json = {(const uint8_t *)text, file->size - (size_t)(text - file->bytes)};
    if (strncmp(file->bytes, "glTF", 4) == 0)
        GN_TRY(open_container(gltf, file, &json));
    GN_TRY(gn_json_parse(gltf->reader, (const char *)json.data, json.size, GN_JSON_ONE,
                         &gltf->document));
    gltf->root = gn_json_root(&gltf->document);
    GN_TRY(check_version(gltf->root));
    GN_TRY(check_extensions(gltf->root));
    GN_TRY(check_unused(gltf->root));
    GN_TRY(make_table(gltf, "buffers", &gltf->buffers, sizeof *gltf->buffers));
    GN_TRY(make_table(gltf, "bufferViews", &gltf->views, sizeof *gltf->views));
    GN_TRY(make_table(gltf, "images", &gltf->images, sizeof *gltf->images));
    GN_TRY(make_table(gltf, "accessors", &gltf->accessors, sizeof *gltf->accessors));
    GN_TRY(make_table(gltf, "materials", &gltf->materials, sizeof *gltf->materials));
    GN_TRY(make_table(gltf, "meshes", &gltf->meshes, sizeof *gltf->meshes));
    gltf->reader->model->up = GN_UP_Y;
    gltf->reader->model->metres_per_unit = 1;
    GN_TRY(gn_armature_create(gltf->reader->context, &gltf->armature));
    gltf->has_faces = gn_gltf_has_faces(gltf->root);
    size_t first_material = gltf->reader->model->material_count;
    GN_TRY(gn_gltf_read_bake(gltf));
    GN_TRY(gn_gltf_read_scene(gltf));
    return gn_gltf_attenuate(gltf, first_material);
}

void gn_gltf_close(gn_gltf *gltf)
{
    gn_context *context = gltf->reader->context;
    gn_json_release(&gltf->document);
    gn_armature_release(gltf->armature);
    for (size_t i = 0; i < gltf->block_count; i++)
        gn_release(context, gltf->blocks[i]);
    gn_release(context, gltf->blocks);
    gn_release(context, gltf->slots);
    gn_release(context, gltf->origins);
    gn_release(context, gltf->primitive_numbers);
}

gn_status gn_gltf_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    gn_gltf gltf = {.reader = reader};
    gn_status status = gn_gltf_open(&gltf, &file);
    gn_gltf_close(&gltf);
    gn_release(reader->context, file.bytes);
    return status;
}
