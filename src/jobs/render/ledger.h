/* The colours of samples, set aside between two rounds. Each round meets the same samples in the
 * same order, so a ledger is a plain list. */
#ifndef GN_JOBS_RENDER_LEDGER_H
#define GN_JOBS_RENDER_LEDGER_H

#include "base/memory.h"
#include "jobs/float4.h"

#include <string.h>

typedef struct gn_ledger {
    float (*colors)[3];
    size_t next; /* a round starts from 0 */
} gn_ledger;

/* The first pixel from `pixel` on that is wanted, or `end`. NULL wants all. */
static inline size_t gn_next_wanted(const bool *wanted, size_t pixel, size_t end)
{
    if (!wanted || pixel >= end || wanted[pixel])
        return pixel;
    const bool *found = memchr(wanted + pixel, true, end - pixel);
    return found ? (size_t)(found - wanted) : end;
}

/* Reads the wanted ones of `count` pixels, without moving on. */
static inline void gn_ledger_read(const gn_ledger *ledger, const bool *wanted, size_t count,
                                  gn_float4 *colors)
{
    size_t entry = ledger->next;
    for (size_t pixel = 0; (pixel = gn_next_wanted(wanted, pixel, count)) < count; pixel++)
        colors[pixel] = gn_float4_load(ledger->colors[entry++]);
}

static inline gn_status gn_ledger_write(gn_context *context, gn_ledger *ledger, const bool *wanted,
                                        size_t count, const gn_float4 *colors)
{
    GN_TRY(GN_RESERVE(context, ledger->colors, ledger->next + count));
    for (size_t pixel = 0; (pixel = gn_next_wanted(wanted, pixel, count)) < count; pixel++)
        gn_float4_store(colors[pixel], ledger->colors[ledger->next++]);
    return GN_OK;
}

#endif
