#include "support/host.h"

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    test_heap *heap = user;
    void *memory;
    if (++heap->requests == heap->refused_request || posix_memalign(&memory, alignment, bytes) != 0)
        return NULL;
    heap->live_blocks++;
    return memset(memory, 0xa5, bytes);
}

static void release(void *user, void *memory)
{
    ((test_heap *)user)->live_blocks--;
    free(memory);
}

gn_allocator test_heap_allocator(test_heap *heap)
{
    return (gn_allocator){allocate, release, heap};
}

static void run_backward(void *user, void (*work)(void *job, uint32_t index), void *job,
                         uint32_t count)
{
    ++*(size_t *)user;
    while (count--)
        work(job, count);
}

gn_scheduler test_backward_scheduler(size_t *jobs)
{
    return (gn_scheduler){run_backward, jobs};
}
