/* The ray is moved into each tree's own coordinates, where the slab test (Kay and Kajiya, 1986)
 * costs twelve multiply-adds for a node's 16 boxes. That only culls: triangles are still tested in
 * the local frame, as by every other tracer. */
#include "cpu/lanes/single.h"

#include "cpu/lanes/frame.h"

#include <float.h>

enum {
    STACK_SIZE = 96
};

/* Stands in for a speed of 0 along an axis, as a share of the greatest. */
#define LEAST_SPEED 0x1p-40f

/* A ray enters a box's slab at t = centre x slowness - extent x |slowness| + enter, and likewise
 * leaves it. The two offsets hold room for rounding. */
typedef struct slabs {
    quad slowness, enter, leave;
} slabs;

/* `error` bounds that of the origin, in units of GN_FRAME_SLACK. */
GN_INLINE slabs slabs_of(quad origin, quad direction, quad error)
{
    quad speed =
        quad_max(quad_abs(direction),
                 (quad){0} + (gn_quad_magnitude(quad_abs(direction)) * LEAST_SPEED + FLT_MIN));
    quad slowness = 1 / (quad)((int_quad)speed | ((int_quad)direction & INT32_MIN));
    quad room = error * GN_FRAME_SLACK * quad_abs(slowness), start = -origin * slowness;
    return (slabs){slowness, start - room, start + room};
}

static slabs slabs_in(const gn_single *ray, const gn_placement *placement)
{
    quad origin = {ray->origin[0], ray->origin[1], ray->origin[2]};
    quad direction = {ray->direction[0], ray->direction[1], ray->direction[2]};
    float size = gn_quad_magnitude(quad_abs(origin));
    if (!placement || placement->is_identity)
        return slabs_of(origin, direction, (quad){size, size, size});

    quad moved = {0}, turned = {0}, error = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float(*m)[3] = placement->to_shape;
        quad column = {m[0][axis], m[1][axis], m[2][axis]};
        float shift = placement->to_local[axis][3];
        moved += column * (origin[axis] - shift);
        turned += column * direction[axis];
        error += quad_abs(column) * (size + fabsf(shift));
    }
    return slabs_of(moved, turned, error);
}

GN_INLINE gn_bits children_met(const slabs *ray, float reach, const gn_node *node,
                               gn_group *entries)
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes enter[3], leave[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            lanes centre = lanes_load(node->centre[axis].at + part);
            lanes extent = lanes_load(node->extent[axis].at + part);
            lanes slowness = lanes_splat(ray->slowness[axis]), width = lanes_abs(slowness);
            enter[axis] = lanes_mul_add(
                centre, slowness, lanes_mul_add(extent, -width, lanes_splat(ray->enter[axis])));
            leave[axis] = lanes_mul_add(
                centre, slowness, lanes_mul_add(extent, width, lanes_splat(ray->leave[axis])));
        }
        lanes first = lanes_max(lanes_max(enter[0], enter[1]), lanes_max(enter[2], lanes_splat(0)));
        lanes last =
            lanes_min(lanes_min(leave[0], leave[1]), lanes_min(leave[2], lanes_splat(reach)));
        lanes_store(entries->at + part, first);
        missed |= mask_to_bits(lanes_less(last, first), part);
    }
    return gn_node_children(node) & ~missed;
}

/* A child that waits its turn. */
typedef struct pending {
    uint32_t link;
    float entry;
} pending;

/* Pushes the children so that the nearest is on top, and gives the new top. */
GN_INLINE pending *push_children(pending *top, const gn_node *node, const gn_group *entries,
                                 gn_bits children)
{
    const pending *base = top;
    GN_EACH_BIT (child, children) {
        pending added = {node->links[child], entries->at[child]}, *place = top++;
        for (; place > base && place[-1].entry < added.entry; place--)
            *place = place[-1];
        *place = added;
    }
    return top;
}

/* `placement` is NULL in the world's own tree. */
static void walk_from(gn_single *ray, const gn_placement *placement, uint32_t link)
{
    const gn_tree *tree = placement ? &placement->shape->tree : &ray->world->tree;
    const slabs framed = slabs_in(ray, placement);
    pending stack[STACK_SIZE], *top = stack;
    for (link = link == GN_NONE ? tree->node_count - 1 : link;;) {
        if (gn_link_is_leaf(link) && placement) {
            ray->visit(ray, placement, link);
        } else if (gn_link_is_leaf(link)) {
            walk_from(ray, &ray->world->placements[gn_leaf_first(link)], GN_NONE);
        } else if (top + GN_GROUP > stack + STACK_SIZE) {
            walk_from(ray, placement, link);
        } else {
            const gn_node *node = &tree->nodes[link];
            gn_group entries;
            gn_bits children = children_met(&framed, ray->reach, node, &entries);
            if (gn_bits_count(children) == 1) {
                link = node->links[gn_bits_first(children)];
                continue;
            }
            top = push_children(top, node, &entries, children);
        }
        do {
            if (top == stack || ray->reach < 0)
                return;
        } while ((--top)->entry > ray->reach);
        link = top->link;
    }
}

void gn_single_walk(gn_single *ray)
{
    const gn_world *world = ray->world;
    if (world->placement_count)
        walk_from(ray, world->placement_count == 1 ? world->placements : NULL, GN_NONE);
}
