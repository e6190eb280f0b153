/* A bake's insides, which its layout and its runs share. */
#ifndef GN_JOBS_BAKE_BAKE_H
#define GN_JOBS_BAKE_BAKE_H

#include "jobs/bake/coverage.h"

typedef struct gn_baker {
    gn_bake shown;  /* first, so that the public pointer leads here */
    bool *can_move; /* of each instance */
    gn_sheet sheet;
    gn_coverage texels;
    uint32_t *vertex_corners; /* for vertices: each one's corner of its largest triangle */

    /* The arrays of all parts. */
    uint32_t *sources, *indices;
    float *uvs;
} gn_baker;

/* Points to shade: `samples` spread over each of some texels, or else the vertices. */
typedef struct gn_point_list {
    const gn_baker *baker;
    const uint32_t *texels;
    uint32_t samples;
    size_t count; /* of all samples */
    bool is_folded;
} gn_point_list;

/* A list whose neighbours are near each other is folded into a picture this wide, so that each 16
 * fill a square of 4 x 4 and each 256 one of 16 x 16. A query then has no need to sort it. */
#define GN_FOLD_WIDTH ((size_t)256)
#define GN_FOLD_BAND (16 * GN_FOLD_WIDTH)

static inline size_t gn_fold(size_t i)
{
    size_t x = (i & 3) | (i >> 2 & 12) | (i >> 4 & 240), y = (i >> 2 & 3) | (i >> 4 & 12);
    return i - i % GN_FOLD_BAND + y * GN_FOLD_WIDTH + x;
}

/* Writes three floats to each array for `count` points from `first` on. Either may be NULL. */
gn_status gn_point_list_place(const gn_point_list *list, size_t first, size_t count,
                              float *positions, float *normals);

void gn_bake_release_result(gn_bake *bake);

#endif
