#include "base/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

enum {
    LINGER_TURNS = 400 /* about a tenth of a millisecond */
};

struct gn_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, finished;
    void (*work)(void *job, uint32_t index); /* NULL while idle */
    void *job;
    uint32_t next, count; /* the indices that nobody has taken */
    atomic_uint running;
    atomic_uint jobs_started;
    bool closing;
    uint32_t thread_count;
    pthread_t threads[];
};

/* Waking a sleeping thread can take as long as a short loop, and loops come in bursts. So a thread
 * first watches `value` for a moment, without the lock, to see it become `wanted`. */
static void linger(gn_pool *pool, const atomic_uint *value, unsigned wanted)
{
    pthread_mutex_unlock(&pool->lock);
    for (int turn = 0; turn < LINGER_TURNS && atomic_load(value) != wanted; turn++)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
}

/* Called with the lock held, and returns with it held. */
static void work_until_taken(gn_pool *pool)
{
    while (pool->next < pool->count) {
        uint32_t index = pool->next++;
        pool->running++;
        pthread_mutex_unlock(&pool->lock);
        pool->work(pool->job, index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->running == 0)
            pthread_cond_signal(&pool->finished);
    }
}

static void *serve(void *argument)
{
    gn_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        work_until_taken(pool);
        linger(pool, &pool->jobs_started, pool->jobs_started + 1);
        while (pool->next == pool->count && !pool->closing)
            pthread_cond_wait(&pool->has_work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void gn_pool_run(void *user, void (*work)(void *job, uint32_t index), void *job, uint32_t count)
{
    gn_pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    if (pool->work) {
        pthread_mutex_unlock(&pool->lock);
        for (uint32_t index = 0; index < count; index++)
            work(job, index);
        return;
    }
    pool->work = work;
    pool->job = job;
    pool->next = 0;
    pool->count = count;
    pool->jobs_started++;
    pthread_cond_broadcast(&pool->has_work);
    work_until_taken(pool);
    linger(pool, &pool->running, 0);
    while (pool->running)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pool->work = NULL;
    pthread_mutex_unlock(&pool->lock);
}

gn_status gn_pool_create(gn_context *context, uint32_t threads, gn_pool **pool)
{
    gn_pool *made = gn_allocate_zeroed(context, 1, sizeof *made + threads * sizeof(pthread_t));
    if (!made)
        return GN_ERROR_MEMORY;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->has_work, NULL);
    pthread_cond_init(&made->finished, NULL);
    for (; made->thread_count < threads; made->thread_count++) {
        int error = pthread_create(&made->threads[made->thread_count], NULL, serve, made);
        if (error) {
            gn_pool_destroy(context, made);
            return GN_FAIL(context, GN_ERROR_MEMORY, "cannot start %u threads: %s", threads,
                           strerror(error));
        }
    }
    *pool = made;
    return GN_OK;
}

void gn_pool_destroy(gn_context *context, gn_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    gn_release(context, pool);
}
