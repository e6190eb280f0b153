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

static gn_corner place(const vertex *v, const gn_snapped *snapped, int member)
{
    if (v->snapped >= 0)
        return gn_snapped_corner(snapped, member, v->snapped);
    double scale = 1 / v->at.w;
    return (gn_corner){snap(v->at.x * scale), snap(v->at.y * scale), v->at.z * scale};
}

void gn_bin_clip(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped, int member)
{
    polygon polygons[2], *rest = polygons;
    rest->count = 3;
    for (int i = 0; i < 3; i++)
        rest->vertices[i] = (vertex){gn_batch_corner(batch, member, i),
                                     snapped->inside[i] >> member & 1 ? i : MADE_BY_CUT};
#pragma GCC unroll 6
    for (int plane = 0; plane < PLANES; plane++)
        rest = cut(rest, polygons + (rest == polygons), plane, batch->projections[0]->least_w);

    gn_corner fan[3];
    for (int i = 0; i < rest->count; i++) {
        bin->is_cut_at_eye |= rest->vertices[i].snapped == MADE_AT_EYE;
        fan[i < 2 ? i : 2] = place(&rest->vertices[i], snapped, member);
        if (i >= 2) {
            gn_bin_fill(bin, batch, member, fan);
            fan[1] = fan[2];
        }
    }
}
