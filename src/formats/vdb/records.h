/* What passes from the OpenVDB module, which runs in a child process, to the reader: a head, and
 * unless that has a fault, the blocks of the grid that differ from its background, then one of no
 * size. */
#ifndef GN_FORMATS_VDB_RECORDS_H
#define GN_FORMATS_VDB_RECORDS_H

#include <gnomon/types.h>

#include <stdio.h>

typedef struct gn_vdb_head {
    char fault[256];
    char note[256];
    gn_vec3 origin, edges[3]; /* as in gn_smoke */
    size_t size[3];
    float background;
} gn_vdb_head;

/* A box of cells within the grid. Their values follow, x fastest: one each, or one for all. */
typedef struct gn_vdb_block {
    uint32_t first[3], size[3];
    uint32_t is_uniform;
} gn_vdb_block;

/* The module's one function, which is a gn_isolated_job's `run`. */
GN_API void gn_vdb_send(const void *path, FILE *output);

#endif
