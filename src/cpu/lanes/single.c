/* The ray is moved into each tree's own coordinates, where the slab test (Kay and Kajiya, 1986)
 * costs twelve multiply-adds for a node's 16 boxes. That only culls: triangles are still tested in
 * the local frame, as by every other tracer.
 *
 * One ray's walk is a chain of loads and of branches that cannot be predicted. So each ray has a
 * stack of its own, and all take one step in turn: the steps have no branch, and overlap. */
#include "cpu/lanes/single.h"

#include "base/lanes_ints.h"
#include "cpu/lanes/frame.h"

#include <float.h>

enum {
    STACK_SIZE = 80
};

/* Added to the bits of a float, this keeps it from being subnormal, which is slow. */
#define SMALLEST_NORMAL 0x00800000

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

GN_INLINE slabs slabs_in(const gn_single *ray, const gn_placement *placement)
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

/* A ray's place in the trees. GN_NONE on its stack marks where a tree was entered. */
typedef struct walker {
    slabs framed;
    gn_single *ray;
    const gn_placement *placement; /* NULL in the world's own tree */
    const gn_node *nodes;
    int top; /* the index of the next link */
    uint32_t links[STACK_SIZE];
    int32_t entries[STACK_SIZE]; /* the bits of the t at which the ray enters each */
} walker;

static void move_into(walker *self, const gn_placement *placement)
{
    self->framed = slabs_in(self->ray, placement);
    self->placement = placement;
    self->nodes = (placement ? &placement->shape->tree : &self->ray->world->tree)->nodes;
}

static void push(walker *self, uint32_t link)
{
    self->links[++self->top] = link;
    self->entries[self->top] = 0;
}

static void enter_tree(walker *self, const gn_placement *placement)
{
    move_into(self, placement);
    push(self, GN_NONE);
    push(self, (placement ? &placement->shape->tree : &self->ray->world->tree)->node_count - 1);
}

/* What a ray has found in a node. */
typedef struct opening {
    gn_group entries;
    const gn_node *node;
    gn_bits children;
    int nearest;
} opening;

GN_INLINE void open_node(const walker *self, opening *found)
{
    found->node = &self->nodes[self->links[self->top]];
    found->children = children_met(&self->framed, self->ray->reach, found->node, &found->entries);
}

/* Floats that are not negative are in the order of their bits, so the last four can name them. */
GN_INLINE void find_nearest_child(opening *found)
{
    lanes least = lanes_splat(FLT_MAX);
    GN_EACH_PART (part) {
        int_lanes entry = (int_lanes)lanes_load(found->entries.at + part) & ~(GN_GROUP - 1);
        lanes named = (lanes)((entry | (int_lanes_count() + part)) + SMALLEST_NORMAL);
        least = lanes_select(mask_from_bits(found->children, part), lanes_min(named, least), least);
    }
    found->nearest = ((int_quad)(quad){lanes_least(least)})[0] & (GN_GROUP - 1);
}

/* Replaces the node on top with the children that the ray meets, the nearest on top. */
GN_INLINE void push_children(walker *self, const opening *found)
{
    gn_int_group links, entries;
    memcpy(&links, found->node->links, sizeof links);
    memcpy(&entries, &found->entries, sizeof entries);
    gn_bits others = found->children & ~(1u << found->nearest);
    int top = self->top;
    int_group_pack(&links, others, (int32_t *)self->links + top);
    top += int_group_pack(&entries, others, self->entries + top);
    self->links[top] = found->node->links[found->nearest];
    self->entries[top] = 0;
    self->top = top - (found->children == 0);
}

/* Starts fetching the triangles of a leaf that is on top. */
GN_INLINE void prefetch_leaf(const walker *self)
{
    if (!self->placement)
        return;
    size_t start = gn_leaf_first(self->links[self->top]) * sizeof(float[9]);
    for (size_t line = 0; line < sizeof(gn_node); line += sizeof(gn_group))
        gn_prefetch(self->placement->shape->corners, start + line);
}

static void walk_together(walker *walkers, size_t count);

/* With its stack nearly full, a walker hands the node on top to a fresh one. */
static __attribute__((noinline)) void hand_over(walker *self)
{
    walker fresh = *self;
    fresh.top = -1;
    push(&fresh, GN_NONE);
    push(&fresh, self->links[self->top--]);
    walk_together(&fresh, 1);
}

GN_INLINE bool is_at_node(const walker *self)
{
    return !gn_link_is_leaf(self->links[self->top]) & (self->top <= STACK_SIZE - GN_GROUP - 2);
}

/* Takes any step but the opening of a node. Says whether the walk goes on. */
GN_INLINE bool take_other_step(walker *self)
{
    gn_single *ray = self->ray;
    uint32_t link = self->links[self->top];
    if (!gn_link_is_leaf(link)) {
        hand_over(self);
    } else if (self->top-- == 0) {
        return false;
    } else if (link == GN_NONE) {
        move_into(self, NULL);
    } else if (self->placement) {
        ray->visit(ray, self->placement, link);
    } else {
        enter_tree(self, &ray->world->placements[gn_leaf_first(link)]);
    }
    if (ray->reach < 0)
        return false;
    int32_t reach = ((int_quad)(quad){ray->reach})[0] & INT32_MAX;
    while (self->entries[self->top] > reach)
        self->top--;
    return self->top > 0;
}

static void walk_together(walker *walkers, size_t count)
{
    walker *at_nodes[GN_MAX_SINGLES + 1], *others[GN_MAX_SINGLES + 1];
    for (size_t i = 0; i < count; i++)
        at_nodes[i] = &walkers[i];
    while (count) {
        size_t kept = 0, waiting = 0;
        opening found[GN_MAX_SINGLES];
        for (size_t i = 0; i < count; i++)
            open_node(at_nodes[i], &found[i]);
        for (size_t i = 0; i < count; i++)
            find_nearest_child(&found[i]);
        for (size_t i = 0; i < count; i++)
            push_children(at_nodes[i], &found[i]);
        for (size_t i = 0; i < count; i++) {
            walker *self = at_nodes[kept] = others[waiting] = at_nodes[i];
            bool stays = is_at_node(self);
            kept += stays;
            waiting += !stays;
        }
        count = kept;
        for (size_t i = 0; i < waiting; i++)
            prefetch_leaf(others[i]);
        while (waiting) {
            size_t again = 0;
            for (size_t i = 0; i < waiting; i++) {
                walker *self = at_nodes[count] = others[again] = others[i];
                if (!take_other_step(self))
                    continue;
                bool returns = is_at_node(self);
                count += returns;
                again += !returns;
            }
            waiting = again;
        }
    }
}

void gn_singles_walk(gn_single *rays, size_t count, size_t stride)
{
    if (!count || !rays->world->placement_count)
        return;
    const gn_world *world = rays->world;
    walker walkers[GN_MAX_SINGLES];
    for (size_t i = 0; i < count; i++) {
        walkers[i].ray = (gn_single *)((char *)rays + i * stride);
        walkers[i].top = -1;
        enter_tree(&walkers[i], world->placement_count == 1 ? world->placements : NULL);
    }
    walk_together(walkers, count);
}
