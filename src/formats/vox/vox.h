/* MagicaVoxel's .vox format, as Ephtracy describes it in the voxel-model repository: chunks that
 * hold models, a palette, layers, and the nodes of a scene graph. */
#ifndef GN_FORMATS_VOX_VOX_H
#define GN_FORMATS_VOX_VOX_H

#include "formats/reader/reader.h"
#include "model/grids.h"

#include <string.h>

/* What is left to read. A read past the end gives nothing and is remembered, to be checked once. */
typedef struct gn_vox_bytes {
    const char *next, *end;
    bool is_cut_short;
} gn_vox_bytes;

static inline gn_vox_bytes gn_vox_take(gn_vox_bytes *bytes, size_t size)
{
    bytes->is_cut_short |= size > (size_t)(bytes->end - bytes->next);
    const char *first = bytes->next;
    bytes->next += bytes->is_cut_short ? 0 : size;
    return (gn_vox_bytes){first, bytes->next, bytes->is_cut_short};
}

static inline uint32_t gn_vox_integer(gn_vox_bytes *bytes)
{
    uint32_t value = 0;
    gn_vox_bytes word = gn_vox_take(bytes, sizeof value);
    memcpy(&value, word.next, (size_t)(word.end - word.next));
    return value;
}

static inline bool gn_vox_is(gn_vox_bytes word, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(word.end - word.next) == length && memcmp(word.next, text, length) == 0;
}

typedef struct gn_vox_model {
    uint32_t size[3];
    const gn_painted_voxel *voxels; /* NULL until its XYZI chunk is read */
    size_t count;
    uint32_t mesh; /* GN_NONE until it is first shown */
} gn_vox_model;

/* The blocks are the context's, and point into the file. */
typedef struct gn_vox {
    gn_reader *reader;
    float palette[GN_PALETTE_SIZE][3];
    gn_vox_model *models;
    struct gn_vox_node *nodes;
    size_t model_count, node_count;
} gn_vox;

/* Reads a chunk of the scene graph, and passes over any other. */
gn_status gn_vox_read_node(gn_vox *vox, gn_vox_bytes name, gn_vox_bytes *content);

/* Adds an instance for each model that the graph shows, or the first model if there is no graph. */
gn_status gn_vox_show(gn_vox *vox);

#endif
