/* Soft shadows for techniques that know only lights of no size: the mean of the hard shadows from
 * `samples` positions on the light (Brotman and Badler, 1984). A hard light is its own position. */
#ifndef GN_TECHNIQUES_POSITIONS_H
#define GN_TECHNIQUES_POSITIONS_H

#include "techniques/technique.h"

/* The `samples` row of such a technique's option table. */
#define GN_POSITIONS_OPTION                                                                        \
    {                                                                                              \
        "samples", GN_OPTION_INTEGER, offsetof(gn_technique, samples), "32", 1, 65536, NULL,       \
            "positions on a light that has a size, whose hard shadows are averaged"                \
    }

/* What a technique does for one position. Work that all positions share is its own affair. */
typedef struct gn_hard_method {
    size_t state_size; /* starts as zeros */
    gn_status (*prepare)(const gn_shadow *shadow, const gn_emitter *position, void *state);
    void (*release)(gn_context *context, void *state); /* also called after `prepare` fails */

    /* The query's emitter is the position. `data` comes from gn_positions_query. */
    gn_status (*query)(const void *state, const gn_query *query, void *data);
} gn_hard_method;

/* Positions are prepared once while they fit in a budget, and the rest by each query. */
typedef struct gn_positions {
    const gn_shadow *shadow;
    const gn_hard_method *method;
    uint32_t count, kept_count;
    gn_samples samples;
    char *states; /* of the first `kept_count` */
} gn_positions;

/* `positions` starts as zeros, and must be released even if this fails. */
gn_status gn_positions_prepare(const gn_shadow *shadow, const gn_hard_method *method,
                               gn_positions *positions);
void gn_positions_release(gn_positions *positions);

/* A light of no size. It keeps the whole light's cone; a single position is the light's centre. */
gn_emitter gn_positions_get(const gn_positions *positions, uint32_t index);

/* What `prepare` made for one of the first `kept_count`. */
void *gn_positions_state(const gn_positions *positions, uint32_t index);

/* Queries the positions in turn, on the calling thread, and writes the mean. */
gn_status gn_positions_query(const gn_positions *positions, const gn_query *query, void *data);

#endif
