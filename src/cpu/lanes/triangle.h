/* The ray-triangle test (Woop, Benthin and Wald, "Watertight ray/triangle intersection", 2013).
 *
 * Corners are sheared so that the ray becomes the z axis, and the three edge functions then weigh
 * them. A corner is sheared alike in every triangle that has it, and rounding never flips the sign
 * of a difference of two products, so no ray slips between neighbours. Where rounding gives zero,
 * doubles and a half-open rule give the ray to exactly one of them.
 *
 * The lanes may hold many rays or many triangles; the arithmetic, and so the answer, is the same.
 */
#ifndef GN_CPU_LANES_TRIANGLE_H
#define GN_CPU_LANES_TRIANGLE_H

#include "cpu/lanes/alpha.h"
#include "device/contact.h"

/* The world's axes in turn, such that rays run mostly along z; `sign` is that of their z. */
typedef struct gn_axes {
    int x, y, z;
    float sign;
} gn_axes;

/* Directions fall on the six faces of a cube: face 2 a is along axis a, and 2 a + 1 against it. */

#define GN_FACES 6

GN_INLINE gn_axes gn_face_axes(int face)
{
    int z = face / 2;
    return (gn_axes){(z + 1) % 3, (z + 2) % 3, z, face % 2 ? -1 : 1};
}

GN_INLINE int gn_face_of(const float direction[3])
{
    int axis = gn_vec3_major_axis(gn_vec3_from_floats(direction));
    return 2 * axis + (direction[axis] < 0);
}

/* Where directions, with a face's axes in turn, are on that face; ties go as in gn_face_of. */
GN_INLINE lane_mask gn_is_on_face(gn_axes axes, lanes3 direction)
{
    lanes along = direction.z * axes.sign;
    lanes x = lanes_abs(direction.x), y = lanes_abs(direction.y);
    return (axes.x < axes.z ? lanes_at_most(x, along) : lanes_less(x, along)) &
           (axes.y < axes.z ? lanes_at_most(y, along) : lanes_less(y, along));
}

GN_INLINE lanes3 gn_axes_load(gn_axes axes, const gn_group xyz[3], int part)
{
    return (lanes3){lanes_load(xyz[axes.x].at + part), lanes_load(xyz[axes.y].at + part),
                    lanes_load(xyz[axes.z].at + part)};
}

GN_INLINE lanes3 gn_axes_undo(gn_axes axes, lanes3 turned)
{
    lanes xyz[3];
    xyz[axes.x] = turned.x;
    xyz[axes.y] = turned.y;
    xyz[axes.z] = turned.z;
    return (lanes3){xyz[0], xyz[1], xyz[2]};
}

GN_INLINE lanes3 gn_axes_splat(gn_axes axes, const float xyz[3])
{
    return lanes3_splat((float[]){xyz[axes.x], xyz[axes.y], xyz[axes.z]});
}

/* A leaf's triangles in the local frame, with their axes in turn. */
typedef struct gn_leaf {
    gn_group corners[3][3];
    gn_bits members;
    const gn_placement *placement;
    uint32_t link;
} gn_leaf;

/* For a shape between two time keys, rounding just as gn_shape_corner does. */
GN_INLINE const float *gn_leaf_blend(const gn_shape *shape, uint32_t link, float rows[9 * GN_GROUP])
{
    size_t first = 9 * (size_t)gn_leaf_first(link), end = 8 * gn_leaf_count(link) + GN_GROUP;
    for (size_t i = 0; i < end; i += GN_LANES) {
        i = i + GN_LANES > end ? end - GN_LANES : i;
        lanes from = lanes_load(shape->corners + first + i);
        lanes_store(rows + i,
                    from + (lanes_load(shape->later_corners + first + i) - from) * shape->share);
    }
    return rows;
}

GN_INLINE void gn_leaf_load(gn_leaf *leaf, const gn_placement *placement, uint32_t link,
                            gn_axes axes)
{
    size_t count = gn_leaf_count(link);
    const float *rows = placement->shape->corners + 9 * (size_t)gn_leaf_first(link);
    float blended[9 * GN_GROUP];
    if (__builtin_expect(placement->shape->later_corners != NULL, 0))
        rows = gn_leaf_blend(placement->shape, link, blended);
    leaf->members = gn_leaf_members(link);
    leaf->placement = placement;
    leaf->link = link;
    GN_EACH_PART (part)
        for (int corner = 0; corner < 3; corner++) {
            const float *x = rows + 3 * count * corner + part;
            lanes3 p = {lanes_load(x + count * axes.x), lanes_load(x + count * axes.y),
                        lanes_load(x + count * axes.z)};
            if (!placement->is_identity) {
                lanes3 q = {lanes_load(x), lanes_load(x + count), lanes_load(x + 2 * count)};
                p = (lanes3){lanes3_apply_row(placement->to_local[axes.x], q),
                             lanes3_apply_row(placement->to_local[axes.y], q),
                             lanes3_apply_row(placement->to_local[axes.z], q)};
            }
            lanes3_store(leaf->corners[corner], part, p);
        }
}

/* Starts fetching a node of a placed shape, or the corners of a leaf. NULL, for the world's own
 * tree, does nothing. */
