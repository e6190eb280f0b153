/* Parallel loops on the context's threads or the host's. */
#ifndef GN_BASE_PARALLEL_H
#define GN_BASE_PARALLEL_H

#include "base/context.h"

/* `body` must not allocate or report, since it may not be on the caller's thread. Its `scratch` is
 * private to the running thread, aligned, and uninitialised. */
typedef struct gn_loop {
    void (*body)(void *data, size_t index, void *scratch);
    void *data;
    size_t count;
    size_t scratch_size;
    const char *phase; /* names the loop in progress reports; NULL: no reports and no cancelling */
} gn_loop;

/* Runs the body for every index below `count`. Indices are started in rising order. */
GN_SHARED gn_status gn_parallel_for(gn_context *context, const gn_loop *loop);

static inline size_t gn_divide_up(size_t count, size_t step)
{
    return (count + step - 1) / step;
}

#endif
