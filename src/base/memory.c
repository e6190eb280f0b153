#include "base/memory.h"

#include "base/system.h"
#include "base/watch.h"

#include <string.h>

#define LARGEST_SPARE ((size_t)64 << 20)

gn_allocator gn_allocator_default(void)
{
    return (gn_allocator){gn_system_allocate, gn_system_release, NULL};
}

/* A block's size is kept one alignment unit before it. */
static size_t *header_of(void *memory)
{
    return (size_t *)((char *)memory - GN_ALIGNMENT);
}

void *gn_allocate(gn_context *context, size_t count, size_t size)
{
    const gn_allocator *allocator = &context->options.allocator;
    size_t bytes;
    size_t *header = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX - GN_ALIGNMENT)
        header = allocator->allocate(allocator->user, bytes + GN_ALIGNMENT, GN_ALIGNMENT);
    if (!header) {
        gn_report(context, GN_ERROR_MEMORY, "out of memory: could not allocate %.1f MB",
                  (double)count * (double)size / 1e6);
        return NULL;
    }
    *header = bytes;
    atomic_fetch_add(&context->bytes_held, bytes);
    gn_watch_note_memory(context);
    return (char *)header + GN_ALIGNMENT;
}

void gn_count_device_memory(gn_context *context, ptrdiff_t bytes)
{
    atomic_fetch_add(&context->bytes_held, (size_t)bytes);
    gn_watch_note_memory(context);
}

void *gn_allocate_zeroed(gn_context *context, size_t count, size_t size)
{
    void *memory = gn_allocate(context, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *gn_duplicate(gn_context *context, const void *source, size_t count, size_t size)
{
    void *memory = gn_allocate(context, count, size);
    return memory && count ? memcpy(memory, source, count * size) : memory;
}

void gn_release(gn_context *context, void *memory)
{
    if (!memory)
        return;
    gn_allocator allocator = context->options.allocator; /* `memory` may be the context itself */
    atomic_fetch_sub(&context->bytes_held, *header_of(memory));
    allocator.release(allocator.user, header_of(memory));
}

static void *take_spare(gn_context *context, size_t slot)
{
    void *memory = atomic_exchange(&context->spares[slot], NULL);
    if (memory)
        atomic_fetch_add(&context->bytes_held, *header_of(memory));
    return memory;
}

void *gn_allocate_spare(gn_context *context, size_t count, size_t size)
{
    for (size_t slot = 0; slot < GN_MAX_SPARES; slot++) {
        void *memory = take_spare(context, slot);
        if (memory && *header_of(memory) / size == count) {
            gn_watch_note_memory(context);
            return memory;
        }
        gn_release(context, memory);
    }
    return gn_allocate(context, count, size);
}

void gn_release_as_spare(gn_context *context, void *memory)
{
    size_t bytes = memory ? *header_of(memory) : 0;
    bool is_worth_keeping = context->options.allocator.release == gn_system_release &&
                            bytes >= GN_HUGE_PAGE && bytes <= LARGEST_SPARE;
    for (size_t slot = 0; is_worth_keeping && slot < GN_MAX_SPARES; slot++)
        if (atomic_compare_exchange_strong(&context->spares[slot], &(void *){NULL}, memory)) {
            atomic_fetch_sub(&context->bytes_held, bytes);
            return;
        }
    gn_release(context, memory);
}

void gn_release_spares(gn_context *context)
{
    for (size_t slot = 0; slot < GN_MAX_SPARES; slot++)
        gn_release(context, take_spare(context, slot));
}

gn_status gn_grow(gn_context *context, void *array, size_t count, size_t size)
{
    void *old;
    memcpy(&old, array, sizeof old);
    size_t capacity = old ? *header_of(old) / size : 0;
    if (old && count <= capacity)
        return GN_OK;

    void *grown = gn_allocate(context, count > 2 * capacity ? count : 2 * capacity, size);
    if (!grown)
        return GN_ERROR_MEMORY;
    if (old)
        memcpy(grown, old, capacity * size);
    gn_release(context, old);
    memcpy(array, &grown, sizeof grown);
    return GN_OK;
}
