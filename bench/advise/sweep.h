/* An exhaustive sweep of techniques and their keys, which advice is held against. */
#ifndef BENCH_ADVISE_SWEEP_H
#define BENCH_ADVISE_SWEEP_H

#include <gnomon/compare.h>

typedef struct sweep_result {
    size_t spec_count;
    gn_measurement best; /* the least error within the budget; no runs if nothing is within it */
} sweep_result;

sweep_result sweep_run(gn_context *context, const gn_subject *subject, double budget_ms);

static inline double total_ms(const gn_measurement *entry)
{
    return entry->prepare_ms + entry->query_ms;
}

/* As `gnomon compare -t` would measure it. */
gn_measurement measure_afresh(gn_context *context, const gn_subject *subject,
                              const gn_technique *technique);

#endif
