/* A context holds what the library needs from its host: threads, memory and a way to report.
 * It may be used from any number of threads at once, and must outlive all that was made from it. */
#ifndef GNOMON_CONTEXT_H
#define GNOMON_CONTEXT_H

#include <gnomon/types.h>

typedef struct gn_context gn_context;

/* Where shadows are computed. NULL is the CPU, and gnomon/gl.h has the others. */
typedef struct gn_device gn_device;

/* The host's memory. Both functions may be called from several threads at once. */
typedef struct gn_allocator {
    void *(*allocate)(void *user, size_t bytes, size_t alignment); /* NULL on failure */
    void (*release)(void *user, void *memory);
    void *user;
} gn_allocator;

/* The host's threads. `run` calls work(job, i) once for each i in [0, count), in any order and on
 * any threads, and returns when all have returned. The calls never wait for each other. */
typedef struct gn_scheduler {
    void (*run)(void *user, void (*work)(void *job, uint32_t index), void *job, uint32_t count);
    void *user;
} gn_scheduler;

/* The vector instructions in use. All tiers give the same results. */
typedef enum gn_simd {
    GN_SIMD_AUTO,     /* the tier named in the variable GNOMON_SIMD, else the best available */
    GN_SIMD_BASELINE, /* four lanes: SSE2 or NEON */
    GN_SIMD_AVX2,
    GN_SIMD_AVX512
} gn_simd;

typedef struct gn_context_options {
    uint32_t threads;       /* counting the caller's; 0 is every core */
    gn_simd simd;           /* a tier that the processor lacks is refused */
    gn_allocator allocator; /* zero: the C library's */
    gn_scheduler scheduler; /* zero: the context starts its own threads */

    /* Says why a call is failing, on the calling thread, just before it returns. With GN_OK, the
     * text is a note about a call that goes on, such as a texture that is missing. */
    void (*on_message)(void *user, gn_status status, const char *text);

    /* Reports long work, `done` running from 0 to 1. Return false to cancel the call. One call
     * into the library reports from one thread at a time. */
    bool (*on_progress)(void *user, const char *phase, double done);

    void *user; /* handed to both callbacks */

    const gn_device *device;
} gn_context_options;

GN_API gn_context_options gn_context_options_default(void);

/* `options` may be NULL for the defaults. */
GN_API gn_status gn_context_create(const gn_context_options *options, gn_context **context);
GN_API void gn_context_destroy(gn_context *context);

/* What the context settled on, where its options left that open. */
GN_API uint32_t gn_context_threads(const gn_context *context);
GN_API gn_simd gn_context_simd(const gn_context *context);

/* The texts last as long as the context, and for the CPU the last two are empty. */
typedef struct gn_device_info {
    const char *name; /* "cpu" or "gpu" */
    const char *renderer, *version;
    bool is_gpu;
    bool is_software; /* a GPU that the processor imitates, such as Mesa's llvmpipe */
} gn_device_info;

GN_API gn_device_info gn_context_device_info(const gn_context *context);

/* Waits for the device. A GPU may still be drawing after a focus, or a query into a texture. */
GN_API void gn_context_finish(gn_context *context);

/* The bytes that all objects made from the context hold now, with their maps on a GPU. With the C
 * library's allocator, the context also keeps the memory of up to six destroyed shadow maps, 64 MB
 * each at most, for reuse. */
GN_API size_t gn_context_memory(const gn_context *context);

/* "auto", "baseline", "avx2" or "avx512". */
GN_API const char *gn_simd_name(gn_simd simd);
GN_API bool gn_simd_is_available(gn_simd simd);

#endif
