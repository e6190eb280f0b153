#include "base/parallel.h"

#include "base/memory.h"

typedef struct loop_state {
    const gn_context_options *options;
    const gn_loop *loop;
    char *scratch;
    size_t scratch_stride;
    atomic_size_t next;
    atomic_flag reporting;
    atomic_bool cancelled;
} loop_state;

static void report_progress(loop_state *state)
{
    const gn_context_options *options = state->options;
    if (!state->loop->phase || !options->on_progress || atomic_flag_test_and_set(&state->reporting))
        return;
    size_t started = atomic_load(&state->next) - 1; /* read under the flag, so it never goes back */
    double done = (double)(started < state->loop->count ? started : state->loop->count - 1) /
                  (double)state->loop->count;
    if (!options->on_progress(options->user, state->loop->phase, done))
        atomic_store(&state->cancelled, true);
    atomic_flag_clear(&state->reporting);
}

static void run_worker(void *job, uint32_t worker)
{
    loop_state *state = job;
    const gn_loop *loop = state->loop;
    void *scratch = state->scratch ? state->scratch + worker * state->scratch_stride : NULL;
    for (size_t index; (index = atomic_fetch_add(&state->next, 1)) < loop->count;) {
        report_progress(state);
        if (atomic_load(&state->cancelled))
            return;
        loop->body(loop->data, index, scratch);
    }
}

gn_status gn_parallel_for(gn_context *context, const gn_loop *loop)
{
    const gn_context_options *options = &context->options;
    uint32_t workers = loop->count < options->threads ? (uint32_t)loop->count : options->threads;
    loop_state state = {
        .options = options,
        .loop = loop,
        .scratch_stride = gn_divide_up(loop->scratch_size, GN_ALIGNMENT) * GN_ALIGNMENT,
        .reporting = ATOMIC_FLAG_INIT,
    };
    if (loop->scratch_size) {
        state.scratch = gn_allocate(context, workers, state.scratch_stride);
        if (!state.scratch)
            return GN_ERROR_MEMORY;
    }
    if (workers > 1)
        options->scheduler.run(options->scheduler.user, run_worker, &state, workers);
    else
        run_worker(&state, 0);
    gn_release(context, state.scratch);

    if (atomic_load(&state.cancelled))
        return GN_FAIL(context, GN_ERROR_CANCELLED, "cancelled during %s", loop->phase);
    return loop->phase ? gn_progress(context, loop->phase, 1) : GN_OK;
}
