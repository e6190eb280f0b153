/* A piece is a rectangle of a Bezier patch's parameters, with bounds on its shape. Scenes keep a
 * few for each patch, and tracers halve them further where a ray needs it. */
#ifndef GN_SCENE_KINDS_PIECE_H
#define GN_SCENE_KINDS_PIECE_H

#include "base/box.h"

typedef struct gn_patch {
    uint32_t first_point;
    uint8_t degrees[2];
} gn_patch;

/* The usual case, which gets unrolled code. */
static inline bool gn_patch_is_bicubic(gn_patch patch)
{
    return patch.degrees[0] == 3 && patch.degrees[1] == 3;
}

typedef struct gn_patch_span {
    uint32_t patch;
    float low[2], high[2]; /* of u and v */
} gn_patch_span;

/* The piece's frame is the flat parallelogram nearest to it: x and y run from about -1/2 to 1/2 as
 * u and v cross the span, and z is the height above it. */
typedef struct gn_piece {
    gn_patch_span span;
    float centre[3], rows[3][3]; /* frame = rows (point - centre) */
    float low[3], high[3];       /* the surface's bounds in the frame, with room for the margin */

    /* Bounds on dz/dx and dz/dy. They are infinite unless the piece is sure to lie over its frame
     * without folds, which one that touches a pole does not. */
    float slopes[2];

    uint8_t longer_side; /* 0 for u, 1 for v */
    bool is_final;       /* it lies within the margin of its frame, so halving tells no more */
} gn_piece;

/* The data of a shape of patches. */
typedef struct gn_patch_set {
    float (*points)[3];
    gn_patch *patches;
    gn_piece *pieces; /* in the tree's order */
    float margin;     /* a ray that passes this near a patch may count as meeting it */
} gn_patch_set;

/* `box`, in the shape's coordinates, may be NULL. */
void gn_piece_fit(const gn_patch_set *set, gn_patch_span span, gn_piece *piece, gn_box *box);

/* The first or second half of a piece. */
static inline gn_patch_span gn_piece_half(const gn_piece *piece, bool is_second)
{
    gn_patch_span half = piece->span;
    int side = piece->longer_side;
    (is_second ? half.low : half.high)[side] = (half.low[side] + half.high[side]) / 2;
    return half;
}

#endif
