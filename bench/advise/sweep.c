/* Every combination of keys is run at rising sizes, or numbers of samples, until it is well over
 * the budget. The sweep shares no code with the advice's search, and assumes only that time rises.
 */
#include "advise/sweep.h"

#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_VARIANTS = 256,
    TRUTH_SAMPLES = 1024
};

/* One run is enough to tell a spec that takes this many times the budget. */
#define HOPELESS 1.5

static const uint32_t sizes[] = {256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144};
static const uint32_t sample_counts[] = {1, 2, 4, 8, 16, 32, 64, 128, 256};

static const char *const filters[] = {"nearest",
                                      "bilinear",
                                      "pcf:width=2",
                                      "pcf:width=3",
                                      "poisson:samples=8",
                                      "variance",
                                      "exponential",
                                      "moment",
                                      "contact:width=1:samples=4",
                                      "contact:width=1:samples=8",
                                      "contact:width=1:samples=16",
                                      "contact:width=2:samples=16",
                                      "contact:width=3:samples=32"};

typedef struct sweep {
    gn_context *context;
    const gn_subject *subject;
    double budget_ms;
    gn_technique variants[MOST_VARIANTS]; /* those that are not yet over the budget */
    size_t variant_count;
    gn_measurement *hopefuls;
    size_t hopeful_count;
} sweep;

static gn_comparison *measure(gn_context *context, const gn_subject *subject,
                              const gn_technique *techniques, size_t count, uint32_t runs)
{
    gn_compare_options options = {techniques, count, runs, TRUTH_SAMPLES, .keeps_pictures = false};
    gn_comparison *comparison;
    bench_require(gn_compare(context, subject, &options, &comparison));
    return comparison;
}

gn_measurement measure_afresh(gn_context *context, const gn_subject *subject,
                              const gn_technique *technique)
{
    gn_comparison *comparison = measure(context, subject, technique, 1, 0);
    gn_measurement result = comparison->measurements[0];
    gn_comparison_destroy(comparison);
    return result;
}

static void add_variant(sweep *s, const char *spec)
{
    bench_require(gn_technique_parse(s->context, spec, &s->variants[s->variant_count++]));
}

static void list_variants(sweep *s)
{
    static const char *const others[] = {"ray",    "deep:samples=1",     "deep:samples=4", "planar",
                                         "volume", "volume:count=zpass", "scanline"};
    static const char *const warps[] = {"none", "psm", "lispsm"};
    for (size_t i = 0; i < GN_COUNT(others); i++)
        add_variant(s, others[i]);
    for (int cascades = 1; cascades <= 4; cascades++)
        for (size_t warp = 0; warp < GN_COUNT(warps); warp++)
            for (size_t filter = 0; filter < GN_COUNT(filters); filter++) {
                char spec[GN_SPEC_SIZE];
                snprintf(spec, sizeof spec, "map:cascades=%d:warp=%s:filter=%s", cascades,
                         warps[warp], filters[filter]);
                add_variant(s, spec);
            }
}

static void run_level(sweep *s, size_t level)
{
    for (gn_technique *each = s->variants; each < s->variants + s->variant_count; each++)
        if (each->kind == GN_TECHNIQUE_MAP || each->kind == GN_TECHNIQUE_DEEP)
            each->size = sizes[level];
        else
            each->samples = sample_counts[level];

    size_t kept = 0;
    for (size_t first = 0; first < s->variant_count; first += GN_MAX_COMPARED) {
        gn_comparison *batch = measure(s->context, s->subject, s->variants + first,
                                       gn_size_min(GN_MAX_COMPARED, s->variant_count - first), 1);
        for (const gn_measurement *entry = batch->measurements;
             entry < batch->measurements + batch->count; entry++)
            if (entry->runs && total_ms(entry) <= HOPELESS * s->budget_ms) {
                s->variants[kept++] = entry->technique;
                s->hopefuls[s->hopeful_count++] = *entry;
            }
        gn_comparison_destroy(batch);
    }
    s->variant_count = kept;
}

static int by_error(const void *a, const void *b)
{
    const gn_measurement *first = a, *second = b;
    return (first->errors.mean > second->errors.mean) - (first->errors.mean < second->errors.mean);
}

/* Times the hopefuls properly, the most accurate first, until one is within the budget. */
static gn_measurement find_best(sweep *s)
{
    enum {
        BATCH = 16
    };
    qsort(s->hopefuls, s->hopeful_count, sizeof *s->hopefuls, by_error);
    gn_measurement best = {0};
    for (size_t first = 0; first < s->hopeful_count && !best.runs; first += BATCH) {
        gn_technique techniques[BATCH];
        size_t count = gn_size_min(BATCH, s->hopeful_count - first);
        for (size_t i = 0; i < count; i++)
            techniques[i] = s->hopefuls[first + i].technique;
        gn_comparison *batch = measure(s->context, s->subject, techniques, count, 3);
        for (size_t i = 0; i < count && !best.runs; i++)
            if (total_ms(&batch->measurements[i]) <= s->budget_ms)
                best = batch->measurements[i];
        gn_comparison_destroy(batch);
    }
    return best;
}

sweep_result sweep_run(gn_context *context, const gn_subject *subject, double budget_ms)
{
    sweep s = {context, subject, budget_ms,
               .hopefuls = bench_allocate(MOST_VARIANTS * GN_COUNT(sizes), sizeof *s.hopefuls)};
    list_variants(&s);
    sweep_result result = {0};
    for (size_t level = 0; level < GN_COUNT(sizes); level++) {
        result.spec_count += s.variant_count;
        run_level(&s, level);
    }
    result.best = find_best(&s);
    free(s.hopefuls);
    return result;
}
