/* Open addressing with linear probing, at most half full. Keys are hashed by FNV-1a. */
#include "formats/io/catalog.h"

#include "base/memory.h"

#include <string.h>

enum {
    FEWEST_SLOTS = 16
};

typedef struct gn_catalog_slot {
    size_t start, size; /* of its key; the slot is free if there is none */
    size_t number;
} slot;

/* The slot that has the key, or the free one where it belongs. */
static slot *find_slot(const gn_catalog *catalog, const char *key, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)key[i]) * 0x100000001b3;
    for (size_t i = (size_t)(hash ^ hash >> 32);; i++) {
        slot *found = &catalog->slots[i & (catalog->slot_count - 1)];
        if (!found->size ||
            (found->size == size && memcmp(catalog->keys + found->start, key, size) == 0))
            return found;
    }
}

static gn_status grow(gn_context *context, gn_catalog *catalog)
{
    gn_catalog grown = *catalog;
    grown.slot_count = catalog->slot_count ? 2 * catalog->slot_count : FEWEST_SLOTS;
    grown.slots = gn_allocate_zeroed(context, grown.slot_count, sizeof(slot));
    if (!grown.slots)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < catalog->slot_count; i++) {
        slot old = catalog->slots[i];
        if (old.size)
            *find_slot(&grown, catalog->keys + old.start, old.size) = old;
    }
    gn_release(context, catalog->slots);
    *catalog = grown;
    return GN_OK;
}

gn_status gn_catalog_enter(gn_context *context, gn_catalog *catalog, const void *key, size_t size,
                           size_t **number)
{
    if (2 * catalog->used_count >= catalog->slot_count)
        GN_TRY(grow(context, catalog));
    slot *found = find_slot(catalog, key, size);
    if (!found->size) {
        GN_TRY(GN_RESERVE(context, catalog->keys, catalog->key_bytes + size));
        memcpy(catalog->keys + catalog->key_bytes, key, size);
        *found = (slot){catalog->key_bytes, size, GN_UNLISTED};
        catalog->key_bytes += size;
        catalog->used_count++;
    }
    *number = &found->number;
    return GN_OK;
}

void gn_catalog_release(gn_context *context, gn_catalog *catalog)
{
    gn_release(context, catalog->slots);
    gn_release(context, catalog->keys);
}
