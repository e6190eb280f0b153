/* Writing glTF files in tests. Their JSON has single quotes, which are turned into double ones. */
#ifndef TEST_FORMATS_GLTF_DRAFT_H
#define TEST_FORMATS_GLTF_DRAFT_H

#include "models.h"

enum {
    BYTE = 5120,
    UNSIGNED_BYTE,
    SHORT,
    UNSIGNED_SHORT,
    FLOAT = 5126
};

#define ONE_NODE "'nodes':[{'mesh':0}]"
#define MESH_WITH(keys) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" keys "}]}]"
#define MESH MESH_WITH("")

/* The file in the making. */
typedef struct gltf_draft {
    uint8_t bytes[16384];
    size_t size, view_count;
    char views[2048], accessors[2048];
} gltf_draft;

extern gltf_draft draft;

static const float triangle[] = {0, 0, 0, 2, 0, 0, 0, 1, 0};

size_t add_bytes(const void *data, size_t size);
size_t add_view(const void *data, size_t size, const char *keys);
void add_accessor(size_t view, size_t count, const char *shape, int type, const char *keys);
void start(void);
void start_with_triangle(void);
const char *make_json(const char *buffer_keys, const char *keys);
gn_status try_gltf(const char *buffer_keys, const char *keys);
gn_status try_glb(const char *keys);
const gn_model *load_glb(const char *keys);

#define ADD_ARRAY(array, count, shape, type)                                                       \
    add_accessor(add_view((array), sizeof(array), ""), (count), (shape), (type), "")

#endif
