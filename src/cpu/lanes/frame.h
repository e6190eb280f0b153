/* Light space, made on the fly.
 *
 * A frame shears the world so that a chosen line becomes its z axis. A box's bounds in the frame
 * then cost a few multiply-adds, through any instance's matrix, so no tree is ever refitted for a
 * light and no ray is ever moved into an instance. */
#ifndef GN_CPU_LANES_FRAME_H
#define GN_CPU_LANES_FRAME_H

#include "cpu/lanes/triangle.h"

/* Covers the rounding of frames and of the triangle test, relative to the numbers involved. */
#define GN_FRAME_SLACK 0x1p-20f

/* A linear map of x and y after the shear, which makes nothing longer. */
typedef struct gn_turn {
    bool is_set;
    float rows[2][2];
} gn_turn;

typedef struct gn_frame {
    gn_axes axes;
    float slope_x, slope_y;
    float offset[3];
    gn_turn turn;
    float heading[2]; /* 1 or -1: which way the line goes along the world's x and y, in turn */
} gn_frame;

/* The frame of the line through `point`, whose axes are in turn, with z = 0 there. */
GN_INLINE gn_frame gn_frame_through(gn_axes axes, gn_vec3 point, float slope_x, float slope_y)
{
    return (gn_frame){axes, slope_x, slope_y,
                      .offset = {(float)(slope_x * point.z - point.x),
                                 (float)(slope_y * point.z - point.y),
                                 (float)(-axes.sign * point.z)}};
}

/* `p` has its axes in turn. In the result, z grows along the rays. */
GN_INLINE lanes3 gn_frame_apply(const gn_frame *frame, lanes3 p)
{
    p = (lanes3){lanes_mul_add(lanes_splat(-frame->slope_x), p.z, p.x) + frame->offset[0],
                 lanes_mul_add(lanes_splat(-frame->slope_y), p.z, p.y) + frame->offset[1],
                 lanes_mul_add(lanes_splat(frame->axes.sign), p.z, lanes_splat(frame->offset[2]))};
    if (!frame->turn.is_set)
        return p;
    const float(*m)[2] = frame->turn.rows;
    return (lanes3){m[0][0] * p.x + m[0][1] * p.y, m[1][0] * p.x + m[1][1] * p.y, p.z};
}

/* A tree, and the map from its coordinates to a frame's. */
typedef struct gn_framed_tree {
    quad rows[5];       /* the frame's x, y and z, and then the world's x and y times the heading */
    quad magnitudes[5]; /* carry a half-size; the fourth is room for the offset's rounding */
    const gn_node *nodes;
    const gn_placement *placement; /* NULL for the world's own tree */
    uint32_t root;
} gn_framed_tree;

GN_INLINE gn_framed_tree gn_frame_tree(const gn_frame *frame, const gn_world *world,
                                       const gn_placement *placement)
{
    const float(*m)[4] = gn_tree_to_local(placement);
    const gn_tree *tree = placement ? &placement->shape->tree : &world->tree;
    quad z = quad_load(m[frame->axes.z]);
    gn_framed_tree framed = {.rows = {quad_load(m[frame->axes.x]) - frame->slope_x * z,
                                      quad_load(m[frame->axes.y]) - frame->slope_y * z,
                                      frame->axes.sign * z},
                             .nodes = tree->nodes,
                             .placement = placement,
                             .root = tree->node_count - 1};
    for (int i = 0; i < 3; i++) {
        quad offset = {0, 0, 0, frame->offset[i]};
        framed.magnitudes[i] =
            (quad_abs(framed.rows[i]) + quad_abs(offset)) * (quad){1, 1, 1, GN_FRAME_SLACK};
        framed.rows[i] += offset;
    }
    for (int i = 0; i < 2; i++) {
        quad row = quad_load(m[i ? frame->axes.y : frame->axes.x]) * frame->heading[i];
        framed.magnitudes[3 + i] = quad_abs(row);
        framed.rows[3 + i] = row + quad_abs(row) * (quad){0, 0, 0, GN_FRAME_SLACK};
    }
    if (frame->turn.is_set) {
        quad x = framed.rows[0], y = framed.rows[1];
        quad room = (framed.magnitudes[0] + framed.magnitudes[1]) *
                    (quad){GN_FRAME_SLACK, GN_FRAME_SLACK, GN_FRAME_SLACK, 1};
        for (int i = 0; i < 2; i++) {
            framed.rows[i] = frame->turn.rows[i][0] * x + frame->turn.rows[i][1] * y;
            framed.magnitudes[i] = quad_abs(framed.rows[i]) * (quad){1, 1, 1, 0} + room;
        }
    }
    return framed;
}

typedef struct gn_boxes {
    lanes3 low, high;
} gn_boxes;

/* Of one part's lanes, those where two boxes do not meet. */
GN_INLINE gn_bits gn_boxes_apart(gn_boxes a, gn_boxes b, int part)
{
    lanes3 below = lanes3_sub(a.high, b.low), above = lanes3_sub(b.high, a.low);
    lanes room = lanes_either_negative(lanes_either_negative(below.x, above.x),
                                       lanes_either_negative(below.y, above.y));
    return lanes_negative(lanes_either_negative(room, lanes_either_negative(below.z, above.z)),
                          part);
}

GN_INLINE lanes gn_row_times(quad row, lanes3 p, lanes start)
{
    return lanes_mul_add(
        lanes_splat(row[0]), p.x,
        lanes_mul_add(lanes_splat(row[1]), p.y, lanes_mul_add(lanes_splat(row[2]), p.z, start)));
}

/* The bounds, in the frame, of one part of a node's children. */
GN_INLINE gn_boxes gn_frame_children(const gn_framed_tree *tree, const gn_node *node, int part)
{
    lanes3 centre = lanes3_load(node->centre, part), extent = lanes3_load(node->extent, part);
    lanes middle[3], half[3];
    for (int i = 0; i < 3; i++) {
        middle[i] = gn_row_times(tree->rows[i], centre, lanes_splat(tree->rows[i][3]));
        half[i] = gn_row_times(tree->magnitudes[i], extent, lanes_splat(tree->magnitudes[i][3]));
    }
    return (gn_boxes){{middle[0] - half[0], middle[1] - half[1], middle[2] - half[2]},
                      {middle[0] + half[0], middle[1] + half[1], middle[2] + half[2]}};
}

/* How far the same children reach in the direction of the frame's heading, along x and along y. */
GN_INLINE void gn_frame_fronts(const gn_framed_tree *tree, const gn_node *node, int part,
                               lanes fronts[2])
{
    for (int i = 0; i < 2; i++) {
        quad row = tree->rows[3 + i];
        lanes middle = gn_row_times(row, lanes3_load(node->centre, part), lanes_splat(row[3]));
        fronts[i] = gn_row_times(tree->magnitudes[3 + i], lanes3_load(node->extent, part), middle);
    }
}

/* The member of `members`, which is not empty, that has the greatest value. */
GN_INLINE int gn_greatest_member(const gn_group *values, gn_bits members)
{
    int greatest = gn_bits_first(members);
    GN_EACH_BIT (member, members & (members - 1))
        greatest = values->at[member] > values->at[greatest] ? member : greatest;
    return greatest;
}

#endif
