/* Contexts: their options, their memory and their parallel loops. */
#include "base/memory.h"
#include "base/parallel.h"
#include "support/host.h"

#include <pthread.h>

enum {
    TURNS = 1000
};

static void remember(void *user, gn_status status, const char *text)
{
    (void)status;
    *(bool *)user = text[0] != '\0';
}

static void assert_refused(gn_context_options options, gn_status status)
{
    bool was_told = false;
    options.on_message = remember;
    options.user = &was_told;
    gn_context *context;
    assert_int_equal(gn_context_create(&options, &context), status);
    assert_null(context);
    assert_true(was_told);
}

static void the_defaults_are_the_best_tier_and_some_threads(void **state)
{
    (void)state;
    unsetenv("GNOMON_SIMD");
    gn_context *context;
    assert_ok(gn_context_create(NULL, &context));
    assert_true(gn_context_threads(context) >= 1);
    assert_int_not_equal(gn_context_simd(context), GN_SIMD_AUTO);
    assert_true(gn_simd_is_available(gn_context_simd(context)));
    assert_false(gn_simd_is_available(gn_context_simd(context) + 1));
    gn_context_destroy(context);
    gn_context_destroy(NULL);
}

static void the_environment_chooses_the_tier_unless_the_host_does(void **state)
{
    (void)state;
    setenv("GNOMON_SIMD", "baseline", 1);
    for (gn_simd tier = GN_SIMD_AUTO; gn_simd_is_available(tier); tier = test_next_tier(tier)) {
        gn_context *context = test_context_create(&(gn_context_options){.simd = tier});
        assert_int_equal(gn_context_simd(context), tier ? tier : GN_SIMD_BASELINE);
        test_context_destroy(context);
    }
    setenv("GNOMON_SIMD", "avx3", 1);
    assert_refused(gn_context_options_default(), GN_ERROR_ARGUMENT);
    unsetenv("GNOMON_SIMD");
}

static void options_that_cannot_work_are_refused(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_allocator half = test_heap_allocator(&heap);
    half.release = NULL;
    assert_refused((gn_context_options){.allocator = half}, GN_ERROR_ARGUMENT);
    assert_refused((gn_context_options){.threads = 1000000}, GN_ERROR_LIMIT);
    assert_refused((gn_context_options){.simd = (gn_simd)17}, GN_ERROR_UNSUPPORTED);
    assert_int_equal(gn_context_create(NULL, NULL), GN_ERROR_ARGUMENT);
}

static void blocks_come_from_the_host_aligned_and_counted(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.allocator = test_heap_allocator(&heap)});
    size_t blocks = heap.live_blocks, bytes = gn_context_memory(context);
    char *block = gn_allocate_zeroed(context, 100, 3);
    assert_int_equal((uintptr_t)block % GN_ALIGNMENT, 0);
    assert_memory_equal(block, (char[300]){0}, 300);
    assert_int_equal(heap.live_blocks, blocks + 1);
    assert_int_equal(gn_context_memory(context), bytes + 300);
    gn_release(context, block);

    assert_null(gn_allocate(context, SIZE_MAX / 2, 4));
    assert_non_null(strstr(test_message(), "out of memory"));
    test_context_destroy(context);
    assert_int_equal(heap.live_blocks, 0);
}

static void an_array_grows_by_doubling_and_survives_a_refusal(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.allocator = test_heap_allocator(&heap)});
    size_t *array = NULL, before = heap.requests;
    for (size_t i = 0; i < TURNS; i++) {
        assert_ok(GN_RESERVE(context, array, i + 1));
        array[i] = i;
    }
    assert_in_range(heap.requests - before, 1, 11);
    heap.refused_request = heap.requests + 1;
    assert_fails(GN_RESERVE(context, array, 5000), GN_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < TURNS; i++)
        assert_int_equal(array[i], i);
    gn_release(context, array);
    test_context_destroy(context);
}

typedef struct tally {
    gn_context *context;
    atomic_int visits[TURNS];
    gn_status status;
} tally;

/* Counts through the scratch, so that threads which shared theirs would miscount. */
static void visit(void *data, size_t index, void *scratch)
{
    volatile size_t *own = scratch;
    *own = index;
    sched_yield();
    ((tally *)data)->visits[*own]++;
}

static void *count_visits(void *data)
{
    tally *t = data;
    t->status = gn_parallel_for(t->context, &(gn_loop){visit, t, TURNS, sizeof(size_t), "count"});
    return NULL;
}

static void assert_each_visited_once(const tally *t)
{
    assert_ok(t->status);
    for (size_t i = 0; i < TURNS; i++)
        assert_int_equal(t->visits[i], 1);
}

static void a_loop_visits_each_index_once_on_any_threads(void **state)
{
    (void)state;
    size_t jobs = 0;
    const gn_context_options choices[] = {
        {.threads = 1},
        {.threads = 7},
        {.threads = 3, .scheduler = test_backward_scheduler(&jobs)}};
    for (size_t i = 0; i < GN_COUNT(choices); i++) {
        tally t = {.context = test_context_create(&choices[i])};
        count_visits(&t);
        assert_each_visited_once(&t);
        test_context_destroy(t.context);
    }
    assert_int_equal(jobs, 1);
}

static void several_callers_can_share_the_pool(void **state)
{
    tally tallies[4] = {0};
    pthread_t threads[GN_COUNT(tallies)];
    for (size_t i = 0; i < GN_COUNT(tallies); i++) {
        tallies[i].context = *state;
        assert_int_equal(pthread_create(&threads[i], NULL, count_visits, &tallies[i]), 0);
    }
    for (size_t i = 0; i < GN_COUNT(tallies); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < GN_COUNT(tallies); i++)
        assert_each_visited_once(&tallies[i]);
}

static bool stop_halfway(void *user, const char *phase, double done)
{
    (void)user;
    (void)phase;
    return done < 0.5;
}

static void a_cancelled_loop_stops_early(void **state)
{
    (void)state;
    tally t = {.context = test_context_create(
                   &(gn_context_options){.threads = 1, .on_progress = stop_halfway})};
    count_visits(&t);
    assert_fails(t.status, GN_ERROR_CANCELLED, "count");
    assert_int_equal(t.visits[TURNS / 4], 1);
    assert_int_equal(t.visits[3 * TURNS / 4], 0);
    test_context_destroy(t.context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_the_best_tier_and_some_threads),
        cmocka_unit_test(the_environment_chooses_the_tier_unless_the_host_does),
        cmocka_unit_test(options_that_cannot_work_are_refused),
        cmocka_unit_test(blocks_come_from_the_host_aligned_and_counted),
        cmocka_unit_test(an_array_grows_by_doubling_and_survives_a_refusal),
        cmocka_unit_test(a_loop_visits_each_index_once_on_any_threads),
        test_with_context(several_callers_can_share_the_pool),
        cmocka_unit_test(a_cancelled_loop_stops_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
