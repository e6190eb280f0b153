/* A hash table from any bytes to a number, by which readers know what they have met before. */
#ifndef GN_FORMATS_IO_CATALOG_H
#define GN_FORMATS_IO_CATALOG_H

#include "base/context.h"

#define GN_UNLISTED SIZE_MAX

/* Start from zero. */
typedef struct gn_catalog {
    struct gn_catalog_slot *slots;
    size_t slot_count, used_count;
    char *keys; /* end to end */
    size_t key_bytes;
} gn_catalog;

/* Points to the key's number, until the next call. That of a new key is GN_UNLISTED, for the
 * caller to set. A key has at least one byte. */
gn_status gn_catalog_enter(gn_context *context, gn_catalog *catalog, const void *key, size_t size,
                           size_t **number);
void gn_catalog_release(gn_context *context, gn_catalog *catalog);

#endif
