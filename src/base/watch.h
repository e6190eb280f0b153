/* Watching calls into the library, for jobs that try techniques out: how much memory they take,
 * and why they refuse. One thread at a time watches a context, and others wait their turn, which
 * also keeps them from spoiling each other's timings. */
#ifndef GN_BASE_WATCH_H
#define GN_BASE_WATCH_H

#include "base/context.h"

/* Until the watch ends, the message of a refusal on this thread goes to `refusal`, not the host. */
GN_SHARED void gn_watch_begin(gn_context *context, char *refusal, size_t size);

/* Gives the most bytes that the context held at once, beyond those it held at the beginning. */
GN_SHARED size_t gn_watch_end(gn_context *context);

/* The input is valid, but beyond whatever was asked to handle it. */
static inline bool gn_is_refusal(gn_status status)
{
    return status == GN_ERROR_UNSUPPORTED || status == GN_ERROR_LIMIT;
}

/* Whether a watch took the message. */
bool gn_watch_take_message(const gn_context *context, gn_status status, const char *text);

void gn_watch_note_memory(gn_context *context);

#endif
