/* The context's insides, and how the library reports through it. */
#ifndef GN_BASE_CONTEXT_H
#define GN_BASE_CONTEXT_H

#include <gnomon/context.h>

#include <stdatomic.h>

/* Exported for libgnomon-tools, but no part of the public interface. */
#define GN_SHARED GN_API

/* Checks a function's format. For MinGW's GCC, `printf` would mean Microsoft's, which lacks %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define GN_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define GN_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

#define GN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define GN_TRY(call)                                                                               \
    do {                                                                                           \
        gn_status tried = (call);                                                                  \
        if (tried != GN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#define GN_MAX_SPARES 6

/* How a context starts and ends its device. It is the first member of a gn_device. */
typedef struct gn_driver {
    gn_status (*open)(gn_context *context); /* sets `device_state` and `device_info` */
    void (*close)(gn_context *context);     /* also called after `open` fails */
    void (*finish)(gn_context *context);
} gn_driver;

/* A device's own copy of something, which goes when that does. */
typedef struct gn_resident {
    void (*release)(gn_context *context, struct gn_resident *resident);
} gn_resident;

static inline void gn_resident_drop(gn_context *context, gn_resident **resident)
{
    if (*resident)
        (*resident)->release(context, *resident);
    *resident = NULL;
}
/* See base/watch.h. */
typedef struct gn_watch {
    atomic_uintptr_t thread; /* 0 if none watches */
    char *refusal;
    size_t refusal_size, bytes_before;
    atomic_size_t most_bytes;
} gn_watch;

struct gn_context {
    gn_context_options options; /* with threads, simd, allocator and scheduler filled in */
    struct gn_pool *pool;       /* NULL with one thread or the host's scheduler */
    atomic_size_t bytes_held;
    _Atomic(void *) spares[GN_MAX_SPARES]; /* see gn_release_as_spare */
    void *device_state;
    gn_device_info device_info;
    gn_watch watch;
};

/* Hands a message to the host. Call it only on the thread that called into the library. */
GN_SHARED void gn_report(const gn_context *context, gn_status status, const char *format, ...)
    GN_PRINTF(3, 4);

/* Reports a failure and evaluates to its status: `return GN_FAIL(context, GN_ERROR_FILE, ...)`. */
#define GN_FAIL(context, status, ...) (gn_report((context), (status), __VA_ARGS__), (status))

/* Reports progress, and fails if the host cancels. */
GN_SHARED gn_status gn_progress(const gn_context *context, const char *phase, double done);

#endif
