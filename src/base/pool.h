/* The context's own threads, behind the same interface as a host's scheduler. */
#ifndef GN_BASE_POOL_H
#define GN_BASE_POOL_H

#include "base/context.h"

typedef struct gn_pool gn_pool;

gn_status gn_pool_create(gn_context *context, uint32_t threads, gn_pool **pool);
void gn_pool_destroy(gn_context *context, gn_pool *pool);

/* A gn_scheduler's `run`. The caller takes index 0. While the pool serves one caller, others do
 * their own work, since their threads are using cores already. */
void gn_pool_run(void *user, void (*work)(void *job, uint32_t index), void *job, uint32_t count);

#endif
