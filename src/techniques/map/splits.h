/* Where cascades hand over to each other. */
#ifndef GN_TECHNIQUES_MAP_SPLITS_H
#define GN_TECHNIQUES_MAP_SPLITS_H

#include "techniques/map/outline.h"

/* Cascade i runs from depths[i] to depths[i + 1]. */
typedef struct gn_splits {
    double depths[GN_MAX_MAPS + 1];
    uint32_t count; /* of cascades */
} gn_splits;

/* In perspective each split is the same multiple of the last, which evens out texels per pixel. */
gn_splits gn_splits_even(gn_span depths, uint32_t count, bool is_perspective);

/* The splits that blur the shadows in a survey least. */
gn_splits gn_splits_fitted(gn_view_survey *survey, const gn_light_space *space, uint32_t count,
                           bool is_perspective);

/* The depths over which a cascade fades into the next, and those at which it has any share. */
gn_span gn_splits_fade(const gn_splits *splits, uint32_t cascade);
gn_span gn_splits_slab(const gn_splits *splits, uint32_t cascade);

#endif
