/* What the process that runs assimp sends back: records, each a gn_assimp_kind, then its struct,
 * then any arrays. Materials and meshes are numbered in the order sent. */
#ifndef GN_FORMATS_ASSIMP_RECORDS_H
#define GN_FORMATS_ASSIMP_RECORDS_H

#include "formats/reader/reader.h"

#include <assimp/cimport.h>
#include <assimp/material.h>

#include <stdio.h>

#define GN_ASSIMP_FAULT_SIZE 512

typedef enum gn_assimp_kind {
    GN_ASSIMP_MATERIAL,
    GN_ASSIMP_MESH,
    GN_ASSIMP_INSTANCE, /* a gn_model_instance */
    GN_ASSIMP_END
} gn_assimp_kind;

enum {
    GN_ASSIMP_COLOR,
    GN_ASSIMP_MASK,
    GN_ASSIMP_IMAGES
};

/* Followed by the bytes of its embedded images. */
typedef struct gn_assimp_material {
    gn_material material;
    struct {
        char name[MAXLEN]; /* empty if there is no image */
        size_t size;       /* 0 unless it is embedded */
    } images[GN_ASSIMP_IMAGES];
} gn_assimp_material;

/* Followed by the arrays of a gn_model_mesh that it has, in their order. */
typedef struct gn_assimp_mesh {
    uint32_t vertex_count, triangle_count, material;
    bool has_normals, has_uvs, has_second_uvs, has_colors;
} gn_assimp_mesh;

typedef struct gn_assimp_end {
    gn_up_axis up;
    double metres_per_unit;
    char fault[GN_ASSIMP_FAULT_SIZE]; /* empty if all went well */
} gn_assimp_end;

/* The functions of assimp that are used. The library is large, so it is loaded only on demand. */
/* clang-format off */
#define GN_ASSIMP_FUNCTIONS(EACH) \
    EACH(aiAttachLogStream) \
    EACH(aiCreatePropertyStore) \
    EACH(aiGetErrorString) \
    EACH(aiGetMaterialColor) \
    EACH(aiGetMaterialFloatArray) \
    EACH(aiGetMaterialTexture) \
    EACH(aiImportFileExWithProperties) \
    EACH(aiImportFileFromMemoryWithProperties) \
    EACH(aiIsExtensionSupported) \
    EACH(aiSetImportPropertyInteger)
/* clang-format on */

typedef struct gn_assimp_request {
    const char *path;
    gn_file collada; /* if it has bytes, they stand for the file */
    bool geometry_only;
#define GN_ASSIMP_POINTER(name) __typeof__(name) *(name);
    GN_ASSIMP_FUNCTIONS(GN_ASSIMP_POINTER)
} gn_assimp_request;

/* Imports the file of a gn_assimp_request. It frees nothing, since its process then ends. */
void gn_assimp_send(const void *request, FILE *output);

#endif
