/* What a host can lend to a context, made so that tests can watch it and make it fail. */
#ifndef TEST_SUPPORT_HOST_H
#define TEST_SUPPORT_HOST_H

#include "support/test.h"

typedef struct test_heap {
    atomic_size_t requests, live_blocks;
    size_t refused_request; /* counting from 1; 0 for none */
} test_heap;

/* Blocks come filled with rubbish. */
gn_allocator test_heap_allocator(test_heap *heap);

/* Runs each job's calls on the calling thread, last first, and counts the jobs. */
gn_scheduler test_backward_scheduler(size_t *jobs);

#endif
