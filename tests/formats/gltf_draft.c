#include "gltf_draft.h"

#include "base/text.h"

#include <stdio.h>

gltf_draft draft;

size_t add_bytes(const void *data, size_t size)
{
    size_t offset = draft.size;
    memcpy(draft.bytes + offset, data, size);
    draft.size += (size + 3) / 4 * 4;
    return offset;
}

size_t add_view(const void *data, size_t size, const char *keys)
{
    gn_text_append(draft.views, sizeof draft.views,
                   ",{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", add_bytes(data, size), size,
                   keys);
    return draft.view_count++;
}

void add_accessor(size_t view, size_t count, const char *shape, int type, const char *keys)
{
    gn_text_append(draft.accessors, sizeof draft.accessors,
                   ",{'bufferView':%zu,'count':%zu,'type':'%s','componentType':%d%s}", view, count,
                   shape, type, keys);
}

void start(void)
{
    memset(&draft, 0, sizeof draft);
}

void start_with_triangle(void)
{
    start();
    ADD_ARRAY(triangle, 3, "VEC3", FLOAT);
}

const char *make_json(const char *buffer_keys, const char *keys)
{
    static char json[8192];
    snprintf(json, sizeof json,
             "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu%s}],'bufferViews':[%s],'"
             "accessors':[%s],%s}",
             draft.size, buffer_keys, draft.views + 1, draft.accessors + 1, keys);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

gn_status try_gltf(const char *buffer_keys, const char *keys)
{
    return try_load(test_write_text("a.gltf", make_json(buffer_keys, keys)));
}

gn_status try_glb(const char *keys)
{
    const char *json = make_json("", keys);
    uint32_t length = (uint32_t)(strlen(json) + 3) / 4 * 4, size = (uint32_t)draft.size;
    FILE *file = fopen("a.GLB", "wb");
    fwrite((uint32_t[]){0x46546C67, 2, 28 + length + size, length, 0x4E4F534A}, 4, 5, file);
    fprintf(file, "%-*s", (int)length, json);
    fwrite((uint32_t[]){size, 0x004E4942}, 4, 2, file);
    fwrite(draft.bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
    return try_load("a.GLB");
}

const gn_model *load_glb(const char *keys)
{
    assert_ok(try_glb(keys));
    return loaded();
}
