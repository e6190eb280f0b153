#include "base/watch.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

static uintptr_t this_thread(void)
{
    return (uintptr_t)pthread_self();
}

void gn_watch_begin(gn_context *context, char *refusal, size_t size)
{
    gn_watch *watch = &context->watch;
    while (!atomic_compare_exchange_strong(&watch->thread, &(uintptr_t){0}, this_thread()))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    watch->refusal = refusal;
    watch->refusal_size = size;
    watch->bytes_before = gn_context_memory(context);
    atomic_store(&watch->most_bytes, watch->bytes_before);
}

size_t gn_watch_end(gn_context *context)
{
    gn_watch *watch = &context->watch;
    size_t bytes = atomic_load(&watch->most_bytes) - watch->bytes_before;
    atomic_store(&watch->thread, 0);
    return bytes;
}

bool gn_watch_take_message(const gn_context *context, gn_status status, const char *text)
{
    const gn_watch *watch = &context->watch;
    if (!gn_is_refusal(status) || atomic_load(&watch->thread) != this_thread())
        return false;
    snprintf(watch->refusal, watch->refusal_size, "%s", text);
    return true;
}

void gn_watch_note_memory(gn_context *context)
{
    size_t held = gn_context_memory(context), most = atomic_load(&context->watch.most_bytes);
    while (held > most && !atomic_compare_exchange_weak(&context->watch.most_bytes, &most, held))
        ;
}
