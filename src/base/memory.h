/* Allocation through the context. Blocks are aligned for any vector tier. A function that fails
 * has already reported, so its caller just returns GN_ERROR_MEMORY. */
#ifndef GN_BASE_MEMORY_H
#define GN_BASE_MEMORY_H

#include "base/context.h"

#define GN_ALIGNMENT 64

gn_allocator gn_allocator_default(void);

/* Room for `count` elements, which may be none. NULL means failure. */
GN_SHARED void *gn_allocate(gn_context *context, size_t count, size_t size);
GN_SHARED void *gn_allocate_zeroed(gn_context *context, size_t count, size_t size);
GN_SHARED void *gn_duplicate(gn_context *context, const void *source, size_t count, size_t size);
GN_SHARED void gn_release(gn_context *context, void *memory);

/* Counts memory that a device holds for an object among the context's, or if negative no longer. */
GN_SHARED void gn_count_device_memory(gn_context *context, ptrdiff_t bytes);

/* For large blocks that come and go with every frame, whose pages the C library would hand back
 * and fault in again each time. The context keeps a few, until another size is wanted or it is
 * destroyed. A host's allocator gets every block back at once, and may pool them itself. */
void *gn_allocate_spare(gn_context *context, size_t count, size_t size);
void gn_release_as_spare(gn_context *context, void *memory);
void gn_release_spares(gn_context *context);

/* Grows the block that `array` points to, which may be NULL, until it has room for `count`
 * elements. Blocks know their own size and at least double, so appending one by one is cheap.
 * On failure the block is unchanged. */
GN_SHARED gn_status gn_grow(gn_context *context, void *array, size_t count, size_t size);

#define GN_RESERVE(context, array, count) gn_grow((context), &(array), (count), sizeof *(array))

#endif
