/* The little of the Draco library, which is C++, that glTF needs. No exception crosses it. */
#ifndef GN_FORMATS_GLTF_DRACO_H
#define GN_FORMATS_GLTF_DRACO_H

#include <gnomon/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gn_draco gn_draco;

typedef struct gn_draco_attribute {
    const uint8_t *values;
    size_t stride, components;
    int type; /* glTF's componentType */
} gn_draco_attribute;

/* Is asked before `count` items of `size` bytes are allocated, and may give GN_ERROR_LIMIT. */
typedef struct gn_draco_budget {
    gn_status (*spend)(void *user, size_t count, size_t size);
    void *user;
} gn_draco_budget;

/* Fails as the budget does, or with GN_ERROR_FORMAT or GN_ERROR_MEMORY, and reports nothing. */
gn_status gn_draco_decode(const uint8_t *bytes, size_t size, gn_draco_budget budget,
                          gn_draco **draco);
void gn_draco_destroy(gn_draco *draco);

size_t gn_draco_vertex_count(const gn_draco *draco);
size_t gn_draco_triangle_count(const gn_draco *draco);
void gn_draco_indices(const gn_draco *draco, uint32_t *indices);

/* Finds an attribute, and for each vertex the index of its value. False if there is none. */
bool gn_draco_find(const gn_draco *draco, uint32_t id, gn_draco_attribute *attribute,
                   uint32_t *value_indices);

#ifdef __cplusplus
}
#endif

#endif
