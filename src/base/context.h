/* The context's insides, and how the library reports through it. */
#ifndef GN_BASE_CONTEXT_H
#define GN_BASE_CONTEXT_H

#include <gnomon/context.h>

#include <stdatomic.h>

/* Exported for libgnomon-tools, but no part of the public interface. */
#define GN_SHARED GN_API

#define GN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define GN_TRY(call)                                                                               \
    do {                                                                                           \
        gn_status tried = (call);                                                                  \
        if (tried != GN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#define GN_MAX_SPARES 6

struct gn_context {
    gn_context_options options; /* with threads, simd, allocator and scheduler filled in */
    struct gn_pool *pool;       /* NULL with one thread or the host's scheduler */
    atomic_size_t bytes_held;
    _Atomic(void *) spares[GN_MAX_SPARES]; /* see gn_release_as_spare */
};

/* Hands a message to the host. Call it only on the thread that called into the library. */
GN_SHARED void gn_report(const gn_context *context, gn_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reports a failure and evaluates to its status: `return GN_FAIL(context, GN_ERROR_FILE, ...)`. */
#define GN_FAIL(context, status, ...) (gn_report((context), (status), __VA_ARGS__), (status))

/* Reports progress, and fails if the host cancels. */
GN_SHARED gn_status gn_progress(const gn_context *context, const char *phase, double done);

#endif
