/* Clips a triangle to the near plane and the guard band (Sutherland and Hodgman, 1974), in doubles
 * and before the division by w, so that a kilometre of floor is still exact under a view that is a
 * millimetre wide. Both triangles on an edge cut it at the very same point. */
#include "cpu/lanes/raster/draw.h"

enum {
    PLANE_EYE = 5,
    PLANES,
    MOST_VERTICES = 16, /* nine would do, but for rounding, which can make a polygon concave */
    MADE_BY_CUT = -1,
    MADE_AT_EYE = -2
};

typedef struct vertex {
    gn_homogeneous at;
    int snapped; /* the corner that it is, if that has its place in the picture already */
} vertex;

typedef struct polygon {
    vertex vertices[MOST_VERTICES];
    int count;
} polygon;

/* Not negative inside. A corner that is snapped is inside, as it is for its other triangles. */
GN_INLINE double side_of(const vertex *v, int plane, double least_w)
{
    const gn_homogeneous *p = &v->at;
    double guard = GN_GUARD_BAND * p->w;
    const double sides[] = {p->near,      guard + p->x, guard - p->x,
                            guard + p->y, guard - p->y, p->w - least_w};
    return v->snapped >= 0 && sides[plane] < 0 ? 0 : sides[plane];
}

/* The same for either order of the ends. */
GN_INLINE gn_homogeneous cut_edge(const gn_homogeneous *p, double p_side, const gn_homogeneous *q,
                                  double q_side)
{
    double inverse = 1 / (q_side - p_side), s = q_side * inverse, t = -p_side * inverse;
    return (gn_homogeneous){s * p->x + t * q->x, s * p->y + t * q->y, s * p->z + t * q->z,
                            s * p->w + t * q->w, s * p->near + t * q->near};
}

/* Gives `whole` if the plane cuts nothing off, and otherwise `spare`, filled with the rest. */
GN_INLINE polygon *cut(polygon *whole, polygon *spare, int plane, double least_w)
{
    double sides[MOST_VERTICES];
    bool is_cut = false;
    for (int i = 0; i < whole->count; i++) {
        sides[i] = side_of(&whole->vertices[i], plane, least_w);
        is_cut |= sides[i] < 0;
    }
    if (!is_cut)
        return whole;
    int count = 0;
    for (int i = 0, last = whole->count - 1; i < whole->count && count + 2 <= MOST_VERTICES;
         last = i++) {
        if ((sides[last] < 0) != (sides[i] < 0))
            spare->vertices[count++] = (vertex){
                cut_edge(&whole->vertices[last].at, sides[last], &whole->vertices[i].at, sides[i]),
                plane == PLANE_EYE ? MADE_AT_EYE : MADE_BY_CUT};
        if (sides[i] >= 0)
            spare->vertices[count++] = whole->vertices[i];
    }
    spare->count = count;
    return spare;
}

static int32_t snap(double pixels)
{
    pixels = pixels > -GN_GUARD_BAND ? pixels : -GN_GUARD_BAND;
    pixels = pixels < GN_GUARD_BAND ? pixels : GN_GUARD_BAND;
    return (int32_t)lrint(pixels * GN_SUBPIXELS);
}

typedef struct corner {
    int32_t x, y;
    float z;
} corner;

typedef struct clipper {
    gn_snapped pieces; /* waiting to be drawn */
    int piece_count;
    gn_bin *bin;
    const gn_batch *batch;
    const gn_snapped *snapped;
    const gn_bits *inside;
} clipper;

static corner place(const vertex *v, const gn_snapped *snapped, int member)
{
    int i = v->snapped;
    if (i >= 0)
        return (corner){snapped->x[i].at[member], snapped->y[i].at[member],
                        snapped->z[i].at[member]};
    double scale = 1 / v->at.w;
    return (corner){snap(v->at.x * scale), snap(v->at.y * scale), (float)(v->at.z * scale)};
}

static void draw_pieces(clipper *c)
{
    gn_bin_fill(c->bin, c->batch, &c->pieces, (1u << c->piece_count) - 1);
    c->piece_count = 0;
}

static void add_piece(clipper *c, int member, const corner corners[3])
{
    int piece = c->piece_count++;
    for (int i = 0; i < 3; i++) {
        c->pieces.x[i].at[piece] = corners[i].x;
        c->pieces.y[i].at[piece] = corners[i].y;
        c->pieces.z[i].at[piece] = corners[i].z;
    }
    c->pieces.sources.at[piece] = member;
    c->pieces.weights.at[piece] = c->snapped->weights.at[member];
    if (c->piece_count == GN_GROUP)
        draw_pieces(c);
}

static void clip_member(clipper *c, int member)
{
    polygon polygons[2], *rest = polygons;
    rest->count = 3;
    for (int i = 0; i < 3; i++)
        rest->vertices[i] = (vertex){gn_batch_corner(c->batch, member, i),
                                     c->inside[i] >> member & 1 ? i : MADE_BY_CUT};
#pragma GCC unroll 6
    for (int plane = 0; plane < PLANES; plane++)
        rest = cut(rest, polygons + (rest == polygons), plane, c->batch->projections[0]->least_w);

    corner fan[3];
    for (int i = 0; i < rest->count; i++) {
        c->bin->is_cut_at_eye |= rest->vertices[i].snapped == MADE_AT_EYE;
        fan[i < 2 ? i : 2] = place(&rest->vertices[i], c->snapped, member);
        if (i >= 2) {
            add_piece(c, member, fan);
            fan[1] = fan[2];
        }
    }
}

/* The members that are not wholly beyond one side of the bin, whatever rounding does. */
static gn_bits near_bin(const gn_batch *batch)
{
    gn_bits reaching[4] = {0};
    GN_EACH_PART (part)
        for (int i = 0; i < 3; i++) {
            const gn_bin_projection *rows = batch->projections[i];
            lanes3 p = lanes3_load(batch->points[i], part);
            lanes x = lanes3_apply_row(rows->x, p), y = lanes3_apply_row(rows->y, p);
            lanes w = lanes3_apply_row(rows->w, p);
            lanes slack = -(lanes3_magnitude(p) * rows->rounding[0] + rows->rounding[1]);
            const lanes sides[] = {x + w, y + w, GN_BIN_SIDE * w - x, GN_BIN_SIDE * w - y};
            for (int side = 0; side < 4; side++)
                reaching[side] |= mask_to_bits(lanes_less(slack, sides[side]), part);
        }
    return reaching[0] & reaching[1] & reaching[2] & reaching[3];
}

void gn_bin_clip(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped,
                 const gn_bits inside[3], gn_bits members)
{
    members &= near_bin(batch);
    if (!members)
        return;
    clipper c = {*snapped, 0, bin, batch, snapped, inside};
    GN_EACH_BIT (member, members)
        clip_member(&c, member);
    if (c.piece_count)
        draw_pieces(&c);
}