GN_INLINE void gn_link_prefetch(const gn_placement *placement, uint32_t link)
{
    if (!placement)
        return;
    const gn_shape *shape = placement->shape;
    bool is_leaf = gn_link_is_leaf(link);
    const void *array = is_leaf ? (const void *)shape->corners : shape->tree.nodes;
    size_t start = is_leaf ? gn_leaf_first(link) * sizeof(float[9]) : link * sizeof(gn_node);
    for (size_t line = 0; line < 9; line++)
        gn_prefetch(array, start + line * sizeof(gn_group));
}

typedef struct gn_triangles {
    lanes3 corners[3];
} gn_triangles;

GN_INLINE gn_triangles gn_leaf_part(const gn_leaf *leaf, int part)
{
    return (gn_triangles){{lanes3_load(leaf->corners[0], part), lanes3_load(leaf->corners[1], part),
                           lanes3_load(leaf->corners[2], part)}};
}

GN_INLINE gn_triangles gn_leaf_member(const gn_leaf *leaf, int member)
{
    return (gn_triangles){{lanes3_member(leaf->corners[0], member),
                           lanes3_member(leaf->corners[1], member),
                           lanes3_member(leaf->corners[2], member)}};
}

/* Lines, with their axes in turn. */
typedef struct gn_lines {
    lanes3 origin;
    lanes slope_x, slope_y; /* dx/dz and dy/dz */
} gn_lines;

GN_INLINE gn_lines gn_lines_along(lanes3 origin, lanes3 direction)
{
    lanes inverse = 1 / direction.z;
    return (gn_lines){origin, direction.x * inverse, direction.y * inverse};
}

typedef struct gn_crossing {
    lanes3 corners[3]; /* sheared, from the line's origin */
    lanes weights[3];  /* of the corners, times `area` */
    lanes area;        /* twice the signed area as the line sees it */
    lanes rise;        /* z at the crossing, times `area` */

    /* Not negative where the weights agree in sign, and 0 where rounding puts the line on an edge.
     */
    lanes inset;
} gn_crossing;

GN_INLINE gn_crossing gn_triangles_cross(gn_triangles triangles, gn_lines lines)
{
    gn_crossing c;
    for (int i = 0; i < 3; i++) {
        lanes3 p = lanes3_sub(triangles.corners[i], lines.origin);
        c.corners[i] = (lanes3){p.x - lines.slope_x * p.z, p.y - lines.slope_y * p.z, p.z};
    }
    for (int i = 0; i < 3; i++) {
        lanes3 from = c.corners[(i + 1) % 3], to = c.corners[(i + 2) % 3];
        c.weights[i] = from.x * to.y - from.y * to.x;
    }
    const lanes *w = c.weights;
    c.area = w[0] + w[1] + w[2];
    c.rise = w[0] * c.corners[0].z + w[1] * c.corners[1].z + w[2] * c.corners[2].z;
    c.inset = lanes_max(lanes_min3(w[0], w[1], w[2]), -lanes_max3(w[0], w[1], w[2]));
    return c;
}

GN_INLINE lane_mask gn_crossing_is_met(const gn_crossing *c)
{
    return lanes_at_most(lanes_splat(0), c->inset);
}

/* Where gn_crossing_is_solid must be asked about a triangle that is met. */
GN_INLINE lane_mask gn_crossing_needs_care(const gn_crossing *c, const gn_leaf *leaf)
{
    return lanes_at_most(c->inset, lanes_splat(leaf->placement->shape->alpha_map ? INFINITY : 0));
}

/* The half-open rule, for one lane that is met. */
GN_INLINE bool gn_crossing_is_own(const gn_crossing *c, int lane)
{
    for (int i = 0; i < 3; i++) {
        if (c->weights[i][lane] != 0)
            continue;
        const lanes3 *from = &c->corners[(i + 1) % 3], *to = &c->corners[(i + 2) % 3];
        double x0 = from->x[lane], y0 = from->y[lane], x1 = to->x[lane], y1 = to->y[lane];
        double side = x0 * y1 - y0 * x1;
        /* On the edge itself, the line is taken to lie a hair toward +x, and less toward +y. */
        if (side == 0)
            side = y0 != y1 ? y0 - y1 : x1 - x0;
        if (!(side * c->area[lane] > 0))
            return false;
    }
    return true;
}

/* Of `some` lanes, in which one member is met, those that pass the half-open rule and the alpha
 * test. They count from the part's first. */
GN_INLINE gn_bits gn_crossing_solid_lanes(const gn_crossing *c, gn_bits some, const gn_leaf *leaf,
                                          int member)
{
    GN_EACH_BIT (lane, some & mask_to_bits(lanes_at_most(c->inset, lanes_splat(0)), 0))
        some ^= (gn_bits)!gn_crossing_is_own(c, lane) << lane;
    const gn_shape *shape = leaf->placement->shape;
    if (!shape->alpha_map || !some)
        return some;
    return gn_solid_at(shape, gn_leaf_first(leaf->link) + member, c->weights[1] / c->area,
                       c->weights[2] / c->area, some);
}

GN_INLINE bool gn_crossing_is_solid(const gn_crossing *c, int lane, const gn_leaf *leaf, int member)
{
    return gn_crossing_solid_lanes(c, 1u << lane, leaf, member);
}

#endif
