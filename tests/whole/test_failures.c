/* Whole jobs, from files to files, with allocations refused and progress reports cancelled in turn.
 * Every time, the job must say once why it failed, leak nothing and leave the older file. The
 * core's calls and the readers of single models have such tests beside their others.
 *
 * A job is spoilt once at each chain of callers that no job has shown before, so loops cost
 * nothing. With the argument `all`, chains are followed further up, and the slow jobs run too. */
#include "support/host.h"
#include "support/sandbox.h"
#include "whole/jobs.h"

#include <execinfo.h>

enum {
    SHORT_CHAIN = 8,
    LONG_CHAIN = 64,
    MOST_CHAINS = 1 << 14
};

/* The allocations and reports of a job are its turns, counted from 1. */
typedef struct host {
    test_heap heap;
    bool has_begun;
    size_t turn, spoilt_turn;
    gn_status failure; /* that the spoilt turn should bring */
    gn_status error;
    size_t error_count;
} host;

static int chain_length = SHORT_CHAIN;

static struct {
    uint64_t hash;
    size_t turn;
} chains[MOST_CHAINS];
static size_t chain_count;

static void note_chain(size_t turn)
{
    void *callers[LONG_CHAIN];
    uint64_t hash = 0;
    for (int i = backtrace(callers, chain_length); i-- > 0;)
        hash = (hash ^ (uintptr_t)callers[i]) * 0x100000001b3;
    for (size_t i = chain_count; i-- > 0;)
        if (chains[i].hash == hash)
            return;
    assert_true(chain_count < MOST_CHAINS);
    chains[chain_count].hash = hash;
    chains[chain_count++].turn = turn;
}

static bool is_spoilt(host *h, gn_status failure)
{
    if (!h->has_begun)
        return false;
    if (++h->turn == h->spoilt_turn)
        h->failure = failure;
    if (!h->spoilt_turn)
        note_chain(h->turn);
    return h->turn == h->spoilt_turn;
}

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    host *h = user;
    return is_spoilt(h, GN_ERROR_MEMORY)
               ? NULL
               : test_heap_allocator(&h->heap).allocate(&h->heap, bytes, alignment);
}

static bool on_progress(void *user, const char *phase, double done)
{
    assert_true(phase && *phase && done >= 0 && done <= 1);
    return !is_spoilt(user, GN_ERROR_CANCELLED);
}

static void on_message(void *user, gn_status status, const char *text)
{
    host *h = user;
    if (status == GN_OK || !*text)
        return;
    if (!h->failure)
        print_error("%s\n", text);
    h->error = status;
    h->error_count++;
}

/* Runs the job in a context of its own. A `turn` of 0 spoils none, and notes the chains. */
static void spoil(const job *tried, size_t turn)
{
    host h = {.spoilt_turn = turn};
    gn_context_options options = {1, .allocator = test_heap_allocator(&h.heap),
                                  .on_message = on_message, .on_progress = on_progress, .user = &h};
    options.allocator.allocate = allocate; /* the heap comes first in the host */
    gn_context *context;
    assert_ok(gn_context_create(&options, &context));
    if (tried->output)
        test_write_text(tried->output, "older");
    size_t file_count = test_sandbox_count();

    h.has_begun = true;
    gn_status status = job_run(context, tried);
    gn_context_destroy(context);
    bool is_older = tried->output && strcmp(test_sandbox_get(tried->output, NULL), "older") == 0;
    if (status != h.failure || h.error != h.failure || h.error_count != (status != GN_OK) ||
        is_older != (tried->output && status != GN_OK) || h.heap.live_blocks ||
        test_sandbox_count() != file_count)
        fail_msg("%s, turn %zu: status %d for %d, %zu messages, %zu blocks leaked, %s file",
                 tried->name, turn, status, h.failure, h.error_count, (size_t)h.heap.live_blocks,
                 is_older ? "the older" : "a new");
}

static void any_allocation_may_fail_and_any_report_cancel(void **state)
{
    jobs_write_inputs(*state);
    for (const job *tried = jobs; tried->name; tried++) {
        if (tried->is_slow && chain_length == SHORT_CHAIN)
            continue;
        size_t first = chain_count;
        spoil(tried, 0);
        assert_true(chain_count > first);
        for (size_t i = first; i < chain_count; i++)
            spoil(tried, chains[i].turn);
        if (tried->is_read_later)
            spoil(tried, SIZE_MAX);
    }
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "all") == 0)
        chain_length = LONG_CHAIN;
    const struct CMUnitTest tests[] = {
        sandboxed_test(any_allocation_may_fail_and_any_report_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
